//! Every action on mail is a move: a message that was uploaded again would be a draft.

use postern_microsoft::{Call, Graph, ensure_may_act, path};
use postern_plugin_sdk::{ActInput, ActOutput, Action, Error, Fields, Result, json};

use crate::mailbox::Mailbox;

pub fn act(ActInput { connection, action, .. }: ActInput) -> Result<ActOutput> {
    ensure_may_act(&connection)?;
    match action {
        Action::PrepareHold { provider_id, .. } => {
            let (mailbox, id) = Mailbox::of(&connection, &provider_id)?;
            let folder = mailbox.folder_of(id)?;
            // The host then keeps the receipt of the attempt that put it there.
            if mailbox.is_quarantine(&folder)? {
                return Err(Error::failed("it is in the quarantine folder already"));
            }
            Ok(ActOutput::receipt(json!({ "provider_id": provider_id, "folder": folder })))
        }
        Action::Hold { provider_id, .. } => {
            let (mailbox, id) = Mailbox::of(&connection, &provider_id)?;
            move_to(&mailbox, id, &mailbox.quarantine()?)
        }
        Action::Junk { provider_id } => {
            let (mailbox, id) = Mailbox::of(&connection, &provider_id)?;
            move_to(&mailbox, id, &mailbox.folder("junkemail").read()?.required("id")?)
        }
        Action::Restore { receipt, .. } => {
            let provider_id = receipt.required("provider_id")?;
            let (mailbox, id) = Mailbox::of(&connection, &provider_id)?;
            if !mailbox.is_quarantine(&mailbox.folder_of(id)?)? {
                return Ok(ActOutput::at(&provider_id));
            }
            let folder = match mailbox.folder(receipt.text("folder")).find()? {
                Some(folder) => folder,
                None => mailbox.folder("inbox").read()?,
            };
            move_to(&mailbox, id, &folder.required("id")?)
        }
        Action::RevokeSessions { provider_id } => {
            let graph = Graph::new(&connection, "directory")?;
            graph.request("POST", &path!("users/{}/revokeSignInSessions", provider_id)).read()?;
            Ok(ActOutput::default())
        }
        Action::Revoke { .. } => Err(Error::invalid("an email has no permissions")),
    }
}

/// Reads the message back to confirm.
fn move_to(mailbox: &Mailbox, id: &str, folder: &str) -> Result<ActOutput> {
    let mut id = id.to_owned();
    if mailbox.folder_of(&id)? != folder {
        let request = mailbox.request("POST", &path!("messages/{}/move", id));
        id = request.json(&json!({ "destinationId": folder }))?.read()?.required("id")?;
        if mailbox.folder_of(&id)? != folder {
            return Err(Error::unreachable("Microsoft accepted the move, but the message is elsewhere"));
        }
    }
    Ok(ActOutput::at(format!("{}/{id}", mailbox.user)))
}
