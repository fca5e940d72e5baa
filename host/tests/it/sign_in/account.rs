use postern::{
    access::{accounts, resets},
    audit::Actor,
};
use postern_store::{Time, sql};
use serde_json::{Value, json};
use totp_rs::Totp;

use super::{FIRST, sign_in, token_of};
use crate::support::{Client, PASSWORD, Reply, TestApp};

const NEW_PASSWORD: &str = "a different password";

async fn reset(app: &TestApp, link: &str, code: &str) -> Reply {
    let form = json!({ "token": token_of(link), "password": NEW_PASSWORD, "code": code });
    app.visitor.post("/auth/reset/complete", form).await
}

async fn ask_for_reset(client: &Client, email: &str) -> Reply {
    client.post("/auth/reset", json!({ "email": email })).await
}

async fn printed_link(app: &TestApp, removes_totp: bool) -> String {
    let db = app.node.store.deployment();
    let account = accounts::find(&db, FIRST).await.unwrap().unwrap();
    resets::issue(&db, &Actor::system(), &account, removes_totp).await.unwrap()
}

fn code_in(authenticator: &Totp, seconds: u64) -> String {
    authenticator.generate(Time::now().0 as u64 / 1000 + seconds).to_string()
}

fn recovery_codes(answer: Value) -> Vec<String> {
    serde_json::from_value(answer["recovery_codes"].clone()).unwrap()
}

