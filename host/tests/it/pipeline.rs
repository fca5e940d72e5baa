use postern::{entities::links::Link, limits::Limits, plugins::Catalogue, sample, tenants};
use postern_store::{Time, sql};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Database, TestApp, TestTenant, checkout, eicar, eventually, mail, mail_with_attachment};

async fn rows(tenant: &TestTenant, route: &str, email: &str, field: &str) -> Vec<Value> {
    let reply = tenant.get(&format!("/sql_queries/import/{route}?email_id={email}")).await.ok();
    reply["rows"].as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

async fn profile(tenant: &TestTenant, email: &str) -> Value {
    tenant.get(&format!("/sql_queries/import/entity/email?entity_id={email}")).await.ok()
}

on_both_databases! {
    async fn a_profile_has_every_header_field_and_a_copy_for_each_mailbox(app: TestApp) {
        let dana = json!({ "name": "Dana Whitfield", "email": "dana@acme.example", "aliases": ["DW@acme.example"] });
        app.acme.post("/directory", dana).await.ok();
        let message = "From: Sam <Sam@acme.example>\nTo: dw@acme.example, dana@acme.example\nCc: Robin <robin@partner.example>\n\
            Bcc: audit@mail.acme.example\nReply-To: desk@acme.example\nSubject: Nul\0 here\nMessage-ID: <One@acme.example>\n\
            Date: Tue, 6 Jan 2026 10:00:00 +0100\n\nHello.\n";
        let id = app.acme.add(message).await;

        let expected = json!({
            "entityId": id, "source": "import", "from": "sam@acme.example", "from_name": "Sam", "subject": "Nul here",
            "cc": [{ "name": "Robin", "address": "robin@partner.example" }], "bcc": [{ "name": "", "address": "audit@mail.acme.example" }],
            "ReplyTo": [{ "name": "", "address": "desk@acme.example" }], "messageId": "One@acme.example", "isQuarantine": false,
            "direction": "outgoing", "outgoing": true, "incoming": false, "encryption_status": "none",
            "sent_at": "2026-01-06T09:00:00Z", "received_at": "2026-01-06T09:00:00Z", "sha256": hex::encode(Sha256::digest(message)),
        });
        let shown = profile(&app.acme, &id).await;
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(&shown[field], value, "{field}");
        }
        let mailboxes = ["dana@acme.example", "robin@partner.example", "audit@mail.acme.example"];
        assert_eq!(rows(&app.acme, "email_recipients", &id, "mailbox").await, mailboxes);
        assert_eq!(rows(&app.acme, "email_recipients", &id, "is_internal").await, [true, false, true]);
        assert_eq!(app.acme.put("/entity_identifier", json!({ "identifier": " <one@ACME.example> " })).await.ok()["entity_id"], id);
    }

    async fn an_attachments_verdict_is_its_emails_and_a_rescan_adds_results(app: TestApp) {
        let id = app.acme.add(mail_with_attachment("Test", "eicar.com", &eicar())).await;
        let first = app.acme.scanned(&id).await;
        assert_eq!((&first["verdict"], &first["results"][0]["entity_name"]), (&json!("malware"), &json!("eicar.com")));
        assert_eq!(rows(&app.acme, "email_attachments", &id, "md5").await, ["44d88612fea8a8f36de82e1278abb02f"]);

        app.acme.post("/entity/rescan_sec", json!({ "entity_id": first["results"][0]["entity_id"] })).await.ok();
        let second = eventually("it is rescanned", async || Some(app.acme.scan_details(&id).await).filter(|details| details["scans"] == 2)).await;
        assert_eq!(second["results"].as_array().unwrap().len(), 2 * first["results"].as_array().unwrap().len());
        assert_eq!(second["results"].as_array().unwrap().last().unwrap()["is_current"], false);
    }

    async fn the_same_message_is_stored_once_in_each_tenant(app: TestApp) {
        let twice = tokio::join!(app.acme.add(mail("Same")), app.acme.add(format!("\u{feff}From a@b Tue Jan 6 10:00:00 2026\n{}", mail("Same"))));
        assert_eq!(twice.0, twice.1);
        let mbox = format!("From a@b Tue Jan  6 10:00:00 2026\n{}\n", mail("Many")).repeat(60);
        let report = app.acme.upload("same.mbox", mbox).await.ok();
        assert_eq!([&report["added"], &report["duplicates"]], [1, 59]);
        assert_ne!(app.globex.add(mail("Same")).await, twice.0);
    }

    async fn a_conversation_joins_replies_that_name_only_their_parent(app: TestApp) {
        let mut ids = Vec::new();
        for (day, id, parent) in [(3, "c", "b"), (1, "a", ""), (2, "b", "a"), (4, "d", "c"), (5, "other", "")] {
            let link = if parent.is_empty() { String::new() } else { format!("In-Reply-To: <{parent}@x>\r\n") };
            ids.push(app.acme.add(format!("Message-ID: <{id}@x>\r\nDate: {day} Jan 2026 10:00 +0000\r\n{link}{}", mail(id))).await);
        }
        for id in &ids[..4] {
            assert_eq!(rows(&app.acme, "email_conversation", id, "subject").await, ["a", "b", "c", "d"]);
        }
    }

    async fn very_long_fields_and_a_future_date_are_stored(app: TestApp) {
        let long: String = (0..400).map(|number| hex::encode(Sha256::digest([number as u8, (number >> 8) as u8]))).collect();
        let id = app.acme.add(format!("From: {long}@x.example\nMessage-ID: <{long}>\nSubject: {long}\nDate: 1 Jan 2999 00:00 +0000\n\n")).await;
        assert!(serde_json::from_value::<Time>(profile(&app.acme, &id).await["received_at"].clone()).unwrap() <= Time::now());
    }
}

