//! Reads a module without running it, and refuses what the sandbox could not confine.

use wasmparser::{ExternalKind, Parser, Payload, TypeRef, Validator, WasmFeatures};

pub(crate) const KERNEL_MODULE: &str = "extism:host/env";
pub(crate) const COPY_MODULE: &str = "postern:memory";
pub(crate) const HOST_MODULE: &str = "extism:host/user";
/// Extism's memory and I/O functions. Its HTTP, variables, configuration and logging are left out on purpose.
const KERNEL_FUNCTIONS: &[&str] = &[
    "alloc",
    "free",
    "length",
    "length_unsafe",
    "load_u8",
    "load_u64",
    "store_u8",
    "store_u64",
    "input_length",
    "input_offset",
    "input_load_u8",
    "input_load_u64",
    "output_set",
    "error_set",
];
/// The memory limit does not cover tables.
const MAX_TABLE_ENTRIES: u64 = 100_000;

#[derive(Debug, Default)]
pub struct Inspection {
    /// The host functions that it imports.
    pub imports: Vec<String>,
    pub exports: Vec<String>,
}

pub fn inspect(wasm: &[u8], memory_limit: u64) -> Result<Inspection, String> {
    let invalid = |error| format!("the module is not valid WebAssembly 2.0: {error}");
    let mut validator = Validator::new_with_features(WasmFeatures::WASM2 | WasmFeatures::TAIL_CALL);
    let mut found = Inspection::default();
    let mut table_entries = 0;
    for payload in Parser::new(0).parse_all(wasm) {
        let payload = payload.map_err(invalid)?;
        // Function bodies are left to the compiler, which validates them anyway.
        validator.payload(&payload).map_err(invalid)?;
        match payload {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    let import = import.map_err(invalid)?;
                    match (import.module, import.ty) {
                        (KERNEL_MODULE, TypeRef::Func(_)) if KERNEL_FUNCTIONS.contains(&import.name) => {}
                        (COPY_MODULE, TypeRef::Func(_)) if ["load", "store"].contains(&import.name) => {}
                        (HOST_MODULE, TypeRef::Func(_)) => found.imports.push(import.name.to_owned()),
                        (module, _) => {
                            return Err(format!(
                                "the module imports {module}::{}, which no plugin may use",
                                import.name
                            ));
                        }
                    }
                }
            }
            Payload::MemorySection(memories) => {
                for memory in memories {
                    let bytes = memory.map_err(invalid)?.initial << 16;
                    if bytes > memory_limit {
                        return Err(format!(
                            "the module starts with {bytes} bytes of memory; the limit is {memory_limit}"
                        ));
                    }
                }
            }
            Payload::TableSection(tables) => {
                for table in tables {
                    table_entries += table.map_err(invalid)?.ty.maximum.unwrap_or(MAX_TABLE_ENTRIES + 1);
                    if table_entries > MAX_TABLE_ENTRIES {
                        return Err(format!(
                            "the module's tables must declare a maximum of {MAX_TABLE_ENTRIES} entries or fewer"
                        ));
                    }
                }
            }
            Payload::ExportSection(exports) => {
                for export in exports {
                    let export = export.map_err(invalid)?;
                    if export.kind == ExternalKind::Func {
                        found.exports.push(export.name.to_owned());
                    }
                }
            }
            _ => {}
        }
    }
    Ok(found)
}
