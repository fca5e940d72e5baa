//! Who someone is, and what they may do.

pub mod accounts;
pub mod api_tokens;
pub mod invitations;
pub mod letters;
pub mod members;
pub mod owner;
mod passwords;
pub mod requirements;
pub mod resets;
pub mod roles;
pub mod secrets;
pub mod sessions;
pub mod standing;
pub mod sso;
pub mod throttle;
pub mod totp;
