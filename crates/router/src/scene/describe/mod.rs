//! `describe:` with no cloud: ranks a scene's elements by an instruction in plain words.
//!
//! `instruction` reads the grammar, `score` says how well each element fits, and `position` chooses
//! among the best. Only a clear winner may be acted on.

mod instruction;
mod position;
mod score;
mod surroundings;
mod words;

use std::collections::{HashMap, HashSet};

use waypost_core::matcher::Layer;
use waypost_core::{Element, Rect, Role, States};

use super::Scene;
pub(crate) use instruction::Instruction;
use instruction::Part;
use score::{Evidence, Fit};
use surroundings::Surroundings;

/// The least score of a winner, and its least lead over the next.
const CLEAR: f32 = 0.57;
const LEAD: f32 = 0.09;
/// What another element of the first score explains counts against a leader below the second.
const CONTESTING: f32 = 0.3;
const UNCONTESTED: f32 = 0.85;
/// Below this an element is not even offered.
const PLAUSIBLE: f32 = 0.1;
/// From this on, the best element makes a close call, and not a miss.
const CLOSE: f32 = 0.4;

/// What pixels and models add to the elements' own words, by the elements' indices.
#[derive(Default)]
pub(crate) struct Clues {
    /// These have the instruction's colour.
    pub(crate) coloured: HashSet<usize>,
    pub(crate) cosines: HashMap<usize, f32>,
}

/// The elements that fit an instruction, by their indices.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ranking {
    /// The plausible ones with their scores, best first.
    pub(crate) ranked: Vec<(usize, f32)>,
    /// Those that fit well and equally. One alone is the winner.
    pub(crate) leaders: Vec<usize>,
}

impl Ranking {
    /// Whether something may be meant, though nothing has won.
    pub(crate) fn is_close_call(&self) -> bool {
        self.leaders.len() != 1 && self.ranked.first().is_some_and(|best| best.1 >= CLOSE)
    }
}

impl Scene {
    /// Whether the element is a thing of its own: no wrapper, and no label of a control.
    pub(crate) fn can_be_described(&self, index: usize) -> bool {
        let element = &self.elements[index];
        let is_wrapper = element.role.is_generic()
            && !element.is(States::CLICKABLE)
            && !element.source.reads_pixels()
            || matches!(
                element.role,
                Role::Toolbar | Role::MenuBar | Role::TabList | Role::ScrollBar | Role::Separator
            );
        let names_it =
            |above: &Element| above.is_actionable() && above.name.contains(&element.name);
        let is_label = element.attribute(Element::LABELS).is_some()
            || !element.is_actionable()
                && !element.name.is_empty()
                && self.ancestors(index).take(3).any(names_it);
        !(element.is(States::HIDDEN)
            || is_wrapper
            || is_label
            || self.layer(index) == Layer::Outranked)
    }

    fn fits(&self, instruction: &Instruction, pool: &[usize], clues: &Clues) -> Vec<(usize, Fit)> {
        let surroundings = Surroundings::new(self);
        let fit = |&index: &usize| {
            let evidence = Evidence {
                surroundings: &|| surroundings.of(index),
                has_colour: clues.coloured.contains(&index),
                cosine: clues.cosines.get(&index).copied(),
            };
            let fit = score::fit(instruction, &self.elements[index], &evidence)?;
            let reach = match self.layer(index) {
                Layer::Front | Layer::Offscreen => 1.0,
                _ => 0.75,
            };
            Some((index, Fit { score: fit.score * reach, ..fit }))
                .filter(|it| it.1.score >= PLAUSIBLE)
        };
        let mut fits: Vec<_> = pool.iter().filter_map(fit).collect();
        fits.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
        fits
    }

    /// The place of the one element that the instruction's anchor names.
    fn anchor(&self, instruction: &Instruction) -> Option<Rect> {
        let words = instruction.words.iter().filter(|it| it.part == Part::Anchor && !it.is_grammar);
        let name: Vec<_> = words.map(|it| it.term.text.as_str()).collect();
        let pool: Vec<_> =
            (0..self.elements.len()).filter(|&at| self.can_be_described(at)).collect();
        let ranking = self.rank(&Instruction::of_label(&name.join(" ")), &pool, &Clues::default());
        let [anchor] = ranking.leaders[..] else { return None };
        Some(self.elements[anchor].bounds)
    }

    /// Keeps the leaders that are where the instruction says. `best` tells which words are a name's.
    fn keep_by_position(
        &self,
        instruction: &Instruction,
        best: &Fit,
        leaders: &mut Vec<(usize, Rect)>,
    ) {
        let is_grammar = |at: usize| !best.in_name.get(at).copied().unwrap_or_default();
        if let Some(side) = instruction.relation {
            match self.anchor(instruction) {
                Some(anchor) => position::keep_beside(leaders, side, anchor),
                None => leaders.clear(),
            }
        }
        let side = |side: Option<(f32, usize)>| side.filter(|it| is_grammar(it.1)).map(|it| it.0);
        let sides = (side(instruction.across), side(instruction.down));
        if let Some(first) = leaders.first().filter(|_| sides != (None, None)) {
            let window = self.window(self.elements[first.0].window).bounds;
            position::keep_by_place(leaders, sides, window);
        }
        if let Some((nth, _)) = instruction.ordinal.filter(|it| is_grammar(it.1)) {
            position::keep_nth(leaders, nth);
        }
    }

    /// Ranks the elements at the indices in `pool`.
    pub(crate) fn rank(&self, instruction: &Instruction, pool: &[usize], clues: &Clues) -> Ranking {
        let fits = self.fits(instruction, pool, clues);
        let mut ranked: Vec<_> = fits.iter().map(|(index, fit)| (*index, fit.score)).collect();
        let Some((_, best)) = fits.first() else { return Ranking::default() };
        let rivals = fits.iter().take_while(|(_, fit)| best.score - fit.score < LEAD);
        let mut leaders: Vec<_> =
            rivals.clone().map(|it| (it.0, self.elements[it.0].bounds)).collect();
        self.keep_by_position(instruction, best, &mut leaders);
        let mut leaders: Vec<_> = leaders.into_iter().map(|it| it.0).collect();
        ranked.sort_by_key(|(index, _)| !leaders.contains(index));
        // A word that the leader leaves over may be just what another element is called.
        let is_contested = |fit: &Fit| {
            let mut others = fits.iter().filter(|(_, other)| other.score >= CONTESTING);
            fit.score < UNCONTESTED
                && others.any(|(_, other)| fit.unexplained.iter().any(|&at| other.in_name[at]))
        };
        let is_sure = |(index, fit): &(usize, Fit)| {
            leaders.contains(index) && fit.score >= CLEAR && !fit.is_doubted && !is_contested(fit)
        };
        if !rivals.clone().any(is_sure) {
            leaders.clear();
        }
        Ranking { ranked, leaders }
    }
}
