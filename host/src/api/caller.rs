//! Who is calling. A handler takes one of these first, so that it cannot run for anybody else.

use std::sync::Arc;

use axum::{
    extract::FromRequestParts,
    http::{StatusCode, header, request::Parts},
};
use postern_store::{Id, TenantDb, fold};
use subtle::ConstantTimeEq;

use crate::{
    access::{
        api_tokens::{self, ApiToken},
        members,
        owner::Owner,
        requirements,
        roles::Permission,
        sessions::{self, Session},
        tenant_roles::TenantRole,
    },
    audit::{Actor, ActorKind},
    error::{Error, Result},
    node::Node,
    tasks::ActionKind,
    tenants::TenantContext,
};

pub const SESSION_COOKIE: &str = "postern_session";
const CSRF_HEADER: &str = "x-csrf-token";
const TENANT_HEADER: &str = "x-postern-tenant";

/// Any valid credential.
pub enum Credential {
    Session(Session),
    Token(ApiToken),
}

impl FromRequestParts<Arc<Node>> for Credential {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, node: &Arc<Node>) -> Result<Self> {
        let db = node.store.deployment();
        let unauthenticated = |detail| Error::refused(StatusCode::UNAUTHORIZED, "unauthenticated", detail);
        if let Some((_, secret)) = header_text(parts, "authorization")
            .and_then(|value| value.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        {
            let token = api_tokens::authenticate(&db, secret.trim()).await?;
            return token
                .map(Self::Token)
                .ok_or_else(|| unauthenticated("This API token is unknown, expired or revoked."));
        }
        let cookie = cookie(parts, SESSION_COOKIE).ok_or_else(|| unauthenticated("Sign in, or send an API token."))?;
        let session = sessions::resume(&db, cookie)
            .await?
            .ok_or_else(|| unauthenticated("The session has ended. Sign in again."))?;
        check_csrf(parts, &session.csrf_token)?;
        Ok(Self::Session(session))
    }
}

/// A person in a browser, perhaps only on the word of one tenant's identity provider.
pub struct AnySession(pub Session);

impl FromRequestParts<Arc<Node>> for AnySession {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, node: &Arc<Node>) -> Result<Self> {
        match Credential::from_request_parts(parts, node).await? {
            Credential::Session(session) => Ok(Self(session)),
            Credential::Token(_) => Err(forbidden("This needs a signed-in account, not an API token.")),
        }
    }
}

/// The holder of an account's password, who may act above any one tenant.
pub struct SignedIn(pub Session);

impl FromRequestParts<Arc<Node>> for SignedIn {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, node: &Arc<Node>) -> Result<Self> {
        let AnySession(session) = AnySession::from_request_parts(parts, node).await?;
        match session.provider_tenant {
            None => Ok(Self(session)),
            Some(_) => Err(forbidden("Single sign-on opens only its own tenant. Sign in with a password for this.")),
        }
    }
}

pub struct Operator(pub Actor);

impl FromRequestParts<Arc<Node>> for Operator {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, node: &Arc<Node>) -> Result<Self> {
        let SignedIn(Session { account, .. }) = SignedIn::from_request_parts(parts, node).await?;
        if account.is_operator { Ok(Self(account.actor())) } else { Err(forbidden("Only an operator may do this.")) }
    }
}

/// An account or token acting within one tenant. The tenant's data is reached through [`Caller::permit`] alone.
pub struct Caller {
    pub tenant: Arc<TenantContext>,
    pub actor: Actor,
    /// For what goes on acting on their behalf.
    pub owner: Owner,
    role: TenantRole,
    db: TenantDb,
}

impl Caller {
    pub fn permissions(&self) -> &[Permission] {
        &self.role.permissions
    }

    pub fn holds(&self, permission: Permission) -> bool {
        self.role.permissions.contains(&permission)
    }

    /// For what can hand out every permission, and so takes a role that lacks none.
    pub fn permit_all(&self) -> Result<&TenantDb> {
        match Permission::ALL.iter().find(|&&permission| !self.holds(permission)) {
            Some(missing) => Err(forbidden(&format!("This takes every permission, and you lack {missing}."))),
            None => self.permit(Permission::ManageMembers),
        }
    }

    /// For starting, cancelling or undoing a task of this kind.
    pub fn permit_action(&self, kind: &ActionKind) -> Result<&TenantDb> {
        kind.needs().into_iter().try_fold(&self.db, |_, permission| self.permit(permission))
    }

