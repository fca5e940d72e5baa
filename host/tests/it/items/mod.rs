//! What the host makes of any connector's files, messages, people and logs.

use postern::{limits::Limits, plugins::Catalogue};
use serde_json::{Value, json};

use crate::support::{Database, Reply, TestApp, TestTenant, drive::Drive, plugins::mirror};

/// Defines each test on both databases, with acme connected to an empty drive.
macro_rules! with_a_drive {
    ($(async fn $name:ident($app:ident, $drive:ident) $body:block)+) => {$(
        mod $name {
            use super::*;
            use $crate::support::{Database, TestApp, drive::Drive};

            async fn run(database: Database) {
                let ($app, $drive): (TestApp, Drive) = $crate::items::start(database, Default::default()).await;
                $body
            }

            #[tokio::test]
            async fn sqlite() {
                run(Database::Sqlite).await;
            }

            #[tokio::test]
            async fn postgres() {
                if let Some(database) = Database::postgres() {
                    run(database).await;
                }
            }
        }
    )+};
}

mod acting;
mod following;
mod mail;
mod people;
mod streams;

const CARDS: &str = "Card numbers: 4111 1111 1111 1111, 5555 5555 5555 4444 and 3782 822463 10005.";

pub async fn start(database: Database, limits: Limits) -> (TestApp, Drive) {
    let packages = [Catalogue::built_in_packages().unwrap(), vec![mirror()]].into_iter().flatten().collect();
    let app = TestApp::with(database, packages, limits).await;
    let drive = Drive::start(&app).await;
    drive.connect(&app.acme).await;
    (app, drive)
}

fn policy(conditions: Value, action: &str) -> Value {
    let rules = json!([{ "name": "Leaks", "conditions": conditions, "actions": [{ "type": action }] }]);
    json!({ "app_id": "mirror", "name": "Everyone", "mode": "protect", "rules": rules })
}

fn leaks() -> Value {
    json!([{ "type": "verdict", "any_of": ["dlp"] }])
}

impl TestTenant {
    async fn profile_of(&self, id: &str) -> Value {
        self.get(&format!("/apps/mirror/entity/{id}")).await.ok()
    }

    async fn act_on(&self, id: &str, action: &str) -> Reply {
        self.post(&format!("/items/{id}/actions"), json!({ "action": action })).await
    }

    /// Those columns of every entity of that type, each row as an array, sorted by the first.
    async fn table(&self, entity_type: &str, columns: &[&str]) -> Value {
        let asked: Vec<_> = columns.iter().map(|id| json!({ "db_id": id })).collect();
        let query = json!({ "query_entity_type": entity_type, "columns": asked, "sort_by": [{ "db_id": columns[0], "order": "asc" }] });
        let page = self.post("/query/execute", query).await.ok();
        let cells = |row: &Value| columns.iter().map(|id| row[id].clone()).collect::<Value>();
        page["rows"].as_array().unwrap().iter().map(cells).collect()
    }
}
