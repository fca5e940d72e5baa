//! Mints and renews access tokens, so that no plugin has to hold a secret.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use axum::http::{HeaderValue, Method, header};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use postern_plugin_sdk::{Error, ErrorKind, Fields, Result};
use postern_registry::{Credential, Grant, OAuth};
use postern_store::{Time, sql};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::{
    Outbound,
    allowed::shown,
    assertion,
    http::{Incoming, Outgoing},
};
use crate::{connections::Configured, lease::Leased};

const MAX_ANSWER_BYTES: usize = 1 << 20;
/// A token is renewed this long before it ends.
const MARGIN: Duration = Duration::from_secs(60);
/// For a token whose answer names no lifetime.
const ASSUMED_LIFETIME_SECONDS: u64 = 25 * 60;
const SEAL_PURPOSE: &str = "tokens";
const JWT_BEARER: &str = "urn:ietf:params:oauth:grant-type:jwt-bearer";
const CLIENT_ASSERTION: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";

/// One node at a time renews a connection's tokens, as a refresh token may work only once.
static RENEWING: Leased = Leased {
    noun: "connection",
    select: "SELECT id FROM connections WHERE tenant_id = $tenant AND tenant_id = $1 AND id = $2",
    update: "UPDATE connections SET busy_until = $3
             WHERE tenant_id = $tenant AND tenant_id = $1 AND id = $2 AND COALESCE(busy_until, 0) BETWEEN $4 AND $5",
};
/// Longer than the lease of a node that has died.
const RENEWAL_WAIT: Duration = Duration::from_secs(15);

/// Locked while minting, so that this node's calls share one request.
pub type Slot = Arc<Mutex<Option<Tokens>>>;

#[derive(Clone, Serialize, Deserialize)]
pub struct Tokens {
    access_token: String,
    refresh_token: Option<String>,
    expires_at: Time,
    /// The manifest's `more_tokens`.
    more: BTreeMap<String, String>,
    granted: Vec<String>,
}

/// A connection's OAuth credential.
pub struct Client<'a> {
    pub outbound: &'a Outbound,
    pub connection: &'a Configured,
    pub credential: &'a Credential,
    pub oauth: &'a OAuth,
}

/// Which token a request needs.
#[derive(Clone, Copy, Default)]
pub struct Wanted<'a> {
    pub subject: Option<&'a str>,
    pub scope: Option<&'a str>,
    /// A token that the service has just refused.
    pub rejected: Option<&'a str>,
}

pub struct Token {
    pub value: String,
    pub granted: Vec<String>,
}

impl Tokens {
    fn value(&self, scope: Option<&str>) -> &String {
        scope.and_then(|scope| self.more.get(scope)).unwrap_or(&self.access_token)
    }
}

