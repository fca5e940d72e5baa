//! Walks every route of the OpenAPI document. A new route needs a line in `route_permissions.txt`, and no change here
//! unless it takes a value that [`Fixtures`] cannot supply; then this test says so.

use std::{cmp::Reverse, panic::AssertUnwindSafe};

use futures_util::FutureExt;
use postern::limits::Limits;
use postern_store::{Id, sql};
use serde_json::{Map, Value, json};

use crate::route_needs::{self, Callers, Needs, is_forbidden};
use crate::support::{
    Client, Database, Reply, TestApp,
    drive::Drive,
    mail, mail_with_attachment,
    plugins::{mirror, relay},
    smtp_sink::SmtpSink,
};

/// Refusals that only the owner of what a request names can get as far as.
const REFUSED_TO_OWNER: &[(&str, &str)] = &[
    ("/api/v1/connections/{id}/sync", "not_a_connector"),
    ("/api/v1/connections/{id}/authorize", "no_authorization"),
    ("/api/v1/gateway/arc", "invalid_key"),
    ("/api/v1/emails/{email_id}/copies/{copy_id}/original", "not_altered"),
    ("/api/v1/operator/packages", "verify_failed"),
    ("/api/v1/logins/import", "no_header"),
    ("/api/v1/query/import", "invalid_request"),
    ("/api/v1/policies/policies_catalog//{id}/send_result", "no_recipients"),
    ("/api/v1/tasks/{id}/cancel", "task_ended"),
];
/// In everything that acme has, and in nothing of globex's.
const MARK: &str = "acme-secret";

/// Ids of things that acme owns.
struct Fixtures {
    email: Value,
    file: Value,
    /// By the path segment before `{id}`.
    by_collection: Vec<(&'static str, Value)>,
    /// Of the test's own SMTP server.
    relay_port: u16,
}

impl Fixtures {
    async fn create(app: &TestApp) -> Self {
        let acme = &app.acme;
        let email = acme.add(mail_with_attachment(MARK, &format!("{MARK}.txt"), MARK.as_bytes())).await;
        acme.scanned(&email).await;
        let file = acme.get(&format!("/sql_queries/import/email_attachments?email_id={email}")).await.ok()["rows"][0]["entityId"].clone();
        let address = format!("{MARK}@acme.example");
        app.member(acme, "analyst").await;
        acme.post("/invitations", json!({ "email": address, "role_id": "analyst" })).await.ok();
        let members = acme.get("/members").await.ok();
        let copy = acme.get(&format!("/sql_queries/import/email_recipients?email_id={email}")).await.ok()["rows"][0]["copy_id"].clone();
        app.globex.enable("relay", Value::Null).await.ok();
        acme.enable("relay", json!({ "label": MARK })).await.ok();
        let exception = json!({ "exception_type": "rule", "exception_payload": { "rule": { "subject": MARK } } });
        let policy = json!({ "app_id": "smtp_gateway", "name": MARK, "mode": "monitor", "rules": [] });
        let drive = Drive::start(app).await;
        drive.add_file(MARK, MARK, &[]);
        drive.add_message("message", MARK);
        drive.report(json!({ "user": { "provider_id": MARK, "name": MARK, "addresses": ["sam@acme.example"] } }));
        drive.report(json!({ "group": { "provider_id": MARK, "name": MARK } }));
        drive.connect(acme).await;
        acme.catch_up().await;
        let text = "SELECT id, entry_id FROM app_accounts WHERE tenant_id = $tenant ORDER BY kind DESC";
        let accounts: Vec<(Id, Id)> = acme.db.all(sql!(text)).await.unwrap();
        let webhook = acme.post("/webhooks", json!({ "name": MARK, "url": "https://siem.example/" })).await.ok();
        let tested = acme.post(&format!("/webhooks/{}/test", webhook["id"].as_str().unwrap()), Value::Null).await.ok();
        let by_collection = vec![
            ("copies", copy),
            ("webhooks", webhook["id"].clone()),
            ("webhook-deliveries", tested["id"].clone()),
            ("roles", app.role(MARK, &[]).await.into()),
            ("items", acme.item_id(MARK).await.into()),
            ("messages", acme.item_id("message").await.into()),
            ("app_accounts", json!(accounts[0].0)),
            ("user", json!(accounts[0].1)),
            ("group", json!(accounts[1].1)),
            ("reports", crate::reports::report(acme, &format!("{MARK} report")).await),
            ("protection/policies", acme.post("/protection/policies", policy).await.ok()["id"].clone()),
            ("events", acme.post("/suspicious_report", json!({ "entity_id": email })).await.ok()["event_id"].clone()),
            ("queue", queued_delivery(app).await),
            ("tasks", acme.tag_task(&email, MARK).await.into()),
            (
                "query",
                acme.post("/query", json!({ "label": MARK, "query_entity_type": "email" })).await.ok()["id"].clone(),
            ),
            ("connections", acme.get("/apps/relay").await.ok()["connections"][0]["id"].clone()),
            ("exceptions", acme.post("/tools/relay/exceptions", exception).await.ok()["ids"][0].clone()),
            ("restore-requests", crate::end_users::plant_request(acme, &email).await),
            ("shadow-apps", crate::dashboards::plant_shadow_app(acme, MARK).await),
            ("blocks", crate::console::plant_shared_block(app, MARK).await),
            ("members", members["members"][0]["id"].clone()),
            ("technicians", members["members"][0]["id"].clone()),
            ("invitations", members["invitations"][0]["id"].clone()),
            ("tokens", acme.post("/tokens", json!({ "name": MARK, "role_id": "analyst" })).await.ok()["id"].clone()),
            ("directory", acme.post("/directory", json!({ "name": MARK, "email": address })).await.ok()["id"].clone()),
        ];
        // Both admins will save this domain, which neither could add after the other.
        for tenant in [acme, &app.globex] {
            let text = "INSERT INTO tenant_domains (tenant_id, domain) VALUES ($tenant, 'other.example')";
            tenant.db.execute(sql!(text)).await.unwrap();
        }
        Self { email: email.into(), file, by_collection, relay_port: 0 }
    }

