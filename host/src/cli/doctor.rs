//! `postern doctor`.

use clap::Args;
use console::Style;

use super::{
    Options,
    terminal::{inert, print},
};
use crate::monitoring::checkup::{self, Check, Grade};

#[derive(Args)]
pub struct Doctor {
    /// Print one line of JSON for each check
    #[arg(long)]
    json: bool,
}

impl Doctor {
    /// Gives whether nothing failed.
    pub async fn run(self, options: &Options) -> anyhow::Result<bool> {
        let checks = examine(options).await.unwrap_or_else(|error| vec![Check::new("start", Err(error.into()))]);
        for check in &checks {
            let style = match check.grade {
                Grade::Ok => Style::new().green(),
                Grade::Warning => Style::new().yellow(),
                Grade::Failure => Style::new().red().bold(),
            };
            if self.json {
                print(serde_json::to_string(check)?)?;
            } else {
                let grade = style.apply_to(format!("{:8}", check.grade.as_str()));
                print(format_args!("{grade} {:12} {}", check.check, inert(&check.detail)))?;
            }
        }
        Ok(checks.iter().all(|check| check.grade != Grade::Failure))
    }
}

async fn examine(options: &Options) -> anyhow::Result<Vec<Check>> {
    Ok(checkup::run(&*options.existing_node().await?).await)
}
