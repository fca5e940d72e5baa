//! Postern's connector for OneDrive.
