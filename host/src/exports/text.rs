//! Rows as CSV and as JSON.

use std::io::Write;

use serde_json::Value;

use super::document::Rows;
use crate::{query::Heading, spreadsheet::defuse};

/// A value as a person reads it in one cell.
pub fn shown(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(is_so) => if is_so { "Yes" } else { "No" }.to_owned(),
        Value::String(text) => text,
        Value::Array(items) => items.into_iter().map(shown).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

/// With a BOM, so that Excel reads UTF-8.
pub fn write_csv(columns: &[Heading], rows: Rows<'_>, out: &mut dyn Write) -> anyhow::Result<()> {
    out.write_all("\u{feff}".as_bytes())?;
    // Text is always quoted: where Excel splits at semicolons, one in a subject must not begin a cell.
    let mut writer = csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::NonNumeric)
        .terminator(csv::Terminator::CRLF)
        .from_writer(out);
    writer.write_record(columns.iter().map(|column| defuse(column.label.clone())))?;
    for row in rows {
        let cell = |value: Value| if value.is_number() { shown(value) } else { defuse(shown(value)) };
        writer.write_record(columns.iter().zip(row?).map(|(column, value)| cell(column.named(value))))?;
    }
    Ok(writer.flush()?)
}

/// An array with one object on each line, keyed and valued as the API's rows are.
pub fn write_json(columns: &[Heading], rows: Rows<'_>, out: &mut dyn Write) -> anyhow::Result<()> {
    let keys: Vec<String> = columns.iter().map(|column| format!("{}:", Value::from(column.id.as_str()))).collect();
    let mut line = Vec::new();
    out.write_all(b"[")?;
    for (index, row) in rows.enumerate() {
        line.extend_from_slice(if index == 0 { &b"\n{"[..] } else { b",\n{" });
        for (at, (key, value)) in keys.iter().zip(row?).enumerate() {
            if at > 0 {
                line.push(b',');
            }
            line.extend_from_slice(key.as_bytes());
            serde_json::to_writer(&mut line, &value)?;
        }
        line.push(b'}');
        out.write_all(&line)?;
        line.clear();
    }
    Ok(out.write_all(b"\n]\n")?)
}
