//! Requests a URL, and repeats all that it sees in its log and its answer.

use postern_plugin_sdk::{
    Blob, Connection, ConnectionReport, Engine, Error, FeedEntry, FeedInput, FeedPage, HttpRequest, Result, ScanInput,
    ScanOutput, host, json,
};

struct Relay;

impl Engine for Relay {
    fn scan(input: ScanInput) -> Result<ScanOutput> {
        let Ok(email) = input.email() else { return Ok(ScanOutput::new("skipped", vec![])) };
        if email.subject == "slow" && input.saved_state.is_null() {
            return Ok(ScanOutput::pending(json!("asked"), 1));
        }
        let is_listed = !host::feed_lookup(std::slice::from_ref(&email.subject))?.is_empty();
        Ok(ScanOutput::new(if is_listed || input.saved_state == "asked" { "listed" } else { "fine" }, vec![]))
    }

    fn test_connection(connection: Connection) -> Result<ConnectionReport> {
        let Ok(request) = connection.settings.text("request") else { return Ok(ConnectionReport::default()) };
        // It is blob 0, for requests that send one.
        Blob::write(b"\xff\xfeblob")?;
        let response = serde_json::from_str::<HttpRequest>(request)?.send()?;
        let blob = response.blob.map(|blob| blob.read_all()).transpose()?.unwrap_or_default();
        let echoed = response.header("x-echo").unwrap_or_default();
        let summary = format!("{} {}|{}|{echoed}", response.status, response.text, String::from_utf8_lossy(&blob));
        host::log::info(format!("{summary} {}", json!(connection)));
        Ok(ConnectionReport {
            summary: format!("{summary}|{:?}", connection.settings.0.keys().collect::<Vec<_>>()),
            ..ConnectionReport::default()
        })
    }

    /// One word a line, and one line a page.
    fn parse_feed(input: FeedInput) -> Result<FeedPage> {
        let rest = String::from_utf8(input.content.read(input.offset, 100)?)?;
        let (word, _) = rest.split_once('\n').ok_or_else(|| Error::failed("this is no list of words"))?;
        let next = Some(input.offset + word.len() as u64 + 1).filter(|&next| next < input.content.size);
        Ok(FeedPage { entries: vec![FeedEntry { key: word.into(), ..FeedEntry::default() }], next })
    }
}

postern_plugin_sdk::export!(engine: Relay);
