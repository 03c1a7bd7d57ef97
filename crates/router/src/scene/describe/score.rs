//! How well one element fits an instruction.
//!
//! Two shares make the score: how much of the element's name the instruction says, and how much of
//! the instruction the element explains, by its name, icon, colour or surroundings.

use waypost_core::{Element, Role, States};
use waypost_vision::icons;

use super::instruction::{Instruction, Kind, Part, Word, is_container};
use super::words::{Class, Term, terms};

/// A longer name is prose, and is compared by its start.
const LONGEST_NAME: usize = 160;
/// The score of an element of the right kind, when the instruction says no more.
const KIND_ALONE: f32 = 0.8;
/// The same when the instruction says more, and the element has none of that.
const KIND_ONLY_IN_PART: f32 = 0.12;
/// What a word counts for when it is found around the element, and not in its name.
const BY_SURROUNDINGS: f32 = 0.85;

/// How well an element fits.
#[derive(Clone, Debug, Default)]
pub(super) struct Fit {
    pub(super) score: f32,
    /// Something speaks against it, so that it may be offered and never be taken.
    pub(super) is_doubted: bool,
    /// For each of the instruction's words, whether the name has it.
    pub(super) in_name: Vec<bool>,
    /// The positions of the words that say something of the target, and that it does not explain.
    pub(super) unexplained: Vec<usize>,
}

/// What is known of an element beyond its own fields.
pub(super) struct Evidence<'a> {
    /// The terms of what it lies in, or beside. This is asked only of an element that may fit.
    pub(super) surroundings: &'a dyn Fn() -> Vec<Term>,
    pub(super) has_colour: bool,
    /// The cosine of its name and the instruction, where a model of meaning is installed.
    pub(super) cosine: Option<f32>,
}

/// The texts that it may go by, each with how far it counts.
fn names(element: &Element) -> Vec<(&str, f32)> {
    let mut names = vec![(element.name.as_str(), 1.0)];
    let attributes =
        [(Element::CAPTION, 1.0), ("placeholder", 0.95), ("description", 0.9), ("title", 0.9)];
    names.extend(
        attributes.iter().filter_map(|&(key, share)| Some((element.attribute(key)?, share))),
    );
    let is_shown = element.role.takes_value() && !element.is(States::PASSWORD | States::MULTILINE);
    names.extend(element.value.as_deref().filter(|_| is_shown).map(|value| (value, 0.85)));
    let is_address = |it: &&str| it.starts_with("http") || it.starts_with("www.");
    names.extend(element.value.as_deref().filter(is_address).map(|_| ("address bar", 0.9)));
    let concept = element.attribute(icons::ATTRIBUTE).unwrap_or_default();
    names.extend(
        icons::words_for(concept).map(|(word, is_loose)| (word, if is_loose { 0.8 } else { 0.92 })),
    );
    names.retain(|(name, _)| !name.is_empty());
    names
}

/// What the element's role does to its score.
fn agreement(kind: Option<Kind>, element: &Element) -> f32 {
    let (role, is_painted) = (element.role, element.source.reads_pixels());
    let is_icon = element.name.chars().count() < 2 || role == Role::Image;
    let is_command = |role| {
        matches!(role, Role::Button | Role::Link | Role::MenuItem | Role::Tab | Role::ListItem)
    };
    let is_text = !(element.is_actionable() || is_painted && is_icon);
    match kind {
        None if is_text && !is_painted => 0.8,
        None => {
            if is_text {
                0.93
            } else {
                1.0
            }
        }
        Some(Kind::Of(wanted)) if wanted == role => 1.05,
        Some(Kind::Field)
            if role.takes_value() && role != Role::Slider || element.is(States::EDITABLE) =>
        {
            1.05
        }
        Some(Kind::Field) => {
            if element.is_toggle() {
                0.8
            } else {
                0.55
            }
        }
        Some(Kind::Icon) if is_icon => 1.05,
        // Pixels do not tell a link or a flat button from a text.
        Some(Kind::Of(wanted)) if is_painted && !element.is_recognised() && is_command(wanted) => {
            0.88
        }
        Some(Kind::Icon) if !is_text || is_painted => 0.88,
        Some(Kind::Of(wanted)) if is_command(role) && is_command(wanted) => 0.86,
        Some(Kind::Of(Role::Combobox)) if is_command(role) => 0.8,
        Some(Kind::Of(Role::MenuItem)) if role == Role::Combobox => 0.86,
        // The recogniser may be wrong about a role.
        Some(Kind::Of(_)) if is_painted => 0.75,
        Some(_) => 0.6,
    }
}

