//! Mail that Postern writes itself: queued with the change that calls for it, and sent through the operator's relay.

mod compose;
mod direct;
mod inert;
mod mail;
pub mod outbox;
pub mod relay;
mod render;
pub mod seal;
mod smtp;

pub use compose::parse_address;
pub use direct::send_directly;
pub use inert::inert;
pub use mail::Mail;
pub use outbox::queue;
pub use relay::{has_relay, require_relay};
pub use render::escape;
