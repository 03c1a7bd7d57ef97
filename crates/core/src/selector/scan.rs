//! Finds where keys start and unquoted values end.
//!
//! Values may hold spaces and brackets without quotes, as in `name:Save (2) role:button`, so there
//! is no separate tokeniser. The parser looks ahead with these functions instead.

pub(super) const KEYS: [&str; 24] = [
    "name",
    "text",
    "role",
    "id",
    "nativeid",
    "classname",
    "process",
    "attr",
    "visible",
    "enabled",
    "checked",
    "focused",
    "has",
    "nth",
    "rightof",
    "leftof",
    "above",
    "below",
    "near",
    "css",
    "cell",
    "color",
    "icon",
    "describe",
];

/// The length of `classname`, the longest key.
const LONGEST_KEY: usize = 9;

const OPERATORS: [&str; 3] = ["&&", "||", ">>"];

/// The key that `rest` starts with, and its `:` or `=`.
pub(super) fn key_at(rest: &str) -> Option<(&'static str, char)> {
    let length = rest.bytes().take(LONGEST_KEY + 1).take_while(u8::is_ascii_alphabetic).count();
    let (word, mut after) = (&rest[..length], rest[length..].chars());
    let key = KEYS.into_iter().find(|key| key.eq_ignore_ascii_case(word))?;
    let mark = after
        .next()
        .filter(|&mark| mark == ':' || mark == '=' && matches!(key, "name" | "text"))?;
    // Capitalised and with no value attached, as in `Name:` or `Color: red`, it is a form's label.
    let is_label =
        word != key && after.next().is_none_or(|next| next.is_whitespace() || next == ')');
    (!is_label).then_some((key, mark))
}

/// Whether a key follows, perhaps inside `!` and `(`.
fn opens_with_key(rest: &str) -> bool {
    key_at(rest.trim_start_matches(['!', '(', ' '])).is_some()
}

/// Whether a key starts anywhere in `text`. If none does, the whole selector is plain text.
pub(super) fn holds_key(text: &str) -> bool {
    let boundary = |at: usize| {
        text[..at]
            .chars()
            .next_back()
            .is_none_or(|before| before.is_whitespace() || "(!&|>".contains(before))
    };
    text.char_indices().any(|(at, _)| boundary(at) && key_at(&text[at..]).is_some())
}

/// Whether an unquoted value ends before `rest`; `spaced` says that white space came before.
fn ends_before(rest: &str, spaced: bool) -> bool {
    match OPERATORS.iter().find_map(|operator| rest.strip_prefix(operator)) {
        // `name:Next >>` is a label, but a trailing `&&` or `||` is an unfinished expression.
        Some("") => spaced && rest != ">>",
        Some(after) => spaced && after.starts_with(char::is_whitespace) || opens_with_key(after),
        None => spaced && opens_with_key(rest),
    }
}

/// The length of the unquoted value that `rest` starts with. CSS has brackets and strings of its own.
pub(super) fn value_length(rest: &str, css: bool) -> usize {
    let (mut depth, mut string, mut spaced) = (0usize, None, false);
    for (at, c) in rest.char_indices() {
        match c {
            _ if string.is_some() => string = string.filter(|&quote| quote != c),
            // A `(` that never closes is only a character, and hides nothing after it.
            _ if depth == 0 && !c.is_whitespace() && ends_before(&rest[at..], spaced) => return at,
            '"' | '\'' if css => string = Some(c),
            '(' if rest[at..].contains(')') => depth += 1,
            '[' if css => depth += 1,
            ']' if css => depth = depth.saturating_sub(1),
            ')' if depth == 0 => return at,
            ')' => depth -= 1,
            _ => {}
        }
        spaced = c.is_whitespace();
    }
    rest.len()
}

/// The length of what `rest` holds before the `)` that closes an open group.
pub(super) fn group_length(rest: &str) -> Option<usize> {
    let (mut depth, mut closer, mut escaped, mut before) = (0usize, None, false, '(');
    for (at, c) in rest.char_indices() {
        match c {
            _ if escaped => escaped = false,
            '\\' if closer.is_some() => escaped = true,
            _ if closer.is_some() => closer = closer.filter(|&closer| closer != c),
            '"' if ":=( !|".contains(before) && rest[at + 1..].contains(c) => closer = Some(c),
            '\'' | '/' if before == ':' && rest[at + 1..].contains(c) => closer = Some(c),
            '(' => depth += 1,
            ')' if depth == 0 => return Some(at),
            ')' => depth -= 1,
            _ => {}
        }
        before = c;
    }
    None
}
