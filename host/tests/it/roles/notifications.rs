use postern::{
    access::roles::Permission,
    events::{About, EventType, conditions},
    notifications::{self, MAX_OF_A_KIND, Notice},
};
use postern_store::{Id, Time, sql};
use serde_json::{Value, json};

use super::{each, phishing, text};
use crate::support::{Client, TestApp, eventually};

async fn bell(client: &Client) -> Value {
    client.get("/notifications").await.ok()
}

async fn flood(app: &TestApp, keys: std::ops::Range<usize>) {
    let mut tx = app.acme.db.begin().await.unwrap();
    for key in keys {
        let (key, permission) = (&key.to_string(), Permission::ReadAudit);
        let notice = Notice { kind: "flood", key, permission, is_urgent: false, title: key, detail: "", path: "" };
        notifications::post(&mut tx, notice).await.unwrap();
    }
    tx.commit().await.unwrap();
}

on_both_databases! {
    async fn each_is_shown_once_to_those_it_concerns(app: TestApp) {
        let acme = &app.acme;
        let (admin, analyst) = (app.accept(&acme.setup_url).await, app.member(acme, "analyst").await);
        let (apps_only, nothing) = (app.scoped_token(json!(["apps.read"])).await, app.scoped_token(json!([])).await);
        for to in ["dana", "lee"] {
            acme.scan(phishing(to)).await;
        }
        let (mut tx, connection) = (acme.db.begin().await.unwrap(), Id::generate());
        let about = About {
            entity_type: "connection".into(),
            entity_id: connection,
            app_id: "imap".into(),
            title: "Mailbox".into(),
            party: String::new(),
            campaign: connection.to_string(),
            seen_at: Time::now(),
        };
        conditions::begin(&mut tx, "health", &about, EventType::Connection, "It has stopped.").await.unwrap();
        tx.commit().await.unwrap();
        let export = json!({ "query_entity_type": "email", "query_label": "Mine", "action_id": "export" });
        analyst.post("/query/adhoc/action", export).await.ok();

        let list = eventually("the report is ready", async || Some(bell(&analyst).await).filter(|list| list["notifications"][2].is_object())).await;
        let titles = ["Report ready: Mine", "Connection trouble: Mailbox", "Phishing: Your account is suspended"];
        assert_eq!(each(&list["notifications"], "title"), titles);
        assert_eq!(each(&bell(&admin).await["notifications"], "title"), titles[1..]);
        assert_eq!(each(&bell(&apps_only).await["notifications"], "path"), ["apps/imap"]);
        assert_eq!(json!([bell(&nothing).await["unread"], bell(&app.globex).await["unread"]]), json!([0, 0]));

        analyst.post("/notifications/read", json!({ "id": text(&list["notifications"][1]["id"]) })).await.ok();
        let after = bell(&analyst).await;
        assert!(after["unread"] == 2 && after["notifications"][2]["title"] == titles[1] && after["notifications"][2]["is_read"] == true);
        assert_eq!(bell(&admin).await["unread"], 2);

        flood(&app, 0..MAX_OF_A_KIND + 5).await;
        assert_eq!(bell(&admin).await["unread"], MAX_OF_A_KIND + 2);
        admin.post("/notifications/read", json!({})).await.ok();
        flood(&app, 10..11).await;
        assert_eq!(json!([bell(&admin).await["unread"], bell(&analyst).await["unread"]]), json!([0, 2]));
        acme.db.execute(sql!("UPDATE notifications SET created_at = 0 WHERE tenant_id = $tenant")).await.unwrap();
        flood(&app, 10..11).await;
        assert_eq!(bell(&admin).await["unread"], 1);
        notifications::sweep(&acme.db, Time::now()).await.unwrap();
        assert_eq!(each(&bell(&admin).await["notifications"], "title"), ["10"]);
    }
}
