//! The SMTP relay, and the mail that has gone through it.

use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::{
    access::roles::Permission,
    api::{
        Routes, State,
        caller::{Caller, Operator},
        extract::Json,
    },
    error::Result,
    mailer::{
        outbox::{self, SentMail},
        relay::{self, Relay, RelayForm},
    },
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(relay_status))
        .routes(routes!(list_sent_mail))
        .routes(routes!(read_relay, set_relay, remove_relay))
        .routes(routes!(test_relay))
}

#[derive(Serialize, ToSchema)]
struct RelayStatus {
    is_set: bool,
}

/// Whether Postern can send mail
#[utoipa::path(get, path = "/relay", responses((status = OK, body = RelayStatus)))]
async fn relay_status(_: Caller, node: State) -> Result<Json<RelayStatus>> {
    let db = node.store.deployment();
    Ok(Json(RelayStatus { is_set: relay::has_relay(&db).await? }))
}

#[derive(Serialize, ToSchema)]
struct SentMailList {
    mails: Vec<SentMail>,
}

/// The last hundred mails that Postern wrote for this tenant, and what became of them
#[utoipa::path(get, path = "/outbox", responses((status = OK, body = SentMailList)))]
async fn list_sent_mail(caller: Caller) -> Result<Json<SentMailList>> {
    Ok(Json(SentMailList { mails: outbox::recent(caller.permit(Permission::ReadAudit)?).await? }))
}

#[derive(Serialize, ToSchema)]
struct RelaySettings {
    relay: Option<Relay>,
}

/// The relay's settings, without the password
#[utoipa::path(get, path = "/operator/relay", responses((status = OK, body = RelaySettings)))]
async fn read_relay(_: Operator, node: State) -> Result<Json<RelaySettings>> {
    Ok(Json(RelaySettings { relay: relay::read(&node.store.deployment()).await?.map(|stored| stored.relay) }))
}

/// Set the relay
#[utoipa::path(put, path = "/operator/relay", request_body = RelayForm, responses((status = NO_CONTENT)))]
async fn set_relay(Operator(actor): Operator, node: State, Json(form): Json<RelayForm>) -> Result<StatusCode> {
    relay::set(&node, &actor, form).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Remove the relay, after which no mail is sent
#[utoipa::path(delete, path = "/operator/relay", responses((status = NO_CONTENT)))]
async fn remove_relay(Operator(actor): Operator, node: State) -> Result<StatusCode> {
    relay::remove(&node.store.deployment(), &actor).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
struct RelayTest {
    #[serde(flatten)]
    form: RelayForm,
    #[schema(example = "operator@example.com")]
    to: String,
}

/// Send one mail with these settings, without saving them
#[utoipa::path(post, path = "/operator/relay/test", request_body = RelayTest, responses((status = NO_CONTENT)))]
async fn test_relay(Operator(actor): Operator, node: State, Json(test): Json<RelayTest>) -> Result<StatusCode> {
    relay::test(&node, &actor, test.form, &test.to).await?;
    Ok(StatusCode::NO_CONTENT)
}
