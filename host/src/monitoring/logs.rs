//! The process's log. It names ids, routes and causes, and never what mail or a request holds.

use std::io::IsTerminal;

use clap::{Args, ValueEnum};
use tracing::Level;
use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct LogFlags {
    /// How much to log; `info` adds a line for each request, message and job
    #[arg(long, global = true, env = "POSTERN_LOG", value_name = "LEVEL", hide_short_help = true)]
    #[arg(value_enum, ignore_case = true, default_value = "warn")]
    log: Detail,
    /// How to write the log
    #[arg(long, global = true, env = "POSTERN_LOG_FORMAT", value_name = "FORMAT", hide_short_help = true)]
    #[arg(value_enum, ignore_case = true, default_value = "text")]
    log_format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Detail {
    Error,
    Warn,
    Info,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl LogFlags {
    pub fn start(&self) {
        let level = match self.log {
            Detail::Error => Level::ERROR,
            Detail::Warn => Level::WARN,
            Detail::Info => Level::INFO,
        };
        // Below errors, libraries log URLs, statements and the text that they parse.
        let filter = Targets::new().with_default(Level::ERROR).with_target("postern", level);
        let (log, lines) = (
            tracing_subscriber::registry().with(filter),
            tracing_subscriber::fmt::layer().with_writer(std::io::stderr),
        );
        match self.log_format {
            Format::Text => log.with(lines.with_ansi(std::io::stderr().is_terminal())).init(),
            Format::Json => log.with(lines.json().flatten_event(true)).init(),
        }
        std::panic::set_hook(Box::new(|panic| {
            // A message that was put together at run time can quote the text that it failed on.
            let reason = panic.payload().downcast_ref::<&str>().copied();
            tracing::error!(place = panic.location().map(ToString::to_string), reason, "panicked");
        }));
    }
}
