//! A new plugin's folder: a template, and the parts of Postern that it builds against.

pub mod schemas;
mod vendor;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use postern_registry::{MANIFEST_FILE, Manifest};
use rust_embed::Embed;

/// `common/`, and a folder for each [`Kind`].
#[derive(Embed)]
#[folder = "templates"]
struct Templates;

/// Texts by path.
type Files = BTreeMap<String, String>;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Kind {
    /// Judges email or files
    Engine,
    /// Brings them in from a service
    Connector,
}

/// Gives the new plugin's manifest. With `sdk`, the plugin depends on that folder and gets no copy of the SDK.
pub fn create(folder: &Path, kind: Kind, id: Option<String>, sdk: Option<&Path>) -> anyhow::Result<Manifest> {
    let is_free = fs::read_dir(folder).map_or(true, |mut entries| entries.all(|entry| is_git(entry.ok())));
    ensure!(is_free, "{} is not empty", folder.display());
    let id = id.map_or_else(|| id_from(folder), Ok)?;
    let sdk_path = sdk.map_or_else(|| Ok(vendor::SDK_FOLDER.into()), find_sdk)?;
    let blanks = [
        ("{{id}}", id.clone()),
        ("{{crate}}", format!("{}_plugin", id.replace('-', "_"))),
        ("{{label}}", label_from(&id)),
        ("{{sdk}}", toml::Value::from(sdk_path.to_string_lossy().as_ref()).to_string()),
        ("{{tools}}", vendor::panel_tools()?),
    ];

    let mut files = embedded::<Templates>("common/", "");
    files.extend(embedded::<Templates>(if matches!(kind, Kind::Engine) { "engine/" } else { "connector/" }, ""));
    for text in files.values_mut() {
        *text = blanks.iter().fold(text.clone(), |text, (blank, value)| text.replace(blank, value));
    }
    let manifest = Manifest::parse(&files[MANIFEST_FILE]).context("choose another id with --id")?;
    files.insert(format!("vendor/{}", schemas::MANIFEST_FILE), schemas::manifest());
    files.extend(vendor::panel_kit());
    if manifest.is_connector() {
        files.extend(vendor::conformance());
    }
    if sdk.is_none() {
        files.extend(vendor::sdk()?);
    }

    for (name, text) in files {
        let path = folder.join(name);
        let written = fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, text));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(manifest)
}

/// The files below `from`, moved below `to`.
fn embedded<Folder: Embed>(from: &str, to: &str) -> Files {
    let file = |name: &str| {
        let text = String::from_utf8_lossy(&Folder::get(name)?.data).into_owned();
        Some((format!("{to}{}", name.strip_prefix(from)?), text))
    };
    Folder::iter().filter_map(|name| file(&name)).collect()
}

fn is_git(entry: Option<fs::DirEntry>) -> bool {
    entry.is_some_and(|entry| entry.file_name() == ".git")
}

fn id_from(folder: &Path) -> anyhow::Result<String> {
    let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').collect();
    let id = words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    ensure!(!id.is_empty(), "the folder's name makes no id; choose one with --id");
    Ok(if id.starts_with(|c: char| c.is_ascii_lowercase()) { id } else { format!("plugin-{id}") })
}

fn label_from(id: &str) -> String {
    let mut letters = id.chars().map(|c| if matches!(c, '-' | '_') { ' ' } else { c });
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

/// Takes the SDK's own folder or the checkout that holds it.
fn find_sdk(path: &Path) -> anyhow::Result<PathBuf> {
    let candidates = [path.join("plugin-sdk"), path.to_owned()];
    let found = candidates.iter().find(|folder| folder.join("Cargo.toml").is_file());
    Ok(found.with_context(|| format!("there is no SDK at {}", path.display()))?.canonicalize()?)
}
