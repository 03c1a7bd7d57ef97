use image::RgbImage;

use super::super::lattice::{BLANK, Lattice};
use super::super::phrase::split;
use super::Finding::{Absent, Doubtful, Present};
use super::*;

/// Weighs `sought` against a reading in which `?` is `best` or, with `chance`, `other`.
fn weigh(sought: &str, read: &str, (best, other, chance): (char, char, f32)) -> (Finding, String) {
    let mut lattice = Lattice::default();
    for (index, symbol) in read.chars().enumerate() {
        let x = index as f32 * 8.0 + 4.0;
        match symbol {
            '?' => lattice.push(x, [(best, 1.0 - chance), (other, chance)]),
            _ => lattice.push(x, [(symbol, 1.0)]),
        }
        lattice.push(x + 4.0, [(BLANK, 1.0)]);
    }
    let mut phrase = split(&RgbImage::new(400, 20), Rect::new(0, 4, 400, 12), lattice).remove(0);
    let finding = Sought::new(sought).weigh(&mut phrase);
    let words: Vec<String> = phrase.words().into_iter().map(|(text, _)| text).collect();
    (finding, words.join(" "))
}

#[test]
fn look_alikes_give_way_to_the_sought_text() {
    for (sought, read, doubt, name) in [
        ("Import", "?mport data", ('l', 'I', 0.1), "Import data"),
        ("ok", "?K", ('0', 'O', 0.2), "oK"),
        ("Invoice 1042", "Invoice 1?42", ('O', '0', 0.2), "Invoice 1042"),
        ("Save As…", "Save?As...", (BLANK, ' ', 0.3), "Save As..."),
        ("Fill", "Fil?", ('l', 'I', 0.45), "Fill"),
    ] {
        assert_eq!(weigh(sought, read, doubt), (Present, name.into()));
    }
}

#[test]
fn a_close_call_is_doubtful_whichever_way_it_leans() {
    for (sought, read, doubt) in [
        ("Invoice 1043", "Invoice 104?", ('3', '8', 0.4)),
        ("Invoice 1043", "Invoice 104?", ('8', '3', 0.4)),
        ("Invoice 104", "Invoice 104?", (BLANK, '2', 0.4)),
        ("Bo", "B?", ('0', 'O', 0.45)),
        ("B10", "B1?", ('O', '0', 0.45)),
        ("10 5", "10?5", (BLANK, ' ', 0.4)),
        ("Lock", "Un?lock", (' ', BLANK, 0.48)),
        ("5", "?5", (BLANK, '-', 0.4)),
    ] {
        assert_eq!(weigh(sought, read, doubt).0, Doubtful, "{sought} in {read}");
    }
}

#[test]
fn a_real_difference_is_never_corrected() {
    for (sought, read, doubt, name) in [
        ("Invoice 1043", "Invoice 104?", ('2', '3', 0.02), "Invoice 1042"),
        ("Invoice 104", "Invoice 104?", ('2', BLANK, 0.02), "Invoice 1042"),
        ("Lock", "Un?ock", ('l', 'I', 0.3), "Unlock"),
        ("Fail", "Fa?l", ('l', 'I', 0.05), "Fall"),
        ("Ion", "?on", ('l', 'I', 0.001), "lon"),
    ] {
        assert_eq!(weigh(sought, read, doubt), (Absent, name.into()));
    }
}
