//! The tenant's own people whose mail an app has seen.

use std::collections::BTreeMap;

use postern_store::{Id, TenantDb, Time, sql};
use serde_json::{Value, json};

use crate::{
    error::Result,
    query::{Heading, ValueType},
    tenants::TenantContext,
};

const RECEIVED: &str = "
    SELECT c.mailbox, COUNT(DISTINCT e.id), MAX(e.received_at)
    FROM email_copies c JOIN entities e ON e.tenant_id = c.tenant_id AND e.id = c.email_id
    WHERE c.tenant_id = $tenant AND c.is_internal AND c.email_id >= $2 AND ($1 IS NULL OR e.app_id = $1 OR c.connection_id IN (
        SELECT id FROM connections WHERE tenant_id = $tenant AND app_id = $1))
    GROUP BY c.mailbox";
const SENT: &str = "
    SELECT m.from_address_fold, COUNT(*), MAX(e.received_at)
    FROM emails m JOIN entities e ON e.tenant_id = m.tenant_id AND e.id = m.id
    WHERE m.tenant_id = $tenant AND m.direction <> 'incoming' AND m.id >= $2 AND ($1 IS NULL OR e.app_id = $1)
    GROUP BY m.from_address_fold";

pub fn columns() -> Vec<Heading> {
    let column = |id: &str, label: &str, value_type, width| Heading {
        id: id.into(),
        label: label.into(),
        value_type,
        is_list: false,
        width,
        levels: Vec::new(),
    };
    vec![
        column("email", "Email", ValueType::Text, 260),
        column("name", "Name", ValueType::Text, 200),
        column("received", "Received", ValueType::Number, 90),
        column("sent", "Sent", ValueType::Number, 90),
        column("last_active_at", "Last active", ValueType::Time, 170),
    ]
}

/// One for each person, whose aliases count as their primary address.
pub async fn rows(db: &TenantDb, tenant: &TenantContext, app: Option<&str>, since: Time) -> Result<Vec<Vec<Value>>> {
    let mut users: BTreeMap<String, ([i64; 2], Time)> = BTreeMap::new();
    for (way, text) in [RECEIVED, SENT].into_iter().enumerate() {
        let counted: Vec<(String, i64, Time)> = db.all(sql!(text, app, Id::first_at(since))).await?;
        for (address, count, last) in counted {
            let primary = tenant.directory.primary_address(&address).unwrap_or(&address);
            let (counts, latest) = users.entry(primary.to_owned()).or_insert(([0; 2], last));
            counts[way] += count;
            *latest = last.max(*latest);
        }
    }
    let row = |(address, ([received, sent], last)): (String, ([i64; 2], Time))| {
        vec![json!(address), json!(tenant.directory.name_of(&address)), json!(received), json!(sent), json!(last)]
    };
    Ok(users.into_iter().map(row).collect())
}
