//! What a manifest must get right beyond its shape.

use std::collections::BTreeSet;

use super::{
    Credential, EntityType, Export, Field, FieldKind, Grant, Manifest, QueryField, QueryFieldKind, Slot, Tool, fill,
};

type Check = Result<(), String>;

pub fn manifest(manifest: &Manifest) -> Check {
    id("id", &manifest.id)?;
    finders(manifest)?;
    exports(manifest)?;
    unique("tool", manifest.tools.iter().map(|tool| &tool.id))?;
    let mut scanners = manifest.tools.iter().filter(|tool| tool.scans());
    if let Some(tool) = scanners.find(|tool| tool.entity_types.is_empty() || tool.verdicts.is_empty()) {
        return Err(format!("the tool {} needs `entity_types` and `verdicts`", tool.id));
    }
    for tool in &manifest.tools {
        unique("exception type", tool.exception_types.iter().map(|kind| &kind.id))?;
        query_fields(&tool.query_fields)?;
        if tool.entity_types.contains(&EntityType::Message) {
            return Err(format!("the tool {} lists message, but a chat message is scanned as a file", tool.id));
        }
        if tool.judges_activity() && (tool.entity_types.len() > 1 || tool.unpacks) {
            return Err(format!("the tool {} judges logins, so it can take nothing else", tool.id));
        }
        if tool.unpacks && manifest.capabilities.uses_network() {
            return Err(format!("the tool {} unpacks, so its plugin cannot have a network capability", tool.id));
        }
    }
    let permission_fields: Vec<_> = manifest.permission_fields.iter().map(|field| field.id.to_lowercase()).collect();
    unique("permission field", permission_fields.iter())?;
    unique("feed", manifest.feeds.iter().map(|feed| &feed.id))?;
    if manifest.feeds.is_empty() == manifest.exports.contains(&Export::ParseFeed) {
        return Err("the export parse_feed and a [[feeds]] table go together".into());
    }
    for panel in manifest.panels.iter().filter(|panel| matches!(panel.slot, Slot::ScanDetails | Slot::EventEvidence)) {
        let tool = panel.tool.as_deref().and_then(|id| manifest.tool(id));
        tool.ok_or_else(|| format!("the panel {} must name one of this plugin's tools", panel.module))?;
    }
    if let Some(secret) = manifest.settings.iter().find(|field| field.kind == FieldKind::Secret) {
        return Err(format!("the setting {} is a secret, so it belongs among a credential's fields", secret.id));
    }
    fields(&manifest.settings.iter().collect::<Vec<_>>())?;
    let (http, tcp) = (&manifest.capabilities.http, &manifest.capabilities.tcp);
    let hosts = http.iter().flat_map(|http| &http.hosts).chain(&manifest.link_hosts);
    for address in hosts.chain(tcp.iter().flat_map(|tcp| [&tcp.host, &tcp.port])) {
        template(address, |name| manifest.settings.iter().any(|field| field.id == name))?;
    }
    unique("credential", manifest.credentials.iter().map(|credential| &credential.id))?;
    manifest
        .credentials
        .iter()
        .try_for_each(|one| credential(manifest, one).map_err(|cause| format!("the credential {}: {cause}", one.id)))
}

fn exports(manifest: &Manifest) -> Check {
    let has = |export| manifest.exports.contains(&export);
    if has(Export::Scan) != manifest.tools.iter().any(Tool::scans) {
        return Err("`exports = [\"scan\"]` and a [[tools]] table for email or files go together".into());
    }
    if has(Export::JudgeActivity) != manifest.tools.iter().any(Tool::judges_activity) {
        return Err("the export judge_activity and a [[tools]] table for logins go together".into());
    }
    if has(Export::Sync) && (!manifest.tools.is_empty() || !has(Export::Discover) || !has(Export::TestConnection)) {
        return Err("a connector exports test_connection, discover and sync, and no scan".into());
    }
    if manifest.actions.is_empty() == has(Export::Act) {
        return Err("`actions` and the export act go together".into());
    }
    let has_items =
        manifest.entity_types.iter().any(|brought| matches!(brought, EntityType::File | EntityType::Message));
    if has(Export::Sync) && !has(Export::Fetch) && (has_items || !manifest.link_hosts.is_empty()) {
        return Err("a connector for files or chat messages exports fetch".into());
    }
    if manifest.exports.is_empty() && !manifest.display_only {
        return Err("`exports` is empty, which only a `display_only` plugin's can be".into());
    }
    Ok(())
}

