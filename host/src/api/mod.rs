//! The HTTP surface: thin handlers, a file for each resource, each carrying its own OpenAPI description.

mod account;
mod aliases;
mod apps;
mod audit;
mod auth;
mod brands;
mod caller;
mod classification;
pub mod clients;
mod connections;
mod console;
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
mod flags;
mod gateway;
pub mod https;
mod imports;
mod items;
mod links;
mod logins;
mod mail_pages;
mod members;
mod meta;
mod msp;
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
mod retention;
mod roles;
mod shadow_apps;
mod sign_in_settings;
mod sso;
mod tenant;
mod tokens;
mod troubleshooting;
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
        account::routes(),
        aliases::routes(),
        apps::routes(),
        audit::routes(),
        auth::routes(),
        brands::routes(),
        classification::routes(),
        connections::routes(),
        console::routes(),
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
        flags::routes(),
        gateway::routes(),
        imports::routes(),
        items::routes(),
        links::routes(),
        logins::routes(),
        members::routes(),
        msp::routes(),
        notifications::routes(),
        operator::routes(),
        people::routes(),
        profiles::routes(),
        protection::routes(),
        query::routes(),
        query_library::routes(),
        reports::routes(),
        retention::routes(),
        roles::routes(),
        shadow_apps::routes(),
        sign_in_settings::routes(),
        sso::routes(),
        tenant::routes(),
        tokens::routes(),
        troubleshooting::routes(),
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
        .merge(brands::logo_route())
        .merge(mail_pages::routes())
        .merge(web::routes())
        .method_not_allowed_fallback(problem::wrong_method)
        .layer(DefaultBodyLimit::max((node.limits.max_json_mb * MB) as usize))
        .layer(CatchPanicLayer::custom(problem::from_panic))
        .layer(middleware::map_response(web::add_security_headers))
        .layer(CompressionLayer::new())
        .layer(middleware::from_fn(clients::record))
        .with_state(node)
}
