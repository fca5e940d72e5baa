use serde_json::{Value, json};

use super::{LURE_SENDER, lure, phishing, text};
use crate::support::{Database, TestApp, eicar, mail};

fn summarise(rows: &[Value]) -> Value {
    rows.iter().map(|row| json!([row["event"]["event_type"], row["event"]["severity"], row["event_count"]])).collect()
}

on_both_databases! {
    async fn detections_queue_by_campaign_and_can_be_filtered(app: TestApp) {
        let acme = &app.acme;
        for message in [phishing("dana"), phishing("sam"), phishing("lee"), mail("Harmless")] {
            acme.add_scanned(message).await;
        }
        let file = acme.upload("setup.com", eicar()).await.ok()["entities"][0]["entity_id"].take();
        acme.scanned(text(&file)).await;

        let rows = acme.event_rows("").await;
        assert_eq!(summarise(&rows), json!([["malware", 5, 1], ["phishing", 4, 3]]));
        let (virus, campaign) = (&rows[0]["event"], &rows[1]["event"]);
        assert_eq!(json!([virus["entity_type"], virus["entity_id"], virus["title"], virus["state"]]), json!(["file", file, "setup.com", "new"]));
        assert_eq!(campaign["party"], "service@paypa1.com");
        assert_ne!(campaign["summary"], "");
        assert_eq!(acme.event_rows(&format!("campaign={}", text(&campaign["campaign"]))).await.len(), 3);

        for (filter, count) in [
            ("min_severity=5", 1), ("event_type=phishing", 1), ("entity_type=file", 1), ("search=SUSPENDED", 1), ("search=paypa1", 1),
            ("search=%25", 0), ("state=closed", 0), ("state=new&order=newest&days=1", 2), ("assignee=none", 2), ("reported=true", 0), ("page=1", 0),
        ] {
            assert_eq!(acme.event_rows(filter).await.len(), count, "{filter}");
        }
        acme.get("/events?state=solved").await.refused(400, "invalid_request");
        assert!(app.globex.event_rows("state=all").await.is_empty());

        let query = json!({
            "query_entity_type": "event", "columns": [{ "db_id": "title" }],
            "condition": { "operator": "and", "conditions": [{ "field_id": "event_type", "operator_id": "is", "values": ["malware"] }] },
        });
        assert_eq!(acme.post("/query/execute", query).await.ok()["rows"][0]["title"], "setup.com");

        // A severity compares and sorts as a number, and is named for those who read it.
        let config = acme.get("/query/config?query_domain=event").await.ok();
        let severity = config["fields"].as_array().unwrap().iter().find(|field| field["id"] == "severity").unwrap();
        assert_eq!(severity["field_values"][4], json!({ "value": "5", "label": "Critical" }));
        let gravest = |format: &str| json!({
            "query_domain": "event", "query_entity_type": "event", "columns": [{ "db_id": "severity" }], "format": format,
            "condition": { "field_id": "severity", "operator_id": "greater_than", "values": ["4"] },
        });
        assert_eq!(acme.post("/query/adhoc/export-results", gravest("json")).await.ok(), json!([{ "severity": 5 }]));
        let csv = acme.post("/query/adhoc/export-results", gravest("csv")).await.text;
        assert!(csv.ends_with("\"Severity\"\r\n\"Critical\"\r\n"), "{csv}");
    }

    async fn triage_changes_many_events_and_names_its_actor(app: TestApp) {
        let (acme, analyst) = (&app.acme, app.member(&app.acme, "analyst").await);
        let email = acme.add_scanned(phishing("dana")).await;
        acme.add_scanned(phishing("sam")).await;
        let ids = acme.event_rows("").await[0]["event_ids"].take();

        let take = json!({ "event_ids": ids, "state": "in_progress", "assignee": "Analyst@acme.example", "note": "<b>Mine</b>" });
        let changed = analyst.post("/events/triage", take).await.ok()["changed"].take();
        assert_eq!(changed, json!([{ "id": ids[0], "state": "new", "assignee": null }, { "id": ids[1], "state": "new", "assignee": null }]));
        assert_eq!(analyst.get("/events").await.ok()["counts"], json!({ "open": 1, "reported": 0, "mine": 1, "unassigned": 0 }));
        assert_eq!(acme.event_rows("assignee=analyst@acme.example&state=in_progress").await[0]["event_count"], 2);

        let history = acme.event(text(&ids[0])).await["history"].take();
        let steps: Value = history.as_array().unwrap().iter().rev().map(|step| json!([step["action"], step["actor"]])).collect();
        let by_analyst = |action| json!([action, "analyst@acme.example"]);
        assert_eq!(steps, json!([["event.raised", "system"], by_analyst("event.state_changed"), by_analyst("event.assigned"), by_analyst("event.noted")]));
        assert_eq!(history[0]["details"]["note"], "<b>Mine</b>");

        for (change, status, code) in [
            (json!({ "event_ids": ids, "assignee": "stranger@else.example" }), 422, "unknown_assignee"),
            (json!({ "event_ids": ids, "note": "a".repeat(4001) }), 422, "note_too_long"),
            (json!({ "event_ids": vec![&ids[0]; 1001] }), 413, "too_large"),
            (json!({ "event_ids": [ids[0], "7fffffffffffffff"], "state": "dismissed" }), 404, "not_found"),
        ] {
            analyst.post("/events/triage", change).await.refused(status, code);
        }
        assert_eq!(acme.event_rows("").await[0]["event_count"], 2, "a refused request changes nothing");

        analyst.post("/events/triage", json!({ "event_ids": ids, "state": "dismissed" })).await.ok();
        acme.post("/entity/rescan_sec", json!({ "entity_id": email })).await.ok();
        acme.jobs_ended("scan").await;
        assert_eq!(acme.event_rows("state=dismissed").await[0]["event_count"], 2, "the same verdict again reopens nothing");
    }
}

