//! Reads YAML or JSON into a value, and remembers the line of each part.

use std::collections::HashMap;

use serde_json::{Map, Value};
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use crate::schema::{fold, truncated};

/// The most bytes of a step file, also once its aliases are spelled out.
pub(crate) const MAX_SIZE: usize = 1 << 20;
const MAX_DEPTH: usize = 32;
/// Errors point no deeper than a step's arguments, so lines are kept only for such paths.
const MAX_LOCATED_DEPTH: usize = 6;
const MAX_LOCATED_PATH: usize = 200;

#[derive(Debug, Default)]
pub(crate) struct Document {
    pub(crate) root: Value,
    /// By a path such as `/steps/0/selector`, in folded names.
    pub(crate) lines: HashMap<String, usize>,
}

enum ParseError {
    /// It is not YAML.
    Syntax(String),
    /// It is YAML, and breaks a rule or limit.
    Refused(String),
}

struct Reader<'a> {
    parser: Parser<std::str::Chars<'a>>,
    lines: HashMap<String, usize>,
    /// Each anchor's value, size and depth.
    anchors: HashMap<usize, (Value, usize, usize)>,
    size: usize,
    deepest: usize,
}

/// A plain scalar is a number or a boolean only if it would be written back the same: `007` and
/// `1.50` stay the text that the user wants typed.
fn scalar(text: String, style: TScalarStyle) -> Value {
    if style != TScalarStyle::Plain {
        return text.into();
    }
    let same = |value: &Value| {
        (value.is_number() || value.is_boolean()) && {
            let written = value.to_string();
            written == text
        }
    };
    match text.as_str() {
        "" | "~" | "null" => Value::Null,
        _ => serde_json::from_str(&text).ok().filter(same).unwrap_or_else(|| text.into()),
    }
}

impl Reader<'_> {
    fn next(&mut self) -> Result<(Event, usize), ParseError> {
        let (event, mark) = self.parser.next_token().map_err(|error| {
            let hint = "text that starts with @, !, * or a bracket, or holds `: `, needs quotes";
            ParseError::Syntax(format!("line {}: {}; {hint}", error.marker().line(), error.info()))
        })?;
        Ok((event, mark.line()))
    }

    fn node(
        &mut self,
        (event, line): (Event, usize),
        path: &str,
        depth: usize,
    ) -> Result<Value, ParseError> {
        let refuse = |line, why: &str| Err(ParseError::Refused(format!("line {line}: {why}")));
        let too_deep = format!("it nests deeper than {MAX_DEPTH}");
        if depth > MAX_DEPTH {
            return refuse(line, &too_deep);
        }
        let (size, deepest) = (self.size, std::mem::replace(&mut self.deepest, depth));
        if depth <= MAX_LOCATED_DEPTH && path.len() < MAX_LOCATED_PATH {
            self.lines.entry(path.into()).or_insert(line);
        }
        let (value, anchor) = match event {
            Event::Scalar(_, _, _, Some(tag)) if tag.suffix != "str" => {
                return refuse(line, "text that starts with ! needs quotes");
            }
            Event::Scalar(text, style, anchor, tag) => {
                self.size += text.len();
                (if tag.is_some() { text.into() } else { scalar(text, style) }, anchor)
            }
            Event::Alias(anchor) => {
                let Some((value, size, height)) = self.anchors.get(&anchor) else {
                    return refuse(line, "an alias cannot be inside what it names");
                };
                self.size += size;
                self.deepest = depth + height;
                (value.clone(), 0)
            }
            Event::SequenceStart(anchor, _) => {
                let mut items = Vec::new();
                loop {
                    match self.next()? {
                        (Event::SequenceEnd, _) => break (items.into(), anchor),
                        item => {
                            let path = format!("{path}/{}", items.len());
                            items.push(self.node(item, &path, depth + 1)?);
                        }
                    }
                }
            }
            Event::MappingStart(anchor, _) => {
                let mut fields = Map::new();
                loop {
                    let (key, line) = match self.next()? {
                        (Event::MappingEnd, _) => break (fields.into(), anchor),
                        (Event::Scalar(key, ..), line) => (key, line),
                        (_, line) => return refuse(line, "a field's name must be text"),
                    };
                    if fields.contains_key(&key) {
                        return refuse(line, &format!("`{}` is given twice", truncated(&key)));
                    }
                    self.size += key.len();
                    let (value, path) =
                        (self.next()?.0, format!("{path}/{}", fold(&truncated(&key))));
                    fields.insert(key, self.node((value, line), &path, depth + 1)?);
                }
            }
            _ => return refuse(line, "a value is missing"),
        };
        self.size += 1;
        if self.deepest > MAX_DEPTH {
            return refuse(line, &too_deep);
        } else if anchor != 0 {
            self.anchors.insert(anchor, (value.clone(), self.size - size, self.deepest - depth));
        }
        if self.size > MAX_SIZE {
            return refuse(line, "with its aliases spelled out, it is larger than 1 MiB");
        }
        self.deepest = self.deepest.max(deepest);
        Ok(value)
    }

    fn document(mut self) -> Result<Document, ParseError> {
        let mut root = Value::Null;
        loop {
            match self.next()? {
                (Event::StreamEnd, _) => return Ok(Document { root, lines: self.lines }),
                (Event::StreamStart | Event::DocumentStart | Event::DocumentEnd, _) => {}
                (Event::Scalar(text, ..), _) if text.is_empty() => {}
                (_, line) if !root.is_null() => {
                    return Err(ParseError::Refused(format!(
                        "line {line}: a second document starts"
                    )));
                }
                start => root = self.node(start, "", 0)?,
            }
        }
    }
}

