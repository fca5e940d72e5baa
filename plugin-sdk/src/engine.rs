use crate::{
    ActivityInput, Anomaly, Connection, ConnectionReport, Error, FeedInput, FeedPage, FindAppsInput, FoundApp,
    LearnInput, Result, ScanInput, ScanOutput,
};

/// A plugin that judges content.
///
/// An instance serves one tenant and may be dropped between any two calls, so statics are only good as caches.
pub trait Engine {
    /// Judges one entity for one of the manifest's tools. An `Err` is recorded as "not scanned".
    fn scan(_input: ScanInput) -> Result<ScanOutput> {
        Err(Error::invalid("this engine scans nothing"))
    }

    /// Judges new logins and forwardings, for a tool whose entity type is `login`. The same ones can come twice.
    fn judge_activity(_input: ActivityInput) -> Result<Vec<Anomaly>> {
        Err(Error::invalid("this engine judges no logins"))
    }

    /// Learns from a message that an analyst or `postern learn` has labelled. Keep what it learns in `host::state`.
    fn learn(_input: LearnInput) -> Result<()> {
        Err(Error::invalid("this engine does not learn"))
    }

    /// Parses a page of one of the manifest's feeds, for `host::feed_lookup`.
    fn parse_feed(_input: FeedInput) -> Result<FeedPage> {
        Err(Error::invalid("this engine has no feeds"))
    }

    /// Names the outside apps that an email or an OAuth grant gives away, for a tool with `finds_apps`.
    fn find_apps(_input: FindAppsInput) -> Result<Vec<FoundApp>> {
        Err(Error::invalid("this engine finds no apps"))
    }

    /// Checks the settings, and that an outside service answers. An error's message goes to the admin.
    fn test_connection(_connection: Connection) -> Result<ConnectionReport> {
        Ok(ConnectionReport::default())
    }
}
