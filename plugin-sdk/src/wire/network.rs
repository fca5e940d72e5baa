//! Requests to the HTTP and TCP host functions, and their answers.

use serde::{Deserialize, Serialize};

use crate::{Blob, Header};

/// `postern_http`. The host follows redirects, checking each as it checks the first address.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct HttpRequest {
    pub method: String,
    pub url: String,
    pub headers: Vec<Header>,
    /// Sent one after another.
    pub body: Vec<Piece>,
    /// For a credential that acts for many users: which one.
    pub subject: Option<String>,
    /// For a credential with several tokens: which one. See its `scopes`, `more_tokens` and `headers_for`.
    pub scope: Option<String>,
    /// Gets a new token first, for a service that refuses an old one with anything but 401.
    pub renews_token: bool,
    pub save: Save,
    /// Requests with the same key share a pace and a back-off. It defaults to the URL's host.
    pub rate_key: Option<String>,
    /// The most requests a minute under that key.
    pub per_minute: Option<u32>,
}

/// Part of what is sent. Blobs go from the host to the peer without entering the sandbox.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Piece {
    Text(String),
    /// A few raw bytes, such as a length prefix.
    Bytes(Vec<u8>),
    Blob(Blob),
    /// Part of a blob, for an upload in chunks.
    Range {
        blob: Blob,
        offset: u64,
        length: u64,
    },
    /// A blob in standard base64, as inside JSON.
    Base64(Blob),
    Base64Url(Blob),
}

/// Where a successful answer's body goes. Any other answer's body is in `text`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Save {
    /// In `text`, up to 8 MB.
    #[default]
    Text,
    Blob,
    /// The body is JSON. The base64 string at this JSON pointer is decoded into `blob`; the rest is in `text`.
    Base64At(String),
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct HttpResponse {
    pub status: u16,
    /// With names in lower case.
    pub headers: Vec<Header>,
    pub text: String,
    pub blob: Option<Blob>,
    /// The scopes or roles of the token that was sent, as far as its issuer states them.
    #[serde(default)]
    pub granted: Vec<String>,
}

/// `postern_tcp`. The answer is JSON, except that of `Read`, which is the bytes.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum TcpRequest {
    /// Opens the address in the manifest's `[capabilities.tcp]`, and answers with a socket's number.
    Connect {
        tls: bool,
    },
    StartTls {
        socket: u32,
    },
    Write {
        socket: u32,
        pieces: Vec<Piece>,
    },
    /// Writes the credential's SASL response in base64 and CRLF, once for each socket.
    WriteCredential {
        socket: u32,
        subject: Option<String>,
    },
    /// What has arrived, up to `max` bytes and at least one; nothing once the peer has closed.
    Read {
        socket: u32,
        max: u64,
    },
    /// Answers with a blob of `prefix` and then exactly `length` more bytes from the peer.
    ReadBlob {
        socket: u32,
        prefix: Vec<u8>,
        length: u64,
    },
    Close {
        socket: u32,
    },
}
