//! Recordings and image files: a screen that never changes, behind the engines' own traits.

use std::path::Path;
use std::sync::Mutex;

use async_trait::async_trait;
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use waypost_core::{
    Action, CancellationToken, Capture, Check, Deadline, Desktop, Element, Error, Hints, Input,
    Monitor, Performed, Point, Reading, Rect, Result, Scope, TreeEngine, Window, ancestors,
};

use super::locked;
use crate::scene::Scene;
use crate::storage::{files, picture};

const FORMAT: &str = "waypost-recording";
const VERSION: u64 = 1;
const MAX_ELEMENTS: usize = 200_000;
const MAX_WINDOWS: usize = 256;
const MAX_DEPTH: usize = 512;
/// No screen reaches beyond this, and sums of such coordinates cannot overflow.
const MAX_COORDINATE: i32 = 1 << 24;

#[derive(Serialize, Deserialize)]
struct Picture {
    area: Rect,
    /// Base64.
    png: String,
}

/// What is read first, so that a newer file is refused for being newer.
#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct File {
    format: String,
    version: u64,
    /// Topmost first; the one that was named is `active`.
    windows: Vec<Window>,
    tree: Reading,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tree_error: Option<Error>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    picture: Option<Picture>,
}

/// The bytes of a recording of `scene`.
pub(crate) fn record(scene: &Scene, capture: Option<&Capture>) -> Result<Vec<u8>> {
    let mut windows = scene.scope.windows.clone();
    windows.iter_mut().for_each(|window| window.active = window.id == scene.scope.window.id);
    let png = |capture: &Capture| {
        picture::encode(&capture.image)
            .map(|png| Picture { area: capture.area, png: BASE64_STANDARD.encode(png) })
    };
    let tree = Reading {
        loading: scene.loading,
        truncated: scene.truncated,
        ..Reading::of(scene.tree().to_vec())
    };
    let file = File {
        format: FORMAT.into(),
        version: VERSION,
        windows,
        tree,
        tree_error: scene.tree_error.clone(),
        picture: capture.map(png).transpose()?,
    };
    serde_json::to_vec(&file)
        .map_err(|error| Error::failed(format!("cannot encode the recording: {error}")))
}

/// A picture with its file's bytes. Most calls want it once, so it is handed over without a copy.
struct Still {
    bytes: Vec<u8>,
    area: Rect,
    unused: Mutex<Option<Capture>>,
}

impl Still {
    fn new(bytes: Vec<u8>, capture: Capture) -> Self {
        Self { bytes, area: capture.area, unused: Mutex::new(Some(capture)) }
    }

    fn capture(&self) -> Result<Capture> {
        let decode = || picture::decode(&self.bytes).map(|it| Capture::new(it, self.area));
        locked(&self.unused).take().map_or_else(decode, Ok).map_err(Error::invalid)
    }
}

pub(crate) struct Recorded {
    windows: Vec<Window>,
    tree: Result<Reading>,
    still: Option<Still>,
}

impl File {
    fn check(&self) -> Result<(), String> {
        let elements = &self.tree.elements;
        if !(1..=MAX_WINDOWS).contains(&self.windows.len()) || elements.len() > MAX_ELEMENTS {
            return Err(format!(
                "it must have 1 to {MAX_WINDOWS} windows and at most {MAX_ELEMENTS} elements"
            ));
        }
        let far = |rect: Rect| {
            [rect.x, rect.y, rect.width, rect.height]
                .iter()
                .any(|value| !(-MAX_COORDINATE..MAX_COORDINATE).contains(value))
        };
        for (index, element) in elements.iter().enumerate() {
            if element.parent.is_some_and(|parent| parent >= index) {
                return Err(format!("element {index} comes before its parent"));
            } else if far(element.bounds)
                || element.words.iter().any(|word| far(word.bounds))
                || ancestors(elements, index).nth(MAX_DEPTH).is_some()
            {
                return Err(format!(
                    "element {index} is beyond {MAX_COORDINATE} or nested deeper than {MAX_DEPTH}"
                ));
            }
        }
        let mut places = self
            .windows
            .iter()
            .flat_map(|window| [window.bounds, window.frame])
            .chain(self.picture.as_ref().map(|picture| picture.area));
        if places.any(far) { Err(format!("a window is beyond {MAX_COORDINATE}")) } else { Ok(()) }
    }
}

