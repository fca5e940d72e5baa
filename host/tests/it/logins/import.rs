use std::{fs, path::PathBuf};

use serde_json::{Value, json};

use super::{event_titles, places, rows, upload};
use crate::support::{Database, Terminal, TestApp, TestTenant, report_skipped};

const ENTRA_CSV: &str = "\u{feff}Date (UTC),Request ID,User,Username,Application ID ,IP address,Location,Status,Sign-in error code\r\n\
    2026-03-02T08:10:15Z,a1,Zoë Müller,Zoe@acme.example,x,192.0.2.1,\"Köln, NRW, DE\",Success,0\r\n\
    2026-03-14T17:40:00Z,a2,Lee,lee@acme.example,x,192.0.2.2,\"Leeds, England, GB\",Failure,50126\r\n";

async fn logins(tenant: &TestTenant) -> Vec<Value> {
    rows(tenant, "login", &["at", "user", "is_success", "city"], json!([])).await
}

fn counts(report: &Value) -> Value {
    json!([report["successful"], report["failed"], report["added"], report["duplicates"]])
}

on_both_databases! {
    async fn an_export_that_excel_has_saved_is_the_same_export(app: TestApp) {
        let original = upload(&app.acme, "app=office365_emails", ENTRA_CSV).await.ok();
        assert_eq!(counts(&original), json!([1, 1, 2, 0]));
        let saved = "sep=;\r\nSign-ins, March 2026\r\n\r\nDate (UTC);Request ID;User;Username;IP address;Location;Status;Sign-in error code\r\n\
            02/03/2026 08:10;a1;Zoë Müller;Zoe@acme.example;192.0.2.1;Köln, NRW, DE;Success;0\r\n;;;;;;;\r\n\
            14/03/2026 17:40;a2;Lee;lee@acme.example;192.0.2.2;Leeds, England, GB;Failure;50126\r\n";
        let in_latin1 = Vec::from_iter(saved.chars().map(|character| character as u8));
        assert_eq!(counts(&upload(&app.acme, "app=office365_emails", &in_latin1).await.ok()), json!([1, 1, 0, 2]));
        assert_eq!(counts(&upload(&app.globex, "app=office365_emails", &in_latin1).await.ok()), json!([1, 1, 2, 0]));
        let lee = json!(["2026-03-14T17:40:00Z", "lee@acme.example", false, "Leeds"]);
        assert_eq!(logins(&app.acme).await, [json!(["2026-03-02T08:10:15Z", "zoe@acme.example", true, "Köln"]), lee.clone()]);
        assert_eq!(logins(&app.globex).await, [json!(["2026-03-02T08:10:00Z", "zoe@acme.example", true, "Köln"]), lee]);

        let sources = app.acme.get("/logins/sources").await.ok()["apps"].clone();
        let on_map = sources.as_array().unwrap().iter().filter(|app| app["is_on_map"] == true).map(|app| app["label"].clone());
        assert_eq!(Vec::from_iter(on_map), ["Office 365"]);
    }
}

#[tokio::test]
async fn json_is_read_in_every_wrapping() {
    let app = TestApp::start(Database::Sqlite).await;
    let record = |id: &str| {
        json!({
            "id": id, "createdDateTime": "2026-03-02T08:10:00.1234567Z", "userPrincipalName": "dana@acme.example",
            "status": { "errorCode": 0 }, "location": { "city": "Leeds", "geoCoordinates": { "latitude": 53.8, "longitude": -1.55 } },
        })
    };
    let (one, other) = (record("a"), record("b"));
    for file in [
        json!([one, other]).to_string(),
        json!([one, other]).to_string().replace(":0}", ":0.0}"),
        json!({ "value": [one, other] }).to_string(),
        json!([{ "value": [one] }, { "value": [other] }]).to_string(),
        format!("\u{feff}{one}\r\n{other}\r\n"),
    ] {
        assert_eq!(upload(&app.acme, "app=office365_emails", file).await.ok()["successful"], 2);
    }
    assert_eq!(places(&app.acme, "module=office365_emails").await[0]["count"], 2);
    for (query, file, code) in [
        ("app=google_drive", one.to_string(), "unknown_format"),
        ("app=import", one.to_string(), "unknown_format"),
        ("app=office365_emails", format!("[{one}"), "invalid_json"),
        ("app=office365_emails", "[]".into(), "no_rows"),
        ("app=office365_emails", "PK\x03\x04".into(), "not_csv"),
        ("app=entra", one.to_string(), "unknown_app"),
    ] {
        upload(&app.acme, query, file).await.refused(422, code);
    }
}

