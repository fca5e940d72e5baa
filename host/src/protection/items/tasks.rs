//! The actions on items, as tasks.

use postern_store::TenantTx;
use serde::{Deserialize, Serialize};

use super::{ItemAction, moves};
use crate::{
    access::roles::Permission,
    entities,
    error::Result,
    items,
    protection::{actions::Restore, rules::Treatment},
    tasks::{Action, ActionKind, ActionRequest, Outcome, Step},
};

type Applied = Result<(TenantTx, Outcome)>;

pub async fn apply(step: &Step, action: ItemAction) -> Applied {
    let id = entities::find(&step.db, step.item.entity).await?.id;
    if items::optional(&step.db, id).await?.is_none() {
        return step
            .ends(Outcome::Failed("It is in no drive or chat. For an attachment, act on its email.".into()))
            .await;
    }
    moves::take(&step.node, &step.db, &step.actor, id, action, None).await.map(|taken| (taken.tx, taken.outcome))
}

pub async fn treat(step: &Step, treatment: Treatment) -> Applied {
    match ItemAction::meant_by(treatment, entities::find(&step.db, step.item.entity).await?.entity_type) {
        Some(action) => apply(step, action).await,
        None => step.ends(Outcome::Skipped("That is no action on a message.".into())).await,
    }
}

macro_rules! task {
    ($name:ident, $label:literal, $entity_type:literal) => {
        #[derive(Serialize, Deserialize)]
        struct $name {}

        inventory::submit!(ActionKind::of::<$name>());

        impl Action for $name {
            const ID: &'static str = Treatment::$name.as_str();
            const LABEL: &'static str = $label;
            const PERMISSION: Permission = Permission::Quarantine;
            const ENTITY_TYPES: &'static [&'static str] = &[$entity_type];
            const USES_NETWORK: bool = true;

            fn undo(&self) -> Option<ActionRequest> {
                ItemAction::$name.hold().map(|_| ActionRequest::of(&Restore { reopens_event: true }))
            }

            async fn apply(&self, step: &Step) -> Applied {
                treat(step, Treatment::$name).await
            }
        }
    };
}

task!(RemovePublicLink, "Remove public links", "file");
task!(RemoveOutsiders, "Remove outside access", "file");
task!(Vault, "Move to the vault", "file");
task!(Tombstone, "Replace by a notice", "message");
