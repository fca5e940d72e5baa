//! The directory's import, the end-user portal and restore requests.

mod digest;
mod directory;
mod held_mail;
mod requests;
pub mod scene;
mod sign_in;

use postern_store::{Id, sql};
use serde_json::Value;

use crate::support::TestTenant;

/// A restore request for the email's one copy, for a test that has no gateway to hold it. Gives its id.
pub async fn plant_request(tenant: &TestTenant, email: &str) -> Value {
    let text = "INSERT INTO restore_requests (tenant_id, id, email_id, copy_id, requester, commentary, state, requested_at, due_at)
                SELECT tenant_id, $1, email_id, id, mailbox, '', 'requested', 0, 0 FROM email_copies
                WHERE tenant_id = $tenant AND email_id = $2";
    let id = Id::generate();
    tenant.db.execute(sql!(text, id, email.parse::<Id>().unwrap())).await.unwrap();
    id.to_string().into()
}
