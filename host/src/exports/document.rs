//! One export: its name, its columns, and how its rows become a file. All of this blocks.

use std::{
    fs::File,
    io::{self, BufWriter, Seek, Write},
    path::PathBuf,
};

use ms_offcrypto_writer::Ecma376AgileWriter;
use serde_json::Value;
use zip::{AesMode, CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::{ExportFormat, Output, text, workbook};
use crate::{brands::Brand, node::Node, query::Heading};

const BUFFER_BYTES: usize = 64 * 1024;
/// Twice that, with a date, stays within the 255 bytes of a file's name.
const MAX_NAME_BYTES: usize = 110;

pub(super) type Rows<'a> = &'a mut dyn Iterator<Item = io::Result<Vec<Value>>>;

pub struct Document {
    pub(super) columns: Vec<Heading>,
    pub output: Output,
    /// The file's name, without an extension.
    stem: String,
    /// For unnamed temporary files. The system's own folder may be held in memory.
    pub(super) scratch: PathBuf,
    /// The heading counts as one.
    pub(super) sheet_rows: u32,
}

impl Document {
    pub fn new(node: &Node, label: &str, columns: Vec<Heading>, output: Output) -> Self {
        let name = Some(plain_words(label)).filter(|name| !name.is_empty()).unwrap_or_else(|| "Report".into());
        let stem = format!("{name} {}", jiff::Timestamp::now().strftime("%Y-%m-%d"));
        Self { columns, output, stem, scratch: node.data.clone(), sheet_rows: node.limits.max_sheet_rows.max(2) as u32 }
    }

    /// Puts the brand's name first in the file's.
    pub fn of_brand(self, brand: &Brand) -> Self {
        Self { stem: format!("{} {}", plain_words(&brand.name), self.stem).trim_start().to_owned(), ..self }
    }

    pub fn file_name(&self) -> String {
        format!("{}.{}", self.stem, if self.output.is_zipped() { "zip" } else { self.output.format.as_str() })
    }

    pub(super) fn write(&self, rows: Rows<'_>, out: &mut (dyn Write + Send)) -> anyhow::Result<()> {
        let Some(password) = &self.output.password else { return self.write_plain(rows, out) };
        // Both containers go back to fill in what they know only at their end.
        let file = tempfile::tempfile_in(&self.scratch)?;
        let mut file = match self.output.format {
            ExportFormat::Xlsx => self.write_encrypted(rows, password, file)?,
            ExportFormat::Csv | ExportFormat::Json => self.write_zipped(rows, password, file)?,
        };
        file.rewind()?;
        io::copy(&mut io::BufReader::with_capacity(BUFFER_BYTES, file), out)?;
        Ok(())
    }

    fn write_plain(&self, rows: Rows<'_>, out: &mut (dyn Write + Send)) -> anyhow::Result<()> {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
        match self.output.format {
            ExportFormat::Csv => text::write_csv(&self.columns, rows, &mut out)?,
            ExportFormat::Json => text::write_json(&self.columns, rows, &mut out)?,
            ExportFormat::Xlsx => workbook::write(self, rows, &mut out)?,
        }
        Ok(out.flush()?)
    }

    fn write_encrypted(&self, rows: Rows<'_>, password: &str, file: File) -> anyhow::Result<File> {
        // The encrypting writer cannot move between threads, as the workbook's writer demands.
        let mut plain = tempfile::tempfile_in(&self.scratch)?;
        self.write_plain(rows, &mut plain)?;
        plain.rewind()?;
        let mut encrypting = Ecma376AgileWriter::create(&mut rand::rng(), password, file)?;
        io::copy(&mut plain, &mut encrypting)?;
        Ok(encrypting.into_inner()?)
    }

    fn write_zipped(&self, rows: Rows<'_>, password: &str, file: File) -> anyhow::Result<File> {
        let now = jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now());
        let [month, day, hour, minute] = [now.month(), now.day(), now.hour(), now.minute()].map(|part| part as u8);
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .last_modified_time(zip::DateTime::from_date_and_time(now.year() as u16, month, day, hour, minute, 0)?)
            .large_file(true)
            .with_aes_encryption(AesMode::Aes256, password);
        let mut zip = ZipWriter::new(file);
        zip.start_file(format!("{}.{}", self.stem, self.output.format), options)?;
        self.write_plain(rows, &mut zip)?;
        Ok(zip.finish()?)
    }
}

fn plain_words(text: &str) -> String {
    let plain: String = text.chars().map(|c| if c.is_alphanumeric() || c == '-' { c } else { ' ' }).collect();
    let words = plain.split_whitespace().collect::<Vec<_>>().join(" ");
    words[..words.floor_char_boundary(MAX_NAME_BYTES)].trim_matches([' ', '-']).to_owned()
}
