//! JSON Schemas of the manifest and the wire types, for editors and for SDKs in other languages.

use postern_plugin_sdk as wire;
use postern_registry::Manifest;
use schemars::{SchemaGenerator, schema_for};
use serde_json::json;

pub const MANIFEST_FILE: &str = "manifest.schema.json";

/// Each file's name and text.
pub fn all() -> [(&'static str, String); 2] {
    [(MANIFEST_FILE, manifest()), ("wire.schema.json", wire())]
}

pub fn manifest() -> String {
    format!("{:#}\n", json!(schema_for!(Manifest)))
}

fn wire() -> String {
    let mut generator = SchemaGenerator::default();
    macro_rules! define {
        ($($name:ident),+) => { $(generator.subschema_for::<wire::$name>();)+ };
    }
    define!(ScanInput, ScanOutput, Connection, ConnectionReport, Stream, SyncInput, Page, ActInput, ActOutput, Error);
    define!(ActivityInput, Anomaly, FindAppsInput, FoundApp);
    define!(BlobRead, LogLine, StateOp, Person, HttpRequest, HttpResponse, TcpRequest);
    define!(LearnInput, FeedInput, FeedPage, Partner, FetchInput, ImportInput, Imported);
    let schema = json!({
        "$schema": generator.settings().meta_schema,
        "title": format!("Postern's wire types, host API {}", wire::HOST_API),
        "$defs": generator.take_definitions(true),
    });
    format!("{schema:#}\n")
}
