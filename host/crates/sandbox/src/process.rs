//! The server's end of one worker process.

use std::{
    io,
    os::{fd::OwnedFd, unix::net::UnixStream as StdUnixStream},
    process::Stdio,
    time::Duration,
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, BufReader},
    net::UnixStream,
    process::{Child, Command},
    time::{Instant, timeout_at},
};

use crate::{
    Call, Failure, Host, PoolOptions,
    protocol::{self, MAX_GUEST_BYTES, ToServer, ToWorker},
    worker,
};

/// Compiling is not the plugin's time, but it must end too.
const COMPILE_DEADLINE: Duration = Duration::from_secs(300);

/// Dropping it kills the process.
pub(crate) struct Process {
    child: Child,
    socket: BufReader<UnixStream>,
    pub last_tenant: i64,
}

impl Process {
    pub fn spawn(options: &PoolOptions) -> io::Result<Self> {
        let (ours, theirs) = StdUnixStream::pair()?;
        let child = Command::new(&options.program)
            .arg(worker::COMMAND)
            .arg(serde_json::to_string(&worker::Options::from(options))?)
            .env_clear()
            // An idle worker's allocator would otherwise keep what a large call freed.
            .env("MIMALLOC_PURGE_DELAY", "0")
            .current_dir("/")
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            // Ctrl-C is for the server, which lets running calls finish.
            .process_group(0)
            .kill_on_drop(true)
            .spawn()?;
        ours.set_nonblocking(true)?;
        Ok(Self { child, socket: BufReader::new(UnixStream::from_std(ours)?), last_tenant: 0 })
    }

    pub fn id(&self) -> Option<u32> {
        self.child.id()
    }

    /// The outer error means that the process is no longer usable; the inner one that only the plugin failed.
    pub async fn call(&mut self, call: &Call<'_>, host: &mut impl Host) -> Result<Result<Vec<u8>, Failure>, Failure> {
        self.last_tenant = call.tenant;
        let head =
            ToWorker::Call { digest: call.module.digest.clone(), tenant: call.tenant, export: call.export.into() };
        let mut deadline = Instant::now() + call.deadline;
        let timed_out = |_| Failure::Timeout(call.deadline);
        let mut frame = timeout_at(deadline, self.exchange(&head, call.input)).await.map_err(timed_out)??;

        if matches!(frame.0, ToServer::NeedModule) {
            let compiled =
                tokio::time::timeout(COMPILE_DEADLINE, self.exchange(&ToWorker::Module, &call.module.wasm)).await;
            frame = compiled.map_err(|_| Failure::Load("compiling it took too long".into()))??;
            if matches!(frame.0, ToServer::Compiled) {
                deadline = Instant::now() + call.deadline;
                frame = timeout_at(deadline, self.receive()).await.map_err(timed_out)?.map_err(lost)?;
            }
        }
        loop {
            // `timeout_at` never fires for a plugin whose host calls are always ready.
            if Instant::now() > deadline && matches!(frame.0, ToServer::HostCall { .. }) {
                return Err(Failure::Timeout(call.deadline));
            }
            frame = match frame {
                (ToServer::Done, output) => return Ok(Ok(output)),
                (ToServer::Failed(failure), _) => return Ok(Err(failure)),
                (ToServer::HostCall { function }, request) => {
                    let answered =
                        async { self.exchange(&ToWorker::Reply, &host.answer(&function, &request).await).await };
                    timeout_at(deadline, answered).await.map_err(timed_out)??
                }
                (other, _) => return Err(Failure::WorkerLost(format!("it sent {other:?} out of turn"))),
            };
        }
    }

    async fn exchange(&mut self, head: &ToWorker, body: &[u8]) -> Result<(ToServer, Vec<u8>), Failure> {
        self.socket.write_all(&protocol::encode(head, body).map_err(lost)?).await.map_err(lost)?;
        self.receive().await.map_err(lost)
    }

    async fn receive(&mut self) -> io::Result<(ToServer, Vec<u8>)> {
        let mut prefix = [0; protocol::PREFIX_BYTES];
        self.socket.read_exact(&mut prefix).await?;
        let (head_length, body_length) = protocol::lengths(prefix);
        if head_length.max(body_length) > MAX_GUEST_BYTES {
            return Err(io::Error::other("it sent an oversized frame"));
        }
        let (mut head, mut body) = (vec![0; head_length], vec![0; body_length]);
        self.socket.read_exact(&mut head).await?;
        self.socket.read_exact(&mut body).await?;
        Ok((protocol::decode(&head)?, body))
    }
}

pub(crate) fn lost(error: io::Error) -> Failure {
    Failure::WorkerLost(match error.kind() {
        io::ErrorKind::UnexpectedEof | io::ErrorKind::BrokenPipe | io::ErrorKind::ConnectionReset => "it exited".into(),
        _ => error.to_string(),
    })
}
