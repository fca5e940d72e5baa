use postern::{
    access::roles::Permission,
    query::{Condition, Plan, Selection},
};
use postern_store::{Id, Time, sql};
use serde_json::{Value, json};

use super::{request, subjects, test};
use crate::support::{Database, TestApp, TestTenant, eicar, eventually, mail, mail_with_attachment};

async fn rows(tenant: &TestTenant, entity_type: &str, condition: Value, columns: &[&str]) -> Value {
    let columns = Vec::from_iter(columns.iter().map(|id| json!({ "db_id": id })));
    let query =
        json!({ "query_domain": entity_type, "condition": condition, "columns": columns, "include_copies": false });
    tenant.post("/query/execute", query).await.ok()["rows"].take()
}

/// A value of the field's type, for each of the operator's places.
fn values_for(field: &Value, operator: &Value) -> Vec<Value> {
    let value = match (operator["id"].as_str().unwrap(), field["type"].as_str().unwrap()) {
        ("within_last", _) => json!("7d"),
        (_, "id") => json!("0000000000000001"),
        (_, "choice") => field["field_values"][0]["value"].clone(),
        (_, "number") => json!(1),
        (_, "boolean") => json!(true),
        (_, "time") => json!("2026-01-31"),
        _ => json!("text"),
    };
    vec![value; operator["arity"].as_u64().unwrap() as usize]
}

/// Shows every field, sorts by each across a page's end, and tests each with every operator.
async fn use_every_field(tenant: &TestTenant, entity_type: &str, with_copies: bool) {
    let config =
        tenant.get(&format!("/query/config?query_domain={entity_type}&include_copies={with_copies}")).await.ok();
    let (fields, operators) = (config["fields"].as_array().unwrap(), config["operators"].as_array().unwrap());
    let run = async |mut query: Value| {
        (query["query_domain"], query["include_copies"]) = (entity_type.into(), with_copies.into());
        let reply = tenant.post("/query/execute", query.clone()).await;
        assert_eq!(reply.status, 200, "{query}: {}", reply.text);
        reply.ok()
    };
    let ids = |name: &'static str| fields.iter().map(move |field| &field[name]).filter(|id| !id.is_null());
    let all = run(json!({ "columns": Vec::from_iter(ids("dbId").map(|id| json!({ "db_id": id }))) })).await;
    let sort = Vec::from_iter(ids("dbSortId").map(|id| json!({ "db_id": id })));
    for sort in sort.chunks(8) {
        let first = run(json!({ "sort_by": sort, "size": 1 })).await;
        let rest = run(json!({ "sort_by": sort, "search_after": first["search_after"] })).await;
        assert_eq!(
            json!(first["rows"].as_array().unwrap().len() + rest["rows"].as_array().unwrap().len()),
            all["total_rows"]
        );
    }
    for field in fields {
        let offered = operators.iter().filter(|operator| {
            operator["is_negation"] == false && field["operators"].as_array().unwrap().contains(&operator["id"])
        });
        // A test or its negation holds for every row.
        let either = offered.map(|operator| {
            let (id, values) = (operator["id"].as_str().unwrap(), values_for(field, operator));
            let both = [id.to_owned(), format!("not_{id}")];
            let both = both.map(|id| json!({ "field_id": field["id"], "operator_id": id, "values": values }));
            json!({ "operator": "or", "conditions": both })
        });
        let counted = run(json!({ "condition": { "conditions": Vec::from_iter(either) }, "count_only": true })).await;
        assert_eq!(counted["total_rows"], all["total_rows"], "{entity_type} {}", field["id"]);
    }
}

