//! A case that calls one of a connector's entry points, or an engine's connection test.

use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use postern_plugin_sdk::{
    ActInput, ActOutput, ActivityInput, Anomaly, Blob, Change, ConnectionReport, FetchInput, FindAppsInput, FoundApp,
    Hint, ImportInput, Imported, Known, Page, Stream, SyncInput, Target, Tenant, Trace,
};
use postern_registry::Export;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{Bench, log_text};
use crate::{
    connections::Configured,
    plugins::{CallError, capabilities::Session},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CallCase {
    call: Export,
    #[serde(default)]
    stream: Stream,
    #[serde(default)]
    cursor: Value,
    backfill_since: Option<i64>,
    #[serde(default)]
    hint: Hint,
    known: Option<Known>,
    #[serde(default)]
    target: Target,
    action: Option<Value>,
    import: Option<ImportInput>,
    #[serde(default)]
    activity: ActivityInput,
    trace: Option<Trace>,
    answer: Option<Value>,
    error: Option<ExpectedError>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExpectedError {
    /// Text, since the wire type would read a misspelt kind as `failed`.
    kind: String,
    #[serde(default)]
    message: String,
}

impl CallCase {
    pub async fn run(self, bench: Bench<'_>, connection: Arc<Configured>) -> anyhow::Result<()> {
        ensure!(bench.plugin.manifest().exports.contains(&self.call), "`exports` in plugin.toml lacks this call");
        ensure!(self.answer.is_none() || self.error.is_none(), "a case has `answer` or `error`, not both");
        let mut session = Session::new(bench.plugin.clone(), bench.tenant.clone(), connection, bench.reach.clone());
        let outcome = self.ask(&bench, &mut session).await?;
        self.check(outcome).map_err(|failure| anyhow::anyhow!("{failure}\n{}", log_text(&session.log)))
    }

    /// The answer passes through its wire type, so that a case sees what the host would.
    async fn ask(&self, bench: &Bench<'_>, session: &mut Session) -> anyhow::Result<Result<Value, CallError>> {
        let (connection, stream) = (session.connection.for_plugin(), self.stream.clone());
        Ok(match self.call {
            Export::TestConnection => self.ask_for::<ConnectionReport>(bench, session, connection).await,
            Export::Discover => self.ask_for::<Vec<Stream>>(bench, session, connection).await,
            Export::Sync => {
                let (cursor, backfill_since) = (self.cursor.clone(), self.backfill_since);
                let input = SyncInput { connection, stream, cursor, backfill_since };
                self.ask_for::<Page>(bench, session, input).await
            }
            Export::Fetch => {
                let (hint, known, backfill_since) = (self.hint.clone(), self.known.clone(), self.backfill_since);
                let max_bytes = bench.sandbox.limits.sizes().file_bytes as u64;
                let input =
                    FetchInput { connection, stream, hint, known, backfill_since, max_bytes, wants_labels: true };
                self.ask_for::<Vec<Change>>(bench, session, input).await
            }
            Export::ParseImport => {
                let input = self.import.as_ref().context("the call parse_import needs an `import`")?;
                self.ask_for::<Vec<Imported>>(bench, session, input).await
            }
            Export::JudgeActivity => {
                let mut input = ActivityInput { settings: connection.settings, ..self.activity.clone() };
                input.tenant.domains.clone_from(&bench.tenant.config.domains);
                let first = bench.plugin.manifest().tools.iter().find(|tool| tool.judges_activity());
                if let Some(first) = first.filter(|_| input.tool.is_empty()) {
                    input.tool.clone_from(&first.id);
                }
                self.ask_for::<Vec<Anomaly>>(bench, session, input).await
            }
            Export::FindApps => {
                let trace = self.trace.clone().context("the call find_apps needs a `trace`")?;
                let finder = bench.plugin.manifest().tools.iter().find(|tool| !tool.finds_apps.is_empty());
                let tool = finder.context("no tool has `finds_apps`")?.id.clone();
                let tenant = Tenant { domains: bench.tenant.config.domains.clone(), ..Tenant::default() };
                let input = FindAppsInput { tool, tenant, settings: connection.settings, trace };
                self.ask_for::<Vec<FoundApp>>(bench, session, input).await
            }
            Export::Act => {
                let mut action = self.action.clone().context("the call act needs an `action`")?;
                if let Some(content) = action.pointer_mut("/restore/content") {
                    *content = json!(session.blobs.share(content.as_str().unwrap_or_default().to_owned().into()));
                }
                let action = serde_json::from_value(action).context("`action`")?;
                let input = ActInput { connection, stream, target: self.target.clone(), action };
                self.ask_for::<ActOutput>(bench, session, input).await
            }
            _ => {
                bail!(
                    "`call` is find_apps, judge_activity or one of a connector's exports; a scan has `email`, `file` or `path` instead"
                )
            }
        })
    }

    async fn ask_for<Answer: DeserializeOwned + Serialize>(
        &self,
        bench: &Bench<'_>,
        session: &mut Session,
        input: impl Serialize,
    ) -> Result<Value, CallError> {
        let mut answer = json!(bench.sandbox.call::<Answer>(session, self.call, &input).await?);
        let changes = if answer.is_object() { answer.get_mut("changes") } else { Some(&mut answer) };
        for change in changes.and_then(Value::as_array_mut).into_iter().flatten() {
            show_content(change, session)?;
        }
        Ok(answer)
    }

    fn check(&self, outcome: Result<Value, CallError>) -> anyhow::Result<()> {
        match (outcome, &self.error) {
            (Ok(answer), None) => self.answer.iter().try_for_each(|expected| holds("answer", expected, &answer)),
            (Ok(answer), Some(_)) => bail!("expected an error, got {answer}"),
            (Err(CallError::Reported(error)), Some(ExpectedError { kind, message })) => {
                let (is_same, got) = (json!(error.kind) == *kind && error.message.contains(message), json!(error));
                ensure!(is_same, "expected the error {kind} with {message:?}, got {got}");
                Ok(())
            }
            (Err(error), _) => Err(error.into()),
        }
    }
}

/// Puts an email's or a file's text in the place of its blob.
fn show_content(change: &mut Value, session: &mut Session) -> Result<(), CallError> {
    for pointer in ["/email/content", "/file/content/bytes"] {
        if let Some(content) = change.pointer_mut(pointer) {
            let blob = Blob::deserialize(&*content).map_err(CallError::nonsense)?;
            *content = String::from_utf8_lossy(&session.blobs.get(blob).map_err(CallError::nonsense)?).into();
        }
    }
    Ok(())
}

/// A table may leave keys out. An array may not leave items out.
fn holds(path: &str, expected: &Value, actual: &Value) -> anyhow::Result<()> {
    match (expected, actual) {
        (Value::Object(expected), Value::Object(_)) => {
            expected.iter().try_for_each(|(key, value)| holds(&format!("{path}.{key}"), value, &actual[key]))
        }
        (Value::Array(expected), Value::Array(actual)) if expected.len() == actual.len() => {
            (0..expected.len()).try_for_each(|at| holds(&format!("{path}[{at}]"), &expected[at], &actual[at]))
        }
        _ if expected == actual => Ok(()),
        _ => bail!("{path}: expected {expected}, got {actual}"),
    }
}
