//! The `postern tenant` commands that look after existing tenants.

use std::io::IsTerminal;

use anyhow::ensure;
use clap::{Args, Subcommand};

use super::terminal::print;
use crate::{
    audit::Actor,
    node::Node,
    tenants::{
        self, overview, suspension,
        terms::{self, DeploymentMode, Terms},
    },
};

#[derive(Subcommand)]
pub enum Upkeep {
    /// List the tenants
    List {
        /// One line for each, with its plan and health
        #[arg(long)]
        json: bool,
    },
    /// Change a tenant's plan. What is left out stays as it is
    Set(PlanChanges),
    /// Shut out a tenant's members, tokens and end users. Its mail keeps flowing
    Suspend {
        name: String,
        /// Shown to its staff
        #[arg(long)]
        reason: Option<String>,
    },
    /// End a suspension
    Resume { name: String },
    /// Delete a tenant and all of its data
    Delete {
        name: String,
        /// Its name again, in place of typing it when asked
        #[arg(long, value_name = "NAME")]
        confirm: Option<String>,
        /// Even if mail or files are held or undelivered, which are then lost
        #[arg(long)]
        force: bool,
    },
}

#[derive(Args)]
pub struct PlanChanges {
    name: String,
    /// Whether it can manage other tenants
    #[arg(long, value_name = "BOOL")]
    msp: Option<bool>,
    /// The MSP that manages it, or "" for none
    #[arg(long, value_name = "MSP")]
    managed_by: Option<String>,
    /// Whether only its provider may change its policies and apps
    #[arg(long, value_name = "BOOL")]
    managed_service: Option<bool>,
    /// Make it a proof of concept that ends in this many days
    #[arg(long, value_name = "DAYS", conflicts_with = "production")]
    trial_days: Option<u32>,
    /// End its proof of concept
    #[arg(long)]
    production: bool,
}

impl Upkeep {
    pub async fn run(self, node: &Node) -> anyhow::Result<()> {
        let (db, actor) = (node.store.deployment(), Actor::command_line());
        match self {
            Self::List { json: false } => {
                for tenant in tenants::list(&db).await? {
                    print(tenant.name)?;
                }
            }
            Self::List { json: true } => {
                for tenant in overview::all(node).await? {
                    print(serde_json::to_string(&tenant)?)?;
                }
            }
            Self::Set(changes) => changes.apply(node, &actor).await?,
            Self::Suspend { name, reason } => {
                let tenant = tenants::find(&db, &name).await?;
                suspension::suspend(node, &actor, &tenant, &reason.unwrap_or_default()).await?;
                print(format_args!("{} is suspended. Its mail is still scanned and delivered.", tenant.name))?;
            }
            Self::Resume { name } => {
                let tenant = tenants::find(&db, &name).await?;
                suspension::resume(node, &actor, &tenant).await?;
                print(format_args!("{} is active.", tenant.name))?;
            }
            Self::Delete { name, confirm, force } => {
                let tenant = tenants::find(&db, &name).await?;
                let typed = confirm.map_or_else(|| ask_for_name(&tenant.name), Ok)?;
                ensure!(typed.trim() == tenant.name, "that is not the name {}, so nothing was deleted", tenant.name);
                tenants::delete(node, &actor, &tenant, force).await?;
                print(format_args!("Deleted the tenant {}.", tenant.name))?;
            }
        }
        Ok(())
    }
}

impl PlanChanges {
    async fn apply(self, node: &Node, actor: &Actor) -> anyhow::Result<()> {
        let db = node.store.deployment();
        let tenant = tenants::find(&db, &self.name).await?;
        let mut plan = Terms::read(&db, tenant.id).await?.plan();
        plan.is_msp = self.msp.unwrap_or(plan.is_msp);
        plan.managed_by = self.managed_by.or(plan.managed_by);
        plan.is_managed_service = self.managed_service.unwrap_or(plan.is_managed_service);
        if self.production || self.trial_days.is_some() {
            plan.mode = if self.production { DeploymentMode::Production } else { DeploymentMode::Poc };
            plan.trial_days = self.trial_days;
        }
        terms::update(node, actor, tenant.id, &plan).await?;
        Ok(print(format_args!("Saved the plan of {}.", tenant.name))?)
    }
}

fn ask_for_name(tenant: &str) -> anyhow::Result<String> {
    ensure!(std::io::stdin().is_terminal(), "deleting cannot be undone, so repeat the tenant's name with --confirm");
    eprint!("This deletes all of its mail, files and settings, and cannot be undone. Type {tenant} to confirm: ");
    let mut typed = String::new();
    std::io::stdin().read_line(&mut typed)?;
    Ok(typed)
}
