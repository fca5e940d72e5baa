use std::{fs, os::unix::fs::PermissionsExt};

use postern_store::{Store, Time, sql};

use crate::support::{Database, Terminal};

#[tokio::test]
async fn doctor_passes_a_sound_deployment_and_names_what_is_wrong() {
    for database in [Some(Database::Sqlite), Database::postgres()].into_iter().flatten() {
        let url = database.url().map(|url| url.to_string());
        let terminal = Terminal::new(database);
        let data = terminal.folder.path().join("data");
        assert_eq!(terminal.run(&["doctor"]).status, 1);
        assert!(!data.exists());

        terminal.create_tenant("acme");
        let sound = terminal.run(&["doctor", "--json"]);
        let grade =
            |name: &str| sound.json_lines().into_iter().find(|line| line["check"] == name).unwrap()["grade"].take();
        assert_eq!(
            ["database", "blobs", "sandbox", "tenants", "operator"].map(grade),
            ["ok", "ok", "ok", "ok", "warning"]
        );
        assert_eq!(sound.status, 0);

        let store = Store::open(&data, url.as_deref()).await.unwrap();
        let db = store.tenant(postern::tenants::find(&store.deployment(), "acme").await.unwrap().id);
        let text = "INSERT INTO jobs (tenant_id, id, kind, payload, priority, run_at, attempts)
                    VALUES ($tenant, 1, 'scan', '{}', 0, NULL, 6), ($tenant, 2, 'scan', '{}', 0, $1, 0)";
        db.execute(sql!(text, Time(Time::now().0 - 600_000))).await.unwrap();
        store.close().await;
        fs::set_permissions(&data, fs::Permissions::from_mode(0o755)).unwrap();
        let ailing = terminal.run(&["doctor", "--max-mime-parts", "1"]);
        for words in
            ["chmod 700", "acme: Jobs that failed every attempt: 1.", "Is a server running", "failure  sandbox"]
        {
            assert!(ailing.stdout.contains(words), "{words}: {}", ailing.stdout);
        }
        assert_eq!(ailing.status, 1);
    }
}
