//! The only code that knows how bytes reach the host. Outside WASM there is no host, so that plugins can still be unit-tested.

use serde::{Serialize, de::DeserializeOwned};

use crate::{Reply, Result};

/// Runs one exported entry point: JSON in, a [`Reply`] out.
pub fn serve<I: DeserializeOwned, O: Serialize>(entry: fn(I) -> Result<O>) -> i32 {
    let outcome = serde_json::from_slice(&platform::begin_call()).map_err(Into::into).and_then(entry);
    match serde_json::to_vec(&Reply::from(outcome)) {
        Ok(reply) => platform::end_call(&reply),
        Err(_) => 1,
    }
}

/// Calls the host function `$name` with a JSON request, and gives its reply's bytes.
macro_rules! host_call {
    ($name:ident, bytes: $request:expr) => {{
        #[cfg(target_arch = "wasm32")]
        #[allow(unsafe_code)]
        let reply = {
            #[link(wasm_import_module = "extism:host/user")]
            unsafe extern "C" {
                safe fn $name(request: u64) -> u64;
            }
            $crate::runtime::platform::exchange($request, $name)
        };
        #[cfg(not(target_arch = "wasm32"))]
        let reply = $crate::runtime::platform::exchange($request, stringify!($name));
        reply
    }};
    ($name:ident, $request:expr) => {
        $crate::runtime::host_call!($name, bytes: &serde_json::to_vec($request)?)
    };
}
pub(crate) use host_call;

#[cfg(target_arch = "wasm32")]
#[allow(unsafe_code)]
pub(crate) mod platform {
    use crate::{Error, REPLY_OK, Result};

    #[link(wasm_import_module = "extism:host/env")]
    unsafe extern "C" {
        safe fn alloc(length: u64) -> u64;
        safe fn free(block: u64);
        safe fn length(block: u64) -> u64;
        safe fn input_offset() -> u64;
        safe fn output_set(block: u64, length: u64);
    }

    #[link(wasm_import_module = "postern:memory")]
    unsafe extern "C" {
        fn load(block: u64, to: *mut u8, length: usize);
        fn store(block: u64, from: *const u8, length: usize);
    }

    pub fn begin_call() -> Vec<u8> {
        static HOOK: std::sync::Once = std::sync::Once::new();
        HOOK.call_once(|| std::panic::set_hook(Box::new(|panic| crate::host::log::error(panic.to_string()))));
        take(input_offset())
    }

    pub fn end_call(reply: &[u8]) -> i32 {
        output_set(block_of(reply), reply.len() as u64);
        0
    }

    pub fn exchange(request: &[u8], import: extern "C" fn(u64) -> u64) -> Result<Vec<u8>> {
        let request = block_of(request);
        let mut reply = take(import(request));
        free(request);
        match reply.pop() {
            Some(REPLY_OK) => Ok(reply),
            _ => Err(serde_json::from_slice::<Error>(&reply)?),
        }
    }

    fn block_of(bytes: &[u8]) -> u64 {
        let block = alloc(bytes.len() as u64);
        // SAFETY: the host reads only that slice.
        unsafe { store(block, bytes.as_ptr(), bytes.len()) };
        block
    }

    fn take(block: u64) -> Vec<u8> {
        let mut bytes = vec![0; length(block) as usize];
        // SAFETY: the host writes only to that vector.
        unsafe { load(block, bytes.as_mut_ptr(), bytes.len()) };
        free(block);
        bytes
    }
}

#[cfg(not(target_arch = "wasm32"))]
pub(crate) mod platform {
    use crate::{Error, Result};

    pub fn begin_call() -> Vec<u8> {
        Vec::new()
    }

    pub fn end_call(_reply: &[u8]) -> i32 {
        1
    }

    pub fn exchange(_request: &[u8], import: &str) -> Result<Vec<u8>> {
        Err(Error::failed(format!("{import} needs the sandbox: run this case with `postern plugin test`")))
    }
}
