//! Each app's ordered policies. The first whose scope fits a copy governs it, and the default governs the rest.

use std::sync::LazyLock;

use postern_store::{Id, Json, TenantDb, TenantTx, Time, sql, words};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::{
    rules::{self, PolicyRule, Treatment},
    sources,
};
use crate::{
    address,
    audit::Actor,
    directory::Directory,
    entities::email::Direction,
    error::{Error, Result},
    gateway,
    safeguards::Safeguards,
    tenants::{self, TenantContext},
};

const MAX_POLICIES: usize = 100;
const MAX_RULES: usize = 50;
const MAX_IN_SCOPE: usize = 1000;

words! {
    #[derive(Default)]
    pub enum Mode {
        /// Records what the rules would do, and does nothing.
        #[default]
        Monitor = "monitor",
        Protect = "protect",
    }
}

impl clap::ValueEnum for Mode {
    fn value_variants<'a>() -> &'a [Self] {
        Self::ALL
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        Some(self.as_str().into())
    }
}

words! {
    /// What becomes of mail of which some part could not be scanned.
    #[derive(Default)]
    pub enum NotScanned {
        Hold = "hold",
        /// Scans it again while the cause may pass, and then holds it.
        #[default]
        Retry = "retry",
        Deliver = "deliver",
    }
}

/// A user is the recipient, the sender of outgoing mail or of a chat message, or a file's owner. Naming nobody means everybody.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PolicyScope {
    pub users: Vec<String>,
    pub groups: Vec<Id>,
    /// All of them when empty.
    pub directions: Vec<Direction>,
}

impl PolicyScope {
    fn fits(&self, directory: &Directory, user: &str, direction: Direction) -> bool {
        let mailbox = directory.primary_address(user).unwrap_or(user);
        (self.directions.is_empty() || self.directions.contains(&direction))
            && (self.users.is_empty() && self.groups.is_empty()
                || self.users.iter().any(|named| directory.primary_address(named).unwrap_or(named) == mailbox)
                || self.groups.iter().any(|group| directory.is_in_group(user, *group)))
    }

    fn checked(self, directory: &Directory) -> Result<Self> {
        if self.users.len() + self.groups.len() > MAX_IN_SCOPE {
            return Err(invalid(format!("A policy can name at most {MAX_IN_SCOPE} users and groups.")));
        }
        if let Some(unknown) = self.groups.iter().find(|group| directory.group_name(**group).is_none()) {
            return Err(invalid(format!("The directory has no group {unknown}.")));
        }
        Ok(Self { users: self.users.iter().map(|user| address::email(user)).collect::<Result<_>>()?, ..self })
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema, postern_store::Row)]
pub struct PolicyDraft {
    #[schema(example = "smtp_gateway")]
    pub app_id: String,
    pub name: String,
    pub mode: Mode,
    #[serde(default)]
    #[schema(value_type = PolicyScope)]
    pub scope: Json<PolicyScope>,
    /// For each result, the first rule that fits applies. Among the results, the strictest action wins.
    #[schema(value_type = Vec<PolicyRule>, example = json!([]))]
    pub rules: Json<Vec<PolicyRule>>,
    #[serde(default)]
    pub not_scanned: NotScanned,
    /// For the gateway: how mail is altered on its way to the organisation's own people.
    #[serde(default)]
    #[schema(value_type = Safeguards)]
    pub safeguards: Json<Safeguards>,
}

impl PolicyDraft {
    pub async fn checked(self, db: &TenantDb, tenant: &TenantContext) -> Result<Self> {
        let source = sources::find(db, tenant, &self.app_id).await?;
        if self.rules.len() > MAX_RULES {
            return Err(invalid(format!("A policy has at most {MAX_RULES} rules.")));
        }
        if let Some(why) = source
            .obstacle(Treatment::Quarantine)
            .filter(|_| source.has_mail && self.not_scanned != NotScanned::Deliver)
        {
            return Err(Error::invalid(
                "action_not_offered",
                format!("{why} Mail that is not scanned must be delivered."),
            ));
        }
        self.safeguards.check(tenant, source.is_inline)?;
        if !source.has_mail && (self.not_scanned == NotScanned::Hold || !self.scope.directions.is_empty()) {
            return Err(invalid("Only mail has a direction, or can be held because it was not scanned."));
        }
        Ok(Self {
            not_scanned: if source.has_mail { self.not_scanned } else { NotScanned::Deliver },
            name: address::name("policy's name", &self.name)?,
            scope: Json(self.scope.0.checked(&tenant.directory)?),
            rules: Json(self.rules.0.into_iter().map(|rule| rule.checked(&source)).collect::<Result<_>>()?),
            ..self
        })
    }
}

