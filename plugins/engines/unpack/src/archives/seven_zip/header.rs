//! A 7z's header: its blocks, how each is coded, and the files in them.

use crate::{
    bytes::{Cursor, utf16},
    gap::{Gap, Step},
};

const END: u64 = 0x00;
const ARCHIVE_PROPERTIES: u64 = 0x02;
const STREAMS: u64 = 0x04;
const FILES: u64 = 0x05;
const PACKED: u64 = 0x06;
const BLOCKS: u64 = 0x07;
const CONTENTS: u64 = 0x08;
const SIZES: u64 = 0x09;
const CHECKSUMS: u64 = 0x0a;
const FILE_COUNTS: u64 = 0x0d;
const EMPTY: u64 = 0x0e;
const NAMES: u64 = 0x11;

const MAX_ITEMS: u64 = 200_000;
const MAX_CODERS: u64 = 8;

pub struct Coder {
    pub method: Vec<u8>,
    pub properties: Vec<u8>,
    pub output_size: u64,
}

/// Files compressed as one.
#[derive(Default)]
pub struct Block {
    /// From the end of the signature header.
    pub offset: u64,
    pub packed_size: u64,
    pub coders: Vec<Coder>,
    /// Pairs of a coder and the coder that feeds it, as long as each has one input.
    pub bonds: Vec<(u64, u64)>,
    pub file_sizes: Vec<u64>,
    /// The CRC-32 of its first file.
    pub checksum: Option<u32>,
    packed_streams: u64,
}

impl Block {
    /// The coder that feeds no other.
    pub fn last_coder(&self) -> Step<usize> {
        (0..self.coders.len()).find(|&at| self.bonds.iter().all(|bond| bond.1 != at as u64)).ok_or_else(damaged)
    }
}

pub struct Header<'a>(pub Cursor<'a>);

