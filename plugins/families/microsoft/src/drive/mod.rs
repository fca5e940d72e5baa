//! OneDrive and SharePoint, which are one service behind two doors. Teams keeps its files there too.

mod access;
mod act;
mod audit;
mod changes;
mod file;
mod item;
mod labels;
mod quarantine;
mod upload;
mod vault;

use std::marker::PhantomData;

pub use act::act;
pub use file::{fetch_file, resolve_link};
use postern_plugin_sdk::{
    Ability, ActInput, ActOutput, Change, Connection, ConnectionReport, Connector, Error, FetchInput, Fields, Kind,
    Page, Result, Stream, SyncInput,
};

use crate::{
    Report, Roles,
    directory::{self, GROUPS, PerUser, USER, USERS},
    path,
};

pub const WRITE_ROLE: &str = "Files.ReadWrite.All";
const SHARING_ROLE: &str = "Sites.FullControl.All";

/// What tells the two apart.
pub trait Product {
    /// Whether its drives are users' own, rather than sites' libraries.
    const IS_PERSONAL: bool;
    /// As the audit log names it.
    const WORKLOAD: &str;
    const READ_ROLE: &str;
    const ACTIONS: &[Ability];
}

pub struct Drives<P>(PhantomData<P>);

impl<P: Product> Drives<P> {
    const PER_USER: PerUser = if P::IS_PERSONAL { Some(("drives", 3600)) } else { None };

    fn fetch_link(input: &FetchInput) -> Result<Vec<Change>> {
        let found = resolve_link(&input.connection, &input.hint.provider_id)?;
        match found.filter(|(_, drive)| (drive.text("driveType") != "documentLibrary") == P::IS_PERSONAL) {
            Some((id, _)) => Ok(fetch_file(input, &id)?.map(Change::File).into_iter().collect()),
            None => Ok(Vec::new()),
        }
    }
}

impl<P: Product> Connector for Drives<P> {
    fn test_connection(connection: Connection) -> Result<ConnectionReport> {
        let mut report = Report::begin(&connection, &[P::READ_ROLE])?;
        report.offer(P::ACTIONS, &[WRITE_ROLE], "no action can be taken on a file");
        report.wish(WRITE_ROLE, "links in mail are not followed to their files");
        report.wish(SHARING_ROLE, "a change of sharing may go unseen until the file itself changes");
        report.wish(labels::ROLE, "sensitivity labels show by their ids");
        if !audit::is_permitted(&connection)? {
            report.warn("Without ActivityFeed.Read, of the Office 365 Management APIs, there are no file events.");
        }
        report.end()
    }

    fn discover(connection: Connection) -> Result<Vec<Stream>> {
        Roles::require(&connection, &[P::READ_ROLE])?;
        let mut streams = directory::streams();
        streams.extend((!P::IS_PERSONAL).then(|| Stream::new("sites", "Sites").every(3600)));
        streams.extend(audit::is_permitted(&connection)?.then(|| Stream::new("audit", "File events").every(300)));
        Ok(streams)
    }

    fn sync(input: SyncInput) -> Result<Page> {
        match directory::route(&input.stream) {
            (USERS, _) => directory::sync_users(&input, Self::PER_USER),
            (GROUPS, _) => directory::sync_groups(&input),
            ("sites", _) => changes::sync_sites(&input),
            ("site", site) => changes::sync_drives(&input, &path!("sites/{}/drives", site)),
            (USER, user) => changes::sync_drives(&input, &path!("users/{}/drives", user)),
            ("drive", drive) => changes::sync_items(&input, drive),
            ("audit", _) => audit::sync(&input),
            (other, _) => Err(Error::invalid(format!("there is no stream {other}"))),
        }
    }

    fn fetch(input: FetchInput) -> Result<Vec<Change>> {
        match input.hint.kind {
            Kind::User | Kind::Group => directory::fetch(&input.connection, &input.hint, Self::PER_USER),
            Kind::Link => Self::fetch_link(&input),
            Kind::Other if input.stream.id == "audit" => audit::fetch(&input, P::WORKLOAD),
            Kind::Other => changes::walk_folder(&input),
            _ => Ok(vec![
                fetch_file(&input, &input.hint.provider_id)?.map_or_else(|| input.hint.removed(), Change::File),
            ]),
        }
    }

    fn act(input: ActInput) -> Result<ActOutput> {
        act(input)
    }
}
