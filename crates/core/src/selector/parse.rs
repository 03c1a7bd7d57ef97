//! The recursive-descent parser of selectors.
//!
//! From the loosest binding to the tightest, the operators are `>>`, `||`, `&&` or a space, and `!`.
//! A selector with no key in it is plain text, so that a label may hold any of these characters.

use super::scan::{group_length, holds_key, key_at, value_length};
use super::{Expr, Ref, Side, Term, terms};
use crate::{Error, ErrorCode, Result, Role, text};

/// The longest selector, in bytes. Looking ahead is quadratic in the length.
const MAX_LENGTH: usize = 4096;
/// The deepest nesting, which bounds the recursion of the parser and the matcher.
const MAX_DEPTH: usize = 32;

pub(super) fn parse(source: &str) -> Result<Expr> {
    if source.len() > MAX_LENGTH {
        return Err(Error::new(
            ErrorCode::InvalidSelector,
            format!("the selector is longer than {MAX_LENGTH} bytes"),
        ));
    }
    Parser { source, at: 0, end: source.len(), depth: 0 }.selector()
}

/// Parses `source[at..end]`.
struct Parser<'a> {
    source: &'a str,
    at: usize,
    end: usize,
    depth: usize,
}

fn joined(mut parts: Vec<Expr>, join: fn(Vec<Expr>) -> Expr) -> Expr {
    if parts.len() == 1 { parts.swap_remove(0) } else { join(parts) }
}

