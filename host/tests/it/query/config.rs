//! What a client is told, so that it can draw the query builder.

use serde_json::{Value, json};

use crate::support::{Database, TestApp};

fn entry<'a>(list: &'a Value, key: &str, wanted: &Value) -> &'a Value {
    let found = list.as_array().unwrap().iter().find(|one| one[key] == *wanted);
    found.unwrap_or_else(|| panic!("none has the {key} {wanted}"))
}

#[tokio::test]
async fn operators_and_fields_describe_themselves() {
    let app = TestApp::start(Database::Sqlite).await;
    let config = app.acme.get("/query/config?query_domain=email").await.ok();
    for (id, expected) in [
        ("contains", json!(["{field} contains {0}", 1, "folded", false, false, false])),
        ("not_in", json!(["{field} is none of {0}", 1, "folded", false, true, true])),
        ("matches", json!(["{field} matches regex {0}", 1, "folded", true, false, false])),
        ("between", json!(["{field} is between {0} and {1}", 2, "none", false, false, false])),
        ("is_empty", json!(["{field} is empty", 0, "none", false, false, false])),
    ] {
        let operator = entry(&config["operators"], "id", &json!(id));
        let keys = ["expression", "arity", "analyzer", "uses_regex", "is_list", "is_negation"];
        assert_eq!(json!(keys.map(|key| &operator[key])), expected, "{id}");
    }
    for (id, expected) in [
        ("subject", json!(["text", null, 2000, false, 320, false])),
        ("size", json!(["number", "bytes", null, false, 120, false])),
        ("direction", json!(["choice", null, null, true, 140, false])),
    ] {
        let field = entry(&config["fields"], "id", &json!(id));
        let keys = ["type", "unit", "size", "multi_selection", "width", "hidden"];
        assert_eq!(json!(keys.map(|key| &field[key])), expected, "{id}");
    }
    let directions = &entry(&config["fields"], "id", &json!("direction"))["field_values"];
    assert_eq!([0_usize, 1, 2].map(|at| &directions[at]["label"]), ["Incoming", "Outgoing", "Internal"]);
}

#[tokio::test]
async fn each_type_opens_with_columns_and_a_condition_that_it_has() {
    let app = TestApp::start(Database::Sqlite).await;
    for domain in ["user", "group", "email", "file", "message", "click"] {
        let config = app.acme.get(&format!("/query/config?query_domain={domain}")).await.ok();
        assert_eq!([&config["domain"], &config["type"], &config["subtype"]], [domain, "query", "custom"]);
        let first = &config["ui_conditions"][0];
        let condition = super::test(first["field_id"].as_str().unwrap(), first["operator_id"].as_str().unwrap(), "a");
        let query = json!({ "query_domain": domain, "columns": config["ui_columns"], "condition": condition });
        assert_ne!(config["ui_columns"], json!([]), "{domain}");
        assert_eq!(app.acme.post("/query/execute", query).await.ok()["total_rows"], 0, "{domain}");
    }
}
