//! Two tenants get the same Message-ID and attachment, and nothing crosses between them.
//!
//! Each has a canary, a word that only it is given. Wherever the test looks, it must find the tenant's own, and not the
//! other's, so a look that sees nothing fails too.

use std::collections::BTreeSet;

use postern::{limits::Limits, plugins::Catalogue};
use postern_store::{Dialect, Error, Statement, TenantDb, blobs, sql};
use serde_json::{Value, json};

use crate::{
    logins,
    reports::{emails_where, schedules::ended_runs, with},
    support::{
        Database, TestApp, TestTenant, eventually, gateway::send, mail_with_attachment, plugins::probe,
        smtp_sink::SmtpSink,
    },
};

const MESSAGE_ID: &str = "<same@partner.example>";

#[derive(Clone, Copy)]
struct Side<'a> {
    tenant: &'a TestTenant,
    other: &'a TestTenant,
}

fn canary(tenant: &TestTenant) -> String {
    format!("canary{}", tenant.name)
}

fn reader(tenant: &TestTenant) -> String {
    format!("dana@{}.example", tenant.name)
}

/// A newsletter, so that it is held. Its attachment makes it too large for the database.
fn message(subject: &str) -> String {
    let whole = mail_with_attachment(subject, "same.bin", &[0; 200_000])
        .replace("AAAA".repeat(19).as_str(), &format!("{}\r\n", "AAAA".repeat(19)));
    let whole = whole.replace("dana@acme.example", "readers@partner.example");
    let whole = whole.replace("See the file.", "This week's offers. Unsubscribe at any time.");
    format!("Message-ID: {MESSAGE_ID}\r\nList-Unsubscribe: <https://partner.example/leave>\r\n{whole}")
}

impl Side<'_> {
    #[track_caller]
    fn sees_only_its_own(self, place: &str, seen: impl ToString) {
        let (seen, name) = (seen.to_string(), self.tenant.name);
        assert!(seen.contains(&canary(self.tenant)), "{name} lacks its own in {place}: {seen}");
        assert!(!seen.contains(&canary(self.other)), "{name} has the other's in {place}: {seen}");
    }
}

#[tokio::test]
async fn nothing_crosses_on_sqlite() {
    nothing_crosses(Database::Sqlite).await;
}

#[tokio::test]
async fn nothing_crosses_on_postgres() {
    if let Some(database) = Database::postgres() {
        nothing_crosses(database).await;
    }
}

