//! The plugin author's commands, through the real binary.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use postern_registry::{INDEX_FILE, Index, Package};

use crate::support::{
    Database, Terminal, checkout,
    plugins::{PROBE_MANIFEST, probe_module},
};

/// Someone with Rust and Node.js, but no key yet. Their builds use only what is already on this machine.
struct Author(Terminal);

impl Author {
    fn new() -> Self {
        let author = Self(Terminal::new(Database::Sqlite));
        symlink(checkout().join("node_modules"), author.path("node_modules")).unwrap();
        author
    }

    fn with_probe() -> Self {
        let author = Self::new();
        author.write("probe/plugin.toml", PROBE_MANIFEST);
        author.write("probe.wasm", probe_module());
        author
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.folder.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn edit(&self, name: &str, from: &str, to: &str) {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(from), "{name} has no {from}");
        self.write(name, text.replace(from, to));
    }

    fn package(&self, name: &str) -> Package {
        Package::read(&fs::read(self.path(name)).unwrap(), u64::MAX).unwrap()
    }

    fn index(&self) -> Index {
        Index::parse(&fs::read(self.path("registry").join(INDEX_FILE)).unwrap()).unwrap()
    }

    /// Runs `postern plugin` and gives its status, its standard output and its standard error.
    fn run(&self, line: &str) -> (i32, String, String) {
        let arguments: Vec<_> = ["plugin"].into_iter().chain(line.split(' ')).collect();
        let toolchain = ["PATH", "HOME", "CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"];
        let output = (self.0.command(&arguments))
            .envs(toolchain.iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
            .env("XDG_CONFIG_HOME", self.path("config"))
            .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("scaffolds"))
            .envs([("CARGO_NET_OFFLINE", "true"), ("npm_config_offline", "true")])
            .env("npm_config_update_notifier", "false")
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }

    #[track_caller]
    fn does(&self, line: &str) -> String {
        let (status, stdout, stderr) = self.run(line);
        assert!(status == 0 && !stderr.contains("warning"), "{line}: {stdout}{stderr}");
        stdout
    }

    #[track_caller]
    fn is_refused(&self, line: &str, cause: &str) {
        let (status, stdout, stderr) = self.run(line);
        assert!(status == 1 && stderr.contains(cause), "{line}: {stdout}{stderr}");
    }

    /// Checks what each case of `cases` fails with, in order.
    #[track_caller]
    fn sees_failures(&self, folder: &str, cases: &str, causes: &[&str]) {
        fs::remove_dir_all(self.path(folder).join("tests/cases")).unwrap();
        self.write(&format!("{folder}/tests/cases/wrong.toml"), cases);
        let (status, stdout, stderr) = self.run(&format!("test {folder}"));
        let failures: Vec<_> = stdout.split("FAIL").skip(1).collect();
        assert_eq!((status, failures.len()), (1, causes.len()), "{stdout}{stderr}");
        for (failure, cause) in failures.iter().zip(causes) {
            assert!(failure.contains(cause), "no {cause:?} in {failure}");
        }
    }
}

#[test]
fn a_new_engine_passes_its_cases_and_packs_without_a_key() {
    let author = Author::new();
    author.does("new My.Engine --kind engine");
    assert!(author.does("test My.Engine").ends_with("my-engine: 3 passed, 0 failed\n"));
    assert!(author.does("pack My.Engine --out out/engine.tar.gz").contains("It is unsigned"));
    let package = author.package("out/engine.tar.gz");
    assert!(package.panel_file("remoteEntry.js").is_some() && package.icon_url().is_some());
    for file in ["Cargo.toml", "vendor/postern-plugin-sdk/Cargo.toml", "panel/package.json"] {
        let text = fs::read_to_string(author.path("My.Engine").join(file)).unwrap();
        assert!(!text.contains(checkout().canonicalize().unwrap().to_str().unwrap()), "{text}");
    }
    author.is_refused("new My.Engine --kind engine", "is not empty");
    author.is_refused("new other --kind engine --id Capital", "must start with a letter");
    author.is_refused("new other --kind engine --sdk nowhere", "no SDK at nowhere");
}

