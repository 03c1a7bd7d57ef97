//! sway's IPC: its tree of containers as a stack of windows, and commands to them.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use waypost_core::{Error, Rect, Result, WindowId, WindowKind};

use crate::wayland::client::{Client, peer};
use crate::wayland::compositor::{Command, Listed, PATIENCE, failed};

const MAGIC: &[u8] = b"i3-ipc";
const RUN_COMMAND: u32 = 0;
const GET_TREE: u32 = 4;
/// Added to a container's number, to keep it apart from those of X windows.
const NATIVE: u64 = 1 << 32;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Node {
    id: u64,
    name: Option<String>,
    app_id: Option<String>,
    pid: Option<u32>,
    /// The X window.
    window: Option<u64>,
    window_properties: Properties,
    /// Only windows have this.
    visible: Option<bool>,
    focused: bool,
    fullscreen_mode: u8,
    rect: Rect,
    window_rect: Rect,
    deco_rect: Rect,
    nodes: Vec<Node>,
    /// From the bottom up.
    floating_nodes: Vec<Node>,
}

#[derive(Default, Deserialize)]
struct Properties {
    class: Option<String>,
}

#[derive(Deserialize)]
struct Outcome {
    error: Option<String>,
}

impl Node {
    /// Adds the windows below this node, topmost first, each with whether it floats.
    fn collect<'a>(&'a self, floats: bool, found: &mut Vec<(&'a Self, bool)>) {
        found.extend(self.visible.map(|_| (self, floats)));
        self.floating_nodes.iter().rev().for_each(|node| node.collect(true, found));
        self.nodes.iter().for_each(|node| node.collect(floats, found));
    }

    fn window_id(&self) -> WindowId {
        self.window.unwrap_or(self.id | NATIVE)
    }

    fn windows(&self) -> Vec<Listed> {
        let mut found = Vec::new();
        self.collect(false, &mut found);
        // A floating window may reach over to another monitor.
        found.sort_by_key(|(_, floats)| !floats);
        let list = |&(node, floats): &(&Self, bool)| {
            let mut listed = Listed { x11: node.window.is_some(), ..Listed::default() };
            let (window, outer, title) = (&mut listed.window, node.rect, node.deco_rect.height);
            window.id = node.window_id();
            window.title = node.name.clone().unwrap_or_default();
            window.app =
                node.app_id.clone().or(node.window_properties.class.clone()).unwrap_or_default();
            window.pid = node.pid;
            window.bounds = node.window_rect.offset(outer.x, outer.y);
            window.frame = outer.union(outer.offset(0, -title));
            window.active = node.focused;
            window.hidden = node.visible != Some(true);
            window.maximized = node.fullscreen_mode != 0;
            // sway names no window's parent, but floats each that has one.
            let earlier = found.iter().filter(|it| it.0.pid == node.pid && it.0.id < node.id);
            window.owner =
                earlier.min_by_key(|it| it.0.id).filter(|_| floats).map(|it| it.0.window_id());
            if window.owner.is_some() {
                window.kind = WindowKind::Dialog;
            }
            listed
        };
        found.iter().map(list).collect()
    }
}

pub(in crate::wayland) struct Ipc(UnixStream);

impl Ipc {
    /// Connects to the sway that `client` is connected to. SWAYSOCK may name another, or a dead one.
    pub(in crate::wayland) fn connect(client: &Client) -> Result<Self> {
        let files = dirs::runtime_dir().and_then(|folder| std::fs::read_dir(folder).ok());
        let name = format!(".{}.sock", client.pid.unwrap_or_default());
        let is_usual = |it: &str| it.starts_with("sway-ipc.") && it.ends_with(&name);
        let usual = files.into_iter().flatten().flatten();
        let usual =
            usual.filter(|it| is_usual(&it.file_name().to_string_lossy())).map(|it| it.path());
        let paths = usual.chain(std::env::var_os("SWAYSOCK").map(PathBuf::from));
        let mut streams = paths.filter_map(|path| UnixStream::connect(path).ok());
        let stream = streams.find(|it| peer(it) == client.pid);
        let stream = stream.ok_or_else(|| failed("sway's socket is missing"))?;
        stream.set_read_timeout(Some(PATIENCE)).map_err(failed)?;
        Ok(Self(stream))
    }

    fn exchange<T: DeserializeOwned>(&mut self, kind: u32, payload: &str) -> std::io::Result<T> {
        let length = (payload.len() as u32).to_ne_bytes();
        self.0.write_all(&[MAGIC, &length, &kind.to_ne_bytes(), payload.as_bytes()].concat())?;
        let (mut head, mut body) = ([0; 14], Vec::new());
        self.0.read_exact(&mut head)?;
        let length = u32::from_ne_bytes([head[6], head[7], head[8], head[9]]);
        (&self.0).take(length.into()).read_to_end(&mut body)?;
        // A title may be any bytes.
        Ok(serde_json::from_str(&String::from_utf8_lossy(&body))?)
    }

    fn ask<T: DeserializeOwned>(&mut self, kind: u32, payload: &str) -> Result<T> {
        self.exchange(kind, payload).map_err(|error| {
            // A late answer would be taken for the next one's.
            let _ = self.0.shutdown(std::net::Shutdown::Both);
            failed(error)
        })
    }

    pub(super) fn windows(&mut self) -> Result<Vec<Listed>> {
        Ok(self.ask::<Node>(GET_TREE, "")?.windows())
    }

    pub(super) fn command(&mut self, window: WindowId, command: Command) -> Result<()> {
        let words = match command {
            Command::Activate => "focus".into(),
            Command::Frame(Rect { x, y, width, height, .. }) => format!(
                "floating enable, resize set {width} px {height} px, move absolute position {x} {y}"
            ),
            Command::Minimize => "move scratchpad".into(),
            Command::Maximize => "fullscreen enable".into(),
            Command::Unmaximize => "fullscreen disable".into(),
            Command::Close => "kill".into(),
        };
        let key = if window & NATIVE == 0 { "id" } else { "con_id" };
        let outcomes: Vec<Outcome> =
            self.ask(RUN_COMMAND, &format!("[{key}={}] {words}", window & !NATIVE))?;
        let refusal = outcomes.into_iter().find_map(|it| it.error);
        refusal.map_or(Ok(()), |why| Err(Error::failed(format!("sway refused: {why}"))))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn floating_windows_come_first_and_a_later_one_of_an_app_is_its_dialog() {
        let window = |id: u64, pid: u32| {
            json!({
                "id": id, "pid": pid, "visible": true,
                "rect": Rect::<()>::new(100, 125, 404, 302),
                "window_rect": Rect::<()>::new(2, 0, 400, 300),
                "deco_rect": Rect::<()>::new(100, 100, 404, 25),
            })
        };
        let tree = json!({ "nodes": [
            { "nodes": [window(5, 1)] },
            { "floating_nodes": [window(6, 2), window(7, 1)] },
        ]});
        let windows = serde_json::from_value::<Node>(tree).unwrap().windows();
        let told: Vec<_> = windows.iter().map(|it| (it.window.id, it.window.owner)).collect();
        assert_eq!(told, [(NATIVE + 7, Some(NATIVE + 5)), (NATIVE + 6, None), (NATIVE + 5, None)]);
        assert_eq!(windows[0].window.bounds, Rect::new(102, 125, 400, 300));
        assert_eq!(windows[0].window.frame, Rect::new(100, 100, 404, 327));
    }
}
