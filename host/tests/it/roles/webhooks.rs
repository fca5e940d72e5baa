use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::http::{HeaderMap, StatusCode, Uri};
use base64::{Engine, prelude::BASE64_STANDARD};
use postern::{retention, webhooks::deliveries};
use postern_store::{Id, Time, sql};
use ring::hmac;
use serde_json::{Value, json};

use super::{each, phishing, text};
use crate::support::{TestApp, TestTenant, eventually, serve};

const DAY: Duration = Duration::from_hours(24);

#[derive(Default)]
struct Receiver {
    status: StatusCode,
    requests: Vec<(Uri, HeaderMap, String)>,
}

impl Receiver {
    async fn start() -> (String, Arc<Mutex<Self>>) {
        let receiver = Arc::new(Mutex::new(Self::default()));
        let shared = receiver.clone();
        let router = axum::Router::new().fallback(async move |uri: Uri, headers: HeaderMap, body: String| {
            let mut receiver = shared.lock().unwrap();
            receiver.requests.push((uri, headers, body));
            (receiver.status, [("location", "/elsewhere")])
        });
        (serve(router).await, receiver)
    }

    /// The last request's id and payload, if `secret` has signed it.
    fn verified(&self, secret: &Value) -> Option<(String, Value)> {
        let (_, headers, body) = self.requests.last().unwrap();
        let header = |name: &str| headers[name].to_str().unwrap();
        let key = BASE64_STANDARD.decode(text(secret).strip_prefix("whsec_").unwrap()).unwrap();
        let tag = BASE64_STANDARD.decode(header("webhook-signature").strip_prefix("v1,").unwrap()).unwrap();
        let signed = [header("webhook-id"), header("webhook-timestamp"), body.as_str()].join(".");
        hmac::verify(&hmac::Key::new(hmac::HMAC_SHA256, &key), signed.as_bytes(), &tag).ok()?;
        Some((header("webhook-id").to_owned(), serde_json::from_str(body).unwrap()))
    }
}

