//! The Summary Report as a schedule sends it: its figures as a table, and as the text of a mail.

use futures_util::{StreamExt, stream};
use postern_store::{Id, TenantDb, Time};
use serde_json::{Value, json};

use super::{Dashboard, Period, figure::Figure};
use crate::{
    access::roles::Permission,
    error::Result,
    exports::RowPages,
    mailer::Mail,
    query::{Heading, ValueType},
    schedules::Cadence,
    tenants::TenantContext,
};

/// Stands for a saved query's id in its schedule and its runs.
pub const ID: Id = Id(1);
pub const LABEL: &str = "Summary Report";
pub const NEEDS: [Permission; 3] = [Permission::Export, Permission::ReadEntities, Permission::ReadEvents];

struct Section {
    title: &'static str,
    /// Each has a name, a count and perhaps the count of the period before.
    lines: Vec<(String, i64, Option<i64>)>,
}

pub struct Summary {
    pub period: Period,
    sections: Vec<Section>,
}

impl Summary {
    /// For the period that had last ended at `time`.
    pub async fn read(db: &TenantDb, tenant: &TenantContext, cadence: &Cadence, time: Time) -> Result<Self> {
        let dashboard = super::read(db, tenant, &NEEDS, None, Period::before(time, cadence)?).await?;
        Ok(Self { sections: sections(&dashboard), period: dashboard.period })
    }

    pub fn columns() -> Vec<Heading> {
        let columns = [
            ("from", "From", ValueType::Text, 100),
            ("to", "To", ValueType::Text, 100),
            ("section", "Section", ValueType::Text, 220),
            ("figure", "Figure", ValueType::Text, 320),
            ("count", "Count", ValueType::Number, 100),
            ("previous", "Period before", ValueType::Number, 120),
        ];
        let heading = |(id, label, value_type, width): (&str, &str, ValueType, u32)| Heading {
            id: id.into(),
            label: label.into(),
            value_type,
            is_list: false,
            width,
            levels: Vec::new(),
        };
        columns.map(heading).into()
    }

    pub fn pages(&self) -> RowPages {
        let (from, to) = (self.period.from, self.period.to);
        let mut rows: Vec<Vec<Value>> = Vec::new();
        for Section { title, lines } in &self.sections {
            for (name, count, previous) in lines {
                rows.push(vec![json!(from), json!(to), json!(title), json!(name), json!(count), json!(previous)]);
            }
        }
        stream::iter([Ok(rows)]).boxed()
    }

    /// The path of the same report in the portal, under the tenant's.
    pub fn path(&self) -> String {
        let Period { from, to, time_zone, .. } = &self.period;
        let zone = percent_encoding::utf8_percent_encode(time_zone, percent_encoding::NON_ALPHANUMERIC);
        format!("dashboards/summary?from={from}&to={to}&time_zone={zone}")
    }

    pub fn add_to(&self, mail: Mail) -> Mail {
        let fact = |(name, count, previous): &(String, i64, Option<i64>)| {
            let before = previous.map(|previous| format!(" (the period before: {previous})")).unwrap_or_default();
            (crate::mailer::inert(name), format!("{count}{before}"))
        };
        let add = |mail: Mail, section: &Section| mail.heading(section.title).facts(section.lines.iter().map(fact));
        self.sections.iter().fold(mail, add)
    }
}

fn sections(dashboard: &Dashboard) -> Vec<Section> {
    let line = |figure: &Figure| (figure.label.clone(), figure.count, None);
    let mut sections = Vec::new();
    let mut add = |title, lines: Vec<_>| sections.push(Section { title, lines });

    let (mut totals, mut outcomes) = (Vec::new(), Vec::new());
    for trend in &dashboard.trends {
        for (now, before) in [(&trend.total, &trend.previous_total), (&trend.flagged, &trend.previous_flagged)] {
            totals.push((now.label.clone(), now.count, Some(before.count)));
        }
        let named = |one: &Figure| (format!("{}: {}", trend.total.label, one.label.to_lowercase()), one.count, None);
        outcomes.extend(trend.outcomes.iter().map(named));
    }
    totals.push(line(&dashboard.quarantined));
    totals.extend(dashboard.events.iter().flat_map(|events| [line(&events.raised), line(&events.open)]));
    add("Totals", totals);
    add("What was found", outcomes);
    if let Some(events) = &dashboard.events {
        add("Events raised, as they stand now", events.raised_by_state.iter().map(line).collect());
        add("Open events by severity", events.open_by_severity.iter().map(line).collect());
        add("Open events by type", events.open_by_type.iter().map(line).collect());
    }
    add("Most-targeted users", dashboard.targets.iter().map(|user| (user.id.clone(), user.count, None)).collect());
    add("Domains named as the sender of harmful mail", dashboard.senders.iter().map(line).collect());

    let mut coverage = Vec::new();
    for app in &dashboard.coverage {
        let gaps = [&app.not_scanned, &app.pending].into_iter().filter(|gap| gap.count > 0);
        for part in [&app.scanned].into_iter().chain(gaps) {
            let what = format!("{} {}", app.total.label, part.label).to_lowercase();
            coverage.push((format!("{}: {what}", app.app_label), part.count, None));
        }
    }
    add("Coverage", coverage);
    sections.retain(|section| !section.lines.is_empty());
    sections
}
