//! Lists top-level windows. Requests for all windows go out before any reply is read.

use std::collections::HashMap;

use waypost_core::{Point, Rect, Result, Window, WindowKind};
use x11rb::cookie::Cookie;
use x11rb::protocol::res::{ClientIdMask, ClientIdSpec, ConnectionExt as _};
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ConnectionExt as _, GetPropertyReply, MapState, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::x11_utils::TryParse;

use super::{X11, failed};

/// The longest property that is read, in 32-bit units.
const PROPERTY_LIMIT: u32 = 16 * 1024;

/// A window, and the child of the root that holds it.
pub(super) struct TopLevel {
    pub(super) frame: u32,
    pub(super) window: Window,
}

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

fn process_name(pid: u32) -> Option<String> {
    // `comm` keeps a script's own name, but is cut at 15 bytes.
    let short = std::fs::read_to_string(format!("/proc/{pid}/comm")).ok()?.trim_end().to_owned();
    let program = std::fs::read_link(format!("/proc/{pid}/exe")).ok();
    let full = program.and_then(|path| Some(path.file_name()?.to_str()?.to_owned()));
    Some(full.filter(|full| short.len() == 15 && full.starts_with(&short)).unwrap_or(short))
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
        match () {
            () if any(&[atoms._NET_WM_WINDOW_TYPE_TOOLTIP, atoms._NET_WM_WINDOW_TYPE_DND]) => {
                WindowKind::Tooltip
            }
            () if any(&[atoms._NET_WM_WINDOW_TYPE_DOCK, atoms._NET_WM_WINDOW_TYPE_DESKTOP]) => {
                WindowKind::Shell
            }
            () if unmanaged && any(&menus) => WindowKind::Menu,
            () if unmanaged || any(&[atoms._NET_WM_WINDOW_TYPE_SPLASH]) => WindowKind::Popup,
            () if owned || any(&palettes) || any(&menus) => WindowKind::Dialog,
            () => WindowKind::Normal,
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
        let (title, old_title) =
            (self.property(client, atoms._NET_WM_NAME), self.property(client, AtomEnum::WM_NAME));
        let class = self.property(client, AtomEnum::WM_CLASS);
        let owner = self.property(client, AtomEnum::WM_TRANSIENT_FOR);
        let [claimed_pid, types, state, shadow] = [
            atoms._NET_WM_PID,
            atoms._NET_WM_WINDOW_TYPE,
            atoms._NET_WM_STATE,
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
            window.process = window.pid.and_then(process_name).unwrap_or_default();
            window.owner = numbers(owner)
                .first()
                .filter(|&&id| id != 0 && id != self.screen.root)
                .map(|&id| id.into());
            window.kind = self.kind(&numbers(types), unmanaged, window.owner.is_some());
            window.modal = numbers(state).contains(&atoms._NET_WM_STATE_MODAL);
            window.hidden = answer(attributes)?.map_state != MapState::VIEWABLE;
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
                let (all, side) = (window.bounds, |width: u32| width.min(1000) as i32);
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
    pub(super) fn top_levels(&self) -> Result<Vec<TopLevel>> {
        let mut tops = self.top_levels_and_overlays()?;
        tops.retain(|top| top.window.app != super::overlay::CLASS);
        Ok(tops)
    }

    pub(super) fn top_levels_and_overlays(&self) -> Result<Vec<TopLevel>> {
        self.drain();
        let root = self.screen.root;
        let (clients, active) = (
            self.property(root, self.atoms._NET_CLIENT_LIST),
            self.property(root, self.atoms._NET_ACTIVE_WINDOW),
        );
        let focus = self.conn.get_input_focus().ok();
        let stack = self.conn.query_tree(root).map_err(failed)?.reply().map_err(failed)?.children;
        let active = numbers(active).first().copied().or_else(|| Some(answer(focus)?.focus));
        let frames = self.frames(&numbers(clients));
        let attributes: Vec<_> =
            stack.iter().rev().map(|&id| (id, self.conn.get_window_attributes(id).ok())).collect();
        let mut pending = Vec::new();
        for (frame, attributes) in attributes {
            let Some(attributes) = answer(attributes) else { continue };
            if let Some(&client) = frames.get(&frame) {
                pending.push((frame, self.describe(frame, client, false)));
            } else if attributes.map_state == MapState::VIEWABLE
                && attributes.class == WindowClass::INPUT_OUTPUT
            {
                pending.push((frame, self.describe(frame, frame, attributes.override_redirect)));
            }
        }
        let described = pending
            .into_iter()
            .filter_map(|(frame, collect)| Some(TopLevel { frame, window: collect()? }));
        // Toolkits and window managers keep tiny or off-screen windows for their own use.
        let real = |top: &TopLevel| {
            let at = top.window.frame;
            frames.contains_key(&top.frame)
                || at.width > 1 && at.height > 1 && at.right() > 0 && at.bottom() > 0
        };
        let mut tops: Vec<_> = described.filter(real).collect();
        for top in &mut tops {
            top.window.active = active.map(u64::from) == Some(top.window.id);
        }
        tops.sort_by_key(|top| top.window.hidden);
        Ok(tops)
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
        let listed =
            self.top_levels()?.into_iter().find(|top| top.frame == frame).map(|top| top.window);
        Ok(listed.or_else(|| self.describe(frame, frame, true)()))
    }
}
