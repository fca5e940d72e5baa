//! The checkout's own SDK, panel types and webpack preset, laid out to stand without it.

use anyhow::Context;
use rust_embed::Embed;
use toml::{Table, Value};

use super::{Files, embedded};

pub const SDK_FOLDER: &str = "vendor/postern-plugin-sdk";
const PANEL_TOOLS: [&str; 6] = ["@swc/core", "@types/react", "swc-loader", "typescript", "webpack", "webpack-cli"];

#[derive(Embed)]
#[folder = "../plugin-sdk/src"]
struct SdkSources;

#[derive(Embed)]
#[folder = "../plugin-sdk/conformance"]
struct Conformance;

pub fn conformance() -> Files {
    embedded::<Conformance>("", "vendor/conformance/")
}

pub fn sdk() -> anyhow::Result<Files> {
    let root: Table = include_str!("../../../Cargo.toml").parse()?;
    let mut manifest: Table = include_str!("../../../plugin-sdk/Cargo.toml").parse()?;
    manifest.remove("lints");
    inherit(&mut manifest, &root["workspace"]);

    let mut files = embedded::<SdkSources>("", &format!("{SDK_FOLDER}/src/"));
    files.insert(format!("{SDK_FOLDER}/Cargo.toml"), manifest.to_string());
    files.insert(format!("{SDK_FOLDER}/LICENSE"), include_str!("../../../LICENSE").into());
    Ok(files)
}

/// Replaces each `workspace = true` with what it stands for.
fn inherit(table: &mut Table, workspace: &Value) {
    for (name, value) in table {
        let Some(own) = value.as_table_mut() else { continue };
        if own.remove("workspace").is_none() {
            inherit(own, workspace);
        } else if let Some(field) = workspace["package"].get(name) {
            *value = field.clone();
        } else {
            match workspace["dependencies"][name].clone() {
                Value::Table(dependency) => own.extend(dependency),
                version => own.extend([("version".to_owned(), version)]),
            }
        }
    }
}

pub fn panel_kit() -> Files {
    Files::from([
        ("panel/preset.js".into(), include_str!("../../../web-plugins/preset.js").into()),
        ("panel/postern-ui.d.ts".into(), include_str!("../../../web-plugins/postern-ui.d.ts").into()),
    ])
}

/// The lines of a panel's `devDependencies`, at the versions that Postern's own panels build with.
pub fn panel_tools() -> anyhow::Result<String> {
    let root: serde_json::Value = serde_json::from_str(include_str!("../../../package.json"))?;
    let line = |tool| Some(format!("    \"{tool}\": {}", root["devDependencies"].get(tool)?));
    let lines: Option<Vec<_>> = PANEL_TOOLS.into_iter().map(line).collect();
    Ok(lines.context("package.json lacks one of the panel tools")?.join(",\n"))
}
