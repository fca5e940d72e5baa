//! Callers in acme with chosen permissions.

use serde_json::{Value, json};

use super::{Client, Reply, TestApp};

impl TestApp {
    /// `name@acme.example`, signed in.
    pub async fn member_named(&self, name: &str, role_id: &str) -> Client {
        let invitation = json!({ "email": format!("{name}@acme.example"), "role_id": role_id });
        self.accept(self.acme.post("/invitations", invitation).await.ok()["setup_url"].as_str().unwrap()).await
    }

    /// Gives its id.
    pub async fn role(&self, name: &str, permissions: &[&str]) -> String {
        let role = self.acme.post("/roles", json!({ "role_name": name, "permissions": permissions })).await;
        role.ok()["role_id"].as_str().unwrap().to_owned()
    }

    pub async fn scoped_token(&self, scopes: Value) -> Client {
        self.bearer(&self.acme.post("/tokens", json!({ "name": "Scoped", "role_id": "admin", "scopes": scopes })).await)
    }

    /// With the token that `issued` shows.
    pub fn bearer(&self, issued: &Reply) -> Client {
        self.visitor.with_header("authorization", &format!("Bearer {}", issued.ok()["token"].as_str().unwrap()))
    }
}
