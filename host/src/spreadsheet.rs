//! CSV as spreadsheets really save it, and as they can safely open it.

use jiff::civil::{Date, DateTime};
use postern_store::Time;

use crate::error::{Error, Result};

/// How far down the header may be, below titles and empty rows.
const HEADER_SEARCH_ROWS: usize = 20;
const SEPARATORS: [u8; 4] = *b",;\t|";
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

pub struct Table {
    /// The usual name of each column that is known.
    columns: Vec<Option<&'static str>>,
    records: Vec<(u64, Vec<String>)>,
    /// The header's other names, as written.
    pub ignored_columns: Vec<String>,
}

pub struct Row<'a> {
    pub line: u64,
    columns: &'a [Option<&'static str>],
    cells: &'a [String],
}

impl Table {
    /// `known` holds each column's names, the usual one first. A file of one column needs no header: it is `lone_column`.
    pub fn read(bytes: &[u8], known: &[&[&'static str]], lone_column: &'static str, max_rows: usize) -> Result<Self> {
        let text = decode(bytes)?;
        let name_of =
            |cell: &String| known.iter().find(|names| names.contains(&plain(cell).as_str())).map(|names| names[0]);
        let mut best: Option<(usize, Self)> = None;
        for separator in SEPARATORS {
            let mut records = records(&text, separator);
            let named = |(_, cells): &(u64, Vec<String>)| cells.iter().filter_map(name_of).count();
            let header = records
                .iter()
                .take(HEADER_SEARCH_ROWS)
                .map(named)
                .enumerate()
                .max_by_key(|&(at, count)| (count, std::cmp::Reverse(at)));
            if let Some((at, count)) = header.filter(|&(_, count)| count > best.as_ref().map_or(0, |(most, _)| *most)) {
                let columns = records[at].1.iter().map(name_of).collect();
                let unknown = records[at].1.iter().filter(|cell| !cell.is_empty() && name_of(cell).is_none());
                let ignored_columns = unknown.cloned().collect();
                best = Some((count, Self { columns, ignored_columns, records: records.split_off(at + 1) }));
            }
        }
        let table = match best {
            Some((_, table)) => table,
            None if b",;\t".iter().all(|&separator| {
                records(&text, separator).iter().all(|(_, cells)| cells[1..].iter().all(String::is_empty))
            }) =>
            {
                Self { columns: vec![Some(lone_column)], records: records(&text, b','), ignored_columns: Vec::new() }
            }
            None => {
                let names: Vec<_> = known.iter().map(|names| names[0]).collect();
                return Err(Error::invalid(
                    "no_header",
                    format!("No row names the columns. They are: {}.", names.join(", ")),
                ));
            }
        };
        match table.records.len() {
            0 => Err(Error::invalid("no_rows", "The file has no rows.")),
            count if count > max_rows => Err(Error::too_large(format!("A file can have at most {max_rows} rows."))),
            _ => Ok(table),
        }
    }

    pub fn has(&self, column: &str) -> bool {
        self.columns.iter().flatten().any(|name| **name == *column)
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.records.iter().map(|(line, cells)| Row { line: *line, columns: &self.columns, cells })
    }
}

/// A table whose columns are not known beforehand.
pub struct Sheet {
    pub headings: Vec<String>,
    /// Each with its line.
    pub rows: Vec<(u64, Vec<String>)>,
}

impl Sheet {
    /// The header is the first row that is about as wide as any, and holds nothing like a date or a long number.
    pub fn read(text: &str) -> Result<Self> {
        let start = text.split_inclusive('\n').take(2 * HEADER_SEARCH_ROWS).collect::<String>();
        let filled = |cells: &[String]| cells.iter().filter(|cell| !cell.is_empty()).count();
        let is_name = |cell: &String| {
            let digits = cell.bytes().filter(u8::is_ascii_digit).count();
            digits < 4 || digits == 4 && cell.chars().filter(|c| c.is_alphabetic()).count() > digits
        };
        let headers = SEPARATORS.into_iter().filter_map(|separator| {
            let rows = records(&start, separator);
            let widest = rows.iter().map(|(_, cells)| filled(cells)).max()?;
            let at = rows.iter().position(|(_, cells)| 2 * filled(cells) > widest && cells.iter().all(is_name))?;
            Some((filled(&rows[at].1), separator, at))
        });
        let Some((2.., separator, at)) = headers.max() else {
            return Err(Error::invalid("no_header", "No row names the columns. Add one above the first record."));
        };
        let mut rows = records(text, separator).split_off(at);
        let (_, headings) = rows.remove(0);
        // Files that were joined repeat it.
        rows.retain(|(_, cells)| *cells != headings);
        Ok(Self { headings, rows })
    }
}

/// In whatever encoding it was saved, and with line feeds alone.
pub fn decode(bytes: &[u8]) -> Result<String> {
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(Error::invalid("not_csv", "This is a workbook. Save it as CSV first."));
    }
    Ok(postern_mail::decode_text(bytes, None).replace("\r\n", "\n").replace('\r', "\n"))
}

/// Without the empty ones.
fn records(text: &str, separator: u8) -> Vec<(u64, Vec<String>)> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let numbered = reader.records().flatten().map(|record| {
        // A record's position is that of any empty lines before it.
        let (line, start) = record.position().map_or((0, 0), |position| (position.line(), position.byte() as usize));
        let skipped = text.as_bytes()[start..].iter().take_while(|&&byte| byte == b'\n').count();
        (line + skipped as u64, record.iter().map(|cell| cell.trim().to_owned()).collect::<Vec<_>>())
    });
    numbered.filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty())).collect()
}

