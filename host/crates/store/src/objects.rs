//! Where the large blobs are, and the check that every process of a deployment has the same place.
//!
//! The database remembers the deployment's id and its place. The place holds a marker with that id in its name, which
//! says where it was written. So a copy of the place is recognised, and taking up the copy retires the original.

use std::sync::Arc;

use bytes::Bytes;
use object_store::{ObjectStore, ObjectStoreExt, local::LocalFileSystem, path::Path};
use serde::{Deserialize, Serialize};

use crate::{Bucket, Error, Id, Json, Result, Store, sql};

const SETTING: &str = "blob_store";
/// Without its path, which may differ between the processes that share it.
const FOLDER: &str = "the data folder";

#[derive(Serialize, Deserialize)]
struct Remembered {
    deployment: String,
    place: String,
}

impl Remembered {
    fn marker(&self) -> Path {
        Path::from(format!("deployment-{}", self.deployment))
    }
}

pub(crate) enum Place {
    Folder(Arc<dyn ObjectStore>),
    Bucket(Bucket),
}

impl Place {
    pub fn new(data: &std::path::Path, bucket: Option<Bucket>) -> Result<Self> {
        let folder = data.join("blobs");
        std::fs::create_dir_all(if bucket.is_some() { data } else { &folder })?;
        Ok(match bucket {
            Some(bucket) => Self::Bucket(bucket),
            None => Self::Folder(Arc::new(LocalFileSystem::new_with_prefix(folder)?.with_fsync(true))),
        })
    }

    pub fn name(&self) -> String {
        match self {
            Self::Folder(_) => FOLDER.to_owned(),
            Self::Bucket(bucket) => bucket.url.to_string(),
        }
    }

    fn objects_of(&self, deployment: &str) -> Arc<dyn ObjectStore> {
        match self {
            Self::Folder(objects) => objects.clone(),
            Self::Bucket(bucket) => bucket.folder_of(deployment),
        }
    }

    /// Gives the deployment's objects, unless they are elsewhere.
    pub async fn join(&self, store: &Store) -> Result<Arc<dyn ObjectStore>> {
        let remembered = loop {
            let stored = sql!("SELECT value FROM settings WHERE name = $1", SETTING);
            match store.deployment().column::<Json<Remembered>>(stored).await?.pop() {
                Some(Json(remembered)) => break remembered,
                None => self.claim(store).await?,
            }
        };
        let (objects, marker, here) = (self.objects_of(&remembered.deployment), remembered.marker(), self.name());
        let written_in = match objects.get(&marker).await {
            Err(object_store::Error::NotFound { .. }) => return Err(self.refusal(&remembered)),
            found => found?.bytes().await?,
        };
        if remembered.place != here {
            if written_in != remembered.place {
                return Err(self.refusal(&remembered));
            }
            tracing::warn!("the large blobs have moved from {} to {here}", remembered.place);
            let moved = Json(Remembered { place: here.clone(), ..remembered });
            store.deployment().execute(sql!("UPDATE settings SET value = $2 WHERE name = $1", SETTING, moved)).await?;
        }
        if written_in != here {
            objects.put(&marker, here.into()).await?;
        }
        Ok(objects)
    }

    /// The marker comes first, so that a place which does not work is never remembered.
    async fn claim(&self, store: &Store) -> Result<()> {
        let random = getrandom::u64().expect("the system has a random generator");
        let new = Remembered { deployment: format!("{random:016x}"), place: self.name() };
        let objects = self.objects_of(&new.deployment);
        objects.put(&new.marker(), self.name().into()).await?;
        let text = "INSERT INTO settings (name, value) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        if store.deployment().execute(sql!(text, SETTING, Json(&new))).await? == 0 {
            objects.delete(&new.marker()).await?;
        }
        Ok(())
    }

    fn refusal(&self, remembered: &Remembered) -> Error {
        let (Remembered { deployment, place }, here, marker) = (remembered, self.name(), remembered.marker());
        let advice = match self {
            Self::Folder(_) if place == FOLDER => format!(
                "another data folder, the one with blobs/{marker}. Name that one with --data. Nodes on several \
                 machines need S3: see --blob-url"
            ),
            Self::Folder(_) => format!("{place}. Pass --blob-url {place}"),
            Self::Bucket(_) if place == FOLDER => format!(
                "its data folder. Leave out --blob-url, or stop Postern and copy what is in the folder blobs to \
                 {here}/{deployment}/"
            ),
            Self::Bucket(_) if *place == here => {
                format!("{place}, but this S3 server has no {here}/{deployment}/{marker}. Check the endpoint")
            }
            Self::Bucket(_) => format!("{place}, not in {here}. Pass --blob-url {place}"),
        };
        Error::BlobStore(format!("this database keeps its large blobs in {advice}"))
    }
}

impl Store {
    /// The bucket's URL, or the words "the data folder".
    pub fn blob_place(&self) -> &str {
        &self.blob_place
    }

    pub fn has_bucket(&self) -> bool {
        self.blob_place() != FOLDER
    }

    /// Writes, reads and deletes an object.
    pub async fn probe_blobs(&self) -> Result<()> {
        let name = format!("probe-{}", Id::generate());
        let path = Path::from(name.as_str());
        self.objects.put(&path, name.clone().into()).await?;
        let read = async { self.objects.get(&path).await?.bytes().await }.await;
        self.objects.delete(&path).await?;
        if read? == name { Ok(()) } else { Err(Error::BlobStore("an object came back with other content".into())) }
    }

    /// Stores a file that belongs to no tenant, for the other nodes.
    pub async fn share_file(&self, name: &str, bytes: Bytes) -> Result<()> {
        self.objects.put(&Path::from_iter(["shared", name]), bytes.into()).await?;
        Ok(())
    }

    pub async fn shared_file(&self, name: &str) -> Result<Bytes> {
        Ok(self.objects.get(&Path::from_iter(["shared", name])).await?.bytes().await?)
    }
}
