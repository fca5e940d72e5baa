//! From bytes to a version that a tenant runs: fetch, verify, inspect, compile, trial call, activate.
//!
//! Nothing changes for a tenant before the last stage commits, so a failure leaves its old version serving.

use std::{fmt::Display, sync::Arc};

use postern_plugin_sdk::{self as wire, ScanInput};
use postern_registry::{EntityType, Export, Package};
use postern_sandbox::Failure;
use postern_store::{Id, words};
use semver::{Prerelease, Version};
use serde_json::Value;

use super::{
    CallError, Plugin, apps,
    capabilities::{Reach, Session},
    packages, permissions, registries, trust,
};
use crate::{
    audit::Actor,
    connections::{self, Configured, ConnectionForm, authorize},
    directory::Directory,
    error::{Error, Result},
    node::Node,
    tenants::TenantContext,
};

words! {
    pub enum Stage {
        Fetch = "fetch",
        Verify = "verify",
        Inspect = "inspect",
        Compile = "compile",
        TrialCall = "trial call",
    }
}

impl Stage {
    pub fn failure(self, what: &str, cause: impl Display) -> Error {
        let code = match self {
            Self::Fetch => "fetch_failed",
            Self::Verify => "verify_failed",
            Self::Inspect => "inspect_failed",
            Self::Compile => "compile_failed",
            Self::TrialCall => "trial_call_failed",
        };
        Error::invalid(code, format!("Installing {what} failed at the stage “{self}”: {cause}."))
    }
}

/// Makes a signed package available to every tenant. Installing the same package again changes nothing.
pub async fn install(node: &Node, actor: &Actor, bytes: &[u8]) -> Result<Arc<Plugin>> {
    let package = Package::read(bytes, node.limits.package_bytes())
        .map_err(|error| Stage::Verify.failure("the package", error))?;
    let (name, db) = (format!("{} {}", package.manifest.id, package.manifest.version), node.store.deployment());
    match &package.publisher {
        None => return Err(Stage::Verify.failure(&name, "the package is not signed")),
        Some(key) if trust::read(&db).await?.publisher(Some(key)).is_none() => {
            return Err(Stage::Verify.failure(
                &name,
                format!("it is signed by the unknown key {key}, which an operator must add as a trusted publisher"),
            ));
        }
        Some(_) => packages::check_names(node, &package).await?,
    }
    let plugin = prepare(node, package).await?;
    packages::store(&db, actor, &plugin, bytes).await?;
    Ok(plugin)
}

/// For `plugin dev`: runs an unsigned package in one tenant with all that it asks for, in place of its last build.
pub async fn install_dev(node: &Node, tenant: Id, mut package: Package) -> Result<Arc<Plugin>> {
    let (actor, db) = (Actor::command_line(), node.store.deployment());
    package.publisher = None;
    package.manifest.version.pre =
        Prerelease::new(&format!("dev.{}", Id::generate().0)).expect("digits are a valid identifier");
    packages::check_names(node, &package).await?;
    let bytes = package.to_bytes(None);
    let plugin = prepare(node, package).await?;
    packages::store(&db, &actor, &plugin, &bytes).await?;
    let mut tx = node.store.tenant(tenant).begin().await?;
    apps::enable(&mut tx, &actor, &plugin).await?;
    tx.commit().await?;
    packages::remove_unused_dev_builds(node, plugin.id()).await?;
    Ok(plugin)
}

/// That version, installed from a registry if need be.
pub async fn obtain(node: &Node, actor: &Actor, id: &str, version: &Version) -> Result<Arc<Plugin>> {
    if let Some(plugin) = node.catalogue.load(&node.store, id, Some(&version.to_string())).await? {
        return Ok(plugin);
    }
    let trust = trust::read(&node.store.deployment()).await?;
    let plugin =
        install(node, actor, &registries::download(node, &trust, id, &registries::exactly(version)).await?).await?;
    if (plugin.id(), &plugin.manifest().version) != (id, version) {
        return Err(Stage::Verify
            .failure(id, format!("the registry sent {} {} instead", plugin.id(), plugin.manifest().version)));
    }
    Ok(plugin)
}

#[derive(Default)]
pub struct Activation {
    /// The ids of the permissions that the admin has just agreed to.
    pub approved_permissions: Vec<String>,
    pub connection: Option<ConnectionForm>,
}

