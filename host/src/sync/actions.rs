//! Quarantines, restores and junks one copy through its connector.

use std::sync::Arc;

use postern_plugin_sdk::{Ability, ActInput, ActOutput, Action, ErrorKind, Hold, Stream};
use postern_registry::Export;
use postern_store::{Id, Json, TenantDb, TenantTx, blobs, sql};
use serde_json::Value;

use crate::{
    error::{Error, Result},
    lease::{Lease, Leased},
    node::Node,
    plugins::{CallError, capabilities::Session},
    protection::CopyId,
};

static COPIES: Leased = Leased {
    noun: "copy",
    select: "SELECT id FROM email_copies WHERE tenant_id = $tenant AND email_id = $1 AND id = $2",
    update: "UPDATE email_copies SET busy_until = $3
             WHERE tenant_id = $tenant AND email_id = $1 AND id = $2 AND COALESCE(busy_until, 0) BETWEEN $4 AND $5",
};

/// Each text is a sentence for the analyst.
#[derive(PartialEq)]
pub enum Acted {
    Done,
    Gone(String),
    /// It may work later.
    NotNow(String),
    Refused(String),
}

impl Acted {
    pub fn failed(session: &Session, error: &CallError) -> Self {
        let (label, cause) = (&session.plugin.manifest().label, error.cause());
        let failure = format!("{label} could not do it: {}.", cause.trim_end_matches('.'));
        match error.kind() {
            Some(ErrorKind::Gone) => Self::Gone(format!("Its user has deleted or moved it: {cause}.")),
            Some(ErrorKind::Unreachable | ErrorKind::RetryLater | ErrorKind::Resync) | None => Self::NotNow(failure),
            Some(_) => Self::Refused(failure),
        }
    }
}

/// The sole right to act on one copy, across nodes, until it is dropped.
pub struct Hand {
    node: Arc<Node>,
    db: TenantDb,
    id: CopyId,
    _lease: Lease,
}

#[derive(postern_store::Row)]
struct Target {
    blob_sha256: String,
    connection_id: Id,
    provider_id: Option<String>,
    receipt: Option<Json<Value>>,
    definition: Json<Stream>,
}

impl Hand {
    /// Waits while another has it. Never call it inside a transaction.
    pub async fn take(node: &Arc<Node>, db: &TenantDb, id: CopyId) -> Result<Self> {
        let _lease = COPIES.take(db, (id.email, id.copy), node.limits.connector_deadline() * 2).await?;
        Ok(Self { node: node.clone(), db: db.clone(), id, _lease })
    }

    /// Stores the receipt before anything is removed.
    pub async fn quarantine(&self) -> Result<(TenantTx, Acted)> {
        let (target, mut session) = self.open().await?;
        let Some(provider_id) = target.provider_id.clone() else { return self.unlocated().await };
        let hold = Hold::Quarantine;
        let prepared =
            self.act(&mut session, &target, Action::PrepareHold { provider_id: provider_id.clone(), hold }).await;
        let receipt = match (prepared, &target.receipt) {
            (Ok(output), _) => output.receipt,
            // After a crash the item may be gone already, and then the receipt from before it still holds.
            (Err(_), Some(Json(earlier))) => earlier.clone(),
            (failure, None) => return self.conclude(session, failure).await,
        };
        let text = "UPDATE email_copies SET receipt = $3 WHERE tenant_id = $tenant AND email_id = $1 AND id = $2";
        self.db.execute(sql!(text, self.id.email, self.id.copy, Json(&receipt))).await?;
        let outcome = self.act(&mut session, &target, Action::Hold { provider_id, hold, receipt }).await;
        let (mut tx, acted) = self.conclude(session, outcome).await?;
        // Nothing was removed, so the receipt must not vouch later for a copy that its user has deleted since.
        if matches!(acted, Acted::Refused(_) | Acted::Gone(_)) && target.receipt.is_none() {
            tx.execute(sql!(text, self.id.email, self.id.copy, None::<String>)).await?;
        }
        Ok((tx, acted))
    }

    pub async fn restore(&self) -> Result<(TenantTx, Acted)> {
        let (target, mut session) = self.open().await?;
        let content = session.blobs.share(blobs::read(&self.db, &target.blob_sha256).await?);
        let receipt = target.receipt.clone().unwrap_or_default().0;
        let outcome = self.act(&mut session, &target, Action::Restore { receipt, content }).await;
        self.conclude(session, outcome).await
    }

    pub async fn junk(&self) -> Result<(TenantTx, Acted)> {
        let (target, mut session) = self.open().await?;
        let manifest = session.plugin.manifest();
        if !manifest.actions.contains(&Ability::Junk) {
            return Err(Error::conflict(
                "cannot_act",
                format!("{} cannot move mail to a junk folder.", manifest.label),
            ));
        }
        let Some(provider_id) = target.provider_id.clone() else { return self.unlocated().await };
        let outcome = self.act(&mut session, &target, Action::Junk { provider_id }).await;
        self.conclude(session, outcome).await
    }

    async fn open(&self) -> Result<(Target, Session)> {
        let statement = sql!(
            "SELECT c.connection_id, c.provider_id, c.receipt, COALESCE(c.blob_sha256, e.blob_sha256) AS blob_sha256, s.definition
             FROM email_copies c JOIN entities e ON e.tenant_id = c.tenant_id AND e.id = c.email_id
             JOIN streams s ON s.tenant_id = c.tenant_id AND s.connection_id = c.connection_id AND s.id = c.stream_id
             WHERE c.tenant_id = $tenant AND c.email_id = $1 AND c.id = $2",
            self.id.email,
            self.id.copy
        );
        let impossible = || Error::conflict("cannot_act", "No enabled connection can act on this copy.");
        let target: Target = self.db.optional(statement).await?.ok_or_else(impossible)?;
        let session = super::open_session(&self.node, &self.db, target.connection_id).await?.ok_or_else(impossible)?;
        Ok((target, session))
    }

    async fn unlocated(&self) -> Result<(TenantTx, Acted)> {
        Ok((self.db.begin().await?, Acted::NotNow("This copy can be acted on again after the next sync.".into())))
    }

    async fn act(&self, session: &mut Session, target: &Target, action: Action) -> Answer {
        let (connection, stream) = (session.connection.for_plugin(), target.definition.0.clone());
        let input = ActInput { connection, stream, target: Default::default(), action };
        self.node.sandbox.call(session, Export::Act, &input).await
    }

    /// Begins the transaction that records the answer. It locks the copy's email, so whoever has the hand next waits
    /// for its end.
    async fn conclude(&self, mut session: Session, answer: Answer) -> Result<(TenantTx, Acted)> {
        let mut tx = self.db.begin().await?;
        crate::protection::copies::lock_email(&mut tx, self.id.email).await?;
        let acted = match answer {
            Ok(output) => {
                let text =
                    "UPDATE email_copies SET provider_id = $3 WHERE tenant_id = $tenant AND email_id = $1 AND id = $2";
                tx.execute(sql!(text, self.id.email, self.id.copy, output.provider_id)).await?;
                Acted::Done
            }
            Err(error) => Acted::failed(&session, &error),
        };
        super::write_log(&mut tx, &mut session, None).await?;
        Ok((tx, acted))
    }
}

type Answer = std::result::Result<ActOutput, CallError>;
