use std::time::Duration;

use postern::{
    exports::runs,
    jobs::Runner,
    limits::Limits,
    node::Node,
    plugins::{Catalogue, Sandbox},
    schedules,
};
use postern_store::{Time, sql};
use serde_json::{Value, json};

use super::{emails_where, exports::opened, has_readers, open, save, with};
use crate::support::{BINARY, Client, Database, TestApp, TestTenant, eventually, mail};

const HOUR: Duration = Duration::from_secs(3600);
const DAY: Duration = Duration::from_secs(24 * 3600);
const PASSWORD: &str = "sésame, ouvre-toi";

/// Daily, at an hour far from the test's own. Gives the query's id, and its last due time.
pub async fn schedule(client: &Client, label: &str, settings: Value) -> (String, Time) {
    let id = save(client, label, emails_where("subject", "contains", "счёт")).await;
    let time = (Time::now() + HOUR * 12).to_string()[11..16].to_owned();
    let form = with(json!({ "frequency": "daily", "time": time, "email_list": ["cfo@acme.example"] }), settings);
    let stored = client.put(&format!("/query/{id}/schedule"), form).await.ok();
    (id, serde_json::from_value::<Time>(stored["next_run_at"].clone()).unwrap() - DAY)
}

/// Turns the schedule back, so that `due` has just come. Each copy of the job stands for a node that claims it.
pub async fn make_due(tenant: &TestTenant, query: &str, due: Time, copies: usize) {
    let mut tx = tenant.db.begin().await.unwrap();
    for _ in 0..copies {
        schedules::set_next_run(&mut tx, query.parse().unwrap(), due).await.unwrap();
    }
    tx.commit().await.unwrap();
}

/// The history, newest first, once so many runs have ended and their mail has been dealt with.
pub async fn ended_runs(tenant: &TestTenant, count: usize) -> Vec<Value> {
    eventually("the reports have ended", async || {
        let runs = tenant.get("/reports").await.ok()["runs"].as_array().unwrap().clone();
        let has_ended = |run: &Value| {
            run["state"] != "running" && run["mails"].as_array().unwrap().iter().all(|mail| mail["state"] != "queued")
        };
        (runs.len() >= count && runs.iter().all(has_ended)).then_some(runs)
    })
    .await
}

#[tokio::test]
async fn a_scheduled_report_arrives_by_smtp_and_opens_in_every_format() {
    if !has_readers() {
        return;
    }
    let app = TestApp::with(Database::Sqlite, Vec::new(), Limits::default()).await;
    let sink = app.relay().await;
    for subject in ["Счёт 2", "Счёт 1", "Lunch"] {
        app.acme.add(mail(subject)).await;
    }
    let table = json!([["Subject"], ["Счёт 1"], ["Счёт 2"]]);
    let objects = json!([{ "subject": "Счёт 1" }, { "subject": "Счёт 2" }]);
    for (format, expected) in [("csv", table.clone()), ("xlsx", json!([table])), ("json", objects)] {
        for password in ["", PASSWORD] {
            let label = format!("Счета {format} {}", password.len());
            let (id, due) = schedule(&app.acme, &label, json!({ "format": format, "password": password })).await;
            make_due(&app.acme, &id, due, 1).await;
            let received = sink.wait_for(|mail| mail.subject() == format!("Report: {label}")).await;
            assert_eq!(received.to, ["cfo@acme.example"]);
            assert!(received.text().contains("Rows: 2") && !received.text().contains(PASSWORD));
            let [(name, bytes)] = &received.attachments()[..] else { panic!("{label} has no attachment") };
            assert_eq!(open(name, bytes, password).await.as_ref(), Ok(&expected), "{name}");
            if !password.is_empty() {
                assert!(open(name, bytes, "a wrong guess").await.is_err(), "{name}");
            }
        }
    }
    let newest = ended_runs(&app.acme, 6).await.remove(0);
    let download = app.acme.get(&format!("/reports/{}/file", newest["id"].as_str().unwrap())).await;
    assert_eq!(opened(&download, PASSWORD).await[1]["subject"], "Счёт 2");
}

