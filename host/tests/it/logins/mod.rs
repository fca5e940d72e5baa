//! Logins: their import and location, the heat map, anomalies and the timeline.

mod anomalies;
mod heat_map;
mod import;
mod location;
pub mod mmdb;
mod timeline;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::support::{Reply, TestTenant};

const HEADER: &str = "time,user,result,ip,city,country,latitude,longitude\n";
const LEEDS: &str = "192.0.2.1,Leeds,GB,53.8,-1.55";
const SINGAPORE: &str = "198.51.100.1,Singapore,SG,1.29,103.85";
const NOWHERE: &str = "203.0.113.1,,,,";

/// A row under [`HEADER`], on a day of March 2026.
pub fn login(day_and_time: &str, user: &str, result: &str, place: &str) -> String {
    format!("2026-03-{day_and_time}:00Z,{user}@acme.example,{result},{place}\n")
}

async fn upload(tenant: &TestTenant, query: &str, file: impl AsRef<[u8]>) -> Reply {
    let uri = format!("/api/v1/logins/import?{query}");
    tenant.send("POST", &uri, "application/octet-stream", file.as_ref().to_vec()).await
}

/// Returns once they are judged.
pub async fn add(tenant: &TestTenant, rows: &[String]) {
    let report = upload(tenant, "app=import", HEADER.to_owned() + &rows.concat()).await.ok();
    assert_eq!(report["added"], rows.len(), "{report}");
    postern::anomalies::wait_until_judged(&tenant.db).await.unwrap();
}

fn decode(page: &Value) -> Vec<Value> {
    let compressed = BASE64_STANDARD.decode(page["rows"].as_str().unwrap()).unwrap();
    serde_json::from_reader(flate2::read::ZlibDecoder::new(&compressed[..])).unwrap()
}

pub async fn places(tenant: &TestTenant, query: &str) -> Vec<Value> {
    decode(&tenant.get(&format!("/get_cache_query?{query}")).await.ok())
}

/// Those columns of every row, by the first.
async fn rows(tenant: &TestTenant, entity_type: &str, columns: &[&str], conditions: Value) -> Vec<Value> {
    let query = json!({
        "query_entity_type": entity_type,
        "condition": { "operator": "and", "conditions": conditions },
        "columns": Vec::from_iter(columns.iter().map(|id| json!({ "db_id": id }))),
        "sort_by": [{ "db_id": columns[0], "order": "asc" }],
        "size": 1000,
    });
    let found = tenant.post("/query/execute", query).await.ok();
    found["rows"].as_array().unwrap().iter().map(|row| columns.iter().map(|id| row[id].clone()).collect()).collect()
}

async fn event_titles(tenant: &TestTenant) -> Vec<String> {
    let titles = rows(tenant, "event", &["title"], json!([])).await;
    titles.iter().map(|row| row[0].as_str().unwrap().replace("@acme.example", "")).collect()
}
