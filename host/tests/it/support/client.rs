//! Requests to the router, without a socket.

use std::net::SocketAddr;

use axum::{
    Router,
    body::Body,
    extract::ConnectInfo,
    http::{HeaderMap, HeaderName, Request},
};
use serde_json::Value;
use tower::ServiceExt;

#[derive(Clone)]
pub struct Client {
    router: Router,
    headers: HeaderMap,
    pub peer: SocketAddr,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    pub bytes: Vec<u8>,
}

impl Client {
    pub fn new(router: Router) -> Self {
        Self { router, headers: HeaderMap::new(), peer: ([127, 0, 0, 1], 1).into() }
    }

    /// The same caller, at another node.
    pub fn at(&self, router: Router) -> Self {
        Self { router, ..self.clone() }
    }

    pub fn with_header(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.insert(HeaderName::from_static(name), value.parse().unwrap());
        client
    }

    /// Continues the session that `reply` started.
    pub fn in_session(&self, reply: &Reply) -> Self {
        let csrf_token = reply.ok()["csrf_token"].as_str().unwrap().to_owned();
        self.with_header("cookie", reply.header("set-cookie").split(';').next().unwrap())
            .with_header("x-csrf-token", &csrf_token)
    }

    pub async fn get(&self, path: &str) -> Reply {
        self.api("GET", path, Value::Null).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        self.api("POST", path, body).await
    }

    pub async fn put(&self, path: &str, body: Value) -> Reply {
        self.api("PUT", path, body).await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        self.api("DELETE", path, Value::Null).await
    }

    pub async fn upload(&self, name: &str, bytes: impl AsRef<[u8]>) -> Reply {
        self.send("POST", &format!("/api/v1/imports?name={name}"), "application/octet-stream", bytes.as_ref().to_vec())
            .await
    }

    async fn api(&self, method: &str, path: &str, body: Value) -> Reply {
        self.send(method, &format!("/api/v1{path}"), "application/json", body.to_string().into_bytes()).await
    }

    pub async fn send(&self, method: &str, uri: &str, content_type: &str, body: Vec<u8>) -> Reply {
        let request = Request::builder()
            .method(method)
            .uri(uri)
            .header("content-type", content_type)
            .extension(ConnectInfo(self.peer));
        let mut request = request.body(Body::from(body)).unwrap();
        request.headers_mut().extend(self.headers.clone());
        let (parts, body) = self.router.clone().oneshot(request).await.unwrap().into_parts();
        let bytes = axum::body::to_bytes(body, usize::MAX).await.unwrap().to_vec();
        Reply {
            status: parts.status.as_u16(),
            headers: parts.headers,
            text: String::from_utf8_lossy(&bytes).into_owned(),
            bytes,
        }
    }
}

impl Reply {
    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    #[track_caller]
    pub fn ok(&self) -> Value {
        assert!((200..300).contains(&self.status), "{} {}", self.status, self.text);
        serde_json::from_str(&self.text).unwrap_or_default()
    }

    /// Checks that this is that problem document, and gives its detail.
    #[track_caller]
    pub fn refused(&self, status: u16, code: &str) -> String {
        let problem: Value = serde_json::from_str(&self.text).unwrap_or_default();
        assert_eq!((self.status, problem["code"].as_str()), (status, Some(code)), "{}", self.text);
        assert_eq!(self.header("content-type"), "application/problem+json");
        problem["detail"].as_str().unwrap().to_owned()
    }
}
