//! Rows as XLSX. Each goes to disk as the next begins, and a full sheet is followed by another.

use std::io::Write;

use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};
use serde_json::Value;

use super::{Document, document::Rows, text::shown};
use crate::query::ValueType;

/// Excel's limit, in UTF-16 units.
const MAX_CELL_UNITS: usize = 32_767;
const DAY_MS: f64 = 86_400_000.0;
/// 1 January 1970, in Excel's count of days.
const EPOCH_DAY: f64 = 25_569.0;
const TIME_WIDTH: u32 = 170;
/// Past this many rows a sheet may outgrow a plain zip's 4 GB. Some readers refuse Zip64, so small files go without.
const ZIP64_ROWS: usize = 200_000;

struct Styles {
    heading: Format,
    time: Format,
    /// Keeps text such as `=1+1` text, even after somebody edits the cell.
    literal: Format,
}

pub fn write(document: &Document, rows: Rows<'_>, out: &mut (dyn Write + Send)) -> anyhow::Result<()> {
    let styles = Styles {
        heading: Format::new().set_bold().set_quote_prefix(),
        time: Format::new().set_num_format("yyyy-mm-dd hh:mm:ss \"UTC\""),
        literal: Format::new().set_quote_prefix(),
    };
    let mut workbook = Workbook::new();
    workbook.set_tempdir(&document.scratch)?;
    let (mut rows, mut total) = (rows.peekable(), 0);
    for number in 1.. {
        let sheet = workbook.add_worksheet_with_constant_memory()?;
        sheet.set_name(if number == 1 { "Results".to_owned() } else { format!("Results {number}") })?;
        for (at, column) in (0u16..).zip(&document.columns) {
            let is_time = column.value_type == ValueType::Time;
            sheet.set_column_width_pixels(at, if is_time { TIME_WIDTH } else { column.width })?;
            sheet.write_string_with_format(0, at, fitted(column.label.clone()), &styles.heading)?;
        }
        let mut last = 0;
        for (line, row) in (1..document.sheet_rows).zip(&mut rows) {
            for ((at, column), value) in (0u16..).zip(&document.columns).zip(row?) {
                write_cell(sheet, (line, at), column.named(value), column.value_type == ValueType::Time, &styles)?;
            }
            (last, total) = (line, total + 1);
        }
        sheet.set_freeze_panes(1, 0)?.autofilter(0, 0, last, document.columns.len().saturating_sub(1) as u16)?;
        if rows.peek().is_none() {
            break;
        }
    }
    Ok(workbook.use_zip_large_file(total > ZIP64_ROWS).save_to_writer(out)?)
}

fn write_cell(
    sheet: &mut Worksheet,
    (line, at): (u32, u16),
    value: Value,
    is_time: bool,
    styles: &Styles,
) -> Result<(), XlsxError> {
    if let Some(number) = value.as_f64() {
        sheet.write_number(line, at, number)?;
    } else if is_time && let Some(time) = value.as_str().and_then(|text| text.parse::<jiff::Timestamp>().ok()) {
        sheet.write_number_with_format(line, at, time.as_millisecond() as f64 / DAY_MS + EPOCH_DAY, &styles.time)?;
    } else {
        match fitted(shown(value)) {
            text if text.starts_with(['=', '+', '-', '@']) => {
                sheet.write_string_with_format(line, at, text, &styles.literal)
            }
            text => sheet.write_string(line, at, text),
        }?;
    }
    Ok(())
}

/// Without the two characters that XML forbids and the library lets through, and cut to what a cell holds.
fn fitted(mut text: String) -> String {
    if !text.is_ascii() {
        text = text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    }
    if text.len() <= MAX_CELL_UNITS || text.encode_utf16().count() <= MAX_CELL_UNITS {
        return text;
    }
    let mut units = 0;
    let fits = |c: &char| {
        units += c.len_utf16();
        units < MAX_CELL_UNITS
    };
    text.chars().take_while(fits).chain(['…']).collect()
}
