//! Who is visiting the portal: someone who has used a mailed link, or else a signed-in member.

use std::sync::Arc;

use axum::{
    extract::FromRequestParts,
    http::{StatusCode, request::Parts},
};
use postern_store::TenantDb;

use crate::{
    access::sessions::Session,
    api::caller::{self, AnySession, Caller},
    end_users::{
        Mailbox,
        settings::{self, PortalSettings},
        sign_in::{self, Visit},
    },
    error::{Error, Result},
    node::Node,
};

pub const PORTAL_COOKIE: &str = "postern_portal";

pub enum Proof {
    /// The portal cookie's value.
    Link(String),
    Account(Session),
}

pub struct Visitor {
    pub visit: Visit,
    pub proof: Proof,
    pub settings: PortalSettings,
    pub db: TenantDb,
}

impl FromRequestParts<Arc<Node>> for Visitor {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, node: &Arc<Node>) -> Result<Self> {
        let (visit, proof) = match by_link(parts, node).await? {
            Some(found) => found,
            None => by_account(parts, node).await?,
        };
        let db = node.store.tenant(visit.tenant.id);
        let settings = settings::load(&db).await?;
        if !settings.is_enabled {
            return Err(Error::refused(
                StatusCode::FORBIDDEN,
                "portal_off",
                "Your organisation has turned this portal off.",
            ));
        }
        Ok(Self { visit, proof, settings, db })
    }
}

async fn by_link(parts: &mut Parts, node: &Node) -> Result<Option<(Visit, Proof)>> {
    let Some(token) = caller::cookie(parts, PORTAL_COOKIE).map(str::to_owned) else { return Ok(None) };
    let Some(visit) = sign_in::resume(node, &token).await? else { return Ok(None) };
    caller::check_csrf(parts, &visit.csrf_token)?;
    Ok(Some((visit, Proof::Link(token))))
}

async fn by_account(parts: &mut Parts, node: &Arc<Node>) -> Result<(Visit, Proof)> {
    let AnySession(session) = AnySession::from_request_parts(parts, node).await?;
    let tenant = Caller::from_request_parts(parts, node).await?.tenant;
    let mailbox = Mailbox::of(&tenant, &session.account.email).ok_or_else(|| {
        Error::refused(
            StatusCode::FORBIDDEN,
            "forbidden",
            "This account has a group's address, and so no held mail of its own.",
        )
    })?;
    Ok((Visit { tenant, mailbox, csrf_token: session.csrf_token.clone() }, Proof::Account(session)))
}
