//! A brand as a tenant or a host name wears it.

use std::{collections::BTreeMap, sync::Arc};

use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use super::{
    BrandDefinition, DEFAULT_ID, DashboardNames, Image,
    definition::{check_color, check_texts, rgb},
    shipped,
};
use crate::{
    address,
    error::{Error, Result},
    safeguards::BannerKind,
};

pub const LOGO_PATH: &str = "/brand-logos/";
const USUAL_ACCENT: [u8; 3] = [0x2f, 0x5f, 0xd0];
/// What WCAG asks of text.
const MIN_CONTRAST: f64 = 4.5;

/// Of a tenant's brand, its admins can change `banners` and, unless it is fixed, `name` and `accent_color`.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Brand {
    pub name: String,
    /// As `#rrggbb`; null for the shell's own.
    pub accent_color: Option<String>,
    /// In its place in dark mode.
    pub dark_accent_color: Option<String>,
    /// Its own wording of banners in mail.
    #[serde(default)]
    #[schema(value_type = HashMap<String, String>)]
    pub banners: BTreeMap<BannerKind, String>,
    /// A path on this server, for an `<img>`.
    pub logo_url: Option<String>,
    #[serde(default)]
    #[schema(required)]
    pub dashboards: DashboardNames,
    /// Whether only an operator can change its name and colour.
    #[serde(default)]
    pub is_fixed: bool,
    #[serde(skip)]
    pub(super) definition: Arc<BrandDefinition>,
}

/// Where a tenant's admins have departed from its brand.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct OwnStyle {
    name: Option<String>,
    accent_color: Option<String>,
    banners: BTreeMap<BannerKind, String>,
}

impl Default for Brand {
    /// As it is shipped, whatever the operator has made of it.
    fn default() -> Self {
        Self::new(DEFAULT_ID, shipped::find(DEFAULT_ID).expect("the default brand is shipped"))
    }
}

impl Brand {
    pub(super) fn new(id: &str, definition: BrandDefinition) -> Self {
        Self {
            name: definition.name.clone(),
            accent_color: definition.accent_color.clone(),
            dark_accent_color: definition.dark_accent_color.clone(),
            banners: definition.banners.clone(),
            logo_url: definition.logo.as_ref().map(|logo| format!("{LOGO_PATH}{id}/{}", logo.digest())),
            dashboards: definition.dashboards.clone(),
            is_fixed: !definition.lets_tenants_restyle,
            definition: Arc::new(definition),
        }
    }

    pub fn restyled(mut self, own: OwnStyle) -> Self {
        self.banners.extend(own.banners);
        if !self.is_fixed {
            self.name = own.name.unwrap_or(self.name);
            if own.accent_color.is_some() {
                (self.accent_color, self.dark_accent_color) = (own.accent_color, None);
            }
        }
        self
    }

    /// Only what differs is kept, so that the rest follows the operator's later edits.
    pub fn departures(&self, mut wanted: Self) -> Result<OwnStyle> {
        check_color(wanted.accent_color.as_deref())?;
        check_texts("banner's text", &mut wanted.banners)?;
        wanted.banners.retain(|kind, text| self.banners.get(kind) != Some(&*text));
        let name = Some(address::name("brand's name", &wanted.name)?).filter(|name| *name != self.name);
        let accent_color = wanted.accent_color.filter(|color| Some(color) != self.accent_color.as_ref());
        if self.is_fixed && (name.is_some() || accent_color.is_some()) {
            let detail = format!("Only an operator can change the name and colour of {}.", self.name);
            return Err(Error::refused(StatusCode::FORBIDDEN, "brand_fixed", detail));
        }
        Ok(OwnStyle { name, accent_color, banners: wanted.banners })
    }

    pub fn sender(&self) -> Option<&str> {
        self.definition.sender.as_deref()
    }

    pub fn mail_logo(&self) -> Option<&Image> {
        self.definition.mail_logo.as_ref().or(self.definition.logo.as_ref()).filter(|logo| logo.suits_mail())
    }

    /// The base of its links.
    pub fn url(&self, base_url: &str) -> String {
        self.urls(base_url).next().unwrap_or_else(|| base_url.to_owned())
    }

    /// The deployment's `base_url`, with each of its host names in turn.
    pub fn urls<'a>(&'a self, base_url: &'a str) -> impl Iterator<Item = String> + 'a {
        self.definition.hosts.iter().filter_map(move |host| {
            let mut url = Url::parse(base_url).ok()?;
            url.set_host(Some(host)).ok()?;
            Some(url.origin().ascii_serialization())
        })
    }

    /// The accent, darkened until it can be read on white, and white on it.
    pub fn readable_accent(&self) -> String {
        let mut color = self.accent_color.as_deref().and_then(rgb).unwrap_or(USUAL_ACCENT);
        while contrast_with_white(color) < MIN_CONTRAST {
            color = color.map(|channel| (f64::from(channel) * 0.95) as u8);
        }
        format!("#{}", hex::encode(color))
    }
}

fn contrast_with_white(color: [u8; 3]) -> f64 {
    let linear = |value: f64| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
    let [red, green, blue] = color.map(|channel| linear(f64::from(channel) / 255.0));
    1.05 / (0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05)
}