/// For each of `terms`, how alike the most alike of `others` is.
fn matches(terms: &[&Term], others: &[&Term]) -> Vec<f32> {
    // A word that is there itself does not also stand for its synonyms.
    let is_taken: Vec<_> =
        others.iter().map(|it| terms.iter().any(|term| term.text == it.text)).collect();
    let best = |term: &&Term| {
        let each = others.iter().zip(&is_taken).map(|(other, is_taken)| {
            let likeness = term.likeness(other);
            if *is_taken && likeness < 0.9 { likeness / 2.0 } else { likeness }
        });
        each.fold(0.0, f32::max)
    };
    let mut best: Vec<f32> = terms.iter().map(best).collect();
    for (at, term) in terms.iter().enumerate() {
        if others.windows(2).any(|pair| pair[0].joins(pair[1], term)) {
            best[at] = best[at].max(0.95);
        } else if terms.get(at + 1).is_some_and(|next| others.iter().any(|it| term.joins(next, it)))
        {
            best[at..at + 2].fill(0.95);
        }
    }
    best
}

/// How much a word counts in what the element must explain.
fn weight(word: &Word) -> f32 {
    let own = match word.quotation {
        Some(_) => 1.5 * word.term.weight().max(0.5),
        None if word.is_grammar => 0.0,
        None => word.term.weight(),
    };
    match word.part {
        Part::Head => own,
        Part::Surroundings(true) => own * 0.6,
        Part::Surroundings(false) => own * 0.35,
        Part::Aside => own * 0.15,
        Part::Excluded | Part::Anchor => 0.0,
    }
}

/// Whether the name says the opposite of the instruction, in a term that the other lacks.
fn is_opposite(said: &[&Word], in_name: &[f32], name: &[&Term], in_said: &[f32]) -> bool {
    let is_about_it = |word: &Word| {
        word.part == Part::Head
            || word.term.class == Class::Link && word.term.text == "on" && !word.is_grammar
    };
    let unnamed =
        said.iter().zip(in_name).filter(|(word, alike)| **alike < 0.9 && is_about_it(word));
    let mut unsaid = name.iter().zip(in_said).filter(|(_, alike)| **alike < 0.9);
    let is_negated = said.iter().any(|it| it.part == Part::Head && it.term.is_negation());
    // A single `no` is a name, and no negation.
    is_negated != name.iter().any(|it| it.is_negation())
        || unsaid.any(|(term, _)| {
            unnamed.clone().any(|(word, _)| word.term.opposes(term) && !word.is_grammar)
        })
}

/// Whether a word that the element does not explain forbids taking it.
fn is_essential(word: &Word, instruction: &Instruction, name: &[&Term], is_bare: bool) -> bool {
    let (term, has_command) = (&word.term, name.iter().any(|it| it.class == Class::Command));
    let is_quoted =
        instruction.words.iter().any(|it| it.part == Part::Head && it.quotation.is_some());
    let is_particular = word.is_proper && !is_quoted || term.is_number();
    match word.part {
        Part::Head => {
            is_particular
                || word.quotation.is_some()
                || term.class == Class::Command
                || has_command && name.len() > 1
                || instruction.colour.as_ref() == Some(&term.text)
        }
        Part::Surroundings(is_required) => {
            !is_container(&term.text) && (is_required || is_particular || has_command || is_bare)
        }
        _ => false,
    }
}

