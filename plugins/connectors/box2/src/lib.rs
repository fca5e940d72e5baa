//! Postern's connector for Box.
