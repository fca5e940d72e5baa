//! Postern's connector for Gmail.
