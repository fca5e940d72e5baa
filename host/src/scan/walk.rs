//! Takes a subject apart and shows each piece to the engines: files first, as their links belong to the email.

use std::{collections::BTreeMap, sync::Arc};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use postern_mail::{Content, File, Hashes, Message};
use postern_plugin_sdk::{Body, Budget, Link, LogLine, ScanOutput};
use postern_registry::{Input, Tool};
use postern_store::Id;

use super::{
    Scan, ScanResult, Scanned, Scanner, Status, Subject, Verdict,
    engine::Question,
    input::{EmailView, FileView, Opened, View},
    subject,
};
use crate::{
    entities,
    exceptions::{Candidate, EmailFacts, FileFacts},
    gateway::envelope::Envelope,
    limits::MB,
    plugins::{Plugin, capabilities::Blobs},
    safeguards,
    sender::{history, hops::Trusted},
};

/// What one archive's files may take in memory at once.
const MAX_LEVEL_BYTES: u64 = 256 * MB;
const MAX_LINKS: usize = 5000;
/// Of the files inside one entity, only the worst results are kept.
const MAX_INNER_RESULTS: usize = 200;

pub(super) async fn run(scanner: Scanner<'_>, subject: &Subject, passwords: &[String]) -> Scan {
    let limits = &scanner.sandbox.limits;
    let budget = Budget { bytes: limits.max_unpacked_mb * MB, entries: limits.max_archive_entries };
    let mut walk = Walk { scanner, passwords, budget, logs: BTreeMap::new(), carrier: None };
    let (own, attachments) = match subject {
        Subject::Email(message) => walk.email(message, &Place::default(), true).await,
        Subject::File(file) => (walk.file(file, &Place::default()).await.0, Vec::new()),
    };
    Scan { own, attachments, logs: walk.logs }
}

struct Walk<'a> {
    scanner: Scanner<'a>,
    passwords: &'a [String],
    budget: Budget,
    logs: BTreeMap<String, Vec<LogLine>>,
    /// The outermost email, whose sender and recipients count for the exceptions of everything in it.
    carrier: Option<EmailFacts>,
}

/// The files that a piece is inside, outermost first.
#[derive(Clone, Default)]
struct Place {
    containers: Vec<Hashes>,
}

