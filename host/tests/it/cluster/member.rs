//! A real `postern serve`, with a data folder and a line to S3 of its own.

use std::net::SocketAddr;

use axum::{Router, body::to_bytes, extract::Request};
use rustix::process::Signal;

use crate::support::{Terminal, TestApp, TestTenant, gateway::Server, s3::S3};

pub struct Member {
    pub server: Server,
    pub s3: S3,
    pub router: Router,
    pub acme: TestTenant,
    pub terminal: Terminal,
}

impl Member {
    pub async fn join(app: &TestApp) -> Self {
        let (s3, terminal) = (S3::connect().await.unwrap(), Terminal::new(app.database.clone()));
        let data = terminal.folder.path().join("data");
        std::fs::create_dir(&data).unwrap();
        std::fs::copy(app.data.path().join("secret.key"), data.join("secret.key")).unwrap();
        let server = Server::with_variables(&data, app.database.url(), s3.variables()).await;
        let router = forwarding_to(server.http);
        Self { acme: app.acme.at(router.clone()), server, s3, router, terminal }
    }

    /// Freezes this node meanwhile, so that all jobs fall to the other.
    pub async fn absent_while<T>(&self, work: impl Future<Output = T>) -> T {
        self.server.signal(Signal::STOP);
        let outcome = work.await;
        self.server.signal(Signal::CONT);
        outcome
    }

    pub async fn run(&self, arguments: &[&str]) {
        let mut command = tokio::process::Command::from(self.terminal.command(arguments));
        let output = command.envs(self.s3.variables()).output().await.unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

fn forwarding_to(address: SocketAddr) -> Router {
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    Router::new().fallback(async move |request: Request| {
        let (head, body) = request.into_parts();
        let body = to_bytes(body, usize::MAX).await.unwrap();
        let request = client.request(head.method, format!("http://{address}{}", head.uri));
        let answer = request.headers(head.headers).body(body).send().await.unwrap();
        (answer.status(), answer.headers().clone(), answer.bytes().await.unwrap())
    })
}
