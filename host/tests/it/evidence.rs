//! The routes that start from one scanned email: its evidence, and the exceptions that can be made from it.

use serde_json::{Value, json};

use crate::support::{Database, TestApp, TestTenant, eicar, eventually, mail, mail_with_attachment};

const EICAR_SHA256: &str = "275a021bbfb6489e54d471899f7db9d1663fc695ec2fe2a2c4538aabf651fd0f";

async fn verdict_after_rescan(tenant: &TestTenant, id: &str) -> Value {
    let scans = tenant.scanned(id).await["scans"].clone();
    tenant.post("/entity/rescan_sec", json!({ "entity_id": id })).await.ok();
    let rescanned = async || Some(tenant.scan_details(id).await).filter(|details| details["scans"] != scans);
    eventually("it is rescanned", rescanned).await["verdict"].take()
}

#[tokio::test]
async fn an_email_shows_its_evidence_and_its_attachment_is_allowed_by_either_route() {
    let app = TestApp::start(Database::Sqlite).await;
    let message = mail_with_attachment("Tool", "eicar.com", &eicar()).replace("the file", "https://partner.example/a");
    let mut emails = Vec::new();
    for tenant in [&app.acme, &app.globex] {
        let id = tenant.add(&message).await;
        assert_eq!(tenant.scanned(&id).await["verdict"], "malware");
        emails.push(id);
    }
    let (acme, id) = (&app.acme, &emails[0]);
    let about = async |route: &str| acme.get(&format!("/{route}?entity_id={id}")).await.ok();

    let widgets = about("sp_findings/get_sp_widget_list").await;
    assert_eq!(json!([widgets["widgets"][0]["tool"], widgets["link_count"]]), json!(["checkpoint2", 1]));
    assert_eq!(about("sp_findings/get_sp_link_bulk").await["links"][0]["url"], "https://partner.example/a");
    assert_eq!(about("sql_queries/common/ap_avanan_debug_links").await["rows"][0]["url"], "https://partner.example/a");
    let file = about("sp_findings/get_sp_attachments_preview").await["attachments"][0]["file"].take();
    assert_eq!([&file["title"], &file["sha1"]], ["eicar.com", "3395856ce81f2b7382dee72602f798b642f14140"]);
    assert!(file["attachedTo"].to_string().contains(id));
    let indications =
        acme.post("/sp_findings/get_sp_attachments_indications", json!({ "entity_ids": [id] })).await.ok();
    assert_eq!(indications["findings"][0]["code"], "eicar_test_file");

    let files = json!([{ "entity_type": "file", "entity_id": file["entityId"], "sec_type": "checkpoint2" }]);
    acme.post("/sectool_exception", json!({ "files": files })).await.ok();
    assert_eq!(verdict_after_rescan(acme, id).await, "clean");
    assert_eq!(verdict_after_rescan(&app.globex, &emails[1]).await, "malware");

    let typed = json!({
        "sec_entity_type": "checkpoint2", "exception_type": "hash", "exception_str": EICAR_SHA256.to_uppercase(),
        "created_by_email": "lee@globex.example",
    });
    app.globex.post("/external_sectool/exception", typed).await.ok();
    assert_eq!(verdict_after_rescan(&app.globex, &emails[1]).await, "clean");
    let saved = app.globex.get("/tools/checkpoint2/exceptions").await.ok()["exceptions"][0].take();
    assert_eq!([&saved["exception_str"], &saved["comment"]], [EICAR_SHA256, "For lee@globex.example"]);
}

#[tokio::test]
async fn the_forms_are_filled_from_an_email_which_an_analyst_can_call_phishing() {
    let app = TestApp::start(Database::Sqlite).await;
    let (acme, id) = (&app.acme, app.acme.add(mail("Prices")).await);
    acme.scanned(&id).await;
    for (route, list) in [("exception", "allow-list"), ("blacklist", "block-list")] {
        let form = acme.get(&format!("/ap_avanan/{route}/options/email/{id}")).await.ok();
        let filled = [&form["draft"]["list"], &form["values"]["sender"], &form["date_received"]];
        assert_eq!(filled, [list, "robin@partner.example", "6M"]);
    }
    let choices = acme.post("/ap_avanan/combo_options", json!({})).await.ok();
    assert_eq!(choices["variants"], json!(["with_or_without_link", "with_link", "without_link"]));
    assert_eq!(json!([choices["verdicts"][0], choices["sender_domains"]]), json!(["phishing", ["partner.example"]]));

    let correction = json!({ "classification": "spm", "phishing": true, "entities": [id] });
    acme.post("/ap_avanan/emails_classification", correction).await.ok();
    assert_eq!(acme.scan_details(&id).await["verdict"], "phishing");
}
