//! A refresh token may work only once, however many nodes find its access token refused.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{Form, Json, Router, routing::post};
use postern::{
    connections,
    limits::Limits,
    outbound::{
        Outbound,
        oauth::{Client, Wanted},
    },
};
use postern_store::sql;
use serde_json::json;
use url::Url;

use crate::support::{
    Database, TestApp,
    plugins::{package, relay_module},
    serve,
};

#[tokio::test]
async fn two_nodes_renew_a_token_once() {
    let Some(database) = Database::postgres() else { return };
    let in_browser = r#"grant = "authorization_code", authorize_url = "{service}/authorize""#;
    let manifest =
        include_str!("../../plugins/relay/plugin.toml").replace(r#"grant = "client_credentials""#, in_browser);
    let app = TestApp::with(database, vec![package(&manifest, relay_module())], Limits::default()).await;
    app.allow_loopback().await;
    let grants: Arc<Mutex<Vec<String>>> = Arc::default();
    let seen = grants.clone();
    let token = async move |Form(form): Form<HashMap<String, String>>| {
        // Time for a second node to ask too, if nothing stops it.
        tokio::time::sleep(Duration::from_millis(300)).await;
        let mut seen = seen.lock().unwrap();
        seen.push(form["grant_type"].clone());
        Json(json!({ "access_token": format!("access-{}", seen.len()), "refresh_token": "once", "expires_in": 3600 }))
    };
    let service = serve(Router::new().route("/token", post(token)).fallback(async || "Fine")).await;
    let request = json!({ "method": "GET", "url": service }).to_string();
    let values = json!({ "service": service, "request": request, "client_id": "portal", "client_secret": "a-secret" });
    let next = app.acme.enable("relay", json!({ "credential": "client", "values": values })).await.ok();
    let page = Url::parse(next["authorize_url"].as_str().unwrap()).unwrap();
    let state = page.query_pairs().find(|(name, _)| name == "state").unwrap().1;
    app.acme.get(&format!("/oauth/callback?code=good&state={state}")).await;

    let (node, db) = (&app.node, &app.acme.db);
    let manifest = node.catalogue.all()[0].manifest();
    let id = db.scalar(sql!("SELECT id FROM connections WHERE tenant_id = $tenant")).await.unwrap();
    let connection = connections::load(db, &node.key, manifest, id).await.unwrap();
    let credential = manifest.credential("client").unwrap();
    let on_a_node = async || {
        let outbound = &Outbound::new(node.store.clone(), node.key.clone(), true);
        let client =
            Client { outbound, connection: &connection, credential, oauth: credential.oauth.as_ref().unwrap() };
        client.access_token(Wanted { rejected: Some("access-1"), ..Wanted::default() }).await.unwrap().value
    };
    assert_eq!(<[_; 2]>::from(tokio::join!(on_a_node(), on_a_node())), ["access-2"; 2]);
    assert_eq!(*grants.lock().unwrap(), ["authorization_code", "refresh_token"]);
}
