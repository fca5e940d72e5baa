//! Brands: chosen by host name or by tenant, and worn by pages, apps, mail and reports.

use base64::{Engine, prelude::BASE64_STANDARD};
use postern::{
    brands::Brand,
    mailer::{self, Mail},
    settings,
    tenants::ContextCache,
};
use serde_json::{Value, json};

use crate::support::{Client, Database, Reply, TestApp, mail};

const HOST: &str = "portal.larkmoor.example";
const SHIPPED: &str = "/operator/brands/larkmoor";

async fn record(operator: &Client, id: &str) -> Value {
    let list = operator.get("/operator/brands").await.ok();
    list["brands"].as_array().unwrap().iter().find(|brand| brand["id"] == id).unwrap().clone()
}

/// Saves the second shipped brand with these changes.
pub async fn edit(operator: &Client, changes: Value) -> Reply {
    let mut definition = record(operator, "larkmoor").await["definition"].take();
    definition.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    operator.put(SHIPPED, definition).await
}

pub async fn assign(operator: &Client, brand: &str) -> Reply {
    operator.put("/tenants/acme/brand", json!({ "brand_id": brand })).await
}

async fn open(client: &Client, path: &str) -> Reply {
    client.send("GET", path, "text/plain", Vec::new()).await
}

fn data_url(bytes: impl AsRef<[u8]>) -> String {
    format!("data:image/png;base64,{}", BASE64_STANDARD.encode(bytes))
}

on_both_databases! {
    async fn a_brand_is_chosen_by_host_or_tenant_and_an_edit_reaches_every_node(app: TestApp) {
        let (operator, at_host) = (app.operator().await, app.visitor.with_header("host", "Portal.Larkmoor.example:8443"));
        let name = async |client: &Client| client.get("/brand").await.ok()["name"].clone();
        assert_eq!(name(&at_host).await, "Postern");
        edit(&operator, json!({ "hosts": [HOST], "name": "Lark <b>" })).await.ok();
        assert_eq!([name(&at_host).await, name(&app.visitor).await], ["Lark <b>", "Postern"]);
        for path in ["/sign-in", "/click/forged"] {
            let page = open(&at_host, path).await.text;
            assert!(page.contains("Lark &lt;b&gt;</title>") && page.contains("/brand-logos/larkmoor/"), "{page}");
            assert!(!page.contains("Postern"), "{page}");
        }
        let logo = open(&app.visitor, at_host.get("/brand").await.ok()["logo_url"].as_str().unwrap()).await;
        assert_eq!((logo.status, logo.header("content-type")), (200, "image/svg+xml"));
        assert!(logo.header("content-security-policy").starts_with("sandbox; default-src 'none';"));

        let other_node = ContextCache::default();
        let worn = async || other_node.current(&app.node, app.acme.id).await.unwrap().config.brand.name.clone();
        let mut config = app.acme.get("/tenant").await.ok();
        config["brand"]["name"] = "Acme IT".into();
        app.acme.put("/tenant", config.clone()).await.ok();
        assert_eq!(worn().await, "Acme IT");
        assign(&operator, "larkmoor").await.ok();
        assert_eq!(worn().await, "Lark <b>");
        app.acme.put("/tenant", config).await.refused(403, "brand_fixed");
        // Saving the rest of the settings must not freeze the brand as it is.
        app.acme.put("/tenant", app.acme.get("/tenant").await.ok()).await.ok();
        edit(&operator, json!({ "name": "Lark Two", "lets_tenants_restyle": true })).await.ok();
        assert_eq!(worn().await, "Lark Two");
        operator.delete(SHIPPED).await.ok();
        assert_eq!((worn().await, name(&at_host).await), ("Larkmoor Shield".into(), json!("Postern")));
        let dashboards = async |client: &Client| client.get("/tenant").await.ok()["brand"]["dashboards"].clone();
        assert_eq!(dashboards(&app.acme).await, json!({ "main": "Super Dashboard", "shadow": "Shadow SaaS" }));
        assert_eq!(dashboards(&app.globex).await, json!({ "main": "Main Dashboard", "shadow": "Shadow IT" }));

        let own = "/operator/brands/own";
        operator.put(own, json!({ "name": "Own", "hosts": ["own.example"] })).await.ok();
        for (changes, status, code, cause) in [
            (json!({ "hosts": ["OWN.example"] }), 409, "host_taken", "own.example"),
            (json!({ "hosts": ["https://a.example"] }), 422, "invalid_domain", "a.example"),
            (json!({ "accent_color": "red;x" }), 422, "invalid_color", "red;x"),
            (json!({ "sender": "a@b\r\nBcc: c@d" }), 422, "invalid_email", "not an email address"),
            (json!({ "logo": data_url("<html>") }), 422, "invalid_request", "SVG, PNG or JPEG"),
            (json!({ "logo": data_url(format!("<svg>{}", " ".repeat(100_000))) }), 422, "invalid_request", "100 kB"),
            (json!({ "mail_logo": data_url("<svg/>") }), 422, "invalid_logo", "PNG"),
            (json!({ "hidden_apps": ["smtp_gateway"] }), 422, "unknown_app", "smtp_gateway"),
            (json!({ "app_labels": { "nothing": "X" } }), 422, "unknown_app", "nothing"),
        ] {
            assert!(edit(&operator, changes).await.refused(status, code).contains(cause), "{cause}");
        }
        assert_eq!(record(&operator, "larkmoor").await["is_edited"], false);
        assign(&operator, "nobody").await.refused(422, "unknown_brand");
        assign(&operator, "own").await.ok();
        assert_eq!(record(&operator, "own").await["tenants"], json!(["acme"]));
        operator.delete(own).await.refused(409, "brand_in_use");
        assign(&operator, "default").await.ok();
        operator.delete(own).await.ok();
        operator.delete(own).await.refused(404, "not_found");
    }
}

