//! What the sample's analysts have done with its mail, so that their screens do not start empty.

use anyhow::Context;
use postern_store::{Id, TenantDb, sql};
use serde::Deserialize;

use crate::{
    access::{api_tokens, owner::Owner, roles::ANALYST},
    audit::Actor,
    embedded::Samples,
    error::Result,
    exceptions::{self, Draft, Source},
    node::Node,
    query::saved::{self, Author, Definition},
    scan::Verdict,
    schedules,
    tasks::{self, ActionRequest, Item, NewTask, tags::Tag},
    tenants::TenantContext,
};

const OWNER: &str = "Sample reports";

#[derive(Deserialize)]
struct Work {
    task: Tagging,
    queries: Vec<Definition>,
    exceptions: Vec<Exception>,
}

#[derive(Deserialize)]
struct Tagging {
    label: String,
    verdict: Verdict,
    tag: String,
}

#[derive(Deserialize)]
struct Exception {
    tool: String,
    #[serde(flatten)]
    draft: Draft,
}

/// The mail must have its verdicts.
pub async fn add(node: &Node, db: &TenantDb, tenant: &TenantContext) -> Result<()> {
    let file = Samples::get("work.toml").context("the sample has no work.toml")?;
    let work: Work = toml::from_slice(&file.data).context("the sample's work.toml")?;
    let actor = &Actor::system();

    let mut tx = db.begin().await?;
    for Exception { tool, draft } in &work.exceptions {
        exceptions::save(&mut tx, tenant, actor, tool, draft, Source::Typed).await?;
    }
    let Tagging { label, verdict, tag } = work.task;
    let text =
        "SELECT id FROM entities WHERE tenant_id = $tenant AND entity_type = 'email' AND verdict = $1 ORDER BY id";
    let items = tx.column::<Id>(sql!(text, verdict)).await?.into_iter().map(Item::entity).collect();
    let action = ActionRequest::of(&Tag { tags: vec![tag] });
    tasks::create(&mut tx, NewTask { action, actor, label, items, start_at: None }).await?;
    // A schedule needs an owner, and there may be no account yet. Nobody ever sees this token's secret.
    let token = api_tokens::issue(&mut tx, actor, OWNER, ANALYST).await?;
    tx.commit().await?;

    let owner = &Owner { id: token.id, name: OWNER.into(), is_token: true };
    let author = Author { node, tenant, actor, owner, permissions: ANALYST.permissions };
    for definition in work.queries {
        saved::create(db, &author, &definition.check(&author)?).await?;
    }
    for schedule in schedules::all(db).await? {
        schedules::run_now(node, db, actor, owner, schedule.query_id).await?;
    }
    Ok(())
}
