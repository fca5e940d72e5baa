//! Emails that belong to one campaign.

use std::sync::LazyLock;

use postern_mail::Message;
use postern_store::{Id, TenantDb, fold, sql, words};
use regex::Regex;
use serde::Serialize;
use utoipa::ToSchema;

use super::email::ConversationEntry;
use crate::{access::secrets, error::Result};

const KEYED_WORDS: usize = 200;
const KEYED_BYTES: usize = 32_000;
const TELLING_BYTES: usize = 80;
const TELLING_BYTES_WITH_LINK: usize = 24;

/// A number, an address, a link or a host name, with the ASCII around it: in Chinese and Japanese no space ends it.
static VARYING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[!-~]*(?:[0-9@/]|[a-zA-Z]\.[a-zA-Z])[!-~]*").expect("the pattern is valid"));

words! {
    pub enum SimilarityMode {
        Sender = "sender",
        Subject = "subject",
        Content = "content",
    }
}

#[derive(Serialize, ToSchema)]
pub struct SimilarEmails {
    /// This one included.
    pub count: i64,
    /// The newest 20.
    pub rows: Vec<ConversationEntry>,
}

/// The same across a campaign: for texts that differ only in their greeting, names, links, addresses and numbers.
/// A reply, or a text too short to tell by, is like only what also has its sender and subject.
pub fn content_key(message: &Message) -> Option<String> {
    let whole = postern_mail::preview::plain_text(message);
    let text = whole[..whole.floor_char_boundary(KEYED_BYTES)].trim_start();
    let is_greeting = |line: &str| line.split_whitespace().count() <= 4 && !line.trim_end().ends_with(['.', '?']);
    let after_greeting = text.split_once('\n').filter(|(first, rest)| is_greeting(first) && !rest.trim().is_empty());
    let steady = VARYING.replace_all(after_greeting.map_or(text, |(_, rest)| rest), " ");
    let words: Vec<_> = steady.split_whitespace().filter(|word| !may_be_name(word)).take(KEYED_WORDS).collect();
    let lasting = fold(&words.join(" "));

    let has_link = text.contains("://") || message.html.iter().any(|html| html.contains("href"));
    let is_telling = lasting.len() >= if has_link { TELLING_BYTES_WITH_LINK } else { TELLING_BYTES };
    let keyed = if is_telling && message.references.is_empty() {
        lasting
    } else {
        format!("{}\n{}\n{lasting}", message.from.as_ref()?.address, subject_shape(&message.subject))
    };
    Some(secrets::hash(&keyed)[..24].to_owned())
}

/// Every capitalised word counts as one: leaving out only the recipient's name would set Will's and May's copies apart.
fn may_be_name(word: &str) -> bool {
    let mut letters = word.chars().filter(|c| c.is_alphabetic());
    letters.next().is_some_and(char::is_uppercase) && letters.next().is_some_and(char::is_lowercase)
}

/// A subject without its numbers and addresses.
pub fn subject_shape(subject: &str) -> String {
    fold(&VARYING.replace_all(subject, " ").split_whitespace().collect::<Vec<_>>().join(" "))
}

macro_rules! sharing {
    ($column:literal) => {
        concat!(
            "SELECT m.id AS entity_id, m.subject, m.from_address, m.from_name, m.direction, e.verdict, e.received_at, COUNT(*) OVER () AS total
             FROM emails m JOIN entities e ON e.tenant_id = m.tenant_id AND e.id = m.id
             WHERE m.tenant_id = $tenant AND m.id IN (SELECT $1 UNION SELECT id FROM emails WHERE tenant_id = $tenant AND ",
            $column, " = (SELECT NULLIF(", $column, ", '') FROM emails WHERE tenant_id = $tenant AND id = $1)) ORDER BY m.id DESC LIMIT 20"
        )
    };
}

#[derive(postern_store::Row)]
struct Counted {
    #[row(flatten)]
    entry: ConversationEntry,
    total: i64,
}

pub async fn find(db: &TenantDb, email: Id, mode: SimilarityMode) -> Result<SimilarEmails> {
    let text = match mode {
        SimilarityMode::Sender => sharing!("from_address_fold"),
        SimilarityMode::Subject => sharing!("subject_fold"),
        SimilarityMode::Content => sharing!("content_key"),
    };
    let rows: Vec<Counted> = db.all(sql!(text, email)).await?;
    Ok(SimilarEmails {
        count: rows.first().map_or(0, |row| row.total),
        rows: rows.into_iter().map(|row| row.entry).collect(),
    })
}
