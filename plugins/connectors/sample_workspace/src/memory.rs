//! What the sample remembers: when it began, and what has been done to it.

use postern_plugin_sdk::{Hold, Result, StateOp, Value, host, json};

fn get(key: String) -> Result<Value> {
    Ok(host::state(&[StateOp::Get { key }])?.pop().unwrap_or_default())
}

fn set(key: String, value: Value) -> Result<()> {
    host::state(&[StateOp::Set { key, value }]).map(drop)
}

fn are_set(keys: impl Iterator<Item = String>) -> Result<Vec<bool>> {
    let batch: Vec<_> = keys.map(|key| StateOp::Get { key }).collect();
    Ok(host::state(&batch)?.iter().map(|value| !value.is_null()).collect())
}

/// Every time in the sample is counted back from this one, so reading it again adds nothing.
pub fn start() -> Result<i64> {
    if let Some(start) = get("start".into())?.as_i64() {
        return Ok(start);
    }
    let now = host::now()?;
    set("start".into(), json!(now)).map(|()| now)
}

pub fn hold_on(item: &str) -> Result<Option<Hold>> {
    Ok(serde_json::from_value(get(format!("hold/{item}"))?)?)
}

pub fn set_hold(item: &str, hold: Option<Hold>) -> Result<()> {
    set(format!("hold/{item}"), json!(hold))
}

pub fn revoke(file: &str, permission: &str) -> Result<()> {
    set(format!("revoked/{file}/{permission}"), json!(true))
}

pub fn are_revoked<'a>(file: &str, permissions: impl Iterator<Item = &'a str>) -> Result<Vec<bool>> {
    are_set(permissions.map(|permission| format!("revoked/{file}/{permission}")))
}

pub fn sign_out(user: &str) -> Result<()> {
    set(format!("signed_out/{user}"), json!(true))
}

pub fn count_signed_out(users: &[&str]) -> Result<usize> {
    Ok(are_set(users.iter().map(|user| format!("signed_out/{user}")))?.into_iter().filter(|&is_set| is_set).count())
}
