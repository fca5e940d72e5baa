use std::time::Duration;

use postern::{
    access::{
        permissions::describe,
        roles::{ANALYST, Permission},
    },
    jobs::Runner,
};
use postern_store::{Time, sql};
use serde_json::{Value, json};

use super::{each, text};
use crate::support::{Client, Database, PASSWORD, TestApp, checkout, eventually, mail};

const BEYOND: &str = "beyond_own_permissions";
const HOUR: Duration = Duration::from_secs(3600);

fn form(name: &str, permissions: &[&str]) -> Value {
    json!({ "role_name": name, "permissions": permissions })
}

/// The path of the row of `list` whose `field` begins with `start`.
async fn path_of(admin: &Client, (route, list): (&str, &str), field: &str, start: &str) -> String {
    let answer = admin.get(route).await.ok();
    let row = answer[list].as_array().unwrap().iter().find(|row| text(&row[field]).starts_with(start)).unwrap();
    format!("/{list}/{}", text(&row["id"]))
}

#[test]
fn the_documented_table_is_the_codes() {
    let document = std::fs::read_to_string(checkout().join("docs/access.md")).unwrap();
    let section = document.split("\n## ").find(|section| section.starts_with("Permissions")).unwrap();
    let mut documented: Vec<_> = section.lines().filter(|line| line.starts_with("| `")).collect();
    let mut expected = Vec::new();
    for &permission in Permission::ALL {
        let info = describe(permission);
        let needs = Vec::from_iter(info.needs.iter().map(|needed| format!("`{needed}`"))).join(", ");
        let analyst = if ANALYST.permissions.contains(&permission) { "yes" } else { "no" };
        expected
            .push(format!("| `{permission}` | {} | {needs} | {analyst} |", info.description).replace("|  |", "| |"));
        // The shell and the route walk follow `needs` one step only.
        assert!(info.needs.iter().flat_map(|&needed| describe(needed).needs).all(|one| info.needs.contains(one)));
    }
    documented.sort();
    expected.sort();
    assert_eq!(documented, expected);
}

on_both_databases! {
    async fn nobody_grants_changes_or_takes_more_than_they_hold(app: TestApp) {
        let acme = &app.acme;
        acme.post("/roles", form("Reader", &["content.read"])).await.refused(422, "incomplete_permissions");
        acme.post("/roles", form("ADMIN", &[])).await.refused(409, "role_exists");
        acme.put("/roles/analyst", form("Other", &[])).await.refused(409, "built_in_role");
        let own = ["entities.read", "members.manage", "tokens.manage"];
        let (desk, reader) = (app.role("Désk", &own).await, app.role("Reader", &["entities.read", "content.read"]).await);
        acme.post("/roles", form("DÉSK", &[])).await.refused(409, "role_exists");
        app.globex.post("/invitations", json!({ "email": "a@globex.example", "role_id": desk })).await.refused(422, "unknown_role");

        let (helper, senior) = (app.member_named("helper", &desk).await, app.member_named("senior", &reader).await);
        let access = &helper.get("/auth/session").await.ok()["tenants"][0];
        assert_eq!((&access["role_name"], &access["permissions"]), (&json!("Désk"), &json!(own)));
        let members = ("/members", "members");
        let (helper_path, senior_path) = (path_of(acme, members, "email", "helper").await, path_of(acme, members, "email", "senior").await);
        let admins_invitation = path_of(acme, ("/members", "invitations"), "email", "first").await;
        let admins_token = path_of(acme, ("/tokens", "tokens"), "name", "First").await;
        let (desk_path, reader_path) = (format!("/roles/{desk}"), format!("/roles/{reader}"));
        for refused in [
            helper.post("/roles", form("More", &["audit.read"])).await,
            helper.put(&desk_path, form("Désk", &["members.manage", "audit.read"])).await,
            helper.put(&reader_path, form("Reader", &[])).await,
            helper.delete(&reader_path).await,
            helper.put(&helper_path, json!({ "role_id": reader })).await,
            helper.put(&senior_path, json!({ "role_id": "end_user" })).await,
            helper.delete(&senior_path).await,
            helper.post("/invitations", json!({ "email": "new@acme.example", "role_id": "analyst" })).await,
            helper.post("/invitations", json!({ "email": "First@acme.example", "role_id": "end_user" })).await,
            helper.delete(&admins_invitation).await,
            helper.post("/tokens", json!({ "name": "All", "role_id": "admin" })).await,
            helper.post("/tokens", json!({ "name": "Log", "role_id": "admin", "scopes": ["audit.read"] })).await,
            helper.delete(&admins_token).await,
        ] {
            refused.refused(403, BEYOND);
        }

        // The link would open that address's held mail.
        let invitation = json!({ "email": "chief@acme.example", "role_id": "end_user" });
        helper.post("/invitations", invitation.clone()).await.refused(409, "must_be_mailed");
        let _relay = app.relay().await;
        assert_eq!(helper.post("/invitations", invitation).await.ok(), json!({ "setup_url": null, "is_mailed": true }));

        // An invitation lasts only as long as its inviter's permissions.
        let leaver = app.member_named("leaver", "admin").await;
        let invited = leaver.post("/invitations", json!({ "email": "private@home.example", "role_id": "admin" })).await.ok();
        app.member_named("stayer", "admin").await;
        acme.put(&path_of(acme, members, "email", "leaver").await, json!({ "role_id": desk })).await.ok();
        let acceptance = json!({ "token": text(&invited["setup_url"]).split_once('#').unwrap().1, "password": PASSWORD });
        app.visitor.post("/auth/invitation/accept", acceptance).await.refused(404, "invalid_invitation");
        assert_eq!(each(&acme.get("/members").await.ok()["invitations"], "email"), ["chief@acme.example", "first@acme.example"]);

        // A token follows its role down, and never up.
        let viewer = text(&helper.post("/roles", form("Viewer", &["entities.read"])).await.ok()["role_id"]).to_owned();
        let viewer_path = format!("/roles/{viewer}");
        let program = app.bearer(&helper.post("/tokens", json!({ "name": "Program", "role_id": viewer })).await);
        program.get("/tasks").await.ok();
        acme.put(&senior_path, json!({ "role_id": viewer })).await.ok();
        acme.put(&viewer_path, form("Viewer", &["audit.read"])).await.ok();
        senior.get("/audit").await.ok();
        for (client, path) in [(&senior, "/tasks"), (&program, "/tasks"), (&program, "/audit")] {
            client.get(path).await.refused(403, "forbidden");
        }

        let invited = acme.post("/invitations", json!({ "email": "new@acme.example", "role_id": viewer })).await.ok();
        let link = json!({ "token": text(&invited["setup_url"]).split_once('#').unwrap().1 });
        assert_eq!(app.visitor.post("/auth/invitation", link).await.ok()["role_name"], "Viewer");
        assert!(acme.delete(&viewer_path).await.refused(409, "role_in_use").contains("members: 1, invitations: 1, API tokens: 1"));
        acme.delete(&reader_path).await.ok();
        assert_eq!(each(&senior.get("/roles").await.ok()["roles"], "role_name"), ["Admin", "Analyst", "End user", "Désk", "Viewer"]);
    }
}

