//! What an IMAP or ICAP server says, read by the built plugins in the sandbox.

use std::{collections::BTreeMap, sync::Arc};

use postern::{
    connections::Configured,
    limits::Limits,
    plugins::{CallError, Catalogue, capabilities::Session},
};
use postern_registry::Export;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::{io::AsyncWriteExt, net::TcpListener, task::JoinSet};

use super::{fuzzer::Fuzzer, on_the_wire, read_seeds};
use crate::support::{Database, TestApp};

#[derive(Deserialize)]
struct Seeds {
    settings: Map<String, Value>,
    credential: Option<String>,
    #[serde(default)]
    secrets: BTreeMap<String, String>,
    dialogues: Vec<Dialogue>,
}

#[derive(Deserialize)]
struct Dialogue {
    call: Export,
    /// JSON, in which `$connection`, `$settings`, `$content` and `$cursor` are filled in.
    input: String,
    /// All that the server says during one call. Each further call is given the cursor of the one before.
    replies: Vec<String>,
    /// Part of the last answer, which shows that the unchanged replies are read to their end.
    answer: String,
}

struct Scene {
    app: TestApp,
    listener: TcpListener,
    connection: Arc<Configured>,
}

impl Scene {
    async fn start(plugin: &str, seeds: &Seeds) -> Self {
        let mut packages = Catalogue::built_in_packages().unwrap();
        packages.retain(|package| package.manifest.id == plugin);
        let app = TestApp::with(Database::Sqlite, packages, Limits::default()).await;
        app.allow_loopback().await;
        let (listener, mut settings) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), seeds.settings.clone());
        settings.insert("host".into(), json!("127.0.0.1"));
        settings.insert("port".into(), json!(listener.local_addr().unwrap().port()));
        let manifest = app.node.catalogue.all()[0].manifest();
        let mut connection = Configured::new(manifest, app.acme.id, settings, seeds.credential.clone());
        connection.secrets.clone_from(&seeds.secrets);
        Self { app, listener, connection: Arc::new(connection) }
    }

    /// Says it all at once and then ends its side, so that a plugin that expects more does not wait for it.
    async fn serve(&self, reply: &[u8]) {
        let mut connections = JoinSet::new();
        loop {
            let ((mut socket, _), reply) = (self.listener.accept().await.unwrap(), reply.to_vec());
            // The plugin may hang up at any point, or connect again without hanging up.
            connections.spawn(async move {
                let _ = socket.write_all(&reply).await;
                let _ = socket.shutdown().await;
                let _ = tokio::io::copy(&mut socket, &mut tokio::io::sink()).await;
            });
        }
    }

    /// A plugin may report an error. To crash, to run out of time or memory, or to answer nonsense fails the test.
    async fn play(&self, dialogue: &Dialogue, replies: &[Vec<u8>]) -> Result<Value, String> {
        let (node, tenant, mut answer) = (&self.app.node, self.app.acme.id, Value::Null);
        for reply in replies {
            let (plugin, context) = (node.catalogue.all()[0].clone(), node.tenant(tenant).await.unwrap());
            let mut session = Session::new(plugin, context, self.connection.clone(), node.dry_reach(tenant));
            let values = [
                ("$connection", json!(self.connection.for_plugin())),
                ("$settings", json!(self.connection.settings)),
                ("$content", json!(session.blobs.share("Hello".into()))),
                ("$cursor", answer["cursor"].clone()),
            ];
            let input = values
                .iter()
                .fold(dialogue.input.clone(), |text, (name, value)| text.replace(name, &value.to_string()));
            let input: Value = serde_json::from_str(&input).unwrap();
            let outcome = tokio::select! {
                outcome = node.sandbox.call::<Value>(&mut session, dialogue.call, &input) => outcome,
                () = self.serve(reply) => unreachable!(),
            };
            answer = match outcome {
                Ok(answer) => answer,
                Err(CallError::Reported(error)) => return Err(error.message),
                Err(fault) => panic!("{fault}"),
            };
        }
        Ok(answer)
    }
}

async fn fuzz(plugin: &str) {
    let seeds: Seeds = read_seeds(plugin);
    let scene = Scene::start(plugin, &seeds).await;
    let replies_of = |dialogue: &Dialogue| Vec::from_iter(dialogue.replies.iter().map(|reply| on_the_wire(reply)));
    for dialogue in &seeds.dialogues {
        let answer =
            scene.play(dialogue, &replies_of(dialogue)).await.map_or_else(|error| error, |json| json.to_string());
        assert!(answer.contains(&dialogue.answer), "{answer} lacks {}", dialogue.answer);
    }
    let mut fuzzer = Fuzzer::new(300);
    while fuzzer.next_case() {
        let dialogue = fuzzer.pick(&seeds.dialogues);
        let mut replies = replies_of(dialogue);
        let changed = fuzzer.rng.usize(..replies.len());
        replies[changed] = fuzzer.mutate(&replies[changed]);
        fuzzer.count(scene.play(dialogue, &replies).await.is_ok());
    }
    fuzzer.finish(15);
}

#[tokio::test]
async fn imap() {
    fuzz("imap").await;
}

#[tokio::test]
async fn icap() {
    fuzz("icap").await;
}
