//! The Slack connector. A bot reads the channels that it is in, and an admin's token removes things.

mod api;
mod channels;
mod chat;
mod check;
mod directory;
mod files;
mod logs;
mod people;

use postern_plugin_sdk::{
    ActInput, ActOutput, Action, Change, Connection, ConnectionReport, Connector, Error, FetchInput, Hold, Kind, Page,
    Result, Stream, SyncInput,
};

use crate::{api::Api, channels::Channel};

struct Slack;

impl Connector for Slack {
    fn test_connection(connection: Connection) -> Result<ConnectionReport> {
        check::run(&Api::new(&connection)?)
    }

    fn discover(connection: Connection) -> Result<Vec<Stream>> {
        let api = Api::new(&connection)?;
        let mut streams = vec![
            Stream::new("directory", "Users and groups").every(3600),
            Stream::new("files", "Files").every(300),
            Stream::new("access_log", "Sign-ins").every(900),
            Stream::new("apps", "Installed apps").every(3600),
        ];
        streams.extend(api.settings.flag("reads_audit_log").then(|| Stream::new("audit_log", "Audit log").every(120)));
        streams.extend(channels::streams(&api)?);
        Ok(streams)
    }

    fn sync(input: SyncInput) -> Result<Page> {
        let api = Api::new(&input.connection)?;
        match input.stream.id.as_str() {
            "directory" => directory::next_page(&api, &input),
            "files" => files::listing::next_page(&api, &input),
            "access_log" => logs::access::next_page(&api, &input),
            "apps" => logs::apps::page(&api),
            "audit_log" => logs::audit::next_page(&api, &input),
            _ => chat::sweep::page(&api, &Channel::of(&input.stream)?, &input),
        }
    }

    fn fetch(input: FetchInput) -> Result<Vec<Change>> {
        let (api, hint) = (Api::new(&input.connection)?, &input.hint);
        match hint.kind {
            Kind::Message => Ok(vec![chat::read(&api, hint)?]),
            Kind::File => Ok(vec![files::read(&api, &hint.provider_id, &input)?]),
            Kind::Link => files::behind_link(&api, &input),
            _ => chat::backlog::read(&api, &Channel::of(&input.stream)?, hint),
        }
    }

    fn act(ActInput { connection, target, action, .. }: ActInput) -> Result<ActOutput> {
        let api = Api::new(&connection)?;
        match (target.kind, action) {
            (Kind::Message, Action::PrepareHold { provider_id, hold: Hold::Tombstone }) => {
                chat::act::prepare(&api, &provider_id, &target.detail)
            }
            (Kind::Message, Action::Hold { provider_id, receipt, .. }) => {
                chat::act::remove(&api, &provider_id, receipt)
            }
            (Kind::Message, Action::Restore { receipt, content }) => chat::act::restore(&api, receipt, content),
            (Kind::File, Action::PrepareHold { provider_id, hold: Hold::Quarantine }) => {
                files::act::prepare(&api, &provider_id, &target)
            }
            (Kind::File, Action::Hold { provider_id, receipt, .. }) => {
                files::act::remove(&api, &provider_id, &target, receipt)
            }
            (Kind::File, Action::Restore { receipt, content }) => files::act::restore(&api, receipt, content),
            (Kind::File, Action::Revoke { provider_id, permission_id }) => {
                files::act::revoke(&api, &provider_id, &permission_id)
            }
            _ => Err(Error::invalid("Slack has no such action")),
        }
    }
}

/// Tells whether something has changed, in little room. FNV-1a, as it has to stay the same from build to build.
fn fingerprint(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

postern_plugin_sdk::export!(connector: Slack);
