//! Which app an email or a grant gave away, for queries.

use crate::query::{Field, Index, MoreFields};

const OF_EMAIL: &str = "shadow_app_emails sa WHERE sa.tenant_id = emails.tenant_id AND sa.email_id = emails.id";
const OF_GRANT: &str =
    "shadow_app_grants sa WHERE sa.tenant_id = oauth_grants.tenant_id AND sa.grant_id = oauth_grants.id";
const EMAILS: &str = "SELECT sa.email_id FROM shadow_app_emails sa WHERE sa.tenant_id = $tenant";

inventory::submit!(MoreFields {
    entity_type: "email",
    fields: |_| {
        // One row for each app, however many users it has.
        let apps = format!(
            "shadow_apps sp WHERE sp.tenant_id = emails.tenant_id AND sp.id IN (SELECT sa.shadow_app FROM {OF_EMAIL})"
        );
        let name = Field::text("shadow_app", "Outside app", "sp.name", "sp.name_fold").among(apps);
        let id = Field::id("shadow_app_id", "Outside app's id", "sa.shadow_app").among(OF_EMAIL);
        [name, id.indexed(Index::Lookup(EMAILS.to_owned()))].map(|field| field.group("Outside apps")).into()
    }
});

inventory::submit!(MoreFields {
    entity_type: "oauth_grant",
    fields: |_| {
        let is_risky = format!("EXISTS (SELECT 1 FROM {OF_GRANT} AND sa.risky_scopes <> '[]')");
        let id = Field::id("shadow_app_id", "Outside app's id", "sa.shadow_app").among(OF_GRANT);
        [id, Field::boolean("is_risky", "Has risky scopes", is_risky)].map(|field| field.group("Outside apps")).into()
    }
});
