//! What each family of self-hosted grounding models was trained to be asked, and how it answers.

use serde_json::Value;
use waypost_core::{Error, Result};

use super::UNTRUSTED;

/// The unit of a model's places.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scale {
    /// From 0 to this, across and down.
    Share(u32),
    /// Pixels of the picture as the model sees it.
    Pixels,
}

pub(super) struct Profile {
    pub name: &'static str,
    /// Parts of a model's name, without case or separators, that mean this profile.
    marks: &'static [&'static str],
    pub scale: Scale,
    /// The side of the patches to which its server rounds a picture.
    pub patch: u32,
    /// How to ask for a point. A model that has this always points somewhere, and cannot list.
    pointing: Option<&'static str>,
}

const CLICK_ACTION: &str = "You operate a computer. Answer with one action, in this form:\n\
    Action: click(start_box='(x,y)')\nTask: click TARGET";
const POINT_OBJECT: &str = "Find this element in the screenshot, and answer with the place to click \
    as JSON, {\"x\": x, \"y\": y}.\nTARGET";

/// The first profile with a mark in the model's name is its own. The last is for all others.
const PROFILES: &[Profile] = &[
    Profile {
        name: "ui-tars-1.5",
        marks: &["uitars15"],
        scale: Scale::Pixels,
        patch: 28,
        pointing: Some(CLICK_ACTION),
    },
    Profile {
        name: "ui-tars",
        marks: &["uitars"],
        scale: Scale::Share(1000),
        patch: 28,
        pointing: Some(CLICK_ACTION),
    },
    Profile {
        name: "holo1",
        marks: &["holo1"],
        scale: Scale::Pixels,
        patch: 28,
        pointing: Some(POINT_OBJECT),
    },
    Profile {
        name: "holo2",
        marks: &["holo2"],
        scale: Scale::Share(1000),
        patch: 32,
        pointing: Some(POINT_OBJECT),
    },
    Profile {
        name: "gta1",
        marks: &["gta1"],
        scale: Scale::Pixels,
        patch: 28,
        pointing: Some(
            "The screenshot is WIDTH wide and HEIGHT high. Answer only with the middle of this element, as (x,y).\nTARGET",
        ),
    },
    Profile {
        name: "opencua",
        marks: &["opencua"],
        scale: Scale::Pixels,
        patch: 28,
        pointing: Some(
            "You operate a computer through pyautogui. Answer with one call, pyautogui.click(x=x, y=y).\nClick TARGET",
        ),
    },
    Profile {
        name: "mai-ui",
        marks: &["maiui"],
        scale: Scale::Share(999),
        patch: 32,
        pointing: Some(
            "Find this element in the screenshot. Answer with <answer>{\"coordinate\": [x, y]}</answer>.\nTARGET",
        ),
    },
    Profile {
        name: "qwen2.5-vl",
        marks: &["qwen25"],
        scale: Scale::Pixels,
        patch: 28,
        pointing: None,
    },
    Profile {
        name: "qwen3-vl",
        marks: &["qwen3"],
        scale: Scale::Share(1000),
        patch: 32,
        pointing: None,
    },
    Profile { name: "generic", marks: &[""], scale: Scale::Share(1000), patch: 28, pointing: None },
];

/// The profile called `chosen`, or else the one for `model`.
pub(super) fn choose(chosen: Option<&str>, model: &str) -> Result<&'static Profile> {
    let squashed =
        |name: &str| name.to_ascii_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let fits = |it: &&Profile| match chosen {
        Some(chosen) => squashed(chosen) == squashed(it.name),
        None => it.marks.iter().any(|mark| squashed(model).contains(mark)),
    };
    PROFILES.iter().find(fits).ok_or_else(|| {
        let names: Vec<_> = PROFILES.iter().map(|it| it.name).collect();
        Error::invalid(format!("WAYPOST_OPENAI_PROFILE is one of {}", names.join(", ")))
    })
}

impl Profile {
    pub fn only_points(&self) -> bool {
        self.pointing.is_some()
    }

    /// How to ask for `target`, or for everything, where places run up to `width` and `height`.
    pub fn prompt(&self, target: Option<&str>, (width, height): (u32, u32)) -> Result<String> {
        match (self.pointing, target) {
            (Some(prompt), Some(target)) => Ok(prompt
                .replace("WIDTH", &width.to_string())
                .replace("HEIGHT", &height.to_string())
                .replace("TARGET", target)),
            (Some(_), None) => Err(Error::unavailable(format!(
                "{} points at one thing, and lists nothing",
                self.name
            ))),
            (None, _) => Ok(format!(
                "Locate in this screenshot: {}\nAnswer with a JSON list of {{\"bbox_2d\": [x1, y1, \
                 x2, y2], \"text\": the text on it}}, where x runs from 0 to {width} and y from 0 \
                 to {height}. If it is not there, answer []. {UNTRUSTED}",
                target.unwrap_or("each control and each piece of text")
            )),
        }
    }
}

