//! Lists top-level windows, and finds the one at a point.
//!
//! A window manager puts each app's window, the client, inside a frame that is a child of the root.
//! Menus and tooltips are children of the root themselves. To save round trips, the requests for
//! all windows go out before any reply is read.

use std::collections::HashMap;

use waypost_core::{Point, Rect, Result, Window, WindowKind};
use x11rb::cookie::Cookie;
use x11rb::protocol::res::{ClientIdMask, ClientIdSpec, ConnectionExt as _};
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ConnectionExt as _, EventMask, GetPropertyReply, MapState, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::x11_utils::TryParse;

use super::{X11, failed};

/// The longest property that is read, in 32-bit units.
const PROPERTY_LIMIT: u32 = 16 * 1024;

/// No real shadow is wider, and the limit keeps a wrong property from overflowing a coordinate.
const MAX_SHADOW: u32 = 1000;

/// The `WM_STATE` of a window that is minimised or on another workspace.
pub(super) const ICONIC: u32 = 3;

/// A request in flight. Any window may vanish meanwhile, so failure is routine.
type Pending<'a, R> = Option<Cookie<'a, RustConnection, R>>;

fn answer<R: TryParse>(pending: Pending<'_, R>) -> Option<R> {
    pending?.reply().ok()
}

fn numbers(pending: Pending<'_, GetPropertyReply>) -> Vec<u32> {
    answer(pending).and_then(|reply| Some(reply.value32()?.collect())).unwrap_or_default()
}

/// A text property: UTF-8 where it is valid, else the Latin-1 of old clients.
fn text(pending: Pending<'_, GetPropertyReply>) -> Option<String> {
    let bytes = answer(pending).map(|reply| reply.value).filter(|bytes| !bytes.is_empty())?;
    Some(
        String::from_utf8(bytes).unwrap_or_else(|error| {
            error.as_bytes().iter().map(|&byte| char::from(byte)).collect()
        }),
    )
}

/// Whether an unframed window is tiny or off screen. Toolkits keep such windows for their own use.
fn is_helper(window: &Window) -> bool {
    let at = window.frame;
    at.width <= 1 || at.height <= 1 || at.right() <= 0 || at.bottom() <= 0
}