#[tokio::test]
async fn times_are_read_by_the_whole_file() {
    let app = TestApp::start(Database::Sqlite).await;
    let file = |user: &str, times: &[&str]| {
        times.iter().fold("time;user;result\n".to_owned(), |file, time| format!("{file}{time};{user};ok\n"))
    };
    let cases: &[(&str, &[&str])] = &[
        ("", &["2026-03-04 21:10"]),
        ("", &["2026-03-04 22:10:00 +01:00"]),
        ("", &["3/4/26 9:10 PM", "3/14/26 9:10 PM"]),
        ("", &["04/03/2026 21:10:00", "14/03/2026 21:10:00"]),
        ("", &["04.03.2026 21:10"]),
        ("", &["Mar 4, 2026 9:10:00 PM"]),
        ("", &["1772658600"]),
        ("", &["46085,8819444444"]),
        ("&date_order=month_first", &["3/4/2026 21:10"]),
        ("&time_zone=Asia/Tokyo", &["2026-03-05 06:10"]),
        ("&time_zone=Asia/Tokyo", &["2026-03-04 21:10 UTC"]),
    ];
    for (number, (options, times)) in cases.iter().enumerate() {
        let user = format!("user{number}");
        upload(&app.acme, &format!("app=import{options}"), file(&user, times)).await.ok();
        let own =
            rows(&app.acme, "login", &["at"], json!([{ "field_id": "user", "operator_id": "is", "values": [user] }]))
                .await;
        assert_eq!(own.first(), Some(&json!(["2026-03-04T21:10:00Z"])), "{times:?}");
    }
    for (times, reason) in [
        (["3/3/2026 8:00", "3/4/2026 8:00"], "Line 3: \"3/4/2026 8:00\" could be 2026-04-03 or 2026-03-04"),
        (["13/3/2026 8:00", "3/13/2026 8:00"], "has the day first, but Line 3"),
    ] {
        let detail = upload(&app.globex, "app=import", file("dana", &times)).await.refused(422, "ambiguous_date");
        assert!(detail.contains(reason), "{detail}");
    }
    let preview =
        upload(&app.globex, "app=import&preview=true", file("dana", &["2026-03-04", "2026-03-04 08:00"])).await.ok();
    assert_eq!(json!([preview["successful"], preview["bad_records"][0]["place"]]), json!([1, "Line 2"]));
    assert!(logins(&app.globex).await.is_empty());
}

#[test]
fn the_command_maps_columns_names_bad_rows_and_adds_nothing_twice() {
    let terminal = Terminal::new(Database::Sqlite);
    terminal.create_tenant("acme");
    let file = "Tag,Uhrzeit,Konto,Code,Lat,Lon\n02.03.2026,08:10:01,dana,0,53.8,-1.55\n02.03.2026,08:10:02,dana,0,53.8,-1.55\n\
                02.03.2026,08:40:00,dana,0,\"1,29\",\"103,85\"\n02.03.2026,09:00:00,lee,17,,\n02.03.2026,09:00:00,,0,,\n";
    fs::write(terminal.folder.path().join("vpn.csv"), file).unwrap();
    let import = |more: &[&str]| {
        terminal.run(&[&["import", "--logins", "vpn.csv", "--app", "import", "--tenant", "acme"], more].concat())
    };
    let unmapped = import(&[]);
    assert!(unmapped.status == 1 && unmapped.stderr.contains("The columns are: Tag, Uhrzeit"), "{}", unmapped.stderr);
    assert_eq!(import(&["--column", "who=Konto"]).status, 2);

    let mapping = [
        "--column=date=Tag",
        "--column=time=Uhrzeit",
        "--column=user=konto",
        "--column=result=Code",
        "--success=0",
        "--json",
    ];
    for (expected, events) in [(json!([3, 1, 4, 0]), 1), (json!([3, 1, 0, 4]), 0)] {
        let run = import(&mapping);
        assert!(run.status == 1 && run.stderr.contains("vpn.csv: Line 6: It has no user."), "{}", run.stderr);
        let report = run.json_lines().remove(0);
        assert_eq!((counts(&report), &report["events"]), (expected, &json!(events)));
    }
}

#[tokio::test]
async fn real_exports_are_read() {
    let Some(folder) = std::env::var_os("POSTERN_SHARED").map(|shared| PathBuf::from(shared).join("samples/logins"))
    else {
        return report_skipped("POSTERN_SHARED is not set");
    };
    let (app, read) = (TestApp::start(Database::Sqlite).await, |name| fs::read(folder.join(name)).unwrap());
    for added in [54, 0] {
        let report = upload(&app.acme, "app=google_drive", read("google-login-activities.json")).await.ok();
        assert_eq!(counts(&report), json!([46, 5, added, 54 - added]));
    }
    for (fail, count) in [(false, 46), (true, 5)] {
        assert_eq!(places(&app.acme, &format!("module=google_drive&fail={fail}")).await[0]["count"], count);
    }
    postern::anomalies::wait_until_judged(&app.acme.db).await.unwrap();
    let titles = event_titles(&app.acme).await;
    assert!(titles.len() == 3 && titles.iter().all(|title| title.starts_with("New outside forwarding")), "{titles:?}");

    let graph = upload(&app.globex, "app=office365_emails", read("entra-signins-graph-reply.json")).await.ok();
    assert!(graph["added"].as_u64() > Some(0) && graph["unlocated"] == 0, "{graph}");
    upload(&app.globex, "app=office365_emails", read("entra-signins-header-only.csv")).await.refused(422, "no_rows");
    upload(&app.globex, "app=google_drive", read("google-drive-activities.json")).await.refused(422, "unknown_format");
}