on_both_databases! {
    async fn a_mailed_link_sets_a_password_once_and_for_its_recipient_alone(app: TestApp) {
        let old_session = app.accept(&app.acme.setup_url).await;
        ask_for_reset(&app.visitor, FIRST).await.refused(409, "no_relay");
        let sink = app.relay().await;
        let other_host = app.visitor.with_header("host", "elsewhere.example");
        let (unknown, known) = (ask_for_reset(&other_host, "nobody@acme.example").await, ask_for_reset(&other_host, FIRST).await);
        assert_eq!((unknown.status, &unknown.text, known.status), (204, &known.text, 204));
        let link = sink.wait_for(|mail| mail.to == [FIRST]).await.links().remove(0);
        assert!(link.starts_with("http://127.0.0.1:8080/reset#"), "{link}");
        let stored: String = app.node.store.deployment().scalar(sql!("SELECT token_hash FROM password_resets")).await.unwrap();
        assert_ne!(stored, token_of(&link));
        let in_outbox: i64 = app.acme.db.scalar(sql!("SELECT COUNT(*) FROM outbox WHERE tenant_id = $tenant")).await.unwrap();
        assert_eq!(in_outbox, 0);

        let other_link = printed_link(&app, false).await;
        app.visitor.post("/auth/reset/inspect", json!({ "token": token_of(&link) })).await.ok();
        app.visitor.in_session(&reset(&app, &link, "").await).get("/tenant").await.ok();
        old_session.get("/tenant").await.refused(401, "unauthenticated");
        sign_in(&app.visitor, FIRST, PASSWORD, "").await.refused(401, "wrong_password");
        for spent in [&link, &other_link] {
            reset(&app, spent, "").await.refused(410, "link_spent");
        }
        let expired = printed_link(&app, false).await;
        app.node.store.deployment().execute(sql!("UPDATE password_resets SET expires_at = expires_at - 31 * 60000")).await.unwrap();
        reset(&app, &expired, "").await.refused(410, "link_spent");

        // The mail passes through Postern like any other, where an analyst can open it.
        for (earlier, route) in [(1, "/preview"), (2, "/sec_match_file/email")] {
            ask_for_reset(&app.visitor, FIRST).await.ok();
            let letter = sink.wait_for_count(earlier + 1).await.remove(earlier);
            let (link, id) = (letter.links().remove(0), app.acme.add(&letter.bytes).await);
            assert_eq!(app.acme.scanned(&id).await["verdict"], "clean");
            app.visitor.post("/auth/reset/inspect", json!({ "token": token_of(&link) })).await.ok();
            app.acme.get(&format!("{route}/{id}")).await.ok();
            reset(&app, &link, "").await.refused(410, "link_spent");
        }

        app.operator().await;
        ask_for_reset(&app.visitor, "op@host.example").await.ok();
        let letter = sink.wait_for(|mail| mail.to == ["op@host.example"]).await.text();
        assert!(letter.contains("account reset") && !letter.contains("/reset#"), "{letter}");
        for _ in 0..4 {
            ask_for_reset(&app.visitor, "nobody@acme.example").await.ok();
        }
        ask_for_reset(&app.visitor, "nobody@acme.example").await.refused(429, "throttled");

        // Inviting again sends a new link, and ends the old one.
        let invitation = json!({ "email": "sam@acme.example", "role_id": "analyst" });
        let first = app.acme.post("/invitations", invitation.clone()).await.ok();
        let second = app.acme.post("/invitations", invitation).await.ok();
        assert_eq!(second["is_mailed"], true);
        let link = second["setup_url"].as_str().unwrap();
        sink.wait_for(|mail| mail.to == ["sam@acme.example"] && mail.links().iter().any(|sent| sent == link)).await;
        let replaced = json!({ "token": token_of(first["setup_url"].as_str().unwrap()) });
        app.visitor.post("/auth/invitation", replaced).await.refused(404, "invalid_invitation");
        app.accept(link).await;
    }

    async fn two_step_sign_in_guards_every_way_to_a_session(app: TestApp) {
        let person = app.accept(&app.acme.setup_url).await;
        let elsewhere = app.visitor.in_session(&sign_in(&app.visitor, FIRST, PASSWORD, "").await);
        app.acme.put("/sign-in-settings/requirements", json!({ "requires_totp": true, "requires_sso": false })).await.ok();
        person.get("/tenant").await.refused(403, "totp_required");

        let (password, guess) = (json!({ "password": PASSWORD }), json!({ "password": "a guess" }));
        person.post("/auth/totp", guess.clone()).await.refused(422, "wrong_password");
        let enrolment = person.post("/auth/totp", password.clone()).await.ok();
        let authenticator = Totp::from_url(enrolment["otpauth_url"].as_str().unwrap()).unwrap();
        let sealed: Vec<u8> = app.node.store.deployment().scalar(sql!("SELECT secret FROM second_factors")).await.unwrap();
        assert!(!String::from_utf8_lossy(&sealed).contains(enrolment["secret"].as_str().unwrap()));
        person.post("/auth/totp/confirm", json!({ "code": "1" })).await.refused(422, "wrong_code");
        person.get("/tenant").await.refused(403, "totp_required");
        let first_code = code_in(&authenticator, 0);
        let spare = recovery_codes(person.post("/auth/totp/confirm", json!({ "code": first_code })).await.ok());
        person.get("/tenant").await.ok();
        elsewhere.get("/tenant").await.refused(401, "unauthenticated");
        person.post("/auth/totp", password.clone()).await.refused(409, "totp_enabled");

        sign_in(&app.visitor, FIRST, PASSWORD, "").await.refused(401, "code_required");
        sign_in(&app.visitor, FIRST, PASSWORD, &first_code).await.refused(401, "wrong_code");
        for code in [code_in(&authenticator, 30), spare[0].to_uppercase()] {
            sign_in(&app.visitor, FIRST, PASSWORD, &code).await.ok();
            sign_in(&app.visitor, FIRST, PASSWORD, &code).await.refused(401, "wrong_code");
        }
        assert_eq!(person.get("/auth/totp").await.ok()["recovery_codes_left"], 9);
        let renewed = recovery_codes(person.post("/auth/totp/recovery-codes", password).await.ok());
        sign_in(&app.visitor, FIRST, PASSWORD, &spare[1]).await.refused(401, "wrong_code");
        person.post("/auth/totp/disable", guess).await.refused(422, "wrong_password");

        let invited = app.globex.post("/invitations", json!({ "email": FIRST, "role_id": "analyst" })).await.ok();
        let accept = |code: &str| json!({ "token": token_of(invited["setup_url"].as_str().unwrap()), "password": PASSWORD, "code": code });
        app.visitor.post("/auth/invitation/accept", accept("")).await.refused(401, "code_required");
        app.visitor.post("/auth/invitation/accept", accept(&renewed[0])).await.ok();
        let link = printed_link(&app, false).await;
        reset(&app, &link, "").await.refused(401, "code_required");
        let person = app.visitor.in_session(&reset(&app, &link, &renewed[1]).await);

        // Neither the right password nor another address buys more guesses.
        for _ in 0..5 {
            sign_in(&app.visitor, FIRST, NEW_PASSWORD, "1").await.refused(401, "wrong_code");
        }
        let mut other_address = app.visitor.clone();
        other_address.peer = ([127, 0, 0, 2], 1).into();
        sign_in(&other_address, FIRST, NEW_PASSWORD, &renewed[2]).await.refused(429, "throttled");

        let link = printed_link(&app, true).await;
        assert_eq!(person.get("/auth/totp").await.ok()["is_enabled"], true);
        let rescued = app.visitor.in_session(&reset(&app, &link, "").await);
        assert_eq!(rescued.get("/auth/totp").await.ok(), json!({ "is_enabled": false, "recovery_codes_left": 0 }));
        let another = app.visitor.in_session(&sign_in(&app.visitor, FIRST, NEW_PASSWORD, "").await);
        another.post("/auth/sign-out-everywhere", json!({})).await.ok();
        rescued.get("/auth/session").await.refused(401, "unauthenticated");
    }
}
