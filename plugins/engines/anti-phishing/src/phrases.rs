//! The phrases in `data/phrases/`, and finding them among words.
//!
//! A `[topic]` line heads its phrases, one a line. `a|b` is either word, `verif*` is any word that starts so, and `~`
//! skips up to three words. Words are in lower case, without accents or apostrophes. Chinese, Japanese and Korean
//! choices are found anywhere inside a word. A line `a + b` asks for the topics `a` and `b` close together, in any order.

use std::{collections::BTreeMap, sync::LazyLock};

use crate::{fold, lists};

const FILES: [&str; 4] = [
    include_str!("../data/phrases/concepts.txt"),
    include_str!("../data/phrases/accounts.txt"),
    include_str!("../data/phrases/money.txt"),
    include_str!("../data/phrases/tone.txt"),
];
const GAP: usize = 3;
/// Phrases are looked up by this many letters, so a `*` in a first word must come after them.
const KEY_LENGTH: usize = 3;

struct Phrase {
    topic: &'static str,
    first_word: &'static str,
    rest: &'static str,
}

/// Topics that make another when they come up together.
pub struct Combination {
    pub topic: &'static str,
    pub parts: Vec<&'static str>,
}

#[derive(Default)]
struct Index {
    by_start: BTreeMap<&'static str, Vec<Phrase>>,
    unspaced: Vec<Phrase>,
    combinations: Vec<Combination>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let (mut index, mut topic) = (Index::default(), "");
    for line in FILES.into_iter().flat_map(lists::lines) {
        let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
        if let Some(name) = line.strip_prefix('[') {
            topic = name.trim_end_matches(']');
        } else if rest.starts_with('+') {
            index.combinations.push(Combination { topic, parts: line.split(" + ").collect() });
        } else {
            for first_word in first.split('|') {
                let list = if fold::is_unspaced(first_word) {
                    &mut index.unspaced
                } else {
                    index.by_start.entry(fold::clip(first_word, KEY_LENGTH)).or_default()
                };
                list.push(Phrase { topic, first_word, rest });
            }
        }
    }
    index
});

pub fn combinations() -> &'static [Combination] {
    &INDEX.combinations
}

/// The topic and length of each phrase that the words start with.
pub fn at_start_of(words: &[String]) -> impl Iterator<Item = (&'static str, usize)> {
    let word = words.first().map_or("", String::as_str);
    let spaced = INDEX.by_start.get(fold::clip(word, KEY_LENGTH)).into_iter().flatten();
    let unspaced = fold::is_unspaced(word).then_some(&INDEX.unspaced).into_iter().flatten();
    spaced
        .filter(move |phrase| fits(phrase.first_word.as_bytes(), word))
        .chain(unspaced.filter(move |phrase| word.contains(phrase.first_word)))
        .filter_map(|phrase| Some((phrase.topic, 1 + length(phrase.rest.as_bytes(), &words[1..])?)))
}

/// On bytes, since searching a `str` is slow to start, and these are short.
fn length(pattern: &[u8], words: &[String]) -> Option<usize> {
    let mut steps = pattern.splitn(2, |&byte| byte == b' ');
    let (step, rest) = (steps.next()?, steps.next().unwrap_or_default());
    match step {
        b"" => Some(0),
        b"~" => (0..=GAP.min(words.len())).find_map(|skipped| Some(skipped + length(rest, &words[skipped..])?)),
        _ => {
            let word = words.first()?;
            step.split(|&byte| byte == b'|').find(|choice| fits(choice, word))?;
            Some(1 + length(rest, &words[1..])?)
        }
    }
}

fn fits(choice: &[u8], word: &str) -> bool {
    match choice {
        [start @ .., b'*'] => word.bytes().take(start.len()).eq(start.iter().copied()),
        whole => word.bytes().eq(whole.iter().copied()),
    }
}
