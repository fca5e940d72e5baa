//! The command line. Exit status: 0 done, whatever the verdicts; 1 something failed; 2 wrong usage.

mod account;
mod addresses;
mod admin;
mod bucket;
mod config_file;
mod data;
mod doctor;
mod gateway;
mod geoip;
mod import;
mod import_logins;
mod learn;
mod options;
mod plugin;
mod scan;
mod serve;
mod tenants;
mod terminal;
mod web;

use std::{path::PathBuf, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};
use postern_sandbox::worker;

use self::options::Options;
use crate::monitoring::logs::LogFlags;

/// A self-hostable security portal for email and cloud apps
#[derive(Parser)]
#[command(name = "postern", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// A TOML file of settings, named like the flags; variables and flags override it
    #[arg(long = "config", global = true, env = config_file::VARIABLE, value_name = "FILE")]
    _config: Option<PathBuf>,
    #[command(flatten)]
    log: LogFlags,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Run the portal
    Serve(serve::Serve),
    /// Scan mail or files and print the verdicts, storing nothing
    Scan(scan::ScanCommand),
    /// Store and scan mail, files or a sign-in export for a tenant
    Import(import::Import),
    /// Train a tenant's spam classifier
    Learn(learn::Learn),
    /// Manage tenants
    #[command(subcommand)]
    Tenant(admin::TenantCommand),
    /// Manage the accounts that run this deployment
    #[command(subcommand)]
    Operator(admin::OperatorCommand),
    /// Help someone back into their account
    #[command(subcommand)]
    Account(account::AccountCommand),
    /// Manage the database that locates logins
    #[command(subcommand)]
    Geoip(geoip::GeoipCommand),
    #[command(flatten)]
    Data(data::DataCommand),
    /// Work on plugins
    #[command(subcommand)]
    Plugin(plugin::PluginCommand),
    /// Check this deployment, and say what to mend
    Doctor(doctor::Doctor),
    /// Print the OpenAPI document
    Openapi,
}

pub fn main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1);
    let outcome = if arguments.next().is_some_and(|command| command == worker::COMMAND) {
        // Before anything else: a worker gets no runtime, no settings and no database.
        worker::run(&arguments.next().unwrap_or_default().to_string_lossy()).map(|()| ExitCode::SUCCESS)
    } else {
        config_file::apply(&Cli::command()).and_then(|()| runtime()?.block_on(run(Cli::parse())))
    };
    outcome.unwrap_or_else(|error| {
        // `postern scan … | head` is no failure.
        if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        eprintln!("postern: {error:#}");
        ExitCode::FAILURE
    })
}

/// Tasks run SQLite's statements, and so can take long. Sockets are polled between them more often than usual, or
/// sandbox workers would wait with their answers.
fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_multi_thread().enable_all().event_interval(3).build()
}

async fn run(Cli { command, log, options, .. }: Cli) -> anyhow::Result<ExitCode> {
    log.start();
    let is_complete = match command {
        Command::Serve(serve) => serve.run(&options).await.map(|()| true)?,
        Command::Scan(scan) => scan.run(&options).await?,
        Command::Import(import) => import.run(&options).await?,
        Command::Learn(learn) => learn.run(&options).await?,
        Command::Tenant(tenant) => tenant.run(&options).await.map(|()| true)?,
        Command::Operator(operator) => operator.run(&options).await.map(|()| true)?,
        Command::Account(account) => account.run(&options).await.map(|()| true)?,
        Command::Geoip(geoip) => geoip.run(&options).await.map(|()| true)?,
        Command::Data(data) => data.run(&options).await.map(|()| true)?,
        Command::Plugin(plugin) => plugin.run(&options).await?,
        Command::Doctor(doctor) => doctor.run(&options).await?,
        Command::Openapi => terminal::print(crate::api::document().to_pretty_json()?).map(|()| true)?,
    };
    Ok(if is_complete { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
