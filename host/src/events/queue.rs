//! The queue as an analyst reads it: filtered, with one row for each campaign.

use std::time::Duration;

use postern_store::{Id, TenantDb, Time, fold, sql, words};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Event, EventType, State, find, triage::MAX_EVENTS};
use crate::error::Result;

pub(super) const PAGE_ROWS: usize = 50;

words! {
    #[derive(Default)]
    pub enum StateFilter {
        /// New or in progress.
        #[default]
        Open = "open",
        Closed = "closed",
        All = "all",
        New = "new",
        InProgress = "in_progress",
        Remediated = "remediated",
        Dismissed = "dismissed",
        FalsePositive = "false_positive",
    }
}

impl StateFilter {
    /// A place for each state, as the statement has; null where it is not wanted.
    fn states(self) -> Vec<Option<State>> {
        let is_wanted = |state: &State| match self {
            Self::Open => state.is_open(),
            Self::Closed => !state.is_open(),
            Self::All => true,
            one => one.as_str() == state.as_str(),
        };
        State::ALL.iter().map(|&state| Some(state).filter(is_wanted)).collect()
    }
}

words! {
    #[derive(Default)]
    pub enum QueueOrder {
        /// Those with waiting reporters, then the gravest, then the newest.
        #[default]
        Priority = "priority",
        Newest = "newest",
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    /// The open ones when left out.
    #[param(inline)]
    state: Option<StateFilter>,
    event_type: Option<EventType>,
    /// From 1 to 5.
    min_severity: Option<u8>,
    /// A member's address, or `none`.
    assignee: Option<String>,
    entity_type: Option<String>,
    /// Only those whose reporters wait for an answer.
    reported: Option<bool>,
    /// Only those seen in this many last days.
    days: Option<u16>,
    /// Text in the title, the sender or the summary.
    search: Option<String>,
    /// Lists that campaign's events one by one.
    pub(super) campaign: Option<String>,
    #[param(inline)]
    order: Option<QueueOrder>,
    /// From 0.
    page: Option<u32>,
}

impl Filter {
    fn is_by_priority(&self) -> bool {
        self.order.unwrap_or_default() == QueueOrder::Priority
    }

    pub(super) fn offset(&self) -> usize {
        self.page.unwrap_or(0) as usize * PAGE_ROWS
    }
}

#[derive(Serialize, ToSchema)]
pub struct QueueRow {
    /// The most pressing of them.
    event: Event,
    /// How many of its campaign's events pass the filter.
    event_count: i64,
    /// The first 1,000 of those.
    event_ids: Vec<Id>,
    waiting_reports: i64,
    seen_at: Time,
}

/// Open campaigns, whatever the filter.
#[derive(Default, Serialize, ToSchema, postern_store::Row)]
pub struct QueueCounts {
    open: i64,
    reported: i64,
    mine: i64,
    unassigned: i64,
}

impl std::ops::AddAssign for QueueCounts {
    fn add_assign(&mut self, other: Self) {
        self.open += other.open;
        self.reported += other.reported;
        self.mine += other.mine;
        self.unassigned += other.unassigned;
    }
}

#[derive(Serialize, ToSchema)]
pub struct QueuePage {
    rows: Vec<QueueRow>,
    total_rows: i64,
    page_size: usize,
    counts: QueueCounts,
}

/// A statement over the events that pass `$filter`. Its own arguments start at `$13`.
macro_rules! filtered {
    ($filter:expr, $columns:literal, $rest:literal $(, $argument:expr)*) => {{
        let (filter, states) = ($filter, $filter.state.unwrap_or_default().states());
        sql!(
            concat!(
                "SELECT ", $columns, " FROM events WHERE tenant_id = $tenant AND state IN ($1, $2, $3, $4, $5)
                 AND event_type = COALESCE($6, event_type) AND entity_type = COALESCE($7, entity_type)
                 AND severity >= $8 AND waiting_reports >= $9 AND seen_at >= $10
                 AND ($11 IS NULL OR COALESCE(assignee, 'none') = $11)
                 AND ($12 = '' OR REPLACE(title_fold, $12, '') <> title_fold OR REPLACE(party_fold, $12, '') <> party_fold
                               OR REPLACE(summary_fold, $12, '') <> summary_fold) ",
                $rest
            ),
            states[0], states[1], states[2], states[3], states[4],
            filter.event_type,
            filter.entity_type,
            i64::from(filter.min_severity.unwrap_or(0)),
            i64::from(filter.reported == Some(true)),
            filter.days.map_or(Time(0), |days| Time::now() - Duration::from_secs(u64::from(days) * 24 * 3600)),
            filter.assignee,
            fold(filter.search.as_deref().unwrap_or_default().trim())
            $(, $argument)*
        )
    }};
}

#[derive(postern_store::Row)]
struct Counted {
    #[row(flatten)]
    event: Event,
    total: i64,
}

/// `me` is the address of the caller's account.
pub async fn page(db: &TenantDb, filter: &Filter, me: &str) -> Result<QueuePage> {
    let (by_priority, offset) = (filter.is_by_priority(), filter.offset());
    let (mut rows, mut total_rows) = (Vec::new(), 0);
    if let Some(campaign) = &filter.campaign {
        let statement = filtered!(
            filter,
            "*, COUNT(*) OVER () AS total",
            "AND campaign = $13 ORDER BY $14 AND waiting_reports > 0 DESC, CASE WHEN $14 THEN severity END DESC, seen_at DESC, id DESC
             LIMIT $15 OFFSET $16",
            campaign,
            by_priority,
            PAGE_ROWS,
            offset
        );
        for Counted { event, total } in db.all(statement).await? {
            total_rows = total;
            let (event_ids, waiting_reports, seen_at) = (vec![event.id], event.waiting_reports, event.seen_at);
            rows.push(QueueRow { event, event_count: 1, event_ids, waiting_reports, seen_at });
        }
    } else {
        for head in heads(db, filter, PAGE_ROWS, offset).await? {
            total_rows = head.total;
            rows.extend(head.into_row(db, filter).await?);
        }
    }
    Ok(QueuePage { rows, total_rows, page_size: PAGE_ROWS, counts: counts(db, me).await? })
}

/// A campaign's place in the queue.
#[derive(postern_store::Row)]
pub(super) struct Head {
    campaign: String,
    event_count: i64,
    reports: i64,
    gravest: i64,
    last_seen_at: Time,
    last_id: Id,
    /// How many campaigns pass the filter.
    pub total: i64,
}

pub(super) async fn heads(db: &TenantDb, filter: &Filter, limit: usize, offset: usize) -> Result<Vec<Head>> {
    let statement = filtered!(
        filter,
        "campaign, COUNT(*) AS event_count, CAST(SUM(waiting_reports) AS BIGINT) AS reports, MAX(severity) AS gravest,
         MAX(seen_at) AS last_seen_at, MAX(id) AS last_id, COUNT(*) OVER () AS total",
        "GROUP BY campaign
         ORDER BY $13 AND MAX(waiting_reports) > 0 DESC, CASE WHEN $13 THEN MAX(severity) END DESC, MAX(seen_at) DESC, MAX(id) DESC
         LIMIT $14 OFFSET $15",
        filter.is_by_priority(),
        limit,
        offset
    );
    Ok(db.all(statement).await?)
}

impl Head {
    /// The greater comes first, as in [`heads`].
    pub fn rank(&self, filter: &Filter) -> (Option<(bool, i64)>, Time, Id) {
        (filter.is_by_priority().then_some((self.reports > 0, self.gravest)), self.last_seen_at, self.last_id)
    }

    pub async fn into_row(self, db: &TenantDb, filter: &Filter) -> Result<Option<QueueRow>> {
        let Self { campaign, event_count, reports: waiting_reports, last_seen_at: seen_at, .. } = self;
        let members = filtered!(
            filter,
            "id",
            "AND campaign = $13 ORDER BY waiting_reports DESC, severity DESC, id LIMIT $14",
            campaign,
            MAX_EVENTS
        );
        let event_ids: Vec<Id> = db.column(members).await?;
        // A colleague may have closed them all meanwhile.
        let Some(&first) = event_ids.first() else { return Ok(None) };
        Ok(Some(QueueRow { event: find(db, first).await?, event_count, event_ids, waiting_reports, seen_at }))
    }
}

pub(super) async fn counts(db: &TenantDb, me: &str) -> Result<QueueCounts> {
    let statement = sql!(
        "SELECT COUNT(DISTINCT campaign) AS open, COUNT(DISTINCT CASE WHEN waiting_reports > 0 THEN campaign END) AS reported,
                COUNT(DISTINCT CASE WHEN assignee = $1 THEN campaign END) AS mine,
                COUNT(DISTINCT CASE WHEN assignee IS NULL THEN campaign END) AS unassigned
         FROM events WHERE tenant_id = $tenant AND state IN ('new', 'in_progress')",
        me
    );
    Ok(db.one(statement).await?)
}
