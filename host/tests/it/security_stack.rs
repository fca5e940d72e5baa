use postern::{limits::Limits, scan::learn};
use postern_mail::Message;
use postern_store::sql;
use serde_json::{Value, json};

use crate::support::{
    Database, Terminal, TestApp, TestTenant, eicar, eventually, mail, mail_with_attachment,
    plugins::{PROBE_MANIFEST, package, probe_module},
};

async fn summary(tenant: &TestTenant, id: &str, tool: &str) -> Value {
    let stack = tenant.get(&format!("/apps/sec_entities?entity_id={id}")).await.ok();
    let found = stack["tools"].as_array().unwrap().iter().find(|summary| summary["tool"] == tool).unwrap();
    json!([found["status"], found["verdict_label"], found["total"], found["matches"], found["is_safe"]])
}

async fn rescan(tenant: &TestTenant, id: &str) -> Value {
    tenant.post("/entity/rescan_sec", json!({ "entity_id": id })).await.ok();
    eventually("it is rescanned", async || Some(tenant.scan_details(id).await).filter(|details| details["scans"] == 2))
        .await
}

on_both_databases! {
    async fn the_stack_shows_the_worst_with_its_counts_and_marks_a_rescan(app: TestApp) {
        let second = "--b\r\nContent-Type: text/plain; name=notes.txt\r\n\r\nTea\r\n--b--";
        let id = app.acme.add(mail_with_attachment("Two", "eicar.com", &eicar()).replace("--b--", second)).await;
        app.acme.scanned(&id).await;
        assert_eq!(summary(&app.acme, &id, "checkpoint2").await, json!(["found", "Malware", 2, 1, false]));
        rescan(&app.acme, &id).await;
        assert_eq!(summary(&app.acme, &id, "ap_avanan").await, json!(["clean", "Clean (Re-evaluated)", 1, 0, true]));
        let worst = &app.acme.get(&format!("/sp_findings/get_sp_findings?entity_id={id}")).await.ok()["findings"][0];
        assert_eq!([&worst["code"], &worst["entity_name"]], ["eicar_test_file", "eicar.com"]);

        let encrypted = app.acme.scan("From: a@b.example\nContent-Type: application/pkcs7-mime\n\nMIAG").await;
        let id = encrypted["entity_id"].as_str().unwrap();
        assert_eq!(summary(&app.acme, id, "postern").await, json!(["not_scanned", "Not scanned", 0, 0, false]));
        assert_eq!(app.acme.get(&format!("/apps/sec_entities?entity_id={id}&is_attachment=true")).await.ok()["unfinished"][0]["status"], "encrypted");
    }

    async fn a_correction_outlasts_a_rescan_and_is_learned_under_its_last_label(app: TestApp) {
        let id = app.acme.add(mail("Cheap watches")).await;
        app.acme.scanned(&id).await;
        for (classification, is_spam) in [("hspm", true), ("clean", false), ("spm", true)] {
            app.acme.post("/ap_avanan/emails_classification", json!({ "classification": classification, "confident": "very", "entities": [id] })).await.ok();
            let is_learned = async || {
                let waiting: i64 = app.acme.db.scalar(sql!("SELECT COUNT(*) FROM jobs WHERE tenant_id = $tenant")).await.unwrap();
                (waiting == 0).then_some(())
            };
            eventually("the correction is learned", is_learned).await;
            assert_eq!(app.acme.db.column::<bool>(sql!("SELECT is_spam FROM learned WHERE tenant_id = $tenant")).await.unwrap(), [is_spam]);
        }
        let details = rescan(&app.acme, &id).await;
        assert_eq!([&details["verdict"], &details["correction"]["actor"]], ["spam", "First token"]);
        let (tenant, message) = (app.node.tenant(app.acme.id).await.unwrap(), Message::parse(mail("Cheap watches").into(), app.node.limits.mime()));
        assert!(!learn::learn(&app.node, &tenant, &message, true).await.unwrap());
        assert_eq!(app.globex.db.scalar::<i64>(sql!("SELECT COUNT(*) FROM app_state WHERE tenant_id = $tenant")).await.unwrap(), 0);
    }

    async fn a_campaign_is_found_despite_its_greetings_and_links(app: TestApp) {
        let lure = |from: &str, name: &str, subject: &str| format!("From: {from}\nSubject: {subject}\n\nDear {name},\nYour parcel {} waits at https://{name}.example/x for a fee.\n", name.len());
        let id = app.acme.add(lure("a@x.example", "dana", "Parcel")).await;
        for message in [lure("b@x.example", "samuel", "PARCEL"), lure("c@x.example", "kim", "Fee"), "From: a@x.example\nSubject: parcel\n\nLunch?".into(), mail("parcel")] {
            app.acme.add(message).await;
        }
        app.globex.add(lure("a@x.example", "dana", "Parcel")).await;
        for (mode, count) in [("sender", 2), ("subject", 4), ("content", 3)] {
            assert_eq!(app.acme.get(&format!("/similar_email_count/email/{id}?mode={mode}")).await.ok()["count"], count, "{mode}");
        }
    }
}

