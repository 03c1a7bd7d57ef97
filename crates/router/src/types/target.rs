//! Which window a call is about.

use std::path::PathBuf;

use waypost_core::{Error, ErrorCode, Result, Window, WindowKind, text};

/// The most windows that an error lists.
const LISTED: usize = 12;

/// What a call looks at. With nothing set it is the active window; several conditions must all hold.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Target {
    pub(crate) title: Option<String>,
    pub(crate) app: Option<String>,
    pub(crate) pid: Option<u32>,
    pub(crate) id: Option<u64>,
    pub(crate) image: Option<PathBuf>,
    pub(crate) recording: Option<PathBuf>,
}

impl Target {
    /// The active window.
    pub fn new() -> Self {
        Self::default()
    }

    /// The window whose title is, or else holds, `title`, in any case.
    #[must_use]
    pub fn window(self, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    /// The windows of the app or executable called `name`.
    #[must_use]
    pub fn app(self, name: impl Into<String>) -> Self {
        Self { app: Some(name.into()), ..self }
    }

    /// The windows of this process.
    #[must_use]
    pub fn pid(self, pid: u32) -> Self {
        Self { pid: Some(pid), ..self }
    }

    /// The window with this [`Window::id`].
    #[must_use]
    pub fn id(self, id: u64) -> Self {
        Self { id: Some(id), ..self }
    }

    /// An image file in place of the screen.
    #[must_use]
    pub fn image(self, path: impl Into<PathBuf>) -> Self {
        Self { image: Some(path.into()), ..self }
    }

    /// A saved snapshot in place of the screen.
    #[must_use]
    pub fn recording(self, path: impl Into<PathBuf>) -> Self {
        Self { recording: Some(path.into()), ..self }
    }

    pub(crate) fn names_window(&self) -> bool {
        self.title.is_some() || self.app.is_some() || self.pid.is_some() || self.id.is_some()
    }

    /// Whether it names an app rather than one of its windows.
    pub(crate) fn is_whole_app(&self) -> bool {
        self.names_window() && self.title.is_none() && self.id.is_none()
    }

    fn wanted(&self) -> String {
        let parts = [
            self.title.as_ref().map(|title| format!("{title:?} in its title")),
            self.app.as_ref().map(|app| format!("the app {app:?}")),
            self.pid.map(|pid| format!("the pid {pid}")),
            self.id.map(|id| format!("the id {id}")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" and ")
    }

    /// Whether every condition holds for `window`.
    pub(crate) fn admits(&self, window: &Window) -> bool {
        !window.withheld
            && self.title.as_ref().is_none_or(|title| {
                text::fold(without_own_command(&window.title)).contains(&text::fold(title))
            })
            && self.app.as_ref().is_none_or(|app| window.runs(app))
            && self.pid.is_none_or(|pid| window.pid == Some(pid))
            && self.id.is_none_or(|id| window.id == id)
    }

    /// The one window of `windows` that this names.
    pub(crate) fn choose<'a>(&self, windows: &'a [Window]) -> Result<&'a Window> {
        let real = || {
            windows.iter().filter(|window| {
                matches!(window.kind, WindowKind::Normal | WindowKind::Dialog | WindowKind::Shell)
                    && !window.withheld
            })
        };
        if !self.names_window() {
            let none = || {
                Error::new(ErrorCode::NotFound, format!("no window is active; {}", listing(real())))
            };
            let active = windows.iter().find(|window| window.active);
            // A tray icon's menu holds the keyboard, and belongs to no active window.
            let is_stray_menu = |it: &&Window| {
                it.kind == WindowKind::Menu
                    && !it.hidden
                    && it.owner.is_none_or(|owner| real().all(|shown| shown.id != owner))
                    && it.pid.is_some_and(|pid| active.is_none_or(|active| active.pid != Some(pid)))
            };
            return windows.iter().rfind(is_stray_menu).or(active).ok_or_else(none);
        }
        let title = self.title.as_deref().map(text::fold);
        if title.as_ref().is_some_and(String::is_empty) {
            return Err(Error::invalid("the window title to look for is empty"));
        }
        let mut found: Vec<_> = real().filter(|window| self.admits(window)).collect();
        if found.is_empty() {
            // A tooltip by its id, or the menu of an app that has no window. Submenus are above that.
            found.extend(windows.iter().rfind(|window| !window.hidden && self.admits(window)));
        }
        let mut prefer = |better: &dyn Fn(&Window) -> bool| {
            if found.iter().any(|window| better(window)) {
                found.retain(|window| better(window));
            }
        };
        prefer(&|window| Some(text::fold(&window.title)) == title);
        // An app's name means its minimised document rather than its panel or its menu bar.
        prefer(&|window| window.kind != WindowKind::Shell || title.is_some());
        prefer(&|window| !window.hidden);
        let one_app =
            found.windows(2).all(|pair| pair[0].pid == pair[1].pid && pair[0].pid.is_some());
        if one_app && found.iter().any(|window| window.kind == WindowKind::Normal) {
            found.retain(|window| window.kind == WindowKind::Normal);
        }
        match found[..] {
            [] => Err(Error::new(
                ErrorCode::NotFound,
                format!("no window has {}; {}", self.wanted(), listing(real())),
            )),
            [only] => Ok(only),
            [top, ..] if one_app && self.is_whole_app() => Ok(top),
            _ => Err(Error::new(
                ErrorCode::Ambiguous,
                format!("several windows have {}; {}", self.wanted(), listing(found.into_iter())),
            )),
        }
    }
}

/// `title` up to a `waypost` command that names a window. A terminal shows the command that it runs,
/// and so would always have the sought text in its title.
fn without_own_command(title: &str) -> &str {
    let lower = title.to_ascii_lowercase();
    let option = [" --window", " -w"].iter().filter_map(|option| lower.rfind(option)).max();
    let start = option.and_then(|at| {
        let mut programs = lower[..=at].match_indices("waypost").map(|(start, _)| start);
        programs.find(|start| {
            let rest = &lower[start + "waypost".len()..];
            rest.strip_prefix(".exe").unwrap_or(rest).starts_with([' ', '"'])
        })
    });
    &title[..start.unwrap_or(title.len())]
}

fn listing<'a>(windows: impl Iterator<Item = &'a Window>) -> String {
    let line = |window: &Window| {
        format!("{:?} (pid {}, id {})", window.title, window.pid.unwrap_or_default(), window.id)
    };
    let lines: Vec<_> = windows.take(LISTED).map(line).collect();
    if lines.is_empty() {
        "there are no windows".into()
    } else {
        format!("choose from {}", lines.join(", "))
    }
}
