use std::collections::BTreeMap;

use axum::Router;
use postern::{limits::Limits, plugins::Catalogue};
use postern_registry::{Package, RegistryFolder, SigningKey};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{
    Client, Database, Reply, TestApp, TestTenant, mail,
    plugins::{PROBE_MANIFEST, from_wat, package, probe, probe_module},
    serve,
};

struct Publisher {
    key: SigningKey,
    registry: TempDir,
    operator: Client,
}

impl Publisher {
    async fn trusted_by(app: &TestApp) -> Self {
        let publisher = Self {
            key: SigningKey::generate().unwrap(),
            registry: TempDir::new().unwrap(),
            operator: app.operator().await,
        };
        publisher.trust(json!([publisher.registry.path()]), &[&publisher.key]).await;
        publisher
    }

    async fn trust(&self, registries: Value, keys: &[&SigningKey]) {
        let publishers: Vec<_> = keys.iter().map(|key| json!({ "name": "Maker", "key": key.public() })).collect();
        self.operator
            .put(
                "/operator/deployment",
                json!({ "registries": registries, "publishers": publishers, "private_addresses": [] }),
            )
            .await
            .ok();
    }

    fn publish(&self, package: &Package) {
        RegistryFolder::new(self.registry.path()).publish(&package.to_bytes(Some(&self.key)), 50_000_000).unwrap();
    }

    async fn upload(&self, bytes: Vec<u8>) -> Reply {
        self.operator.send("POST", "/api/v1/operator/packages", "application/octet-stream", bytes).await
    }
}

fn probe_with(from: &str, to: &str) -> Package {
    package(&PROBE_MANIFEST.replace(from, to), probe_module())
}

async fn enable(tenant: &TestTenant, version: &str) -> Reply {
    let asked = tenant.get(&format!("/apps/probe/versions/{version}")).await.ok();
    tenant
        .post("/apps/probe/enable", json!({ "version": version, "approved_permissions": asked["new_permissions"] }))
        .await
}

/// The version that scanned it, and how often the plugin's state says that it was called.
async fn served_by(tenant: &TestTenant, subject: &str) -> Value {
    let details = tenant.scan(mail(subject)).await;
    let result = details["results"].as_array().unwrap().iter().find(|result| result["tool"] == "probe");
    result.map_or(Value::Null, |result| json!([result["plugin_version"], result["findings"][0]["evidence"]["calls"]]))
}

async fn app_without_plugins(database: Database) -> TestApp {
    TestApp::with(database, Vec::new(), Limits { max_package_mb: 2, ..Limits::default() }).await
}

