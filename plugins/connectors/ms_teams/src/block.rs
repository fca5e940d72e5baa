//! An application can neither delete nor edit a message. It can mark it as breaking a policy, which hides it.

use postern_microsoft::{Call, ensure_may_act};
use postern_plugin_sdk::{ActInput, ActOutput, Action, Error, Fields, Hold, Result, Value, json};

use crate::messages;

pub const ROLES: &[&str] = &["Chat.UpdatePolicyViolation.All", "ChannelMessage.UpdatePolicyViolation.All"];

pub fn is_blocked(message: &Value) -> bool {
    let has = |field, flag| message.text(field).split(',').any(|one| one.trim().eq_ignore_ascii_case(flag));
    has("policyViolation/dlpAction", "blockAccess") && !has("policyViolation/userAction", "override")
}

pub fn act(ActInput { connection, action, .. }: ActInput) -> Result<ActOutput> {
    ensure_may_act(&connection)?;
    let mark = |provider_id: &str, violation: &Value| {
        messages::request(&connection, "PATCH", provider_id)?.json(&json!({ "policyViolation": violation }))?.read()?;
        Ok(ActOutput::at(provider_id))
    };
    match action {
        Action::PrepareHold { provider_id, .. } => {
            let message = messages::request(&connection, "GET", &provider_id)?.read()?;
            let before = message.optional("policyViolation/dlpAction").unwrap_or("none".into());
            Ok(ActOutput::receipt(json!({ "provider_id": provider_id, "violation": { "dlpAction": before } })))
        }
        Action::Hold { provider_id, .. } => {
            let tip = json!({ "generalText": Hold::NOTICE });
            mark(&provider_id, &json!({ "dlpAction": "blockAccess", "verdictDetails": "none", "policyTip": tip }))
        }
        Action::Restore { receipt, .. } => mark(&receipt.required("provider_id")?, &receipt["violation"]),
        _ => Err(Error::invalid("that is no action on a message")),
    }
}
