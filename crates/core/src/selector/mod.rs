//! Selectors: one grammar for every engine. `docs/selectors.md` is the reference.
//!
//! This module holds the syntax tree. `parse` builds it, with `scan` to find where unquoted values
//! end and `terms` to read each `key:value`. [`crate::matcher`] evaluates it.

mod parse;
mod scan;
mod terms;

use std::fmt;

use regex::Regex;

use crate::{Engine, Hints, Probe, Result, Role, States};

/// A ref from an earlier reply, such as `o7`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ref {
    /// The engine that found the element.
    pub source: Engine,
    /// Its number, which is never given out twice.
    pub number: u64,
}

const REF_LETTERS: [(char, Engine); 5] = [
    ('u', Engine::Tree),
    ('d', Engine::Dom),
    ('o', Engine::Ocr),
    ('p', Engine::Omniparser),
    ('g', Engine::Gemini),
];

impl Ref {
    /// Reads `o7`.
    pub fn parse(text: &str) -> Option<Self> {
        let (digits, source) = REF_LETTERS
            .iter()
            .find_map(|&(letter, source)| Some((text.strip_prefix(letter)?, source)))?;
        Some(Self { source, number: digits.parse().ok().filter(|_| !digits.starts_with('+'))? })
    }
}

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter =
            REF_LETTERS.iter().find(|entry| entry.1 == self.source).map_or('u', |entry| entry.0);
        write!(f, "{letter}{}", self.number)
    }
}

/// A direction from an anchor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Side {
    RightOf,
    LeftOf,
    Above,
    Below,
    Near,
}

/// A condition on one element.
#[derive(Clone, Debug)]
pub enum Term {
    /// The name or visible text: whole, or else whole words of it.
    Text(String),
    /// Exactly this name.
    Exact(String),
    /// A name that holds this pattern.
    Pattern(Regex),
    /// A role, and the user's spelling of it without case or separators.
    Role(Role, String),
    /// `#x`: this id and, where no element has it, the text `#x`.
    IdOrText(String),
    /// An attribute with this value, or with any.
    Attribute(String, Option<String>),
    /// The app's or process's name.
    Process(String),
    /// Whether any of these states is set.
    State(States, bool),
    /// A term that an engine decides.
    Probe(Probe),
    /// An element of an earlier reply.
    Ref(Ref),
}

/// A parsed selector.
#[derive(Clone, Debug)]
pub enum Expr {
    /// A condition on one element.
    Term(Term),
    /// All of these. `nth:` and positions choose among what the others leave.
    And(Vec<Expr>),
    /// Any of these.
    Or(Vec<Expr>),
    /// Not this.
    Not(Box<Expr>),
    /// Each step inside the one before.
    Chain(Vec<Expr>),
    /// An element with a match inside it.
    Has(Box<Expr>),
    /// The nearest element on one side of a match.
    Beside(Side, Box<Expr>),
    /// One match by its place: from 0, or negative from the end.
    Nth(i32),
    /// The parent of the step before.
    Parent,
}

impl Expr {
    fn parts(&self) -> &[Expr] {
        match self {
            Self::And(parts) | Self::Or(parts) | Self::Chain(parts) => parts,
            Self::Not(inner) | Self::Has(inner) | Self::Beside(_, inner) => {
                std::slice::from_ref(inner)
            }
            Self::Term(_) | Self::Nth(_) | Self::Parent => &[],
        }
    }

    /// This expression and all inside it.
    pub fn walk(&self) -> Vec<&Expr> {
        std::iter::once(self).chain(self.parts().iter().flat_map(Self::walk)).collect()
    }

    /// Whether only elements that hold one of the selector's texts, or match its `css:` terms, can
    /// affect the result. An engine may then skip all others.
    fn needs_only_texts(&self) -> bool {
        let is_simple = |part: &Expr| matches!(part, Self::Term(_) | Self::Nth(_));
        match self {
            Self::Term(term) => {
                matches!(term, Term::Text(_) | Term::Exact(_) | Term::Probe(Probe::Css(_)))
            }
            Self::And(parts) => {
                let beside_text = |part: &Expr| matches!(part, Self::Beside(_, anchor) if anchor.needs_only_texts());
                parts.iter().any(Self::needs_only_texts)
                    && parts
                        .iter()
                        .all(|part| is_simple(part) || beside_text(part) || part.needs_only_texts())
            }
            Self::Or(parts) | Self::Chain(parts) => parts.iter().all(Self::needs_only_texts),
            _ => false,
        }
    }
}

