//! Splits a text into terms, and tells how alike two terms are, by `lexicon.txt`.

use std::collections::HashMap;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use waypost_core::text;

/// The most words of one entry in the lexicon.
const LONGEST_PHRASE: usize = 4;
/// How alike two terms are that differ in their endings, that the lexicon calls alike, and that
/// differ in spelling.
const DERIVED: f32 = 0.88;
const ALIKE: f32 = 0.8;
const MISSPELT: f32 = 0.75;
/// These turn a word into its opposite, as in `unsubscribe`.
const NEGATING: [&str; 4] = ["un", "dis", "de", "non"];

/// What a term does in a sentence.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Class {
    #[default]
    Content,
    Filler,
    Generic,
    Typing,
    Link,
    Clause,
    Command,
}

#[derive(Clone, Debug, Default)]
struct Entry {
    class: Class,
    /// The classes of small words, which hold for that very spelling: `named` is one, and `name` is not.
    small: Vec<(&'static str, Class)>,
    /// The first of the entries that mean the same.
    same_as: Option<String>,
    /// The lines on which it is called alike, and the lines and sides on which it has an opposite.
    alike: Vec<usize>,
    opposed: Vec<(usize, usize)>,
}

/// A word, or a phrase that the lexicon has.
#[derive(Clone, Debug)]
pub(super) struct Term {
    /// As it is written, folded.
    pub(super) text: String,
    stem: String,
    pub(super) class: Class,
    entry: Option<&'static Entry>,
}

fn stem(word: &str) -> String {
    // Their stems would be those of `set`, `new` and `list`.
    if ["settings", "setting", "news"].contains(&word) {
        return word.replace("settings", "setting");
    }
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

static LEXICON: LazyLock<HashMap<String, Entry>> = LazyLock::new(|| {
    let mut lexicon: HashMap<String, Entry> = HashMap::new();
    let lines = include_str!("lexicon.txt").lines().filter(|line| !line.starts_with('#'));
    for (line, (kind, rest)) in lines.filter_map(|line| line.split_once(": ")).enumerate() {
        for (side, entries) in rest.split(" / ").enumerate() {
            let key = |entry: &str| entry.split(' ').map(stem).collect::<Vec<_>>().join(" ");
            let keys: Vec<_> = entries.split(", ").map(key).collect();
            for (key, written) in keys.iter().zip(entries.split(", ")) {
                let entry = lexicon.entry(key.clone()).or_default();
                match kind {
                    "filler" => entry.small.push((written, Class::Filler)),
                    "generic" => entry.class = Class::Generic,
                    "typing" => entry.class = Class::Typing,
                    "link" => entry.small.push((written, Class::Link)),
                    "clause" => entry.small.push((written, Class::Clause)),
                    "command" => entry.class = Class::Command,
                    "same" => entry.same_as = keys.first().cloned(),
                    "alike" => entry.alike.push(line),
                    _ => entry.opposed.push((line, side)),
                }
            }
        }
    }
    lexicon
});

/// The terms of `text`, in order.
pub(super) fn terms(text: &str) -> Vec<Term> {
    let folded = text::fold(text).replace("n't", " not").replace("cannot", "can not");
    let words: Vec<_> =
        folded.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let stems: Vec<_> = words.iter().map(|word| stem(word)).collect();
    let (mut terms, mut at) = (Vec::new(), 0);
    while at < words.len() {
        let lengths = (1..=LONGEST_PHRASE.min(words.len() - at)).rev();
        let mut known = lengths.filter_map(|length| {
            Some((length, LEXICON.get_key_value(&stems[at..at + length].join(" "))?))
        });
        let (length, stem, entry) = match known.next() {
            Some((length, (key, entry))) => {
                let key = entry.same_as.as_ref().unwrap_or(key);
                (length, key.clone(), LEXICON.get(key))
            }
            None => (1, stems[at].clone(), None),
        };
        let text = words[at..at + length].join(" ");
        let small = entry.and_then(|it| it.small.iter().find(|small| small.0 == text));
        let class = small.map(|it| it.1).or(entry.map(|it| it.class)).unwrap_or_default();
        terms.push(Term { text, stem, class, entry });
        at += length;
    }
    terms
}

impl Term {
    /// How much it says of a target, from 0 to 1.
    pub(super) fn weight(&self) -> f32 {
        match self.class {
            Class::Filler | Class::Link | Class::Clause => 0.02,
            Class::Generic | Class::Typing => 0.2,
            Class::Content | Class::Command => 1.0,
        }
    }

    pub(super) fn is_number(&self) -> bool {
        self.text.chars().all(char::is_numeric)
    }

    pub(super) fn is_negation(&self) -> bool {
        ["not", "never", "without"].contains(&self.text.as_str())
    }

    /// Whether `self` and `next` are `whole` written as two words.
    pub(super) fn joins(&self, next: &Term, whole: &Term) -> bool {
        whole.text.strip_prefix(&self.text).is_some_and(|rest| stem(rest) == stem(&next.text))
    }

    pub(super) fn opposes(&self, other: &Term) -> bool {
        let negates = |longer: &Term, shorter: &Term| {
            shorter.text.len() > 2
                && NEGATING
                    .iter()
                    .filter_map(|it| longer.text.strip_prefix(it))
                    .any(|rest| stem(rest) == stem(&shorter.text))
        };
        let is_listed = self.entry.zip(other.entry).is_some_and(|(a, b)| {
            a.opposed.iter().any(|&(line, side)| b.opposed.contains(&(line, 1 - side)))
        });
        is_listed || negates(self, other) || negates(other, self)
    }

    /// How alike their meanings are, from 0 to 1.
    pub(super) fn likeness(&self, other: &Term) -> f32 {
        if self.stem == other.stem {
            // What is written alike beats a synonym, and `Comment` beats `Comments`, by a little.
            return if self.text == other.text { 1.0 } else { 0.95 };
        }
        let entries = self.entry.zip(other.entry);
        if entries.is_some_and(|(a, b)| a.alike.iter().any(|line| b.alike.contains(line))) {
            return ALIKE;
        }
        let (shorter, longer) =
            if self.stem.len() < other.stem.len() { (self, other) } else { (other, self) };
        let is_words =
            !shorter.text.contains(char::is_numeric) && !longer.text.contains(char::is_numeric);
        let extra = longer.stem.len() - shorter.stem.len();
        // Two words that the lexicon knows are no misspellings of each other.
        let is_near = || match shorter.stem.len() {
            0..=4 => false,
            _ if longer.stem.ends_with(&shorter.stem) => extra <= 2 && shorter.stem.len() > 5,
            5 => false,
            _ => {
                let slips = 1 + usize::from(shorter.text.len() > 8);
                extra <= 2
                    && entries.is_none()
                    && strsim::osa_distance(&self.text, &other.text) <= slips
            }
        };
        // A phrase such as `shopping cart` or `save as` holds each of its words.
        let is_part =
            || longer.text.split(' ').any(|word| word == shorter.text) && shorter.weight() > 0.5;
        if is_words
            && shorter.stem.len() > 4
            && extra <= 3
            && longer.stem.starts_with(&shorter.stem)
        {
            DERIVED
        } else if is_words && is_near() && !self.opposes(other) {
            MISSPELT
        } else if is_part() && longer.class != Class::Command {
            0.6
        } else {
            0.0
        }
    }
}
