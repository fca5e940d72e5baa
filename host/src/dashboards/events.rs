//! The events that are open, and those that the period raised.

use postern_store::{Param, Statement};
use serde::Serialize;
use utoipa::ToSchema;

use super::figure::{Figure, Scope, during, is, one_of};
use crate::{
    error::Result,
    events::{EventType, SEVERITY_LABELS, State},
};

/// No list has a figure that is zero.
#[derive(Serialize, ToSchema)]
pub struct EventFigures {
    /// Now, whenever they were raised.
    pub open: Figure,
    /// These two have the gravest first.
    pub open_by_severity: Vec<Figure>,
    pub open_by_type: Vec<Figure>,
    /// In the period.
    pub raised: Figure,
    /// How those stand now.
    pub raised_by_state: Vec<Figure>,
}

#[derive(postern_store::Row)]
struct Group {
    state: State,
    event_type: EventType,
    severity: i64,
    total: i64,
    raised: i64,
}

fn label(state: State) -> String {
    state.as_str()[..1].to_uppercase() + &state.as_str()[1..].replace('_', " ")
}

fn without_zeros(figures: impl Iterator<Item = Figure>) -> Vec<Figure> {
    figures.filter(|figure| figure.count > 0).collect()
}

pub async fn read(scope: Scope<'_>) -> Result<EventFigures> {
    let span = scope.period.whole;
    let text = format!(
        "SELECT state, event_type, severity, COUNT(*) AS total,
                COUNT(CASE WHEN created_at >= $1 AND created_at < $2 THEN 1 END) AS raised
         FROM {} WHERE tenant_id = $tenant AND ($3 IS NULL OR app_id = $3) GROUP BY 1, 2, 3",
        scope.db.dialect().through_index("events", "events_counted")
    );
    let values = vec![span.start.to_value(), span.end.to_value(), scope.app.to_value()];
    let groups: Vec<Group> = scope.db.all(Statement::composed(text, values)).await?;

    let open_states = Vec::from_iter(State::ALL.iter().filter(|state| state.is_open()));
    let open_rows = || scope.rows("event", vec![one_of("state", &open_states)]);
    let raised_rows = || scope.rows("event", vec![during("created_at", span)]);
    let open = |is_meant: &dyn Fn(&Group) -> bool| -> i64 {
        groups.iter().filter(|group| group.state.is_open() && is_meant(group)).map(|group| group.total).sum()
    };
    let raised = |is_meant: &dyn Fn(&Group) -> bool| -> i64 {
        groups.iter().filter(|group| is_meant(group)).map(|group| group.raised).sum()
    };
    let of_severity = |(index, name): (usize, &&str)| {
        let level = index as i64 + 1;
        Figure::new(level, name, open(&|group| group.severity == level), open_rows().and(is("severity", level)))
    };
    let of_type = |&own: &EventType| {
        Figure::new(own, own.label(), open(&|group| group.event_type == own), open_rows().and(is("event_type", own)))
    };
    let of_state = |&own: &State| {
        Figure::new(own, label(own), raised(&|group| group.state == own), raised_rows().and(is("state", own)))
    };
    Ok(EventFigures {
        open: Figure::new("open", "Open events", open(&|_| true), open_rows()),
        open_by_severity: without_zeros(SEVERITY_LABELS.iter().enumerate().rev().map(of_severity)),
        open_by_type: without_zeros(EventType::ALL.iter().rev().map(of_type)),
        raised: Figure::new("raised", "Events raised", raised(&|_| true), raised_rows()),
        raised_by_state: without_zeros(State::ALL.iter().map(of_state)),
    })
}
