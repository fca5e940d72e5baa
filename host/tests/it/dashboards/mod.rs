//! Dashboards, the Summary Report and Shadow IT.

mod figures;
mod shadow_apps;
mod summary;

use std::time::Duration;

use postern_store::Time;
use serde_json::{Value, json};
pub use shadow_apps::plant_shadow_app;

use crate::support::{Database, TestTenant};

const DAY: Duration = Duration::from_hours(24);

fn databases() -> impl Iterator<Item = Database> {
    [Some(Database::Sqlite), Database::postgres()].into_iter().flatten()
}

fn letter(from: &str, to: &str, subject: &str, sent: Time) -> String {
    let date = jiff::Timestamp::from_millisecond(sent.0).unwrap().strftime("%a, %d %b %Y %H:%M:%S +0000");
    format!("From: {from}\r\nTo: {to}\r\nSubject: {subject}\r\nDate: {date}\r\n\r\nHello.\r\n")
}

impl TestTenant {
    /// Adds a message, and corrects its verdict if one is given.
    async fn add_judged(&self, message: String, classification: Option<&str>) -> String {
        let id = self.add(message).await;
        self.scanned(&id).await;
        if let Some(classification) = classification {
            self.classify_as(&id, classification).await;
        }
        id
    }

    async fn classify_as(&self, id: &str, classification: &str) {
        let correction = json!({ "classification": classification, "entities": [id] });
        self.post("/common/emails_classification", correction).await.ok();
    }

    async fn rows_counted(&self, query: &Value) -> Value {
        let mut request = query.clone();
        request["count_only"] = true.into();
        self.post("/query/execute", request).await.ok()["total_rows"].take()
    }
}
