//! Manual actions, which run as tasks.

use std::collections::HashSet;

use postern_store::{Id, TenantDb, Time};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::{
    access::roles::Permission::{ReadEntities, ReadEvents, Tag},
    api::{
        Routes, State,
        caller::Caller,
        disclosure,
        extract::{Json, Path},
        profiles::{ANY_APP, checked},
    },
    entities::EntityType,
    error::{Error, Result},
    events,
    protection::{
        actions::{ReleaseAndAllow, Restore, count_of},
        allow::{self, AllowPlan},
        copies,
    },
    tasks::{self, Action, ActionKind, ActionRequest, Item, NewTask, Task},
};

/// More are better chosen by a query.
const MAX_ENTITIES: usize = 1000;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(manual_action)).routes(routes!(allow_plan))
}

#[derive(Deserialize, ToSchema)]
struct ManualAction {
    entity_ids: Vec<Id>,
    #[schema(example = "email")]
    entity_type: EntityType,
    data: ManualActionData,
    /// When to start; at once without it.
    date_trigger: Option<Time>,
    /// For a release: every held copy. Without it and without `copy_ids`, an email must be held for one recipient only.
    #[serde(default)]
    release_to_all_recipients: bool,
}

#[derive(Deserialize, ToSchema)]
struct ManualActionData {
    /// `quarantine`, `restore`, `release_and_allow`, `decline`, `dismiss`, or any other action of a query's.
    #[schema(example = "quarantine")]
    name: String,
    #[serde(default)]
    attributes: ActionAttributes,
    /// Events whose entities are added to `entity_ids`.
    #[serde(default)]
    sec_event_ids: Vec<Id>,
    /// Added to every entity.
    #[serde(default)]
    tags: Vec<String>,
}

#[derive(Default, Deserialize, Serialize, ToSchema)]
struct ActionAttributes {
    /// Only these copies.
    copy_ids: Option<Vec<Id>>,
    /// Only the copies for these addresses or their mailboxes.
    recipients: Option<Vec<String>>,
    /// The action's own parameters, such as the `reason` of a decline.
    #[serde(flatten)]
    #[schema(value_type = HashMap<String, Value>)]
    params: Map<String, Value>,
}

/// Start an action on emails or files; the task gives each copy's outcome, and can undo it
#[utoipa::path(post, path = "/manual_actions", request_body = ManualAction, responses((status = OK, body = Task)))]
async fn manual_action(caller: Caller, Json(request): Json<ManualAction>) -> Result<Json<Task>> {
    caller.permit(ReadEntities)?;
    let ManualActionData { name, attributes, sec_event_ids, tags } = &request.data;
    let mut params = attributes.params.clone();
    params.entry("tags").or_insert_with(|| tags.clone().into());
    let action = ActionRequest { action_id: name.clone(), action_params: params.into() };
    let kind = action.kind()?;
    let db = caller.permit_action(kind)?;
    if !tags.is_empty() {
        caller.permit(Tag)?;
    }
    if !kind.entity_types.contains(&request.entity_type.as_str()) {
        return Err(Error::invalid("invalid_action", format!("{name} is no action on a {}.", request.entity_type)));
    }
    if !(1..=MAX_ENTITIES).contains(&(request.entity_ids.len() + sec_event_ids.len())) {
        return Err(Error::invalid("invalid_action", format!("Name 1 to {MAX_ENTITIES} entities or events.")));
    }

    let mut entities = request.entity_ids.clone();
    for &event in sec_event_ids {
        entities.push(events::find(caller.permit(ReadEvents)?, event).await?.entity_id);
    }
    entities.sort();
    entities.dedup();
    let mut items = Vec::new();
    for &entity in &entities {
        checked(db, ANY_APP, request.entity_type, entity).await?;
        items.extend(if kind.on_copies && request.entity_type == EntityType::Email {
            copies_meant(&caller, db, &request, entity).await?
        } else {
            vec![Item::entity(entity)]
        });
    }
    let found: HashSet<_> = items.iter().filter_map(|item| item.copy).collect();
    if items.is_empty() || kind.on_copies && !attributes.copy_ids.iter().flatten().all(|copy| found.contains(copy)) {
        return Err(Error::not_found("copy"));
    }

    let mut tx = db.begin().await?;
    let label = count_of(entities.len(), request.entity_type.as_str());
    let id =
        tasks::create(&mut tx, NewTask { action, actor: &caller.actor, label, items, start_at: request.date_trigger })
            .await?;
    // An action that takes tags itself, such as `untag`, has the say over them.
    if !tags.is_empty() && kind.params.iter().all(|param| param.name != "tags") {
        for &entity in &entities {
            tasks::tags::add(&mut tx, entity, tags).await?;
        }
    }
    tx.commit().await?;
    tasks::find(db, id).await.map(Json)
}

/// A release never reaches more people than the request says.
async fn copies_meant(caller: &Caller, db: &TenantDb, request: &ManualAction, email: Id) -> Result<Vec<Item>> {
    let ActionAttributes { copy_ids, recipients, .. } = &request.data.attributes;
    let is_release = [Restore::ID, ReleaseAndAllow::ID].contains(&request.data.name.as_str());
    let is_narrowed =
        (copy_ids.is_some() || recipients.is_some()) && !(is_release && request.release_to_all_recipients);
    let mut copies = copies::read(db, email).await?;
    if is_narrowed {
        let mailbox_of = |typed: &String| {
            let address = crate::address::canonical(&typed.trim().to_lowercase());
            caller.tenant.directory.primary_address(&address).unwrap_or(&address).to_owned()
        };
        let mailboxes: Vec<_> = recipients.iter().flatten().map(mailbox_of).collect();
        copies.retain(|copy| copy_ids.iter().flatten().any(|id| *id == copy.id) || mailboxes.contains(&copy.mailbox));
    } else if is_release && !request.release_to_all_recipients && copies.iter().any(|copy| copy.is_quarantine) {
        copies.retain(|copy| copy.is_quarantine);
        if copies.iter().any(|copy| copy.mailbox != copies[0].mailbox) {
            let detail = format!(
                "The email {email} is held for several recipients. Name some in copy_ids or recipients, or set release_to_all_recipients."
            );
            return Err(Error::invalid("which_recipient", detail));
        }
    }
    Ok(copies.iter().map(|copy| Item::copy(email, copy.id)).collect())
}

/// The exceptions that "Release and allow" would add, and what would still catch the same mail
#[utoipa::path(get, path = "/emails/{email_id}/allow_plan", params(("email_id" = Id, Path)), responses((status = OK, body = AllowPlan)))]
async fn allow_plan(caller: Caller, node: State, Path(email): Path<Id>) -> Result<Json<AllowPlan>> {
    let db = caller.permit_action(ActionKind::named(ReleaseAndAllow::ID)?)?;
    let plan = allow::plan(&node, db, email).await?;
    disclosure::record_reading(&caller, db, email, "links").await?;
    Ok(Json(plan))
}
