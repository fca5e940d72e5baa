//! Turns a connection's credential into what goes on the wire, and keeps it from coming back to the plugin.

use axum::http::{HeaderMap, HeaderName, HeaderValue, header};
use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use postern_plugin_sdk::{Error, ErrorKind, Result, host::http::encode};
use postern_registry::{Credential, Grant, Sasl};
use url::Url;

use super::{Network, Session};
use crate::outbound::{
    allowed,
    oauth::{self, Token, Wanted},
};

/// Shorter secrets would match ordinary text.
const MIN_MASKED_BYTES: usize = 6;

/// The secrets that this call has sent, in the spellings in which a server might repeat them.
#[derive(Default)]
pub struct Sent(Vec<String>);

impl Sent {
    pub fn add(&mut self, secret: &str) {
        let in_json = serde_json::to_string(secret).unwrap_or_default().trim_matches('"').to_owned();
        for spelling in [secret.to_owned(), encode(secret), in_json.replace('/', "\\/"), in_json] {
            if spelling.len() >= MIN_MASKED_BYTES && !self.0.contains(&spelling) {
                self.0.push(spelling);
            }
        }
    }

    /// The same length, with stars in place of each secret.
    pub fn mask(&self, bytes: Bytes) -> Bytes {
        let mut masked: Option<Vec<u8>> = None;
        for secret in &self.0 {
            for at in memchr::memmem::find_iter(&bytes, secret) {
                masked.get_or_insert_with(|| bytes.to_vec())[at..at + secret.len()].fill(b'*');
            }
        }
        masked.map_or(bytes, Bytes::from)
    }
}

pub struct Attached {
    pub headers: HeaderMap,
    pub token: Option<Token>,
    /// Whether its service answers 403 to a token that has expired.
    pub expires_with_403: bool,
}

impl Session {
    fn credential(&self) -> Option<Credential> {
        self.plugin.manifest().credential(self.connection.credential_id.as_deref()?).cloned()
    }

    fn oauth<'a>(&'a self, credential: &'a Credential) -> Option<oauth::Client<'a>> {
        let (Some(oauth), Network::Live(outbound)) = (&credential.oauth, &self.reach.network) else { return None };
        Some(oauth::Client { outbound, connection: &self.connection, credential, oauth })
    }

    async fn access_token(&self, credential: &Credential, wanted: Wanted<'_>) -> Result<Option<Token>> {
        let Some(client) = self.oauth(credential) else { return Ok(None) };
        client.access_token(wanted).await.map(Some)
    }

    fn check_scope(&self, credential: &Credential, scope: &str) -> Result<()> {
        let has_token = |client: oauth::Client| {
            client.oauth.more_tokens.contains_key(scope) || client.further_scope(scope).is_some()
        };
        if self.oauth(credential).is_some_and(has_token)
            || credential.http.as_ref().is_some_and(|http| http.headers_for.contains_key(scope))
        {
            return Ok(());
        }
        Err(Error::new(ErrorKind::Denied, format!("the credential {} declares no scope {scope}", credential.id)))
    }

    fn fill(&self, template: &str, subject: Option<&str>, access_token: Option<&str>) -> Result<String> {
        self.connection.fill_with(template, &[("subject", subject), ("access_token", access_token)])
    }

    /// The credential's headers, if `url` is one of the hosts that receive it.
    pub(super) async fn http_credential(&mut self, url: &Url, wanted: Wanted<'_>) -> Result<Option<Attached>> {
        let Some(credential) = self.credential().filter(|_| matches!(self.reach.network, Network::Live(_))) else {
            return Ok(None);
        };
        let receives =
            |pattern: &String| self.connection.fill(pattern).is_ok_and(|pattern| allowed::matches(&pattern, url));
        let Some(http) = credential.http.as_ref().filter(|http| http.hosts.iter().any(receives)) else {
            return Ok(None);
        };

        wanted.scope.map_or(Ok(()), |scope| self.check_scope(&credential, scope))?;
        let token = self.access_token(&credential, wanted).await?;
        let access_token = token.as_ref().map(|token| &token.value);
        let fill = |template: &str| self.fill(template, wanted.subject, access_token.map(String::as_str));
        let sensitive = |value: String| {
            let mut value =
                HeaderValue::try_from(value).map_err(|_| Error::needs_person("the credential holds a line break"))?;
            value.set_sensitive(true);
            Ok::<_, Error>(value)
        };
        let mut headers = HeaderMap::new();
        for (name, template) in wanted.scope.and_then(|scope| http.headers_for.get(scope)).unwrap_or(&http.headers) {
            headers.insert(name.parse::<HeaderName>()?, sensitive(fill(template)?)?);
        }
        let basic = http.basic.as_ref().map(|[user, password]| {
            Ok::<_, Error>(BASE64_STANDARD.encode(format!("{}:{}", fill(user)?, fill(password)?)))
        });
        let basic = basic.transpose()?;
        if let Some(basic) = &basic {
            headers.insert(header::AUTHORIZATION, sensitive(format!("Basic {basic}"))?);
        }
        for secret in self.connection.secrets.values().chain(access_token).chain(&basic) {
            self.sent.add(secret);
        }
        let expires_with_403 = credential.oauth.as_ref().is_some_and(|oauth| oauth.grant == Grant::PlainText);
        Ok(Some(Attached { headers, token, expires_with_403 }))
    }

    /// In base64.
    pub(super) async fn sasl_response(&mut self, subject: Option<&str>) -> Result<String> {
        let credential = self.credential().ok_or_else(|| Error::invalid("the connection has no credential"))?;
        if subject.is_some_and(|subject| subject.contains(char::is_control)) {
            return Err(Error::invalid("a subject cannot hold control characters"));
        }
        let fill = |template: &str| self.fill(template, subject, None);
        let response =
            match credential.sasl.as_ref().ok_or_else(|| Error::invalid("the credential declares no `sasl`"))? {
                Sasl::Plain { user, password } => {
                    format!("{}\0{}\0{}", subject.unwrap_or_default(), fill(user)?, fill(password)?)
                }
                Sasl::Xoauth2 { user } => {
                    let user = subject.map_or_else(|| fill(user), |subject| Ok(subject.to_owned()))?;
                    let token =
                        self.access_token(&credential, Wanted { subject: Some(&user), ..Wanted::default() }).await?;
                    format!(
                        "user={user}\x01auth=Bearer {}\x01\x01",
                        token.ok_or_else(|| Error::invalid("xoauth2 needs `oauth`"))?.value
                    )
                }
            };
        let encoded = BASE64_STANDARD.encode(response);
        self.sent.add(&encoded);
        Ok(encoded)
    }
}