/// `is_of_kind` says that the element is of the kind that is asked for, or that none is.
fn fit_of_name(
    instruction: &Instruction,
    name: &[Term],
    evidence: &Evidence,
    is_of_kind: bool,
) -> Option<Fit> {
    let said: Vec<&Word> = instruction.words.iter().collect();
    let is_own = |word: &&&Word| !matches!(word.part, Part::Excluded | Part::Anchor);
    let all_terms: Vec<&Term> = said.iter().map(|word| &word.term).collect();
    let own_terms: Vec<&Term> = said.iter().filter(is_own).map(|word| &word.term).collect();
    let name: Vec<&Term> = name.iter().collect();
    let (in_name, in_said) = (matches(&all_terms, &name), matches(&name, &own_terms));
    let heads = || said.iter().zip(&in_name).filter(|(word, _)| word.part == Part::Head);
    let is_colour =
        |word: &Word| evidence.has_colour && instruction.colour.as_ref() == Some(&word.term.text);
    let is_bare = heads().all(|(word, _)| weight(word) < 0.5 || is_colour(word));
    let meaning = evidence.cosine.map_or(0.0, |cosine| ((cosine - 0.25) / 0.6).clamp(0.0, 1.0));
    let is_touched = said
        .iter()
        .zip(&in_name)
        .any(|(word, alike)| *alike > 0.0 && (is_bare || word.term.weight() > 0.1));
    let by_kind = is_of_kind && instruction.asks_by_grammar();
    if !(is_touched || by_kind || meaning > 0.0)
        || !is_bare && is_opposite(&said, &in_name, &name, &in_said)
    {
        return None;
    }
    // A count or a shortcut beside a name says little.
    let name_weight =
        |term: &Term| if term.is_number() || term.text.len() == 1 { 0.3 } else { term.weight() };
    let covered: f32 =
        name.iter().zip(&in_said).map(|(term, alike)| name_weight(term) * alike).sum();
    let name_share = covered / name.iter().map(|term| name_weight(term)).sum::<f32>().max(0.01);

    let around = (evidence.surroundings)();
    let in_around = matches(&all_terms, &around.iter().collect::<Vec<_>>());
    let (mut explained, mut total, mut is_doubted, mut unexplained) = (0.0, 0.0, false, Vec::new());
    let has_command = name.iter().any(|term| term.class == Class::Command);
    for (at, word) in said.iter().enumerate() {
        let nearby = if word.part == Part::Head { BY_SURROUNDINGS * 0.8 } else { 1.0 };
        let found = if is_colour(word) { 1.0 } else { in_name[at].max(in_around[at] * nearby) };
        // A word of grammar that is in the name is no grammar.
        let counted = if word.is_grammar && word.part == Part::Head && in_name[at] > 0.9 {
            1.0
        } else {
            weight(word)
        };
        (explained, total) = (explained + counted * found, total + counted);
        let is_content = word.term.weight() > 0.5 && !word.is_grammar;
        // A quoted label and a command must be in the name itself.
        let is_own = word.part == Part::Head
            && (word.quotation.is_some() || word.term.class == Class::Command);
        if word.part == Part::Excluded && is_content && found > 0.9 && !word.term.is_negation() {
            return None;
        } else if is_content && (found == 0.0 || is_own && in_name[at] == 0.0) {
            is_doubted |= is_essential(word, instruction, &name, is_bare);
            unexplained
                .extend(matches!(word.part, Part::Head | Part::Surroundings(_)).then_some(at));
        }
    }
    // "Delete account" is no way to reach the account, nor "Delete all" to delete one.
    let mut unsaid = name.iter().zip(&in_said).filter(|(_, alike)| **alike == 0.0).map(|it| it.0);
    is_doubted |=
        !is_bare && unsaid.any(|it| it.class == Class::Command || has_command && it.text == "all");
    let said_share = if total > 0.0 { explained / total } else { 0.0 };
    let by_words = name_share.powf(0.45) * said_share.powf(0.65);
    let by_meaning = (0.5 * by_words + 0.7 * meaning).min(0.9);
    let score = match (by_kind, is_bare) {
        (true, true) => by_words.max(KIND_ALONE + 0.2 * said_share),
        (true, false) => by_words.max(by_meaning).max(KIND_ONLY_IN_PART),
        (false, _) => by_words.max(by_meaning),
    };
    let in_name = in_name.iter().map(|it| *it > 0.9).collect();
    Some(Fit { score, is_doubted, in_name, unexplained })
}

/// How well `element` fits; `None` if not at all, or if it is the opposite of what is asked.
pub(super) fn fit(
    instruction: &Instruction,
    element: &Element,
    evidence: &Evidence,
) -> Option<Fit> {
    let (mut names, agreement) = (names(element), agreement(instruction.kind, element));
    let is_of_kind = instruction.kind.is_none() || agreement > 1.0;
    names.extend(names.is_empty().then_some(("", 1.0)));
    let scored = names.into_iter().enumerate().map(|(at, (name, share))| {
        let name: String = name.chars().take(LONGEST_NAME).collect();
        let evidence = Evidence { cosine: evidence.cosine.filter(|_| at == 0), ..*evidence };
        let fit = fit_of_name(instruction, &terms(&name), &evidence, is_of_kind)?;
        Some(Fit { score: fit.score * share * agreement, ..fit })
    });
    scored.flatten().max_by(|a, b| a.score.total_cmp(&b.score))
}