async fn nothing_crosses(database: Database) {
    let packages = Catalogue::built_in_packages().unwrap().into_iter().chain([probe()]).collect();
    let app = TestApp::with(database, packages, Limits::default()).await;
    let (acme, globex, smtp) = (&app.acme, &app.globex, app.gateway().await);
    let sides = [Side { tenant: acme, other: globex }, Side { tenant: globex, other: acme }];
    let (relay, next_hop) = (app.relay().await, SmtpSink::start().await);
    let mut own_mail = Vec::new();
    for tenant in [acme, globex] {
        tenant.relay_to(next_hop.address).await;
        tenant.post("/directory", json!({ "name": canary(tenant), "email": reader(tenant) })).await.ok();
        let conditions = json!([{ "type": "verdict", "any_of": ["graymail"] }]);
        let rules =
            json!([{ "name": canary(tenant), "conditions": conditions, "actions": [{ "type": "quarantine" }] }]);
        let policy = json!({ "app_id": "smtp_gateway", "name": canary(tenant), "mode": "protect", "not_scanned": "hold", "rules": rules });
        tenant.post("/protection/policies", policy).await.ok();
        logins::add(
            tenant,
            &[logins::login("02T08:00", "sam", "success", &format!("192.0.2.1,{},GB,53.8,-1.55", canary(tenant)))],
        )
        .await;
        let id = send(smtp, "robin@partner.example", &[&reader(tenant)], message(&canary(tenant)).as_bytes()).await;
        assert_eq!(tenant.scanned(&id).await["verdict"], "graymail");
        own_mail.push(id);
    }
    // One SMTP transaction gives both the very same bytes.
    send(smtp, "robin@partner.example", &[&reader(acme), &reader(globex)], message("To both").as_bytes()).await;

    for (side, id) in sides.into_iter().zip(&own_mail) {
        let Side { tenant, other } = side;
        let held = "SELECT COUNT(*) FROM gateway_deliveries WHERE tenant_id = $tenant AND state = 'held'";
        eventually("both are held", async || (tenant.db.scalar::<i64>(sql!(held)).await.unwrap() == 2).then_some(()))
            .await;
        check_reading(side, id).await;

        // The same question at the same revision, so that only the tenant tells the two cached answers apart.
        side.sees_only_its_own("the heat map", json!(logins::places(tenant, "module=import").await));
        let text = "SELECT matched_rules FROM email_copies WHERE tenant_id = $tenant";
        side.sees_only_its_own("the cached policies", tenant.db.column::<String>(sql!(text)).await.unwrap().concat());

        tenant.post("/end-users/digest", json!({})).await.ok();
        let digest = relay.wait_for(|mail| mail.to == [reader(tenant)]).await;
        assert_eq!(digest.subject(), "2 messages are held for you");
        side.sees_only_its_own("the digest", digest.text() + &digest.html());

        let text = "SELECT blob_sha256 FROM entities WHERE tenant_id = $tenant AND id = $1";
        let sha256: String = tenant.db.scalar(sql!(text, id.parse::<postern_store::Id>().unwrap())).await.unwrap();
        side.sees_only_its_own(
            "its blob",
            String::from_utf8_lossy(&blobs::read(&tenant.db, &sha256).await.unwrap()[..400]),
        );
        assert!(matches!(blobs::read(&other.db, &sha256).await, Err(Error::MissingBlob(_))));

        // The probe counts its calls in its state, and the two tenants have made four.
        let calls = sql!("SELECT value FROM app_state WHERE tenant_id = $tenant AND app_id = 'probe'");
        assert_eq!(tenant.db.column::<String>(calls).await.unwrap(), ["2"]);
    }
    for side in sides {
        check_rows(side).await;
    }
    if acme.db.dialect() == Dialect::Postgres {
        check_row_security(sides[0]).await;
    }

    // What one does with the message that both have, even deleting itself, leaves the other's as it was.
    let shared = async |tenant: &TestTenant| {
        let query = with(emails_where("subject", "is", "To both"), json!({ "columns": [{ "db_id": "entity_id" }] }));
        let id = tenant.post("/query/execute", query).await.ok()["rows"][0]["entity_id"].take();
        let release =
            json!({ "entity_ids": [id], "entity_type": "email", "data": { "name": "restore", "attributes": {} } });
        let task = tenant.post("/manual_actions", release).await.ok();
        assert_eq!(tenant.task_ended(task["id"].as_str().unwrap()).await["done"], 1);
        next_hop.wait_for(|mail| mail.to == [reader(tenant)]).await.attachments()
    };
    let released = shared(acme).await;
    app.operator().await.delete("/tenants/acme?force=true").await.ok();
    assert_eq!(next_hop.received().len(), 1);
    assert!(shared(globex).await == released && released == [("same.bin".to_owned(), vec![0; 200_000])]);
}

/// Profiles, searches and exports.
async fn check_reading(side: Side<'_>, id: &str) {
    let Side { tenant, other } = side;
    for path in [format!("/entity/mta_email/{id}"), format!("/sql_queries/common/email_conversation?email_id={id}")] {
        side.sees_only_its_own(&path, tenant.get(&path).await.ok());
        other.get(&path).await.refused(404, "not_found");
    }
    let by_message_id = tenant.put("/entity_identifier", json!({ "identifier": MESSAGE_ID })).await.ok();
    let ids = by_message_id["entity_ids"].as_array().unwrap();
    assert!(ids.len() == 2 && ids.contains(&json!(id)), "{by_message_id}");
    assert_eq!(tenant.get(&format!("/similar_email_count/email/{id}?mode=sender")).await.ok()["count"], 2);

    let search = async |query: Value| tenant.post("/query/execute", query).await.ok();
    // Through the trigram index, the index of Message-IDs, and no index.
    for (field, operator, value) in
        [("subject", "contains", "canary"), ("message_id", "contains", "same@"), ("subject", "not_is", "x")]
    {
        side.sees_only_its_own(field, search(emails_where(field, operator, value)).await);
    }
    assert_eq!(search(emails_where("subject", "contains", &canary(other))).await["total_rows"], 0);
    let files = json!({ "query_entity_type": "file", "columns": [{ "db_id": "entity_id" }] });
    assert_eq!(search(files).await["total_rows"], 2);

    let everything = emails_where("from", "contains", "robin");
    let export = tenant.post("/query/adhoc/export-results", with(everything.clone(), json!({ "format": "csv" }))).await;
    side.sees_only_its_own("an export", export.text);
    let action = json!({ "action_id": "export", "action_params": { "format": "json" } });
    tenant.post("/query/adhoc/action", with(everything, action)).await.ok();
    let file = format!("/reports/{}/file", ended_runs(tenant, 1).await[0]["id"].as_str().unwrap());
    side.sees_only_its_own("a report", tenant.get(&file).await.text);
    other.get(&file).await.refused(404, "not_found");
}

