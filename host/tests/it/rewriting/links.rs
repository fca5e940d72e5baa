//! Links that are judged again at the click.

use postern_store::sql;

use super::*;
use crate::support::postfix::{Postfix, Route};

const LIST: &str = "https://tea.example/list?kind=green&size=2";

fn rewriting() -> Value {
    json!({ "rewrites_links": true })
}

impl Scene {
    async fn clicks(&self, email: &str) -> Value {
        let rows =
            self.get(&format!("/sql_queries/common/clicktime_protection_scan_clicks?entity_id={email}")).await.ok();
        let cells = |row: &Value| json!([row["recipient"], row["outcome"], row["is_scanner"]]);
        rows["rows"].as_array().unwrap().iter().rev().map(cells).collect()
    }

    pub(super) async fn block_tea(&self) {
        let entry = json!({ "exception_type": "block-domain", "list": "block-list", "exception_str": "tea.example" });
        self.post("/tools/avanan_url/exceptions", entry).await.ok();
    }

    async fn status_of(&self, email: &str, tool: &str) -> Value {
        let stack = self.get(&format!("/apps/sec_entities?entity_id={email}")).await.ok();
        stack["tools"].as_array().unwrap().iter().find(|one| one["tool"] == tool).unwrap()["status"].clone()
    }
}

#[tokio::test]
async fn through_postfix_a_link_that_is_blocked_after_delivery_shows_the_block_page() {
    let scene = Scene::start(rewriting()).await;
    let Some(front) = Postfix::start(Route::Smtp(scene.smtp)) else { return };
    let behind = Postfix::start(Route::Smtp(scene.next_hop.address)).unwrap();
    scene.relay_to(behind.address).await;
    gateway::send(front.address, ROBIN, &[DANA], letter("List", "", &format!("See {LIST}.")).as_bytes()).await;
    let delivered = scene.next_hop.wait_for(|_| true).await;
    let link = delivered.links()[0].trim_end_matches('.').to_owned();
    assert_eq!(delivered.text().trim(), format!("See {link}."));
    assert_eq!(scene.open(&link, None).await.header("location"), LIST);

    scene.block_tea().await;
    for form in [None, Some("")] {
        let page = scene.open(&link, form).await;
        assert!(page.status == 403 && page.text.contains("This link is blocked"), "{}", page.text);
    }
    let email =
        scene.put("/entity_identifier", json!({ "identifier": "List@partner.example" })).await.ok()["entity_id"].take();
    let email = email.as_str().unwrap();
    assert_eq!(scene.clicks(email).await, json!([[DANA, "redirected", false], [DANA, "blocked", false]]));
    let profile = scene.profile(email).await;
    assert_eq!(
        (&profile["link_replacement"], &profile["entity_security_result"]),
        (&json!("link_replaced"), &json!("phishing"))
    );
    assert_eq!(
        (scene.status_of(email, "avanan_url").await, scene.status_of(email, "clicktime_protection").await),
        ("found".into(), "clean".into())
    );

    let token_at = link.find("/click/").unwrap() + "/click/".len();
    let flipped =
        |at: usize| format!("{}{}{}", &link[..at], if &link[at..=at] == "A" { "B" } else { "A" }, &link[at + 1..]);
    let without_destination = link.split('?').next().unwrap().to_owned();
    for tampered in [
        link.replace("tea.example", "other.example"),
        flipped(token_at + 3),
        flipped(token_at + 28),
        flipped(token_at + 50),
        without_destination,
    ] {
        let page = scene.open(&tampered, None).await;
        assert!(page.status == 403 && page.text.contains("This link is not valid"), "{tampered}");
    }
}

on_both_databases! {
    async fn each_recipient_has_links_of_their_own_and_scanners_are_told_apart(app: TestApp) {
        let scene = Scene::around(app, rewriting()).await;
        let (email, relayed) = scene.send(&[DANA, SAM], letter("List", "", LIST)).await;
        let link_of = |who: &str| relayed.iter().find(|mail| mail.to == [who]).unwrap().links().remove(0);
        scene.app.visitor.send("GET", link_of(DANA).strip_prefix(PORTAL).unwrap(), "text/plain", Vec::new()).await;
        scene.block_tea().await;
        for _ in 0..2 {
            scene.open(&link_of(SAM), None).await;
        }
        assert_eq!(scene.clicks(&email).await, json!([[DANA, "redirected", true], [SAM, "blocked", false]]));
        assert_eq!(scene.status_of(&email, "avanan_url").await, "found_no_click");
        assert_eq!(scene.get(&format!("/sec_match_file/email/{email}?confirm=true")).await.text, letter("List", "", LIST));
    }
}

