//! The operator's console, the deployment config and MSPs.

mod lifecycle;
mod msp;
mod plans;

use postern_store::sql;
use serde_json::{Value, json};

use crate::support::{Client, Reply, TestApp, TestTenant};

fn within(client: &Client, tenant: &str) -> Client {
    client.with_header("x-postern-tenant", tenant)
}

/// Saves the deployment config as it reads, but for `changes`.
async fn change_plan(operator: &Client, tenant: &str, changes: Value) -> Reply {
    let operator = within(operator, tenant);
    let mut config = operator.get("/deployment_config").await.ok();
    config.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    operator.put("/deployment_config", config).await
}

/// One field of each element.
fn each<'a>(list: &'a Value, pointer: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|one| one.pointer(pointer).unwrap().as_str().unwrap()).collect()
}

/// Who has done that in the tenant, as `kind name`, newest first.
async fn actors_of(tenant: &TestTenant, action: &str) -> Vec<String> {
    let text =
        "SELECT actor_kind || ' ' || actor FROM audit_log WHERE tenant_id = $tenant AND action = $1 ORDER BY id DESC";
    tenant.db.column(sql!(text, action)).await.unwrap()
}

/// Makes both tenants MSPs, and gives the id of an entry on acme's list.
pub async fn plant_shared_block(app: &TestApp, comment: &str) -> Value {
    app.node
        .store
        .deployment()
        .execute(sql!("UPDATE tenants SET is_msp = TRUE, revision = revision + 1"))
        .await
        .unwrap();
    app.acme.post("/msp/blocks", json!({ "kind": "domain", "values": ["bad.example"], "comment": comment })).await.ok();
    app.acme.get("/msp/blocks").await.ok()["entries"][0]["id"].take()
}
