//! Two servers on PostgreSQL and S3, of which one dies with work in hand. The test's own node runs no job.

use std::{
    net::SocketAddr,
    sync::{Arc, Mutex},
    time::Duration,
};

use postern::{limits::Limits, plugins::Catalogue};
use postern_registry::SigningKey;
use postern_store::{Time, sql};
use serde_json::{Value, json};
use tokio::task::JoinSet;

use super::{DANA, ROBIN, app_on, count, large_mail, member::Member, until_some};
use crate::{
    logins::{self, mmdb},
    reports::{
        emails_where,
        schedules::{ended_runs, make_due, schedule},
        with,
    },
    support::{
        Database, TestApp, TestTenant, eicar, eventually,
        gateway::{Talk, send},
        mail, mail_with_attachment,
        plugins::probe,
        s3::{Fault, S3},
        smtp_sink::{Received, SmtpSink},
    },
};

const ITEMS: usize = 10;
const SCHEDULES: usize = 3;

/// The subject of each message that got a 250, and the message.
type Accepted = Arc<Mutex<Vec<(String, String)>>>;

#[tokio::test]
async fn two_nodes_share_everything_and_one_is_killed_under_load() {
    let (Some(s3), Some(database)) = (S3::connect().await, Database::postgres()) else { return };
    let app = app_on(&s3, database, Catalogue::built_in(&Limits::default()).unwrap()).await.without_runner().await;
    let (next_hop, relay) = (SmtpSink::start().await, app.relay().await);
    app.acme.relay_to(next_hop.address).await;
    let (mut doomed, survivor) = tokio::join!(Member::join(&app), Member::join(&app));
    changes_reach_the_other_node(&app, &doomed, &survivor).await;

    let acme = &survivor.acme;
    for number in 1..=ITEMS {
        let subject = format!("Archived {number}");
        acme.add(if [5, 6].contains(&number) { large_mail(&subject) } else { mail(&subject) }).await;
    }
    let mut schedules = Vec::new();
    for number in 0..SCHEDULES {
        schedules.push(schedule(acme, &format!("Daily {number}"), json!({})).await);
    }
    settled(acme).await;

    // The doomed node alone takes up a task, reports and large mail, and gets stuck in the middle of each.
    let (accepted, mut obstacle) = (Accepted::default(), app.node.store.deployment().begin().await.unwrap());
    obstacle.execute(sql!("LOCK TABLE report_files IN EXCLUSIVE MODE")).await.unwrap();
    doomed.s3.set(Fault::ReadsHang);
    let taking_up = async {
        let rescan = with(emails_where("subject", "contains", "archived"), json!({ "action_id": "rescan" }));
        let started = doomed.acme.post("/query/adhoc/action", rescan).await.ok();
        for (query, due) in &schedules {
            make_due(acme, query, *due, 1).await;
        }
        keep_sending(doomed.server.smtp, "Stuck", 2, large_mail, accepted.clone()).await;
        until_some(acme, "SELECT done FROM tasks WHERE tenant_id = $tenant").await;
        eventually("both scans and an item hang", async || (doomed.s3.hung_reads() >= 3).then_some(())).await;
        eventually("it holds each kind of job", async || {
            let text =
                "SELECT kind FROM jobs WHERE tenant_id = $tenant AND attempts > 0 AND last_error IS NULL ORDER BY kind";
            (acme.db.column::<String>(sql!(text)).await.unwrap() == ["report", "scan", "scan", "task"]).then_some(())
        })
        .await;
        started["task"]["id"].as_str().unwrap().to_owned()
    };
    let task = survivor.absent_while(taking_up).await;

    let mut senders = JoinSet::new();
    senders.spawn(keep_sending(doomed.server.smtp, "Cut off", usize::MAX, mail, accepted.clone()));
    senders.spawn(keep_sending(survivor.server.smtp, "Small", 16, mail, accepted.clone()));
    senders.spawn(keep_sending(survivor.server.smtp, "Large", 3, large_mail, accepted.clone()));
    let has_load = || accepted.lock().unwrap().iter().any(|(subject, _)| subject == "Cut off 7");
    eventually("there is load", async || has_load().then_some(())).await;
    assert!(count(acme, "SELECT total - done FROM tasks WHERE tenant_id = $tenant").await > 0);
    doomed.server.kill().await;
    obstacle.commit().await.unwrap();
    senders.join_all().await;

    // Nothing hurries the leases: they run out as they would in earnest.
    let ended = acme.task_ended(&task).await;
    assert_eq!((&ended["total"], &ended["done"]), (&json!(ITEMS), &json!(ITEMS)));
    settled(acme).await;
    let scans = "SELECT e.scans FROM task_items i JOIN entities e ON e.tenant_id = i.tenant_id AND e.id = i.entity_id
                 WHERE i.tenant_id = $tenant AND i.outcome = 'done'";
    assert_eq!(acme.db.column::<i64>(sql!(scans)).await.unwrap(), [2; ITEMS]);
    let audited = "SELECT COUNT(*) FROM audit_log WHERE tenant_id = $tenant AND action = 'entity.rescanned'";
    assert_eq!(count(acme, audited).await, ITEMS as i64);

    let states = Vec::from_iter(ended_runs(acme, SCHEDULES).await.iter().map(|run| run["state"].clone()));
    assert_eq!(states, ["done"; SCHEDULES]);
    let mut reports = Vec::from_iter(relay.received().iter().map(Received::subject));
    reports.retain(|subject| subject.starts_with("Report: "));
    reports.sort();
    assert_eq!(reports, Vec::from_iter((0..SCHEDULES).map(|number| format!("Report: Daily {number}"))));

    let (delivered, accepted) = (next_hop.received(), accepted.lock().unwrap().clone());
    assert!(accepted.len() >= 2 + 8 + 16 + 3);
    for (subject, message) in accepted {
        assert!(delivered.iter().any(|mail| mail.bytes.ends_with(message.as_bytes())), "{subject} is lost");
        let text =
            "SELECT e.verdict, e.scans FROM emails m JOIN entities e ON e.tenant_id = m.tenant_id AND e.id = m.id
                    WHERE m.tenant_id = $tenant AND m.subject = $1";
        assert_eq!(
            acme.db.all::<(String, i64)>(sql!(text, subject)).await.unwrap(),
            [("clean".to_owned(), 1)],
            "{subject}"
        );
    }
    a_running_nodes_number_is_not_given_out_again(&app, &survivor).await;
}

