//! The applications that users have let in, and their sessions. One scope covers both.

use postern_google::{Outcome, directory, scope, send};
use postern_plugin_sdk::{
    ActOutput, Change, Connection, Fields, Kind, OAuthGrant, Page, Party, Result, SyncInput, Value, host::http::encode,
    json,
};

use crate::audit;

pub const STREAM: &str = "oauth_grants";
/// Each takes a call or two of their own.
const USERS_PER_PAGE: &str = "20";
/// Google allows 250 calls with a filter.
const SEARCHES_PER_MINUTE: u32 = 200;

fn tokens(connection: &Connection, user: &str) -> Result<Value> {
    directory::api(connection, scope::SECURITY)?.get(&format!("/users/{}/tokens", encode(user)), &[])
}

pub fn probe(connection: &Connection) -> Result<Value> {
    tokens(connection, connection.settings.text("admin")?.trim())
}

pub fn sync(input: &SyncInput) -> Result<Page> {
    directory::listing(input, Kind::Grant, |token| {
        let fields = ("fields", "nextPageToken,users(id,primaryEmail,name/fullName)");
        let query = [directory::CUSTOMER, fields, ("maxResults", USERS_PER_PAGE)];
        let page = directory::api(&input.connection, scope::USERS)?.page("/users", &query, token)?;
        let mut grants = Vec::new();
        for user in page.list("users") {
            grants.extend(grants_of(&input.connection, user)?);
        }
        Ok((grants, page))
    })
}

fn grants_of(connection: &Connection, user: &Value) -> Result<Vec<Change>> {
    let id = user.text("id");
    let tokens = tokens(connection, id).found()?.unwrap_or_default();
    if tokens.list("items").is_empty() {
        return Ok(Vec::new());
    }
    let consents = consents(connection, id).settled()?.unwrap_or_default();
    let party =
        Party { id: id.into(), name: user.text("name/fullName").into(), email: user.text("primaryEmail").into() };
    let grant = |token: &Value| {
        let client_id = token.text("clientId");
        let names_it = |event: &Value| audit::parameter(event, "client_id").as_deref() == Some(client_id);
        let records = consents.list("items").iter().filter(|record| record.list("events").iter().any(names_it));
        Change::Grant(Box::new(OAuthGrant {
            provider_id: format!("{id}/{client_id}"),
            client_id: client_id.into(),
            app_name: token.optional("displayText").unwrap_or_else(|| client_id.into()),
            publisher: None,
            user: Some(party.clone()),
            scopes: token.texts("scopes"),
            granted_at: records.filter_map(|record| record.time("id/time")).min(),
        }))
    };
    Ok(tokens.list("items").iter().map(grant).collect())
}

/// A token has no date, but the log may have its consent.
fn consents(connection: &Connection, user: &str) -> Result<Value> {
    let request = audit::api(connection)?.request("GET", &format!("/{}/applications/token", encode(user)));
    let request = request.query(&[("eventName", "authorize"), ("maxResults", "1000")]);
    send(&request.paced("the log of OAuth consents", Some(SEARCHES_PER_MINUTE)))?.json()
}

pub fn sign_out(connection: &Connection, user: &str) -> Result<ActOutput> {
    let request =
        directory::api(connection, scope::SECURITY)?.request("POST", &format!("/users/{}/signOut", encode(user)));
    // Google refuses a POST that states no length.
    send(&request.json(&json!({}))?).map(|_| ActOutput::default())
}
