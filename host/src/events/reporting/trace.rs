//! Finds the stored email that a forward is about.

use std::{collections::HashSet, time::Duration};

use postern_mail::{File, Message};
use postern_store::{Id, Statement, TenantDb, fold, sql};

use super::{TracedBy, quoted};
use crate::{
    access::secrets,
    address,
    entities::{self, similar},
    error::{Error, Result},
    limits::Limits,
    scan::Subject,
    tenants::TenantContext,
};

const MAX_ATTACHED: usize = 20;
/// How many colleagues may have passed it on before it was reported.
const MAX_HANDS: usize = 3;
/// How many equally likely emails are read, to tell them apart by their text.
const MAX_COMPARED: usize = 10;
const MAX_TITLE_CHARS: usize = 1000;
/// How far back a subject alone is looked for.
const RECENT: Duration = Duration::from_secs(30 * 24 * 3600);

pub enum Trace {
    Found(Id, TracedBy),
    /// What the forward itself says of it.
    Unknown {
        sender: String,
        subject: String,
        campaign: Option<String>,
    },
}

#[derive(postern_store::Row)]
struct Candidate {
    id: Id,
    sender: String,
    subject: String,
    is_recipient: bool,
}

/// The newest emails that meet a condition on `$3` and later, the reporter's own first. `$1` is the reporter, and `$2`
/// the forward.
macro_rules! candidates {
    ($condition:literal) => {
        concat!(
            "SELECT m.id, m.from_address_fold AS sender, m.subject,
                    EXISTS (SELECT 1 FROM email_copies c WHERE c.tenant_id = $tenant AND c.email_id = m.id AND c.mailbox = $1) AS is_recipient
             FROM emails m WHERE m.tenant_id = $tenant AND m.id <> $2 AND ",
            $condition,
            " ORDER BY is_recipient DESC, m.id DESC LIMIT 500"
        )
    };
}

/// The mailbox of the person who sent it.
pub fn sender_of(tenant: &TenantContext, message: &Message) -> String {
    let sender = address::canonical(message.from.as_ref().map_or("", |from| &from.address));
    quoted::cut(tenant.directory.primary_address(&sender).unwrap_or(&sender), MAX_TITLE_CHARS)
}

pub struct Tracer<'a> {
    pub db: &'a TenantDb,
    pub tenant: &'a TenantContext,
    pub limits: Limits,
}

