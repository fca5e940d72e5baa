//! A portal whose only engine is one adapter, and whose operator permits loopback.

use postern::{limits::Limits, plugins::Catalogue};
use postern_store::sql;
use serde_json::{Value, json};

use crate::support::{Client, Database, Reply, TestApp, eventually, mail_with_attachment};

pub struct Portal {
    pub app: TestApp,
    plugin: &'static str,
    operator: Client,
}

impl Portal {
    pub async fn new(plugin: &'static str) -> Self {
        Self::with(plugin, Limits::default()).await
    }

    pub async fn with(plugin: &'static str, limits: Limits) -> Self {
        let mut packages = Catalogue::built_in_packages().unwrap();
        packages.retain(|package| package.manifest.id == plugin);
        let app = TestApp::with(Database::Sqlite, packages, limits).await;
        let operator = app.operator().await.with_header("x-postern-tenant", app.acme.name);
        let mut deployment = operator.get("/operator/deployment").await.ok();
        deployment["private_addresses"] = json!(["127.0.0.0/8"]);
        operator.put("/operator/deployment", deployment).await.ok();
        Self { app, plugin, operator }
    }

    pub async fn try_enable(&self, client: &Client, form: Value) -> Reply {
        let details = client.get(&format!("/apps/{}", self.plugin)).await.ok();
        let approved: Vec<_> = details["permissions"].as_array().unwrap().iter().map(|one| &one["id"]).collect();
        let request = json!({ "approved_permissions": approved, "connection": form });
        client.post(&format!("/apps/{}/enable", self.plugin), request).await
    }

    pub async fn enable(&self, form: Value) {
        self.try_enable(&self.operator, form).await.ok();
    }

    pub async fn assert_test_fails(&self, form: Value, cause: &str) {
        let detail = self.try_enable(&self.operator, form).await.refused(422, "connection_failed");
        assert!(detail.contains(cause), "{detail}");
    }

    pub async fn add_file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        self.app.acme.add(mail_with_attachment("A file", name, content.as_ref())).await
    }

    pub async fn scan_file(&self, tool: &str, name: &str, content: impl AsRef<[u8]>) -> Value {
        self.finished(tool, &self.add_file(name, content).await).await
    }

    pub async fn scan_mail(&self, tool: &str, message: impl AsRef<[u8]>) -> Value {
        self.finished(tool, &self.app.acme.add(message).await).await
    }

    /// The tool's answer, without waiting out polls and back-offs.
    pub async fn finished(&self, tool: &str, email: &str) -> Value {
        let hurry = "UPDATE jobs SET run_at = 0 WHERE tenant_id = $tenant AND run_at IS NOT NULL AND attempts = 0";
        eventually("the tool has an answer", async || {
            self.app.acme.db.execute(sql!(hurry)).await.unwrap();
            self.results(email)
                .await
                .into_iter()
                .find(|result| result["tool"] == tool && result["status"] == "finished")
        })
        .await
    }

    /// Waits until the email shows as not scanned, and checks why.
    pub async fn assert_not_scanned(&self, email: &str, cause: &str) {
        let failure = eventually("the tool has failed", async || {
            self.results(email).await.into_iter().find(|result| result["verdict"] == "not_scanned")
        })
        .await;
        assert!(failure["reason"].as_str().unwrap().contains(cause), "{failure}");
        assert_eq!(failure["verdict"], "not_scanned");
        assert_eq!(self.app.acme.scanned(email).await["verdict"], "not_scanned");
    }

    pub async fn results(&self, email: &str) -> Vec<Value> {
        let details = self.app.acme.scan_details(email).await;
        let all = details["results"].as_array().unwrap().iter();
        all.filter(|result| result["plugin_id"] == self.plugin && result["is_current"] == true).cloned().collect()
    }
}

/// A result's verdict and the codes of its findings, as in `malware: signature`.
pub fn gist(result: &Value) -> String {
    let codes: Vec<_> =
        result["findings"].as_array().unwrap().iter().map(|one| one["code"].as_str().unwrap()).collect();
    format!("{}: {}", result["verdict"].as_str().unwrap(), codes.join(" ")).trim_end_matches([':', ' ']).to_owned()
}

pub fn evidence(result: &Value) -> &Value {
    &result["findings"][0]["evidence"]
}