impl Header<'_> {
    /// The blocks, and the names of the files that have content.
    pub fn read(mut self) -> Step<(Vec<Block>, Vec<String>)> {
        let (mut blocks, mut names) = (Vec::new(), Vec::new());
        loop {
            match self.number()? {
                END => return Ok((blocks, names)),
                ARCHIVE_PROPERTIES => {
                    while self.number()? != END {
                        self.sized()?;
                    }
                }
                STREAMS => blocks = self.blocks()?,
                FILES => names = self.names()?,
                _ => return Err(damaged()),
            }
        }
    }

    pub fn blocks(&mut self) -> Step<Vec<Block>> {
        let (mut offset, mut packed, mut blocks) = (0, Vec::new(), Vec::new());
        loop {
            match self.number()? {
                END => break,
                PACKED => (offset, packed) = (self.number()?, self.packed_sizes()?),
                BLOCKS => blocks = self.codings()?,
                CONTENTS => self.contents(&mut blocks)?,
                _ => return Err(damaged()),
            }
        }
        let mut packed = packed.into_iter();
        for block in &mut blocks {
            let size = packed.by_ref().take(block.packed_streams as usize).fold(0, u64::saturating_add);
            (block.offset, block.packed_size, offset) = (offset, size, offset.saturating_add(size));
        }
        Ok(blocks)
    }

    fn packed_sizes(&mut self) -> Step<Vec<u64>> {
        let (count, mut sizes) = (self.count(MAX_ITEMS)?, Vec::new());
        loop {
            match self.number()? {
                END => return Ok(sizes),
                SIZES => sizes = (0..count).map(|_| self.number()).collect::<Step<_>>()?,
                CHECKSUMS => drop(self.checksums(count)?),
                _ => return Err(damaged()),
            }
        }
    }

    fn codings(&mut self) -> Step<Vec<Block>> {
        let (_id, count, _is_external) = (self.number()?, self.count(MAX_ITEMS)?, self.0.u8()?);
        let mut blocks: Vec<_> = (0..count).map(|_| self.coding()).collect::<Step<_>>()?;
        let _id = self.number()?;
        for block in &mut blocks {
            for coder in &mut block.coders {
                coder.output_size = self.number()?;
            }
            block.file_sizes = vec![block.coders[block.last_coder()?].output_size];
        }
        while self.number()? == CHECKSUMS {
            blocks.iter_mut().zip(self.checksums(count)?).for_each(|(block, sum)| block.checksum = sum);
        }
        Ok(blocks)
    }

    fn coding(&mut self) -> Step<Block> {
        let (mut block, mut inputs) = (Block::default(), 0);
        for _ in 0..self.count(MAX_CODERS)? {
            let flags = self.0.u8()?;
            let method = self.0.take(flags & 0xf)?.into();
            inputs += if flags & 0x10 == 0 { 1 } else { (self.count(MAX_CODERS)?, self.count(1)?).0 };
            let properties = if flags & 0x20 == 0 { Vec::new() } else { self.sized()? };
            block.coders.push(Coder { method, properties, output_size: 0 });
        }
        for _ in 1..block.coders.len() {
            block.bonds.push((self.number()?, self.number()?));
        }
        block.packed_streams = inputs.saturating_sub(block.bonds.len()) as u64;
        if block.packed_streams > 1 {
            (0..block.packed_streams).try_for_each(|_| self.number().map(drop))?;
        }
        Ok(block)
    }

    fn contents(&mut self, blocks: &mut [Block]) -> Step {
        let mut counts = vec![1; blocks.len()];
        loop {
            match self.number()? {
                END => return Ok(()),
                FILE_COUNTS => {
                    for (block, count) in blocks.iter_mut().zip(&mut counts) {
                        *count = self.count(MAX_ITEMS)?;
                        block.file_sizes.truncate(*count);
                    }
                }
                // A block's last file takes what is left.
                SIZES => {
                    for (block, &count) in blocks.iter_mut().zip(&counts) {
                        let Some(mut left) = block.file_sizes.pop() else { continue };
                        for _ in 1..count {
                            let size = self.number()?;
                            left = left.checked_sub(size).ok_or_else(damaged)?;
                            block.file_sizes.push(size);
                        }
                        block.file_sizes.push(left);
                    }
                }
                CHECKSUMS => {
                    let is_known = |block: &Block| block.checksum.is_some() && block.file_sizes.len() == 1;
                    let count =
                        blocks.iter().filter(|block| !is_known(block)).map(|block| block.file_sizes.len()).sum();
                    let (checksums, mut at) = (self.checksums(count)?, 0);
                    for block in blocks.iter_mut().filter(|block| !is_known(block)) {
                        block.checksum = checksums.get(at).copied().flatten();
                        at += block.file_sizes.len();
                    }
                }
                _ => return Err(damaged()),
            }
        }
    }

    fn names(&mut self) -> Step<Vec<String>> {
        let (count, mut empty, mut names) = (self.count(MAX_ITEMS)?, Vec::new(), String::new());
        loop {
            match self.number()? {
                END => break,
                EMPTY => empty = self.sized()?,
                NAMES => names = utf16(Cursor::at(&self.sized()?, 1).0),
                _ => drop(self.sized()?),
            }
        }
        let names = names.split('\0').take(count).enumerate();
        Ok(names.filter(|&(at, _)| !bit(&empty, at)).map(|(_, name)| name.into()).collect())
    }

    fn checksums(&mut self, count: usize) -> Step<Vec<Option<u32>>> {
        let bits = if self.0.u8()? == 0 { Some(self.0.take(count.div_ceil(8))?) } else { None };
        let is_present = |at| bits.is_none_or(|bits| bit(bits, at));
        (0..count).map(|at| is_present(at).then(|| self.0.u32().map(|sum| sum as u32)).transpose()).collect()
    }

    /// The first byte's leading ones count the bytes that follow.
    fn number(&mut self) -> Step<u64> {
        let first = self.0.u8()? as u8;
        let high = 0x7f_u64 >> first.leading_ones() & u64::from(first);
        Ok(self.0.take(first.leading_ones() as usize)?.iter().rev().fold(high, |n, &byte| n << 8 | u64::from(byte)))
    }

    fn count(&mut self, most: u64) -> Step<usize> {
        let count = self.number()?;
        if count > most { Err(Gap::past_limit("its list of files is too large")) } else { Ok(count as usize) }
    }

    fn sized(&mut self) -> Step<Vec<u8>> {
        let length = self.count(u32::MAX.into())?;
        self.0.take(length).map(Into::into)
    }
}

fn bit(bits: &[u8], at: usize) -> bool {
    bits.get(at / 8).is_some_and(|byte| byte << (at % 8) >= 0x80)
}

pub fn damaged() -> Gap {
    Gap::damaged("its list of files is missing or damaged")
}
