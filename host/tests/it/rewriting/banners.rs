//! One banner, in both bodies, and the header of graymail.

use super::*;

const BOTH: &str =
    "--b\r\n\r\nHello.\r\n--b\r\nContent-Type: text/html\r\n\r\n<!DOCTYPE html><!-- <body> --><p>Hello.</p>\r\n--b--";
const ELSEWHERE: &str = "Reply-To: robin@other.example\r\n";

impl Scene {
    async fn banner_of(&self, message: String) -> Value {
        self.profile(&self.pass(message).await.0).await["smart_banner_category"].take()
    }
}

#[tokio::test]
async fn the_most_important_banner_shows_in_the_brands_words() {
    let scene = Scene::start(everything()).await.lenient().await;
    let mut config = scene.get("/tenant").await.ok();
    config["brand"] = json!({ "name": "Acme <IT>", "banners": { "reply_to_elsewhere": "Mind where you reply." } });
    config["trusted_hops"] = json!(["mx.acme.example"]);
    scene.put("/tenant", config).await.ok();
    let (_, mail) = scene
        .pass(letter("Both", &format!("{ELSEWHERE}Content-Type: multipart/alternative; boundary=b\r\n"), BOTH))
        .await;
    assert_eq!(mail.text(), "[Acme <IT>] Mind where you reply.\r\n\r\nHello.");
    assert!(
        mail.html().starts_with("<!DOCTYPE html><div")
            && mail.html().contains(">Acme &lt;IT&gt;: Mind where you reply.</div>")
    );
    assert_eq!(scene.banner_of(letter("Plain", "", "Hello.")).await, Value::Null);

    let asking = "Our bank details have changed. Please use them from now on.";
    for headers in ["", ELSEWHERE] {
        assert_eq!(scene.banner_of(letter("Pay", headers, asking)).await, "payment_request");
    }
    scene.post("/directory", json!({ "name": "Dana Whitfield", "email": DANA })).await.ok();
    assert_eq!(
        scene.banner_of(letter("Favour", ELSEWHERE, asking).replace("Robin Ash", "Dana Whitfield")).await,
        "lookalike_name"
    );

    for number in 0..20 {
        scene.add(letter(&format!("Earlier-{number}"), "", "Hello.")).await;
    }
    let from_stranger = || letter("New", "", "Hello.").replace(ROBIN, "kit@new.example");
    assert_eq!(
        [scene.banner_of(from_stranger()).await, scene.banner_of(from_stranger()).await],
        ["first_time_sender".into(), Value::Null]
    );

    let mut settings = scene.get("/gateway").await.ok()["settings"].take();
    settings["front_relays"] = json!(["127.0.0.1"]);
    scene.put("/gateway", settings).await.ok();
    let failed =
        format!("Authentication-Results: mx.acme.example; dmarc=fail\r\n{}", letter("Forged", ELSEWHERE, "Hello."));
    assert_eq!(scene.banner_of(failed).await, "failed_authentication");
}

#[tokio::test]
async fn nothing_is_altered_unasked_in_monitor_mode_or_under_a_signature() {
    let (scene, body) = (Scene::start(json!({})).await, "See https://tea.example/.");
    let is_untouched = async |message: String| scene.pass(&message).await.1.bytes.ends_with(message.as_bytes());
    assert!(is_untouched(letter("Off", ELSEWHERE, body)).await);
    scene.change_policy(json!({ "safeguards": everything(), "mode": "monitor" })).await;
    assert!(is_untouched(letter("Monitored", ELSEWHERE, body)).await);
    scene.change_policy(json!({ "mode": "protect", "not_scanned": "deliver" })).await;
    assert!(!is_untouched(letter("On", ELSEWHERE, body)).await);
    for (headers, body) in [
        ("Content-Type: multipart/signed; boundary=b\r\n", format!("--b\r\n\r\n{body}\r\n--b--")),
        ("", format!("-----BEGIN PGP SIGNED MESSAGE-----\r\n\r\n{body}")),
        ("Content-Type: application/pkcs7-mime\r\n", body.to_owned()),
    ] {
        assert!(is_untouched(letter("Sealed", &format!("{ELSEWHERE}{headers}"), &body)).await, "{headers}");
    }
}

#[tokio::test]
async fn graymail_gets_the_configured_header() {
    let scene = Scene::start(json!({})).await;
    let newsletter = letter(
        "News",
        "List-Unsubscribe: <https://partner.example/stop>\r\nPrecedence: bulk\r\n",
        "Our news. Unsubscribe at any time.",
    );
    let is_marked = async |message: &str| scene.pass(message).await.1.bytes.starts_with(b"X-Folder: Promotions\r\n");
    assert!(!is_marked(&newsletter).await);
    let mut settings = scene.get("/gateway").await.ok()["settings"].take();
    settings["graymail"] = json!({ "name": "From", "value": "Promotions" });
    scene.put("/gateway", settings.clone()).await.refused(422, "invalid_rule");
    settings["graymail"]["name"] = "X-Folder".into();
    scene.put("/gateway", settings).await.ok();
    assert_eq!([is_marked(&newsletter).await, is_marked(&letter("Plain", "", "Hello.")).await], [true, false]);
}

#[tokio::test]
async fn the_alternative_that_is_shown_has_the_banner() {
    let body = "--b\r\nContent-Type: text/html\r\n\r\n<p>Decoy</p>\r\n--b\r\nContent-Type: text/html; name=a.html\r\n\r\n<p>Shown</p>\r\n--b--";
    let message = letter("Two", &format!("{ELSEWHERE}Content-Type: multipart/alternative; boundary=b\r\n"), body);
    let (_, mail) = Scene::start(everything()).await.lenient().await.pass(message).await;
    assert!(String::from_utf8(mail.bytes).unwrap().replace("=\r\n", "").contains("</div>\r\n<p>Shown</p>"));
}
