//! Imports a sign-in export. A connector reads its vendor's formats, and the host any other table.

mod columns;
mod records;
mod times;

use std::sync::Arc;

pub use columns::{LoginColumn, Mapping};
use postern_plugin_sdk::{Change, ErrorKind, ImportInput, Imported};
use postern_registry::Export;
use serde::Serialize;
use serde_json::json;
pub use times::DateOrder;
use utoipa::ToSchema;

use self::{records::Records, times::Clock};
use super::heat_map;
use crate::{
    activity,
    audit::Actor,
    connections::Configured,
    error::{Error, Result},
    geoip::Position,
    ingest,
    node::Node,
    plugins::{
        Plugin,
        capabilities::{Reach, Session},
    },
    tenants::TenantContext,
};

const RECORDS_AT_ONCE: usize = 500;
const MAX_LISTED: usize = 100;

#[derive(Clone, Default)]
pub struct Options {
    /// With any, the file is read by its columns even if the app's connector knows it.
    pub columns: Mapping,
    /// The results that mean success. All others are then failures.
    pub success: Vec<String>,
    /// For a table without results.
    pub all_successful: bool,
    pub date_order: Option<DateOrder>,
    /// Of times that name none. UTC when left out.
    pub time_zone: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct BadRecord {
    /// "Line 7" of a table, or "Record 7" of JSON.
    pub place: String,
    pub reason: String,
}

#[derive(Default, Serialize, ToSchema)]
#[schema(as = LoginImport)]
pub struct Report {
    pub successful: usize,
    pub failed: usize,
    pub forwardings: usize,
    /// The logins that have no location.
    pub unlocated: usize,
    /// Records that are neither, such as sign-outs.
    pub other_records: usize,
    pub added: usize,
    /// Already there, and not added again.
    pub duplicates: usize,
    pub bad_count: usize,
    /// The first 100.
    pub bad_records: Vec<BadRecord>,
    /// For a table that is read by its columns: all of them, and the ones that were used.
    pub headings: Vec<String>,
    #[schema(value_type = HashMap<String, String>)]
    pub columns: Mapping,
}

/// What each record holds, or why it cannot be read, by its index.
type Found = Vec<(usize, std::result::Result<Imported, String>)>;

/// Gives the file's activity, oldest first, and stores nothing. After a refusal, `report` has what was learned so far.
pub async fn read(
    node: &Node,
    tenant: &Arc<TenantContext>,
    app_id: &str,
    bytes: bytes::Bytes,
    options: &Options,
    report: &mut Report,
) -> Result<Vec<Change>> {
    let connector = heat_map::connector(node, tenant, app_id);
    if connector.is_none() && app_id != ingest::import::APP_ID {
        let detail =
            format!("There is no connector {app_id:?}. For the logins of any other service, name the app import.");
        return Err(Error::invalid("unknown_app", detail));
    }
    let records = Arc::new(tokio::task::spawn_blocking(move || Records::read(&bytes)).await??);
    let parser = connector.filter(|plugin| plugin.manifest().exports.contains(&Export::ParseImport));
    let by_vendor = match parser.filter(|_| options.columns.is_empty() || !records.is_table()) {
        Some(plugin) => ask(node, tenant, plugin, &records).await?,
        None => Err(format!("the app {app_id} reads no JSON. Name the app that exported it, or use a CSV file")),
    };
    let found = match (by_vendor, &*records) {
        (Ok(found), _) => found,
        (Err(cause), Records::Json(_)) => {
            return Err(Error::invalid("unknown_format", format!("The file cannot be read: {cause}.")));
        }
        (Err(_), Records::Table(sheet)) => {
            report.headings.clone_from(&sheet.headings);
            columns::read(sheet, options, &mut report.columns)?
        }
    };
    let (options, mut tally) = (options.clone(), std::mem::take(report));
    let timed = tokio::task::spawn_blocking(move || (tally.set_times(&records, found, &options), tally));
    let (changes, tally) = timed.await?;
    *report = tally;
    let mut changes = changes?;
    node.geoip.locate_logins(&node.store, &mut changes).await;
    changes.iter().for_each(|change| report.count(change));
    Ok(changes)
}

/// The inner error is the connector's reason for not knowing any of the records.
async fn ask(
    node: &Node,
    tenant: &Arc<TenantContext>,
    plugin: &Arc<Plugin>,
    records: &Records,
) -> Result<std::result::Result<Found, String>> {
    let connection = Configured::defaults(plugin.manifest(), tenant.id);
    let mut session = Session::new(plugin.clone(), tenant.clone(), connection, Reach::nowhere());
    let (mut found, mut refusal, mut is_known) = (Found::new(), None, false);
    for start in (0..records.count()).step_by(RECORDS_AT_ONCE) {
        let range = start..records.count().min(start + RECORDS_AT_ONCE);
        let input = ImportInput { records: records.values(range.clone())?, is_table: records.is_table() };
        match node.sandbox.call::<Vec<Imported>>(&mut session, Export::ParseImport, &input).await {
            Ok(answer) => {
                is_known = true;
                let own = answer.into_iter().filter(|one| one.record < range.len());
                found.extend(own.map(|one| (start + one.record, Ok(one))));
            }
            Err(error) if error.kind() == Some(ErrorKind::Invalid) => refusal = Some(error.cause()),
            Err(error) => {
                let detail = format!("{} could not read the file: {}.", plugin.manifest().label, error.cause());
                return Err(Error::invalid("import_failed", detail));
            }
        }
    }
    Ok(refusal.filter(|_| !is_known).map_or(Ok(found), Err))
}

impl Report {
    fn set_times(&mut self, records: &Records, found: Found, options: &Options) -> Result<Vec<Change>> {
        let times = found.iter().filter_map(|(record, one)| Some((*record, one.as_ref().ok()?.time.as_str())));
        let clock = Clock::for_file(times, options, |record| records.place(record))?;
        let mut used = Vec::from_iter(found.iter().map(|(record, _)| *record));
        used.dedup();
        self.other_records = records.count().saturating_sub(used.len());
        let (mut timed, mut names) = (Vec::new(), columns::Names::default());
        for (record, one) in found {
            match one.and_then(|one| Ok((clock.read(&one.time)?, one.change))) {
                Ok((at, Change::SignIn(mut login))) => {
                    login.at = at;
                    names.give(&mut login);
                    timed.push((at, Change::SignIn(login)));
                }
                Ok((at, Change::Forwarding(mut forwarding))) => {
                    forwarding.at = at;
                    timed.push((at, Change::Forwarding(forwarding)));
                }
                Ok(_) => {}
                Err(reason) => {
                    self.bad_count += 1;
                    self.bad_records.push(BadRecord { place: records.place(record), reason });
                    self.bad_records.truncate(MAX_LISTED);
                }
            }
        }
        timed.sort_by_key(|(at, _)| *at);
        Ok(timed.into_iter().map(|(_, change)| change).collect())
    }

    fn count(&mut self, change: &Change) {
        let Change::SignIn(login) = change else {
            self.forwardings += 1;
            return;
        };
        *if login.is_success { &mut self.successful } else { &mut self.failed } += 1;
        self.unlocated += usize::from(Position::new(login.latitude, login.longitude).is_none());
    }
}

/// In several transactions, so that mail is not held up. After a failure, the same import adds the rest.
pub async fn store(
    node: &Node,
    tenant: &TenantContext,
    actor: &Actor,
    app_id: &str,
    changes: &[Change],
    report: &mut Report,
) -> Result<()> {
    let db = node.store.tenant(tenant.id);
    for chunk in changes.chunks(RECORDS_AT_ONCE) {
        let mut tx = db.begin().await?;
        report.added += activity::add(&mut tx, tenant, app_id, chunk).await? as usize;
        tx.commit().await?;
    }
    report.duplicates = changes.len() - report.added;
    let counts = json!({ "added": report.added, "duplicates": report.duplicates, "failed": report.bad_count });
    actor.record_alone(&db, "import.logins", app_id, counts).await
}
