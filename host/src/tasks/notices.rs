//! Tells a task's owner that it has ended, unless they are likely to have watched it.

use std::time::Duration;

use postern_store::{TenantTx, Time};

use super::{Task, TaskState};
use crate::{
    access::roles::Permission,
    error::Result,
    notifications::{self, Notice},
};

const FEW_ITEMS: i64 = 10;
const A_MOMENT: Duration = Duration::from_secs(30);

pub(super) async fn ended(tx: &mut TenantTx, task: &Task) -> Result<()> {
    let is_notable = task.failed > 0 || task.total >= FEW_ITEMS || task.created_at + A_MOMENT < Time::now();
    // An export's report tells of itself.
    let is_told = is_notable && task.state != TaskState::Cancelled && !task.kind()?.on_rows;
    let Some(owner) = task.owner.as_ref().filter(|_| is_told) else { return Ok(()) };
    let failures = if task.failed > 0 { format!(", {} failed", task.failed) } else { String::new() };
    let (key, path) = (task.id.to_string(), format!("tasks/{}", task.id));
    let title = format!("Task finished: {}", task.action_label);
    let detail = format!("{}: {} of {} done{failures}.", task.label, task.done, task.total);
    let notice = Notice {
        kind: "task",
        key: &key,
        permission: Permission::ReadEntities,
        is_urgent: task.failed > 0,
        title: &title,
        detail: &detail,
        path: &path,
    };
    notifications::post_to(tx, owner, notice).await
}
