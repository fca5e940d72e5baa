//! Finds the user through whom a file is read and changed: its owner, or a member of its shared drive.
//!
//! Drive answers 404 to someone who has lost access, so one user's 404 does not show that a file is gone.

use postern_google::{Outcome, directory};
use postern_plugin_sdk::{Connection, Error, ErrorKind, Fields, Result, Value, json, object};

use crate::{
    drive::{Drive, owner_of},
    shared_drives,
};

const FIELDS: &str = "id,name,mimeType,size,parents,driveId,trashed,createdTime,modifiedTime,webViewLink,md5Checksum,\
    sha256Checksum,headRevisionId,owners(displayName,emailAddress,permissionId),lastModifyingUser/emailAddress,\
    copyRequiresWriterPermission,writersCanShare,clientEncryptionDetails/encryptionState,capabilities/canMoveItemOutOfDrive";

pub struct Located {
    pub drive: Drive,
    pub file: Value,
    /// Whether it is read as its owner or a member. Another organisation's file never is.
    pub is_home: bool,
}

/// The account that owns what is in quarantine.
pub fn keeper(connection: &Connection) -> Result<String> {
    let named = connection.settings.text("quarantine_user");
    named.map(|user| user.trim().to_lowercase()).map_err(|_| Error::needs_person("no quarantine account is set"))
}

impl Located {
    pub fn read(drive: Drive, id: &str) -> Result<Self> {
        Ok(Self { file: drive.file(id, FIELDS)?, drive, is_home: true })
    }

    /// Each lead is a `detail`: where the file once was. `None` if it is gone.
    pub fn find(connection: &Connection, scope: &'static str, id: &str, leads: &[&Value]) -> Result<Option<Self>> {
        let (mut tried, mut refusal) = (Vec::new(), None);
        let mut look = |user: String| -> Result<Option<Self>> {
            if tried.contains(&user) {
                return Ok(None);
            }
            let outcome = Self::read(Drive::open(connection, &user, scope)?, id).found().settled()?;
            tried.push(user);
            Ok(outcome.unwrap_or_else(|error| {
                refusal.get_or_insert(error);
                None
            }))
        };
        for lead in leads {
            if let Some(found) = lead.optional("user").map(&mut look).transpose()?.flatten() {
                return found.at_home(connection);
            }
            if let Some(drive_id) = lead.optional("drive_id")
                && let Some(member) = shared_drives::member(connection, &drive_id)?
                && let Some(found) = look(member)?
            {
                return found.at_home(connection);
            }
        }
        // An account that has been closed must not stop the stream that asks. Its own pages show a dead credential.
        refusal.map_or(Ok(None), |error| Err(Error { kind: ErrorKind::Failed, ..error }))
    }

    /// Others may see only some of its folders and permissions.
    fn at_home(self, connection: &Connection) -> Result<Option<Self>> {
        let user = match (self.file.optional("driveId"), owner_of(&self.file)) {
            // Only a manager can. Someone who has left the drive may still see the file, through a link.
            (Some(_), _) if self.file.flag("capabilities/canMoveItemOutOfDrive") => return Ok(Some(self)),
            (Some(drive_id), _) => shared_drives::member(connection, &drive_id)?,
            (None, Some(owner)) if owner == self.drive.api.user => return Ok(Some(self)),
            (None, Some(owner)) => directory::active_user(connection, &owner)?,
            (None, None) => None,
        };
        let at_home = user.map(|user| Self::read(self.drive.acting_as(&user), self.id()).found()).transpose()?;
        Ok(Some(at_home.flatten().unwrap_or(Self { is_home: false, ..self })))
    }

    pub fn id(&self) -> &str {
        self.file.text("id")
    }

    pub fn detail(&self) -> Value {
        object(json!({ "user": self.drive.api.user, "drive_id": self.file.at("driveId") })).into()
    }
}
