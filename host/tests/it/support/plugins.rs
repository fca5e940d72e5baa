//! Plugins that exist only for tests.

use std::collections::BTreeMap;

use postern_registry::{MANIFEST_FILE, MODULE_FILE, Package};

pub const PROBE_MANIFEST: &str = include_str!("../../plugins/probe/plugin.toml");

pub fn probe_module() -> Vec<u8> {
    std::fs::read(super::checkout().join("build/test-plugins/probe/plugin.wasm")).expect("`make test` builds the probe")
}

pub fn probe() -> Package {
    package(PROBE_MANIFEST, probe_module())
}

/// A module with the probe's manifest, from the inside of a WAT `(module …)`.
pub fn from_wat(fields: &str) -> Package {
    package(PROBE_MANIFEST, wat::parse_str(format!(r#"(module {fields} (func (export "postern_api_1")))"#)).unwrap())
}

pub fn package(manifest: &str, module: Vec<u8>) -> Package {
    let files = [(MANIFEST_FILE.to_owned(), manifest.as_bytes().into()), (MODULE_FILE.to_owned(), module.into())];
    Package::from_files(BTreeMap::from(files)).unwrap()
}

pub fn relay_module() -> Vec<u8> {
    std::fs::read(super::checkout().join("build/test-plugins/relay/plugin.wasm")).expect("`make test` builds the relay")
}

pub fn relay() -> Package {
    package(include_str!("../../plugins/relay/plugin.toml"), relay_module())
}

pub fn mirror() -> Package {
    let module = std::fs::read(super::checkout().join("build/test-plugins/mirror/plugin.wasm"))
        .expect("`make test` builds the mirror");
    package(include_str!("../../plugins/mirror/plugin.toml"), module)
}
