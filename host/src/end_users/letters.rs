//! The portal's mail.

use jiff::ZonedDateTime;
use postern_store::{TenantTx, sql};

use super::{digest, held::HeldMessage, requests::Outcome, settings::PortalSettings, sign_in};
use crate::{
    error::Result,
    mailer::{Mail, inert},
    settings,
};

const MAX_DIGEST_ROWS: usize = 50;

#[derive(postern_store::Row)]
pub struct Quoted {
    subject: String,
    from_address: String,
}

fn subject_of(subject: &str) -> String {
    Some(inert(subject)).filter(|subject| !subject.is_empty()).unwrap_or_else(|| "(no subject)".into())
}

/// The base of every link, and the tenant's name as a URL has it.
async fn place(tx: &mut TenantTx) -> Result<(String, String)> {
    let name: String = tx.scalar(sql!("SELECT name FROM tenants WHERE id = $tenant")).await?;
    let name = percent_encoding::utf8_percent_encode(&name, percent_encoding::NON_ALPHANUMERIC).to_string();
    Ok((settings::base_url_within(tx).await?, name))
}

pub async fn portal_url(tx: &mut TenantTx) -> Result<String> {
    let (base, tenant) = place(tx).await?;
    Ok(format!("{base}/portal?tenant={tenant}"))
}

pub fn sign_in(to: &str, link: &str) -> Mail {
    let minutes = sign_in::LINK_LIFETIME.as_secs() / 60;
    Mail::new(to, "Your link to your held mail")
        .paragraph(format!("Use this link to see the mail that is held for {to}."))
        .button("See my held mail", link)
        .paragraph(format!(
            "It works once, within {minutes} minutes. If you did not ask for it, you can ignore this mail."
        ))
}

pub fn digest(to: &str, messages: &[HeldMessage], settings: &PortalSettings, link: &str) -> Mail {
    let count = messages.len();
    let counted = if count == 1 { "1 message is".to_owned() } else { format!("{count} messages are") };
    let mut mail = Mail::new(to, format!("{counted} held for you"))
        .paragraph(format!("{counted} newly held for {to}. If you expected none of this mail, there is nothing to do."))
        .button("Review my held mail", link);
    for message in messages.iter().take(MAX_DIGEST_ROWS) {
        let choice = if message.can_release { "you can release it" } else { "you can ask for it" };
        mail = mail.facts([
            ("Subject", subject_of(&message.subject)),
            ("From", inert(&message.from_address)),
            ("Received", clock(&settings.local(message.received_at))),
            ("Status", format!("{}: {choice}", message.verdict.label())),
        ]);
    }
    if count > MAX_DIGEST_ROWS {
        mail = mail.paragraph(format!("The link shows {} more.", count - MAX_DIGEST_ROWS));
    }
    let days = digest::LINK_LIFETIME.as_secs() / 86_400;
    mail.paragraph(format!("The link signs you in once, within {days} days, so do not forward this mail."))
}

pub async fn outcome(tx: &mut TenantTx, to: &str, about: &Quoted, outcome: Outcome<'_>) -> Result<Mail> {
    let facts = [("Subject", subject_of(&about.subject)), ("From", inert(&about.from_address))];
    Ok(match outcome {
        Outcome::Released => Mail::new(to, "The message that you asked for has been released")
            .paragraph("Your security team has released this message. It is on its way to your mailbox.")
            .facts(facts),
        Outcome::Declined(reason) => Mail::new(to, "Your request for a held message was declined")
            .paragraph("Your security team is keeping this message held.")
            .facts(facts)
            .paragraph("Their reason:")
            .quote(reason)
            .paragraph("If you know something that they do not, you can ask again.")
            .button("See my held mail", portal_url(tx).await?),
    })
}

pub async fn new_request(
    tx: &mut TenantTx,
    to: &str,
    requester: &str,
    message: &HeldMessage,
    due: &ZonedDateTime,
) -> Result<Mail> {
    let (base, tenant) = place(tx).await?;
    Ok(Mail::new(to, format!("{requester} asks for a held message"))
        .facts([
            ("Subject", subject_of(&message.subject)),
            ("From", inert(&message.from_address)),
            ("Verdict", message.verdict.label()),
            ("Answer by", clock(due)),
        ])
        .button("Open the restore requests", format!("{base}/t/{tenant}/requests")))
}

fn clock(time: &ZonedDateTime) -> String {
    time.strftime("%Y-%m-%d %H:%M %Z").to_string()
}
