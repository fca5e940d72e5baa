//! One real S3 server, SeaweedFS, for the whole test run, and lines to it that a test can break.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr},
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{
        Arc, LazyLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use object_store::{ObjectStoreExt, aws::AmazonS3Builder};
use postern_store::{Bucket, Places, Store};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    sync::watch,
};

const KEYS: [(&str, &str); 2] = [("AWS_ACCESS_KEY_ID", "portal"), ("AWS_SECRET_ACCESS_KEY", "the-portals-secret")];
const PORTS: u16 = 8;
/// Waits on standard input, so it cleans up when the test process ends, however that happens. `$1` is the program,
/// `$2` its folder and `$3` the first of its ports.
const SUPERVISOR: &str = r#"
    "$1" server -dir="$2" -ip=127.0.0.1 -master.telemetry=false -master.raftHashicorp -master.electionTimeout=1s \
        -master.volumeSizeLimitMB=64 -volume.max=30 -volume.minFreeSpace=0 \
        -s3 -s3.iam=false -s3.port.iceberg=0 -s3.localSocket=s3.sock -filer.localSocket=filer.sock \
        -s3.port=$3 -s3.port.grpc=$(($3 + 1)) -master.port=$(($3 + 2)) -master.port.grpc=$(($3 + 3)) \
        -volume.port=$(($3 + 4)) -volume.port.grpc=$(($3 + 5)) -filer.port=$(($3 + 6)) -filer.port.grpc=$(($3 + 7)) \
        >log 2>&1 &
    read -r _
    kill -9 $!
    wait
    rm -rf "$2"
    for offset in 1 3 5 7; do rm -f /tmp/seaweedfs-*-grpc-$(($3 + offset)).sock; done
"#;

struct Server {
    address: SocketAddr,
    _supervisor: Child,
}

static SERVER: LazyLock<Option<Server>> = LazyLock::new(|| {
    let (program, folder) = (find_program()?, tempfile::Builder::new().prefix("postern-s3").tempdir().unwrap().keep());
    // Below the ports that the system hands out, so that no other test is given one of them meanwhile.
    let is_free = |port| std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok();
    let mut starts = std::iter::repeat_with(|| fastrand::u16(20_000..30_000));
    let first = starts.find(|&first| (first..first + PORTS).all(is_free))?;
    let mut command = Command::new("/bin/sh");
    command.args(["-c", SUPERVISOR, "sh"]).args([&program, &folder]).arg(first.to_string());
    command.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", &folder).envs(KEYS);
    command.current_dir(&folder).process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    Some(Server { address: (Ipv4Addr::LOCALHOST, first).into(), _supervisor: command.spawn().unwrap() })
});

fn find_program() -> Option<PathBuf> {
    let output = Command::new(super::checkout().join("scripts/seaweedfs")).arg("find").output().unwrap();
    output.status.success().then(|| String::from_utf8(output.stdout).unwrap().trim_end().into())
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    None,
    Down,
    ReadsFail,
    ReadsHang,
}

/// One node's way to the server.
pub struct S3 {
    address: SocketAddr,
    fault: watch::Sender<Fault>,
    hung_reads: Arc<AtomicUsize>,
}

impl S3 {
    /// The server makes the bucket at its first object.
    pub const URL: &str = "s3://mail/portal";

    /// Returns once the server stores objects.
    pub async fn connect() -> Option<Self> {
        let Some(server) = &*SERVER else {
            super::missing_package("seaweedfs");
            return None;
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (fault, faults) = watch::channel(Fault::None);
        let hung_reads = Arc::<AtomicUsize>::default();
        let line = Self { address: listener.local_addr().unwrap(), fault, hung_reads: hung_reads.clone() };
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(forward(client, server.address, faults.clone(), hung_reads.clone()));
            }
        });
        let scratch = tempfile::tempdir().unwrap();
        let open = async || Store::open(scratch.path(), line.places(None)).await.ok();
        super::eventually("S3 is up", open).await.close().await;
        Some(line)
    }

    pub fn set(&self, fault: Fault) {
        self.fault.send_replace(fault);
    }

    pub fn hung_reads(&self) -> usize {
        self.hung_reads.load(Ordering::Relaxed)
    }

    /// The environment of a process that uses it.
    pub fn variables(&self) -> Vec<(String, String)> {
        let endpoint = format!("http://{}", self.address);
        let all = KEYS.into_iter().chain([("AWS_ENDPOINT_URL", endpoint.as_str()), ("POSTERN_BLOB_URL", Self::URL)]);
        all.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
    }

    /// Copies a file to that name under [`Self::URL`], as an operator's own tool would.
    pub async fn put(&self, name: &str, file: &Path) {
        let mut builder = AmazonS3Builder::new().with_url(Self::URL).with_allow_http(true);
        builder = builder.with_access_key_id(KEYS[0].1).with_secret_access_key(KEYS[1].1);
        let bucket = builder.with_endpoint(format!("http://{}", self.address)).build().unwrap();
        bucket.put(&format!("portal/{name}").into(), std::fs::read(file).unwrap().into()).await.unwrap();
    }

    pub fn places<'a>(&self, database_url: Option<&'a str>) -> Places<'a> {
        Places {
            database_url,
            bucket: Some(Bucket::new(Self::URL.parse().unwrap(), &self.variables(), false).unwrap()),
        }
    }
}

async fn forward(
    mut client: TcpStream,
    server: SocketAddr,
    mut faults: watch::Receiver<Fault>,
    hung_reads: Arc<AtomicUsize>,
) -> io::Result<()> {
    let mut server = TcpStream::connect(server).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let ((mut requests, mut to_client), (mut answers, mut to_server)) = (client.split(), server.split());
    let onward = async {
        let mut buffer = vec![0; 64 * 1024];
        loop {
            let length = requests.read(&mut buffer).await?;
            let (is_read, fault) = (buffer[..length].starts_with(b"GET /"), *faults.borrow());
            if length == 0 || fault == Fault::Down || is_read && fault == Fault::ReadsFail {
                return Ok(());
            }
            if is_read && fault == Fault::ReadsHang {
                hung_reads.fetch_add(1, Ordering::Relaxed);
                faults.wait_for(|fault| *fault != Fault::ReadsHang).await.map(drop).map_err(io::Error::other)?;
            }
            to_server.write_all(&buffer[..length]).await?;
        }
    };
    tokio::select! {
        outcome = onward => outcome,
        outcome = tokio::io::copy(&mut answers, &mut to_client) => outcome.map(drop),
    }
}
