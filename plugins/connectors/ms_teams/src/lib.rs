//! The Teams connector: the messages of every chat and channel, and the files that they carry.

mod attachments;
mod block;
mod messages;
mod places;
mod text;

use postern_microsoft::{
    Report, Roles,
    directory::{self, GROUPS, PerUser, USER, USERS},
    drive,
};
use postern_plugin_sdk::{
    Ability, ActInput, ActOutput, Change, Connection, ConnectionReport, Connector, Error, FetchInput, Kind, Page,
    Result, Stream, SyncInput,
};

const LANE: &str = "teams";
const REQUIRED: &[&str] = &["Chat.Read.All", "ChannelMessage.Read.All", "Team.ReadBasic.All", "Channel.ReadBasic.All"];
const PER_USER: PerUser = Some(("chats", 60));

struct Teams;

impl Connector for Teams {
    fn test_connection(connection: Connection) -> Result<ConnectionReport> {
        let mut report = Report::begin(&connection, REQUIRED)?;
        report.offer(&[Ability::Tombstone], block::ROLES, "no message can be blocked");
        report.wish("ChannelMember.Read.All", "guests in a channel go unnoticed");
        if report.wish(drive::WRITE_ROLE, "the files in messages are not scanned") {
            let actions = [Ability::Quarantine, Ability::RemoveLink, Ability::RemoveCollaborator];
            report.offer(&actions, &[], "");
        }
        report.end()
    }

    fn discover(connection: Connection) -> Result<Vec<Stream>> {
        Roles::require(&connection, REQUIRED)?;
        Ok(directory::streams().into_iter().chain([Stream::new("teams", "Teams").every(900)]).collect())
    }

    fn sync(input: SyncInput) -> Result<Page> {
        match directory::route(&input.stream) {
            (USERS, _) => directory::sync_users(&input, PER_USER),
            (GROUPS, _) => directory::sync_groups(&input),
            (USER, user) => messages::sync_chats(&input, user),
            ("teams", _) => messages::sync_teams(&input),
            ("team", team) => messages::sync_channels(&input, team),
            (other, _) => Err(Error::invalid(format!("there is no stream {other}"))),
        }
    }

    fn fetch(input: FetchInput) -> Result<Vec<Change>> {
        match input.hint.kind {
            Kind::Message => messages::fetch(&input),
            Kind::Other => attachments::find(&input),
            Kind::File => attachments::fetch(&input),
            _ => directory::fetch(&input.connection, &input.hint, PER_USER),
        }
    }

    fn act(input: ActInput) -> Result<ActOutput> {
        if input.target.kind == Kind::File { drive::act(input) } else { block::act(input) }
    }
}

postern_plugin_sdk::export!(connector: Teams);