    pub fn permit(&self, permission: Permission) -> Result<&TenantDb> {
        crate::access::standing::check(&self.tenant, self.actor.kind, permission)?;
        if self.holds(permission) {
            Ok(&self.db)
        } else if self.owner.is_token {
            Err(forbidden(&format!("This token lacks the permission {permission}.")))
        } else {
            Err(forbidden(&format!("The role {} lacks the permission {permission}.", self.role.role_name)))
        }
    }
}

impl FromRequestParts<Arc<Node>> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, node: &Arc<Node>) -> Result<Self> {
        let (named, credential) = (named_tenant(parts), Credential::from_request_parts(parts, node).await?);
        Self::within(node, credential, |_, name| named.as_ref().is_none_or(|named| *named == fold(name))).await
    }
}

impl Caller {
    /// In the first tenant of the credential's for whose id and name `is_meant` holds.
    pub async fn within(node: &Node, credential: Credential, is_meant: impl Fn(Id, &str) -> bool) -> Result<Self> {
        let session = if let Credential::Session(session) = &credential { Some(session.clone()) } else { None };
        let only = session.as_ref().and_then(|session| session.provider_tenant);
        let is_meant = move |id: Id, name: &str| only.is_none_or(|only| only == id) && is_meant(id, name);
        let owner = match &credential {
            Credential::Token(token) => Owner { id: token.id, name: token.name.clone(), is_token: true },
            Credential::Session(Session { account, .. }) => {
                Owner { id: account.id, name: account.email.clone(), is_token: false }
            }
        };
        let (tenant_id, role, actor) = match credential {
            Credential::Token(token) => (
                token.tenant_id,
                token.role(&node.store.deployment()).await?,
                Actor::new(ActorKind::ApiToken, token.name),
            ),
            Credential::Session(Session { account, .. }) => {
                let open = members::access_of(&node.store.deployment(), &account).await?;
                let access = open
                    .into_iter()
                    .find(|access| is_meant(access.tenant_id, &access.name))
                    .ok_or_else(|| Error::not_found("tenant"))?;
                let kind = if account.is_operator { ActorKind::Operator } else { access.role.actor_kind };
                (access.tenant_id, access.role, Actor::new(kind, account.email))
            }
        };
        if let Some(session) = &session {
            requirements::admit(&node.store.tenant(tenant_id), session).await?;
        }
        let (tenant, actor) = (node.tenant(tenant_id).await?, actor.on_behalf_of(&owner));
        if !is_meant(tenant.id, &tenant.name) {
            return Err(Error::not_found("tenant"));
        }
        tenant.admit(actor.kind)?;
        Ok(Self { tenant, actor, owner, role, db: node.store.tenant(tenant_id) })
    }
}

/// From the header, or from `?tenant=` where a frame cannot send one. Without either, the caller's first tenant is meant.
fn named_tenant(parts: &Parts) -> Option<String> {
    let from_header = parts
        .headers
        .get(TENANT_HEADER)
        .map(|name| percent_encoding::percent_decode(name.as_bytes()).decode_utf8_lossy());
    let from_query = || {
        url::form_urlencoded::parse(parts.uri.query()?.as_bytes())
            .find(|(key, _)| key == "tenant")
            .map(|(_, name)| name)
    };
    from_header.or_else(from_query).map(|name| fold(&name))
}

pub(super) fn check_csrf(parts: &Parts, expected: &str) -> Result<()> {
    let sent = header_text(parts, CSRF_HEADER).unwrap_or_default();
    if !parts.method.is_safe() && !bool::from(sent.as_bytes().ct_eq(expected.as_bytes())) {
        return Err(Error::refused(StatusCode::FORBIDDEN, "csrf", "The X-CSRF-Token header is missing or wrong."));
    }
    Ok(())
}

pub(super) fn cookie<'a>(parts: &'a Parts, name: &str) -> Option<&'a str> {
    let cookies =
        parts.headers.get_all(header::COOKIE).iter().flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
    cookies.filter_map(|cookie| std::str::from_utf8(cookie).ok()?.trim().strip_prefix(name)?.strip_prefix('=')).next()
}

fn header_text<'a>(parts: &'a Parts, name: &str) -> Option<&'a str> {
    parts.headers.get(name)?.to_str().ok()
}

fn forbidden(detail: &str) -> Error {
    Error::refused(StatusCode::FORBIDDEN, "forbidden", detail)
}
