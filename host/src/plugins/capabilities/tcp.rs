//! TCP and TLS to the one address that the manifest and the app's settings name.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use postern_plugin_sdk::{BlobRead, Error, ErrorKind, Result, TcpRequest};
use rustls::pki_types::ServerName;
use serde_json::{json, to_vec};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    net::TcpStream,
};
use tokio_rustls::TlsConnector;

use super::{HostFunction, Network, Session, parse};
use crate::outbound::{Resolved, tls};

const MAX_OPEN: usize = 4;
/// For each step: a connect, a write, or the next bytes of a read.
const STEP_TIMEOUT: Duration = Duration::from_secs(25);
const CHUNK_BYTES: usize = 64 * 1024;
/// Enough for a peer to echo the largest file.
const MAX_EARLY_BYTES: usize = 256_000_000;

inventory::submit!(HostFunction {
    name: "postern_tcp",
    is_granted: |capabilities| capabilities.tcp.is_some(),
    manifest_line: "tcp = { host = …, port = … }",
    handler: |session, request| Box::pin(async { session.tcp(parse(request)?).await }),
});

trait Duplex: AsyncRead + AsyncWrite + Send + Sync + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Sync + Unpin> Duplex for T {}

pub struct Socket {
    stream: Box<dyn Duplex>,
    host: String,
    resolved: Resolved,
    has_tls: bool,
    has_sent_credential: bool,
    /// Read in whole chunks and masked, so that small reads cannot take a repeated secret apart.
    unread: Bytes,
    /// What came during a write. It follows `unread`, and is not masked yet.
    early: Vec<u8>,
}

impl Session {
    async fn tcp(&mut self, request: TcpRequest) -> Result<Vec<u8>> {
        match request {
            TcpRequest::Connect { tls } => {
                let socket = self.connect().await?;
                let socket = if tls { self.secure(socket).await? } else { socket };
                self.sockets.push(Some(socket));
                return Ok(to_vec(&(self.sockets.len() - 1))?);
            }
            TcpRequest::StartTls { socket: number } => {
                let plain = self.sockets.get_mut(number as usize).and_then(Option::take).ok_or_else(not_open)?;
                self.sockets[number as usize] = Some(self.secure(plain).await?);
            }
            TcpRequest::Write { socket, pieces } => {
                let pieces = self.blobs.gather(&pieces)?;
                self.socket(socket)?.write(pieces).await?;
            }
            TcpRequest::WriteCredential { socket: number, subject } => {
                let socket = self.socket(number)?;
                socket.resolved.check_protected(socket.has_tls, &socket.host)?;
                // Were it sent again after signing in, the plugin could have the server store it, and fetch it.
                if std::mem::replace(&mut socket.has_sent_credential, true) {
                    return Err(Error::new(ErrorKind::Denied, "a socket takes the credential only once"));
                }
                let response = self.sasl_response(subject.as_deref()).await?;
                self.socket(number)?.write(vec![format!("{response}\r\n").into()]).await?;
            }
            TcpRequest::Read { socket, max } => {
                return Ok(self.read(socket, max.clamp(1, BlobRead::MAX_LENGTH) as usize).await?.into());
            }
            TcpRequest::ReadBlob { socket, prefix, length } => {
                let mut bytes = prefix;
                let total = bytes.len().saturating_add(length as usize);
                self.blobs.check_room(total)?;
                while bytes.len() < total {
                    match self.read(socket, total - bytes.len()).await? {
                        chunk if chunk.is_empty() => {
                            return Err(Error::new(ErrorKind::Unreachable, "the server closed the connection"));
                        }
                        chunk => bytes.extend(chunk),
                    }
                }
                let bytes = Bytes::from(bytes);
                return Ok(to_vec(&self.blobs.keep(bytes.clone(), self.sent.mask(bytes))?)?);
            }
            TcpRequest::Close { socket } => drop(self.sockets.get_mut(socket as usize).and_then(Option::take)),
        }
        Ok(to_vec(&json!(null))?)
    }