    fn value_of(&self, name: &str, path: &str) -> Option<Value> {
        let collection =
            self.by_collection.iter().find(|(collection, _)| path.contains(&format!("/{collection}/{{id}}")));
        Some(match name {
            "id" if path.ends_with("/send_result") => return self.value_of("id", "/query/{id}"),
            "id" => collection.map_or(&self.email, |(_, id)| id).clone(),
            "entity_id" if path.ends_with("/file") || path.ends_with("/sectool_exception") => self.file.clone(),
            "entity_id" if path.ends_with("/user") || path.ends_with("/user_groups") => {
                self.value_of("id", "/user/{id}")?
            }
            "entity_id" if path.ends_with("/group") => self.value_of("id", "/group/{id}")?,
            "file_id" => self.file.clone(),
            "role_id" => "end_user".into(),
            "role_name" => format!("Role {}", path.len()).into(),
            "permissions" if path.contains("/roles") => json!([]),
            "kind_permissions" => "file_permissions".into(),
            "app" if path.ends_with("/entity/{id}") => "import".into(),
            "copy_id" => self.by_collection[0].1.clone(),
            "entity_ids" | "entities" => json!([self.email]),
            "tool" | "sec_type" | "sec_entity_type" | "plugin" => "relay".into(),
            "" if path.ends_with("/import") => "a row".into(),
            "host" if path.contains("/operator/relay") => "127.0.0.1".into(),
            "port" if path.contains("/operator/relay") => self.relay_port.into(),
            "policies_ids" => json!([self.value_of("id", "/query/{id}")]),
            "operator" if path.contains("/policy_catalog/") => "pause".into(),
            "event_ids" => json!([self.value_of("id", "/events/{id}")]),
            "module" => "import".into(),
            "feed" => "words".into(),
            "version" => "1.0.0".into(),
            "exception_type" => "hash".into(),
            "exception_str" => "0".repeat(32).into(),
            "entity_id" | "email_id" | "identifier" => self.email.clone(),
            "app" if path.starts_with("/api/v1/apps/") => "relay".into(),
            "app" => "import".into(),
            "type" => "email".into(),
            "name" if path.starts_with("/api/v1/tenants/") => "acme".into(),
            "name" if path.ends_with("/{name}/export") => "acme".into(),
            "email" => format!("new-{}@example.com", path.len()).into(),
            "domains" => json!(["other.example"]),
            _ => return None,
        })
    }

