//! Matches a window of the window system to the tab that it shows.

use waypost_core::{Error, ErrorCode, Rect, Result, Scope, Window};

use crate::driver::Tab;

/// Words in the names of browsers that can load the extension.
const BROWSERS: &[&str] = &[
    "arc", "brave", "chrome", "chromium", "comet", "edge", "helium", "msedge", "opera", "thorium",
    "vivaldi", "yandex",
];
/// Those of the browsers that cannot.
const OTHER_BROWSERS: &[&str] = &["epiphany", "firefox", "librewolf", "safari", "waterfox", "zen"];
/// How far, in device-independent pixels, borders and shadows can put the two accounts apart.
const BORDER_SLACK: f64 = 48.0;
/// Windows whose places differ by less than this cannot be told apart by place.
const SAME_PLACE: f64 = 4.0;

fn is_among(window: &Window, apps: &[&str]) -> bool {
    let names = format!("{} {}", window.process, window.app).to_lowercase();
    names.split(|c: char| !c.is_alphabetic()).any(|word| apps.contains(&word))
}

/// Whether the extension could be running in the window's app.
pub fn is_browser(window: &Window) -> bool {
    is_among(window, BROWSERS)
}

/// Whether the window's app is a web browser of any make.
pub fn is_web_browser(window: &Window) -> bool {
    is_browser(window) || is_among(window, OTHER_BROWSERS)
}

/// Whether the window may be an Electron app's, whose program has Chromium's resources beside it.
/// Only Linux tells where a process's program is.
pub fn may_embed_chromium(window: &Window) -> bool {
    let program = window.pid.and_then(|pid| std::fs::read_link(format!("/proc/{pid}/exe")).ok());
    program.is_none_or(|it| it.with_file_name("resources.pak").exists())
}

/// Whether the window's title holds a page's, as browsers add their own name to it.
pub fn has_title(window: &Window, title: &str) -> bool {
    let title: Vec<_> = title.split_whitespace().collect();
    let shown: Vec<_> = window.title.split_whitespace().collect();
    !title.is_empty() && shown.windows(title.len()).any(|run| run == title)
}

/// How far the tab's window is from `rect`, or `None` when it cannot be that window.
/// On Wayland a browser does not know its place.
fn distance(tab: &Tab, rect: Rect, knows_place: bool) -> Option<f64> {
    let [left, top, width, height] = tab.window;
    // Displays are scaled in steps of 5% or more, whereas borders skew the plain ratio a little.
    let plain = f64::from(rect.width) / width;
    let scales = [plain, (plain * 4.0).round() / 4.0, (plain * 20.0).round() / 20.0];
    let scales = scales.map(|scale| if cfg!(target_os = "macos") { 1.0 } else { scale });
    let at = |scale: f64| {
        let gap = |ours: i32, theirs: f64| (f64::from(ours) / scale - theirs).abs();
        let size = gap(rect.width, width).max(gap(rect.height, height));
        let place = if knows_place { gap(rect.x, left).max(gap(rect.y, top)) } else { 0.0 };
        // With monitors of mixed scales, Windows has no one factor for places.
        let near = place <= BORDER_SLACK || cfg!(windows);
        (scale >= 0.5 && size <= BORDER_SLACK && near).then_some(size + place)
    };
    scales.into_iter().filter_map(at).min_by(f64::total_cmp)
}

/// The tab that the scope's window shows, if any.
///
/// The places of the windows must agree, and so must the title, the address in the accessibility
/// tree or the focus. `by_place` waives the second test, for a caller that checks the document.
pub fn choose(scope: &Scope, tabs: Vec<Tab>, by_place: bool) -> Result<Option<Tab>> {
    let window = &scope.window;
    let active = window.active || scope.windows.iter().any(|window| window.active);
    let mut ranked: Vec<_> = tabs
        .into_iter()
        .filter_map(|tab| {
            let outer = window.surface.and_then(|it| it.buffer).unwrap_or(window.frame);
            let distances =
                [window.bounds, outer].map(|rect| distance(&tab, rect, window.surface.is_none()));
            let distance = distances.into_iter().flatten().min_by(f64::total_cmp)?;
            let titled = has_title(window, &tab.title);
            let addressed =
                scope.pages.iter().any(|page| page.url == tab.url && !page.url.is_empty());
            // A tab that has the focus is not in a window that lacks it, whatever its title.
            let possible = active || !tab.focused;
            let evident = titled || addressed || tab.focused;
            (by_place || possible && evident).then_some((
                (tab.focused == active, addressed, titled),
                distance,
                tab,
            ))
        })
        .collect();
    ranked.sort_by(|a, b| b.0.cmp(&a.0).then(a.1.total_cmp(&b.1)));
    if let [first, second, ..] = ranked.as_slice()
        && first.0 == second.0
        && second.1 - first.1 < SAME_PLACE
    {
        return Err(Error::new(
            ErrorCode::EngineUnavailable,
            "two browser windows have this title and place: move one, or bring it to the front",
        ));
    }
    Ok(ranked.into_iter().next().map(|(.., tab)| tab))
}

