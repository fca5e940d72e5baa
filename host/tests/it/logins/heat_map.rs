use std::collections::{BTreeMap, BTreeSet};

use postern::logins::heat_map::Set;
use postern_plugin_sdk::{Change, Party, SignIn, time::DAY};
use postern_store::Time;
use serde_json::{Value, json};

use super::{LEEDS, NOWHERE, SINGAPORE, add, decode, login, places, rows};
use crate::support::{Database, TestApp};

const START: i64 = 1_770_000_000_000;

/// As a connector's page would be stored.
async fn report(app: &TestApp, app_id: &str, logins: Vec<SignIn>) {
    let tenant = app.node.tenant(app.acme.id).await.unwrap();
    let changes = Vec::from_iter(logins.into_iter().map(|login| Change::SignIn(Box::new(login))));
    let mut tx = app.acme.db.begin().await.unwrap();
    postern::activity::store(&mut tx, &tenant, app_id, &changes).await.unwrap();
    tx.commit().await.unwrap();
}

/// Ids repeat, so that some replace earlier ones with another time, outcome or count.
fn random_login(random: &mut fastrand::Rng) -> SignIn {
    SignIn {
        provider_id: random.u32(..250).to_string(),
        at: START + random.i64(0..30) * DAY,
        user: Party { email: format!("user{}@acme.example", random.u32(..6)), ..Party::default() },
        is_success: random.bool(),
        latitude: Some(f64::from(random.u32(..5))),
        longitude: Some(0.0),
        count: Some(random.u32(1..4)),
        ..SignIn::default()
    }
}

on_both_databases! {
    async fn every_set_agrees_with_the_query_service(app: TestApp) {
        let (app, mut random) = (app.without_runner().await, fastrand::Rng::with_seed(8));
        for app_id in ["import", "imap"] {
            report(&app, app_id, (0..400).map(|_| random_login(&mut random)).collect()).await;
        }
        for (first, last, fail) in [(-1, 40, false), (-1, 40, true), (10, 40, false), (7, 19, true), (12, 12, false)] {
            let [from, to] = [first, last].map(|day| Time(START + day * DAY));
            let conditions = json!([
                { "field_id": "source", "operator_id": "is", "values": ["import"] },
                { "field_id": "is_success", "operator_id": "is", "values": [!fail] },
                { "field_id": "at", "operator_id": "between", "values": [from, to] },
            ]);
            let mut expected = BTreeMap::<String, (BTreeSet<String>, i64)>::new();
            for row in rows(&app.acme, "login", &["coordinates", "user", "count"], conditions).await {
                let (users, count) = expected.entry(row[0].as_str().unwrap_or_default().into()).or_default();
                users.insert(row[1].as_str().unwrap().into());
                *count += row[2].as_i64().unwrap();
            }
            let query = format!("module=import&fail={fail}&from={from}&to={to}");
            let found = places(&app.acme, &query).await;
            assert!(!found.is_empty() && found.len() == expected.len(), "{query}");
            for row in found {
                let coordinates = row["coordinates"].as_str().unwrap();
                let (users, count) = &expected[coordinates];
                assert_eq!(json!([row["users"], row["count"]]), json!([users.len(), count]), "{query}");
                let behind = app.acme.get(&format!("/logins/users?{query}&coordinates={coordinates}")).await.ok();
                let (listed, outcome) = (behind["rows"].as_array().unwrap(), if fail { "failed" } else { "successful" });
                assert_eq!(&BTreeSet::from_iter(listed.iter().map(|user| user["user"].as_str().unwrap().to_owned())), users);
                assert_eq!(listed.iter().map(|user| user[outcome].as_i64().unwrap()).sum::<i64>(), *count);
            }
        }
        assert!(places(&app.globex, "module=import").await.is_empty());
        app.operator().await.delete("/tenants/acme").await.ok();
    }

    async fn two_tenants_that_ask_the_same_get_their_own(app: TestApp) {
        for (tenant, place, city) in [(&app.acme, LEEDS, "Leeds"), (&app.globex, SINGAPORE, "Singapore")] {
            add(tenant, &[login("02T08:00", "dana", "success", place)]).await;
            assert_eq!(places(tenant, "module=import&fail=false").await[0]["city"], city);
        }
    }

    async fn a_count_keeps_its_time_stamp_until_a_login_arrives(app: TestApp) {
        let acme = &app.acme;
        let logins = [("dana", "success", LEEDS), ("lee", "success", LEEDS), ("lee", "success", NOWHERE), ("sam", "failure", SINGAPORE)];
        add(acme, &logins.map(|(user, result, place)| login("02T08:00", user, result, place))).await;
        let first = acme.get("/get_cache_query?module=import&fail=false").await.ok();
        assert_eq!(decode(&first), [
            json!({ "city": "Leeds", "region": null, "country": "GB", "lat": 53.8, "lon": -1.55, "users": 2, "count": 2, "coordinates": "53.8,-1.55" }),
            json!({ "city": null, "region": null, "country": null, "lat": null, "lon": null, "users": 1, "count": 1, "coordinates": "" }),
        ]);
        let failed = acme.get("/get_cache_query?module=import&fail=true&from=2026-03-02&to=2026-03-02").await.ok();
        assert_eq!(json!([first["failed"], first["total_rows"], failed["failed"], failed["total_rows"]]), json!([false, 2, true, 1]));
        assert_eq!(acme.get("/get_cache_query?module=import&fail=false").await.ok(), first);
        add(acme, &[login("03T08:00", "dana", "success", LEEDS)]).await;
        assert_eq!(places(acme, "module=import&fail=false").await[0]["count"], 3);

        acme.get("/get_cache_query?module=imprt").await.refused(404, "not_found");
        acme.get("/get_cache_query?module=import&from=yesterday").await.refused(422, "invalid_period");
        acme.get("/get_cache_query?module=import&from=2026-03-02&to=2026-03-01").await.refused(422, "invalid_period");
    }
}

#[tokio::test]
async fn a_page_has_5000_rows() {
    let app = TestApp::start(Database::Sqlite).await.without_runner().await;
    let at_own_place = |number: u32| SignIn {
        provider_id: number.to_string(),
        at: START + i64::from(number) * 1000,
        is_success: true,
        latitude: Some(f64::from(number) / 100.0),
        longitude: Some(1.0),
        ..SignIn::default()
    };
    report(&app, "import", (0..5002).map(at_own_place).collect()).await;
    let mut seen = BTreeSet::new();
    for (page, length) in [(0, 5000), (1, 2), (2, 0)] {
        let reply = app.acme.get(&format!("/get_cache_query?module=import&page={page}")).await.ok();
        assert_eq!((&reply["total_rows"], decode(&reply).len()), (&Value::from(5002), length));
        seen.extend(decode(&reply).iter().map(|row| row["lat"].to_string()));
    }
    assert_eq!(seen.len(), 5002);
}

#[tokio::test]
async fn a_count_is_kept_for_five_minutes() {
    let app = TestApp::start(Database::Sqlite).await.without_runner().await;
    let set = Set { app_id: "import".into(), is_failed: false, period: (i64::MIN, i64::MAX) };
    for (asked, counted) in [(0, 0), (299_999, 0), (300_000, 300_000)] {
        let page = app.node.heat_maps.page(&app.acme.db, set.clone(), 0, Time(START + asked)).await.unwrap();
        assert_eq!(json!(page)["time_stamp"], json!(Time(START + counted)), "after {asked} ms");
    }
}
