//! One queue over several tenants. Each is read through its own handle, and only the results meet.

use std::cmp::Reverse;

use postern_store::TenantDb;
use serde::Serialize;
use utoipa::ToSchema;

use super::queue::{self, Filter, PAGE_ROWS, QueueCounts, QueueRow};
use crate::error::{Error, Result};

#[derive(Serialize, ToSchema)]
pub struct MergedRow {
    /// The name of the tenant in which to open and triage it.
    tenant: String,
    #[serde(flatten)]
    row: QueueRow,
}

#[derive(Serialize, ToSchema)]
pub struct MergedPage {
    rows: Vec<MergedRow>,
    total_rows: i64,
    page_size: usize,
    counts: QueueCounts,
}

/// `tenants` are names with their handles. A campaign that has reached two tenants is a row in each.
pub async fn page(tenants: &[(String, TenantDb)], filter: &Filter, me: &str) -> Result<MergedPage> {
    if filter.campaign.is_some() {
        return Err(Error::invalid("invalid_request", "A campaign's events are listed by its own tenant's queue."));
    }
    let (mut heads, mut total_rows, mut counts) = (Vec::new(), 0, QueueCounts::default());
    for (at, (_, db)) in tenants.iter().enumerate() {
        // Any one tenant may fill all the pages up to this one.
        let own = queue::heads(db, filter, filter.offset() + PAGE_ROWS, 0).await?;
        total_rows += own.first().map_or(0, |head| head.total);
        heads.extend(own.into_iter().map(|head| (at, head)));
        counts += queue::counts(db, me).await?;
    }
    heads.sort_by_key(|(_, head)| Reverse(head.rank(filter)));
    let mut rows = Vec::new();
    for (at, head) in heads.into_iter().skip(filter.offset()).take(PAGE_ROWS) {
        let (tenant, db) = &tenants[at];
        rows.extend(head.into_row(db, filter).await?.map(|row| MergedRow { tenant: tenant.clone(), row }));
    }
    Ok(MergedPage { rows, total_rows, page_size: PAGE_ROWS, counts })
}