async fn add_chat_message_and_click(tenant: &TestTenant, email: &str) {
    let (id, now) = (Id::generate(), Time::now());
    for statement in [
        sql!(
            "INSERT INTO entities (tenant_id, id, entity_type, app_id, size, verdict, scans, received_at, created_at)
             VALUES ($tenant, $1, 'message', 'chat', 5, 'dlp', 0, $2, $2)",
            id,
            now
        ),
        sql!(
            "INSERT INTO chat_messages (tenant_id, id, sender, sender_fold, channel_name, channel_name_fold, text_fold,
                                        is_external, is_public, is_deleted, tombstoned)
             VALUES ($tenant, $1, 'Dana', 'dana', 'Sales', 'sales', 'the key is here', TRUE, FALSE, FALSE, FALSE)",
            id
        ),
        sql!(
            "INSERT INTO clicks (tenant_id, id, app_id, email_id, url, url_fold, host, recipient, recipient_fold, verdict,
                                 outcome, is_scanner, clicked_at)
             VALUES ($tenant, $1, 'import', $2, 'https://a.example/X', 'https://a.example/x', 'a.example', 'd', 'd', 'phishing', 'blocked', FALSE, $3)",
            id,
            email.parse::<Id>().unwrap(),
            now
        ),
    ] {
        tenant.db.execute(statement).await.unwrap();
    }
}

