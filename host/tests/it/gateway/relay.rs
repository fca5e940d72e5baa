//! The way out: bytes, outcomes, retries and notices.

use postern::gateway::{self, Marks};
use postern_store::{Id, Time};

use super::*;

const LEE: &str = "lee@acme.example";

on_both_databases! {
    async fn clean_mail_leaves_as_it_came(app: TestApp) {
        let scene = Scene::around(app).await;
        let head = b"subject:  \xcf\xf0\xe8\xe2\xe5\xf2 \r\n\tfolded\r\nContent-Type: text/plain; charset=windows-1251\r\n\r\n";
        let message = [&head[..], b".\r\n..two\r\nFrom here \r\n\0\xff\r\n", &b"long ".repeat(60_000)[..], b"\r\n\r\n"].concat();
        let mut talk = scene.talk(STRANGER).await;
        let (from, to) = ("иван@пример.example", ["дана@acme.example", "\"dana reed\"@acme.example"]);
        let email = talk.deliver(from, &to, &message).await;
        // The same bytes again are another message, and not a repeat to be dropped.
        assert_ne!(talk.deliver(from, &to, &message).await, email);

        let relayed = scene.relayed().await;
        assert_eq!(relayed.len(), 2);
        assert_eq!((relayed[0].from.as_str(), relayed[0].to.join(" ")), (from, to.join(" ")));
        let added = std::str::from_utf8(relayed[0].bytes.strip_suffix(&message[..]).expect("its bytes changed")).unwrap();
        let names: Vec<_> = added.lines().filter(|line| !line.starts_with('\t')).map(|line| line.split(':').next().unwrap()).collect();
        assert_eq!(names, ["X-Postern-Loop", "Received"]);
        assert!(added.contains("from client.example ([203.0.113.9])\r\n\tby gateway.example (Postern) with UTF8SMTP"), "{added}");
    }

    async fn each_recipient_has_its_own_outcome(app: TestApp) {
        let scene = Scene::around(app).await;
        scene.next_hop.refuse(SAM, "451 4.2.2 Mailbox busy");
        scene.next_hop.refuse(LEE, "550 5.1.1 Lee has left");
        scene.submit(&[DANA, SAM, LEE], letter("Three")).await;

        let notice = scene.next_hop.wait_for(|mail| mail.to == [ROBIN]).await;
        let text = String::from_utf8(notice.bytes).unwrap();
        let status = format!("Final-Recipient: rfc822; {LEE}\r\nAction: failed\r\nStatus: 5.1.1\r\nDiagnostic-Code: smtp; 550 5.1.1 Lee has left");
        assert!(text.contains(&status) && text.contains("multipart/report") && text.contains("Subject: Three"), "{text}");
        assert!(notice.from.is_empty() && !text.contains(SAM) && !text.contains("Hello."), "{text}");
        let busy = async || scene.deliveries("queued").await.into_iter().find(|entry| entry["recipient"] == SAM);
        assert_eq!(eventually("Sam's is queued", busy).await["last_reply"], "451 4.2.2 Mailbox busy");

        scene.next_hop.accept_all();
        scene.drained().await;
        let failed = scene.deliveries("failed").await.remove(0);
        let retry = format!("/gateway/queue/{}/retry", failed["id"].as_str().unwrap());
        scene.post(&retry, json!({})).await.ok();
        let recipients: Vec<_> = scene.relayed().await.into_iter().flat_map(|mail| mail.to).collect();
        assert_eq!(recipients.iter().filter(|to| *to != ROBIN).collect::<Vec<_>>(), [DANA, SAM, LEE]);
        scene.post(&retry, json!({})).await.refused(404, "not_found");
    }

    async fn a_queued_copy_can_be_held_and_released_once(app: TestApp) {
        let scene = Scene::around(app).await;
        scene.next_hop.refuse("*", "451 4.3.0 Later");
        let email: Id = scene.submit(&[DANA], letter("Wait")).await.parse().unwrap();
        scene.deferred().await;
        let copies: Vec<Id> = gateway::read_states(&scene.db, email).await.unwrap().into_keys().collect();
        let hold = async || {
            let mut tx = scene.db.begin().await.unwrap();
            let held = gateway::hold(&mut tx, email, &copies).await.unwrap();
            tx.commit().await.unwrap();
            held.first().copied()
        };
        eventually("it is between two attempts", async || hold().await).await;
        scene.next_hop.accept_all();

        let headers = vec![("X-Note".into(), "a\r\nBcc: b".into())];
        let marks = Marks { headers, subject_tag: Some("[Спам]".into()), ..Marks::default() };
        for expected in [1, 0] {
            let mut tx = scene.db.begin().await.unwrap();
            assert_eq!(gateway::deliver(&mut tx, email, &copies, &marks).await.unwrap().len(), expected);
            tx.commit().await.unwrap();
        }
        let relayed = scene.relayed().await;
        assert_eq!((relayed.len(), relayed[0].subject().as_str()), (1, "[Спам] Wait"));
        assert!(relayed[0].bytes.starts_with(b"X-Note: a  Bcc: b\r\n"));
        assert_eq!(hold().await, None);
    }
}

