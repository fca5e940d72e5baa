//! Changes one tool's result by that tool's exceptions. The most specific one wins, and block wins a tie.

use postern_plugin_sdk::{Check, Finding};
use postern_registry::{EntityType, ExceptionList, ExceptionType, Tool, ValueKind};
use postern_store::{Id, Time};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    Candidate, Exception,
    matching::{self, ONLY_FILE_TYPE, Specificity, Target},
};
use crate::{
    scan::{ScanResult, Status, Verdict},
    tenants::TenantContext,
};

/// An exception that fitted a result, and what came of it.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct AppliedException {
    pub id: Id,
    pub list: ExceptionList,
    /// False when it fitted but was held back; the note says why.
    pub is_applied: bool,
    pub note: String,
}

#[derive(Clone, Copy)]
struct Entry<'a> {
    exception: &'a Exception,
    kind: &'a ExceptionType,
}

type Fit<'a> = (Specificity, Entry<'a>);

/// `urls` are those that the engine judged.
pub fn apply(tenant: &TenantContext, tool: &Tool, candidate: &Candidate, urls: &[String], result: &mut ScanResult) {
    let entries = active(tenant, tool, candidate);
    if entries.is_empty() {
        return;
    }
    let (mut allow, mut block) = (None, None);
    for fit in entity_fits(&entries, candidate)
        .chain(urls.iter().filter_map(|url| best_for_url(&entries, url)).filter(|(_, entry)| !entry.exception.allows()))
    {
        let best: &mut Option<Fit> = if fit.1.exception.allows() { &mut allow } else { &mut block };
        match fit.1.held_back(candidate, &entries) {
            Some(cause) if result.verdict > Verdict::Clean => {
                result.exceptions.0.push(fit.1.note(false, &format!(" did not apply: {cause}")))
            }
            None if best.is_none_or(|(specificity, _)| fit.0 > specificity) => *best = Some(fit),
            _ => {}
        }
    }
    match (allow, block) {
        (_, Some((specificity, entry))) if allow.is_none_or(|(allowing, _)| specificity >= allowing) => {
            let worst = tool
                .block_verdict
                .or_else(|| tool.verdicts.values().max().copied())
                .map_or(Verdict::Suspicious, Verdict::from);
            result.verdict = result.verdict.max(entry.exception.payload.verdict.unwrap_or(worst));
            result.exceptions.0.push(entry.note(true, " blocks it"));
        }
        // No exception makes clean what was never scanned.
        _ if result.status != Status::Finished || result.verdict == Verdict::NotScanned => {}
        (Some((_, entry)), _) if result.verdict > Verdict::Clean || block.is_some() => {
            result.verdict = Verdict::Clean;
            result.exceptions.0.push(entry.note(true, " allows it"));
        }
        _ => drop_allowed_findings(&entries, tool, result),
    }
}

fn active<'a>(tenant: &'a TenantContext, tool: &'a Tool, candidate: &Candidate) -> Vec<Entry<'a>> {
    let Some(exceptions) = tenant.exceptions.get(&tool.id) else { return Vec::new() };
    let entity_type = if candidate.file.is_some() { EntityType::File } else { EntityType::Email };
    let (now, mut kinds) = (Time::now(), super::types(tool, &tenant.config.flags));
    kinds.retain(|kind| kind.entity_types.is_empty() || kind.entity_types.contains(&entity_type));
    let in_force = exceptions.iter().filter(|exception| {
        *exception.list != ExceptionList::PasswordProtected && exception.expires_at.is_none_or(|end| end > now)
    });
    in_force
        .filter_map(|exception| {
            Some(Entry { exception, kind: kinds.iter().find(|kind| kind.id == exception.exception_type)? })
        })
        .collect()
}

fn entity_fits<'a>(entries: &'a [Entry<'a>], candidate: &'a Candidate) -> impl Iterator<Item = Fit<'a>> {
    let fit = |entry: &Entry<'a>| Some((entry.exception.fits(entry.kind.value_kind, candidate)?, *entry));
    let (only_types, others): (Vec<&Entry>, Vec<&Entry>) =
        entries.iter().partition(|entry| entry.kind.value_kind == ValueKind::OnlyFileType);
    let is_left_out = candidate.file.is_some() && only_types.iter().all(|entry| fit(entry).is_none());
    others
        .into_iter()
        .filter_map(fit)
        .chain(only_types.first().filter(|_| is_left_out).map(|entry| (ONLY_FILE_TYPE, **entry)))
}

fn best_for_url<'a>(entries: &[Entry<'a>], url: &str) -> Option<Fit<'a>> {
    let target = Target::new(url);
    let fits =
        entries.iter().filter_map(|entry| Some((entry.exception.fits_url(entry.kind.value_kind, &target)?, *entry)));
    fits.max_by_key(|(specificity, entry)| (*specificity, !entry.exception.allows()))
}

/// A finding no longer counts once all that it is about is allowed. The verdict is then that of the rest.
fn drop_allowed_findings(entries: &[Entry], tool: &Tool, result: &mut ScanResult) {
    let allowing = |subject: &String| {
        let by_text = entries.iter().find(|entry| entry.exception.fits_text(entry.kind.value_kind, subject)).copied();
        by_text.or_else(|| Some(best_for_url(entries, subject)?.1)).filter(|entry| entry.exception.allows())
    };
    let verdict_of = |finding: &Finding| {
        finding.result.as_ref().and_then(|own| tool.verdicts.get(own)).map_or(result.verdict, |&own| own.into())
    };
    let (mut used, mut rest): (Vec<Entry>, _) = (Vec::new(), Verdict::Clean);
    for finding in result.findings.iter() {
        match finding.subjects.iter().map(allowing).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty()) {
            Some(all) => used.extend(all),
            None => rest = rest.max(verdict_of(finding)),
        }
    }
    if !used.is_empty() {
        used.sort_by_key(|entry| entry.exception.id);
        used.dedup_by_key(|entry| entry.exception.id);
        result.verdict = result.verdict.min(rest);
        result.exceptions.0.extend(used.iter().map(|entry| entry.note(true, " allows what was found")));
    }
}

impl Entry<'_> {
    fn held_back(&self, candidate: &Candidate, entries: &[Entry]) -> Option<&'static str> {
        let email = candidate.email.filter(|_| self.exception.allows())?;
        let is_allowed = |recipient: &String| {
            entries.iter().any(|entry| {
                entry.kind.value_kind == ValueKind::Recipient
                    && entry.exception.allows()
                    && matching::by_address(recipient, &entry.exception.value).is_some()
            })
        };
        match (self.kind.value_kind, &self.exception.payload.rule) {
            (_, Some(rule)) if !rule.allow_unauthenticated && !email.authentication.is_authenticated => {
                Some("the sender is not authenticated by SPF or DKIM")
            }
            (ValueKind::Sender, _) if email.authentication.dmarc == Check::Fail => Some("the sender failed DMARC"),
            (ValueKind::Recipient, _) if !email.recipients.iter().all(is_allowed) => {
                Some("the message has other recipients too")
            }
            _ => None,
        }
    }

    fn note(&self, is_applied: bool, effect: &str) -> AppliedException {
        let note = match self.kind.value_kind {
            ValueKind::OnlyFileType => "Its file type is not among those that are let through.".to_owned(),
            _ if self.exception.is_shared => format!("The MSP’s block list ({}){effect}.", self.exception.value),
            kind => format!("The exception “{}” ({}){effect}.", self.kind.label, self.exception.shown_value(kind)),
        };
        AppliedException { id: self.exception.id, list: *self.exception.list, is_applied, note }
    }
}
