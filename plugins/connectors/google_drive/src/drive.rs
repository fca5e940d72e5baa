//! The Drive API as one user.

use postern_google::{Api, Outcome, send};
use postern_plugin_sdk::{Connection, Fields, HttpRequest, Result, Value, host::http::encode};

pub const FOLDER: &str = "application/vnd.google-apps.folder";
pub const SHORTCUT: &str = "application/vnd.google-apps.shortcut";
pub const ALL_DRIVES: (&str, &str) = ("supportsAllDrives", "true");
pub const PERMISSION_FIELDS: (&str, &str) = (
    "fields",
    "nextPageToken,permissions(id,type,role,emailAddress,domain,displayName,allowFileDiscovery,expirationTime,deleted,\
     permissionDetails)",
);
/// Drive's own limit.
const MAX_DEPTH: usize = 100;

pub struct Drive {
    pub api: Api,
}

pub fn path_of(file: &str, rest: &str) -> String {
    format!("/files/{}{rest}", encode(file))
}

pub fn parent_of(file: &Value) -> Option<String> {
    file.texts("parents").into_iter().next()
}

/// `None` in a shared drive.
pub fn owner_of(file: &Value) -> Option<String> {
    file.list("owners").first()?.optional("emailAddress").map(|address| address.to_lowercase())
}

impl Drive {
    pub fn open(connection: &Connection, user: &str, scope: &'static str) -> Result<Self> {
        Ok(Self { api: Api::new(format!("{}/drive/v3", connection.settings.text("drive_url")?), user, scope) })
    }

    pub fn acting_as(&self, user: &str) -> Self {
        Self { api: self.api.acting_as(user) }
    }

    pub fn request(&self, method: &str, file: &str, rest: &str) -> HttpRequest {
        self.api.request(method, &path_of(file, rest)).query(&[ALL_DRIVES])
    }

    pub fn file(&self, id: &str, fields: &str) -> Result<Value> {
        self.api.get(&path_of(id, ""), &[ALL_DRIVES, ("fields", fields)])
    }

    pub fn permissions(&self, file: &str) -> Result<Vec<Value>> {
        let query = [ALL_DRIVES, PERMISSION_FIELDS, ("pageSize", "100")];
        let mut all = self.api.list(&path_of(file, "/permissions"), &query, "permissions")?;
        all.retain(|permission| !permission.flag("deleted"));
        Ok(all)
    }

    pub fn revoke(&self, file: &str, permission: &str) -> Result<()> {
        send(&self.request("DELETE", file, &format!("/permissions/{}", encode(permission)))).found().map(drop)
    }

    /// The folders above a file, from the nearest up to its drive or to the last that this user can see.
    pub fn ancestors(&self, file: &Value) -> Result<Vec<Value>> {
        let (mut found, mut next) = (Vec::new(), parent_of(file));
        while let Some(id) = next.filter(|_| found.len() <= MAX_DEPTH) {
            let folder = match id == file.text("driveId") {
                true => self.api.get(&format!("/drives/{}", encode(&id)), &[("fields", "id,name")]),
                false => self.file(&id, "id,name,parents,permissionIds"),
            };
            let Some(folder) = folder.found()? else { break };
            next = parent_of(&folder);
            found.push(folder);
        }
        Ok(found)
    }
}