/// The meaning of text without a key: a ref, an id, `role|name`, or itself.
fn keyless(text: &str) -> Expr {
    let is_id =
        |id: &&str| !id.is_empty() && id.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    let piped = text.split_once('|').filter(|(role, name)| {
        !role.ends_with(' ') && !name.is_empty() && !name.starts_with(['|', ' '])
    });
    if let Some(reference) = text.strip_prefix('@').and_then(Ref::parse) {
        Expr::Term(Term::Ref(reference))
    } else if let Some(id) = text.strip_prefix('#').filter(is_id) {
        Expr::Term(Term::IdOrText(id.into()))
    } else if let Some((Ok(role), name)) = piped.map(|(role, name)| (terms::role_term(role), name))
    {
        Expr::And(vec![role, Expr::Term(Term::Text(name.into()))])
    } else {
        Expr::Term(Term::Text(text.into()))
    }
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.source[self.at..self.end]
    }

    fn skip_space(&mut self) {
        self.at = self.end - self.rest().trim_start().len();
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_space();
        let found = self.rest().starts_with(token);
        if found {
            self.at += token.len();
        }
        found
    }

    fn error_at(&self, at: usize, what: impl std::fmt::Display) -> Error {
        let column = self.source[..at].chars().count() + 1;
        let line: String =
            self.source.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
        Error::new(
            ErrorCode::InvalidSelector,
            format!("{what} at column {column}\n  {line}\n  {:>column$}", "^"),
        )
    }

    /// The depth one level further in, if that is allowed.
    fn deeper(&self) -> Result<usize> {
        if self.depth >= MAX_DEPTH {
            return Err(self.error_at(self.at, format!("nesting deeper than {MAX_DEPTH}")));
        }
        Ok(self.depth + 1)
    }

    /// Runs `parse` one level further in.
    fn nested(&mut self, parse: fn(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let mut inner = Self { depth: self.deeper()?, ..*self };
        let expr = parse(&mut inner)?;
        self.at = inner.at;
        Ok(expr)
    }

    /// All that is left: a whole selector, or the inside of parentheses.
    fn selector(&mut self) -> Result<Expr> {
        self.skip_space();
        let (start, whole) = (self.at, self.rest().trim_end());
        if whole.starts_with('"')
            && let Ok(literal) = self.quoted()
            && self.rest().trim().is_empty()
        {
            return self.nonempty(start, literal).map(|literal| Expr::Term(Term::Text(literal)));
        }
        self.at = start;
        if !holds_key(whole) {
            return self.nonempty(start, whole.into()).map(|whole| keyless(&whole));
        }
        let chain =
            self.list(">>", Expr::Chain, |parser| parser.list("||", Expr::Or, Self::conjunction))?;
        if self.rest().is_empty() {
            Ok(chain)
        } else {
            Err(self.error_at(self.at, "unmatched `)`"))
        }
    }

    fn nonempty(&self, start: usize, value: String) -> Result<String> {
        if text::fold(&value).is_empty() {
            Err(self.error_at(start, "expected some text"))
        } else {
            Ok(value)
        }
    }

    fn list(
        &mut self,
        operator: &str,
        join: fn(Vec<Expr>) -> Expr,
        part: fn(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        let mut parts = vec![part(self)?];
        while self.eat(operator) {
            parts.push(part(self)?);
        }
        Ok(joined(parts, join))
    }

    fn at_operand(&mut self) -> bool {
        self.skip_space();
        !self.rest().is_empty()
            && !["||", ">>", "&&", ")"].iter().any(|token| self.rest().starts_with(token))
    }

    fn conjunction(&mut self) -> Result<Expr> {
        let mut parts = Vec::new();
        loop {
            match self.negation()? {
                Expr::And(inner)
                    if !inner
                        .iter()
                        .any(|part| matches!(part, Expr::Nth(_) | Expr::Beside(..))) =>
                {
                    parts.extend(inner)
                }
                part => parts.push(part),
            }
            if !self.eat("&&") && !self.at_operand() {
                return Ok(joined(parts, Expr::And));
            }
        }
    }

    fn negation(&mut self) -> Result<Expr> {
        if !self.eat("!") {
            return self.atom();
        }
        Ok(Expr::Not(Box::new(self.nested(Self::negation)?)))
    }

    /// The selector after a `(`, up to its `)`.
    fn group(&mut self) -> Result<Expr> {
        let length =
            group_length(self.rest()).ok_or_else(|| self.error_at(self.at - 1, "unclosed `(`"))?;
        let inner = Parser {
            source: self.source,
            at: self.at,
            end: self.at + length,
            depth: self.deeper()?,
        }
        .selector()?;
        self.at += length + 1;
        Ok(inner)
    }

    fn atom(&mut self) -> Result<Expr> {
        if !self.at_operand() {
            return Err(self.error_at(self.at, "expected a term"));
        } else if self.eat("(") {
            return self.group();
        } else if let Some((key, mark)) = key_at(self.rest()) {
            self.at += key.len() + 1;
            return self.keyed(key, mark);
        } else if self.rest().starts_with('"') {
            return Ok(Expr::Term(Term::Text(self.value(false)?)));
        } else if let Some(piped) = self.piped()? {
            return Ok(piped);
        }
        let text = self.value(false)?;
        Ok(if text == ".." { Expr::Parent } else { keyless(&text) })
    }

    /// `button|Save` or `button|name:Save`, if that comes next.
    fn piped(&mut self) -> Result<Option<Expr>> {
        let split = self.rest().split_once('|').filter(|(role, name)| {
            !name.starts_with(['|', ' '])
                && role.bytes().all(|byte| byte.is_ascii_alphabetic())
                && Role::parse(role).is_some()
        });
        let Some((spelling, _)) = split else { return Ok(None) };
        let role = terms::role_term(spelling).map_err(|why| self.error_at(self.at, why))?;
        self.at += spelling.len() + 1;
        let name = if key_at(self.rest()).is_some() {
            self.nested(Self::atom)?
        } else {
            Expr::Term(Term::Text(self.value(false)?))
        };
        Ok(Some(Expr::And(vec![role, name])))
    }

    /// What follows a key and its `:` or `=`.
    fn keyed(&mut self, key: &str, mark: char) -> Result<Expr> {
        self.skip_space();
        let start = self.at;
        let side = match key {
            "rightof" => Some(Side::RightOf),
            "leftof" => Some(Side::LeftOf),
            "above" => Some(Side::Above),
            "below" => Some(Side::Below),
            "near" => Some(Side::Near),
            _ => None,
        };
        if let Some(side) = side {
            return Ok(Expr::Beside(side, Box::new(self.nested(Self::atom)?)));
        }
        if key == "has" {
            return Ok(Expr::Has(Box::new(self.nested(Self::atom)?)));
        }
        let built = match key {
            _ if mark == '=' => Ok(Expr::Term(Term::Exact(self.value(false)?))),
            "role" if let Some(piped) = self.piped()? => Ok(piped),
            "name" | "text" if let Some((source, ignore_case)) = self.slashed() => {
                terms::pattern(source, ignore_case)
            }
            "attr"
                if let Some((name, _)) = self
                    .rest()
                    .split_once("=\"")
                    .filter(|(name, _)| !name.is_empty() && !name.contains([' ', '='])) =>
            {
                self.at += name.len() + 1;
                Ok(Expr::Term(Term::Attribute(name.into(), Some(self.quoted()?))))
            }
            _ => terms::term(key, self.value(key == "css")?),
        };
        built.map_err(|why| self.error_at(start, why))
    }

    /// `/pattern/` or `/pattern/i`, if that comes next. A path such as `/usr/bin` is text.
    fn slashed(&mut self) -> Option<(&'a str, bool)> {
        let body = self.rest().strip_prefix('/')?;
        let mut escaped = false;
        let length = body.find(|c| {
            let closes = c == '/' && !escaped;
            escaped = c == '\\' && !escaped;
            closes
        })?;
        let flagged = body[length + 1..].strip_prefix('i');
        let after = flagged.unwrap_or(&body[length + 1..]);
        let ends_value =
            after.chars().next().is_none_or(|next| next.is_whitespace() || next == ')');
        if length == 0 || !ends_value {
            return None;
        }
        self.at = self.end - after.len();
        Some((&body[..length], flagged.is_some()))
    }

    /// A quoted or unquoted value. With `css`, its brackets and strings follow the rules of CSS.
    fn value(&mut self, css: bool) -> Result<String> {
        let (start, rest) = (self.at, self.rest());
        let length = value_length(rest, css);
        // An apostrophe opens a quote only if it can close one: `name:'Tis` is text.
        let value = if rest.starts_with('"') || rest.starts_with('\'') && rest[1..].contains('\'') {
            self.quoted()?
        } else {
            self.at += length;
            rest[..length].trim().into()
        };
        self.nonempty(start, value)
    }

    fn quoted(&mut self) -> Result<String> {
        let mut chars = self.rest().chars();
        let (quote, mut value) = (chars.next(), String::new());
        while let Some(c) = chars.next() {
            if Some(c) == quote {
                self.at = self.end - chars.as_str().len();
                return Ok(value);
            }
            if c != '\\' {
                value.push(c);
                continue;
            }
            value.push(match chars.next() {
                Some('n') => '\n',
                Some('t') => '\t',
                escaped => escaped.unwrap_or(c),
            });
        }
        Err(self.error_at(self.at, "unclosed quote"))
    }
}