fn finders(manifest: &Manifest) -> Check {
    let finders: Vec<_> = manifest.tools.iter().filter(|tool| !tool.finds_apps.is_empty()).collect();
    for tool in &finders {
        if !tool.entity_types.is_empty() || !tool.verdicts.is_empty() || tool.unpacks {
            return Err(format!(
                "the tool {} finds apps, so it has no `entity_types`, `verdicts` or `unpacks`",
                tool.id
            ));
        }
        // It is called in the mail's own job.
        if manifest.capabilities.uses_network() {
            return Err(format!("the tool {} finds apps, so its plugin cannot have a network capability", tool.id));
        }
    }
    if finders.is_empty() == manifest.exports.contains(&Export::FindApps) {
        return Err("the export find_apps and a tool with `finds_apps` go together".into());
    }
    Ok(())
}

fn credential(manifest: &Manifest, credential: &Credential) -> Check {
    let all: Vec<_> = manifest.settings.iter().chain(&credential.fields).collect();
    fields(&all)?;
    let field = |name: &str| all.iter().find(|field| field.id == name);
    for text in credential.templates() {
        template(text, |name| {
            field(name).is_some() || name == "subject" || name == "access_token" && credential.oauth.is_some()
        })?;
    }
    // An address is shown in errors and logs.
    for address in credential.addresses() {
        template(address, |name| field(name).is_some_and(|field| field.kind != FieldKind::Secret))?;
    }
    let Some(oauth) = &credential.oauth else { return Ok(()) };
    let choices = oauth.grant.required_fields();
    if !choices.iter().any(|names| names.iter().all(|name| field(name).is_some())) {
        let named: Vec<_> = choices.iter().map(|names| names.join(" and ")).collect();
        return Err(format!("its grant needs fields named {}", named.join(", or ")));
    }
    if ["client_secret", "private_key", "key_file"]
        .iter()
        .any(|name| field(name).is_some_and(|field| field.kind != FieldKind::Secret))
    {
        return Err("client_secret, private_key and key_file need `kind = \"secret\"`".into());
    }
    if (oauth.grant == Grant::AuthorizationCode) != oauth.authorize_url.is_some() {
        return Err("`authorize_url` and the authorization_code grant go together".into());
    }
    Ok(())
}

fn fields(fields: &[&Field]) -> Check {
    unique("field", fields.iter().map(|field| &field.id))?;
    match fields.iter().find(|field| (field.kind == FieldKind::Choice) == field.choices.is_empty()) {
        Some(field) => Err(format!("in the field {}, `kind = \"choice\"` and `choices` go together", field.id)),
        None => Ok(()),
    }
}

fn query_fields(fields: &[QueryField]) -> Check {
    unique("query field", fields.iter().map(|field| &field.id))?;
    for field in fields {
        id("evidence key", field.evidence_key())?;
        if QueryField::RESERVED_IDS.contains(&field.id.as_str()) {
            return Err(format!("every tool has the query field {}, so give yours another id", field.id));
        }
        if (field.kind == QueryFieldKind::Choice) == field.choices.is_empty() {
            return Err(format!("in the query field {}, `kind = \"choice\"` and `choices` go together", field.id));
        }
        unique("choice", field.choices.iter().map(|choice| &choice.value))?;
    }
    Ok(())
}

fn template(text: &str, is_known: impl Fn(&str) -> bool) -> Check {
    let filled = fill(text, |name| is_known(name).then(String::new));
    filled.map(drop).map_err(|name| format!("{text:?} uses {{{name}}}, which is no field that it may use"))
}

fn unique<'a>(what: &str, ids: impl Iterator<Item = &'a String>) -> Check {
    let mut seen = BTreeSet::new();
    for one in ids {
        id(&format!("{what} id"), one)?;
        if !seen.insert(one) {
            return Err(format!("the {what} {one} is declared twice"));
        }
    }
    Ok(())
}

pub fn id(what: &str, id: &str) -> Check {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-' || c == '_';
    if id.len() <= 64 && id.starts_with(|c: char| c.is_ascii_lowercase()) && id.chars().all(allowed) {
        return Ok(());
    }
    Err(format!("the {what} {id:?} must start with a letter and hold at most 64 of a-z, 0-9, - and _"))
}
