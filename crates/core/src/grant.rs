//! The remedy for a missing macOS permission, which both the tree and the desktop give.

use crate::{Error, ErrorCode};

/// The pane of System Settings that allows reading trees and sending input.
pub const ACCESSIBILITY: &str = "Accessibility";
/// The pane that allows capture, and reading window titles.
pub const SCREEN_RECORDING: &str = "Screen Recording";

/// The apps whose bundle identifiers do not give their names away.
const APPS: &[(&str, &str)] = &[
    ("com.apple.Terminal", "Terminal"),
    ("com.googlecode.iterm2", "iTerm"),
    ("com.microsoft.VSCode", "Visual Studio Code"),
    ("com.todesktop.230313mzl4w4u92", "Cursor"),
];

/// The `permission_denied` failure for `pane`.
pub fn missing(pane: &str) -> Error {
    // macOS credits a program to the app that launched it, whose identifier it inherits here.
    remedy(pane, std::env::var("__CFBundleIdentifier").ok().as_deref())
}

fn remedy(pane: &str, bundle: Option<&str>) -> Error {
    let app = match bundle.filter(|bundle| !bundle.is_empty()) {
        Some(bundle) => match APPS.iter().find(|app| app.0 == bundle) {
            Some(app) => app.1.to_owned(),
            None => format!("the app that started Waypost ({bundle})"),
        },
        None => "the terminal or editor that started Waypost".to_owned(),
    };
    let message = format!(
        "macOS has not granted {pane}: switch on {app} in System Settings > Privacy & Security > \
         {pane} and start that app again, or run `waypost doctor --prompt`"
    );
    Error::new(ErrorCode::PermissionDenied, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_remedy_names_the_app_to_grant() {
        for (bundle, named) in [
            (Some("com.googlecode.iterm2"), "switch on iTerm in"),
            (Some("org.example.Editor"), "(org.example.Editor)"),
            (None, "the terminal or editor"),
        ] {
            assert!(remedy(SCREEN_RECORDING, bundle).message.contains(named), "{bundle:?}");
        }
    }
}
