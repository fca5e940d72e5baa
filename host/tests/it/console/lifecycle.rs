use postern::{
    audit::Actor,
    protection::{self, Mode},
};

use super::*;
use crate::support::{Database, Terminal, eicar, eventually, gateway, mail, mail_with_attachment, smtp_sink::SmtpSink};

const DANA: &str = "dana@acme.example";

on_both_databases! {
    async fn suspension_and_deletion_lose_no_mail(app: TestApp) {
        let (smtp, relay, next_hop) = (app.gateway().await, app.relay().await, SmtpSink::start().await);
        let (acme, operator, admin) = (&app.acme, app.operator().await, app.accept(&app.acme.setup_url).await);
        acme.relay_to(next_hop.address).await;
        let mut tx = acme.db.begin().await.unwrap();
        protection::set_mode(&mut tx, &Actor::system(), Mode::Protect).await.unwrap();
        tx.commit().await.unwrap();
        acme.post("/directory", json!({ "name": "Dana", "email": DANA })).await.ok();
        app.visitor.post("/portal/link", json!({ "email": DANA })).await.ok();
        let link = relay.wait_for_count(1).await[0].links()[0].clone();
        let token = json!({ "token": link.split_once('#').unwrap().1 });
        let dana = app.visitor.in_session(&app.visitor.post("/portal/link/confirm", token).await);
        let shared = acme.post(&format!("/entity/email/{}/link", acme.add(mail("Shared")).await), json!({})).await.ok();
        let shared = format!("/{}", shared["link"].as_str().unwrap());

        // Neither the end of a trial nor a suspension may stop what follows.
        change_plan(&operator, "acme", json!({ "deploymentMode": "poc", "pocExpiresInDays": 0 })).await.ok();
        let ended = json!({ "license_info": { "license_type": "paid", "expiry": "2020-01-01T00:00:00Z" } });
        within(&operator, "acme").put("/apps/checkpoint2/license", ended).await.ok();
        operator.put("/tenants/acme/suspension", json!({ "is_suspended": true, "reason": "Unpaid" })).await.ok();
        for (client, path, is_told) in
            [(&admin, "/events", true), (&**acme, "/tenant", true), (&dana, "/portal/messages", false), (&app.visitor, shared.as_str(), false)]
        {
            let detail = client.get(path).await.refused(403, "tenant_suspended");
            assert_eq!(detail.contains("Unpaid"), is_told, "{detail}");
        }
        assert!(admin.get("/auth/session").await.ok()["tenants"][0]["standing"]["suspension"].is_string());
        app.globex.get("/events").await.ok();

        let send = async |message: String| gateway::send(smtp, "robin@partner.example", &[DANA], message.as_bytes()).await;
        send(mail("Harmless")).await;
        next_hop.wait_for(|mail| mail.subject() == "Harmless").await;
        let held = send(mail_with_attachment("Harmful", "a.com", &eicar())).await;
        let reaches = async |held_mail: i64, undelivered_mail: i64, deferred_mail: i64| {
            let wanted = json!({ "held_mail": held_mail, "undelivered_mail": undelivered_mail, "held_items": 0 });
            eventually("the overview shows it", async || {
                let overview = operator.get("/tenants").await.ok()["tenants"][0].take();
                (overview["holdings"] == wanted && overview["deferred_mail"] == deferred_mail).then_some(overview)
            })
            .await
        };
        let overview = reaches(1, 0, 0).await;
        assert!(overview["suspended_at"].is_string() && overview["last_mail_at"].is_string(), "{overview}");
        assert_eq!(each(&overview["expiries"], "/summary").last(), Some(&"The trial has ended"));
        assert!(operator.delete("/tenants/acme").await.refused(409, "tenant_holds_mail").contains("held emails: 1,"));

        for (is_suspended, digested) in [(true, 0), (false, 1)] {
            operator.put("/tenants/acme/suspension", json!({ "is_suspended": is_suspended })).await.ok();
            within(&operator, "acme").post("/end-users/digest", Value::Null).await.ok();
            let count = async |text: &'static str| acme.db.scalar::<i64>(sql!(text)).await.unwrap();
            let pending = "SELECT COUNT(*) FROM jobs WHERE tenant_id = $tenant AND kind = 'digests'";
            eventually("the digests are written", async || (count(pending).await == 0).then_some(())).await;
            assert_eq!(count("SELECT COUNT(*) FROM digested_copies WHERE tenant_id = $tenant").await, digested);
        }
        operator.put("/tenants/acme/suspension", json!({ "is_suspended": true })).await.ok();
        let release = json!({ "entity_ids": [held], "entity_type": "email", "data": { "name": "restore" } });
        within(&operator, "acme").post("/manual_actions", release).await.ok();
        next_hop.wait_for(|mail| mail.subject() == "Harmful").await;
        operator.put("/tenants/acme/suspension", json!({ "is_suspended": false })).await.ok();
        admin.get("/events").await.ok();
        dana.get("/portal/messages").await.ok();
        assert_eq!(actors_of(acme, "tenant.resumed").await, ["operator op@host.example"; 2]);

        next_hop.refuse("*", "451 4.3.0 Later");
        send(mail("Stuck")).await;
        reaches(0, 1, 1).await;
        assert!(operator.delete("/tenants/acme").await.refused(409, "tenant_holds_mail").contains("undelivered emails: 1,"));
        operator.delete("/tenants/acme?force=true").await.ok();
        assert_eq!(each(&operator.get("/tenants").await.ok()["tenants"], "/name"), ["globex"]);
    }
}

#[test]
fn the_command_line_looks_after_tenants() {
    let terminal = Terminal::new(Database::Sqlite);
    let run = |line: &str| terminal.run(&format!("tenant {line}").split(' ').collect::<Vec<_>>());
    terminal.create_tenant("acme");
    terminal.create_tenant("msp");
    run("set msp --msp true").succeeded();
    run("set acme --managed-by msp --trial-days 14").succeeded();
    run("suspend acme --reason Unpaid").succeeded();
    let acme = run("list --json").json_lines().remove(0);
    assert_eq!((&acme["plan"]["managed_by"], &acme["plan"]["pocExpiresInDays"]), (&json!("msp"), &json!(14)));
    assert_eq!(acme["suspension_reason"], "Unpaid");
    run("resume acme").succeeded();
    assert!(run("list --json").json_lines()[0]["suspended_at"].is_null());

    for (line, cause) in [
        ("delete acme", "--confirm"),
        ("delete acme --confirm msp", "not the name acme"),
        ("delete msp --confirm msp --force", "still manages acme"),
    ] {
        let refused = run(line);
        assert!(refused.status == 1 && refused.stderr.contains(cause), "{line}: {}", refused.stderr);
    }
    run("delete acme --confirm acme").succeeded();
    assert_eq!(run("list").succeeded(), "msp\n");
}
