//! `postern key`.

use clap::Subcommand;

use crate::{
    audit::Actor,
    cli::{
        Options,
        terminal::{count, print},
    },
    safeguards::tickets,
    signing::{self, rotation},
    tenants,
};

#[derive(Subcommand)]
pub enum KeyCommand {
    /// List the keys, and how many stored secrets are under each
    Status,
    /// Make a new key, hand it to every running node, and encrypt all stored secrets under it
    Rotate {
        /// Also give each tenant a new key for the links in altered mail
        #[arg(long)]
        mail_links: bool,
    },
    /// End every key but the newest. Shared links that they signed stop working
    Retire {
        /// Also end each tenant's old link keys, which breaks the rewritten links in mail delivered under them
        #[arg(long)]
        mail_links: bool,
    },
}

impl KeyCommand {
    pub async fn run(self, options: &Options) -> anyhow::Result<()> {
        let (node, actor) = (options.existing_node().await?, Actor::command_line());
        let (file, tenants) = (signing::file::path(&node.data), tenants::list(&node.store.deployment()).await?);
        match self {
            Self::Status => {
                let keys = rotation::status(&node).await?;
                for (index, (key, values)) in keys.iter().enumerate() {
                    let state = match key.retired_at {
                        Some(time) => format!("retired at {time}"),
                        None if index + 1 == keys.len() => format!("current since {}", key.active_from),
                        None => "old, and still accepted".into(),
                    };
                    print(format_args!("{}  {state}  {}", key.fingerprint, count(*values, "stored secret")))?;
                }
            }
            Self::Rotate { mail_links } => {
                eprintln!("Handing the new key to the other nodes…");
                let (fingerprint, values) = rotation::rotate(&node, &actor, rotation::NOTICE).await?;
                for tenant in tenants.iter().filter(|_| mail_links) {
                    tickets::rotate(&node.store.tenant(tenant.id), &actor, false).await?;
                }
                print(format_args!("The key is now {fingerprint}. Encrypted again: {}.", count(values, "secret")))?;
                print(format_args!("Back up {}. The old key works until `postern key retire`.", file.display()))?;
            }
            Self::Retire { mail_links } => {
                let retired = rotation::retire(&node, &actor).await?;
                for tenant in tenants.iter().filter(|_| mail_links) {
                    tickets::retire(&node.store.tenant(tenant.id), &actor).await?;
                }
                print(match retired {
                    0 => "There is no old key to retire.".into(),
                    _ => format!(
                        "Retired {}. Earlier backups still need the key of their time.",
                        count(retired as usize, "key")
                    ),
                })?;
            }
        }
        node.store.close().await;
        Ok(())
    }
}
