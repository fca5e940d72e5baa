//! A tenant's app store: what it has and what it could have.

mod app;
pub mod categories;
pub mod licenses;
pub mod offers;

use std::{
    collections::{BTreeMap, HashMap},
    sync::LazyLock,
};

pub use app::*;
pub use offers::{Offer, Origin};
use postern_registry::{Manifest, PANEL_FOLDER, Tool};
use postern_store::{TenantDb, sql};

use self::{categories::Family, licenses::License};
use crate::{
    brands,
    connections::status::{self, ConnectionStatus, Health},
    error::{Error, Result},
    node::Node,
    plugins::{
        apps::{self, Pin},
        log, packages, permissions,
        registries::{self, Registry},
        trust::{self, Trust},
    },
};

/// The sources inside the host.
pub static HOST_APPS: LazyLock<Vec<Manifest>> = LazyLock::new(|| {
    let manifests = [include_str!("import.toml"), include_str!("smtp_gateway.toml")];
    manifests.map(|manifest| toml::from_str(manifest).expect("the files are fixed")).into()
});

pub struct AppStore {
    pub registries: Vec<Registry>,
    trust: Trust,
    offers: BTreeMap<String, Vec<Offer>>,
    pins: Vec<Pin>,
    licenses: HashMap<String, License>,
    connections: Vec<ConnectionStatus>,
    /// The apps that have logged an error lately.
    failing: Vec<String>,
}

impl AppStore {
    pub async fn read(node: &Node, db: &TenantDb, afresh: bool) -> Result<Self> {
        let trust = trust::read(&node.store.deployment()).await?;
        let registries = registries::read_all(node, &trust, afresh).await;
        let (mut offers, pins) = (offers::gather(node, &trust, &registries).await?, apps::pins(db).await?);
        // A development build is only for the tenant that it was loaded into.
        let is_pinned = |offer: &Offer| {
            pins.iter()
                .any(|pin| pin.id == offer.manifest.id && pin.version == Some(offer.manifest.version.to_string()))
        };
        let is_sample: bool = db.scalar(sql!("SELECT is_sample FROM tenants WHERE id = $tenant")).await?;
        let is_offered =
            |offer: &Offer| (!offer.is_dev() || is_pinned(offer)) && (is_sample || !offer.manifest.is_sample);
        offers.values_mut().for_each(|versions| versions.retain(is_offered));
        let brand = brands::assigned_to(db).await?;
        offers.retain(|id, _| !brand.hides(id));
        offers.values_mut().flatten().for_each(|offer| brand.relabel(&mut offer.manifest));
        Ok(Self {
            registries,
            trust,
            offers,
            pins,
            licenses: licenses::all(db).await?,
            connections: status::list(db).await?,
            failing: log::failing_lately(db).await?,
        })
    }

    /// In store order.
    pub fn apps(&self) -> Vec<App> {
        let mut apps: Vec<_> =
            self.offers.keys().filter_map(|id| self.current(id)).flat_map(|offer| self.tiles(offer)).collect();
        apps.sort_by_key(|app| (categories::order_of(&app.category_id), app.rank(app.app_store_order)));
        apps
    }

    /// By an app's, a tool's or a plugin's id. What the tenant has goes before what a registry calls the same.
    pub fn find(&self, name: &str) -> Result<(&Offer, App)> {
        let named = self
            .offers
            .keys()
            .filter_map(|id| self.current(id))
            .filter(|offer| packages::names(&offer.manifest).any(|own| own == name));
        let offer =
            named.min_by_key(|offer| offer.origin == Origin::Registry).ok_or_else(|| Error::not_found("app"))?;
        let mut tiles = self.tiles(offer);
        Ok((offer, tiles.swap_remove(tiles.iter().position(|tile| tile.name == name).unwrap_or(0))))
    }

    pub fn versions(&self, plugin_id: &str) -> &[Offer] {
        self.offers.get(plugin_id).map_or(&[], Vec::as_slice)
    }

    pub fn pin(&self, plugin_id: &str) -> Option<&Pin> {
        self.pins.iter().find(|pin| pin.id == plugin_id)
    }

    pub fn publisher_name(&self, offer: &Offer) -> Option<String> {
        self.trust.publisher(offer.publisher.as_ref()).map(|publisher| publisher.name.clone())
    }

    fn current(&self, plugin_id: &str) -> Option<&Offer> {
        let pinned = self.pin(plugin_id).and_then(|pin| pin.version.as_ref());
        self.versions(plugin_id)
            .iter()
            .find(|offer| Some(&offer.manifest.version.to_string()) == pinned)
            .or_else(|| self.newest(plugin_id))
    }

