//! The events that are worth a notification in the portal. A campaign brings one a day, unless it turns graver.

use postern_store::{Id, TenantTx};

use super::{Event, EventType, State, find_in};
use crate::{
    access::roles::Permission,
    error::Result,
    notifications::{self, Notice},
};

const HIGH: i64 = 4;
const CRITICAL: i64 = 5;

/// What a policy has already dealt with is news only if it is critical.
pub(super) async fn consider(tx: &mut TenantTx, event: Id, severity: i64, state: State) -> Result<()> {
    if severity < if state.is_open() { HIGH } else { CRITICAL } {
        return Ok(());
    }
    let event = find_in(tx, event).await?;
    let (kind, permission, detail, path) = match event.event_type {
        EventType::Connection => ("connection", Permission::ReadApps, &event.summary, format!("apps/{}", event.app_id)),
        _ => ("event", Permission::ReadEvents, &event.party, format!("events/{}", event.id)),
    };
    let (key, title) = (format!("{severity} {}", event.campaign), titled(event.event_type, &event));
    let notice = Notice { kind, key: &key, permission, is_urgent: true, title: &title, detail, path: &path };
    notifications::post(tx, notice).await
}

pub(super) async fn reported(tx: &mut TenantTx, event: &Event) -> Result<()> {
    let (title, path) = (titled(EventType::ReportedPhishing, event), format!("events/{}", event.id));
    let notice = Notice {
        kind: "phishing_report",
        key: &event.campaign,
        permission: Permission::ManageEvents,
        is_urgent: false,
        title: &title,
        detail: &event.party,
        path: &path,
    };
    notifications::post(tx, notice).await
}

fn titled(event_type: EventType, event: &Event) -> String {
    if event.title.is_empty() { event_type.label().into() } else { format!("{}: {}", event_type.label(), event.title) }
}
