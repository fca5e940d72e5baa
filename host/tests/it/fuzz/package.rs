//! Plugin packages, layer by layer: the container, the signature, the manifest and the module's outline.

use std::io::{Read, Write};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use postern::{
    limits::Limits,
    plugins::{Catalogue, Plugin, permissions},
};
use postern_registry::{Manifest, Package, PackageError, SigningKey};

use super::fuzzer::Fuzzer;
use crate::support::plugins::{PROBE_MANIFEST, from_wat, package};

const MODULE: &str = r#"(import "extism:host/env" "alloc" (func (param i64) (result i64)))
    (memory 1 2) (table 1 2 funcref) (global (mut i32) (i32.const 7)) (data (i32.const 0) "text")
    (func (export "postern_scan") (result i32) (i32.const 0))"#;
const BLOCK: usize = 512;

fn compress(tar: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::none());
    encoder.write_all(tar).unwrap();
    encoder.finish().unwrap()
}

/// Changes one block, and mends its checksum if it is a header.
fn with_changed_block(fuzzer: &mut Fuzzer, tar: &[u8]) -> Vec<u8> {
    let mut tar = tar.to_vec();
    let start = fuzzer.rng.usize(..tar.len() / BLOCK) * BLOCK;
    let block = &mut tar[start..start + BLOCK];
    let mut changed = fuzzer.mutate(block);
    changed.resize(BLOCK, 0);
    let mut header = tar::Header::new_gnu();
    header.as_mut_bytes().copy_from_slice(&changed);
    if block[257..].starts_with(b"ustar") {
        header.set_cksum();
    }
    block.copy_from_slice(header.as_bytes());
    tar
}

#[test]
fn a_signature_holds_only_for_the_signed_files() {
    let original = from_wat(MODULE);
    let (signed, mut tar) = (original.to_bytes(Some(&SigningKey::generate().unwrap())), Vec::new());
    GzDecoder::new(&signed[..]).read_to_end(&mut tar).unwrap();
    let mut fuzzer = Fuzzer::new(300);
    while fuzzer.next_case() {
        let bytes = if fuzzer.rng.u8(..5) == 0 {
            fuzzer.mutate(&signed)
        } else {
            compress(&with_changed_block(&mut fuzzer, &tar))
        };
        let outcome = Package::read(&bytes, Limits::default().package_bytes());
        if let Ok(read) = &outcome {
            assert!(read.publisher.is_none() || read.files() == original.files());
        }
        fuzzer.count(!matches!(outcome, Err(PackageError::Damaged(_))));
    }
    fuzzer.finish(30);
}

#[test]
fn manifests() {
    let (built_in, mut fuzzer) = (Catalogue::built_in_packages().unwrap(), Fuzzer::new(1000));
    while fuzzer.next_case() {
        let seed = fuzzer.pick(&built_in).file(postern_registry::MANIFEST_FILE).unwrap();
        let manifest = Manifest::parse(&String::from_utf8_lossy(&fuzzer.mutate(seed)));
        fuzzer.count(manifest.map(|manifest| permissions::of(&manifest)).is_ok());
    }
    fuzzer.finish(10);
}

#[test]
fn modules() {
    let (seed, limits, mut fuzzer) = (from_wat(MODULE).module, Limits::default(), Fuzzer::new(1000));
    while fuzzer.next_case() {
        let module = fuzzer.mutate(&seed);
        let has_preamble = module.starts_with(&seed[..8]);
        drop(Plugin::load(package(PROBE_MANIFEST, module), &limits));
        fuzzer.count(has_preamble);
    }
    fuzzer.finish(30);
}
