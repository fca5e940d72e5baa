//! Mail that the gateway alters: links, attachments, banners and seals.

mod attachments;
mod banners;
mod brand;
mod ciphers;
mod cleaning;
mod integrity;
mod links;

use std::{net::SocketAddr, ops::Deref};

use serde_json::{Value, json};

use crate::support::{
    Client, Database, Reply, TestApp, TestTenant, eventually, gateway, mail_with_attachment,
    smtp_sink::{Received, SmtpSink},
};

const ROBIN: &str = "robin@partner.example";
const DANA: &str = "dana@acme.example";
const SAM: &str = "sam@acme.example";
const PORTAL: &str = "http://127.0.0.1:8080";

/// Acme behind the gateway, under a policy that quarantines only what is harmful or not scanned.
struct Scene {
    app: TestApp,
    smtp: SocketAddr,
    next_hop: SmtpSink,
    browser: Client,
}

fn everything() -> Value {
    let banners =
        ["lookalike_name", "failed_authentication", "payment_request", "reply_to_elsewhere", "first_time_sender"];
    json!({ "rewrites_links": true, "cleans_attachments": true, "asks_for_passwords": true, "banners": banners })
}

fn letter(subject: &str, headers: &str, body: &str) -> String {
    format!(
        "From: Robin Ash <{ROBIN}>\r\nTo: {DANA}\r\nSubject: {subject}\r\nMessage-ID: <{subject}@partner.example>\r\n{headers}\r\n{body}\r\n"
    )
}

impl Scene {
    async fn start(safeguards: Value) -> Self {
        Self::around(TestApp::start(Database::Sqlite).await, safeguards).await
    }

    async fn around(app: TestApp, safeguards: Value) -> Self {
        let (smtp, next_hop) = (app.gateway().await, SmtpSink::start().await);
        app.acme.relay_to(next_hop.address).await;
        let browser =
            app.visitor.with_header("user-agent", "Mozilla/5.0 (X11) Firefox/140.0").with_header("accept", "text/html");
        let scene = Self { app, smtp, next_hop, browser };
        let harmful = json!([{ "type": "verdict", "any_of": ["malware", "phishing"] }]);
        let rules = json!([{ "name": "Harm", "conditions": harmful, "actions": [{ "type": "quarantine" }] }]);
        let policy = json!({ "app_id": "smtp_gateway", "name": "All", "mode": "protect", "rules": rules, "safeguards": safeguards });
        scene.post("/protection/policies", policy).await.ok();
        scene
    }

    async fn change_policy(&self, changes: Value) {
        let mut policy = self.get("/protection/policies").await.ok()["apps"][0]["policies"][0].take();
        policy.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        self.put(&format!("/protection/policies/{}", policy["id"].as_str().unwrap()), policy.clone()).await.ok();
    }

    /// Lets everything through, whatever its verdict.
    async fn lenient(self) -> Self {
        self.change_policy(json!({ "rules": [], "not_scanned": "deliver" })).await;
        self
    }

    async fn settled(&self) {
        eventually("all is done", async || (self.get("/work").await.ok()["waiting"] == 0).then_some(())).await;
    }

    /// Gives the email's id, and what the next hop has got of it.
    async fn send(&self, to: &[&str], message: impl AsRef<[u8]>) -> (String, Vec<Received>) {
        let before = self.next_hop.received().len();
        let email = gateway::send(self.smtp, ROBIN, to, message.as_ref()).await;
        self.settled().await;
        (email, self.next_hop.received().split_off(before))
    }

    async fn pass(&self, message: impl AsRef<[u8]>) -> (String, Received) {
        let (email, mut relayed) = self.send(&[DANA], message).await;
        assert_eq!(relayed.len(), 1, "{}", self.scan_details(&email).await);
        (email, relayed.remove(0))
    }

    async fn profile(&self, email: &str) -> Value {
        self.get(&format!("/entity/email/{email}")).await.ok()
    }

    /// Opens a link from a mail in a browser, or with `form` submits that page.
    async fn open(&self, link: &str, form: Option<&str>) -> Reply {
        let (method, path) = (if form.is_some() { "POST" } else { "GET" }, link.strip_prefix(PORTAL).unwrap());
        let reply =
            self.browser.send(method, path, "application/x-www-form-urlencoded", form.unwrap_or_default().into()).await;
        self.settled().await;
        reply
    }
}

impl Deref for Scene {
    type Target = TestTenant;

    fn deref(&self) -> &TestTenant {
        &self.app.acme
    }
}

/// The attachment as the gateway delivers it, or `None` if that is untouched.
pub async fn cleaned(name: &str, bytes: &[u8]) -> Option<Vec<u8>> {
    let scene = Scene::start(json!({ "cleans_attachments": true })).await.lenient().await;
    let (delivered_as, delivered) =
        scene.pass(mail_with_attachment("Papers", name, bytes)).await.1.attachments().remove(0);
    assert_eq!(delivered_as, name);
    (delivered != bytes).then_some(delivered)
}

/// The verdict of a mail that carries the file, and names that password in its text.
pub async fn verdict_with(name: &str, bytes: &[u8], password: &str) -> String {
    let scene = Scene::start(json!({ "asks_for_passwords": true })).await;
    let message =
        mail_with_attachment("Papers", name, bytes).replace("See the file.", &format!("Password: {password}"));
    let (email, _) = scene.send(&[DANA], message).await;
    let details = scene.scan_details(&email).await;
    let of_file = details["results"].as_array().unwrap().iter().find(|result| result["entity_type"] == "file");
    of_file.unwrap()["verdict"].as_str().unwrap().to_owned()
}
