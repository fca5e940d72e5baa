//! Compiles modules, and keeps the native code in files that every worker maps.

use std::{
    fs::{self, File},
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, Write},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use sha2::{Digest, Sha256};
use wasmtime::{Config, Engine, Module, Result};

const KEPT_UNUSED: Duration = Duration::from_hours(30 * 24);

pub struct Compiler {
    engine: Engine,
    cache: Option<PathBuf>,
}

impl Compiler {
    pub fn new(cache: Option<PathBuf>) -> Result<Self> {
        Ok(Self { engine: Engine::new(Config::new().wasm_backtrace_max_frames(None))?, cache })
    }

    pub fn module(&self, wasm: &[u8]) -> Result<Module> {
        let Some(folder) = &self.cache else { return Module::new(&self.engine, wasm) };
        let mut target = DefaultHasher::new();
        self.engine.precompile_compatibility_hash().hash(&mut target);
        let path = folder.join(format!("{}-{:016x}.cwasm", hex::encode(Sha256::digest(wasm)), target.finish()));
        if let Ok(module) = self.load(&path) {
            return Ok(module);
        }
        // Workers that need one module at once wait for the first, which is sooner than all compiling it.
        let _turn = File::create(path.with_extension("lock")).and_then(|file| file.lock().map(|()| file));
        if let Ok(module) = self.load(&path) {
            return Ok(module);
        }
        let module = Module::new(&self.engine, wasm)?;
        remove_unused(folder);
        // A full disk costs only the caching.
        Ok(save(folder, &path, &module.serialize()?).ok().and_then(|()| self.load(&path).ok()).unwrap_or(module))
    }

    #[expect(unsafe_code, reason = "native code is trusted: only the server's user can write to the folder")]
    fn load(&self, path: &Path) -> Result<Module> {
        let file = File::open(path)?;
        let _ = file.set_modified(SystemTime::now());
        // SAFETY: `save` puts only whole files under such a name, and nothing changes them afterwards.
        unsafe { Module::deserialize_open_file(&self.engine, file) }
    }
}

fn save(folder: &Path, path: &Path, code: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(code)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// A worker that has mapped one of them keeps its contents.
fn remove_unused(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let used = entry.metadata().and_then(|metadata| metadata.modified());
        if used.is_ok_and(|used| used.elapsed().is_ok_and(|unused| unused > KEPT_UNUSED)) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
