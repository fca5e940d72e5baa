//! Postern's connector for Google Drive.