#[tokio::test]
async fn each_tenant_pins_a_version_and_is_asked_again_for_more() {
    for database in [Some(Database::Sqlite), Database::postgres()].into_iter().flatten() {
        let app = app_without_plugins(database).await;
        let (publisher, acme, globex) = (Publisher::trusted_by(&app).await, &app.acme, &app.globex);
        publisher.publish(&probe());
        assert!(
            acme.post("/apps/probe/enable", json!({}))
                .await
                .refused(409, "approval_needed")
                .contains("Read what every email says")
        );
        enable(acme, "1.0.0").await.ok();
        assert_eq!((served_by(acme, "a").await, served_by(globex, "a").await), (json!(["1.0.0", 1]), Value::Null));
        enable(globex, "1.0.0").await.ok();

        publisher.publish(&package(
            &PROBE_MANIFEST.replace("1.0.0", "1.1.0").replace(r#"["text"]"#, r#"["text", "headers"]"#),
            probe_module(),
        ));
        assert_eq!(acme.get("/apps/probe").await.ok()["app"]["upgrade_version"], "1.1.0");
        assert_eq!(acme.get("/apps/probe/versions/1.1.0").await.ok()["new_permissions"], json!(["email.headers"]));
        acme.post("/apps/probe/enable", json!({ "version": "1.1.0" })).await.refused(409, "approval_needed");
        enable(acme, "1.1.0").await.ok();
        assert_eq!(
            (served_by(acme, "b").await, served_by(globex, "b").await),
            (json!(["1.1.0", 2]), json!(["1.0.0", 1]))
        );

        assert_eq!(acme.get("/apps/probe").await.ok()["previous_version"], "1.0.0");
        acme.post("/apps/probe/enable", json!({ "version": "1.0.0" })).await.ok();
        assert_eq!(served_by(acme, "c").await, json!(["1.0.0", 3]));

        let version = "1.1.0".parse().unwrap();
        RegistryFolder::new(publisher.registry.path())
            .set_yanked("probe", &version, &publisher.key.public(), true)
            .unwrap();
        enable(globex, "1.1.0").await.refused(409, "yanked");

        acme.delete("/apps/probe").await.ok();
        assert_eq!((served_by(acme, "c").await, served_by(acme, "d").await), (json!(["1.0.0", 3]), Value::Null));
    }
}

#[tokio::test]
async fn a_failed_upgrade_names_its_stage_and_leaves_the_old_version_serving() {
    let app = app_without_plugins(Database::Sqlite).await;
    let publisher = Publisher::trusted_by(&app).await;
    publisher.publish(&probe());
    enable(&app.acme, "1.0.0").await.ok();
    let scan = |body: &str| format!(r#"(func (export "postern_scan") (result i32) {body})"#);
    for (version, fields, code) in [
        ("2.0.0", String::new(), "inspect_failed"),
        ("3.0.0", scan("f32.const 0"), "compile_failed"),
        ("4.0.0", scan("unreachable"), "trial_call_failed"),
    ] {
        publisher.publish(&package(&PROBE_MANIFEST.replace("1.0.0", version), from_wat(&fields).module.to_vec()));
        assert!(enable(&app.acme, version).await.refused(422, code).contains("failed at the stage"));
        assert_eq!(served_by(&app.acme, version).await[0], "1.0.0");
    }
}

#[tokio::test]
async fn a_package_that_cannot_be_trusted_is_refused_by_its_cause() {
    let built_in = vec![probe_with(r#"id = "probe""#, r#"id = "ours""#)];
    let app = TestApp::with(Database::Sqlite, built_in, Limits { max_package_mb: 2, ..Limits::default() }).await;
    let publisher = Publisher::trusted_by(&app).await;
    let (rival, stranger) = (SigningKey::generate().unwrap(), SigningKey::generate().unwrap());
    publisher.trust(json!([]), &[&publisher.key, &rival]).await;
    let signed = |package: Package| package.to_bytes(Some(&publisher.key));
    publisher.upload(signed(probe())).await.ok();
    publisher.upload(signed(probe())).await.ok();

    let mut changed = signed(probe());
    let middle = changed.len() / 2;
    changed[middle] ^= 1;
    let padding = BTreeMap::from([("panel/padding".to_owned(), vec![0; 3_000_000].into())]);
    let padded = Package::from_files(probe().files().clone().into_iter().chain(padding).collect()).unwrap();
    for (bytes, status, code, cause) in [
        (changed, 422, "verify_failed", "verify"),
        (probe().to_bytes(None), 422, "verify_failed", "not signed"),
        (probe().to_bytes(Some(&stranger)), 422, "verify_failed", "unknown key"),
        (probe_with("1.0.0", "2.0.0").to_bytes(Some(&rival)), 422, "verify_failed", "another publisher"),
        (signed(probe_with(r#"id = "probe""#, r#"id = "ours""#)), 422, "verify_failed", "reserved"),
        (signed(probe_with("^1", "^2")), 422, "inspect_failed", "needs host API ^2"),
        (signed(probe_with("clock = true", "")), 422, "inspect_failed", "postern_clock"),
        (signed(padded), 422, "verify_failed", "limit"),
        (vec![0; 2_000_001], 422, "verify_failed", "limit of 2 MB"),
        (signed(probe_with("Does what", "Now does what")), 409, "version_exists", "never changes"),
    ] {
        let detail = publisher.upload(bytes).await.refused(status, code);
        assert!(detail.contains(cause), "{detail}");
    }
}

#[tokio::test]
async fn a_registry_works_over_http_and_one_that_fails_hides_no_other() {
    let app = app_without_plugins(Database::Sqlite).await;
    let publisher = Publisher::trusted_by(&app).await;
    publisher.publish(&probe());
    let folder = publisher.registry.path().to_owned();
    let url = serve(Router::new().fallback(async move |uri: axum::http::Uri| {
        std::fs::read(folder.join(&uri.path()[1..])).map_err(|_| axum::http::StatusCode::NOT_FOUND)
    }))
    .await;
    publisher.trust(json!([format!("{url}/missing"), url]), &[&publisher.key]).await;
    assert!(app.acme.get("/apps").await.ok()["registry_errors"][0].as_str().unwrap().contains("404"));
    enable(&app.acme, "1.0.0").await.ok();
}

#[tokio::test]
async fn the_store_orders_by_state_then_licence() {
    let ids = ["support", "unlicensed", "demo-over", "demo", "paid-over", "paid", "off", "shown"];
    let tile = |(order, id): (usize, &&str)| {
        let extra = format!("store_order = {order}\ndisplay_only = {}\nexports", *id == "shown");
        package(&PROBE_MANIFEST.replace(r#""probe""#, &format!("{id:?}")).replace("exports", &extra), probe_module())
    };
    let app = TestApp::with(Database::Sqlite, ids.iter().enumerate().map(tile).collect(), Limits::default()).await;
    let (operator, past) = (app.operator().await, "2020-01-01T00:00:00Z");
    for (id, kind, expiry) in [
        ("support", "contact_support", None),
        ("demo-over", "demo", Some(past)),
        ("demo", "demo", None),
        ("paid-over", "paid", Some(past)),
        ("paid", "paid", None),
        ("off", "paid", None),
    ] {
        operator
            .put(&format!("/apps/{id}/license"), json!({ "license_info": { "license_type": kind, "expiry": expiry } }))
            .await
            .ok();
    }
    app.acme.post("/apps/off/disable", json!({})).await.ok();
    app.acme.post("/apps/shown/enable", json!({})).await.refused(409, "display_only");
    let modules = &app.acme.get("/apps").await.ok()["categories"][1]["modules"];
    assert_eq!(*modules, json!(["paid", "paid-over", "demo", "demo-over", "unlicensed", "support", "off", "shown"]));
}

#[tokio::test]
async fn the_store_and_the_security_stack_each_have_their_own_order() {
    let tile = |(id, store, stack): (&str, i32, i32)| {
        let extra = format!("store_order = {store}\nsecurity_stack_order = {stack}\nexports");
        package(&PROBE_MANIFEST.replace(r#""probe""#, &format!("{id:?}")).replace("exports", &extra), probe_module())
    };
    let app = TestApp::with(Database::Sqlite, [("one", 1, 4), ("two", 2, 3)].map(tile).into(), Limits::default()).await;
    let store = app.acme.get("/apps").await.ok();
    let category = &store["categories"][1];
    assert_eq!(
        json!([category["categoryId"], category["family"], category["modules"], category["security_stack_modules"]]),
        json!(["email_security", "security", ["one", "two"], ["two", "one"]])
    );
    let fields = |name: &str, fields: &[&str]| -> Value {
        let found = store["apps"].as_array().unwrap().iter().find(|found| found["name"] == name).unwrap();
        fields.iter().map(|field| found[*field].clone()).collect()
    };
    assert_eq!(fields("one", &["app_store_order", "security_stack_order"]), json!([1, 4]));
    assert_eq!(fields("one", &["is_saas", "type", "sec_entity"]), json!([false, "engine", "one"]));
    assert_eq!(fields("import", &["is_saas", "type", "sec_entity"]), json!([true, "source", null]));
}

#[test]
fn every_built_in_plugin_passes_the_checks_of_any_other() {
    let catalogue = Catalogue::built_in(&Limits::default()).unwrap();
    assert!(catalogue.defaults().iter().all(|plugin| !plugin.manifest().capabilities.uses_network()));
}

#[test]
fn a_new_default_address_is_a_new_permission() {
    let mut manifest = crate::support::plugins::relay().manifest;
    let ids = |manifest: &_| {
        postern::plugins::permissions::of(manifest).into_iter().map(|asked| asked.id).collect::<Vec<_>>()
    };
    let before = ids(&manifest);
    manifest.settings[0].default = Some("https://new.example".into());
    let added: Vec<_> = ids(&manifest).into_iter().filter(|id| !before.contains(id)).collect();
    assert_eq!(added[..2], ["http:{service=https://new.example}", "credential:{service=https://new.example}"]);
}