    fn ids(&self) -> impl Iterator<Item = &str> {
        [&self.email, &self.file]
            .into_iter()
            .chain(self.by_collection.iter().map(|(_, id)| id))
            .filter_map(Value::as_str)
    }
}

/// One that the test's own next hop keeps putting off.
async fn queued_delivery(app: &TestApp) -> Value {
    let next_hop = SmtpSink::start().await;
    next_hop.refuse("*", "451 4.3.0 Later");
    app.acme.relay_to(next_hop.address).await;
    crate::support::gateway::send(app.gateway().await, "", &["postmaster@acme.example"], mail(MARK).as_bytes()).await;
    let queued = async || app.acme.get("/gateway/queue").await.ok()["entries"][0].get("id").cloned();
    crate::support::eventually("it is queued", queued).await
}

struct Route {
    method: String,
    path: String,
    uri: String,
    body: (String, String),
    is_public: bool,
}

impl Route {
    fn new(document: &Value, fixtures: &Fixtures, method: &str, path: &str) -> Self {
        let operation = &document["paths"][path][method];
        let (mut uri, mut query) = (path.to_owned(), Vec::new());
        for parameter in
            operation["parameters"].as_array().into_iter().flatten().filter(|parameter| parameter["required"] == true)
        {
            let name = parameter["name"].as_str().unwrap();
            let value = example(document, fixtures, path, name, &parameter["schema"]);
            let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            match parameter["in"].as_str() {
                Some("path") => uri = uri.replace(&format!("{{{name}}}"), &value),
                _ => query.push(format!("{name}={value}")),
            }
        }
        let body = match operation["requestBody"]["content"].as_object().and_then(|content| content.iter().next()) {
            Some((media_type, content)) => {
                (media_type.clone(), example(document, fixtures, path, "", &content["schema"]).to_string())
            }
            None => ("text/plain".to_owned(), String::new()),
        };
        let is_public = operation["security"] == json!([{}]);
        Self { method: method.into(), path: path.into(), uri: format!("{uri}?{}", query.join("&")), body, is_public }
    }

    fn label(&self) -> String {
        format!("{} {}", self.method, self.path.trim_start_matches("/api/v1"))
    }

