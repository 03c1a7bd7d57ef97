//! ScreenSpot-style annotation files: a JSON list, or one object a line.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde_json::{Map, Value};
use waypost_core::Selector;
use waypost_router::{Failure, Rect, Result, Target, internal};

use crate::case::Case;
use crate::{instruction, invalid};

const MAX_SIZE: u64 = 64 << 20;
const MAX_CASES: usize = 20_000;
const VERSION: u64 = 1;
/// Boxes that are drawn by hand overshoot their picture by about this many pixels.
const OVERSHOOT: f64 = 4.0;

/// What a box's four numbers mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Boxes {
    /// Left, top, width and height.
    Xywh,
    /// Left, top, right and bottom.
    Xyxy,
}

impl FromStr for Boxes {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_lowercase().as_str() {
            "xywh" => Ok(Self::Xywh),
            "xyxy" => Ok(Self::Xyxy),
            _ => Err(invalid(
                "write xywh (left, top, width, height) or xyxy (left, top, right, bottom)",
            )),
        }
    }
}

/// A box as written, and the size of its picture.
#[derive(Clone, Copy)]
struct Drawn {
    numbers: [f64; 4],
    size: [f64; 2],
}

impl Drawn {
    /// Left, top, right and bottom in pixels.
    fn edges(self, boxes: Boxes, fractions: bool) -> [f64; 4] {
        let [across, down] = if fractions { self.size } else { [1.0; 2] };
        let [x, y, third, fourth] = self.numbers;
        let (right, bottom) =
            if boxes == Boxes::Xywh { (x + third, y + fourth) } else { (third, fourth) };
        [x * across, y * down, right * across, bottom * down]
    }

    /// Whether it is a box on its picture, reaching beyond that by `slack` at most.
    fn fits(self, boxes: Boxes, fractions: bool, slack: f64) -> bool {
        let ([left, top, right, bottom], [width, height]) =
            (self.edges(boxes, fractions), self.size);
        left.max(0.0) < right.min(width)
            && top.max(0.0) < bottom.min(height)
            && [-left, -top, right - width, bottom - height].iter().all(|beyond| *beyond <= slack)
    }
}

/// The one convention that all boxes fit, and whether they are fractions of the picture.
fn convention(drawn: &[Option<Drawn>], given: Option<Boxes>) -> Result<(Boxes, bool), String> {
    let fractions = drawn.iter().flatten().all(|it| it.numbers.iter().all(|number| *number < 1.1));
    let misfit = |boxes, slack| {
        let place =
            drawn.iter().position(|it| it.is_some_and(|it| !it.fits(boxes, fractions, slack)));
        place.map(|index| index + 1)
    };
    if let Some(boxes) = given.or(drawn.iter().all(Option::is_none).then_some(Boxes::Xywh)) {
        return misfit(boxes, f64::INFINITY).map_or(Ok((boxes, fractions)), |entry| {
            Err(format!("entry {entry}: with these --boxes its box is empty or off the picture"))
        });
    }
    match (misfit(Boxes::Xywh, OVERSHOOT), misfit(Boxes::Xyxy, OVERSHOOT)) {
        (None, Some(_)) => Ok((Boxes::Xywh, fractions)),
        (Some(_), None) => Ok((Boxes::Xyxy, fractions)),
        (None, None) => {
            Err("its boxes are ambiguous: give --boxes xywh (left, top, width, height) or \
            --boxes xyxy (left, top, right, bottom)"
                .into())
        }
        (Some(one), Some(other)) => Err(format!(
            "its boxes fit no convention: not xywh in entry {one}, and not xyxy in entry {other}; \
             mend them, or give --boxes"
        )),
    }
}

