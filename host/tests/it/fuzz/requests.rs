//! What reaches a parser of ours through the API: CSV imports, query cursors, and the little languages in JSON bodies.

use postern_store::sql;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{fuzzer::Fuzzer, read_seeds};
use crate::support::{Reply, TestApp, eventually, mail};

#[derive(Deserialize)]
struct Seeds {
    imports: Vec<Request>,
    forms: Vec<Request>,
    /// Routes that read what those have stored.
    listings: Vec<String>,
}

#[derive(Deserialize)]
struct Request {
    path: String,
    body: String,
}

async fn post(app: &TestApp, path: &str, content_type: &str, body: Vec<u8>) -> Reply {
    let reply = app.acme.send("POST", &format!("/api/v1{path}"), content_type, body).await;
    // A plugin's crash comes back as a refusal.
    assert!(reply.status < 500 && !reply.text.contains("it crashed"), "{path}: {} {}", reply.status, reply.text);
    reply
}

async fn fuzz_imports(app: &TestApp, imports: &[Request]) {
    let upload = async |path: &str, file: Vec<u8>| post(app, path, "application/octet-stream", file).await;
    for Request { path, body } in imports {
        let report = upload(path, body.clone().into_bytes()).await.ok();
        assert!(report["added"].as_u64() > Some(0), "{path}: {report}");
    }
    let mut fuzzer = Fuzzer::new(200);
    while fuzzer.next_case() {
        let Request { path, body } = fuzzer.pick(imports);
        let mut file = fuzzer.mutate(body.as_bytes());
        if fuzzer.rng.u8(..10) == 0 {
            let text = format!("\u{feff}{}", String::from_utf8_lossy(&file));
            file = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        }
        fuzzer.count(upload(path, file).await.status == 200);
    }
    fuzzer.finish(50);
}

async fn fuzz_forms(app: &TestApp, forms: &[Request]) {
    let submit = async |path: &str, form: String| post(app, path, "application/json", form.into_bytes()).await;
    for Request { path, body } in forms {
        submit(path, body.clone()).await.ok();
    }
    let mut fuzzer = Fuzzer::new(200);
    while fuzzer.next_case() {
        let Request { path, body } = fuzzer.pick(forms);
        let form = fuzzer.mutate_json(&serde_json::from_str(body).unwrap());
        fuzzer.count(!submit(path, form.to_string()).await.text.contains("invalid_request"));
    }
    fuzzer.finish(50);
}

async fn fuzz_cursors(app: &TestApp) {
    let page = async |after: &Value| {
        let query = json!({
            "query_entity_type": "email", "columns": [{ "db_id": "subject" }], "size": 1, "search_after": after,
            "sort_by": [{ "db_id": "subject", "order": "asc" }, { "db_id": "received_at", "order": "desc" }],
        });
        post(app, "/query/execute", "application/json", query.to_string().into_bytes()).await
    };
    let cursor = page(&Value::Null).await.ok()["search_after"].clone();
    assert_eq!(page(&cursor).await.ok()["rows"][0]["subject"], "b");
    let mut fuzzer = Fuzzer::new(100);
    while fuzzer.next_case() {
        let altered = fuzzer.mutate_json(&cursor);
        let reply = page(&altered).await;
        let is_none = altered.is_null() || altered == json!([]);
        assert!(reply.status == 422 || altered == cursor || is_none, "{}", reply.text);
        fuzzer.count(reply.text.contains("invalid_cursor"));
    }
    fuzzer.finish(50);
}

on_both_databases! {
    async fn cursors_forms_and_imports(app: TestApp) {
        let seeds: Seeds = read_seeds("requests");
        for subject in ["a", "b"] {
            app.acme.add(mail(subject)).await;
        }
        fuzz_cursors(&app).await;
        fuzz_forms(&app, &seeds.forms).await;
        fuzz_imports(&app, &seeds.imports).await;

        for path in &seeds.listings {
            app.acme.get(path).await.ok();
        }
        app.acme.scan(mail("Judged under all that was imported")).await;
        eventually("the logins are judged, and no job has failed", async || {
            let failed = sql!("SELECT last_error FROM jobs WHERE tenant_id = $tenant AND last_error IS NOT NULL");
            assert_eq!(app.acme.db.column::<String>(failed).await.unwrap(), Vec::<String>::new());
            let judging = postern::anomalies::wait_until_judged(&app.acme.db);
            tokio::time::timeout(std::time::Duration::from_secs(1), judging).await.ok()
        })
        .await
        .unwrap();
    }
}
