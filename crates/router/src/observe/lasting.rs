//! Turns a ref or a point into what a saved step can use in a later run.

use waypost_core::selector::Term;
use waypost_core::{Element, Error, Hints, Point, Role, Selector, States, Window};

use super::find_control;
use crate::locate::{self, Look, LookOptions};
use crate::runtime::Call;
use crate::types::{Aim, Result};

/// An element that is taller than this is an area, in which the place of a click matters.
const TALLEST_CONTROL: i32 = 96;

/// What a step is aimed at, in terms that outlast this run. Not stable.
#[derive(Clone, Debug)]
pub struct Lasting {
    /// The window.
    pub window: Window,
    /// Whether keys would now go to a password field.
    pub has_secret_focus: bool,
    /// The selector that stands for the ref or the point.
    pub selector: Option<String>,
    /// Where the point is, from the middle of that selector's element.
    pub offset: Option<(i32, i32)>,
}

fn lasting_of(look: &Look, selector: Option<String>, offset: Option<(i32, i32)>) -> Lasting {
    let is_secret = |it: &Element| it.is(States::PASSWORD) && it.is(States::FOCUSED);
    let has_secret_focus = look.scene.elements().iter().any(is_secret);
    Lasting { window: look.scene.scope.window.clone(), has_secret_focus, selector, offset }
}

async fn read_painted(call: &Call, look: &mut Look) -> Result<()> {
    let blind = look.scene.blind_areas();
    if blind.is_empty() {
        Ok(())
    } else {
        locate::read_text(call, look, &blind, &Hints::default()).await
    }
}

async fn of_ref(call: &Call, selector: Selector, options: LookOptions) -> Result<Lasting> {
    let control = find_control(call, selector, options).await?;
    let (mut look, element) = (control.look, control.element);
    let mut index = Some(control.hit.index);
    if element.source.reads_pixels() {
        // The search has read only what might be this text, and not its twins' neighbours.
        read_painted(call, &mut look).await?;
        index = locate::index_at(&look.scene, element.bounds.center());
    }
    let selector = index.and_then(|index| look.scene.lasting_selector(index, call.deadline));
    let selector = selector.ok_or_else(|| Error::unsupported("no selector names the element"))?;
    Ok(lasting_of(&look, Some(selector), None))
}

async fn of_point(call: &Call, point: Point, options: LookOptions) -> Result<Lasting> {
    call.follow_window_at(point).await?;
    let mut look = locate::survey(call, &Hints::default(), options).await?;
    read_painted(call, &mut look).await?;
    let (scene, deadline) = (&look.scene, call.deadline);
    let is_plain = |it: &Element| {
        it.bounds.height <= TALLEST_CONTROL
            && !it.role.is_generic()
            && !matches!(it.role, Role::Slider | Role::ScrollBar)
    };
    let under = locate::index_at(scene, point).filter(|&at| is_plain(&scene.elements()[at]));
    if let Some(selector) = under.and_then(|index| scene.lasting_selector(index, deadline)) {
        return Ok(lasting_of(&look, Some(selector), None));
    }
    let landmark = scene.landmarks(point, deadline).next();
    let (landmark, selector) =
        landmark.ok_or_else(|| Error::unsupported("nothing near the point has a name"))?;
    let middle = landmark.bounds.center();
    Ok(lasting_of(&look, Some(selector), Some((point.x - middle.x, point.y - middle.y))))
}

pub(crate) async fn lasting(call: &Call, aim: Option<Aim>) -> Result<Lasting> {
    let options = LookOptions { hidden: true, ..LookOptions::of(call) };
    match aim {
        Some(Aim::Point(point)) => {
            let may_raise = call.options.target.names_window();
            return of_point(call, point, LookOptions { may_raise, ..options }).await;
        }
        Some(Aim::Selector(selector) | Aim::Offset(selector, _)) => {
            let selector = Selector::parse(&selector)?;
            if selector.terms().any(|term| matches!(term, Term::Ref(_))) {
                return of_ref(call, selector, options).await;
            }
        }
        None => {}
    }
    let options = LookOptions { may_raise: false, ..options };
    Ok(lasting_of(&locate::survey(call, &Hints::default(), options).await?, None, None))
}
