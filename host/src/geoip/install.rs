//! Replaces the installed databases, all at once or not at all.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use flate2::read::GzDecoder;

use super::{Database, Installed, Place};

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
const TAR_MAGIC_AT: usize = 257;
/// Some ranges have only a country, so more than one record may have to be read to find coordinates.
const RECORDS_TO_TRY: usize = 10_000;

impl Installed {
    /// Each source is an MMDB file or a tar with some, perhaps gzipped. Gives the names of the databases.
    pub fn replace(&self, sources: &[PathBuf]) -> anyhow::Result<Vec<String>> {
        let scratch = tempfile::tempdir_in(self.folder.parent().context("the data folder has no name")?)?;
        let new = scratch.path().join("new");
        fs::create_dir(&new)?;
        for source in sources {
            unpack(source, &new).with_context(|| format!("cannot read {}", source.display()))?;
        }
        let mut names = Vec::new();
        for entry in fs::read_dir(&new)? {
            let entry = entry?;
            let name = entry.file_name().display().to_string();
            check(&entry.path()).with_context(|| format!("{name} cannot locate logins"))?;
            names.push(name);
        }
        if self.folder.exists() {
            fs::rename(&self.folder, scratch.path().join("old"))?;
        }
        fs::rename(&new, &self.folder)?;
        names.sort();
        Ok(names)
    }
}

fn unpack(source: &Path, folder: &Path) -> anyhow::Result<()> {
    let mut file = BufReader::new(File::open(source)?);
    let is_gzip = file.fill_buf()?.starts_with(GZIP_MAGIC);
    let mut content: Box<dyn Read> = if is_gzip { Box::new(GzDecoder::new(file)) } else { Box::new(file) };
    let mut start = Vec::new();
    content.by_ref().take(512).read_to_end(&mut start)?;
    let mut whole = start.as_slice().chain(content);
    if !start.get(TAR_MAGIC_AT..).is_some_and(|magic| magic.starts_with(b"ustar")) {
        return save(&mut whole, folder, if is_gzip { source.file_stem() } else { source.file_name() });
    }
    let (mut archive, mut found) = (tar::Archive::new(whole), 0);
    for entry in archive.entries()? {
        let mut entry = entry?;
        let path = entry.path()?.into_owned();
        // An archive made on macOS has a `._` file beside each real one.
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        if path.extension().is_some_and(|extension| extension == "mmdb") && !is_hidden {
            save(&mut entry, folder, path.file_name())?;
            found += 1;
        }
    }
    ensure!(found > 0, "the archive holds no .mmdb file");
    Ok(())
}

fn save(content: &mut impl Read, folder: &Path, name: Option<&OsStr>) -> anyhow::Result<()> {
    let name = name.context("it has no name")?;
    let mut file = File::create_new(folder.join(name)).with_context(|| format!("cannot add {}", name.display()))?;
    io::copy(content, &mut file)?;
    Ok(file.sync_all()?)
}

fn check(path: &Path) -> anyhow::Result<()> {
    let database = Database::open(path).context("it is no MMDB file")?;
    for range in database.reader.networks(Default::default())?.take(RECORDS_TO_TRY) {
        if range?.decode()?.and_then(|record| Place::read(&record)).is_some() {
            return Ok(());
        }
    }
    anyhow::bail!("it has no coordinates. Install a city database")
}
