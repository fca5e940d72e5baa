//! The routes that have a tool's id inside a segment, where no parameter can stand. What they serve is any tool's.

use postern_store::{Time, sql};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Routes, State,
    caller::Caller,
    extract::{Json, Query},
    findings::{LinkRow, link_rows},
    profiles::{OfEntity, Rows, rows},
};
use crate::{
    access::roles::Permission::{ReadContent, ReadEntities},
    entities,
    error::Result,
    flags::Flags,
    outbound::allowed::shown,
    safeguards::clicks::ClickOutcome,
    scan::{self, Verdict},
};

const MAX_CLICKS: usize = 100_000;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(debug_links)).routes(routes!(clicks))
}

/// An entity's links, with what was found about each, under the flag for troubleshooting
#[utoipa::path(get, path = "/sql_queries/common/ap_avanan_debug_links", params(OfEntity), responses((status = OK, body = inline(Rows<LinkRow>))))]
async fn debug_links(caller: Caller, node: State, Query(of): Query<OfEntity>) -> Result<Json<Rows<LinkRow>>> {
    caller.tenant.config.flags.require(Flags::TROUBLESHOOTING)?;
    let links = scan::links::all(caller.permit(ReadContent)?, &caller.tenant, of.entity_id, node.limits).await?;
    link_rows(&caller, &of, links).await.map(rows)
}

#[derive(Serialize, ToSchema, postern_store::Row)]
struct Click {
    clicked_at: Time,
    /// Without `content.read`, only its scheme and host.
    url: String,
    recipient: String,
    ip_address: Option<String>,
    user_agent: Option<String>,
    verdict: Verdict,
    outcome: ClickOutcome,
    /// Whether a program rather than a person seems to have followed it.
    is_scanner: bool,
}

/// The clicks on an email's links, newest first
#[utoipa::path(get, path = "/sql_queries/common/clicktime_protection_scan_clicks", params(OfEntity), responses((status = OK, body = inline(Rows<Click>))))]
async fn clicks(caller: Caller, Query(of): Query<OfEntity>) -> Result<Json<Rows<Click>>> {
    let db = caller.permit(ReadEntities)?;
    let text = "SELECT * FROM clicks WHERE tenant_id = $tenant AND email_id = $1 ORDER BY id DESC LIMIT $2";
    let mut clicks: Vec<Click> = db.all(sql!(text, entities::find(db, of.entity_id).await?.id, MAX_CLICKS)).await?;
    if !clicks.is_empty() && !super::disclosure::shows_links(&caller, of.entity_id).await? {
        for click in &mut clicks {
            click.url = url::Url::parse(&click.url).map(|url| shown(&url)).unwrap_or_default();
        }
    }
    Ok(rows(clicks))
}
