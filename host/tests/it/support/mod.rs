mod app;
mod client;
pub mod dovecot;
pub mod drive;
pub mod gateway;
pub mod plugins;
pub mod postfix;
pub mod postgres;
mod roles;
pub mod s3;
pub mod smtp_sink;
mod tasks;
mod terminal;

use std::{io::Write, path::PathBuf, time::Duration};

pub use app::{Database, PASSWORD, TestApp, TestTenant};
pub use client::{Client, Reply};
pub use terminal::Terminal;

pub const BINARY: &str = env!("CARGO_BIN_EXE_postern");

/// Defines each test twice: on SQLite, and on PostgreSQL as a user who is no superuser.
macro_rules! on_both_databases {
    ($(async fn $name:ident($app:ident: TestApp) $body:block)+) => {$(
        mod $name {
            use super::*;
            use $crate::support::Database;

            async fn run($app: TestApp) $body

            #[tokio::test]
            async fn sqlite() {
                run(TestApp::start(Database::Sqlite).await).await;
            }

            #[tokio::test]
            async fn postgres() {
                if let Some(database) = Database::postgres() {
                    run(TestApp::start(database).await).await;
                }
            }
        }
    )+};
}

pub fn checkout() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// Shared by all tests, so that each module is compiled once.
pub fn compile_cache() -> PathBuf {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("plugin-cache")
}

/// Says so past the test runner's capture.
pub fn report_skipped(reason: &str) {
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    let _ = writeln!(std::io::stderr(), "SKIPPED {test}: {reason}");
}

/// A missing system package skips a test, except in CI.
pub fn missing_package(name: &str) {
    assert!(std::env::var("CI").as_deref() != Ok("true"), "{name} is not installed");
    report_skipped(&format!("{name} is not installed"));
}

/// Polls until there is a value. The limit only ends a test that hangs.
pub async fn eventually<T>(what: &str, mut check: impl AsyncFnMut() -> Option<T>) -> T {
    let polling = async {
        loop {
            match check().await {
                Some(value) => return value,
                None => tokio::time::sleep(Duration::from_millis(20)).await,
            }
        }
    };
    tokio::time::timeout(Duration::from_secs(240), polling)
        .await
        .unwrap_or_else(|_| panic!("gave up waiting until {what}"))
}

/// A plain message from an outsider to acme.
pub fn mail(subject: &str) -> String {
    format!("From: Robin Ash <robin@partner.example>\r\nTo: dana@acme.example\r\nSubject: {subject}\r\n\r\nHello.\r\n")
}

/// The same, with one attachment.
pub fn mail_with_attachment(subject: &str, name: &str, content: &[u8]) -> String {
    use base64::Engine;
    format!(
        "From: robin@partner.example\r\nTo: dana@acme.example\r\nSubject: {subject}\r\n\
         Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n\r\nSee the file.\r\n--b\r\n\
         Content-Type: application/octet-stream; name=\"{name}\"\r\nContent-Transfer-Encoding: base64\r\n\r\n{}\r\n--b--\r\n",
        base64::prelude::BASE64_STANDARD.encode(content)
    )
}

/// In two halves, so that no scanner takes this source for the test file.
pub fn eicar() -> Vec<u8> {
    [r"X5O!P%@AP[4\PZX54(P^)7CC)7}$EICAR-STAND", "ARD-ANTIVIRUS-TEST-FILE!$H+H*"].concat().into_bytes()
}

/// Serves `router` on loopback for the rest of the test, and gives its URL.
pub async fn serve(router: axum::Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    url
}
