//! The requests to a provider. A tenant chose its address, so each obeys the operator's rule for private addresses.

use std::time::Duration;

use axum::http::{HeaderValue, Method, StatusCode, header};
use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD},
};
use jsonwebtoken::jwk::Jwk;
use postern_plugin_sdk::host::http::encode;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use url::{Url, form_urlencoded};

use super::{
    id_token::{self, Claims},
    provider::Provider,
};
use crate::{
    access::secrets,
    error::{Error, Result},
    node::Node,
    outbound::{allowed::shown, http::Outgoing},
};

const MAX_ANSWER_BYTES: usize = 1 << 20;
const MAX_QUOTED_CHARS: usize = 300;
const TIME_LIMIT: Duration = Duration::from_secs(20);

/// What ties a provider's answer to the request that it answers.
#[derive(Serialize, Deserialize)]
pub struct Challenge {
    pub state: String,
    nonce: String,
    verifier: String,
    redirect_uri: String,
}

impl Challenge {
    pub fn new(redirect_uri: String) -> Self {
        Self { state: secrets::generate(), nonce: secrets::generate(), verifier: secrets::generate(), redirect_uri }
    }
}

pub struct Client<'a> {
    node: &'a Node,
    provider: &'a Provider,
    /// The discovery document.
    metadata: Value,
}

impl<'a> Client<'a> {
    pub async fn discover(node: &'a Node, provider: &'a Provider) -> Result<Self> {
        let place = format!("{}/.well-known/openid-configuration", provider.issuer.trim_end_matches('/'));
        let url = Url::parse(&place).map_err(anyhow::Error::from)?;
        let metadata = read(node, Outgoing::new(Method::GET, url, MAX_ANSWER_BYTES)).await?;
        if metadata["issuer"].as_str() != Some(provider.issuer.as_str()) {
            let named = quoted(&metadata["issuer"]);
            return Err(failed(format!("The provider calls itself \"{named}\". The issuer must be exactly that.")));
        }
        Ok(Self { node, provider, metadata })
    }

