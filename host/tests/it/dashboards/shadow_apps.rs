use postern::{limits::Limits, plugins::Catalogue};
use postern_store::{Id, Time, sql};
use serde_json::{Value, json};

use super::{DAY, databases, letter};
use crate::{
    items,
    support::{Database, TestApp, TestTenant, eventually, plugins::package},
};

const NOTION: &str = "team@mail.notion.so";

/// For the route walk, which runs without the engine.
pub async fn plant_shadow_app(tenant: &TestTenant, name: &str) -> Value {
    let id = Id::generate();
    let app =
        "INSERT INTO shadow_apps (tenant_id, id, key, name, name_fold, status) VALUES ($tenant, $1, $2, $2, $2, 'new')";
    tenant.db.execute(sql!(app, id, name)).await.unwrap();
    // A grant, unlike an email, stays whatever the walk does to verdicts.
    let grant = "INSERT INTO oauth_grants VALUES ($tenant, $1, 'import', $2, '', '', '', NULL, NULL, '', 0, 0, FALSE)";
    tenant.db.execute(sql!(grant, id, name)).await.unwrap();
    tenant.db.execute(sql!("INSERT INTO shadow_app_grants VALUES ($tenant, $1, $1, '[]')", id)).await.unwrap();
    json!(id)
}

fn grant(id: &str, client: &str, name: &str, user: Option<&str>, scopes: &[&str]) -> Value {
    let user = user.map(|name| json!({ "email": format!("{name}@acme.example") }));
    json!({ "grant": { "provider_id": id, "client_id": client, "app_name": name, "user": user, "scopes": scopes } })
}

async fn listed(tenant: &TestTenant) -> Vec<Value> {
    let left = "SELECT COUNT(*) FROM jobs WHERE tenant_id = $tenant AND kind = 'examine_grants'";
    let is_done = async || (tenant.db.scalar::<i64>(sql!(left)).await.unwrap() == 0).then_some(());
    eventually("the grants are examined", is_done).await;
    serde_json::from_value(tenant.get("/shadow-apps").await.ok()["apps"].take()).unwrap()
}

fn table(rows: &[Value], columns: &[&str]) -> Value {
    rows.iter().map(|row| columns.iter().map(|column| row[column].clone()).collect::<Value>()).collect()
}

#[tokio::test]
async fn mail_and_grants_give_apps_away() {
    for database in databases() {
        let (app, drive) = items::start(database, Limits::default()).await;
        let (acme, start) = (&app.acme, Time(Time::now().0 / 1000 * 1000) - DAY * 9);
        let welcome = acme.add_judged(letter(NOTION, "dana@acme.example", "Welcome to Notion", start), None).await;
        let both = "dana@acme.example, kim@acme.example, al@else.example";
        acme.add_judged(letter(NOTION, both, "Robin mentioned you", start + DAY), None).await;
        acme.add_judged(letter("robin@partner.example", both, "Welcome to the project", start), None).await;
        let lure = letter("noreply@lure.example", both, "Welcome to Lure", start);
        let lure = acme.add_judged(lure, None).await;
        assert_eq!(table(&listed(acme).await, &["name"]), json!([["Lure"], ["Notion"]]));
        acme.classify_as(&lure, "phishing").await;
        assert!(!acme.scan_details(&welcome).await.to_string().contains("shadow_it"));

        drive.report(grant("1", "notion", "Notion", Some("sam"), &["openid"]));
        drive.report(grant("2", "backup", "Backup", None, &["Mail.Read", "openid"]));
        acme.catch_up().await;
        let apps = listed(acme).await;
        let columns = ["name", "user_count", "is_for_everybody", "email_count", "grant_count"];
        assert_eq!(table(&apps, &columns), json!([["Backup", 0, true, 0, 1], ["Notion", 3, false, 2, 1]]));
        assert_eq!(apps[0]["risks"], json!([{ "scope": "Mail.Read", "client_id": "backup", "reason": "Reads mail" }]));
        assert_eq!(apps[1]["first_seen_at"].as_str().unwrap()[..19], start.to_string()[..19]);
        assert!(listed(&app.globex).await.is_empty());

        let (id, path) = (&apps[1]["id"], format!("/shadow-apps/{}", apps[1]["id"].as_str().unwrap()));
        let users = acme.get(&path).await.ok()["users"].take();
        assert_eq!(
            table(users.as_array().unwrap(), &["address", "has_signed_up", "email_count"]),
            json!([["sam@acme.example", false, 0], ["dana@acme.example", true, 2], ["kim@acme.example", false, 1]])
        );
        for (entity_type, field, value, count) in [
            ("email", "shadow_app_id", id, 2),
            ("email", "shadow_app", &json!("NOTION"), 2),
            ("oauth_grant", "shadow_app_id", id, 1),
            ("oauth_grant", "is_risky", &json!(true), 1),
        ] {
            let condition = json!({ "field_id": field, "operator_id": "is", "values": [value] });
            let query = json!({ "query_entity_type": entity_type, "include_copies": false, "condition": condition });
            assert_eq!(acme.rows_counted(&query).await, count, "{query}");
        }

        let decide = async |status: &str, note: &str| {
            acme.put(&format!("{path}/decision"), json!({ "status": status, "note": note })).await
        };
        decide("approved", &"x".repeat(1001)).await.refused(422, "invalid_note");
        assert_eq!(decide("approved", "For the wiki").await.ok()["status"], "approved");
        // Another client that takes the approved name.
        drive.report(grant("3", "impostor", "Notion", Some("kim"), &["Mail.Send"]));
        drive.report(json!({ "removed": { "kind": "grant", "provider_id": "2" } }));
        acme.catch_up().await;
        let columns = ["name", "status", "has_new_risks"];
        assert_eq!(table(&listed(acme).await, &columns), json!([["Notion", "new", true]]));
        decide("dismissed", "").await.ok();
        assert_eq!(table(&listed(acme).await, &columns), json!([["Notion", "dismissed", false]]));

        acme.post("/apps/shadow_it/disable", Value::Null).await.ok();
        drive.report(grant("4", "late", "Latecomer", Some("kim"), &[]));
        acme.catch_up().await;
        assert_eq!(listed(acme).await.len(), 1);
        acme.enable("shadow_it", Value::Null).await.ok();
        assert_eq!(table(&listed(acme).await, &["name"]), json!([["Notion"], ["Latecomer"]]));
    }
}

#[tokio::test]
async fn a_finder_that_traps_costs_no_verdict() {
    let manifest = r#"
        id = "crasher"
        version = "1.0.0"
        host_api = "^1"
        label = "Crasher"
        description = "Traps."
        categories = ["data_protection"]
        exports = ["find_apps"]
        tools = [{ id = "crasher", label = "Crasher", finds_apps = ["email"] }]"#;
    let module =
        r#"(module (func (export "postern_api_1")) (func (export "postern_find_apps") (result i32) unreachable))"#;
    let mut packages = Catalogue::built_in_packages().unwrap();
    packages.push(package(manifest, wat::parse_str(module).unwrap()));
    let app = TestApp::with(Database::Sqlite, packages, Limits::default()).await;

    let details = app.acme.scan(letter(NOTION, "dana@acme.example", "Welcome to Notion", Time::now())).await;
    assert_eq!(details["verdict"], "clean");
    assert_eq!(table(&listed(&app.acme).await, &["name"]), json!([["Notion"]]));
    let log = app.acme.get("/apps/crasher/log").await.ok();
    assert!(log["entries"][0]["message"].as_str().unwrap().starts_with("Crasher did not finish"), "{log}");
}
