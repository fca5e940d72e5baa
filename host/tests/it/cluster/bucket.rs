//! Where large blobs go, and what happens when that place is down or is not the deployment's.

use std::{fs, time::Duration};

use bytes::Bytes;
use postern::{limits::Limits, plugins::Catalogue};
use postern_store::{Store, blobs, sql};
use tempfile::TempDir;

use super::{DANA, ROBIN, app_on, count, large_mail, until_some};
use crate::support::{
    Database, Terminal, eventually,
    gateway::Talk,
    mail,
    plugins::probe,
    s3::{Fault, S3},
    smtp_sink::SmtpSink,
};

#[tokio::test]
async fn an_outage_defers_senders_and_scans_and_loses_nothing() {
    let Some(s3) = S3::connect().await else { return };
    let app = app_on(&s3, Database::Sqlite, Catalogue::new(vec![probe()], &Limits::default()).unwrap()).await;
    let (acme, store, next_hop) = (&app.acme, &app.node.store, SmtpSink::start().await);
    acme.relay_to(next_hop.address).await;
    let (mut talk, large) = (Talk::to(app.gateway().await).await.unwrap(), large_mail("Large"));

    s3.set(Fault::Down);
    assert!(store.probe_blobs().await.is_err());
    let reply = talk.offer(ROBIN, &[DANA], large.as_bytes()).await.unwrap();
    assert!(reply.starts_with("451 4.3.0"), "{reply}");
    assert_eq!(count(acme, "SELECT COUNT(*) FROM entities WHERE tenant_id = $tenant").await, 0);
    talk.deliver(ROBIN, &[DANA], mail("Small").as_bytes()).await;
    next_hop.wait_for_count(1).await;

    s3.set(Fault::ReadsFail);
    let id = talk.deliver(ROBIN, &[DANA], large.as_bytes()).await;
    let postponed = "SELECT COUNT(*) FROM jobs WHERE tenant_id = $tenant AND attempts = 0 AND last_error LIKE '%S3%'";
    until_some(acme, postponed).await;
    assert_eq!(acme.scan_details(&id).await["verdict"], "pending");

    s3.set(Fault::None);
    store.probe_blobs().await.unwrap();
    acme.db.execute(sql!("UPDATE jobs SET run_at = 0 WHERE tenant_id = $tenant AND attempts = 0")).await.unwrap();
    assert_eq!(acme.scanned(&id).await["verdict"], "clean");
    assert!(next_hop.wait_for_count(2).await[1].bytes.ends_with(large.as_bytes()));
    assert!(!app.data.path().join("blobs").exists());

    // A restored copy has the same tenant ids, and no row for what came later.
    let folder = TempDir::new().unwrap();
    let twin = Store::open(folder.path(), s3.places(None)).await.unwrap().tenant(acme.id);
    blobs::stage(&twin, Bytes::from(large.clone())).await.unwrap();
    let swept = async || Some(blobs::sweep(&twin, Duration::ZERO).await.unwrap()).filter(|&swept| swept > 0);
    assert_eq!(eventually("its orphan is swept", swept).await, 1);
    assert_eq!(blobs::remove_tenant(store, acme.id).await.unwrap(), 1);
}

#[tokio::test]
async fn a_command_with_another_blob_store_refuses() {
    let (Some(s3), Some(database)) = (S3::connect().await, Database::postgres()) else { return };
    let run = |terminal: &Terminal, variables: Vec<(String, String)>| {
        let mut command = tokio::process::Command::from(terminal.command(&["tenant", "list"]));
        let running = command.envs(variables).output();
        async move {
            let output = running.await.unwrap();
            (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
        }
    };
    let refused = |(status, said): (i32, String), cause: &str| assert!(status == 1 && said.contains(cause), "{said}");
    let changed = |name: &str, value: &str| [s3.variables(), vec![(name.to_owned(), value.to_owned())]].concat();

    // A first start that fails leaves the choice open.
    let on_s3 = Terminal::new(Database::Sqlite);
    refused(run(&on_s3, changed("AWS_SECRET_ACCESS_KEY", "")).await, "needs credentials");
    refused(run(&on_s3, changed("AWS_SECRET_ACCESS_KEY", "wrong")).await, "403");
    refused(run(&on_s3, changed("AWS_ENDPOINT_URL", "127.0.0.1")).await, "is no URL");
    assert_eq!(run(&on_s3, changed("POSTERN_BLOB_URL", "mail")).await.0, 2);
    assert_eq!(run(&on_s3, s3.variables()).await, (0, String::new()));
    refused(run(&on_s3, Vec::new()).await, "Pass --blob-url s3://mail/portal");
    refused(run(&on_s3, changed("POSTERN_BLOB_URL", "s3://mail/other")).await, "not in s3://mail/other");

    // Of two first starts at once, with a folder each, one wins.
    let terminals = [Terminal::new(database.clone()), Terminal::new(database)];
    let (one, other) = tokio::join!(run(&terminals[0], Vec::new()), run(&terminals[1], Vec::new()));
    let (winner, lost) = if one.0 == 0 { (&terminals[0], other) } else { (&terminals[1], one) };
    refused(lost, "in another data folder");
    assert_eq!(run(winner, Vec::new()).await.0, 0);
    refused(run(winner, s3.variables()).await, "copy what is in the folder blobs to s3://mail/portal/");

    // Once a copy in the bucket is in use, the folder is no longer the deployment's.
    let marker = fs::read_dir(winner.folder.path().join("data/blobs")).unwrap().next().unwrap().unwrap();
    let name = marker.file_name().into_string().unwrap();
    s3.put(&format!("{}/{name}", name.strip_prefix("deployment-").unwrap()), &marker.path()).await;
    assert_eq!(run(winner, s3.variables()).await.0, 0);
    refused(run(winner, Vec::new()).await, "Pass --blob-url s3://mail/portal");
}