#[tokio::test]
async fn tokens_expire_and_what_acts_for_an_owner_follows_their_permissions() {
    let app = TestApp::start(Database::Sqlite).await.without_runner().await;
    let (acme, end) = (&app.acme, Time::now() + HOUR);
    let new = |scopes: &[&str], end: Option<Time>| json!({ "name": "Bot", "role_id": "admin", "scopes": scopes, "expires_at": end });
    acme.post("/tokens", new(&[], Some(Time(0)))).await.refused(422, "invalid_expiry");
    let beyond_role = json!({ "name": "Bot", "role_id": "analyst", "scopes": ["audit.read"] });
    acme.post("/tokens", beyond_role).await.refused(422, "invalid_scope");
    let scopes = ["entities.read", "entities.tag", "queries.manage", "queries.export", "tokens.manage"];
    let bot = app.bearer(&acme.post("/tokens", new(&scopes, Some(end))).await);
    bot.post("/tokens", new(&[], Some(end + HOUR))).await.refused(422, "invalid_expiry");
    bot.post("/tokens", new(&[], None)).await.ok();
    let tokens = acme.get("/tokens").await.ok()["tokens"].take();
    assert_eq!((&tokens[2]["expires_at"], &tokens[2]["last_used_at"]), (&json!(end), &Value::Null));
    assert!(tokens[1]["last_used_at"].is_string());

    let (email, role) = (acme.add(mail("Hello")).await, app.role("Tagger", &scopes[..3]).await);
    let (tagger, keeper) = (app.member_named("tagger", &role).await, app.member(acme, "analyst").await);
    let mut tasks = Vec::new();
    for (client, tag) in [(&bot, "a"), (&tagger, "b"), (&keeper, "c")] {
        let action = json!({ "entity_ids": [email], "entity_type": "email", "data": { "name": "tag", "tags": [tag] } });
        tasks.push(text(&client.post("/manual_actions", action).await.ok()["id"]).to_owned());
    }
    let query = json!({ "label": "All", "query_entity_type": "email" });
    let path = format!("/query/{}", text(&bot.post("/query", query.clone()).await.ok()["id"]));
    bot.put(&format!("{path}/schedule"), json!({ "frequency": "monthly", "week": 1, "day": 0, "time": "00:00" }))
        .await
        .ok();
    bot.post(&format!("{path}/schedule/run"), Value::Null).await.ok();
    assert!(tagger.put(&path, query).await.refused(403, "forbidden").contains("queries.export"));

    acme.db
        .execute(sql!("UPDATE api_tokens SET expires_at = 1 WHERE tenant_id = $tenant AND name = 'Bot'"))
        .await
        .unwrap();
    bot.get("/tasks").await.refused(401, "unauthenticated");
    acme.put(&format!("/roles/{role}"), form("Tagger", &["entities.read"])).await.ok();
    let runner = Runner::start(app.node.clone(), None);
    for (task, cause) in tasks.iter().zip(["no longer has access", "no longer has the permission entities.tag"]) {
        assert_eq!(acme.task_ended(task).await["failed"], 1);
        assert!(acme.get(&format!("/tasks/{task}/items")).await.text.contains(cause));
    }
    assert_eq!(acme.task_ended(&tasks[2]).await["done"], 1);
    let failure = async || acme.get("/reports").await.ok()["runs"][0]["error"].as_str().map(str::to_owned);
    assert!(eventually("the report has failed", failure).await.contains("no longer has access"));
    assert_eq!(each(&tagger.get("/notifications").await.ok()["notifications"], "title"), ["Task finished: Tag"]);
    runner.stop().await;
}