async fn changes_reach_the_other_node(app: &TestApp, one: &Member, other: &Member) {
    // Its verdict, whether the probe judged it, and what became of it, while only `other` runs.
    let fate_of = async |subject: &str| {
        let message = mail_with_attachment(subject, "a.com", &eicar());
        let receiving = async {
            let id = send(other.server.smtp, ROBIN, &[DANA], message.as_bytes()).await;
            settled(&app.acme).await;
            let details = other.acme.scan_details(&id).await;
            let is_probed = details["results"].as_array().unwrap().iter().any(|result| result["tool"] == "probe");
            let text = "SELECT state FROM gateway_deliveries WHERE tenant_id = $tenant ORDER BY id DESC LIMIT 1";
            json!([details["verdict"], is_probed, app.acme.db.scalar::<String>(sql!(text)).await.unwrap()])
        };
        settled(&app.acme).await;
        one.absent_while(receiving).await
    };
    assert_eq!(fate_of("Before").await, json!(["malware", false, "delivered"]));

    let (operator, key) = (app.operator().await.at(one.router.clone()), SigningKey::generate().unwrap());
    let mut deployment = operator.get("/operator/deployment").await.ok();
    deployment["publishers"] = json!([{ "name": "Maker", "key": key.public() }]);
    operator.put("/operator/deployment", deployment).await.ok();
    let package = probe().to_bytes(Some(&key));
    operator.send("POST", "/api/v1/operator/packages", "application/octet-stream", package).await.ok();
    one.acme.enable("probe", Value::Null).await.ok();
    let conditions = json!([{ "type": "verdict", "any_of": ["malware"] }]);
    let rules = json!([{ "name": "Hold", "conditions": conditions, "actions": [{ "type": "quarantine" }] }]);
    let policy =
        json!({ "app_id": "smtp_gateway", "name": "All", "mode": "protect", "not_scanned": "hold", "rules": rules });
    one.acme.post("/protection/policies", policy).await.ok();
    assert_eq!(fate_of("After").await, json!(["malware", true, "held"]));

    let york = json!({ "city": "York", "country_code": "GB", "latitude": 53.96, "longitude": -1.09 });
    std::fs::write(one.terminal.folder.path().join("city.mmdb"), mmdb::write("city", 4, &[("192.0.2.0/24", york)]))
        .unwrap();
    assert_eq!(other.acme.get("/logins/sources").await.ok()["has_locator"], false);
    one.run(&["geoip", "install", "city.mmdb"]).await;
    logins::add(&other.acme, &[logins::login("02T08:00", "dana", "success", "192.0.2.7,,,,")]).await;
    assert_eq!(logins::places(&other.acme, "module=import").await[0]["city"], "York");
}

async fn a_running_nodes_number_is_not_given_out_again(app: &TestApp, member: &Member) {
    let id: postern_store::Id = member.acme.add(mail("Numbered")).await.parse().unwrap();
    let text = "SELECT id FROM email_copies WHERE tenant_id = $tenant AND email_id = $1";
    let number = (app.acme.db.scalar::<i64>(sql!(text, id)).await.unwrap() >> 11) % 1024;
    let db = app.node.store.deployment();
    let marks = || db.column::<i64>(sql!("SELECT value FROM counters WHERE name = $1", format!("node {number}")));
    eventually("it has marked its number", async || marks().await.unwrap().pop()).await;
    db.execute(sql!("UPDATE counters SET value = $1 WHERE name = 'node'", 1023 + number)).await.unwrap();
    member.run(&["tenant", "list"]).await;
    assert!(db.scalar::<i64>(sql!("SELECT value FROM counters WHERE name = 'node'")).await.unwrap() > 1024 + number);
}

/// Sends so many messages, or until the server is gone.
async fn keep_sending(
    server: SocketAddr,
    name: &'static str,
    most: usize,
    write: fn(&str) -> String,
    accepted: Accepted,
) {
    let mut talk = Talk::to(server).await.unwrap();
    for number in 0..most {
        let subject = format!("{name} {number}");
        let message = write(&subject);
        let Ok(reply) = talk.offer(ROBIN, &[DANA], message.as_bytes()).await else { return };
        assert!(reply.starts_with("250 "), "{reply}");
        accepted.lock().unwrap().push((subject, message));
    }
}

/// Waits until no job is running, dead or soon due.
async fn settled(tenant: &TestTenant) {
    let text = "SELECT COUNT(*) FROM jobs WHERE tenant_id = $tenant AND (attempts > 0 OR run_at < $1)";
    let left = || tenant.db.scalar::<i64>(sql!(text, Time::now() + Duration::from_mins(1)));
    eventually("the jobs are done", async || (left().await.unwrap() == 0).then_some(())).await;
}
