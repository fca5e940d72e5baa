//! What a manifest asks for, in words that an admin can say yes or no to.

use postern_plugin_sdk::Ability;
use postern_registry::{Credential, EntityType, Export, Field, Input, Manifest, TraceKind};
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct PluginPermission {
    /// Differs whenever what is asked for does.
    pub id: String,
    pub sentence: String,
    /// Whether it lets data leave Postern, or changes something outside it.
    pub is_sensitive: bool,
}

pub fn of(manifest: &Manifest) -> Vec<PluginPermission> {
    let mut all = Vec::new();
    let mut ask = |is_asked: bool, id: &str, is_sensitive: bool, sentence: &str| {
        if is_asked && all.iter().all(|earlier: &PluginPermission| earlier.id != id) {
            all.push(PluginPermission { id: id.into(), sentence: sentence.into(), is_sensitive });
        }
    };
    let scans = |entity_type| manifest.tools.iter().any(|tool| tool.entity_types.contains(&entity_type));
    let takes =
        |inputs: &[Input]| manifest.tools.iter().any(|tool| inputs.iter().any(|input| tool.inputs.contains(input)));
    let capabilities = &manifest.capabilities;
    ask(
        scans(EntityType::Email),
        "email.envelope",
        false,
        "Read the subject, sender and recipients of every email, and give it a verdict",
    );
    ask(
        takes(&[Input::Headers, Input::Raw, Input::Authentication]),
        "email.headers",
        false,
        "Read every email's headers",
    );
    let finds_in = |kind| manifest.tools.iter().any(|tool| tool.finds_apps.contains(&kind));
    ask(
        finds_in(TraceKind::Email),
        "apps.email",
        false,
        "Read the subject, sender and recipients of every email, to list the outside apps in use",
    );
    ask(finds_in(TraceKind::OauthGrant), "apps.grants", false, "Read who has given which app access, and to what");
    ask(takes(&[Input::Text, Input::Html, Input::Raw]), "email.body", false, "Read what every email says");
    ask(
        scans(EntityType::File) || takes(&[Input::Attachments, Input::Raw]),
        "files",
        false,
        "Read every attachment and file",
    );
    ask(scans(EntityType::Login), "logins", false, "Read every login and new mail forwarding, and raise events");
    ask(takes(&[Input::Links]), "email.links", false, "Read the links in every email");
    ask(takes(&[Input::History]), "email.history", false, "Know how often a sender has written before");
    ask(
        manifest.tools.iter().any(|tool| tool.unpacks),
        "unpack",
        false,
        "Open files for the other engines, which then judge what it says is in them",
    );
    ask(capabilities.feeds, "feeds", false, "Look things up in lists that the operator has the portal download");
    let content = content_of(manifest);
    let syncing = format!("Add {content} to this organisation, and their owners to the directory");
    ask(manifest.is_connector(), "sync", false, &syncing);
    for ability in manifest.actions.iter().filter(|_| manifest.exports.contains(&Export::Act)) {
        let (id, deed) = match ability {
            Ability::Quarantine | Ability::Vault | Ability::Tombstone | Ability::Junk => {
                ("act", format!("Move or remove {content}, and put them back"))
            }
            Ability::RemoveLink | Ability::RemoveCollaborator => ("act.sharing", "Stop the sharing of files".into()),
            Ability::RevokeSessions => ("act.sessions", "Sign users out".into()),
        };
        ask(true, id, true, &format!("{deed}, when a person or a policy here asks for it"));
    }
    ask(capabilities.directory, "directory", false, "Read the names and addresses in the directory");
    ask(capabilities.state, "state", false, "Keep data of its own in this organisation");
    ask(capabilities.blobs, "blobs", false, "Read and write the content that it is handed");
    ask(capabilities.clock, "clock", false, "Read the time");
    ask(capabilities.random, "random", false, "Use random numbers");
    for host in capabilities.http.iter().flat_map(|http| &http.hosts) {
        ask(
            true,
            &format!("http:{}", with_defaults(manifest, host)),
            true,
            &format!("Exchange data with {}", place(manifest, host)),
        );
    }
    if let Some(tcp) = &capabilities.tcp {
        let sentence =
            format!("Exchange data with {}, on port {}", place(manifest, &tcp.host), named(manifest, &tcp.port));
        ask(
            true,
            &format!("tcp:{}:{}", with_defaults(manifest, &tcp.host), with_defaults(manifest, &tcp.port)),
            true,
            &sentence,
        );
    }
    for destination in manifest.credentials.iter().flat_map(|credential| destinations(manifest, credential)) {
        let sentence = format!(
            "Have the portal send your credential to {}; the plugin never sees it",
            place(manifest, destination)
        );
        ask(true, &format!("credential:{}", with_defaults(manifest, destination)), true, &sentence);
    }
    ask(!manifest.panels.is_empty(), "panels", false, "Show panels of its own in the portal");
    all
}

/// What a connector brings in.
fn content_of(manifest: &Manifest) -> String {
    let names = manifest.entity_types.iter().map(|entity_type| match entity_type {
        EntityType::Email => "emails",
        EntityType::File => "files",
        EntityType::Message => "chat messages",
        EntityType::Login => "logins",
    });
    Some(names.collect::<Vec<_>>().join(" and ")).filter(|names| !names.is_empty()).unwrap_or_else(|| "records".into())
}

/// Whether it both reads content and can reach the network.
pub fn sends_content_outside(manifest: &Manifest) -> bool {
    !manifest.tools.is_empty() && manifest.capabilities.uses_network()
}

fn destinations<'a>(manifest: &'a Manifest, credential: &'a Credential) -> impl Iterator<Item = &'a str> {
    let tcp = manifest.capabilities.tcp.iter().filter(|_| credential.sasl.is_some()).map(|tcp| &tcp.host);
    let token_url = credential.oauth.iter().map(|oauth| &oauth.token_url);
    token_url.chain(credential.http.iter().flat_map(|http| &http.hosts)).chain(tcp).map(String::as_str)
}

fn place(manifest: &Manifest, template: &str) -> String {
    match template.strip_prefix("*.") {
        Some(parent) => format!("any host under {}", named(manifest, parent)),
        None if template.starts_with('{') => format!("the address in {}", named(manifest, template)),
        None => named(manifest, template),
    }
}

/// With each field's label in its place, and its default, since an admin may never change that.
fn named(manifest: &Manifest, template: &str) -> String {
    describe(manifest, template, |field, default| {
        format!("“{}”{}", field.label, default.map(|value| format!(" (at first {value})")).unwrap_or_default())
    })
}

/// For an id: a new default can send data somewhere new, so it is asked for again.
fn with_defaults(manifest: &Manifest, template: &str) -> String {
    describe(manifest, template, |field, default| {
        format!("{{{}{}}}", field.id, default.map(|value| format!("={value}")).unwrap_or_default())
    })
}

fn describe(manifest: &Manifest, template: &str, spell: impl Fn(&Field, Option<String>) -> String) -> String {
    let fields =
        || manifest.settings.iter().chain(manifest.credentials.iter().flat_map(|credential| &credential.fields));
    let spelled = |id: &str| {
        let field = fields().find(|field| field.id == id)?;
        Some(spell(
            field,
            field.default.as_ref().map(|value| value.as_str().map_or_else(|| value.to_string(), Into::into)),
        ))
    };
    postern_registry::fill(template, spelled).unwrap_or_else(|_| template.to_owned())
}
