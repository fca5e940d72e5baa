use postern_store::Id;
use sha2::{Digest, Sha256};

use super::*;
use crate::support::{mail, mail_with_attachment};

const TECHNICIAN: &str = "analyst@msp.example";

/// Creates the tenant `msp`, and gives its admin.
async fn create_msp(app: &TestApp, operator: &Client, customers: &[&str]) -> Client {
    let new = json!({ "name": "msp", "domains": ["msp.example"], "admin": "boss@msp.example" });
    let created = operator.post("/tenants", new).await.ok();
    change_plan(operator, "acme", json!({ "managed_by": "msp" })).await.refused(409, "not_an_msp");
    change_plan(operator, "msp", json!({ "is_msp": true })).await.ok();
    for customer in customers {
        change_plan(operator, customer, json!({ "managed_by": "msp" })).await.ok();
    }
    within(&app.accept(created["setup_url"].as_str().unwrap()).await, "msp")
}

/// Each is a campaign of its own, with its number as its title and its time.
async fn plant_events(tenant: &TestTenant, numbers: Vec<i64>) {
    let mut tx = tenant.db.begin().await.unwrap();
    for number in numbers {
        let text = "INSERT INTO events (tenant_id, id, entity_type, entity_id, topic, app_id, event_type, severity, state, title,
                        title_fold, party, party_fold, summary, summary_fold, campaign, created_at, seen_at, updated_at)
                    VALUES ($tenant, $1, 'email', $1, 'content', 'import', 'spam', $2, 'new', $3, $3, '', '', '', '', $3, 0, $4, 0)";
        tx.execute(sql!(text, Id::generate(), 1 + number % 5, number.to_string(), number)).await.unwrap();
    }
    tx.commit().await.unwrap();
}

/// The titles on the first three pages.
async fn walk(client: &Client, query: &str) -> Vec<i64> {
    let mut titles = Vec::new();
    for page in 0..3 {
        let rows = client.get(&format!("/msp/events?page={page}&{query}")).await.ok()["rows"].take();
        titles.extend(each(&rows, "/event/title").into_iter().map(|title| title.parse::<i64>().unwrap()));
    }
    titles
}

