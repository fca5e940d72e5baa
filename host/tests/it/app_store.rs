//! The tiles of the built-in apps.

use serde_json::{Value, json};

use crate::support::{Database, TestApp};

async fn tiles(app: &TestApp) -> Vec<Value> {
    serde_json::from_value(app.acme.get("/apps").await.ok()["apps"].take()).unwrap()
}

fn tile<'a>(tiles: &'a [Value], name: &str) -> &'a Value {
    tiles.iter().find(|tile| tile["name"] == name).unwrap_or_else(|| panic!("{name} has no tile"))
}

#[tokio::test]
async fn every_connector_has_an_icon_that_is_served() {
    let app = TestApp::start(Database::Sqlite).await;
    let tiles = tiles(&app).await;
    let connectors = Vec::from_iter(tiles.iter().filter(|tile| tile["type"] == "connector"));
    assert!(connectors.len() >= 10);
    for connector in connectors {
        let url = connector["app_store_icon"].as_str().unwrap();
        let icon = app.visitor.send("GET", url, "text/plain", Vec::new()).await;
        assert_eq!((icon.status, icon.header("content-type")), (200, "image/svg+xml"), "{url}");
        assert!(icon.text.contains("<svg"), "{url}");
    }
}

#[tokio::test]
async fn a_tile_has_what_its_form_is_drawn_from() {
    let app = TestApp::start(Database::Sqlite).await;
    let tiles = tiles(&app).await;
    let imap = tile(&tiles, "imap");
    assert_eq!(json!([imap["family"], imap["is_saas"], imap["sec_entity"]]), json!(["saas", true, null]));
    assert_eq!(imap["configuration"][0]["id"], "host");
    let (password, oauth) = (&imap["authentication_fields"][0], &imap["authentication_fields"][1]);
    assert_eq!([&password["id"], &password["fields"][1]["kind"], &oauth["id"]], ["password", "secret", "oauth"]);
    assert_eq!([&password["needs_browser"], &oauth["needs_browser"]], [false, true]);
    // Without a short label of its own, a tile repeats its label.
    assert_eq!([&tile(&tiles, "avanan_dlp")["short_label"], &tile(&tiles, "box2")["short_label"]], ["DLP", "Box"]);
}

#[tokio::test]
async fn each_tool_keeps_the_id_that_clients_know() {
    let app = TestApp::start(Database::Sqlite).await;
    let tiles = tiles(&app).await;
    let ids = "anomaly_detection ap_avanan avanan_dlp avanan_url checkpoint2 checkpoint_av checkpoint_te checkpoint_url
               clicktime_protection cp_threat_extraction dlp_checkpoint dlp_gtb dlp_symantec lastline_av_file
               lastline_te ms_defender";
    for id in ids.split_whitespace() {
        let tool = tile(&tiles, id);
        assert_eq!(json!([tool["sec_entity"], tool["family"], tool["is_saas"]]), json!([id, "security", false]));
    }
}
