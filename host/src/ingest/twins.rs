//! Recognises one message as the gateway and a connector each see it.
//!
//! On the way from one to the other it gains headers and perhaps a subject tag, and its body may be re-encoded. So the
//! match is on what a reader is shown and the engines judge: a sender can copy any header, but not keep the verdict of
//! one content for another.

use postern_mail::Message;
use postern_store::{Id, Json, TenantTx, Time, sql, words};
use sha2::{Digest, Sha256};

use crate::{error::Result, gateway::Marks};

/// After this long, the same message at the gateway is a new sending.
const WINDOW: std::time::Duration = std::time::Duration::from_secs(7 * 24 * 3600);
const MAX_CANDIDATES: usize = 20;
const MAX_TRACES: usize = 3;
const MAX_TAG_CHARS: usize = 40;

words! {
    pub enum SeenBy {
        Connector = "connector",
        Journal = "journal",
        Inline = "inline",
    }
}

pub struct Fingerprint<'a> {
    message: &'a Message,
    seen_by: SeenBy,
    /// With its Message-ID, if it has one.
    whole: String,
    /// As it was if the next hop has added the Message-ID.
    anonymous: String,
}

impl<'a> Fingerprint<'a> {
    pub fn of(message: &'a Message, seen_by: SeenBy) -> Self {
        let mut hash = Sha256::new();
        let mut add = |kind: &str, bytes: &[u8]| {
            hash.update(format!("{kind} {} ", bytes.len()));
            hash.update(bytes);
        };
        let senders = message.headers.iter().filter(|header| header.name.eq_ignore_ascii_case("from"));
        add("senders", &senders.count().to_be_bytes());
        let fields = [
            ("from", message.from.as_slice()),
            ("reply", &message.reply_to[..]),
            ("to", &message.to[..]),
            ("cc", &message.cc[..]),
        ];
        for (field, addresses) in fields {
            addresses.iter().for_each(|one| add(field, format!("{}\n{}", one.name, one.address).as_bytes()));
        }
        for (kind, bodies) in [("text", &message.text), ("html", &message.html)] {
            // A server breaks an overlong line with a line end and a space.
            bodies.iter().for_each(|body| add(kind, body.replace('\r', "").replace("\n ", "").trim_end().as_bytes()));
        }
        for file in &message.attachments {
            add("file", format!("{} {} {}", file.hashes.sha256, file.mime_type, file.name).as_bytes());
        }
        if message.limit_reached.is_some() {
            add("unread", &message.raw[memchr::memmem::find(&message.raw, b"\r\n\r\n").unwrap_or(0)..]);
        }
        let with = |id: &str| hex::encode(&hash.clone().chain_update(id).finalize()[..20]);
        Self { message, seen_by, whole: with(message.message_id.as_deref().unwrap_or_default()), anonymous: with("") }
    }

    pub fn hashes(&self) -> [&str; 2] {
        [&self.whole, &self.anonymous]
    }

    pub async fn record(&self, tx: &mut TenantTx, email: Id) -> Result<()> {
        let text = "INSERT INTO email_fingerprints (tenant_id, email_id, fingerprint, seen_by) VALUES ($tenant, $1, $2, $3) ON CONFLICT DO NOTHING";
        tx.execute(sql!(text, email, self.whole, self.seen_by)).await?;
        Ok(())
    }