#[tokio::test]
async fn a_link_outlives_its_key_and_its_email_and_is_never_wrapped_twice() {
    let scene = Scene::start(rewriting()).await;
    let (email, first) = scene.pass(letter("List", "", LIST)).await;
    let link = first.links().remove(0);
    scene.post("/gateway/link_keys", json!({})).await.ok();
    let quoted = format!("<a href=\"{link}\">{LIST}</a>");
    let (reply, second) = scene.pass(letter("Reply", "Content-Type: text/html\r\n", &quoted)).await;
    let again = second.html().split('"').nth(1).unwrap().to_owned();
    assert_eq!((again.matches("/click/").count(), again.contains("%2Fclick"), again == link), (1, false, false));
    assert_eq!(scene.scan_details(&reply).await["verdict"], "clean");

    let id: postern_store::Id = email.parse().unwrap();
    scene.db.execute(sql!("DELETE FROM entities WHERE tenant_id = $tenant AND id = $1", id)).await.unwrap();
    for link in [&link, &again] {
        assert_eq!(scene.open(link, None).await.header("location"), LIST);
    }
    scene.post("/gateway/link_keys", json!({ "drops_old_keys": true })).await.ok();
    assert_eq!(scene.open(&again, None).await.status, 403);
}

#[tokio::test]
async fn no_click_is_claimed_only_where_links_were_rewritten() {
    let scene = Scene::start(rewriting()).await.lenient().await;
    scene.block_tea().await;
    let (email, _) =
        scene.pass(mail_with_attachment("List", "list.html", format!("<a href='{LIST}'>List</a>").as_bytes())).await;
    assert_eq!(scene.profile(&email).await["link_replacement"], "no_links_replaced");
    assert_eq!(scene.status_of(&email, "avanan_url").await, "found");
}

#[tokio::test]
async fn the_profile_says_whether_one_link_or_several_were_replaced() {
    let scene = Scene::start(rewriting()).await.lenient().await;
    scene.enable("clicktime_protection", json!({ "values": { "never_rewrite": ["pots.example"] } })).await.ok();
    for (expected, body) in [
        ("links_replaced", "https://tea.example/a https://tea.example/b"),
        ("link_replaced", "https://tea.example/a https://pots.example/a"),
        ("no_link_replaced", "https://pots.example/a"),
        ("no_links_replaced", "https://pots.example/a https://pots.example/b"),
    ] {
        let (email, _) = scene.pass(letter(expected, "", body)).await;
        assert_eq!(scene.profile(&email).await["link_replacement"], expected);
    }
}

#[tokio::test]
async fn a_doubtful_link_warns_first() {
    let scene = Scene::start(rewriting()).await.lenient().await;
    let doubtful = "http://192.0.2.7/login/<b>";
    let (email, mail) =
        scene.pass(letter("Odd", "Content-Type: text/html\r\n", &format!("<a href='{doubtful}'>here</a>"))).await;
    scene
        .post("/ap_avanan/emails_classification", json!({ "classification": "clean", "entities": [email] }))
        .await
        .ok();
    let link = mail.html().split('\'').nth(1).unwrap().to_owned();
    let page = scene.open(&link, None).await;
    assert!(page.status == 200 && page.text.contains("Continue anyway") && !page.text.contains("<b>"), "{}", page.text);
    assert_eq!(scene.open(&link, Some("")).await.status, 303);
    assert_eq!(scene.clicks(&email).await, json!([[DANA, "warned", false], [DANA, "proceeded", false]]));
}

#[tokio::test]
async fn html_is_read_as_a_browser_reads_it() {
    let scene = Scene::start(rewriting()).await.lenient().await;
    let (own_link, mut found) =
        (regex::Regex::new(r"http://127.0.0.1:8080/click/[\w-]+\?u=([\w%.-]+)").unwrap(), Vec::new());
    let cases = [
        (
            "<A class=x HREF = 'https://a.example/?x=1&amp;y=2'>é</A>",
            "<A class=x HREF = '[https://a.example/?x=1&y=2]'>é</A>",
        ),
        (
            "<a href=https://b.example/é>https://b.example/é</a>",
            "<a href=[https://b.example/%C3%A9]>https://b.example/é</a>",
        ),
        ("<a href=\" h&#116;tps://c.example\">c</a>", "<a href=\"[https://c.example/]\">c</a>"),
        (
            "<area href=\"//d.example/\"><a href=\"#top\"><img src=\"https://d.example/i\"></a>",
            "<area href=\"[https://d.example/]\"><a href=\"#top\"><img src=\"https://d.example/i\"></a>",
        ),
        (
            "<!--[if mso]><v:roundrect href=\"https://e.example/\"><![endif]-->",
            "<!--[if mso]><v:roundrect href=\"[https://e.example/]\"><![endif]-->",
        ),
        (
            "<style>p { background: url(https://f.example/i) }</style>At https://f.example/?a&amp;b&nbsp;now",
            "<style>p { background: url(https://f.example/i) }</style>At [https://f.example/?a&b]&nbsp;now",
        ),
        (
            "<base href=\"https://g.example/x/\"><a href=\"y\">g</a>",
            "<base href=\"https://g.example/x/\"><a href=\"[https://g.example/x/y]\">g</a>",
        ),
    ];
    for (html, _) in cases {
        let (_, mail) = scene.pass(letter("Page", "Content-Type: text/html; charset=utf-8\r\n", html)).await;
        let plain = |link: &regex::Captures| {
            format!("[{}]", percent_encoding::percent_decode_str(&link[1]).decode_utf8_lossy())
        };
        found.push(own_link.replace_all(mail.html().trim(), plain).into_owned());
    }
    assert_eq!(found, cases.map(|(_, expected)| expected));
}
