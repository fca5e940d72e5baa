//! One user's mailbox and its folders. An email's `provider_id` is its user's id, a slash and its own.

use postern_microsoft::{Call, Graph, feed, path, split_id};
use postern_plugin_sdk::{Change, Connection, Fields, HttpRequest, Kind, Page, Result, Stream, SyncInput, Value, json};

const QUARANTINE: &str = "Security quarantine";
const FOLDER_FIELDS: &str = "id,displayName,isHidden";
/// Without the first, an id changes with every move.
const PREFER: &str = "IdType=\"ImmutableId\", odata.maxpagesize=200";

pub struct Mailbox<'a> {
    graph: Graph,
    pub user: &'a str,
}

impl<'a> Mailbox<'a> {
    fn new(connection: &Connection, user: &'a str) -> Result<Self> {
        Ok(Self { graph: Graph::new(connection, format!("mailbox {user}"))?.preferring(PREFER), user })
    }

    /// From the id of one of its messages or folders, whose own part it gives too.
    pub fn of(connection: &Connection, id: &'a str) -> Result<(Self, &'a str)> {
        let (user, own) = split_id(id)?;
        Ok((Self::new(connection, user)?, own))
    }

    pub fn request(&self, method: &str, rest: &str) -> HttpRequest {
        self.graph.request(method, &(path!("users/{}/", self.user) + rest))
    }

    pub fn select(&self, rest: &str, fields: &str) -> HttpRequest {
        self.request("GET", rest).query(&[("$select", fields)])
    }

    /// By its id, or by a fixed name such as `inbox`.
    pub fn folder(&self, id: &str) -> HttpRequest {
        self.select(&path!("mailFolders/{}", id), FOLDER_FIELDS)
    }

    pub fn folder_of(&self, message: &str) -> Result<String> {
        self.select(&path!("messages/{}", message), "parentFolderId").read()?.required("parentFolderId")
    }

    pub fn is_quarantine(&self, folder: &str) -> Result<bool> {
        Ok(self.folder(folder).find()?.as_ref().is_some_and(is_quarantine))
    }

    /// Makes it if need be. A folder of that name that its user can see will not do.
    pub fn quarantine(&self) -> Result<String> {
        let folders = self.select("mailFolders", FOLDER_FIELDS).query(&[("includeHiddenFolders", "true")]).list()?;
        if let Some(folder) = folders.iter().find(|folder| is_quarantine(folder)) {
            return folder.required("id");
        }
        let mut name = QUARANTINE.to_owned();
        while folders.iter().any(|folder| folder.text("displayName").eq_ignore_ascii_case(&name)) {
            name.push('+');
        }
        let folder = json!({ "displayName": name, "isHidden": true });
        self.request("POST", "mailFolders").json(&folder)?.read()?.required("id")
    }
}

fn is_quarantine(folder: &Value) -> bool {
    folder.flag("isHidden") && folder.text("displayName").starts_with(QUARANTINE)
}

/// Graph follows mail only folder by folder, and a rule can file new mail in any of them.
pub fn sync_folders(input: &SyncInput, user: &str) -> Result<Page> {
    let (mailbox, owner) = (Mailbox::new(&input.connection, user)?, &input.stream.owner);
    let address = owner.as_ref().and_then(|owner| owner.addresses.first()).map_or(user, String::as_str);
    feed::follow(input, mailbox.select("mailFolders/delta", FOLDER_FIELDS), &[Kind::Stream], |batch| {
        let inbox = if batch.entries.is_empty() { None } else { mailbox.folder("inbox").find()? };
        let change_of = |folder: &Value| {
            let id = format!("folder/{user}/{}", folder.text("id"));
            if folder.has("@removed") {
                return Some(Change::Removed { kind: Kind::Stream, provider_id: id });
            }
            let name = folder.optional("displayName").filter(|_| !is_quarantine(folder))?;
            let is_inbox = inbox.as_ref().is_some_and(|inbox| inbox["id"] == folder["id"]);
            let stream = Stream::new(id, format!("{address}: {name}")).every(if is_inbox { 30 } else { 120 });
            Some(Change::Stream(Box::new(Stream { owner: owner.clone(), folder_name: Some(name), ..stream })))
        };
        Ok(batch.entries.iter().filter_map(change_of).collect())
    })
}
