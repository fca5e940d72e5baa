//! Ways in beyond a password: mailed links, two-step sign-in and single sign-on.

mod account;
mod provider;
mod sso;

use serde_json::json;

use crate::support::{Client, Reply};

const FIRST: &str = "first@acme.example";

async fn sign_in(client: &Client, email: &str, password: &str, code: &str) -> Reply {
    client.post("/auth/sign-in", json!({ "email": email, "password": password, "code": code })).await
}

fn token_of(link: &str) -> &str {
    link.trim().split_once('#').unwrap().1
}
