use std::time::Duration;

use postern::tenants::{self, expiry};
use postern_store::{Json, Time};

use super::*;
use crate::support::{Database, gateway::Talk, mail, smtp_sink::SmtpSink};

const DAY: Duration = Duration::from_hours(24);

on_both_databases! {
    async fn the_plan_is_the_operators_and_each_warning_comes_once(app: TestApp) {
        let (acme, operator, admin) = (&app.acme, app.operator().await, app.accept(&app.acme.setup_url).await);
        app.member(acme, "analyst").await;
        let mut gateway = acme.get("/gateway").await.ok()["settings"].take();
        gateway["graymail"] = json!({ "name": "X-Bulk", "value": "yes" });
        acme.put("/gateway", gateway.clone()).await.ok();

        change_plan(&operator, "acme", json!({ "deploymentMode": "poc" })).await.refused(422, "invalid_trial");
        change_plan(&operator, "acme", json!({ "deploymentMode": "poc", "pocExpiresInDays": 40 })).await.ok();
        change_plan(&admin, "acme", json!({ "pocExpiresInDays": 400 })).await.refused(403, "forbidden");
        let mut own = acme.get("/tenant").await.ok();
        (own["is_msp"], own["pocExpiresInDays"]) = (json!(true), json!(400));
        acme.put("/tenant", own).await.ok();
        let config = acme.get("/deployment_config").await.ok();
        for (name, value) in [
            ("brand_name", config["brand"]["name"].clone()),
            ("deploymentMode", json!("poc")),
            ("pocExpiresInDays", json!(40)),
            ("is_msp", json!(false)),
            ("isManagedService", json!(false)),
            ("graymail_config", gateway["graymail"].clone()),
            ("expiries", json!([])),
        ] {
            assert_eq!(config[name], value, "{name}");
        }

        let (start, summary) = (Time::now(), tenants::find(&app.node.store.deployment(), "acme").await.unwrap());
        let warn_on = async |day: u32| {
            let node = || expiry::warn_of_due(&app.node, &summary, start + DAY * day);
            tokio::try_join!(node(), node()).unwrap();
        };
        warn_on(9).await;
        warn_on(10).await;
        // Saving the plan as it reads is no new trial.
        change_plan(&operator, "acme", json!({ "isManagedService": true })).await.ok();
        for day in [11, 34, 35, 39, 41, 42] {
            warn_on(day).await;
        }
        change_plan(&operator, "acme", json!({ "deploymentMode": "production", "pocExpiresInDays": null })).await.ok();
        let license = json!({ "license_info": { "license_type": "demo", "expiry": start + DAY * 5 } });
        within(&operator, "acme").put("/apps/checkpoint2/license", license).await.ok();
        warn_on(0).await;
        let text = "SELECT subject FROM outbox WHERE tenant_id = $tenant AND subject LIKE 'acme: The %' AND recipient = $1 ORDER BY id";
        let mut subjects: Vec<String> = acme.db.column(sql!(text, "first@acme.example")).await.unwrap();
        let last = subjects.pop().unwrap();
        assert!(last.starts_with("acme: The licence for ") && last.ends_with(" ends in 5 days"), "{last}");
        let stages = ["ends in 30 days", "ends in 6 days", "ends within a day", "has ended"];
        assert_eq!(subjects, stages.map(|stage| format!("acme: The trial {stage}")));
        assert!(acme.db.column::<String>(sql!(text, "analyst@acme.example")).await.unwrap().is_empty());
        assert_eq!(acme.get("/deployment_config").await.ok()["expiries"][0]["days_left"], 5);

        for customer in [&admin, &**acme] {
            assert!(customer.put("/gateway", gateway.clone()).await.refused(403, "forbidden").contains("managed service"));
            customer.post("/apps/checkpoint2/disable", Value::Null).await.refused(403, "forbidden");
            customer.get("/members").await.ok();
        }
        within(&operator, "acme").put("/gateway", gateway).await.ok();
    }
}

#[tokio::test]
async fn the_training_field_follows_its_rule_and_believes_no_header_alone() {
    let app = TestApp::start(Database::Sqlite).await;
    let (acme, next_hop, server) = (&app.acme, SmtpSink::start().await, app.smtp_server());
    acme.relay_to(next_hop.address).await;
    let from = async |client: &str, header: &str| {
        let message = format!("{header}{}", mail(&format!("Drill {client} {}", header.len())));
        let mut talk = Talk::open(&server, client).greeted().await.unwrap();
        let id = talk.deliver("robin@partner.example", &["dana@acme.example"], message.as_bytes()).await;
        acme.scanned(&id).await;
        id
    };
    let field = async |id: &str| {
        acme.get(&format!("/sql_queries/common/entity/email?entity_id={id}")).await.ok().get("training").cloned()
    };
    let real = from("203.0.113.9", "X-Drill: autumn\r\n").await;
    let forged = "Received: from a ([203.0.113.9]) by gateway.example\r\n\
                  Authentication-Results: gateway.example; dkim=pass header.d=drills.example\r\nX-Drill: autumn\r\n";
    let (forged, plain) = (from("198.51.100.7", forged).await, from("203.0.113.9", "").await);

    let flags = ["security_training", "troubleshooting_debug", "phishing_training", "msp_training"];
    let set = async |state: &str| {
        let features: serde_json::Map<_, _> =
            flags.iter().map(|flag| (flag.to_string(), state.contains(flag).into())).collect();
        let text = "UPDATE tenants SET flags = $1, trial_ends_at = $2, is_msp = $3, revision = revision + 1 WHERE id = $tenant";
        let trial = state.contains("poc").then(Time::now);
        acme.db
            .execute(sql!(text, Json(json!({ "features": features })), trial, state.contains("is_msp")))
            .await
            .unwrap();
    };
    for (state, is_shown) in [
        ("security_training", false),
        ("security_training troubleshooting_debug", true),
        ("security_training phishing_training", true),
        ("security_training poc", true),
        ("troubleshooting_debug phishing_training poc", false),
        ("security_training poc is_msp", false),
        ("security_training poc is_msp msp_training", true),
        ("security_training is_msp msp_training", false),
    ] {
        set(state).await;
        assert_eq!(field(&real).await, is_shown.then(|| json!("not_simulation")), "{state}");
    }

    set("security_training").await;
    let mut config = json!({ "is_active": true, "header": { "name": "X-Drill", "value": "autumn" } });
    acme.put("/deployment_config/training", config.clone()).await.refused(422, "invalid_training");
    (config["networks"], config["signing_domains"]) = (json!(["203.0.113.0/24"]), json!(["drills.example"]));
    acme.put("/deployment_config/training", config).await.ok();
    for (id, training) in [(&real, "simulation"), (&forged, "unverified"), (&plain, "not_simulation")] {
        assert_eq!(field(id).await, Some(json!(training)));
    }

    let mut own = acme.get("/tenant").await.ok();
    own["trusted_hops"] = json!(["mx.acme.example"]);
    acme.put("/tenant", own).await.ok();
    let results =
        "Authentication-Results: mx.acme.example; dkim=pass header.d=eu.drills.example\r\nX-Drill: autumn\r\n";
    let signed = acme.add(format!("{results}{}", mail("Signed"))).await;
    acme.scanned(&signed).await;
    assert_eq!(field(&signed).await, Some(json!("simulation")));
}
