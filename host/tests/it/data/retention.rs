//! What retention deletes, what it spares, and what still works afterwards.

use std::time::Duration;

use postern::retention::{self, Deletions};
use postern_store::{Id, Snapshot, Time, blobs, sql};
use serde_json::{Value, json};

use super::{large_mail, objects_in, original, search};
use crate::support::{
    Database, TestApp, TestTenant, eicar, eventually, gateway, mail, mail_with_attachment, smtp_sink::SmtpSink,
};

const DAY: Duration = Duration::from_hours(24);

async fn run_at(app: &TestApp, now: Time) -> Deletions {
    retention::run(&app.node.store, app.acme.id, now).await.unwrap()
}

async fn run_in(app: &TestApp, days: u32) -> Deletions {
    run_at(app, Time::now() + DAY * days).await
}

async fn count(tenant: &TestTenant, table: &str) -> i64 {
    let text = format!("SELECT COUNT(*) FROM {table} WHERE tenant_id = $tenant");
    tenant.db.scalar(postern_store::Statement::composed(text, Vec::new())).await.unwrap()
}

async fn act(tenant: &TestTenant, name: &str, email: &str) -> String {
    let request = json!({ "entity_ids": [email], "entity_type": "email", "data": { "name": name, "attributes": {} } });
    let task = tenant.post("/manual_actions", request).await.ok();
    let task = task["id"].as_str().unwrap();
    tenant.task_ended(task).await;
    settled(tenant).await;
    tenant.get(&format!("/tasks/{task}/items")).await.text
}

async fn settled(tenant: &TestTenant) {
    eventually("all is done", async || (tenant.get("/work").await.ok()["waiting"] == 0).then_some(())).await;
}

async fn close_events(tenant: &TestTenant) {
    tenant.db.execute(sql!("UPDATE events SET state = 'dismissed' WHERE tenant_id = $tenant")).await.unwrap();
}

fn quarantining(app_id: &str) -> Value {
    let harmful = json!([{ "type": "verdict", "any_of": ["malware"] }]);
    let rules = json!([{ "name": "Harm", "conditions": harmful, "actions": [{ "type": "quarantine" }] }]);
    json!({ "app_id": app_id, "name": "All", "mode": "protect", "rules": rules })
}

