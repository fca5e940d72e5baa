//! A query's rows as files: JSON, CSV and XLSX, encrypted if asked.
//!
//! Rows come a page at a time from the plan that also serves the screen, and no step holds more than a few pages.

pub mod action;
pub mod active_users;
mod document;
pub mod files;
mod format;
mod pipe;
pub mod runs;
mod text;
mod workbook;
mod writing;

pub use document::Document;
pub use format::{ExportFormat, Output, check_password};
pub use pipe::{RowPages, ToClient, pages_of, stream};