impl X11 {
    fn property(&self, window: u32, name: impl Into<Atom>) -> Pending<'_, GetPropertyReply> {
        self.conn.get_property(false, window, name, AtomEnum::ANY, 0, PROPERTY_LIMIT).ok()
    }

    /// A property that holds a list of 32-bit values; empty when it is missing.
    pub(super) fn list(&self, window: u32, name: Atom) -> Vec<u32> {
        numbers(self.property(window, name))
    }

    pub(super) fn has_window_manager(&self) -> bool {
        !self.list(self.screen.root, self.atoms._NET_SUPPORTING_WM_CHECK).is_empty()
    }

    /// Asks which window is active, and gives a function that collects the answer.
    fn ask_active_window(&self) -> impl FnOnce() -> Option<u32> {
        let active = self.property(self.screen.root, self.atoms._NET_ACTIVE_WINDOW);
        let focus = self.conn.get_input_focus().ok();
        move || numbers(active).first().copied().or_else(|| Some(answer(focus)?.focus))
    }

    /// The window manager's active window or, where there is none, the one with the focus.
    pub(super) fn active_window(&self) -> Option<u32> {
        self.ask_active_window()().filter(|&id| id != x11rb::NONE)
    }

    /// For each child of the root that frames one of `clients`, that client.
    fn frames(&self, clients: &[u32]) -> HashMap<u32, u32> {
        let mut frames = HashMap::new();
        let mut climbing: Vec<_> = clients.iter().map(|&client| (client, client)).collect();
        while !climbing.is_empty() {
            let asked: Vec<_> = climbing
                .drain(..)
                .map(|(client, at)| (client, at, self.conn.query_tree(at).ok()))
                .collect();
            for (client, at, pending) in asked {
                match answer(pending) {
                    Some(tree) if tree.parent == self.screen.root => frames.extend([(at, client)]),
                    Some(tree) => climbing.push((client, tree.parent)),
                    None => {}
                }
            }
        }
        frames
    }

    fn kind(&self, types: &[Atom], unmanaged: bool, owned: bool) -> WindowKind {
        let atoms = &self.atoms;
        let any = |wanted: &[Atom]| types.iter().any(|atom| wanted.contains(atom));
        let menus = [
            atoms._NET_WM_WINDOW_TYPE_MENU,
            atoms._NET_WM_WINDOW_TYPE_POPUP_MENU,
            atoms._NET_WM_WINDOW_TYPE_DROPDOWN_MENU,
            atoms._NET_WM_WINDOW_TYPE_COMBO,
        ];
        let palettes = [
            atoms._NET_WM_WINDOW_TYPE_DIALOG,
            atoms._NET_WM_WINDOW_TYPE_UTILITY,
            atoms._NET_WM_WINDOW_TYPE_TOOLBAR,
        ];
        if any(&[atoms._NET_WM_WINDOW_TYPE_TOOLTIP, atoms._NET_WM_WINDOW_TYPE_DND]) {
            WindowKind::Tooltip
        } else if any(&[atoms._NET_WM_WINDOW_TYPE_DOCK, atoms._NET_WM_WINDOW_TYPE_DESKTOP]) {
            WindowKind::Shell
        } else if unmanaged && any(&menus) {
            WindowKind::Menu
        } else if unmanaged || any(&[atoms._NET_WM_WINDOW_TYPE_SPLASH]) {
            WindowKind::Popup
        } else if owned || any(&palettes) || any(&menus) {
            WindowKind::Dialog
        } else {
            WindowKind::Normal
        }
    }

    /// Asks about `client`, and gives a function that collects the answers.
    fn describe(
        &self,
        frame: u32,
        client: u32,
        unmanaged: bool,
    ) -> impl FnOnce() -> Option<Window> {
        let (atoms, conn) = (&self.atoms, &self.conn);
        let title = self.property(client, atoms._NET_WM_NAME);
        let old_title = self.property(client, AtomEnum::WM_NAME);
        let class = self.property(client, AtomEnum::WM_CLASS);
        let owner = self.property(client, AtomEnum::WM_TRANSIENT_FOR);
        let [claimed_pid, types, state, old_state, shadow] = [
            atoms._NET_WM_PID,
            atoms._NET_WM_WINDOW_TYPE,
            atoms._NET_WM_STATE,
            atoms.WM_STATE,
            atoms._GTK_FRAME_EXTENTS,
        ]
        .map(|name| self.property(client, name));
        // The server knows the process of clients that set no `_NET_WM_PID`, such as Tk.
        let pid = conn
            .res_query_client_ids(&[ClientIdSpec { client, mask: ClientIdMask::LOCAL_CLIENT_PID }])
            .ok();
        let (size, outer) = (conn.get_geometry(client).ok(), conn.get_geometry(frame).ok());
        let origin = conn.translate_coordinates(client, self.screen.root, 0, 0).ok();
        let attributes = conn.get_window_attributes(client).ok();
        move || {
            let (size, outer, origin) = (answer(size)?, answer(outer)?, answer(origin)?);
            let border = 2 * i32::from(outer.border_width);
            let mut window = Window::default();
            window.id = client.into();
            window.title = text(title).or_else(|| text(old_title)).unwrap_or_default();
            window.app = text(class)
                .and_then(|both| Some(both.split('\0').nth(1)?.to_owned()))
                .unwrap_or_default();
            let known_pid = answer(pid).and_then(|reply| reply.ids.first()?.value.first().copied());
            window.pid =
                known_pid.filter(|&pid| pid != 0).or_else(|| numbers(claimed_pid).first().copied());
            window.process = window.pid.and_then(crate::process::name).unwrap_or_default();
            window.owner = numbers(owner)
                .first()
                .filter(|&&id| id != 0 && id != self.screen.root)
                .map(|&id| id.into());
            window.kind = self.kind(&numbers(types), unmanaged, window.owner.is_some());
            let state = numbers(state);
            window.modal = state.contains(&atoms._NET_WM_STATE_MODAL);
            window.maximized = state.contains(&atoms._NET_WM_STATE_MAXIMIZED_HORZ)
                || state.contains(&atoms._NET_WM_STATE_MAXIMIZED_VERT);
            // Mutter and Muffin keep a window that they hide mapped, for previews. Its workspace
            // would prove nothing: tiling window managers show one on each monitor.
            window.hidden = answer(attributes)?.map_state != MapState::VIEWABLE
                || state.contains(&atoms._NET_WM_STATE_HIDDEN)
                || numbers(old_state).first() == Some(&ICONIC);
            window.bounds = Rect::new(
                origin.dst_x.into(),
                origin.dst_y.into(),
                size.width.into(),
                size.height.into(),
            );
            window.frame = Rect::new(
                outer.x.into(),
                outer.y.into(),
                i32::from(outer.width) + border,
                i32::from(outer.height) + border,
            );
            // GTK draws its own shadow inside the X window; other windows show through it.
            if let [left, right, top, bottom] = numbers(shadow)[..] {
                let all = window.bounds;
                let side = |width: u32| width.min(MAX_SHADOW) as i32;
                window.bounds = Rect::from_edges(
                    all.x + side(left),
                    all.y + side(top),
                    all.right() - side(right),
                    all.bottom() - side(bottom),
                );
            }
            Some(window)
        }
    }

    /// Every top-level window, topmost first and hidden ones last.
    pub(super) fn top_levels(&self) -> Result<Vec<Window>> {
        let mut windows = self.top_levels_and_overlays()?;
        windows.retain(|window| window.app != super::overlay::CLASS);
        Ok(windows)
    }

    pub(super) fn top_levels_and_overlays(&self) -> Result<Vec<Window>> {
        self.top_levels_in(|_| true)
    }

    /// The top-level windows in those children of the root for which `is_wanted` holds.
    fn top_levels_in(&self, is_wanted: impl Fn(u32) -> bool) -> Result<Vec<Window>> {
        self.drain();
        let root = self.screen.root;
        let clients = self.property(root, self.atoms._NET_CLIENT_LIST);
        let root_attributes = self.conn.get_window_attributes(root).ok();
        let active = self.ask_active_window();
        let stack = self.conn.query_tree(root).map_err(failed)?.reply().map_err(failed)?.children;
        let active = active().map(u64::from);
        let clients: Option<Vec<_>> = answer(clients).and_then(|it| Some(it.value32()?.collect()));
        // The list outlives a window manager that has died, and some, such as Weston's, keep none.
        let manager_lists_clients = clients.is_some()
            && answer(root_attributes)
                .is_some_and(|it| it.all_event_masks.contains(EventMask::SUBSTRUCTURE_REDIRECT));
        let children = stack.into_iter().rev().filter(|&child| is_wanted(child));
        let children: Vec<_> =
            children.map(|child| (child, self.conn.get_window_attributes(child).ok())).collect();
        let frames = self.frames(&clients.unwrap_or_default());
        let mut pending = Vec::new();
        for (child, attributes) in children {
            let Some(attributes) = answer(attributes) else { continue };
            if let Some(&client) = frames.get(&child) {
                pending.push((child, self.describe(child, client, false)));
                continue;
            }
            let is_shown = attributes.map_state == MapState::VIEWABLE
                && attributes.class == WindowClass::INPUT_OUTPUT;
            // A window manager maps a frame before it lists the client in it. Until then the frame
            // would pass for a window of the manager's own.
            let is_new_frame = manager_lists_clients && !attributes.override_redirect;
            if is_shown && !is_new_frame {
                pending.push((child, self.describe(child, child, attributes.override_redirect)));
            }
        }
        let mut windows = Vec::new();
        for (child, collect) in pending {
            let Some(mut window) = collect() else { continue };
            if frames.contains_key(&child) || !is_helper(&window) {
                window.active = active == Some(window.id);
                windows.push(window);
            }
        }
        windows.sort_by_key(|window| window.hidden);
        Ok(windows)
    }

    /// The window under `point` by the server's own test, which knows shaped windows.
    pub(super) fn top_level_at(&self, point: Point) -> Result<Option<Window>> {
        if !self.extent()?.contains(point) {
            return Ok(None);
        }
        let root = self.screen.root;
        let hit = self
            .conn
            .translate_coordinates(root, root, point.x as i16, point.y as i16)
            .map_err(failed)?;
        let frame = hit.reply().map_err(failed)?.child;
        if frame == x11rb::NONE {
            return Ok(None);
        }
        let listed = self.top_levels_in(|child| child == frame)?.pop();
        // A window that is not listed would still take the click.
        Ok(listed.or_else(|| self.describe(frame, frame, true)()))
    }
}
