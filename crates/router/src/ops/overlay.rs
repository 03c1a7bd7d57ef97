//! `highlight` and the overlay: boxes on the live screen.
//!
//! A user has one drawing at a time. Its owner keeps it for as long as a file in the state folder
//! holds its token, so that any process can hide or replace it.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use waypost_core::{Error, Selector};

use crate::annotate::{self, Drawing};
use crate::call::{Call, blocking, run};
use crate::{Rect, Reply, Result, Snapshot, SnapshotOptions, Waypost, files};

const POLL: Duration = Duration::from_millis(30);
const HIGHLIGHT_TIME: Duration = Duration::from_secs(2);
/// The most elements that are boxed.
const MOST: usize = 1000;

/// A part of the label on a box.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Label {
    /// The element's ref.
    Ref,
    /// Its role.
    Role,
    /// Its name.
    Name,
}

/// How boxes are drawn on the screen.
#[derive(Clone, Debug, PartialEq)]
pub struct Overlay {
    labels: Vec<Label>,
    duration: Option<Duration>,
}

impl Default for Overlay {
    fn default() -> Self {
        Self { labels: vec![Label::Ref], duration: None }
    }
}

impl Overlay {
    /// Each box under its ref. A highlight stays for two seconds, and an overlay until it is hidden.
    pub fn new() -> Self {
        Self::default()
    }

    /// With these parts in each label; none gives bare boxes.
    #[must_use]
    pub fn labels(self, labels: impl IntoIterator<Item = Label>) -> Self {
        Self { labels: labels.into_iter().collect(), ..self }
    }

    /// For this long.
    #[must_use]
    pub fn duration(self, duration: Duration) -> Self {
        Self { duration: Some(duration), ..self }
    }
}

/// Reads labels as users write them: `none`, or `ref`, `role` and `name` with commas between.
pub fn parse_labels(text: &str) -> Result<Vec<Label>> {
    let words = text.split([',', '+', '_', ' ']).filter(|word| !word.is_empty());
    let label = |word: &str| match word.to_lowercase().as_str() {
        "none" => None,
        "ref" => Some(Ok(Label::Ref)),
        "role" => Some(Ok(Label::Role)),
        "name" => Some(Ok(Label::Name)),
        _ => Some(Err(Error::invalid(format!(
            "unknown label {word:?}: use none, or any of ref, role and name"
        ))
        .into())),
    };
    words.filter_map(label).collect()
}

/// This router's drawing, with its token.
#[derive(Clone, Default)]
pub(crate) struct Shown(Arc<Mutex<Option<(String, waypost_core::Overlay)>>>);

fn token_file() -> waypost_core::Result<PathBuf> {
    Ok(files::state_folder("locks")?.join("overlay"))
}

impl Shown {
    fn slot(&self) -> std::sync::MutexGuard<'_, Option<(String, waypost_core::Overlay)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps `overlay` until `duration` has passed, it is replaced, or the router is dropped.
    fn keep(
        &self,
        overlay: waypost_core::Overlay,
        duration: Option<Duration>,
    ) -> waypost_core::Result<()> {
        static SHOWN: AtomicU64 = AtomicU64::new(0);
        let token = format!("{} {}", std::process::id(), SHOWN.fetch_add(1, Ordering::Relaxed));
        let (file, began, router) = (token_file()?, Instant::now(), Arc::downgrade(&self.0));
        files::write(&file, token.as_bytes())?;
        *self.slot() = Some((token.clone(), overlay));
        let watch = move || {
            let is_wanted = || std::fs::read_to_string(&file).is_ok_and(|now| now == token);
            while router.strong_count() > 0
                && duration.is_none_or(|all| began.elapsed() < all)
                && is_wanted()
            {
                std::thread::sleep(POLL);
            }
            router.upgrade().map(|shown| Self(shown).slot().take_if(|(own, _)| *own == token));
        };
        let started = std::thread::Builder::new().spawn(watch);
        started
            .map(drop)
            .map_err(|error| Error::failed(format!("cannot keep the overlay: {error}")))
    }
}

impl Call {
    async fn show(
        &self,
        shown: &Shown,
        duration: Option<Duration>,
        draw: impl FnOnce(&mut Drawing),
    ) -> Result<()> {
        let monitors = self.desktop(|desktop| desktop.monitors()).await?;
        let screen =
            monitors.iter().fold(Rect::default(), |all, monitor| all.union(monitor.bounds));
        let (mut drawing, shown) = (Drawing::new(screen), shown.clone());
        draw(&mut drawing);
        let visible =
            |(rect, colour): waypost_core::Fill| Some((rect.intersection(screen)?, colour));
        let fills = drawing.fills.into_iter().filter_map(visible).collect();
        Ok(self.desktop(move |desktop| shown.keep(desktop.overlay(fills)?, duration)).await?)
    }
}

impl Waypost {
    /// Looks once for the element, and boxes it on the screen. The call does not wait for the box to go.
    pub async fn highlight(&self, selector: &str, style: Overlay) -> Result<Reply> {
        let selector = Selector::parse(selector)?;
        run!(self, |call| {
            let found = call.find(&selector, false).await?;
            if !found.element.is_showing() {
                return Err(Error::unsupported(format!(
                    "{:?} is out of view; hover scrolls to it",
                    found.element.name
                ))
                .into());
            }
            call.expose(&found.scene.scope, &found.scene.stack).await?;
            let (reply, duration) =
                (call.reply_about(&found), style.duration.or(Some(HIGHLIGHT_TIME)));
            let boxed: Vec<_> = reply.element.iter().collect();
            call.show(&self.installed.shown, duration, |it| it.elements(&boxed, &style.labels, 3))
                .await?;
            Ok(reply)
        })
    }

    /// Takes a snapshot, and boxes its elements on the screen in their engines' colours. The boxes
    /// take no clicks and no focus, no engine reads them, and they go with the last clone of this router.
    pub async fn show_overlay(&self, style: Overlay) -> Result<Snapshot> {
        run!(self, |call| {
            let (scope, stack) = call.scope().await?;
            call.expose(&scope, &stack).await?;
            let mut snapshot = call.snapshot(SnapshotOptions::new()).await?;
            let mut boxed: Vec<_> =
                snapshot.elements.iter().filter(|it| annotate::is_boxed(it)).collect();
            if boxed.len() > MOST {
                snapshot
                    .classification
                    .notes
                    .push(format!("only the first {MOST} elements are boxed"));
                boxed.truncate(MOST);
            }
            let draw = |drawing: &mut Drawing| {
                drawing.elements(&boxed, &style.labels, 1);
                drawing.regions(&snapshot.classification.regions);
            };
            call.show(&self.installed.shown, style.duration, draw).await?;
            Ok(snapshot)
        })
    }

    /// Takes the overlay or highlight off the screen, also one that another process shows.
    pub async fn hide_overlay(&self) -> Result<Reply> {
        let shown = self.installed.shown.clone();
        blocking(move || {
            shown.slot().take();
            files::write(&token_file()?, b"")
        })
        .await?;
        Ok(Reply::default())
    }
}

/// Waits until what `waypost` has drawn on the screen is gone.
pub async fn until_hidden(waypost: &Waypost) {
    while waypost.installed.shown.slot().is_some() {
        tokio::time::sleep(POLL).await;
    }
}
