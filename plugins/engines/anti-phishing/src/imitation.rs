//! Whether, and how, one domain imitates another.

use crate::{
    domain::{self, Domain},
    fold,
    lists::{LURES, NEAR_NAMESAKES},
};

/// Shorter names resemble honest ones by chance: dhl and dhi, usps and uspa.
const DISTINCT_LENGTH: usize = 5;

/// The most blatant first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Technique {
    Homoglyph,
    Subdomain,
    Typo,
    AddedWords,
    OtherSuffix,
}

impl Technique {
    pub fn code(self) -> &'static str {
        match self {
            Self::Homoglyph => "homoglyph",
            Self::Subdomain => "subdomain",
            Self::Typo => "typo",
            Self::AddedWords => "added_words",
            Self::OtherSuffix => "other_suffix",
        }
    }
}

/// One word of a domain, as it is displayed and as it looks.
struct Word {
    text: String,
    shape: String,
}

impl Word {
    fn new(text: &str) -> Self {
        Self { text: text.to_owned(), shape: fold::shape(text) }
    }

    fn is_lure(&self) -> bool {
        LURES.contains(self.text.as_str())
    }
}

/// A domain under suspicion, prepared once for comparing with every original.
pub struct Candidate<'a> {
    label: Word,
    length: usize,
    label_words: Vec<Word>,
    subdomain_words: Vec<Word>,
    /// The name from each word of its subdomains on.
    tails: Vec<&'a str>,
    has_only_lures: bool,
}

impl<'a> Candidate<'a> {
    pub fn new(domain: &'a Domain) -> Self {
        let words = |text: &str| Vec::from_iter(text.split(['.', '-']).filter(|word| !word.is_empty()).map(Word::new));
        let label = domain::to_unicode(domain.label());
        let subdomain_words = words(&domain::to_unicode(domain.subdomains()));
        let (host, label_words) = (domain.as_str(), words(&label));
        let starts = (0..domain.subdomains().len()).filter(|&at| at == 0 || b".-".contains(&host.as_bytes()[at - 1]));
        Self {
            label: Word::new(&label),
            length: label.chars().count(),
            tails: starts.map(|at| &host[at..]).collect(),
            has_only_lures: label_words.len() > 1 && label_words.iter().all(Word::is_lure),
            label_words,
            subdomain_words,
        }
    }
}

/// A domain worth imitating.
pub struct Original {
    pub domain: Domain,
    name: Word,
    length: usize,
    is_ordinary_word: bool,
}

impl Original {
    pub fn new(domain: Domain, is_ordinary_word: bool) -> Self {
        let name = Word::new(&domain::to_unicode(domain.label()));
        Self { domain, length: name.text.chars().count(), name, is_ordinary_word }
    }

    /// Whether a name that is merely close to this one is unlikely to be so by chance.
    pub fn is_distinctive(&self) -> bool {
        self.length > DISTINCT_LENGTH && !self.is_ordinary_word
    }

    /// The caller has established that the candidate has another owner.
    pub fn imitated_by(&self, candidate: &Candidate) -> Option<Technique> {
        let has_same_name = candidate.label.text == self.name.text;
        if !has_same_name && self.looks_like(&candidate.label) {
            Some(Technique::Homoglyph)
        } else if self.is_spelled_out_in_subdomains(candidate) {
            Some(Technique::Subdomain)
        } else if has_same_name {
            self.is_distinctive().then_some(Technique::OtherSuffix)
        } else if self.is_mistyped_as(candidate) {
            Some(Technique::Typo)
        } else {
            self.has_words_added(candidate).then_some(Technique::AddedWords)
        }
    }

    fn looks_like(&self, word: &Word) -> bool {
        let differs_only_in_i_and_l = || word.text.replace('i', "l") == self.name.text.replace('i', "l");
        let could_be_chance = || self.length < DISTINCT_LENGTH && differs_only_in_i_and_l();
        word.shape == self.name.shape && (word.text == self.name.text || !could_be_chance())
    }

    /// `paypal.com.other.example`, or `paypal.com-other.example`. The name alone is how services host their customers.
    fn is_spelled_out_in_subdomains(&self, candidate: &Candidate) -> bool {
        let original = self.domain.registrable();
        let ends_a_word = |tail: &str| matches!(tail.as_bytes().get(original.len()), Some(b'.' | b'-'));
        candidate.tails.iter().any(|tail| ends_a_word(tail) && tail.starts_with(original))
    }

    fn is_mistyped_as(&self, candidate: &Candidate) -> bool {
        let (name, label) = (&self.name.text, candidate.label.text.as_str());
        // One slip cannot change both ends, and this spares most names the costly distance.
        let shares_an_end =
            label.bytes().next() == name.bytes().next() || label.bytes().next_back() == name.bytes().next_back();
        if self.length < DISTINCT_LENGTH || candidate.length.abs_diff(self.length) > 1 || !shares_an_end {
            return false;
        }
        if strsim::osa_distance(label, name) != 1 || NEAR_NAMESAKES.contains(label) {
            return false;
        }
        // Swapping, doubling and hyphenating bring in no new letter, and so seldom make another real name.
        let adds_no_letter = label.len() >= name.len() && letters(label) == letters(name);
        // Readers notice a first letter, and changing it makes other real names: nordwind and fordwind.
        let keeps_its_start = label.chars().next() == name.chars().next();
        adds_no_letter && self.length > DISTINCT_LENGTH || keeps_its_start && self.is_distinctive()
    }

    fn has_words_added(&self, candidate: &Candidate) -> bool {
        let (label, words) = (&candidate.label.text, &candidate.label_words);

        // paypalsecure.example, acme-corp-payroll.example
        let rest = label.strip_prefix(&self.name.text).or_else(|| label.strip_suffix(&self.name.text));
        let is_padding = |rest: &str| {
            let rest = rest.trim_matches('-');
            rest == self.domain.suffix() || rest.split('-').all(|word| LURES.contains(word))
        };
        if self.length >= DISTINCT_LENGTH && rest.is_some_and(is_padding) {
            return true;
        }

        // secure-paypal-login.example, but not big-apple-delivery.example
        if let Some(at) = words.iter().position(|word| self.looks_like(word)) {
            let lures = words.iter().enumerate().filter(|&(index, word)| index != at && word.is_lure()).count();
            let is_disguised = words[at].text != self.name.text;
            return is_disguised || lures > 0 && (self.is_distinctive() || lures == words.len() - 1);
        }

        // paypal.secure-login.example
        self.length >= DISTINCT_LENGTH
            && candidate.has_only_lures
            && candidate.subdomain_words.iter().any(|word| self.looks_like(word))
    }
}

fn letters(text: &str) -> Vec<char> {
    let mut letters: Vec<char> = text.chars().filter(|&c| c != '-').collect();
    letters.sort_unstable();
    letters.dedup();
    letters
}
