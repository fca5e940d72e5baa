//! The connection test: what the two tokens' scopes, the admin's role and the plan allow.

use postern_plugin_sdk::{Ability, ConnectionReport, Error, Fields, Result};

use crate::{
    api::{Answer, Api, Token},
    logs,
};

const REQUIRED: [&str; 7] = [
    "channels:read",
    "channels:history",
    "groups:read",
    "groups:history",
    "files:read",
    "users:read",
    "users:read.email",
];

/// Each with the scope that it needs, whether the bot needs that too in order to restore, and what it does.
const ACTIONS: [(Ability, &str, bool, &str); 3] = [
    (Ability::Tombstone, "chat:write", true, "Messages cannot be removed"),
    (Ability::Quarantine, "files:write", true, "Files cannot be quarantined"),
    (Ability::RemoveLink, "files:write", false, "Public links cannot be removed"),
];

fn has(token: &Answer, scope: &str) -> bool {
    token.scopes.as_ref().is_none_or(|scopes| scopes.iter().any(|one| one == scope))
}

pub fn run(api: &Api) -> Result<ConnectionReport> {
    let (bot, admin) = (api.ask(Token::Bot, "auth.test", &[])?, api.ask(Token::Admin, "auth.test", &[])?);
    let missing: Vec<_> = REQUIRED.into_iter().filter(|scope| !has(&bot, scope)).collect();
    let mut report = ConnectionReport::default();
    if api.settings.flag("joins_channels") && !has(&bot, "channels:join") {
        report.warnings.push("The bot lacks the scope channels:join, so it reads only where it is invited.".into());
    }
    for (ability, scope, needs_bot, loss) in ACTIONS {
        match (has(&admin, scope), !needs_bot || has(&bot, scope)) {
            (true, true) => drop(report.actions.insert(ability)),
            (false, _) => report.warnings.push(format!("{loss}: the admin's token lacks the scope {scope}.")),
            (_, false) => report.warnings.push(format!("{loss}: the bot's token lacks the scope {scope}.")),
        }
    }

    let (bot, admin) = (bot.accepted()?, admin.accepted()?);
    if !missing.is_empty() {
        return Err(Error::needs_person(format!("the bot's token lacks these scopes: {}", missing.join(", "))));
    }
    if bot.text("team_id") != admin.text("team_id") {
        return Err(Error::needs_person("the two tokens belong to different workspaces"));
    }
    let user = api.call("users.info", &[("user", admin.text("user_id"))])?;
    if !user.flag("user/is_admin") && !user.flag("user/is_owner") && !report.actions.is_empty() {
        report.actions.clear();
        report.warnings.push(format!("Nothing can be removed: {} is no admin of the workspace.", admin.text("user")));
    }
    if admin.has("expires_in") {
        report.warnings.push(
            "The admin's token will expire, and the portal cannot renew it: use an app without token rotation.".into(),
        );
    }
    report.warnings.extend(missing_feeds(api)?);
    report.summary =
        format!("Connected to {} as {}, with {}'s token", bot.text("team"), bot.text("user"), admin.text("user"));
    Ok(report)
}

fn missing_feeds(api: &Api) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    for (what, token, method, size) in [
        ("User groups", Token::Bot, "usergroups.list", ("", "")),
        ("Sign-ins", Token::Admin, "team.accessLogs", ("limit", "1")),
        ("Installed apps", Token::Admin, "team.integrationLogs", ("count", "1")),
    ] {
        warnings.extend(
            api.ask(token, method, &[size])?.accepted().err().map(|why| format!("{what} are not read. {why}.")),
        );
    }
    if api.settings.flag("reads_audit_log") {
        warnings.extend(
            logs::audit::ask(api, &[("limit", "1")]).err().map(|why| format!("The audit log is not read: {why}.")),
        );
    }
    Ok(warnings)
}