#[derive(Debug, Clone, Serialize, ToSchema, postern_store::Row)]
pub struct Policy {
    pub id: Id,
    #[serde(flatten)]
    #[row(flatten)]
    pub terms: PolicyDraft,
    pub updated_by: String,
    pub updated_at: Time,
}

/// A tenant's policies, in the order in which they are tried.
#[derive(Debug, Clone, Default)]
pub struct Policies {
    pub stored: Vec<Policy>,
    default_mode: Mode,
}

impl Policies {
    pub async fn read(db: &TenantDb) -> Result<Self> {
        let stored = db.all(sql!("SELECT * FROM policies WHERE tenant_id = $tenant ORDER BY position, id")).await?;
        let mut modes = db.column(sql!("SELECT mode FROM default_modes WHERE tenant_id = $tenant")).await?;
        Ok(Self { stored, default_mode: modes.pop().unwrap_or_default() })
    }

    /// For the app's mail that no policy covers. It names no app.
    pub fn default_for(&self, app_id: &str) -> &'static PolicyDraft {
        static DEFAULTS: LazyLock<[[PolicyDraft; 2]; 2]> = LazyLock::new(|| {
            [false, true].map(|is_inline| {
                [Mode::Monitor, Mode::Protect].map(|mode| PolicyDraft {
                    app_id: String::new(),
                    name: "Default".into(),
                    mode,
                    scope: Json::default(),
                    rules: Json(rules::defaults(is_inline)),
                    not_scanned: NotScanned::default(),
                    safeguards: Json::default(),
                })
            })
        });
        &DEFAULTS[usize::from(app_id == gateway::APP_ID)][usize::from(self.default_mode == Mode::Protect)]
    }

    /// The same for files and chat messages. A drive holds samples of phishing for good reasons, so only malware goes.
    pub fn default_for_items(&self) -> PolicyDraft {
        let mut policy = PolicyDraft { not_scanned: NotScanned::Deliver, ..self.default_for("").clone() };
        policy.rules.0.truncate(1);
        policy
    }

    /// The modes that the app's mail or files can meet.
    pub fn modes_for(&self, app_id: &str) -> Vec<Mode> {
        let own = || self.stored.iter().map(|policy| &policy.terms).filter(|terms| terms.app_id == app_id);
        let otherwise = own().find(|terms| covers_everybody(terms)).map_or(self.default_mode, |terms| terms.mode);
        let narrower = || own().take_while(|terms| !covers_everybody(terms));
        let applies = |mode: &Mode| *mode == otherwise || narrower().any(|terms| terms.mode == *mode);
        Mode::ALL.iter().copied().filter(applies).collect()
    }

    pub fn ask_for_passwords(&self) -> bool {
        self.stored.iter().any(|policy| policy.terms.safeguards.asks_for_passwords)
    }

    pub fn first_fitting(&self, directory: &Directory, app_id: &str, user: &str, way: Direction) -> Option<&Policy> {
        self.stored.iter().find(|one| one.terms.app_id == app_id && one.terms.scope.fits(directory, user, way))
    }

    /// As they would be after [`save`], with the id that the draft goes by.
    pub fn with(&self, existing: Option<Id>, terms: PolicyDraft) -> (Self, Id) {
        let (mut changed, id) = (self.clone(), existing.unwrap_or_else(Id::generate));
        match changed.stored.iter_mut().find(|policy| policy.id == id) {
            Some(policy) => policy.terms = terms,
            None => {
                let at = if covers_everybody(&terms) { changed.stored.len() } else { 0 };
                changed.stored.insert(at, Policy { id, terms, updated_by: String::new(), updated_at: Time::now() });
            }
        }
        (changed, id)
    }

    pub fn find(&self, id: Id) -> Result<&Policy> {
        self.stored.iter().find(|policy| policy.id == id).ok_or_else(|| Error::not_found("policy"))
    }
}

