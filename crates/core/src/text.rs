//! How a sought text is compared with a name.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

/// Words that turn a label into its opposite, folded.
const NEGATIONS: &[&str] = &[
    "no", "not", "don't", "dont", "never", "without", "cannot", "can't", "won't", "doesn't",
    "isn't", "didn't", "non", "un", "undo", "cancel", "stop", "skip", "discard", "nicht", "kein",
    "keine", "ohne", "nie", "ne", "pas", "sans", "sin", "nao", "sem", "senza", "niet", "не",
];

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
            // Accents, but not the breve of Cyrillic й, which is a letter of its own.
            '\u{300}'..='\u{36f}' if !(c == '\u{306}' && folded.ends_with('и')) => {}
            '\u{ad}'
            | '\u{200b}'..='\u{200f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}'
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

/// A folded label without the `...` or `:` that only says how it is used.
pub fn bare(folded: &str) -> &str {
    let stem = folded
        .strip_suffix("...")
        .or_else(|| folded.strip_suffix(':'))
        .unwrap_or(folded)
        .trim_end();
    if stem.is_empty() { folded } else { stem }
}

/// Whether a word goes on across the edge between `inner` and the characters `outer` beyond it.
fn continues(inner: Option<char>, mut outer: impl Iterator<Item = char>) -> bool {
    let (Some(inner), Some(next)) = (inner, outer.next()) else { return false };
    let joined = outer.next().is_some_and(char::is_alphanumeric);
    // `1042.5`, `can't`, `auto-save` and `report.txt` are each one word.
    inner.is_alphanumeric()
        && (next.is_alphanumeric() || next == '_' || joined && ".,'-:/@".contains(next))
}

/// Each place where `wanted` stands in `name` as whole words. Both are folded.
pub fn word_spans<'a>(name: &'a str, wanted: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    name.match_indices(wanted).map(|(start, found)| start..start + found.len()).filter(
        move |span| {
            let (before, after) = (&name[..span.start], &name[span.end..]);
            let signed = before.ends_with('-') && wanted.starts_with(|c: char| c.is_ascii_digit());
            let is_digit = |c: char| c.is_ascii_digit();
            // ".2" is no part of "1.2", nor is "1.".
            let inside_number = before.ends_with(is_digit)
                && wanted.strip_prefix(['.', ',']).is_some_and(|rest| rest.starts_with(is_digit))
                || after.starts_with(is_digit)
                    && wanted.strip_suffix(['.', ',']).is_some_and(|rest| rest.ends_with(is_digit));
            !span.is_empty()
                && !signed
                && !inside_number
                && !continues(wanted.chars().next(), before.chars().rev())
                && !continues(wanted.chars().next_back(), after.chars())
        },
    )
}

/// Whether the words of the folded `name` outside `span` negate those inside it.
pub fn negated(name: &str, span: Range<usize>) -> bool {
    let words = |part: &str| -> Vec<String> {
        part.split(|c: char| !c.is_alphanumeric() && c != '\'').map(str::to_owned).collect()
    };
    let any_of =
        |part: &str, list: &[&str]| words(part).iter().any(|word| list.contains(&word.as_str()));
    any_of(&name[..span.start], NEGATIONS)
        || any_of(&name[span.end..], &["not", "never", "nicht", "pas", "niet", "nothing", "none"])
}

/// The one of `known` that `typed` is probably a slip for.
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
    fn negations_are_seen() {
        assert!(negated("don't save", 6..10) && negated("close without saving", 14..20));
        assert!(!negated("save as", 0..4) && !negated("close without saving", 0..5));
    }
}
