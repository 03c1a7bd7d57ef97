//! A seeded mutation fuzzer for the crates' parser tests. `WAYPOST_FUZZ` multiplies its rounds.
#![allow(dead_code)]

use serde_json::{Value, json};

pub struct Mutator(u64);

fn places(value: &Value, path: &str, all: &mut Vec<String>) {
    all.push(path.into());
    match value {
        Value::Array(list) => {
            list.iter().enumerate().for_each(|(at, it)| places(it, &format!("{path}/{at}"), all))
        }
        Value::Object(map) => {
            map.iter().for_each(|(key, it)| places(it, &format!("{path}/{key}"), all))
        }
        _ => {}
    }
}

impl Mutator {
    /// One for each round, seeded with the round's number.
    pub fn rounds(usual: u64) -> impl Iterator<Item = Self> {
        let times = std::env::var("WAYPOST_FUZZ").ok().and_then(|times| times.parse().ok());
        (0..usual * times.unwrap_or(1)).map(Self)
    }

    /// SplitMix64.
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit.max(1) as u64) as usize
    }

    /// `text` with pieces cut out, repeated, and replaced by some of `pieces`.
    pub fn text(&mut self, text: &str, pieces: &[&str]) -> String {
        let mut letters: Vec<char> = text.chars().collect();
        for _ in 0..=self.below(4) {
            let start = self.below(letters.len() + 1);
            let span = start..letters.len().min(start + self.below(8));
            let new = match self.below(4) {
                0 => Vec::new(),
                1 => letters[span.clone()].repeat(1 << self.below(9)),
                2 => char::from_u32(self.below(0x3000) as u32).into_iter().collect(),
                _ => pieces[self.below(pieces.len())].chars().collect(),
            };
            letters.splice(span, new);
        }
        letters.into_iter().collect()
    }

    /// The text of `value` with some parts changed, mostly so that it stays well formed.
    pub fn json(&mut self, value: &Value) -> String {
        let numbers = json!([
            0,
            1,
            -1,
            2,
            7,
            255,
            16_777_215,
            -16_777_216,
            i32::MAX,
            i32::MIN,
            u64::MAX,
            1e308,
            -1e308,
            1e-300
        ]);
        let others = json!([null, true, "", "é\u{0}\u{202e}", [], {}, [[]]]);
        let (mut value, mut all) = (value.clone(), Vec::new());
        places(&value, "", &mut all);
        for _ in 0..=self.below(6) {
            let other = value.pointer(&all[self.below(all.len())]).cloned().unwrap_or_default();
            let Some(part) = value.pointer_mut(&all[self.below(all.len())]) else { continue };
            match (self.below(12), part) {
                (0, part) => *part = others[self.below(7)].clone(),
                (1, part) => *part = other,
                (_, part @ Value::Number(_)) => *part = numbers[self.below(14)].clone(),
                (_, Value::String(text)) => *text = self.text(text, &[" ", "|", "…", "İ", "ß"]),
                (_, Value::Bool(flag)) => *flag = !*flag,
                (_, Value::Array(list)) => list.truncate(self.below(list.len() + 1)),
                (_, Value::Object(map)) => map.retain(|_, _| self.below(8) > 0),
                (_, Value::Null) => {}
            }
        }
        match self.below(8) {
            0 => self.text(&value.to_string(), &["\\ud800", "\\", "\"", "[", "{", "-", "1e999"]),
            _ => value.to_string(),
        }
    }
}