/// Reads `text`, or says on which line it goes wrong.
pub(crate) fn parse(text: &str) -> Result<Document, String> {
    let text = text.trim_start_matches('\u{feff}');
    if text.len() > MAX_SIZE {
        return Err("it is larger than 1 MiB".into());
    } else if let Some(end) = text.find('\0') {
        // The YAML parser would take this for the end, and run half a file.
        return Err(format!("line {}: it holds a NUL byte", text[..end].split('\n').count()));
    }
    let read = |text: &str| {
        let (lines, anchors) = Default::default();
        Reader { parser: Parser::new_from_str(text), lines, anchors, size: 0, deepest: 0 }
            .document()
    };
    match read(text) {
        Ok(document) => Ok(document),
        // YAML lacks JSON's surrogate pairs, and some of its tabs.
        Err(ParseError::Syntax(_)) if text.trim_start().starts_with(['{', '[']) => {
            let root = serde_json::from_str(text)
                .map_err(|error| format!("line {}: {error}", error.line()))?;
            let same_lines =
                text.replace('\t', " ").replace("\\ud", "\\u0").replace("\\uD", "\\u0");
            Ok(Document { root, ..read(&same_lines).unwrap_or_default() })
        }
        Err(ParseError::Syntax(why) | ParseError::Refused(why)) => Err(why),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    #[test]
    fn scalars_keep_the_text_that_was_written() {
        let root = parse("[007, 1.50, 1e3, No, 12, true, ~, '~', !!str 5]").unwrap().root;
        assert_eq!(root, json!(["007", "1.50", "1e3", "No", 12, true, null, "~", "5"]));
    }

    #[test]
    fn json_that_is_not_yaml_is_read_with_its_lines() {
        let document = parse("{\r\n\t\"a\":\t\"\\ud83d\\ude00\"}").unwrap();
        assert_eq!((&document.root, document.lines["/a"]), (&json!({"a": "😀"}), 2));
    }

    #[test]
    fn what_breaks_a_rule_or_limit_is_refused_with_its_line() {
        let bomb = (1..30).fold("- &a0 [x, x]\n".to_owned(), |text, n| {
            format!("{text}- &a{n} [*a{0}, *a{0}]\n", n - 1)
        });
        let tower =
            (1..40).fold("- &a0 x\n".to_owned(), |all, n| format!("{all}- &a{n} [*a{}]\n", n - 1));
        for (text, wanted) in [
            (bomb.as_str(), "larger than 1 MiB"),
            (&tower, "nests deeper"),
            (&"- ".repeat(5000), "nests deeper"),
            ("a: 1\nb: 2\na: 3", "line 3: `a` is given twice"),
            ("a: 1\n---\nb: 2", "line 3: a second document"),
            ("a: 1\nb: !role:button", "line 2: text that starts with !"),
            ("a: 1\n\0b: 2", "line 2: it holds a NUL"),
            ("{\"a\": 1,\n\"b\" 2 \"c\":[", "line 2"),
        ] {
            let why = parse(text).unwrap_err();
            assert!(why.contains(wanted), "{why}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_text_survives_as_json(text in any::<String>()) {
            let value = json!({ "text": text });
            prop_assert_eq!(parse(&value.to_string()).unwrap().root, value);
        }

        #[test]
        fn no_input_panics(text in "(steps|click|[-:&*!|>'\"{}\\[\\],#?$ \n\taé])*") {
            let _ = crate::Plan::parse(&text, &[]);
        }
    }
}
