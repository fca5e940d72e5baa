use postern::{limits::Limits, plugins::Catalogue};
use serde_json::{Value, json};

use super::{LEEDS, NOWHERE, SINGAPORE, add, event_titles, login, rows};
use crate::support::{Database, TestApp, TestTenant, plugins};

fn success(time: &str, user: &str, place: &str) -> String {
    login(time, user, "success", place)
}

fn journey(user: &str, second_place: &str) -> [String; 2] {
    [success("20T08:10", user, LEEDS), success("20T08:40", user, second_place)]
}

async fn except(tenant: &TestTenant, kind: &str, value: &str, expires_at: Option<&str>) {
    let exception = json!({ "exception_type": kind, "exception_str": value, "expires_at": expires_at });
    tenant.post("/tools/anomaly_detection/exceptions", exception).await.ok();
}

async fn only_event(tenant: &TestTenant) -> Value {
    let ids = rows(tenant, "event", &["entity_id"], json!([])).await;
    assert_eq!(ids.len(), 1, "{:?}", event_titles(tenant).await);
    tenant.get(&format!("/events/{}", ids[0][0].as_str().unwrap())).await.ok()
}

on_both_databases! {
    async fn leeds_and_singapore_are_one_event_in_either_order(app: TestApp) {
        let [leeds, singapore] = journey("dana", SINGAPORE);
        for (tenant, logins) in [(&app.acme, [&leeds, &singapore]), (&app.globex, [&singapore, &leeds])] {
            for login in logins {
                add(tenant, std::slice::from_ref(login)).await;
            }
            // Nor does the way back, or a login in between, make a second.
            let details = only_event(tenant).await;
            add(tenant, &[success("20T08:20", "dana", LEEDS), success("20T09:00", "dana", LEEDS)]).await;
            assert_eq!(only_event(tenant).await["anomaly"], details["anomaly"]);

            let (event, evidence) = (&details["event"], &details["anomaly"]["finding"]["evidence"]);
            assert_eq!(json!([event["event_type"], event["severity"], event["party"]]), json!(["anomaly", 4, "dana@acme.example"]));
            assert_eq!(json!([evidence["logins"][0]["city"], evidence["logins"][1]["city"]]), json!(["Leeds", "Singapore"]));
            // By the spherical law of cosines, it is 10,894 km.
            assert_eq!(json!([evidence["distance_km"], evidence["minutes"]]), json!([10_894, 30]));
            assert!((21_786..=21_788).contains(&evidence["speed_kmh"].as_i64().unwrap()));
            let cited = json!([{ "field_id": "entity_id", "operator_id": "in", "values": details["anomaly"]["login_ids"] }]);
            assert_eq!(rows(tenant, "login", &["city"], cited).await, [json!(["Leeds"]), json!(["Singapore"])]);
        }
    }

    async fn what_has_an_explanation_raises_nothing(app: TestApp) {
        let acme = &app.acme;
        except(acme, "network", "198.51.100.77/25", None).await;
        except(acme, "country", "jp", None).await;
        except(acme, "user", "Pilot@acme.example", None).await;
        except(acme, "user", "late@acme.example", Some("2026-01-01T00:00:00Z")).await;
        let elsewhere = "198.51.100.200,Singapore,SG,1.29,103.85";
        let journeys = [
            journey("vpn", SINGAPORE),
            journey("same", "192.0.2.1,Singapore,SG,1.29,103.85"),
            journey("unlocated", NOWHERE),
            journey("tokyo", "203.0.113.9,Tokyo,JP,35.68,139.69"),
            journey("pilot", elsewhere),
            journey("late", elsewhere),
            [success("20T08:10", "failed", LEEDS), login("20T08:40", "failed", "failure", elsewhere)],
            [success("20T08:10", "flight", LEEDS), success("20T23:10", "flight", elsewhere)],
            journey("habit", elsewhere),
            [success("01T08:00", "habit", LEEDS), success("03T08:00", "habit", elsewhere)],
        ];
        add(acme, &journeys.concat()).await;
        assert_eq!(event_titles(acme).await, ["Impossible travel by late"]);
        let exceptions = acme.get("/tools/anomaly_detection/exceptions").await.ok()["exceptions"].clone();
        let hits = exceptions.as_array().unwrap().iter().map(|one| json!([one["exception_str"], one["hits"]]));
        assert_eq!(Value::from_iter(hits), json!([["late@acme.example", 0], ["pilot@acme.example", 2], ["JP", 1], ["198.51.100.0/25", 1]]));
        for (kind, value) in [("network", "the office"), ("country", "Japan")] {
            let exception = json!({ "exception_type": kind, "exception_str": value });
            acme.post("/tools/anomaly_detection/exceptions", exception).await.refused(422, "invalid_value");
        }
    }

    async fn a_first_country_reopens_as_a_journey(app: TestApp) {
        let (acme, [leeds, singapore]) = (&app.acme, journey("dana", SINGAPORE));
        add(acme, &[success("01T08:00", "dana", LEEDS), singapore]).await;
        let event = only_event(acme).await["event"].clone();
        assert_eq!(json!([event["title"], event["severity"]]), json!(["First login from SG by dana@acme.example", 2]));
        acme.post("/events/triage", json!({ "event_ids": [event["id"]], "state": "dismissed" })).await.ok();
        add(acme, &[leeds, success("23T08:00", "dana", SINGAPORE)]).await;
        let event = only_event(acme).await["event"].clone();
        assert_eq!(json!([event["title"], event["severity"], event["state"]]), json!(["Impossible travel by dana@acme.example", 4, "new"]));
    }

    async fn runs_of_failures_are_found_across_imports(app: TestApp) {
        let failure = |minute: u32, user: &str, place| login(&format!("20T08:{minute:02}"), user, "failure", place);
        for minute in (0..7).rev() {
            add(&app.acme, &[failure(minute, &format!("user{minute}"), NOWHERE)]).await;
        }
        let spray = only_event(&app.acme).await;
        assert_eq!(spray["event"]["summary"], "7 failed attempts on 7 accounts in 6 minutes, from 203.0.113.1.");
        add(&app.acme, &[success("20T09:30", "dana", NOWHERE)]).await;
        let breach = only_event(&app.acme).await;
        assert_eq!(json!([spray["event"]["severity"], breach["event"]["severity"]]), json!([3, 4]));
        assert_eq!(breach["anomaly"]["finding"]["evidence"]["signed_in"], json!(["dana@acme.example"]));

        add(&app.globex, &[success("20T08:30", "dana", SINGAPORE)]).await;
        add(&app.globex, &Vec::from_iter((20..26).map(|minute| failure(minute, "dana", SINGAPORE)))).await;
        let guessed = only_event(&app.globex).await;
        assert_eq!(guessed["event"]["summary"], "Signed in from Singapore, SG after 6 failed attempts in 10 minutes.");
    }
}

#[tokio::test]
async fn an_engine_that_traps_is_logged_and_holds_up_no_other() {
    let manifest = r#"
        id = "broken"
        version = "1.0.0"
        host_api = "^1"
        label = "Broken"
        description = "Traps."
        categories = []
        exports = ["judge_activity"]
        tools = [{ id = "broken", label = "Broken", entity_types = ["login"] }]
    "#;
    let module =
        r#"(module (func (export "postern_api_1")) (func (export "postern_judge_activity") (result i32) unreachable))"#;
    let mut packages = Catalogue::built_in_packages().unwrap();
    packages.push(plugins::package(manifest, wat::parse_str(module).unwrap()));
    let app = TestApp::with(Database::Sqlite, packages, Limits::default()).await;
    add(&app.acme, &journey("dana", SINGAPORE)).await;
    assert_eq!(event_titles(&app.acme).await, ["Impossible travel by dana"]);
    assert!(app.acme.get("/apps/broken/log").await.text.contains("Broken will be shown some logins again"));
    let retries =
        postern_store::sql!("SELECT COUNT(*) FROM jobs WHERE tenant_id = $tenant AND kind = 'rejudge_activity'");
    assert_eq!(app.acme.db.scalar::<i64>(retries).await.unwrap(), 1);
}
