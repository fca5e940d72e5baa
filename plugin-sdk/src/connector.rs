use serde::{Serialize, de::DeserializeOwned};

use crate::{
    ActInput, ActOutput, Change, Connection, ConnectionReport, Error, FetchInput, ImportInput, Imported, Page, Result,
    Stream, SyncInput,
};

/// A plugin that reads an outside service as a set of streams, each with its own cursor.
///
/// An instance may be dropped between any two calls, and sockets close when a call ends. What an error's
/// [`kind`](crate::ErrorKind) says decides what the host does next.
pub trait Connector {
    /// Signs in and says what this connection can do. An error's message goes to the admin, so name the cause.
    fn test_connection(connection: Connection) -> Result<ConnectionReport>;

    /// Lists the mailboxes, folders, drives or channels to follow.
    fn discover(connection: Connection) -> Result<Vec<Stream>>;

    /// Returns the page of changes that follows the cursor. A page can be asked for twice; repeats add nothing.
    fn sync(input: SyncInput) -> Result<Page>;

    /// Reads what a hint names, as it is now. An error holds up this hint alone, unless it asks to wait or for a person.
    fn fetch(_input: FetchInput) -> Result<Vec<Change>> {
        Err(Error::invalid("this connector gives no hints"))
    }

    /// Reads records of the service's sign-in export. Answer `invalid` to those of another format.
    fn parse_import(_input: ImportInput) -> Result<Vec<Imported>> {
        Err(Error::invalid("this connector reads no exports"))
    }

    /// Takes one of the actions that [`test_connection`](Self::test_connection) offered.
    fn act(_input: ActInput) -> Result<ActOutput> {
        Err(Error::invalid("this connector takes no actions"))
    }
}

impl SyncInput {
    /// The cursor as the connector's own type: `None` at first, and a resync if another version wrote it.
    pub fn read_cursor<C: DeserializeOwned>(&self) -> Result<Option<C>> {
        serde_json::from_value(self.cursor.clone()).map_err(|_| Error::resync("the cursor cannot be read"))
    }
}

impl Page {
    pub fn new(changes: Vec<Change>, cursor: &impl Serialize, has_more: bool) -> Result<Self> {
        Ok(Self { changes, cursor: serde_json::to_value(cursor)?, has_more, remaining: None })
    }
}