    async fn call(&self, client: &Client) -> Reply {
        client.send(&self.method.to_uppercase(), &self.uri, &self.body.0, self.body.1.clone().into_bytes()).await
    }
}

/// A value that fits `schema`, naming acme's things wherever it names anything.
fn example(document: &Value, fixtures: &Fixtures, path: &str, name: &str, schema: &Value) -> Value {
    let inner = |name: &str, schema: &Value| example(document, fixtures, path, name, schema);
    if let Some(value) = fixtures.value_of(name, path) {
        return value;
    }
    if let Some(reference) = schema["$ref"].as_str() {
        assert!(!reference.ends_with("/Id"), "{path} takes the id {name}: add one of acme's to Fixtures");
        return inner(name, document.pointer(&reference[1..]).unwrap());
    }
    if let Some(given) =
        [&schema["example"], &schema["examples"][0], &schema["enum"][0]].into_iter().find(|given| !given.is_null())
    {
        return given.clone();
    }
    if let Some(parts) = schema["allOf"].as_array() {
        return parts
            .iter()
            .flat_map(|part| inner(name, part).as_object().unwrap().clone())
            .collect::<Map<_, _>>()
            .into();
    }
    match schema["type"].as_str() {
        Some("object") => {
            let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            required
                .chain(schema["properties"].get("exception_str").map(|_| "exception_str"))
                .map(|name| (name.to_owned(), inner(name, &schema["properties"][name])))
                .collect::<Map<_, _>>()
                .into()
        }
        Some("array") => json!([inner(name, &schema["items"])]),
        Some("string") => "text".into(),
        Some("integer") => 1.into(),
        Some("boolean") => false.into(),
        _ => panic!("{path} takes {name} as {schema}: give it an example"),
    }
}

#[tokio::test]
async fn each_route_serves_only_its_tenant_and_those_with_its_permissions() {
    for database in [Some(Database::Sqlite), Database::postgres()].into_iter().flatten() {
        let app = TestApp::with(database, vec![relay(), mirror()], Limits::default()).await;
        let fixtures = Fixtures::create(&app).await;
        app.globex.add(mail("Globex's own")).await;
        let sink = app.relay().await;
        let fixtures = Fixtures { relay_port: sink.address.port(), ..fixtures };
        let intruder = app.accept(&app.globex.setup_url).await.with_header("x-postern-tenant", "acme");
        let (operator, table) = (app.operator().await, route_needs::table());
        let callers = Callers::create(&app, &table).await;

        let document = app.visitor.get("/openapi.json").await.ok();
        let paths = document["paths"].as_object().unwrap().iter();
        let mut routes: Vec<_> = paths
            .flat_map(|(path, item)| {
                item.as_object().unwrap().keys().map(|method| Route::new(&document, &fixtures, method, path))
            })
            .collect();
        let unknown = Vec::from_iter(table.keys().filter(|line| routes.iter().all(|route| route.label() != **line)));
        assert!(unknown.is_empty(), "route_permissions.txt lists what is no route: {unknown:?}");
        // The rightful owner's requests take effect, so what removes things goes last.
        routes.sort_by_key(|route| {
            let ends_more = ["/tenants/", "/disable", "/apps/"]
                .map(|part| route.path.contains(part) && (route.method == "delete" || part == "/disable"));
            // A thing's parts are removed before the thing.
            let removal = (route.method == "delete").then_some(Reverse(route.path.len()));
            (ends_more[0], ends_more[2], ends_more[1], removal)
        });

        let check = async |route: Route| {
            let label = route.label();
            let needs = table.get(&label).unwrap_or_else(|| panic!("{label} is missing from route_permissions.txt"));
            assert_eq!(route.is_public, *needs == Needs::Public, "{label}: is it meant to be public?");
            if route.is_public {
                return;
            }
            let anonymous = route.call(&app.visitor).await;
            assert_eq!(anonymous.status, 401, "{label} without credentials: {}", anonymous.text);
            if *needs == Needs::OwnTests {
                return;
            }

            // Without an engine, acme's email is not known to be harmless.
            let route = Route { uri: format!("{}&confirm=true&force=true", route.uri), ..route };
            let names_acmes = fixtures.ids().any(|id| route.uri.contains(id) || route.body.1.contains(id));
            let (as_globex, as_intruder) = (route.call(&app.globex).await, route.call(&intruder).await);
            let (let_in, kept_out): (Vec<_>, Vec<_>) = callers.for_route(needs).into_iter().partition(|one| one.2);
            for (who, client, _) in kept_out {
                let reply = route.call(client).await;
                assert!(is_forbidden(&reply), "{label} as {who}: {} {}", reply.status, reply.text);
            }
            if *needs == Needs::AdminSession {
                assert!(is_forbidden(&route.call(&app.acme).await) && is_forbidden(&as_globex), "{label} as a token");
                assert_eq!((as_intruder.status, route.call(let_in[0].1).await.status), (404, 204), "{label}");
                return;
            }
            let is_for_operators = *needs == Needs::Operator;
            let mut as_owner = route.call(&app.acme).await;
            if is_for_operators {
                assert!(is_forbidden(&as_owner), "{label} as an admin's token: {}", as_owner.text);
                as_owner = route.call(&operator).await;
            }
            // Proves that the refusals are not merely those of a malformed request.
            let is_expected =
                REFUSED_TO_OWNER.iter().any(|(path, code)| *path == route.path && as_owner.text.contains(code));
            assert!(as_owner.status < 300 || is_expected, "{label} as its owner: {}", as_owner.text);

            let refusal = if is_for_operators { 403 } else { 404 };
            assert_eq!(
                as_intruder.status, refusal,
                "{label} naming a tenant without being its member: {}",
                as_intruder.text
            );
            assert_eq!(
                as_globex.status,
                if names_acmes || is_for_operators { refusal } else { as_owner.status },
                "{label}: {}",
                as_globex.text
            );
            assert!(
                !fixtures.ids().chain([MARK]).any(|secret| as_globex.text.contains(secret)),
                "{label} leaks: {}",
                as_globex.text
            );
            // These come after the owner, and so may find a thing gone or its name taken.
            // They would repeat the owner's SQL, so one database is enough.
            for (who, client, _) in let_in.into_iter().filter(|_| app.database.url().is_none()) {
                let reply = route.call(client).await;
                let is_served = ![401, 403].contains(&reply.status) && reply.status < 500;
                assert!(is_served, "{label} as {who}: {} {}", reply.status, reply.text);
            }
        };
        // One run names every route that is wrong.
        let mut failures = 0;
        for route in routes {
            failures += usize::from(AssertUnwindSafe(check(route)).catch_unwind().await.is_err());
        }
        assert_eq!(failures, 0, "routes failed their checks, as printed above");
    }
}
