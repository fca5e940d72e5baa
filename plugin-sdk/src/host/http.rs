//! HTTP through the host, which attaches the connection's credential. Needs `[capabilities.http]`.
//!
//! A 429, or a 503 with `Retry-After`, arrives as an error that asks the host to call again later: just return it.

use serde::{Serialize, de::DeserializeOwned};

use crate::{Blob, Error, ErrorKind, Header, HttpRequest, HttpResponse, Piece, Result, Save, runtime::host_call};

const BOUNDARY: &str = "postern-5f0c1e7ab39d4c28a6e41b70d9f3825c";

pub fn get(url: impl Into<String>) -> HttpRequest {
    request("GET", url)
}

pub fn post(url: impl Into<String>) -> HttpRequest {
    request("POST", url)
}

pub fn request(method: &str, url: impl Into<String>) -> HttpRequest {
    HttpRequest { method: method.into(), url: url.into(), ..HttpRequest::default() }
}

/// Percent-encodes a value for a path segment, a query or a form.
pub fn encode(value: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte);
    value
        .bytes()
        .map(|byte| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") })
        .collect()
}

fn pairs(pairs: &[(&str, &str)]) -> String {
    let given = pairs.iter().filter(|(_, value)| !value.is_empty());
    given.map(|(name, value)| format!("{name}={}", encode(value))).collect::<Vec<_>>().join("&")
}

impl HttpRequest {
    /// Adds to the URL's query, leaving out empty values.
    pub fn query(mut self, parameters: &[(&str, &str)]) -> Self {
        let query = pairs(parameters);
        if !query.is_empty() {
            self.url = format!("{}{}{query}", self.url, if self.url.contains('?') { '&' } else { '?' });
        }
        self
    }

    /// A form as the body, leaving out empty values.
    pub fn form(self, fields: &[(&str, &str)]) -> Self {
        self.body("application/x-www-form-urlencoded", vec![Piece::Text(pairs(fields))])
    }

    pub fn subject(self, subject: impl Into<String>) -> Self {
        Self { subject: Some(subject.into()), ..self }
    }

    pub fn scope(self, scope: impl Into<String>) -> Self {
        Self { scope: Some(scope.into()), ..self }
    }

    /// Shares a back-off, and a pace if there is one, with the other requests under that key.
    pub fn paced(self, key: impl Into<String>, per_minute: Option<u32>) -> Self {
        Self { rate_key: Some(key.into()), per_minute, ..self }
    }

    pub fn header(mut self, name: &str, value: impl Into<String>) -> Self {
        self.headers.push(Header { name: name.into(), value: value.into() });
        self
    }

    pub fn body(self, content_type: &str, body: Vec<Piece>) -> Self {
        Self { body, ..self.header("content-type", content_type) }
    }

    pub fn json(self, value: &impl Serialize) -> Result<Self> {
        Ok(self.body("application/json", vec![Piece::Text(serde_json::to_string(value)?)]))
    }

    /// `multipart/form-data` with text fields, then one file as its field's name, its own name and its content.
    pub fn multipart(self, fields: &[(&str, &str)], (field, file_name, content): (&str, &str, Blob)) -> Self {
        let start = |name: &str| format!("--{BOUNDARY}\r\nContent-Disposition: form-data; name=\"{}\"", encode(name));
        let text = |(name, value): &(&str, &str)| format!("{}\r\n\r\n{}\r\n", start(name), value.replace(BOUNDARY, ""));
        let head = format!(
            "{}{}; filename=\"{}\"\r\nContent-Type: application/octet-stream\r\n\r\n",
            fields.iter().map(text).collect::<String>(),
            start(field),
            encode(file_name)
        );
        let pieces = vec![Piece::Text(head), Piece::Blob(content), Piece::Text(format!("\r\n--{BOUNDARY}--\r\n"))];
        self.body(&format!("multipart/form-data; boundary={BOUNDARY}"), pieces)
    }

    pub fn save(self, save: Save) -> Self {
        Self { save, ..self }
    }

    /// Any status but a request to slow down is an `Ok`; see [`HttpResponse::success`].
    pub fn send(&self) -> Result<HttpResponse> {
        Ok(serde_json::from_slice(&host_call!(postern_http, self)?)?)
    }
}

impl HttpResponse {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name)).map(|header| header.value.as_str())
    }

    /// Turns any status but 2xx into an error of the usual kind for it.
    pub fn success(self) -> Result<Self> {
        let kind = match self.status {
            200..300 => return Ok(self),
            401 | 403 => ErrorKind::NeedsPerson,
            408 | 500.. => ErrorKind::Unreachable,
            _ => ErrorKind::Failed,
        };
        Err(Error::new(
            kind,
            format!("the service answered {}: {}", self.status, self.text.chars().take(200).collect::<String>()),
        ))
    }

    /// The body as JSON, or null if it is none.
    pub fn value(&self) -> crate::Value {
        serde_json::from_str(&self.text).unwrap_or_default()
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(serde_json::from_str(&self.text)?)
    }
}
