//! One real PostgreSQL server for the whole test run, in a temporary folder, with a database for each test.

use std::{
    io::{BufRead, BufReader},
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{
        LazyLock,
        atomic::{AtomicUsize, Ordering},
    },
};

const NOBODY: u32 = 65534;
/// Waits on standard input, so it cleans up when the test process ends, however that happens.
const SUPERVISOR: &str = r#"
    trap '"$1/pg_ctl" -D "$2/data" -m immediate stop >/dev/null; rm -rf "$2"' EXIT
    "$1/initdb" -D "$2/data" -U root -A trust -E UTF8 --locale=C.UTF-8 --no-sync >/dev/null || exit
    "$1/pg_ctl" -D "$2/data" -l "$2/log" -w -t 240 -o "-k $2 -h '' -c fsync=off -c max_connections=400" start >/dev/null || exit
    echo ready
    read -r _
"#;

struct Server {
    programs: PathBuf,
    folder: PathBuf,
    _supervisor: Child,
}

static SERVER: LazyLock<Option<Server>> = LazyLock::new(|| {
    let server = Server::start(find_programs()?);
    server.run("CREATE ROLE portal LOGIN NOSUPERUSER NOBYPASSRLS");
    Some(server)
});

/// The URL of a new, empty database that an ordinary user owns.
pub fn new_database() -> Option<String> {
    static CREATED: AtomicUsize = AtomicUsize::new(0);
    let Some(server) = &*SERVER else {
        super::missing_package("postgresql");
        return None;
    };
    let name = format!("test{}", CREATED.fetch_add(1, Ordering::Relaxed));
    server.run(&format!("CREATE DATABASE {name} OWNER portal"));
    Some(format!("postgres://localhost/{name}?user=portal&host={}", server.folder.display()))
}

/// A closed database has dropped its connections, and takes no new ones.
pub fn set_open(url: &str, is_open: bool) {
    let (server, name) = (SERVER.as_ref().unwrap(), url.split(['/', '?']).nth(3).unwrap());
    server.run(&format!("ALTER DATABASE {name} ALLOW_CONNECTIONS {is_open}"));
    if !is_open {
        server.run(&format!("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = '{name}'"));
    }
}

/// Lets the ordinary user change a setting that is otherwise for superusers.
pub fn allow_setting(name: &str) {
    SERVER.as_ref().unwrap().run(&format!("GRANT SET ON PARAMETER {name} TO portal"));
}

impl Server {
    fn start(programs: PathBuf) -> Self {
        // A socket's path must be short, and the server's user must be able to reach it.
        let folder = tempfile::Builder::new().prefix("postern-pg").tempdir_in("/tmp").unwrap().keep();
        let mut command = Command::new("sh");
        command.args(["-c", SUPERVISOR, "sh"]).args([&programs, &folder]).current_dir(&folder).process_group(0);
        if rustix::process::geteuid().is_root() {
            std::os::unix::fs::chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap();
            command.uid(NOBODY).gid(NOBODY);
        }
        let mut supervisor = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(supervisor.stdout.take().unwrap()).read_line(&mut line).unwrap();
        assert_eq!(line, "ready\n", "PostgreSQL did not start");
        Self { programs, folder, _supervisor: supervisor }
    }

    fn run(&self, statement: &str) {
        let mut psql = Command::new(self.programs.join("psql"));
        let output = psql
            .args(["-X", "-U", "root", "-d", "postgres", "-c", statement, "-h"])
            .arg(&self.folder)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

fn find_programs() -> Option<PathBuf> {
    let debian =
        std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten().map(|entry| entry.path().join("bin"));
    let path = std::env::var_os("PATH").unwrap_or_default();
    debian.chain(std::env::split_paths(&path)).find(|folder| Path::exists(&folder.join("initdb")))
}
