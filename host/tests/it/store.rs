use std::time::Duration;

use bytes::Bytes;
use futures_util::future::join_all;
use postern_store::{Error, Store, blobs, sql};

use crate::support::{Database, TestApp, mail, mail_with_attachment};

fn object_count(app: &TestApp) -> usize {
    walkdir::WalkDir::new(app.node.data.join("blobs"))
        .min_depth(2)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .count()
}

on_both_databases! {
    async fn a_tenants_handle_refuses_an_unscoped_statement(app: TestApp) {
        let outcome = app.acme.db.scalar::<i64>(sql!("SELECT COUNT(*) FROM emails")).await;
        assert!(matches!(outcome, Err(Error::Unscoped(_))), "{outcome:?}");
    }

    async fn concurrent_transactions_commit_and_roll_back_independently(app: TestApp) {
        let write = async |number: i64| {
            let mut tx = app.acme.db.begin().await.unwrap();
            let text = "INSERT INTO app_state (tenant_id, app_id, key, value) VALUES ($tenant, 'a', $1, '1')";
            tx.execute(sql!(text, format!("{number:02}"))).await.unwrap();
            if number % 3 != 0 {
                tx.commit().await.unwrap();
            }
        };
        join_all((0..60).map(write)).await;
        let keys: Vec<String> = app.acme.db.column(sql!("SELECT key FROM app_state WHERE tenant_id = $tenant ORDER BY key")).await.unwrap();
        assert_eq!(keys, (0..60).filter(|number| number % 3 != 0).map(|number| format!("{number:02}")).collect::<Vec<_>>());
    }

    async fn a_transaction_can_change_and_undo_many_megabytes(app: TestApp) {
        let (db, value) = (&app.acme.db, |digit: &str| digit.repeat(2000));
        let mut tx = db.begin().await.unwrap();
        for key in 0..2000 {
            let text = "INSERT INTO app_state (tenant_id, app_id, key, value) VALUES ($tenant, 'a', $1, $2)";
            tx.execute(sql!(text, key.to_string(), value("1"))).await.unwrap();
        }
        tx.commit().await.unwrap();
        for is_large in [false, true] {
            let mut tx = if is_large { db.begin_large() } else { db.begin() }.await.unwrap();
            let change = sql!("UPDATE app_state SET value = $1 WHERE tenant_id = $tenant", value("2"));
            assert_eq!(tx.execute(change).await.unwrap(), 2000);
            drop(tx);
            let values = sql!("SELECT DISTINCT value FROM app_state WHERE tenant_id = $tenant");
            assert_eq!(db.column::<String>(values).await.unwrap(), [value("1")]);
        }
    }

    async fn what_a_committed_transaction_saw_is_visible_to_readers(app: TestApp) {
        let db = &app.acme.db;
        let add_once = async |key: usize| {
            let mut tx = db.begin().await.unwrap();
            let text = "INSERT INTO app_state (tenant_id, app_id, key, value) VALUES ($tenant, 'a', $1, '1') ON CONFLICT DO NOTHING";
            tx.execute(sql!(text, key.to_string())).await.unwrap();
            tx.commit().await.unwrap();
            let text = "SELECT COUNT(*) FROM app_state WHERE tenant_id = $tenant AND key = $1";
            db.scalar::<i64>(sql!(text, key.to_string())).await.unwrap()
        };
        assert_eq!(join_all((0..40).map(|number| add_once(number / 4))).await, [1; 40]);
    }

    async fn original_bytes_results_and_audit_entries_cannot_change(app: TestApp) {
        app.acme.scan(mail("Keep me")).await;
        for change in [
            "UPDATE blobs SET size = 0 WHERE tenant_id = $tenant",
            "UPDATE entities SET blob_sha256 = 'other' WHERE tenant_id = $tenant",
            "UPDATE results SET verdict = 'clean' WHERE tenant_id = $tenant",
            "DELETE FROM results WHERE tenant_id = $tenant",
            "UPDATE audit_log SET actor = 'nobody' WHERE tenant_id = $tenant",
        ] {
            let error = app.acme.db.execute(sql!(change)).await.unwrap_err().to_string();
            assert!(error.contains("cannot be changed"), "{change}: {error}");
        }
    }

    async fn blobs_stay_within_their_tenant_and_orphans_are_swept(app: TestApp) {
        let db = &app.acme.db;
        for bytes in [Bytes::from("small"), Bytes::from(vec![7; 300_000])] {
            let staged = blobs::stage(db, bytes.clone()).await.unwrap();
            let mut tx = db.begin().await.unwrap();
            blobs::insert(&mut tx, &staged).await.unwrap();
            tx.commit().await.unwrap();
            assert_eq!(blobs::read(db, &staged.sha256).await.unwrap(), bytes);
            assert!(matches!(blobs::read(&app.globex.db, &staged.sha256).await, Err(Error::MissingBlob(_))));
        }
        blobs::stage(db, vec![8; 300_000].into()).await.unwrap();
        assert_eq!(object_count(&app), 2);
        assert_eq!(blobs::sweep(db, Duration::from_hours(1)).await.unwrap(), 0);
        crate::support::eventually("the orphan is swept", async || (blobs::sweep(db, Duration::ZERO).await.unwrap() == 1).then_some(())).await;
        assert_eq!(object_count(&app), 1);
    }

    async fn deleting_a_tenant_leaves_only_the_others(app: TestApp) {
        let large = mail_with_attachment("Large", "zeros.bin", &[0; 300_000]);
        app.acme.scan(&large).await;
        let kept = app.globex.add(&large).await;
        app.operator().await.delete("/tenants/acme").await.ok();

        let left = sql!(
            "SELECT (SELECT COUNT(*) FROM entities WHERE tenant_id = $tenant) + (SELECT COUNT(*) FROM blobs WHERE tenant_id = $tenant)
                  + (SELECT COUNT(*) FROM results WHERE tenant_id = $tenant) + (SELECT COUNT(*) FROM audit_log WHERE tenant_id = $tenant)"
        );
        assert_eq!(app.acme.db.scalar::<i64>(left).await.unwrap(), 0);
        assert_eq!(object_count(&app), 1);
        app.acme.get("/tenant").await.refused(401, "unauthenticated");
        assert_eq!(app.globex.get(&format!("/preview/{kept}")).await.status, 200);
    }

    async fn data_reopens_unless_it_is_from_a_later_version(app: TestApp) {
        let reopened = Store::open(&app.node.data, app.database.url()).await.unwrap();
        assert_eq!(reopened.deployment().scalar::<i64>(sql!("SELECT COUNT(*) FROM tenants")).await.unwrap(), 2);
        reopened.deployment().execute(sql!("INSERT INTO migrations (version, applied_at) VALUES (999, 0)")).await.unwrap();
        assert!(matches!(Store::open(&app.node.data, app.database.url()).await, Err(Error::NewerSchema { .. })));
    }
}

