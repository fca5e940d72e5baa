//! Requests to Box, and what its refusals mean.

use postern_plugin_sdk::{Connection, Error, ErrorKind, Fields, HttpRequest, HttpResponse, Result, Value, host::http};

pub const PAGE_SIZE: &str = "1000";

#[derive(Clone)]
pub struct Api<'a> {
    base: &'a str,
    upload: &'a str,
    pub web: &'a str,
    pub is_read_only: bool,
    /// Whom it acts as. The service account, which sees only its own files, when empty.
    pub user: String,
}

impl<'a> Api<'a> {
    pub fn new(Connection { settings, .. }: &'a Connection) -> Result<Self> {
        Ok(Self {
            base: settings.text("api_url")?,
            upload: settings.text("upload_url")?,
            web: settings.text("web_url")?,
            is_read_only: settings.flag("read_only"),
            user: String::new(),
        })
    }

    pub fn as_user(&self, user: &str) -> Self {
        Self { user: user.into(), ..self.clone() }
    }

    /// Box limits each user's calls separately.
    fn sign(&self, request: HttpRequest) -> HttpRequest {
        let request = request.paced(format!("user {}", self.user), None);
        if self.user.is_empty() { request } else { request.header("as-user", &self.user) }
    }

    pub fn request(&self, method: &str, path: &str) -> HttpRequest {
        self.sign(http::request(method, format!("{}/2.0/{path}", self.base)))
    }

    pub fn get(&self, path: &str) -> HttpRequest {
        self.request("GET", path)
    }

    pub fn upload(&self) -> HttpRequest {
        self.sign(http::post(format!("{}/api/2.0/files/content", self.upload)))
    }

    pub fn write(&self, method: &str, path: &str, body: &Value) -> Result<HttpResponse> {
        self.request(method, path).json(body)?.send()
    }

    pub fn read(&self, request: HttpRequest) -> Result<Value> {
        self.accept(&request.send()?)
    }

    pub fn accept(&self, response: &HttpResponse) -> Result<Value> {
        if response.status < 300 { Ok(response.value()) } else { Err(self.refusal(response)) }
    }

    /// Box's own message is left out, as it can repeat a shared link.
    pub fn refusal(&self, response: &HttpResponse) -> Error {
        let code = code_of(response);
        let kind = match (response.status, code.as_str()) {
            (401, _) | (403, "insufficient_scope") => ErrorKind::NeedsPerson,
            (404, _) => ErrorKind::Gone,
            (408 | 412 | 500.., _) | (409, "operation_blocked_temporary" | "name_temporarily_reserved") => {
                ErrorKind::Unreachable
            }
            (403, _) if self.user.is_empty() => ErrorKind::NeedsPerson,
            _ => ErrorKind::Failed,
        };
        Error::new(kind, format!("Box answered {} {code}", response.status).trim_end())
    }

    /// Every entry of a list that pages by marker.
    pub fn all(&self, request: &HttpRequest) -> Result<Vec<Value>> {
        let (mut entries, mut marker) = (Vec::new(), String::new());
        loop {
            let page = self.read(request.clone().query(&[("limit", PAGE_SIZE), ("marker", &marker)]))?;
            entries.extend_from_slice(page.list("entries"));
            match page.optional("next_marker") {
                Some(next) => marker = next,
                None => return Ok(entries),
            }
        }
    }

    pub fn users(&self, marker: &str) -> HttpRequest {
        let query = [("usemarker", "true"), ("limit", PAGE_SIZE), ("fields", "login,status"), ("marker", marker)];
        self.get("users").query(&query)
    }
}

/// A missing scope is told in a header, with no body.
pub fn code_of(response: &HttpResponse) -> String {
    match response.header("www-authenticate") {
        Some(challenge) if challenge.contains("insufficient_scope") => "insufficient_scope".into(),
        _ => response.value().text("code").into(),
    }
}

/// Ids are decimal, but events write some as numbers, and a position can be beyond 2^53.
pub fn id_at(value: &Value, path: &str) -> Option<String> {
    value.optional(path).or_else(|| value.number(path).map(|number| number.to_string()))
}