#[tokio::test]
async fn an_event_follows_its_verdict() {
    let app = TestApp::start(Database::Sqlite).await;
    let (acme, email) = (&app.acme, app.acme.add_scanned(mail("Judged by hand")).await);
    for (classification, expected) in [
        ("suspicious", ["suspicious", "new"]),
        ("malware", ["malware", "new"]),
        ("clean", ["malware", "false_positive"]),
    ] {
        acme.post("/common/emails_classification", json!({ "classification": classification, "entities": [email] }))
            .await
            .ok();
        let [row] = acme.event_rows("state=all").await.try_into().unwrap();
        assert_eq!([&row["event"]["event_type"], &row["event"]["state"]], expected, "{classification}");
    }
}

#[tokio::test]
async fn a_campaign_survives_names_and_links_but_does_not_take_in_small_talk() {
    let app = TestApp::start(Database::Sqlite).await.without_runner().await;
    let size = async |messages: Vec<String>| {
        let mut last = String::new();
        for message in messages {
            last = app.acme.add(message).await;
        }
        app.acme.get(&format!("/similar_email_count/email/{last}?mode=content")).await.ok()["count"].take()
    };
    assert_eq!(
        size(vec![lure(LURE_SENDER, "dana"), lure("x7@other.example", "will"), lure(LURE_SENDER, "place")]).await,
        3
    );
    let japanese = |code: &str| {
        format!(
            "From: {code}@a.example\nSubject: 荷物\n\nお荷物をお預かりしています。https://{code}.example/xからご確認ください。\n"
        )
    };
    assert_eq!(size(vec![japanese("ab"), japanese("cd")]).await, 2);
    let chat =
        |from: &str, subject: &str| format!("From: {from}@a.example\nSubject: {subject}\n\nsee the attachment\n");
    assert_eq!(
        size(vec![chat("kim", "Order 1"), chat("kim", "Holiday"), chat("ali", "Order 2"), chat("kim", "Order 3")])
            .await,
        2
    );
}
