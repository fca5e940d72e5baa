//! What queries can ask of logins, file events and OAuth grants.

use crate::query::{EntityTable, Field, Index, Scope};

inventory::submit!(EntityTable {
    id: "login",
    label: "Logins",
    order: 80,
    table: "logins",
    app: Some("logins.app_id"),
    usual_columns: &["at", "user", "is_success", "ip_address", "city", "country", "source"],
    usual_condition: Some("user"),
    fields: |scope| vec![
        Field::time("at", "Time", "logins.at"),
        Field::folded("user", "User", "logins.user_key").width(260).indexed(Index::Own("logins_user")),
        Field::boolean("is_success", "Successful", "logins.is_success"),
        Field::ascii("failure_reason", "Why it failed", "logins.failure_reason").nullable(),
        Field::folded("ip_address", "IP address", "logins.ip_address").nullable().width(150),
        Field::text("city", "City", "logins.city", "logins.city_fold").nullable().width(150),
        Field::text("region", "Region", "logins.region", "logins.region_fold").nullable().width(150),
        Field::ascii("country", "Country", "logins.country").nullable().width(110),
        Field::folded("coordinates", "Coordinates", "NULLIF(logins.coordinates, '')").nullable().width(170),
        Field::ascii("application", "Application", "logins.application").nullable(),
        Field::ascii("user_agent", "Browser", "logins.user_agent").nullable(),
        Field::number("count", "Times", "logins.count"),
        source(scope, "logins.app_id"),
    ],
    ..EntityTable::PLAIN
});

inventory::submit!(EntityTable {
    id: "file_event",
    label: "File events",
    order: 85,
    table: "file_events",
    app: Some("file_events.app_id"),
    usual_columns: &["at", "user", "description", "file_name", "ip_address", "source"],
    usual_condition: Some("user"),
    fields: |scope| {
        let file = |column: &str| {
            format!(
                "SELECT MAX(f.{column}) FROM items i CROSS JOIN files f WHERE i.tenant_id = file_events.tenant_id
                 AND i.known_as = file_events.file AND i.app_id = file_events.app_id AND f.tenant_id = i.tenant_id AND f.id = i.id"
            )
        };
        vec![
            Field::time("at", "Time", "file_events.at"),
            Field::folded("user", "User", "file_events.user_key").width(260),
            Field::ascii("event_type", "Type", "file_events.event_type"),
            Field::ascii("description", "What happened", "file_events.description").width(280),
            Field::text("file_name", "File", file("name"), file("name_fold")).nullable().width(280),
            Field::id("file_id", "File's id", file("id")).nullable(),
            Field::folded("ip_address", "IP address", "file_events.ip_address").nullable().width(150),
            source(scope, "file_events.app_id"),
        ]
    },
    ..EntityTable::PLAIN
});

inventory::submit!(EntityTable {
    id: "oauth_grant",
    label: "OAuth grants",
    order: 90,
    table: "oauth_grants",
    app: Some("oauth_grants.app_id"),
    usual_columns: &["granted_at", "app_name", "user", "scopes", "is_revoked"],
    usual_condition: Some("app_name"),
    fields: |scope| vec![
        Field::time("granted_at", "Granted", "oauth_grants.granted_at"),
        Field::text("app_name", "Application", "oauth_grants.app_name", "oauth_grants.app_name_fold"),
        Field::ascii("client_id", "Client id", "oauth_grants.client_id"),
        Field::ascii("publisher", "Publisher", "oauth_grants.publisher").nullable(),
        Field::folded("user", "User", "oauth_grants.user_key").nullable().width(260),
        Field::ascii("scopes", "Scopes", "oauth_grants.scopes").width(360),
        Field::time("last_seen_at", "Last seen", "oauth_grants.last_seen_at"),
        Field::boolean("is_revoked", "Revoked", "oauth_grants.is_revoked"),
        source(scope, "oauth_grants.app_id"),
    ],
    ..EntityTable::PLAIN
});

fn source(scope: &Scope, column: &str) -> Field {
    Field::folded("source", "App", column).width(140).offering(crate::query::config::sources(scope.tenant))
}
