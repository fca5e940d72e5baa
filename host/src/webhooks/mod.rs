//! Signed HTTP requests that tell other systems of events, in the form of Standard Webhooks.

pub mod deliveries;
pub mod endpoints;
mod payload;
mod sending;

pub use deliveries::{WebhookTopic, announce};
