//! What a window is for, by its class and styles.

use waypost_core::WindowKind;

const WS_POPUP: u32 = 0x8000_0000;
const WS_CAPTION: u32 = 0x00C0_0000;
const WS_EX_TOOLWINDOW: u32 = 0x0080;
const WS_EX_NOACTIVATE: u32 = 0x0800_0000;

pub(super) fn kind(class: &str, style: u32, extended: u32, owned: bool) -> WindowKind {
    let bare = style & WS_POPUP != 0 && style & WS_CAPTION != WS_CAPTION;
    match class {
        "#32768" | "ComboLBox" => WindowKind::Menu,
        "tooltips_class32" | "SysShadow" => WindowKind::Tooltip,
        "Shell_TrayWnd" | "Shell_SecondaryTrayWnd" | "Progman" | "WorkerW" => WindowKind::Shell,
        _ if bare && extended & (WS_EX_TOOLWINDOW | WS_EX_NOACTIVATE) != 0 => WindowKind::Popup,
        _ if owned || extended & WS_EX_TOOLWINDOW != 0 => WindowKind::Dialog,
        _ => WindowKind::Normal,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn menus_dialogs_and_borderless_games_are_told_apart() {
        assert_eq!(kind("#32768", WS_POPUP, WS_EX_TOOLWINDOW, false), WindowKind::Menu);
        assert_eq!(kind("#32770", WS_POPUP | WS_CAPTION, 0, true), WindowKind::Dialog);
        assert_eq!(kind("#32770", WS_POPUP | WS_CAPTION, 0, false), WindowKind::Normal);
        assert_eq!(kind("Chrome_WidgetWin_1", WS_POPUP, WS_EX_NOACTIVATE, true), WindowKind::Popup);
        assert_eq!(kind("SDL_app", WS_POPUP, 0, false), WindowKind::Normal);
    }
}