/// Enables, upgrades or rolls back. Gives the page on which the admin must still authorise a new connection.
pub async fn activate(
    node: &Node,
    tenant: &Arc<TenantContext>,
    actor: &Actor,
    plugin: &Arc<Plugin>,
    request: Activation,
) -> Result<Option<String>> {
    let plugin = &tenant.config.brand.dress(plugin).ok_or_else(|| Error::not_found("app"))?;
    let (db, manifest) = (node.store.tenant(tenant.id), plugin.manifest());
    if manifest.display_only {
        return Err(Error::conflict(
            "display_only",
            format!("{} is only on display, and cannot be enabled.", manifest.label),
        ));
    }
    let approved = [apps::approved(&db, plugin.id()).await?, request.approved_permissions].concat();
    let wanted: Vec<_> = permissions::of(manifest)
        .into_iter()
        .filter(|asked| !approved.contains(&asked.id))
        .map(|asked| asked.sentence)
        .collect();
    if !wanted.is_empty() {
        return Err(Error::conflict(
            "approval_needed",
            format!("{} {} needs approval to: {}.", manifest.label, manifest.version, wanted.join("; ")),
        ));
    }

    // An engine has one connection, which a form replaces. A connector's form adds one.
    let existing = connections::load_engines(&db, &node.key, std::slice::from_ref(plugin)).await?.remove(plugin.id());
    let needs_first = !manifest.is_connector() && manifest.has_form() && existing.is_none();
    let tested = match request.connection.or_else(|| needs_first.then(ConnectionForm::default)) {
        Some(form) => Some(connections::test_form(node, tenant, actor, plugin, existing.as_deref(), form).await?),
        None => None,
    };

    let mut tx = db.begin().await?;
    apps::enable(&mut tx, actor, plugin).await?;
    if let Some(tested) = &tested {
        tested.save(node, &mut tx, actor, plugin).await?;
    }
    tx.commit().await?;
    match tested.filter(|tested| tested.report.is_none()) {
        Some(waiting) => authorize::begin(node, actor, manifest, &waiting.connection).await.map(Some),
        None => Ok(None),
    }
}

async fn prepare(node: &Node, package: Package) -> Result<Arc<Plugin>> {
    let name = format!("{} {}", package.manifest.id, package.manifest.version);
    let plugin =
        Arc::new(Plugin::load(package, &node.limits).map_err(|error| Stage::Inspect.failure(&name, error.cause))?);
    match trial_call(node, &plugin).await {
        // Without settings or a network, saying so is a right answer.
        Ok(()) | Err(CallError::Reported(_)) => Ok(plugin),
        Err(error @ CallError::Sandbox(Failure::Load(_))) => Err(Stage::Compile.failure(&name, error)),
        Err(error) => Err(Stage::TrialCall.failure(&name, error)),
    }
}

/// Compiles the module, which also fills the cache, and calls it once for each tool with nothing of any tenant's.
async fn trial_call(node: &Node, plugin: &Arc<Plugin>) -> std::result::Result<(), CallError> {
    let manifest = plugin.manifest();
    let tenant = Arc::new(TenantContext::detached(Id::generate(), Vec::new(), Directory::default(), Vec::new()));
    let connection = Configured::defaults(manifest, tenant.id);
    let mut session = Session::new(plugin.clone(), tenant, connection.clone(), Reach::nowhere());
    if manifest.is_connector() {
        node.sandbox.call::<Value>(&mut session, Export::TestConnection, &connection.for_plugin()).await?;
    }
    for tool in &manifest.tools {
        if let Some(kind) = tool.finds_apps.first() {
            let trace = match kind {
                postern_registry::TraceKind::Email => wire::Trace::Email(Box::default()),
                postern_registry::TraceKind::OauthGrant => wire::Trace::OauthGrant(Box::default()),
            };
            let settings = connection.for_plugin().settings;
            let input = wire::FindAppsInput { tool: tool.id.clone(), tenant: Default::default(), settings, trace };
            node.sandbox.call::<Vec<wire::FoundApp>>(&mut session, Export::FindApps, &input).await?;
            continue;
        }
        if tool.judges_activity() {
            let settings = connection.for_plugin().settings;
            let input = wire::ActivityInput { tool: tool.id.clone(), settings, ..Default::default() };
            node.sandbox.call::<Vec<wire::Anomaly>>(&mut session, Export::JudgeActivity, &input).await?;
            continue;
        }
        let entity = if tool.entity_types.contains(&EntityType::Email) {
            wire::Entity::Email(Box::new(wire::Email { subject: "Trial call".into(), ..Default::default() }))
        } else {
            let file = postern_mail::File::new("trial.txt".into(), "text/plain".into(), "Trial call".into());
            wire::Entity::File(Box::new(crate::scan::file_input(&mut session.blobs, &file)))
        };
        let input = ScanInput {
            tool: tool.id.clone(),
            tenant: Default::default(),
            settings: connection.for_plugin().settings,
            entity,
            budget: Default::default(),
            saved_state: Default::default(),
            passwords: Vec::new(),
        };
        crate::scan::check_output(tool, node.sandbox.call(&mut session, Export::Scan, &input).await?)?;
    }
    Ok(())
}
