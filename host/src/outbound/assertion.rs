//! The signed JWTs that stand in for a secret when a token is asked for (RFC 7523).

use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD},
};
use postern_plugin_sdk::{Error, Fields, Result};
use postern_store::Time;
use ring::signature::{RSA_PKCS1_SHA256, RSA_PSS_SHA256, RsaEncoding, RsaKeyPair};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{access::secrets, connections::Configured};

const LIFETIME_SECONDS: i64 = 600;

/// A service account's, with which it acts as `subject`.
pub fn for_subject(connection: &Configured, audience: &str, scope: &str, subject: Option<&str>) -> Result<String> {
    let (issuer, key) = match connection.value("key_file") {
        Some(text) => {
            let file: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
            file.optional("client_email").zip(file.optional("private_key")).ok_or_else(|| {
                Error::needs_person("the key file is no JSON with a client_email and a private_key; paste all of it")
            })?
        }
        None => (connection.fill("{client_id}")?, connection.fill("{private_key}")?),
    };
    let mut claims = json!({ "iss": issuer, "aud": audience, "scope": scope });
    if let Some(subject) = subject {
        claims["sub"] = subject.into();
    }
    sign(&key, &RSA_PKCS1_SHA256, json!({ "alg": "RS256", "typ": "JWT" }), claims)
}

/// `None` for a client that has a secret and no certificate.
pub fn of_client(connection: &Configured, audience: &str) -> Result<Option<String>> {
    let Some(certificate) = connection.value("client_certificate") else { return Ok(None) };
    let certificate = pem_block(&certificate, "CERTIFICATE")
        .ok_or_else(|| Error::needs_person("the client certificate is no certificate in PEM"))?;
    let (client, thumbprint) = (connection.fill("{client_id}")?, Sha256::digest(certificate));
    let header = json!({ "alg": "PS256", "typ": "JWT", "x5t#S256": BASE64_URL_SAFE_NO_PAD.encode(thumbprint) });
    let claims = json!({
        "iss": client, "sub": client, "aud": audience, "jti": secrets::generate(), "nbf": Time::now().0 / 1000,
    });
    sign(&connection.fill("{private_key}")?, &RSA_PSS_SHA256, header, claims).map(Some)
}

fn sign(pem: &str, padding: &'static dyn RsaEncoding, header: Value, mut claims: Value) -> Result<String> {
    let key = (pem_block(pem, "PRIVATE KEY").and_then(|der| RsaKeyPair::from_pkcs8(&der).ok()))
        .or_else(|| RsaKeyPair::from_der(&pem_block(pem, "RSA PRIVATE KEY")?).ok())
        .ok_or_else(|| Error::needs_person("the private key is no unencrypted RSA key of 2048 bits or more in PEM"))?;
    let now = Time::now().0 / 1000;
    (claims["iat"], claims["exp"]) = (now.into(), (now + LIFETIME_SECONDS).into());
    let signed = [header, claims].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    let mut signature = vec![0; key.public().modulus_len()];
    key.sign(padding, &ring::rand::SystemRandom::new(), signed.as_bytes(), &mut signature).map_err(Error::failed)?;
    Ok(format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature)))
}

/// Also as a one-line field leaves it, with its line breaks dropped, turned into spaces or written as `\n`.
pub fn pem_block(text: &str, label: &str) -> Option<Vec<u8>> {
    let (_, rest) = text.split_once(&format!("-----BEGIN {label}-----"))?;
    let (body, _) = rest.split_once("-----END")?;
    BASE64_STANDARD.decode(body.replace("\\r", "").replace("\\n", "").split_whitespace().collect::<String>()).ok()
}
