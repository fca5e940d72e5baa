//! Retention, backups, moves, exports and keys.

mod backup;
mod command_line;
mod keys;
mod retention;
mod tenants;

use std::path::Path;

use serde_json::json;

use crate::support::{Client, mail_with_attachment};

/// Too large to be a row.
fn large_mail(subject: &str) -> String {
    mail_with_attachment(subject, "notes.txt", &b"Minutes of the meeting. ".repeat(9000))
}

fn objects_in(folder: &Path) -> usize {
    walkdir::WalkDir::new(folder).min_depth(2).into_iter().flatten().filter(|entry| entry.file_type().is_file()).count()
}

async fn original(client: &Client, email: &str) -> Vec<u8> {
    let reply = client.get(&format!("/sec_match_file/email/{email}?confirm=true")).await;
    assert_eq!(reply.status, 200, "{}", reply.text);
    reply.bytes
}

/// The ids of the emails whose field has that text, in order.
async fn search(client: &Client, field: &str, text: &str) -> Vec<String> {
    let query = json!({
        "query_entity_type": "email", "include_copies": false, "size": 1000,
        "condition": { "field_id": field, "operator_id": "contains", "values": [text] },
        "columns": [{ "db_id": "entity_id" }], "sort_by": [{ "db_id": "entity_id", "order": "asc" }],
    });
    let page = client.post("/query/execute", query).await.ok();
    page["rows"].as_array().unwrap().iter().map(|row| row["entity_id"].as_str().unwrap().to_owned()).collect()
}
