//! A tenant leaves: its export, and its deletion.

use std::{collections::BTreeMap, io::Read};

use postern_store::{Id, Statement, Store, sql};
use serde_json::{Value, json};

use super::{large_mail, objects_in, original, search};
use crate::support::{
    Database, TestApp, TestTenant, eicar, eventually, gateway, mail, mail_with_attachment, postgres,
    smtp_sink::SmtpSink,
};

pub fn unpacked(archive: &[u8]) -> Vec<(String, Vec<u8>)> {
    let (mut tar, mut entries) = (tar::Archive::new(flate2::read::GzDecoder::new(archive)), Vec::new());
    for entry in tar.entries().unwrap() {
        let (mut entry, mut bytes) = (entry.unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        entries.push((entry.path().unwrap().display().to_string(), bytes));
    }
    entries
}

/// Of every table that has any of the tenant's rows.
async fn row_counts(store: &Store, tenant: Id) -> BTreeMap<String, i64> {
    let mut counts = BTreeMap::new();
    for table in store.tables().await.unwrap().into_iter().filter(|table| table.belongs_to_tenants()) {
        let text = format!("SELECT COUNT(*) FROM {} WHERE tenant_id = $tenant", table.name);
        let count: i64 = store.tenant(tenant).scalar(Statement::composed(text, Vec::new())).await.unwrap();
        counts.extend((count > 0).then_some((table.name, count)));
    }
    counts
}

async fn settled(tenant: &TestTenant) {
    eventually("all is done", async || (tenant.get("/work").await.ok()["waiting"] == 0).then_some(())).await;
}

on_both_databases! {
    async fn an_export_has_only_its_own_data_and_a_deletion_leaves_none_of_it(app: TestApp) {
        let (acme, store, operator) = (&app.acme, &app.node.store, app.operator().await);
        let (shared, next_hop) = (large_mail("For both"), SmtpSink::start().await);
        let email = acme.add(&shared).await;
        acme.add(mail_with_attachment("Harmful", "a.com", &eicar())).await;
        acme.upload("plan.txt", "The plan.").await.ok();
        acme.relay_to(next_hop.address).await;
        gateway::send(app.gateway().await, "robin@partner.example", &["dana@acme.example"], mail("Relayed").as_bytes()).await;
        app.member(acme, "analyst").await;
        acme.put("/retention", json!({ "content_days": 30 })).await.ok();
        acme.db.execute(sql!("UPDATE gateways SET journal_token = 'journal-secret' WHERE tenant_id = $tenant")).await.unwrap();
        let webhook = "INSERT INTO webhooks (tenant_id, id, name, url, min_severity, is_enabled, secret)
                       VALUES ($tenant, 1, 'SIEM', 'https://siem.example/key-in-path', 0, FALSE, $1)";
        acme.db.execute(sql!(webhook, b"sealed".as_slice())).await.unwrap();
        let kept = app.globex.add(&shared).await;
        app.globex.add(mail("Of globex alone")).await;
        app.member(&app.globex, "analyst").await;
        settled(acme).await;
        settled(&app.globex).await;

        let reply = operator.get("/operator/tenants/acme/export").await;
        assert_eq!(reply.header("content-type"), "application/gzip");
        let entries: BTreeMap<_, _> = unpacked(&reply.bytes).into_iter().collect();
        let rows = |table: &str| -> Vec<Value> {
            let lines = &entries[&format!("rows/{table}/000001.jsonl")];
            serde_json::Deserializer::from_slice(lines).into_iter().map(Result::unwrap).collect()
        };
        let entity = rows("entities").into_iter().find(|row| row["id"] == email.as_str()).unwrap();
        assert_eq!(entries[&format!("messages/{}.eml", entity["blob_sha256"].as_str().unwrap())], shared.as_bytes());
        assert!(entries.iter().any(|(path, bytes)| path.starts_with("files/") && bytes == b"The plan."));
        assert_eq!((rows("emails").len(), &rows("accounts")[0]["email"]), (3, &json!("analyst@acme.example")));
        assert_eq!(rows("audit_log").last().unwrap()["action"], "tenant.exported");
        assert!(operator.get("/operator/audit").await.text.contains("tenant.exported"));

        let hashes = "SELECT token_hash FROM api_tokens UNION SELECT token_hash FROM invitations
                      UNION SELECT password_hash FROM accounts WHERE password_hash IS NOT NULL";
        let mut unwanted: Vec<String> = store.deployment().column(sql!(hashes)).await.unwrap();
        unwanted.extend(["globex", "journal-secret", "key-in-path", "\"secret\"", &kept, &app.globex.id.to_string()].map(String::from));
        for (path, bytes) in &entries {
            let text = String::from_utf8_lossy(bytes);
            assert_eq!(unwanted.iter().find(|one| text.contains(*one)), None, "{path}");
        }
        operator.get("/operator/tenants/nobody/export").await.refused(404, "not_found");

        let of_globex = row_counts(store, app.globex.id).await;
        assert!(row_counts(store, acme.id).await.len() > 20);
        operator.delete("/tenants/acme?force=true").await.ok();
        assert_eq!(row_counts(store, acme.id).await, BTreeMap::new());
        let objects = app.data.path().join("blobs").join(acme.id.to_string());
        assert_eq!(objects_in(&objects), 0);
        // As if a mail had been arriving at that moment.
        postern_store::blobs::stage(&acme.db, vec![0; 300_000].into()).await.unwrap();
        assert_eq!(objects_in(&objects), 1);
        postern::retention::leftovers::remove(store, postern_store::Time::now()).await.unwrap();
        assert_eq!(objects_in(&objects), 0);
        if store.dialect().has_trigram_table() {
            let indexed: Vec<Id> = store.deployment().column(sql!("SELECT rowid FROM emails_trigrams")).await.unwrap();
            let left: Vec<Id> = app.globex.db.column(sql!("SELECT id FROM emails WHERE tenant_id = $tenant ORDER BY id")).await.unwrap();
            assert_eq!(indexed, left);
        }
        assert_eq!(row_counts(store, app.globex.id).await, of_globex);
        assert_eq!(search(&app.globex, "subject", "for both").await, [kept.as_str()]);
        assert_eq!(original(&app.globex, &kept).await, shared.as_bytes());
    }
}

/// The test above can see only the tables that it has filled.
#[tokio::test]
async fn every_table_of_a_tenant_cascades_from_it() {
    let data = tempfile::TempDir::new().unwrap();
    let store = Store::open(data.path(), None).await.unwrap();
    let text = r#"WITH RECURSIVE reached (name) AS (
                      SELECT 'tenants' UNION
                      SELECT t.name FROM reached r, sqlite_schema t, pragma_foreign_key_list(t.name) f
                      WHERE t.type = 'table' AND f."table" = r.name AND f."from" = 'tenant_id' AND f.on_delete = 'CASCADE')
                  SELECT name FROM reached"#;
    let reached: Vec<String> = store.deployment().column(sql!(text)).await.unwrap();
    for table in store.tables().await.unwrap() {
        assert!(!table.belongs_to_tenants() || reached.contains(&table.name), "{}", table.name);
    }
}

