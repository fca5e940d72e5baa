//! The one step that alters mail on its way through the gateway: links, attachments and banners.
//!
//! It works on a copy at each delivery, so the stored original is what a restore gives back.

mod attachments;
mod banners;
pub mod clicks;
mod fields;
pub mod guesses;
pub mod links;
mod notices;
pub mod originals;
pub mod tickets;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

pub use attachments::CleanedFile;
pub use banners::BannerKind;
use bytes::Bytes;
pub use originals::PasswordStatus;
use postern_mail::{
    Content, Message,
    rewrite::{self, Replacement},
};
use postern_registry::Alters;
use postern_store::{Json, TenantDb, TenantTx, Time, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use self::notices::Notice;
use crate::{
    audit::Actor,
    error::{Error, Result},
    ingest::twins::{Fingerprint, SeenBy},
    mailer,
    node::Node,
    protection::{CopyId, copies},
    scan::{ScanResult, Subject, later, single::Asking},
    settings,
    tenants::TenantContext,
};

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Safeguards {
    /// Leads links through the portal, which judges them at each click.
    pub rewrites_links: bool,
    /// Removes active content from documents.
    pub cleans_attachments: bool,
    /// Holds password-protected attachments back until their recipient gives the password.
    pub asks_for_passwords: bool,
    /// The banners that incoming mail may get. It gets the most important one only.
    pub banners: BTreeSet<BannerKind>,
}

impl Safeguards {
    pub fn is_any_on(&self) -> bool {
        *self != Self::default()
    }

    pub fn check(&self, tenant: &TenantContext, is_inline: bool) -> Result<()> {
        let lacks = |is_wanted, what| is_wanted && tenant.tools().all(|(_, tool)| tool.alters != Some(what));
        let why = if self.is_any_on() && !is_inline {
            "Only the gateway can alter mail."
        } else if lacks(self.rewrites_links, Alters::Links) {
            "No enabled app rewrites links."
        } else if lacks(self.cleans_attachments, Alters::Attachments) {
            "No enabled app cleans attachments."
        } else {
            return Ok(());
        };
        Err(Error::invalid("action_not_offered", why))
    }
}

/// What the gateway has done to one copy.
#[derive(Debug, Default, Serialize, ToSchema, postern_store::Row)]
pub struct Alterations {
    /// What the tool that rewrites links said, such as `links_replaced`.
    pub link_replacement: Option<String>,
    pub smart_banner_category: Option<BannerKind>,
    #[schema(value_type = Vec<CleanedFile>)]
    pub cleaned_files: Json<Vec<CleanedFile>>,
    /// The names of the attachments that were held back for their password.
    #[schema(value_type = Vec<String>)]
    pub locked_files: Json<Vec<String>>,
    /// What a policy asked for and could not be done.
    pub alteration_note: Option<String>,
    #[serde(rename = "password_protected_uuid")]
    pub password_uuid: Option<String>,
    #[serde(rename = "password_protected_status")]
    pub password_status: Option<PasswordStatus>,
    pub password_attempts: i64,
    /// When the message was sent again with its original attachments.
    pub original_sent_at: Option<Time>,
}

/// Why a message has to stay as it is.
pub fn obstacle(message: &Message) -> Option<&'static str> {
    let reasons = [
        (message.encryption.is_some(), "It is encrypted, so it was left as it is."),
        (message.is_signed, "It is signed, so it was left as it is."),
        (message.limit_reached.is_some(), "Part of it could not be read, so it was left as it is."),
    ];
    reasons.into_iter().find_map(|(holds, why)| holds.then_some(why))
}

/// One copy on its way out.
struct Altering<'a> {
    node: &'a Node,
    tenant: &'a Arc<TenantContext>,
    db: TenantDb,
    id: CopyId,
    base_url: String,
    done: Alterations,
    /// Whether the tool that finds links has failed.
    has_missed_links: bool,
    /// What the tools said, each under a name of its own, for the email's security stack.
    results: Vec<(String, ScanResult)>,
}

/// Gives the message to deliver instead, if anything was altered. `new_id` is the Message-ID of a second delivery.
pub async fn alter(
    node: &Node,
    tenant: &Arc<TenantContext>,
    id: CopyId,
    original: &Bytes,
    wanted: &Safeguards,
    new_id: Option<String>,
) -> Result<Option<Bytes>> {
    if !wanted.is_any_on() && new_id.is_none() {
        return Ok(None);
    }
    let (db, subject) = (node.store.tenant(tenant.id), parse(node, original.clone()).await?);
    let Some(message) = subject.message().filter(|_| mailer::seal::scan_of_own(node, tenant.id, &subject).is_none())
    else {
        return Ok(None);
    };
    let base_url = settings::base_url(&db.deployment()).await?;
    let mut altering = Altering {
        node,
        tenant,
        db,
        id,
        base_url,
        done: Alterations::default(),
        has_missed_links: false,
        results: Vec::new(),
    };
    altering.done.alteration_note = obstacle(message).map(Into::into);
    let mut altered = if obstacle(message).is_none() { altering.rewrite(message, wanted).await? } else { None };
    if let Some(new_id) = &new_id {
        altered = Some(rewrite::with_message_id(altered.as_ref().unwrap_or(original), new_id));
    }

    let as_delivered = match &altered {
        Some(bytes) => Some(parse(node, bytes.clone()).await?),
        None => None,
    };
    // Before it leaves, so that its links and its page work as soon as it arrives.
    let mut tx = altering.db.begin().await?;
    copies::lock_email(&mut tx, id.email).await?;
    if let Some(delivered) = as_delivered.as_ref().and_then(Subject::message) {
        Fingerprint::of(delivered, SeenBy::Inline).record(&mut tx, id.email).await?;
    }
    if new_id.is_none() {
        altering.record(&mut tx).await?;
    }
    tx.commit().await?;
    Ok(altered)
}

