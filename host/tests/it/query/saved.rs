use serde_json::{Value, json};

use super::{subjects, test};
use crate::support::{Client, Database, Reply, TestApp, eventually, mail};

fn definition(label: &str) -> Value {
    json!({
        "label": label, "query_entity_type": "email", "severity": "high", "condition": test("subject", "contains", "invoice"),
        "columns": [{ "db_id": "from", "column_label": "Sender", "width": 300 }], "sort_by": [{ "db_id": "from", "order": "desc" }],
    })
}

async fn import(client: &Client, file: impl AsRef<[u8]>) -> Reply {
    let head = b"--b\r\nContent-Disposition: form-data; name=\"import\"; filename=\"q.json\"\r\n\r\n";
    let form = [&head[..], file.as_ref(), b"\r\n--b--\r\n"].concat();
    client.send("POST", "/api/v1/query/import", "multipart/form-data; boundary=b", form).await
}

async fn listed(client: &Client, filter: &str, name: &str) -> Vec<Value> {
    let list = client.get(&format!("/query?{filter}")).await.ok();
    list["queries"].as_array().unwrap().iter().map(|query| query[name].clone()).collect()
}

on_both_databases! {
    async fn a_query_is_saved_changed_run_and_deleted(app: TestApp) {
        let mut saved = app.acme.post("/query", definition("Invoices")).await.ok();
        let path = format!("/query/{}", saved["id"].as_str().unwrap());
        for (name, sent) in definition("Invoices").as_object().unwrap() {
            assert_eq!(saved[name], *sent);
        }
        assert_eq!(json!([saved["type"], saved["status"], saved["severity_level"]]), json!(["query", "saved", 4]));
        app.acme.post("/query/execute", saved.clone()).await.ok();

        saved["label"] = "Bills".into();
        saved["schedule"] = json!({ "frequency": "daily", "time": "08:00", "time_zone": "UTC" });
        assert_eq!(app.acme.put(&path, saved.clone()).await.ok()["schedule"]["text"], "Every day at 08:00");
        app.acme.post("/query", json!({ "name": "Archives", "domain": "files", "subtype": "weekly" })).await.ok();
        assert_eq!(listed(&app.acme, "", "label").await, ["Archives", "Bills"]);
        assert_eq!(listed(&app.acme, "subtype=custom", "label").await, ["Bills"]);
        assert_eq!(listed(&app.acme, "entity=file", "label").await, ["Archives"]);

        let other_names = json!({
            "name": "Other names", "entity_type": "email", "severity": "verylow", "report_condition": test("subject", "is", "a"),
            "report_columns": [{ "field_id": "from", "order": 2 }, { "field_id": "subject", "label": "About", "order": 1, "width": 90 }],
            "scheduledExport": { "frequency": "daily", "time": "09:00", "time_zone": "UTC" },
        });
        let other = app.acme.post("/query/", other_names.clone()).await.ok();
        assert_eq!(other["columns"][0], json!({ "db_id": "subject", "column_label": "About", "width": 90 }));
        assert_eq!([&other["condition"], &other["createdBy"]], [&other_names["report_condition"], &json!("First token")]);
        assert_eq!(json!([other["severity_level"], other["schedule"]["text"]]), json!([1, "Every day at 09:00"]));
        assert_eq!(app.acme.get("/query/?entity=email").await.ok()["queries"][1]["label"], "Other names");

        for (name, value, code) in [
            ("severity", json!("dire"), "invalid_severity"),
            ("status", json!("asleep"), "invalid_status"),
            ("label", json!(" "), "invalid_name"),
            ("condition", test("subjekt", "is", "a"), "unknown_field"),
            ("report_actions", json!([{ "action_id": "explode" }]), "unknown_action"),
        ] {
            let mut wrong = saved.clone();
            wrong[name] = value;
            app.acme.put(&path, wrong).await.refused(422, code);
        }
        assert_eq!(app.acme.get(&path).await.ok()["condition"], saved["condition"]);
        app.acme.delete(&path).await.ok();
        app.acme.get(&path).await.refused(404, "not_found");
        assert_eq!(app.acme.get("/audit").await.ok()["entries"][0]["action"], "query.deleted");
    }

    async fn legacy_policies_list_beside_queries_and_can_be_paused_and_marked(app: TestApp) {
        app.acme.post("/query", definition("a query")).await.ok();
        let policy = |name: &str, severity: Value, status: &str| json!({
            "policy_id": 17, "name": name, "entity_type": "import_email", "context_saas": "import", "severity": severity,
            "policy_status": status, "creator": "old@acme.example", "created": "2021-03-04T05:06:07",
            "report_actions": [{ "action_id": "tag", "data": { "tags": ["legacy"] } }],
        });
        let policies = [policy("b", json!("veryhigh"), "pause"), policy("c", json!(3), "RUNNING"), policy("d", json!("odd"), "draft")];
        assert_eq!(import(&app.acme, json!({ "policies": policies }).to_string()).await.ok()["imported"], json!(["b", "c", "d"]));
        assert_eq!(listed(&app.acme, "", "type").await, ["query", "policy", "policy", "policy"]);
        assert_eq!(listed(&app.acme, "", "status").await, ["saved", "paused", "paused", "unknown"], "none acts unasked");
        assert_eq!(listed(&app.acme, "", "severity_level").await, [4, 5, 3, 1]);
        assert_eq!(listed(&app.acme, "", "created_at").await[1], "2021-03-04T05:06:07Z");
        assert_eq!(listed(&app.acme, "", "creator").await[1], "old@acme.example");

        let ids = listed(&app.acme, "", "id").await;
        let operate = async |operator: &str, ids: Value| {
            app.acme.put("/policies/policy_catalog/operation", json!({ "operator": operator, "policies_ids": ids })).await
        };
        operate("resume", json!([ids[1], ids[2]])).await.ok();
        app.acme.add(mail("new")).await;
        let is_tagged = async || subjects(&app.acme, test("tags", "is", "legacy")).await.pop();
        eventually("a resumed policy has acted on new mail", is_tagged).await;
        operate("pause", json!([ids[2]])).await.ok();
        operate("mark_for_deletion", json!([ids[3], "0000000000000001"])).await.refused(404, "not_found");
        assert_eq!(listed(&app.acme, "", "status").await, ["saved", "running", "paused", "unknown"]);
        operate("mark_for_deletion", json!([ids[1], ids[3]])).await.ok();
        assert_eq!(listed(&app.acme, "", "label").await, ["a query", "c"]);
        operate("unmark", json!([ids[1]])).await.ok();
        assert_eq!(listed(&app.acme, "", "status").await, ["saved", "stopped", "paused"]);
    }
}

