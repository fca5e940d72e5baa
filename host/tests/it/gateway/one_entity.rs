//! One message, as the gateway and a connector each see it.

use postern::{
    ingest::{self, Arrival, Delivery},
    scan::Subject,
};
use postern_mail::Content;
use postern_plugin_sdk::Stream;
use postern_store::{Id, jobs::Priority};

use super::*;

const ON_THE_WAY: &str = "Return-Path: <robin@partner.example>\r\nDelivered-To: dana@acme.example\r\n";

impl Scene {
    /// Stores it as a connector's sync does, and gives the email's id.
    async fn find_in(&self, mailbox: &str, message: impl AsRef<[u8]>) -> String {
        let (node, owner) = (&self.app.node, json!({ "name": "", "addresses": [mailbox] }));
        let stream: Stream = serde_json::from_value(json!({ "id": mailbox, "label": "", "owner": owner })).unwrap();
        let subject = Subject::parse("", Content::Email(message.as_ref().to_vec().into()), &node.limits);
        let email =
            serde_json::from_value(json!({ "provider_id": "1", "content": { "handle": 0, "size": 0 } })).unwrap();
        let arrival = Arrival {
            app_id: "imap",
            delivery: Some(Delivery { connection: Id(1), stream: &stream, email: &email }),
            folder_name: Some("INBOX"),
            received_at: None,
            priority: Priority::Live,
            subject: &subject,
        };
        ingest::store(node, &node.tenant(self.id).await.unwrap(), arrival).await.unwrap().id.to_string()
    }
}

on_both_databases! {
    async fn a_connectors_find_joins_the_gateways_copy(app: TestApp) {
        let scene = Scene::around(app).await;
        let email = scene.submit(&[DANA, "team@acme.example"], letter("Plan")).await;
        scene.drained().await;
        let before = scene.recipients_of(&email).await.remove(0);
        let tagged = letter("Plan").replace("Subject: ", "Subject: [EXTERNAL] ");
        assert_eq!(scene.find_in(DANA, format!("{ON_THE_WAY}{tagged}")).await, email);
        let encoded = letter("Plan").replace("\r\n\r\nHello.", "\r\nContent-Transfer-Encoding: base64\r\n\r\nSGVsbG8uDQo=");
        for _ in 0..2 {
            assert_eq!(scene.find_in(SAM, &encoded).await, email);
        }
        let copies = scene.recipients_of(&email).await;
        let folders: Vec<_> = copies.iter().map(|copy| copy["folder_name"].as_str()).collect();
        assert_eq!(folders, [Some("INBOX"), Some("INBOX"), None]);
        assert_eq!((&copies[0]["copy_id"], scene.email_count().await), (&before["copy_id"], 1));
    }

    async fn the_gateway_joins_what_a_connector_saw_first_and_still_delivers(app: TestApp) {
        let scene = Scene::around(app).await;
        let email = scene.find_in(SAM, format!("{ON_THE_WAY}{}", letter("Plan").replace("Subject: ", "Subject: [Ext] "))).await;
        scene.scanned(&email).await;
        assert_eq!(scene.submit(&[DANA], letter("Plan")).await, email);
        let relayed = scene.relayed().await.remove(0).bytes;
        assert!(relayed.ends_with(letter("Plan").as_bytes()) && !String::from_utf8_lossy(&relayed).contains("Delivered-To"));
        assert_eq!(scene.find_in(DANA, relayed).await, email);
        assert_eq!(scene.recipients_of(&email).await.len(), 2);
    }
}

#[tokio::test]
async fn another_message_under_the_same_headers_is_another_entity() {
    let scene = Scene::start().await;
    let email = scene.submit(&[DANA], letter("Plan")).await;
    let relayed = String::from_utf8(scene.relayed().await.remove(0).bytes).unwrap();
    for (original, forged) in [
        ("Hello.", "Pay me."),
        ("Robin Ash", "The Boss"),
        ("Subject: Plan", "Subject: Urgent Plan"),
        ("Subject: Plan", "Subject: [call 555 0100] Plan"),
        ("Subject: Plan", "Reply-To: thief@other.example\r\nSubject: Plan"),
        ("Subject: Plan", "Content-Type: text/html\r\nSubject: Plan"),
    ] {
        assert_ne!(scene.find_in(DANA, relayed.replace(original, forged)).await, email, "{forged}");
    }
    assert_ne!(scene.find_in(DANA, letter("Plan").replace("<Plan@", "<other@")).await, email);
    assert_eq!(scene.find_in(DANA, relayed).await, email);
}

#[tokio::test]
async fn mail_without_a_message_id_is_told_apart_by_its_trace() {
    let scene = Scene::start().await;
    for _ in 0..2 {
        let email = scene.submit(&[DANA], crate::support::mail("Nightly")).await;
        let relayed = scene.relayed().await.pop().unwrap().bytes;
        assert_eq!(
            scene.find_in(DANA, [&b"Message-ID: <added@next.example>\r\n"[..], &relayed[..]].concat()).await,
            email
        );
    }
    assert_eq!(scene.email_count().await, 2);
}

#[tokio::test]
async fn a_journal_copy_is_the_same_entity_too() {
    let scene = Scene::start().await;
    let journal = scene.post("/gateway/journal", json!({})).await.ok()["journal_address"].as_str().unwrap().to_owned();
    let email = scene.submit(&[journal.as_str()], letter("Plan")).await;
    scene.scanned(&email).await;
    assert_eq!(scene.submit(&[DANA], letter("Plan")).await, email);
    let relayed = scene.relayed().await.remove(0).bytes;
    assert_eq!(scene.submit(&[journal.as_str()], &relayed).await, email);
    assert_eq!(scene.find_in(DANA, relayed).await, email);
    assert_eq!(scene.recipients_of(&email).await.len(), 1);
}
