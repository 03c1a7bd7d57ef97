//! Whether the pointer would reach an element: it is in view, holds still, and nothing is over it.

use waypost_core::{
    Element, Engine, ErrorCode, Hints, Input, Key, Modifiers, Rect, Role, States, WindowKind,
    ancestors,
};

use crate::Result;
use crate::actionability::{Found, Refusal};
use crate::call::Call;
use crate::sight::FRAMES;

/// The control that is drawn over the centre of a tree element in the same window, if any.
fn overlay_on(found: &Found) -> Option<&Element> {
    let (elements, own) = (&found.scene.elements, &found.element);
    if own.source != Engine::Tree
        || own.is(States::WEB)
        || own.role.is_generic()
        || own.text_range.is_some()
    {
        return None;
    }
    let covers = |(index, other): &(usize, &Element)| {
        let solid = other.role.is_control() && other.role != Role::Cell
            || matches!(other.role, Role::Dialog | Role::Canvas);
        let over = other.source == Engine::Tree
            && other.window == own.window
            && other.is_showing()
            && other.bounds.contains(own.bounds.center());
        solid && over && !ancestors(elements, *index).any(|above| above == found.hit.index)
    };
    elements.iter().enumerate().skip(found.hit.index + 1).find(covers).map(|(_, other)| other)
}

/// Whether the element is a sheet's current cell, to which the sheet has not scrolled.
fn is_cursor_out_of_view(found: &Found) -> bool {
    let (cell, elements) = (&found.element, &found.scene.elements);
    let in_sheet =
        cell.parent.and_then(|at| elements.get(at)).is_some_and(|it| it.is(States::TRUNCATED));
    in_sheet && cell.role == Role::Cell && cell.states.contains(States::OFFSCREEN | States::FOCUSED)
}

impl Call {
    /// Whether the painted element is where it was: the same pixels or, over a moving
    /// background, the same reading.
    async fn is_still_painted(&mut self, found: &Found) -> Result<bool> {
        let (line, Some(then)) = (&found.scene.elements[found.hit.index], &found.scene.capture)
        else {
            return Ok(false);
        };
        let around = line.bounds.grow(line.bounds.height);
        let now = self.grab(around).await?;
        if !now.differs_within(then, line.bounds) {
            return Ok(true);
        }
        let Some(reader) = self.engines.pixels.first().filter(|_| line.source == Engine::Ocr)
        else {
            return Ok(false);
        };
        let hints = Hints { texts: vec![line.name.clone()], ..Hints::default() };
        let reading = reader.detect(now.into(), &[around], &hints, self.deadline).await?;
        Ok(reading.elements.iter().any(|again| {
            again.name == line.name && !again.doubtful && again.bounds.iou(line.bounds) > 0.8
        }))
    }

    /// Brings the element into view, and checks that the pointer would reach it and nothing else.
    pub(crate) async fn reach(&mut self, mut found: Found) -> Result<Found, Refusal> {
        let window = found.scene.window(found.element.window).clone();
        let holder = self.engines.watcher(&found.element);
        if let Some(holder) = holder {
            let mut last = found.element.clone();
            // The DOM may correct a place or aim at a part of it, so its first answer is no movement.
            let mut correctable = last.source == Engine::Dom;
            let steady = loop {
                tokio::time::sleep(FRAMES / 2).await;
                let now = match holder.reveal(&found.scene.scope, &last, self.deadline).await {
                    Err(error) if error.code == ErrorCode::StaleRef => {
                        return Err(Refusal::of(found, ErrorCode::NotFound, "went away"));
                    }
                    Err(error) if error.code == ErrorCode::Covered => {
                        return Err(Refusal::of(found, error.code, format!("is covered: {error}")));
                    }
                    now => now?,
                };
                // Only an element that has just been scrolled to may be somewhere new.
                let corrected = std::mem::take(&mut correctable) && now.bounds != last.bounds;
                if last.is_showing() && !corrected || !now.is_showing() {
                    let renamed = now.name != last.name && !now.name.is_empty();
                    break (now.bounds == last.bounds && !renamed).then_some(now);
                }
                last = Element { name: last.name, ..now };
            };
            let Some(now) = steady else {
                return Err(Refusal::of(found, ErrorCode::Timeout, "keeps moving"));
            };
            (found.element.bounds, found.element.states) = (now.bounds, now.states);
        } else if found.element.source.reads_pixels() {
            tokio::time::sleep(FRAMES).await;
            if !self.is_still_painted(&found).await? {
                return Err(Refusal::of(found, ErrorCode::Timeout, "keeps moving or changing"));
            }
        }
        if is_cursor_out_of_view(&found) {
            // In Calc, as in Excel, this scrolls to the cursor.
            self.give_keyboard(&found.scene.scope, &window).await?;
            self.chord(Modifiers::PRIMARY, Key::Backspace).await?;
            return Err(Refusal::of(found, ErrorCode::Covered, "has yet to scroll into view"));
        } else if !found.element.is_showing() {
            return Err(Refusal::of(
                found,
                ErrorCode::NotFound,
                "is not on the screen, and could not be scrolled to",
            ));
        } else if found.element.is(States::MISPLACED) {
            return Err(Refusal::of(
                found,
                ErrorCode::Unsupported,
                "is reported in the wrong place by its toolkit; use invoke",
            ));
        } else if let Some(over) = overlay_on(&found)
            .map(|over| format!("is covered by the {} {:?}", over.role, over.name))
        {
            return Err(Refusal::of(found, ErrorCode::Covered, over));
        }
        let point = found.element.bounds.center();
        match self.desktop(move |desktop| desktop.window_at(point)).await? {
            Some(top) if top.id == window.id && top.bounds == window.bounds => Ok(found),
            Some(top) if top.id == window.id => {
                Err(Refusal::of(found, ErrorCode::Timeout, "keeps moving with its window"))
            }
            // On macOS an app's menu bar lies outside its windows.
            Some(top)
                if top.kind == WindowKind::Shell
                    && found.element.native_role == "AXMenuBarItem" =>
            {
                Ok(found)
            }
            Some(top) => {
                match top.kind {
                    // A tooltip goes when the pointer moves.
                    WindowKind::Tooltip => {
                        self.send(Input::Move(
                            window
                                .frame
                                .union(window.bounds)
                                .intersection(Rect::new(window.bounds.x, window.bounds.y, 2, 2))
                                .map_or(point, Rect::center),
                        ))
                        .await?
                    }
                    WindowKind::Normal | WindowKind::Dialog
                        if !window.active && top.owner != Some(window.id) =>
                    {
                        self.raise(&window).await?
                    }
                    _ => {}
                }
                Err(Refusal::of(
                    found,
                    ErrorCode::Covered,
                    format!("is covered by the window {:?}", top.title),
                ))
            }
            None => Err(Refusal::of(found, ErrorCode::Covered, "is outside the screen")),
        }
    }
}
