use postern::limits::Limits;
use postern_store::sql;
use serde_json::json;

use super::{DANA, Inline, assert_has};
use crate::support::{Database, TestApp, eventually, mail, plugins::probe};

/// With an engine that crashes on the subject "trap".
async fn with_choice(not_scanned: &str) -> Inline {
    let mut packages = postern::plugins::Catalogue::built_in_packages().unwrap();
    packages.retain(|package| package.manifest.id == "anti-phishing");
    packages.push(probe());
    let acme = Inline::around(TestApp::with(Database::Sqlite, packages, Limits::default()).await).await;
    acme.add_policy("smtp_gateway", json!({ "not_scanned": not_scanned })).await;
    acme
}

impl Inline {
    /// Lets the wait before the next try pass.
    async fn retry_now(&self, email: &str) {
        let before = self.scan_details(email).await["scans"].clone();
        let text = "UPDATE jobs SET run_at = 0 WHERE tenant_id = $tenant AND kind = 'policy_retry' AND attempts = 0";
        assert_eq!(self.db.execute(sql!(text)).await.unwrap(), 1);
        eventually("it is scanned again", async || (self.scan_details(email).await["scans"] != before).then_some(()))
            .await;
    }
}

#[tokio::test]
async fn deliver_says_in_a_header_that_it_was_not_scanned() {
    let relayed = with_choice("deliver").await.pass(&mail("trap")).await.unwrap();
    assert!(relayed.contains("X-Postern-Not-Scanned: yes\r\n"), "{relayed}");
}

#[tokio::test]
async fn hold_lets_go_once_a_scan_finishes() {
    let acme = with_choice("hold").await;
    let email = acme.submit(&[DANA], &mail("trap")).await;
    acme.scan_again(&email).await;
    assert!(acme.relayed(&email).await.is_empty());
    acme.post("/apps/probe/disable", json!({})).await.ok();
    acme.scan_again(&email).await;
    assert_eq!(acme.relayed(&email).await.len(), 1);
    assert_has(&acme.copies_of(&email).await[0], json!({ "state": "restored", "restored_by": "system" }));
}

#[tokio::test]
async fn retry_delivers_when_a_later_scan_finishes() {
    let acme = with_choice("retry").await;
    let email = acme.submit(&[DANA], &mail("trap")).await;
    assert_has(&acme.copies_of(&email).await[0], json!({ "delivery": "waiting", "is_quarantine": false }));
    acme.post("/apps/probe/disable", json!({})).await.ok();
    acme.retry_now(&email).await;
    assert_eq!(acme.relayed(&email).await.len(), 1);
}

#[tokio::test]
async fn retry_holds_after_three_more_scans() {
    let acme = with_choice("retry").await;
    let email = acme.submit(&[DANA], &mail("trap")).await;
    for _ in 0..3 {
        assert_eq!(acme.copies_of(&email).await[0]["delivery"], "waiting");
        acme.retry_now(&email).await;
    }
    assert_has(&acme.copies_of(&email).await[0], json!({ "delivery": "held", "held_for": "not_scanned" }));
    assert_eq!(acme.email_profile(&email).await["event_state"], "new");
    acme.act("restore", &email, json!({})).await;
    assert_eq!(acme.email_profile(&email).await["event_state"], "dismissed");
}
