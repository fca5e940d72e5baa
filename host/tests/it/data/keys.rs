//! Rotating the secret key across nodes.

use std::time::Duration;

use postern::{
    audit::Actor,
    settings,
    signing::{SecretKey, rotation},
};
use postern_store::{Id, sql};
use tempfile::TempDir;

use crate::support::{Database, eventually};

#[tokio::test]
async fn a_rotation_reaches_every_secret_and_node_and_retiring_ends_the_old_key() {
    for database in [Some(Database::Sqlite), Database::postgres()].into_iter().flatten() {
        let (app, drive) = crate::items::start(database, Default::default()).await;
        let (node, db, actor) = (&app.node, app.node.store.deployment(), Actor::system());
        let key_file = |folder: &TempDir| folder.path().join("secret.key");
        let [running, stopped, forgotten] = [(); 3].map(|()| {
            let folder = TempDir::new().unwrap();
            std::fs::copy(key_file(&app.data), key_file(&folder)).unwrap();
            folder
        });
        let other = SecretKey::open(running.path(), &node.store).await.unwrap();
        let (old_key, link) = (std::fs::read_to_string(key_file(&app.data)).unwrap(), node.key.sign("link", b"id"));
        let old_value = node.key.seal("test", Id(7), &"hunter2");
        settings::set(&db, "test", &format!(r#"{{"password":"{}"}}"#, hex::encode(&old_value))).await.unwrap();
        let new_table = match app.database {
            Database::Sqlite => "CREATE TABLE added_later (id BIGINT PRIMARY KEY, anything BLOB)",
            Database::Postgres(_) => "CREATE TABLE added_later (id BIGINT PRIMARY KEY, anything BYTEA)",
        };
        db.execute(sql!(new_table)).await.unwrap();
        db.execute(sql!("INSERT INTO added_later VALUES (1, $1)", old_value.as_slice())).await.unwrap();

        let (_, resealed) = rotation::rotate(node, &actor, Duration::ZERO).await.unwrap();
        let counts: Vec<_> = rotation::status(node).await.unwrap().into_iter().map(|(_, count)| count).collect();
        assert!(resealed >= 3 && counts == [0, resealed], "{resealed} {counts:?}");
        let new_link = node.key.sign("link", b"id");
        assert_ne!(new_link, link);
        eventually("the other node has the key", async || other.verify("link", &new_link)).await;
        other.refresh(&node.store).await.unwrap();
        assert!(node.key.verify("link", &link).is_some() && other.verify("link", &link).is_some());
        SecretKey::open(stopped.path(), &node.store).await.unwrap();

        assert_eq!(rotation::retire(node, &actor).await.unwrap(), 1);
        eventually("the other node has dropped the old key", async || {
            let is_in_file = std::fs::read_to_string(key_file(&running)).unwrap().contains(&old_key);
            (other.verify("link", &link).is_none() && !is_in_file).then_some(())
        })
        .await;
        assert!(node.key.verify("link", &link).is_none());
        assert!(node.key.unseal::<String>("test", Id(7), &old_value).is_err());
        let setting = settings::get(&db, "test").await.unwrap().unwrap();
        let in_column: Vec<u8> = db.scalar(sql!("SELECT anything FROM added_later")).await.unwrap();
        let restarted = SecretKey::open(stopped.path(), &node.store).await.unwrap();
        for sealed in [in_column, hex::decode(setting.split('"').nth(3).unwrap()).unwrap()] {
            assert_eq!(restarted.unseal::<String>("test", Id(7), &sealed).unwrap(), "hunter2");
            assert!(restarted.unseal::<String>("test", Id(8), &sealed).is_err());
        }
        drive.add_file("plan.txt", "The plan.", &[]);
        app.acme.catch_up().await;
        app.acme.item_id("plan.txt").await;

        let refusal = SecretKey::open(forgotten.path(), &node.store).await.err().unwrap().to_string();
        assert!(refusal.contains("does not belong to this database"), "{refusal}");
        std::fs::remove_file(key_file(&forgotten)).unwrap();
        let refusal = SecretKey::open(forgotten.path(), &node.store).await.err().unwrap().to_string();
        assert!(refusal.contains("is missing") && !key_file(&forgotten).exists(), "{refusal}");
    }
}
