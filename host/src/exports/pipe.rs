//! Carries pages of rows to the thread that writes them, and its bytes on to a client.

use std::{
    io::{self, Write},
    time::Duration,
};

use bytes::Bytes;
use futures_util::{
    Stream, StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use serde_json::Value;
use tokio::{runtime::Handle, sync::mpsc};

use super::Document;
use crate::{
    error::{Error, Result},
    query::Plan,
};

/// How long a client may take no bytes before its export is abandoned.
const STALL_LIMIT: Duration = Duration::from_secs(120);

type Page = Vec<Vec<Value>>;
pub type RowPages = BoxStream<'static, Result<Page>>;

pub fn pages_of(plan: &Plan) -> RowPages {
    stream::try_unfold(plan.pages(), |mut pages| async move {
        let rows = pages.next().await?;
        Ok::<_, Error>(rows.map(|rows| (rows.into_iter().map(|row| row.values).collect::<Page>(), pages)))
    })
    .boxed()
}

/// Gives the number of rows. The next page is read while the last is written.
pub(super) async fn write(document: Document, mut pages: RowPages, mut out: Box<dyn Write + Send>) -> Result<usize> {
    // `None` marks the end, so that a reader that fails or is dropped never leaves a short file that looks whole.
    let (sender, mut receiver) = mpsc::channel::<Option<Page>>(1);
    let writing = tokio::task::spawn_blocking(move || {
        let pages = std::iter::from_fn(|| match receiver.blocking_recv() {
            Some(page) => page.map(|rows| rows.into_iter().map(Ok).collect::<Vec<_>>()),
            None => Some(vec![Err(io::Error::other("the export was interrupted"))]),
        });
        document.write(&mut pages.fuse().flatten(), &mut out)
    });
    let mut count = 0;
    while let Some(page) = pages.try_next().await? {
        count += page.len();
        if sender.send(Some(page)).await.is_err() {
            break;
        }
    }
    let _ = sender.send(None).await;
    writing.await??;
    Ok(count)
}

/// The file's bytes as they are written. A failure of the first page is a refusal; a later one breaks the stream off.
pub async fn stream(
    document: Document,
    mut pages: RowPages,
) -> Result<impl Stream<Item = Result<Bytes>> + Send + use<>> {
    let first = pages.try_next().await?;
    let pages = match first {
        Some(page) => stream::iter([Ok(page)]).chain(pages).boxed(),
        None => stream::empty().boxed(),
    };
    let (sender, mut receiver) = mpsc::channel(4);
    let out = Box::new(ToClient { sender: sender.clone(), runtime: Handle::current() });
    tokio::spawn(async move {
        let outcome = tokio::select! {
            outcome = write(document, pages, out) => outcome,
            () = sender.closed() => return,
        };
        if let Err(error) = outcome {
            tracing::warn!("an export broke off: {error:#}");
            let _ = sender.send(Err(error)).await;
        }
    });
    Ok(stream::poll_fn(move |context| receiver.poll_recv(context)))
}

/// Written to by a blocking thread.
pub struct ToClient {
    pub sender: mpsc::Sender<Result<Bytes>>,
    pub runtime: Handle,
}

impl Write for ToClient {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sent = self.runtime.block_on(self.sender.send_timeout(Ok(Bytes::copy_from_slice(bytes)), STALL_LIMIT));
        sent.map(|()| bytes.len()).map_err(|_| io::Error::new(io::ErrorKind::BrokenPipe, "the client stopped reading"))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
