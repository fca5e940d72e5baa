use postern_plugin_sdk::{Change, FileEvent, Forwarding, Party, time};
use serde_json::{Value, json};

use super::{LEEDS, SINGAPORE, add, login};
use crate::support::TestApp;

fn mail(from: &str, to: &str, day: u32, subject: &str) -> String {
    format!("From: {from}\r\nTo: {to}\r\nDate: {day} Mar 2026 10:00:00 +0000\r\nSubject: {subject}\r\n\r\nHello.\r\n")
}

on_both_databases! {
    async fn it_pages_through_all_that_a_user_did(app: TestApp) {
        let acme = &app.acme;
        let entry = json!({ "name": "Dana", "email": "dana@acme.example", "aliases": ["dw@acme.example"] });
        let path = format!("/directory/{}/timeline", acme.post("/directory", entry).await.ok()["id"].as_str().unwrap());
        // More at one instant than a page holds.
        let mut logins = vec![login("01T08:00", "dw", "success", LEEDS); 30];
        logins.extend([login("02T08:10", "dana", "success", LEEDS), login("02T08:40", "dana", "success", SINGAPORE)]);
        logins.push(login("02T09:00", "lee", "failure", LEEDS));
        add(acme, &logins).await;
        for message in [
            mail("robin@partner.example", "dw@acme.example", 3, "In"),
            mail("dana@acme.example", "robin@partner.example", 4, "Out"),
            mail("robin@partner.example", "lee@acme.example", 5, "Another's"),
        ] {
            acme.scan(message).await;
        }
        let (user, at) = (Party { email: "dana@acme.example".into(), ..Party::default() }, time::parse("2026-03-06T08:00:00Z").unwrap());
        let changes = [
            Change::FileEvent(Box::new(FileEvent { at, user: user.clone(), description: "Downloaded it".into(), ..FileEvent::default() })),
            // Inside the organisation, and so no event.
            Change::Forwarding(Forwarding { at: at + time::DAY, user, to: "lee@acme.example".into(), ..Forwarding::default() }),
        ];
        let (tenant, mut tx) = (app.node.tenant(acme.id).await.unwrap(), acme.db.begin().await.unwrap());
        postern::activity::store(&mut tx, &tenant, "import", &changes).await.unwrap();
        tx.commit().await.unwrap();
        postern::anomalies::wait_until_judged(&acme.db).await.unwrap();

        let first = acme.get(&path).await.ok();
        let last = &first["rows"][24];
        let cursor = format!("before={}&before_id={}", last["at"].as_str().unwrap(), last["id"].as_str().unwrap());
        let second = acme.get(&format!("{path}?{cursor}")).await.ok();
        assert_eq!(json!([first["has_more"], second["has_more"]]), json!([true, false]));
        let all = Vec::from_iter([&first, &second].into_iter().flat_map(|page| page["rows"].as_array().unwrap()));
        let kinds = Vec::from_iter(all.iter().map(|row| row["kind"].as_str().unwrap()));
        assert_eq!(kinds, [vec!["forwarding", "file_event", "sent", "received", "event"], vec!["login"; 32]].concat());

        let mail = acme.get(&format!("{path}?topic=mail")).await.ok();
        let titles = Value::from_iter(mail["rows"].as_array().unwrap().iter().map(|row| row["title"].clone()));
        assert_eq!(titles, json!(["lee@acme.example", "Out", "In"]));
    }
}