#[tokio::test]
async fn a_tools_status_follows_its_verdict_and_a_warning_makes_clean_suspicious() {
    for (verdict, subject, expected) in [
        ("clean", "warn", json!(["suspicious", "Clean", 1, 0, false])),
        ("suspicious", "Hello", json!(["suspicious", "Suspicious", 1, 1, false])),
        ("spam", "Hello", json!(["spam", "Spam", 1, 1, false])),
        ("clean", "error", json!(["not_scanned", "Not scanned", 0, 0, false])),
    ] {
        let manifest = PROBE_MANIFEST.replace(r#"fine = "clean""#, &format!("fine = {verdict:?}"));
        let app = TestApp::with(Database::Sqlite, vec![package(&manifest, probe_module())], Limits::default()).await;
        let id = app.acme.add(mail(subject)).await;
        app.acme.scanned(&id).await;
        assert_eq!(summary(&app.acme, &id, "probe").await, expected, "{verdict} for {subject}");
    }
}

#[tokio::test]
async fn each_class_corrects_to_its_verdict_and_error_is_none() {
    let app = TestApp::start(Database::Sqlite).await;
    let id = app.acme.add(mail("Offer")).await;
    app.acme.scanned(&id).await;
    let classify = async |class: &str, phishing: bool| {
        let request =
            json!({ "classification": class, "confident": "not_so_sure", "phishing": phishing, "entities": [id] });
        app.acme.post("/ap_avanan/emails_classification", request).await
    };
    for (class, phishing, verdict) in [
        ("bulk", false, "graymail"),
        ("spm", false, "spam"),
        ("phsh", false, "phishing"),
        ("hspm", false, "spam"),
        ("hphsh", false, "phishing"),
        ("clean", false, "clean"),
        ("spm", true, "phishing"),
        ("malw", true, "malware"),
    ] {
        classify(class, phishing).await.ok();
        assert_eq!(app.acme.scan_details(&id).await["verdict"], verdict, "{class}");
    }
    classify("error", false).await.refused(422, "invalid_request");
}

#[tokio::test]
async fn a_harmful_download_needs_confirming_and_is_audited() {
    let app = TestApp::start(Database::Sqlite).await;
    let details = app.acme.scan(mail_with_attachment("Virus", "=?utf-8?q?a=22=0D=0A/b.com?=", &eicar())).await;
    let path = format!("/sec_match_file/file/{}", details["results"][0]["entity_id"].as_str().unwrap());
    assert_eq!(app.acme.get(&format!("{path}?test_only=true")).await.ok()["needs_confirmation"], true);
    app.acme.get(&path).await.refused(409, "confirmation_needed");
    let download = app.acme.get(&format!("{path}?confirm=true")).await;
    assert_eq!(
        (download.text.as_bytes(), download.header("content-disposition")),
        (&eicar()[..], "attachment; filename*=UTF-8''a____b.com.unsafe")
    );
    assert_eq!(app.acme.get("/audit").await.ok()["entries"][0]["action"], "content.downloaded");
}

#[tokio::test]
async fn what_dlp_found_is_stored_only_masked() {
    let app = TestApp::start(Database::Sqlite).await;
    let details = app
        .acme
        .scan("From: dana@acme.example\nTo: a@b.example\nSubject: Card\n\nCard number: 4539148803436467, expiry 04/29")
        .await;
    assert_eq!(details["verdict"], "dlp");
    let stored = sql!(
        "SELECT findings FROM results WHERE tenant_id = $tenant UNION ALL SELECT facts FROM entity_facts WHERE tenant_id = $tenant"
    );
    assert!(!app.acme.db.column::<String>(stored).await.unwrap().concat().contains("4539148803436467"));
}

#[test]
fn learn_counts_each_message_once() {
    let terminal = Terminal::new(Database::Sqlite);
    terminal.create_tenant("acme");
    for name in ["spam", "ham"] {
        std::fs::write(terminal.folder.path().join(name), mail(name)).unwrap();
    }
    let learn = || terminal.run(&["learn", "--spam", "spam", "--ham", "ham", "--tenant", "acme"]).succeeded();
    assert_eq!(
        [learn(), learn()],
        ["Learned 1 spam and 1 ham for acme.\n", "Learned 0 spam and 0 ham for acme.\nAlready learned: 2.\n"]
    );
    assert_eq!(terminal.run(&["learn", "--tenant", "acme"]).status, 2);
}
