//! The Box connector. One stream follows the enterprise's events and walks its folders; another lists its people.

mod act;
mod api;
mod check;
mod directory;
mod events;
mod feed;
mod file;
mod link;
mod sharing;
mod walk;

use postern_plugin_sdk::{
    ActInput, ActOutput, Change, Connection, ConnectionReport, Connector, FetchInput, Fields, Kind, Page, Result,
    Stream, SyncInput, json,
};

use crate::api::Api;

const DIRECTORY: &str = "directory";
/// Events tell of most changes to users and groups sooner.
const DIRECTORY_SECONDS: u32 = 12 * 60 * 60;

struct BoxConnector;

impl Connector for BoxConnector {
    fn test_connection(connection: Connection) -> Result<ConnectionReport> {
        check::run(&Api::new(&connection)?)
    }

    fn discover(connection: Connection) -> Result<Vec<Stream>> {
        let api = Api::new(&connection)?;
        let service_account = api.read(api.get("users/me"))?.required("id")?;
        Ok(vec![
            Stream::new("files", "Files and events").with_detail(json!({ "service_account": service_account })),
            Stream::new(DIRECTORY, "Users and groups").every(DIRECTORY_SECONDS),
        ])
    }

    fn sync(input: SyncInput) -> Result<Page> {
        let api = Api::new(&input.connection)?;
        if input.stream.id == DIRECTORY { directory::next_page(&api, &input) } else { feed::next_page(&api, &input) }
    }

    fn fetch(input: FetchInput) -> Result<Vec<Change>> {
        let (api, id) = (Api::new(&input.connection)?, input.hint.provider_id.as_str());
        match input.hint.kind {
            Kind::File => file::fetch(&api, &input),
            Kind::Link => link::fetch(&api, &input),
            Kind::User => directory::user(&api, id),
            Kind::Group => directory::group(&api, id),
            _ if id == feed::HISTORY => feed::history(&api, &input),
            _ if id == walk::EVERYONE => walk::everyone(&api, &input.hint),
            _ => walk::folder(&api, &input),
        }
    }

    fn act(input: ActInput) -> Result<ActOutput> {
        act::take(&Api::new(&input.connection)?, &input.target, input.action)
    }
}

postern_plugin_sdk::export!(connector: BoxConnector);
