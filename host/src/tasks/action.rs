//! What a task can do to an item.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use postern_store::{Id, TenantDb, TenantTx, words};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::Task;
use crate::{
    access::roles::Permission,
    audit::Actor,
    error::{Error, Result},
    node::Node,
};

/// The implementing struct is the action's parameters, and its JSON is `action_params`.
pub trait Action: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Stored with every task, so it never changes.
    const ID: &'static str;
    const LABEL: &'static str;
    const PERMISSION: Permission;
    /// For an action that does the work of several.
    const ALSO_NEEDS: &'static [Permission] = &[];
    /// The entity types of the queries that offer it.
    const ENTITY_TYPES: &'static [&'static str] = &["email"];
    const PARAMS: &'static [Param] = &[];
    /// Whether its items are recipients' copies. An item without a copy then stands for all of them.
    const ON_COPIES: bool = false;
    /// Whether its items stay as they are given, each an entity or a copy.
    const ON_ROWS: bool = false;
    /// Whether it waits for an outside service, and so must take no scan's or sync's slot.
    const USES_NETWORK: bool = false;

    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// What reverses it, for the items that ended as done.
    fn undo(&self) -> Option<ActionRequest> {
        None
    }

    /// Does the slow work, then returns its writes uncommitted: they are committed together with the outcome.
    /// It runs again after a crash. A 404 counts as gone, another refusal as failed, and a fault as a retry.
    fn apply(&self, step: &Step) -> impl Future<Output = Result<(TenantTx, Outcome)>> + Send;

    /// Runs in the transaction that ends the task.
    fn finish(&self, _tx: &mut TenantTx, _task: &Task) -> impl Future<Output = Result<()>> + Send {
        async { Ok(()) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Item {
    pub entity: Id,
    pub copy: Option<Id>,
}

impl Item {
    pub fn entity(entity: Id) -> Self {
        Self { entity, copy: None }
    }

    pub fn copy(email: Id, copy: Id) -> Self {
        Self { entity: email, copy: Some(copy) }
    }
}

/// One attempt at one item.
#[derive(Clone)]
pub struct Step {
    pub node: Arc<Node>,
    pub db: TenantDb,
    pub actor: Actor,
    pub task: Id,
    pub item: Item,
    /// From 1. For an action that uses the network, an attempt that a crash cut short counts too.
    pub attempt: i64,
}

impl Step {
    /// For an outcome with nothing to write.
    pub async fn ends(&self, outcome: Outcome) -> Result<(TenantTx, Outcome)> {
        Ok((self.db.begin().await?, outcome))
    }
}

/// Each text is the reason, as a sentence for the analyst.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    Done,
    /// There was nothing to do.
    Skipped(String),
    /// The item no longer exists.
    Gone(String),
    Failed(String),
    /// Try again later. It becomes a failure when no attempt is left.
    Retry(String),
}

words! {
    pub enum ParamKind {
        Text = "text",
        List = "list",
        Flag = "flag",
    }
}

/// A parameter, as the shell's dialog asks for it.
#[derive(Debug, Clone, Copy, Serialize, ToSchema)]
#[schema(as = ActionParam)]
pub struct Param {
    pub name: &'static str,
    pub label: &'static str,
    pub kind: ParamKind,
}

impl Param {
    pub const fn text(name: &'static str, label: &'static str) -> Self {
        Self { name, label, kind: ParamKind::Text }
    }

    pub const fn list(name: &'static str, label: &'static str) -> Self {
        Self { name, label, kind: ParamKind::List }
    }

    pub const fn flag(name: &'static str, label: &'static str) -> Self {
        Self { name, label, kind: ParamKind::Flag }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ActionRequest {
    #[schema(example = "rescan")]
    pub action_id: String,
    #[serde(default)]
    #[schema(value_type = HashMap<String, Value>)]
    pub action_params: Value,
}

impl ActionRequest {
    pub fn of<A: Action>(action: &A) -> Self {
        Self { action_id: A::ID.into(), action_params: json!(action) }
    }

    pub fn kind(&self) -> Result<&'static ActionKind> {
        ActionKind::named(&self.action_id)
    }

    /// The parameters as the action understands them, without any that it does not know.
    pub fn checked_params(&self) -> Result<Value> {
        (self.kind()?.calls.check)(&self.action_params)
    }
}

type Applying = BoxFuture<'static, Result<(TenantTx, Outcome)>>;

#[derive(Clone, Copy, Serialize, ToSchema)]
pub struct ActionKind {
    pub id: &'static str,
    pub label: &'static str,
    pub permission: Permission,
    #[serde(skip)]
    also_needs: &'static [Permission],
    pub entity_types: &'static [&'static str],
    pub params: &'static [Param],
    pub on_copies: bool,
    #[serde(skip)]
    pub on_rows: bool,
    #[serde(skip)]
    pub uses_network: bool,
    #[serde(skip)]
    pub(super) calls: Calls,
}

/// The action's methods, over its parameters in JSON.
#[derive(Clone, Copy)]
pub(super) struct Calls {
    check: fn(&Value) -> Result<Value>,
    pub undo: fn(&Value) -> Option<ActionRequest>,
    pub apply: fn(Value, Step) -> Applying,
    pub finish: for<'a> fn(&'a mut TenantTx, &'a Task) -> BoxFuture<'a, Result<()>>,
}

inventory::collect!(ActionKind);

impl ActionKind {
    pub const fn of<A: Action>() -> Self {
        Self {
            id: A::ID,
            label: A::LABEL,
            permission: A::PERMISSION,
            also_needs: A::ALSO_NEEDS,
            entity_types: A::ENTITY_TYPES,
            params: A::PARAMS,
            on_copies: A::ON_COPIES,
            on_rows: A::ON_ROWS,
            uses_network: A::USES_NETWORK,
            calls: Calls {
                check: |params| {
                    let action = parse::<A>(params)?;
                    action.check().map(|()| json!(action))
                },
                undo: |params| parse::<A>(params).ok()?.undo(),
                apply: |params, step| Box::pin(async move { parse::<A>(&params)?.apply(&step).await }),
                finish: |tx, task| Box::pin(async move { parse::<A>(&task.action_params)?.finish(tx, task).await }),
            },
        }
    }

    pub fn needs(&self) -> Vec<Permission> {
        [&[self.permission][..], self.also_needs].concat()
    }

    /// In the order of their labels.
    pub fn all() -> Vec<&'static Self> {
        let mut all: Vec<_> = inventory::iter::<Self>().collect();
        all.sort_by_key(|kind| kind.label);
        all
    }

    pub fn named(id: &str) -> Result<&'static Self> {
        inventory::iter::<Self>().find(|kind| kind.id == id).ok_or_else(|| {
            let known: Vec<_> = Self::all().iter().map(|kind| kind.id).collect();
            Error::invalid("unknown_action", format!("There is no action {id:?}; there are {}.", known.join(", ")))
        })
    }
}

fn parse<A: Action>(params: &Value) -> Result<A> {
    serde_json::from_value(if params.is_null() { json!({}) } else { params.clone() })
        .map_err(|error| Error::invalid("invalid_action", format!("The parameters of {} are wrong: {error}.", A::ID)))
}
