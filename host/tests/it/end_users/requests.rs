use postern_store::sql;
use serde_json::{Value, json};

use super::scene::{DANA, LEE, Scene, act, held, phishing};
use crate::support::{Client, Database, Reply, TestApp};

async fn queue(analyst: &Client, state: &str) -> Vec<Value> {
    analyst.get(&format!("/restore-requests?state={state}")).await.ok()["requests"].as_array().unwrap().clone()
}

async fn answer(analyst: &Client, action: &str, request: &Value, reason: &str) -> Reply {
    analyst
        .post(&format!("/restore-requests/{}/{action}", request["id"].as_str().unwrap()), json!({ "reason": reason }))
        .await
}

on_both_databases! {
    async fn a_request_is_declined_made_again_and_released(app: TestApp) {
        let scene = Scene::new(app).await;
        scene.set(json!({ "sla_seconds": 7200, "notify": ["soc@acme.example"] })).await;
        let email = scene.receive(&[DANA, LEE], phishing("Mailbox full"), "phishing").await;
        let (dana, analyst) = (scene.sign_in(DANA).await, scene.app.member(&scene.app.acme, "analyst").await);
        let message = held(&dana).await.remove(0);

        act(&dana, "request", &message, &"x".repeat(1001)).await.refused(422, "too_long");
        assert_eq!(scene.mail_after(act(&dana, "request", &message, "I expect this")).await[0].to, ["soc@acme.example"]);
        assert!(scene.mail_after(act(&dana, "request", &message, "A double click")).await.is_empty());
        let [first] = &queue(&analyst, "requested").await[..] else { panic!("not one request") };
        assert_eq!((&first["requester"], &first["commentary"]), (&json!(DANA), &json!("I expect this")));
        let profile = analyst.get(&format!("/entity/email/{email}")).await.ok();
        assert_eq!([&profile["restoration_request_dt"], &profile["restore_commentary"]], [&first["requested_at"], &first["commentary"]]);
        assert!(profile["quarantined_at"].as_str().unwrap().ends_with('Z'));
        assert!(analyst.get("/notifications").await.text.contains(&format!("Restore request from {DANA}")));
        let seconds = |name: &str| first[name].as_str().unwrap().parse::<jiff::Timestamp>().unwrap().as_second();
        assert_eq!(seconds("due_at") - seconds("requested_at"), 7200);
        assert!(queue(&scene.app.globex, "requested").await.is_empty());
        answer(&scene.app.globex, "release", first, "").await.refused(404, "not_found");
        answer(&dana, "release", first, "").await.refused(401, "unauthenticated");

        answer(&analyst, "decline", first, " ").await.refused(422, "invalid_reason");
        let [declined] = &scene.mail_after(answer(&analyst, "decline", first, "It is a <b>trick</b>")).await[..] else { panic!("not one mail") };
        assert!(declined.to == [DANA] && declined.html().contains("It is a &lt;b&gt;trick"), "{}", declined.html());
        assert!(scene.mail_after(answer(&analyst, "decline", first, "Again")).await.is_empty());
        assert_eq!(held(&dana).await[0]["decline_reason"], "It is a <b>trick</b>");
        answer(&analyst, "release", first, "").await.refused(409, "already_answered");

        scene.mail_after(act(&dana, "request", &message, "I rang them")).await;
        let second = queue(&analyst, "requested").await.remove(0);
        assert_eq!(second["earlier_decline_reason"], "It is a <b>trick</b>");
        assert_eq!(held(&dana).await[0]["decline_reason"], Value::Null);
        assert!(scene.next_hop.received().is_empty());

        let [released] = &scene.mail_after(answer(&analyst, "release", &second, "")).await[..] else { panic!("not one mail") };
        assert!(released.to == [DANA] && released.subject().contains("released") && released.text().contains("Mailbox full"));
        assert!(scene.mail_after(answer(&analyst, "release", &second, "")).await.is_empty());
        assert_eq!(scene.next_hop.received().iter().map(|mail| mail.to.join(",")).collect::<Vec<_>>(), [DANA]);
        assert_eq!(queue(&analyst, "restored").await[0]["answered_by"], "analyst@acme.example");
        assert_eq!((queue(&analyst, "requested").await.len(), queue(&analyst, "declined").await.len()), (0, 1));
        act(&dana, "request", &message, "").await.refused(409, "not_held");
        assert!(analyst.get(&format!("/emails/{email}/timeline")).await.text.contains("I rang them"));
    }
}

#[tokio::test]
async fn requesters_hear_of_answers_that_are_given_outside_the_queue() {
    let scene = Scene::new(TestApp::start(Database::Sqlite).await).await;
    let (acme, email) = (&scene.app.acme, scene.receive(&[DANA, LEE], phishing("Mailbox full"), "phishing").await);
    for address in [DANA, LEE] {
        let visitor = scene.sign_in(address).await;
        act(&visitor, "request", &held(&visitor).await[0], "").await.ok();
    }
    let late = sql!(
        "UPDATE restore_requests SET due_at = requested_at - 1 WHERE tenant_id = $tenant AND requester = $1",
        DANA
    );
    acme.db.execute(late).await.unwrap();
    let counts = acme.get("/restore-requests").await.ok();
    assert_eq!((&counts["waiting"], &counts["overdue"]), (&json!(2), &json!(1)));

    let action = |name: &str| {
        let data = json!({ "name": name, "attributes": if name == "decline" { json!({ "reason": "No" }) } else { json!({}) } });
        acme.post(
            "/manual_actions",
            json!({ "entity_ids": [email], "entity_type": "email", "data": data, "release_to_all_recipients": true }),
        )
    };
    let task = action("decline").await.ok();
    scene.settled().await;
    assert_eq!(queue(acme, "declined").await.len(), 2);
    scene.mail_after(acme.post(&format!("/tasks/{}/undo", task["id"].as_str().unwrap()), json!({}))).await;
    let reopened = queue(acme, "requested").await;
    assert_eq!(reopened.len(), 2);

    // One request waits and one was declined, and both hear of the release.
    scene.mail_after(answer(acme, "decline", &reopened[0], "No")).await;
    let mut told: Vec<_> = scene.mail_after(action("restore")).await.iter().map(|mail| mail.to.join(",")).collect();
    told.sort();
    assert_eq!(told, [DANA, LEE]);
    assert!(queue(acme, "requested").await.is_empty());
}
