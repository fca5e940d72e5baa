//! Backups and moves of a deployment that is taking mail.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    path::Path,
};

use futures_util::future::join_all;
use postern::{
    api,
    audit::Actor,
    backup,
    limits::Limits,
    node::Node,
    plugins::{Catalogue, Sandbox},
};
use postern_store::{Id, Store, sql};
use serde_json::json;
use tempfile::TempDir;

use super::{large_mail, objects_in, original, search};
use crate::support::{BINARY, Client, Database, TestApp, compile_cache, mail_with_attachment};

/// What has been sent to acme, by id.
type Sent = BTreeMap<String, String>;

/// Gives the mail that was acknowledged before `work` began, and all of it.
async fn under_load(app: &TestApp, round: &str, work: impl Future<Output = backup::Summary>) -> (Sent, Sent) {
    let (sent, is_done, next) = (RefCell::new(Sent::new()), Cell::new(false), Cell::new(0));
    let send = async || {
        let number = next.replace(next.get() + 1);
        let subject = format!("Счёт {round} {number}");
        // Dated, so that an attachment's id is as often below its email's as above.
        let dated =
            format!("Date: Mon, 5 Jan 2015 09:00:00 +0000\r\n{}", mail_with_attachment(&subject, "a.txt", b"a"));
        let message = if number % 8 == 0 { large_mail(&subject) } else { dated };
        let id = app.acme.add(&message).await;
        sent.borrow_mut().insert(id, message);
    };
    for _ in 0..9 {
        send().await;
    }
    let before = sent.borrow().clone();
    let sender = async || {
        while !is_done.get() && next.get() < 40 {
            send().await;
        }
    };
    let working = async {
        let summary = work.await;
        is_done.set(true);
        summary
    };
    let (summary, _) = tokio::join!(working, join_all([sender(), sender()]));
    assert!(summary.objects >= 2 && summary.missing_objects.is_empty(), "{summary:?}");
    assert!(sent.borrow().len() > before.len());
    (before, sent.take())
}

async fn assert_arrived(
    app: &TestApp,
    token: &str,
    (data, target): (&Path, &Database),
    round: &str,
    sent: (Sent, Sent),
) {
    let limits = Limits::default();
    let sandbox = Sandbox::new(BINARY.into(), Some(&compile_cache()), limits).offline(true);
    let node = Node::open(data, target.url(), Catalogue::built_in(&limits).unwrap(), sandbox).await.unwrap();
    let acme = Client::new(api::router(node.clone())).with_header("authorization", &format!("Bearer {token}"));
    let db = node.store.tenant(app.acme.id);

    let found = search(&acme, "subject", &format!("СЧЁТ {round}")).await;
    assert!(sent.0.keys().all(|id| found.contains(id)), "{found:?}");
    for id in &found {
        assert_eq!(original(&acme, id).await, sent.1[id].as_bytes());
    }
    let unfinished = sql!(
        "SELECT COUNT(*) FROM entities e WHERE tenant_id = $tenant AND parent_id IS NULL AND (
             NOT EXISTS (SELECT 1 FROM entities WHERE tenant_id = $tenant AND parent_id = e.id)
             OR NOT EXISTS (SELECT 1 FROM results WHERE tenant_id = $tenant AND entity_id = e.id)
                AND NOT EXISTS (SELECT 1 FROM jobs WHERE tenant_id = $tenant AND kind = 'scan' AND verdict = 'pending'))"
    );
    assert_eq!(db.scalar::<i64>(unfinished).await.unwrap(), 0);

    // The triggers and the index work again, and have counted nothing twice.
    acme.upload("a.eml", large_mail("Afterwards")).await.ok();
    assert_eq!(search(&acme, "subject", "afterw").await.len(), 1);
    let counts = sql!(
        "SELECT (SELECT COUNT(*) FROM emails WHERE tenant_id = $tenant),
                (SELECT CAST(SUM(count) AS BIGINT) FROM tallies WHERE tenant_id = $tenant AND kind = 'email'),
                (SELECT CAST(SUM(count) AS BIGINT) FROM login_totals WHERE tenant_id = $tenant)"
    );
    let (emails, tallied, logins): (i64, i64, i64) = db.one(counts).await.unwrap();
    assert_eq!((tallied, logins), (emails, 3));
    assert!(db.execute(sql!("UPDATE blobs SET size = 0 WHERE tenant_id = $tenant")).await.is_err());
    acme.get("/dashboard").await.ok();

    let sealed = app.node.key.seal("test", Id(1), &"kept");
    assert_eq!(node.key.unseal::<String>("test", Id(1), &sealed).unwrap(), "kept");
    let subjects = sql!("SELECT subject FROM emails WHERE tenant_id = $tenant");
    assert_eq!(node.store.tenant(app.globex.id).column::<String>(subjects).await.unwrap(), ["Globex's own"]);
    let operators_invitations = sql!("SELECT COUNT(*) FROM invitations WHERE tenant_id IS NULL");
    assert_eq!(node.store.deployment().scalar::<i64>(operators_invitations).await.unwrap(), 1);
}

