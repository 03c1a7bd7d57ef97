//! Finds an app's command by the name that its menu entry shows.

use std::collections::HashSet;
use std::path::PathBuf;

use configparser::ini::Ini;
use waypost_core::{Error, ErrorCode, Result, text};

const GROUP: &str = "Desktop Entry";
/// The codes of an `Exec` line that stand for the files or addresses to open.
const FILE_CODES: [&str; 4] = ["%f", "%F", "%u", "%U"];

/// What starting an app takes of its entry.
struct App {
    /// Its file's name, without `.desktop`.
    id: String,
    /// In every language, folded.
    names: Vec<String>,
    exec: Vec<String>,
    is_in_menu: bool,
}

impl App {
    /// `None` for an entry that has been deleted, or that opens no window of its own.
    fn parse(id: String, entry: &str) -> Option<Self> {
        let mut ini = Ini::new_cs();
        ini.set_inline_comment_symbols(Some(&[]));
        let mut defaults = ini.defaults();
        defaults.delimiters = vec!['='];
        ini.load_defaults(defaults);
        let group = ini.read(entry.trim_start_matches('\u{feff}').into()).ok()?.remove(GROUP)?;
        let get = |key: &str| group.get(key).and_then(Option::as_deref);
        let is = |key| get(key) == Some("true");
        if is("Hidden") || is("Terminal") {
            return None;
        }
        let names = group.keys().filter(|key| *key == "Name" || key.starts_with("Name["));
        Some(Self {
            id,
            names: names.filter_map(|key| get(key)).map(text::fold).collect(),
            exec: shlex::split(&get("Exec")?.replace(r"\\", r"\"))?,
            is_in_menu: !is("NoDisplay"),
        })
    }

    /// Its command, with `arguments` where the files go, or else at the end.
    fn command(&self, mut arguments: &[String]) -> Vec<String> {
        let mut words = Vec::new();
        for word in &self.exec {
            if FILE_CODES.contains(&word.as_str()) {
                words.extend_from_slice(std::mem::take(&mut arguments));
            } else if word.len() != 2 || !word.starts_with('%') || word == "%%" {
                words.push(word.replace("%%", "%"));
            }
        }
        [&words, arguments].concat()
    }
}

/// The installed apps. An entry hides any of the same id in a later folder.
fn installed() -> Vec<App> {
    let shared = std::env::var_os("XDG_DATA_DIRS").filter(|it| !it.is_empty());
    let shared = shared.unwrap_or_else(|| "/usr/local/share:/usr/share".into());
    let folders = dirs::data_dir().into_iter().chain(std::env::split_paths(&shared));
    let files =
        folders.filter_map(|it| it.join("applications").read_dir().ok()).flatten().flatten();
    let mut seen = HashSet::new();
    let read = |file: PathBuf| {
        let id = file.file_name()?.to_str()?.strip_suffix(".desktop")?.to_owned();
        let entry = std::fs::read_to_string(&file).ok().filter(|_| seen.insert(id.clone()))?;
        App::parse(id, &entry)
    };
    files.map(|it| it.path()).filter(|it| it.is_file()).filter_map(read).collect()
}

fn choose(mut apps: Vec<App>, name: &str) -> Result<Option<App>> {
    let folded = text::fold(name);
    let rank = |app: &App| (app.id != name, !app.is_in_menu);
    apps.retain(|app| app.id == name || app.names.contains(&folded));
    let best = apps.iter().map(rank).min();
    apps.retain(|app| Some(rank(app)) == best);
    if apps.len() > 1 {
        let mut ids: Vec<_> = apps.iter().map(|app| app.id.as_str()).collect();
        ids.sort_unstable();
        let why = format!("several apps are called {name:?}; open one of {}", ids.join(", "));
        return Err(Error::new(ErrorCode::Ambiguous, why));
    }
    Ok(apps.pop())
}

/// The command that starts the app called `name` with `arguments`; empty if there is no such app.
pub(super) fn command(name: &str, arguments: &[String]) -> Result<Vec<String>> {
    Ok(choose(installed(), name)?.map(|app| app.command(arguments)).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn app(id: &str, lines: &str) -> Option<App> {
        App::parse(id.into(), &format!("\u{feff}# a comment\r\n[Desktop Entry]\r\n{lines}\r\n"))
    }

    #[test]
    fn a_name_in_any_language_gives_the_command_with_its_files() {
        let lines = "Name=C# Pad\nName[de]=Größe\nExec=\"/opt/my pad/run\" --x=a:b;c %i %U 5%%\n\
            [Desktop Action new]\nName=New\nExec=other";
        for name in ["c# pad", "GRÖßE", "org.pad"] {
            let found = choose(app("org.pad", lines).into_iter().collect(), name).unwrap().unwrap();
            let command = found.command(&["a b.txt".into()]);
            assert_eq!(command, ["/opt/my pad/run", "--x=a:b;c", "a b.txt", "5%"]);
        }
        assert!(choose(app("org.pad", lines).into_iter().collect(), "New").unwrap().is_none());
    }

    #[test]
    fn namesakes_are_ambiguous_unless_only_one_is_in_the_menu() {
        let files = |id, more| app(id, &format!("Name=Files\nExec={id}\n{more}"));
        let pick = |more| {
            choose([files("a", ""), files("b", more)].into_iter().flatten().collect(), "Files")
        };
        assert_eq!(pick("").err().unwrap().code, ErrorCode::Ambiguous);
        for more in ["NoDisplay=true", "Hidden=true", "Terminal=true"] {
            assert_eq!(pick(more).unwrap().unwrap().id, "a");
        }
    }
}