fn entries(text: &str) -> Result<Vec<Value>, String> {
    let values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let values: Vec<_> =
        values.collect::<Result<_, _>>().map_err(|error| format!("it is not JSON: {error}"))?;
    let listed = |value| if let Value::Array(list) = value { list } else { vec![value] };
    let entries: Vec<_> = values.into_iter().flat_map(listed).collect();
    match entries.len() {
        1..=MAX_CASES => Ok(entries),
        count => Err(format!("it must hold 1 to {MAX_CASES} entries, not {count}")),
    }
}

/// The first of these fields that the entry has, in any letter case.
fn field<'a>(entry: &'a Map<String, Value>, names: &[&str]) -> Option<&'a Value> {
    let named = |name: &&str| entry.iter().find(|(key, _)| key.trim().eq_ignore_ascii_case(name));
    names.iter().find_map(named).map(|(_, value)| value)
}

/// Finds each picture and its size, once.
struct Pictures {
    folders: Vec<PathBuf>,
    known: HashMap<String, (PathBuf, [f64; 2])>,
}

impl Pictures {
    fn find(&mut self, name: &str) -> Result<(PathBuf, [f64; 2]), String> {
        if let Some(known) = self.known.get(name) {
            return Ok(known.clone());
        }
        let spellings = [name.to_owned(), name.replace('\\', "/")];
        let mut paths =
            self.folders.iter().flat_map(|folder| spellings.iter().map(|name| folder.join(name)));
        let path = paths.find(|path| path.is_file()).ok_or_else(|| {
            format!(
                "its image {name:?} is not in {}; --images names the folder",
                self.folders[0].display()
            )
        })?;
        let (width, height) = internal::image_size(&path).map_err(|error| error.message)?;
        Ok(self.known.entry(name.into()).or_insert((path, [width.into(), height.into()])).clone())
    }
}

fn case(entry: &Value, pictures: &mut Pictures) -> Result<(Case, Option<Drawn>), String> {
    let entry = entry.as_object().ok_or("it is not an object")?;
    let text =
        |names: &[&str]| field(entry, names)?.as_str().filter(|text| !text.trim().is_empty());
    if let Some(newer) =
        field(entry, &["waypost_version"]).filter(|it| it.as_u64() != Some(VERSION))
    {
        return Err(format!("it has version {newer}, and this Waypost reads {VERSION}"));
    }
    let scene =
        text(&["img_filename", "file_name", "image"]).ok_or("it has no \"img_filename\"")?;
    let (instruction, selector) = match (text(&["instruction"]), text(&["selector"])) {
        (words, Some(selector)) => (words.unwrap_or(selector), selector.into()),
        (Some(words), None) => (words, instruction::selector(words)),
        (None, None) => return Err("it has no \"instruction\" or \"selector\"".into()),
    };
    Selector::parse(&selector).map_err(|error| error.message)?;
    let numbers: Option<[f64; 4]> = field(entry, &["bbox"])
        .and_then(|value| serde_json::from_value(value.clone()).ok())
        .ok_or("its \"bbox\" must be four numbers, or null when there is nothing to click")?;
    let (path, size) = pictures.find(scene)?;
    let case = Case {
        scene: scene.into(),
        instruction: instruction.into(),
        selector,
        valid: numbers.is_some(),
        group: text(&["data_type", "ui_type", "group"]).map(Into::into),
        target: Target::new().image(path),
        ..Case::default()
    };
    Ok((case, numbers.map(|numbers| Drawn { numbers, size })))
}

