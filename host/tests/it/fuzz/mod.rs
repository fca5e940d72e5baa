//! Seeded mutation fuzzers for the parsers. `docs/testing.md` says how to run them for longer.

mod fuzzer;
mod mail;
mod mutations;
mod package;
mod replies;
mod requests;
mod smtp;

use serde::de::DeserializeOwned;

fn read_seeds<T: DeserializeOwned>(name: &str) -> T {
    let path = crate::support::checkout().join(format!("host/tests/it/fuzz/seeds/{name}.toml"));
    toml::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

/// Seeds are written with plain line ends.
fn on_the_wire(text: &str) -> Vec<u8> {
    text.replace('\n', "\r\n").into_bytes()
}