impl Recorded {
    pub(crate) fn of_image(path: &Path) -> Result<Self> {
        let bytes = files::read(path, "image", picture::MAX_FILE)?;
        let capture = Capture::of_image(picture::decode(&bytes).map_err(|why| {
            Error::invalid(format!("cannot read the image {}: {why}", path.display()))
        })?);
        let mut window = Window::default();
        window.title = path.file_name().unwrap_or_default().to_string_lossy().into();
        (window.bounds, window.frame, window.active) = (capture.area, capture.area, true);
        Ok(Self {
            windows: vec![window],
            tree: Err(Error::unavailable("an image has no tree")),
            still: Some(Still::new(bytes, capture)),
        })
    }

    pub(crate) fn open(path: &Path) -> Result<Self> {
        let text = files::read_text(path, "recording", picture::MAX_FILE)?;
        Self::parse(&text).map_err(|why| {
            Error::invalid(format!("cannot read the recording {}: {why}", path.display()))
        })
    }

    fn parse(text: &str) -> Result<Self, String> {
        match serde_json::from_str(text)
            .map_err(|error| format!("it is not the JSON that `snapshot --save` writes: {error}"))?
        {
            Header { format, .. } if format.as_deref() != Some(FORMAT) => {
                return Err("it was not written by `snapshot --save`".into());
            }
            Header { version: Some(1..=VERSION), .. } => {}
            Header { version, .. } => {
                return Err(format!(
                    "it has version {}, and this Waypost reads 1 to {VERSION}",
                    version.unwrap_or(0)
                ));
            }
        }
        let mut file: File = serde_json::from_str(text).map_err(|error| error.to_string())?;
        file.check()?;
        let main = file.windows.iter().position(|window| window.active).unwrap_or(0);
        file.windows[main].active = true;
        for element in &mut file.tree.elements {
            element.window.get_or_insert(file.windows[main].id);
        }
        let still = file.picture.map(|picture| {
            let png = BASE64_STANDARD
                .decode(picture.png)
                .map_err(|error| format!("its picture is not base64: {error}"))?;
            let capture = Capture::new(
                picture::decode(&png).map_err(|why| format!("its picture: {why}"))?,
                picture.area,
            );
            let fits = (0.25..=8.0).contains(&capture.scale()) && !picture.area.is_empty();
            let still = fits.then(|| Still::new(png, capture));
            still.ok_or_else(|| "its picture does not fit its area".to_owned())
        });
        Ok(Self {
            windows: file.windows,
            tree: file.tree_error.map_or(Ok(file.tree), Err),
            still: still.transpose()?,
        })
    }
}

fn not_live() -> Error {
    Error::unsupported("an image or a recording takes no input")
}

impl Desktop for Recorded {
    fn check(&self) -> Vec<Check> {
        Vec::new()
    }

    fn windows(&self) -> Result<Vec<Window>> {
        Ok(self.windows.clone())
    }

    fn monitors(&self) -> Result<Vec<Monitor>> {
        Ok(Vec::new())
    }

    fn capture(&self, area: Rect) -> Result<Capture> {
        let missing = || Error::unavailable("the recording has no picture");
        let whole = self.still.as_ref().ok_or_else(missing)?.capture()?;
        if whole.area == area { Ok(whole) } else { whole.crop(area).ok_or_else(missing) }
    }

    fn window_at(&self, point: Point) -> Result<Option<Window>> {
        Ok(self.windows.iter().find(|window| window.bounds.contains(point)).cloned())
    }

    fn ensure_drivable(&self, _: &Window, _: Deadline) -> Result<()> {
        Err(not_live())
    }

    fn activate(&self, _: &Window, _: Deadline) -> Result<()> {
        Err(not_live())
    }

    fn send(&self, _: &Input, _: &CancellationToken) -> Result<()> {
        Err(not_live())
    }
}

#[async_trait]
impl TreeEngine for Recorded {
    async fn check(&self, _: Deadline) -> Vec<Check> {
        Vec::new()
    }

    async fn read(&self, _: &Scope, _: &Hints, _: Deadline) -> Result<Reading> {
        self.tree.clone()
    }

    async fn refresh(&self, _: &Scope, element: &Element, _: Deadline) -> Result<Element> {
        Ok(element.clone())
    }

    async fn reveal(&self, _: &Scope, _: &Element, _: Deadline) -> Result<Element> {
        Err(not_live())
    }

    async fn perform(&self, _: &Scope, _: &Element, _: &Action, _: Deadline) -> Result<Performed> {
        Err(not_live())
    }
}
