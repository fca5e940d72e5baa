//! The IMAP connector. Each chosen folder of each mailbox is a stream, and each call is one IMAP session.

mod account;
mod check;
mod junk;
mod place;
mod protocol;
mod quarantine;
mod sync;

use postern_plugin_sdk::{
    ActInput, ActOutput, Action, Change, Connection, ConnectionReport, Connector, Error, FetchInput, Page, Result,
    Stream, SyncInput,
};

use crate::{account::Account, place::Place};

struct Imap;

impl Connector for Imap {
    fn test_connection(connection: Connection) -> Result<ConnectionReport> {
        check::run(&Account::new(&connection)?)
    }

    /// The streams come from the settings, so that one broken mailbox cannot keep the others from being followed.
    fn discover(connection: Connection) -> Result<Vec<Stream>> {
        let account = Account::new(&connection)?;
        account.check_credential()?;
        Ok(account.places().map(|place| place.stream(account.owner(&place.mailbox))).collect())
    }

    fn sync(input: SyncInput) -> Result<Page> {
        sync::next_page(
            &Account::new(&input.connection)?,
            &Place::of(&input.stream)?,
            input.cursor,
            input.backfill_since,
        )
    }

    fn fetch(input: FetchInput) -> Result<Vec<Change>> {
        sync::moves::wait(input.hint.detail).map(|()| Vec::new())
    }

    fn act(input: ActInput) -> Result<ActOutput> {
        let (account, place) = (Account::new(&input.connection)?, Place::of(&input.stream)?);
        let session = account.sign_in(&place.mailbox)?;
        match input.action {
            Action::PrepareHold { provider_id, .. } => {
                let (found_in, id) = place.locate(&provider_id)?;
                quarantine::prepare(session, &found_in, id)
            }
            Action::Hold { provider_id, receipt, .. } => {
                let (found_in, id) = place.locate(&provider_id)?;
                quarantine::remove(session, &found_in, id, receipt)
            }
            Action::Restore { receipt, content } => quarantine::restore(session, &place, receipt, content),
            Action::Junk { provider_id } => junk::move_there(session, &place, &provider_id),
            _ => Err(Error::invalid("IMAP has no such action")),
        }
    }
}

postern_plugin_sdk::export!(connector: Imap);