/// Fails for pages that the browser lets no extension into.
pub fn ensure_scriptable(tab: &Tab) -> Result<()> {
    let scheme = tab.url.split_once(':').map_or("", |(scheme, _)| scheme);
    let store = tab.url.starts_with("https://chromewebstore.google.com/");
    if store || !matches!(scheme, "http" | "https" | "file" | "blob" | "data" | "about" | "") {
        return Err(Error::unavailable(format!(
            "the browser lets no extension into {:?}: its own pages are read through the \
             accessibility tree or by sight",
            tab.url
        )));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scope(title: &str, bounds: Rect, active: bool) -> Scope {
        let mut window = Window::default();
        (window.title, window.bounds, window.frame) = (title.into(), bounds, bounds);
        window.active = active;
        Scope::of(window)
    }

    fn tab(id: &str, title: &str, left: f64, focused: bool) -> Tab {
        let window = [left, 0.0, 800.0, 600.0];
        Tab { id: id.into(), title: title.into(), window, focused, ..Tab::default() }
    }

    fn chosen(scope: &Scope, tabs: &[Tab]) -> Result<Option<String>> {
        Ok(choose(scope, tabs.to_vec(), false)?.map(|tab| tab.id))
    }

    #[test]
    fn twins_are_told_apart_by_place_then_focus_and_else_refused() {
        let inbox = |x, active| scope("Inbox - Chromium", Rect::new(x, 0, 800, 600), active);
        let apart = [tab("a", "Inbox", 0.0, false), tab("b", "Inbox", 20.0, false)];
        assert_eq!(chosen(&inbox(20, false), &apart).unwrap().unwrap(), "b");
        let stacked = [tab("a", "Inbox", 0.0, true), tab("b", "Inbox", 0.0, false)];
        assert_eq!(chosen(&inbox(0, true), &stacked).unwrap().unwrap(), "a");
        assert_eq!(chosen(&inbox(0, false), &stacked).unwrap().unwrap(), "b");
        let alike = [tab("a", "Inbox", 0.0, false), tab("b", "Inbox", 0.0, false)];
        assert!(chosen(&inbox(0, false), &alike).is_err());
    }

    #[test]
    fn a_window_of_a_browser_without_the_extension_gets_no_tab() {
        let here = |title, width| scope(title, Rect::new(0, 0, width, 600), false);
        assert_eq!(chosen(&here("Inbox", 500), &[tab("a", "Inbox", 0.0, false)]).unwrap(), None);
        assert_eq!(chosen(&here("Inboxes", 800), &[tab("a", "Inbox", 0.0, false)]).unwrap(), None);
        assert_eq!(chosen(&here("Inbox", 800), &[tab("a", "Inbox", 0.0, true)]).unwrap(), None);
    }

    #[cfg(not(target_os = "macos"))]
    #[test]
    fn the_display_scale_is_worked_out() {
        let scaled = scope("Inbox", Rect::new(150, 0, 1200, 900), false);
        assert!(chosen(&scaled, &[tab("a", "Inbox", 100.0, false)]).unwrap().is_some());
    }

    #[test]
    fn browsers_are_known_by_whole_words() {
        let named = |process: &str| {
            let mut window = Window::default();
            window.process = process.into();
            is_browser(&window)
        };
        assert!(["chrome.exe", "Google Chrome", "brave-browser", "msedge"].into_iter().all(named));
        assert!(!["mousepad", "firefox-esr", "ledger", "search"].into_iter().any(named));
    }
}