    pub fn authorization_url(&self, challenge: &Challenge) -> Result<String> {
        let mut url = self.endpoint("authorization_endpoint")?;
        let hashed_verifier = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&challenge.verifier));
        url.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("scope", "openid email profile"),
            ("client_id", &self.provider.client_id),
            ("redirect_uri", &challenge.redirect_uri),
            ("state", &challenge.state),
            ("nonce", &challenge.nonce),
            ("code_challenge", &hashed_verifier),
            ("code_challenge_method", "S256"),
        ]);
        Ok(url.into())
    }

    pub(super) async fn redeem(&self, secret: &str, challenge: &Challenge, code: &str) -> Result<Claims> {
        let tokens = read(self.node, self.token_request(secret, challenge, code)?).await?;
        let token = tokens["id_token"].as_str().ok_or_else(|| failed("The provider sent no ID token."))?;
        let keys = self.keys().await?;
        let claims = id_token::verify(token, &keys, self.provider, &challenge.nonce)
            .map_err(|cause| failed(format!("The ID token {cause}.")))?;
        // By the standard, the address may be left to the user-info endpoint.
        let is_complete = claims.email.is_some() && claims.is_email_verified().is_some();
        let (false, Ok(url), Some(access_token)) =
            (is_complete, self.endpoint("userinfo_endpoint"), tokens["access_token"].as_str())
        else {
            return Ok(claims);
        };
        let mut request = Outgoing::new(Method::GET, url, MAX_ANSWER_BYTES);
        request.headers.insert(header::AUTHORIZATION, credential(&format!("Bearer {access_token}"))?);
        let answer = match read(self.node, request).await {
            Err(_) if claims.email.is_some() => return Ok(claims),
            answer => answer?,
        };
        match serde_json::from_value::<Claims>(answer) {
            Ok(more) if more.sub == claims.sub => Ok(if more.email.is_some() { more } else { claims }),
            _ => Err(failed("The user info is not about the ID token's subject.")),
        }
    }

    /// Tries all that can be tried without a person. A made-up code shows whether the client itself is refused.
    pub async fn test(&self, secret: &str, challenge: &Challenge) -> Result<()> {
        self.authorization_url(challenge)?;
        self.keys().await?;
        let (status, answer) = send(self.node, self.token_request(secret, challenge, &secrets::generate())?).await?;
        match answer["error"].as_str() {
            Some("invalid_grant") => Ok(()),
            Some("invalid_client" | "unauthorized_client") => {
                Err(failed(format!("The provider refuses the client id or the secret{}.", complaint(&answer))))
            }
            _ => {
                Err(failed(format!("The token endpoint answered a made-up code with {status}{}.", complaint(&answer))))
            }
        }
    }

    /// Read afresh at each sign-in, so a rotated key needs no cache to be emptied.
    async fn keys(&self) -> Result<Vec<Jwk>> {
        let set = read(self.node, Outgoing::new(Method::GET, self.endpoint("jwks_uri")?, MAX_ANSWER_BYTES)).await?;
        let keys = id_token::signing_keys(&set);
        if keys.is_empty() { Err(failed("The provider publishes no public signing key.")) } else { Ok(keys) }
    }

    fn token_request(&self, secret: &str, challenge: &Challenge, code: &str) -> Result<Outgoing> {
        let mut request = Outgoing::new(Method::POST, self.endpoint("token_endpoint")?, MAX_ANSWER_BYTES);
        let (mut form, client_id) = (form_urlencoded::Serializer::new(String::new()), &self.provider.client_id);
        form.extend_pairs([
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", &challenge.redirect_uri),
            ("code_verifier", &challenge.verifier),
        ]);
        let methods = self.metadata["token_endpoint_auth_methods_supported"].as_array();
        if methods.is_none_or(|methods| methods.iter().any(|method| method == "client_secret_basic")) {
            let pair = BASE64_STANDARD.encode(format!("{}:{}", encode(client_id), encode(secret)));
            request.headers.insert(header::AUTHORIZATION, credential(&format!("Basic {pair}"))?);
        } else {
            form.append_pair("client_id", client_id).append_pair("client_secret", secret);
        }
        request.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"));
        request.body.push(form.finish().into());
        Ok(request)
    }

    fn endpoint(&self, name: &str) -> Result<Url> {
        let url = self.metadata[name].as_str().and_then(|url| Url::parse(url).ok());
        let is_safe = |url: &Url| url.scheme() == "https" || url.scheme() == "http" && self.is_plain_http();
        url.filter(is_safe).ok_or_else(|| failed(format!("The provider's discovery document has no {name} with TLS.")))
    }

    fn is_plain_http(&self) -> bool {
        self.provider.issuer.starts_with("http:")
    }
}

async fn read(node: &Node, request: Outgoing) -> Result<Value> {
    let place = format!("{}{}", request.url.origin().ascii_serialization(), request.url.path());
    match send(node, request).await? {
        (status, answer) if !status.is_success() => {
            Err(failed(format!("{place} answered {status}{}.", complaint(&answer))))
        }
        (_, answer) if !answer.is_object() => Err(failed(format!("{place} did not answer in JSON."))),
        (_, answer) => Ok(answer),
    }
}

/// Follows no redirect. Keys need TLS as much as a secret does, so every request counts as holding a credential.
async fn send(node: &Node, mut request: Outgoing) -> Result<(StatusCode, Value)> {
    request.has_credential = true;
    request.headers.insert(header::ACCEPT, HeaderValue::from_static("application/json"));
    let peer = shown(&request.url);
    let answer = tokio::time::timeout(TIME_LIMIT, node.outbound.exchange(request, None))
        .await
        .map_err(|_| failed(format!("{peer} did not answer within {} seconds.", TIME_LIMIT.as_secs())))?
        .map_err(|error| failed(format!("The provider cannot be used: {}.", error.message)))?;
    Ok((answer.status, serde_json::from_slice(&answer.body).unwrap_or_default()))
}

fn credential(text: &str) -> Result<HeaderValue> {
    HeaderValue::from_str(text).map_err(|_| failed("The provider's access token is malformed."))
}

/// An OAuth error in the provider's own words, to end a sentence with.
fn complaint(answer: &Value) -> String {
    let words = format!("{} {}", quoted(&answer["error"]), quoted(&answer["error_description"]));
    if words.trim().is_empty() { String::new() } else { format!(" ({})", words.trim()) }
}

fn quoted(value: &Value) -> String {
    value.as_str().unwrap_or_default().chars().take(MAX_QUOTED_CHARS).collect()
}

pub(super) fn failed(detail: impl std::fmt::Display) -> Error {
    Error::invalid("provider_failed", detail)
}
