//! Chat messages, and clicks on rewritten links.

use super::{EntityTable, Field, Scope, field::grouped, scan};
use crate::{flags::Flags, safeguards::clicks::ClickOutcome};

inventory::submit!(EntityTable {
    id: "message",
    label: "Chat messages",
    order: 50,
    table: "chat_messages",
    has_entities: true,
    app: Some("entities.app_id"),
    profile: Some("messages"),
    usual_columns: &["received_at", "verdict", "from", "channel_name", "is_external"],
    usual_condition: Some("from"),
    fields: message_fields,
    ..EntityTable::PLAIN
});

inventory::submit!(EntityTable {
    id: "click",
    label: "Clicks",
    order: 60,
    table: "clicks",
    app: Some("clicks.app_id"),
    flag: Some(Flags::CLICK_QUERIES),
    usual_columns: &["clicked_at", "verdict", "recipient", "url", "outcome", "is_scanner"],
    usual_condition: Some("url"),
    fields: click_fields,
    ..EntityTable::PLAIN
});

fn message_fields(scope: &Scope) -> Vec<Field> {
    let column = |id: &str| format!("chat_messages.{id}");
    let flag = |id, label| Field::boolean(id, label, column(id));
    let general = vec![
        Field::text("from", "From", column("sender"), column("sender_fold")),
        Field::folded("body", "Text", column("text_fold")).content(),
        Field::text("channel_name", "Channel", column("channel_name"), column("channel_name_fold")),
        flag("is_external", "External"),
        flag("is_public", "Public"),
        flag("is_deleted", "Deleted"),
        flag("tombstoned", "Replaced by a notice"),
        Field::time("updated_at", "Edited", column("updated_at")).nullable(),
    ];
    let ids = [
        ("actor_id", "Sender's id"),
        ("team_id", "Team's id"),
        ("channel_id", "Channel's id"),
        ("conversation_id", "Conversation's id"),
    ];
    let ids = ids.map(|(id, label)| Field::ascii(id, label, column(id)).nullable());
    let family = scan::Family { table: "chat_messages", has_attachments: true };
    [general, scan::entity_fields(scope), grouped("In the chat app", ids.into()), family.fields(scope)].concat()
}

fn click_fields(_: &Scope) -> Vec<Field> {
    let email = |column| {
        format!("SELECT m.{column} FROM emails m WHERE m.tenant_id = clicks.tenant_id AND m.id = clicks.email_id")
    };
    vec![
        Field::time("clicked_at", "Clicked", "clicks.clicked_at"),
        Field::text("url", "URL", "clicks.url", "clicks.url_fold").width(360),
        Field::folded("host", "Host", "clicks.host"),
        Field::text("recipient", "Recipient", "clicks.recipient", "clicks.recipient_fold"),
        scan::verdict("verdict", "Verdict", "clicks.verdict"),
        Field::choice("outcome", "Outcome", "clicks.outcome", ClickOutcome::ALL),
        Field::boolean("is_blocked", "Blocked", "(clicks.outcome = 'blocked')"),
        Field::boolean("is_scanner", "By a link scanner", "clicks.is_scanner"),
        Field::ascii("ip_address", "IP address", "clicks.ip_address").nullable().width(150),
        Field::ascii("user_agent", "Browser", "clicks.user_agent").nullable(),
        Field::folded("source", "App", "clicks.app_id"),
        Field::id("email_id", "Email's id", "clicks.email_id").nullable(),
        Field::text("subject", "Email's subject", email("subject"), email("subject_fold")).nullable(),
        Field::text("from", "Email's sender", email("from_address"), email("from_address_fold")).nullable(),
    ]
}
