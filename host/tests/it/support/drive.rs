//! The service behind the mirror connector: files and messages in the wire's own shapes, and a feed for each stream.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard},
};

use axum::{Json, Router, extract::Path, routing::post};
use postern_store::sql;
use serde_json::{Value, json};

use super::{TestApp, TestTenant, eventually, serve};

#[derive(Default)]
pub struct World {
    /// By id: `{"file": …}` or `{"message": …}`.
    pub items: BTreeMap<String, Value>,
    pub feeds: BTreeMap<String, Vec<Value>>,
    /// Error kinds, by a call's name or by a stream's or an item's id.
    pub errors: BTreeMap<String, &'static str>,
    pub is_read_only: bool,
    /// Whether it says yes to actions and does nothing.
    pub ignores_actions: bool,
    pub actions: Vec<Value>,
    pub downloads: usize,
}

#[derive(Clone)]
pub struct Drive {
    world: Arc<Mutex<World>>,
    pub url: String,
}

pub fn owner() -> Value {
    json!({ "id": "owner", "is_owner": true, "role": "owner", "party": { "name": "Dana", "email": "dana@acme.example" } })
}

pub fn public_link() -> Value {
    json!({ "id": "https://drive.acme.example/s/open-sesame", "holder": "anyone", "is_link": true, "role": "viewer" })
}

pub fn collaborator(email: &str) -> Value {
    json!({ "id": email, "party": { "email": email }, "role": "editor", "fields": { "canView": true, "undeclared": 1 } })
}

impl World {
    fn answer(&mut self, call: &str, input: &Value) -> Result<Value, Value> {
        let (stream, id) = (input["stream"]["id"].as_str().unwrap_or_default(), input["hint"]["provider_id"].as_str());
        if let Some(kind) = self.errors.get(call).or(self.errors.get(id.unwrap_or(stream))) {
            return Err(json!({ "kind": kind, "message": "the service says no" }));
        }
        let all = ["quarantine", "vault", "tombstone", "remove_link", "remove_collaborator", "revoke_sessions"];
        Ok(match call {
            "test" => json!({ "actions": if self.is_read_only { &[][..] } else { &all }, "warnings": ["No labels."] }),
            "discover" => {
                json!([{ "id": "main", "label": "Main", "owner": { "name": "Dana", "addresses": ["dana@acme.example"] } }])
            }
            "sync" => {
                let feed = self.feeds.entry(stream.into()).or_default();
                json!({ "changes": feed[input["cursor"].as_u64().unwrap_or(0) as usize..], "cursor": feed.len() })
            }
            "fetch" => self.fetch(id.unwrap().rsplit('/').next().unwrap(), &input["known"]["version"])?,
            _ => self.act(&input["action"]),
        })
    }

    fn fetch(&mut self, id: &str, known_version: &Value) -> Result<Value, Value> {
        let mut item = self.items.get(id).cloned().ok_or(json!({ "kind": "gone", "message": "not found" }))?;
        match item.get_mut("file") {
            Some(file) if file["version"] == *known_version => file["content"] = "unchanged".into(),
            _ => self.downloads += 1,
        }
        Ok(json!([item]))
    }

    /// A quarantine deletes the file, and a restore uploads it under a new id.
    fn act(&mut self, action: &Value) -> Value {
        self.actions.push(action.clone());
        let (name, given) = action.as_object().unwrap().iter().next().unwrap();
        let id = given["provider_id"].as_str().unwrap_or_default();
        match (name.as_str(), given["hold"].as_str()) {
            ("prepare_hold", _) => {
                return json!({ "receipt": { "was": self.items[id].to_string(), "hold": given["hold"] } });
            }
            _ if self.ignores_actions => {}
            ("hold", Some("quarantine")) => drop(self.items.remove(id)),
            ("hold", Some("vault")) => {
                let file = &mut self.items.get_mut(id).unwrap()["file"];
                (file["places"], file["folder_name"], file["permissions"]) =
                    (json!(["vault"]), "Vault".into(), json!([owner()]));
            }
            ("hold", _) => {
                let message = &mut self.items.get_mut(id).unwrap()["message"];
                (message["text"], message["is_tombstoned"]) = ("Removed.".into(), true.into());
            }
            ("revoke", _) => {
                let permissions = self.items.get_mut(id).unwrap()["file"]["permissions"].as_array_mut().unwrap();
                permissions.retain(|permission| permission["id"] != given["permission_id"]);
            }
            ("restore", _) => return self.restore(given),
            _ => {}
        }
        json!({})
    }

