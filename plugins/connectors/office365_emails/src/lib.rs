//! The Exchange Online connector: every mailbox, and Entra's sign-ins and OAuth grants.

mod act;
mod grants;
mod mailbox;
mod messages;
mod sign_ins;
mod verdicts;

use postern_microsoft::{
    Report, Roles,
    directory::{self, GROUPS, PerUser, USER, USERS},
};
use postern_plugin_sdk::{
    Ability, ActInput, ActOutput, Change, Connection, ConnectionReport, Connector, Error, FetchInput, ImportInput,
    Imported, Kind, Page, Result, Stream, SyncInput,
};

const REQUIRED: &[&str] = &["Mail.Read"];
const PER_USER: PerUser = Some(("folders", 300));

struct Exchange;

impl Connector for Exchange {
    fn test_connection(connection: Connection) -> Result<ConnectionReport> {
        let mut report = Report::begin(&connection, REQUIRED)?;
        report.offer(
            &[Ability::Quarantine, Ability::Junk],
            &["Mail.ReadWrite"],
            "no mail can be quarantined or junked",
        );
        report.offer(&[Ability::RevokeSessions], &["User.RevokeSessions.All"], "nobody can be signed out");
        report.wish(grants::ROLE, "OAuth grants are not listed");
        report.wish(verdicts::ROLE, "Microsoft's verdicts after delivery are not read");
        if report.wish(sign_ins::ROLE, "sign-ins are not read") && !sign_ins::is_licensed(&connection)? {
            report.warn("Without Entra ID P1 or P2, sign-ins are not read.");
        }
        report.end()
    }

    fn discover(connection: Connection) -> Result<Vec<Stream>> {
        let roles = Roles::require(&connection, REQUIRED)?;
        let has_sign_ins = roles.has(sign_ins::ROLE) && sign_ins::is_licensed(&connection)?;
        let mut streams = directory::streams();
        streams.extend(has_sign_ins.then(|| Stream::new("sign_ins", "Sign-ins").every(300)));
        streams.extend(roles.has(grants::ROLE).then(|| Stream::new("grants", "OAuth grants").every(3600)));
        streams.extend(roles.has(verdicts::ROLE).then(|| Stream::new("verdicts", "Later verdicts").every(120)));
        Ok(streams)
    }

    fn sync(input: SyncInput) -> Result<Page> {
        match directory::route(&input.stream) {
            (USERS, _) => directory::sync_users(&input, PER_USER),
            (GROUPS, _) => directory::sync_groups(&input),
            (USER, user) => mailbox::sync_folders(&input, user),
            ("folder", folder) => messages::sync(&input, folder),
            ("sign_ins", _) => sign_ins::sync(&input),
            ("grants", _) => grants::sync(&input),
            ("verdicts", _) => verdicts::sync(&input),
            (other, _) => Err(Error::invalid(format!("there is no stream {other}"))),
        }
    }

    fn fetch(input: FetchInput) -> Result<Vec<Change>> {
        match input.hint.kind {
            Kind::Email => messages::fetch(&input),
            _ => directory::fetch(&input.connection, &input.hint, PER_USER),
        }
    }

    fn parse_import(input: ImportInput) -> Result<Vec<Imported>> {
        sign_ins::parse_export(&input)
    }

    fn act(input: ActInput) -> Result<ActOutput> {
        act::act(input)
    }
}

postern_plugin_sdk::export!(connector: Exchange);
