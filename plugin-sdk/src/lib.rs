//! Write a Postern plugin: implement [`Engine`] or [`Connector`], then call [`export!`].
//!
//! ```
//! use postern_plugin_sdk::{Engine, Finding, Result, ScanInput, ScanOutput, Severity};
//!
//! struct Shouting;
//!
//! impl Engine for Shouting {
//!     fn scan(input: ScanInput) -> Result<ScanOutput> {
//!         if input.email()?.subject.contains("!!!") {
//!             let finding = Finding::new("shouting", Severity::Low, "The subject shouts.");
//!             return Ok(ScanOutput::new("loud", vec![finding]));
//!         }
//!         Ok(ScanOutput::new("quiet", vec![]))
//!     }
//! }
//!
//! postern_plugin_sdk::export!(engine: Shouting);
//! ```

mod connector;
mod engine;
mod export;
mod fields;
pub mod host;
#[doc(hidden)]
pub mod runtime;
#[cfg(feature = "time")]
pub mod time;
pub mod wire;

pub use connector::Connector;
pub use engine::Engine;
pub use fields::{Fields, object};
pub use serde_json::{Value, json};
pub use wire::*;

/// The version of the host API that this SDK speaks. A manifest's `host_api` range must include it.
pub const HOST_API: &str = "1.0.0";

pub type Result<T> = std::result::Result<T, Error>;
