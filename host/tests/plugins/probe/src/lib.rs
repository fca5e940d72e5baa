//! Does what the subject tells it to.

use std::{
    hint::black_box,
    sync::atomic::{AtomicI64, Ordering},
};

use postern_plugin_sdk::{Blob, Engine, Error, Finding, Result, ScanInput, ScanOutput, Severity, StateOp, host};

static CALLS_TO_THIS_INSTANCE: AtomicI64 = AtomicI64::new(0);

struct Probe;

impl Engine for Probe {
    fn scan(input: ScanInput) -> Result<ScanOutput> {
        let email = input.email()?;
        let calls = host::state(&[StateOp::Increment { key: "calls".into(), by: 1 }])?.remove(0);
        match email.subject.as_str() {
            "loop" => spin(),
            "loop once" if calls == 1 => spin(),
            "chatter" => loop {
                host::log::info("still here");
            },
            "hog" => loop {
                std::mem::forget(black_box(vec![1u8; 8 << 20]));
            },
            "trap" => panic!("asked to trap"),
            "error" => return Err(Error::failed("asked to fail")),
            "unmapped" => return Ok(ScanOutput::new("no such result", vec![])),
            "bad code" => return Ok(ScanOutput::new("fine", vec![Finding::new("<b>", Severity::Low, "")])),
            "warn" => return Ok(ScanOutput::new("fine", vec![Finding::new("odd", Severity::Medium, "It is odd.")])),
            _ => {}
        }
        let text_bytes = email.text.iter().map(|body| Ok(body.read()?.len())).sum::<Result<usize>>()?;
        let report = Finding::new("report", Severity::Info, "What the host supplied.")
            .with("calls", calls)
            .with("instance_calls", CALLS_TO_THIS_INSTANCE.fetch_add(1, Ordering::Relaxed) + 1)
            .with("now", host::now()?)
            .with("random", host::random(16)?)
            .with("people", host::directory()?.len())
            .with("text_bytes", text_bytes)
            .with("html_parts", email.html.len())
            .with("foreign_blob", Blob { handle: 99, size: 1 }.read_all().err().map(|error| error.message));
        Ok(ScanOutput::new("fine", vec![report]))
    }
}

fn spin() -> ! {
    loop {
        black_box(());
    }
}

postern_plugin_sdk::export!(engine: Probe);
