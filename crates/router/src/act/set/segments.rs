//! Date and time fields that are a row of spin buttons. Each is given the focus and typed into, so
//! their order on the screen does not matter.

use futures_util::future::join_all;
use waypost_core::{Action, Chord, Element, Engine, Error, Key, Performed, Role, ancestors};

use super::date::{self, Part};
use super::{Setting, Step, number};
use crate::act::focus::keyboard;
use crate::act::keyboard::FocusWitness;
use crate::act::pipeline::Ready;
use crate::act::{list, prove};
use crate::runtime::Call;
use crate::scene::Scene;
use crate::types::{Effect, Result};
use crate::wait::Control;

/// A group that is taller than this is a form with several spin buttons.
const TALLEST_FIELD: i32 = 90;

fn inside(scene: &Scene, field: usize) -> impl Iterator<Item = &Element> {
    let elements = scene.elements();
    let is_its = move |&(at, it): &(usize, &Element)| {
        it.role == Role::SpinButton
            && it.is(waypost_core::States::WEB)
            && elements[field].bounds.height <= TALLEST_FIELD
            && ancestors(elements, at).any(|above| above == field)
    };
    elements.iter().enumerate().filter(is_its).map(|(_, it)| it)
}

fn count(scene: &Scene, field: usize) -> usize {
    inside(scene, field).count()
}

/// Whether the control is a row of segments. A narrow reading of the DOM leaves them out, and an
/// empty field may hide them until it has the focus.
pub(super) async fn has_several(call: &Call, control: &Control) -> Result<bool> {
    let element = &control.element;
    if element.source != Engine::Dom || element.role != Role::Group {
        return Ok(count(control.scene(), control.hit.index) > 1);
    }
    let scene = list::look_around(call, control, true).await?.scene;
    let field = scene.elements().iter().position(|it| it.handle == element.handle);
    Ok(field.is_some_and(|at| count(&scene, at) > 1))
}

/// The number that a segment for `part` holds, if it is filled in.
fn number_of(segment: &Element, part: Part) -> Option<u32> {
    if part != Part::HalfDay {
        let shown = segment.value.as_deref().and_then(number::within);
        return shown.or(number::held(segment)).map(|it| it as u32);
    }
    match segment
        .value
        .as_deref()
        .unwrap_or_default()
        .trim()
        .to_lowercase()
        .replace('.', "")
        .as_str()
    {
        "am" => Some(0),
        "pm" => Some(1),
        _ => {
            let ((least, most), held) = number::range(segment).zip(number::held(segment))?;
            [least, most].iter().position(|&it| it == held).map(|half| half as u32)
        }
    }
}

/// The segments as they are now, with their ranges.
async fn read(call: &Call, ready: &Ready, segments: &[Element]) -> Result<Vec<Element>> {
    let scope = &ready.control.scene().scope;
    let each = segments.iter().map(|it| prove::read_back(call, scope, it, |_| true));
    let all: Option<_> = join_all(each).await.into_iter().collect();
    Ok(all.ok_or_else(|| Error::failed(format!("{} went away", ready.control)))?)
}

async fn enter(
    call: &Call,
    ready: &Ready,
    segment: &Element,
    part: Part,
    wanted: u32,
) -> Result<()> {
    let scope = &ready.control.scene().scope;
    call.screen.announce()?;
    let no_focus = || Error::failed(format!("{:?} does not take the keyboard focus", segment.name));
    let owner = call.engines.owner_of(segment).ok_or_else(no_focus)?;
    if owner.perform(scope, segment, &Action::Focus, call.deadline).await? != Performed::Done {
        return Err(no_focus().into());
    }
    let mut keyboard = keyboard(call, ready, FocusWitness::Engine(segment.clone().into()));
    if part != Part::HalfDay {
        return keyboard.text(&format!("{wanted:00$}", part.width()), false).await;
    }
    // Its words differ by language. An empty one needs a key more than one that is wrong.
    let mut now = prove::read_back(call, scope, segment, |_| true).await;
    for _ in 0..2 {
        let Some(then) = now.filter(|it| number_of(it, part) != Some(wanted)) else { break };
        keyboard.chord(Chord::plain(Key::Up)).await?;
        now = prove::read_back_soon(call, scope, segment, |now| now.value != then.value).await;
    }
    Ok(())
}

/// Types the numbers that differ, and says whether the segments then hold them all.
async fn fill(
    call: &Call,
    ready: &Ready,
    segments: &[Element],
    parts: &[Part],
    numbers: &[u32],
) -> Result<bool> {
    let is_right = |all: &[Element], at: usize| number_of(&all[at], parts[at]) == Some(numbers[at]);
    // The year and the month go first, since they limit the day.
    let mut order: Vec<_> = (0..parts.len()).collect();
    order.sort_by_key(|&at| parts[at]);
    for &at in &order {
        // An empty segment may read as zero.
        if !is_right(segments, at) || numbers[at] == 0 || parts[at] == Part::Day {
            enter(call, ready, &segments[at], parts[at], numbers[at]).await?;
        }
    }
    let now = read(call, ready, segments).await?;
    Ok(order.iter().all(|&at| is_right(&now, at)))
}

impl Setting<'_, '_> {
    pub(super) async fn fill_segments(&mut self, target: Ready, value: &str) -> Result<Step> {
        let (call, control) = (self.transaction.call, &target.control);
        // The look that found the field may have left out some of what is inside it.
        let is_dom = control.element.source == Engine::Dom;
        let scene = list::look_around(call, control, is_dom).await?.scene;
        let field = scene.elements().iter().position(|it| it.handle == control.element.handle);
        let segments: Vec<_> =
            field.into_iter().flat_map(|at| inside(&scene, at)).cloned().collect();
        let before = read(call, &target, &segments).await?;
        let greatest: Vec<_> =
            before.iter().map(|it| number::range(it).map(|range| range.1)).collect();
        let parts = date::parts_of(&greatest);
        if parts.iter().filter(|&&it| it == Part::HalfDay).count() > 1 || parts.is_empty() {
            return Ok(Step::Declined(target));
        }
        let Some(numbers) = date::numbers_for(&parts, value) else {
            let example = date::example(&parts);
            let why =
                format!("{control} cannot hold {value:?}: it takes a value such as {example}");
            return Err(Error::invalid(why).into());
        };
        // A busy browser may lose a digit while it moves on to the next segment by itself.
        let again = async {
            fill(call, &target, &read(call, &target, &segments).await?, &parts, &numbers).await
        };
        if fill(call, &target, &before, &parts, &numbers).await? || Box::pin(again).await? {
            self.leave(&target).await?;
            return Ok(Step::Proved(target.reply(call, Effect::Confirmed).await));
        }
        let old: Option<Vec<_>> =
            before.iter().zip(&parts).map(|(it, &part)| number_of(it, part)).collect();
        let now = read(call, &target, &segments).await?;
        let is_back = match old.filter(|old| old.iter().any(|&it| it > 0)) {
            Some(old) => fill(call, &target, &now, &parts, &old).await.unwrap_or(false),
            None => false,
        };
        let left = if is_back { "it was put back" } else { "it may be left half filled in" };
        Err(Error::failed(format!("{control} did not take {value:?}; {left}")).into())
    }
}
