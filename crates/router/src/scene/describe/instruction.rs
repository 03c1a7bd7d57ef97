//! Reads an instruction's grammar: what it says of the target itself, of its kind, of its place and
//! of its surroundings.

use waypost_core::Role;
use waypost_core::selector::Side;
use waypost_core::text::fold;

use super::words::{Class, Term, terms};

/// The most characters of an instruction that are read.
const LONGEST: usize = 400;
const ORDINALS: [&str; 10] =
    ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];
const COLOURS: &str = "red orange brown yellow green cyan blue purple pink black white grey gray";
/// After one of these, what the words before it name must really be around the target.
const CONTAINERS: &str = "row line dialog form card column tab list";
/// How people name a kind of control. Longer names come first.
const KINDS: &[(&str, Kind)] = &[
    ("radio button", Kind::Of(Role::Radio)),
    ("check box", Kind::Of(Role::Checkbox)),
    ("drop down", Kind::Of(Role::Combobox)),
    ("combo box", Kind::Of(Role::Combobox)),
    ("menu item", Kind::Of(Role::MenuItem)),
    ("text area", Kind::Field),
    ("radio", Kind::Of(Role::Radio)),
    ("checkbox", Kind::Of(Role::Checkbox)),
    ("dropdown", Kind::Of(Role::Combobox)),
    ("selector", Kind::Of(Role::Combobox)),
    ("slider", Kind::Of(Role::Slider)),
    ("button", Kind::Of(Role::Button)),
    ("btn", Kind::Of(Role::Button)),
    ("link", Kind::Of(Role::Link)),
    ("tab", Kind::Of(Role::Tab)),
    ("menu", Kind::Of(Role::MenuItem)),
    ("heading", Kind::Of(Role::Heading)),
    ("icon", Kind::Icon),
    ("field", Kind::Field),
    ("box", Kind::Field),
    ("textbox", Kind::Field),
    ("searchbox", Kind::Field),
];
const RELATIONS: &[(&str, Side)] = &[
    ("right of", Side::RightOf),
    ("left of", Side::LeftOf),
    ("next to", Side::Near),
    ("beside", Side::Near),
    ("near", Side::Near),
    ("below", Side::Below),
    ("under", Side::Below),
    ("beneath", Side::Below),
    ("above", Side::Above),
];

/// The kind of control that is asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Of(Role),
    Field,
    Icon,
}

/// What a word of the instruction is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Part {
    /// The target itself.
    Head,
    /// What it is in, or on. `true` says that this must be found there.
    Surroundings(bool),
    /// What the action is for, or another action.
    Aside,
    /// Where it is not.
    Excluded,
    /// What it is beside.
    Anchor,
}

#[derive(Clone, Debug)]
pub(super) struct Word {
    pub(super) term: Term,
    pub(super) part: Part,
    /// The number of the quotation that it is in.
    pub(super) quotation: Option<usize>,
    /// It names a kind, a place or an ordinal, unless it is a part of the target's name.
    pub(super) is_grammar: bool,
    /// It has a capital in the middle of a sentence, so it names one particular thing.
    pub(super) is_proper: bool,
}

/// An instruction in plain words, taken apart.
#[derive(Debug, Default)]
pub(crate) struct Instruction {
    pub(super) words: Vec<Word>,
    pub(super) kind: Option<Kind>,
    /// From 0, or -1 for the last; with the position of its word.
    pub(super) ordinal: Option<(i32, usize)>,
    /// Shares of the window's width and height, with the positions of their words.
    pub(super) across: Option<(f32, usize)>,
    pub(super) down: Option<(f32, usize)>,
    pub(super) relation: Option<Side>,
    pub(crate) colour: Option<String>,
}

