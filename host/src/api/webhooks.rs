//! A tenant's webhooks, and their deliveries.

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
    access::roles::Permission::ManageWebhooks,
    error::Result,
    webhooks::{
        deliveries::{self, DeliveryFilter, WebhookDelivery, WebhookDeliveryPage},
        endpoints::{self, Webhook, WebhookForm, WebhookSecret},
    },
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_webhooks, create_webhook))
        .routes(routes!(replace_webhook, delete_webhook))
        .routes(routes!(replace_webhook_secret))
        .routes(routes!(test_webhook))
        .routes(routes!(list_webhook_deliveries))
        .routes(routes!(resend_webhook_delivery))
}

#[derive(Serialize, ToSchema)]
struct WebhookList {
    webhooks: Vec<Webhook>,
}

/// List the webhooks, without their secrets
#[utoipa::path(get, path = "/webhooks", responses((status = OK, body = WebhookList)))]
async fn list_webhooks(caller: Caller) -> Result<Json<WebhookList>> {
    Ok(Json(WebhookList { webhooks: endpoints::list(caller.permit(ManageWebhooks)?).await? }))
}

/// Add a webhook, and get its signing secret
#[utoipa::path(post, path = "/webhooks", request_body = WebhookForm, responses((status = OK, body = WebhookSecret)))]
async fn create_webhook(caller: Caller, node: State, Json(form): Json<WebhookForm>) -> Result<Json<WebhookSecret>> {
    endpoints::create(&node, caller.permit(ManageWebhooks)?, &caller.actor, form).await.map(Json)
}

/// Change or pause a webhook
#[utoipa::path(put, path = "/webhooks/{id}", params(("id" = Id, Path)), request_body = WebhookForm, responses((status = NO_CONTENT)))]
async fn replace_webhook(
    caller: Caller,
    node: State,
    Path(id): Path<Id>,
    Json(form): Json<WebhookForm>,
) -> Result<StatusCode> {
    endpoints::update(&node, caller.permit(ManageWebhooks)?, &caller.actor, id, form).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Delete a webhook with its deliveries, waiting ones included
#[utoipa::path(delete, path = "/webhooks/{id}", params(("id" = Id, Path)), responses((status = NO_CONTENT)))]
async fn delete_webhook(caller: Caller, Path(id): Path<Id>) -> Result<StatusCode> {
    endpoints::remove(caller.permit(ManageWebhooks)?, &caller.actor, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Replace a webhook's signing secret
#[utoipa::path(post, path = "/webhooks/{id}/secret", params(("id" = Id, Path)), responses((status = OK, body = WebhookSecret)))]
async fn replace_webhook_secret(caller: Caller, node: State, Path(id): Path<Id>) -> Result<Json<WebhookSecret>> {
    endpoints::replace_secret(&node, caller.permit(ManageWebhooks)?, &caller.actor, id).await.map(Json)
}

/// Send a test, and wait for how it went
#[utoipa::path(post, path = "/webhooks/{id}/test", params(("id" = Id, Path)), responses((status = OK, body = WebhookDelivery)))]
async fn test_webhook(caller: Caller, node: State, Path(id): Path<Id>) -> Result<Json<WebhookDelivery>> {
    deliveries::test(&node, caller.permit(ManageWebhooks)?, &caller.actor, id).await.map(Json)
}

/// A page of a webhook's deliveries of the last 14 days
#[utoipa::path(
    get, path = "/webhooks/{id}/deliveries", params(("id" = Id, Path), DeliveryFilter),
    responses((status = OK, body = WebhookDeliveryPage))
)]
async fn list_webhook_deliveries(
    caller: Caller,
    Path(id): Path<Id>,
    Query(filter): Query<DeliveryFilter>,
) -> Result<Json<WebhookDeliveryPage>> {
    deliveries::page(caller.permit(ManageWebhooks)?, id, filter).await.map(Json)
}

/// Send a delivery again, with the same id and payload
#[utoipa::path(post, path = "/webhook-deliveries/{id}/resend", params(("id" = Id, Path)), responses((status = NO_CONTENT)))]
async fn resend_webhook_delivery(caller: Caller, Path(id): Path<Id>) -> Result<StatusCode> {
    deliveries::resend(caller.permit(ManageWebhooks)?, &caller.actor, id).await?;
    Ok(StatusCode::NO_CONTENT)
}