#[test]
fn a_new_connector_passes_its_cases_and_wrong_ones_say_why() {
    let author = Author::new();
    symlink(checkout(), author.path("checkout")).unwrap();
    author.does("new my-connector --kind connector --sdk checkout");
    assert!(!author.path("my-connector/vendor/postern-plugin-sdk").exists());
    assert!(author.does("test my-connector").ends_with(" 0 failed\n"));

    let listing = "{ request = 'GET https://mail.example/mailboxes', json = [] }";
    let cases = [
        (format!("http = [{listing}]\nanswer.actions = []"), r#"answer.actions: expected [], got ["quarantine"]"#),
        (format!("http = [{listing}]\nerror.kind = 'resync'"), "expected an error"),
        (format!("http = [{listing}, {listing}]"), "never made: GET https://mail.example/mailboxes"),
        ("error.kind = 'failed'".into(), "GET https://mail.example/mailboxes"),
        (format!("http = [{}]", listing.replace("GET", "PUT")), "expected PUT"),
        (format!("http = [{}]", listing.replace("json = []", "status = 500")), "answered 500"),
        ("settings.client_secret = 'a'".into(), "no setting client_secret"),
    ];
    let text = cases.iter().map(|(case, _)| format!("[[case]]\nname = 'a'\ncall = 'test_connection'\n{case}\n"));
    let text = format!("settings.base_url = 'https://mail.example'\n{}", text.collect::<String>());
    author.sees_failures("my-connector", &text, &cases.map(|(_, cause)| cause));

    // A script is no way around the manifest.
    author.edit("my-connector/plugin.toml", "hosts = [\"{base_url}\"]", "hosts = [\"other.example\"]");
    let case = format!("[[case]]\nname = 'a'\ncall = 'discover'\nhttp = [{listing}]");
    author.sees_failures(
        "my-connector",
        &format!("settings.base_url = 'https://mail.example'\n{case}"),
        &["[capabilities.http]"],
    );
}

#[test]
fn the_assemblyscript_example_passes_its_cases() {
    let author = Author::new();
    symlink(checkout().join("examples/urgent-subject"), author.path("example")).unwrap();
    author.does("test example --module example/build/plugin.wasm");
}

#[test]
fn keygen_keeps_a_key_private_and_never_replaces_it() {
    let author = Author::with_probe();
    let key = author.does("keygen");
    assert_eq!(author.does("keygen"), key);
    assert_eq!(author.path("config/postern/signing.key").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(author.does("pack probe --module probe.wasm --out a").ends_with(&key));
    author.does("pack probe --module probe.wasm --out b");
    assert_eq!(fs::read(author.path("a")).unwrap(), fs::read(author.path("b")).unwrap());
    author.is_refused("pack probe --module probe.wasm --out c --key absent", "cannot read the key absent");
}

#[test]
fn pack_refuses_what_a_portal_would() {
    for (from, to, cause) in [
        ("host_api = \"^1\"", "host_api = \"^2\"", "needs host API ^2"),
        ("state = true", "", "imports postern_state"),
        ("exports =", "icon = '../probe.wasm'\nexports =", "leaves the package"),
        ("exports =", "icon = 'plugin.toml'\nexports =", "must be an .svg or .png"),
        ("exports =", "panels = [{ slot = 'app_page', module = './A' }]\nexports =", "--panel"),
    ] {
        let author = Author::with_probe();
        author.edit("probe/plugin.toml", from, to);
        author.is_refused("pack probe --module probe.wasm --out a", cause);
        assert!(!author.path("a").exists());
    }
}

#[test]
fn a_version_is_published_once_by_its_owner_and_can_be_yanked() {
    let author = Author::with_probe();
    let publish = "publish probe --module probe.wasm --registry registry";
    author.is_refused(publish, "postern plugin keygen");
    author.does("pack probe --module probe.wasm --out unsigned");
    author.does("keygen");
    author.does("publish unsigned --registry registry");
    author.does(publish);
    let release = format!("probe@{}", author.package("unsigned").manifest.version);

    author.edit("probe/plugin.toml", "exports =", "is_beta = true\nexports =");
    author.is_refused(publish, "versions never change");
    author.does("keygen --key other.key");
    author.is_refused(&format!("{publish} --key other.key"), "belongs to another publisher");
    author.is_refused(&format!("yank {release} --registry registry --key other.key"), "belongs to another publisher");

    author.does(&format!("yank {release} --registry registry"));
    assert!(author.index().releases("probe")[0].yanked);
    author.does(&format!("yank {release} --registry registry --undo"));
    assert!(!author.index().releases("probe")[0].yanked);
}

#[test]
fn an_operator_trusts_installs_upgrades_and_rolls_back() {
    let author = Author::with_probe();
    author.0.create_tenant("acme");
    let key = author.does("keygen");
    author.does("pack probe --module probe.wasm --out old.tar.gz");
    author.does("publish old.tar.gz --registry registry");
    let old = author.package("old.tar.gz").manifest.version.to_string();
    let enabled = || {
        let rows = author.0.run(&["plugin", "list", "--tenant", "acme", "--json"]).json_lines();
        rows.into_iter().find(|row| row["id"] == "probe" && row["state"] == "enabled").map(|row| row["version"].clone())
    };

    author.is_refused("install probe", "no registry");
    author.does("trust --registry registry");
    assert!(author.does("list").contains("not trusted"));
    author.is_refused("install old.tar.gz", "unknown key");
    let secret = fs::read_to_string(author.path("config/postern/signing.key")).unwrap();
    let (status, _, refusal) = author.run(&format!("trust --publisher {}", secret.trim()));
    assert!(status == 1 && !refusal.contains(secret.trim()), "{refusal}");
    author.does(&format!("trust --publisher {} --name Us", key.trim()));

    author.is_refused("install probe --tenant acme", "--approve");
    assert_eq!(enabled(), None);
    author.does("install probe --tenant acme --approve");
    author.edit("probe/plugin.toml", &format!("version = \"{old}\""), "version = \"7.0.0\"");
    author.does("publish probe --module probe.wasm --registry registry");
    author.does("install probe --tenant acme");
    assert_eq!(enabled().unwrap(), "7.0.0");
    author.does(&format!("install probe@{old} --tenant acme"));
    assert_eq!(enabled().unwrap(), old);

    author.is_refused("install probe@^8", "no version of probe matches");
    author.does("trust --registry registry/ --remove");
    author.is_refused("trust --registry registry --remove", "not on the list");
}

#[test]
fn the_committed_schemas_are_current() {
    let author = Author::new();
    author.does("schema --out schemas");
    for entry in fs::read_dir(author.path("schemas")).unwrap().map(Result::unwrap) {
        let committed = fs::read(checkout().join("schemas").join(entry.file_name())).ok();
        assert!(committed == fs::read(entry.path()).ok(), "update schemas/ with `make schemas`");
    }
}
