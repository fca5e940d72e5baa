//! The dlp engine: detectors collect hits from an entity's text, and each detector's hits become one masked finding.

mod checksums;
mod config;
mod context;
mod detectors;
mod hits;
mod html;
mod mask;
mod shape;
mod source;
mod text;

use postern_plugin_sdk::{Connection, ConnectionReport, Engine, Finding, Result, ScanInput, ScanOutput, Severity};

use crate::{config::Config, hits::Hits};

const CLEAN: &str = "clean";
const INCOMPLETE: &str = "incomplete";
const LEAK: &str = "leak";

struct Dlp;

impl Engine for Dlp {
    fn scan(input: ScanInput) -> Result<ScanOutput> {
        let config = Config::read(&input.settings);
        let mut hits = Hits::default();
        let coverage = source::read(&input.entity, |place, text| {
            hits.place = place;
            detectors::run(&text::Text::new(text), &config, &mut hits);
        })?;
        let mut findings = hits.into_findings(&config);
        match coverage {
            source::Coverage::Nothing => return Ok(ScanOutput::new("skipped", vec![])),
            source::Coverage::Part => {
                let summary = format!("Only the first {} MB of text were searched.", source::MAX_BYTES >> 20);
                findings.push(Finding::new("text_too_long", Severity::Low, summary).giving(INCOMPLETE));
            }
            source::Coverage::All => {}
        }
        let mistakes = config.custom.mistakes.iter();
        findings.extend(mistakes.map(|mistake| Finding::new("bad_setting", Severity::Low, mistake).giving(INCOMPLETE)));

        let is_given = |result: &&str| findings.iter().any(|finding| finding.result.as_deref() == Some(result));
        Ok(ScanOutput::new([LEAK, INCOMPLETE].into_iter().find(is_given).unwrap_or(CLEAN), findings))
    }

    fn test_connection(connection: Connection) -> Result<ConnectionReport> {
        Ok(ConnectionReport { summary: config::check(&connection.settings)?, ..ConnectionReport::default() })
    }
}

postern_plugin_sdk::export!(engine: Dlp);
postern_plugin_sdk::export!(prepare: detectors::prepare);
