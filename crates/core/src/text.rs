//! Compares a selector's text with an element's name.
//!
//! Both are first folded, which removes the differences that a user would not type. A partial match
//! must then consist of whole words, in any script. The module also holds two small helpers for
//! messages: spelling suggestions and HTML escaping.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Joins emoji into one picture.
const ZERO_WIDTH_JOINER: char = '\u{200d}';

/// Between letters or digits, these make one word: `1042.5`, `can't`, `auto-save`, `report.txt`.
/// The last four are the Hebrew hyphen and abbreviation mark, and the Arabic separators in numbers.
const WORD_JOINERS: &str = ".,'-:/@\u{5be}\u{5f4}\u{66b}\u{66c}";

/// Words that turn a label into its opposite, folded.
const NEGATIONS: &[&str] = &[
    "no", "not", "don't", "dont", "never", "without", "cannot", "can't", "won't", "doesn't",
    "isn't", "didn't", "non", "un", "undo", "cancel", "stop", "skip", "discard", "nicht", "kein",
    "keine", "ohne", "nie", "ne", "pas", "sans", "sin", "nao", "sem", "senza", "niet", "не",
];

/// The negations that may also follow what they negate.
const LATE_NEGATIONS: &[&str] = &["not", "never", "nicht", "pas", "niet", "nothing", "none"];

/// `text` without its case, accents, mnemonics, odd spacing or typographic punctuation.
pub fn fold(text: &str) -> String {
    fold_noting(text, |_, _| {})
}

/// Like [`fold`], and for each byte of the result the offset of its character in `text`.
pub(crate) fn fold_mapped(text: &str) -> (String, Vec<usize>) {
    let mut origins = Vec::with_capacity(text.len());
    (fold_noting(text, |length, origin| origins.resize(length, origin)), origins)
}

/// Folds `text`, and tells `note` the length so far after each character, with its offset.
fn fold_noting(text: &str, mut note: impl FnMut(usize, usize)) -> String {
    let mut folded = String::with_capacity(text.len());
    let parts = |(at, c): (usize, char)| c.nfkd().map(move |part| (at, part));
    let mut chars = text.char_indices().flat_map(parts).peekable();
    while let Some((at, c)) = chars.next() {
        let before_letter = chars.peek().is_some_and(|next| next.1.is_alphabetic());
        let word_start = folded.is_empty() || folded.ends_with(' ');
        match c {
            '\u{300}'..='\u{36f}' if !forms_letter(&folded, c) => {}
            ZERO_WIDTH_JOINER if folded.ends_with(is_emoji) => folded.push(c),
            // Invisible characters: hyphenation, direction, presentation and object marks.
            '\u{ad}'
            | '\u{200b}'..='\u{200f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}'
            | '\u{fe00}'..='\u{fe0f}'
            | '\u{feff}'
            | '\u{fffc}' => {}
            '_' | '~' if before_letter && word_start => {}
            // `E&xit` has a mnemonic; `R&D` has none.
            '&' if before_letter
                && (word_start || chars.peek().is_some_and(|next| next.1.is_lowercase())) => {}
            '‘' | '’' | 'ʼ' => folded.push('\''),
            '“' | '”' => folded.push('"'),
            '‐' | '‑' | '–' | '—' | '−' => folded.push('-'),
            'ß' => folded.push_str("ss"),
            c if c.is_whitespace() => folded.extend((!word_start).then_some(' ')),
            c => folded.extend(c.to_lowercase()),
        }
        note(folded.len(), at);
    }
    folded.truncate(folded.trim_end().len());
    folded
}

/// Whether `accent` turns the end of `folded` into a Cyrillic letter of its own: й, ў or ї.
fn forms_letter(folded: &str, accent: char) -> bool {
    matches!(
        (folded.chars().next_back(), accent),
        (Some('и' | 'у'), '\u{306}') | (Some('і'), '\u{308}')
    )
}

fn is_emoji(c: char) -> bool {
    matches!(c, '\u{2190}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}')
}

/// Whether `c` can be part of a word. Many scripts write vowels and tones as combining marks.
pub(crate) fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || is_combining_mark(c)
}

/// A folded label without the `...` or `:` that only says how it is used.
pub fn bare(folded: &str) -> &str {
    let stem = folded
        .strip_suffix("...")
        .or_else(|| folded.strip_suffix(':'))
        .unwrap_or(folded)
        .trim_end();
    if stem.is_empty() { folded } else { stem }
}

/// Whether the edge between `before` and `after` is inside what a reader sees as one character.
fn splits_character(before: &str, after: &str) -> bool {
    let (Some(last), Some(next)) = (before.chars().next_back(), after.chars().next()) else {
        return false;
    };
    let is_flag_half = |c: &char| ('\u{1f1e6}'..='\u{1f1ff}').contains(c);
    let splits_flag =
        is_flag_half(&next) && before.chars().rev().take_while(is_flag_half).count() % 2 == 1;
    // The Hebrew geresh, skin tones, and the tags of regional flags.
    let modifies =
        matches!(next, '\u{5f3}' | '\u{1f3fb}'..='\u{1f3ff}' | '\u{e0020}'..='\u{e007f}');
    is_combining_mark(next) || modifies || splits_flag || [last, next].contains(&ZERO_WIDTH_JOINER)
}

/// Whether a word goes on from the character `inner` into the characters `outer` beyond it.
fn continues(inner: Option<char>, mut outer: impl Iterator<Item = char>) -> bool {
    let (Some(inner), Some(next)) = (inner, outer.next()) else { return false };
    let joins = WORD_JOINERS.contains(next) && outer.next().is_some_and(is_word_char);
    is_word_char(inner) && (is_word_char(next) || next == '_' || joins)
}