    /// A release before any pre-release.
    fn newest(&self, plugin_id: &str) -> Option<&Offer> {
        self.versions(plugin_id)
            .iter()
            .filter(|offer| !offer.is_yanked)
            .min_by_key(|offer| !offer.manifest.version.pre.is_empty())
    }

    fn tiles(&self, offer: &Offer) -> Vec<App> {
        match &offer.manifest.tools[..] {
            [] => vec![self.tile(offer, None)],
            tools => tools.iter().map(|tool| self.tile(offer, Some(tool))).collect(),
        }
    }

    fn tile(&self, offer: &Offer, tool: Option<&Tool>) -> App {
        let (manifest, category) = (&offer.manifest, categories::of(&offer.manifest));
        let pin = self.pin(&manifest.id);
        let connections: Vec<_> =
            self.connections.iter().filter(|connection| connection.app_id == manifest.id).collect();
        let label = tool.filter(|_| manifest.tools.len() > 1).map_or(&manifest.label, |tool| &tool.label);
        let upgrade = self
            .newest(&manifest.id)
            .map(|newest| &newest.manifest.version)
            .filter(|newest| **newest > manifest.version);
        let is_failing_engine = tool.is_some() && self.failing.contains(&manifest.id);
        App {
            name: tool.map_or(&manifest.id, |tool| &tool.id).clone(),
            label: label.clone(),
            short_label: manifest.short_label.clone().unwrap_or_else(|| label.clone()),
            description: manifest.description.clone(),
            category_id: category.id.clone(),
            family: category.family,
            is_saas: category.family == Family::Saas,
            app_type: match offer.origin {
                Origin::Host => AppType::Source,
                _ if manifest.is_connector() => AppType::Connector,
                _ => AppType::Engine,
            },
            state: match pin {
                _ if manifest.display_only => AppState::DisplayOnly,
                _ if offer.origin == Origin::Host => AppState::Enabled,
                Some(pin) if pin.is_enabled => AppState::Enabled,
                _ => AppState::Disabled,
            },
            is_beta: manifest.is_beta,
            license_info: self.licenses.get(&manifest.id).copied(),
            app_store_order: manifest.store_order,
            security_stack_order: manifest.stack_order(),
            app_store_icon: manifest.icon.as_ref().and_then(|icon| offer.file_url(icon)).or_else(|| offer.icon.clone()),
            sec_entity: tool.map(|tool| tool.id.clone()),
            configuration: manifest.settings.clone(),
            authentication_fields: manifest.credentials.iter().map(Into::into).collect(),
            alert_only_rules: manifest.is_connector()
                && !connections.is_empty()
                && connections.iter().all(|connection| connection.actions.is_empty()),
            options: AppOptions {
                judges_logins: tool.is_some_and(Tool::judges_activity),
                sends_content_outside: permissions::sends_content_outside(manifest),
                has_many_connections: manifest.is_connector(),
                finds_apps: tool.is_some_and(|tool| !tool.finds_apps.is_empty()),
            },
            plugin_id: manifest.id.clone(),
            version: manifest.version.to_string(),
            upgrade_version: upgrade.filter(|_| !offer.is_dev()).map(ToString::to_string),
            publisher: self.publisher_name(offer),
            is_built_in: matches!(offer.origin, Origin::Host | Origin::BuiltIn),
            is_installed: pin.is_some(),
            is_dev: offer.is_dev(),
            health: connections
                .iter()
                .map(|connection| connection.health)
                .chain(is_failing_engine.then_some(Health::Failing))
                .max(),
            last_sync_at: connections.iter().filter_map(|connection| connection.last_sync_at).max(),
            panels: if pin.is_some() { self.panels(offer, tool) } else { Vec::new() },
        }
    }

    /// A panel that names no tool goes with the plugin's first tile.
    fn panels(&self, offer: &Offer, tool: Option<&Tool>) -> Vec<AppPanel> {
        let manifest = &offer.manifest;
        let Some(entry) = offer.file_url(&format!("{PANEL_FOLDER}remoteEntry.js")) else { return Vec::new() };
        let in_page = offer.origin == Origin::BuiltIn
            || self.trust.publisher(offer.publisher.as_ref()).is_some_and(|publisher| publisher.panels_in_page);
        let first_tool = manifest.tools.first().map(|tool| &tool.id);
        (manifest.panels.iter())
            .filter(|panel| panel.tool.as_ref().or(first_tool) == tool.map(|tool| &tool.id))
            .map(|panel| AppPanel {
                slot: panel.slot,
                label: panel.label.clone().unwrap_or_else(|| manifest.label.clone()),
                entry: entry.clone(),
                module: panel.module.clone(),
                tool: panel.tool.clone(),
                in_page,
            })
            .collect()
    }
}
