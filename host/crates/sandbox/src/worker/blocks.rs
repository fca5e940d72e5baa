//! The blocks through which a plugin and the host pass bytes. They last for one call.
//!
//! An address is a block's number in its upper half, and a place within that block in its lower half.

use wasmtime::{Result, format_err};

/// What a block costs beside its bytes, so that small ones count too.
const OVERHEAD_BYTES: usize = 64;

#[derive(Default)]
pub struct Blocks {
    blocks: Vec<Vec<u8>>,
    unused: Vec<usize>,
    pub bytes: usize,
}

impl Blocks {
    /// Gives the address, which is 0 for no bytes.
    pub fn add(&mut self, block: Vec<u8>) -> u64 {
        if block.is_empty() {
            return 0;
        }
        self.bytes += block.len() + OVERHEAD_BYTES;
        let index = self.unused.pop().unwrap_or_else(|| {
            self.blocks.push(Vec::new());
            self.blocks.len() - 1
        });
        self.blocks[index] = block;
        (index as u64 + 1) << 32
    }

    pub fn free(&mut self, address: u64) {
        if !self.whole(address).is_empty() {
            self.bytes -= std::mem::take(&mut self.blocks[index(address)]).len() + OVERHEAD_BYTES;
            self.unused.push(index(address));
        }
    }

    /// Empty unless a block starts there.
    pub fn whole(&self, address: u64) -> &[u8] {
        self.blocks.get(index(address)).filter(|_| address as u32 == 0).map_or(&[], Vec::as_slice)
    }

    pub fn range(&mut self, address: u64, length: usize) -> Result<&mut [u8]> {
        if length == 0 {
            return Ok(&mut []);
        }
        let rest = self.blocks.get_mut(index(address)).and_then(|block| block.get_mut(address as u32 as usize..));
        rest.and_then(|rest| rest.get_mut(..length)).ok_or_else(|| format_err!("it reached outside a block of memory"))
    }
}

fn index(address: u64) -> usize {
    ((address >> 32) as usize).wrapping_sub(1)
}