impl Tracer<'_> {
    pub async fn read(&self, email: Id) -> Result<Message> {
        let subject: Subject = entities::read_subject(self.db, email, self.limits).await?;
        subject.message().cloned().ok_or_else(|| Error::not_found("email"))
    }

    /// One for each original, and at most one that is unknown. Never none.
    pub async fn originals(&self, forward: Id, message: &Message) -> Result<Vec<Trace>> {
        let (mut traces, mut seen) = (Vec::new(), HashSet::new());
        for mut trace in self.one_step(forward, message).await? {
            for _ in 0..MAX_HANDS {
                let Trace::Found(email, _) = trace else { break };
                let passed_on = match self.read(email).await {
                    Err(Error::Refused { code: crate::retention::EXPIRED, .. }) => break,
                    message => message?,
                };
                let is_colleagues = self.tenant.is_internal(&sender_of(self.tenant, &passed_on));
                if !is_colleagues || quoted::forwarded_subject(&passed_on.subject).is_none() {
                    break;
                }
                match self.one_step(email, &passed_on).await?.into_iter().next() {
                    Some(earlier @ Trace::Found(..)) => trace = earlier,
                    _ => break,
                }
            }
            if seen.insert(if let Trace::Found(email, _) = trace { email } else { forward }) {
                traces.push(trace);
            }
        }
        Ok(traces)
    }

    async fn one_step(&self, forward: Id, message: &Message) -> Result<Vec<Trace>> {
        let reporter = sender_of(self.tenant, message);
        let (files, limits) = (message.attachments.clone(), self.limits);
        let mut traces = Vec::new();
        for attached in tokio::task::spawn_blocking(move || attached_messages(&files, limits)).await? {
            traces.push(self.by_attachment(forward, &reporter, &attached).await?);
        }
        if traces.iter().any(|trace| matches!(trace, Trace::Found(..))) {
            return Ok(traces);
        }
        // An inline forward also carries the original's attachments, and one of those can be a message.
        let inline = self.inline(forward, &reporter, message).await?;
        Ok(if traces.is_empty() || matches!(inline, Trace::Found(..)) { vec![inline] } else { traces })
    }

    async fn find(&self, statement: Statement) -> Result<Vec<Candidate>> {
        Ok(self.db.all(statement).await?)
    }

    /// A Message-ID can be copied from other mail, so sender and subject must agree too.
    async fn by_attachment(&self, forward: Id, reporter: &str, attached: &Message) -> Result<Trace> {
        let sender = attached.from.as_ref().map(|from| from.address.clone()).unwrap_or_default();
        let (message_id, campaign) = (attached.message_id.as_deref().map(fold), similar::content_key(attached));
        let mut found = self.find(sql!(candidates!("m.message_id_fold = $3"), reporter, forward, message_id)).await?;
        if found.is_empty() {
            found = self.find(sql!(candidates!("m.content_key = $3"), reporter, forward, campaign)).await?;
            found.retain(|candidate| candidate.is_recipient);
        }
        let is_it = |one: &&Candidate| one.sender == fold(&sender) && is_same_subject(&attached.subject, &one.subject);
        Ok(match found.iter().find(is_it) {
            Some(original) => Trace::Found(original.id, TracedBy::Attachment),
            None => {
                let [sender, subject] = [&sender, &attached.subject].map(|text| quoted::cut(text, MAX_TITLE_CHARS));
                Trace::Unknown { sender, subject, campaign }
            }
        })
    }

    async fn inline(&self, forward: Id, reporter: &str, message: &Message) -> Result<Trace> {
        let quoted = quoted::read(message);
        let after_prefix = quoted::forwarded_subject(&message.subject);
        let subjects: Vec<&str> = quoted.subject.as_deref().into_iter().chain(after_prefix).collect();
        let has_subject = |one: &Candidate| subjects.iter().any(|subject| is_same_subject(subject, &one.subject));

        let named = message.headers.iter().find(|header| header.name.eq_ignore_ascii_case("x-forwarded-message-id"));
        let reference = named.map(|header| header.value.trim_matches(['<', '>', ' ']));
        let reference = reference.or(message.references.last().map(String::as_str)).map(fold);
        let mut found = self.find(sql!(candidates!("m.message_id_fold = $3"), reporter, forward, reference)).await?;
        found.retain(|one| quoted.sender.as_ref().map_or(one.is_recipient, |sender| one.sender == fold(sender)));
        found.retain(|one| subjects.is_empty() || has_subject(one));
        let mut traced_by = TracedBy::Reference;

        if found.is_empty() && !subjects.is_empty() {
            (found, traced_by) = match &quoted.sender {
                Some(sender) => {
                    let text = candidates!("m.from_address_fold = $3");
                    (self.find(sql!(text, reporter, forward, fold(sender))).await?, TracedBy::Quotation)
                }
                None => {
                    let text = candidates!("m.subject_fold IN ($3, $4) AND m.id > $5");
                    let (subject, since) = (fold(subjects[0]), Id::first_at(forward.time() - RECENT));
                    let statement = sql!(text, reporter, forward, subject, without_tags(&subject), since);
                    (self.find(statement).await?, TracedBy::Subject)
                }
            };
            found.retain(|one| has_subject(one) && (one.is_recipient || traced_by == TracedBy::Quotation));
        }
        Ok(match self.likeliest(found, message).await? {
            Some(original) => Trace::Found(original, traced_by),
            None => {
                let subject = quoted::cut(subjects.first().copied().unwrap_or(&message.subject), MAX_TITLE_CHARS);
                let key = |sender: &String| format!("quoted\n{sender}\n{}", similar::subject_shape(&subject));
                let campaign = quoted.sender.as_ref().map(|sender| secrets::hash(&key(sender))[..24].to_owned());
                Trace::Unknown { sender: quoted.sender.clone().unwrap_or_default(), subject, campaign }
            }
        })
    }

    /// Quoted dates come in every language and time zone, so it is the text that tells two of a sender's notices apart.
    async fn likeliest(&self, mut found: Vec<Candidate>, forward: &Message) -> Result<Option<Id>> {
        let has_own = found.iter().any(|one| one.is_recipient);
        found.retain(|one| one.is_recipient == has_own);
        found.truncate(MAX_COMPARED);
        if found.len() < 2 {
            return Ok(found.first().map(|only| only.id));
        }
        let (quoted_words, mut best) = (words_of(forward), None);
        for Candidate { id, .. } in found {
            let words = words_of(&self.read(id).await?);
            best = best.max(Some((words.intersection(&quoted_words).count() * 1000 / words.len().max(1), id)));
        }
        Ok(best.map(|(_, id)| id))
    }
}

