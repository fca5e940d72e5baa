//! Users, groups and what they do.

use serde_json::{Value, json};

fn user(id: &str, addresses: &[&str]) -> Value {
    json!({ "user": { "provider_id": id, "name": id, "addresses": addresses, "is_guest": id == "Robin" } })
}

fn group(members: &[&str]) -> Value {
    json!({ "group": { "provider_id": "g", "name": "Finance", "members": members } })
}

with_a_drive! {
    async fn the_directory_follows_the_service_and_keeps_what_an_admin_wrote(app, drive) {
        let acme = &app.acme;
        let own = json!({ "name": "Samuel Okoro", "email": "sam@acme.example", "aliases": ["okoro@acme.example"] });
        let sam = acme.post("/directory", own).await.ok()["id"].as_str().unwrap().to_owned();
        drive.report(group(&["Sam", "Lee", "Robin"]));
        drive.report(user("Sam", &["SAM@acme.example", "s@acme.example", "no address"]));
        drive.report(user("Lee", &["lee@acme.example"]));
        drive.report(user("Robin", &["robin@partner.example"]));
        acme.catch_up().await;
        assert_eq!(
            acme.table("user", &["name", "aliases", "groups"]).await,
            json!([["Dana", [], []], ["Lee", [], ["Finance"]], ["Samuel Okoro", ["okoro@acme.example", "s@acme.example"], ["Finance"]]])
        );
        assert_eq!(acme.get(&format!("/sql_queries/mirror/user_groups?entity_id={sam}")).await.ok()["rows"][0]["name"], "Finance");

        let listing = [json!({ "begin_listing": "user" }), user("Sam", &["sam@acme.example"]), json!({ "end_listing": "user" })];
        listing.into_iter().for_each(|change| drive.report(change));
        acme.catch_up().await;
        assert_eq!(acme.table("group", &["name", "members"]).await, json!([["Finance", ["Samuel Okoro"]]]));
        drive.report(group(&[]));
        acme.catch_up().await;
        let profile = acme.get(&format!("/entity/user/{sam}")).await.ok();
        assert_eq!((&profile["aliases"], &profile["groups"]), (&json!(["okoro@acme.example"]), &json!([])));

        acme.post(&format!("/app_accounts/{}/revoke_sessions", profile["accounts"][0]["id"].as_str().unwrap()), json!({})).await.ok();
        assert_eq!(drive.world().actions, [json!({ "revoke_sessions": { "provider_id": "Sam" } })]);
    }

    async fn a_list_of_some_people_does_not_close_their_domain_to_the_others(app, drive) {
        app.acme.post("/directory", json!({ "kind": "group", "name": "Finance", "email": "" })).await.ok();
        drive.report(user("Lee", &["lee@subsidiary.example"]));
        drive.report(group(&["Lee"]));
        app.acme.catch_up().await;
        assert_eq!(app.acme.table("group", &["member_count"]).await, json!([[0], [1]]), "a namesake is another group");
        let tenant = app.node.tenant(app.acme.id).await.unwrap();
        assert_eq!(tenant.directory.name_of("lee@subsidiary.example"), Some("Lee"));
        assert!(!tenant.directory.knows_domain("subsidiary.example"));
    }

    async fn activity_is_stored_once(app, drive) {
        let dana = json!({ "email": "Dana@acme.example" });
        for count in [1, 4] {
            drive.report(json!({ "sign_in": {
                "provider_id": "s1", "at": 1_700_000_000_000i64, "user": dana, "is_success": true, "count": count,
                "ip_address": "[2001:DB8::0:1]:443", "city": "Leeds", "country": "gb",
            } }));
            drive.report(json!({ "grant": { "provider_id": "g1", "client_id": "c", "app_name": "Notes", "user": dana, "scopes": ["a", "b"] } }));
        }
        drive.report(json!({ "removed": { "kind": "grant", "provider_id": "g1" } }));
        app.acme.catch_up().await;
        let logins = app.acme.table("login", &["user", "ip_address", "country", "count"]).await;
        assert_eq!(logins, json!([["dana@acme.example", "2001:db8::1", "GB", 4]]));
        assert_eq!(app.acme.table("oauth_grant", &["app_name", "scopes", "is_revoked"]).await, json!([["Notes", "a b", true]]));
        assert_eq!(app.globex.table("login", &["user"]).await, json!([]));
    }
}

#[tokio::test]
async fn a_group_has_a_profile_with_its_members_and_a_user_is_no_group() {
    let app = crate::support::TestApp::start(crate::support::Database::Sqlite).await;
    let dana =
        app.acme.post("/directory", json!({ "name": "Dana", "email": "dana@acme.example" })).await.ok()["id"].take();
    let sales = json!({ "kind": "group", "name": "Sales", "email": "sales@acme.example", "members": [dana] });
    let sales = app.acme.post("/directory", sales).await.ok()["id"].take();
    for route in ["/entity/group/", "/sql_queries/box2/entity/group?entity_id="] {
        let profile = app.acme.get(&format!("{route}{}", sales.as_str().unwrap())).await.ok();
        assert_eq!(
            json!([profile["name"], profile["member_count"], profile["members"][0]["entityId"]]),
            json!(["Sales", 1, dana])
        );
    }
    let path = format!("/sql_queries/box2/entity/group?entity_id={}", dana.as_str().unwrap());
    app.acme.get(&path).await.refused(404, "not_found");
}
