use postern::{
    dashboards::{Period, summary},
    schedules,
};
use postern_store::Time;
use serde_json::{Value, json};

use super::{DAY, letter};
use crate::support::TestApp;

on_both_databases! {
    async fn the_summary_is_mailed_when_it_is_due(app: TestApp) {
        let (acme, sink, now) = (&app.acme, app.relay().await, Time::now());
        for (days_ago, classification) in [(3, Some("phishing")), (4, None), (11, None)] {
            let message = letter("robin@lure.example", "dana@acme.example", "Hello", now - DAY * days_ago);
            acme.add_judged(message, classification).await;
        }
        // Far from today, so that no run falls due by itself.
        let day = (now.0 / DAY.as_millis() as i64 + 4 + 3) % 7;
        let mut form = json!({ "frequency": "weekly", "day": day, "time": "08:00", "email_list": ["cfo@acme.example"] });
        assert_eq!(acme.put("/summary/schedule", form.clone()).await.ok()["is_summary"], true);
        let mut tx = acme.db.begin().await.unwrap();
        schedules::set_next_run(&mut tx, summary::ID, now).await.unwrap();
        tx.commit().await.unwrap();

        let mail = sink.wait_for_count(1).await.remove(0);
        let [from, to] = [7, 1].map(|days| (now - DAY * days).to_string()[..10].to_owned());
        assert_eq!(mail.subject(), format!("Summary Report for acme, {from} to {to}"));
        for line in ["Emails: 2 (the period before: 1)", "Emails: phishing: 1", "dana@acme.example: 1", "lure[.]example: 1"] {
            assert!(mail.text().contains(line), "{line} in {}", mail.text());
        }
        assert!(mail.links()[0].ends_with(&format!("/t/acme/dashboards/summary?from={from}&to={to}&time_zone=UTC")));
        let table = String::from_utf8(mail.attachments().remove(0).1).unwrap();
        assert!(table.contains(&format!(r#""{from}","{to}","Totals","Emails",2,1"#)), "{table}");

        form["password"] = "open sesame".into();
        acme.put("/summary/schedule", form).await.ok();
        acme.post("/summary/schedule/run", Value::Null).await.ok();
        let locked = sink.wait_for_count(2).await.remove(1);
        assert!(locked.attachments()[0].0.ends_with(".zip") && !locked.text().contains("dana@"));

        assert_eq!(acme.get("/schedules").await.ok()["schedules"][0]["label"], "Summary Report");
        assert_eq!(app.globex.get("/schedules").await.ok()["schedules"], json!([]));
        acme.delete("/summary/schedule").await.ok();
        acme.post("/summary/schedule/run", Value::Null).await.refused(404, "not_found");
    }
}

#[test]
fn a_schedule_reports_the_last_whole_period_in_its_zone() {
    let time = serde_json::from_value("2024-02-29T20:00:00Z".into()).unwrap();
    for (frequency, zone, expected) in [
        ("daily", "UTC", "2024-02-28"),
        ("weekly", "Pacific/Auckland", "2024-02-23 to 2024-02-29"),
        ("monthly", "Pacific/Auckland", "2024-02-01 to 2024-02-29"),
        ("monthly", "UTC", "2024-01-01 to 2024-01-31"),
    ] {
        let cadence = serde_json::from_value(json!({ "frequency": frequency, "time": "09:00", "time_zone": zone }));
        assert_eq!(Period::before(time, &cadence.unwrap()).unwrap().text(), expected);
    }
}
