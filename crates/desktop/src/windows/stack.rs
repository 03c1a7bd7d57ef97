//! Makes sense of Windows' top-level windows, by their classes and styles.

use waypost_core::{Window, WindowKind};

/// The style of a window with no frame of the system's.
pub const WS_POPUP: u32 = 0x8000_0000;
const WS_CAPTION: u32 = 0x00C0_0000;
const WS_EX_TOOLWINDOW: u32 = 0x0080;
/// The style of a window that a click does not activate.
pub const WS_EX_NOACTIVATE: u32 = 0x0800_0000;

/// The class of a UWP app's frame, which another process hosts.
pub const FRAME: &str = "ApplicationFrameWindow";
/// The class of a UWP app's content, and of Start and Search.
pub const CORE: &str = "Windows.UI.Core.CoreWindow";

/// A top-level window as the system describes it.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    /// All but its kind.
    pub window: Window,
    /// Its window class.
    pub class: String,
    /// Its `WS_…` bits.
    pub style: u32,
    /// Its `WS_EX_…` bits.
    pub extended: u32,
    /// For a UWP frame, the pid and the name of the process that draws in it.
    pub guest: Option<(u32, String)>,
}

impl Entry {
    fn kind(&self) -> WindowKind {
        let is_bare = self.style & WS_POPUP != 0 && self.style & WS_CAPTION != WS_CAPTION;
        let has = |bits| self.extended & bits != 0;
        match &*self.class {
            "#32768" | "ComboLBox" => WindowKind::Menu,
            "tooltips_class32" | "SysShadow" => WindowKind::Tooltip,
            "Shell_TrayWnd" | "Shell_SecondaryTrayWnd" | "Progman" | "WorkerW" | CORE => {
                WindowKind::Shell
            }
            "Microsoft.UI.Content.PopupWindowSiteBridge" | "Xaml_WindowedPopupClass" => {
                WindowKind::Popup
            }
            _ if is_bare && has(WS_EX_TOOLWINDOW | WS_EX_NOACTIVATE) => WindowKind::Popup,
            _ if self.window.owner.is_some() || has(WS_EX_TOOLWINDOW) => WindowKind::Dialog,
            _ => WindowKind::Normal,
        }
    }

    /// The window, with its kind and the app that a user takes it for.
    pub fn describe(self) -> Window {
        let mut window = Window::default();
        let kind = self.kind();
        window.clone_from(&self.window);
        window.kind = kind;
        window.app.clone_from(&window.process);
        window.shares_process = window.runs("explorer") || self.class == FRAME;
        if let Some((pid, process)) = self.guest {
            (window.pid, window.process) = (Some(pid), process);
        }
        if self.class == FRAME {
            // The frame ends its title with the app's name, which the executable's need not resemble.
            window.app = window.title.rsplit(" - ").next().unwrap_or_default().into();
        } else if self.class.ends_with("TrayWnd") && window.title.is_empty() {
            window.title = "Taskbar".into();
        }
        window
    }
}

/// The windows of a list that is topmost first, with the hidden ones last.
pub fn windows(mut entries: Vec<Entry>) -> Vec<Window> {
    // A minimised UWP app's content leaves its frame, and waits as a hidden window of the same title.
    let is_parked = |it: &mut Entry| it.class == CORE && it.window.hidden;
    for parked in entries.extract_if(.., is_parked).map(|it| it.window).collect::<Vec<_>>() {
        let is_its = |it: &&mut Entry| {
            it.class == FRAME && it.guest.is_none() && it.window.title == parked.title
        };
        if let Some(frame) = entries.iter_mut().find(is_its) {
            frame.guest = parked.pid.map(|pid| (pid, parked.process));
        }
    }
    let is_real = |Entry { window, .. }: &Entry| {
        window.frame.width > 1
            && window.frame.height > 1
            && !(window.hidden && window.title.is_empty())
    };
    let mut windows: Vec<_> = entries.into_iter().filter(is_real).map(Entry::describe).collect();
    windows.sort_by_key(|window| window.hidden);
    windows
}

/// `listed` under those of `others` that it lacks. The usual list leaves out Start and Search, which
/// lie above it all.
pub fn with_unlisted<T: PartialEq>(listed: Vec<T>, others: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut all = Vec::new();
    for other in others {
        if !listed.contains(&other) && !all.contains(&other) {
            all.push(other);
        }
    }
    all.extend(listed);
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind(class: &str, style: u32, extended: u32, is_owned: bool) -> WindowKind {
        let mut entry = Entry { class: class.into(), style, extended, ..Entry::default() };
        entry.window.owner = is_owned.then_some(1);
        entry.kind()
    }

    #[test]
    fn menus_dialogs_and_borderless_games_are_told_apart() {
        assert_eq!(kind("#32768", WS_POPUP, WS_EX_TOOLWINDOW, false), WindowKind::Menu);
        assert_eq!(kind("#32770", WS_POPUP | WS_CAPTION, 0, true), WindowKind::Dialog);
        assert_eq!(kind("#32770", WS_POPUP | WS_CAPTION, 0, false), WindowKind::Normal);
        assert_eq!(kind("Chrome_WidgetWin_1", WS_POPUP, WS_EX_NOACTIVATE, true), WindowKind::Popup);
        assert_eq!(kind("SDL_app", WS_POPUP, 0, false), WindowKind::Normal);
    }
}
