//! A case that scans an email or a file.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use postern_mail::{Content, Items, Message};
use postern_plugin_sdk::{Authentication, Link, Partner, SenderHistory};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Bench, log_text};
use crate::{
    plugins::{
        Plugin, Sandbox,
        capabilities::{Given, Reach, Storage},
        feeds,
    },
    scan::{self, Scan, Scanner, Subject, Verdict},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScanCase {
    email: Option<String>,
    file: Option<InlineFile>,
    path: Option<PathBuf>,
    #[serde(default)]
    given: Stated,
    verdict: Option<Verdict>,
    /// In place of a verdict: the engine must have nothing to judge.
    #[serde(default)]
    skipped: bool,
    /// Part of why the scan must fail. Without it, any failure fails the case.
    reason: Option<String>,
    #[serde(default)]
    findings: BTreeSet<String>,
    #[serde(default)]
    evidence: BTreeMap<String, Map<String, Value>>,
}

/// What a portal would know from the tenant's data and from DNS.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Stated {
    authentication: Option<Authentication>,
    history: Option<SenderHistory>,
    is_trusted_source: bool,
    partners: Vec<Partner>,
    links: Vec<Link>,
    passwords: Vec<String>,
    /// Each feed's text, by its id.
    feeds: BTreeMap<String, String>,
    /// Messages to learn first.
    spam: Vec<String>,
    ham: Vec<String>,
}

impl Stated {
    async fn set_up(&self, bench: &Bench<'_>) -> anyhow::Result<Reach> {
        let mut given = Given {
            authentication: self.authentication.clone(),
            history: self.history.clone(),
            is_trusted_source: self.is_trusted_source,
            partners: self.partners.clone(),
            links: self.links.clone(),
            passwords: self.passwords.clone(),
            ..Given::default()
        };
        for (id, text) in &self.feeds {
            given.feed_entries.extend(
                feeds::parse(bench.sandbox, bench.plugin, id, text.clone().into()).await.map_err(anyhow::Error::msg)?,
            );
        }
        let reach = Reach { storage: Storage::Given(given.into()), ..bench.reach.clone() };
        let scanner = Scanner { sandbox: bench.sandbox, tenant: &bench.tenant, reach: &reach, stored_as: None };
        for (is_spam, messages) in [(true, &self.spam), (false, &self.ham)] {
            for text in messages {
                let message = Message::parse(text.trim_start().to_owned().into(), bench.sandbox.limits.mime());
                scanner.teach(bench.plugin, &message, is_spam, false).await?;
            }
        }
        Ok(reach)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct InlineFile {
    name: String,
    text: Option<String>,
    base64: Option<String>,
}

impl ScanCase {
    pub async fn run(&self, bench: Bench<'_>, case_file: &Path) -> anyhow::Result<()> {
        let subject = self.subject(case_file, bench.sandbox)?;
        let reach = self.given.set_up(&bench).await?;
        self.check(bench.plugin, &scan::scan(bench.sandbox, &bench.tenant, &reach, &subject).await)
    }

    fn subject(&self, case_file: &Path, sandbox: &Sandbox) -> anyhow::Result<Subject> {
        let (name, content) = match (&self.email, &self.file, &self.path) {
            (Some(email), None, None) => (String::new(), Content::Email(email.trim_start().to_owned().into())),
            (None, Some(file), None) => (file.name.clone(), Content::File(file.bytes()?.into())),
            (None, None, Some(path)) => {
                let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                let file =
                    std::fs::File::open(case_file.with_file_name(path)).with_context(|| path.display().to_string())?;
                let item =
                    Items::read(file, &name, false, sandbox.limits.sizes()).next().context("the file holds nothing")?;
                (name, item.content?)
            }
            _ => bail!("a case needs exactly one of `email`, `file` and `path`"),
        };
        Ok(Subject::parse(&name, content, &sandbox.limits))
    }

    fn check(&self, plugin: &Plugin, scan: &Scan) -> anyhow::Result<()> {
        let results: Vec<_> = scan.results().filter(|result| result.plugin_id == plugin.id()).collect();
        match (results.iter().find_map(|result| result.reason.as_ref()), &self.reason) {
            (None, None) => {}
            (Some(reason), Some(expected)) if reason.contains(expected) => {}
            (Some(reason), _) => bail!("{reason}\n{}", log_text(scan.logs.values().flatten())),
            (None, Some(expected)) => bail!("expected the scan to fail with {expected:?}, but it finished"),
        }
        let verdict = results.iter().map(|result| result.verdict).max();
        ensure!(self.skipped == self.verdict.is_none(), "a case needs either a `verdict` or `skipped = true`");
        let named = |verdict: Option<Verdict>| verdict.map_or("no result", Verdict::as_str);
        let findings: Vec<_> = results.iter().flat_map(|result| result.findings.iter()).collect();
        let codes: BTreeSet<_> = findings.iter().map(|finding| finding.code.clone()).collect();
        ensure!(
            (verdict, &codes) == (self.verdict, &self.findings),
            "expected {} with {:?}, got {} with {codes:?}",
            named(self.verdict),
            self.findings,
            named(verdict)
        );
        for (code, expected) in &self.evidence {
            let seen: Vec<_> =
                findings.iter().filter(|finding| finding.code == *code).map(|finding| &finding.evidence).collect();
            let holds_expected =
                |evidence: &&Map<_, _>| expected.iter().all(|(key, value)| evidence.get(key) == Some(value));
            ensure!(
                seen.iter().any(holds_expected),
                "expected {code} with {}, got {}",
                serde_json::json!(expected),
                serde_json::json!(seen)
            );
        }
        Ok(())
    }
}

impl InlineFile {
    fn bytes(&self) -> anyhow::Result<Vec<u8>> {
        match (&self.text, &self.base64) {
            (Some(text), None) => Ok(text.clone().into_bytes()),
            (None, Some(encoded)) => Ok(BASE64_STANDARD.decode(encoded.split_whitespace().collect::<String>())?),
            _ => bail!("a file needs exactly one of `text` and `base64`"),
        }
    }
}