/// Each table with a tenant's rows, and an expression for all of a row as text.
async fn tables(db: &TenantDb) -> Vec<(String, String)> {
    let text = match db.dialect() {
        Dialect::Sqlite => {
            "SELECT t.name, group_concat('quote(\"' || c.name || '\")', ' || ') FROM sqlite_schema t, pragma_table_info(t.name) c
             WHERE t.type = 'table' GROUP BY t.name HAVING SUM(c.name = 'tenant_id') > 0"
        }
        Dialect::Postgres => {
            "SELECT table_name::text, 'CAST(whole AS TEXT)' FROM information_schema.columns
             WHERE table_schema = current_schema() AND column_name = 'tenant_id'"
        }
    };
    db.deployment().all(sql!(text)).await.unwrap()
}

fn composed(text: String) -> Statement {
    Statement::composed(text, Vec::new())
}

/// Every cell of every table: none may hold the other's canary, reader or id.
async fn check_rows(Side { tenant, other }: Side<'_>) {
    let holds = |rows: &str, word: &str| rows.contains(word) || rows.contains(&hex::encode(word));
    let mut with_own = BTreeSet::new();
    for (table, row) in tables(&tenant.db).await {
        let all = composed(format!("SELECT {row} FROM {table} whole WHERE tenant_id = $tenant"));
        let rows = tenant.db.column::<String>(all).await.unwrap().concat().to_lowercase();
        for foreign in [canary(other), reader(other), other.id.to_string(), other.id.0.to_string()] {
            assert!(!holds(&rows, &foreign), "{table} of {} has {foreign}", tenant.name);
        }
        with_own.extend(holds(&rows, &canary(tenant)).then_some(table));
    }
    for table in ["audit_log", "directory_entries", "emails", "logins", "report_chunks"] {
        assert!(with_own.contains(table), "{table} is not among {with_own:?}");
    }
}

/// Statements that mention `$tenant` only to get past the handle, on every table.
async fn check_row_security(Side { tenant, other }: Side<'_>) {
    let (db, foreign, mut filled) = (&tenant.db, other.id.0, 0);
    for (table, _) in tables(db).await {
        let owners = || composed(format!("SELECT DISTINCT tenant_id FROM {table} WHERE $tenant <> 0"));
        let seen: Vec<i64> = db.column(owners()).await.unwrap();
        assert!(seen.iter().all(|&owner| owner == tenant.id.0), "{table}");
        filled += other.db.column::<i64>(owners()).await.unwrap().len();
        for change in [format!("UPDATE {table} SET tenant_id = tenant_id"), format!("DELETE FROM {table}")] {
            let change = composed(format!("{change} WHERE tenant_id = {foreign} AND $tenant <> 0"));
            assert_eq!(db.execute(change).await.unwrap(), 0, "{table}");
        }
        let planted = format!(
            "INSERT INTO {table} SELECT (json_populate_record(NULL::{table}, json_build_object('tenant_id', {foreign}))).*
             WHERE $tenant <> 0"
        );
        let error = db.execute(composed(planted)).await.unwrap_err().to_string();
        assert!(error.contains("row-level security"), "{table}: {error}");
    }
    assert!(filled > 20, "the other has rows in only {filled} tables");
}
