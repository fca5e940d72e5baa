//! One drive, and the calls on its items. A file's `provider_id` is its drive's id, a slash and its own.

use postern_plugin_sdk::{Blob, Connection, Error, Fields, HttpRequest, Result, Save, Value};

use crate::{Call, Graph, failure, path, split_id};

pub const LANE: &str = "files";
const MAX_DEPTH: usize = 150;
const FIELDS: &str = "id,name,size,file,folder,root,malware,cTag,eTag,webUrl,parentReference,sharepointIds,\
                      createdBy,createdDateTime,lastModifiedBy,lastModifiedDateTime";

pub struct Drive<'a> {
    pub graph: Graph,
    pub id: &'a str,
}

impl<'a> Drive<'a> {
    /// Also gives the item's own id.
    pub fn of(connection: &Connection, provider_id: &'a str) -> Result<(Self, &'a str)> {
        let (id, item) = split_id(provider_id)?;
        Ok((Self { graph: Graph::new(connection, LANE)?, id }, item))
    }

    pub fn provider_id(&self, item: &str) -> String {
        format!("{}/{item}", self.id)
    }

    /// `rest` follows the item's own path, and is encoded already.
    pub fn request(&self, method: &str, item: &str, rest: &str) -> HttpRequest {
        self.graph.request(method, &(path!("drives/{}/items/{}", self.id, item) + rest))
    }

    pub fn about(&self) -> HttpRequest {
        self.graph.select(&path!("drives/{}", self.id), "id,name,driveType,owner")
    }

    pub fn item(&self, item: &str) -> HttpRequest {
        self.request("GET", item, "").query(&[("$select", FIELDS)])
    }

    pub fn child(&self, folder: &str, name: &str) -> Result<Option<Value>> {
        self.request("GET", folder, &path!(":/{}", name)).query(&[("$select", FIELDS)]).find()
    }

    pub fn root_id(&self) -> Result<String> {
        self.graph.select(&path!("drives/{}/root", self.id), "id").read()?.required("id")
    }

    /// The folders that hold an item, from the nearest to the root.
    pub fn folders_above(&self, item: &Value) -> Result<Vec<Value>> {
        let (mut folders, mut next) = (Vec::new(), item.optional("parentReference/id"));
        while let Some(id) = next.filter(|_| folders.len() < MAX_DEPTH) {
            let folder = self.item(&id).read()?;
            next = folder.optional("parentReference/id").filter(|_| !folder.has("root"));
            folders.push(folder);
        }
        Ok(folders)
    }

    pub fn permissions(&self, item: &str) -> Result<Vec<Value>> {
        self.request("GET", item, "/permissions").list()
    }

    /// `None` if Microsoft withholds it.
    pub fn download(&self, item: &str) -> Result<Option<Blob>> {
        let response = self.request("GET", item, "/content").save(Save::Blob).send()?;
        match response.status {
            _ if response.header("x-virus-infected").is_some() => Ok(None),
            ..300 => Ok(response.blob),
            // The address that it redirects to is good for minutes only.
            401 => Err(Error::unreachable("the download's address was refused")),
            403 => Ok(None),
            _ => Err(failure(&response)),
        }
    }

    /// Whether the item's content is exactly that.
    pub fn holds(&self, item: &Value, content: Blob) -> Result<bool> {
        const STEP: u64 = 1 << 20;
        if !item.has("file") || item.number("size") != Some(content.size) {
            return Ok(false);
        }
        let Some(found) = self.download(item.text("id"))? else { return Ok(false) };
        for offset in (0..content.size).step_by(STEP as usize) {
            if found.read(offset, STEP)? != content.read(offset, STEP)? {
                return Ok(false);
            }
        }
        Ok(found.size == content.size)
    }
}

/// The `cTag` changes with the content alone.
pub fn version_of(item: &Value) -> String {
    item.optional("cTag").unwrap_or_else(|| item.text("eTag").into())
}
