//! What came in, step by step, and how much of it was scanned.

use std::collections::BTreeSet;

use postern_registry::{EntityType, Manifest};
use postern_store::Time;
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    figure::{Figure, Scope, during, is, one_of},
    period::Span,
    tallies::{self, Tally},
};
use crate::{
    error::Result,
    gateway,
    protection::Mode,
    query::{Condition, Selection},
    scan::Verdict,
};

const DETECTED: &[&str] = &["malware", "phishing", "dlp", "suspicious"];
const SCANNED: &[&str] = &["malware", "phishing", "dlp", "suspicious", "spam", "graymail", "clean"];
const FAILED: &str = "failed";

struct Kind {
    /// Also its entity type in queries.
    id: &'static str,
    label: &'static str,
    flagged_label: &'static str,
    /// None for what is not scanned.
    scanned_as: Option<EntityType>,
}

const KINDS: [Kind; 4] = [
    Kind { id: "email", label: "Emails", flagged_label: "Emails with detections", scanned_as: Some(EntityType::Email) },
    Kind { id: "file", label: "Files", flagged_label: "Files with detections", scanned_as: Some(EntityType::File) },
    Kind {
        id: "message",
        label: "Chat messages",
        flagged_label: "Messages with detections",
        scanned_as: Some(EntityType::Message),
    },
    Kind { id: "login", label: "Logins", flagged_label: "Failed logins", scanned_as: None },
];

#[derive(Serialize, ToSchema)]
pub struct Trend {
    /// Its id is `email`, `file`, `message` or `login`. Attachments count with their email.
    pub total: Figure,
    /// Those with malware, phishing, a data leak or something suspicious; of logins, the failed ones.
    pub flagged: Figure,
    /// These two are the same for as many days before the period.
    pub previous_total: Figure,
    pub previous_flagged: Figure,
    /// By verdict, or as `failed` and `succeeded`. The worst come first, and none is zero.
    pub outcomes: Vec<Figure>,
    steps: Vec<TrendStep>,
}

#[derive(Serialize, ToSchema)]
struct TrendStep {
    start: Time,
    outcomes: Vec<Figure>,
}

/// How one app's emails, files or messages were dealt with.
#[derive(Serialize, ToSchema)]
pub struct Coverage {
    app_id: String,
    pub app_label: String,
    /// Those of the policies that can apply. An app that cannot act only monitors.
    modes: Vec<Mode>,
    pub total: Figure,
    pub scanned: Figure,
    pub not_scanned: Figure,
    pub pending: Figure,
}

impl Kind {
    fn outcomes(&self) -> Vec<(&'static str, String)> {
        match self.scanned_as {
            Some(_) => Verdict::ALL.iter().rev().map(|verdict| (verdict.as_str(), verdict.label())).collect(),
            None => vec![(FAILED, "Failed".into()), ("succeeded", "Successful".into())],
        }
    }

    /// No outcomes stands for all.
    fn rows(&self, scope: Scope, span: Span, outcomes: &[&str]) -> Selection {
        let mut conditions = vec![during(if self.scanned_as.is_some() { "received_at" } else { "at" }, span)];
        match outcomes {
            [] => {}
            [only] if self.scanned_as.is_none() => conditions.push(is("is_success", *only != FAILED)),
            _ => conditions.push(one_of("verdict", outcomes)),
        }
        if self.scanned_as == Some(EntityType::File) {
            conditions.push(Condition::test("attached_to", "is_empty", Vec::new()));
        }
        scope.rows(self.id, conditions)
    }
}

/// The tallies of one kind in one span.
struct Slice<'a> {
    scope: Scope<'a>,
    kind: &'a Kind,
    span: Span,
    tallies: Vec<&'a Tally>,
}

impl<'a> Slice<'a> {
    fn of(scope: Scope<'a>, kind: &'a Kind, span: Span, tallies: &'a [Tally]) -> Self {
        let is_meant = |tally: &&Tally| tally.kind == kind.id && scope.app.is_none_or(|app| app == tally.app_id);
        Self { scope, kind, span, tallies: tallies.iter().filter(is_meant).collect() }
    }

    fn count(&self, outcomes: &[&str]) -> i64 {
        let meant = self.tallies.iter().filter(|tally| outcomes.is_empty() || outcomes.contains(&&*tally.outcome));
        meant.map(|tally| tally.count).sum()
    }

