//! `postern tenant` and `postern operator`.

use clap::Subcommand;

use super::{Options, terminal::print};
use crate::{
    access::invitations,
    audit::Actor,
    gateway,
    protection::{self, Mode},
    settings,
    tenants::{self, NewTenant},
};

#[derive(Subcommand)]
pub enum TenantCommand {
    /// Create a tenant, with a set-up link for its admin and an API token
    Create {
        name: String,
        /// One of its mail domains; repeat it for more
        #[arg(long = "domain", required = true, value_delimiter = ',')]
        domains: Vec<String>,
        /// The address of its first admin
        #[arg(long, value_name = "EMAIL")]
        admin: String,
        /// The id of the brand that it wears
        #[arg(long = "brand", value_name = "ID")]
        brand_id: Option<String>,
        /// Turn the SMTP gateway on for its domains, relaying to this mail server
        #[arg(long, value_name = "HOST:PORT", value_parser = gateway::settings::parse_hop)]
        next_hop: Option<String>,
        /// Whether the default policy only watches mail, or also acts on it
        #[arg(long, value_enum, default_value_t)]
        mode: Mode,
        #[arg(long)]
        json: bool,
    },
    /// Write a tenant's records, messages and files to an archive, without secrets
    Export {
        name: String,
        /// A new file, such as acme.tar.gz
        #[arg(long, value_name = "FILE")]
        out: std::path::PathBuf,
    },
    #[command(flatten)]
    Upkeep(super::tenants::Upkeep),
}

impl TenantCommand {
    pub async fn run(self, options: &Options) -> anyhow::Result<()> {
        let is_export = matches!(self, Self::Export { .. });
        let node = if is_export { options.existing_node().await? } else { options.node().await? };
        match self {
            Self::Create { name, domains, admin, brand_id, next_hop, mode, json } => {
                let new = NewTenant {
                    name,
                    domains,
                    admin: Some(admin.clone()),
                    brand_id,
                    with_api_token: true,
                    is_sample: false,
                };
                let actor = Actor::command_line();
                let (mut tx, created) = tenants::begin_creating(&node, &actor, new).await?;
                if let Some(hop) = &next_hop {
                    gateway::settings::start_with(&mut tx, &actor, hop).await?;
                }
                if mode != Mode::default() {
                    protection::set_mode(&mut tx, &actor, mode).await?;
                }
                tx.commit().await?;
                if json {
                    print(serde_json::to_string(&created)?)?;
                } else {
                    print(format_args!("Created the tenant {}.\n", created.tenant))?;
                    let (url, token) = (created.setup_url.unwrap_or_default(), created.api_token.unwrap_or_default());
                    print(format_args!("Set-up link for {admin} (works once, within 7 days):\n  {url}\n"))?;
                    print(format_args!("API token (shown only now):\n  {token}"))?;
                }
            }
            Self::Export { name, out } => {
                let tenant = tenants::find(&node.store.deployment(), &name).await?;
                let summary = crate::backup::export::to_path(&node, &Actor::command_line(), &tenant, &out).await?;
                super::data::report("Exported", &summary, "original")?;
            }
            Self::Upkeep(command) => command.run(&node).await?,
        }
        node.store.close().await;
        Ok(())
    }
}

#[derive(Subcommand)]
pub enum OperatorCommand {
    /// Print a one-time link that makes an operator, or sets a new password for one
    Create { email: String },
}

impl OperatorCommand {
    pub async fn run(self, options: &Options) -> anyhow::Result<()> {
        let Self::Create { email } = self;
        let node = options.node().await?;
        let db = node.store.deployment();
        let token = invitations::invite_operator(&db, &Actor::command_line(), Some(&email)).await?;
        eprintln!("Set-up link for {email} (works once, within 7 days):");
        print(invitations::url(&settings::base_url(&db).await?, &token))?;
        node.store.close().await;
        Ok(())
    }
}