on_both_databases! {
    async fn content_and_then_records_go_but_held_mail_stays(app: TestApp) {
        let (acme, smtp, next_hop) = (&app.acme, app.gateway().await, SmtpSink::start().await);
        let objects = || objects_in(&app.data.path().join("blobs").join(acme.id.to_string()));
        let send = async |to: &str, message: &str| gateway::send(smtp, "robin@partner.example", &[to], message.as_bytes()).await;
        acme.relay_to(next_hop.address).await;
        let mut policy = quarantining("smtp_gateway");
        policy["safeguards"] = json!({ "rewrites_links": true });
        acme.post("/protection/policies", policy).await.ok();

        let linked = send("dana@acme.example", &mail("Linked").replace("Hello.", "See https://tea.example/list today.")).await;
        let link = next_hop.wait_for(|_| true).await.links().remove(0);
        let held = send("dana@acme.example", &mail_with_attachment("Held", "a.com", &eicar())).await;
        let imported = acme.add(format!("Date: Mon, 5 Jan 2015 09:00:00 +0000\r\n{}", large_mail("Imported"))).await;
        let shares_bytes = acme.add(large_mail("Stuck")).await;
        let others = app.globex.add(large_mail("Stuck")).await;
        settled(acme).await;
        close_events(acme).await;
        let open_event = acme.add(mail_with_attachment("Open", "b.com", &eicar())).await;
        acme.scanned(&open_event).await;
        next_hop.refuse("sam@acme.example", "451 4.3.0 Later");
        let stuck = send("sam@acme.example", &large_mail("Stuck")).await;
        acme.scanned(&stuck).await;

        assert_eq!(run_in(&app, 9000).await, Deletions::default());
        for wrong in [json!({ "content_days": 0 }), json!({ "content_days": 9, "metadata_days": 8 }), json!({ "audit_days": 29 })] {
            acme.put("/retention", wrong).await.refused(422, "invalid_period");
        }
        let periods = acme.put("/retention", json!({ "content_days": 7, "metadata_days": 30, "audit_days": 60 })).await.ok();
        assert_eq!(acme.post("/retention/preview", periods.clone()).await.ok()["due"]["contents"], 0);
        assert_eq!(run_in(&app, 6).await, Deletions::default());
        let preview = retention::preview(&acme.db, serde_json::from_value(periods).unwrap(), Time::now() + DAY * 8).await.unwrap();
        assert_eq!((preview.due.contents, preview.spared), (3, 3));

        // A running backup keeps the objects that it can see.
        let snapshot = Snapshot::take(&app.node.store).await.unwrap();
        let (one, two) = tokio::join!(run_in(&app, 8), run_in(&app, 8));
        assert_eq!(one.contents + two.contents, 3);
        run_in(&app, 8).await;
        let before = objects();
        assert_eq!((count(acme, "blobs").await, blobs::sweep(&acme.db, Duration::ZERO).await.unwrap()), (3, 0));
        snapshot.end().await;
        blobs::sweep(&acme.db, Duration::ZERO).await.unwrap();
        assert!(before > 1 && objects() == 1);

        assert!(acme.get(&format!("/entity/email/{imported}")).await.ok()["content_expired_at"].is_string());
        let file = acme.get(&format!("/sql_queries/import/email_attachments?email_id={imported}")).await.ok()["rows"][0]["entityId"].take();
        for path in [format!("/preview/{linked}"), format!("/sec_match_file/email/{shares_bytes}"), format!("/sec_match_file/file/{}", file.as_str().unwrap())] {
            acme.get(&path).await.refused(410, "content_expired");
        }
        acme.post("/entity/rescan_sec", json!({ "entity_id": file })).await.refused(410, "content_expired");
        for action in ["restore", "quarantine", "rescan"] {
            let outcome = act(acme, action, &linked).await;
            assert!(outcome.contains("end of its retention period"), "{action}: {outcome}");
        }
        assert_eq!((search(acme, "subject", "linked").await.len(), search(acme, "body", "tea.example").await.len()), (1, 0));

        assert!(count(acme, "notifications").await > 0);
        assert_eq!(run_in(&app, 31).await.entities, 3);
        assert_eq!(count(acme, "notifications").await, 0);
        acme.get(&format!("/entity/email/{linked}")).await.refused(404, "not_found");
        let browser = app.visitor.with_header("user-agent", "Mozilla/5.0").with_header("accept", "text/html");
        let click = browser.send("GET", link.strip_prefix("http://127.0.0.1:8080").unwrap(), "text/plain", Vec::new()).await;
        assert_eq!(click.header("location"), "https://tea.example/list");
        assert!(original(acme, &stuck).await.ends_with(large_mail("Stuck").as_bytes()));
        original(acme, &open_event).await;
        original(&app.globex, &others).await;

        // A release begins the period again.
        let released_at = Time::now();
        act(acme, "restore", &held).await;
        next_hop.wait_for(|mail| mail.subject() == "Held").await;
        acme.post("/suspicious_report", json!({ "entity_id": open_event })).await.ok();
        acme.db.execute(sql!("UPDATE events SET state = 'dismissed' WHERE tenant_id = $tenant AND entity_id = $1", held.parse::<Id>().unwrap())).await.unwrap();
        assert_eq!(run_at(&app, released_at + DAY * 7).await.contents, 0);

        let last = run_in(&app, 61).await;
        assert!(last.entities == 1 && last.activity == 1 && last.audit_entries > 5, "{last:?}");
        let targets: Vec<String> = acme.db.column(sql!("SELECT DISTINCT target FROM audit_log WHERE tenant_id = $tenant")).await.unwrap();
        assert!(targets.contains(&open_event) && !targets.contains(&held), "{targets:?}");
        let tallied = sql!("SELECT CAST(SUM(count) AS BIGINT) FROM tallies WHERE tenant_id = $tenant");
        assert_eq!((acme.db.scalar::<i64>(tallied).await.unwrap(), count(acme, "blobs").await), (2, 2));
    }
}

