//! What outside applications may do: in a user's name, or in their own.

use std::collections::{BTreeMap, BTreeSet};

use postern_microsoft::{Call, Graph, directory::party, feed, path};
use postern_plugin_sdk::{Change, Fields, Kind, OAuthGrant, Page, Result, SyncInput, Value};

pub const ROLE: &str = "Directory.Read.All";
const MICROSOFT_TENANTS: [&str; 2] = ["f8cdef31-a31e-4b4a-93e4-5f571e91255a", "72f988bf-86f1-41af-91ab-2d7cd011db47"];
/// Graph, Exchange Online and SharePoint.
const RESOURCES: [&str; 3] = [
    "00000003-0000-0000-c000-000000000000",
    "00000002-0000-0ff1-ce00-000000000000",
    "00000003-0000-0ff1-ce00-000000000000",
];

pub fn sync(input: &SyncInput) -> Result<Page> {
    let graph = Graph::new(&input.connection, "directory")?;
    let first = graph.get("oauth2PermissionGrants");
    let mut page = feed::follow(input, first, &[Kind::Grant], |batch| delegated(&graph, batch.entries))?;
    // They belong to the same listing, and so come before its end.
    if let Some(end) = page.changes.pop_if(|last| matches!(last, Change::EndListing(_))) {
        for resource in RESOURCES {
            page.changes.extend(app_only(&graph, resource)?);
        }
        page.changes.push(end);
    }
    Ok(page)
}

/// The users and applications that those fields name.
fn named_in(graph: &Graph, entries: &[Value], fields: &[&str]) -> Result<BTreeMap<String, Value>> {
    let ids = entries.iter().flat_map(|entry| fields.iter().map(|field| entry.text(field)));
    let ids: BTreeSet<_> = ids.filter(|id| !id.is_empty()).collect();
    Ok(graph.objects(&Vec::from_iter(ids))?.into_iter().map(|object| (object.text("id").into(), object)).collect())
}

/// `None` for Microsoft's own applications.
fn grant_to(app: &Value, provider_id: String) -> Option<OAuthGrant> {
    (!MICROSOFT_TENANTS.contains(&app.text("appOwnerOrganizationId"))).then(|| OAuthGrant {
        provider_id,
        client_id: app.text("appId").into(),
        app_name: app.text("displayName").into(),
        publisher: app.optional("verifiedPublisher/displayName"),
        ..OAuthGrant::default()
    })
}

fn delegated(graph: &Graph, entries: &[Value]) -> Result<Vec<Change>> {
    // `clientId` is the id of a service principal, and not the application's own.
    let named = named_in(graph, entries, &["clientId", "principalId"])?;
    let change_of = |entry: &Value| {
        let grant = grant_to(named.get(entry.text("clientId"))?, entry.optional("id")?)?;
        let is_personal = entry.text("consentType") == "Principal";
        let user = if is_personal { Some(party(named.get(entry.text("principalId"))?)) } else { None };
        let scopes = entry.text("scope").split_whitespace().map(Into::into).collect();
        Some(Change::Grant(Box::new(OAuthGrant { user, scopes, ..grant })))
    };
    Ok(entries.iter().filter_map(change_of).collect())
}

/// Graph has an entry for each role. An application's roles on one resource make one grant.
fn app_only(graph: &Graph, app_id: &str) -> Result<Vec<Change>> {
    let search =
        graph.select("servicePrincipals", "id,appRoles").query(&[("$filter", &format!("appId eq '{app_id}'"))]);
    let Some(resource) = search.list()?.pop() else { return Ok(Vec::new()) };
    let mut entries = graph.get(&path!("servicePrincipals/{}/appRoleAssignedTo", resource.text("id"))).list()?;
    entries.retain(|entry| entry.text("principalType") == "ServicePrincipal");
    let role_of = |entry: &Value| {
        let role = resource.list("appRoles").iter().find(|role| role["id"] == entry["appRoleId"]);
        role.map_or(entry.text("appRoleId"), |role| role.text("value")).to_owned()
    };
    let change_of = |(id, app): (String, Value)| {
        let held = entries.iter().filter(|entry| entry.text("principalId") == id);
        Some(Change::Grant(Box::new(OAuthGrant {
            granted_at: held.clone().filter_map(|entry| entry.time("createdDateTime")).min(),
            scopes: held.map(role_of).collect(),
            ..grant_to(&app, format!("{id}/{app_id}"))?
        })))
    };
    Ok(named_in(graph, &entries, &["principalId"])?.into_iter().filter_map(change_of).collect())
}
