//! Every feature flag in both of its states, who may set one, and the troubleshooting view.

use postern::limits::Limits;
use postern_store::{Id, sql};
use serde_json::{Value, json};

use crate::support::{Client, Database, Reply, TestApp, TestTenant, eicar, mail, mail_with_attachment};

async fn set(client: &Client, name: &str, is_on: bool) -> Reply {
    client.put("/flags", json!({ "values": { name: is_on } })).await
}

/// Checks that `works` holds while the flag is on, and only then.
async fn gates(tenant: &TestTenant, name: &str, works: impl AsyncFn() -> bool) {
    for is_on in [true, false, true] {
        set(tenant, name, is_on).await.ok();
        assert_eq!(works().await, is_on, "{name} is {is_on}");
    }
}

async fn query(tenant: &TestTenant, entity_type: &str, column: &str) -> Reply {
    tenant.post("/query/execute", json!({ "query_entity_type": entity_type, "columns": [{ "db_id": column }] })).await
}

async fn add_exception(tenant: &TestTenant, tool: &str, kind: &str, value: &str) -> Reply {
    tenant.post(&format!("/tools/{tool}/exceptions"), json!({ "exception_type": kind, "exception_str": value })).await
}

#[tokio::test]
async fn each_flag_is_enforced_by_the_server() {
    let (app, drive) = crate::items::start(Database::Sqlite, Limits::default()).await;
    let acme = &app.acme;
    let email = acme.add(mail_with_attachment("Notes", "notes.txt", b"notes")).await;
    acme.scanned(&email).await;
    let shows = async |path: &str, text: &str| acme.get(path).await.text.contains(text);

    let (attachments, profile) =
        (format!("/sql_queries/import/email_attachments?email_id={email}"), format!("/entity/email/{email}"));
    let (file, message) = (acme.get(&attachments).await.ok()["rows"][0].take(), acme.get(&profile).await.ok());
    for (flag, hash, path, entity_type, column) in [
        ("md5_storage", &file["md5"], &attachments, "file", "md5"),
        ("sha256_display", &file["sha256"], &attachments, "email", "attachment_sha256"),
        ("sha256_display", &message["sha256"], &profile, "email", "sha256"),
    ] {
        let hash = hash.as_str().unwrap();
        let saved = json!({ "label": column, "query_entity_type": entity_type, "columns": [{ "db_id": column }] });
        let saved = acme.post("/query", saved).await.ok();
        let export = format!("/query/{}/export-results", saved["id"].as_str().unwrap());
        gates(acme, flag, async || shows(path, hash).await).await;
        gates(acme, flag, async || query(acme, entity_type, column).await.text.contains(hash)).await;
        gates(acme, flag, async || acme.post(&export, json!({ "format": "csv" })).await.text.contains(hash)).await;
    }
    let offers =
        format!("/sql_queries/common/sectool_exceptions_status?entity_id={}", file["entityId"].as_str().unwrap());
    let own_hash = file["sha256"].as_str().unwrap();
    gates(acme, "sha256_display", async || shows(&offers, own_hash).await).await;
    set(acme, "sha256_display", false).await.ok();
    let offered = acme.get(&offers).await.ok()["rows"].take();
    let mut offer =
        offered.as_array().unwrap().iter().find(|one| one["draft"]["exception_type"] == "hash").unwrap().clone();
    offer["draft"]["entity_id"] = file["entityId"].clone();
    let list = format!("/tools/{}/exceptions", offer["tool"].as_str().unwrap());
    acme.post(&list, offer["draft"].take()).await.ok();
    assert!(shows(&list, own_hash).await, "a hash that is not shown can still be picked");
    set(acme, "md5_storage", false).await.ok();
    let unhashed = acme.add(mail_with_attachment("Later", "later.txt", b"later")).await;
    set(acme, "md5_storage", true).await.ok();
    assert!(shows(&format!("/sql_queries/import/email_attachments?email_id={unhashed}"), r#""md5":null"#).await);

    let (md5, sha256) = ("a".repeat(32), "a".repeat(64));
    for (flag, tool, kind, value) in [
        ("dlp_exceptions", "avanan_dlp", "text_content", "4111"),
        ("anti_malware_exceptions", "checkpoint2", "file_type", "iso"),
        ("anti_malware_extra_allow_types", "checkpoint2", "sender_email", "robin@partner.example"),
        ("anti_malware_extra_allow_types", "checkpoint2", "allow_file_type", "pdf"),
        ("exception_type:avanan_url:block-domain", "avanan_url", "block-domain", "tea.example"),
        ("md5_exceptions:avanan_dlp", "avanan_dlp", "hash", md5.as_str()),
        ("md5_exceptions:checkpoint2", "checkpoint2", "hash", md5.as_str()),
        ("sha256_exceptions", "checkpoint2", "hash", sha256.as_str()),
    ] {
        let is_accepted = async || {
            let reply = add_exception(acme, tool, kind, value).await;
            if reply.status == 200 {
                acme.delete(&format!("/exceptions/{}", reply.ok()["ids"][0].as_str().unwrap())).await.ok();
            }
            reply.status == 200
        };
        gates(acme, flag, is_accepted).await;
    }
    add_exception(acme, "checkpoint2", "file_type", "txt").await.ok();
    let is_blocked = async || {
        acme.scan(mail_with_attachment(&Id::generate().to_string(), "a.txt", b"text")).await["verdict"] == "malware"
    };
    gates(acme, "exception_type:checkpoint2:file_type", is_blocked).await;
    gates(acme, "anti_malware_exceptions", async || shows("/tools/checkpoint2/exceptions", "txt").await).await;
    gates(acme, "dlp_exceptions", async || shows("/exception_types", "avanan_dlp").await).await;

    let listed = json!({ "field_id": "subject", "operator_id": "in", "values": ["a", "b"] });
    let listed = json!({ "query_entity_type": "email", "condition": { "operator": "and", "conditions": [listed] } });
    gates(acme, "query_list_operators", async || acme.post("/query/execute", listed.clone()).await.status == 200).await;
    gates(acme, "click_time_queries", async || query(acme, "click", "url").await.status == 200).await;
    gates(acme, "click_time_queries", async || query(acme, "email", "clicked_by").await.status == 200).await;
    gates(acme, "click_time_queries", async || shows("/query/config", r#""id":"click""#).await).await;
    for path in [
        format!("/troubleshooting?entity_id={email}"),
        format!("/sql_queries/common/ap_avanan_debug_links?entity_id={email}"),
        "/sql_queries/troubleshoot/web_notifications".to_owned(),
    ] {
        gates(acme, "troubleshooting_debug", async || acme.get(&path).await.status == 200).await;
    }

    let deliver = async |headers: &str, body: &str| {
        let name = Id::generate().to_string();
        let text = format!("{headers}{}{body}\r\n", mail(&name));
        drive.report(json!({ "email": { "provider_id": name, "content": { "text": text }, "folder_name": "Inbox" } }));
        acme.catch_up().await;
        let text = "SELECT id FROM emails WHERE tenant_id = $tenant AND subject = $1";
        acme.db.scalar::<Id>(sql!(text, name)).await.unwrap().to_string()
    };
    let marked = "Received: from out.partner.example (192.0.2.1) by mx.mirror.example; Mon, 5 Jan 2026 09:00:00 +0000\r\n\
                  X-Forefront-Antispam-Report: CAT:SPM;SFV:SPM;SCL:5;\r\n";
    let is_read = async || acme.scan_details(&deliver(marked, "").await).await.to_string().contains("ms_defender");
    gates(acme, "microsoft_defender", is_read).await;

    drive.put_file("tool.com", &String::from_utf8(eicar()).unwrap(), &[]);
    let linking = format!("/emails/{}/linked_files", deliver("", "https://drive.acme.example/tool.com").await);
    gates(acme, "files_behind_links", async || shows(&linking, "tool.com").await).await;

    let labelled = async |name: &str| {
        drive.add_file(name, "Soon.", &[]);
        drive.edit(name, "labels", json!(["Confidential"]));
        acme.catch_up().await;
        format!("/entity/file/{}", acme.item_id(name).await)
    };
    let earlier = labelled("earlier.md").await;
    gates(acme, "sensitivity_labels", async || shows(&earlier, "Confidential").await).await;
    gates(acme, "sensitivity_labels", async || query(acme, "file", "labels").await.text.contains("Confidential")).await;
    set(acme, "sensitivity_labels", false).await.ok();
    let later = labelled("later.md").await;
    set(acme, "sensitivity_labels", true).await.ok();
    assert!(!shows(&later, "Confidential").await, "a label is not stored, even if its connector sends it unasked");
}

on_both_databases! {
    async fn an_operator_locks_flags_and_troubleshooting_shows_what_is_stuck(app: TestApp) {
        let (operator, acme) = (app.operator().await, &app.acme);
        let state = async |tenant: &TestTenant, name: &str| {
            let list = tenant.get("/flags").await.ok();
            let flag = list["flags"].as_array().unwrap().iter().find(|flag| flag["name"] == name).unwrap();
            json!([flag["is_on"], flag["is_locked"]])
        };
        let lock = json!({ "values": { "microsoft_defender": false }, "locks": { "microsoft_defender": true, "md5_storage": true } });
        acme.put("/flags", lock.clone()).await.refused(403, "forbidden");
        operator.put("/tenants/acme/flags", lock).await.ok();
        for (name, is_on) in [("microsoft_defender", true), ("md5_storage", false), ("msp_training", true)] {
            set(acme, name, is_on).await.refused(403, "flag_locked");
        }
        set(acme, "mircosoft_defender", true).await.refused(422, "unknown_flag");
        let replace = async |flags: Value| {
            let mut config = acme.get("/tenant").await.ok();
            config["flags"] = flags;
            acme.put("/tenant", config).await
        };
        replace(json!({ "features": { "microsoft_defender": true } })).await.refused(403, "flag_locked");
        replace(json!({ "md5_storage": false })).await.refused(403, "flag_locked");
        replace(json!({ "features": { "nothing": true } })).await.refused(422, "unknown_flag");
        replace(json!({ "locked": [] })).await.ok();
        assert_eq!(state(acme, "microsoft_defender").await, json!([false, true]));
        assert_eq!(state(&app.globex, "microsoft_defender").await, json!([true, false]));
        assert_eq!(state(acme, "phishing_training").await, json!([false, false]));
        operator.put("/tenants/acme/flags", json!({ "locks": { "md5_storage": false } })).await.ok();
        set(acme, "md5_storage", false).await.ok();

        let email = acme.add(mail("Stuck")).await;
        acme.scanned(&email).await;
        let text = "INSERT INTO jobs (tenant_id, id, kind, payload, priority, attempts, last_error)
                    VALUES ($tenant, $1, 'linked_file', $2, 2, 6, 'https://drive.example/secret failed')";
        for about in [email.clone(), Id::generate().to_string()] {
            acme.db.execute(sql!(text, Id::generate(), json!({ "email": about }).to_string())).await.unwrap();
        }
        let view = acme.get(&format!("/troubleshooting?entity_id={email}")).await.ok();
        let of = |list: &str, tool: &str| view[list].as_array().unwrap().iter().find(|one| one["tool"] == tool).unwrap().clone();
        assert!(of("results", "ap_avanan")["duration_ms"].is_u64() && of("results", "ap_avanan")["raw_result"].is_string());
        assert_eq!(of("silent_tools", "ms_defender")["why"], "The flag microsoft_defender is off.");
        assert_eq!(view["provider_id"], Value::Null, "it would be the SHA-256");
        assert_eq!(view["decisions"][0]["user"], "dana@acme.example");
        let dead = Vec::from_iter(view["jobs"].as_array().unwrap().iter().filter(|job| job["run_at"].is_null()));
        assert!(dead.len() == 1 && dead[0]["last_error"].as_str().unwrap().contains("secret"), "{view}");

        let reader = app.scoped_token(json!(["entities.read"])).await;
        let without_content = reader.get(&format!("/troubleshooting?entity_id={email}")).await.ok().to_string();
        assert!(without_content.contains("linked_file") && !without_content.contains("secret"));
    }
}
