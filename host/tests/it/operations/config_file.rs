use std::fs;

use crate::support::{Database, Terminal, checkout};

#[test]
fn a_flag_beats_a_variable_which_beats_the_file_whose_paths_start_at_its_folder() {
    let terminal = Terminal::new(Database::Sqlite);
    let folder = terminal.folder.path();
    fs::create_dir(folder.join("etc")).unwrap();
    fs::write(
        folder.join("etc/postern.toml"),
        "\u{feff}# Saved on Windows\r\n\r\nData = 'from-file'\r\nMAX_EMAIL_MB = 7\r\n",
    )
    .unwrap();
    let refusal = |arguments: &[&str], variable: Option<&str>| {
        let mut command = terminal.command(arguments);
        command.env_remove("POSTERN_DATA").envs(variable.map(|data| ("POSTERN_DATA", data)));
        String::from_utf8(command.env("POSTERN_CONFIG", "etc/postern.toml").output().unwrap().stdout).unwrap()
    };
    assert!(refusal(&["doctor"], None).contains(" etc/from-file holds no data"));
    assert!(refusal(&["doctor"], Some("from-variable")).contains(" from-variable holds no data"));
    assert!(refusal(&["doctor", "--data", "from-flag"], Some("from-variable")).contains(" from-flag holds no data"));
    assert!(refusal(&["doctor", "--help"], None).contains("POSTERN_MAX_EMAIL_MB=7]"));
}

#[test]
fn a_faulty_file_is_refused_with_the_setting_and_without_its_secrets() {
    let terminal = Terminal::new(Database::Sqlite);
    for (text, cause) in [
        ("htttp = 80", "there is no setting \"htttp\""),
        ("json = true", "there is no setting \"json\""),
        ("max-email-mb = 0", "max-email-mb: 0 is not in 1..=2000"),
        ("log-format = 'xml'", "log-format: it must be one of text, json"),
        ("trusted-proxies = ['10.0.0.0/8', 'lan']", "\"lan\" is not a network"),
        ("[smtp]\nhostname = 'mx.example'", "smtp must be text"),
        ("log_format = 'json'\nlog-format = 'text'", "is set twice"),
        ("\ndatabase-url = postgres://postern:hunter2@db/postern", "line 2: "),
    ] {
        fs::write(terminal.folder.path().join("bad.toml"), text).unwrap();
        let run = terminal.run(&["tenant", "list", "--config=bad.toml"]);
        assert!(run.status == 1 && run.stderr.contains("bad.toml") && run.stderr.contains(cause), "{}", run.stderr);
        assert!(!run.stderr.contains("hunter2"));
    }
    assert!(terminal.run(&["--config", "absent.toml", "openapi"]).stderr.contains("absent.toml: No such file"));
    assert!(!terminal.folder.path().join("data").exists());
}

#[test]
fn every_setting_of_the_shipped_file_is_accepted() {
    let terminal = Terminal::new(Database::Sqlite);
    let shipped = fs::read_to_string(checkout().join("deploy/postern.toml")).unwrap();
    let switched_on = shipped.lines().filter(|line| line.contains(" = ")).map(|line| line.trim_start_matches("# "));
    fs::write(terminal.folder.path().join("all.toml"), switched_on.collect::<Vec<_>>().join("\n")).unwrap();
    let help = terminal.run(&["serve", "--config", "all.toml", "--help"]).succeeded();
    assert!(help.contains("POSTERN_SMTP=0.0.0.0:25]") && !help.contains("PASSWORD"), "{help}");
}