impl Row<'_> {
    /// The first cell under that name that is not empty.
    pub fn get(&self, column: &str) -> Option<String> {
        self.all(column).next()
    }

    /// Every cell under that name that is not empty.
    pub fn all(&self, column: &str) -> impl Iterator<Item = String> {
        let under =
            self.columns.iter().zip(self.cells).filter(move |(name, cell)| **name == Some(column) && !cell.is_empty());
        under.map(|(_, cell)| {
            cell.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA_STARTS)).unwrap_or(cell).to_owned()
        })
    }
}

/// A name in lower case, with single spaces for whatever separates its words.
pub fn plain(name: &str) -> String {
    name.to_lowercase()
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

pub fn flag(typed: &str) -> Result<bool> {
    match plain(typed).as_str() {
        "true" | "yes" | "y" | "1" => Ok(true),
        "false" | "no" | "n" | "0" => Ok(false),
        _ => Err(Error::invalid("invalid_value", format!("{typed:?} is neither yes nor no."))),
    }
}

/// A time without a zone is in UTC. A date whose day and month could be either way round is refused.
pub fn time(typed: &str) -> Result<Time> {
    if let Ok(exact) = typed.parse::<jiff::Timestamp>() {
        return Ok(Time(exact.as_millisecond()));
    }
    let mut readings = Vec::new();
    for date in [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y%m%d",
        "%d.%m.%Y",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d-%m-%Y",
        "%m-%d-%Y",
        "%d %b %Y",
        "%d-%b-%Y",
        "%d %B %Y",
        "%b %d, %Y",
        "%B %d, %Y",
    ] {
        readings.extend(Date::strptime(date, typed).ok().map(DateTime::from));
        for clock in [" %H:%M", " %H:%M:%S", "T%H:%M:%S", " %H:%M:%S%.f", " %I:%M %p", " %I:%M:%S %p"] {
            readings.extend(DateTime::strptime(format!("{date}{clock}"), typed).ok());
        }
    }
    readings.retain(|reading| reading.year() >= 1970);
    readings.sort();
    readings.dedup();
    match readings[..] {
        [only] => Ok(Time(jiff::tz::Offset::UTC.to_timestamp(only).map_err(anyhow::Error::from)?.as_millisecond())),
        [one, other, ..] => Err(Error::invalid(
            "ambiguous_date",
            format!("{typed:?} could be {} or {}. Write it like those.", one.date(), other.date()),
        )),
        [] => Err(Error::invalid("invalid_date", format!("{typed:?} is not a date such as 2027-01-31."))),
    }
}

/// With a BOM, so that Excel reads UTF-8, and with no cell that it would run as a formula.
pub fn write(rows: impl Iterator<Item = Vec<String>>) -> std::io::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer("\u{feff}".as_bytes().to_vec());
    for row in rows {
        writer.write_record(row.into_iter().map(defuse))?;
    }
    writer.into_inner().map_err(|error| error.into_error())
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
pub fn defuse(cell: String) -> String {
    if cell.starts_with(FORMULA_STARTS) || cell.trim_start().starts_with(FORMULA_STARTS) {
        format!("'{cell}")
    } else {
        cell
    }
}
