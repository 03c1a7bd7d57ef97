//! Where a pointer operation goes: each of its places is a selector or a point, with an offset.

use waypost_router::{Aim, Point, WindowAction};

use crate::arguments::{Drag, Window, WindowVerb};
use crate::grammar::{Offset, Selector, parse_offset, parse_point};
use crate::schema::FieldError;

/// The fields that give one place.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct PlaceFields {
    pub selector: &'static str,
    pub x: &'static str,
    pub y: &'static str,
    pub offset: &'static str,
}

pub(crate) const AT: PlaceFields =
    PlaceFields { selector: "selector", x: "x", y: "y", offset: "offset" };
pub(crate) const FROM: PlaceFields = PlaceFields { offset: "from_offset", ..AT };
pub(crate) const TO: PlaceFields =
    PlaceFields { selector: "to", x: "to_x", y: "to_y", offset: "offset" };

/// What a scroll with no place aims at.
pub(crate) const WHOLE_WINDOW: &str = "role:window || role:dialog";

fn offset_by(aim: Aim, field: &str, offset: &Option<Offset>) -> Result<Aim, FieldError> {
    use waypost_router::Offset::FromMiddle;
    let Some(offset) = offset else { return Ok(aim) };
    match (aim, parse_offset(offset).map_err(|it| FieldError::of(field, it))?) {
        (Aim::Selector(selector), offset) => Ok(Aim::Offset(selector, offset)),
        (Aim::Point(at), FromMiddle(dx, dy)) => {
            Ok(Point::new(at.x.saturating_add(dx), at.y.saturating_add(dy)).into())
        }
        (Aim::Offset(selector, FromMiddle(x, y)), FromMiddle(dx, dy)) => {
            Ok(Aim::Offset(selector, FromMiddle(x.saturating_add(dx), y.saturating_add(dy))))
        }
        _ => Err(FieldError::new(field, "percentages need an element of their own")),
    }
}

impl PlaceFields {
    /// The place that these fields give.
    pub(crate) fn aim(
        self,
        selector: &Option<Selector>,
        point: (Option<i32>, Option<i32>),
        offset: &Option<Offset>,
    ) -> Result<Aim, FieldError> {
        let Self { selector: name, x, y, .. } = self;
        let aim = match (selector, point) {
            (Some(selector), (None, None)) => Aim::from(&**selector),
            (None, (Some(x), Some(y))) => Point::new(x, y).into(),
            (Some(_), _) => {
                return Err(FieldError::new(name, format!("give it or `{x}` and `{y}`, not both")));
            }
            (None, _) => {
                return Err(FieldError::new(name, format!("give it, or both `{x}` and `{y}`")));
            }
        };
        offset_by(aim, self.offset, offset)
    }
}

impl Drag {
    /// Its start and its end.
    pub(crate) fn ends(&self) -> Result<(Aim, Aim), FieldError> {
        let from = FROM.aim(&self.selector, (self.x, self.y), &self.from_offset)?;
        let to = match (&self.to, self.to_x.or(self.to_y), &self.offset) {
            (None, None, Some(_)) => offset_by(from.clone(), TO.offset, &self.offset)?,
            _ => TO.aim(&self.to, (self.to_x, self.to_y), &self.offset)?,
        };
        Ok((from, to))
    }
}

impl Window {
    pub(crate) fn action(&self) -> Result<WindowAction, FieldError> {
        let to = self.to.as_deref().and_then(|to| parse_point(to).ok());
        let side = |length: i32| u16::try_from(length).ok().filter(|length| *length > 0);
        let action = match (self.action, to) {
            (WindowVerb::Move, to) => to.map(WindowAction::Move),
            (WindowVerb::Resize, to) => {
                to.and_then(|to| Some(WindowAction::Resize(side(to.x)?, side(to.y)?)))
            }
            (_, Some(_)) => None,
            (WindowVerb::Focus, None) => Some(WindowAction::Focus),
            (WindowVerb::Minimize, None) => Some(WindowAction::Minimize),
            (WindowVerb::Maximize, None) => Some(WindowAction::Maximize),
            (WindowVerb::Restore, None) => Some(WindowAction::Restore),
            (WindowVerb::Close, None) => Some(WindowAction::Close),
        };
        let why = "move needs X,Y, resize needs WxH from 1 to 65535, and the others take none";
        action.ok_or_else(|| FieldError::new("to", why))
    }
}
