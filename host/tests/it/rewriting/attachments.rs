//! Attachments that are held back, and getting them after all.

use std::{
    io::{Cursor, Write},
    time::Duration,
};

use postern::retention;
use postern_store::{Time, sql};

use super::*;
use crate::support::{checkout, eicar};

const PASSWORD: &str = "oolong-7731";
const DAY: Duration = Duration::from_hours(24);

fn locked_zip(name: &str, content: &[u8]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(name, zip::write::SimpleFileOptions::default().with_aes_encryption(zip::AesMode::Aes256, PASSWORD))
        .unwrap();
    zip.write_all(content).unwrap();
    zip.finish().unwrap().into_inner()
}

fn macro_document() -> Vec<u8> {
    std::fs::read(checkout().join("plugins/engines/anti-malware/tests/cases/files/plain.docm")).unwrap()
}

fn right() -> String {
    format!("password={PASSWORD}")
}

on_both_databases! {
    async fn a_locked_file_is_delivered_once_its_password_is_given(app: TestApp) {
        let (scene, zip) = (Scene::around(app, everything()).await, locked_zip("terms.txt", b"The terms."));
        let (email, mail) = scene.pass(mail_with_attachment("Lease", "<b>lease.zip", &zip)).await;
        assert_eq!(mail.attachments()[0].0, "<b>lease.zip.txt");
        let (link, profile) = (mail.links().remove(0), scene.profile(&email).await);
        assert_eq!((&profile["password_protected_status"], &profile["is_encrypted_attachments_removed"]), (&json!("waiting"), &json!(true)));
        assert_eq!(profile["password_protected_uuid"].as_str().unwrap().len(), 36);

        let wrong = scene.open(&link, Some("password=sencha-0000")).await.text;
        assert!(wrong.contains("That password is wrong") && wrong.contains("Attempts left: 4") && !wrong.contains("<b>"), "{wrong}");
        for _ in 0..2 {
            assert!(scene.open(&link, Some(&right())).await.text.contains("on their way"));
        }
        let relayed = scene.next_hop.received();
        assert_eq!((relayed.len(), relayed[1].attachments().remove(0).1), (2, zip));
        let profile = scene.profile(&email).await;
        assert_eq!(["password_protected_status", "entity_security_result", "is_attachment_restored"].map(|field| &profile[field]), [&json!("released"), &json!("clean"), &json!(true)]);
        for file in walkdir::WalkDir::new(scene.app.data.path()).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
            let stored = std::fs::read(file.path()).unwrap();
            assert!([PASSWORD, "sencha-0000"].iter().all(|typed| memchr::memmem::find(&stored, typed.as_bytes()).is_none()));
        }
    }

    async fn retention_spares_mail_until_its_locked_file_is_delivered(app: TestApp) {
        let (scene, zip) = (Scene::around(app, everything()).await, locked_zip("terms.txt", b"The terms."));
        let (waiting, lease) = scene.pass(mail_with_attachment("Lease", "lease.zip", &zip)).await;
        let (locked_out, deed) = scene.pass(mail_with_attachment("Deed", "deed.zip", &zip)).await;
        for guess in 0..5 {
            scene.open(&deed.links()[0], Some(&format!("password=guess-{guess}"))).await;
        }
        let (plain, _) = scene.pass(letter("Plain", "", "Hello.")).await;
        scene.put("/retention", json!({ "content_days": 7, "metadata_days": 30 })).await.ok();
        let deleted_at = async |now: Time| {
            // An open event would spare them too.
            scene.db.execute(sql!("UPDATE events SET state = 'dismissed' WHERE tenant_id = $tenant")).await.unwrap();
            let done = retention::run(&scene.app.node.store, scene.id, now).await.unwrap();
            (done.contents, done.entities)
        };

        assert_eq!(deleted_at(Time::now() + DAY * 31).await, (1, 1));
        scene.get(&format!("/entity/email/{plain}")).await.refused(404, "not_found");
        let released_at = Time::now();
        assert!(scene.open(&lease.links()[0], Some(&right())).await.text.contains("on their way"));
        assert_eq!(scene.next_hop.received().remove(3).attachments().remove(0).1, zip);

        // The release begins the period again.
        assert_eq!(deleted_at(released_at + DAY * 7).await, (0, 0));
        assert_eq!(deleted_at(Time::now() + DAY * 31).await, (1, 1));
        scene.get(&format!("/entity/email/{waiting}")).await.refused(404, "not_found");
        let profile = scene.profile(&locked_out).await;
        assert_eq!(json!([profile["password_protected_status"], profile["content_expired_at"]]), json!(["locked_out", null]));
    }
}

#[tokio::test]
async fn what_is_harmful_inside_stays_back_and_guessing_ends() {
    let scene = Scene::start(everything()).await;
    let (email, mail) = scene.pass(mail_with_attachment("Tool", "tool.zip", &locked_zip("tool.com", &eicar()))).await;
    assert!(scene.open(&mail.links()[0], Some(&right())).await.text.contains("in quarantine"));
    scene.post("/entity/rescan_sec", json!({ "entity_id": email })).await.ok();
    scene.settled().await;
    assert_eq!(scene.profile(&email).await["entity_security_result"], "malware");

    let (email, mail) =
        scene.pass(mail_with_attachment("Lease", "lease.zip", &locked_zip("terms.txt", b"The terms."))).await;
    for guess in 0..5 {
        scene.open(&mail.links()[0], Some(&format!("password=guess-{guess}"))).await;
    }
    assert!(scene.open(&mail.links()[0], Some(&right())).await.text.contains("Too many wrong passwords"));
    assert_eq!(scene.next_hop.received().len(), 2);
    let copy = scene.get(&format!("/entity/mta_email/{email}")).await.ok()["copies"][0]["copy_id"].take();
    scene.post(&format!("/emails/{email}/copies/{}/original", copy.as_str().unwrap()), json!({})).await.ok();
    assert_eq!(scene.next_hop.wait_for_count(3).await[2].attachments()[0].0, "lease.zip");
}

