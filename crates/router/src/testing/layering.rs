//! The router's folders depend only downwards.

use std::path::Path;

/// From the bottom up. Folders on one level do not use each other.
const LEVELS: [&[&str]; 10] = [
    &["storage"],
    &["types"],
    &["scene"],
    &["runtime"],
    &["refs"],
    &["locate"],
    &["wait"],
    &["act", "observe"],
    &["admin"],
    &["api"],
];

fn sources(folder: &Path) -> Vec<String> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| {
            if path.is_dir() {
                sources(&path)
            } else {
                vec![std::fs::read_to_string(path).unwrap()]
            }
        })
        .collect()
}

#[test]
fn no_folder_uses_one_above_it() {
    for (level, folders) in LEVELS.iter().enumerate() {
        for folder in *folders {
            let all =
                sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(folder)).concat();
            for line in all.lines().filter(|line| !line.trim_start().starts_with("//")) {
                for used in
                    line.split("crate::").skip(1).filter_map(|rest| rest.split([':', ';']).next())
                {
                    assert!(
                        used == *folder || LEVELS[..level].concat().contains(&used),
                        "{folder}: {line}"
                    );
                }
            }
        }
    }
}
