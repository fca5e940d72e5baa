//! The past mail that a draft would have matched.

use std::{collections::HashMap, time::Duration};

use postern_registry::ValueKind;
use postern_store::{Id, Json, TenantDb, Time, fold, sql};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Candidate, EmailFacts, Exception, FileFacts, matching::Target};
use crate::{
    address,
    entities::email::Addressing,
    error::{Error, Result},
    scan::{Facts, Verdict},
};

pub const PAGE_SIZE: usize = 20;
pub const DEFAULT_PERIOD: &str = "6M";
/// Each with its length in days.
pub const PERIODS: [(&str, u64); 6] = [("1D", 1), ("1W", 7), ("1M", 30), ("3M", 91), ("6M", 183), ("1Y", 366)];
pub const ALL_TIME: &str = "all";
const BATCH: usize = 1000;
const MAX_EXAMINED: usize = 50_000;

#[derive(Serialize, ToSchema, postern_store::Row)]
pub struct MatchedEmail {
    pub entity_id: Id,
    pub subject: String,
    #[serde(rename = "from")]
    pub from_address: String,
    pub verdict: Verdict,
    pub received_at: Time,
    /// Whether SPF or DKIM vouches for its sender, which an allow rule needs by default.
    #[row(skip)]
    pub is_authenticated: bool,
    #[serde(skip)]
    addressing: Json<Addressing>,
    #[serde(skip)]
    facts: Option<Json<Facts>>,
}

#[derive(Default, Serialize, ToSchema)]
pub struct Preview {
    /// Newest first, 20 to a page.
    pub rows: Vec<MatchedEmail>,
    pub total_rows: usize,
    /// How many of them have each verdict.
    pub verdicts: HashMap<Verdict, usize>,
    /// Whether only the period's newest 50,000 emails were looked at.
    pub is_capped: bool,
}

type Attachment = (Id, String, Option<String>, String, Option<Json<Facts>>);

pub async fn run(db: &TenantDb, exception: &Exception, kind: ValueKind, period: &str, page: usize) -> Result<Preview> {
    if matches!(kind, ValueKind::Network | ValueKind::Country | ValueKind::User) {
        return Err(Error::invalid("no_preview", "This exception is about logins, and matches no mail."));
    }
    if kind == ValueKind::Text {
        return Err(Error::invalid(
            "no_preview",
            "What was found in past mail is stored masked, so text cannot be previewed.",
        ));
    }
    let since = match PERIODS.iter().find(|(name, _)| name.eq_ignore_ascii_case(period)) {
        Some((_, days)) => Time::now() - Duration::from_hours(24 * days),
        None if period == ALL_TIME => Time(0),
        None => {
            return Err(Error::invalid(
                "invalid_period",
                format!("date_received is one of {}, {ALL_TIME}.", PERIODS.map(|(name, _)| name).join(", ")),
            ));
        }
    };
    let (mut preview, mut before) = (Preview::default(), Id(i64::MAX));
    for _ in 0..MAX_EXAMINED / BATCH {
        let text =
            "SELECT m.id AS entity_id, m.subject, m.from_address, m.addressing, e.verdict, e.received_at, x.facts
                    FROM emails m JOIN entities e ON e.tenant_id = m.tenant_id AND e.id = m.id
                    LEFT JOIN entity_facts x ON x.tenant_id = m.tenant_id AND x.entity_id = m.id
                    WHERE m.tenant_id = $tenant AND m.id >= $1 AND m.id < $2 ORDER BY m.id DESC LIMIT $3";
        let emails: Vec<MatchedEmail> = db.all(sql!(text, Id::first_at(since), before, BATCH)).await?;
        let Some(oldest) = emails.last().map(|email| email.entity_id) else { return Ok(preview) };
        let text = "SELECT e.parent_id, f.name, f.md5, f.sha256, x.facts FROM entities e JOIN files f ON f.tenant_id = e.tenant_id AND f.id = e.id
                    LEFT JOIN entity_facts x ON x.tenant_id = e.tenant_id AND x.entity_id = e.id
                    WHERE e.tenant_id = $tenant AND e.parent_id >= $1 AND e.parent_id < $2";
        let mut attachments: HashMap<Id, Vec<Attachment>> = HashMap::new();
        for attachment in db.all::<Attachment>(sql!(text, oldest, before)).await? {
            attachments.entry(attachment.0).or_default().push(attachment);
        }
        for mut email in emails {
            let files = attachments.remove(&email.entity_id).unwrap_or_default();
            if email.is_matched(exception, kind, files) {
                *preview.verdicts.entry(email.verdict).or_default() += 1;
                preview.rows.extend((preview.total_rows / PAGE_SIZE == page).then_some(email));
                preview.total_rows += 1;
            }
        }
        before = oldest;
    }
    Ok(Preview { is_capped: true, ..preview })
}

impl MatchedEmail {
    fn is_matched(&mut self, exception: &Exception, kind: ValueKind, attachments: Vec<Attachment>) -> bool {
        let Facts { links, urls, authentication, .. } = self.facts.take().unwrap_or_default().0;
        let Addressing { to, cc, bcc, .. } = &self.addressing.0;
        let email = EmailFacts {
            sender: address::canonical(&self.from_address),
            recipients: [to, cc, bcc]
                .into_iter()
                .flatten()
                .map(|mailbox| address::canonical(&mailbox.address))
                .collect(),
            subject: fold(&self.subject),
            authentication: authentication.unwrap_or_default(),
            urls: links.into_iter().map(|link| link.url).chain(urls).collect(),
        };
        self.is_authenticated = email.authentication.is_authenticated;
        let fits = |file| exception.fits(kind, &Candidate { email: Some(&email), file, containers: &[] }).is_some();
        let is_file_matched = |(_, name, md5, sha256, facts): Attachment| {
            let facts = facts.unwrap_or_default().0;
            let file = FileFacts {
                hashes: md5.into_iter().chain([sha256]).collect(),
                name,
                kind: facts.kind,
                has_links: !facts.links.is_empty(),
            };
            facts.macro_hashes.contains(&exception.value) || fits(Some(file)) != (kind == ValueKind::OnlyFileType)
        };
        match kind {
            ValueKind::Url | ValueKind::Domain => {
                email.urls.iter().any(|url| exception.fits_url(kind, &Target::new(url)).is_some())
            }
            ValueKind::Sender | ValueKind::Recipient | ValueKind::Rule | ValueKind::Text => fits(None),
            _ => attachments.into_iter().any(is_file_matched),
        }
    }
}
