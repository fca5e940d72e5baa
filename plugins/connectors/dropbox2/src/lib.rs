//! The Dropbox connector. Each namespace of the team is a stream, and so are its people and three parts of its log.

mod act;
mod api;
mod check;
mod directory;
mod events;
mod file;
mod linkers;
mod log;
mod namespaces;
mod sharing;
mod walk;

use postern_plugin_sdk::{
    ActInput, ActOutput, Change, Connection, ConnectionReport, Connector, FetchInput, Fields, Kind, Page, Result,
    Stream, SyncInput,
};

use crate::api::Api;

struct Dropbox;

impl Connector for Dropbox {
    fn test_connection(connection: Connection) -> Result<ConnectionReport> {
        check::run(&Api::new(&connection)?, connection.credential.as_deref() == Some("acting"))
    }

    fn discover(connection: Connection) -> Result<Vec<Stream>> {
        let api = Api::new(&connection)?;
        let grant = check::Grant::read(&api)?;
        let mut streams = [directory::streams(&grant), log::streams(&api)?, namespaces::streams(&api)?].concat();
        for stream in &mut streams {
            stream.detail["admin"] = grant.admin.clone().into();
        }
        Ok(streams)
    }

    fn sync(input: SyncInput) -> Result<Page> {
        let api = Api::new(&input.connection)?;
        match &input.stream.detail {
            detail if detail.has("namespace") => namespaces::next_page(&api.as_admin(&input.stream)?, &input),
            detail if detail.has("category") => log::next_page(&api, &input),
            _ => directory::next_page(&api, &input),
        }
    }

    fn fetch(input: FetchInput) -> Result<Vec<Change>> {
        let api = Api::new(&input.connection)?;
        match input.hint.kind {
            Kind::Group => directory::group(&api, &input.hint),
            Kind::File => file::fetch(&api.as_admin(&input.stream)?, &input),
            Kind::Link => file::behind_link(&api.as_admin(&input.stream)?, &input),
            _ => walk::fetch(&api.as_admin(&input.stream)?, &input),
        }
    }

    fn act(input: ActInput) -> Result<ActOutput> {
        act::take(&Api::new(&input.connection)?.as_admin(&input.stream)?, &input.target, input.action)
    }
}

postern_plugin_sdk::export!(connector: Dropbox);
