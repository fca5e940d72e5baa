//! Postern's connector for Google Drive, which also brings in the organisation's sign-ins and OAuth grants.

mod actions;
mod audit;
mod changes;
mod check;
mod content;
mod drive;
mod file;
mod grants;
mod holds;
mod import;
mod labels;
mod links;
mod locate;
mod permissions;
mod shared_drives;

use postern_google::{Outcome, directory};
use postern_plugin_sdk::{
    ActInput, ActOutput, Change, Connection, ConnectionReport, Connector, FetchInput, ImportInput, Imported, Kind,
    Page, Result, Stream, SyncInput,
};

struct GoogleDrive;

impl Connector for GoogleDrive {
    fn test_connection(connection: Connection) -> Result<ConnectionReport> {
        check::test(&connection)
    }

    fn discover(connection: Connection) -> Result<Vec<Stream>> {
        let users = directory::active_users(&connection)?;
        let mut streams: Vec<_> = users.iter().map(|user| directory::stream_of(user, "drive")).collect();
        streams.extend(directory::streams(&connection)?);
        for extra in &check::EXTRAS {
            if (extra.probe)(&connection).settled()?.is_ok() {
                streams.push(Stream::new(extra.stream, extra.label).every(extra.poll_seconds));
            }
        }
        Ok(streams)
    }

    fn sync(input: SyncInput) -> Result<Page> {
        match input.stream.id.as_str() {
            directory::USERS => directory::sync_users(&input),
            directory::GROUPS => directory::sync_groups(&input),
            shared_drives::STREAM => shared_drives::sync(&input),
            audit::SIGN_INS => audit::sync(&input, "login"),
            audit::FILE_EVENTS => audit::sync(&input, "drive"),
            grants::STREAM => grants::sync(&input),
            _ => changes::sync(&input),
        }
    }

    fn fetch(input: FetchInput) -> Result<Vec<Change>> {
        match input.hint.kind {
            Kind::Group => directory::fetch_group(&input.connection, &input.hint),
            Kind::Stream => shared_drives::fetch(&input),
            Kind::Other => changes::walk(&input),
            Kind::Link => links::fetch(&input),
            _ => file::fetch(&input),
        }
    }

    fn parse_import(input: ImportInput) -> Result<Vec<Imported>> {
        import::parse(&input)
    }

    fn act(input: ActInput) -> Result<ActOutput> {
        actions::act(&input)
    }
}

postern_plugin_sdk::export!(connector: GoogleDrive);