    fn restore(&mut self, given: &Value) -> Value {
        let mut item: Value = serde_json::from_str(given["receipt"]["was"].as_str().unwrap()).unwrap();
        let fields = item.as_object_mut().unwrap().values_mut().next().unwrap();
        if given["receipt"]["hold"] == "quarantine" {
            fields["provider_id"] = format!("{}-again", fields["provider_id"].as_str().unwrap()).into();
            (fields["version"], fields["content"]) = ("again".into(), json!({ "bytes": { "text": given["content"] } }));
        }
        let id = fields["provider_id"].as_str().unwrap().to_owned();
        self.items.insert(id.clone(), item);
        json!({ "provider_id": id })
    }
}

impl Drive {
    pub async fn start(app: &TestApp) -> Self {
        app.allow_loopback().await;
        let world = Arc::new(Mutex::new(World::default()));
        let shared = world.clone();
        let answer = async move |Path(call): Path<String>, body: String| {
            let answer = shared.lock().unwrap().answer(&call, &serde_json::from_str(&body).unwrap());
            Json(answer.map_or_else(|error| json!({ "error": error }), |ok| json!({ "ok": ok })))
        };
        Self { world, url: serve(Router::new().route("/{call}", post(answer))).await }
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap()
    }

    /// Waits for the first sync, which would otherwise race with what the test reports next.
    pub async fn connect(&self, tenant: &TestTenant) {
        tenant.enable("mirror", json!({ "values": { "service": self.url } })).await.ok();
        tenant.caught_up().await;
    }

    pub fn report(&self, change: Value) {
        self.world().feeds.entry("main".into()).or_default().push(change);
    }

    pub fn hint(&self, kind: &str, id: &str, is_backfill: bool) {
        self.report(json!({ "stale": { "kind": kind, "provider_id": id, "is_backfill": is_backfill } }));
    }

    /// A file of Dana's from 2020, of which the feed says nothing yet.
    pub fn put_file(&self, name: &str, text: &str, shared: &[Value]) {
        let file = json!({
            "provider_id": name, "name": name, "version": text, "content": { "bytes": { "text": text } },
            "folder_name": "Finance", "places": ["finance"], "owner": owner()["party"], "updated_at": 1_600_000_000_000i64,
            "permissions": ([&[owner()], shared].concat()), "particulars": { "stars": 3 },
        });
        self.world().items.insert(name.into(), json!({ "file": file }));
    }

    pub fn add_file(&self, name: &str, text: &str, shared: &[Value]) {
        self.put_file(name, text, shared);
        self.hint("file", name, false);
    }

    pub fn add_message(&self, id: &str, text: &str) {
        let chat = json!({ "channel_name": "deals", "team_id": "T1", "channel_id": "C1", "conversation_id": "thread-1", "is_external": true });
        let sender = json!({ "id": "U1", "name": "Dana", "email": "dana@acme.example" });
        let message =
            json!({ "provider_id": id, "text": text, "sender": sender, "chat": chat, "sent_at": 1_700_000_000_000i64 });
        self.world().items.insert(id.into(), json!({ "message": message }));
        self.hint("message", id, false);
    }

    pub fn edit(&self, name: &str, field: &str, value: Value) {
        self.world().items.get_mut(name).unwrap()["file"][field] = value;
        self.hint("file", name, false);
    }

    pub fn share(&self, name: &str, shared: &[Value]) {
        self.edit(name, "permissions", [&[owner()], shared].concat().into());
    }

    pub fn file(&self, name: &str) -> Value {
        self.world().items.get(name).map(|item| item["file"].clone()).unwrap_or_default()
    }
}

impl TestTenant {
    /// Syncs the mirror now, and waits until all is scanned and acted on. Gives the connection.
    pub async fn catch_up(&self) -> Value {
        let id = self.mirror_connection().await["id"].as_str().unwrap().to_owned();
        self.post(&format!("/connections/{id}/sync"), json!({})).await.ok();
        self.caught_up().await
    }

    async fn mirror_connection(&self) -> Value {
        self.get("/apps/mirror").await.ok()["connections"][0].clone()
    }

    async fn caught_up(&self) -> Value {
        eventually("it has caught up", async || {
            let status = self.mirror_connection().await;
            (status["is_caught_up"] == true && self.get("/work").await.ok()["waiting"] == 0).then_some(status)
        })
        .await
    }

    pub async fn item_id(&self, provider_id: &str) -> String {
        let found = self.db.scalar::<postern_store::Id>(sql!(
            "SELECT id FROM items WHERE tenant_id = $tenant AND provider_id = $1",
            provider_id
        ));
        found.await.unwrap_or_else(|_| panic!("{provider_id} is missing")).to_string()
    }
}