fn parse(
    text: &str,
    mut pictures: Pictures,
    given: Option<Boxes>,
) -> Result<(Vec<Case>, String), String> {
    let entries = entries(text)?;
    let read = |(index, entry)| {
        case(entry, &mut pictures).map_err(|why| format!("entry {}: {why}", index + 1))
    };
    let (mut cases, drawn): (Vec<_>, Vec<_>) =
        entries.iter().enumerate().map(read).collect::<Result<_, _>>()?;
    let (boxes, fractions) = convention(&drawn, given)?;
    for (case, drawn) in cases.iter_mut().zip(drawn) {
        case.bounds = drawn.map(|drawn| {
            let ([left, top, right, bottom], [width, height]) =
                (drawn.edges(boxes, fractions), drawn.size);
            let [left, top] = [left, top].map(|edge| edge.max(0.0).round() as i32);
            let [right, bottom] =
                [right.min(width), bottom.min(height)].map(|edge| edge.round() as i32);
            Rect::from_edges(left, top, right.max(left + 1), bottom.max(top + 1))
        });
    }
    let note = format!(
        "Boxes are read as {} in {}: {}.",
        if boxes == Boxes::Xywh {
            "xywh (left, top, width, height)"
        } else {
            "xyxy (left, top, right, bottom)"
        },
        if fractions { "fractions of the picture" } else { "pixels" },
        if given.is_some() { "as asked" } else { "no other convention fits them all" },
    );
    Ok((cases, note))
}

/// The cases of the file at `path`, and a sentence on how its boxes were read.
pub(crate) fn open(
    path: &Path,
    images: Option<&Path>,
    given: Option<Boxes>,
) -> Result<(Vec<Case>, String)> {
    let text = internal::read_text(path, "annotation file", MAX_SIZE)?;
    let beside = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    let folders = match images {
        Some(folder) => vec![folder.into()],
        None => vec![beside.into(), beside.join("images")],
    };
    parse(&text, Pictures { folders, known: HashMap::new() }, given)
        .map_err(|why| invalid(format!("the annotation file {}: {why}", path.display())))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn bounds(boxes: &[&str], given: Option<Boxes>) -> Result<Vec<Option<Rect>>, String> {
        let entry =
            |numbers| format!(r#"{{"Image": "a", "instruction": "Save", "bbox": {numbers}}}"#);
        let known = [("a".into(), (PathBuf::new(), [800.0, 600.0]))].into();
        let text = boxes.iter().map(entry).collect::<Vec<_>>().join("\r\n");
        let (cases, _) = parse(&text, Pictures { folders: Vec::new(), known }, given)?;
        Ok(cases.iter().map(|case| case.bounds).collect())
    }

    #[test]
    fn each_convention_gives_the_same_box() {
        for numbers in [
            "[400, 300, 80, 60]",
            "[400, 300, 480, 360]",
            "[0.5, 0.5, 0.1, 0.1]",
            "[0.5, 0.5, 0.6, 0.6]",
        ] {
            assert_eq!(
                bounds(&[numbers, "null"], None),
                Ok(vec![Some(Rect::new(400, 300, 80, 60)), None])
            );
        }
    }

    #[test]
    fn boxes_that_fit_two_conventions_or_none_are_refused() {
        assert!(bounds(&["[10, 10, 80, 60]"], None).unwrap_err().contains("ambiguous"));
        assert_eq!(
            bounds(&["[10, 10, 80, 60]"], Some(Boxes::Xyxy)),
            Ok(vec![Some(Rect::new(10, 10, 70, 50))])
        );
        let mixed = bounds(&["[400, 300, 80, 60]", "[400, 300, 480, 360]"], None).unwrap_err();
        assert!(mixed.contains("not xywh in entry 2, and not xyxy in entry 1"), "{mixed}");
        assert!(
            bounds(&["[400, 300, 80, 60]"], Some(Boxes::Xyxy)).unwrap_err().starts_with("entry 1")
        );
        assert!(bounds(&["[1, 2, 3]"], None).unwrap_err().contains("four numbers"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]
        #[test]
        fn an_accepted_box_is_on_its_picture(
            numbers in prop::array::uniform4(prop_oneof![-50.0..900.0, 0.0..1.0, any::<f64>()]),
            given in prop::option::of(prop_oneof![Just(Boxes::Xywh), Just(Boxes::Xyxy)]),
        ) {
            for rect in bounds(&[&format!("{numbers:?}")], given).into_iter().flatten().flatten() {
                prop_assert!(!rect.is_empty() && rect.share_inside(Rect::new(0, 0, 801, 601)) == 1.0);
            }
        }
    }
}
