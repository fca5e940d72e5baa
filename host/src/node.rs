//! One process's view of the deployment. The server is a node, and so is every command.

use std::{
    fs::DirBuilder,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Context;
use postern_store::{Id, Places, Store};

use crate::{
    error::Result,
    limits::Limits,
    outbound::Outbound,
    plugins::{
        Catalogue, Sandbox,
        capabilities::{Network, Reach, Storage},
        registries::IndexCache,
    },
    presence::Presence,
    signing::SecretKey,
    tenants::{ContextCache, TenantContext},
};

pub struct Node {
    pub store: Store,
    pub catalogue: Catalogue,
    pub sandbox: Sandbox,
    pub limits: Limits,
    pub key: SecretKey,
    pub data: PathBuf,
    pub outbound: Arc<Outbound>,
    pub indexes: IndexCache,
    /// The gateway's open connections to next hops.
    pub relays: crate::gateway::relay::Pool,
    pub geoip: crate::geoip::Installed,
    pub heat_maps: crate::logins::heat_map::HeatMaps,
    pub live_mail: crate::jobs::LiveMail,
    contexts: ContextCache,
    _presence: Presence,
}

pub fn create_data_folder(data: &Path) -> anyhow::Result<()> {
    (DirBuilder::new().recursive(true).mode(0o700).create(data))
        .with_context(|| format!("cannot create the data folder {}", data.display()))
}

impl Node {
    pub async fn open(
        data: &Path,
        places: impl Into<Places<'_>>,
        catalogue: Catalogue,
        sandbox: Sandbox,
    ) -> Result<Arc<Self>> {
        create_data_folder(data)?;
        let presence = Presence::among_others(data)?;
        let store = Store::open(data, places).await?;
        let key = SecretKey::open(data, &store).await?;
        Ok(Arc::new(Self {
            outbound: Arc::new(Outbound::new(store.clone(), key.clone(), sandbox.is_offline)),
            indexes: IndexCache::default(),
            relays: Default::default(),
            geoip: crate::geoip::Installed::within(data),
            heat_maps: Default::default(),
            store,
            catalogue,
            limits: sandbox.limits,
            sandbox,
            key,
            data: data.to_owned(),
            live_mail: crate::jobs::LiveMail::within(data),
            contexts: ContextCache::default(),
            _presence: presence,
        }))
    }

    /// What a plugin reaches when it works for that tenant.
    pub fn reach(&self, tenant: Id) -> Reach {
        Reach { storage: Storage::Durable(self.store.tenant(tenant)), network: Network::Live(self.outbound.clone()) }
    }

    /// The same, but nothing that it writes is kept.
    pub fn dry_reach(&self, tenant: Id) -> Reach {
        Reach { storage: Storage::DryRun(Some(self.store.tenant(tenant))), ..self.reach(tenant) }
    }

    /// The tenant as it is now, whichever node changed it last.
    pub async fn tenant(&self, id: Id) -> Result<Arc<TenantContext>> {
        self.contexts.current(self, id).await
    }
}
