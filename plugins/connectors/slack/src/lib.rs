//! Postern's connector for Slack.
