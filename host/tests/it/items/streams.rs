//! Streams that fail, come and go.

use postern::limits::Limits;
use serde_json::{Value, json};

use crate::support::{Database, eventually};

fn labels(connection: &Value) -> Vec<&str> {
    connection["streams"].as_array().unwrap().iter().map(|stream| stream["label"].as_str().unwrap()).collect()
}

with_a_drive! {
    async fn one_bad_item_or_stream_stops_nothing_else(app, drive) {
        let acme = &app.acme;
        drive.world().errors.extend([("bad.txt".into(), "needs_person"), ("locked".into(), "needs_person")]);
        drive.report(json!({ "stream": { "id": "locked", "label": "Locked" } }));
        ["bad.txt", "good.txt"].iter().for_each(|name| drive.add_file(name, "Hello.", &[]));
        let connection = acme.catch_up().await;
        assert_eq!((&connection["health"], &connection["remaining_items"]), (&json!("failing"), &json!(1)));
        assert_eq!((acme.table("file", &["name"]).await, acme.table("event", &["title"]).await), (json!([["good.txt"]]), json!([])));
        let waiting = acme.get("/sql_queries/troubleshoot/web_notifications").await.ok();
        assert_eq!((&waiting["rows"][0]["provider_id"], &waiting["rows"][0]["error"]), (&json!("bad.txt"), &json!("the service says no")));

        drive.world().errors.clear();
        assert_eq!(acme.catch_up().await["health"], "ok");
        eventually("it is fetched after all", async || (acme.table("file", &["name"]).await[1][0] == "good.txt").then_some(())).await;
    }

    async fn a_stream_ends_with_the_one_that_gave_it(app, drive) {
        drive.report(json!({ "stream": { "id": "site", "label": "Site" } }));
        drive.world().feeds.insert("site".into(), vec![json!({ "stream": { "id": "library", "label": "Library" } })]);
        assert_eq!(labels(&app.acme.catch_up().await), ["Library", "Main", "Site"]);
        drive.report(json!({ "begin_listing": "stream" }));
        drive.report(json!({ "end_listing": "stream" }));
        assert_eq!(labels(&app.acme.catch_up().await), ["Main"]);
        drive.report(json!({ "stream": { "id": "site", "label": "Site" } }));
        assert_eq!(labels(&app.acme.catch_up().await), ["Library", "Main", "Site"]);
    }

    async fn an_expired_credential_is_an_event_until_it_is_mended(app, drive) {
        for call in ["sync", "discover"] {
            drive.world().errors.insert(call.into(), "needs_person");
            app.acme.catch_up().await;
            let expected = json!([["connection", "new", "It has stopped until an admin mends it: the service says no."]]);
            assert_eq!(app.acme.table("event", &["event_type", "state", "summary"]).await, expected);
            drive.world().errors.clear();
            app.acme.catch_up().await;
            let is_over = async || (app.acme.table("event", &["state"]).await == json!([["remediated"]])).then_some(());
            eventually("the event ends", is_over).await;
        }
    }
}

#[tokio::test]
async fn a_silent_feed_is_an_event() {
    let (app, _drive) = super::start(Database::Sqlite, Limits { max_silence_seconds: 1, ..Limits::default() }).await;
    let summary = eventually("it is noticed", async || {
        app.acme.catch_up().await;
        app.acme.table("event", &["summary"]).await[0][0].as_str().map(str::to_owned)
    });
    assert!(summary.await.starts_with("It has reported nothing new since"));
}
