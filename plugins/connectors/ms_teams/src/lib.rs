//! Postern's connector for Microsoft Teams.
