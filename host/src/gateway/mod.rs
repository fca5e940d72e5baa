//! The SMTP gateway: `smtp` accepts mail, policy decides each copy through `deliveries`, and `relay` passes it on.

pub mod arc;
mod deliveries;
pub mod envelope;
pub mod queue;
pub mod relay;
pub mod settings;
pub mod smtp;
mod wire;

pub use deliveries::{DeliveryState, Marks, deliver, deliver_again, hold, read_states, states};

pub const APP_ID: &str = "smtp_gateway";
/// The deployment's setting that holds the address given to `serve --smtp`.
pub const LISTENING_ON: &str = "smtp_listening_on";

pub fn system_hostname() -> String {
    let name = std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default();
    crate::address::domain(&name).unwrap_or_else(|_| "localhost".to_owned())
}
