//! What a module can import: Extism's interface to blocks, two functions that copy in bulk, and the server's functions.

use std::sync::Arc;

use wasmtime::{Caller, Extern, InstancePre, Linker, Module, Result, bail, ensure, format_err};

use super::{channel::Channel, guest::GuestState};
use crate::{
    inspect::{COPY_MODULE, HOST_MODULE, KERNEL_MODULE},
    protocol::{MAX_GUEST_BYTES, ToServer, ToWorker},
};

type Guest<'a> = Caller<'a, GuestState>;

pub fn link(module: &Module, channel: &Arc<Channel>) -> Result<InstancePre<GuestState>> {
    let mut linker = Linker::new(module.engine());
    // A module may import one function twice.
    linker.allow_shadowing(true);
    add_blocks(&mut linker)?;
    add_input_and_output(&mut linker)?;
    add_copies(&mut linker)?;
    for import in module.imports().filter(|import| import.module() == HOST_MODULE) {
        let (channel, function) = (channel.clone(), import.name().to_owned());
        let relayed = move |mut guest: Guest, request: u64| relay(&channel, &function, guest.data_mut(), request);
        linker.func_wrap(HOST_MODULE, import.name(), relayed)?;
    }
    linker.instantiate_pre(module)
}

fn relay(channel: &Channel, function: &str, state: &mut GuestState, request: u64) -> Result<u64> {
    let bytes = state.call.blocks.whole(request);
    ensure!(request == 0 || !bytes.is_empty(), "a host call's request is not in memory");
    ensure!(bytes.len() <= MAX_GUEST_BYTES, "a host call's request is larger than {MAX_GUEST_BYTES} bytes");
    channel.send(&ToServer::HostCall { function: function.to_owned() }, bytes)?;
    let (ToWorker::Reply, reply) = channel.receive()? else { bail!("expected a reply") };
    state.add_block(reply)
}

fn add_blocks(linker: &mut Linker<GuestState>) -> Result<()> {
    let length = |guest: Guest, address: u64| guest.data().call.blocks.whole(address).len() as u64;
    linker
        .func_wrap(KERNEL_MODULE, "alloc", |mut guest: Guest, length: u64| -> Result<u64> {
            guest.data().make_room(length as usize)?;
            guest.data_mut().add_block(vec![0; length as usize])
        })?
        .func_wrap(KERNEL_MODULE, "free", |mut guest: Guest, address: u64| guest.data_mut().call.blocks.free(address))?
        .func_wrap(KERNEL_MODULE, "length", length)?
        .func_wrap(KERNEL_MODULE, "length_unsafe", length)?
        .func_wrap(KERNEL_MODULE, "load_u8", load_u8)?
        .func_wrap(KERNEL_MODULE, "load_u64", load_u64)?
        .func_wrap(KERNEL_MODULE, "store_u8", |guest: Guest, address, byte: u32| store(guest, address, &[byte as u8]))?
        .func_wrap(KERNEL_MODULE, "store_u64", |guest: Guest, address, word: u64| {
            store(guest, address, &word.to_le_bytes())
        })?;
    Ok(())
}

fn add_input_and_output(linker: &mut Linker<GuestState>) -> Result<()> {
    let in_input = |guest: &Guest, place: u64| guest.data().call.input + place.min(u32::MAX.into());
    linker
        .func_wrap(KERNEL_MODULE, "input_offset", |guest: Guest| guest.data().call.input)?
        .func_wrap(KERNEL_MODULE, "input_length", |guest: Guest| {
            guest.data().call.blocks.whole(guest.data().call.input).len() as u64
        })?
        .func_wrap(KERNEL_MODULE, "input_load_u8", move |guest: Guest, place: u64| {
            let address = in_input(&guest, place);
            load_u8(guest, address)
        })?
        .func_wrap(KERNEL_MODULE, "input_load_u64", move |guest: Guest, place: u64| {
            let address = in_input(&guest, place);
            load_u64(guest, address)
        })?
        .func_wrap(KERNEL_MODULE, "output_set", |mut guest: Guest, address: u64, length: u64| {
            guest.data_mut().call.output = (address, length);
        })?
        .func_wrap(KERNEL_MODULE, "error_set", |mut guest: Guest, address: u64| {
            guest.data_mut().call.error = address
        })?;
    Ok(())
}

fn add_copies(linker: &mut Linker<GuestState>) -> Result<()> {
    linker
        .func_wrap(COPY_MODULE, "load", |mut guest: Guest, address: u64, pointer: u32, length: u32| {
            both_sides(&mut guest, address, pointer, length).map(|(block, own)| own.copy_from_slice(block))
        })?
        .func_wrap(COPY_MODULE, "store", |mut guest: Guest, address: u64, pointer: u32, length: u32| {
            both_sides(&mut guest, address, pointer, length).map(|(block, own)| block.copy_from_slice(own))
        })?;
    Ok(())
}

/// As many bytes in a block, and in the module's own memory.
fn both_sides<'a>(
    guest: &'a mut Guest,
    address: u64,
    pointer: u32,
    length: u32,
) -> Result<(&'a mut [u8], &'a mut [u8])> {
    let Some(Extern::Memory(memory)) = guest.get_export("memory") else { bail!("it exports no memory") };
    let (memory, state) = memory.data_and_store_mut(guest);
    let own = memory.get_mut(pointer as usize..).and_then(|rest| rest.get_mut(..length as usize));
    let own = own.ok_or_else(|| format_err!("it reached outside its memory"))?;
    Ok((state.call.blocks.range(address, length as usize)?, own))
}

fn load_u8(mut guest: Guest, address: u64) -> Result<u32> {
    Ok(guest.data_mut().call.blocks.range(address, 1)?[0].into())
}

fn load_u64(mut guest: Guest, address: u64) -> Result<u64> {
    Ok(u64::from_le_bytes((*guest.data_mut().call.blocks.range(address, 8)?).try_into()?))
}

fn store(mut guest: Guest, address: u64, bytes: &[u8]) -> Result<()> {
    guest.data_mut().call.blocks.range(address, bytes.len()).map(|block| block.copy_from_slice(bytes))
}
