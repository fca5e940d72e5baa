//! Postern's connector for SharePoint.