fn words_of(message: &Message) -> HashSet<String> {
    let text = fold(&quoted::text_of(message));
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Those attached to the forward itself, not those that are attached to them in turn.
fn attached_messages(files: &[File], limits: Limits) -> Vec<Message> {
    let (mut messages, mut nested) = (Vec::new(), HashSet::new());
    for file in files {
        if messages.len() == MAX_ATTACHED || nested.contains(&file.hashes.sha256) {
            continue;
        }
        let name = file.name.to_ascii_lowercase();
        let bytes = if file.is_message || name.ends_with(".eml") {
            Some(file.bytes.clone())
        } else {
            name.ends_with(".msg").then(|| outlook_headers(&file.bytes)).flatten().map(Into::into)
        };
        if let Some(message) = bytes.map(|bytes| Message::parse(bytes, limits.mime())) {
            nested.extend(message.attachments.iter().map(|inner| inner.hashes.sha256.clone()));
            messages.push(message);
        }
    }
    messages
}

/// An Outlook `.msg` keeps the header block as it was received, in a stream of its own.
fn outlook_headers(bytes: &[u8]) -> Option<Vec<u8>> {
    use std::io::Read;
    let mut file = cfb::CompoundFile::open(std::io::Cursor::new(bytes)).ok()?;
    let mut utf16 = Vec::new();
    file.open_stream("__substg1.0_007D001F").ok()?.take(1_000_000).read_to_end(&mut utf16).ok()?;
    let units: Vec<u16> = utf16.as_chunks().0.iter().map(|pair| u16::from_le_bytes(*pair)).collect();
    Some(String::from_utf16_lossy(&units).into_bytes())
}

/// Without what a gateway put in front, such as `[SPAM]`.
fn without_tags(mut subject: &str) -> &str {
    while let Some((_, rest)) = subject.strip_prefix('[').and_then(|tagged| tagged.split_once(']')) {
        subject = rest.trim_start();
    }
    subject
}

/// What the reporter saw may have gained a tag on its way, and a client may have wrapped it.
fn is_same_subject(seen: &str, stored: &str) -> bool {
    const WRAPPED_BYTES: usize = 50;
    let [seen, stored] = [seen, stored].map(|subject| fold(subject).split_whitespace().collect::<Vec<_>>().join(" "));
    let (seen, stored) = (without_tags(&seen), without_tags(&stored));
    let has_other_tag = !stored.is_empty() && seen.strip_suffix(stored).is_some_and(|tag| tag.ends_with(' '));
    seen == stored || has_other_tag || seen.len() >= WRAPPED_BYTES && stored.starts_with(seen)
}