#[tokio::test]
async fn row_level_security_stops_a_statement_that_ignores_its_tenant() {
    let Some(database) = Database::postgres() else { return };
    let app = TestApp::start(database).await;
    assert!(!app.node.store.bypasses_row_security().await.unwrap());
    app.acme.add(mail("For acme")).await;
    app.globex.add(mail("For globex")).await;

    let unscoped = sql!("SELECT subject FROM emails WHERE $tenant <> 0");
    assert_eq!(app.acme.db.column::<String>(unscoped).await.unwrap(), ["For acme"]);
    assert_eq!(app.node.store.deployment().scalar::<i64>(sql!("SELECT COUNT(*) FROM emails")).await.unwrap(), 0);
    let planted = sql!("INSERT INTO tenant_domains SELECT $1, 'planted.example' WHERE $tenant <> 0", app.globex.id);
    assert!(app.acme.db.execute(planted).await.unwrap_err().to_string().contains("row-level security"));
}

#[tokio::test]
async fn every_tenant_table_is_fenced_and_keyed_by_its_tenant() {
    let Some(database) = Database::postgres() else { return };
    let app = TestApp::start(database).await;
    let tables: Vec<(String, bool, bool)> = (app.node.store.deployment())
        .all(sql!(
            "SELECT c.relname::text, c.relrowsecurity AND c.relforcerowsecurity, k.conkey[1] = a.attnum
             FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid AND a.attname = 'tenant_id'
             JOIN pg_constraint k ON k.conrelid = c.oid AND k.contype = 'p'"
        ))
        .await
        .unwrap();
    assert!(tables.len() > 10);
    for (table, is_fenced, leads_key) in tables {
        assert!(is_fenced, "{table}");
        // An operator's invitation has no tenant.
        assert!(leads_key || table == "invitations", "{table}");
    }
}
