//! A package whose module has been checked against its manifest.

use postern_plugin_sdk::HOST_API;
use postern_registry::{Manifest, Package};
use postern_sandbox::Module;

use super::capabilities;
use crate::limits::Limits;

/// The export whose name stamps a module with the API's major version.
const API_STAMP: &str = "postern_api_1";

#[derive(Debug, thiserror::Error)]
#[error("the plugin {plugin} was refused: {cause}")]
pub struct LoadError {
    pub plugin: String,
    pub cause: String,
}

#[derive(Debug, Clone)]
pub struct Plugin {
    pub package: Package,
    pub module: Module,
    pub is_built_in: bool,
}

impl Plugin {
    pub fn load(package: Package, limits: &Limits) -> Result<Self, LoadError> {
        match inspect(&package, limits) {
            Ok(()) => Ok(Self {
                module: Module { digest: package.digest.clone(), wasm: package.module.clone() },
                package,
                is_built_in: false,
            }),
            Err(cause) => Err(LoadError { plugin: package.manifest.id, cause }),
        }
    }

    pub fn manifest(&self) -> &Manifest {
        &self.package.manifest
    }

    pub fn id(&self) -> &str {
        &self.manifest().id
    }
}

fn inspect(package: &Package, limits: &Limits) -> Result<(), String> {
    let manifest = &package.manifest;
    if !manifest.host_api.matches(&HOST_API.parse().expect("the SDK's version is semver")) {
        return Err(format!("it needs host API {}, and this host has {HOST_API}", manifest.host_api));
    }
    let found = postern_sandbox::inspect(&package.module, limits.plugin_memory())?;
    for symbol in manifest.exports.iter().map(|export| export.symbol()).chain([API_STAMP]) {
        if !found.exports.iter().any(|export| export == symbol) {
            return Err(format!("the module does not export {symbol}"));
        }
    }
    for import in &found.imports {
        capabilities::granted(import, &manifest.capabilities).map_err(|refusal| refusal.message)?;
    }
    Ok(())
}
