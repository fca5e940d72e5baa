//! Asks one tool about one thing, outside any scan.

use std::sync::Arc;

use bytes::Bytes;
use postern_mail::{File, Message};
use postern_plugin_sdk::{Link, LinkSpan};
use postern_registry::Tool;

use super::{
    ScanResult, Scanner,
    engine::Question,
    input::{EmailView, FileView, View},
};
use crate::{
    exceptions::{Candidate, EmailFacts},
    node::Node,
    plugins::Plugin,
    tenants::TenantContext,
};

#[derive(Default)]
pub struct Said {
    /// After exceptions. `None` when the tool had nothing to judge.
    pub result: Option<ScanResult>,
    pub replacement: Option<Bytes>,
    pub link_spans: Vec<LinkSpan>,
}

#[derive(Clone, Copy)]
pub struct Asking<'a> {
    pub node: &'a Node,
    pub tenant: &'a Arc<TenantContext>,
    pub tool: (&'a Arc<Plugin>, &'a Tool),
}

impl Asking<'_> {
    pub async fn about_file(self, file: &File) -> Said {
        self.ask(View::File(FileView { file, opened: None, is_attached: true, depth: 0 }), None).await
    }

    pub async fn about_email(self, message: &Message, links: Vec<Link>) -> Said {
        let facts = EmailFacts::new(message, None, &links);
        self.ask(View::Email(&EmailView { links, ..EmailView::plain(message) }), Some(&facts)).await
    }

    async fn ask(self, view: View<'_>, email: Option<&EmailFacts>) -> Said {
        let (Self { node, tenant, tool: (plugin, tool) }, reach) = (self, self.node.reach(self.tenant.id));
        let scanner = Scanner { sandbox: &node.sandbox, tenant, reach: &reach, stored_as: None };
        let (budget, saved_state) = Default::default();
        let mut answer = scanner.ask(Question { plugin, tool, view, budget, saved_state, passwords: &[] }).await;
        let result = answer.judge(tool, &Candidate { email, file: None, containers: &[] });
        let Ok((_, output)) = answer.outcome else { return Said { result, ..Said::default() } };
        let replacement = output.replacement.and_then(|blob| answer.session.blobs.get(blob).ok());
        Said { result, replacement, link_spans: output.link_spans }
    }
}
