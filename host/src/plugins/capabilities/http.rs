//! HTTP to the hosts that the manifest names, checked again at every redirect.

use std::time::Duration;

use axum::http::{HeaderMap, HeaderName, Method, StatusCode, header};
use base64::{
    Engine,
    prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD},
};
use bytes::Bytes;
use postern_plugin_sdk::{Error, ErrorKind, Header, HttpRequest, HttpResponse, Result, Save};
use serde_json::Value;
use url::Url;

use super::{HostFunction, Network, Session, parse};
use crate::outbound::{
    allowed::{self, shown},
    http::{Incoming, MAX_REDIRECTS, Outgoing},
    oauth::Wanted,
};

const MAX_TEXT_BYTES: usize = 8_000_000;
const DEFAULT_BACK_OFF_SECONDS: u64 = 30;
const LONGEST_BACK_OFF_SECONDS: u64 = 86_400;
/// These decide where a request goes and where it ends.
const HOSTS_OWN_HEADERS: [HeaderName; 5] =
    [header::HOST, header::CONTENT_LENGTH, header::TRANSFER_ENCODING, header::CONNECTION, header::UPGRADE];

inventory::submit!(HostFunction {
    name: "postern_http",
    is_granted: |capabilities| capabilities.http.is_some(),
    manifest_line: "http = { hosts = […] }",
    handler: |session, request| Box::pin(async { Ok(serde_json::to_vec(&session.http(parse(request)?).await?)?) }),
});

impl Session {
    async fn http(&mut self, request: HttpRequest) -> Result<HttpResponse> {
        let mut outgoing = self.outgoing(&request)?;
        let key = (
            self.tenant.id,
            self.plugin.id().to_owned(),
            request.rate_key.clone().unwrap_or_else(|| shown(&outgoing.url)),
        );
        self.check_declared(&outgoing.url, "calls")?;
        if let Network::Live(outbound) = &self.reach.network {
            outbound.paces.wait(&key, request.per_minute).await?;
        }
        for _ in 0..=MAX_REDIRECTS {
            let (answer, granted) = self.exchange(&outgoing, &request).await?;
            if let Some(seconds) = asked_to_wait(&answer) {
                if let Network::Live(outbound) = &self.reach.network {
                    outbound.paces.back_off(key, Duration::from_secs(seconds));
                }
                return Err(Error::retry_after(seconds, format!("{} asked to wait {seconds} s", shown(&outgoing.url))));
            }
            let Some(next) = answer.redirect(&outgoing.url) else {
                return self.response(answer, &request.save, granted);
            };
            self.check_declared(&next, "is redirected to")?;
            if !matches!(answer.status.as_u16(), 307 | 308) {
                (outgoing.method, outgoing.body) = (Method::GET, Vec::new());
            }
            if next.origin() != outgoing.url.origin() {
                outgoing.headers.remove(header::COOKIE);
            }
            outgoing.url = next;
        }
        Err(Error::failed(format!("{} redirects more than {MAX_REDIRECTS} times", shown(&outgoing.url))))
    }

    fn outgoing(&mut self, request: &HttpRequest) -> Result<Outgoing> {
        let method = request.method.parse().ok().filter(|method| ![Method::CONNECT, Method::TRACE].contains(method));
        let method =
            method.ok_or_else(|| Error::invalid(format!("{:?} is no method that a plugin may use", request.method)))?;
        let url = request.url.parse().map_err(|error| Error::invalid(format!("the URL is malformed: {error}")))?;
        let max_answer_bytes = if matches!(request.save, Save::Text) { MAX_TEXT_BYTES } else { self.blobs.room() };
        let mut headers = HeaderMap::new();
        for Header { name, value } in &request.headers {
            let name = name.parse().ok().filter(|name| !HOSTS_OWN_HEADERS.contains(name));
            let (name, value) = name
                .zip(value.parse().ok())
                .ok_or_else(|| Error::invalid("a header is malformed, or is the host's to set"))?;
            headers.try_append(name, value)?;
        }
        Ok(Outgoing {
            headers,
            body: self.blobs.gather(&request.body)?,
            ..Outgoing::new(method, url, max_answer_bytes)
        })
    }

