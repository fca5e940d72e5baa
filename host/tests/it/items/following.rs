//! One entity through changes of content, sharing and place.

use serde_json::json;

use super::{CARDS, leaks, policy};
use crate::support::drive::{collaborator, public_link};

with_a_drive! {
    async fn an_old_file_is_left_alone_until_it_gains_a_public_link(app, drive) {
        let acme = &app.acme;
        let both = json!([{ "type": "verdict", "any_of": ["dlp"] }, { "type": "exposure", "any_of": ["public"] }]);
        acme.post("/protection/policies", policy(both, "remove_public_link")).await.ok();
        drive.put_file("cards.txt", CARDS, &[]);
        drive.put_file("always-open.txt", CARDS, &[public_link()]);
        ["cards.txt", "always-open.txt"].iter().for_each(|name| drive.hint("file", name, true));
        acme.catch_up().await;
        assert_eq!(acme.table("event", &["title", "event_type", "state"]).await, json!([["always-open.txt", "dlp", "new"]]));
        assert_eq!(drive.world().actions.len(), 0);

        drive.share("cards.txt", &[public_link()]);
        acme.catch_up().await;
        let id = acme.item_id("cards.txt").await;
        assert_eq!(acme.table("event", &["title", "state"]).await[1], json!(["cards.txt", "remediated"]));
        assert_eq!((drive.file("cards.txt")["permissions"].as_array().unwrap().len(), drive.world().downloads), (1, 2));
        let (profile, history) = (acme.profile_of(&id).await, acme.get(&format!("/items/{id}/history")).await.ok());
        assert_eq!((&profile["exposure"], &profile["actions"]), (&json!("private"), &json!(["vault", "quarantine"])));
        let actions: Vec<_> = history["rows"].as_array().unwrap().iter().map(|entry| entry["action"].as_str().unwrap()).collect();
        for expected in ["item.exposure_changed", "item.judged", "event.raised", "item.unshared"] {
            assert!(actions.contains(&expected), "{actions:?}");
        }
        let shown = json!([profile, history, acme.scan_details(&id).await, acme.get("/audit").await.ok()]).to_string();
        assert!(!shown.replace(' ', "").contains("4111111111111111") && !shown.contains("open-sesame"), "{shown}");

        // The policy reaches what was open all along only on request.
        let policies = acme.get("/protection/policies").await.ok();
        let stored = &policies["apps"][1]["policies"][0];
        acme.post(&format!("/protection/policies/{}/apply", stored["id"].as_str().unwrap()), json!({ "days": 1 })).await.ok();
        acme.catch_up().await;
        assert_eq!(acme.table("file", &["name", "exposure"]).await, json!([["always-open.txt", "private"], ["cards.txt", "private"]]));
    }

    async fn new_content_is_the_same_entity_and_no_rescan(app, drive) {
        let acme = &app.acme;
        drive.add_file("notes.txt", "Nothing here.", &[collaborator("robin@partner.example")]);
        acme.catch_up().await;
        let id = acme.item_id("notes.txt").await;
        let label = async || acme.get(&format!("/apps/sec_entities?entity_id={id}")).await.ok()["tools"][0]["verdict_label"].clone();

        drive.add_file("notes.txt", CARDS, &[collaborator("robin@partner.example")]);
        acme.catch_up().await;
        assert_eq!((label().await, acme.table("event", &["state"]).await), (json!("Data leak"), json!([["new"]])));
        assert_eq!(acme.get(&format!("/sec_match_file/file/{id}?confirm=true")).await.text, CARDS);
        acme.post("/entity/rescan_sec", json!({ "entity_id": id })).await.ok();
        acme.catch_up().await;
        assert_eq!(label().await, "Data leak (Re-evaluated)");

        drive.edit("notes.txt", "version", "huge".into());
        drive.edit("notes.txt", "content", "too_large".into());
        acme.catch_up().await;
        let profile = acme.profile_of(&id).await;
        assert_eq!((&profile["entity_security_result"], &profile["sha1"]), (&json!("not_scanned"), &json!(null)));
        assert_eq!(acme.get(&format!("/sec_match_file/file/{id}?confirm=true")).await.status, 409);

        drive.world().items.clear();
        drive.hint("file", "notes.txt", false);
        acme.catch_up().await;
        assert_eq!(acme.table("file", &["name", "is_deleted", "exposure"]).await, json!([["notes.txt", true, "private"]]));
        assert_eq!(acme.table("event", &["state"]).await, json!([["remediated"]]));
    }

    async fn sharing_a_folder_reaches_its_files_and_permissions_are_paged(app, drive) {
        let acme = &app.acme;
        let colleagues: Vec<_> = (0..24).map(|at| collaborator(&format!("c{at}@acme.example"))).collect();
        drive.add_file("plan.txt", "The plan.", &colleagues);
        let event = |id: &str, at: i64| json!({ "file_event": { "provider_id": id, "file": "plan.txt", "at": at, "user": { "name": "Dana" }, "event_type": id, "ip_address": "192.0.2.7" } });
        [event("opened", 1000), event("shared", 2000), event("opened", 1000)].into_iter().for_each(|one| drive.report(one));
        acme.catch_up().await;
        drive.put_file("plan.txt", "The plan.", &[colleagues, vec![public_link()]].concat());
        drive.report(json!({ "stale_in": { "place": "finance" } }));
        acme.catch_up().await;

        let id = acme.item_id("plan.txt").await;
        assert_eq!(acme.profile_of(&id).await["exposure_counts"], json!({ "public": 1, "external": 0, "internal": 24 }));
        let page = async |number| acme.get(&format!("/sql_queries/mirror/file_permissions?file_id={id}&page={number}")).await.ok();
        let (first, second) = (page(0).await, page(1).await);
        assert_eq!((&first["total_rows"], &first["rows"][0]["exposure"]), (&json!(26), &json!("public")));
        assert_eq!((&first["rows"][1]["canView"], first["rows"][1].get("undeclared")), (&json!(true), None));
        assert_eq!((second["rows"].as_array().unwrap().len(), first.to_string().contains("open-sesame")), (6, false));
        let events = acme.get(&format!("/sql_queries/mirror/file_events?file_id={id}")).await.ok();
        assert_eq!((&events["total_rows"], &events["rows"][0]["eventType"], &events["rows"][0]["user"]["fullName"]), (&json!(2), &json!("shared"), &json!("Dana")));
        for route in [format!("file_events?file_id={id}"), "ip_events?ip=192.0.2.7".into()] {
            let last = acme.get(&format!("/sql_queries/mirror/{route}&size=1&page=1")).await.ok();
            assert_eq!(json!([last["total_rows"], last["rows"][0]["eventType"], last["rows"][1]]), json!([2, "opened", null]));
        }
        let profile = acme.profile_of(&id).await;
        assert_eq!([&profile["is_public"], &profile["isExternal"], &profile["isVault"]], [true, true, false]);
        assert_eq!(acme.get("/sql_queries/mirror/ip_events?ip_address=192.0.2.7").await.ok()["rows"][0]["file_id"], id);
        assert_eq!(acme.get("/apps/statistics").await.ok()["apps"]["mirror"]["exposures"], json!({ "public": 1 }));
        assert_eq!(acme.get(&format!("/entities/{id}/particulars")).await.ok()["apps"]["mirror"]["stars"], 3);

        let link = acme.post(&format!("/entity/file/{id}/link"), json!({})).await.ok();
        let shared = app.visitor.get(&format!("/{}", link["link"].as_str().unwrap())).await.ok();
        assert_eq!((&shared["entity"]["title"], shared.to_string().contains("dana@")), (&json!("plan.txt"), false));
    }

    async fn a_file_lists_its_newest_hundred_events(app, drive) {
        let acme = &app.acme;
        drive.add_file("plan.txt", "The plan.", &[]);
        for at in 1..=101 {
            let name = format!("edit{at}");
            drive.report(json!({ "file_event": { "provider_id": name, "file": "plan.txt", "at": at * 1000, "user": { "name": "Dana" }, "event_type": name } }));
        }
        acme.catch_up().await;
        let id = acme.item_id("plan.txt").await;
        let events = acme.get(&format!("/sql_queries/mirror/file_events?file_id={id}")).await.ok();
        let rows = events["rows"].as_array().unwrap();
        assert_eq!(json!([events["total_rows"], rows.len(), rows[0]["eventType"]]), json!([101, 100, "edit101"]));
    }

    async fn a_label_can_raise_an_event_for_harmless_content(app, drive) {
        let acme = &app.acme;
        let conditions = json!([{ "type": "label", "any_of": ["CONFIDENTIAL"] }, { "type": "exposure", "any_of": ["external", "public"] }]);
        let mut monitored = policy(conditions, "remove_outsiders");
        monitored["mode"] = "monitor".into();
        acme.post("/protection/policies", monitored).await.ok();
        drive.add_file("merger.txt", "Soon.", &[collaborator("robin@partner.example")]);
        acme.catch_up().await;
        assert_eq!(acme.table("event", &["event_type"]).await, json!([]));
        drive.edit("merger.txt", "labels", json!(["Confidential"]));
        acme.catch_up().await;
        assert_eq!(acme.table("event", &["event_type", "state"]).await, json!([["exposure", "new"]]));
        assert_eq!(acme.table("file", &["name", "labels", "shared_with"]).await, json!([["merger.txt", ["Confidential"], ["robin@partner.example"]]]));
        assert_eq!(drive.world().actions.len(), 0);

        let mut for_mail = policy(leaks(), "vault");
        for_mail["app_id"] = "smtp_gateway".into();
        assert!(acme.post("/protection/policies", for_mail).await.text.contains("action_not_offered"));
    }
}
