use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::checkout;

/// Each line is a method and a path.
const SPECIFIED_ROUTES: &str = include_str!("specified_routes.txt");

fn document() -> Value {
    serde_json::to_value(postern::api::document()).unwrap()
}

#[test]
fn the_committed_document_is_current() {
    let committed: Value =
        serde_json::from_slice(&std::fs::read(checkout().join("host/openapi.json")).unwrap()).unwrap();
    assert!(committed == document(), "the shell's types come from host/openapi.json; update it with `make openapi`");
}

#[test]
fn every_specified_route_is_served() {
    let document = document();
    let mut served = BTreeSet::new();
    for (path, item) in document["paths"].as_object().unwrap() {
        served.extend(item.as_object().unwrap().keys().map(|method| (method.to_uppercase(), path.as_str())));
    }
    // A parameter of ours also serves a literal app or tool id in the list, written <like_this>.
    let is_same =
        |ours: &str, specified: &str| ours == specified || ours.starts_with('{') && specified.starts_with(['{', '<']);
    for line in SPECIFIED_ROUTES.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let [method, path] = line.split_whitespace().collect::<Vec<_>>()[..] else { panic!("malformed: {line}") };
        let path = format!("/api/v1{path}");
        let is_served = served.iter().any(|(our_method, ours)| {
            our_method == method
                && ours.split('/').count() == path.split('/').count()
                && ours.split('/').zip(path.split('/')).all(|(a, b)| is_same(a, b))
        });
        assert!(is_served, "{line}");
    }
}

#[test]
fn every_reference_leads_somewhere() {
    let document = document();
    for reference in document.to_string().split("\"$ref\":\"#").skip(1).filter_map(|rest| rest.split('"').next()) {
        assert!(document.pointer(reference).is_some(), "{reference}");
    }
}

#[test]
fn a_parameter_is_said_to_be_in_the_path_only_if_the_path_names_it() {
    for (path, item) in document()["paths"].as_object().unwrap() {
        let lists = item.as_object().unwrap().values().filter_map(|operation| operation["parameters"].as_array());
        for parameter in lists.flatten() {
            let is_named = path.contains(&format!("{{{}}}", parameter["name"].as_str().unwrap()));
            assert_eq!(parameter["in"] == "path", is_named, "{path}: {parameter}");
        }
    }
}
