//! A tenant's members and invitations.

use axum::http::StatusCode;
use postern_store::Id;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Routes, State,
    caller::Caller,
    extract::{Json, Path},
};
use crate::{
    access::{
        invitations::{self, PendingInvitation},
        letters,
        members::{self, Member},
        roles::Permission::{ManageMembers, Quarantine, ReadEntities},
    },
    error::{Error, Result},
    mailer, settings,
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_members))
        .routes(routes!(change_role, remove_member))
        .routes(routes!(invite))
        .routes(routes!(revoke_invitation))
}

#[derive(Serialize, ToSchema)]
struct MemberList {
    members: Vec<Member>,
    invitations: Vec<PendingInvitation>,
}

/// List the members and the open invitations
#[utoipa::path(get, path = "/members", responses((status = OK, body = MemberList)))]
async fn list_members(caller: Caller) -> Result<Json<MemberList>> {
    let db = caller.permit(ManageMembers)?;
    invitations::drop_unbacked(db).await?;
    Ok(Json(MemberList { members: members::list(db).await?, invitations: invitations::pending(db).await? }))
}

#[derive(Deserialize, ToSchema)]
struct RoleChange {
    #[schema(example = "analyst")]
    role_id: String,
}

/// Give a member another role
#[utoipa::path(put, path = "/members/{id}", params(("id" = Id, Path)), request_body = RoleChange, responses((status = NO_CONTENT)))]
async fn change_role(caller: Caller, Path(id): Path<Id>, Json(change): Json<RoleChange>) -> Result<StatusCode> {
    members::change(caller.permit(ManageMembers)?, &caller.actor, caller.permissions(), id, Some(&change.role_id))
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Remove a member
#[utoipa::path(delete, path = "/members/{id}", params(("id" = Id, Path)), responses((status = NO_CONTENT)))]
async fn remove_member(caller: Caller, Path(id): Path<Id>) -> Result<StatusCode> {
    members::change(caller.permit(ManageMembers)?, &caller.actor, caller.permissions(), id, None).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
struct NewInvitation {
    #[schema(example = "sam@example.com")]
    email: String,
    #[schema(example = "analyst")]
    role_id: String,
    /// Unless this is false, the link is also mailed, if there is a relay.
    send_mail: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct SetupLink {
    /// Shown only this once. It works once, within seven days. Null for a caller who may not release held mail.
    setup_url: Option<String>,
    is_mailed: bool,
}

/// Invite someone. This replaces an open invitation of that address
#[utoipa::path(post, path = "/invitations", request_body = NewInvitation, responses((status = OK, body = SetupLink)))]
async fn invite(caller: Caller, node: State, Json(new): Json<NewInvitation>) -> Result<Json<SetupLink>> {
    let base_url = caller.tenant.config.brand.url(&settings::base_url(&node.store.deployment()).await?);
    let is_mailed = new.send_mail != Some(false) && mailer::has_relay(&node.store.deployment()).await?;
    let mut tx = caller.permit(ManageMembers)?.begin().await?;
    let role = invitations::grantable(&mut tx, caller.permissions(), &new.email, &new.role_id).await?;
    // Whoever has the link can sign in under that address, and so see and release its held mail.
    let is_shown = caller.holds(ReadEntities) && caller.holds(Quarantine);
    if !is_shown && !is_mailed {
        let detail = format!("Without the permission {Quarantine} you can invite only by mail, which takes a relay.");
        return Err(Error::conflict("must_be_mailed", detail));
    }
    let token = invitations::invite_member(&mut tx, &caller.actor, &new.email, role).await?;
    let setup_url = invitations::url(&base_url, &token);
    if is_mailed {
        let letter = letters::invitation(new.email.trim(), &caller.tenant.name, &caller.actor.name, &setup_url);
        mailer::queue(&mut tx, letter).await?;
    }
    tx.commit().await?;
    Ok(Json(SetupLink { setup_url: is_shown.then_some(setup_url), is_mailed }))
}

/// Take back an invitation
#[utoipa::path(delete, path = "/invitations/{id}", params(("id" = Id, Path)), responses((status = NO_CONTENT)))]
async fn revoke_invitation(caller: Caller, Path(id): Path<Id>) -> Result<StatusCode> {
    invitations::revoke(caller.permit(ManageMembers)?, &caller.actor, caller.permissions(), id).await?;
    Ok(StatusCode::NO_CONTENT)
}
