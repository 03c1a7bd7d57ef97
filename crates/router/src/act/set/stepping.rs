//! Works a slider or a spin button with the arrow keys, watching what it shows.

use waypost_core::{Chord, Element, Error, Key, Role, States, text};

use super::{Setting, Step, number, proof};
use crate::act::focus::{ask_for_focus, keyboard};
use crate::act::keyboard::{FocusWitness, Keyboard};
use crate::act::pipeline::Ready;
use crate::act::prove;
use crate::runtime::Call;
use crate::types::Result;

/// The most keys between two readings.
const LONGEST_RUN: f64 = 400.0;
/// From this many steps away, the page keys are worth a try.
const FAR: f64 = 25.0;
/// The most readings on the way to a value, and the most words that a slider is searched for.
const MOST_ROUNDS: usize = 100;

struct Stepper<'a> {
    call: &'a Call,
    ready: &'a Ready,
    keyboard: Keyboard<'a>,
    now: Element,
}

impl Stepper<'_> {
    fn shown(&self) -> &str {
        self.now.value.as_deref().unwrap_or_default()
    }

    /// Presses `key` so many times, and says whether the control then shows something else.
    async fn press(&mut self, key: Key, times: usize) -> Result<bool> {
        self.keyboard.repeat(Chord::plain(key), times).await?;
        let has_moved = self.read_change().await?;
        // A slow app is still working through a run of keys when its first change shows.
        for _ in 1..times {
            if !self.read_change().await? {
                break;
            }
        }
        Ok(has_moved)
    }

    /// Waits briefly for the control to show something else, and says whether it does.
    async fn read_change(&mut self) -> Result<bool> {
        let (control, then) = (&self.ready.control, self.now.value.clone());
        let has_moved = |now: &Element| now.value != then;
        let now =
            prove::read_back_soon(self.call, &control.scene().scope, &control.element, has_moved)
                .await;
        self.now = now.ok_or_else(|| Error::failed(format!("{control} went away")))?;
        Ok(has_moved(&self.now))
    }

    /// Presses the keys of `pair` until `measure` is `goal`, or one more press would pass it. The first
    /// key should raise it. Gives the size of a press, if any had an effect.
    async fn approach(
        &mut self,
        mut pair: [Key; 2],
        measure: fn(&Element) -> Option<f64>,
        goal: f64,
        most: usize,
    ) -> Result<Option<f64>> {
        let (mut step, mut is_turned) = (None::<f64>, false);
        for _ in 0..most {
            let Some(from) = measure(&self.now).filter(|&it| !number::is_close(it, goal)) else {
                break;
            };
            let away = step.map_or(1.0, |step| ((goal - from).abs() / step).round());
            if away < 1.0 {
                break;
            }
            // Steps may grow along the way, so a long run stops short and measures again.
            let times = if away > 4.0 { (away * 0.8).min(LONGEST_RUN).floor() } else { away };
            self.press(pair[usize::from(goal < from)], times as usize).await?;
            let moved = measure(&self.now).unwrap_or(from) - from;
            if moved * (goal - from) > 0.0 {
                step = Some(moved.abs() / times);
            } else if step.is_none() && !is_turned {
                // It runs the other way, as from right to left.
                (pair, is_turned) = ([pair[1], pair[0]], true);
            } else {
                break;
            }
        }
        Ok(step)
    }

    async fn go_to_number(
        &mut self,
        measure: fn(&Element) -> Option<f64>,
        goal: f64,
    ) -> Result<()> {
        let (across, upright) = ([Key::Right, Key::Left], [Key::Up, Key::Down]);
        let pairs = if self.now.role == Role::Slider { &[across, upright][..] } else { &[upright] };
        for &pair in pairs {
            let start = self.now.value.clone();
            let step = self.approach(pair, measure, goal, 1).await?;
            let left = measure(&self.now).map_or(0.0, |now| (goal - now).abs());
            // A page scrolls on a page key that its control leaves alone, so those need a long way.
            if step.is_some_and(|step| {
                left / step > FAR * if self.now.is(States::WEB) { 8.0 } else { 1.0 }
            }) {
                self.approach([Key::PageUp, Key::PageDown], measure, goal, MOST_ROUNDS).await?;
            }
            self.approach(pair, measure, goal, MOST_ROUNDS).await?;
            if self.now.value != start
                || measure(&self.now).is_some_and(|it| number::is_close(it, goal))
            {
                break;
            }
        }
        Ok(())
    }

    /// Steps to one end and then to the other until the control says `word`. Gives all that it said.
    async fn go_to_word(&mut self, word: &str) -> Result<Vec<String>> {
        let mut seen = vec![self.shown().to_owned()];
        let keys = if self.now.role == Role::Slider {
            [Key::Right, Key::Left]
        } else {
            [Key::Up, Key::Down]
        };
        for key in keys {
            for _ in 0..MOST_ROUNDS {
                if text::fold(self.shown()) == text::fold(word) || !self.press(key, 1).await? {
                    break;
                } else if !seen.iter().any(|it| it == self.shown()) {
                    seen.push(self.shown().into());
                }
            }
        }
        Ok(seen)
    }
}

fn shown_number(element: &Element) -> Option<f64> {
    number::within(element.value.as_deref()?)
}

impl Setting<'_, '_> {
    pub(super) async fn step_to(&mut self, target: Ready, value: &str) -> Result<Step> {
        let (call, before, control) = (self.transaction.call, &self.before, &target.control);
        // A click would give it the focus too, and move it.
        if before.value.is_none() || !ask_for_focus(call, &target).await? {
            return Ok(Step::Declined(target));
        }
        let keyboard =
            keyboard(call, &target, FocusWitness::Engine(control.element.clone().into()));
        let mut stepper = Stepper { call, ready: &target, keyboard, now: before.clone() };
        let why = match (number::within(value), shown_number(before)) {
            (Some(goal), shown) if shown.is_some() || value.trim().parse::<f64>().is_ok() => {
                let measure = if shown.is_some() { shown_number } else { number::held };
                stepper.go_to_number(measure, goal).await?;
                format!("the nearest that it comes is {:?}", stepper.shown())
            }
            _ => format!("it has {:?}", stepper.go_to_word(value).await?),
        };
        if proof::element_holds(&stepper.now, value) {
            drop(stepper);
            return Ok(Step::Sent(target));
        }
        match number::held(before) {
            Some(old) => stepper.go_to_number(number::held, old).await?,
            None => drop(stepper.go_to_word(before.value.as_deref().unwrap_or_default()).await?),
        }
        let left = format!("it now shows {:?}", stepper.shown());
        let left = if stepper.now.value == before.value { "it was left as it was" } else { &left };
        Err(Error::failed(format!("{control} cannot be set to {value:?}: {why}; {left}")).into())
    }
}
