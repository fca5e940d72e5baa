//! Postern's connector for Gmail.

mod actions;
mod history;
mod mailbox;
mod message;

use postern_google::{Outcome, Report, directory, scope};
use postern_plugin_sdk::{
    Ability, ActInput, ActOutput, Change, Connection, ConnectionReport, Connector, Error, FetchInput, Fields, Kind,
    Page, Result, Stream, SyncInput,
};

use crate::mailbox::Mailbox;

/// Google can list a mailbox as set up although Gmail is off for its user, so the test tries a few.
const MAILBOXES_TRIED: usize = 5;

struct Gmail;

fn mailboxes(connection: &Connection) -> Result<Vec<Stream>> {
    let users = directory::active_users(connection)?;
    let with_mail = users.iter().filter(|user| user.flag("isMailboxSetup"));
    Ok(with_mail.map(|user| directory::stream_of(user, "mailbox")).collect())
}

fn first_readable<'a>(connection: &Connection, mailboxes: &'a [Stream]) -> Result<&'a Stream> {
    let mut refusal = Error::needs_person("no active user has a mailbox");
    for stream in mailboxes.iter().take(MAILBOXES_TRIED) {
        match Mailbox::open(connection, stream, scope::READ_MAIL)?.labels().settled()? {
            Ok(_) => return Ok(stream),
            Err(error) => refusal = error,
        }
    }
    Err(refusal)
}

impl Connector for Gmail {
    fn test_connection(connection: Connection) -> Result<ConnectionReport> {
        let mailboxes = mailboxes(&connection)?;
        let sample = first_readable(&connection, &mailboxes)?;
        let probe = |scope| Mailbox::open(&connection, sample, scope)?.labels();
        let plural = if mailboxes.len() == 1 { "" } else { "es" };
        let mut report = Report::begin(&connection, format!("Signed in; {} mailbox{plural}", mailboxes.len()))?;
        report.offer(&[Ability::Quarantine], "Mail cannot be quarantined", || probe(scope::DELETE_MAIL))?;
        report.offer(&[Ability::Junk], "Mail cannot be moved to Spam", || probe(scope::LABEL_MAIL))?;
        Ok(report.finish())
    }

    fn discover(connection: Connection) -> Result<Vec<Stream>> {
        Ok([mailboxes(&connection)?, directory::streams(&connection)?].concat())
    }

    fn sync(input: SyncInput) -> Result<Page> {
        match input.stream.id.as_str() {
            directory::USERS => directory::sync_users(&input),
            directory::GROUPS => directory::sync_groups(&input),
            _ => history::sync(&input),
        }
    }

    fn fetch(input: FetchInput) -> Result<Vec<Change>> {
        match input.hint.kind {
            Kind::Group => directory::fetch_group(&input.connection, &input.hint),
            _ => message::fetch(&input),
        }
    }

    fn act(input: ActInput) -> Result<ActOutput> {
        actions::act(input)
    }
}

postern_plugin_sdk::export!(connector: Gmail);
