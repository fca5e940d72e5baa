//! Allow and block lists. Manifests say which kinds a tool has; the host stores, matches and applies them.

pub mod activity;
mod apply;
pub mod csv;
mod matching;
pub mod preview;
pub mod release;
pub mod suggest;
mod value;

pub use apply::{AppliedException, apply};
pub use matching::{Candidate, EmailFacts, FileFacts, by_address};
use postern_registry::{ExceptionList, ExceptionType, Tool, ValueKind};
use postern_store::{Id, Json, TenantDb, TenantTx, Time, sql, words};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;
pub use value::{accepted_hashes, address_or_domain, plain_value};

use crate::{
    access::secrets,
    audit::Actor,
    error::{Error, Result, found},
    scan::Verdict,
    tenants::{self, Flags, TenantContext},
};

const MAX_COMMENT_CHARS: usize = 1000;

words! {
    #[derive(Default)]
    pub enum LinkVariant {
        #[default]
        Any = "with_or_without_link",
        WithLink = "with_link",
        WithoutLink = "without_link",
    }
}

/// What an exception holds beside its value.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Payload {
    /// For a file type: whether the file contains links.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<LinkVariant>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<Rule>,
    /// For a block-list entry; the tool's own when left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
}

/// Every field that is given must match.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub sender: Option<String>,
    /// The sender's, subdomains included.
    pub domain: Option<String>,
    /// The sending server's address, or a range.
    pub ip: Option<String>,
    /// An address or a domain. To allow, every recipient must match; to block, any.
    pub recipient: Option<String>,
    /// Text that the subject contains.
    pub subject: Option<String>,
    /// A URL, or a domain that any link leads to.
    pub link: Option<String>,
    /// Whether it also allows mail that SPF or DKIM does not vouch for.
    #[serde(default)]
    pub allow_unauthenticated: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Draft {
    pub exception_type: String,
    /// The type's first list when left out.
    pub list: Option<ExceptionList>,
    /// The value. A rule has none.
    #[serde(default)]
    pub exception_str: String,
    #[serde(default)]
    pub exception_payload: Payload,
    #[serde(default)]
    pub comment: String,
    pub expires_at: Option<Time>,
    /// Saving it removes the same value from the opposite list.
    #[serde(default)]
    pub is_exclusive: bool,
}

impl Draft {
    pub fn new(exception_type: &str, list: ExceptionList, value: &str) -> Self {
        let (exception_payload, comment, expires_at) = Default::default();
        Self {
            exception_type: exception_type.into(),
            list: Some(list),
            exception_str: value.into(),
            exception_payload,
            comment,
            expires_at,
            is_exclusive: true,
        }
    }
}

#[derive(Debug, Clone, Serialize, ToSchema, postern_store::Row)]
pub struct Exception {
    pub id: Id,
    pub tool: String,
    pub exception_type: String,
    #[schema(value_type = ExceptionList)]
    pub list: Json<ExceptionList>,
    #[serde(rename = "exception_str")]
    pub value: String,
    #[serde(rename = "exception_payload")]
    #[schema(value_type = Payload)]
    pub payload: Json<Payload>,
    pub comment: String,
    pub created_by: String,
    pub created_at: Time,
    pub expires_at: Option<Time>,
    /// How many results it has changed.
    pub hits: i64,
    pub last_hit_at: Option<Time>,
    /// Whether it stands for an entry of an MSP's block list, and so is no row of the tenant's.
    #[serde(skip)]
    #[row(skip)]
    pub is_shared: bool,
}

/// Whether a value was typed, or read from a scanned file.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Typed,
    Scanned,
}

/// The types that the tenant's flags leave it.
pub fn types<'a>(tool: &'a Tool, flags: &Flags) -> Vec<&'a ExceptionType> {
    let has_own_on = |kind: &&ExceptionType| flags.is_on(&Flags::exception_type_of(&tool.id, &kind.id));
    tool.exception_types
        .iter()
        .filter(|kind| kind.flags.iter().all(|flag| flags.is_on(flag)))
        .filter(has_own_on)
        .collect()
}

/// Whether a flag has turned its type off. It is then kept, but neither shown nor applied.
pub fn is_turned_off(tenant: &TenantContext, exception: &Exception) -> bool {
    let is_its = |kind: &ExceptionType| kind.id == exception.exception_type;
    tenant.tool(&exception.tool).is_ok_and(|tool| {
        tool.exception_types.iter().any(is_its) && !types(tool, &tenant.config.flags).into_iter().any(is_its)
    })
}

/// Whether any tool lists the sender as one whose encrypted mail is expected.
pub fn allows_passwords_from(tenant: &TenantContext, sender: &str) -> bool {
    tenant.exceptions.values().flatten().any(|exception| {
        *exception.list == ExceptionList::PasswordProtected
            && exception.expires_at.is_none_or(|end| end > Time::now())
            && by_address(sender, &exception.value).is_some()
            && !is_turned_off(tenant, exception)
    })
}

