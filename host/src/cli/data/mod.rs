//! The commands that copy, delete and protect a deployment's data.

mod backup;
mod key;
mod retention;

pub use backup::report;
use clap::Subcommand;

use super::Options;

#[derive(Subcommand)]
pub enum DataCommand {
    /// Write the whole deployment to one file, while it runs
    Backup(backup::Backup),
    /// Fill an empty deployment from a backup
    Restore(backup::Restore),
    /// Copy an SQLite deployment to the database and blob store that the options name
    Move(backup::Move),
    /// Delete what is past its tenant's retention periods
    #[command(subcommand)]
    Retention(retention::RetentionCommand),
    /// Replace the secret key
    #[command(subcommand)]
    Key(key::KeyCommand),
}

impl DataCommand {
    pub async fn run(self, options: &Options) -> anyhow::Result<()> {
        match self {
            Self::Backup(command) => command.run(options).await,
            Self::Restore(command) => command.run(options).await,
            Self::Move(command) => command.run(options).await,
            Self::Retention(command) => command.run(options).await,
            Self::Key(command) => command.run(options).await,
        }
    }
}
