//! Where an address is, by the MMDB files in the data folder.

pub mod install;
mod place;
mod shared;

use std::{
    fs,
    net::IpAddr,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    time::SystemTime,
};

use maxminddb::{MaxMindDbError, Mmap, Reader};
pub use place::{Place, Position, country_code};
use postern_plugin_sdk::Change;
use postern_store::Store;
use serde::Serialize;
use utoipa::ToSchema;

use crate::activity;

/// The attribution that a database's licence asks for wherever its results are shown.
#[derive(Clone, Copy, PartialEq, Serialize, ToSchema)]
#[schema(as = LocationCredit)]
pub struct Credit {
    pub text: &'static str,
    pub url: &'static str,
}

/// By a word in the file's name or type.
const CREDITS: [(&str, Credit); 2] = [
    ("dbip", Credit { text: "IP Geolocation by DB-IP", url: "https://db-ip.com" }),
    ("geolite", Credit { text: "Includes GeoLite data created by MaxMind", url: "https://www.maxmind.com" }),
];

struct Database {
    reader: Reader<Mmap>,
    credit: Option<Credit>,
}

impl Database {
    /// Mapped, since a city database is over 100 MB.
    fn open(path: &Path) -> Result<Self, MaxMindDbError> {
        // SAFETY: installing writes new files and swaps their folder in, so a mapped file never changes.
        #[allow(unsafe_code)]
        let reader = unsafe { Reader::open_mmap(path) }?;
        let names = format!("{} {}", path.file_name().unwrap_or_default().display(), reader.metadata().database_type);
        let names = names.to_lowercase().replace('-', "");
        Ok(Self { credit: CREDITS.iter().find(|(word, _)| names.contains(word)).map(|(_, credit)| *credit), reader })
    }
}

/// The databases as they were at one moment.
#[derive(Default)]
pub struct Locator {
    files: Vec<(PathBuf, Option<SystemTime>)>,
    databases: Vec<Database>,
}

impl Locator {
    pub fn is_empty(&self) -> bool {
        self.databases.is_empty()
    }

    pub fn credits(&self) -> Vec<Credit> {
        let mut credits = Vec::from_iter(self.databases.iter().filter_map(|database| database.credit));
        credits.dedup();
        credits
    }

    pub fn locate(&self, address: &str) -> Option<Place> {
        let address: IpAddr = address.parse().ok()?;
        self.databases.iter().find_map(|database| Place::read(&database.reader.lookup(address).ok()?.decode().ok()??))
    }
}

/// Follows the folder, so that a running server sees what a command installs.
pub struct Installed {
    folder: PathBuf,
    last: Mutex<Arc<Locator>>,
    fetching: tokio::sync::Mutex<()>,
}

impl Installed {
    pub fn within(data: &Path) -> Self {
        Self { folder: data.join("geoip"), last: Mutex::default(), fetching: Default::default() }
    }

    pub fn current(&self) -> Arc<Locator> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut files = Vec::from_iter(
            entries.map(|entry| (entry.path(), entry.metadata().and_then(|about| about.modified()).ok())),
        );
        files.sort();
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        if last.files != files {
            let open = |(path, _): &(PathBuf, _)| {
                Database::open(path).inspect_err(|error| tracing::warn!("cannot read {}: {error}", path.display())).ok()
            };
            *last = Arc::new(Locator { databases: files.iter().filter_map(open).collect(), files });
        }
        last.clone()
    }

    /// Gives a place to the sign-ins that their provider gave no coordinates.
    pub async fn locate_logins(&self, store: &Store, changes: &mut [Change]) {
        if !changes.iter().any(|change| matches!(change, Change::SignIn(_))) {
            return;
        }
        let locator = self.latest(store).await;
        for change in changes {
            if let Change::SignIn(login) = change
                && Position::new(login.latitude, login.longitude).is_none()
                && let Some(address) = activity::ip_address(login.ip_address.as_ref())
                && let Some(place) = locator.locate(&address)
            {
                (login.city, login.region, login.country) = (place.city, place.region, place.country);
                (login.latitude, login.longitude) = (Some(place.position.latitude()), Some(place.position.longitude()));
            }
        }
    }
}
