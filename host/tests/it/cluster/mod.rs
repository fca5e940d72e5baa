//! Several nodes, and the S3 bucket that they share.

mod bucket;
mod failover;
mod member;
mod tokens;

use postern::{
    limits::Limits,
    node::Node,
    plugins::{Catalogue, Sandbox},
};
use postern_store::sql;
use tempfile::TempDir;

use crate::support::{BINARY, Database, TestApp, TestTenant, compile_cache, eventually, mail, s3::S3};

const ROBIN: &str = "robin@partner.example";
const DANA: &str = "dana@acme.example";

async fn app_on(s3: &S3, database: Database, catalogue: Catalogue) -> TestApp {
    let sandbox = Sandbox::new(BINARY.into(), Some(&compile_cache()), Limits::default()).offline(true);
    let data = TempDir::new().unwrap();
    let node = Node::open(data.path(), s3.places(database.url()), catalogue, sandbox).await.unwrap();
    TestApp::around(node, database, data).await
}

/// Too large for the database.
fn large_mail(subject: &str) -> String {
    mail(subject) + &format!("{}\r\n", "0".repeat(76)).repeat(3500)
}

async fn count(tenant: &TestTenant, query: &'static str) -> i64 {
    tenant.db.scalar(sql!(query)).await.unwrap()
}

async fn until_some(tenant: &TestTenant, query: &'static str) {
    eventually(query, async || (count(tenant, query).await > 0).then_some(())).await;
}
