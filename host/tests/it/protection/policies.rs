use postern::{
    audit::Actor,
    protection::{Mode, set_mode},
};
use serde_json::json;

use super::{DANA, Inline, SAM, assert_has, encrypted_zip, phishing, rule};
use crate::support::{TestApp, eicar, mail, mail_with_attachment};

const GATEWAY: &str = "smtp_gateway";

on_both_databases! {
    async fn the_default_holds_what_is_harmful_and_marks_what_is_doubtful(app: TestApp) {
        let acme = Inline::around(app).await;
        for verdict in ["spam", "suspicious"] {
            acme.block_word(verdict).await;
        }
        let monitored = acme.submit(&[DANA], &phishing("Before")).await;
        assert_eq!(acme.relayed(&monitored).await.len(), 1);
        assert_has(
            &acme.copies_of(&monitored).await[0],
            json!({ "mta_mode": "monitor", "policy_action": "quarantine", "is_quarantine": false }),
        );

        let mut tx = acme.db.begin().await.unwrap();
        set_mode(&mut tx, &Actor::system(), Mode::Protect).await.unwrap();
        tx.commit().await.unwrap();
        let clean = acme.pass(&mail("Lunch")).await.unwrap();
        assert!(clean.ends_with(&mail("Lunch")) && !clean.contains("X-Postern-Verdict"), "{clean}");
        for verdict in ["spam", "suspicious"] {
            let marked = acme.pass(&mail(verdict)).await.unwrap();
            assert!(marked.contains(&format!("X-Postern-Verdict: {verdict}\r\n")) && marked.ends_with(&mail(verdict)));
        }
        for (subject, message, held_for, rules) in [
            ("After", phishing("After"), "phishing", json!(["Quarantine phishing"])),
            ("Tool", mail_with_attachment("Tool", "a.com", &eicar()), "malware", json!(["Quarantine malware"])),
            ("Zipped spam", mail_with_attachment("Zipped spam", "a.zip", &encrypted_zip()), "not_scanned", json!(["Mark spam", "Not scanned"])),
        ] {
            assert_eq!(acme.pass(&message).await, None, "{subject}");
            let email = acme.email_titled(subject).await;
            assert_eq!(acme.copies_of(&email).await[0]["held_for"], held_for);
            assert_has(
                &acme.email_profile(&email).await,
                json!({ "isQuarantine": true, "quarantined_by": "system", "mta_mode": "protect", "is_inline_scanning": true, "matched_workflows": rules }),
            );
        }
        let held = acme.rows_where("is_quarantine", json!(true), &["subject", "held_for", "quarantined_by", "mta_mode"]).await;
        assert_eq!(held.len(), 3);
        assert_eq!(acme.rows_where("matched_workflows", json!("quarantine PHISHING"), &["subject"]).await.len(), 2);
    }

    async fn the_first_policy_that_fits_a_recipient_governs_their_copy(app: TestApp) {
        let acme = Inline::around(app).await;
        let add = async |entry| acme.post("/directory", entry).await.ok()["id"].clone();
        add(json!({ "name": "Dana", "email": DANA })).await;
        add(json!({ "name": "Sam", "email": SAM, "aliases": ["it@acme.example"] })).await;
        let kim = add(json!({ "name": "Kim", "email": "kim@acme.example" })).await;
        let desk = add(json!({ "kind": "group", "name": "Desk", "email": "", "members": [kim] })).await;
        let security = add(json!({ "kind": "group", "name": "Security", "email": "", "members": [desk] })).await;
        let everyone = acme.add_policy(GATEWAY, json!({})).await;
        let tag = [rule("Tag", &["phishing"], json!([{ "type": "subject_tag", "tag": "[Danger]" }]))];
        acme.add_policy(GATEWAY, json!({ "scope": { "groups": [security] }, "rules": tag })).await;
        acme.add_policy(GATEWAY, json!({ "scope": { "users": ["it@acme.example"] }, "mode": "monitor" })).await;
        acme.add_policy(GATEWAY, json!({ "scope": { "directions": ["outgoing", "internal"] }, "rules": [] })).await;

        let all = [DANA, "kim@acme.example", SAM];
        // A forged From must not make it internal mail.
        let email = acme.submit(&all, &phishing("Split").replace("service@paypa1.com", SAM)).await;
        let mut relayed: Vec<_> = acme.relayed(&email).await.iter().map(|mail| (mail.to.join(" "), mail.subject())).collect();
        relayed.sort();
        assert_eq!(relayed, [(all[1].to_owned(), "[Danger] Split".to_owned()), (SAM.into(), "Split".into())]);
        assert_eq!(acme.email_profile(&email).await["email_split"], true);
        assert_eq!(acme.get(&format!("/sql_queries/common/splitted_emails?email_id={email}")).await.ok()["total_rows"], 3);

        acme.put(&format!("/protection/policies/{everyone}/position"), json!({ "position": 0 })).await.ok();
        let email = acme.submit(&all, &phishing("Alike")).await;
        assert!(acme.relayed(&email).await.is_empty());
        assert_eq!(acme.get(&format!("/sql_queries/common/splitted_emails?email_id={email}")).await.ok()["total_rows"], 0);
        let split = acme.rows_where("email_split", json!(true), &["subject"]).await;
        assert!(split.len() == 3 && split.iter().all(|row| row["subject"] == "Split"), "{split:?}");
    }

    async fn a_preview_counts_what_protecting_would_have_done(app: TestApp) {
        let acme = Inline::around(app).await;
        acme.block_word("spam").await;
        let email = acme.submit(&[DANA, SAM], &phishing("Verify")).await;
        for message in [mail("spam"), mail("Lunch")] {
            acme.pass(&message).await.unwrap();
        }
        acme.relayed(&email).await;
        acme.scan(phishing("Imported")).await;
        let preview = async |changes| {
            let request = json!({ "policy": acme.draft(GATEWAY, changes).await, "days": 7 });
            acme.post("/protection/preview", request).await.ok()
        };
        let all = preview(json!({})).await;
        assert_has(&all, json!({ "counts": { "quarantine": 2, "header": 1, "deliver": 1 }, "applicable": 0 }));
        assert_has(&all["examples"][0], json!({ "subject": "Verify", "action": "quarantine", "rules": ["Quarantine phishing"] }));
        assert_eq!(preview(json!({ "scope": { "users": [SAM] } })).await["counts"], json!({ "quarantine": 1 }));
        assert_eq!(acme.email_profile(&email).await["isQuarantine"], false);
    }
}

