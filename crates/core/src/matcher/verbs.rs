//! Decides whether a partial match is really another command.
//!
//! `Order` is a fair way to ask for "Order 7731", but `sync` is no way to ask for "Disable sync".
//! The difference is in the words that the match leaves over. This module splits a name into words
//! and looks them up in `verbs.txt`, whose header explains its format.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use unicode_normalization::char::is_combining_mark;

use crate::text;

/// A text of this many words is prose, unless it reads like a destructive command.
const PROSE_WORDS: usize = 7;
/// With a full stop, a question mark or the like, this many words make a sentence.
const SENTENCE_WORDS: usize = 4;
/// No label of a painted button is longer than this, whatever it starts with.
const LONGEST_COMMAND_WORDS: usize = 14;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Verb,
    Destructive,
    Link,
}

/// Where in a clause an entry must stand to count.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    Anywhere,
    First,
    Last,
    Within,
}

struct Entry {
    kind: Kind,
    place: Place,
    /// One word, or the words of a phrase.
    words: Vec<String>,
}

#[derive(Default)]
struct Lexicon {
    by_first_word: HashMap<String, Vec<Entry>>,
    /// The entries that are sought inside words.
    infixes: Vec<(String, Kind)>,
}

static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    let mut lexicon = Lexicon::default();
    for (kind, place, entries) in include_str!("verbs.txt").lines().filter_map(parse_line) {
        for entry in lookup_form(&text::fold(entries)).split(' ') {
            if place == Place::Within {
                lexicon.infixes.push((entry.into(), kind));
                continue;
            }
            let words: Vec<_> = entry.split('_').map(str::to_owned).collect();
            let homonyms = lexicon.by_first_word.entry(words[0].clone()).or_default();
            homonyms.push(Entry { kind, place, words });
        }
    }
    lexicon
});

/// Reads one line of `verbs.txt`. Comments and blank lines give `None`.
fn parse_line(line: &str) -> Option<(Kind, Place, &str)> {
    let (head, entries) = line.split_once(": ").filter(|_| !line.starts_with('#'))?;
    let mut head = head.split(' ').skip(1);
    let kind = match head.next()? {
        "verb" => Kind::Verb,
        "destructive" => Kind::Destructive,
        "link" => Kind::Link,
        _ => return None,
    };
    let place = match head.next()? {
        "anywhere" => Place::Anywhere,
        "first" => Place::First,
        "last" => Place::Last,
        "within" => Place::Within,
        _ => return None,
    };
    Some((kind, place, entries))
}

/// Folded text without optional Arabic and Hebrew marks, or letters that differ only in lower case.
fn lookup_form(folded: &str) -> String {
    let is_optional = |c: char| ('\u{590}'..='\u{6ff}').contains(&c) && is_combining_mark(c);
    let unify = |c| match c {
        'ı' => 'i',
        'ς' => 'σ',
        other => other,
    };
    folded.chars().filter(|&c| !is_optional(c)).map(unify).collect()
}

/// Whether `verbs.txt` has verbs in the script of this letter.
fn has_verb_list(letter: char) -> bool {
    matches!(
        letter,
        '\0'..='\u{52f}' // Latin, Greek and Cyrillic
            | '\u{590}'..='\u{6ff}' // Hebrew and Arabic
            | '\u{900}'..='\u{97f}' // Devanagari
            | '\u{e00}'..='\u{e7f}' // Thai
            | '\u{1100}'..='\u{11ff}' // Hangul, which folding splits into jamo
            | '\u{3000}'..='\u{30ff}' // Kana
            | '\u{3400}'..='\u{9fff}' // Han
    )
}

/// One word of a name.
struct Word {
    /// Its bytes in the folded name.
    span: Range<usize>,
    /// Its [`lookup_form`].
    text: String,
    /// Punctuation, or the start of the name, comes before it.
    after_break: bool,
}

impl Word {
    fn has_letters(&self) -> bool {
        self.text.chars().any(char::is_alphabetic)
    }

    fn is_in_unknown_script(&self) -> bool {
        self.text.chars().any(|c| c.is_alphabetic() && !has_verb_list(c))
    }
}

/// Whether this piece of a name, which holds no space, is a keyboard shortcut.
fn is_shortcut(piece: &str) -> bool {
    const MODIFIERS: [&str; 11] =
        ["ctrl", "control", "strg", "alt", "option", "shift", "maj", "cmd", "meta", "super", "win"];
    let piece = piece.trim_matches(['(', ')', '[', ']', ',']);
    let is_function_key = piece.strip_prefix('f').is_some_and(|rest| rest.parse::<u8>().is_ok());
    is_function_key
        || matches!(piece, "del" | "entf" | "suppr" | "esc" | "escape" | "backspace")
        || piece.starts_with(['⌘', '⌥', '⇧', '⌃'])
        || piece.split_once('+').is_some_and(|(first, _)| MODIFIERS.contains(&first))
}

/// The words of a folded name, without its shortcuts, its mnemonic `(D)` and its count `(3)`.
fn words_of(name: &str) -> Vec<Word> {
    let is_part_of_word = |c: char| text::is_word_char(c) || c == '\'';
    let (mut words, mut offset, mut after_break) = (Vec::new(), 0, true);
    for piece in name.split_inclusive(' ') {
        if is_shortcut(piece.trim_end()) {
            offset += piece.len();
            continue;
        }
        for part in piece.split_inclusive(|c| !is_part_of_word(c)) {
            let word = part.trim_end_matches(|c| !is_part_of_word(c));
            let span = offset..offset + word.len();
            let separator = &part[word.len()..];
            let is_hint = name[..offset].ends_with(['(', '['])
                && separator.starts_with([')', ']'])
                && (word.len() == 1 || word.chars().all(char::is_numeric));
            offset += part.len();
            if !word.is_empty() && !is_hint {
                words.push(Word { span, text: lookup_form(word.trim_matches('\'')), after_break });
                // The halves of `auto-save` and `report.txt` are in one clause.
                let joins = matches!(separator, "-" | "." | "_")
                    && name[offset..].starts_with(is_part_of_word);
                after_break = !joins && !matches!(separator, " " | "");
            } else if separator != " " {
                after_break = true;
            }
        }
    }
    words
}