/// The pieces of `text`, with whether each is quoted. A quotation may lack its end.
fn quotations(text: &str) -> Vec<(&str, bool)> {
    let (mut pieces, mut start, mut open) = (Vec::new(), 0, None);
    for (at, mark) in text.char_indices() {
        let end = at + mark.len_utf8();
        let is_single = "'‘’".contains(mark);
        // An apostrophe stands between letters, or ends a word while no quotation is open.
        let outer =
            if open.is_some() { text[end..].chars().next() } else { text[..at].chars().last() };
        let is_mark =
            "\"“”`".contains(mark) || is_single && !outer.is_some_and(char::is_alphanumeric);
        if is_mark && open.is_none_or(|single| single == is_single) {
            pieces.push((&text[start..at], open.is_some()));
            (start, open) = (end, if open.is_some() { None } else { Some(is_single) });
        }
    }
    pieces.push((&text[start..], open.is_some()));
    pieces
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

pub(super) fn is_container(word: &str) -> bool {
    is_among(CONTAINERS, word)
}

/// The entry of `table` that the words at the start spell, with their number.
fn phrase<T: Copy>(words: &[Word], table: &[(&str, T)]) -> Option<(T, usize)> {
    table.iter().find_map(|&(name, value)| {
        let parts = name.split(' ');
        let mut pairs = parts.clone().zip(words);
        let count = parts.count();
        let is_it = pairs.all(|(part, word)| word.quotation.is_none() && word.term.text == part);
        (is_it && words.len() >= count).then_some((value, count))
    })
}

/// The words of each clause that a comma ends. What is to be typed is left out.
fn clauses(text: &str) -> Vec<Vec<Word>> {
    let mut clauses: Vec<Vec<Word>> = vec![Vec::new()];
    for (number, (piece, is_quoted)) in quotations(text).into_iter().enumerate() {
        let so_far = clauses.last().map(|it| it.iter().rfind(|it| it.term.class != Class::Filler));
        let follows_typing = so_far.flatten().is_some_and(|it| {
            it.term.class == Class::Typing || is_among("number text word keyword", &it.term.text)
        });
        if is_quoted
            && follows_typing
            && clauses.concat().iter().any(|it| it.term.class == Class::Typing)
        {
            continue;
        }
        let parts: Vec<_> = if is_quoted { vec![piece] } else { piece.split([',', ';']).collect() };
        for (at, part) in parts.into_iter().enumerate() {
            clauses.extend((at > 0).then(Vec::new));
            let quotation = is_quoted.then_some(number);
            let word = |term| Word { quotation, ..Word::of(term) };
            clauses
                .last_mut()
                .into_iter()
                .for_each(|it| it.extend(terms(part).into_iter().map(word)));
        }
    }
    clauses
}

impl Word {
    fn of(term: Term) -> Self {
        Self { term, part: Part::Head, quotation: None, is_grammar: false, is_proper: false }
    }

    fn says_something(&self) -> bool {
        self.quotation.is_some() || self.term.weight() > 0.5
    }
}

impl Instruction {
    pub(crate) fn parse(text: &str) -> Self {
        let text: String = text.chars().take(LONGEST).collect();
        let mut instruction = Self::default();
        for clause in clauses(&text) {
            instruction.add_clause(clause);
        }
        let written =
            text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).skip(1);
        let proper: Vec<_> =
            written.filter(|it| it.starts_with(char::is_uppercase)).map(fold).collect();
        instruction.words.iter_mut().for_each(|it| it.is_proper = proper.contains(&it.term.text));
        instruction.find_head();
        instruction.read_grammar();
        instruction
    }

    /// A label, with no grammar read into it.
    pub(crate) fn of_label(text: &str) -> Self {
        let text: String = text.chars().take(LONGEST).collect();
        Self { words: terms(&text).into_iter().map(Word::of).collect(), ..Self::default() }
    }

    fn has_head(&self) -> bool {
        self.words.iter().any(|it| it.part == Part::Head && it.says_something())
    }

    fn add_clause(&mut self, clause: Vec<Word>) {
        let mut part = if self.has_head() { Part::Aside } else { Part::Head };
        let mut skipped = 0;
        for (at, word) in clause.iter().enumerate() {
            let next = |steps| clause.get(at + steps).map_or("", |it: &Word| it.term.text.as_str());
            let is_last = at + 1 == clause.len();
            let of_window =
                is_among("page screen window", next(3)) || is_among("page screen window", next(2));
            let relation = phrase(&clause[at..], RELATIONS)
                .filter(|it| at + it.1 < clause.len() && !of_window);
            if skipped > 0 || word.quotation.is_some() || is_last {
                skipped -= usize::from(skipped > 0);
            } else if let Some((side, count)) = relation.filter(|_| self.has_head()) {
                (self.relation, part, skipped) = (Some(side), Part::Anchor, count - 1);
            } else if is_among("not except excluding outside", next(0)) && self.has_head() {
                part = Part::Excluded;
            } else if word.term.class == Class::Link
                && !matches!(part, Part::Excluded | Part::Anchor)
            {
                let rest = clause[at + 1..].iter().take_while(|it| it.term.class != Class::Link);
                let mut rest = rest.take_while(|it| it.term.class != Class::Clause);
                let is_named =
                    |it: &Word| it.quotation.is_some() || is_among(CONTAINERS, &it.term.text);
                let is_required = next(0) == "for" || rest.any(is_named);
                part = if part == Part::Aside { part } else { Part::Surroundings(is_required) };
            } else if word.term.class == Class::Clause {
                part = if self.has_head() { Part::Aside } else { Part::Head };
            }
            let is_relation = part == Part::Anchor && (relation.is_some() || skipped > 0);
            self.words.push(Word { part, is_grammar: is_relation, ..word.clone() });
        }
    }

    /// Moves the head to where the target is named, if that is not at the start: the field that a
    /// text is typed in, or a quoted label in a later clause.
    fn find_head(&mut self) {
        let is_typing =
            self.words.iter().any(|it| it.part == Part::Head && it.term.class == Class::Typing);
        let kind_at = |at: usize| phrase(&self.words[at..], KINDS).map(|it| it.0);
        let is_bar = |at: usize| self.words[at].term.text.ends_with("bar");
        let mut places = (0..self.words.len()).filter(|&at| self.words[at].part != Part::Head);
        let has_kind = (0..self.words.len())
            .any(|at| self.words[at].part == Part::Head && kind_at(at).is_some());
        let named = if is_typing {
            places.rfind(|&at| kind_at(at) == Some(Kind::Field) || is_bar(at))
        } else if !self.has_head() {
            places.find(|&at| self.words[at].says_something())
        } else if self.words.iter().all(|it| it.part != Part::Head || it.quotation.is_none())
            && !has_kind
        {
            places.find(|&at| {
                self.words[at].part == Part::Aside
                    && (self.words[at].quotation.is_some() || kind_at(at).is_some())
            })
        } else {
            None
        };
        self.kind = is_typing.then_some(Kind::Field);
        let Some(named) =
            named.filter(|&at| !matches!(self.words[at].part, Part::Excluded | Part::Anchor))
        else {
            return;
        };
        let is_break = |it: &Word| {
            it.quotation.is_none()
                && matches!(it.term.class, Class::Link | Class::Clause | Class::Typing)
        };
        let start = self.words[..named].iter().rposition(is_break).unwrap_or_default();
        let end =
            self.words[named..].iter().position(is_break).map_or(self.words.len(), |it| named + it);
        for (at, word) in self.words.iter_mut().enumerate() {
            if (start..end).contains(&at) {
                word.part = Part::Head;
            } else if word.part == Part::Head {
                word.part = Part::Aside;
            }
        }
    }

    fn read_grammar(&mut self) {
        let mut at = 0;
        while let Some(word) = self.words.get(at) {
            let (text, is_head) = (word.term.text.clone(), word.part == Part::Head);
            let is_plain = word.quotation.is_none() && !word.is_grammar;
            let is_about_it = is_plain && matches!(word.part, Part::Head | Part::Surroundings(_));
            let number = text
                .strip_suffix("st")
                .or(text.strip_suffix("nd"))
                .or(text.strip_suffix("rd"))
                .or(text.strip_suffix("th"));
            let ordinal = ORDINALS.iter().position(|it| *it == text).map(|it| it as i32);
            let ordinal = ordinal.or(number.and_then(|it| it.parse::<i32>().ok()?.checked_sub(1)));
            let mut count = 1;
            if let Some((kind, length)) = phrase(&self.words[at..], KINDS) {
                // In `drop-down menu` the first word tells the kind.
                let follows_one =
                    self.words[..at].last().is_some_and(|it| it.is_grammar) && self.kind.is_some();
                self.kind = if is_head && !follows_one { Some(kind) } else { self.kind };
                count = length;
            } else if let Some(nth) =
                ordinal.or((text == "last").then_some(-1)).filter(|_| is_about_it)
            {
                self.ordinal = Some((nth, at));
            } else if is_about_it && is_among("top upper topmost bottom lower bottommost", &text) {
                self.down = Some((f32::from(text.starts_with(['b', 'l'])), at));
            } else if is_about_it && is_among("left leftmost right rightmost", &text) {
                self.across = Some((f32::from(text.starts_with('r')), at));
            } else if is_head && is_among("bar input", &text) {
                self.kind = self.kind.or((text == "input"
                    || self.words[..at].last().is_some_and(|it| it.term.text == "search"))
                .then_some(Kind::Field));
            } else {
                if is_plain && is_head && is_among(COLOURS, &text) {
                    self.colour = Some(text);
                }
                at += 1;
                continue;
            }
            self.words[at..at + count].iter_mut().for_each(|it| it.is_grammar = true);
            at += count;
        }
    }

    /// Whether it picks out a target by its kind, colour or place, so that no name is needed.
    pub(super) fn asks_by_grammar(&self) -> bool {
        let is_placed = self.across.is_some() || self.down.is_some() || self.relation.is_some();
        self.kind.is_some() || self.colour.is_some() || self.ordinal.is_some() || is_placed
    }

    /// What it says of the target itself, as a phrase.
    pub(crate) fn gist(&self) -> String {
        let is_kept = |it: &&Word| {
            matches!(it.part, Part::Head | Part::Aside)
                && !it.is_grammar
                && it.term.class != Class::Filler
        };
        self.words
            .iter()
            .filter(is_kept)
            .map(|it| it.term.text.as_str())
            .collect::<Vec<_>>()
            .join(" ")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn said(instruction: &Instruction, part: Part) -> String {
        let words = instruction.words.iter();
        let words = words.filter(|it| it.part == part && it.says_something() && !it.is_grammar);
        words.map(|it| it.term.text.as_str()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_target_is_told_from_what_is_typed_and_from_its_surroundings() {
        let typing = Instruction::parse("In the 'Rename' dialog, enter 'Bob's' in the title box");
        assert_eq!((said(&typing, Part::Head), typing.kind), ("title".into(), Some(Kind::Field)));
        assert_eq!(said(&typing, Part::Surroundings(true)), "rename dialog");
        let placed = Instruction::parse("the 2nd red Delete button below Total, not in the footer");
        assert_eq!(
            (said(&placed, Part::Head), placed.ordinal),
            ("red delete".into(), Some((1, 1)))
        );
        assert_eq!(
            (said(&placed, Part::Anchor), placed.relation),
            ("total".into(), Some(Side::Below))
        );
        assert_eq!(said(&placed, Part::Excluded), "not footer");
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn positions_are_those_of_words(
            text in "(enter |in |the |left of |first |top |box |drop down|not |to |[\"'’,]|\\PC){0,14}",
        ) {
            let it = Instruction::parse(&text);
            let places = [it.ordinal.map(|it| it.1), it.across.map(|it| it.1), it.down.map(|it| it.1)];
            prop_assert!(places.into_iter().flatten().all(|at| it.words[at].is_grammar));
        }
    }
}
