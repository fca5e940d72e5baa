//! Asks the tools which apps an email or a grant gives away, and stores their answers. No answer is a result, so
//! none can change a verdict.

use std::sync::Arc;

use postern_mail::Message;
use postern_plugin_sdk::{FindAppsInput, FoundApp, LogLevel, LogLine, OAuthGrant, Trace};
use postern_registry::{Export, Input, Tool, TraceKind};
use postern_store::{Id, Json, TenantTx, fold, sql};

use super::ShadowAppStatus;
use crate::{
    error::Result,
    plugins::{self, CallError, Plugin, capabilities::Session},
    scan::{EmailView, Scan, Scanner, Verdict, email_input},
    tenants::TenantContext,
};

const MAX_APPS: usize = 5;
const MAX_SCOPES: usize = 50;
const MAX_TEXT_BYTES: usize = 300;

#[derive(Default)]
pub struct Sightings {
    /// Each with the id of its email or grant.
    found: Vec<(Id, FoundApp)>,
    /// By plugin id.
    logs: Vec<(String, Vec<LogLine>)>,
    has_failed: bool,
}

pub(super) fn finders(tenant: &TenantContext, kind: TraceKind) -> Vec<(&Arc<Plugin>, &Tool)> {
    tenant.all_tools().filter(|(_, tool)| tool.finds_apps.contains(&kind)).collect()
}

fn cut(text: &str) -> String {
    let text = text.trim();
    text[..text.floor_char_boundary(MAX_TEXT_BYTES)].to_owned()
}

fn checked(mut apps: Vec<FoundApp>) -> std::result::Result<Vec<FoundApp>, CallError> {
    apps.truncate(MAX_APPS);
    for app in &mut apps {
        app.risky_scopes.truncate(MAX_SCOPES);
        let scopes = app.risky_scopes.iter_mut().flat_map(|risky| [&mut risky.scope, &mut risky.reason]);
        for text in [&mut app.key, &mut app.name].into_iter().chain(&mut app.category).chain(&mut app.domain) {
            *text = cut(text);
        }
        scopes.for_each(|text| *text = cut(text));
        if app.key.is_empty() || app.name.is_empty() {
            return Err(CallError::nonsense("an app needs a key and a name"));
        }
    }
    Ok(apps)
}

impl Sightings {
    /// Unwanted mail shows nothing: anyone can send "Welcome to your new account".
    pub async fn in_email(scanner: Scanner<'_>, email: Id, message: &Message, scan: &Scan) -> Self {
        let mut sightings = Self::default();
        if matches!(scan.verdict(), Verdict::Spam | Verdict::Suspicious | Verdict::Phishing | Verdict::Malware) {
            return sightings;
        }
        for (plugin, tool) in finders(scanner.tenant, TraceKind::Email) {
            let facts = &scan.own.facts;
            let view = EmailView {
                authentication: facts.authentication.clone(),
                links: if tool.inputs.contains(&Input::Links) { facts.links.clone() } else { Vec::new() },
                ..EmailView::plain(message)
            };
            let mut session = scanner.session(plugin);
            let trace = Trace::Email(Box::new(email_input(&mut session, tool, &view)));
            sightings.ask(scanner, session, tool, email, trace).await;
        }
        sightings
    }

    pub(super) async fn add_grant(&mut self, scanner: Scanner<'_>, id: Id, grant: &OAuthGrant) {
        for (plugin, tool) in finders(scanner.tenant, TraceKind::OauthGrant) {
            let trace = Trace::OauthGrant(Box::new(grant.clone()));
            self.ask(scanner, scanner.session(plugin), tool, id, trace).await;
        }
    }

    pub(super) fn has_failed(&self) -> bool {
        self.has_failed
    }

