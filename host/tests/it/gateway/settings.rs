use super::*;

on_both_databases! {
    async fn a_domain_belongs_to_one_gateway(app: TestApp) {
        let set_domains = async |tenant: &TestTenant, domains: Value| {
            let mut config = tenant.get("/tenant").await.ok();
            config["domains"] = domains;
            tenant.put("/tenant", config).await
        };
        let scene = Scene::around(app).await;
        let globex = &scene.app.globex;
        let detail = set_domains(globex, json!(["ACME.example"])).await.refused(409, "domain_taken");
        assert!(detail.contains("acme.example"), "{detail}");

        set_domains(globex, json!(["globex.example", "shared.example"])).await.ok();
        for taken in ["shared.example", "mail.shared.example"] {
            set_domains(&scene.app.acme, json!([taken])).await.refused(409, "domain_taken");
        }
        let operator = scene.app.operator().await;
        operator.put("/tenants/acme/domains", json!({ "domains": ["shared.example"] })).await.ok();
        let shared = operator.get("/tenants/acme").await.ok()["shared_domains"].take();
        assert_eq!(shared, json!([{ "domain": "shared.example", "tenant": "globex" }]));
        globex.change_gateway(json!({ "is_enabled": true })).await.refused(409, "domain_taken");
        assert_reply(scene.offer(STRANGER, ROBIN, DANA).await, "554 5.7.1");
        assert_reply(scene.offer(STRANGER, ROBIN, "dana@shared.example").await, "250");

        scene.change_gateway(json!({ "is_enabled": false })).await.ok();
        // While both list the domain, neither's admin can take its mail.
        globex.change_gateway(json!({ "is_enabled": true })).await.refused(409, "domain_taken");
        operator.put("/tenants/acme/domains", json!({ "domains": ["acme.example"] })).await.ok();
        globex.change_gateway(json!({ "is_enabled": true })).await.ok();
        assert_reply(scene.offer(STRANGER, ROBIN, "dana@shared.example").await, "550 5.3.5");
    }
}

#[tokio::test]
async fn settings_are_checked_and_audited() {
    let scene = Scene::start().await;
    for (changes, code, cause) in [
        (json!({ "next_hop": "mail server" }), "invalid_hop", "mail.example.com:25"),
        (json!({ "next_hop": "127.0.0.1:99999" }), "invalid_hop", "mail.example.com:25"),
        (json!({ "networks": ["office"] }), "invalid_network", "office"),
        (json!({ "networks": ["0.0.0.0/0"] }), "invalid_network", "too much of the internet"),
        (json!({ "front_relays": ["::/0"] }), "invalid_network", "/32"),
        (json!({ "authority": "text" }), "invalid_certificate", "PEM"),
    ] {
        let detail = scene.change_gateway(changes).await.refused(422, code);
        assert!(detail.contains(cause), "{detail}");
    }
    let saved = scene.change_gateway(json!({ "networks": ["10.9.9.9/8", " 192.0.2.7/32"] })).await.ok();
    assert_eq!(saved["settings"]["networks"], json!(["10.0.0.0/8", "192.0.2.7"]));
    assert_eq!(scene.get("/audit").await.ok()["entries"][0]["action"], "gateway.updated");

    scene.post("/gateway/journal", json!({})).await.ok();
    let seen = scene.app.member(&scene, "analyst").await.get("/gateway").await.ok();
    assert_eq!([&seen["has_journal"], &seen["journal_address"]], [&json!(true), &Value::Null]);
}

#[tokio::test]
async fn an_admins_private_next_hop_needs_the_operators_leave_at_every_connection() {
    let (scene, other) = (Scene::start().await, SmtpSink::start().await);
    let detail = scene.change_gateway(json!({ "next_hop": other.address })).await.refused(422, "invalid_hop");
    assert!(detail.contains("an operator must permit"), "{detail}");

    let operator = scene.app.operator().await;
    let before = operator.get("/operator/deployment").await.ok();
    let mut permitted = before.clone();
    permitted["private_addresses"] = json!(["127.0.0.1"]);
    operator.put("/operator/deployment", permitted).await.ok();
    scene.change_gateway(json!({ "next_hop": other.address })).await.ok();
    operator.put("/operator/deployment", before).await.ok();
    scene.submit(&[DANA], letter("Stopped")).await;
    assert!(scene.deferred().await["last_reply"].as_str().unwrap().contains("an operator must permit"));
    assert!(other.received().is_empty());
}
