//! A made-up drive, chat and directory for the sample tenant. It connects to nothing: the data is in this crate, and
//! what actions have changed is in the plugin's state.

mod act;
mod chat;
mod drive;
mod files;
mod grants;
mod memory;
mod people;
mod sign_ins;

use postern_plugin_sdk::{
    Ability, ActInput, ActOutput, Change, Connection, ConnectionReport, Connector, Error, FetchInput, Kind, Page,
    Result, Stream, SyncInput,
};

const STREAMS: [(&str, &str); 5] = [
    ("people", "Users and groups"),
    ("files", "Files"),
    ("chat", "Chat"),
    ("sign_ins", "Sign-ins"),
    ("grants", "OAuth grants"),
];
const PAGE_SIZE: usize = 200;
/// Nothing new ever happens here.
const POLL_SECONDS: u32 = 3600;

struct SampleWorkspace;

impl Connector for SampleWorkspace {
    fn test_connection(_: Connection) -> Result<ConnectionReport> {
        use Ability::*;
        let (people, signed_out) = (people::STAFF.len(), memory::count_signed_out(&people::STAFF.map(|one| one.id))?);
        Ok(ConnectionReport {
            summary: format!("Made-up data of {people} people, {signed_out} of whom the portal has signed out"),
            actions: [Quarantine, Vault, Tombstone, RemoveLink, RemoveCollaborator, RevokeSessions].into(),
            warnings: Vec::new(),
        })
    }

    fn discover(_: Connection) -> Result<Vec<Stream>> {
        // Fixed here, before the streams run side by side.
        memory::start()?;
        Ok(STREAMS.iter().map(|&(id, label)| Stream::new(id, label).every(POLL_SECONDS)).collect())
    }

    fn sync(input: SyncInput) -> Result<Page> {
        let (start, done) = (memory::start()?, input.read_cursor::<usize>()?.unwrap_or(0));
        let all = match input.stream.id.as_str() {
            "people" => people::changes(),
            "files" => drive::changes(start),
            "chat" => chat::changes(),
            "sign_ins" => sign_ins::changes(start),
            "grants" => grants::changes(start),
            other => return Err(Error::invalid(format!("the sample has no stream {other}"))),
        };
        let (total, end) = (all.len(), all.len().min(done + PAGE_SIZE));
        Page::new(all.into_iter().take(end).skip(done).collect(), &end, end < total)
    }

    fn fetch(input: FetchInput) -> Result<Vec<Change>> {
        let id = input.hint.provider_id.as_str();
        match input.hint.kind {
            Kind::File => Ok(vec![drive::read(&files::find(id)?, &input)?]),
            Kind::Message => Ok(vec![chat::read(id)?]),
            Kind::Link => drive::behind_link(id).iter().map(|file| drive::read(file, &input)).collect(),
            _ => Err(Error::invalid("the sample gives no such hint")),
        }
    }

    fn act(input: ActInput) -> Result<ActOutput> {
        act::take(input.target.kind, input.action)
    }
}

postern_plugin_sdk::export!(connector: SampleWorkspace);
