//! Every connection that Postern opens for a plugin. Each is checked twice: the address against the manifest, then
//! what it resolves to against the operator's rule, just before connecting.

pub mod allowed;
pub mod assertion;
pub mod http;
pub mod oauth;
mod pace;
mod resolve;
pub mod tls;

use postern_store::Store;
pub use resolve::{Resolved, is_private};

use crate::{cache::Cache, signing::SecretKey};

pub struct Outbound {
    store: Store,
    key: SecretKey,
    /// Without DNS, only IP addresses and `localhost` can be reached.
    pub is_offline: bool,
    clients: Cache<http::ClientKey, reqwest::Client, 256>,
    tokens: Cache<String, oauth::Slot>,
    pub paces: pace::Paces,
}

impl Outbound {
    pub fn new(store: Store, key: SecretKey, is_offline: bool) -> Self {
        Self {
            store,
            key,
            is_offline,
            clients: Cache::default(),
            tokens: Cache::default(),
            paces: pace::Paces::default(),
        }
    }
}