/// What to act on.
#[derive(Clone, Debug)]
pub struct Selector {
    source: String,
    expr: Expr,
}

impl Selector {
    /// Parses `source`. A syntax error points at its column.
    pub fn parse(source: &str) -> Result<Self> {
        Ok(Self { expr: parse::parse(source)?, source: source.into() })
    }

    /// The selector for `text`, taken literally.
    pub fn literal(text: &str) -> Self {
        Self { source: quote(text), expr: Expr::Term(Term::Text(text.into())) }
    }

    /// The selector as it was written.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Its syntax tree.
    pub fn expr(&self) -> &Expr {
        &self.expr
    }

    /// Every term, in order.
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.expr
            .walk()
            .into_iter()
            .filter_map(|expr| if let Expr::Term(term) = expr { Some(term) } else { None })
    }

    /// The block of cells that it names, as in `cell:A1:D31`.
    pub fn cell_range(&self) -> Option<crate::table::CellRange> {
        self.terms().find_map(|term| match term {
            Term::Probe(Probe::Cell(text)) if text.contains(':') => {
                crate::table::CellRange::parse(text)
            }
            _ => None,
        })
    }

    /// What engines need to know of it, to read no more than necessary.
    pub fn hints(&self) -> Hints {
        let mut hints = Hints { narrow: self.expr.needs_only_texts(), ..Hints::default() };
        for term in self.terms() {
            match term {
                Term::Text(text) | Term::Exact(text) => hints.texts.push(text.clone()),
                Term::IdOrText(id) => hints.texts.push(format!("#{id}")),
                Term::Probe(probe) if !hints.probes.contains(probe) => {
                    hints.probes.push(probe.clone())
                }
                Term::State(states, _) if states.contains(States::HIDDEN) => hints.hidden = true,
                _ => {}
            }
            hints.attributes |= matches!(term, Term::IdOrText(_) | Term::Attribute(..));
        }
        hints
    }

    /// Advice for text that found nothing and looks like a mistyped key, such as `nmae:Save`.
    pub fn suggestion(&self) -> Option<String> {
        let words = self.terms().filter_map(|term| {
            if let Term::Text(text) = term { Some(text.split_whitespace()) } else { None }
        });
        words.flatten().filter_map(|word| word.split_once(':')).find_map(|(typed, _)| {
            let key = crate::text::closest(typed, scan::KEYS)
                .filter(|key| !key.eq_ignore_ascii_case(typed))?;
            Some(format!("`{typed}:` is not a key; did you mean `{key}:`?"))
        })
    }
}

/// `text` as a quoted value, which the grammar takes literally.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// The structure of a parse, as `docs/selectors.md` shows it.
impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let head = match self {
            Self::Term(term) => return write!(f, "{term}"),
            Self::Nth(place) => return write!(f, "nth({place})"),
            Self::Parent => return f.write_str("parent"),
            Self::And(_) => "and".into(),
            Self::Or(_) => "or".into(),
            Self::Not(_) => "not".into(),
            Self::Chain(_) => "inside".into(),
            Self::Has(_) => "has".into(),
            Self::Beside(side, _) => format!("{side:?}").to_lowercase(),
        };
        write!(
            f,
            "{head}({})",
            self.parts().iter().map(Self::to_string).collect::<Vec<_>>().join(", ")
        )
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => write!(f, "text({text:?})"),
            Self::Exact(text) => write!(f, "exact({text:?})"),
            Self::Pattern(pattern) => write!(f, "pattern({:?})", pattern.as_str()),
            Self::Role(role, _) => write!(f, "role({role})"),
            Self::IdOrText(id) => write!(f, "id_or_text({id:?})"),
            Self::Attribute(key, Some(value)) => write!(f, "attr({key}, {value:?})"),
            Self::Attribute(key, None) => write!(f, "attr({key})"),
            Self::Process(name) => write!(f, "process({name:?})"),
            Self::State(states, set) => write!(
                f,
                "{}({set})",
                states.iter_names().next().map_or("", |name| name.0).to_lowercase()
            ),
            Self::Probe(
                probe @ (Probe::Css(value)
                | Probe::Cell(value)
                | Probe::Color(value)
                | Probe::Icon(value)
                | Probe::Describe(value)),
            ) => {
                write!(f, "{}({value:?})", probe.key())
            }
            Self::Ref(reference) => write!(f, "ref({reference})"),
        }
    }
}
