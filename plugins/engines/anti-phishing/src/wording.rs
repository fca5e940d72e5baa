//! What a message talks about, judged by its subject and its opening.

use std::{collections::BTreeMap, ops::Range};

use unicode_normalization::UnicodeNormalization;

use crate::{fold, phrases};

/// A lure comes to the point. Further down, a long text mentions everything once.
const MAX_WORDS: usize = 300;
const BRIEF: usize = 80;
const MAX_WORD_LENGTH: usize = 40;
const MAX_SUBJECT: usize = 500;
const MAX_CHARACTERS: usize = 20_000;
/// In words: how far apart the parts of a combination may start.
const NEAR: usize = 7;
/// In words: how far combinations are looked for in a short text and in a long one, where ideas also meet by chance.
const REACH: (usize, usize) = (120, 40);
const FROM_LABELS: [&str; 6] = ["From:", "Von:", "De:", "De :", "Da:", "Van:"];

pub struct Wording {
    /// As [`phrases`] spells them.
    pub words: Vec<String>,
    /// As written, the Latin words that hide invisible or foreign letters.
    pub disguised: Vec<String>,
    /// What the sender wrote, without the mail that it quotes.
    pub opening: String,
    subject_length: usize,
    /// The words of each topic's first phrase, or of each part of its combination.
    topics: BTreeMap<&'static str, Vec<Range<usize>>>,
}

impl Wording {
    pub fn read(subject: &str, body: &str, attached: &str) -> Self {
        let opening = format!("{}\n{}", own_text(body), own_text(attached));
        let (mut words, mut disguised) = (Vec::new(), Vec::new());
        push_words(fold::clip(subject, MAX_SUBJECT), &mut words, &mut disguised);
        let subject_length = words.len();
        push_words(&opening, &mut words, &mut disguised);
        let topics = topics_in(&words);
        Self { words, disguised, opening, subject_length, topics }
    }

    pub fn has(&self, topic: &str) -> bool {
        self.topics.contains_key(topic)
    }

    /// A few sentences.
    pub fn is_brief(&self) -> bool {
        self.words.len() <= BRIEF
    }

    pub fn has_in_subject(&self, topic: &str) -> bool {
        self.topics.get(topic).is_some_and(|spans| spans[0].start < self.subject_length)
    }

    pub fn subject(&self) -> &[String] {
        &self.words[..self.subject_length]
    }

    /// The topic's first phrase, for evidence. Long numbers within it are masked.
    pub fn quote(&self, topic: &str) -> Option<String> {
        let is_number = |word: &str| word.bytes().filter(u8::is_ascii_digit).count() > 3;
        let quote = |span: &Range<usize>| {
            let words = self.words[span.clone()].iter().map(|word| if is_number(word) { "…" } else { word });
            words.collect::<Vec<_>>().join(" ")
        };
        Some(self.topics.get(topic)?.iter().map(quote).collect::<Vec<_>>().join(" … "))
    }
}

fn topics_in(words: &[String]) -> BTreeMap<&'static str, Vec<Range<usize>>> {
    let mut found = BTreeMap::<_, Vec<_>>::new();
    for start in 0..words.len() {
        for (topic, length) in phrases::at_start_of(&words[start..]) {
            found.entry(topic).or_default().push(start..start + length);
        }
    }
    let reach = if words.len() < MAX_WORDS { REACH.0 } else { REACH.1 };
    let together = |parts: &[&str]| {
        found.get(parts[0])?.iter().take_while(|first| first.start < reach).find_map(|first| {
            let near =
                |part: &&str| found.get(*part)?.iter().find(|span| span.start.abs_diff(first.start) <= NEAR).cloned();
            let mut spans: Vec<_> = parts[1..].iter().map(near).chain([Some(first.clone())]).collect::<Option<_>>()?;
            spans.sort_by_key(|span| span.start);
            spans.dedup();
            Some(spans)
        })
    };
    let mut topics: BTreeMap<_, _> = found.iter().map(|(topic, spans)| (*topic, spans[..1].to_vec())).collect();
    for combination in phrases::combinations() {
        if let Some(spans) = together(&combination.parts) {
            topics.entry(combination.topic).or_insert(spans);
        }
    }
    topics
}

/// What follows `From:` in the header of a quoted message.
pub fn quoted_author(line: &str) -> Option<&str> {
    let line = line.trim_start_matches(['>', ' ']);
    FROM_LABELS.iter().find_map(|label| line.strip_prefix(label))
}

fn own_text(body: &str) -> String {
    let mut text = String::new();
    let mut lines = body.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('>')).peekable();
    while let Some(line) = lines.next() {
        let starts_a_quote = fold::has(line, "--Original Message--")
            || fold::has(line, "-- Forwarded message --")
            || quoted_author(line).is_some() && lines.peek().is_some_and(|next| next.starts_with("Sent:"));
        if text.len() > MAX_CHARACTERS || starts_a_quote && !text.is_empty() {
            break;
        }
        text.extend([fold::clip(line, MAX_CHARACTERS), "\n"]);
    }
    text
}

fn push_words(text: &str, words: &mut Vec<String>, disguised: &mut Vec<String>) {
    let in_word =
        |c: char| c.is_alphanumeric() || matches!(c, '\'' | '’') || fold::is_accent(c) || fold::is_invisible(c);
    let prose = text.split_whitespace().filter(|chunk| !fold::has(chunk, "://") || fold::is_unspaced(chunk));
    let written = prose.flat_map(|chunk| chunk.split(move |c| !in_word(c)));
    for word in
        written.map(|word| word.trim_matches(fold::is_invisible)).filter(|word| !word.is_empty()).take(MAX_WORDS)
    {
        let word = without_article(fold::clip(word, MAX_WORD_LENGTH)).replace(['\'', '’'], "");
        match unmasked(&word) {
            Some(latin) => {
                words.push(latin);
                disguised.push(word);
            }
            // Folding would take their letters apart.
            None if fold::is_unspaced(&word) => words.push(word),
            None => words.push(fold::plain(&word.replace(fold::is_invisible, ""))),
        }
    }
}

/// `accès` of `l'accès`.
fn without_article(word: &str) -> &str {
    match word.split_once(['\'', '’']) {
        Some(("l" | "L" | "d" | "D" | "dell" | "all", rest)) if !rest.is_empty() => rest,
        _ => word,
    }
}

/// The Latin word that this one is made to look like, if it is not that word.
fn unmasked(word: &str) -> Option<String> {
    // Typesetters use soft hyphens honestly.
    let is_mask = |c: char| {
        matches!(c, '\u{370}'..='\u{52f}' | '\u{1d400}'..='\u{1d7ff}') || c != '\u{ad}' && fold::is_invisible(c)
    };
    if word.is_ascii() || !word.chars().any(is_mask) || !word.nfkd().any(|c| c.is_ascii_alphabetic()) {
        return None;
    }
    let mut latin = String::new();
    for c in word.nfkd() {
        if c.is_ascii() {
            latin.push(c);
        } else {
            latin.extend(unicode_security::skeleton(c.encode_utf8(&mut [0; 4])));
        }
    }
    Some(fold::plain(&latin)).filter(|latin| latin.is_ascii() && latin.len() > 3)
}
