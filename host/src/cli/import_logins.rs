//! `postern import --logins`.

use std::{fs, path::PathBuf, sync::Arc};

use anyhow::{Context, bail, ensure};
use clap::Args;
use serde::Serialize;

use super::terminal::{count, inert, print};
use crate::{
    anomalies,
    audit::Actor,
    error::Error,
    jobs::Runner,
    limits::MB,
    logins::import::{self, DateOrder, LoginColumn, Options, Report},
    node::Node,
    tenants::TenantContext,
};

#[derive(Args)]
#[command(next_help_heading = "Sign-in exports", about = None, long_about = None)]
pub struct SignIns {
    /// A sign-in export, in CSV or JSON
    #[arg(long, value_name = "FILE", requires = "app")]
    logins: Option<PathBuf>,
    /// The connector whose logins these are, which need not be enabled; or import
    #[arg(long, value_name = "APP_ID", requires = "logins")]
    app: Option<String>,
    /// Which column holds a field, as in user=Account. The fields: time, date, user, result, reason, ip_address, city,
    /// region, country, latitude, longitude, application, user_agent
    #[arg(long, value_name = "FIELD=HEADING", requires = "logins", value_parser = column)]
    column: Vec<(LoginColumn, String)>,
    /// A result that means success. All others are then failures
    #[arg(long, value_name = "WORD", requires = "logins")]
    success: Vec<String>,
    /// The table has no results, and lists only successful logins
    #[arg(long, requires = "logins", conflicts_with = "success")]
    all_successful: bool,
    /// Read 3/4/2026 as the third of April
    #[arg(long, requires = "logins", conflicts_with = "month_first")]
    day_first: bool,
    /// Read 3/4/2026 as the fourth of March
    #[arg(long, requires = "logins")]
    month_first: bool,
    /// The zone of times that name none, such as Europe/London [default: UTC]
    #[arg(long, value_name = "ZONE", requires = "logins")]
    time_zone: Option<String>,
}

fn column(typed: &str) -> Result<(LoginColumn, String), String> {
    let (field, heading) = typed.split_once('=').ok_or("write it as FIELD=HEADING")?;
    let known = LoginColumn::ALL.iter().find(|column| column.as_str() == field.trim());
    let names = || Vec::from_iter(LoginColumn::ALL.iter().map(|column| column.as_str())).join(", ");
    Ok((*known.ok_or_else(|| format!("the fields are {}", names()))?, heading.trim().to_owned()))
}

#[derive(Serialize)]
struct Outcome {
    #[serde(flatten)]
    report: Report,
    /// Raised while it ran.
    events: usize,
}

impl SignIns {
    pub fn are_given(&self) -> bool {
        self.logins.is_some()
    }

    /// Returns once engines have judged them. Gives whether every record could be read.
    pub async fn import(self, node: &Arc<Node>, tenant: &Arc<TenantContext>, as_json: bool) -> anyhow::Result<bool> {
        let (path, app) = self.logins.zip(self.app).context("--logins and --app go together")?;
        let (name, limit) = (inert(path.display()), node.limits.max_file_mb);
        let size = fs::metadata(&path).with_context(|| format!("cannot read {name}"))?.len();
        ensure!(size <= limit * MB, "{name} is over the limit of {limit} MB. Split it, or raise --max-file-mb");
        let bytes = fs::read(&path).with_context(|| format!("cannot read {name}"))?;
        let options = Options {
            columns: self.column.into_iter().collect(),
            success: self.success,
            all_successful: self.all_successful,
            date_order: self
                .day_first
                .then_some(DateOrder::DayFirst)
                .or(self.month_first.then_some(DateOrder::MonthFirst)),
            time_zone: self.time_zone,
        };
        let mut report = Report::default();
        let changes = match import::read(node, tenant, &app, bytes.into(), &options, &mut report).await {
            Err(Error::Refused { code, detail, .. }) => {
                bail!("cannot import {name}: {}{}", inert(detail), advice(code))
            }
            outcome => outcome?,
        };
        for bad in &report.bad_records {
            eprintln!("postern: {name}: {}: {}", bad.place, inert(&bad.reason));
        }

        let (db, runner) = (node.store.tenant(tenant.id), Runner::start(node.clone(), Some(tenant.id)));
        let earlier = anomalies::count(&db).await?;
        import::store(node, tenant, &Actor::command_line(), &app, &changes, &mut report).await?;
        anomalies::wait_until_judged(&db).await?;
        runner.stop().await;
        let outcome = Outcome { report, events: (anomalies::count(&db).await? - earlier) as usize };
        node.store.close().await;
        let has_locator = !node.geoip.current().is_empty();
        print(if as_json { serde_json::to_string(&outcome)? } else { outcome.readable(&tenant.name, has_locator) })?;
        Ok(outcome.report.bad_count == 0)
    }
}

fn advice(code: &str) -> &'static str {
    match code {
        "ambiguous_date" => " Use --day-first or --month-first.",
        "columns_needed" => " Use --column FIELD=HEADING, and --all-successful if there are no results.",
        _ => "",
    }
}

impl Outcome {
    fn readable(&self, tenant: &str, has_locator: bool) -> String {
        let Report { successful, failed, forwardings, added, .. } = self.report;
        let (failed, forwardings) = (count(failed, "failed login"), count(forwardings, "forwarding"));
        let mut lines =
            vec![format!("Read {successful} successful and {failed}, and {forwardings}. Added {added} to {tenant}.")];
        let advice = if has_locator { "" } else { " `postern geoip install` locates them by address." };
        for (label, number, note) in [
            ("Already there, and not added again", self.report.duplicates, ""),
            ("Other records, passed over", self.report.other_records, ""),
            ("Not imported, the first 100 named above", self.report.bad_count, ""),
            ("Without a location", self.report.unlocated, advice),
            ("Events raised", self.events, ""),
        ] {
            lines.extend((number > 0).then(|| format!("{label}: {number}.{note}")));
        }
        lines.join("\n")
    }
}
