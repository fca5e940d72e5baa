//! Where a call reads what the tenant has, and where its lasting effects go.

use std::sync::{Arc, Mutex};

use postern_plugin_sdk::{Authentication, FeedEntry, Link, Partner, SenderHistory};
use postern_store::TenantDb;

use super::state::Values;

#[derive(Clone)]
pub enum Storage {
    Durable(TenantDb),
    /// Reads the tenant's data, if there is any, and forgets every write when the call ends.
    DryRun(Option<TenantDb>),
    /// For a plugin's test case.
    Given(Arc<Given>),
}

/// What a test case states in place of a tenant's data and DNS.
#[derive(Default)]
pub struct Given {
    pub authentication: Option<Authentication>,
    pub history: Option<SenderHistory>,
    pub is_trusted_source: bool,
    pub partners: Vec<Partner>,
    pub links: Vec<Link>,
    pub passwords: Vec<String>,
    pub feed_entries: Vec<FeedEntry>,
    /// Lasts for the case.
    pub state: Mutex<Values>,
}

impl Storage {
    pub fn db(&self) -> Option<&TenantDb> {
        match self {
            Self::Durable(db) => Some(db),
            Self::DryRun(db) => db.as_ref(),
            Self::Given(_) => None,
        }
    }

    pub fn given(&self) -> Option<&Given> {
        if let Self::Given(given) = self { Some(given) } else { None }
    }
}
