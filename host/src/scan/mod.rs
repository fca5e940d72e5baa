//! The middle of the one path: unpack, engines, exceptions, verdict.

pub mod correction;
mod engine;
mod facts;
mod input;
pub mod job;
pub mod later;
pub mod learn;
pub mod links;
pub mod record;
mod remote;
mod result;
pub mod single;
mod subject;
pub mod summary;
mod walk;

use std::{collections::BTreeMap, sync::Arc};

pub use engine::check_output;
pub use facts::Facts;
pub use input::{EmailView, email_input, file_input};
use postern_plugin_sdk::LogLine;
use postern_store::Id;
pub use result::{FindingSchema, HOST_TOOL, ScanResult, SeveritySchema, Status, Verdict};
pub use subject::Subject;

use crate::{
    node::Node,
    plugins::{Sandbox, capabilities::Reach},
    tenants::TenantContext,
};

#[derive(Default)]
pub struct Scan {
    /// The subject itself.
    pub own: Scanned,
    /// Each attachment, in the message's order.
    pub attachments: Vec<Scanned>,
    /// What plugins logged, by plugin id.
    pub logs: BTreeMap<String, Vec<LogLine>>,
}

/// One entity, with whatever is packed inside it.
#[derive(Default)]
pub struct Scanned {
    pub results: Vec<ScanResult>,
    pub facts: Facts,
}

impl Scan {
    /// For content that could not be had.
    fn unread(why: ScanResult) -> Self {
        Self { own: Scanned { results: vec![why], ..Scanned::default() }, ..Self::default() }
    }

    pub fn results(&self) -> impl Iterator<Item = &ScanResult> {
        [&self.own].into_iter().chain(&self.attachments).flat_map(|scanned| &scanned.results)
    }

    pub fn has_locked_file(&self) -> bool {
        self.results().any(ScanResult::needs_password)
    }

    pub fn verdict(&self) -> Verdict {
        Verdict::of(self.results().map(|result| result.verdict))
    }
}

/// What a scan runs with.
#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    pub sandbox: &'a Sandbox,
    pub tenant: &'a Arc<TenantContext>,
    pub reach: &'a Reach,
    /// Set for a stored entity. Outside engines are then left `pending`, for jobs of their own.
    pub stored_as: Option<Id>,
}

/// Never fails: whatever goes wrong becomes a result that says "not scanned", and why.
pub async fn scan(sandbox: &Sandbox, tenant: &Arc<TenantContext>, reach: &Reach, subject: &Subject) -> Scan {
    let passwords = reach.storage.given().map_or(&[][..], |given| &given.passwords);
    walk::run(Scanner { sandbox, tenant, reach, stored_as: None }, subject, passwords).await
}

/// Scans a stored entity without keeping anything, and without asking outside engines, whose results stay pending.
pub async fn rehearse(node: &Node, tenant: &Arc<TenantContext>, entity: Id, subject: &Subject) -> Scan {
    let reach = node.dry_reach(tenant.id);
    walk::run(Scanner { sandbox: &node.sandbox, tenant, reach: &reach, stored_as: Some(entity) }, subject, &[]).await
}
