//! Postern's connector for Exchange Online.
