//! One instance of a plugin, and the limit on its memory.

use wasmtime::{Instance, InstancePre, ResourceLimiter, Result, Store, bail, ensure};

use super::blocks::Blocks;
use crate::{Failure, protocol::MAX_GUEST_BYTES};

/// What compilers export for a host to call before anything else. The first that exists is the one.
const CONSTRUCTORS: [&str; 2] = ["_initialize", "__wasm_call_ctors"];
const MAX_MESSAGE_CHARS: usize = 300;

#[derive(Default)]
pub struct GuestState {
    pub call: CallState,
    memory_bytes: usize,
    memory_limit: usize,
}

#[derive(Default)]
pub struct CallState {
    pub blocks: Blocks,
    pub input: u64,
    /// Its address and length.
    pub output: (u64, u64),
    pub error: u64,
}

impl GuestState {
    /// The module's own memory and its blocks share one limit.
    pub fn make_room(&self, bytes: usize) -> Result<()> {
        if bytes > self.memory_limit.saturating_sub(self.memory_bytes + self.call.blocks.bytes) {
            return Err(Failure::OutOfMemory.into());
        }
        Ok(())
    }

    pub fn add_block(&mut self, bytes: Vec<u8>) -> Result<u64> {
        self.make_room(bytes.len())?;
        Ok(self.call.blocks.add(bytes))
    }
}

impl ResourceLimiter for GuestState {
    fn memory_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> Result<bool> {
        if maximum.is_some_and(|maximum| desired > maximum) {
            return Ok(false);
        }
        self.make_room(desired - current)?;
        self.memory_bytes += desired - current;
        Ok(true)
    }

    /// Each table declares a maximum, which was checked when the module was installed.
    fn table_growing(&mut self, _current: usize, _desired: usize, _maximum: Option<usize>) -> Result<bool> {
        Ok(true)
    }
}

pub struct Guest {
    store: Store<GuestState>,
    instance: Instance,
}

impl Guest {
    pub fn start(linked: &InstancePre<GuestState>, memory_limit: u64) -> Result<Self> {
        // An address has 32 bits for a place in a block.
        let state = GuestState { memory_limit: memory_limit.min(u32::MAX.into()) as usize, ..GuestState::default() };
        let mut store = Store::new(linked.module().engine(), state);
        store.limiter(|state| state);
        let instance = linked.instantiate(&mut store)?;
        let constructor = CONSTRUCTORS.iter().find_map(|name| instance.get_typed_func::<(), ()>(&mut store, name).ok());
        if let Some(constructor) = constructor {
            constructor.call(&mut store, ())?;
        }
        Ok(Self { store, instance })
    }

    /// After a failure its memory may be in any state, so it must be dropped.
    pub fn call(&mut self, export: &str, input: Vec<u8>) -> Result<Vec<u8>> {
        let function = self.instance.get_typed_func::<(), i32>(&mut self.store, export)?;
        self.store.data_mut().call.input = self.store.data_mut().add_block(input)?;
        let outcome = function.call(&mut self.store, ());
        let CallState { mut blocks, output: (address, length), error, .. } =
            std::mem::take(&mut self.store.data_mut().call);
        if let message @ [_, ..] = blocks.whole(error) {
            bail!("{}", String::from_utf8_lossy(&message[..message.len().min(4 * MAX_MESSAGE_CHARS)]));
        }
        let status = outcome?;
        ensure!(status == 0, "it returned the status {status}");
        if length > MAX_GUEST_BYTES as u64 {
            return Err(Failure::AnswerTooLarge(MAX_GUEST_BYTES).into());
        }
        Ok(blocks.range(address, length as usize)?.to_vec())
    }

    /// The most that it can have resident.
    pub fn memory_bytes(&self) -> usize {
        self.store.data().memory_bytes
    }
}

pub fn classify(error: &wasmtime::Error) -> Failure {
    error.downcast_ref().cloned().unwrap_or_else(|| Failure::Trap(describe(error)))
}

pub fn describe(error: &wasmtime::Error) -> String {
    error.root_cause().to_string().chars().take(MAX_MESSAGE_CHARS).collect()
}