/// Checks a draft, and gives it in the form in which it is stored and matched.
pub fn check<'a>(
    tenant: &'a TenantContext,
    tool_id: &str,
    draft: &Draft,
    source: Source,
) -> Result<(Exception, &'a ExceptionType)> {
    let tool = tenant.tool(tool_id)?;
    let offered = types(tool, &tenant.config.flags);
    let Some(kind) = offered.iter().find(|kind| kind.id == draft.exception_type) else {
        let known: Vec<_> = offered.iter().map(|kind| kind.id.as_str()).collect();
        let detail = format!(
            "{} has no exception type {:?} here; it has: {}.",
            tool.label,
            draft.exception_type,
            known.join(", ")
        );
        return Err(Error::invalid("unknown_exception_type", detail));
    };
    let list = draft.list.or(kind.lists.first().copied()).filter(|list| kind.lists.contains(list));
    let list = list.ok_or_else(|| Error::invalid("wrong_list", format!("“{}” cannot go on that list.", kind.label)))?;
    if kind.value_kind == ValueKind::MacroHash && source == Source::Typed {
        return Err(Error::invalid(
            "macro_hash_not_typed",
            "A macro is allowed from the profile of a file that has it.",
        ));
    }
    if draft.comment.chars().count() > MAX_COMMENT_CHARS {
        return Err(Error::invalid(
            "invalid_comment",
            format!("A comment has at most {MAX_COMMENT_CHARS} characters."),
        ));
    }
    let (value, payload) = value::normalise(tenant, tool, kind.value_kind, list, draft)?;
    let exception = Exception {
        id: Id::generate(),
        tool: tool.id.clone(),
        exception_type: kind.id.clone(),
        list: Json(list),
        value,
        payload: Json(payload),
        comment: draft.comment.trim().to_owned(),
        created_by: String::new(),
        created_at: Time::now(),
        expires_at: draft.expires_at,
        hits: 0,
        last_hit_at: None,
        is_shared: false,
    };
    Ok((exception, kind))
}

/// Saving the same entry again replaces its comment, expiry and verdict. Gives the id, and whether it is new.
pub async fn save(
    tx: &mut TenantTx,
    tenant: &TenantContext,
    actor: &Actor,
    tool: &str,
    draft: &Draft,
    source: Source,
) -> Result<(Id, bool)> {
    let (new, kind) = check(tenant, tool, draft, source)?;
    let identity = secrets::hash(&json!([kind.value_kind, new.value, new.payload.variant]).to_string());
    if draft.is_exclusive && *new.list != ExceptionList::PasswordProtected {
        let opposite = if *new.list == ExceptionList::Allow { ExceptionList::Block } else { ExceptionList::Allow };
        tx.execute(sql!(
            "DELETE FROM exceptions WHERE tenant_id = $tenant AND tool = $1 AND identity = $2 AND list = $3",
            new.tool,
            identity,
            Json(opposite)
        ))
        .await?;
    }
    let id: Id = tx
        .scalar(sql!(
            "INSERT INTO exceptions (tenant_id, id, tool, exception_type, list, identity, value, payload, comment, created_by, created_at, expires_at, hits)
             VALUES ($tenant, $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, 0)
             ON CONFLICT (tenant_id, tool, identity, list) DO UPDATE SET payload = $7, comment = $8, expires_at = $11 RETURNING id",
            new.id,
            new.tool,
            new.exception_type,
            new.list,
            identity,
            new.value,
            new.payload,
            new.comment,
            actor.name,
            new.created_at,
            new.expires_at
        ))
        .await?;
    tenants::mark_changed(tx).await?;
    let details = json!({ "tool": new.tool, "type": new.exception_type, "list": new.list, "value": new.shown_value(kind.value_kind) });
    actor.record(tx, "exception.saved", &id.to_string(), details).await?;
    Ok((id, id == new.id))
}

impl Exception {
    /// For results and the audit log: text that was allowed past DLP is itself sensitive.
    fn shown_value(&self, kind: ValueKind) -> &str {
        if kind == ValueKind::Text { "(hidden)" } else { &self.value }
    }
}

pub async fn annotate(db: &TenantDb, actor: &Actor, id: Id, comment: &str, expires_at: Option<Time>) -> Result<()> {
    let comment: String = comment.trim().chars().take(MAX_COMMENT_CHARS).collect();
    let mut tx = db.begin().await?;
    let text = "UPDATE exceptions SET comment = $2, expires_at = $3 WHERE tenant_id = $tenant AND id = $1";
    found(tx.execute(sql!(text, id, comment, expires_at)).await?, "exception")?;
    tenants::mark_changed(&mut tx).await?;
    actor.record(&mut tx, "exception.changed", &id.to_string(), json!({ "expires_at": expires_at })).await?;
    Ok(tx.commit().await?)
}

pub async fn remove(db: &TenantDb, actor: &Actor, id: Id) -> Result<()> {
    let mut tx = db.begin().await?;
    found(tx.execute(sql!("DELETE FROM exceptions WHERE tenant_id = $tenant AND id = $1", id)).await?, "exception")?;
    tenants::mark_changed(&mut tx).await?;
    actor.record(&mut tx, "exception.removed", &id.to_string(), json!({})).await?;
    Ok(tx.commit().await?)
}

/// Newest first, expired ones too.
pub async fn list(db: &TenantDb) -> Result<Vec<Exception>> {
    Ok(db.all(sql!("SELECT * FROM exceptions WHERE tenant_id = $tenant ORDER BY id DESC")).await?)
}

pub async fn count_hits(tx: &mut TenantTx, applied: &[AppliedException]) -> Result<()> {
    for one in applied.iter().filter(|one| one.is_applied) {
        tx.execute(sql!(
            "UPDATE exceptions SET hits = hits + 1, last_hit_at = $2 WHERE tenant_id = $tenant AND id = $1",
            one.id,
            Time::now()
        ))
        .await?;
    }
    Ok(())
}
