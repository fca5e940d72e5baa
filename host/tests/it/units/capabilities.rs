use bytes::Bytes;
use postern::plugins::capabilities::{Blobs, write_while_reading};
use postern_plugin_sdk::{BlobRead, NEW_BLOB, Piece};
use tokio::io::AsyncReadExt;

#[tokio::test]
async fn a_peer_that_echoes_does_not_block_a_large_write() {
    let (mut ours, theirs) = tokio::io::duplex(1024);
    let (mut from_us, mut to_us) = tokio::io::split(theirs);
    tokio::spawn(async move { tokio::io::copy(&mut from_us, &mut to_us).await });
    let (sent, mut early): (Bytes, _) = ((0..=250).cycle().take(1_000_000).collect(), Vec::new());
    write_while_reading(&mut ours, "peer", vec![sent.clone()], &mut early).await.unwrap();

    let mut echo = vec![0; sent.len()];
    (&early[..]).chain(ours).read_exact(&mut echo).await.unwrap();
    assert!(echo == sent);
}

#[test]
fn reads_only_within_what_was_shared() {
    let mut blobs = Blobs::default();
    let handle = blobs.share(Bytes::from("abcdef")).handle;
    assert_eq!(blobs.read(BlobRead { handle, offset: 4, length: 9 }).unwrap(), b"ef");
    assert_eq!(blobs.read(BlobRead { handle, offset: u64::MAX, length: 9 }).unwrap(), b"");
    assert!(blobs.read(BlobRead { handle: handle + 1, offset: 0, length: 1 }).is_err());
    assert!(blobs.read(BlobRead { handle, offset: 0, length: u64::MAX }).is_err());
}

#[test]
fn a_range_stops_at_the_end_of_its_blob() {
    let mut blobs = Blobs::default();
    let blob = blobs.share(Bytes::from("abcdef"));
    let pieces = [(1, 2), (4, u64::MAX), (9, 1)].map(|(offset, length)| Piece::Range { blob, offset, length });
    assert_eq!(blobs.gather(&pieces).unwrap(), ["bc", "ef", ""]);
}

#[test]
fn writes_only_its_own_blobs_and_within_its_room() {
    let mut blobs = Blobs::with_room(4);
    let shared = blobs.share(Bytes::from("original"));
    let mut write = |handle: u32, bytes: &[u8]| blobs.write(&[&handle.to_le_bytes(), bytes].concat());
    let own = write(NEW_BLOB, b"ab").unwrap();
    assert!(write(shared.handle, b"x").is_err());
    assert_eq!(write(own.handle, b"cd").unwrap().size, 4);
    assert!(write(own.handle, b"e").is_err());
    assert_eq!(blobs.get(own).unwrap(), "abcd");
}
