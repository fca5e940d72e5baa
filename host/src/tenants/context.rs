//! What the pipeline needs to know about a tenant, cached until the tenant's revision moves.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use postern_plugin_sdk::Direction;
use postern_registry::{Manifest, Tool};
use postern_store::{Id, Json, sql};

use super::{Flags, TenantConfig, terms::Terms, training::TrainingConfig};
use crate::{
    address,
    brands::{self, OwnStyle},
    cache::Cache,
    connections::{self, Configured},
    directory::Directory,
    error::{Error, Result},
    exceptions::{self, Exception},
    gateway::settings::Gateway,
    node::Node,
    plugins::{self, Plugin},
    protection::policies::Policies,
    safeguards::tickets::LinkKeys,
    sender::{
        self,
        history::{PartnerCache, domain_of},
    },
};

pub struct TenantContext {
    pub id: Id,
    pub name: String,
    pub is_sample: bool,
    pub revision: i64,
    pub config: TenantConfig,
    pub directory: Directory,
    pub gateway: Gateway,
    pub link_keys: LinkKeys,
    /// The sources inside the host, as its brand labels them.
    pub host_apps: Vec<Manifest>,
    /// The enabled plugins, as its brand labels them.
    pub plugins: Vec<Arc<Plugin>>,
    /// By plugin id. An engine without one has its defaults.
    pub engine_connections: HashMap<String, Arc<Configured>>,
    /// Each connection with a host of links to its files.
    pub link_hosts: Vec<(Id, String)>,
    /// By tool id.
    pub exceptions: HashMap<String, Vec<Exception>>,
    pub partners: PartnerCache,
    /// Where its people forward what they suspect.
    pub report_address: Option<String>,
    pub policies: Policies,
    pub terms: Terms,
    pub training: TrainingConfig,
}

impl TenantContext {
    /// For scans outside any stored tenant. Warm instances are kept by `id`, so give each context its own.
    pub fn detached(id: Id, domains: Vec<String>, directory: Directory, plugins: Vec<Arc<Plugin>>) -> Self {
        let config = TenantConfig { domains, ..TenantConfig::default() };
        Self {
            id,
            name: String::new(),
            is_sample: false,
            revision: 0,
            host_apps: config.brand.host_apps(),
            config,
            directory,
            gateway: Gateway::default(),
            link_keys: LinkKeys::default(),
            plugins,
            engine_connections: HashMap::new(),
            link_hosts: Vec::new(),
            exceptions: HashMap::new(),
            policies: Policies::default(),
            partners: PartnerCache::default(),
            report_address: None,
            terms: Terms::default(),
            training: TrainingConfig::default(),
        }
    }

    pub fn plugin(&self, id: &str) -> Result<&Arc<Plugin>> {
        self.plugins
            .iter()
            .find(|plugin| plugin.id() == id)
            .ok_or_else(|| Error::conflict("app_disabled", format!("The app {id} is not enabled.")))
    }

    /// The tools that judge.
    pub fn tools(&self) -> impl Iterator<Item = (&Arc<Plugin>, &Tool)> + Send {
        self.all_tools().filter(|(_, tool)| tool.finds_apps.is_empty()).collect::<Vec<_>>().into_iter()
    }

    /// The enabled plugins' tools, less those that a flag turns off.
    pub fn all_tools(&self) -> impl Iterator<Item = (&Arc<Plugin>, &Tool)> + Send {
        let all = self.plugins.iter().flat_map(|plugin| plugin.manifest().tools.iter().map(move |tool| (plugin, tool)));
        all.filter(|(_, tool)| tool.flag.as_ref().is_none_or(|flag| self.config.flags.is_on(flag)))
            .collect::<Vec<_>>()
            .into_iter()
    }

    pub fn tool(&self, id: &str) -> Result<&Tool> {
        self.tools().map(|(_, tool)| tool).find(|tool| tool.id == id).ok_or_else(|| Error::not_found("enabled tool"))
    }

    pub fn engine_connection(&self, engine: &Plugin) -> Arc<Configured> {
        self.engine_connections
            .get(engine.id())
            .cloned()
            .unwrap_or_else(|| Configured::defaults(engine.manifest(), self.id))
    }

