//! Whole SMTP sessions, sent at once as a pipelining client may.

use std::sync::Arc;

use postern::{gateway::smtp::Server, limits::Limits};
use serde::Deserialize;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::{fuzzer::Fuzzer, on_the_wire, read_seeds};
use crate::support::{Database, TestApp, smtp_sink::SmtpSink};

/// Ends a message, if one has begun, and then the session.
const FAREWELL: &[u8] = b"\r\n.\r\nQUIT\r\n";
/// A session that ends in any other way has lost its task.
const LAST_WORDS: [&str; 4] = ["221 ", "421 ", "220 2.0.0 Ready to start TLS", "500 5.5.2 The line is too long"];

#[derive(Deserialize)]
struct Seeds {
    sessions: Vec<String>,
}

/// Gives how many messages were accepted.
async fn converse(server: &Arc<Server>, session: &[u8]) -> usize {
    let sent = [session, FAREWELL].concat();
    let (mut ours, theirs) = tokio::io::duplex(sent.len() + 1_000_000);
    ours.write_all(&sent).await.unwrap();
    ours.shutdown().await.unwrap();
    server.clone().converse(Box::new(theirs), [127, 0, 0, 1].into()).await;
    let mut answer = Vec::new();
    ours.read_to_end(&mut answer).await.unwrap();

    let answer = String::from_utf8_lossy(&answer);
    let replies = Vec::from_iter(answer.split_terminator("\r\n"));
    for reply in &replies {
        assert!(reply[..3].parse::<u16>().is_ok() && !reply.contains(char::is_control), "malformed: {reply:?}");
        assert!(!reply.starts_with("451"), "the server failed: {answer}");
    }
    assert!(LAST_WORDS.iter().any(|words| replies.last().unwrap().starts_with(words)), "it broke off: {answer}");
    replies.windows(2).filter(|pair| pair[0].starts_with("354") && pair[1].starts_with("250")).count()
}

async fn fuzz(database: Database) {
    let app = TestApp::with(database, Vec::new(), Limits::default()).await.without_runner().await;
    let next_hop = SmtpSink::start().await;
    app.acme.relay_to(next_hop.address).await;
    let server = app.smtp_server();
    let seeds = Vec::from_iter(read_seeds::<Seeds>("smtp").sessions.iter().map(|session| on_the_wire(session)));
    for seed in &seeds {
        assert_ne!(converse(&server, seed).await, 0, "{}", seed.escape_ascii());
    }
    let mut fuzzer = Fuzzer::new(200);
    while fuzzer.next_case() {
        let seed = fuzzer.pick(&seeds);
        let accepted = converse(&server, &fuzzer.mutate(seed)).await;
        fuzzer.count(accepted > 0);
    }
    fuzzer.finish(25);
}

#[tokio::test]
async fn sqlite() {
    fuzz(Database::Sqlite).await;
}

#[tokio::test]
async fn postgres() {
    if let Some(database) = Database::postgres() {
        fuzz(database).await;
    }
}
