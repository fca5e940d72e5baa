//! The limits that an operator can set. Past one, the answer is a refusal that names it, or "not scanned".

use std::time::Duration;

use clap::{Parser, value_parser};
use postern_mail::{MimeLimits, SizeLimits};

pub const MB: u64 = 1_000_000;

macro_rules! limits {
    ($($(#[$doc:meta])* $name:ident = $default:literal up to $max:literal, $variable:literal;)+) => {
        #[derive(Debug, Clone, Copy, Parser)]
        #[command(next_help_heading = "Limits", about = None, long_about = None)]
        pub struct Limits {$(
            $(#[$doc])*
            #[arg(long, global = true, hide_short_help = true, value_name = "N", env = $variable)]
            #[arg(default_value_t = $default, value_parser = value_parser!(u64).range(1..=$max))]
            pub $name: u64,
        )+}

        impl Default for Limits {
            fn default() -> Self {
                Self { $($name: $default),+ }
            }
        }
    };
}

limits! {
    /// The largest email, in MB
    max_email_mb = 150 up to 2000, "POSTERN_MAX_EMAIL_MB";
    /// The largest file to scan, in MB
    max_file_mb = 200 up to 2000, "POSTERN_MAX_FILE_MB";
    /// The largest upload, such as an mbox, in MB
    max_upload_mb = 2000 up to 1_000_000, "POSTERN_MAX_UPLOAD_MB";
    /// The most recipients of one email
    max_recipients = 1000 up to 100_000, "POSTERN_MAX_RECIPIENTS";
    /// The deepest nesting of MIME parts
    max_mime_depth = 50 up to 200, "POSTERN_MAX_MIME_DEPTH";
    /// The most MIME parts in one email
    max_mime_parts = 10_000 up to 1_000_000, "POSTERN_MAX_MIME_PARTS";
    /// The deepest nesting of files inside files
    max_archive_depth = 8 up to 30, "POSTERN_MAX_ARCHIVE_DEPTH";
    /// The most files unpacked from one email or file
    max_archive_entries = 10_000 up to 50_000, "POSTERN_MAX_ARCHIVE_ENTRIES";
    /// The most that is unpacked from one email or file, in MB
    max_unpacked_mb = 1000 up to 100_000, "POSTERN_MAX_UNPACKED_MB";
    /// The largest JSON request, in MB
    max_json_mb = 2 up to 100, "POSTERN_MAX_JSON_MB";
    /// The deepest nesting of a query's conditions
    max_condition_depth = 16 up to 50, "POSTERN_MAX_CONDITION_DEPTH";
    /// The most rows in one page of a query
    max_page_rows = 1000 up to 100_000, "POSTERN_MAX_PAGE_ROWS";
    /// The time for one page or count of a query, in seconds
    max_query_seconds = 30 up to 3600, "POSTERN_MAX_QUERY_SECONDS";
    /// The most items of one task that starts from a query
    max_task_items = 100_000 up to 2_000_000, "POSTERN_MAX_TASK_ITEMS";
    /// The most rows of one sheet of an exported workbook, with its heading
    max_sheet_rows = 1_048_576 up to 1_048_576, "POSTERN_MAX_SHEET_ROWS";
    /// The largest report that is attached to a mail, in MB
    max_attachment_mb = 15 up to 100, "POSTERN_MAX_ATTACHMENT_MB";
    /// The memory of one plugin instance, in MB
    max_plugin_memory_mb = 512 up to 4000, "POSTERN_MAX_PLUGIN_MEMORY_MB";
    /// The time for one call to an engine, in seconds
    max_engine_seconds = 30 up to 3600, "POSTERN_MAX_ENGINE_SECONDS";
    /// The time for one call to a connector, in seconds
    max_connector_seconds = 120 up to 3600, "POSTERN_MAX_CONNECTOR_SECONDS";
    /// The time for which a connection may report nothing before that raises an event, in seconds
    max_silence_seconds = 259_200 up to 100_000_000, "POSTERN_MAX_SILENCE_SECONDS";
    /// The largest plugin package, packed or unpacked, in MB
    max_package_mb = 50 up to 900, "POSTERN_MAX_PACKAGE_MB";
    /// The most SMTP connections at once
    max_smtp_connections = 500 up to 100_000, "POSTERN_MAX_SMTP_CONNECTIONS";
    /// The most SMTP connections at once from one address
    max_smtp_client_connections = 50 up to 100_000, "POSTERN_MAX_SMTP_CLIENT_CONNECTIONS";
    /// The most messages and refused recipients in a minute from one address
    max_smtp_client_rate = 3000 up to 100_000_000, "POSTERN_MAX_SMTP_CLIENT_RATE";
    /// The time that an SMTP client may stay silent, in seconds
    max_smtp_idle_seconds = 300 up to 3600, "POSTERN_MAX_SMTP_IDLE_SECONDS";
    /// The time for which the gateway retries a delivery, in hours
    max_queue_hours = 120 up to 2400, "POSTERN_MAX_QUEUE_HOURS";
}

impl Limits {
    pub fn sizes(&self) -> SizeLimits {
        SizeLimits { email_bytes: (self.max_email_mb * MB) as usize, file_bytes: (self.max_file_mb * MB) as usize }
    }

    pub fn mime(&self) -> MimeLimits {
        MimeLimits { depth: self.max_mime_depth as usize, parts: self.max_mime_parts as usize }
    }

    pub fn plugin_memory(&self) -> u64 {
        self.max_plugin_memory_mb * MB
    }

    pub fn package_bytes(&self) -> u64 {
        self.max_package_mb * MB
    }

    pub fn connector_deadline(&self) -> Duration {
        Duration::from_secs(self.max_connector_seconds)
    }

    pub fn silent_feed(&self) -> Duration {
        Duration::from_secs(self.max_silence_seconds)
    }

    pub fn engine_deadline(&self) -> Duration {
        Duration::from_secs(self.max_engine_seconds)
    }
}
