use serde_json::json;

use super::{each, phishing, text};
use crate::support::{Database, TestApp, eventually, mail_with_attachment};

#[tokio::test]
async fn content_and_events_show_only_with_their_own_permissions() {
    let app = TestApp::start(Database::Sqlite).await;
    let acme = &app.acme;
    let email = acme.add(phishing("dana")).await;
    let first_event = async || acme.get("/events").await.ok()["rows"][0]["event"]["id"].as_str().map(str::to_owned);
    let event = eventually("it has an event", first_event).await;
    let others = ["entities.read", "events.read", "exceptions.read", "exceptions.manage", "queries.export"];
    let (narrow, analyst) = (app.scoped_token(json!(others)).await, app.member(acme, "analyst").await);

    // Each of these quotes the link, or has evidence, for someone who may read content.
    for path in [
        format!("/sql_queries/common/scan_details?entity_id={email}"),
        format!("/sp_findings/get_sp_findings?entity_id={email}"),
        format!("/sql_queries/common/sectool_exceptions_status?entity_id={email}"),
        format!("/troubleshooting?entity_id={email}"),
        format!("/events/{event}/blocks"),
    ] {
        let (shown, withheld) = (analyst.get(&path).await.ok().to_string(), narrow.get(&path).await.ok().to_string());
        let has_content = |answer: &str| answer.contains("open-sesame") || answer.contains(r#""evidence":{""#);
        assert!(
            has_content(&shown) && !has_content(&withheld) && withheld.contains("paypa1.com"),
            "{path}: {shown} {withheld}"
        );
    }
    let links = json!({ "query_entity_type": "email", "columns": [{ "db_id": "links" }] });
    assert!(analyst.post("/query/execute", links.clone()).await.text.contains("open-sesame"));
    let rule = json!({ "exception_type": "rule", "exception_payload": { "rule": { "link": "paypa1.com/login" } } });
    let release = json!({ "entity_ids": [email], "entity_type": "email", "data": { "name": "release_and_allow" } });
    for (path, body, missing) in [
        ("/query/execute", &links, "content.read"),
        ("/query/adhoc/export-results", &links, "content.read"),
        ("/ap_avanan/exception_search", &rule, "content.read"),
        ("/manual_actions", &release, "entities.quarantine"),
    ] {
        assert!(narrow.post(path, body.clone()).await.refused(403, "forbidden").contains(missing), "{path}");
    }
    // Asking again for the same part is the same reading.
    let read = acme.get("/audit?action=content.").await.ok()["entries"].take();
    assert_eq!(each(&read, "action"), ["content.searched", "content.read", "content.read"]);
    assert_eq!(json!([read[1]["details"]["part"], read[2]["details"]["part"]]), json!(["links", "evidence"]));
    assert_eq!(each(&read, "actor"), ["analyst@acme.example"; 3]);

    acme.post("/events/triage", json!({ "event_ids": [event], "note": "Seen before" })).await.ok();
    let mail_only = app.scoped_token(json!(["entities.read"])).await;
    for (client, sees_events) in [(&narrow, true), (&mail_only, false)] {
        let open = &client.get("/apps/statistics").await.ok()["apps"]["import"]["open_events"];
        assert_eq!(*open, if sees_events { json!({ "phishing": 1 }) } else { json!({}) });
        assert_eq!(client.get(&format!("/emails/{email}/timeline")).await.text.contains("Seen before"), sees_events);
    }
    let details = app.scoped_token(json!(["events.read"])).await.get(&format!("/events/{event}")).await.ok();
    assert_eq!((text(&details["event"]["id"]), &details["campaign"]["variants"]), (event.as_str(), &json!([])));

    // A set-up link in stored mail is kept nowhere else, and dies when a message that has it is downloaded.
    let secret = acme.setup_url.split_once('#').unwrap().1;
    let letter = phishing("first").replace(super::LINK, &format!("https://paypa1.com/setup#{secret}"));
    let letter = format!("{letter}<p>Or https://portal.example/setup#{secret}</p>\r\n");
    let (stored, forward) =
        (acme.add(&letter).await, acme.add(mail_with_attachment("Fwd", "a.eml", letter.as_bytes())).await);
    let links = format!("/sp_findings/get_sp_link_bulk?entity_id={stored}");
    for shown in [acme.scanned(&stored).await, acme.scanned(&forward).await, acme.get(&links).await.ok()] {
        assert!(!shown.to_string().contains(secret), "{shown}");
    }
    assert!(acme.get(&links).await.text.contains("/setup#hidden"));
    for (field, value) in [("body", secret), ("links", secret), ("body", "portal.example/setup#hidden")] {
        let test = json!({ "field_id": field, "operator_id": "contains", "values": [value] });
        let query = json!({ "query_entity_type": "email", "condition": { "operator": "and", "conditions": [test] } });
        let found = acme.post("/query/execute", query).await.ok().to_string();
        assert_eq!(found.contains(&stored), value != secret, "{field}: {found}");
    }
    app.visitor.post("/auth/invitation", json!({ "token": secret })).await.ok();
    acme.get(&format!("/sec_match_file/email/{forward}?confirm=true")).await.ok();
    app.visitor.post("/auth/invitation", json!({ "token": secret })).await.refused(404, "invalid_invitation");
}
