//! Checks an ID token against the provider's published keys.

use jsonwebtoken::{
    Algorithm, DecodingKey, Validation,
    errors::ErrorKind,
    jwk::{AlgorithmParameters, Jwk, PublicKeyUse},
};
use serde::Deserialize;
use serde_json::Value;

use super::provider::Provider;

/// What a provider says of a person, in an ID token or at its user-info endpoint.
#[derive(Deserialize)]
pub struct Claims {
    pub sub: String,
    pub name: Option<String>,
    pub email: Option<String>,
    email_verified: Option<Value>,
    /// Entra's optional claim that the address is in a domain which the user's directory has verified.
    xms_edov: Option<Value>,
    nonce: Option<String>,
    azp: Option<String>,
}

impl Claims {
    /// `None` if the provider does not say. Some spell the answer as text.
    pub fn is_email_verified(&self) -> Option<bool> {
        let mark = self.email_verified.as_ref().or(self.xms_edov.as_ref())?;
        Some(mark.as_bool() == Some(true) || matches!(mark.as_str(), Some("true" | "1")))
    }
}

/// The public signing keys of a key set. A shared key that is published proves nothing.
pub fn signing_keys(set: &Value) -> Vec<Jwk> {
    let keys = set["keys"].as_array().into_iter().flatten().filter_map(|key| Jwk::deserialize(key).ok());
    keys.filter(|key| {
        !matches!(key.algorithm, AlgorithmParameters::OctetKey(_))
            && key.common.public_key_use != Some(PublicKeyUse::Encryption)
    })
    .collect()
}

/// The error completes the sentence "The ID token …".
pub fn verify(token: &str, keys: &[Jwk], provider: &Provider, nonce: &str) -> Result<Claims, String> {
    let header = jsonwebtoken::decode_header(token).map_err(|_| "is not signed with a known algorithm")?;
    if matches!(header.alg, Algorithm::HS256 | Algorithm::HS384 | Algorithm::HS512) {
        return Err("is signed with a shared secret. Have the provider use RS256 or ES256".into());
    }
    let mut validation = Validation::new(header.alg);
    validation.set_issuer(&[&provider.issuer]);
    validation.set_audience(&[&provider.client_id]);
    validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
    validation.validate_nbf = true;

    let named = keys.iter().filter(|key| header.kid.is_none() || key.common.key_id == header.kid);
    for key in named.filter_map(|key| DecodingKey::from_jwk(key).ok()) {
        let claims = match jsonwebtoken::decode::<Claims>(token, &key, &validation) {
            Ok(decoded) => decoded.claims,
            Err(error) => match error.kind() {
                ErrorKind::InvalidSignature | ErrorKind::InvalidAlgorithm => continue,
                ErrorKind::InvalidIssuer => return Err("is from another issuer".into()),
                ErrorKind::InvalidAudience => return Err("is for another client".into()),
                ErrorKind::ExpiredSignature => return Err("has expired. Compare the two clocks".into()),
                ErrorKind::ImmatureSignature => return Err("is not valid yet. Compare the two clocks".into()),
                _ => return Err(format!("is malformed: {error}")),
            },
        };
        return if claims.azp.as_ref().is_some_and(|party| *party != provider.client_id) {
            Err("is for another client".into())
        } else if claims.nonce.as_deref() != Some(nonce) {
            Err("belongs to another sign-in".into())
        } else if !(1..=255).contains(&claims.sub.len()) || claims.sub.contains(char::is_control) {
            Err("has no usable subject".into())
        } else {
            Ok(claims)
        };
    }
    Err("is not signed with any key that the provider publishes".into())
}
