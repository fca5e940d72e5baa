//! The worker's blocking end of the socket pair.

use std::{
    io::{self, BufReader, Read, Write},
    os::{fd::AsFd, unix::net::UnixStream},
    sync::{Mutex, MutexGuard, PoisonError},
};

use crate::protocol::{self, ToServer, ToWorker};

/// Most frames then take one read.
const BUFFER_BYTES: usize = 64 << 10;

pub struct Channel(Mutex<BufReader<UnixStream>>);

impl Channel {
    pub fn from_stdin() -> io::Result<Self> {
        let socket = io::stdin().as_fd().try_clone_to_owned()?.into();
        Ok(Self(Mutex::new(BufReader::with_capacity(BUFFER_BYTES, socket))))
    }

    pub fn send(&self, head: &ToServer, body: &[u8]) -> io::Result<()> {
        self.socket().get_mut().write_all(&protocol::encode(head, body)?)
    }

    pub fn receive(&self) -> io::Result<(ToWorker, Vec<u8>)> {
        let (mut socket, mut prefix) = (self.socket(), [0; protocol::PREFIX_BYTES]);
        socket.read_exact(&mut prefix)?;
        let (head_length, body_length) = protocol::lengths(prefix);
        let (mut head, mut body) = (vec![0; head_length], vec![0; body_length]);
        socket.read_exact(&mut head)?;
        socket.read_exact(&mut body)?;
        Ok((protocol::decode(&head)?, body))
    }

    fn socket(&self) -> MutexGuard<'_, BufReader<UnixStream>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