on_both_databases! {
    async fn events_are_signed_retried_logged_and_resent(app: TestApp) {
        let (acme, (url, receiver)) = (&app.acme, Receiver::start().await);
        let form = json!({ "name": "SIEM", "url": format!("{url}/in"), "authorization": "Splunk hidden-key" });
        acme.post("/webhooks", form.clone()).await.refused(422, "address_denied");
        app.allow_loopback().await;
        for wrong in ["ftp://siem.example/", "https://name:password@siem.example/", "http://siem.example/", "siem"] {
            acme.post("/webhooks", json!({ "name": "SIEM", "url": wrong })).await.refused(422, "invalid_url");
        }
        let made = acme.post("/webhooks", form.clone()).await.ok();
        let (path, secret) = (format!("/webhooks/{}", text(&made["id"])), &made["secret"]);
        let critical = acme.post("/webhooks", json!({ "name": "Pager", "url": url, "min_severity": 5 })).await.ok();
        let foreign = app.globex.post("/webhooks", form.clone()).await.ok();
        for shown in [acme.get("/webhooks").await.text, acme.get("/audit").await.text] {
            assert!(!shown.contains(&text(secret)[6..]) && !shown.contains("hidden-key"));
        }
        let log = async || acme.get(&format!("{path}/deliveries")).await.ok()["deliveries"].take();
        // Brings every retry forward, until the newest delivery has that state.
        let settled = async |topic: &str, state: &str| {
            eventually(state, async || {
                let hurry = "UPDATE jobs SET run_at = 0 WHERE tenant_id = $tenant AND kind = 'webhook' AND attempts = 0";
                acme.db.execute(sql!(hurry)).await.unwrap();
                Some(log().await[0].clone()).filter(|newest| newest["topic"] == topic && newest["state"] == state)
            })
            .await
        };

        let email = acme.add(phishing("dana")).await;
        let created = settled("event.created", "delivered").await;
        let (id, payload) = receiver.lock().unwrap().verified(secret).unwrap();
        let data = &payload["data"];
        assert_eq!(json!([id, payload["tenant"], data["entity_id"], data["event_type"], data["severity"]]), json!([created["id"], "acme", email, "phishing", 4]));
        assert!(["suspended", "open-sesame", "closed for good"].iter().all(|content| !payload.to_string().contains(content)), "{payload}");
        assert_eq!(receiver.lock().unwrap().requests[0].1["authorization"], "Splunk hidden-key");

        receiver.lock().unwrap().status = StatusCode::TEMPORARY_REDIRECT;
        acme.post("/events/triage", json!({ "event_ids": [data["id"]], "state": "dismissed" })).await.ok();
        let failed = settled("event.changed", "failed").await;
        assert_eq!(json!([failed["attempts"], failed["http_status"], failed["payload"]["data"]["state"]]), json!([10, 307, "dismissed"]));
        assert!(receiver.lock().unwrap().requests.iter().all(|(uri, ..)| uri.path() == "/in"));
        assert!(acme.get("/webhooks").await.ok()["webhooks"][0]["failing_since"].is_string());
        assert_eq!(each(&acme.get("/notifications").await.ok()["notifications"], "kind"), ["webhook", "event"]);
        let tested = acme.post(&format!("{path}/test"), Value::Null).await.ok();
        assert!(tested["state"] == "failed" && text(&tested["error"]).contains("redirects are not followed"));
        acme.db.execute(sql!("DELETE FROM webhook_deliveries WHERE tenant_id = $tenant AND topic = 'test'")).await.unwrap();

        receiver.lock().unwrap().status = StatusCode::NO_CONTENT;
        let replaced = acme.post(&format!("{path}/secret"), Value::Null).await.ok();
        let resend = format!("/webhook-deliveries/{}/resend", text(&failed["id"]));
        acme.post(&resend, Value::Null).await.ok();
        settled("event.changed", "delivered").await;
        assert!(receiver.lock().unwrap().verified(secret).is_none());
        assert_eq!(receiver.lock().unwrap().verified(&replaced["secret"]), Some((text(&failed["id"]).to_owned(), failed["payload"].clone())));
        assert!(acme.get("/webhooks").await.ok()["webhooks"][0]["failing_since"].is_null());

        // The stored header does not follow the webhook to another server.
        let (other_url, other) = Receiver::start().await;
        acme.put(&path, json!({ "name": "SIEM", "url": other_url, "is_enabled": false })).await.ok();
        acme.post(&resend, Value::Null).await.refused(409, "webhook_paused");
        acme.post("/events/triage", json!({ "event_ids": [data["id"]], "state": "new" })).await.ok();
        assert_eq!(acme.post(&format!("{path}/test"), Value::Null).await.ok()["state"], "delivered");
        assert!(!other.lock().unwrap().requests[0].1.contains_key("authorization"));
        assert_eq!(each(&log().await, "topic"), ["test", "event.changed", "event.created"]);
        for (tenant, untold) in [(acme, critical), (&app.globex, foreign)] {
            assert_eq!(tenant.get(&format!("/webhooks/{}/deliveries", text(&untold["id"]))).await.ok()["deliveries"], json!([]));
        }
        deliveries::sweep(&acme.db, Time::now() + DAY * 15).await.unwrap();
        assert_eq!(log().await, json!([]));
    }

    async fn old_deliveries_go_unless_they_are_still_being_tried(app: TestApp) {
        let (acme, now, (url, _)) = (&app.acme, Time::now(), Receiver::start().await);
        app.allow_loopback().await;
        let insert = "INSERT INTO webhook_deliveries (tenant_id, id, webhook_id, topic, event_id, payload, state, created_at)
                      VALUES ($tenant, $1, $2, $3, $4, '{}', $5, $6)";
        for tenant in [acme, &app.globex] {
            let made = tenant.post("/webhooks", json!({ "name": "SIEM", "url": url })).await.ok();
            let webhook: Id = text(&made["id"]).parse().unwrap();
            for (days, topic, state) in [
                (18, "event.created", "delivered"),
                (17, "event.created", "failed"),
                (16, "event.created", "pending"),
                // A crash has cut this one short, and no job tries a test again.
                (15, "test", "pending"),
                (13, "event.changed", "delivered"),
                (2, "event.changed", "failed"),
            ] {
                let (at, event) = (now - DAY * days, (topic != "test").then_some(Id(1)));
                tenant.db.execute(sql!(insert, Id::first_at(at), webhook, topic, event, state, at)).await.unwrap();
            }
        }
        let ages_in_days = async |tenant: &TestTenant| {
            let query = "SELECT ($1 - created_at) / 86400000 FROM webhook_deliveries WHERE tenant_id = $tenant ORDER BY id";
            tenant.db.column::<i64>(sql!(query, now)).await.unwrap()
        };

        deliveries::sweep(&acme.db, now).await.unwrap();
        assert_eq!(ages_in_days(acme).await, [16, 13, 2]);
        acme.put("/retention", json!({ "metadata_days": 7 })).await.ok();
        retention::run(&app.node.store, acme.id, now).await.unwrap();
        assert_eq!(ages_in_days(acme).await, [16, 2]);
        assert_eq!(ages_in_days(&app.globex).await, [18, 17, 16, 15, 13, 2]);
    }
}
