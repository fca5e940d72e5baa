//! What a brand does to apps: it relabels their manifests, and leaves some out.

use std::sync::Arc;

use postern_registry::Manifest;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Brand, BrandDefinition};
use crate::{
    app_store::{HOST_APPS, Origin, offers},
    error::{Error, Result},
    node::Node,
    plugins::{Plugin, packages, registries, trust},
};

impl Brand {
    pub fn hides(&self, plugin_id: &str) -> bool {
        self.definition.hidden_apps.contains(plugin_id)
    }

    /// Its own label for a plugin or a tool.
    pub fn label_of(&self, id: &str) -> Option<&str> {
        self.definition.app_labels.get(id).map(String::as_str)
    }

    /// A plugin with one tool is one app, which either id names.
    pub fn relabel(&self, manifest: &mut Manifest) {
        let only_tool = manifest.tools.first().filter(|_| manifest.tools.len() == 1);
        let label = self.label_of(&manifest.id).or_else(|| self.label_of(&only_tool?.id));
        let inherited = label.filter(|_| only_tool.is_some());
        for tool in &mut manifest.tools {
            if let Some(label) = self.label_of(&tool.id).or(inherited) {
                tool.label = label.to_owned();
            }
        }
        if let Some(label) = label {
            (manifest.label, manifest.short_label) = (label.to_owned(), None);
            manifest.sign_in_label = manifest.sign_in_label.as_ref().map(|_| label.to_owned());
        }
    }

    /// The plugin as its tenants know it, or `None` if it is hidden. A relabelled one shares the original's module.
    pub fn dress(&self, plugin: &Arc<Plugin>) -> Option<Arc<Plugin>> {
        if self.hides(plugin.id()) {
            return None;
        }
        if packages::names(plugin.manifest()).all(|name| self.label_of(name).is_none()) {
            return Some(plugin.clone());
        }
        let mut own = Plugin::clone(plugin);
        self.relabel(&mut own.package.manifest);
        Some(Arc::new(own))
    }

    /// The sources inside the host.
    pub fn host_apps(&self) -> Vec<Manifest> {
        let mut manifests = HOST_APPS.clone();
        manifests.iter_mut().for_each(|manifest| self.relabel(manifest));
        manifests
    }
}

/// A plugin, or one of several tools of a plugin.
#[derive(Serialize, ToSchema)]
pub struct BrandableApp {
    pub id: String,
    /// Its own.
    pub label: String,
    /// A tool is hidden with its plugin, and a source inside the host never.
    pub can_hide: bool,
    #[serde(skip)]
    only_tool: Option<String>,
}

/// All that is built in, installed or in a registry, each plugin before its tools.
pub async fn brandable(node: &Node) -> Result<Vec<BrandableApp>> {
    let trust = trust::read(&node.store.deployment()).await?;
    let offers = offers::gather(node, &trust, &registries::read_all(node, &trust, false).await).await?;
    let mut newest = Vec::from_iter(offers.values().filter_map(|versions| versions.first()));
    newest.sort_by_key(|offer| offer.manifest.label.to_lowercase());
    let mut apps = Vec::new();
    for offer in newest {
        let Manifest { id, label, tools, .. } = &offer.manifest;
        let only_tool = tools.first().filter(|_| tools.len() == 1).map(|tool| tool.id.clone());
        let can_hide = offer.origin != Origin::Host;
        apps.push(BrandableApp { id: id.clone(), label: label.clone(), can_hide, only_tool });
        for tool in tools.iter().filter(|tool| tools.len() > 1 && tool.id != *id) {
            let label = format!("{label}: {}", tool.label);
            apps.push(BrandableApp { id: tool.id.clone(), label, can_hide: false, only_tool: None });
        }
    }
    Ok(apps)
}

/// What the brand named before may stay, although its plugin has gone since.
pub(super) fn check_names(apps: &[BrandableApp], new: &BrandDefinition, old: &BrandDefinition) -> Result<()> {
    let is_known = |id: &String| apps.iter().any(|app| app.id == *id || app.only_tool.as_ref() == Some(id));
    if let Some(id) = new.app_labels.keys().find(|id| !old.app_labels.contains_key(*id) && !is_known(id)) {
        return Err(Error::invalid("unknown_app", format!("There is no app {id:?} to relabel.")));
    }
    let can_hide = |id: &String| apps.iter().any(|app| app.id == *id && app.can_hide);
    match new.hidden_apps.difference(&old.hidden_apps).find(|id| !can_hide(id)) {
        Some(id) => Err(Error::invalid("unknown_app", format!("{id:?} is not the id of a plugin that can be hidden."))),
        None => Ok(()),
    }
}
