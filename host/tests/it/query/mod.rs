mod catalogue;
mod config;
mod model;
mod property;
mod refusals;
mod saved;

use serde_json::{Value, json};

use crate::support::{TestApp, TestTenant, mail, mail_with_attachment};

fn test(field: &str, operator: &str, value: impl Into<Value>) -> Value {
    json!({ "field_id": field, "operator_id": operator, "values": [value.into()] })
}

fn request(extra: Value) -> Value {
    let mut request = json!({ "query_domain": "email", "query_entity_type": "email" });
    request.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    request
}

async fn subjects(tenant: &TestTenant, condition: Value) -> Vec<Value> {
    let query = json!({ "condition": condition, "columns": [{ "db_id": "subject" }], "sort_by": [{ "db_id": "subject" }], "include_copies": false });
    let page = tenant.post("/query/execute", request(query)).await.ok();
    page["rows"].as_array().unwrap().iter().map(|row| row["subject"].clone()).collect()
}

on_both_databases! {
    async fn text_ignores_case_in_every_script_and_has_no_wildcards(app: TestApp) {
        for subject in ["Счёт ЗА Январь", "STRASSE", "100% sure", "1000 sure", "a_b", "axb", "say \"hi\" \\ ! $1 ?", "請求書のご案内"] {
            app.acme.add(mail(subject)).await;
        }
        app.globex.add(mail("счёт for globex")).await;
        for (needle, found) in [
            ("СЧЁТ за", "Счёт ЗА Январь"), ("straße", "STRASSE"), ("0%", "100% sure"), ("0% s", "100% sure"), ("_", "a_b"), ("a_b", "a_b"),
            ("\"hi\" \\ ! $1 ?", "say \"hi\" \\ ! $1 ?"), ("請求", "請求書のご案内"), ("のご案内", "請求書のご案内"),
        ] {
            assert_eq!(subjects(&app.acme, test("subject", "contains", needle)).await, [found], "{needle}");
            assert_eq!(subjects(&app.acme, test("subject", "not_contains", needle)).await.len(), 7, "{needle}");
        }
        assert_eq!(subjects(&app.acme, test("subject", "is", "A_B")).await, ["a_b"]);
        assert!(subjects(&app.acme, test("subject", "contains", "' OR 1=1 --")).await.is_empty());
    }

    async fn groups_nest_and_reach_recipients_and_attachments(app: TestApp) {
        app.acme.add("Cc: Sam@acme.example\r\nMessage-ID: <a@x>\r\nDate: 1 Jan 2020 00:00 +0000\r\n".to_owned() + &mail("a")).await;
        app.acme.add(mail_with_attachment("b", "Report.PDF", b"%PDF")).await;
        app.acme.add(mail("c")).await;
        let either = json!({ "operator": "or", "conditions": [test("cc", "is", "SAM@acme.example"), test("attachment_names", "contains", ".pdf")] });
        assert_eq!(subjects(&app.acme, either.clone()).await, ["a", "b"]);
        let both = json!({ "operator": "and", "conditions": [either, test("received_at", "greater_than", "2021-01-01T00:00:00Z")] });
        assert_eq!(subjects(&app.acme, both).await, ["b"]);
        assert_eq!(subjects(&app.acme, test("recipients", "not_contains", "sam@")).await, ["b", "c"]);
        assert_eq!(subjects(&app.acme, test("message_id", "not_is", "a@x")).await, ["b", "c"]);
        assert_eq!(subjects(&app.acme, test("is_quarantine", "is", false)).await.len(), 3);
        assert_eq!(subjects(&app.acme, json!({ "operator": "or", "conditions": [] })).await.len(), 3);

        let columns = json!([{ "db_id": "recipients" }, { "db_id": "bcc" }, { "db_id": "is_quarantine" }, { "db_id": "folder_name" }]);
        let page = app.acme.post("/query/execute", request(json!({ "condition": test("subject", "is", "a"), "columns": columns }))).await.ok();
        let row = json!({ "recipients": ["dana@acme.example", "sam@acme.example"], "bcc": [], "is_quarantine": false, "folder_name": null });
        assert_eq!(page["rows"], json!([row, row]), "one row for each copy");
    }

    async fn a_regex_ignores_case_as_other_comparisons_do(app: TestApp) {
        for subject in ["Hauptstraße 12", "СЧЁТ №7", "İzmir", "café", "cafe", "re: order", "reorder"] {
            app.acme.add(mail(subject)).await;
        }
        for (pattern, found) in [
            (r"STRAßE \d+$", "Hauptstraße 12"), (r"^[А-ЯЁ]{4}\s№", "СЧЁТ №7"), (r"^\p{Cyrillic}+", "СЧЁТ №7"), ("^İZ", "İzmir"),
            ("CAFÉ", "café"), ("^caf[^é]$", "cafe"), (r"\border\b", "re: order"), (r"^(?<prefix>re)\w+?$", "reorder"),
        ] {
            assert_eq!(subjects(&app.acme, test("subject", "matches", pattern)).await, [found], "{pattern}");
        }
    }

    async fn dates_can_be_relative(app: TestApp) {
        for (subject, hours) in [("a", 1), ("b", 50), ("c", 400)] {
            let sent = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(hours);
            app.acme.add(format!("Date: {}\r\n{}", sent.strftime("%d %b %Y %T +0000"), mail(subject))).await;
        }
        assert_eq!(subjects(&app.acme, test("received_at", "within_last", "90m")).await, ["a"]);
        assert_eq!(subjects(&app.acme, test("received_at", "within_last", "3d")).await, ["a", "b"]);
        assert_eq!(subjects(&app.acme, test("sent_at", "not_within_last", "2w")).await, ["c"]);
        let between = json!({ "field_id": "received_at", "operator_id": "between", "values": ["now-1w", "now-24h"] });
        assert_eq!(subjects(&app.acme, between).await, ["b"]);
    }

    async fn a_page_has_25_rows_unless_it_asks_for_another_size(app: TestApp) {
        let recipients = Vec::from_iter((0..25).map(|number| format!("r{number}@acme.example"))).join(",\r\n ");
        app.acme.add(format!("Cc: {recipients}\r\n{}", mail("To all"))).await;
        let page = app.acme.post("/query/execute", request(json!({}))).await.ok();
        assert_eq!(json!([page["rows"].as_array().unwrap().len(), page["total_rows"], page["has_more"]]), json!([25, 26, true]));
    }

    async fn paging_neither_skips_nor_repeats_among_tied_keys(app: TestApp) {
        for number in 0..11 {
            app.acme.add(format!("Cc: n{number}@acme.example\r\n{}", mail(["tie", "TIE", "Äther"][number % 3]))).await;
        }
        for field in ["subject", "received_at", "sent_at", "is_quarantine", "size", "direction"] {
            for order in ["asc", "desc"] {
                let page = async |size: u64, after: &Value| {
                    let query = json!({ "columns": [{ "db_id": "copy_id" }], "sort_by": [{ "db_id": field, "order": order }], "size": size, "search_after": after });
                    app.acme.post("/query/execute", request(query)).await.ok()
                };
                let (mut paged, mut last) = (Vec::new(), json!({ "has_more": true }));
                while last["has_more"] == true {
                    last = page(5, &last["search_after"]).await;
                    assert_eq!(last["total_rows"], 22);
                    paged.extend(last["rows"].as_array().unwrap().clone());
                }
                assert_eq!(json!(paged), page(100, &Value::Null).await["rows"], "{field} {order}");
            }
        }
        let count = request(json!({ "count_only": true, "size": 1, "include_copies": false }));
        assert_eq!(app.acme.post("/query/execute", count).await.ok()["total_rows"], 11);
    }
}