impl Walk<'_> {
    /// Gives the email and, if asked for, its attachments.
    fn email<'s>(
        &'s mut self,
        message: &'s Message,
        place: &'s Place,
        with_attachments: bool,
    ) -> BoxFuture<'s, (Scanned, Vec<Scanned>)> {
        Box::pin(async move {
            let found = postern_mail::links::find(message, MAX_LINKS);
            let mut view = self.describe(message, found.links).await;
            let mut scanned = Scanned::default();
            self.carrier.get_or_insert_with(|| EmailFacts::new(message, view.authentication.clone(), &view.links));

            let mut attachments = Vec::new();
            for file in message.attachments.iter().filter(|_| with_attachments) {
                let (attachment, opened) = self.file(file, place).await;
                view.links.extend(
                    attachment.facts.links.iter().map(|link| Link { file: Some(file.name.clone()), ..link.clone() }),
                );
                view.opened.push(opened);
                attachments.push(attachment);
            }
            if found.is_cut || view.links.len() > MAX_LINKS {
                view.links.truncate(MAX_LINKS);
                scanned.results.push(ScanResult::from_host(
                    Status::TooLarge,
                    format!("Only {} of its links were judged.", view.links.len()),
                ));
            }
            self.judge(View::Email(&view), place, &mut scanned).await;
            scanned.results.extend(subject::unread_part(message));
            scanned.facts.is_unalterable = safeguards::obstacle(message).is_some();
            (scanned.facts.links, scanned.facts.authentication) = (view.links, view.authentication);
            (scanned, attachments)
        })
    }

    async fn describe<'m>(&self, message: &'m Message, links: Vec<Link>) -> EmailView<'m> {
        let Scanner { sandbox, tenant, reach, stored_as } = self.scanner;
        let is_asked = |input| tenant.tools().any(|(_, tool)| tool.inputs.contains(&input));
        let mut view = EmailView { is_attached: self.carrier.is_some(), links, ..EmailView::plain(message) };
        if let Some(db) = reach.storage.db() {
            safeguards::links::see_through(db, tenant, &mut view.links).await;
        }
        if view.is_attached {
            return view;
        }
        let read = match reach.storage.db().zip(stored_as) {
            Some((db, email)) => Envelope::read(db, email).await,
            None => Ok(None),
        };
        // Without knowing how it came, no header can be believed.
        let names = &if read.is_ok() { self.trusted_hops().await } else { Vec::new() };
        let envelope = read.ok().flatten();
        let trusted = Trusted { names, message, envelope: envelope.as_ref() };
        view.is_trusted_source = trusted.is_source();
        view.authentication = Some(sandbox.authenticator.check(&trusted).await);
        if let (Some(db), Some(from), true) = (reach.storage.db(), &message.from, is_asked(Input::History)) {
            view.history = history::of(db, &from.address, stored_as.unwrap_or(Id(i64::MAX))).await.ok();
        }
        if let Some(given) = reach.storage.given() {
            view.is_trusted_source |= given.is_trusted_source;
            view.links.extend(given.links.iter().cloned());
            (view.authentication, view.history) =
                (given.authentication.clone().or(view.authentication), given.history.clone());
        }
        view
    }

    /// The tenant's, and those of the service from which a connector has read the message.
    async fn trusted_hops(&self) -> Vec<String> {
        let Scanner { tenant, reach, stored_as, .. } = self.scanner;
        let mut names = tenant.config.trusted_hops.clone();
        if tenant.plugins.iter().any(|plugin| !plugin.manifest().trusted_hops.is_empty())
            && let Some((db, email)) = reach.storage.db().zip(stored_as)
            && let Ok(source) = entities::find(db, email).await.and_then(|found| tenant.plugin(&found.app_id))
        {
            names.extend_from_slice(&source.manifest().trusted_hops);
        }
        names
    }

    fn file<'s>(&'s mut self, file: &'s File, place: &'s Place) -> BoxFuture<'s, (Scanned, Option<Opened>)> {
        Box::pin(async move {
            let limits = self.scanner.sandbox.limits;
            let mut scanned = Scanned::default();
            if let Some(unreadable) = subject::unreadable_file(file, &limits) {
                scanned.results.push(unreadable);
                return (scanned, None);
            }
            let inside = Place { containers: [&place.containers[..], std::slice::from_ref(&file.hashes)].concat() };
            scanned.results.extend(file.encryption.map(subject::encrypted));
            if file.is_message {
                // Its attachments are listed, and scanned, as the outer message's own. It is judged as a file too, since
                // only its sender says that it is a message.
                let mut packed = self.packed_email(file.bytes.clone(), &inside, false).await;
                packed.results.iter_mut().for_each(|result| result.part = "message".into());
                scanned = packed;
            }

            let view = FileView {
                file,
                opened: None,
                is_attached: self.carrier.is_some(),
                depth: place.containers.len() as u32,
            };
            let (opened, mut children) = self.unpack(view, place, &mut scanned).await;
            children.retain(|(_, child)| !(file.is_message && matches!(child, Content::Email(_))));
            if let Some(Opened { extracted, .. }) = &opened {
                (scanned.facts.kind, scanned.facts.links) = (Some(extracted.kind.clone()), extracted.links.clone());
                scanned.facts.macro_hashes = extracted.macros.iter().map(|found| found.sha256.clone()).collect();
            }
            self.judge(View::File(FileView { opened: opened.as_ref(), ..view }), place, &mut scanned).await;

            if !children.is_empty() && inside.containers.len() as u64 > limits.max_archive_depth {
                let reason = format!("Its contents are nested more than {} deep.", limits.max_archive_depth);
                scanned.results.push(ScanResult::from_host(Status::TooLarge, reason));
                return (scanned, opened);
            }
            for (name, content) in children {
                let child = match content {
                    Content::Email(bytes) => self.packed_email(bytes, &inside, true).await,
                    file => match Subject::parse_unblocking(name.clone(), file, limits).await {
                        Ok(Subject::File(file)) => self.file(&file, &inside).await.0,
                        _ => Scanned::unread("It could not be read."),
                    },
                };
                scanned.absorb(&name, child);
            }
            (scanned, opened)
        })
    }

    async fn packed_email(&mut self, bytes: Bytes, place: &Place, with_attachments: bool) -> Scanned {
        let limits = self.scanner.sandbox.limits;
        if !self.spend(bytes.len()) {
            return Scanned { results: vec![self.past_budget()], ..Scanned::default() };
        }
        let Ok(Subject::Email(message)) = Subject::parse_unblocking(String::new(), Content::Email(bytes), limits).await
        else {
            return Scanned::unread("The message could not be read.");
        };
        let was_carried = self.carrier.is_some();
        // Nothing vouches for a message inside a file, so it never becomes the carrier.
        self.carrier.get_or_insert_default();
        let (mut scanned, attachments) = self.email(&message, place, with_attachments).await;
        self.carrier.take_if(|_| !was_carried);
        // Its links were judged with it.
        let links = std::mem::take(&mut scanned.facts.links);
        for (file, attachment) in message.attachments.iter().zip(attachments) {
            scanned.absorb(&file.name, attachment);
        }
        scanned.facts.links.clear();
        scanned.facts.urls.extend(links.into_iter().map(|link| link.url));
        scanned
    }

    /// The first unpacking tool that says what the file is has the word on that; all of them may add children.
    async fn unpack(
        &mut self,
        view: FileView<'_>,
        place: &Place,
        scanned: &mut Scanned,
    ) -> (Option<Opened>, Vec<(String, Content)>) {
        let (mut opened, mut children) = (None, Vec::new());
        let tenant = self.scanner.tenant;
        for (plugin, tool) in tenant.tools().filter(|(_, tool)| tool.unpacks).collect::<Vec<_>>() {
            let Some((mut blobs, output)) = self.ask(plugin, tool, View::File(view), place, scanned).await else {
                continue;
            };
            if let Some(mut extracted) = output.extracted.filter(|_| opened.is_none()) {
                let read = |body| match body {
                    Body::Inline(text) => Some(Bytes::from(text)),
                    Body::Blob(blob) => blobs.get(blob).ok(),
                };
                opened = Some(Opened {
                    text: std::mem::take(&mut extracted.text).into_iter().filter_map(read).collect(),
                    extracted,
                });
            }
            for child in output.children {
                let Some(bytes) = blobs.get(child.content).ok().filter(|bytes| self.spend(bytes.len())) else {
                    scanned.results.push(self.past_budget());
                    break;
                };
                children.push((child.name, if child.is_email { Content::Email(bytes) } else { Content::File(bytes) }));
            }
        }
        (opened, children)
    }

    async fn judge(&mut self, view: View<'_>, place: &Place, scanned: &mut Scanned) {
        let tenant = self.scanner.tenant;
        // A plugin's cases are the one kind of scan that tries an altering tool.
        let is_case = self.scanner.reach.storage.given().is_some();
        let tools: Vec<_> = tenant
            .tools()
            .filter(|(_, tool)| tool.alters.is_none() || is_case && place.containers.is_empty())
            .filter(|(_, tool)| !tool.unpacks && tool.entity_types.contains(&view.entity_type()))
            .collect();
        let before = scanned.results.len();
        for (plugin, tool) in tools {
            match (plugin.manifest().capabilities.uses_network(), self.scanner.stored_as) {
                // Outside engines get whole files, and open them themselves.
                (true, _) if !place.containers.is_empty() => {}
                (true, Some(_)) => scanned.results.push(ScanResult::pending(plugin, tool)),
                _ => drop(self.ask(plugin, tool, view, place, scanned).await),
            }
        }
        let is_left_to_outside = !place.containers.is_empty()
            && tenant.tools().any(|(plugin, _)| plugin.manifest().capabilities.uses_network());
        if scanned.results.len() == before && !is_left_to_outside {
            scanned.results.push(ScanResult::no_engine(view.entity_type()));
        }
    }

    async fn ask(
        &mut self,
        plugin: &Arc<Plugin>,
        tool: &Tool,
        view: View<'_>,
        place: &Place,
        scanned: &mut Scanned,
    ) -> Option<(Blobs, ScanOutput)> {
        let budget = Budget { bytes: self.budget.bytes.min(MAX_LEVEL_BYTES), entries: self.budget.entries };
        let mut answer = self
            .scanner
            .ask(Question { plugin, tool, view, budget, saved_state: Default::default(), passwords: self.passwords })
            .await;
        let file = if let View::File(view) = view { Some(FileFacts::new(view.file, &scanned.facts)) } else { None };
        scanned.results.extend(
            answer.judge(tool, &Candidate { email: self.carrier.as_ref(), file, containers: &place.containers }),
        );
        if !answer.session.log.is_empty() {
            let log = self.logs.entry(plugin.id().to_owned()).or_default();
            log.extend(answer.session.log.drain(..).take(100usize.saturating_sub(log.len())));
        }
        let (_, mut output) = answer.outcome.ok()?;
        scanned.facts.urls.append(&mut output.urls);
        Some((answer.session.blobs, output))
    }

    fn spend(&mut self, bytes: usize) -> bool {
        let left = self.budget.bytes.checked_sub(bytes as u64).zip(self.budget.entries.checked_sub(1));
        left.inspect(|&(bytes, entries)| self.budget = Budget { bytes, entries }).is_some()
    }

    fn past_budget(&self) -> ScanResult {
        let limits = &self.scanner.sandbox.limits;
        let reason =
            format!("It unpacks to more than {} files or {} MB.", limits.max_archive_entries, limits.max_unpacked_mb);
        ScanResult::from_host(Status::TooLarge, reason)
    }
}

