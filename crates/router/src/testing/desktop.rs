//! The scripted world as a window system.

use std::hash::{DefaultHasher, Hash, Hasher};

use std::time::Duration;

use futures_util::FutureExt;
use image::RgbImage;
use tokio::time::Instant;
use waypost_core::{
    CancellationToken, Capture, Check, Clipboard, Deadline, Desktop, Error, ErrorCode, Input,
    Monitor, Point, Rect, Repaint, Repaints, Result, Role, Signal, States, Window, WindowKind,
};

use super::Stage;
use super::seams::System;
use super::world::{SCREEN, Widget, World};

/// A connection to the window system, which does not outlive a restart of that.
pub(super) struct Connection {
    stage: Stage,
    server: u32,
    began: Instant,
}

impl Stage {
    pub(super) fn connect(&self) -> Connection {
        Connection { stage: self.clone(), server: self.world().server, began: Instant::now() }
    }
}

fn hash(what: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    what.hash(&mut hasher);
    hasher.finish()
}

/// Where the widget's text is written: a field's grows with its value.
pub(super) fn text_place(widget: &Widget, bounds: Rect) -> Rect {
    let letters = widget.value.as_ref().map_or(8, |value| value.len().min(14) as i32);
    Rect::new(bounds.x + 4, bounds.y + 6, 6 * letters, 10)
}

/// Paints a widget as a flat face with a bar code of its text, so that other text has another shape.
fn paint(world: &World, widget: &Widget, capture: &mut Capture) {
    let (bounds, _) = world.bounds(widget);
    let shade = 200 + (hash((widget.tint, widget.states & States::CHECKED)) % 30) as u8;
    let face = if widget.role == Role::Textbox { 255 } else { shade };
    if widget.role != Role::Text || widget.tint != 0 {
        capture.fill(bounds, [face; 3]);
    }
    let (text, code) =
        (text_place(widget, bounds), hash(widget.value.as_ref().unwrap_or(&widget.name)));
    for bar in (0..text.width / 2).filter(|bar| code >> (bar % 64) & 1 == 1) {
        capture.fill(Rect::new(text.x + 2 * bar, text.y, 2, text.height), [0; 3]);
    }
    if world.has_focus(widget.handle) && widget.role == Role::Textbox {
        capture.fill(Rect::new(text.right() + 1, bounds.y + 2, 1, bounds.height - 4), [0; 3]);
    }
}

impl Desktop for Connection {
    fn check(&self) -> Vec<Check> {
        Vec::new()
    }

    fn recover(&self) -> Result<Vec<String>> {
        let is_alive = self.stage.world().server == self.server;
        if is_alive { Ok(Vec::new()) } else { Err(Error::failed("the connection is lost")) }
    }

    fn windows(&self) -> Result<Vec<Window>> {
        self.recover()?;
        Ok(self.stage.asked().listed_windows())
    }

    fn monitors(&self) -> Result<Vec<Monitor>> {
        let mut monitor = Monitor::default();
        monitor.bounds = SCREEN;
        Ok(vec![monitor])
    }

    fn capture(&self, area: Rect) -> Result<Capture> {
        let area = area.intersection(SCREEN).ok_or_else(|| Error::invalid("outside the screen"))?;
        let mut world = self.stage.asked();
        if world.native.is_capture_denied {
            return Err(Error::new(ErrorCode::PermissionDenied, "capture is not granted"));
        }
        let mut capture = Capture::new(RgbImage::new(area.width as u32, area.height as u32), area);
        let mut painted = Vec::new();
        for window in world.windows.iter().rev().filter(|it| !it.hidden) {
            if !world.clear_windows.contains(&window.id) {
                capture.fill(window.bounds, [160; 3]);
            }
            let shows = |it: &&Widget| {
                it.window == window.id && !it.states.contains(States::HIDDEN) && world.bounds(it).1
            };
            for widget in world.widgets.iter().filter(shows) {
                paint(&world, widget, &mut capture);
                let place = text_place(widget, world.bounds(widget).0);
                if widget.value.is_none() && world.widget_at(place.center()) == Some(widget) {
                    painted.push((widget.name.clone(), place));
                }
            }
        }
        world.painted = painted;
        Ok(capture)
    }

    /// Any change to a widget repaints the whole screen, when it is first noticed.
    fn repaints(&self, _: &[Window], since: Instant, _: &Signal) -> Option<Repaints> {
        let (mut world, until) = (self.stage.world(), Instant::now());
        let widgets = world.logs_repaints.then(|| world.widgets.clone())?;
        world.drawn.take_if(|(drawn, _)| *drawn != widgets);
        let at = world.drawn.get_or_insert((widgets, until)).1;
        let list = (at > since).then_some(Repaint { area: SCREEN, at }).into_iter().collect();
        Some(Repaints { list, unseen: Vec::new(), began: self.began, until })
    }

    fn window_at(&self, point: Point) -> Result<Option<Window>> {
        Ok(self.stage.asked().listed_window_at(point))
    }

    fn ensure_drivable(&self, _: &Window, _: Deadline) -> Result<()> {
        drop(self.stage.asked());
        Ok(())
    }

    fn activate(&self, window: &Window, _: Deadline) -> Result<()> {
        let mut world = self.stage.asked();
        let is_mac = world.native.system == Some(System::MacOs);
        if !(is_mac && window.kind == WindowKind::Shell) || window.hidden {
            world.activate(window.id);
        }
        Ok(())
    }

    fn needs_active_window(&self) -> bool {
        self.stage.world().native.system == Some(System::MacOs)
    }

    fn garbles_keys(&self) -> bool {
        self.stage.world().native.system == Some(System::Windows)
    }

    fn typing_time(&self, text: &str) -> Duration {
        let paced = text.chars().filter(|it| !it.is_ascii() && self.garbles_keys());
        Duration::from_millis(25) * paced.count() as u32
    }

    fn focus(&self, window: &Window, _: Deadline) -> Result<()> {
        self.stage.asked().focus_window(window.id);
        Ok(())
    }

    fn clipboard(&self) -> Result<&dyn Clipboard> {
        Ok(&self.stage)
    }

    fn send(&self, input: &Input, token: &CancellationToken) -> Result<()> {
        token.check("sending input")?;
        if let Input::Text(text) = input {
            let _ = tokio::time::advance(self.typing_time(text)).now_or_never();
        }
        let mut world = self.stage.asked();
        match *input {
            Input::Move(to) => world.move_pointer(to),
            Input::Click { at, on, .. } => {
                let top = world.listed_window_at(at).map(|it| (it.id, it.bounds));
                if on.is_some() && on != top {
                    return Err(Error::new(ErrorCode::Covered, "the window moved"));
                }
                world.click(at);
            }
            Input::Press(at) => {
                (world.carried, world.pressed_at) = (Some(world.key_at(at)), world.calls);
            }
            Input::DragTo(to) => world.move_pointer(to),
            Input::Release(at) => {
                let from = world.carried.take().unwrap_or_default();
                let line = format!("drag {from} to {}", world.key_at(at));
                world.record(line);
            }
            Input::Scroll { dy, .. } => world.scroll += 30 * dy,
            Input::Chord(chord) => world.press(chord),
            Input::KeysDown(chord) => world.record(format!("down {}", chord.modifiers.bits())),
            Input::KeysUp(chord) => world.record(format!("up {}", chord.modifiers.bits())),
            Input::Text(ref text) => text.chars().for_each(|it| world.type_character(it)),
        }
        Ok(())
    }
}