on_both_databases! {
    async fn every_field_of_every_type_can_be_shown_sorted_and_tested(app: TestApp) {
        let email = app.acme.add("Cc: sam@acme.example\r\n".to_owned() + &mail_with_attachment("Scan", "a.com", &eicar())).await;
        app.acme.scanned(&email).await;
        add_chat_message_and_click(&app.acme, &email).await;
        let user = json!({ "name": "Dana", "email": "dana@acme.example", "aliases": ["d@acme.example"] });
        let user = app.acme.post("/directory", user).await.ok()["id"].clone();
        app.acme.post("/directory", json!({ "kind": "group", "name": "Sales", "email": "sales@acme.example", "members": [user] })).await.ok();

        let config = app.acme.get("/query/config").await.ok();
        let types = Vec::from_iter(config["entity_types"].as_array().unwrap().iter().map(|kind| kind["id"].as_str().unwrap()));
        assert_eq!(types[..6], ["user", "group", "email", "file", "message", "click"]);
        for entity_type in types {
            use_every_field(&app.acme, entity_type, false).await;
            assert_eq!(rows(&app.globex, entity_type, Value::Null, &[]).await, json!([]), "{entity_type}");
        }
        use_every_field(&app.acme, "email", true).await;

        for (entity_type, condition, row) in [
            ("users", test("aliases", "is", "D@acme.example"), json!({ "email": "dana@acme.example", "groups": ["Sales"] })),
            ("groups", test("members", "is", "dana"), json!({ "name": "Sales", "member_count": 1 })),
            ("file", test("extension", "is", "COM"), json!({ "title": "a.com", "fileSize": 68, "parentTitle": "Scan" })),
            ("message", test("body", "contains", "KEY"), json!({ "channel_name": "Sales", "is_external": true })),
            ("click", test("url", "ends_with", "/x"), json!({ "subject": "Scan", "is_blocked": true })),
        ] {
            let columns = Vec::from_iter(row.as_object().unwrap().keys().map(String::as_str));
            assert_eq!(rows(&app.acme, entity_type, condition, &columns).await, json!([row]));
        }
    }

    async fn links_findings_hashes_tags_and_plugins_fields_find_their_email(app: TestApp) {
        let malware = app.acme.add(mail_with_attachment("malware", "a.com", &eicar())).await;
        let link = app.acme.add(mail("link") + "See https://Docs.Partner.example/Plan?x=1 today.").await;
        let leak = "From: dana@acme.example\r\nTo: x@partner.example\r\nSubject: leak\r\n\r\nCharge the card 4000 0012 3456 7899, expires 09/28\r\n";
        let leak = app.acme.add(leak).await;
        for id in [&malware, &link, &leak] {
            app.acme.scanned(id).await;
        }
        app.acme.tag_task(&link, "Follow Up").await;
        let file = rows(&app.acme, "file", Value::Null, &["md5", "sha256", "finding_codes"]).await[0].take();
        for (condition, subject) in [
            (test("links", "contains", "/plan?X=1"), "link"),
            (test("link_hosts", "is", "docs.partner.example"), "link"),
            (test("tags", "is", "follow up"), "link"),
            (test("attachment_md5", "is", file["md5"].as_str().unwrap().to_uppercase()), "malware"),
            (test("attachment_sha256", "in", file["sha256"].clone()), "malware"),
            (test("finding_codes", "is", file["finding_codes"][0].clone()), "malware"),
            (test("checkpoint2.verdict", "is", "malware"), "malware"),
            (test("avanan_dlp.result", "is", "leak"), "leak"),
            (test("avanan_dlp.hits", "greater_than", 0), "leak"),
            (test("findings", "contains", "1 PAYMENT card"), "leak"),
        ] {
            assert_eq!(subjects(&app.acme, condition.clone()).await, [subject], "{condition}");
        }

        // Findings are those of the last scan, and a plugin's fields leave with it.
        app.acme.post("/apps/dlp/disable", json!({})).await.ok();
        app.acme.post("/entity/rescan_sec", json!({ "entity_id": leak })).await.ok();
        let is_gone = async || subjects(&app.acme, test("findings", "contains", "1 PAYMENT card")).await.is_empty().then_some(());
        eventually("the rescan has replaced the finding", is_gone).await;
        let query = request(json!({ "condition": test("avanan_dlp.hits", "is", 1) }));
        app.acme.post("/query/execute", query).await.refused(422, "unknown_field");
    }

    async fn a_plan_streams_every_row_once(app: TestApp) {
        let app = app.without_runner().await;
        let recipients = Vec::from_iter((0..599).map(|number| format!("r{number}@acme.example"))).join(",\r\n ");
        let mut emails = Vec::new();
        for subject in ["a", "b"] {
            emails.push(app.acme.add(format!("Cc: {recipients}\r\n{}", mail(subject))).await.parse::<Id>().unwrap());
        }
        let (tenant, all) = (app.node.tenant(app.acme.id).await.unwrap(), Selection { query_entity_type: "email".into(), ..Selection::default() });
        let plan = Plan::new(&app.node, &tenant, Permission::ALL, &all).unwrap();
        let (mut pages, mut copies) = (plan.ids_only().pages(), Vec::new());
        while let Some(rows) = pages.next().await.unwrap() {
            copies.extend(rows.into_iter().map(|row| (std::cmp::Reverse(row.entity_id), row.copy_id.unwrap())));
        }
        assert_eq!(copies.len(), 1200);
        assert!(copies.is_sorted_by(|one, next| one < next));
        assert_eq!(plan.only(&emails[..1]).count().await.unwrap(), 600);
    }
}

#[tokio::test]
async fn body_text_is_for_those_who_may_read_content_and_is_audited() {
    let app = TestApp::start(Database::Sqlite).await.without_runner().await;
    app.acme
        .add("From: a@b.example\r\nSubject: html\r\nContent-Type: text/html\r\n\r\n<p>Wire the\r\n<b>Money</b></p>")
        .await;
    assert_eq!(subjects(&app.acme, test("body", "contains", "the money")).await, ["html"]);
    assert_eq!(app.acme.get("/audit").await.ok()["entries"][0]["action"], "content.searched");

    let tenant = app.node.tenant(app.acme.id).await.unwrap();
    let emails = Selection { query_entity_type: "email".into(), ..Selection::default() };
    let plan = |selection: &Selection| Plan::new(&app.node, &tenant, &[Permission::ReadEntities], selection).map(drop);
    plan(&emails).unwrap();
    let searching = emails.and(Condition::test("body", "not_contains", vec!["money".into()]));
    assert!(plan(&searching).unwrap_err().to_string().contains("content.read"));
    let users = Selection { query_entity_type: "user".into(), ..Selection::default() };
    assert!(plan(&users).unwrap_err().to_string().contains("directory.read"));
}