    fn check_declared(&self, url: &Url, verb: &str) -> Result<()> {
        let mut patterns = self.plugin.manifest().capabilities.http.iter().flat_map(|http| &http.hosts);
        if patterns.any(|pattern| self.connection.fill(pattern).is_ok_and(|pattern| allowed::matches(&pattern, url))) {
            return Ok(());
        }
        let (plugin, peer) = (self.plugin.id(), shown(url));
        let fix = format!("plugin.toml would need \"{peer}\" among the hosts of [capabilities.http]");
        Err(Error::new(ErrorKind::Denied, format!("{plugin} {verb} {peer}, which it does not declare; {fix}")))
    }

    /// Attaches the credential, and renews a token once if the service refuses it. Also gives what the token grants.
    async fn exchange(&mut self, outgoing: &Outgoing, asked: &HttpRequest) -> Result<(Incoming, Vec<String>)> {
        let wanted = Wanted { subject: asked.subject.as_deref(), scope: asked.scope.as_deref(), rejected: None };
        let mut rejected: Option<String> = None;
        if asked.renews_token {
            rejected = self.http_credential(&outgoing.url, wanted).await?.and_then(|old| Some(old.token?.value));
        }
        loop {
            let mut request = outgoing.clone();
            let attached =
                self.http_credential(&request.url, Wanted { rejected: rejected.as_deref(), ..wanted }).await?;
            request.has_credential = attached.is_some();
            let expires_with_403 = attached.as_ref().is_some_and(|attached| attached.expires_with_403);
            let token = attached.and_then(|attached| {
                request.headers.extend(attached.headers);
                attached.token
            });
            let answer = match &self.reach.network {
                Network::Live(outbound) => outbound.exchange(request, self.connection.certificate.as_deref()).await?,
                Network::Scripted(script) => script(&request)?,
                Network::Off => return Err(Network::off()),
            };
            let is_refused =
                answer.status == StatusCode::UNAUTHORIZED || answer.status == StatusCode::FORBIDDEN && expires_with_403;
            match token {
                Some(token) if is_refused && rejected.is_none() => rejected = Some(token.value),
                token => return Ok((answer, token.map(|token| token.granted).unwrap_or_default())),
            }
        }
    }

    fn response(&mut self, answer: Incoming, save: &Save, granted: Vec<String>) -> Result<HttpResponse> {
        let (text, saved) = match save {
            Save::Blob if answer.status.is_success() => (Bytes::new(), Some(answer.body)),
            Save::Base64At(pointer) if answer.status.is_success() => take_base64(&answer.body, pointer)?,
            _ => (answer.body, None),
        };
        let blob = saved.map(|bytes| self.blobs.keep(bytes.clone(), self.sent.mask(bytes))).transpose()?;
        let masked =
            |bytes: &[u8]| String::from_utf8_lossy(&self.sent.mask(Bytes::copy_from_slice(bytes))).into_owned();
        Ok(HttpResponse {
            status: answer.status.as_u16(),
            headers: answer
                .headers
                .iter()
                .map(|(name, value)| Header { name: name.to_string(), value: masked(value.as_bytes()) })
                .collect(),
            text: masked(&text[..text.len().min(MAX_TEXT_BYTES)]),
            blob,
            granted,
        })
    }
}

/// Gives the JSON without that string, and the string decoded from either alphabet.
fn take_base64(body: &[u8], pointer: &str) -> Result<(Bytes, Option<Bytes>)> {
    let mut json: Value = serde_json::from_slice(body)?;
    let Some(Value::String(encoded)) = json.pointer_mut(pointer).map(Value::take) else {
        return Err(Error::failed(format!("the answer has no string at {pointer}")));
    };
    let encoded = encoded.trim_end_matches('=');
    let decoded = BASE64_STANDARD_NO_PAD.decode(encoded).or_else(|_| BASE64_URL_SAFE_NO_PAD.decode(encoded))?;
    Ok((json.to_string().into(), Some(decoded.into())))
}

fn asked_to_wait(answer: &Incoming) -> Option<u64> {
    let stated = answer.headers.get(header::RETRY_AFTER).and_then(|value| {
        let value = value.to_str().ok()?.trim();
        let until = || {
            jiff::fmt::rfc2822::parse(value)
                .ok()
                .map(|date| date.timestamp().duration_since(jiff::Timestamp::now()).as_secs().max(0) as u64)
        };
        value.parse().ok().or_else(until)
    });
    let seconds = match answer.status {
        StatusCode::TOO_MANY_REQUESTS => stated.or(Some(DEFAULT_BACK_OFF_SECONDS)),
        StatusCode::SERVICE_UNAVAILABLE => stated,
        _ => None,
    };
    seconds.map(|seconds| seconds.clamp(1, LONGEST_BACK_OFF_SECONDS))
}
