//! The scripted world: windows, widgets, what input does to them, and the rules that change them.

use std::time::Duration;

use tokio::time::Instant;
use waypost_core::{
    Chord, Error, Key, Modifiers, Point, Rect, Role, States, Window, WindowId, WindowKind,
};

pub(super) const SCREEN: Rect = Rect::new(0, 0, 480, 320);
/// The window that tests aim at.
pub(super) const APP: WindowId = 1;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Widget {
    /// What the log calls it. A reused row gets another key, and keeps its handle.
    pub(super) key: String,
    pub(super) handle: usize,
    pub(super) window: WindowId,
    /// The handle of the widget that holds it.
    pub(super) parent: Option<usize>,
    pub(super) role: Role,
    pub(super) name: String,
    pub(super) value: Option<String>,
    /// From its window's corner, before scrolling.
    pub(super) place: Rect,
    pub(super) states: States,
    /// Changes its look, and nothing that a tree reports.
    pub(super) tint: u32,
}

#[derive(Clone, PartialEq)]
pub(super) enum Trigger {
    /// The log gains a line that starts with this.
    Input(String),
    PointerMoves,
    /// The router makes its call of this number.
    Call(usize),
}

type Change = Box<dyn FnMut(&mut World) + Send>;

pub(super) struct World {
    /// Topmost first.
    pub(super) windows: Vec<Window>,
    /// Later ones are drawn over earlier ones.
    pub(super) widgets: Vec<Widget>,
    /// The handle of the focused widget.
    pub(super) focus: Option<usize>,
    pub(super) pointer: Point,
    /// The key of what the held button went down on.
    pub(super) carried: Option<String>,
    /// The number of the call that last pressed the button to hold it.
    pub(super) pressed_at: usize,
    /// How far the app's window is scrolled.
    pub(super) scroll: i32,
    pub(super) log: Vec<String>,
    /// Whether the app has a tree, and whether it is a page whose DOM is connected.
    pub(super) has_tree: bool,
    pub(super) has_dom: bool,
    /// Whether the recogniser knows the look of its controls.
    pub(super) is_recognisable: bool,
    /// Whether each reading of its painted text is a close call.
    pub(super) is_smudged: bool,
    /// What the tree reports, while it lags. Only `catch_up` renews it, unless it is `stuck`.
    pub(super) lags: bool,
    pub(super) stuck: bool,
    pub(super) published: Vec<Widget>,
    /// What every reading of the tree gives, in place of the widgets.
    pub(super) tree_fault: Option<Result<waypost_core::Reading, Error>>,
    /// The labels in the latest capture, with their places.
    pub(super) painted: Vec<(String, Rect)>,
    /// The number of the window system's life, which a connection must match.
    pub(super) server: u32,
    pub(super) calls: usize,
    /// Whether the window system logs repaints; the widgets as it last saw them, and when they changed.
    pub(super) logs_repaints: bool,
    pub(super) drawn: Option<(Vec<Widget>, Instant)>,
    pub(super) clipboard: super::clipboard::Board,
    /// The windows that paint and take clicks only where they have a widget.
    pub(super) clear_windows: Vec<WindowId>,
    pub(super) native: super::seams::Native,
    is_all_selected: bool,
    rules: Vec<(Trigger, Change)>,
    timers: Vec<(Instant, Option<Duration>, Change)>,
}

/// The place of the widget in row `row` and column `column` of a simple form.
pub(super) fn slot(column: i32, row: i32) -> Rect {
    Rect::new(10 + 110 * column, 10 + 30 * row, 100, 22)
}

impl World {
    pub(super) fn new() -> Self {
        let mut world = Self {
            windows: Vec::new(),
            widgets: Vec::new(),
            focus: None,
            pointer: Point::new(0, 0),
            carried: None,
            pressed_at: 0,
            scroll: 0,
            log: Vec::new(),
            has_tree: true,
            has_dom: false,
            lags: false,
            stuck: false,
            published: Vec::new(),
            tree_fault: None,
            painted: Vec::new(),
            is_recognisable: false,
            is_smudged: false,
            server: 0,
            calls: 0,
            logs_repaints: false,
            drawn: None,
            clipboard: Default::default(),
            clear_windows: Vec::new(),
            native: Default::default(),
            is_all_selected: false,
            rules: Vec::new(),
            timers: Vec::new(),
        };
        world.open(APP, "App", WindowKind::Normal, Rect::new(20, 20, 350, 250));
        world
    }

    /// Opens a window on top. One titled "Other" is another app's; the rest are the app's own.
    pub(super) fn open(&mut self, id: WindowId, title: &str, kind: WindowKind, bounds: Rect) {
        let mut window = Window::default();
        (window.id, window.title, window.kind) = (id, title.into(), kind);
        (window.bounds, window.frame) = (bounds, bounds);
        window.pid = Some(if title == "Other" { 200 } else { 100 });
        window.owner = (title != "Other" && id != APP).then_some(APP);
        self.windows.insert(0, window);
        if matches!(kind, WindowKind::Normal | WindowKind::Dialog) {
            self.focus_window(id);
        }
    }

