//! The brands that come with the binary: a folder each in `host/brands`, named by the brand's id.

use std::{collections::BTreeMap, sync::LazyLock};

use rust_embed::Embed;

use super::{BrandDefinition, Image};

#[derive(Embed)]
#[folder = "brands"]
struct Files;

pub static ALL: LazyLock<BTreeMap<String, BrandDefinition>> = LazyLock::new(|| {
    let ids = Files::iter().filter_map(|path| path.strip_suffix("/brand.toml").map(str::to_owned));
    ids.map(|id| (id.clone(), read(&id))).collect()
});

pub fn find(id: &str) -> Option<BrandDefinition> {
    ALL.get(id).cloned()
}

fn read(id: &str) -> BrandDefinition {
    let file = |name: &str| Files::get(&format!("{id}/{name}")).map(|file| file.data.into_owned());
    let image = |name: &str| file(name).map(|bytes| Image::new(bytes).expect("the files are fixed"));
    let text = String::from_utf8(file("brand.toml").unwrap_or_default()).expect("the files are fixed");
    let definition: BrandDefinition = toml::from_str(&text).expect("the files are fixed");
    BrandDefinition { logo: image("logo.svg"), mail_logo: image("mail-logo.png"), ..definition }
}