#[tokio::test]
async fn a_brand_relabels_and_hides_apps_and_dresses_mail_and_reports() {
    let app = TestApp::start(Database::Sqlite).await;
    let (operator, acme, sink) = (app.operator().await, &app.acme, app.relay().await);
    let email = acme.add(mail("Before the brand")).await;
    acme.scanned(&email).await;
    app.globex.add(mail("Unbranded")).await;
    let mut labels = record(&operator, "larkmoor").await["definition"]["app_labels"].take();
    labels["import"] = "Uploads".into();
    let changes = json!({
        "hosts": [HOST], "sender": "shield@larkmoor.example", "accent_color": "#ffff00",
        "hidden_apps": ["defender", "box2"], "app_labels": labels,
    });
    edit(&operator, changes).await.ok();
    let refusal = assign(&operator, "larkmoor").await.refused(409, "app_in_use");
    assert!(refusal.contains("Microsoft's verdict in acme"), "{refusal}");
    operator.put("/tenants/acme/brand?disable_apps=true", json!({ "brand_id": "larkmoor" })).await.ok();
    assert!(acme.get("/audit").await.text.contains("app.disabled"));

    // What acme sees in place of what globex does. An empty one is hidden.
    for (path, own, usual) in [
        ("/apps", "Larkmoor FileGuard", r#""label":"Anti-malware""#),
        ("/apps", "", r#""box2""#),
        ("/logins/sources", "Google Workspace Drive", "G-Suite"),
        ("/logins/sources", "", r#""box2""#),
        ("/query/config?query_domain=email", "Larkmoor MailGuard: verdict", "Anti-phishing"),
        ("/query/config?query_domain=email", "", "ms_defender"),
        ("/exception_types", "Larkmoor FileGuard", "Anti-malware"),
        ("/protection/policies", "Larkmoor Gateway", "SMTP gateway"),
        ("/dashboard", "Uploads", r#""app_label":"Import""#),
    ] {
        let (branded, plain) = (acme.get(path).await.ok().to_string(), app.globex.get(path).await.ok().to_string());
        assert!(branded.contains(own) && !branded.contains(usual) && plain.contains(usual), "{path}: {own}, {usual}");
        assert!(!branded.replace("X-Postern-", "").contains("Postern"), "{path}");
    }
    for hidden in ["box2", "defender", "ms_defender"] {
        acme.post(&format!("/apps/{hidden}/enable"), json!({})).await.refused(404, "not_found");
    }
    for path in ["/sql_queries/common/scan_details", "/apps/sec_entities"] {
        let shown = acme.get(&format!("{path}?entity_id={email}")).await.text;
        assert!(shown.contains("Larkmoor MailGuard") && !shown.contains("Anti-phishing"), "{shown}");
    }

    settings::set(&app.node.store.deployment(), settings::PUBLIC_URL, "https://host.example").await.unwrap();
    let letter = Mail::new("dana@acme.example", "Hello").button("Open", "https://host.example/t/acme");
    let mut tx = acme.db.begin().await.unwrap();
    mailer::queue(&mut tx, letter.link("Elsewhere", "https://host.example.org/")).await.unwrap();
    tx.commit().await.unwrap();
    let received = sink.wait_for(|_| true).await;
    let (raw, html) = (String::from_utf8_lossy(&received.bytes), received.html());
    assert_eq!(received.from, "shield@larkmoor.example");
    assert!(
        raw.contains("Larkmoor Shield") && !(raw.replace("X-Postern-Seal", "") + &html).contains("ostern"),
        "{raw}"
    );
    assert_eq!(received.links(), [format!("https://{HOST}/t/acme"), "https://host.example.org/".to_owned()]);
    assert!(html.contains("src=\"cid:logo@brand\"") && raw.contains("Content-ID: <logo@brand>"), "{raw}");
    assert!(html.contains("background:#777700"), "white cannot be read on yellow: {html}");
    assert_eq!(Brand::default().readable_accent(), "#2f5fd0");

    let shared = acme.post(&format!("/entity/email/{email}/link"), json!({})).await.ok();
    let invited = acme.post("/invitations", json!({ "email": "new@acme.example", "role_id": "analyst" })).await.ok();
    for link in [&shared["url"], &invited["setup_url"]] {
        assert!(link.as_str().unwrap().starts_with(&format!("https://{HOST}/")), "{link}");
    }
    let state =
        json!({ "tenant": acme.id, "connection": acme.id, "began_by": "", "expires_at": "2999-01-01T00:00:00Z" });
    let state = app.node.key.sign("oauth state", state.to_string().as_bytes());
    let returned = app.visitor.get(&format!("/oauth/callback?code=c&state={state}")).await;
    let onward = returned.header("location").strip_prefix(&format!("https://{HOST}/api/v1")).unwrap();
    assert!(onward.ends_with("&code=c"), "a session at the brand's host can finish an authorisation: {onward}");
    app.visitor.get(onward).await.refused(401, "unauthenticated");
    let callback = postern::access::sso::flow::redirect_uri(&acme.db).await.unwrap();
    assert!(callback.starts_with(&format!("https://{HOST}/")), "{callback}");
    let export = acme.post("/query/export/active-users", json!({ "format": "csv" })).await;
    assert!(export.header("content-disposition").contains("Larkmoor%20Shield%20Active%20users"));
}