    pub(super) fn close(&mut self, id: WindowId) {
        self.windows.retain(|window| window.id != id);
        self.widgets.retain(|widget| widget.window != id);
        self.focus_window(APP);
    }

    pub(super) fn focus_window(&mut self, id: WindowId) {
        self.windows.iter_mut().for_each(|window| window.active = window.id == id);
    }

    pub(super) fn raise(&mut self, id: WindowId) {
        self.windows.sort_by_key(|window| window.id != id);
        self.focus_window(id);
    }

    pub(super) fn move_app(&mut self, dx: i32, dy: i32) {
        for window in self.windows.iter_mut().filter(|window| window.id == APP) {
            window.bounds = window.bounds.offset(dx, dy);
            window.frame = window.bounds;
        }
    }

    /// Adds a widget to the app's window. Its key is its name.
    pub(super) fn add(&mut self, role: Role, name: &str, place: Rect) -> &mut Widget {
        let is_field = role == Role::Textbox;
        self.widgets.push_mut(Widget {
            key: name.into(),
            handle: self.widgets.iter().map(|it| it.handle + 1).max().unwrap_or(0),
            window: APP,
            parent: None,
            role,
            name: name.into(),
            value: role.takes_value().then(String::new),
            place,
            states: if is_field { States::EDITABLE | States::FOCUSABLE } else { States::empty() },
            tint: 0,
        })
    }

    /// Adds a row for each record: its name, and a "Delete" that the log calls `Delete NAME`.
    pub(super) fn add_rows(&mut self, records: &[&str]) {
        for (row, record) in (0..).zip(records) {
            self.add(Role::Text, record, slot(0, row));
            self.add(Role::Button, "Delete", slot(1, row)).key = format!("Delete {record}");
        }
    }

    /// Gives each of those rows the next one's record, as a list that reuses its rows does.
    pub(super) fn rotate_rows(&mut self) {
        let rows: Vec<_> =
            (1..self.widgets.len()).filter(|&at| self.widgets[at].name == "Delete").collect();
        let mut records: Vec<_> =
            rows.iter().map(|&at| self.widgets[at - 1].name.clone()).collect();
        records.rotate_left(1);
        for (at, record) in rows.into_iter().zip(records) {
            self.widgets[at].key = format!("Delete {record}");
            (self.widgets[at - 1].key, self.widgets[at - 1].name) = (record.clone(), record);
        }
    }

    pub(super) fn widget(&mut self, key: &str) -> &mut Widget {
        self.widgets.iter_mut().find(|it| it.key == key).unwrap_or_else(|| panic!("no {key}"))
    }

    pub(super) fn show(&mut self, key: &str, shown: bool) {
        self.widget(key).states.set(States::HIDDEN, !shown);
    }

    pub(super) fn focus_on(&mut self, key: &str) {
        (self.focus, self.is_all_selected) = (Some(self.widget(key).handle), false);
    }

    pub(super) fn on(&mut self, trigger: Trigger, change: impl FnMut(&mut Self) + Send + 'static) {
        self.rules.push((trigger, Box::new(change)));
    }

    /// Makes `change` whenever the log gains a line that starts with `input`.
    pub(super) fn on_input(&mut self, input: &str, change: impl FnMut(&mut Self) + Send + 'static) {
        self.on(Trigger::Input(input.into()), change);
    }

    pub(super) fn after(&mut self, ms: u64, change: impl FnMut(&mut Self) + Send + 'static) {
        self.timers.push((Instant::now() + Duration::from_millis(ms), None, Box::new(change)));
    }

    pub(super) fn every(&mut self, ms: u64, change: impl FnMut(&mut Self) + Send + 'static) {
        let period = Duration::from_millis(ms);
        self.timers.push((Instant::now() + period, Some(period), Box::new(change)));
    }

    /// Runs the timers that are due.
    pub(super) fn advance(&mut self) {
        while let Some(due) = self.timers.iter().position(|timer| timer.0 <= Instant::now()) {
            let (at, period, mut change) = self.timers.remove(due);
            change(self);
            self.timers.extend(period.map(|period| (at + period, Some(period), change)));
        }
    }

    fn fire(&mut self, holds: impl Fn(&Trigger) -> bool) {
        let mut rules = std::mem::take(&mut self.rules);
        rules.iter_mut().filter(|rule| holds(&rule.0)).for_each(|rule| rule.1(self));
        self.rules.splice(0..0, rules);
    }

    pub(super) fn count_call(&mut self) {
        self.calls += 1;
        let now = Trigger::Call(self.calls);
        self.fire(|trigger| *trigger == now);
    }

    pub(super) fn publish(&mut self) {
        self.published.clone_from(&self.widgets);
    }

    pub(super) fn record(&mut self, line: String) {
        self.log.push(line.clone());
        self.fire(|trigger| matches!(trigger, Trigger::Input(start) if line.starts_with(start)));
    }