    async fn ask(&mut self, scanner: Scanner<'_>, mut session: Session, tool: &Tool, source: Id, trace: Trace) {
        let (tenant, settings) = (scanner.tenant_input(&session).await, session.connection.for_plugin().settings);
        let input = FindAppsInput { tool: tool.id.clone(), tenant, settings, trace };
        match scanner.sandbox.call(&mut session, Export::FindApps, &input).await.and_then(checked) {
            Ok(apps) => self.found.extend(apps.into_iter().map(|app| (source, app))),
            Err(error) => {
                let message = format!("{} did not finish: {}.", tool.label, error.cause().trim_end_matches('.'));
                session.log.push(LogLine { level: LogLevel::Error, message });
                self.has_failed = true;
            }
        }
        if !session.log.is_empty() {
            self.logs.push((session.plugin.id().to_owned(), std::mem::take(&mut session.log)));
        }
    }

    /// After the email's verdict, as an analyst's correction may have outranked the scan's.
    pub async fn store_for_email(self, tx: &mut TenantTx) -> Result<()> {
        for (email, id, app) in self.store_apps(tx).await? {
            tx.execute(sql!(
                "INSERT INTO shadow_app_emails (tenant_id, shadow_app, email_id, user_key, is_sign_up)
                 SELECT DISTINCT e.tenant_id, $2, e.id, c.mailbox, $3 FROM entities e CROSS JOIN email_copies c
                 WHERE e.tenant_id = $tenant AND e.id = $1 AND e.verdict NOT IN ('spam', 'suspicious', 'phishing', 'malware')
                   AND c.tenant_id = e.tenant_id AND c.email_id = e.id AND c.is_internal AND c.mailbox <> ''
                 ON CONFLICT DO NOTHING",
                email,
                id,
                app.is_sign_up
            ))
            .await?;
        }
        Ok(())
    }

    /// Replaces what was known of `examined`.
    pub(super) async fn store_for_grants(self, tx: &mut TenantTx, examined: &[Id]) -> Result<()> {
        let found = self.store_apps(tx).await?;
        for grant in examined {
            tx.execute(sql!("DELETE FROM shadow_app_grants WHERE tenant_id = $tenant AND grant_id = $1", grant))
                .await?;
        }
        for (grant, id, app) in found {
            let text = "INSERT INTO shadow_app_grants (tenant_id, grant_id, shadow_app, risky_scopes)
                        VALUES ($tenant, $1, $2, $3) ON CONFLICT DO NOTHING";
            tx.execute(sql!(text, grant, id, Json(&app.risky_scopes))).await?;
        }
        Ok(())
    }

    /// Gives each sighting with its app's id. A known app's row is only read, so mail never waits for it.
    async fn store_apps(mut self, tx: &mut TenantTx) -> Result<Vec<(Id, Id, FoundApp)>> {
        for (plugin_id, lines) in &self.logs {
            plugins::log::append(tx, plugin_id, lines).await?;
        }
        // In one order, so that two transactions cannot deadlock.
        self.found.sort_by(|(_, one), (_, other)| one.key.cmp(&other.key));
        let mut stored = Vec::new();
        for (source, app) in self.found {
            tx.execute(sql!(
                "INSERT INTO shadow_apps (tenant_id, id, key, name, name_fold, category, domain, status)
                 VALUES ($tenant, $1, $2, $3, $4, $5, $6, $7) ON CONFLICT (tenant_id, key) DO NOTHING",
                Id::generate(),
                app.key,
                app.name,
                fold(&app.name),
                app.category,
                app.domain,
                ShadowAppStatus::New
            ))
            .await?;
            let id =
                tx.scalar(sql!("SELECT id FROM shadow_apps WHERE tenant_id = $tenant AND key = $1", app.key)).await?;
            stored.push((source, id, app));
        }
        Ok(stored)
    }
}

/// A connector finds one email in its mailboxes one at a time, and it is scanned only at the first.
pub async fn add_recipient(tx: &mut TenantTx, email: Id, mailbox: &str) -> Result<()> {
    let text = "INSERT INTO shadow_app_emails (tenant_id, shadow_app, email_id, user_key, is_sign_up)
                SELECT DISTINCT tenant_id, shadow_app, email_id, $2, is_sign_up FROM shadow_app_emails
                WHERE tenant_id = $tenant AND email_id = $1 ON CONFLICT DO NOTHING";
    tx.execute(sql!(text, email, mailbox)).await?;
    Ok(())
}
