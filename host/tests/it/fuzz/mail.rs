//! The MIME walk, and all that reads or rewrites what it found.

use std::collections::BTreeMap;

use postern::limits::Limits;
use postern_mail::{
    Content, Items, Message, links, preview,
    rewrite::{self, Replacement},
};

use super::fuzzer::Fuzzer;
use crate::support::checkout;

fn samples() -> Vec<Vec<u8>> {
    let files = std::fs::read_dir(checkout().join("host/samples/mail")).unwrap();
    let mut samples = Vec::from_iter(files.map(|file| std::fs::read(file.unwrap().path()).unwrap()));
    samples.sort();
    let separator: &[u8] = b"From robin@partner.example Mon Mar  2 09:00:00 2026\n";
    let as_mbox = |pair: &[Vec<u8>]| [separator, &pair[0][..], &b"\n"[..], separator, &pair[1][..]].concat();
    let mboxes = Vec::from_iter(samples.windows(2).take(5).map(as_mbox));
    samples.extend(mboxes);
    samples
}

fn use_in_every_way(message: &Message) {
    preview::page(message);
    preview::plain_text(message);
    links::find(message, 100);
    rewrite::with_text_in_front(&message.raw, "[External] ");
    rewrite::with_message_id(&message.raw, "new@acme.example");
    assert!(rewrite::apply(message, &BTreeMap::new()) == message.raw);
    let replacements = message.parts.iter().map(|part| match part.text.or(part.html) {
        Some(_) => Replacement::Body("Grüße".into()),
        None => Replacement::Note { name: "removed.txt".into(), text: "It was removed.".into() },
    });
    rewrite::apply(message, &replacements.enumerate().collect());
}

#[test]
fn messages() {
    let (samples, limits, mut fuzzer) = (samples(), Limits::default(), Fuzzer::new(600));
    while fuzzer.next_case() {
        let sample = fuzzer.pick(&samples);
        let (file, mut has_parts) = (fuzzer.mutate(sample), false);
        for item in Items::read(&file[..], "a.eml", false, limits.sizes()) {
            if let Ok(Content::Email(raw)) = item.content {
                let message = Message::parse(raw, limits.mime());
                use_in_every_way(&message);
                has_parts |= message.from.is_some() && !message.parts.is_empty();
            }
        }
        fuzzer.count(has_parts);
    }
    fuzzer.finish(50);
}