#[tokio::test]
async fn a_resync_brings_nothing_back_and_an_expired_file_can_still_be_held() {
    for database in [Some(Database::Sqlite), Database::postgres()].into_iter().flatten() {
        let (app, drive) = crate::items::start(database, Default::default()).await;
        let (acme, long_ago) = (&app.acme, 1_700_000_000_000i64);
        let deliver = |id: &str, added_header: &str, received_at: i64| {
            let text = format!("{added_header}Message-ID: <a@partner.example>\r\n{}", mail("Found"));
            drive.report(
                json!({ "email": { "provider_id": id, "content": { "text": text }, "received_at": received_at } }),
            );
        };
        let report_all = || {
            drive.add_message("hello", "Good morning.");
            drive.add_file("plan.txt", "The plan.", &[]);
            drive.report(json!({ "sign_in": { "provider_id": "s1", "at": long_ago, "user": { "email": "dana@acme.example" }, "is_success": true } }));
        };
        deliver("first", "", long_ago);
        report_all();
        acme.catch_up().await;
        eventually("the login is judged", async || {
            let unjudged = sql!("SELECT COUNT(unjudged_since) FROM logins WHERE tenant_id = $tenant");
            (acme.db.scalar::<i64>(unjudged).await.unwrap() == 0).then_some(())
        })
        .await;
        acme.put("/retention", json!({ "metadata_days": 30 })).await.ok();
        assert_eq!(run_in(&app, 29).await, Deletions::default());
        let done = run_in(&app, 31).await;
        assert_eq!((done.contents, done.entities, done.activity), (3, 2, 1));

        deliver("first", "", long_ago);
        deliver("moved", "X-Filed: yes\r\n", long_ago);
        report_all();
        acme.catch_up().await;
        for (table, expected) in [("entities", 1), ("blobs", 0), ("logins", 0), ("login_totals", 0)] {
            assert_eq!(count(acme, table).await, expected, "{table}");
        }

        deliver("replayed", "X-Sent: again\r\n", Time::now().0);
        acme.catch_up().await;
        assert_eq!(count(acme, "emails").await, 1);

        let actions = format!("/items/{}/actions", acme.item_id("plan.txt").await);
        acme.post(&actions, json!({ "action": "quarantine" })).await.ok();
        close_events(acme).await;
        assert_eq!(run_in(&app, 31).await.contents, 1);
        acme.post(&actions, json!({ "action": "restore" })).await.ok();
        assert_eq!(drive.file("plan.txt-again")["content"]["bytes"]["text"], "The plan.");
    }
}

#[tokio::test]
async fn a_blob_that_is_being_stored_again_stays_and_sqlite_shrinks() {
    for database in [Some(Database::Sqlite), Database::postgres()].into_iter().flatten() {
        let app = TestApp::with(database, Vec::new(), Default::default()).await;
        let db = &app.acme.db;
        app.acme.put("/retention", json!({ "content_days": 1 })).await.ok();
        let mut staged = Vec::new();
        for (filler, size) in (0..20).map(|filler| (filler, if filler < 2 { 300_000 } else { 250_000 })) {
            staged.push(blobs::stage(db, vec![filler; size].into()).await.unwrap());
            let mut tx = db.begin().await.unwrap();
            blobs::insert(&mut tx, staged.last().unwrap()).await.unwrap();
            tx.commit().await.unwrap();
        }
        if app.database.url().is_some() {
            let mut arriving = db.begin().await.unwrap();
            blobs::insert(&mut arriving, &staged[0]).await.unwrap();
            run_in(&app, 2).await;
            arriving.commit().await.unwrap();
            assert_eq!(blobs::read(db, &staged[0].sha256).await.unwrap().len(), 300_000);
            assert_eq!((count(&app.acme, "blobs").await, objects_in(&app.data.path().join("blobs"))), (1, 1));
        } else {
            let pages = async || db.deployment().scalar::<i64>(sql!("PRAGMA page_count")).await.unwrap();
            let before = pages().await;
            assert_eq!(run_in(&app, 2).await.bytes, 5_100_000);
            app.node.store.give_back_space().await.unwrap();
            assert!(before - pages().await > 700);
            assert_eq!(objects_in(&app.data.path().join("blobs")), 0);
        }
    }
}
