//! `postern account`.

use anyhow::Context;
use clap::Subcommand;

use super::{Options, terminal::print};
use crate::{
    access::{accounts, resets},
    address,
    audit::Actor,
};

#[derive(Subcommand)]
pub enum AccountCommand {
    /// Print a one-time link that sets a new password
    Reset {
        email: String,
        /// The link also turns two-step sign-in off, for someone who has lost the app and the recovery codes
        #[arg(long)]
        totp: bool,
    },
}

impl AccountCommand {
    pub async fn run(self, options: &Options) -> anyhow::Result<()> {
        let Self::Reset { email, totp } = self;
        let node = options.node().await?;
        let db = node.store.deployment();
        let account = accounts::find(&db, &address::email(&email)?).await?;
        let account = account.with_context(|| format!("no account with a password has the address {email}"))?;
        let link = resets::issue(&db, &Actor::command_line(), &account, totp).await?;
        eprintln!("Reset link for {} (works once, within {} minutes):", account.email, resets::LIFETIME_MINUTES);
        print(link)?;
        node.store.close().await;
        Ok(())
    }
}