#[tokio::test]
async fn nobody_is_asked_for_a_password_in_the_text_or_from_an_exempt_sender() {
    let (scene, zip) = (Scene::start(everything()).await, locked_zip("terms.txt", b"The terms."));
    let with_password = |zip: &[u8]| {
        mail_with_attachment("Lease", "a.zip", zip).replace("See the file.", &format!("The password is {PASSWORD}."))
    };
    assert_eq!(scene.pass(with_password(&zip)).await.1.attachments()[0].1, zip);
    assert!(scene.send(&[DANA], with_password(&locked_zip("tool.com", &eicar()))).await.1.is_empty());

    let signed = mail_with_attachment("Signed", "a.zip", &zip).replace("multipart/mixed", "multipart/signed");
    assert!(scene.send(&[DANA], signed).await.1.is_empty(), "what cannot be altered is held whole");

    let entry = json!({ "exception_type": "ppat_sender_name", "list": "password-protected-attachements", "exception_str": ROBIN });
    scene.post("/tools/checkpoint2/exceptions", entry).await.ok();
    assert_eq!(scene.pass(mail_with_attachment("Lease", "a.zip", &zip)).await.1.attachments()[0].1, zip);
}

#[tokio::test]
async fn the_recipient_of_a_cleaned_file_can_ask_for_the_original() {
    let (scene, document) = (Scene::start(everything()).await, macro_document());
    let message =
        format!("Message-ID: <plan@partner.example>\r\n{}", mail_with_attachment("Plan", "plan.docm", &document));
    let (email, relayed) = scene.send(&[DANA, SAM], &message).await;
    assert!(relayed.iter().all(|mail| mail.attachments()[0].0 == "plan.docm" && mail.attachments()[0].1 != document));
    let link = relayed.iter().find(|mail| mail.to == [DANA]).unwrap().links().remove(0);
    assert!(scene.open(&link, None).await.text.contains("Send me the originals"));
    assert_eq!(
        (scene.next_hop.received().len(), &scene.profile(&email).await["is_attachment_restored"]),
        (2, &json!(false))
    );

    scene.open(&link, Some("")).await;
    let second = scene.next_hop.received().remove(2);
    assert_eq!((&second.to[..], &second.attachments()[0].1), (&[DANA.to_owned()][..], &document));
    assert!(
        !String::from_utf8_lossy(&second.bytes).contains("plan@partner.example"),
        "a server would drop it as a repeat"
    );
    assert_eq!(scene.profile(&email).await["is_attachment_restored"], true);

    scene
        .post("/ap_avanan/emails_classification", json!({ "classification": "phishing", "entities": [email] }))
        .await
        .ok();
    let sams = relayed.iter().find(|mail| mail.to == [SAM]).unwrap().links().remove(0);
    assert!(scene.open(&sams, Some("")).await.text.contains("Only your security team"));

    let forwarded = letter("Forward", "Content-Type: message/rfc822\r\n", &message);
    let inside = scene.pass(forwarded).await.1.attachments().remove(1);
    assert!(inside.0 == "plan.docm" && inside.1 != document);
}

#[tokio::test]
async fn a_document_that_opens_for_the_scan_but_not_for_the_cleaner_is_held_back() {
    let locked =
        std::fs::read(checkout().join("plugins/engines/unpack/tests/cases/files/default-password.xlsx")).unwrap();
    let (_, mail) = Scene::start(everything()).await.pass(mail_with_attachment("Sums", "sums.xlsx", &locked)).await;
    assert_eq!(mail.attachments().into_iter().map(|(name, _)| name).collect::<Vec<_>>(), ["sums.xlsx.txt"]);
}

#[tokio::test]
async fn originals_that_are_still_in_the_queue_stay_back_when_the_verdict_turns() {
    let scene = Scene::start(everything()).await;
    let message = mail_with_attachment("Plan", "plan.docm", &macro_document());
    let (email, mail) = scene.pass(message.replace("See the file.", "See https://tea.example/.")).await;
    scene.next_hop.refuse(DANA, "451 4.3.0 Later");
    let path = mail.links().remove(0).replace(PORTAL, "");
    scene.browser.send("POST", &path, "application/x-www-form-urlencoded", Vec::new()).await;
    assert_eq!(scene.profile(&email).await["is_attachment_restored"], true);

    scene.block_tea().await;
    scene.post("/entity/rescan_sec", json!({ "entity_id": email })).await.ok();
    eventually("the originals are taken back", async || {
        (scene.profile(&email).await["is_attachment_restored"] == false).then_some(())
    })
    .await;
    scene.next_hop.accept_all();
    scene.settled().await;
    assert_eq!(scene.next_hop.received().len(), 1);
}
