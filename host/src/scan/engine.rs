//! One tool's call on one entity. Its answer is distrusted, and whatever went wrong is the host's to record.

use std::{sync::Arc, time::Instant};

use postern_plugin_sdk::{self as wire, Budget, ErrorKind, LogLevel, LogLine, ScanInput, ScanOutput};
use postern_registry::{Export, Tool};
use postern_sandbox::Failure;
use serde_json::Value;

use super::{ScanResult, Scanner, Status, Verdict, input::View};
use crate::{
    exceptions::{self, Candidate},
    plugins::{
        CallError, Plugin,
        capabilities::{Blobs, Session},
    },
};

/// The result of a tool that had nothing to judge. It needs no mapping, and leaves no record.
const SKIPPED: &str = "skipped";
const MAX_FINDINGS_BYTES: usize = 1 << 20;

pub(super) struct Question<'a> {
    pub plugin: &'a Arc<Plugin>,
    pub tool: &'a Tool,
    pub view: View<'a>,
    pub budget: Budget,
    pub saved_state: Value,
    pub passwords: &'a [String],
}

pub(super) struct Answer {
    pub session: Session,
    duration_ms: i64,
    /// Without a verdict when the tool skipped the entity, or is pending.
    pub outcome: Result<(Option<Verdict>, ScanOutput), CallError>,
}

impl Scanner<'_> {
    pub fn session(&self, plugin: &Arc<Plugin>) -> Session {
        Session::new(plugin.clone(), self.tenant.clone(), self.tenant.engine_connection(plugin), self.reach.clone())
    }

    pub async fn tenant_input(&self, session: &Session) -> wire::Tenant {
        let partners_revision = if session.plugin.manifest().capabilities.directory {
            session.partners().await.map_or(0, |partners| partners.revision)
        } else {
            0
        };
        wire::Tenant { domains: self.tenant.config.domains.clone(), revision: self.tenant.revision, partners_revision }
    }

    pub(super) async fn ask(
        &self,
        Question { plugin, tool, view, budget, saved_state, passwords }: Question<'_>,
    ) -> Answer {
        let mut session = self.session(plugin);
        if tool.unpacks {
            // Beside the files, there is the text that it extracts.
            session.blobs = Blobs::with_room(budget.bytes as usize + 32_000_000);
        }
        let (tenant, settings) = (self.tenant_input(&session).await, session.connection.for_plugin().settings);
        let input = ScanInput {
            tool: tool.id.clone(),
            tenant,
            settings,
            entity: view.to_wire(&mut session, tool),
            budget,
            saved_state,
            passwords: if tool.unpacks { passwords.to_vec() } else { Vec::new() },
        };
        let start = Instant::now();
        let outcome =
            self.sandbox.call(&mut session, Export::Scan, &input).await.and_then(|output| check_output(tool, output));
        if let Err(error) = &outcome {
            session.log.push(LogLine { level: LogLevel::Error, message: reason(tool, error) });
        }
        Answer { session, duration_ms: start.elapsed().as_millis() as i64, outcome }
    }
}

impl Answer {
    /// The result after exceptions, or `None` when the tool skipped the entity.
    pub fn judge(&self, tool: &Tool, candidate: &Candidate) -> Option<ScanResult> {
        let (plugin, tenant) = (&self.session.plugin, &self.session.tenant);
        let (mut result, urls) = match &self.outcome {
            Ok((Some(verdict), output)) => (ScanResult::finished(plugin, tool, *verdict, output), &output.urls[..]),
            Ok((None, output)) if output.pending.is_none() => return None,
            Ok(_) => (
                ScanResult::unfinished(plugin, tool, Status::Timeout, format!("{} has no answer yet.", tool.label)),
                &[][..],
            ),
            Err(error) => (ScanResult::unfinished(plugin, tool, status_of(error), reason(tool, error)), &[][..]),
        };
        result.duration_ms = Some(self.duration_ms);
        exceptions::apply(tenant, tool, candidate, urls, &mut result);
        for finding in &mut result.findings.0 {
            (finding.subjects, finding.result) = (Vec::new(), None);
        }
        Some(result)
    }
}

fn reason(tool: &Tool, error: &CallError) -> String {
    format!("{} did not finish: {}.", tool.label, error.cause().trim_end_matches('.'))
}

pub fn check_output(tool: &Tool, mut output: ScanOutput) -> Result<(Option<Verdict>, ScanOutput), CallError> {
    let verdict = match tool.verdicts.get(&output.result) {
        _ if output.pending.is_some() => None,
        Some(&verdict) => Some(verdict.into()),
        None if output.result == SKIPPED => None,
        None => {
            return Err(CallError::nonsense(format!("the manifest maps no verdict to the result {:?}", output.result)));
        }
    };
    let is_code = |code: &str| {
        (1..=64).contains(&code.len()) && code.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
    };
    if let Some(finding) = output.findings.iter().find(|finding| !is_code(&finding.code)) {
        return Err(CallError::nonsense(format!("{:?} is no finding code", finding.code)));
    }
    // Too much evidence must not cost the verdict, so the least severe findings go.
    let count = output.findings.len();
    output.findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    output.findings.truncate(ScanOutput::MAX_FINDINGS);
    let mut bytes = 0;
    output.findings.retain(|finding| {
        bytes += finding.summary.len() + serde_json::to_vec(&finding.evidence).map_or(0, |json| json.len());
        bytes <= MAX_FINDINGS_BYTES
    });
    // Exceptions for the findings that are left must not clear those that went.
    if output.findings.len() < count {
        output.findings.iter_mut().for_each(|finding| finding.subjects.clear());
    }
    Ok((verdict, output))
}

pub(super) fn status_of(error: &CallError) -> Status {
    match error {
        CallError::Sandbox(Failure::Timeout(_)) => Status::Timeout,
        CallError::Sandbox(Failure::OutOfMemory) => Status::OutOfMemory,
        CallError::Sandbox(Failure::Trap(_)) => Status::Trap,
        CallError::Sandbox(Failure::WorkerLost(_)) => Status::WorkerLost,
        CallError::Sandbox(Failure::AnswerTooLarge(_)) | CallError::Nonsense(_) => Status::InvalidAnswer,
        CallError::Reported(reported) if matches!(reported.kind, ErrorKind::Unreachable | ErrorKind::RetryLater) => {
            Status::Unreachable
        }
        CallError::Sandbox(Failure::Load(_)) | CallError::Reported(_) => Status::Error,
    }
}
