//! Requests to Microsoft Graph, and what its refusals mean.

use postern_plugin_sdk::{
    Connection, Error, ErrorKind, Fields, HttpRequest, HttpResponse, Result, Value, host::http, json,
};

/// `format!` that percent-encodes each argument.
#[macro_export]
macro_rules! path {
    ($template:literal, $($part:expr),+) => {
        format!($template, $(postern_plugin_sdk::host::http::encode(&$part)),+)
    };
}

pub struct Graph {
    base: String,
    /// Microsoft throttles each service, and each mailbox, apart from the others.
    lane: String,
    prefer: Option<&'static str>,
}

impl Graph {
    pub fn new(connection: &Connection, lane: impl Into<String>) -> Result<Self> {
        Ok(Self { base: format!("{}/v1.0", connection.settings.text("graph_url")?), lane: lane.into(), prefer: None })
    }

    pub fn preferring(self, prefer: &'static str) -> Self {
        Self { prefer: Some(prefer), ..self }
    }

    pub fn request(&self, method: &str, path: &str) -> HttpRequest {
        let request = http::request(method, format!("{}/{path}", self.base)).paced(&self.lane, None);
        match self.prefer {
            Some(prefer) => request.header("prefer", prefer),
            None => request,
        }
    }

    pub fn get(&self, path: &str) -> HttpRequest {
        self.request("GET", path)
    }

    pub fn select(&self, path: &str, fields: &str) -> HttpRequest {
        self.get(path).query(&[("$select", fields)])
    }

    pub fn post(&self, path: &str, body: &Value) -> Result<HttpRequest> {
        self.request("POST", path).json(body)
    }

    /// Users and applications by their ids, of which Graph takes 1,000 at once.
    pub fn objects(&self, ids: &[&str]) -> Result<Vec<Value>> {
        let mut found = Vec::new();
        for ids in ids.chunks(1000) {
            found.extend(self.post("directoryObjects/getByIds", &json!({ "ids": ids }))?.list()?);
        }
        Ok(found)
    }
}

pub trait Call {
    /// The answer's JSON. A 404 is the error `gone`.
    fn read(&self) -> Result<Value>;

    /// `None` for a 404.
    fn find(&self) -> Result<Option<Value>> {
        match self.read() {
            Err(error) if error.kind == ErrorKind::Gone => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// `None` too for whatever else Graph refuses for good.
    fn attempt(&self) -> Result<Option<Value>>;

    /// The entries of every page.
    fn list(&self) -> Result<Vec<Value>>;
}

impl Call for HttpRequest {
    fn read(&self) -> Result<Value> {
        let response = self.send()?;
        if response.status < 300 { Ok(response.value()) } else { Err(failure(&response)) }
    }

    fn attempt(&self) -> Result<Option<Value>> {
        let response = self.send()?;
        match response.status {
            ..300 => Ok(Some(response.value())),
            401 | 408 | 500.. => Err(failure(&response)),
            _ => Ok(None),
        }
    }

    fn list(&self) -> Result<Vec<Value>> {
        let (mut page, mut entries) = (self.read()?, Vec::new());
        loop {
            entries.extend_from_slice(page.list("value"));
            let Some(url) = page.optional("@odata.nextLink") else { return Ok(entries) };
            page = Self { url, ..self.clone() }.read()?;
        }
    }
}

pub fn error_code(response: &HttpResponse) -> String {
    response.value().text("error/code").chars().take(80).collect()
}

/// Leaves Microsoft's own message out, as that can repeat a name or a sharing link.
pub fn failure(response: &HttpResponse) -> Error {
    let code = error_code(response);
    let (kind, advice) = match response.status {
        401 => (ErrorKind::NeedsPerson, ": it does not accept the application's token"),
        403 if code.starts_with("Auth") => {
            (ErrorKind::NeedsPerson, ": the application lacks a permission or a licence")
        }
        404 => (ErrorKind::Gone, ""),
        423 => (ErrorKind::Failed, ": the item is locked, or open in an editor"),
        408 | 409 | 412 | 500.. => (ErrorKind::Unreachable, ""),
        _ => (ErrorKind::Failed, ""),
    };
    let answer = format!("Microsoft answered {} {code}", response.status);
    Error::new(kind, format!("{}{advice}", answer.trim_end()))
}

/// The two parts of an id such as `drive/item`.
pub fn split_id(id: &str) -> Result<(&str, &str)> {
    id.split_once('/').ok_or_else(|| Error::invalid(format!("{id} is no id that this connector has given")))
}
