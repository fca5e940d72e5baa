//! The streams of an OLE compound file. As forgiving as Office, which opens files that strict readers refuse.

use crate::{
    allowance::Allowance,
    bytes::{Cursor, utf16},
    gap::{Gap, Step},
};

/// Sector numbers from here on are markers.
const NO_SECTOR: usize = 0xffff_fffa;
const MINI_SECTOR: usize = 64;
const MINI_CUTOFF: usize = 4096;
const MAX_PATH: usize = 2048;

pub struct Compound<'a> {
    sectors: &'a [u8],
    sector_size: usize,
    table: Vec<usize>,
    mini_sectors: Vec<u8>,
    mini_table: Vec<usize>,
    /// The first field of the root's class id.
    pub class: usize,
    pub streams: Vec<Stream>,
}

pub struct Stream {
    /// In lower case, with `/` after each storage; empty at the root.
    pub folder: String,
    /// In lower case.
    pub name: String,
    start: usize,
    size: usize,
}

impl<'a> Compound<'a> {
    pub fn parse(bytes: &'a [u8]) -> Step<Self> {
        let field = |offset| Cursor::at(bytes, offset).u32();
        let sector_size = if Cursor::at(bytes, 30).u16()? == 12 { 4096 } else { 512 };
        let sectors = Cursor::at(bytes, sector_size).0;
        let table = read_table(bytes, sectors, sector_size)?;
        let read = |start| chain(sectors, sector_size, &table, start, usize::MAX);
        let directory = read(field(48)?);
        let root = |offset| Cursor::at(&directory, offset).u32();
        let (mini_sectors, mini_table) = (read(root(116)?), numbers(&read(field(60)?)).collect());
        Ok(Self { sectors, sector_size, mini_sectors, mini_table, class: root(80)?, streams: list(&directory)?, table })
    }

    pub fn find(&self, folder: &str, name: &str) -> Option<&Stream> {
        self.streams.iter().find(|stream| stream.name == name && stream.folder == folder)
    }

    /// Charged to the budget, since many streams can claim the same sectors.
    pub fn read(&self, stream: &Stream, allowance: &mut Allowance) -> Step<Vec<u8>> {
        allowance.spend(stream.size.min(self.sectors.len()))?;
        let bytes = if stream.size < MINI_CUTOFF {
            chain(&self.mini_sectors, MINI_SECTOR, &self.mini_table, stream.start, stream.size)
        } else {
            chain(self.sectors, self.sector_size, &self.table, stream.start, stream.size)
        };
        if bytes.len() < stream.size {
            allowance.note(Gap::damaged("one of its streams is cut short"));
        }
        Ok(bytes)
    }

    pub fn read_named(&self, folder: &str, name: &str, allowance: &mut Allowance) -> Step<Vec<u8>> {
        self.read(self.find(folder, name).ok_or_else(|| Gap::damaged("one of its streams is missing"))?, allowance)
    }
}

fn numbers(bytes: &[u8]) -> impl Iterator<Item = usize> {
    bytes.as_chunks().0.iter().map(|&number| u32::from_le_bytes(number) as usize)
}

fn sector(sectors: &[u8], size: usize, number: usize) -> &[u8] {
    Cursor::at(sectors, number.saturating_mul(size)).take_up_to(size)
}

fn read_table(file: &[u8], sectors: &[u8], size: usize) -> Step<Vec<usize>> {
    let needed = sectors.len().div_ceil(size).div_ceil(size / 4);
    let mut places: Vec<_> = numbers(Cursor::at(file, 76).take(436)?).collect();
    let mut next = Cursor::at(file, 68).u32()?;
    while next < NO_SECTOR && places.len() < needed {
        let mut more = Cursor(sector(sectors, size, next));
        places.extend(numbers(more.take(size - 4)?));
        next = more.u32()?;
    }
    Ok(places.into_iter().take(needed).flat_map(|place| numbers(sector(sectors, size, place))).collect())
}

/// No longer than all the sectors together, which also ends a loop.
fn chain(sectors: &[u8], size: usize, table: &[usize], start: usize, length: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    for number in std::iter::successors(Some(start), |&at| table.get(at).copied()).take(sectors.len().div_ceil(size)) {
        if number >= NO_SECTOR || bytes.len() >= length {
            break;
        }
        bytes.extend(sector(sectors, size, number));
    }
    bytes.truncate(length);
    bytes
}

fn list(directory: &[u8]) -> Step<Vec<Stream>> {
    let mut unseen: Vec<_> = directory.chunks_exact(128).map(Some).collect();
    let mut waiting = vec![(Cursor::at(directory, 76).u32()?, String::new())];
    let mut streams = Vec::new();
    while let Some((index, folder)) = waiting.pop() {
        let Some(entry) = unseen.get_mut(index).and_then(Option::take) else { continue };
        if folder.len() > MAX_PATH {
            return Err(Gap::past_limit("its storages are nested too deeply"));
        }
        let field = |offset| Cursor::at(entry, offset).u32();
        let name = utf16(&entry[..64]).split('\0').next().unwrap_or_default().to_lowercase();
        waiting.extend([(field(68)?, folder.clone()), (field(72)?, folder.clone())]);
        match entry[66] {
            1 => waiting.push((field(76)?, format!("{folder}{name}/"))),
            2 => streams.push(Stream { folder, name, start: field(116)?, size: field(120)? }),
            _ => {}
        }
    }
    streams.sort_by(|a, b| (&a.folder, &a.name).cmp(&(&b.folder, &b.name)));
    Ok(streams)
}
