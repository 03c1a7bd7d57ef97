//! Where cases come from, and who judges them.

use std::ffi::OsString;
use std::path::Path;

use waypost_router::{Point, Result, Waypost};

use crate::case::Case;
use crate::suite::{Peer, Suite};
use crate::{Boxes, annotations, invalid, recordings};

/// A set of cases.
pub struct Source {
    pub(crate) title: String,
    pub(crate) total: Option<usize>,
    /// What the report should say about how it was read.
    pub notes: Vec<String>,
    pub(crate) peers: Vec<Peer>,
    pub(crate) suite: Option<Suite>,
    stored: std::vec::IntoIter<Case>,
}

impl Source {
    /// An annotation file, or a folder of recordings. All of it is checked before any case runs.
    pub async fn open(
        path: &Path,
        images: Option<&Path>,
        boxes: Option<Boxes>,
        waypost: &Waypost,
    ) -> Result<Self> {
        let (cases, notes) = if path.is_dir() {
            if images.is_some() || boxes.is_some() {
                return Err(invalid(
                    "--images and --boxes are for an annotation file, not a folder of recordings",
                ));
            }
            recordings::open(path, waypost).await?
        } else {
            let (cases, note) = annotations::open(path, images, boxes)?;
            (cases, vec![note])
        };
        Ok(Self {
            title: path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into(),
            total: Some(cases.len()),
            notes,
            peers: Vec::new(),
            suite: None,
            stored: cases.into_iter(),
        })
    }

    /// The live suite that `command` starts.
    pub async fn live(command: &[OsString]) -> Result<Self> {
        let suite = Suite::start(command).await?;
        let greeting = suite.greeting.clone();
        Ok(Self {
            title: greeting.title.unwrap_or_else(|| "A live suite".into()),
            total: greeting.total,
            notes: greeting.notes,
            peers: greeting.peers,
            suite: Some(suite),
            stored: Default::default(),
        })
    }

    pub(crate) async fn next(&mut self) -> Result<Option<Case>> {
        match &mut self.suite {
            Some(suite) => suite.next().await,
            None => Ok(self.stored.next()),
        }
    }

    pub(crate) async fn is_on_target(&mut self, case: &Case, point: Point) -> Result<bool> {
        if !case.valid {
            return Ok(false);
        }
        match &mut self.suite {
            Some(suite) => suite.judge(point).await,
            None => Ok(case.bounds.is_some_and(|bounds| bounds.contains(point))),
        }
    }
}