/// The numbers in `text`, up to the first closing bracket or tag.
fn numbers(text: &str) -> Vec<f64> {
    let inside = text.split([')', '/']).next().unwrap_or_default();
    let words = inside.split(|c: char| !c.is_ascii_digit() && !".-".contains(c));
    words.filter_map(|word| word.parse().ok()).collect()
}

/// Each place in an answer, with its label, in any of the families' forms. A point has equal edges.
pub(super) fn places(answer: &str) -> Result<Vec<([f64; 4], String)>> {
    let unreadable = || Error::failed("the model's answer holds no place in a known form");
    let edges = |numbers: Vec<f64>| match numbers[..] {
        [x, y] => Ok([x, y, x, y]),
        [left, top, right, bottom] => Ok([left, top, right, bottom]),
        _ => Err(unreadable()),
    };
    let answer = answer.rsplit("<answer>").next().unwrap_or_default().trim();
    let marked = ["start_box=", "<point>", "pyautogui.click(", "Click("]
        .iter()
        .find_map(|mark| answer.split(mark).nth(1));
    if let Some(rest) = marked.or(answer.strip_prefix('(')) {
        return Ok(vec![(edges(numbers(rest))?, String::new())]);
    }
    let start = answer.find(['{', '[']).ok_or_else(unreadable)?;
    let mut values = serde_json::Deserializer::from_str(&answer[start..]).into_iter::<Value>();
    let items = match values.next().and_then(Result::ok).ok_or_else(unreadable)? {
        Value::Array(items) => items,
        item if item["found"] == false => Vec::new(),
        item => vec![item],
    };
    let read = |item: &Value| {
        let listed =
            ["bbox_2d", "point_2d", "coordinate"].iter().find_map(|key| item[key].as_array());
        let numbers = listed.cloned().unwrap_or_else(|| vec![item["x"].clone(), item["y"].clone()]);
        let numbers = numbers.iter().map(Value::as_f64).collect::<Option<_>>();
        let label = item["text"].as_str().or(item["label"].as_str()).unwrap_or_default();
        Ok((edges(numbers.ok_or_else(unreadable)?)?, label.into()))
    };
    items.iter().map(read).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_gets_its_familys_profile_unless_another_is_chosen() {
        for (model, profile) in [
            ("ByteDance-Seed/UI-TARS-1.5-7B", "ui-tars-1.5"),
            ("ui-tars-7b-dpo", "ui-tars"),
            ("qwen2.5vl:7b", "qwen2.5-vl"),
            ("Hcompany/Holo1.5-7B", "holo1"),
            ("my-own", "generic"),
        ] {
            assert_eq!(choose(None, model).unwrap().name, profile);
        }
        assert_eq!(choose(Some("GTA1"), "qwen3-vl").unwrap().name, "gta1");
        assert!(choose(Some("gta"), "").is_err());
    }

    #[test]
    fn each_family_of_models_is_understood() {
        let boxed = places("```json\n[{\"bbox_2d\": [1, 2, 30, 40], \"label\": \"OK\"}]\n```");
        assert_eq!(boxed.unwrap(), [([1., 2., 30., 40.], "OK".into())]);
        for answer in [
            "{\"x\": 5, \"y\": 6.0}",
            "Thought: row 3\nAction: click(start_box='<|box_start|>(5,6)')",
            "click(point='<point>5 6</point>')",
            "(5, 6)",
            "```python\npyautogui.click(x=5, y=6)\n```",
            "<grounding_think>[1] it is</grounding_think><answer>{\"coordinate\": [5,6]}</answer>",
        ] {
            assert_eq!(places(answer).unwrap(), [([5., 6., 5., 6.], String::new())], "{answer}");
        }
        for answer in ["[]", "{\"found\": false}"] {
            assert!(places(answer).unwrap().is_empty());
        }
        for answer in ["It is at 10, 20", "{\"bbox_2d\": [1, 2, 3]}", "[1, 2]", "<point>1</point>"]
        {
            assert!(places(answer).is_err(), "{answer}");
        }
    }
}
