use std::{os::unix::fs::MetadataExt, time::Duration};

use postern::{limits::Limits, plugins::Plugin};
use postern_registry::Package;
use postern_sandbox::{Call, Host, Pool, PoolOptions};
use postern_store::{Time, sql};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::{
    Database, TestApp, TestTenant, eventually, mail,
    plugins::{PROBE_MANIFEST, from_wat, package, probe, probe_module},
};

const SCAN: &str = r#"(func (export "postern_scan") (result i32) i32.const 0)"#;

async fn app_with(plugin: Package, max_engine_seconds: u64) -> TestApp {
    TestApp::with(
        Database::Sqlite,
        vec![plugin],
        Limits { max_engine_seconds, max_plugin_memory_mb: 64, ..Limits::default() },
    )
    .await
}

#[track_caller]
fn assert_not_scanned(details: &Value, status: &str, reason: &str) {
    let result = &details["results"][0];
    assert_eq!((&details["verdict"], &result["status"]), (&json!("not_scanned"), &json!(status)), "{details}");
    assert!(result["reason"].as_str().unwrap().contains(reason), "{details}");
}

async fn calls_started(tenant: &TestTenant, count: i64) {
    let is_reached = async || {
        let values: Vec<String> =
            tenant.db.column(sql!("SELECT value FROM app_state WHERE tenant_id = $tenant")).await.unwrap();
        values.first().filter(|calls| calls.parse::<i64>().unwrap() >= count).map(drop)
    };
    eventually("the plugin is in mid-call", is_reached).await;
}

fn kill_worker(app: &TestApp, tenant: &TestTenant) {
    let [worker] = app.node.sandbox.pool.busy_workers(tenant.id.0)[..] else { panic!("expected one busy worker") };
    kill_process(Pid::from_raw(worker as i32).unwrap(), Signal::KILL).unwrap();
}

#[tokio::test]
async fn a_misbehaving_plugin_gives_not_scanned_and_spares_other_tenants() {
    let app = app_with(probe(), 600).await;
    for (subject, status, reason) in [
        ("hog", "out_of_memory", "ran out of memory"),
        ("trap", "trap", "crashed"),
        ("error", "error", "asked to fail"),
        ("unmapped", "invalid_answer", "no such result"),
        ("bad code", "invalid_answer", "no finding code"),
    ] {
        let (failed, other) =
            tokio::join!(app.acme.scan(mail(subject)), app.globex.scan(mail(&format!("beside {subject}"))));
        assert_not_scanned(&failed, status, reason);
        assert_eq!(other["verdict"], "clean");
    }
    assert_eq!(app.acme.scan(mail("afterwards")).await["verdict"], "clean");
    assert!(app.acme.get("/apps/probe/log").await.text.contains("asked to trap"));
    assert_eq!(app.globex.get("/apps/probe/log").await.ok()["entries"], json!([]));
}

#[tokio::test]
async fn a_looping_plugin_is_stopped_at_its_deadline() {
    let app = app_with(probe(), 8).await;
    let (looping, chattering) = (app.acme.add(mail("loop")).await, app.acme.add(mail("chatter")).await);
    assert_eq!(app.globex.scan(mail("meanwhile")).await["verdict"], "clean");
    for id in [looping, chattering] {
        assert_not_scanned(&app.acme.scanned(&id).await, "timeout", "within 8s");
    }
    assert!(app.acme.get("/apps/probe/log").await.ok()["entries"].as_array().unwrap().len() < 25);
}

#[tokio::test]
async fn one_tenants_stuck_calls_never_hold_every_worker() {
    let app = app_with(probe(), 600).await;
    let mut stuck = Vec::new();
    for number in 0..12 {
        stuck.push(app.acme.add(format!("{}{number}", mail("loop"))).await);
    }
    calls_started(&app.acme, 1).await;
    assert_eq!(app.globex.scan(mail("meanwhile")).await["verdict"], "clean");
    assert_eq!(app.acme.scan_details(&stuck[0]).await["verdict"], "pending");
}