on_both_databases! {
    async fn technicians_work_one_queue_within_their_grants(app: TestApp) {
        let (acme, operator) = (&app.acme, app.operator().await);
        let boss = create_msp(&app, &operator, &["acme", "globex"]).await;
        change_plan(&operator, "acme", json!({ "is_msp": true })).await.refused(422, "nested_msp");
        change_plan(&operator, "msp", json!({ "is_msp": false })).await.refused(409, "msp_has_customers");
        change_plan(&operator, "acme", json!({ "isManagedService": true })).await.ok();
        let invited = boss.post("/invitations", json!({ "email": TECHNICIAN, "role_id": "analyst" })).await.ok();
        let technician = within(&app.accept(invited["setup_url"].as_str().unwrap()).await, "msp");
        let id = boss.get("/msp/technicians").await.ok()["technicians"][0]["id"].as_str().unwrap().to_owned();
        let grant = async |by: &Client, tenants: &[&str]| {
            let grants: Vec<_> = tenants.iter().map(|tenant| json!({ "tenant": tenant, "role_id": "admin" })).collect();
            by.put(&format!("/msp/technicians/{id}"), json!({ "grants": grants })).await
        };
        let (of_globex, of_acme): (Vec<i64>, Vec<i64>) = (0..110).partition(|number| number % 4 == 0);
        plant_events(acme, of_acme.clone()).await;
        plant_events(&app.globex, of_globex.clone()).await;
        let newest_first = |numbers: Vec<i64>| numbers.into_iter().rev().collect::<Vec<_>>();

        assert!(walk(&boss, "").await.is_empty(), "being the MSP's admin is no grant");
        grant(&boss, &["acme"]).await.ok();
        assert_eq!(walk(&technician, "order=newest").await, newest_first(of_acme));
        assert_eq!(each(&technician.get("/msp/tenants").await.ok()["tenants"], "/name"), ["msp", "acme"]);
        technician.get("/msp/events?of_tenant=globex").await.refused(404, "not_found");
        within(&technician, "globex").get("/events").await.refused(404, "not_found");

        // Even as a customer's admin, a technician has no way to more access.
        let in_acme = within(&technician, "acme");
        for client in [&technician, &in_acme] {
            grant(client, &["acme", "globex"]).await.refused(403, "forbidden");
            client.post("/msp/blocks", json!({ "kind": "domain", "values": ["bad.example"] })).await.refused(403, "forbidden");
            client.post("/tokens", json!({ "name": "Mine", "role_id": "analyst" })).await.refused(403, "forbidden");
            client.post("/invitations", json!({ "email": "me@else.example", "role_id": "analyst" })).await.refused(403, "forbidden");
            client.put("/tenant", client.get("/tenant").await.ok()).await.refused(403, "forbidden");
        }
        in_acme.put("/deployment_config/training", json!({})).await.ok();
        grant(&boss, &["msp"]).await.refused(422, "unknown_customer");

        grant(&within(&operator, "msp"), &["acme", "globex"]).await.ok();
        let mut by_priority = newest_first((0..110).collect());
        assert_eq!(walk(&technician, "order=newest").await, by_priority);
        by_priority.sort_by_key(|number| -(number % 5));
        assert_eq!(walk(&technician, "").await, by_priority);
        assert_eq!(walk(&technician, "min_severity=5").await, by_priority[..22]);
        assert_eq!(walk(&technician, "order=newest&of_tenant=globex").await, newest_first(of_globex));
        let page = technician.get("/msp/events").await.ok();
        assert_eq!((&page["total_rows"], &page["counts"]["open"]), (&json!(110), &json!(110)));
        assert_eq!(each(&page["rows"], "/tenant")[..2], ["acme", "globex"]);

        let triage = json!({ "event_ids": page["rows"][0]["event_ids"], "assignee": TECHNICIAN });
        in_acme.post("/events/triage", triage).await.ok();
        assert_eq!(actors_of(acme, "event.assigned").await, [format!("technician {TECHNICIAN}")]);
        assert_eq!(actors_of(acme, "technician.granted").await, ["technician boss@msp.example"]);
        assert_eq!(each(&acme.get("/technicians").await.ok()["technicians"], "/email"), [TECHNICIAN]);

        // Access ends with the MSP's suspension, the customer's leaving, and the technician's.
        operator.put("/tenants/msp/suspension", json!({ "is_suspended": true })).await.ok();
        in_acme.get("/events").await.refused(404, "not_found");
        operator.put("/tenants/msp/suspension", json!({ "is_suspended": false })).await.ok();
        for managed_by in [Value::Null, json!("msp")] {
            change_plan(&operator, "globex", json!({ "managed_by": managed_by })).await.ok();
            within(&technician, "globex").get("/events").await.refused(404, "not_found");
        }
        in_acme.get("/events").await.ok();
        boss.delete(&format!("/members/{id}")).await.ok();
        in_acme.get("/events").await.refused(404, "not_found");
        assert_eq!(acme.get("/technicians").await.ok()["technicians"], json!([]));
    }

    async fn one_block_list_applies_while_a_tenant_is_a_customer(app: TestApp) {
        let (acme, globex, operator) = (&app.acme, &app.globex, app.operator().await);
        let boss = create_msp(&app, &operator, &["acme"]).await;
        let is_blocked = async |tenant: &TestTenant, message: String| {
            let details = tenant.scan(format!("X-Try: {}\r\n{message}", Id::generate())).await;
            let is_listed = details.to_string().contains("The MSP’s block list");
            assert_eq!(is_listed, details["verdict"] != "clean", "{details}");
            is_listed
        };
        let from = |sender: &str| mail("Hello").replace("robin@partner.example", sender);
        let linking = |url: &str| format!("{}{url}\r\n", mail("Hello"));
        assert!(!is_blocked(acme, from("eve@partner.example")).await);

        let block = async |kind: &str, value: &str| boss.post("/msp/blocks", json!({ "kind": kind, "values": [value] })).await;
        block("hash", "abc").await.refused(422, "invalidMd5OrSha256");
        block("hash", &hex::encode_upper(Sha256::digest(b"Plain words."))).await.ok();
        block("url", "hxxps://docs.partner[.]example/one").await.ok();
        block("domain", "unwanted.example").await.ok();
        for added in [1, 0] {
            assert_eq!(block("sender", "Eve@partner.example").await.ok()["added"], added);
        }
        for message in [
            from("eve@partner.example"),
            from("anyone@mail.unwanted.example"),
            linking("https://www.unwanted.example/"),
            linking("https://docs.partner.example/one"),
            mail_with_attachment("Hello", "words.txt", b"Plain words."),
        ] {
            assert!(is_blocked(acme, message.clone()).await, "{message}");
        }
        assert!(!is_blocked(acme, linking("https://docs.partner.example/two")).await);
        assert!(!is_blocked(globex, from("eve@partner.example")).await);

        let seen = acme.get("/msp/blocks").await.ok();
        assert_eq!(each(&seen["entries"], "/kind"), ["sender", "domain", "url", "hash"]);
        assert_eq!(each(&seen["entries"], "/applied_by/0").len(), 4);
        let sender = seen["entries"][0]["id"].as_str().unwrap();
        acme.delete(&format!("/msp/blocks/{sender}")).await.refused(409, "not_an_msp");
        acme.delete(&format!("/exceptions/{sender}")).await.refused(404, "not_found");
        assert_eq!(actors_of(acme, "shared_block.added").await, ["technician boss@msp.example"; 4]);

        change_plan(&operator, "globex", json!({ "managed_by": "msp" })).await.ok();
        change_plan(&operator, "acme", json!({ "managed_by": null })).await.ok();
        assert!(is_blocked(globex, from("eve@partner.example")).await);
        assert!(!is_blocked(acme, from("eve@partner.example")).await);
        assert_eq!(acme.get("/msp/blocks").await.ok()["entries"], json!([]));
        boss.delete(&format!("/msp/blocks/{sender}")).await.ok();
        assert!(!is_blocked(globex, from("eve@partner.example")).await);
    }
}