on_both_databases! {
    async fn each_due_time_has_one_run_across_downtime_and_nodes(app: TestApp) {
        let app = app.without_runner().await;
        let (acme, sink) = (&app.acme, app.relay().await);
        let (id, due) = schedule(acme, "Daily", json!({})).await;
        make_due(acme, &id, due - DAY * 2, 4).await;

        let sandbox = Sandbox::new(BINARY.into(), None, Limits::default()).offline(true);
        let catalogue = Catalogue::new(Vec::new(), &Limits::default()).unwrap();
        let other = Node::open(app.data.path(), app.database.url(), catalogue, sandbox).await.unwrap();
        let runners = [app.node.clone(), other].map(|node| Runner::start(node, None));
        ended_runs(acme, 3).await;
        let due_jobs = || sql!("SELECT COUNT(*) FROM jobs WHERE tenant_id = $tenant AND run_at < $1", Time::now() + HOUR);
        eventually("no job is due", async || (acme.db.scalar::<i64>(due_jobs()).await.unwrap() == 0).then_some(())).await;
        for runner in runners {
            runner.stop().await;
        }

        let history: Vec<_> = ended_runs(acme, 3).await.iter().map(|run| json!([run["due_at"], run["state"]])).collect();
        assert_eq!(history, [json!([due, "done"]), json!([due - DAY, "skipped"]), json!([due - DAY * 2, "skipped"])]);
        assert_eq!(sink.received().len(), 1);
        assert_eq!(acme.get("/schedules").await.ok()["schedules"][0]["next_run_at"], json!(due + DAY));
    }

    async fn a_run_has_its_owners_rights_of_that_moment(app: TestApp) {
        let (acme, sink) = (&app.acme, app.relay().await);
        let (id, due) = schedule(&app.member(acme, "analyst").await, "Daily", json!({})).await;
        let member = acme.get("/members").await.ok()["members"][0]["id"].clone();
        acme.put(&format!("/members/{}", member.as_str().unwrap()), json!({ "role_id": "end_user" })).await.ok();
        make_due(acme, &id, due, 1).await;
        let run = ended_runs(acme, 1).await.remove(0);
        assert_eq!((&run["state"], &run["file_size"]), (&json!("failed"), &Value::Null));
        assert!(run["error"].as_str().unwrap().contains("analyst@acme.example, no longer has the permission"));
        assert!(sink.received().is_empty());
    }

    async fn a_password_is_kept_encrypted_and_never_shown(app: TestApp) {
        let acme = &app.acme;
        let (id, _) = schedule(acme, "Daily", json!({ "password": "open sesame" })).await;
        let (path, weekly) = (format!("/query/{id}/schedule"), json!({ "frequency": "weekly", "day": 1, "time": "08:00" }));
        let edited = acme.put(&path, weekly.clone()).await.ok();
        assert_eq!((&edited["has_password"], &edited["text"]), (&json!(true), &json!("Every Monday at 08:00")));
        let stored: Vec<u8> = acme.db.scalar(sql!("SELECT password FROM schedules WHERE tenant_id = $tenant")).await.unwrap();
        assert!(!String::from_utf8_lossy(&stored).contains("sesame"));
        for path in ["/schedules", "/query", "/audit"] {
            assert!(!acme.get(path).await.text.contains("sesame"), "{path}");
        }
        assert_eq!(acme.put(&path, with(weekly, json!({ "password": "" }))).await.ok()["has_password"], false);
        acme.delete(&format!("/query/{id}")).await.ok();
        assert_eq!(acme.get("/schedules").await.ok()["schedules"], json!([]));
    }
}

#[tokio::test]
async fn without_a_relay_a_report_is_kept_for_download_until_it_expires() {
    let app = TestApp::with(Database::Sqlite, Vec::new(), Limits::default()).await;
    let (id, _) = schedule(&app.acme, "Daily", json!({ "format": "json" })).await;
    app.acme.post(&format!("/query/{id}/schedule/run"), Value::Null).await.ok();
    let run = ended_runs(&app.acme, 1).await.remove(0);
    assert!(run["mails"][0]["error"].as_str().unwrap().contains("No SMTP relay"));
    let file = format!("/reports/{}/file", run["id"].as_str().unwrap());
    runs::sweep(&app.acme.db, Time::now() + DAY * 29).await.unwrap();
    assert_eq!(app.acme.get(&file).await.ok(), json!([]));
    runs::sweep(&app.acme.db, Time::now() + DAY * 31).await.unwrap();
    app.acme.get(&file).await.refused(404, "not_found");
    assert_eq!(ended_runs(&app.acme, 1).await[0]["state"], "done");
}

#[tokio::test]
async fn send_result_mails_the_caller_and_links_to_a_file_that_is_too_large() {
    let app = TestApp::with(Database::Sqlite, Vec::new(), Limits { max_attachment_mb: 1, ..Limits::default() }).await;
    let analyst = app.member(&app.acme, "analyst").await;
    app.acme.add(mail("Счёт 1")).await;
    let id = save(&analyst, "Invoices", emails_where("subject", "contains", "счёт")).await;
    let path = format!("/policies/policies_catalog//{id}/send_result");
    let legacy = json!({ "id": id, "name": "Old policy", "is_gqm": true, "scroll_ttl": "1m", "size": 25 });
    analyst.post(&path, legacy.clone()).await.refused(409, "no_relay");
    let sink = app.relay().await;
    app.acme.post(&path, legacy.clone()).await.refused(422, "no_recipients");
    analyst.post(&path, legacy).await.ok();
    let received = sink.wait_for(|mail| mail.subject() == "Report: Old policy").await;
    assert_eq!(received.to, ["analyst@acme.example"]);
    assert_eq!(received.attachments()[0].1, "\u{feff}\"Subject\"\r\n\"Счёт 1\"\r\n".as_bytes());

    let lengthen = sql!("UPDATE emails SET subject = $1 WHERE tenant_id = $tenant", "x".repeat(1_100_000));
    app.acme.db.execute(lengthen).await.unwrap();
    let run = analyst.post(&path.replace("//", "/"), json!({})).await.ok();
    let received = sink.wait_for(|mail| mail.subject() == "Report: Invoices").await;
    assert!(received.attachments().is_empty() && received.text().contains("over 1 MB"));
    assert!(received.links()[0].ends_with("/t/acme/reports"));
    let download = analyst.get(&format!("/reports/{}/file", run["id"].as_str().unwrap())).await;
    assert_eq!(download.bytes.len(), 1_100_018);
}