    /// The stored email that this one is, preferring one that was sent to `mailbox`.
    pub async fn find(&self, tx: &mut TenantTx, mailbox: &str) -> Result<Option<Id>> {
        let mut candidates: Vec<(Id, String)> = Vec::new();
        // Each SMTP transaction has to be delivered, so it never joins another.
        let (others, since) = match self.seen_by {
            SeenBy::Inline => {
                ([SeenBy::Connector, SeenBy::Journal, SeenBy::Journal], Id::first_at(Time::now() - WINDOW))
            }
            SeenBy::Connector => ([SeenBy::Inline, SeenBy::Journal, SeenBy::Journal], Id(0)),
            SeenBy::Journal => ([SeenBy::Inline, SeenBy::Journal, SeenBy::Connector], Id(0)),
        };
        for traced in self.traces().into_iter().filter(|_| self.seen_by != SeenBy::Inline) {
            let text = "SELECT m.id, m.subject FROM emails m JOIN email_fingerprints f ON f.tenant_id = m.tenant_id AND f.email_id = m.id
                        WHERE m.tenant_id = $tenant AND m.id = $1 AND f.fingerprint IN ($2, $3)";
            candidates.extend(tx.all::<(Id, String)>(sql!(text, traced, self.whole, self.anonymous)).await?);
        }
        if candidates.is_empty() && self.message.message_id.is_some() {
            let text = "SELECT f.email_id, (SELECT subject FROM emails WHERE tenant_id = $tenant AND id = f.email_id)
                        FROM email_fingerprints f
                        WHERE f.tenant_id = $tenant AND f.fingerprint = $1 AND f.seen_by IN ($2, $3, $4) AND f.email_id + 0 >= $5
                        ORDER BY EXISTS (SELECT 1 FROM email_copies WHERE tenant_id = $tenant AND email_id = f.email_id
                                         AND mailbox = $6 AND NOT is_quarantine) DESC, f.email_id DESC LIMIT $7";
            let [one, two, three] = others;
            candidates = tx.all(sql!(text, self.whole, one, two, three, since, mailbox, MAX_CANDIDATES)).await?;
        }
        for (email, subject) in candidates {
            if has_same_subject(tx, email, &subject, &self.message.subject).await? {
                self.adopt(tx, email).await?;
                return Ok(Some(email));
            }
        }
        Ok(None)
    }

    /// From now on, the same message in other mailboxes joins it too.
    async fn adopt(&self, tx: &mut TenantTx, email: Id) -> Result<()> {
        if self.seen_by != SeenBy::Connector {
            let text = "UPDATE email_fingerprints SET seen_by = $2 WHERE tenant_id = $tenant AND email_id = $1 AND seen_by <> 'inline'";
            tx.execute(sql!(text, email, self.seen_by)).await?;
        }
        Ok(())
    }

    /// The ids in the gateway's `Received` lines. They only say where to look.
    fn traces(&self) -> Vec<Id> {
        let lines = self.message.headers.iter().filter(|header| header.name.eq_ignore_ascii_case("received"));
        let ids = lines.filter_map(|line| line.value.split_once("(Postern)")?.1.split_once(" id ")?.1.get(..16));
        ids.filter_map(|id| id.parse().ok()).take(MAX_TRACES).collect()
    }
}

async fn has_same_subject(tx: &mut TenantTx, email: Id, stored: &str, seen: &str) -> Result<bool> {
    let spaced = |subject: &str| subject.split_whitespace().collect::<Vec<_>>().join(" ");
    let (stored, seen) = (spaced(stored), spaced(seen));
    let Some(added) = seen.strip_suffix(&stored).or_else(|| stored.strip_suffix(&seen)) else { return Ok(false) };
    let mut added = added.to_owned();
    if !added.is_empty() {
        let text = "SELECT DISTINCT marks FROM gateway_deliveries WHERE tenant_id = $tenant AND email_id = $1";
        let marks: Vec<Json<Marks>> = tx.column(sql!(text, email)).await?;
        for tag in marks.iter().filter_map(|marks| marks.subject_tag.as_deref()) {
            added = added.replacen(&spaced(tag), "", 1);
        }
    }
    Ok(added.trim().is_empty() || is_tag(added.trim()))
}

/// Another server's, such as `[EXTERNAL]`. It is never scanned, so it may hold no number, link or address.
fn is_tag(text: &str) -> bool {
    text.chars().count() <= MAX_TAG_CHARS
        && text.starts_with(['[', '(', '{', '*'])
        && text.trim_end_matches(':').ends_with([']', ')', '}', '*'])
        && text.chars().all(|c| c.is_alphabetic() || " [](){}*:!?-_".contains(c))
}
