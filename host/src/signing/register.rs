//! The database's record of which keys are its own.

use std::path::Path;

use anyhow::bail;
use postern_store::{DeploymentDb, Time, sql};
use serde::{Deserialize, Serialize};

use super::{Key, key::Sealed};

pub const SELECT: &str = "SELECT * FROM secret_keys ORDER BY generation";

/// A row of `secret_keys`, which explains the columns.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, postern_store::Row)]
pub struct Record {
    pub generation: i64,
    pub fingerprint: String,
    pub active_from: Time,
    handover: Option<String>,
    pub retired_at: Option<Time>,
}

#[derive(Clone)]
pub struct Held {
    pub record: Record,
    pub key: Key,
}

pub async fn read(db: &DeploymentDb) -> postern_store::Result<Vec<Record>> {
    db.all(sql!(SELECT)).await
}

/// If another node was first, its key stands.
pub(super) async fn begin(db: &DeploymentDb, key: &Key) -> postern_store::Result<()> {
    let text =
        "INSERT INTO secret_keys (generation, fingerprint, active_from) VALUES (1, $1, $2) ON CONFLICT DO NOTHING";
    db.execute(sql!(text, key.fingerprint(), Time::now())).await.map(drop)
}

/// Every key that is not retired: from the `known` ones, or handed over under one of those. Gives the fingerprint of
/// the first that is neither.
pub fn find<'a>(records: &'a [Record], known: &[Key]) -> Result<Vec<Held>, &'a str> {
    let (mut known, mut held) = (known.to_vec(), Vec::new());
    for record in records.iter().filter(|record| record.retired_at.is_none()) {
        let handed_over = || {
            let sealed = hex::decode(record.handover.as_ref()?).ok()?;
            Some(Key(Sealed::read(&sealed)?.open(&known)?.try_into().ok()?))
        };
        let key = known.iter().copied().find(|key| key.fingerprint() == record.fingerprint).or_else(handed_over);
        let key = key.ok_or(record.fingerprint.as_str())?;
        known.push(key);
        held.push(Held { record: record.clone(), key });
    }
    Ok(held)
}

/// The same for a node, whose `known` keys are from the file at `path`.
pub fn resolve(records: &[Record], known: &[Key], path: &Path) -> anyhow::Result<Vec<Held>> {
    let (path, remedy) = (path.display(), "Copy secret.key from a node that works, or from where it is backed up");
    match find(records, known) {
        Ok(held) if held.is_empty() => bail!("the database names no secret key"),
        Ok(held) => Ok(held),
        Err(needed) if known.is_empty() => bail!("{path} is missing, and this database needs key {needed}. {remedy}"),
        Err(needed) => bail!("{path} does not belong to this database, which needs key {needed}. {remedy}"),
    }
}
