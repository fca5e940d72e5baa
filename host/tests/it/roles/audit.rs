use postern::audit::{Actor, ActorKind};
use postern_store::Time;
use serde_json::json;

use super::{each, text};
use crate::support::TestApp;

type Filter<'a> = &'a [(&'a str, &'a str)];

on_both_databases! {
    async fn both_logs_are_searched_by_text_actor_action_and_period(app: TestApp) {
        let (mut tx, zoe) = (app.acme.db.begin().await.unwrap(), Actor::new(ActorKind::Analyst, "Zoë@acme.example"));
        for (target, note) in [("100% sure", "say \"a_b\""), ("1000 sure", "say \"axb\""), ("СЧЁТ", "c:\\temp!")] {
            zoe.record(&mut tx, "note.added", target, json!({ "notes": [note] })).await.unwrap();
        }
        for number in 0..101 {
            Actor::system().record(&mut tx, "filler.added", &number.to_string(), json!({})).await.unwrap();
        }
        tx.commit().await.unwrap();

        let search = async |filter: &[(&str, &str)]| {
            let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(filter).finish();
            app.acme.get(&format!("/audit?{query}")).await
        };
        let (past, future) = (Time(1000).to_string(), "9999-01-01T00:00:00Z");
        let all = ["СЧЁТ", "1000 sure", "100% sure"];
        let cases: [(Filter, &[&str]); 10] = [
            (&[("text", "0%")], &["100% sure"]),
            (&[("text", "\"A_B\"")], &["100% sure"]),
            (&[("text", "счёт C:\\TEMP!")], &["СЧЁТ"]),
            (&[("text", "sure note")], &all[1..]),
            (&[("text", "' OR 1=1 --")], &[]),
            (&[("actor", "ZOË"), ("action", "Note.")], &all),
            (&[("actor", "zoë"), ("action", "filler")], &[]),
            (&[("actor", "zoë"), ("from", &past), ("to", future)], &all),
            (&[("to", &past)], &[]),
            (&[("from", future)], &[]),
        ];
        for (filter, expected) in cases {
            assert_eq!(each(&search(filter).await.ok()["entries"], "target"), expected, "{filter:?}");
        }
        search(&[("from", future), ("to", &past)]).await.refused(422, "invalid_period");
        let first = search(&[("action", "filler")]).await.ok();
        let second = search(&[("action", "filler"), ("before", text(&first["next"]))]).await.ok();
        assert!(each(&second["entries"], "target") == ["0"] && second["next"].is_null());
        assert_eq!(app.globex.get("/audit?text=sure").await.ok()["entries"], json!([]));

        let found = app.operator().await.get("/operator/audit?text=OP@HOST&action=joined").await.ok();
        assert_eq!(each(&found["entries"], "action"), ["operator.joined"]);
    }
}
