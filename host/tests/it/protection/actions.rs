use serde_json::json;

use super::{DANA, Inline, SAM, assert_has, phishing};
use crate::support::{Database, TestApp};

on_both_databases! {
    async fn a_release_reaches_those_it_names_and_stands(app: TestApp) {
        let acme = Inline::around(app).await;
        acme.add_policy("smtp_gateway", json!({})).await;
        let email = acme.submit(&[DANA, SAM], &phishing("Verify")).await;
        let restorable = async || acme.get(&format!("/entity/is_quarantine_restorable/{email}")).await.ok();
        let recipients = async || acme.relayed(&email).await.iter().map(|mail| mail.to.join(" ")).collect::<Vec<_>>();
        assert_eq!(restorable().await["is_restorable"], true);
        acme.start_action("restore", &email, json!({})).await.refused(422, "which_recipient");
        acme.start_action("restore", &email, json!({ "recipients": ["kim@acme.example"] })).await.refused(404, "not_found");

        let task = acme.act("restore", &email, json!({ "recipients": ["Sam@acme.example"] })).await;
        acme.scan_again(&email).await;
        assert_eq!(recipients().await, [SAM]);
        let copies = acme.copies_of(&email).await;
        assert_eq!([&copies[0]["state"], &copies[1]["state"]], ["quarantined", "restored"]);
        assert_has(&acme.email_profile(&email).await, json!({ "restore_copies": [copies[1]["copy_id"]], "restored_by": task["actor"] }));
        assert_eq!(acme.rows_where("restored_by", task["actor"].clone(), &["restored_at", "restore_copies"]).await.len(), 1);

        let outcomes = acme.outcomes_of(&acme.undo_task(&task).await).await;
        assert_eq!(outcomes, ["failed It cannot be recalled: it has been delivered, and no connector has found it in a mailbox."]);

        let request = json!({ "entity_ids": [email], "entity_type": "email", "data": { "name": "restore", "tags": ["checked"] }, "release_to_all_recipients": true });
        let task = acme.task_ended(acme.post("/manual_actions", request).await.ok()["id"].as_str().unwrap()).await;
        assert_has(&task, json!({ "done": 1, "skipped": 1 }));
        assert_eq!(recipients().await, [SAM, DANA]);
        assert_has(&restorable().await, json!({ "is_restorable": false, "reason": "It is not in quarantine." }));
        assert_eq!(acme.rows_where("tags", json!("checked"), &["subject"]).await.len(), 2);

        let mut timeline = acme.timeline_of(&email).await;
        timeline.retain(|action| ["email.received", "copy.quarantined", "copy.restored", "copy.relayed"].contains(&action.as_str()));
        let [received, held, released, relayed] = ["email.received", "copy.quarantined", "copy.restored", "copy.relayed"];
        assert_eq!(timeline, [received, held, held, released, relayed, released, relayed]);
    }

    async fn an_action_can_name_events_and_start_later(app: TestApp) {
        let acme = Inline::around(app).await;
        let email = acme.submit(&[DANA], &phishing("Monitored")).await;
        let event = acme.email_profile(&email).await["event_id"].clone();
        let mut request = json!({ "entity_ids": [], "entity_type": "email", "data": { "name": "dismiss", "sec_event_ids": [event] } });
        request["date_trigger"] = json!(postern_store::Time::now() + std::time::Duration::from_secs(3600));
        assert_eq!(acme.post("/manual_actions", request.clone()).await.ok()["state"], "waiting");
        assert_eq!(acme.email_profile(&email).await["event_state"], "new");

        request["date_trigger"] = json!(null);
        acme.task_ended(acme.post("/manual_actions", request).await.ok()["id"].as_str().unwrap()).await;
        assert_eq!(acme.email_profile(&email).await["event_state"], "dismissed");
    }

    async fn declining_and_dismissing_can_be_undone(app: TestApp) {
        let acme = Inline::around(app).await;
        let monitored = acme.submit(&[DANA], &phishing("Monitored")).await;
        let dismissal = acme.act("dismiss", &monitored, json!({})).await;
        assert_eq!(acme.email_profile(&monitored).await["event_state"], "dismissed");
        assert_eq!(acme.act("dismiss", &monitored, json!({})).await["skipped"], 1);
        acme.undo_task(&dismissal).await;
        assert_eq!(acme.email_profile(&monitored).await["event_state"], "new");

        acme.add_policy("smtp_gateway", json!({})).await;
        let email = acme.submit(&[DANA, SAM], &phishing("Held")).await;
        let ask = "UPDATE email_copies SET restore_state = 'requested' WHERE tenant_id = $tenant AND is_quarantine AND mailbox = $1";
        acme.db.execute(postern_store::sql!(ask, DANA)).await.unwrap();
        acme.start_action("decline", &email, json!({ "reason": " " })).await.refused(422, "invalid_reason");
        let decline = acme.act("decline", &email, json!({ "reason": "Это подделка" })).await;
        assert_has(&decline, json!({ "done": 1, "skipped": 1 }));
        assert_has(
            &acme.email_profile(&email).await,
            json!({ "is_restore_declined": true, "restore_decline_reason": "Это подделка", "declined_by": decline["actor"], "isQuarantine": true }),
        );
        assert_eq!(acme.rows_where("restore_decline_reason", json!("ЭТО ПОДДЕЛКА"), &["is_restore_declined"]).await.len(), 1);
        acme.undo_task(&decline).await;
        assert_has(&acme.copies_of(&email).await[0], json!({ "restore_state": "requested", "declined_at": null }));
    }
}

#[tokio::test]
async fn mail_that_the_next_hop_has_not_taken_can_still_be_held() {
    let acme = Inline::start().await;
    acme.next_hop.refuse("*", "451 4.3.0 later");
    let email = acme.submit(&[DANA], &phishing("Stuck")).await;
    let task = acme.act("quarantine", &email, json!({})).await;
    assert_eq!(acme.outcomes_of(&task).await, ["done"]);
    acme.next_hop.accept_all();
    assert!(acme.relayed(&email).await.is_empty());
    acme.undo_task(&task).await;
    assert_eq!(acme.relayed(&email).await.len(), 1);
}

#[tokio::test]
async fn imported_mail_can_be_read_but_not_recalled() {
    let app = TestApp::start(Database::Sqlite).await;
    let email = app.acme.add(phishing("Imported").replace("<p>", "<script>run()</script><p>")).await;
    let outcomes = app.acme.outcomes_of(&app.acme.act("quarantine", &email, json!({})).await).await;
    assert!(outcomes[0].starts_with("failed It cannot be recalled"), "{outcomes:?}");
    let mta = app.acme.get(&format!("/entity/mta_email/{email}")).await.ok();
    assert_has(&mta, json!({ "isQuarantine": false, "mta_mode": null, "is_inline_scanning": false }));
    for path in [format!("/mta/email_body/import/{email}"), format!("/entity/mta_email/{email}/message_body")] {
        let body = app.acme.get(&path).await.ok();
        let [text, html] = ["text", "html"].map(|part| body[part].as_str().unwrap());
        assert!(
            text.contains("Verify your account") && html.contains("Verify your account") && !html.contains("<script")
        );
    }
}
