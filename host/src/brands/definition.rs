//! A brand as the operator writes it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Image;
use crate::{
    address,
    error::{Error, Result},
    mailer,
    safeguards::BannerKind,
};

const MAX_HOSTS: usize = 50;

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BrandDefinition {
    pub name: String,
    /// As `#rrggbb`; null for the usual blue. Its lightness is adjusted wherever text would be hard to read.
    pub accent_color: Option<String>,
    /// In its place in dark mode.
    pub dark_accent_color: Option<String>,
    /// An SVG, PNG or JPEG image of up to 100 kB, as a data URL.
    #[schema(value_type = Option<String>)]
    pub logo: Option<Image>,
    /// A PNG or JPEG image for mail. Needed only beside a `logo` in SVG.
    #[schema(value_type = Option<String>)]
    pub mail_logo: Option<Image>,
    /// The address that its mail comes from; null for the relay's.
    pub sender: Option<String>,
    /// The host names at which it is shown before sign-in. Links lead to the first.
    #[serde(default)]
    pub hosts: Vec<String>,
    #[serde(default)]
    pub dashboards: DashboardNames,
    /// By a plugin's or a tool's id.
    #[serde(default)]
    pub app_labels: BTreeMap<String, String>,
    /// Plugins' ids.
    #[serde(default)]
    pub hidden_apps: BTreeSet<String>,
    /// Its own wording of banners in mail.
    #[serde(default)]
    #[schema(value_type = HashMap<String, String>)]
    pub banners: BTreeMap<BannerKind, String>,
    /// Whether a tenant's admins may put a name and a colour of their own in its place.
    #[serde(default)]
    pub lets_tenants_restyle: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct DashboardNames {
    /// Of the one over all apps.
    pub main: String,
    /// Of the one that lists the outside apps in use.
    pub shadow: String,
}

impl Default for DashboardNames {
    fn default() -> Self {
        Self { main: "Main Dashboard".into(), shadow: "Shadow IT".into() }
    }
}

impl BrandDefinition {
    pub(super) fn checked(mut self) -> Result<Self> {
        self.name = address::name("brand's name", &self.name)?;
        for name in [&mut self.dashboards.main, &mut self.dashboards.shadow] {
            *name = address::name("dashboard's name", name)?;
        }
        check_color(self.accent_color.as_deref())?;
        check_color(self.dark_accent_color.as_deref())?;
        check_texts("app's label", &mut self.app_labels)?;
        check_texts("banner's text", &mut self.banners)?;
        if self.mail_logo.as_ref().is_some_and(|logo| !logo.suits_mail()) {
            return Err(Error::invalid("invalid_logo", "The logo for mail must be a PNG or JPEG image."));
        }
        if let Some(sender) = self.sender.take().filter(|sender| !sender.trim().is_empty()) {
            self.sender = Some(mailer::parse_address(&sender)?.to_string());
        }
        if self.hosts.len() > MAX_HOSTS {
            return Err(Error::invalid("invalid_domain", format!("A brand can have at most {MAX_HOSTS} host names.")));
        }
        let mut seen = BTreeSet::new();
        self.hosts = self.hosts.iter().map(|host| address::domain(host)).collect::<Result<_>>()?;
        self.hosts.retain(|host| seen.insert(host.clone()));
        Ok(self)
    }
}

pub(super) fn rgb(color: &str) -> Option<[u8; 3]> {
    hex::decode(color.strip_prefix('#')?).ok()?.try_into().ok()
}

pub(super) fn check_color(color: Option<&str>) -> Result<()> {
    match color.filter(|color| rgb(color).is_none()) {
        Some(color) => Err(Error::invalid("invalid_color", format!("{color:?} is not a colour such as #0f766e."))),
        None => Ok(()),
    }
}

/// Drops the blank ones.
pub(super) fn check_texts<K: Ord>(what: &str, texts: &mut BTreeMap<K, String>) -> Result<()> {
    texts.retain(|_, text| !text.trim().is_empty());
    for text in texts.values_mut() {
        *text = address::name(what, text)?;
    }
    Ok(())
}
