//! The SMTP gateway, in the test's process or as a real server, and a client that speaks to it by hand.

use std::{
    io,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    path::{Path, PathBuf},
    process::Stdio,
    sync::{
        Arc,
        atomic::{AtomicU8, Ordering},
    },
};

use postern::{
    audit::Actor,
    gateway::{settings, smtp},
};
use rustix::process::{Pid, Signal, kill_process};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader, Lines},
    net::{TcpListener, TcpStream},
    process::{Child, ChildStdout, Command},
};
use tokio_util::sync::CancellationToken;

use super::{BINARY, TestApp, TestTenant, compile_cache};

pub const HOSTNAME: &str = "gateway.example";

impl TestApp {
    pub fn smtp_server(&self) -> Arc<smtp::Server> {
        let (tls, unlimited) = (smtp::tls::self_signed(HOSTNAME).unwrap(), vec!["127.0.0.0/8".parse().unwrap()]);
        let options = smtp::Options { hostname: HOSTNAME.into(), tls, unlimited };
        smtp::Server::new(self.node.clone(), options, CancellationToken::new())
    }

    /// Listens for the rest of the test.
    pub async fn gateway(&self) -> SocketAddr {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(self.smtp_server().listen(listener));
        address
    }
}

impl TestTenant {
    /// As `tenant create --next-hop` does.
    pub async fn relay_to(&self, next_hop: SocketAddr) {
        let mut tx = self.db.begin().await.unwrap();
        settings::start_with(&mut tx, &Actor::command_line(), &next_hop.to_string()).await.unwrap();
        tx.commit().await.unwrap();
    }
}

/// Checks that the server accepts the message for every recipient, and gives the id that it names.
pub async fn send(server: SocketAddr, from: &str, to: &[&str], message: &[u8]) -> String {
    Talk::to(server).await.unwrap().deliver(from, to, message).await
}

pub trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send> Stream for T {}

pub struct Talk(pub BufReader<Box<dyn Stream>>);

impl Talk {
    /// Over TCP, and past EHLO.
    pub async fn to(server: SocketAddr) -> io::Result<Self> {
        let socket = TcpStream::connect(server).await?;
        socket.set_nodelay(true)?;
        Self(BufReader::new(Box::new(socket))).greeted().await
    }

    /// Without a socket, so that the client can have any address. The greeting is still to be read.
    pub fn open(server: &Arc<smtp::Server>, client: &str) -> Self {
        let (ours, theirs) = tokio::io::duplex(64 * 1024);
        tokio::spawn(server.clone().converse(Box::new(theirs), client.parse().unwrap()));
        Self(BufReader::new(Box::new(ours)))
    }

    pub async fn greeted(mut self) -> io::Result<Self> {
        self.reply().await?;
        self.ask(b"EHLO client.example\r\n").await?;
        Ok(self)
    }

    /// All of its lines, without the last line end.
    pub async fn reply(&mut self) -> io::Result<String> {
        let mut reply = String::new();
        loop {
            let start = reply.len();
            if self.0.read_line(&mut reply).await? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            if reply.as_bytes().get(start + 3) != Some(&b'-') {
                return Ok(reply.trim_end().to_owned());
            }
        }
    }

    pub async fn ask(&mut self, bytes: &[u8]) -> io::Result<String> {
        self.0.write_all(bytes).await?;
        self.0.flush().await?;
        self.reply().await
    }

    pub async fn say(&mut self, command: &str) -> String {
        self.ask(format!("{command}\r\n").as_bytes()).await.expect(command)
    }

    /// Gives the first reply that refuses something, or else the one to the message.
    pub async fn offer(&mut self, from: &str, to: &[&str], message: &[u8]) -> io::Result<String> {
        let is_ascii = from.is_ascii() && to.iter().all(|to| to.is_ascii());
        let mut commands = vec![format!("MAIL FROM:<{from}>{}\r\n", if is_ascii { "" } else { " SMTPUTF8" })];
        commands.extend(to.iter().map(|to| format!("RCPT TO:<{to}>\r\n")));
        commands.push("DATA\r\n".into());
        for command in commands {
            let reply = self.ask(command.as_bytes()).await?;
            if reply.starts_with(['4', '5']) {
                let _ = self.ask(b"RSET\r\n").await;
                return Ok(reply);
            }
        }
        let mut stuffed = Vec::new();
        for line in message.split_inclusive(|&byte| byte == b'\n') {
            stuffed.extend(line.first().filter(|&&byte| byte == b'.'));
            stuffed.extend_from_slice(line);
        }
        stuffed.extend_from_slice(if stuffed.ends_with(b"\r\n") { &b".\r\n"[..] } else { &b"\r\n.\r\n"[..] });
        self.ask(&stuffed).await
    }

    pub async fn deliver(&mut self, from: &str, to: &[&str], message: &[u8]) -> String {
        let reply = self.offer(from, to, message).await.unwrap();
        assert!(reply.starts_with("250 "), "{reply}");
        reply.rsplit(' ').next().unwrap().to_owned()
    }
}

/// A real `postern serve --smtp`, which keeps its addresses across restarts.
pub struct Server {
    pub smtp: SocketAddr,
    pub http: SocketAddr,
    data: PathBuf,
    database_url: Option<String>,
    variables: Vec<(String, String)>,
    process: Option<(Child, Lines<BufReader<ChildStdout>>)>,
}

impl Server {
    pub async fn start(data: &Path, database_url: Option<&str>) -> Self {
        Self::with_variables(data, database_url, Vec::new()).await
    }

    pub async fn with_variables(data: &Path, database_url: Option<&str>, variables: Vec<(String, String)>) -> Self {
        // A loopback address of its own, so that no other test can be given its ports while it is down.
        static STARTED: AtomicU8 = AtomicU8::new(1);
        let [_, _, high, low] = std::process::id().to_be_bytes();
        let own = IpAddr::from(Ipv4Addr::new(127, high | 1, low, STARTED.fetch_add(1, Ordering::Relaxed)));
        let (smtp, http, database_url) = ((own, 0).into(), (own, 0).into(), database_url.map(str::to_owned));
        let mut server = Self { smtp, http, data: data.to_owned(), database_url, variables, process: None };
        server.restart().await;
        server
    }

    pub fn signal(&self, signal: Signal) {
        let id = self.process.as_ref().and_then(|(child, _)| child.id()).expect("the server runs");
        kill_process(Pid::from_raw(id as i32).unwrap(), signal).unwrap();
    }

    /// With SIGKILL.
    pub async fn kill(&mut self) {
        if let Some((mut child, _)) = self.process.take() {
            child.kill().await.unwrap();
        }
    }

    pub async fn restart(&mut self) {
        self.kill().await;
        let mut command = Command::new(BINARY);
        command.args(["serve", "--offline", "--smtp-hostname", HOSTNAME]).env_clear();
        command.args(["--http", &self.http.to_string(), "--smtp", &self.smtp.to_string()]);
        command.env("POSTERN_DATA", &self.data).env("POSTERN_CACHE", compile_cache());
        command.envs(self.database_url.as_ref().map(|url| ("POSTERN_DATABASE_URL", url)));
        command.envs(self.variables.clone());
        let mut child = command.stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        for (address, start) in [(&mut self.http, "Listening on http://"), (&mut self.smtp, "Accepting mail on ")] {
            let line = lines.next_line().await.unwrap().expect("the server did not start");
            *address = line.strip_prefix(start).expect(&line).parse().unwrap();
        }
        self.process = Some((child, lines));
    }
}
