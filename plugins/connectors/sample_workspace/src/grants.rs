//! The made-up applications that staff have let in. The scopes are real ones, so that risky ones are recognised.

use postern_plugin_sdk::{Change, OAuthGrant, time::DAY};

use crate::people::*;

/// An application and its publisher, if that is known.
type App = (&'static str, Option<&'static str>);

const CALENDAR: App = ("Slotwise Scheduler", Some("Slotwise"));

/// Each has who granted it (nobody if it holds for all), its age in days and its scopes.
const GRANTS: [(App, Option<Person>, i64, &str); 11] = [
    (("Ledgerfern Accounts", Some("Ledgerfern")), None, 29, "openid email User.Read"),
    (("Nightjar Backup", Some("Nightjar Systems")), None, 28, "Files.Read.All Mail.Read offline_access"),
    (CALENDAR, Some(DANA), 26, "openid Calendars.ReadWrite"),
    (CALENDAR, Some(INGRID), 22, "openid Calendars.ReadWrite"),
    (("Inkpad Signatures", Some("Inkpad")), Some(YUKI), 20, "openid profile Files.ReadWrite.AppFolder"),
    (("Parcelwren Labels", Some("Parcelwren")), Some(OWEN), 17, "openid email"),
    (("Moodquilt Boards", Some("Moodquilt")), Some(CHLOE), 12, "openid profile email"),
    (("Leadlantern", Some("Leadlantern")), Some(TOMAS), 9, "Contacts.Read Mail.Send offline_access"),
    (("Free PDF Magic", None), Some(NATALIA), 6, "Files.ReadWrite.All offline_access"),
    (("Tenant Tidy", None), Some(SAMIR), 4, "Directory.ReadWrite.All offline_access"),
    (("Mail Sync Helper", None), Some(PRIYA), 1, "Mail.ReadWrite Mail.Send MailboxSettings.ReadWrite offline_access"),
];

pub fn changes(start: i64) -> Vec<Change> {
    let grant = |((name, publisher), user, days_old, scopes): (App, Option<Person>, i64, &str)| {
        let client_id = format!("{}.apps.example", name.to_lowercase().replace(' ', "-"));
        Change::Grant(Box::new(OAuthGrant {
            provider_id: format!("{client_id}/{}", user.map_or("everybody", |user| user.id)),
            client_id,
            app_name: name.into(),
            publisher: publisher.map(Into::into),
            user: user.map(|user| user.party()),
            scopes: scopes.split(' ').map(Into::into).collect(),
            granted_at: Some(start - days_old * DAY),
        }))
    };
    GRANTS.map(grant).into()
}