#[tokio::test]
async fn definitions_travel_between_tenants_and_failures_are_named() {
    let app = TestApp::start(Database::Sqlite).await;
    app.acme.post("/query", definition("Счета")).await.ok();
    let mut file = app.acme.post("/query/export", json!({})).await.ok();
    let broken = json!({ "label": "Broken", "query_entity_type": "email", "condition": test("colour", "is", "red") });
    file["queries"].as_array_mut().unwrap().extend([broken, json!(7)]);

    let report = import(&app.globex, file.to_string()).await.ok();
    assert_eq!(json!([report["imported"], report["error"]]), json!([["Счета"], ["Broken", "Entry 3"]]));
    assert!(report["failures"][0]["reason"].as_str().unwrap().contains("colour"));
    for name in ["condition", "columns", "sort_by", "severity"] {
        assert_eq!(listed(&app.globex, "", name).await, listed(&app.acme, "", name).await);
    }

    // As Notepad and PowerShell save it.
    let text = format!("\u{feff}{file:#}").replace('\n', "\r\n");
    for saved in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        assert_eq!(import(&app.globex, saved).await.ok()["unchanged"], json!(["Счета"]));
    }
    assert!(import(&app.globex, "label,from\n").await.refused(422, "invalid_file").contains("line 1"));
    import(&app.globex, "{}").await.refused(422, "invalid_file");
    import(&app.globex, vec![b' '; 2_100_000]).await.refused(413, "too_large");
    assert_eq!(listed(&app.globex, "", "label").await.len(), 1);
}

#[tokio::test]
async fn a_severity_is_taken_by_level_name_or_query_value() {
    let app = TestApp::start(Database::Sqlite).await;
    for (level, name, value) in [
        (1, "VeryLow", "verylow"),
        (2, "Low", "low"),
        (3, "Medium", "medium"),
        (4, "High", "high"),
        (5, "Critical", "veryhigh"),
    ] {
        for given in [json!(level), json!(name), json!(value)] {
            let query = json!({ "label": format!("Severity {given}"), "query_domain": "email", "severity": given });
            let saved = app.acme.post("/query", query).await.ok();
            assert_eq!(json!([saved["severity"], saved["severity_level"]]), json!([value, level]), "{given}");
        }
    }
}
