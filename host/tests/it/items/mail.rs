//! What a connector can say of mail beyond bringing it in.

use serde_json::{Value, json};

use crate::support::{TestTenant, drive::Drive, eicar, eventually};

fn deliver(drive: &Drive, id: &str, headers: &str, body: &str) {
    let text = format!(
        "{headers}From: robin@partner.example\r\nTo: dana@acme.example\r\nSubject: {id}\r\nMessage-ID: <{id}@partner.example>\r\n\r\n{body}\r\n"
    );
    drive.report(json!({ "email": { "provider_id": id, "content": { "text": text }, "folder_name": "Inbox" } }));
}

async fn first_email(acme: &TestTenant) -> String {
    acme.table("email", &["subject", "entity_id"]).await[0][1].as_str().unwrap().to_owned()
}

async fn worst_label(acme: &TestTenant, id: &str) -> Value {
    acme.get(&format!("/apps/sec_entities?entity_id={id}")).await.ok()["tools"][0]["verdict_label"].clone()
}

with_a_drive! {
    async fn a_later_verdict_only_worsens_and_outlasts_a_rescan(app, drive) {
        let acme = &app.acme;
        let marked = "Received: from out.partner.example (192.0.2.1) by mx.mirror.example; Mon, 5 Jan 2026 09:00:00 +0000\r\n\
                      X-Forefront-Antispam-Report: CAT:SPM;SFV:SPM;SCL:5;\r\n";
        deliver(&drive, "a", marked, "Hello.");
        acme.catch_up().await;
        let id = first_email(acme).await;
        assert_eq!(worst_label(acme, &id).await, "Spam");

        for result in ["clean", "phsh", "bulk"] {
            drive.report(json!({ "later_result": {
                "message_id": "<a@partner.example>", "sender": "Robin@partner.example", "recipient": "dana@acme.example",
                "tool": "ms_defender", "result": result, "findings": [],
            } }));
        }
        acme.catch_up().await;
        assert_eq!(worst_label(acme, &id).await, "Phishing (Post - Delivery)");
        assert_eq!(acme.table("event", &["event_type"]).await, json!([["phishing"]]));
        assert!(acme.get(&format!("/emails/{id}/timeline")).await.text.contains(r#""actor_kind":"provider""#));
        acme.post("/entity/rescan_sec", json!({ "entity_id": id })).await.ok();
        eventually("it is rescanned", async || (acme.scan_details(&id).await["scans"] == 2).then_some(())).await;
        assert_eq!(acme.scan_details(&id).await["verdict"], "phishing");
    }

    async fn a_harmful_file_behind_a_link_counts_while_the_flag_is_on(app, drive) {
        let acme = &app.acme;
        drive.put_file("tool.com", &String::from_utf8(eicar()).unwrap(), &[]);
        deliver(&drive, "a", "", "See https://drive.acme.example/tool.com and https://drive.acme.example/missing");
        acme.catch_up().await;
        let id = first_email(acme).await;
        assert_eq!(acme.scan_details(&id).await["verdict"], "malware");
        let files = acme.get(&format!("/emails/{id}/linked_files")).await.ok();
        assert_eq!((&files["total_rows"], &files["rows"][0]["title"]), (&json!(1), &json!("tool.com")));

        let mut config = acme.get("/tenant").await.ok();
        config["flags"]["features"]["files_behind_links"] = false.into();
        acme.put("/tenant", config).await.ok();
        deliver(&drive, "b", "", "See https://drive.acme.example/tool.com");
        acme.catch_up().await;
        assert_ne!(acme.table("email", &["subject", "verdict"]).await[1][1], "malware");
    }

    async fn a_copy_follows_its_moves_and_its_deletion(app, drive) {
        let acme = &app.acme;
        deliver(&drive, "a", "", "Hello.");
        drive.report(json!({ "email_update": { "provider_id": "a", "folder_name": "Archive" } }));
        acme.catch_up().await;
        let id = first_email(acme).await;
        let copy = async || acme.get(&format!("/sql_queries/mirror/email_recipients?email_id={id}")).await.ok()["rows"][0].clone();
        assert_eq!(copy().await["folder_name"], "Archive");
        drive.report(json!({ "removed": { "kind": "email", "provider_id": "a" } }));
        acme.catch_up().await;
        assert_eq!(copy().await["state"], "gone");
    }
}