/// Whether `found` cuts a number: `5` is no part of `-5`, and neither `.2` nor `1.` is one of `1.2`.
fn splits_number(before: &str, found: &str, after: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let drops_sign = before.ends_with('-') && found.starts_with(is_digit);
    let drops_units = before.ends_with(is_digit)
        && found.strip_prefix(['.', ',']).is_some_and(|rest| rest.starts_with(is_digit));
    let drops_decimals = after.starts_with(is_digit)
        && found.strip_suffix(['.', ',']).is_some_and(|rest| rest.ends_with(is_digit));
    drops_sign || drops_units || drops_decimals
}

/// Each place where `wanted` stands in `name` as whole words. Both are folded.
pub fn word_spans<'a>(name: &'a str, wanted: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let spans = name.match_indices(wanted).map(|(start, found)| start..start + found.len());
    spans.filter(move |span| {
        let (before, after) = (&name[..span.start], &name[span.end..]);
        !span.is_empty()
            && !splits_number(before, wanted, after)
            && !splits_character(before, wanted)
            && !splits_character(&name[..span.end], after)
            && !continues(wanted.chars().next(), before.chars().rev())
            && !continues(wanted.chars().next_back(), after.chars())
    })
}

/// Whether the words of the folded `name` outside `span` negate those inside it.
pub fn negated(name: &str, span: Range<usize>) -> bool {
    let holds_any = |part: &str, list: &[&str]| {
        part.split(|c: char| !is_word_char(c) && c != '\'').any(|word| list.contains(&word))
    };
    holds_any(&name[..span.start], NEGATIONS) || holds_any(&name[span.end..], LATE_NEGATIONS)
}

/// The one of `known` that `typed` is probably a typo for.
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let allowed = if typed.len() > 5 { 2 } else { 1 };
    let distances = known.into_iter().map(|name| (strsim::osa_distance(&typed, name), name));
    distances.filter(|(distance, _)| *distance <= allowed).min().map(|(_, name)| name)
}

/// `text` as HTML text, with whatever could reorder or hide its neighbours spelled out.
pub fn html(text: &str) -> String {
    let escaped = |c: char| match c {
        '&' | '<' | '>' | '"' | '\'' => format!("&#{};", u32::from(c)),
        '\n' | '\t' => c.into(),
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => c.escape_unicode().collect(),
        _ if c.is_control() => c.escape_unicode().collect(),
        _ => c.into(),
    };
    text.chars().map(escaped).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_drops_what_users_do_not_type() {
        for (shown, typed) in [
            ("  Save\u{a0} As… ", "save as..."),
            ("_File", "file"),
            ("E&xit", "exit"),
            ("Café", "cafe"),
            ("Don’t", "don't"),
            ("R&D", "r&d"),
            ("my_file", "my_file"),
        ] {
            assert_eq!(fold(shown), typed);
        }
        assert_ne!(fold("мой"), fold("мои"));
    }

    #[test]
    fn a_part_is_made_of_whole_words() {
        let holds = |name, wanted| word_spans(name, wanted).next().is_some();
        assert!(holds("save as...", "save") && holds("[ ok ]", "ok") && holds("total: 5", "total"));
        for (name, wanted) in [
            ("unlock", "lock"),
            ("invoice 1042", "invoice 104"),
            ("pay 10.50", "pay 10"),
            ("auto-save", "save"),
            ("-5", "5"),
            ("1.2.1 time", ".2.1 time"),
            ("total 1.5", "total 1."),
            ("a.txt.bak", "a.txt"),
        ] {
            assert!(!holds(name, wanted), "{wanted} in {name}");
        }
    }

    #[test]
    fn words_are_whole_in_every_script() {
        let holds = |name, wanted| word_spans(&fold(name), &fold(wanted)).next().is_some();
        for (name, part, word) in [
            ("Мой профиль", "Мои", "Мой"),
            ("Мойка авто", "Мой", "Мойка"),
            ("Война миров", "на", "миров"),
            ("Мої файли", "Моі", "Мої"),
            ("नमस्ते दुनिया", "नमस", "नमस्ते"),
            ("नमस्ते दुनिया", "ते", "दुनिया"),
            ("ไม้ สัก", "ไม", "ไม้"),
            ("タグ 一覧", "タク", "タグ"),
            ("ﾀｸﾞ 一覧", "タク", "タグ"),
            ("한 글", "하", "한"),
            ("سماء زرقاء", "سما", "سماء"),
            ("خطأ كبير", "خطا", "خطأ"),
            ("שָׁלוֹם עולם", "לוֹם", "שָׁלוֹם"),
            ("👩\u{200d}💻 Work", "👩", "👩\u{200d}💻"),
            ("👩\u{200d}💻 Work", "💻", "Work"),
            ("👍🏽 3", "👍", "👍🏽"),
            ("🇩🇪🇸🇪 Teams", "🇪🇸", "🇩🇪"),
        ] {
            assert!(!holds(name, part), "{part} in {name}");
            assert!(holds(name, word), "{word} not in {name}");
        }
        assert!(holds("❤\u{fe0f} Like", "❤"));
    }

    #[test]
    fn negations_are_seen() {
        assert!(negated("don't save", 6..10) && negated("close without saving", 14..20));
        assert!(!negated("save as", 0..4) && !negated("close without saving", 0..5));
    }
}
