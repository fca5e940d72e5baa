//! Tasks, exports, schedules and the mail relay.

mod actions;
mod cadence;
mod exports;
mod mailer;
mod relay_tls;
mod running;
pub mod schedules;
mod tasks;

use std::{process::Stdio, sync::LazyLock};

use serde_json::{Value, json};

use crate::support::{Client, TestTenant, missing_package};

const PYTHON: &str = "/usr/bin/python3";

/// `base`, with the fields of `changes`.
pub fn with(mut base: Value, changes: Value) -> Value {
    base.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    base
}

/// The emails for which one test holds, by subject.
pub fn emails_where(field: &str, operator: &str, value: &str) -> Value {
    json!({
        "query_domain": "email",
        "query_entity_type": "email",
        "condition": { "operator": "and", "conditions": [{ "field_id": field, "operator_id": operator, "values": [value] }] },
        "columns": [{ "db_id": "subject" }],
        "sort_by": [{ "db_id": "subject", "order": "asc" }],
    })
}

async fn save(client: &Client, label: &str, selection: Value) -> String {
    client.post("/query", with(selection, json!({ "label": label }))).await.ok()["id"].as_str().unwrap().to_owned()
}

fn has_readers() -> bool {
    static FOUND: LazyLock<bool> = LazyLock::new(|| {
        let check = "import msoffcrypto, openpyxl, shutil; assert shutil.which('7zz') or shutil.which('7z')";
        let status = std::process::Command::new(PYTHON).args(["-c", check]).stderr(Stdio::null()).status();
        status.is_ok_and(|status| status.success())
    });
    if !*FOUND {
        missing_package("7zip, python3-openpyxl or python3-msoffcrypto-tool");
    }
    *FOUND
}

/// What `read_export.py` finds in the file, or why it cannot open it.
async fn open(name: &str, bytes: &[u8], password: &str) -> Result<Value, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    let mut reader = tokio::process::Command::new(PYTHON);
    reader.args(["-c", include_str!("read_export.py")]).arg(path).arg(password).env("LC_ALL", "C.UTF-8");
    let output = reader.stdin(Stdio::null()).output().await.unwrap();
    serde_json::from_slice(&output.stdout).map_err(|_| String::from_utf8_lossy(&output.stderr).into_owned())
}

/// The id of a finished report.
pub async fn report(tenant: &TestTenant, label: &str) -> Value {
    let path = format!("/query/{}/schedule", save(tenant, label, emails_where("subject", "is", label)).await);
    tenant.put(&path, json!({ "frequency": "monthly", "week": 1, "day": 0, "time": "00:00" })).await.ok();
    let run = tenant.post(&format!("{path}/run"), Value::Null).await.ok();
    schedules::ended_runs(tenant, 1).await;
    run["id"].clone()
}