#[tokio::test]
async fn a_call_whose_worker_is_killed_is_tried_again() {
    let app = app_with(probe(), 600).await;
    let id = app.acme.add(mail("loop once")).await;
    calls_started(&app.acme, 1).await;
    let (other, ()) = tokio::join!(app.globex.scan(mail("meanwhile")), async { kill_worker(&app, &app.acme) });
    assert_eq!(other["verdict"], "clean");
    let details = app.acme.scanned(&id).await;
    assert_eq!(
        (&details["verdict"], &details["results"][0]["findings"][0]["evidence"]["calls"]),
        (&json!("clean"), &json!(2))
    );
}

#[tokio::test]
async fn a_call_that_loses_two_workers_is_not_scanned() {
    let app = app_with(probe(), 600).await;
    let id = app.acme.add(mail("loop")).await;
    for attempt in 1..=2 {
        calls_started(&app.acme, attempt).await;
        kill_worker(&app, &app.acme);
    }
    assert_not_scanned(&app.acme.scanned(&id).await, "worker_lost", "exited");
}

#[tokio::test]
async fn an_answer_that_is_no_json_is_not_scanned() {
    let app = app_with(from_wat(SCAN), 600).await;
    assert_not_scanned(&app.acme.scan(mail("anything")).await, "invalid_answer", "makes no sense");
}

#[tokio::test]
async fn a_plugin_reaches_only_its_own_memory_and_blocks() {
    const IMPORTS: &str = r#"
        (import "extism:host/env" "alloc" (func $alloc (param i64) (result i64)))
        (import "extism:host/env" "free" (func $free (param i64)))
        (import "extism:host/env" "load_u64" (func $load_u64 (param i64) (result i64)))
        (import "extism:host/env" "output_set" (func $output_set (param i64 i64)))
        (import "postern:memory" "load" (func $load (param i64 i32 i32)))
        (import "postern:memory" "store" (func $store (param i64 i32 i32)))
        (memory (export "memory") 1)"#;
    for (step, status, reason) in [
        ("(drop (call $load_u64 (i64.add (local.get $block) (i64.const 1))))", "trap", "outside a block"),
        ("(drop (call $load_u64 (i64.const -1)))", "trap", "outside a block"),
        ("(call $free (local.get $block)) (drop (call $load_u64 (local.get $block)))", "trap", "outside a block"),
        ("(call $store (local.get $block) (i32.const 0) (i32.const 9))", "trap", "outside a block"),
        ("(call $load (local.get $block) (i32.const 65529) (i32.const 8))", "trap", "outside its memory"),
        ("(call $output_set (local.get $block) (i64.const 9))", "trap", "outside a block"),
        ("(drop (call $alloc (i64.const -1)))", "out_of_memory", "ran out of memory"),
        ("(loop (drop (call $alloc (i64.const 1000000))) br 0)", "out_of_memory", "ran out of memory"),
    ] {
        let scan = format!(
            r#"(func (export "postern_scan") (result i32) (local $block i64)
                 (local.set $block (call $alloc (i64.const 8))) {step} i32.const 0)"#
        );
        let app = app_with(from_wat(&format!("{IMPORTS} {scan}")), 600).await;
        assert_not_scanned(&app.acme.scan(mail("anything")).await, status, reason);
    }
}

