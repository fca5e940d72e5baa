//! The commands, and what they refuse.

use super::{large_mail, objects_in, tenants::unpacked};
use crate::support::{Database, Terminal, gateway::Server, s3::S3};

#[tokio::test]
async fn a_deployment_is_backed_up_restored_and_moved_but_never_by_halves() {
    let terminal = Terminal::new(Database::Sqlite);
    let path = |name: &str| terminal.folder.path().join(name);
    let run = |line: &str| terminal.run(&line.split(' ').collect::<Vec<_>>());
    let refused = |line: &str, why: &str| {
        let outcome = run(line);
        assert!(outcome.status == 1 && outcome.stderr.contains(why), "{line}: {}", outcome.stderr);
    };
    refused("backup b.tgz", "holds no data");
    terminal.create_tenant("acme");
    std::fs::write(path("a.eml"), large_mail("Kept")).unwrap();
    run("import a.eml --tenant acme --offline").succeeded();

    let mut server = Server::start(&path("data"), None).await;
    assert!(run("backup b.tgz").succeeded().contains("Backed up 1 tenant: "));
    refused("backup b.tgz", "exists already");
    refused("move --from data --data moved", "stop the source first");
    server.kill().await;

    let whole = std::fs::read(path("b.tgz")).unwrap();
    let key = std::fs::read_to_string(path("data/secret.key")).unwrap();
    assert!(unpacked(&whole).iter().all(|(_, bytes)| !String::from_utf8_lossy(bytes).contains(key.trim())));
    let mut flipped = whole.clone();
    flipped[whole.len() / 2..][..16].iter_mut().for_each(|byte| *byte ^= 0xff);
    for damaged in [&whole[..whole.len() / 2], &whole[..whole.len() - 1], &flipped, b"Hello"] {
        std::fs::write(path("bad.tgz"), damaged).unwrap();
        refused("restore bad.tgz --data new --key data/secret.key", "damaged, cut short or no backup");
    }
    std::fs::write(path("other.key"), "0".repeat(64)).unwrap();
    refused("restore b.tgz --data new --key other.key", "other.key is the wrong key");
    refused("restore b.tgz --data new", "Name its secret.key with --key");
    refused("restore b.tgz", "has tenants or accounts already");
    run("restore b.tgz --check").succeeded();
    // Having been opened, it has a key of its own.
    assert_eq!(run("tenant list --data new").succeeded(), "");
    run("restore b.tgz --data new --key data/secret.key").succeeded();
    assert_eq!(run("retention run --data new").succeeded(), "acme: keeps everything\n");

    let database = Database::postgres().unwrap_or(Database::Sqlite);
    let target =
        format!("--data moved{}", database.url().map_or(String::new(), |url| format!(" --database-url {url}")));
    refused("move --from new --data new", "a data folder of its own");
    run(&format!("move --from new {target}")).succeeded();
    run(&format!("tenant export acme --out acme.tgz {target}")).succeeded();
    let export = unpacked(&std::fs::read(path("acme.tgz")).unwrap());
    assert!(export.iter().any(|(name, bytes)| name.ends_with(".eml") && bytes == large_mail("Kept").as_bytes()));
    assert_eq!(run("tenant list --data new").succeeded(), "acme\n");
    assert_eq!(objects_in(&path("new/blobs")), 1);
    assert!(run(&format!("key status {target}")).succeeded().contains("current since"));

    if database.url().is_some() {
        for command in ["key rotate", "backup empty.tgz", "tenant list"] {
            refused(&format!("{command} --data moved"), "has a secret.key but no postern.db");
        }
        let unused = Database::postgres().unwrap();
        refused(&format!("key retire --data moved --database-url {}", unused.url().unwrap()), "has never been used");
    }

    let objects = walkdir::WalkDir::new(path("new/blobs")).min_depth(2).into_iter().flatten();
    objects.filter(|entry| entry.file_type().is_file()).for_each(|entry| std::fs::remove_file(entry.path()).unwrap());
    refused("backup lossy.tgz --data new", "the blob store had lost 1 object");
    std::fs::copy(path("other.key"), path("new/secret.key")).unwrap();
    refused("serve --offline --http 127.0.0.1:0 --data new", "does not belong to this database");
}

#[tokio::test]
async fn a_deployment_moves_from_disk_to_s3_and_from_there_to_postgresql() {
    let (Some(s3), Some(database)) = (S3::connect().await, Database::postgres()) else { return };
    let terminal = Terminal::new(Database::Sqlite);
    terminal.create_tenant("acme");
    std::fs::write(terminal.folder.path().join("a.eml"), large_mail("Kept")).unwrap();
    terminal.run(&["import", "a.eml", "--tenant", "acme", "--offline"]).succeeded();

    let target = format!("--data last --database-url {}", database.url().unwrap());
    for line in [
        "move --from data --data next".to_owned(),
        format!("move --from next {target}"),
        format!("tenant export acme --out acme.tgz {target}"),
    ] {
        let mut command = terminal.command(&line.split(' ').collect::<Vec<_>>());
        command.envs(s3.variables());
        // This runtime carries the way to the S3 server, so it must not block.
        let output = tokio::process::Command::from(command).output().await.unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    }
    let export = unpacked(&std::fs::read(terminal.folder.path().join("acme.tgz")).unwrap());
    assert!(export.iter().any(|(name, bytes)| name.ends_with(".eml") && bytes == large_mail("Kept").as_bytes()));
    assert_eq!(objects_in(&terminal.folder.path().join("last/blobs")), 0);
}
