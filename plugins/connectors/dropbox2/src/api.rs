//! Calls to Dropbox, and what its refusals mean.

use std::fmt::Write;

use postern_plugin_sdk::{
    Blob, Connection, Error, ErrorKind, Fields, HttpRequest, HttpResponse, Piece, Result, Save, Stream, Value,
    host::http, json,
};

const SELECT_ADMIN: &str = "dropbox-api-select-admin";
const SELECT_USER: &str = "dropbox-api-select-user";

#[derive(Clone)]
pub struct Api<'a> {
    base: &'a str,
    content: &'a str,
    /// The header that says whom it acts as, and their member id. Calls about the team leave it out.
    selected: Option<(&'static str, String)>,
    /// The namespace at which paths start.
    root: Option<String>,
}

/// Dropbox's answer, which may be a refusal.
pub struct Answer {
    route: String,
    pub response: HttpResponse,
    /// The nested tags of a refusal, such as `path` and `not_found`.
    tags: Vec<String>,
}

impl<'a> Api<'a> {
    pub fn new(Connection { settings, .. }: &'a Connection) -> Result<Self> {
        Ok(Self { base: settings.text("api_url")?, content: settings.text("content_url")?, selected: None, root: None })
    }

    /// As the admin who authorised the app, who can read all of the team's content.
    pub fn as_admin(&self, stream: &Stream) -> Result<Self> {
        let admin = match stream.detail.optional("admin") {
            Some(admin) => admin,
            None => admin_of(&self.ask_for_admin()?.value()?)?,
        };
        Ok(Self { selected: Some((SELECT_ADMIN, admin)), ..self.clone() })
    }

    pub fn ask_for_admin(&self) -> Result<Answer> {
        self.ask("team/token/get_authenticated_admin", Value::Null)
    }

    /// With no member, it stays as it is: the admin acts on what the team itself owns.
    pub fn as_member(&self, member: &str) -> Self {
        let selected = if member.is_empty() { self.selected.clone() } else { Some((SELECT_USER, member.into())) };
        Self { selected, ..self.clone() }
    }

    /// For the calls that know no admin mode.
    pub fn as_ordinary_member(&self) -> Self {
        Self { selected: self.selected.clone().map(|(_, member)| (SELECT_USER, member)), ..self.clone() }
    }

    pub fn inside(&self, namespace: &str) -> Self {
        Self { root: Some(namespace.into()), ..self.clone() }
    }

    fn send(&self, route: &str, mut request: HttpRequest) -> Result<Answer> {
        if let Some((header, member)) = self.selected.as_ref().filter(|_| !route.starts_with("team")) {
            request = request.header(header, member).paced(member, None);
            if let Some(root) = &self.root {
                let root = json!({ ".tag": "namespace_id", "namespace_id": root });
                request = request.header("dropbox-api-path-root", ascii(&root));
            }
        }
        let response = request.send()?;
        let tags = if response.status < 300 { Vec::new() } else { tags_of(&response.value()["error"]) };
        Ok(Answer { route: route.into(), response, tags })
    }

    pub fn ask(&self, route: &str, argument: Value) -> Result<Answer> {
        self.send(route, http::post(format!("{}/2/{route}", self.base)).json(&argument)?)
    }

    pub fn call(&self, route: &str, argument: Value) -> Result<Value> {
        self.ask(route, argument)?.value()
    }

    /// Every page of a list whose further pages come from `route`/continue.
    pub fn pages(&self, route: &str, argument: Value) -> Result<Vec<Value>> {
        let mut pages = vec![self.call(route, argument)?];
        while let Some(cursor) = pages.last().and_then(next_cursor) {
            pages.push(self.call(&format!("{route}/continue"), json!({ "cursor": cursor }))?);
        }
        Ok(pages)
    }

    fn transfer(&self, route: &str, argument: &Value) -> HttpRequest {
        http::post(format!("{}/2/{route}", self.content)).header("dropbox-api-arg", ascii(argument))
    }

    pub fn download(&self, route: &str, path: &str) -> Result<Answer> {
        self.send(route, self.transfer(route, &json!({ "path": path })).save(Save::Blob))
    }

    pub fn upload(&self, path: &str, content: Blob) -> Result<Value> {
        let request = self.transfer("files/upload", &json!({ "path": path, "mode": { ".tag": "add" }, "mute": true }));
        self.send("files/upload", request.body("application/octet-stream", vec![Piece::Blob(content)]))?.value()
    }
}

impl Answer {
    pub fn is(&self, tag: &str) -> bool {
        self.tags.iter().any(|one| one == tag)
    }

    pub fn is_any(&self, tags: &[&str]) -> bool {
        tags.iter().any(|tag| self.is(tag))
    }

    pub fn is_missing(&self) -> bool {
        self.is_any(&["not_found", "invalid_file", "shared_link_not_found", "group_not_found", "id_not_found"])
    }

    /// It concerns one member, and not the connection.
    pub fn is_member_unavailable(&self) -> bool {
        self.is_any(&["invalid_select_user", "user_suspended"])
    }

    pub fn value(&self) -> Result<Value> {
        if self.response.status < 300 { Ok(self.response.value()) } else { Err(self.refusal()) }
    }

    /// `None` if what was asked about is not there.
    pub fn found(&self) -> Result<Option<Value>> {
        if self.is_missing() { Ok(None) } else { self.value().map(Some) }
    }

    /// The body is left out, as it can repeat a shared link.
    pub fn refusal(&self) -> Error {
        let status = self.response.status;
        let kind = match status {
            _ if self.is_missing() => ErrorKind::Gone,
            _ if self.is_member_unavailable() => ErrorKind::Failed,
            _ if self.is_any(&["too_many_write_operations", "in_progress"]) => ErrorKind::Unreachable,
            401 | 403 => ErrorKind::NeedsPerson,
            408 | 500.. => ErrorKind::Unreachable,
            _ => ErrorKind::Failed,
        };
        let scope = self.response.value().optional("error/required_scope");
        let why = [self.tags.join("/")].into_iter().chain(scope).collect::<Vec<_>>().join(" ");
        Error::new(kind, format!("Dropbox answered {} with {status} {why}", self.route).trim_end())
    }
}

pub fn admin_of(answer: &Value) -> Result<String> {
    answer.required("admin_profile/team_member_id")
}

/// Some lists have `has_more`, and the others a cursor only while there is more.
pub fn next_cursor(page: &Value) -> Option<String> {
    page.optional("cursor").filter(|_| page["has_more"] != false)
}

fn tags_of(error: &Value) -> Vec<String> {
    let Some(tag) = error.optional(".tag") else { return Vec::new() };
    let inner = tags_of(&error[&tag]);
    [vec![tag], inner].concat()
}

/// JSON as a header may carry it.
fn ascii(value: &Value) -> String {
    value.to_string().encode_utf16().fold(String::new(), |mut text, unit| {
        match u8::try_from(unit) {
            Ok(byte) if byte < 0x7f => text.push(byte.into()),
            _ => _ = write!(text, "\\u{unit:04x}"),
        }
        text
    })
}
