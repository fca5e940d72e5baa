//! The deployment's secret key, which lives outside the database, and what it signs and encrypts.
//!
//! After a rotation there are several: the newest signs and encrypts, and all verify and decrypt.

pub mod file;
mod key;
pub mod register;
mod resealing;
pub mod rotation;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, PoisonError, RwLock, Weak},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
pub use key::Key;
use postern_store::{Id, Store, Time};
use serde::{Serialize, de::DeserializeOwned};

use self::{key::Sealed, register::Held};

/// How often a node asks whether there is a new key.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct SecretKey(Arc<Keyring>);

struct Keyring {
    path: PathBuf,
    /// The oldest first. Never empty.
    held: RwLock<Vec<Held>>,
    /// Keeps an earlier reading of the database from replacing a later one.
    refreshing: tokio::sync::Mutex<()>,
}

impl SecretKey {
    /// Makes a key only for a database that has never had one, and refuses a key that is another database's.
    pub async fn open(data: &Path, store: &Store) -> anyhow::Result<Self> {
        let (path, db) = (file::path(data), store.deployment());
        if register::read(&db).await?.is_empty() {
            register::begin(&db, &file::read_or_create(&path)?).await?;
        }
        let records = register::read(&db).await?;
        let held = register::resolve(&records, &file::read(&path)?, &path)?;
        let key = Self(Arc::new(Keyring { path, held: RwLock::new(held), refreshing: Default::default() }));
        key.save_or_warn(&records);
        tokio::spawn(follow(Arc::downgrade(&key.0), store.clone()));
        Ok(key)
    }

    /// Takes up a new key and forgets a retired one. Every node does so by itself each second.
    pub async fn refresh(&self, store: &Store) -> anyhow::Result<()> {
        let _turn = self.0.refreshing.lock().await;
        let (records, before) = (register::read(&store.deployment()).await?, self.held());
        let in_use = records.iter().filter(|record| record.retired_at.is_none());
        if !in_use.eq(before.iter().map(|held| &held.record)) {
            let mut known = file::read(&self.0.path).unwrap_or_default();
            known.extend(before.iter().map(|held| held.key));
            let held = register::resolve(&records, &known, &self.0.path)?;
            *self.0.held.write().unwrap_or_else(PoisonError::into_inner) = held;
            self.save_or_warn(&records);
        }
        Ok(())
    }

    fn save(&self, records: &[register::Record]) -> anyhow::Result<()> {
        let retired = records.iter().filter(|record| record.retired_at.is_some());
        let retired: Vec<_> = retired.map(|record| record.fingerprint.clone()).collect();
        file::update(&self.0.path, &self.keys(), &retired)
    }

    fn save_or_warn(&self, records: &[register::Record]) {
        if let Err(error) = self.save(records) {
            tracing::warn!("{error:#}. The key has been rotated: copy this file from the node where that was done");
        }
    }

    fn held(&self) -> Vec<Held> {
        self.0.held.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Those that are not retired.
    pub fn keys(&self) -> Vec<Key> {
        self.held().iter().map(|held| held.key).collect()
    }

    fn current(&self) -> Key {
        let (held, now) = (self.held(), Time::now());
        held.iter().rfind(|held| held.record.active_from <= now).unwrap_or(&held[0]).key
    }

    /// `payload` and its signature as one URL-safe segment, valid only for `purpose`.
    pub fn sign(&self, purpose: &str, payload: &[u8]) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(self.current().sign(purpose, payload))
    }

    pub fn verify(&self, purpose: &str, signed: &str) -> Option<Vec<u8>> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(signed).ok()?;
        self.keys().iter().find_map(|key| key.verify(purpose, &bytes)).map(<[u8]>::to_vec)
    }

    /// Encrypts `value` so that it opens only for this purpose and row. Store it whole in a `BLOB` column, or in hex
    /// inside a value of `settings`: that is where a rotation looks.
    pub fn seal(&self, purpose: &str, row: Id, value: &impl Serialize) -> Vec<u8> {
        self.current().seal(purpose, row, serde_json::to_vec(value).expect("secrets have only text keys"))
    }

    pub fn unseal<T: DeserializeOwned>(&self, purpose: &str, row: Id, sealed: &[u8]) -> std::io::Result<T> {
        let sealed = Sealed::read(sealed).filter(|sealed| sealed.purpose == purpose && sealed.row == row);
        let plain = sealed.and_then(|sealed| sealed.open(&self.keys()));
        plain
            .and_then(|plain| serde_json::from_slice(&plain).ok())
            .ok_or_else(|| std::io::Error::other(format!("its {purpose} were encrypted under another {}", file::NAME)))
    }
}

async fn follow(keyring: Weak<Keyring>, store: Store) {
    let mut last_failure = None;
    loop {
        tokio::time::sleep(POLL_INTERVAL).await;
        let Some(keyring) = keyring.upgrade() else { return };
        // Whatever else uses the database reports that it is down.
        let failure =
            SecretKey(keyring).refresh(&store).await.err().filter(|error| !error.is::<postern_store::Error>());
        let failure = failure.map(|error| format!("{error:#}"));
        if let Some(why) = failure.as_ref().filter(|_| failure != last_failure) {
            tracing::error!("{why}");
        }
        last_failure = failure;
    }
}