    /// Whether the address is at one of the tenant's domains, or in its directory.
    pub fn is_internal(&self, address: &str) -> bool {
        let address = address::canonical(address);
        self.config.domains.iter().any(|own| sender::is_within(domain_of(&address), own))
            || self.directory.primary_address(&address).is_some()
    }

    pub fn direction(&self, message: &postern_mail::Message) -> Direction {
        let mut recipients =
            [&message.to, &message.cc, &message.bcc].into_iter().flatten().filter(|to| !to.address.is_empty());
        if !message.from.as_ref().is_some_and(|from| self.is_internal(&from.address)) {
            Direction::Incoming
        } else if recipients.all(|to| self.is_internal(&to.address)) {
            Direction::Internal
        } else {
            Direction::Outgoing
        }
    }
}

type TenantRow = (String, bool, i64, Json<Flags>, Json<OwnStyle>, Json<Vec<String>>);

#[derive(Default)]
pub struct ContextCache {
    contexts: Mutex<HashMap<Id, Arc<TenantContext>>>,
    /// One reload serves all who need it at once.
    reloads: Cache<Id, Arc<tokio::sync::Mutex<()>>>,
}

impl ContextCache {
    pub async fn current(&self, node: &Node, id: Id) -> Result<Arc<TenantContext>> {
        let db = node.store.tenant(id);
        let row: Option<TenantRow> = db
            .optional(sql!(
                "SELECT name, is_sample, revision, flags, brand, trusted_hops FROM tenants WHERE id = $tenant"
            ))
            .await?;
        let Some((name, is_sample, revision, Json(flags), Json(own_style), Json(trusted_hops))) = row else {
            self.entries().remove(&id);
            return Err(Error::not_found("tenant"));
        };
        let cached = || self.entries().get(&id).filter(|cached| cached.revision >= revision).cloned();
        if let Some(cached) = cached() {
            return Ok(cached);
        }
        let _turn = self.reloads.update(id, |turn| turn.clone()).lock_owned().await;
        if let Some(cached) = cached() {
            return Ok(cached);
        }
        let domains = super::domains::list(&db).await?;
        let brand = brands::assigned_to(&db).await?.restyled(own_style);
        let enabled = plugins::apps::enabled(node, &db).await?;
        let plugins = Vec::from_iter(enabled.iter().filter_map(|plugin| brand.dress(plugin)));
        let mut exceptions: HashMap<_, Vec<_>> = HashMap::new();
        for exception in exceptions::list(&db).await? {
            exceptions.entry(exception.tool.clone()).or_default().push(exception);
        }
        let mut context = TenantContext {
            id,
            name,
            is_sample,
            revision,
            host_apps: brand.host_apps(),
            config: TenantConfig { domains, trusted_hops, flags, brand },
            directory: Directory::read(&db).await?,
            gateway: Gateway::read(&db).await?,
            link_keys: LinkKeys::read(&db).await?,
            engine_connections: connections::load_engines(&db, &node.key, &plugins).await?,
            link_hosts: connections::link_hosts(&db, &node.key, &plugins).await?,
            exceptions,
            policies: Policies::read(&db).await?,
            partners: PartnerCache::default(),
            report_address: crate::events::settings::read(&db).await?.report_address,
            terms: Terms::read(&db.deployment(), id).await?,
            training: TrainingConfig::read(&db).await?,
            plugins,
        };
        crate::msp::blocks::join_exceptions(node, &mut context).await?;
        let context = Arc::new(context);
        self.entries().insert(id, context.clone());
        Ok(context)
    }

    /// A context of the caller's own, to try changes on.
    pub async fn read_afresh(node: &Node, id: Id) -> Result<TenantContext> {
        let shared = Self::default().current(node, id).await?;
        Ok(Arc::into_inner(shared).expect("the cache that shared it is gone"))
    }

    fn entries(&self) -> MutexGuard<'_, HashMap<Id, Arc<TenantContext>>> {
        self.contexts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
