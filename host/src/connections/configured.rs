//! A connection in memory, secrets included. Only [`Configured::for_plugin`] may enter the sandbox.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use postern_plugin_sdk::{self as wire, Settings};
use postern_registry::{Field, FieldKind, Manifest};
use postern_store::{Id, Json, TenantDb, sql};
use serde_json::{Map, Value, json};

use crate::{
    access::secrets,
    error::{Error, Result},
    plugins::Plugin,
    signing::SecretKey,
};

const SEAL_PURPOSE: &str = "secrets";

pub struct Configured {
    pub id: Id,
    pub tenant: Id,
    /// The settings, and the credential's fields that are not secret.
    pub settings: Map<String, Value>,
    pub credential_id: Option<String>,
    pub secrets: BTreeMap<String, String>,
    /// The value of its setting of kind `certificate`.
    pub certificate: Option<String>,
    pub has_tokens: bool,
}

impl Configured {
    /// Fills in defaults, so that a version with a new setting works with a connection that was saved before it.
    pub fn new(
        manifest: &Manifest,
        tenant: Id,
        mut settings: Map<String, Value>,
        credential_id: Option<String>,
    ) -> Self {
        let mut certificate = None;
        for field in fields(manifest, credential_id.as_deref()) {
            if let Some(default) = &field.default {
                settings.entry(&field.id).or_insert_with(|| default.clone());
            }
            if field.kind == FieldKind::Certificate {
                certificate = settings.get(&field.id).and_then(Value::as_str).map(Into::into);
            }
        }
        Self {
            id: Id::generate(),
            tenant,
            settings,
            credential_id,
            secrets: BTreeMap::new(),
            certificate,
            has_tokens: false,
        }
    }

    pub fn defaults(manifest: &Manifest, tenant: Id) -> Arc<Self> {
        Arc::new(Self::new(manifest, tenant, Map::new(), None))
    }

    pub fn for_plugin(&self) -> wire::Connection {
        wire::Connection { settings: Settings(self.settings.clone()), credential: self.credential_id.clone() }
    }

    pub fn value(&self, name: &str) -> Option<String> {
        let setting =
            || self.settings.get(name).map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        self.secrets.get(name).cloned().or_else(setting)
    }

    pub fn fill(&self, template: &str) -> wire::Result<String> {
        self.fill_with(template, &[])
    }

    pub fn fill_with(&self, template: &str, more: &[(&str, Option<&str>)]) -> wire::Result<String> {
        let value_of = |name: &str| {
            more.iter()
                .find(|(known, _)| *known == name)
                .map_or_else(|| self.value(name), |(_, value)| value.map(Into::into))
        };
        postern_registry::fill(template, value_of)
            .map_err(|name| wire::Error::needs_person(format!("the connection has no {name}")))
    }

    /// Changes whenever a token would have to.
    pub fn fingerprint(&self) -> String {
        secrets::hash(&json!([self.tenant, self.id, self.settings, self.secrets]).to_string())
    }

    /// Whether both send their credential to the same places.
    pub fn has_same_destinations(&self, other: &Self, manifest: &Manifest) -> bool {
        let credential = self.credential_id.as_deref().and_then(|id| manifest.credential(id));
        let tcp = manifest.capabilities.tcp.iter().flat_map(|tcp| [tcp.host.as_str(), &tcp.port]);
        let mut addresses =
            credential.map(|credential| credential.addresses()).unwrap_or_default().into_iter().chain(tcp);
        (&self.credential_id, &self.certificate) == (&other.credential_id, &other.certificate)
            && addresses.all(|address| self.fill(address).ok() == other.fill(address).ok())
    }

    pub fn has_same_credential(&self, other: &Self, manifest: &Manifest) -> bool {
        let mut own_fields = self
            .credential_id
            .iter()
            .filter_map(|id| manifest.credential(id))
            .flat_map(|credential| &credential.fields);
        self.has_same_destinations(other, manifest)
            && own_fields.all(|field| self.value(&field.id) == other.value(&field.id))
    }

    pub(super) fn sealed_secrets(&self, key: &SecretKey) -> Vec<u8> {
        key.seal(SEAL_PURPOSE, self.id, &self.secrets)
    }
}

/// The settings, then the chosen credential's fields.
pub(super) fn fields<'a>(
    manifest: &'a Manifest,
    credential_id: Option<&str>,
) -> impl Iterator<Item = &'a Field> + use<'a> {
    let credential = credential_id.and_then(|id| manifest.credential(id));
    manifest.settings.iter().chain(credential.into_iter().flat_map(|credential| &credential.fields))
}

#[derive(postern_store::Row)]
struct Stored {
    id: Id,
    app_id: String,
    settings: Json<Map<String, Value>>,
    credential_id: Option<String>,
    secrets: Vec<u8>,
    tokens: Option<Vec<u8>>,
}

impl Stored {
    fn open(self, manifest: &Manifest, tenant: Id, key: &SecretKey) -> Arc<Configured> {
        let secrets = open_secrets(key, self.id, &self.secrets);
        let configured = Configured::new(manifest, tenant, self.settings.0, self.credential_id);
        Arc::new(Configured { id: self.id, secrets, has_tokens: self.tokens.is_some(), ..configured })
    }
}

/// Secrets that the key cannot open are left out, so that the connection asks for them again.
pub(super) fn open_secrets(key: &SecretKey, id: Id, sealed: &[u8]) -> BTreeMap<String, String> {
    key.unseal(SEAL_PURPOSE, id, sealed)
        .inspect_err(|error| tracing::warn!("connection {id}: {error}"))
        .unwrap_or_default()
}

pub async fn load(db: &TenantDb, key: &SecretKey, manifest: &Manifest, id: Id) -> Result<Arc<Configured>> {
    let text = "SELECT * FROM connections WHERE tenant_id = $tenant AND id = $1 AND app_id = $2";
    let stored: Stored =
        db.optional(sql!(text, id, manifest.id)).await?.ok_or_else(|| Error::not_found("connection"))?;
    Ok(stored.open(manifest, db.tenant_id(), key))
}

/// Each engine's connection, by plugin id.
pub async fn load_engines(
    db: &TenantDb,
    key: &SecretKey,
    plugins: &[Arc<Plugin>],
) -> Result<HashMap<String, Arc<Configured>>> {
    let stored: Vec<Stored> = db.all(sql!("SELECT * FROM connections WHERE tenant_id = $tenant")).await?;
    let open = |stored: Stored| {
        let engine = plugins.iter().find(|plugin| plugin.id() == stored.app_id && !plugin.manifest().is_connector())?;
        Some((stored.app_id.clone(), stored.open(engine.manifest(), db.tenant_id(), key)))
    };
    Ok(stored.into_iter().filter_map(open).collect())
}

/// The hosts of links to each connection's files.
pub async fn link_hosts(db: &TenantDb, key: &SecretKey, plugins: &[Arc<Plugin>]) -> Result<Vec<(Id, String)>> {
    let mut hosts = Vec::new();
    for manifest in plugins.iter().map(|plugin| plugin.manifest()).filter(|one| !one.link_hosts.is_empty()) {
        let of_app = sql!("SELECT * FROM connections WHERE tenant_id = $tenant AND app_id = $1", manifest.id);
        for stored in db.all::<Stored>(of_app).await? {
            let connection = stored.open(manifest, db.tenant_id(), key);
            hosts
                .extend(manifest.link_hosts.iter().filter_map(|one| Some((connection.id, connection.fill(one).ok()?))));
        }
    }
    Ok(hosts)
}