fn covers_everybody(terms: &PolicyDraft) -> bool {
    terms.scope.users.is_empty() && terms.scope.groups.is_empty() && terms.scope.directions.is_empty()
}

/// Adds a policy, or replaces the one with `existing` as its id. A new one goes first, unless it covers everybody
/// and would hide the others. It applies to mail from now on.
pub async fn save(
    db: &TenantDb,
    tenant: &TenantContext,
    actor: &Actor,
    existing: Option<Id>,
    typed: PolicyDraft,
) -> Result<Policy> {
    if let Some(id) = existing {
        tenant.policies.find(id)?;
    } else if tenant.policies.stored.len() >= MAX_POLICIES {
        return Err(invalid(format!("An organisation can have at most {MAX_POLICIES} policies.")));
    }
    let (id, terms, now) = (existing.unwrap_or_else(Id::generate), typed.checked(db, tenant).await?, Time::now());
    let text = "INSERT INTO policies (tenant_id, id, app_id, name, mode, scope, rules, not_scanned, updated_by, updated_at, position, safeguards)
                VALUES ($tenant, $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
                ON CONFLICT (tenant_id, id) DO UPDATE
                SET app_id = $2, name = $3, mode = $4, scope = $5, rules = $6, not_scanned = $7, updated_by = $8, updated_at = $9, safeguards = $11";
    // An id is beyond every position so far, as its negative is before them.
    let position = if covers_everybody(&terms) { id.0 } else { -id.0 };
    let PolicyDraft { app_id, name, mode, scope, rules, not_scanned, safeguards } = &terms;
    let mut tx = db.begin().await?;
    tx.execute(sql!(text, id, app_id, name, mode, scope, rules, not_scanned, actor.name, now, position, safeguards))
        .await?;
    tenants::mark_changed(&mut tx).await?;
    actor.record(&mut tx, "policy.saved", name, json!(terms)).await?;
    tx.commit().await?;
    Ok(Policy { id, terms, updated_by: actor.name.clone(), updated_at: now })
}

pub async fn remove(db: &TenantDb, actor: &Actor, id: Id) -> Result<()> {
    let mut tx = db.begin().await?;
    let names =
        tx.column(sql!("DELETE FROM policies WHERE tenant_id = $tenant AND id = $1 RETURNING name", id)).await?;
    let name: &String = names.first().ok_or_else(|| Error::not_found("policy"))?;
    tenants::mark_changed(&mut tx).await?;
    actor.record(&mut tx, "policy.removed", name, json!({})).await?;
    Ok(tx.commit().await?)
}

/// A position past the end of the app's policies is the last.
pub async fn move_to(db: &TenantDb, policies: &Policies, actor: &Actor, id: Id, position: usize) -> Result<()> {
    let moved = &policies.find(id)?.terms;
    let others = policies.stored.iter().filter(|one| one.terms.app_id == moved.app_id && one.id != id);
    let mut order: Vec<Id> = others.map(|one| one.id).collect();
    order.insert(position.min(order.len()), id);
    let mut tx = db.begin().await?;
    for (at, id) in order.iter().enumerate() {
        tx.execute(sql!("UPDATE policies SET position = $2 WHERE tenant_id = $tenant AND id = $1", id, at)).await?;
    }
    tenants::mark_changed(&mut tx).await?;
    actor.record(&mut tx, "policy.moved", &moved.name, json!({ "position": position })).await?;
    Ok(tx.commit().await?)
}

/// Sets the mode of the default policy, for every app.
pub async fn set_mode(tx: &mut TenantTx, actor: &Actor, mode: Mode) -> Result<()> {
    let text = "INSERT INTO default_modes (tenant_id, mode) VALUES ($tenant, $1) ON CONFLICT (tenant_id) DO UPDATE SET mode = $1";
    tx.execute(sql!(text, mode)).await?;
    tenants::mark_changed(tx).await?;
    actor.record(tx, "policy.saved", "Default", json!({ "mode": mode })).await
}

fn invalid(detail: impl std::fmt::Display) -> Error {
    Error::invalid("invalid_policy", detail)
}