/// A verb that a name holds.
struct Verb {
    /// The indices of its words.
    words: Range<usize>,
    destructive: bool,
}

impl Lexicon {
    fn entries(&self, word: &str) -> &[Entry] {
        self.by_first_word.get(word).map_or(&[], Vec::as_slice)
    }

    fn is_link(&self, word: &Word) -> bool {
        self.entries(&word.text).iter().any(|entry| entry.kind == Kind::Link)
    }

    fn verbs_in(&self, words: &[Word]) -> Vec<Verb> {
        let mut verbs = Vec::new();
        for (at, word) in words.iter().enumerate() {
            // A number or a lone letter before a verb is a list marker, or an icon read as text.
            let after_marker = at == 1 && (!words[0].has_letters() || words[0].text.len() == 1);
            let starts_clause =
                at == 0 || word.after_break || after_marker || self.is_link(&words[at - 1]);
            // Arabic and Hebrew write "and" as the first letter of the next word.
            let after_and = word.text.strip_prefix(['و', 'ו']).map_or(&[][..], |w| self.entries(w));
            let own = self.entries(&word.text).iter().map(|entry| (entry, starts_clause));
            for (entry, starts_clause) in own.chain(after_and.iter().map(|entry| (entry, true))) {
                let end = at + entry.words.len();
                let Some(rest) = words.get(at + 1..end) else { continue };
                let is_in_place = match entry.place {
                    Place::First => starts_clause,
                    Place::Last => {
                        words.get(end).is_none_or(|next| next.after_break || self.is_link(next))
                    }
                    Place::Anywhere | Place::Within => true,
                };
                let is_whole = rest.iter().map(|word| &word.text).eq(&entry.words[1..]);
                if entry.kind != Kind::Link && is_in_place && is_whole {
                    let destructive = entry.kind == Kind::Destructive;
                    verbs.push(Verb { words: at..end, destructive });
                }
            }
            if !word.text.is_ascii() {
                for (_, kind) in self.infixes.iter().filter(|(it, _)| word.text.contains(it)) {
                    verbs.push(Verb { words: at..at + 1, destructive: *kind == Kind::Destructive });
                }
            }
        }
        verbs
    }
}

/// Whether a text is running prose, in which a verb commands nothing.
fn is_prose(name: &str, words: &[Word], verbs: &[Verb]) -> bool {
    let is_sentence = words.len() >= SENTENCE_WORDS
        && name.ends_with(['.', '?', '!', '。', '।', '؟'])
        && !name.ends_with("..");
    // The verb may follow one adverb, and ends the command in languages such as German.
    let reads_like_command = verbs.iter().any(|verb| {
        let leads = verb.words.start == 0 || verb.words.start == 1 && LEXICON.is_link(&words[0]);
        verb.destructive && (leads || verb.words.end == words.len() && !is_sentence)
    });
    (is_sentence || words.len() >= PROSE_WORDS) && !reads_like_command
}

/// Whether the words of the folded `name` outside `matched` make it another command.
/// `may_be_prose` says that the element is not known to be a command at all.
pub(super) fn is_other_command(name: &str, matched: &Range<usize>, may_be_prose: bool) -> bool {
    if may_be_prose && name.split(' ').nth(LONGEST_COMMAND_WORDS).is_some() {
        return false;
    }
    let words = words_of(name);
    let is_matched = |word: &Word| word.span.start < matched.end && matched.start < word.span.end;
    let (named, left_over): (Vec<_>, Vec<_>) = words.iter().partition(|word| is_matched(word));
    if left_over.is_empty() {
        return false;
    }
    let verbs = LEXICON.verbs_in(&words);
    if may_be_prose && is_prose(name, &words, &verbs) {
        return false;
    }
    // Without a list for the script, any word may be a verb.
    if words.iter().any(Word::is_in_unknown_script) && left_over.iter().any(|it| it.has_letters()) {
        return true;
    }
    let is_named = |word: &Word| named.iter().any(|other| other.text == word.text);
    verbs.iter().any(|verb| {
        let is_lacking = !words[verb.words.clone()].iter().all(is_named);
        // "Delete (Delete)" only repeats the verb as its key.
        is_lacking || verb.destructive && !left_over.iter().all(|word| is_named(word))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn every_line_of_the_list_parses_and_is_in_a_known_script() {
        let lines = include_str!("verbs.txt").lines();
        for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let (_, _, entries) = parse_line(line).expect(line);
            assert!(
                !words_of(&text::fold(entries)).iter().any(Word::is_in_unknown_script),
                "{line}"
            );
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn words_are_in_order_and_a_whole_name_is_its_own_command(
            name in "(delete|ctrl\\+|log out|削除|وحذف|й|[ a3()'.&+_-]){0,12}",
        ) {
            let name = text::fold(&name);
            let mut end = 0;
            for word in words_of(&name) {
                prop_assert!(word.span.start >= end && name.get(word.span.clone()).is_some());
                end = word.span.end;
            }
            prop_assert!(!is_other_command(&name, &(0..name.len()), false));
        }
    }
}