/// SQLite has one writer at a time, and so no deadlock.
#[tokio::test]
async fn a_deletion_that_deadlocks_with_a_writer_is_tried_again() {
    let Some(database) = Database::postgres() else { return };
    postgres::allow_setting("deadlock_timeout");
    let app = TestApp::start(database).await.without_runner().await;
    let (db, operator) = (app.node.store.deployment(), app.operator().await);
    let until_blocked = async |count: i64| {
        let text = "SELECT COUNT(*) FROM pg_stat_activity
                    WHERE datname = current_database() AND cardinality(pg_blocking_pids(pid)) > 0";
        let is_reached = async || (db.scalar::<i64>(sql!(text)).await.unwrap() == count).then_some(());
        eventually("they wait for their locks", is_reached).await;
    };

    // PostgreSQL ends the transaction that notices the deadlock, which must not be this one.
    let mut writer = db.begin().await.unwrap();
    writer.execute(sql!("SET LOCAL deadlock_timeout = '1h'")).await.unwrap();
    let mut writer = writer.enter(app.acme.id).await.unwrap();
    let own_row = sql!("UPDATE tenant_domains SET domain = domain WHERE tenant_id = $tenant");
    assert_eq!(writer.execute(own_row).await.unwrap(), 1);
    // Stops the deletion between locking the tenant and reaching that row, until the writer waits for the tenant.
    let mut gate = db.begin().await.unwrap();
    gate.execute(sql!("LOCK TABLE deleted_tenants IN EXCLUSIVE MODE")).await.unwrap();

    let writing = async {
        until_blocked(1).await;
        postern::tenants::mark_changed(&mut writer).await.unwrap();
        writer.commit().await.unwrap();
    };
    let opening = async {
        until_blocked(2).await;
        gate.commit().await.unwrap();
    };
    let (deletion, (), ()) = tokio::join!(operator.delete("/tenants/acme"), writing, opening);
    deletion.ok();
    assert_eq!(row_counts(&app.node.store, app.acme.id).await, BTreeMap::new());
    let audited = operator.get("/operator/audit?action=tenant.deleted").await.ok();
    assert_eq!(audited["entries"].as_array().unwrap().len(), 1);
}
