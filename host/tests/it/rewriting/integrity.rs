//! What independent programs make of altered mail.

use std::{path::Path, process::Command};

use super::*;
use crate::support::{checkout, drive::Drive, missing_package, plugins::mirror, report_skipped};

/// Runs one of `read_mail.py`'s checks, and gives its answer.
fn python(check: &str, folder: &Path, argument: &str) -> Option<Value> {
    let script = checkout().join("host/tests/it/rewriting/read_mail.py");
    let run = Command::new("/usr/bin/python3").arg(script).arg(check).arg(folder).arg(argument).output();
    let Some(run) = run.ok().filter(|run| !String::from_utf8_lossy(&run.stderr).contains("ModuleNotFoundError")) else {
        missing_package("python3-dkim or python3-authres");
        return None;
    };
    Some(serde_json::from_slice(&run.stdout).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&run.stderr))))
}

/// Sends each message with a Reply-To that earns it a banner, and gives how many were altered.
async fn check_survival(messages: &Path) -> usize {
    let wanted = json!({ "rewrites_links": true, "banners": ["reply_to_elsewhere"] });
    let (scene, folder) = (Scene::start(wanted).await.lenient().await, tempfile::tempdir().unwrap());
    let files = walkdir::WalkDir::new(messages).sort_by_file_name().into_iter().flatten();
    let paths: Vec<_> =
        files.map(|file| file.into_path()).filter(|path| path.extension().is_some_and(|kind| kind == "eml")).collect();
    let mut sent = Vec::new();
    for (number, path) in paths.iter().enumerate() {
        let mut message = format!("Reply-To: robin@elsewhere.example\r\nX-Number: {number}\r\n").into_bytes();
        let saved = std::fs::read(path).unwrap();
        let lines = saved.split_inclusive(|&byte| byte == b'\n').skip(usize::from(saved.starts_with(b"From ")));
        lines.for_each(|line| {
            message.extend(
                [
                    line.strip_suffix(b"\n").unwrap_or(line).split(|&byte| byte == b'\r').collect::<Vec<_>>().concat(),
                    b"\r\n".to_vec(),
                ]
                .concat(),
            )
        });
        gateway::send(scene.smtp, ROBIN, &[DANA], &message).await;
        sent.push(message);
    }
    let (relayed, mut altered) = (scene.next_hop.wait_for_count(sent.len()).await, 0);
    for (number, (path, before)) in paths.iter().zip(sent).enumerate() {
        let mark = format!("X-Number: {number}\r\n");
        let after =
            &relayed.iter().find(|mail| memchr::memmem::find(&mail.bytes, mark.as_bytes()).is_some()).unwrap().bytes;
        altered += usize::from(!after.ends_with(&before));
        let name = format!("{number}-{}", path.file_stem().unwrap().display());
        std::fs::write(folder.path().join(format!("{name}.before")), before).unwrap();
        std::fs::write(folder.path().join(format!("{name}.after")), after).unwrap();
    }
    if let Some(report) = python("compare", folder.path(), "") {
        assert_eq!(report, json!({ "compared": paths.len(), "faults": [] }));
    }
    altered
}

#[tokio::test]
async fn the_sample_tenants_mail_survives() {
    assert!(check_survival(&checkout().join("host/samples/mail")).await > 35);
}

#[tokio::test]
async fn outside_mail_survives() {
    let Some(shared) = std::env::var_os("POSTERN_SHARED") else { return report_skipped("POSTERN_SHARED is not set") };
    assert!(check_survival(&Path::new(&shared).join("samples/mail")).await > 85);
}

#[tokio::test]
async fn only_altered_mail_is_sealed_and_the_seal_verifies() {
    let Ok(made) = Command::new("openssl").args(["genrsa", "2048"]).output() else { return missing_package("openssl") };
    let (scene, key) = (Scene::start(json!({ "rewrites_links": true })).await, String::from_utf8(made.stdout).unwrap());
    scene.put("/gateway/arc", json!({ "domain": "acme.example", "selector": "arc", "private_key": key })).await.ok();
    let gateway = scene.get("/gateway").await;
    assert!(
        gateway.ok()["arc_record"]["name"] == "arc._domainkey.acme.example" && !gateway.text.contains(&key[40..80])
    );

    let folder = tempfile::tempdir().unwrap();
    let sealed = scene.pass(letter("List", "", "See https://tea.example/.")).await.1.bytes;
    let changed = String::from_utf8_lossy(&sealed).replace("See", "Do not see").into_bytes();
    let untouched = scene.pass(letter("Plain", "", "Hello.")).await.1.bytes;
    for (name, bytes) in [("sealed", sealed), ("changed", changed), ("untouched", untouched)] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    if let Some(chains) = python("arc", folder.path(), gateway.ok()["arc_record"]["value"].as_str().unwrap()) {
        assert_eq!(chains, json!({ "sealed": "pass", "changed": "fail", "untouched": "none" }));
    }
}

#[tokio::test]
async fn a_connector_knows_the_altered_message_again() {
    let packages =
        [postern::plugins::Catalogue::built_in_packages().unwrap(), vec![mirror()]].into_iter().flatten().collect();
    let scene = Scene::around(TestApp::with(Database::Sqlite, packages, Default::default()).await, everything()).await;
    let (email, delivered) = scene.pass(letter("List", "", "See https://tea.example/.")).await;
    let drive = Drive::start(&scene.app).await;
    drive.report(
        json!({ "email": { "provider_id": "a", "content": { "text": String::from_utf8(delivered.bytes).unwrap() } } }),
    );
    drive.connect(&scene).await;
    scene.catch_up().await;
    assert_eq!(scene.put("/entity_identifier", json!({ "identifier": "a" })).await.ok()["entity_ids"], json!([email]));
}
