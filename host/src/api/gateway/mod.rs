//! The gateway's settings and queue.

mod alterations;

use axum::http::StatusCode;
use postern_store::Id;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Routes, State,
    caller::Caller,
    extract::{Json, Path, Query},
};
use crate::{
    access::roles::Permission,
    error::Result,
    gateway::{
        self,
        arc::{self, ArcRecord},
        queue::{self, GatewayQueue, QueueFilter},
        settings::{self, Settings},
    },
    node::Node,
    safeguards::BannerKind,
};

pub fn routes() -> Routes {
    alterations::routes()
        .routes(routes!(read_gateway, update_gateway))
        .routes(routes!(test_gateway_hops))
        .routes(routes!(create_journal_address, remove_journal_address))
        .routes(routes!(list_gateway_queue))
        .routes(routes!(retry_gateway_queue))
        .routes(routes!(retry_gateway_delivery))
}

#[derive(Serialize, ToSchema)]
struct GatewayInfo {
    settings: Settings,
    /// Where a server last started listening for SMTP. Null if none was started with `--smtp`.
    listening_on: Option<String>,
    domains: Vec<GatewayDomain>,
    /// It is a secret, so only those who may change the gateway are given it.
    journal_address: Option<String>,
    has_journal: bool,
    /// What to publish in DNS, while altered mail is sealed.
    arc_record: Option<ArcRecord>,
    /// The base of the links in altered mail, if the operator has set it. Without it, they work only on this machine.
    public_url: Option<String>,
    /// What each banner says unless the brand has its own words, the most important first.
    usual_banners: Vec<UsualBanner>,
}

#[derive(Serialize, ToSchema)]
struct UsualBanner {
    kind: BannerKind,
    text: &'static str,
}

#[derive(Serialize, ToSchema)]
struct GatewayDomain {
    name: String,
    /// Whether the directory has addresses there, so that others can be refused.
    is_in_directory: bool,
}

#[derive(Serialize, ToSchema)]
struct HopTest {
    hop: String,
    has_tls: bool,
    error: Option<String>,
}

async fn describe(node: &Node, caller: &Caller) -> Result<Json<GatewayInfo>> {
    let tenant = node.tenant(caller.tenant.id).await?;
    let domain =
        |name: &String| GatewayDomain { name: name.clone(), is_in_directory: tenant.directory.knows_domain(name) };
    let journal = tenant.gateway.journal_name().zip(tenant.config.domains.first());
    Ok(Json(GatewayInfo {
        settings: tenant.gateway.settings.0.clone(),
        listening_on: crate::settings::get(&node.store.deployment(), gateway::LISTENING_ON).await?,
        domains: tenant.config.domains.iter().map(domain).collect(),
        has_journal: journal.is_some(),
        arc_record: arc::record(node, &tenant),
        public_url: crate::settings::get(&node.store.deployment(), crate::settings::PUBLIC_URL).await?,
        usual_banners: BannerKind::ALL.iter().map(|&kind| UsualBanner { kind, text: kind.usual_text() }).collect(),
        journal_address: journal
            .filter(|_| caller.permit(Permission::ManagePolicies).is_ok())
            .map(|(name, domain)| format!("{name}@{domain}")),
    }))
}

/// The tenant's gateway
#[utoipa::path(get, path = "/gateway", responses((status = OK, body = GatewayInfo)))]
async fn read_gateway(caller: Caller, node: State) -> Result<Json<GatewayInfo>> {
    caller.permit(Permission::ReadPolicies)?;
    describe(&node, &caller).await
}

/// Replace the gateway's settings
#[utoipa::path(put, path = "/gateway", request_body = Settings, responses((status = OK, body = GatewayInfo)))]
async fn update_gateway(caller: Caller, node: State, Json(typed): Json<Settings>) -> Result<Json<GatewayInfo>> {
    caller.permit(Permission::ManagePolicies)?;
    settings::update(&node, &caller.tenant, &caller.actor, typed).await?;
    describe(&node, &caller).await
}

/// Connect to the saved hops, without sending mail
#[utoipa::path(post, path = "/gateway/test", responses((status = OK, body = Vec<HopTest>)))]
async fn test_gateway_hops(caller: Caller, node: State) -> Result<Json<Vec<HopTest>>> {
    let db = caller.permit(Permission::ManagePolicies)?;
    let (saved, mut tests) = (&caller.tenant.gateway.settings, Vec::new());
    for hop in [&saved.next_hop, &saved.outbound_hop].into_iter().flatten().cloned().collect::<Vec<_>>() {
        let outcome = gateway::relay::probe(&node, &caller.tenant, &hop, &gateway::system_hostname()).await;
        let has_tls = matches!(outcome, Ok(true));
        tests.push(HopTest { hop, has_tls, error: outcome.err().map(|error| error.to_string()) });
    }
    caller.actor.record_alone(db, "gateway.tested", "", serde_json::json!({ "hops": tests })).await?;
    Ok(Json(tests))
}

/// Make a new journal address. An earlier one stops working
#[utoipa::path(post, path = "/gateway/journal", responses((status = OK, body = GatewayInfo)))]
async fn create_journal_address(caller: Caller, node: State) -> Result<Json<GatewayInfo>> {
    settings::set_journal(caller.permit(Permission::ManagePolicies)?, &caller.actor, true).await?;
    describe(&node, &caller).await
}

/// Remove the journal address
#[utoipa::path(delete, path = "/gateway/journal", responses((status = OK, body = GatewayInfo)))]
async fn remove_journal_address(caller: Caller, node: State) -> Result<Json<GatewayInfo>> {
    settings::set_journal(caller.permit(Permission::ManagePolicies)?, &caller.actor, false).await?;
    describe(&node, &caller).await
}

/// A page of the gateway's deliveries in one state
#[utoipa::path(get, path = "/gateway/queue", params(QueueFilter), responses((status = OK, body = GatewayQueue)))]
async fn list_gateway_queue(caller: Caller, Query(filter): Query<QueueFilter>) -> Result<Json<GatewayQueue>> {
    caller.permit(Permission::ReadEntities)?;
    queue::page(caller.permit(Permission::ReadPolicies)?, filter).await.map(Json)
}

/// Try everything that is queued now
#[utoipa::path(post, path = "/gateway/queue/retry", responses((status = NO_CONTENT)))]
async fn retry_gateway_queue(caller: Caller) -> Result<StatusCode> {
    queue::retry_all(caller.permit(Permission::ManagePolicies)?, &caller.actor).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Try one queued or failed delivery now
#[utoipa::path(post, path = "/gateway/queue/{id}/retry", params(("id" = Id, Path)), responses((status = NO_CONTENT)))]
async fn retry_gateway_delivery(caller: Caller, Path(id): Path<Id>) -> Result<StatusCode> {
    queue::retry(caller.permit(Permission::ManagePolicies)?, &caller.actor, id).await?;
    Ok(StatusCode::NO_CONTENT)
}
