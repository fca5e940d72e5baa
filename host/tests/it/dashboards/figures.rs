use postern::{audit::Actor, dashboards::tallies, tenants};
use postern_store::{Id, Time, sql};
use serde_json::{Value, json};

use super::{databases, letter};
use crate::{
    items,
    support::{Database, TestApp, TestTenant, eicar, mail_with_attachment},
};

const ROBIN: &str = "robin@partner.example";
const MARCH: &str = "from=2025-03-25&to=2025-03-31&time_zone=Europe/Paris";

fn at(time: &str) -> Time {
    serde_json::from_value(time.into()).unwrap()
}

fn figures(value: &Value) -> Vec<&Value> {
    match value {
        Value::Object(fields) if fields.contains_key("query") => vec![value],
        Value::Object(fields) => fields.values().flat_map(figures).collect(),
        Value::Array(items) => items.iter().flat_map(figures).collect(),
        _ => Vec::new(),
    }
}

fn counts(figures: &Value) -> Value {
    figures.as_array().unwrap().iter().map(|figure| json!([figure["id"], figure["count"]])).collect()
}

/// The dashboard, once the query service has agreed with each of its figures.
async fn checked(tenant: &TestTenant, parameters: &str) -> Value {
    let dashboard = tenant.get(&format!("/dashboard?{parameters}")).await.ok();
    for figure in figures(&dashboard) {
        assert_eq!(tenant.rows_counted(&figure["query"]).await, figure["count"], "{figure}");
    }
    dashboard
}

/// Mail at both edges of the period, across a change of the clocks.
async fn add_march_mail(acme: &TestTenant) -> Vec<String> {
    let mut ids = Vec::new();
    for (to, time, classification) in [
        ("dana@acme.example", "2025-03-24T22:59:59Z", Some("phishing")),
        ("dana@acme.example", "2025-03-24T23:00:00Z", None),
        ("dana@acme.example, kim@acme.example, al@else.example", "2025-03-27T10:00:00Z", Some("phishing")),
        ("Dana@acme.example", "2025-03-30T21:59:59Z", Some("phishing")),
        ("kim@acme.example", "2025-03-30T22:00:00Z", Some("spam")),
        ("kim@acme.example", "2025-03-31T22:00:00Z", None),
    ] {
        ids.push(acme.add_judged(letter(ROBIN, to, time, at(time)), classification).await);
    }
    ids
}

#[tokio::test]
async fn every_figure_is_what_its_query_counts() {
    for database in databases() {
        let (app, drive) = items::start(database, Default::default()).await;
        let acme = &app.acme;
        let ids = add_march_mail(acme).await;
        app.globex.add_judged(letter(ROBIN, "al@globex.example", "Theirs", at("2025-03-27T10:00:00Z")), None).await;
        // The second report of a login replaces the first.
        for (id, day, is_success) in [("a", 26, true), ("b", 10, true), ("b", 27, false), ("c", 27, true)] {
            let time = at(&format!("2025-03-{day}T12:00:00Z")).0;
            let user = json!({ "email": "dana@acme.example" });
            drive.report(
                json!({ "sign_in": { "provider_id": id, "at": time, "user": user, "is_success": is_success } }),
            );
        }
        drive.put_file("notes.txt", "Buy tea.", &[]);
        drive.edit("notes.txt", "updated_at", at("2023-11-20T12:00:00Z").0.into());
        drive.hint("file", "notes.txt", false);
        drive.add_message("hello", "Hello.");
        acme.catch_up().await;
        acme.scan(mail_with_attachment("Test file", "test.com", &eicar())).await;

        let march = checked(acme, MARCH).await;
        let mail = &march["trends"][0];
        assert_eq!(counts(&mail["outcomes"]), json!([["phishing", 2], ["spam", 1], ["clean", 1]]));
        assert_eq!([&mail["flagged"]["count"], &mail["previous_flagged"]["count"]], [2, 1]);
        let days: Value = mail["steps"].as_array().unwrap().iter().map(|step| counts(&step["outcomes"])).collect();
        assert_eq!(days, json!([[["clean", 1]], [], [["phishing", 1]], [], [], [["phishing", 1]], [["spam", 1]]]));
        assert_eq!(counts(&march["targets"]), json!([["dana@acme.example", 2], ["kim@acme.example", 1]]));
        assert_eq!(counts(&march["senders"]), json!([["partner.example", 2]]));
        let logins = march["trends"].as_array().unwrap().last().unwrap();
        assert_eq!(counts(&logins["outcomes"]), json!([["failed", 1], ["succeeded", 2]]));

        let recent = checked(acme, "").await;
        assert_eq!(counts(&recent["trends"][0]["outcomes"]), json!([["malware", 1]]));
        assert_eq!(recent["events"]["open_by_severity"][0]["label"], "Critical");
        let own = checked(acme, "saas_id=mirror&from=2023-11-01&to=2025-03-31").await;
        let covered = own["coverage"].as_array().unwrap().iter().map(|row| row["scanned"]["count"].as_i64().unwrap());
        assert_eq!((covered.sum::<i64>(), counts(&own["targets"])), (2, json!([])));
        for (parameters, step) in [
            ("from=2025-03-30&to=2025-03-30&time_zone=Europe/Paris", "hour"),
            ("from=2025-01-01&to=2025-12-31&time_zone=Asia/Kolkata", "week"),
        ] {
            assert_eq!(checked(acme, parameters).await["period"]["step"], step);
        }

        acme.db
            .execute(sql!("DELETE FROM entities WHERE tenant_id = $tenant AND id = $1", ids[2].parse::<Id>().unwrap()))
            .await
            .unwrap();
        let held =
            "UPDATE email_copies SET is_quarantine = TRUE WHERE tenant_id = $tenant AND mailbox = 'kim@acme.example'";
        acme.db.execute(sql!(held)).await.unwrap();
        tallies::merge(&acme.db).await.unwrap();
        let unmerged = sql!("SELECT COUNT(*) FROM tallies WHERE tenant_id = $tenant AND writer <> 0");
        assert_eq!(acme.db.scalar::<i64>(unmerged).await.unwrap(), 0);
        let after = checked(acme, MARCH).await;
        assert_eq!([&after["trends"][0]["total"]["count"], &after["quarantined"]["count"]], [3, 1]);
        for (saas_id, held) in [("import", 1), ("mirror", 0)] {
            assert_eq!(checked(acme, &format!("{MARCH}&saas_id={saas_id}")).await["quarantined"]["count"], held);
        }
        let statistics = acme.get("/apps/statistics").await.ok();
        assert_eq!(statistics["apps"]["import"]["entities"], json!({ "email": 6 }));
        assert_eq!(statistics["apps"]["mirror"]["entities"]["login"], 3);
        assert_eq!(statistics["apps"]["mirror"]["file_exposures"], json!({ "private": 1 }));

        let all = tenants::list(&app.node.store.deployment()).await.unwrap();
        tenants::delete(&app.node, &Actor::system(), all.iter().find(|one| one.id == acme.id).unwrap(), true)
            .await
            .unwrap();
        assert_eq!(counts(&checked(&app.globex, MARCH).await["trends"][0]["outcomes"]), json!([["clean", 1]]));
    }
}

