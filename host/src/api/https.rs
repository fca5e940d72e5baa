//! A listener that speaks TLS.

use std::{io, net::SocketAddr, time::Duration};

use axum::serve::Listener;
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinSet,
};
use tokio_rustls::{TlsAcceptor, server::TlsStream};

const HANDSHAKE_DEADLINE: Duration = Duration::from_secs(10);

pub struct HttpsListener {
    sockets: TcpListener,
    tls: TlsAcceptor,
    /// Side by side, so that a silent client keeps nobody else waiting.
    handshakes: JoinSet<Option<(TlsStream<TcpStream>, SocketAddr)>>,
}

impl HttpsListener {
    pub fn new(sockets: TcpListener, tls: TlsAcceptor) -> Self {
        Self { sockets, tls, handshakes: JoinSet::new() }
    }
}

impl Listener for HttpsListener {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        loop {
            tokio::select! {
                (socket, peer) = Listener::accept(&mut self.sockets) => {
                    let _ = socket.set_nodelay(true);
                    let handshake = tokio::time::timeout(HANDSHAKE_DEADLINE, self.tls.accept(socket));
                    self.handshakes.spawn(async move { Some((handshake.await.ok()?.ok()?, peer)) });
                }
                Some(ended) = self.handshakes.join_next() => {
                    if let Ok(Some(secured)) = ended {
                        return secured;
                    }
                }
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.sockets.local_addr()
    }
}