    async fn connect(&self) -> Result<Socket> {
        let (Network::Live(outbound), Some(address)) = (&self.reach.network, &self.plugin.manifest().capabilities.tcp)
        else {
            return Err(Network::off());
        };
        if self.sockets.iter().flatten().count() >= MAX_OPEN {
            return Err(Error::invalid(format!("a call can have {MAX_OPEN} sockets open")));
        }
        let (host, port) = (self.connection.fill(&address.host)?, self.connection.fill(&address.port)?.parse()?);
        let resolved = outbound.resolve(&host, port).await?;
        let stream = step(&format!("{host}:{port}"), TcpStream::connect(&resolved.addresses[..])).await?;
        stream.set_nodelay(true)?;
        Ok(Socket {
            stream: Box::new(stream),
            host,
            resolved,
            has_tls: false,
            has_sent_credential: false,
            unread: Bytes::new(),
            early: Vec::new(),
        })
    }

    async fn secure(&self, socket: Socket) -> Result<Socket> {
        let connector = TlsConnector::from(Arc::new(tls::client_config(self.connection.certificate.as_deref())?));
        let handshake = connector.connect(ServerName::try_from(socket.host.clone())?, socket.stream);
        let stream = step(&format!("{} over TLS", socket.host), handshake).await?;
        Ok(Socket { stream: Box::new(stream), has_tls: true, unread: Bytes::new(), early: Vec::new(), ..socket })
    }

    async fn read(&mut self, number: u32, max: usize) -> Result<Bytes> {
        let socket = self.sockets.get_mut(number as usize).and_then(Option::as_mut).ok_or_else(not_open)?;
        if socket.unread.is_empty() {
            let mut chunk = std::mem::take(&mut socket.early);
            if chunk.is_empty() {
                chunk.reserve(CHUNK_BYTES);
                step(&socket.host, socket.stream.read_buf(&mut chunk)).await?;
            }
            socket.unread = self.sent.mask(chunk.into());
        }
        Ok(socket.unread.split_to(max.min(socket.unread.len())))
    }

    fn socket(&mut self, number: u32) -> Result<&mut Socket> {
        self.sockets.get_mut(number as usize).and_then(Option::as_mut).ok_or_else(not_open)
    }
}

impl Socket {
    async fn write(&mut self, pieces: Vec<Bytes>) -> Result<()> {
        write_while_reading(&mut self.stream, &self.host, pieces, &mut self.early).await
    }
}

/// A peer that answers as it receives stops receiving once nobody takes its answer. That goes to `early`.
pub async fn write_while_reading(
    stream: impl AsyncRead + AsyncWrite,
    peer: &str,
    pieces: Vec<Bytes>,
    early: &mut Vec<u8>,
) -> Result<()> {
    let (mut reader, mut writer) = tokio::io::split(stream);
    let writing = async {
        for piece in pieces {
            for chunk in piece.chunks(CHUNK_BYTES) {
                step(peer, writer.write_all(chunk)).await?;
            }
        }
        step(peer, writer.flush()).await
    };
    let reading = async {
        while early.len() < MAX_EARLY_BYTES {
            early.reserve(CHUNK_BYTES);
            if !matches!(reader.read_buf(early).await, Ok(1..)) {
                break;
            }
        }
        std::future::pending().await
    };
    tokio::select! {
        biased;
        outcome = writing => outcome,
        outcome = reading => outcome,
    }
}

async fn step<T>(peer: &str, work: impl Future<Output = std::io::Result<T>>) -> Result<T> {
    let outcome =
        tokio::time::timeout(STEP_TIMEOUT, work).await.unwrap_or_else(|_| Err(std::io::ErrorKind::TimedOut.into()));
    outcome.map_err(|error| Error::new(ErrorKind::Unreachable, format!("cannot reach {peer}: {error}")))
}

fn not_open() -> Error {
    Error::invalid("that socket is not open")
}