    fn figure(&self, id: &str, label: &str, outcomes: &[&str]) -> Figure {
        Figure::new(id, label, self.count(outcomes), self.kind.rows(self.scope, self.span, outcomes))
    }

    fn total(&self) -> Figure {
        self.figure(self.kind.id, self.kind.label, &[])
    }

    fn flagged(&self) -> Figure {
        let outcomes = if self.kind.scanned_as.is_some() { DETECTED } else { &[FAILED] };
        self.figure("flagged", self.kind.flagged_label, outcomes)
    }

    fn by_outcome(&self) -> Vec<Figure> {
        let seen = self.kind.outcomes().into_iter().filter(|(id, _)| self.count(&[id]) != 0);
        seen.map(|(id, label)| self.figure(id, &label, &[id])).collect()
    }
}

pub async fn read(scope: Scope<'_>) -> Result<(Vec<Trend>, Vec<Coverage>)> {
    let period = scope.period;
    let mut tallies = tallies::within(scope.db, &[&period.steps[..], &[period.previous]].concat(), scope.app).await?;
    tallies.sort_by_key(|tally| tally.span);
    let start_of = |step: usize| tallies.partition_point(|tally| tally.span < step as i64);
    let (current, previous) = tallies.split_at(start_of(period.steps.len()));
    let manifests = scope.tenant.host_apps.iter().chain(scope.tenant.plugins.iter().map(|plugin| plugin.manifest()));
    let manifests = Vec::from_iter(manifests.filter(|manifest| scope.app.is_none_or(|app| app == manifest.id)));

    let (mut trends, mut coverage) = (Vec::new(), Vec::new());
    for kind in &KINDS {
        let whole = Slice::of(scope, kind, period.whole, current);
        let before = Slice::of(scope, kind, period.previous, previous);
        // A connector that should have brought something in is listed even if it has not.
        let brings = |manifest: &&&Manifest| {
            manifest.is_connector() && kind.scanned_as.is_some_and(|own| manifest.entity_types.contains(&own))
        };
        let expected = manifests.iter().filter(brings).map(|manifest| manifest.id.as_str());
        let apps = BTreeSet::from_iter(expected.chain(whole.tallies.iter().map(|tally| tally.app_id.as_str())));
        if apps.is_empty() && before.tallies.is_empty() {
            continue;
        }
        let step = |(at, &span): (usize, &Span)| TrendStep {
            start: span.start,
            outcomes: Slice::of(scope, kind, span, &tallies[start_of(at)..start_of(at + 1)]).by_outcome(),
        };
        trends.push(Trend {
            total: whole.total(),
            flagged: whole.flagged(),
            previous_total: before.total(),
            previous_flagged: before.flagged(),
            outcomes: whole.by_outcome(),
            steps: period.steps.iter().enumerate().map(step).collect(),
        });
        for app in apps.into_iter().filter(|_| kind.scanned_as.is_some()) {
            let own = Slice::of(Scope { app: Some(app), ..scope }, kind, period.whole, current);
            coverage.push(Coverage::of(&own, app, manifests.iter().copied().find(|manifest| manifest.id == app)));
        }
    }
    coverage.sort_by_key(|row| row.app_label.to_lowercase());
    Ok((trends, coverage))
}

impl Coverage {
    /// An app that is no longer enabled has no manifest.
    fn of(own: &Slice, app: &str, manifest: Option<&Manifest>) -> Self {
        let only = |verdict: Verdict| own.figure(verdict.as_str(), &verdict.label(), &[verdict.as_str()]);
        Self {
            app_id: app.to_owned(),
            app_label: (manifest.map(|manifest| &*manifest.label).or(own.scope.tenant.config.brand.label_of(app)))
                .unwrap_or(app)
                .to_owned(),
            modes: match manifest {
                None => Vec::new(),
                Some(manifest) if manifest.actions.is_empty() && app != gateway::APP_ID => vec![Mode::Monitor],
                Some(_) => own.scope.tenant.policies.modes_for(app),
            },
            total: own.total(),
            scanned: own.figure("scanned", "Scanned", SCANNED),
            not_scanned: only(Verdict::NotScanned),
            pending: only(Verdict::Pending),
        }
    }
}
