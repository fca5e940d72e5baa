//! The sample tenant: a made-up company whose mail, files and chat go through the real pipeline.

mod work;

use std::{io::Cursor, net::Ipv4Addr, sync::Arc, time::Duration};

use anyhow::Context;
use futures_util::StreamExt;
use jiff::{SignedDuration, Timestamp, ZonedDateTime, fmt::rfc2822};
use postern_mail::Content;
use postern_plugin_sdk::Address;
use postern_store::{Id, TenantDb, Time};

use crate::{
    audit::Actor,
    connections::{ConnectionForm, status},
    directory,
    embedded::Samples,
    end_users::{Mailbox, held, requests, settings::PortalSettings},
    entities::{self, email::Direction},
    error::Result,
    gateway::{
        self,
        envelope::{Envelope, Origin, Recipient},
    },
    ingest::{import, reading::Source, smtp},
    node::Node,
    plugins::{
        cases::Organisation,
        lifecycle::{self, Activation},
        permissions,
    },
    protection::{
        CopyId, Mode,
        policies::{self, PolicyDraft},
    },
    scan::{Subject, Verdict},
    sender::history::domain_of,
    settings,
    tenants::{self, NewTenant, TenantContext},
};

pub const NAME: &str = "sample";
/// These come in by the gateway, whose policy holds them. The rest is imported, as there is nowhere to deliver it.
const HELD: [&str; 3] = ["mail/15-password-expiry.eml", "mail/25-lease-encrypted.eml", "mail/26-parcel-fee.eml"];
/// Reserved for documentation.
const SENDING_SERVER: Ipv4Addr = Ipv4Addr::new(192, 0, 2, 25);

