//! The HTTP surface: thin handlers, a file for each resource, each carrying its own OpenAPI description.

mod aliases;
mod apps;
mod audit;
mod auth;
mod caller;
mod classification;
mod connections;
mod content;
mod dashboards;
mod deployment;
mod directory;
mod disclosure;
mod downloads;
mod end_users;
mod entities;
mod events;
mod exception_forms;
mod exceptions;
mod extract;
mod feeds;
mod findings;
mod gateway;
mod imports;
mod items;
mod links;
mod logins;
mod mail_pages;
mod members;
mod meta;
mod notifications;
mod openapi;
mod operator;
mod people;
mod problem;
mod profiles;
mod protection;
mod query;
mod query_library;
mod reports;
mod roles;
mod shadow_apps;
mod tenant;
mod tokens;
mod web;
mod webhooks;

use std::sync::Arc;

use axum::{Router, extract::DefaultBodyLimit, middleware};
use tower_http::{catch_panic::CatchPanicLayer, compression::CompressionLayer};
use utoipa_axum::router::OpenApiRouter;

use crate::{limits::MB, node::Node};

type Routes = OpenApiRouter<Arc<Node>>;
type State = axum::extract::State<Arc<Node>>;

fn routes() -> Routes {
    let v1 = [
        aliases::routes(),
        apps::routes(),
        audit::routes(),
        auth::routes(),
        classification::routes(),
        connections::routes(),
        content::routes(),
        dashboards::routes(),
        deployment::routes(),
        directory::routes(),
        downloads::routes(),
        end_users::routes(),
        entities::routes(),
        events::routes(),
        exception_forms::routes(),
        exceptions::routes(),
        feeds::routes(),
        findings::routes(),
        gateway::routes(),
        imports::routes(),
        items::routes(),
        links::routes(),
        logins::routes(),
        members::routes(),
        notifications::routes(),
        operator::routes(),
        people::routes(),
        profiles::routes(),
        protection::routes(),
        query::routes(),
        query_library::routes(),
        reports::routes(),
        roles::routes(),
        shadow_apps::routes(),
        tenant::routes(),
        tokens::routes(),
        webhooks::routes(),
    ];
    Routes::new().nest("/api/v1", v1.into_iter().fold(Routes::new(), Routes::merge)).merge(meta::routes())
}

pub fn document() -> utoipa::openapi::OpenApi {
    openapi::complete(routes().into_openapi())
}

/// Serve it with `ConnectInfo<SocketAddr>`, which sign-in throttling reads.
pub fn router(node: Arc<Node>) -> Router {
    Router::from(routes())
        .merge(mail_pages::routes())
        .merge(web::routes())
        .method_not_allowed_fallback(problem::wrong_method)
        .layer(DefaultBodyLimit::max((node.limits.max_json_mb * MB) as usize))
        .layer(CatchPanicLayer::custom(problem::from_panic))
        .layer(middleware::map_response(web::add_security_headers))
        .layer(CompressionLayer::new())
        .with_state(node)
}