impl Scanned {
    fn unread(reason: &str) -> Self {
        Self { results: vec![ScanResult::from_host(Status::Error, reason.to_owned())], ..Self::default() }
    }

    /// Takes in a file from inside this one. Its clean results go: the list of contents shows that it was there.
    fn absorb(&mut self, name: &str, inner: Self) {
        let name = if name.is_empty() { "(unnamed)" } else { &name[..name.floor_char_boundary(300)] };
        let within = |part: &str| if part.is_empty() { name.to_owned() } else { format!("{name} › {part}") };
        let telling = inner
            .results
            .into_iter()
            .filter(|result| result.verdict != Verdict::Clean || !result.exceptions.is_empty());
        self.results.extend(telling.map(|result| ScanResult { part: within(&result.part), ..result }));
        if self.results.len() > 2 * MAX_INNER_RESULTS {
            self.results.sort_by_key(|result| (!result.part.is_empty(), std::cmp::Reverse(result.verdict)));
            self.results.truncate(MAX_INNER_RESULTS);
        }
        self.facts.contents.extend([String::new()].iter().chain(&inner.facts.contents).map(|part| within(part)));
        self.facts.macro_hashes.extend(inner.facts.macro_hashes);
        self.facts
            .links
            .extend(inner.facts.links.into_iter().take((MAX_LINKS + 1).saturating_sub(self.facts.links.len())));
    }
}
