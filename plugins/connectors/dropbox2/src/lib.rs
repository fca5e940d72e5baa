//! Postern's connector for Dropbox.