#[tokio::test]
async fn a_new_person_in_the_directory_is_protected_at_once_and_only_there() {
    let app = TestApp::start(Database::Sqlite).await;
    let forged = |subject| {
        format!("From: Dana Whitfield <dana@freemail.example>\nTo: sam@acme.example\nSubject: {subject}\n\nHi\n")
    };
    let is_caught = async |tenant: &TestTenant, subject| {
        tenant.scan(forged(subject)).await.to_string().contains("display_name_impersonation")
    };
    assert!(!is_caught(&app.acme, "Before").await);
    app.acme.post("/directory", json!({ "name": "Dana Whitfield", "email": "dana@acme.example" })).await.ok();
    assert!(is_caught(&app.acme, "After").await);
    assert!(!is_caught(&app.globex, "After").await);
}

#[tokio::test]
async fn what_cannot_be_read_is_never_clean() {
    let limits = Limits { max_mime_depth: 2, max_file_mb: 1, ..Limits::default() };
    let app = TestApp::with(Database::Sqlite, Catalogue::built_in_packages().unwrap(), limits).await;
    let nested = "From: a@b.example\nContent-Type: message/rfc822\n\n".repeat(5) + &mail("Deep");
    let encrypted =
        "From: a@b.example\nContent-Type: application/pkcs7-mime; smime-type=enveloped-data\n\nMIAGCSqG".to_owned();
    for (message, status) in [
        (nested, "too_large"),
        (encrypted, "encrypted"),
        (mail_with_attachment("Big", "a.bin", &[0; 1_000_001]), "too_large"),
    ] {
        let details = app.acme.scan(message).await;
        assert_eq!(details["verdict"], "not_scanned");
        assert!(details["results"].as_array().unwrap().iter().any(|result| result["status"] == status), "{details}");
    }
    let without_engines = TestApp::with(Database::Sqlite, Vec::new(), limits).await;
    assert_eq!(without_engines.acme.scan(mail("Alone")).await["results"][0]["status"], "no_engine");
}

#[tokio::test]
async fn an_upload_names_what_it_refuses_and_keeps_the_rest() {
    let limits = Limits { max_recipients: 2, max_email_mb: 1, max_upload_mb: 2, ..Limits::default() };
    let app = TestApp::with(Database::Sqlite, Vec::new(), limits).await;
    let messages = [
        mail("First"),
        "Cc: a@x, b@x\r\n".to_owned() + &mail("Crowded"),
        mail("Large") + &"x".repeat(1_000_001),
        mail("Last"),
    ];
    let mbox: String =
        messages.iter().map(|message| format!("From a@b Tue Jan  6 10:00:00 2026\n{message}\n")).collect();
    let report = app.acme.upload("all.mbox", mbox).await.ok();
    assert_eq!(report["added"], 2);
    assert_eq!(
        report["failures"],
        json!([
            { "name": "all.mbox (message 2)", "reason": "it has more than the limit of 2 recipients" },
            { "name": "all.mbox (message 3)", "reason": "it is larger than the limit of 1 MB for an email" },
        ])
    );
    assert!(app.acme.upload("huge.mbox", vec![0; 2_000_001]).await.refused(413, "too_large").contains("2 MB"));
}