/// Adds the tenant, once: an operator who deletes it does not get it back. Needs a running job runner.
/// Gives the number of messages that it added.
pub async fn add_once(node: &Arc<Node>) -> Result<usize> {
    let (deployment, actor) = (node.store.deployment(), Actor::system());
    if settings::get(&deployment, settings::SAMPLE_ADDED).await?.is_some() {
        return Ok(0);
    }
    // One that is there already was interrupted half-filled.
    for tenant in tenants::list(&deployment).await?.iter().filter(|tenant| tenant.is_sample) {
        tenants::delete(node, &actor, tenant, true).await?;
    }

    let file = Samples::get("tenant.toml").context("the sample has no tenant.toml")?;
    let Organisation { domains, people } = toml::from_slice(&file.data).context("the sample's tenant.toml")?;
    let new =
        NewTenant { name: NAME.into(), domains, admin: None, brand_id: None, with_api_token: false, is_sample: true };
    let db = node.store.tenant(tenants::create(node, &actor, new).await?.id);
    for person in people {
        directory::save(&db, &actor, None, person.into()).await?;
    }

    let tenant = node.tenant(db.tenant_id()).await?;
    let usual = tenant.policies.default_for(gateway::APP_ID).clone();
    let policy = PolicyDraft { app_id: gateway::APP_ID.into(), name: "Everyone".into(), mode: Mode::Protect, ..usual };
    policies::save(&db, &tenant, &actor, None, policy).await?;

    connect_samples(node, &db, &tenant).await?;
    let (held, rest): (Vec<_>, Vec<_>) =
        recent_mail()?.into_iter().partition(|(path, _)| HELD.contains(&path.as_str()));
    let sources =
        rest.into_iter().map(|(path, bytes)| Source::from_reader(&path, bytes.len() as u64, Cursor::new(bytes)));
    let outcomes: Vec<_> = import::run(node.clone(), tenant.clone(), sources.collect()).collect().await;
    let added = outcomes.into_iter().map(|(_, outcome)| outcome).collect::<Result<Vec<_>>>()?.len() + held.len();
    for (_, bytes) in held {
        let email = receive(node, &tenant, bytes).await?;
        while entities::find(&db, email).await?.verdict == Verdict::Pending {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }
    import::wait_for_verdicts(&db, |_| ()).await?;
    crate::anomalies::wait_until_judged(&db).await?;
    ask_for_lease(&db, &tenant).await?;
    work::add(node, &db, &tenant).await?;
    settings::set(&deployment, settings::SAMPLE_ADDED, "true").await?;
    Ok(added)
}

/// Enables each connector that makes its data up, and waits until all of that is scanned.
async fn connect_samples(node: &Node, db: &TenantDb, tenant: &Arc<TenantContext>) -> Result<()> {
    for plugin in node.catalogue.all() {
        if plugin.manifest().is_sample {
            let approved_permissions = permissions::of(plugin.manifest()).into_iter().map(|asked| asked.id).collect();
            let connection = Some(ConnectionForm { backfill_days: Some(365), ..ConnectionForm::default() });
            lifecycle::activate(
                node,
                tenant,
                &Actor::system(),
                plugin,
                Activation { approved_permissions, connection },
            )
            .await?;
        }
    }
    while !status::list(db).await?.iter().all(|connection| connection.is_caught_up) {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    import::wait_for_verdicts(db, |_| ()).await
}

/// So that the analysts' queue has a restore request.
async fn ask_for_lease(db: &TenantDb, tenant: &TenantContext) -> Result<()> {
    let mailbox = Mailbox::of(tenant, "marcus.oyelaran@fernhollow.example").context("the sample has no Marcus")?;
    let allowed = PortalSettings::default();
    let page = held::page(db, &allowed, &mailbox, true, None).await?;
    for lease in page.messages.iter().filter(|message| message.verdict == Verdict::NotScanned) {
        let copy = CopyId { email: lease.email_id, copy: lease.copy_id };
        requests::ask(db, &allowed, &mailbox, copy, "This is the draft lease. Our solicitor always encrypts her mail.")
            .await?;
    }
    Ok(())
}

/// Stores a message as the gateway does once it has accepted it, for those whom it names.
async fn receive(node: &Node, tenant: &TenantContext, bytes: Vec<u8>) -> Result<Id> {
    let subject = Subject::parse_unblocking(String::new(), Content::Email(bytes.into()), node.limits).await?;
    let message = subject.message().context("the sample is no message")?;
    let sender = message.from.clone().unwrap_or_default().address;
    let recipient = |to: &Address| Recipient {
        address: to.address.clone(),
        mailbox: tenant.directory.primary_address(&to.address).unwrap_or(&to.address).to_owned(),
        is_internal: true,
    };
    let envelope = Envelope {
        helo: domain_of(&sender).to_owned(),
        sender,
        client_ip: SENDING_SERVER.into(),
        hostname: "gateway.example".into(),
        protocol: "ESMTP".into(),
        is_utf8: false,
        origin: Origin::Outside,
        direction: Direction::Incoming,
        received_at: Time::now(),
    };
    let recipients: Vec<_> = message.to.iter().map(recipient).collect();
    Ok(smtp::store_inline(node, tenant, &subject, &envelope, &recipients).await?.id)
}

/// The messages, moved by whole days so that the newest is less than a day old.
fn recent_mail() -> anyhow::Result<Vec<(String, Vec<u8>)>> {
    let mut messages = Vec::new();
    for path in Samples::iter().filter(|path| path.ends_with(".eml")) {
        let bytes = Samples::get(&path).context("a listed sample is missing")?.data.into_owned();
        let (range, date) = date_field(&bytes).with_context(|| format!("the sample {path} has no valid Date"))?;
        messages.push((path, bytes, range, date));
    }
    let newest = messages.iter().map(|(.., date)| date.timestamp()).max().unwrap_or_default();
    let shift = SignedDuration::from_hours(Timestamp::now().duration_since(newest).as_hours() / 24 * 24);
    let moved = |(path, mut bytes, range, date): (std::borrow::Cow<str>, Vec<u8>, _, ZonedDateTime)| {
        bytes.splice(range, rfc2822::to_string(&date.checked_add(shift)?)?.into_bytes());
        Ok((path.into_owned(), bytes))
    };
    messages.into_iter().map(moved).collect()
}

fn date_field(message: &[u8]) -> Option<(std::ops::Range<usize>, ZonedDateTime)> {
    const FIELD: &[u8] = b"Date: ";
    let line_start =
        (0..message.len()).find(|&at| message[at..].starts_with(FIELD) && (at == 0 || message[at - 1] == b'\n'))?;
    let start = line_start + FIELD.len();
    let end = start + message[start..].iter().position(|byte| matches!(byte, b'\r' | b'\n'))?;
    Some((start..end, rfc2822::parse(std::str::from_utf8(&message[start..end]).ok()?).ok()?))
}
