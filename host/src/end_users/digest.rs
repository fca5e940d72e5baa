//! The digest: one mail to each person for whom something has been held since their last one.

use std::{sync::Arc, time::Duration};

use jiff::{Span, ZonedDateTime};
use postern_store::{Id, TenantDb, TenantTx, Time, jobs::Priority, sql};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Mailbox, held, letters,
    settings::{self, DigestFrequency, PortalSettings},
    sign_in,
};
use crate::{
    audit::Actor,
    error::{Error, Result},
    jobs::{self, Job, JobKind},
    mailer,
    node::Node,
};

/// Long enough to outlast a weekend.
pub(super) const LINK_LIFETIME: Duration = Duration::from_secs(4 * 86_400);
/// Keeps a first digest from listing the whole quarantine.
const LOOK_BACK: Duration = Duration::from_secs(7 * 86_400);
const MAILBOXES_PER_JOB: usize = 25;

/// Queues the next digest of `chain`.
pub(super) async fn schedule(tx: &mut TenantTx, settings: &PortalSettings, chain: Id) -> Result<()> {
    let now = settings.local(Time::now());
    if let Some(next) = next_run(settings, &now).filter(|_| settings.is_enabled) {
        jobs::enqueue_after(tx, &DigestDue { chain }, Priority::Notice, now.duration_until(&next).unsigned_abs())
            .await?;
    }
    Ok(())
}

pub fn next_run(settings: &PortalSettings, now: &ZonedDateTime) -> Option<ZonedDateTime> {
    match settings.digest {
        DigestFrequency::Off => None,
        DigestFrequency::Hourly => {
            let past_the_hour =
                Span::new().minutes(now.minute()).seconds(now.second()).nanoseconds(now.subsec_nanosecond());
            now.checked_sub(past_the_hour).ok()?.checked_add(Span::new().hours(1)).ok()
        }
        DigestFrequency::Daily => [now.date(), now.date().tomorrow().ok()?]
            .into_iter()
            .filter_map(|day| day.at(settings.digest_hour, 0, 0, 0).to_zoned_datetime(now.time_zone().clone()).ok())
            .find(|time| time > now),
    }
}

pub async fn send_now(db: &TenantDb, actor: &Actor) -> Result<()> {
    mailer::require_relay(&db.deployment()).await?;
    if !settings::load(db).await?.is_enabled {
        return Err(Error::conflict("portal_off", "The portal is turned off, so a digest would lead nowhere."));
    }
    let mut tx = db.begin().await?;
    jobs::enqueue(&mut tx, &SendDigests::default(), Priority::Notice).await?;
    actor.record(&mut tx, "portal.digest_sent", "", json!({})).await?;
    Ok(tx.commit().await?)
}

#[derive(Serialize, Deserialize)]
struct DigestDue {
    chain: Id,
}

inventory::submit!(JobKind::of::<DigestDue>());

impl DigestDue {
    async fn fire(self, tx: &mut TenantTx) -> Result<()> {
        let text = "SELECT EXISTS (SELECT 1 FROM portal_settings WHERE tenant_id = $tenant AND digest_chain = $1)";
        if tx.scalar(sql!(text, self.chain)).await? {
            let settings = settings::load_within(tx).await?;
            schedule(tx, &settings, self.chain).await?;
            jobs::enqueue(tx, &SendDigests::default(), Priority::Notice).await?;
        }
        Ok(())
    }
}

impl Job for DigestDue {
    const KIND: &'static str = "digest_due";

    async fn run(self, _: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        let mut tx = db.begin().await?;
        self.fire(&mut tx).await?;
        Ok(tx)
    }

    /// The chain must not end with a failure.
    async fn give_up(self, tx: &mut TenantTx, _: &str) -> Result<()> {
        self.fire(tx).await
    }
}

#[derive(Default, Serialize, Deserialize)]
struct SendDigests {
    /// The last mailbox that this round has dealt with.
    after: String,
}

inventory::submit!(JobKind::of::<SendDigests>());

impl Job for SendDigests {
    const KIND: &'static str = "digests";

    async fn run(self, node: Arc<Node>, db: TenantDb) -> Result<TenantTx> {
        let (tenant, settings) = (node.tenant(db.tenant_id()).await?, settings::load(&db).await?);
        // Without a relay, what is held stays new until there is one. So too during a suspension.
        if !settings.is_enabled || tenant.terms.suspended_at.is_some() || !mailer::has_relay(&db.deployment()).await? {
            return Ok(db.begin().await?);
        }
        let since = Time::now() - LOOK_BACK;
        let text = "SELECT DISTINCT mailbox FROM email_copies
                    WHERE tenant_id = $tenant AND state IN ('quarantined', 'restored') AND is_quarantine AND is_internal
                      AND quarantined_at > $1 AND mailbox > $2 ORDER BY mailbox LIMIT $3";
        let addresses: Vec<String> = db.column(sql!(text, since, self.after, MAILBOXES_PER_JOB)).await?;
        let mut digests = Vec::new();
        for mailbox in addresses.iter().filter_map(|address| Mailbox::internal(&tenant, address)) {
            let messages = held::undigested(&db, &settings, &mailbox, since).await?;
            digests.push((mailbox, messages));
        }

        let mut tx = db.begin().await?;
        sign_in::forget_expired(&mut tx).await?;
        for (mailbox, messages) in digests {
            // Of two rounds at once, the one that marks a copy lists it.
            let mut listed = Vec::new();
            for message in messages {
                let text = "INSERT INTO digested_copies (tenant_id, email_id, copy_id) VALUES ($tenant, $1, $2) ON CONFLICT DO NOTHING";
                if tx.execute(sql!(text, message.email_id, message.copy_id)).await? > 0 {
                    listed.push(message);
                }
            }
            if !listed.is_empty() {
                let link = sign_in::issue_link(&mut tx, &mailbox, LINK_LIFETIME).await?;
                mailer::queue(&mut tx, letters::digest(&mailbox.primary, &listed, &settings, &link)).await?;
            }
        }
        if let Some(after) = addresses.get(MAILBOXES_PER_JOB - 1).cloned() {
            jobs::enqueue(&mut tx, &Self { after }, Priority::Notice).await?;
        }
        Ok(tx)
    }

    /// What it did not list is still new at the next round.
    async fn give_up(self, _: &mut TenantTx, _: &str) -> Result<()> {
        Ok(())
    }
}