#[tokio::test]
async fn a_rule_exempts_only_the_result_that_it_fits() {
    let acme = Inline::start().await;
    acme.block_word("spam").await;
    let from_partner =
        json!([{ "type": "verdict", "any_of": ["spam"] }, { "type": "sender", "any_of": ["Partner.example"] }]);
    let rules = json!([
        { "name": "Partner's spam", "conditions": from_partner, "actions": [{ "type": "deliver" }] },
        rule("Junk", &["spam"], json!([{ "type": "junk" }, { "type": "header", "name": "X-Why", "value": "bulk" }])),
        { "name": "Files", "conditions": [{ "type": "tool", "any_of": ["checkpoint2"] }], "actions": [{ "type": "quarantine" }] },
    ]);
    acme.add_policy(GATEWAY, json!({ "rules": rules })).await;
    assert!(!acme.pass(&mail("spam 1")).await.unwrap().contains("X-Spam-Flag"));
    let junked = acme.pass(&mail("spam 2").replace("partner.example", "other.example")).await.unwrap();
    assert!(junked.contains("X-Spam-Flag: YES\r\n") && junked.contains("X-Why: bulk\r\n"), "{junked}");
    assert_eq!(acme.pass(&mail_with_attachment("spam 3", "a.com", &eicar())).await, None);
}

#[tokio::test]
async fn a_notice_goes_to_each_user_and_once_to_the_others() {
    let acme = Inline::start().await;
    let relay = acme.app.relay().await;
    let notify = json!({ "type": "notify", "user": true, "addresses": ["soc@acme.example"] });
    acme.add_policy(
        GATEWAY,
        json!({ "rules": [rule("Stop", &["phishing"], json!([{ "type": "quarantine" }, notify]))] }),
    )
    .await;
    let email = acme.submit(&[DANA, SAM], &phishing("Verify")).await;
    relay.wait_for_count(3).await;
    acme.scan_again(&email).await;
    // A later notice shows that none is still to come for the first email.
    acme.submit(&[DANA], &phishing("Again")).await;
    let mut about_first: Vec<_> =
        relay.wait_for_count(5).await.into_iter().filter(|mail| mail.text().contains("Verify")).collect();
    about_first.sort_by_key(|mail| mail.to.clone());
    assert_eq!(about_first.iter().map(|mail| mail.to.join(" ")).collect::<Vec<_>>(), [DANA, SAM, "soc@acme.example"]);
    assert!(about_first[2].links().iter().any(|link| link.ends_with(&email)));
    assert!(!about_first[0].text().contains(SAM), "a user learns of no other recipient");
}

#[tokio::test]
async fn a_policy_that_makes_no_sense_is_refused_with_the_cause() {
    let acme = Inline::start().await;
    let with_action = |action| json!({ "rules": [rule("Mine", &["spam"], json!([action]))] });
    let to_everyone = json!([{ "name": "All", "actions": [{ "type": "notify", "user": true }] }]);
    for (changes, code, cause) in [
        (
            with_action(json!({ "type": "header", "name": "Subject", "value": "a" })),
            "invalid_rule",
            "“Mine”: A header's name",
        ),
        (with_action(json!({ "type": "header", "name": "X-A", "value": "a\r\nBcc: b" })), "invalid_name", "one line"),
        (with_action(json!({ "type": "notify", "addresses": ["nobody"] })), "invalid_email", "nobody"),
        (with_action(json!({ "type": "shred" })), "invalid_request", "shred"),
        (json!({ "rules": to_everyone }), "invalid_rule", "notifies"),
        (
            json!({ "rules": [rule("Mine", &["not_scanned"], json!([{ "type": "junk" }]))] }),
            "invalid_rule",
            "own setting",
        ),
        (json!({ "scope": { "groups": ["0000000000000001"] } }), "invalid_policy", "no group"),
        (json!({ "app_id": "import" }), "unknown_app", "smtp_gateway"),
    ] {
        let detail = acme.post("/protection/policies", acme.draft(GATEWAY, changes).await).await.refused(422, code);
        assert!(detail.contains(cause), "{detail}");
    }
    let analyst = acme.app.member(&acme, "analyst").await;
    analyst.post("/protection/policies", acme.draft(GATEWAY, json!({})).await).await.refused(403, "forbidden");
    assert_eq!(analyst.get("/protection/policies").await.ok()["apps"][0]["policies"], json!([]));
}