async fn parse(node: &Node, bytes: Bytes) -> Result<Subject> {
    Subject::parse_unblocking(String::new(), Content::Email(bytes), node.limits).await
}

impl<'a> Altering<'a> {
    fn tool(&self, what: Alters) -> Option<Asking<'a>> {
        let (node, tenant) = (self.node, self.tenant);
        tenant.tools().find(|(_, tool)| tool.alters == Some(what)).map(|tool| Asking { node, tenant, tool })
    }

    async fn rewrite(&mut self, message: &Message, wanted: &Safeguards) -> Result<Option<Bytes>> {
        let (mut replacements, mut texts, mut pages) = (BTreeMap::new(), message.text.clone(), message.html.clone());
        if wanted.asks_for_passwords {
            self.withhold_locked(message, &mut replacements).await?;
        }
        if wanted.cleans_attachments {
            self.clean(message, &mut replacements).await?;
        }
        if wanted.rewrites_links {
            self.rewrite_links(message, &mut texts, &mut pages).await;
        }
        self.done.smart_banner_category =
            banners::choose(&self.db, self.tenant, self.id.email, message, &wanted.banners).await?;

        let notices = self.notices();
        let bodies = || message.parts.iter().filter(|_| !notices.is_empty());
        let text = bodies().filter(|part| part.files.is_empty()).find_map(|part| part.text);
        // Of several in a row a reader sees the first, and of alternatives the last.
        let ends = [bodies().find_map(|part| part.html), bodies().rev().find_map(|part| part.html)];
        let shown: BTreeSet<_> = ends.into_iter().flatten().collect();
        text.into_iter().for_each(|at| texts[at].insert_str(0, &notices::as_text(&notices)));
        shown.iter().for_each(|&at| notices::put_in_html(&mut pages[at], &notices));
        for (index, part) in message.parts.iter().enumerate() {
            let changed_text = part.text.filter(|&at| texts[at] != message.text[at]).map(|at| &texts[at]);
            if let Some(body) =
                changed_text.or(part.html.filter(|&at| pages[at] != message.html[at]).map(|at| &pages[at]))
            {
                replacements.entry(index).or_insert_with(|| Replacement::Body(body.clone()));
            }
        }
        let altered = (!replacements.is_empty()).then(|| rewrite::apply(message, &replacements));
        if notices.is_empty() || text.is_some() || !shown.is_empty() {
            return Ok(altered);
        }
        Ok(Some(rewrite::with_text_in_front(altered.as_ref().unwrap_or(&message.raw), &notices::as_text(&notices))))
    }

    fn notices(&self) -> Vec<Notice> {
        let (brand, done) = (&self.tenant.config.brand, &self.done);
        let banner = done.smart_banner_category.map(|kind| Notice::banner(brand, kind));
        let locked =
            (!done.locked_files.is_empty()).then(|| Notice::locked(brand, &done.locked_files, self.page_url()));
        let has_cleaned = !done.cleaned_files.is_empty() && locked.is_none();
        let cleaned = has_cleaned.then(|| Notice::cleaned(brand, &done.cleaned_files, self.page_url()));
        let unchecked = self.has_missed_links.then(|| Notice::unchecked_links(brand));
        [banner, unchecked, locked, cleaned].into_iter().flatten().collect()
    }

    fn page_url(&self) -> String {
        format!(
            "{}{}{}",
            self.tenant.config.brand.url(&self.base_url),
            originals::PATH,
            self.tenant.link_keys.sign(self.tenant.id, self.id, originals::PATH)
        )
    }

    /// Each attempt at a delivery comes here, and only the first says anything new.
    async fn record(&mut self, tx: &mut TenantTx) -> Result<()> {
        let (done, is_locked) = (&self.done, !self.done.locked_files.is_empty());
        tx.execute(sql!(
            "UPDATE email_copies SET link_replacement = $3, smart_banner_category = $4, cleaned_files = $5, locked_files = $6,
                    alteration_note = $7, password_uuid = COALESCE(password_uuid, $8), password_status = COALESCE(password_status, $9)
             WHERE tenant_id = $tenant AND email_id = $1 AND id = $2",
            self.id.email,
            self.id.copy,
            done.link_replacement,
            done.smart_banner_category,
            done.cleaned_files,
            done.locked_files,
            done.alteration_note,
            is_locked.then(originals::new_uuid),
            is_locked.then_some(PasswordStatus::Waiting)
        ))
        .await?;
        for (source, result) in std::mem::take(&mut self.results) {
            later::add(tx, self.id.email, &source, result).await?;
        }
        Ok(())
    }
}

/// Records what has happened to a copy's attachments.
async fn audit(tx: &mut TenantTx, actor: &Actor, action: &str, copy: &copies::EmailCopy) -> Result<()> {
    actor.record(tx, action, &copy.email_id.to_string(), json!({ "mailbox": copy.mailbox })).await
}
