//! The hourly counts, which triggers keep: see the migration.

use postern_store::{Json, TenantDb, sql};

use super::period::Span;
use crate::error::Result;

pub const HOUR: i64 = 3_600_000;
const MERGED_AT_ONCE: usize = 2000;

#[derive(postern_store::Row)]
pub(super) struct Tally {
    /// Its index among the spans that were asked for.
    pub span: i64,
    pub app_id: String,
    pub kind: String,
    pub outcome: String,
    pub count: i64,
}

/// One statement, so that the spans agree with each other while mail arrives.
pub(super) async fn within(db: &TenantDb, spans: &[Span], app: Option<&str>) -> Result<Vec<Tally>> {
    let hours = Vec::from_iter((0i64..).zip(spans).map(|(at, span)| [at, span.start.0 / HOUR, span.end.0 / HOUR]));
    let statement = sql!(
        "WITH spans AS MATERIALIZED (
             SELECT CAST(value ->> 0 AS BIGINT) AS span, CAST(value ->> 1 AS BIGINT) AS first_hour,
                    CAST(value ->> 2 AS BIGINT) AS end_hour FROM $rows)
         SELECT span, t.app_id, t.kind, t.outcome, CAST(SUM(t.count) AS BIGINT) AS count FROM spans CROSS JOIN tallies t
         WHERE t.tenant_id = $tenant AND t.hour >= first_hour AND t.hour < end_hour AND ($2 IS NULL OR t.app_id = $2)
           AND t.count <> 0
         GROUP BY 1, 2, 3, 4 HAVING SUM(t.count) <> 0",
        Json(hours),
        app
    );
    Ok(db.all(statement).await?)
}

/// Merges the rows of PostgreSQL's connections into one for each count. No sum changes, and no writer is waited for.
pub async fn merge(db: &TenantDb) -> Result<()> {
    loop {
        let mut tx = db.begin().await?;
        let moved: Vec<(i64, String, String, String, i64)> = tx
            .all(sql!(
                "WITH free AS MATERIALIZED (
                     SELECT hour, app_id, kind, outcome, writer FROM tallies WHERE tenant_id = $tenant AND writer <> 0
                     LIMIT $1 $skip_locked)
                 DELETE FROM tallies WHERE tenant_id = $tenant AND (hour, app_id, kind, outcome, writer) IN (SELECT * FROM free)
                 RETURNING hour, app_id, kind, outcome, count",
                MERGED_AT_ONCE
            ))
            .await?;
        // In one order, so that two nodes cannot deadlock.
        tx.execute(sql!(
            "INSERT INTO tallies (tenant_id, hour, app_id, kind, outcome, writer, count)
             SELECT $tenant, CAST(value ->> 0 AS BIGINT), value ->> 1, value ->> 2, value ->> 3, 0, SUM(CAST(value ->> 4 AS BIGINT))
             FROM $rows WHERE TRUE GROUP BY 2, 3, 4, 5 ORDER BY 2, 3, 4, 5
             ON CONFLICT (tenant_id, hour, app_id, kind, outcome, writer) DO UPDATE SET count = tallies.count + excluded.count",
            Json(&moved)
        ))
        .await?;
        tx.commit().await?;
        if moved.len() < MERGED_AT_ONCE {
            return Ok(());
        }
    }
}
