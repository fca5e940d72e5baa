//! An export's records: the rows of a table, or the objects of JSON.

use std::ops::Range;

use serde::Deserialize;
use serde_json::{Map, Value, value::RawValue};

use crate::{
    error::{Error, Result},
    spreadsheet::{self, Sheet},
};

pub enum Records {
    Table(Sheet),
    /// Left as text until a connector is asked, which takes a fraction of the memory.
    Json(Vec<Box<RawValue>>),
}

/// A saved reply of an API.
#[derive(Deserialize)]
struct Reply {
    #[serde(alias = "value", alias = "records")]
    items: Vec<Box<RawValue>>,
}

impl Records {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let text = spreadsheet::decode(bytes)?;
        let records = if text.trim_start().starts_with(['[', '{']) {
            let mut found = Vec::new();
            for document in serde_json::Deserializer::from_str(&text).into_iter() {
                let invalid = |error| Error::invalid("invalid_json", format!("The file is not valid JSON: {error}."));
                gather(document.map_err(invalid)?, 0, &mut found);
            }
            Self::Json(found)
        } else {
            Self::Table(Sheet::read(&text)?)
        };
        if records.count() == 0 { Err(Error::invalid("no_rows", "The file has no records.")) } else { Ok(records) }
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Table(sheet) => sheet.rows.len(),
            Self::Json(records) => records.len(),
        }
    }

    pub fn is_table(&self) -> bool {
        matches!(self, Self::Table(_))
    }

    pub fn place(&self, record: usize) -> String {
        match self {
            Self::Table(sheet) => format!("Line {}", sheet.rows[record].0),
            Self::Json(_) => format!("Record {}", record + 1),
        }
    }

    /// As [`postern_plugin_sdk::ImportInput`] describes them.
    pub fn values(&self, range: Range<usize>) -> Result<Vec<Value>> {
        match self {
            Self::Json(records) => (records[range].iter().map(|record| serde_json::from_str(record.get())))
                .collect::<serde_json::Result<_>>()
                .map_err(|error| Error::invalid("invalid_json", format!("A record cannot be read: {error}."))),
            Self::Table(sheet) => {
                let keys = Vec::from_iter(sheet.headings.iter().map(|heading| key(heading)));
                let object = |(_, cells): &(u64, Vec<String>)| {
                    let cell = |at: usize| Value::from(cells.get(at).map_or("", String::as_str));
                    // Of two columns with one name, the first counts.
                    Value::Object(Map::from_iter(
                        keys.iter().enumerate().rev().map(|(at, key)| (key.clone(), cell(at))),
                    ))
                };
                Ok(sheet.rows[range].iter().map(object).collect())
            }
        }
    }
}

/// Nothing but a heading's letters and digits, in lower case.
pub fn key(heading: &str) -> String {
    spreadsheet::plain(heading).replace(' ', "")
}

/// A document is a record, an array of records, a reply, or an array of replies.
fn gather(document: Box<RawValue>, depth: usize, found: &mut Vec<Box<RawValue>>) {
    if document.get().starts_with('[') && depth == 0 {
        for item in serde_json::from_str::<Vec<Box<RawValue>>>(document.get()).unwrap_or_default() {
            gather(item, depth + 1, found);
        }
    } else if let Ok(reply) = serde_json::from_str::<Reply>(document.get()) {
        found.extend(reply.items);
    } else {
        found.push(document);
    }
}
