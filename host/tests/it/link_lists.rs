//! How many links and clicks of one email are judged and listed.

use postern_store::{Id, sql};
use serde_json::{Value, json};

use crate::support::{Database, TestApp, TestTenant, mail};

const DEBUG_LINKS: &str = "sql_queries/common/ap_avanan_debug_links";
const LURE: &str = "http://192.0.2.7/login";

/// Gives the id of a scanned email with so many harmless links, and then `last`.
async fn padded(tenant: &TestTenant, count: usize, last: &str) -> String {
    let padding = Vec::from_iter((0..count).map(|number| format!("https://partner.example/{number}")));
    let id = tenant.add(format!("{}{}\r\n{last}\r\n", mail("Links"), padding.join("\r\n"))).await;
    tenant.scanned(&id).await;
    id
}

async fn listed(tenant: &TestTenant, route: &str, id: &str) -> Value {
    tenant.get(&format!("/{route}?entity_id={id}")).await.ok()
}

#[tokio::test]
async fn padding_does_not_hide_a_harmful_link() {
    let app = TestApp::start(Database::Sqlite).await;
    let id = padded(&app.acme, 600, LURE).await;
    let found = json!([LURE, ["A link about an account leads to the bare address 192.0.2.7."]]);

    let kept = listed(&app.acme, "sp_findings/get_sp_link_bulk", &id).await["links"].take();
    assert_eq!(kept.as_array().unwrap().len(), 500);
    assert_eq!(json!([kept[0]["url"], kept[0]["findings"]]), found);
    assert_eq!(kept[1]["url"], "https://partner.example/0");

    let all = listed(&app.acme, DEBUG_LINKS, &id).await;
    assert_eq!(all["total_rows"], 601);
    assert_eq!(json!([all["rows"][600]["url"], all["rows"][600]["findings"]]), found);
}

#[tokio::test]
async fn a_link_that_is_read_again_shows_no_token() {
    let app = TestApp::start(Database::Sqlite).await;
    let token = app.acme.setup_url.split_once('#').unwrap().1;
    let id = padded(&app.acme, 600, &format!("https://portal.example/setup#{token}&end")).await;
    let all = listed(&app.acme, DEBUG_LINKS, &id).await;
    assert_eq!(all["rows"][600]["url"], "https://portal.example/setup#hidden&end");
}

#[tokio::test]
async fn debug_links_stop_at_100_000() {
    let app = TestApp::start(Database::Sqlite).await;
    let id = padded(&app.acme, 100_000, LURE).await;
    let all = listed(&app.acme, DEBUG_LINKS, &id).await;
    assert_eq!(
        json!([all["total_rows"], all["rows"][99_999]["url"]]),
        json!([100_000, "https://partner.example/99999"])
    );
    assert_eq!(app.acme.scan_details(&id).await["verdict"], "not_scanned");
}

#[tokio::test]
async fn the_newest_100_000_clicks_are_listed() {
    let app = TestApp::start(Database::Sqlite).await.without_runner().await;
    let id = app.acme.add(mail("Clicked")).await;
    let text = "INSERT INTO clicks (tenant_id, id, app_id, email_id, url, url_fold, host, recipient, recipient_fold,
                                    verdict, outcome, is_scanner, clicked_at)
                WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n <= 100000)
                SELECT $tenant, n, 'import', $1, 'https://a.example/' || n, '', 'a.example', 'd', 'd',
                       'clean', 'redirected', FALSE, n FROM numbers";
    app.acme.db.execute(sql!(text, id.parse::<Id>().unwrap())).await.unwrap();
    let all = listed(&app.acme, "sql_queries/common/clicktime_protection_scan_clicks", &id).await;
    assert_eq!(
        json!([all["total_rows"], all["rows"][0]["url"], all["rows"][99_999]["url"]]),
        json!([100_000, "https://a.example/100001", "https://a.example/2"])
    );
}

#[tokio::test]
async fn an_email_whose_links_swell_under_a_base_is_not_wholly_scanned() {
    let app = TestApp::start(Database::Sqlite).await;
    let anchors = Vec::from_iter((0..200).map(|number| format!("<a href={number}>Tea</a>"))).concat();
    let page = format!("<base href='https://tea.example/{}/'>{anchors}", "a".repeat(100_000));
    let details = app.acme.scan(format!("Content-Type: text/html\r\n{}{page}", mail("Swollen"))).await;
    assert!(details.to_string().contains("Only 160 of its links were judged."), "{}", details["verdict"]);
    assert_ne!(details["verdict"], "clean");
}
