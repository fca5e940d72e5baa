//! Actions count only once they are read back, and a person's decision stands.

use serde_json::json;

use super::{CARDS, leaks, policy};
use crate::support::{
    drive::{collaborator, public_link},
    eicar,
};

with_a_drive! {
    async fn a_restored_file_is_caught_again_only_when_it_is_shared_more_widely(app, drive) {
        let (acme, robin) = (&app.acme, collaborator("robin@partner.example"));
        acme.post("/protection/policies", policy(leaks(), "quarantine")).await.ok();
        drive.add_file("cards.txt", CARDS, std::slice::from_ref(&robin));
        acme.catch_up().await;
        drive.hint("file", "cards.txt", false);
        let connection = acme.catch_up().await;
        let id = acme.item_id("cards.txt").await;
        assert_eq!(acme.table("file", &["name", "is_quarantine", "is_deleted"]).await, json!([["cards.txt", true, false]]));
        assert_eq!((drive.file("cards.txt"), acme.table("event", &["state"]).await), (json!(null), json!([["remediated"]])));
        assert_eq!(acme.delete(&format!("/connections/{}", connection["id"].as_str().unwrap())).await.status, 409);
        let hiding = json!({ "name": "Hiding", "hidden_apps": ["mirror"] });
        let operator = app.operator().await;
        operator.put("/operator/brands/default?disable_apps=true", hiding).await.refused(409, "holds_quarantined_mail");

        assert_eq!(acme.act_on(&id, "restore").await.ok()["is_changed"], true);
        assert_eq!(acme.act_on(&id, "restore").await.ok()["is_changed"], false);
        assert_eq!(drive.file("cards.txt-again")["content"]["bytes"]["text"], CARDS);
        drive.hint("file", "cards.txt-again", false);
        acme.post("/entity/rescan_sec", json!({ "entity_id": id })).await.ok();
        acme.catch_up().await;
        assert_eq!(acme.table("file", &["entity_id", "hold"]).await, json!([[id, null]]));

        drive.share("cards.txt-again", &[robin, public_link()]);
        acme.catch_up().await;
        assert_eq!(acme.profile_of(&id).await["hold"], "quarantine");
    }

    async fn a_file_that_its_owner_takes_back_is_judged_again(app, drive) {
        let acme = &app.acme;
        acme.post("/protection/policies", policy(leaks(), "vault")).await.ok();
        for _ in 0..2 {
            drive.add_file("cards.txt", CARDS, &[public_link()]);
            acme.catch_up().await;
            assert_eq!(drive.file("cards.txt")["folder_name"], "Vault");
            assert_eq!(acme.table("file", &["name", "is_vault", "exposure"]).await, json!([["cards.txt", true, "private"]]));
            assert_eq!(acme.profile_of(&acme.item_id("cards.txt").await).await["isVault"], true);
        }
    }

    async fn a_held_file_names_its_id_only_while_the_service_has_it(app, drive) {
        let acme = &app.acme;
        drive.add_file("plan.txt", "The plan.", &[]);
        acme.catch_up().await;
        let id = acme.item_id("plan.txt").await;
        for (action, expected) in [("vault", json!(["vault", "plan.txt"])), ("restore", json!([null, null])), ("quarantine", json!(["quarantine", null]))] {
            acme.act_on(&id, action).await.ok();
            let profile = acme.profile_of(&id).await;
            assert_eq!(json!([profile["hold"], profile["quarantined_into_id"]]), expected, "{action}");
        }
    }

    async fn what_the_service_only_claims_to_have_done_is_not_done(app, drive) {
        let acme = &app.acme;
        drive.add_file("cards.txt", CARDS, &[public_link()]);
        acme.catch_up().await;
        let id = acme.item_id("cards.txt").await;
        drive.world().ignores_actions = true;
        for (action, cause) in [("remove_public_link", "is still open to anyone"), ("quarantine", "is still in its place")] {
            let refusal = acme.act_on(&id, action).await;
            assert!(refusal.status == 409 && refusal.text.contains(cause), "{}", refusal.text);
        }
        assert_eq!(acme.table("file", &["name", "hold", "exposure"]).await, json!([["cards.txt", null, "public"]]));
        assert_eq!(acme.table("event", &["state"]).await, json!([["new"]]));

        drive.world().is_read_only = true;
        let connection = acme.catch_up().await;
        acme.post(&format!("/connections/{}/test", connection["id"].as_str().unwrap()), json!({})).await.ok();
        assert_eq!(acme.profile_of(&id).await["actions"], json!([]));
        assert!(acme.get("/apps/mirror").await.text.contains(r#""alert_only_rules":true"#));
        assert!(acme.act_on(&id, "quarantine").await.text.contains("cannot_act"));
    }

    async fn a_quarantined_file_that_turns_up_elsewhere_is_caught_again(app, drive) {
        let acme = &app.acme;
        acme.post("/protection/policies", policy(leaks(), "quarantine")).await.ok();
        for folder in ["finance", "elsewhere"] {
            drive.put_file("cards.txt", CARDS, &[]);
            drive.edit("cards.txt", "places", json!([folder]));
            acme.catch_up().await;
            assert_eq!((drive.file("cards.txt"), acme.table("file", &["hold"]).await), (json!(null), json!([["quarantine"]])));
        }
    }

    async fn the_vault_shelters_neither_a_new_link_nor_malware(app, drive) {
        let acme = &app.acme;
        let mut both = policy(json!([{ "type": "verdict", "any_of": ["malware"] }]), "quarantine");
        both["rules"].as_array_mut().unwrap().push(policy(leaks(), "remove_public_link")["rules"][0].take());
        drive.add_file("cards.txt", CARDS, &[public_link()]);
        acme.catch_up().await;
        acme.act_on(&acme.item_id("cards.txt").await, "vault").await.ok();
        acme.post("/protection/policies", both).await.ok();
        drive.share("cards.txt", &[public_link()]);
        acme.catch_up().await;
        assert_eq!(acme.table("file", &["hold", "exposure"]).await, json!([["vault", "private"]]));
        drive.edit("cards.txt", "content", json!({ "bytes": { "text": String::from_utf8(eicar()).unwrap() } }));
        drive.edit("cards.txt", "version", "2".into());
        acme.catch_up().await;
        assert_eq!(acme.table("file", &["hold", "verdict"]).await, json!([["quarantine", "malware"]]));
    }

    async fn an_unfinished_hold_serves_no_other_and_freezes_nothing(app, drive) {
        let acme = &app.acme;
        drive.add_file("notes.txt", "Nothing here.", &[]);
        let connection = acme.catch_up().await;
        let id = acme.item_id("notes.txt").await;
        drive.world().ignores_actions = true;
        acme.act_on(&id, "quarantine").await.refused(409, "action_failed");
        assert!(acme.act_on(&id, "vault").await.text.contains("Restore it first"));
        assert_eq!(acme.delete(&format!("/connections/{}", connection["id"].as_str().unwrap())).await.status, 409);
        drive.put_file("notes.txt", CARDS, &[]);
        drive.edit("notes.txt", "places", json!(["elsewhere"]));
        acme.catch_up().await;
        let profile = acme.profile_of(&id).await;
        assert_eq!((&profile["entity_security_result"], &profile["actions"]), (&json!("dlp"), &json!(["vault", "quarantine"])));
    }

    async fn inherited_access_is_named_and_the_rest_is_removed(app, drive) {
        let (acme, mut inherited) = (&app.acme, collaborator("auditor@partner.example"));
        inherited["inherited_from"] = "Finance".into();
        drive.add_file("plan.txt", "The plan.", &[inherited, collaborator("robin@partner.example"), collaborator("sam@acme.example")]);
        acme.catch_up().await;
        let id = acme.item_id("plan.txt").await;
        let refusal = acme.act_on(&id, "remove_outsiders").await.text;
        assert!(refusal.contains("auditor@partner.example comes from “Finance”"), "{refusal}");

        let rows = acme.get(&format!("/sql_queries/common/file_permissions?file_id={id}")).await.ok()["rows"].clone();
        let removable: Vec<_> = rows.as_array().unwrap().iter().map(|row| row["is_removable"].clone()).collect();
        assert_eq!(removable, [false, true, false]);
        let request = json!({ "action": "remove_permission", "permission_id": rows[1]["permission_id"] });
        acme.post(&format!("/items/{id}/actions"), request).await.ok();
        assert_eq!(acme.table("file", &["name", "shared_with"]).await, json!([["plan.txt", ["auditor@partner.example"]]]));
    }

    async fn a_tombstoned_message_keeps_its_text_for_those_who_may_read_it(app, drive) {
        let acme = &app.acme;
        drive.add_message("m1", CARDS);
        acme.catch_up().await;
        let id = acme.item_id("m1").await;
        let profile = acme.profile_of(&id).await;
        assert_eq!(["team_id", "channel_id", "conversation_id", "actor_id"].map(|field| &profile[field]), ["T1", "C1", "thread-1", "U1"]);
        assert_eq!(acme.table("event", &["title", "party"]).await, json!([["Message in deals", "dana@acme.example"]]));
        let request = json!({ "entity_ids": [id], "entity_type": "message", "data": { "name": "tombstone" } });
        let task = acme.post("/manual_actions", request).await.ok();
        acme.catch_up().await;
        drive.hint("message", "m1", false);
        acme.catch_up().await;
        assert_eq!(acme.table("message", &["from", "tombstoned", "verdict"]).await, json!([["dana@acme.example", true, "dlp"]]));
        assert_eq!(acme.get(&format!("/messages/{id}/text")).await.ok()["text"], CARDS);
        // An id may have these digits inside it.
        let shown = acme.profile_of(&id).await.to_string();
        assert!(!shown.split(|c: char| !c.is_alphanumeric()).any(|word| word.starts_with("4111")), "{shown}");

        acme.post(&format!("/tasks/{}/undo", task["id"].as_str().unwrap()), json!({})).await.ok();
        acme.catch_up().await;
        assert_eq!(drive.world().items["m1"]["message"]["text"], CARDS);
        assert_eq!(acme.table("message", &["tombstoned"]).await, json!([[false]]));
    }
}
