//! Single sign-on through a tenant's OpenID Connect provider.
//!
//! A tenant's admin chooses the provider, and so can make it say anything. Its word therefore counts in that tenant
//! alone: its sessions open no other, and an account that it brings is the tenant's own, apart from any account with a
//! password and the same address.

pub mod flow;
mod id_token;
mod identities;
pub mod oidc;
pub mod provider;
