//! Who someone is, and what they may do.

pub mod accounts;
pub mod api_tokens;
pub mod invitations;
pub mod letters;
pub mod members;
pub mod owner;
mod passwords;
pub mod permissions;
pub mod requirements;
pub mod resets;
pub mod roles;
pub mod secrets;
pub mod sessions;
pub mod sso;
pub mod standing;
pub mod tenant_roles;
pub mod throttle;
pub mod totp;
