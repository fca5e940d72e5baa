//! Entries into an empty deployment: all of them, or none.

use anyhow::{Context, bail, ensure};
use postern_store::{Id, Loading, Statement, Store, sql, tables::Table};

use super::{Entries, Entry, Manifest, SUMMARY, Summary, dump, rows};

pub fn is_in_use() -> Statement {
    sql!("SELECT EXISTS (SELECT 1 FROM tenants) OR EXISTS (SELECT 1 FROM accounts)")
}

pub fn require_empty(is_in_use: bool) -> anyhow::Result<()> {
    ensure!(!is_in_use, "the target has tenants or accounts already. Name an empty data folder or database");
    Ok(())
}

pub(super) async fn run(store: &Store, mut entries: Entries) -> anyhow::Result<()> {
    let manifest = Manifest::read(entries.recv().await)?;
    let (mut loading, tables) = Loading::begin(store).await?;
    match fill(&mut loading, &manifest, dump::portable(tables), entries).await {
        Ok(()) => Ok(loading.commit().await?),
        Err(error) => {
            if let Err(error) = loading.abandon().await {
                tracing::warn!("cannot remove the objects that were copied: {error}");
            }
            Err(error)
        }
    }
}

async fn fill(
    loading: &mut Loading,
    manifest: &Manifest,
    mut tables: Vec<Table>,
    mut entries: Entries,
) -> anyhow::Result<()> {
    require_empty(loading.tx.scalar(is_in_use()).await?)?;
    tables.retain(|table| manifest.tables.get(&table.name) == Some(&table.columns));
    let schema: i64 = loading.tx.scalar(sql!(dump::SCHEMA_VERSION)).await?;
    ensure!(
        schema == manifest.schema && tables.len() == manifest.tables.len(),
        "its tables are not this release's. Restore it with Postern {}, and upgrade afterwards",
        manifest.postern
    );
    // A server that was only ever started has left settings and a key.
    for table in tables.iter().rev() {
        loading.clear(table).await?;
    }

    let (mut objects, mut filling) = (0, None::<&Table>);
    while let Some(Entry { path, bytes }) = entries.recv().await {
        let parts: Vec<&str> = path.split('/').collect();
        let table = tables.iter().find(|table| parts[0] == "rows" && parts.get(1) == Some(&table.name.as_str()));
        if let Some(filled) = filling.filter(|filled| table.is_none_or(|table| table.name != filled.name)) {
            loading.analyse(filled).await?;
        }
        filling = table;
        match (table, &parts[..]) {
            (Some(table), [_, _, owner, _]) => {
                let owner = if *owner == dump::DEPLOYMENT { None } else { Some(parse_id(owner)?) };
                let inserted = loading.insert(table, owner, rows::parse(table, &bytes)?).await;
                inserted.with_context(|| format!("cannot insert {path}"))?;
            }
            (None, ["objects", tenant, id]) => {
                loading.put_object(parse_id(tenant)?, parse_id(id)?, bytes).await?;
                objects += 1;
            }
            (None, [SUMMARY]) => return check(loading, &tables, objects, &serde_json::from_slice(&bytes)?).await,
            _ => bail!("it holds {path}, which is no part of a backup"),
        }
    }
    bail!("it was interrupted")
}

fn parse_id(text: &str) -> anyhow::Result<Id> {
    text.parse().map_err(anyhow::Error::msg)
}

/// Counts what the database now has.
async fn check(loading: &mut Loading, tables: &[Table], objects: u64, summary: &Summary) -> anyhow::Result<()> {
    ensure!(objects == summary.objects, "{objects} of {} objects have arrived", summary.objects);
    let tenants: Vec<Id> = loading.tx.column(sql!("SELECT id FROM tenants")).await?;
    for table in tables {
        let (mut found, expected) = (0, summary.rows.get(&table.name).copied().unwrap_or_default());
        for owner in table.owners(&tenants) {
            found += loading.count(table, owner).await?;
        }
        ensure!(found == expected, "{} has {found} rows in place of {expected}", table.name);
    }
    Ok(())
}
