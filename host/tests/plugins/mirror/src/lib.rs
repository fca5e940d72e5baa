//! Passes every call on to a server, and repeats its answer. Content travels as `{"text": …}` in a blob's place.

use postern_plugin_sdk::{
    ActInput, ActOutput, Action, Blob, Change, Connection, ConnectionReport, Connector, FetchInput, HttpRequest, Page,
    Piece, Reply, Result, Stream, SyncInput, Value, json,
};
use serde::de::DeserializeOwned;

struct Mirror;

fn ask<T: DeserializeOwned>(connection: &Connection, call: &str, input: &Value) -> Result<T> {
    let url = format!("{}/{call}", connection.settings.text("service")?);
    let request =
        HttpRequest { method: "POST".into(), url, body: vec![Piece::Text(input.to_string())], ..Default::default() };
    let mut answer = serde_json::from_str(&request.send()?.text)?;
    write_blobs(&mut answer)?;
    match serde_json::from_value(answer)? {
        Reply::Ok(output) => Ok(output),
        Reply::Error(error) => Err(error),
    }
}

fn write_blobs(value: &mut Value) -> Result<()> {
    match value {
        Value::Object(fields) if fields.len() == 1 && fields.contains_key("text") => {
            *value = json!(Blob::write(fields["text"].as_str().unwrap_or_default().as_bytes())?);
            Ok(())
        }
        Value::Object(fields) => fields.values_mut().try_for_each(write_blobs),
        Value::Array(items) => items.iter_mut().try_for_each(write_blobs),
        _ => Ok(()),
    }
}

impl Connector for Mirror {
    fn test_connection(connection: Connection) -> Result<ConnectionReport> {
        ask(&connection, "test", &Value::Null)
    }

    fn discover(connection: Connection) -> Result<Vec<Stream>> {
        ask(&connection, "discover", &Value::Null)
    }

    fn sync(input: SyncInput) -> Result<Page> {
        ask(&input.connection, "sync", &json!(input))
    }

    fn fetch(input: FetchInput) -> Result<Vec<Change>> {
        ask(&input.connection, "fetch", &json!(input))
    }

    fn act(input: ActInput) -> Result<ActOutput> {
        let mut sent = json!(input);
        if let Action::Restore { content, .. } = &input.action {
            sent["action"]["restore"]["content"] = String::from_utf8(content.read_all()?)?.into();
        }
        ask(&input.connection, "act", &sent)
    }
}

postern_plugin_sdk::export!(connector: Mirror);
