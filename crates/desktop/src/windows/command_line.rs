//! Writes arguments as the one line that a Windows program splits again.

/// `argument` in quotes. Backslashes count double only before a quote.
fn quoted(argument: &str) -> String {
    let (mut line, mut backslashes) = (String::from('"'), 0);
    for c in argument.chars() {
        if c == '"' {
            line += &"\\".repeat(backslashes + 1);
        }
        backslashes = if c == '\\' { backslashes + 1 } else { 0 };
        line.push(c);
    }
    line + &"\\".repeat(backslashes) + "\""
}

/// Some programs read their options themselves, and know none in quotes.
pub(crate) fn join(arguments: &[String]) -> String {
    let is_plain = |it: &str| !it.is_empty() && !it.contains([' ', '\t', '\n', '"']);
    let words = arguments.iter().map(|it| if is_plain(it) { it.clone() } else { quoted(it) });
    words.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn spaces_quotes_and_last_backslashes_are_kept() {
        let arguments = ["/x", r"C:\My Files\", "", r#"a\"b"#].map(String::from);
        assert_eq!(super::join(&arguments), r#"/x "C:\My Files\\" "" "a\\\"b""#);
    }
}
