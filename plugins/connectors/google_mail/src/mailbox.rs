//! One user's mail.

use postern_google::{Api, send};
use postern_plugin_sdk::{
    Blob, Connection, Error, Fields, HttpRequest, Result, Save, Stream, Value, host::http::encode,
};

const ROOT: &str = "/gmail/v1/users/me";

pub struct Mailbox {
    pub api: Api,
    pub uploads: Api,
    stream_id: String,
}

/// Takes a `provider_id` or Gmail's own id.
pub fn path_of(id: &str) -> String {
    format!("/messages/{}", encode(id.rsplit_once('/').map_or(id, |(_, own)| own)))
}

impl Mailbox {
    pub fn open(connection: &Connection, stream: &Stream, scope: &'static str) -> Result<Self> {
        let (origin, user) = (connection.settings.text("gmail_url")?, stream.detail.required("user")?);
        let at = |prefix: &str| Api::new(format!("{origin}{prefix}{ROOT}"), &user, scope);
        Ok(Self { api: at(""), uploads: at("/upload"), stream_id: stream.id.clone() })
    }

    /// Gmail's ids are unique only within a mailbox.
    pub fn provider_id(&self, message: &Value) -> String {
        format!("{}/{}", self.stream_id, message.text("id"))
    }

    pub fn labels(&self) -> Result<Vec<Value>> {
        self.api.list("/labels", &[], "labels")
    }

    /// Its labels, date and size.
    pub fn outline(&self, id: &str) -> Result<Value> {
        self.api.get(&path_of(id), &[("format", "minimal")])
    }

    pub fn download(&self, id: &str, adjust: impl FnOnce(HttpRequest) -> HttpRequest) -> Result<Blob> {
        let request = self.api.request("GET", &path_of(id)).query(&[("format", "raw")]);
        let answer = send(&adjust(request.save(Save::Base64At("/raw".into()))))?;
        answer.blob.ok_or_else(|| Error::failed("Google sent no content"))
    }
}
