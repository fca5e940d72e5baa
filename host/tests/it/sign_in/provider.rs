//! An identity provider that says whatever a test wants: the code that it is sent is the ID token that it answers with.

use std::collections::HashMap;

use axum::{
    Form, Json, Router,
    http::{HeaderMap, StatusCode},
    routing::{get, post},
};
use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD},
};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use postern_store::Time;
use ring::{
    rand::SystemRandom,
    signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair},
};
use serde_json::{Value, json};

use crate::support::{Client, Reply, serve};

pub const SECRET: &str = "the-client-secret";
/// Published beside the real key.
pub const SHARED_KEY: &[u8] = b"known to everybody";

pub struct Provider {
    pub issuer: String,
    key: EncodingKey,
}

/// A browser that has been sent to the provider.
pub struct Visit {
    pub browser: Client,
    pub asked: HashMap<String, String>,
}

/// A private key, and its public half as a JWK.
pub fn new_key() -> (EncodingKey, Value) {
    let (algorithm, random) = (&ECDSA_P256_SHA256_FIXED_SIGNING, SystemRandom::new());
    let private = EcdsaKeyPair::generate_pkcs8(algorithm, &random).unwrap();
    let pair = EcdsaKeyPair::from_pkcs8(algorithm, private.as_ref(), &random).unwrap();
    let [x, y] = [1..33, 33..65].map(|half| BASE64_URL_SAFE_NO_PAD.encode(&pair.public_key().as_ref()[half]));
    (EncodingKey::from_ec_der(private.as_ref()), json!({ "kty": "EC", "crv": "P-256", "x": x, "y": y }))
}

async fn discovery(headers: HeaderMap) -> Json<Value> {
    let issuer = format!("http://{}", headers["host"].to_str().unwrap());
    let at = |path: &str| format!("{issuer}/{path}");
    Json(
        json!({ "issuer": issuer, "authorization_endpoint": at("auth"), "token_endpoint": at("token"), "jwks_uri": at("keys") }),
    )
}

async fn token(headers: HeaderMap, Form(form): Form<HashMap<String, String>>) -> (StatusCode, Json<Value>) {
    if headers["authorization"] != format!("Basic {}", BASE64_STANDARD.encode(format!("postern:{SECRET}"))) {
        (StatusCode::UNAUTHORIZED, Json(json!({ "error": "invalid_client" })))
    } else if form["code"].contains('.') {
        (StatusCode::OK, Json(json!({ "id_token": form["code"] })))
    } else {
        (StatusCode::BAD_REQUEST, Json(json!({ "error": "invalid_grant" })))
    }
}

impl Provider {
    pub async fn start() -> Self {
        let (key, public) = new_key();
        let keys = json!({ "keys": [{ "kty": "oct", "k": BASE64_STANDARD.encode(SHARED_KEY) }, public] });
        let router = Router::new()
            .route("/.well-known/openid-configuration", get(discovery))
            .route("/keys", get(move || std::future::ready(Json(keys.clone()))))
            .route("/token", post(token));
        Self { issuer: serve(router).await, key }
    }

    /// The body for `PUT /sign-in-settings/provider`.
    pub fn settings(&self, changes: Value) -> Value {
        let settings = json!({
            "issuer": self.issuer, "client_id": "postern", "client_secret": SECRET, "trusts_unmarked_email": false,
            "domains": ["acme.example", "globex.example", "host.example"],
        });
        changed(settings, changes)
    }

    pub fn claims(&self, visit: &Visit, email: &str, changes: Value) -> Value {
        let claims = json!({
            "iss": self.issuer, "aud": "postern", "sub": email, "exp": Time::now().0 / 1000 + 3600,
            "nonce": visit.asked["nonce"], "email": email, "email_verified": true, "name": "Named by the provider",
        });
        changed(claims, changes)
    }

    pub fn sign(&self, claims: &Value) -> String {
        jsonwebtoken::encode(&Header::new(Algorithm::ES256), claims, &self.key).unwrap()
    }

    /// The whole way into acme. The error is the code that the sign-in page is sent.
    pub async fn sign_in(&self, visitor: &Client, email: &str, changes: Value) -> Result<Client, String> {
        let visit = Visit::begin(visitor).await;
        visit.return_with(&self.sign(&self.claims(&visit, email, changes))).await
    }
}

impl Visit {
    pub async fn begin(visitor: &Client) -> Self {
        let form = json!({ "organisation": "anyone@acme.example", "next": "//elsewhere.example" });
        let reply = visitor.post("/auth/sso", form).await;
        let url = url::Url::parse(reply.ok()["authorize_url"].as_str().unwrap()).unwrap();
        Self { browser: with_cookie(visitor, &reply), asked: url.query_pairs().into_owned().collect() }
    }

    pub async fn return_with(&self, id_token: &str) -> Result<Client, String> {
        let path = self.asked["redirect_uri"].split_once("/api/v1").unwrap().1;
        let reply = self.browser.get(&format!("{path}?state={}&code={id_token}", self.asked["state"])).await;
        assert_eq!(reply.status, 303, "{}", reply.text);
        if let Some(code) = reply.header("location").strip_prefix("/sso?error=") {
            return Err(code.to_owned());
        }
        assert_eq!(reply.header("location"), "/t/acme");
        let browser = with_cookie(&self.browser, &reply);
        let session = browser.get("/auth/session").await.ok();
        Ok(browser.with_header("x-csrf-token", session["csrf_token"].as_str().unwrap()))
    }
}

fn with_cookie(client: &Client, reply: &Reply) -> Client {
    client.with_header("cookie", reply.header("set-cookie").split(';').next().unwrap())
}

/// A null removes the field.
fn changed(mut whole: Value, changes: Value) -> Value {
    let fields = whole.as_object_mut().unwrap();
    fields.extend(changes.as_object().unwrap().clone());
    fields.retain(|_, value| !value.is_null());
    whole
}