#[tokio::test]
async fn flags_hide_hashes() {
    let app = TestApp::start(Database::Sqlite).await;
    let id = app.acme.add(mail_with_attachment("Notes", "notes.txt", b"notes")).await;
    let mut tenant = app.acme.get("/tenant").await.ok();
    tenant["flags"] = json!({ "md5_storage": false, "sha256_display": false });
    app.acme.put("/tenant", tenant).await.ok();
    for hash in ["md5", "sha256"] {
        assert_eq!(rows(&app.acme, "email_attachments", &id, hash).await, [Value::Null]);
        let page = app
            .acme
            .post("/query/execute", json!({ "query_entity_type": "file", "columns": [{ "db_id": hash }] }))
            .await
            .ok();
        assert_eq!(page["rows"], json!([{ hash: null }]));
    }
}

#[tokio::test]
async fn a_signed_link_shows_one_summary_until_it_expires() {
    let app = TestApp::start(Database::Sqlite).await;
    let id = app.acme.add("Bcc: hidden@acme.example\r\n".to_owned() + &mail("Shared")).await;
    let link =
        app.acme.post(&format!("/entity/email/{id}/link"), json!({})).await.ok()["link"].as_str().unwrap().to_owned();
    let opened = app.visitor.get(&format!("/{link}")).await;
    assert_eq!(opened.ok()["entity"]["subject"], "Shared");
    assert!(!opened.text.contains("hidden@"));

    for at in [0, 45, link.len() - 1] {
        let mut changed = link.clone();
        changed.replace_range(at..=at, if &link[at..=at] == "A" { "B" } else { "A" });
        app.visitor.get(&format!("/{changed}")).await.refused(401, "invalid_link");
    }
    let expired = Link { tenant: app.acme.id, entity: id.parse().unwrap(), expires_at: Time(1) }.sign(&app.node.key);
    app.visitor.get(&format!("/{expired}")).await.refused(410, "link_expired");
}

#[tokio::test]
async fn the_sample_gets_its_verdicts_from_the_engines_and_stays_deleted() {
    let app = TestApp::start(Database::Sqlite).await;
    let expected: toml::Table =
        std::fs::read_to_string(checkout().join("host/samples/expected.toml")).unwrap().parse().unwrap();
    assert_eq!(sample::add_once(&app.node).await.unwrap(), expected.len());

    let db = app.node.store.tenant(tenants::find(&app.node.store.deployment(), sample::NAME).await.unwrap().id);
    let stored =
        sql!("SELECT verdict FROM entities WHERE tenant_id = $tenant AND entity_type = 'email' ORDER BY verdict");
    let mut verdicts: Vec<_> = expected.values().map(|verdict| verdict.as_str().unwrap()).collect();
    verdicts.sort_unstable();
    assert_eq!(db.column::<String>(stored).await.unwrap(), verdicts);
    for table in ["items", "chat_messages", "item_permissions", "file_events", "logins", "oauth_grants", "linked_files"]
    {
        let count = postern_store::Statement::composed(
            format!("SELECT COUNT(*) FROM {table} WHERE tenant_id = $tenant"),
            vec![],
        );
        eventually(table, async || (db.scalar::<i64>(count.clone()).await.unwrap() > 0).then_some(())).await;
    }
    let deliveries = sql!("SELECT DISTINCT state FROM gateway_deliveries WHERE tenant_id = $tenant");
    assert_eq!(db.column::<String>(deliveries).await.unwrap(), ["held"], "nothing of the sample's is sent anywhere");
    let requesters = sql!("SELECT requester FROM restore_requests WHERE tenant_id = $tenant");
    assert_eq!(db.column::<String>(requesters).await.unwrap(), ["marcus.oyelaran@fernhollow.example"]);

    let number = async |text: &'static str| db.column::<i64>(sql!(text)).await.unwrap().pop();
    let tagged = "SELECT done FROM tasks WHERE tenant_id = $tenant AND finished_at IS NOT NULL";
    let malware = verdicts.iter().filter(|verdict| **verdict == "malware").count();
    assert_eq!(eventually("the task ends", async || number(tagged).await).await, malware as i64);
    let reported = "SELECT row_count FROM report_runs WHERE tenant_id = $tenant AND state = 'done'";
    assert!(eventually("the report is written", async || number(reported).await).await > 0);
    assert_eq!(number("SELECT COUNT(*) FROM exceptions WHERE tenant_id = $tenant").await, Some(3));

    let operator = app.operator().await;
    assert_eq!(
        operator.get("/checklist").await.ok(),
        json!({ "real_tenant": "acme", "has_analyst": false, "sample_tenant": "sample" })
    );
    app.member(&app.acme, "analyst").await;
    operator.delete("/tenants/sample").await.ok();
    assert_eq!(sample::add_once(&app.node).await.unwrap(), 0);
    assert_eq!(
        operator.get("/checklist").await.ok(),
        json!({ "real_tenant": "acme", "has_analyst": true, "sample_tenant": null })
    );
}