#[tokio::test]
async fn targets_and_senders_follow_a_late_copy_and_a_changed_verdict() {
    for database in databases() {
        let app = TestApp::start(database).await;
        let (acme, mail) = (&app.acme, letter(ROBIN, "dana@acme.example", "Pay", at("2025-03-27T10:00:00Z")));
        let id: Id = acme.add_judged(mail, Some("phishing")).await.parse().unwrap();
        let late = "INSERT INTO email_copies (tenant_id, email_id, id, recipient, recipient_fold, mailbox, name, field, is_internal, is_quarantine)
                    VALUES ($tenant, $1, $2, $3, $3, $3, '', 'to', $4, FALSE)";
        for (mailbox, is_internal) in [("kim@acme.example", true), ("al@else.example", false)] {
            acme.db.execute(sql!(late, id, Id::generate(), mailbox, is_internal)).await.unwrap();
        }
        let all = json!([[["dana@acme.example", 1], ["kim@acme.example", 1]], [["partner.example", 1]]]);
        for (verdict, expected) in [("malware", &all), ("spam", &json!([[], []])), ("suspicious", &all)] {
            let judge = "UPDATE entities SET verdict = $2 WHERE tenant_id = $tenant AND id = $1";
            acme.db.execute(sql!(judge, id, verdict)).await.unwrap();
            let march = checked(acme, MARCH).await;
            assert_eq!(&json!([counts(&march["targets"]), counts(&march["senders"])]), expected, "{verdict}");
        }
    }
}

#[tokio::test]
async fn two_open_transactions_on_postgresql_count_in_the_same_hour() {
    let Some(database) = Database::postgres() else { return };
    let app = TestApp::start(database).await;
    let (acme, time) = (&app.acme, at("2025-03-27T10:00:00Z"));
    let mut open = Vec::new();
    for subject in ["One", "Two"] {
        let id = acme.add_judged(letter(ROBIN, "dana@acme.example", subject, time), None).await;
        let mut tx = acme.db.begin().await.unwrap();
        tx.execute(sql!(
            "UPDATE entities SET verdict = 'spam' WHERE tenant_id = $tenant AND id = $1",
            id.parse::<Id>().unwrap()
        ))
        .await
        .unwrap();
        open.push(tx);
    }
    // With one row for the hour, the second update and this would each wait for ever.
    tallies::merge(&acme.db).await.unwrap();
    for tx in open {
        tx.commit().await.unwrap();
    }
    assert_eq!(counts(&checked(acme, MARCH).await["trends"][0]["outcomes"]), json!([["spam", 2]]));
}

#[tokio::test]
async fn a_bad_period_is_refused_with_its_cause() {
    let app = TestApp::with(Database::Sqlite, Vec::new(), Default::default()).await;
    for (parameters, cause) in [
        ("from=31/01/2026", "is not a day"),
        ("from=2026-02-30", "is not a day"),
        ("to=9999-12-31", "is not a day"),
        ("from=2026-02-02&to=2026-02-01", "before the first"),
        ("from=2020-01-01&to=2026-01-01", "731 days"),
        ("time_zone=Mars/Olympus", "no time zone"),
    ] {
        let detail = app.acme.get(&format!("/dashboard?{parameters}")).await.refused(422, "invalid_period");
        assert!(detail.contains(cause), "{detail}");
    }
}