on_both_databases! {
    async fn a_backup_and_a_move_under_load_give_the_same_entities_and_bytes(app: TestApp) {
        let (actor, folder) = (Actor::system(), TempDir::new().unwrap());
        let token = app.acme.post("/tokens", json!({ "name": "Check", "role_id": "admin" })).await.ok()["token"].take();
        let token = token.as_str().unwrap();
        app.globex.add(large_mail("Globex's own")).await;
        postern::access::invitations::invite_operator(&app.node.store.deployment(), &actor, None).await.unwrap();
        let login = "INSERT INTO logins (tenant_id, id, app_id, provider_id, at, user_key, user_name, is_success, count)
                     VALUES ($tenant, 1, 'import', 'a', 0, 'dana', 'Dana', TRUE, 3)";
        app.acme.db.execute(sql!(login)).await.unwrap();

        let file = folder.path().join("backup.tar.gz");
        let sent = under_load(&app, "one", async { backup::create(&app.node, &actor, &file, true).await.unwrap() }).await;
        let target = if app.database.url().is_some() { Database::postgres().unwrap() } else { Database::Sqlite };
        let data = TempDir::new().unwrap();
        let store = Store::open(data.path(), target.url()).await.unwrap();

        // A failure at the very end leaves neither rows nor objects.
        let unfit = folder.path().join("unfit.tar.gz");
        with_wrong_count(&file, &unfit);
        let error = backup::restore(&store, data.path(), &actor, &unfit, None).await.unwrap_err();
        assert!(error.to_string().contains("tenants has 2 rows in place of 3"), "{error:#}");
        assert_eq!(store.deployment().scalar::<i64>(sql!("SELECT COUNT(*) FROM tenants")).await.unwrap(), 0);
        assert_eq!(objects_in(&data.path().join("blobs")), 0);

        backup::restore(&store, data.path(), &actor, &file, None).await.unwrap();
        assert_arrived(&app, token, (data.path(), &target), "one", sent).await;

        if app.database.url().is_none() && let Some(target) = Database::postgres() {
            let data = TempDir::new().unwrap();
            let store = Store::open(data.path(), target.url()).await.unwrap();
            let moving = backup::transfer((&app.node.store, app.data.path()), (&store, data.path()), &actor);
            let sent = under_load(&app, "two", async { moving.await.unwrap() }).await;
            assert_arrived(&app, token, (data.path(), &target), "two", sent).await;
        }
    }
}

/// A copy whose summary claims a tenant too many, under a checksum that is worked out as the manual says.
fn with_wrong_count(from: &Path, to: &Path) {
    use sha2::Digest;
    let gzip = flate2::write::GzEncoder::new(std::fs::File::create(to).unwrap(), flate2::Compression::none());
    let (mut tar, mut hash) = (tar::Builder::new(gzip), sha2::Sha256::new());
    for (path, mut bytes) in super::tenants::unpacked(&std::fs::read(from).unwrap()) {
        if path == "summary.json" {
            bytes = String::from_utf8(bytes).unwrap().replace("\"tenants\": 2", "\"tenants\": 3").into();
        } else if path == "checksum" {
            bytes = hex::encode(hash.clone().finalize()).into();
        }
        hash.update(format!("{path} {}\n", bytes.len()));
        hash.update(&bytes);
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        tar.append_data(&mut header, path, &bytes[..]).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap();
}