#[tokio::test]
async fn compiled_code_is_kept_and_a_damaged_file_is_replaced() {
    struct NoHost;
    impl Host for NoHost {
        async fn answer(&mut self, function: &str, _: &[u8]) -> Vec<u8> {
            panic!("{function} was called")
        }
    }
    let (cache, plugin) = (tempfile::tempdir().unwrap(), Plugin::load(from_wat(SCAN), &Limits::default()).unwrap());
    let compiled_file = async || {
        let (program, folder) = (env!("CARGO_BIN_EXE_postern").into(), Some(cache.path().to_owned()));
        let pool =
            Pool::new(PoolOptions { program, workers: 1, calls_per_tenant: 1, memory_limit: 1 << 20, cache: folder });
        let deadline = Duration::from_secs(600);
        let call = Call { module: &plugin.module, tenant: 1, export: "postern_scan", input: b"{}", deadline };
        assert_eq!(pool.call(&call, &mut NoHost).await.unwrap(), b"");
        let mut paths = cache.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
        let path = paths.find(|path| path.extension().is_some_and(|extension| extension == "cwasm")).unwrap();
        (path.metadata().unwrap(), path)
    };
    let (first, path) = compiled_file().await;
    assert_eq!(compiled_file().await.0.ino(), first.ino());
    std::fs::remove_file(&path).unwrap();
    std::fs::write(&path, "no code").unwrap();
    assert_eq!(compiled_file().await.0.len(), first.len());
}

#[tokio::test]
async fn start_up_code_is_under_the_deadline_too() {
    let app = app_with(from_wat(&format!("(func $spin (loop br 0)) (start $spin) {SCAN}")), 1).await;
    assert_not_scanned(&app.acme.scan(mail("anything")).await, "timeout", "within 1s");
}

#[tokio::test]
async fn capabilities_answer_for_the_calling_tenant_only() {
    for database in [Some(Database::Sqlite), Database::postgres()].into_iter().flatten() {
        let app = TestApp::with(database, vec![probe()], Limits::default()).await;
        let report = async |tenant: &TestTenant, message: String| {
            tenant.scan(message).await["results"][0]["findings"][0]["evidence"].clone()
        };
        let started = Time::now();
        let first = report(&app.acme, mail("one")).await;
        app.acme.post("/directory", json!({ "name": "Dana", "email": "dana@acme.example" })).await.ok();
        let second = report(&app.acme, mail("two") + &"x".repeat(3_000_000)).await;
        let other = report(&app.globex, mail("one")).await;
        let not_asked_for = report(&app.globex, "From: a@b.example\nContent-Type: text/html\n\n<p>Hi".to_owned()).await;

        let counts =
            |report: &Value| json!([report["calls"], report["instance_calls"], report["people"], report["text_bytes"]]);
        assert_eq!(
            [counts(&first), counts(&second), counts(&other)],
            [json!([1, 1, 0, 8]), json!([2, 2, 1, 3_000_008]), json!([1, 1, 0, 8])]
        );
        assert!((started.0..=Time::now().0).contains(&first["now"].as_i64().unwrap()));
        assert_ne!(first["random"], second["random"]);
        assert_eq!(first["foreign_blob"], "this call has no blob 99");
        assert_eq!(not_asked_for["html_parts"], 0);
    }
}

#[test]
fn a_module_that_reaches_too_far_is_refused_by_name() {
    let importing = |module: &str, name: &str| from_wat(&format!(r#"(import "{module}" "{name}" (func)) {SCAN}"#));
    for (package, cause) in [
        (importing("wasi_snapshot_preview1", "fd_write"), "wasi_snapshot_preview1::fd_write"),
        (importing("extism:host/env", "http_request"), "http_request, which no plugin may use"),
        (importing("extism:host/user", "postern_exec"), "postern_exec, which this host does not have"),
        (from_wat(&format!("(memory 20000) {SCAN}")), "the limit is 512000000"),
        (from_wat(&format!("(table 1 funcref) {SCAN}")), "must declare a maximum"),
        (from_wat(""), "does not export postern_scan"),
        (package(PROBE_MANIFEST, b"not a module".to_vec()), "not valid WebAssembly"),
        (
            package(&PROBE_MANIFEST.replace("state = true", ""), probe_module()),
            "needs `state = true` under [capabilities]",
        ),
        (package(&PROBE_MANIFEST.replace("^1", "^2"), probe_module()), "needs host API ^2"),
    ] {
        let error = Plugin::load(package, &Limits::default()).map(drop).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
