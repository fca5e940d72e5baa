//! The real router, database, job runner and sandbox, with two tenants.

use std::{ops::Deref, sync::Arc};

use postern::{
    access::invitations,
    api,
    audit::Actor,
    jobs::Runner,
    limits::Limits,
    node::Node,
    plugins::{Catalogue, Sandbox, trust},
    tenants::{self, NewTenant},
};
use postern_registry::Package;
use postern_store::{Id, TenantDb};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{BINARY, Client, Reply, compile_cache, postgres};

pub const PASSWORD: &str = "correct horse battery";

#[derive(Clone)]
pub enum Database {
    Sqlite,
    Postgres(String),
}

impl Database {
    pub fn postgres() -> Option<Self> {
        postgres::new_database().map(Self::Postgres)
    }

    pub fn url(&self) -> Option<&str> {
        match self {
            Self::Sqlite => None,
            Self::Postgres(url) => Some(url),
        }
    }
}

pub struct TestApp {
    pub node: Arc<Node>,
    pub database: Database,
    pub acme: TestTenant,
    pub globex: TestTenant,
    pub visitor: Client,
    runner: Option<Runner>,
    pub data: TempDir,
}

/// Makes requests with an admin's API token.
pub struct TestTenant {
    pub id: Id,
    pub name: &'static str,
    pub db: TenantDb,
    pub setup_url: String,
    client: Client,
}

impl TestApp {
    pub async fn start(database: Database) -> Self {
        Self::with(database, Catalogue::built_in_packages().unwrap(), Limits::default()).await
    }

    pub async fn with(database: Database, packages: Vec<Package>, limits: Limits) -> Self {
        Self::customised(database, packages, limits, |sandbox| sandbox).await
    }

    pub async fn customised(
        database: Database,
        packages: Vec<Package>,
        limits: Limits,
        adjust: fn(Sandbox) -> Sandbox,
    ) -> Self {
        let data = TempDir::new().unwrap();
        let sandbox = adjust(Sandbox::new(BINARY.into(), Some(&compile_cache()), limits).offline(true));
        let node =
            Node::open(data.path(), database.url(), Catalogue::new(packages, &limits).unwrap(), sandbox).await.unwrap();
        Self::around(node, database, data).await
    }

    pub async fn around(node: Arc<Node>, database: Database, data: TempDir) -> Self {
        let visitor = Client::new(api::router(node.clone()));
        Self {
            acme: TestTenant::create(&node, &visitor, "acme").await,
            globex: TestTenant::create(&node, &visitor, "globex").await,
            runner: Some(Runner::start(node.clone(), None)),
            node,
            database,
            visitor,
            data,
        }
    }

    /// Leaves queued jobs to the test.
    pub async fn without_runner(mut self) -> Self {
        self.runner.take().unwrap().stop().await;
        self
    }

    /// A signed-in member, by way of an invitation.
    pub async fn member(&self, tenant: &TestTenant, role: &str) -> Client {
        let invitation =
            json!({ "email": format!("{role}@{}.example", tenant.name), "role_id": role, "send_mail": false });
        self.accept(tenant.post("/invitations", invitation).await.ok()["setup_url"].as_str().unwrap()).await
    }

    pub async fn operator(&self) -> Client {
        let token =
            invitations::invite_operator(&self.node.store.deployment(), &Actor::system(), Some("op@host.example"))
                .await;
        self.accept(&invitations::url("", &token.unwrap())).await
    }

    /// Lets plugins reach the test's own servers.
    pub async fn allow_loopback(&self) {
        let db = self.node.store.deployment();
        let mut trust = trust::read(&db).await.unwrap();
        trust.private_addresses = vec!["127.0.0.1".parse().unwrap()];
        trust::write(&db, &Actor::system(), trust).await.unwrap();
    }

    pub async fn accept(&self, setup_url: &str) -> Client {
        let acceptance = json!({ "token": setup_url.split_once('#').unwrap().1, "password": PASSWORD });
        self.visitor.in_session(&self.visitor.post("/auth/invitation/accept", acceptance).await)
    }
}

impl TestTenant {
    async fn create(node: &Node, visitor: &Client, name: &'static str) -> Self {
        let (domains, admin) = (vec![format!("{name}.example")], Some(format!("first@{name}.example")));
        let new = NewTenant { name: name.into(), domains, admin, with_api_token: true, is_sample: false };
        let created = tenants::create(node, &Actor::system(), new).await.unwrap();
        let client = visitor.with_header("authorization", &format!("Bearer {}", created.api_token.unwrap()));
        Self { id: created.id, name, db: node.store.tenant(created.id), setup_url: created.setup_url.unwrap(), client }
    }

    /// The same tenant, at another node.
    pub fn at(&self, router: axum::Router) -> Self {
        Self { client: self.client.at(router), db: self.db.clone(), setup_url: self.setup_url.clone(), ..*self }
    }

    /// Approves all that the app asks for, and enables it.
    pub async fn enable(&self, app: &str, connection: Value) -> Reply {
        let asked = self.get(&format!("/apps/{app}")).await.ok();
        let ids: Vec<_> = asked["permissions"].as_array().unwrap().iter().map(|permission| &permission["id"]).collect();
        self.post(&format!("/apps/{app}/enable"), json!({ "approved_permissions": ids, "connection": connection }))
            .await
    }

    /// Uploads one message, and gives its id.
    pub async fn add(&self, message: impl AsRef<[u8]>) -> String {
        let report = self.upload("a.eml", message).await.ok();
        report["entities"][0]["entity_id"].as_str().unwrap_or_else(|| panic!("{report}")).to_owned()
    }

    pub async fn scan_details(&self, id: &str) -> Value {
        self.get(&format!("/sql_queries/common/scan_details?entity_id={id}")).await.ok()
    }

    /// The scan details, once there is a verdict.
    pub async fn scanned(&self, id: &str) -> Value {
        super::eventually("it is scanned", async || {
            Some(self.scan_details(id).await).filter(|details| details["verdict"] != "pending")
        })
        .await
    }

    pub async fn scan(&self, message: impl AsRef<[u8]>) -> Value {
        self.scanned(&self.add(message).await).await
    }
}

impl Deref for TestTenant {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}