impl Client<'_> {
    pub async fn access_token(&self, Wanted { subject, scope: asked, rejected }: Wanted<'_>) -> Result<Token> {
        let subject = subject.filter(|_| self.oauth.grant == Grant::JwtBearer);
        let scope = asked.and_then(|asked| self.further_scope(asked)).map_or_else(|| self.scope(), Ok)?;
        let slot = self.slot(subject, &scope);
        let mut cached = slot.lock().await;
        let is_usable = |tokens: &Tokens| {
            tokens.expires_at > Time::now() + MARGIN && Some(tokens.value(asked).as_str()) != rejected
        };
        let tokens = match (cached.take().filter(is_usable), self.oauth.grant) {
            (Some(tokens), _) => tokens,
            (None, Grant::ClientCredentials) => {
                let assertion = assertion::of_client(self.connection, &self.token_url()?)?;
                let mut fields = vec![("grant_type", "client_credentials"), ("scope", &scope)];
                if let Some(assertion) = &assertion {
                    fields.extend([("client_assertion_type", CLIENT_ASSERTION), ("client_assertion", assertion)]);
                }
                self.request(&fields).await?
            }
            (None, Grant::JwtBearer) => {
                let assertion = assertion::for_subject(self.connection, &self.token_url()?, &scope, subject)?;
                self.request(&[("grant_type", JWT_BEARER), ("assertion", &assertion)]).await?
            }
            (None, Grant::PlainText) => self.request(&[]).await?,
            // Another node may have renewed it.
            (None, Grant::AuthorizationCode) => match self.stored().await? {
                tokens if is_usable(&tokens) => tokens,
                tokens if tokens.refresh_token.is_none() => self.refresh(tokens, rejected).await?,
                _ => {
                    let (tenant, id) = (self.connection.tenant, self.connection.id);
                    let _lease = RENEWING.take(&self.outbound.store.tenant(tenant), (tenant, id), RENEWAL_WAIT).await?;
                    match self.stored().await? {
                        tokens if is_usable(&tokens) => tokens,
                        tokens => self.refresh(tokens, rejected).await?,
                    }
                }
            },
        };
        let tokens = cached.insert(tokens);
        match asked.filter(|asked| self.oauth.more_tokens.contains_key(*asked) && !tokens.more.contains_key(*asked)) {
            Some(missing) => Err(Error::needs_person(format!("the authorisation came without a {missing} token"))),
            None => Ok(Token { value: tokens.value(asked).clone(), granted: tokens.granted.clone() }),
        }
    }

    /// One of the manifest's `scopes`, which a request may name as it is written or as it is filled in.
    pub fn further_scope(&self, asked: &str) -> Option<String> {
        self.oauth.scopes.iter().find_map(|template| {
            self.connection.fill(template).ok().filter(|filled| filled == asked || template == asked)
        })
    }

    /// Ends the authorisation-code flow.
    pub async fn redeem(&self, code: &str, redirect_uri: &str, verifier: &str) -> Result<()> {
        let form = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", redirect_uri),
            ("code_verifier", verifier),
        ];
        let tokens = self.request(&form).await?;
        self.store(&tokens).await?;
        *self.slot(None, &self.scope()?).lock().await = Some(tokens);
        Ok(())
    }

    fn slot(&self, subject: Option<&str>, scope: &str) -> Slot {
        let key = format!("{} {:?} {subject:?} {scope}", self.connection.fingerprint(), self.oauth);
        self.outbound.tokens.update(key, |slot| slot.clone())
    }

    async fn refresh(&self, old: Tokens, rejected: Option<&str>) -> Result<Tokens> {
        let Some(refresh_token) = &old.refresh_token else {
            // Some services' tokens never end, and come with no way to renew them.
            return if rejected.is_none() {
                Ok(old)
            } else {
                Err(Error::needs_person("the service has ended the authorisation; authorise it again"))
            };
        };
        let mut new = self.request(&[("grant_type", "refresh_token"), ("refresh_token", refresh_token)]).await?;
        new.refresh_token = new.refresh_token.or(old.refresh_token);
        new.more = old.more.into_iter().chain(new.more).collect();
        if new.granted.is_empty() {
            new.granted = old.granted;
        }
        self.store(&new).await?;
        Ok(new)
    }

    async fn stored(&self) -> Result<Tokens> {
        let (db, id) = (self.outbound.store.tenant(self.connection.tenant), self.connection.id);
        let sealed: Vec<Vec<u8>> = db
            .column(sql!(
                "SELECT tokens FROM connections WHERE tenant_id = $tenant AND id = $1 AND tokens IS NOT NULL",
                id
            ))
            .await?;
        let sealed = sealed.first().ok_or_else(|| Error::needs_person("the connection has not been authorised yet"))?;
        Ok(self.outbound.key.unseal(SEAL_PURPOSE, id, sealed)?)
    }

    async fn store(&self, tokens: &Tokens) -> Result<()> {
        let (db, id) = (self.outbound.store.tenant(self.connection.tenant), self.connection.id);
        let sealed = self.outbound.key.seal(SEAL_PURPOSE, id, tokens);
        db.execute(sql!(
            "UPDATE connections SET tokens = $2 WHERE tenant_id = $tenant AND id = $1",
            id,
            sealed.as_slice()
        ))
        .await?;
        Ok(())
    }

    pub fn scope(&self) -> Result<String> {
        self.connection.fill(&self.oauth.scope)
    }

    fn token_url(&self) -> Result<String> {
        self.connection.fill(&self.oauth.token_url)
    }

    async fn request(&self, fields: &[(&str, &str)]) -> Result<Tokens> {
        let url = self.token_url()?.parse()?;
        let peer = shown(&url);
        let answer =
            self.outbound.exchange(self.token_request(url, fields)?, self.connection.certificate.as_deref()).await?;
        let body = match self.oauth.grant {
            Grant::PlainText => json!({ "access_token": String::from_utf8_lossy(&answer.body).trim() }),
            _ => serde_json::from_slice(&answer.body).unwrap_or_default(),
        };
        if let Some(token) =
            body["access_token"].as_str().filter(|token| answer.status.is_success() && !token.is_empty())
        {
            let stated = body["expires_in"].as_u64().or_else(|| body["expires_in"].as_str()?.parse().ok());
            let lifetime = Duration::from_secs(stated.unwrap_or(ASSUMED_LIFETIME_SECONDS).min(365 * 86_400));
            let further =
                |(name, pointer): (&String, &String)| Some((name.clone(), body.pointer(pointer)?.as_str()?.into()));
            return Ok(Tokens {
                access_token: token.to_owned(),
                refresh_token: body.optional("refresh_token"),
                expires_at: Time::now() + lifetime,
                more: self.oauth.more_tokens.iter().filter_map(further).collect(),
                granted: granted(&body, token),
            });
        }
        Err(self.refusal(&peer, &answer, &body))
    }

    fn token_request(&self, url: url::Url, fields: &[(&str, &str)]) -> Result<Outgoing> {
        let mut request = Outgoing { has_credential: true, ..Outgoing::new(Method::POST, url, MAX_ANSWER_BYTES) };
        if self.oauth.grant == Grant::PlainText {
            request.method = Method::GET;
            for (name, template) in self.credential.http.iter().flat_map(|http| &http.headers) {
                if let Ok(value) = self.connection.fill(template) {
                    request.headers.insert(name.parse::<header::HeaderName>()?, value.parse()?);
                }
            }
            return Ok(request);
        }
        let mut form = url::form_urlencoded::Serializer::new(String::new());
        form.extend_pairs(fields.iter().filter(|(_, value)| !value.is_empty()));
        if self.oauth.grant != Grant::JwtBearer {
            form.extend_pairs(
                ["client_id", "client_secret"]
                    .into_iter()
                    .filter_map(|name| Some((name, self.connection.value(name)?))),
            );
        }
        for (name, template) in &self.oauth.params {
            form.append_pair(name, &self.connection.fill(template)?);
        }
        request.body = vec![form.finish().into()];
        request.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"));
        request.headers.insert(header::ACCEPT, HeaderValue::from_static("application/json"));
        Ok(request)
    }

    /// Only the standard's error code is passed on, with the manifest's words: the answer could repeat a secret.
    fn refusal(&self, peer: &str, answer: &Incoming, body: &Value) -> Error {
        let code = body["error"]
            .as_str()
            .filter(|code| code.len() < 40 && code.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_'));
        let is_passing = answer.status.is_server_error() || answer.status == 429;
        let text = String::from_utf8_lossy(&answer.body);
        let advice = self.oauth.errors.iter().filter(|(key, _)| text.contains(*key)).max_by_key(|(key, _)| key.len());
        let message = format!(
            "{peer} refused to issue a token: {}{}",
            code.map_or_else(|| answer.status.to_string(), Into::into),
            advice.map(|(_, advice)| format!(": {advice}")).unwrap_or_default()
        );
        Error::new(if is_passing { ErrorKind::Unreachable } else { ErrorKind::NeedsPerson }, message)
    }
}

/// From the answer's `scope`, or else from the `roles` of a token that is a JWT.
fn granted(body: &Value, token: &str) -> Vec<String> {
    if let Some(scope) = body["scope"].as_str() {
        return scope.split([' ', ',']).filter(|one| !one.is_empty()).map(Into::into).collect();
    }
    let claims = token.split('.').nth(1).and_then(|part| BASE64_URL_SAFE_NO_PAD.decode(part).ok());
    serde_json::from_slice::<Value>(&claims.unwrap_or_default()).unwrap_or_default().texts("roles")
}