    /// Where the widget is on the screen, and whether its window shows that place.
    pub(super) fn bounds(&self, widget: &Widget) -> (Rect, bool) {
        let Some(window) = self.windows.iter().find(|it| it.id == widget.window) else {
            return (Rect::default(), false);
        };
        let scroll = if widget.window == APP { self.scroll } else { 0 };
        let bounds = widget.place.offset(window.bounds.x, window.bounds.y - scroll);
        (bounds, window.bounds.contains(bounds.center()))
    }

    pub(super) fn window_at(&self, point: Point) -> Option<&Window> {
        let is_solid = |id| {
            let is_there = |it: &Widget| it.window == id && self.bounds(it).0.contains(point);
            !self.clear_windows.contains(&id) || self.widgets.iter().any(is_there)
        };
        self.windows.iter().find(|it| !it.hidden && it.frame.contains(point) && is_solid(it.id))
    }

    pub(super) fn widget_at(&self, point: Point) -> Option<&Widget> {
        let window = self.window_at(point)?.id;
        let is_there = |it: &&Widget| {
            it.window == window
                && !it.states.contains(States::HIDDEN)
                && self.bounds(it).0.contains(point)
        };
        self.widgets.iter().rfind(is_there)
    }

    /// What the log calls the thing at `point`.
    pub(super) fn key_at(&self, point: Point) -> String {
        let window = || self.window_at(point).map_or("nothing".into(), |it| it.title.clone());
        self.widget_at(point).map_or_else(window, |widget| widget.key.clone())
    }

    pub(super) fn is_over(&mut self, key: &str) -> bool {
        let widget = self.widget(key).clone();
        !widget.states.contains(States::HIDDEN) && self.bounds(&widget).0.contains(self.pointer)
    }

    pub(super) fn move_pointer(&mut self, to: Point) {
        if std::mem::replace(&mut self.pointer, to) != to {
            self.fire(|trigger| *trigger == Trigger::PointerMoves);
        }
    }

    pub(super) fn click(&mut self, at: Point) {
        self.move_pointer(at);
        if !self.swallows_click(at) {
            self.work(&self.key_at(at));
        }
    }

    /// Does what a click on the thing called `key` does.
    pub(super) fn work(&mut self, key: &str) {
        let is_it = |it: &&Widget| it.key == key && !it.states.contains(States::DISABLED);
        if let Some(widget) = self.widgets.iter().find(is_it) {
            match widget.role {
                Role::Textbox => self.focus_on(key),
                Role::Checkbox => self.widget(key).states.toggle(States::CHECKED),
                _ => {}
            }
        }
        self.record(format!("click {key}"));
    }

    /// The index of the widget that keys go to, or else the active window's title.
    fn key_target(&self) -> Result<usize, String> {
        let active = self.windows.iter().find(|window| window.active);
        let has_it = |it: &Widget| {
            Some(it.handle) == self.focus && Some(it.window) == active.map(|it| it.id)
        };
        self.widgets
            .iter()
            .position(has_it)
            .ok_or(active.map_or("nothing".into(), |it| it.title.clone()))
    }

    pub(super) fn has_focus(&self, handle: usize) -> bool {
        self.key_target().is_ok_and(|at| self.widgets[at].handle == handle)
    }

    pub(super) fn type_character(&mut self, character: char) {
        let target = self.key_target();
        let is_dropped = self.native.drops_keys && self.log.len().is_multiple_of(3);
        if let (Ok(&at), false) = (target.as_ref(), character.is_control() || is_dropped) {
            let value = self.widgets[at].value.get_or_insert_default();
            if std::mem::take(&mut self.is_all_selected) {
                value.clear();
            }
            value.push(character);
        }
        let key = target.map_or_else(|title| title, |at| self.widgets[at].key.clone());
        self.record(format!("key {key} {}", character.escape_default()));
    }

    /// Puts the clipboard's text in the focused widget.
    pub(super) fn paste(&mut self) {
        let (Ok(at), Some(text)) = (self.key_target(), &self.clipboard.text) else { return };
        let value = self.widgets[at].value.get_or_insert_default();
        if std::mem::take(&mut self.is_all_selected) {
            value.clear();
        }
        value.push_str(text);
        self.clipboard.fetches += 1;
    }

    pub(super) fn press(&mut self, chord: Chord) {
        let is_shortcut = |letter| chord == Chord::new(Modifiers::PRIMARY, Key::Char(letter));
        if is_shortcut('v') && !self.clipboard.is_ignored {
            self.paste();
        } else if let Some(at) = self.key_target().ok().filter(|_| is_shortcut('c'))
            && self.is_all_selected
        {
            self.clipboard.text = self.widgets[at].value.clone();
        }
        if chord == Chord::select_all() || Chord::select_line().last() == Some(&chord) {
            self.is_all_selected = true;
        }
        let key = self.key_target().map_or_else(|title| title, |at| self.widgets[at].key.clone());
        let held = if chord.modifiers == Modifiers::empty() { "" } else { "+" };
        self.record(format!("chord {key} {held}{:?}", chord.key.unwrap_or(Key::Menu)));
    }
}