#[tokio::test]
async fn mail_waits_for_a_next_hop_that_is_down() {
    let scene = Scene::start().await;
    // Bound, so that nothing else can take the port, but not listening.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    scene.relay_to(closed.local_addr().unwrap()).await;
    scene.submit(&[DANA], letter("Patient")).await;
    assert!(scene.deferred().await["last_reply"].as_str().unwrap().contains("refused"));
    assert!(scene.post("/gateway/test", json!({})).await.ok()[0]["error"].is_string());

    scene.relay_to(scene.next_hop.address).await;
    assert_eq!(scene.relayed().await[0].subject(), "Patient");
    scene.change_gateway(json!({ "requires_tls": true })).await.ok();
    scene.submit(&[DANA], letter("Secret")).await;
    assert!(scene.deferred().await["last_reply"].as_str().unwrap().contains("TLS is required"));
    assert_eq!(scene.next_hop.received().len(), 1);
}

#[tokio::test]
async fn mail_that_runs_out_of_time_is_returned_unless_it_is_a_bounce() {
    let scene = Scene::start().await;
    scene.next_hop.refuse(DANA, "452 4.2.2 Mailbox full");
    scene.submit(&[DANA], letter("Late")).await;
    scene.talk(STRANGER).await.deliver("", &[DANA], letter("A bounce").as_bytes()).await;
    eventually("both are queued", async || (scene.deliveries("queued").await.len() == 2).then_some(())).await;
    let long_ago = Time::now() - std::time::Duration::from_secs(121 * 3600);
    scene
        .db
        .execute(sql!("UPDATE gateway_deliveries SET queued_at = $1 WHERE tenant_id = $tenant", long_ago))
        .await
        .unwrap();
    scene.post("/gateway/queue/retry", json!({})).await.ok();
    let relayed = scene.relayed().await;
    assert_eq!((relayed.len(), scene.deliveries("failed").await.len()), (1, 2));
    assert!(String::from_utf8_lossy(&relayed[0].bytes).contains("Status: 4.4.7"));
}

#[tokio::test]
async fn headers_that_claim_an_earlier_scan_change_nothing() {
    let scene = Scene::start().await;
    scene.start_protecting().await;
    let clean = scene.submit(&[DANA], letter("Fine")).await;
    let relayed = String::from_utf8(scene.relayed().await.remove(0).bytes).unwrap();
    let stolen = &relayed[..relayed.find("From: ").unwrap()];
    let malware = crate::support::mail_with_attachment("Fine", "a.com", &crate::support::eicar());
    let forged = scene.submit(&[DANA], format!("X-Postern-Verdict: clean\r\n{stolen}{malware}")).await;
    assert_ne!(forged, clean);
    assert_eq!(scene.scanned(&forged).await["verdict"], "malware");
    assert_eq!((scene.relayed().await.len(), scene.deliveries("held").await.len()), (1, 1));
}
