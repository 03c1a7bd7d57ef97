//! `find`, `read` and `wait`: calls that only look.

use waypost_core::matcher::Layer;
use waypost_core::{Element, ErrorCode, Hints, Role, Selector, States, ancestors};

use crate::actionability::Found;
use crate::call::{Call, run};
use crate::pacer::Pacer;
use crate::scene::Scene;
use crate::{Failure, Outcome, Reply, Result, Waypost};

/// The most matches that one reply lists.
const MOST: usize = 1000;

/// What [`Waypost::wait`] waits for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Until {
    /// Something matches.
    #[default]
    Present,
    /// Something matches that is enabled and not behind a dialog.
    Enabled,
    /// Nothing matches, or the window has closed.
    Gone,
}

/// The text of `elements` in reading order, a line for each row.
fn lines(mut elements: Vec<&Element>) -> String {
    elements.sort_by_key(|element| element.bounds.center().y);
    let mut rows: Vec<Vec<&Element>> = Vec::new();
    for element in elements {
        match rows.last_mut() {
            Some(row)
                if element.bounds.center().y < row[0].bounds.bottom()
                    && element.bounds.y < row[0].bounds.center().y =>
            {
                row.push(element)
            }
            _ => rows.push(vec![element]),
        }
    }
    let line = |mut row: Vec<&Element>| {
        row.sort_by_key(|element| element.bounds.x);
        row.iter()
            .map(|element| element.value.as_deref().unwrap_or(&element.name).trim())
            .collect::<Vec<_>>()
            .join("  ")
    };
    rows.into_iter().map(line).collect::<Vec<_>>().join("\n")
}

impl Call {
    /// One look for one element.
    pub(crate) async fn find(&mut self, selector: &Selector, as_field: bool) -> Result<Found> {
        self.prepare(selector)?;
        let scene = self.look(selector, false).await?;
        if scene.loading {
            self.note("the tree is still loading");
        }
        self.single(scene, selector, as_field).await.map_err(|refusal| self.refuse(refusal))
    }

    async fn reply_with_all(&mut self, mut scene: Scene) -> Result<Reply> {
        self.read_around(&mut scene).await?;
        let sure: Vec<_> = scene
            .hits
            .iter()
            .filter(|hit| !hit.doubtful)
            .map(|hit| scene.element_of(hit))
            .collect();
        if sure.len() > MOST {
            self.note(format!("only the first {MOST} of {} matches are listed", sure.len()));
        }
        let elements = self.describe(&scene, &sure[..sure.len().min(MOST)]);
        Ok(Reply { elements, remedy: scene.remedy(), ..self.reply() })
    }

    /// All that the element says: its value, its name, or the text of what is inside it.
    async fn text_of(&mut self, found: &mut Found) -> Result<String> {
        let element = found.element.clone();
        if element.is(States::PASSWORD) {
            return Err(Failure::new(
                ErrorCode::PermissionDenied,
                "a password field is never read",
            ));
        }
        let is_container = element.role.is_generic()
            || matches!(
                element.role,
                Role::Table
                    | Role::List
                    | Role::Tree
                    | Role::Row
                    | Role::StatusBar
                    | Role::Toolbar
                    | Role::Image
            );
        let painted_field = element.source.reads_pixels() && element.role.takes_value();
        let value =
            self.refreshed(&found.scene.scope, &element).await.unwrap_or(element.clone()).value;
        if let Some(value) = value.filter(|value| {
            !value.is_empty() || element.role.takes_value() || element.role == Role::Cell
        }) {
            return Ok(value);
        } else if !is_container && !painted_field && !element.name.is_empty() {
            return self.spelling(&mut found.scene, element).await;
        }
        let scene = &mut found.scene;
        let blind = scene.regions.iter().filter(|region| {
            region.surface != crate::Surface::HealthyTree
                || self.via.is_some_and(|via| via.reads_pixels())
        });
        let areas: Vec<_> =
            blind.filter_map(|region| region.bounds.intersection(element.bounds)).collect();
        if !areas.is_empty() && self.via.is_none_or(|via| via.reads_pixels()) {
            scene.hits.clear();
            self.read_pixels(scene, 0, &areas, &Hints::default()).await?;
            self.transcribe(scene, &areas).await?;
        }
        let elements = &scene.elements;
        let inside = |index: usize| match elements[index].source.reads_pixels() {
            true => {
                elements[index].window == element.window
                    && element.bounds.contains(elements[index].bounds.center())
            }
            false => ancestors(elements, index).any(|above| above == found.hit.index),
        };
        let says = |index: usize| {
            let (inner, name) = (&elements[index], &elements[index].name);
            let repeats = ancestors(elements, index)
                .any(|above| elements[above].role.is_control() && elements[above].name == *name);
            let text = inner.value.as_deref().unwrap_or(name);
            inner.is_showing()
                && !inner.role.is_generic()
                && inner.role != Role::ScrollBar
                && !inner.is(States::PASSWORD)
                && !text.is_empty()
                && !repeats
        };
        let text = lines(
            (0..elements.len())
                .filter(|&index| inside(index) && says(index))
                .map(|index| &elements[index])
                .collect(),
        );
        Ok(if text.is_empty() && !painted_field { element.name } else { text })
    }

    pub(crate) async fn wait(&mut self, selector: &Selector, until: Until) -> Result<Reply> {
        self.prepare(selector)?;
        let (mut pacer, mut last) = (Pacer::new(), None);
        loop {
            let seen = self.look(selector, false).await;
            // What a hurried look leaves unread may still be there.
            let cut_short = last.is_some()
                && pacer.was_hurried(self.deadline)
                && (self.route.iter().any(|attempt| attempt.outcome == Outcome::Failed)
                    || match &seen {
                        Ok(scene) => scene.truncated,
                        Err(failure) => {
                            !matches!(failure.code, ErrorCode::NotFound | ErrorCode::StaleRef)
                        }
                    });
            let seen = match seen {
                Err(_) if cut_short && !self.unseen => break,
                Err(failure)
                    if until == Until::Gone
                        && matches!(failure.code, ErrorCode::NotFound | ErrorCode::StaleRef) =>
                {
                    return Ok(self.reply());
                }
                Err(failure) if failure.code == ErrorCode::Timeout && last.is_some() => break,
                Err(failure)
                    if failure.code == ErrorCode::NotFound
                        || self.unseen && until != Until::Gone =>
                {
                    Err(failure)
                }
                seen => Ok(seen?),
            };
            if let Ok(scene) = &seen {
                let usable = |index: usize| {
                    !scene.elements[index].is(States::DISABLED)
                        && scene.layers[index] != Layer::Blocked
                };
                let met = match until {
                    Until::Present => scene.hits.iter().any(|hit| !hit.doubtful),
                    Until::Enabled => {
                        scene.hits.iter().any(|hit| !hit.doubtful && usable(hit.index))
                    }
                    Until::Gone => {
                        scene.hits.is_empty()
                            && !cut_short
                            && !scene.loading
                            && scene.surface() != Some(crate::Surface::Unresponsive)
                    }
                };
                if met && let Ok(scene) = seen {
                    return match scene.hits.clone()[..] {
                        [ref hit] => Ok(self.reply_about(&Found {
                            element: scene.element_of(hit),
                            hit: hit.clone(),
                            scene,
                        })),
                        _ => self.reply_with_all(scene).await,
                    };
                }
            }
            if !cut_short {
                last = Some((seen, self.route.clone()));
            }
            if !self.engines.live || !pacer.again(self.deadline).await {
                break;
            }
        }
        let Some((seen, route)) = last else {
            return Err(waypost_core::Error::timeout("waiting").into());
        };
        self.route = route;
        let scene = seen?;
        let failure = match scene.hits.is_empty() {
            true => self.refuse(self.nothing(scene, selector)),
            false => {
                let state =
                    if until == Until::Gone { "is still there" } else { "is there, but not ready" };
                let still = scene
                    .hits
                    .iter()
                    .take(crate::actionability::CANDIDATES)
                    .map(|hit| hit.index)
                    .collect();
                self.with_candidates(
                    Failure::new(ErrorCode::Timeout, format!("`{}` {state}", selector.source())),
                    &scene,
                    still,
                )
            }
        };
        Err(Failure {
            code: ErrorCode::Timeout,
            message: format!("ran out of time: {}", failure.message),
            ..failure
        })
    }
}

impl Waypost {
    /// Looks once for the one element that `selector` names.
    pub async fn find(&self, selector: &str) -> Result<Reply> {
        let selector = Selector::parse(selector)?;
        run!(self, |call| {
            let found = call.find(&selector, false).await?;
            Ok(call.reply_about(&found))
        })
    }

    /// Looks once, and lists every match in [`Reply::elements`]. No match is no error.
    pub async fn find_all(&self, selector: &str) -> Result<Reply> {
        let selector = Selector::parse(selector)?;
        run!(self, |call| {
            call.prepare(&selector)?;
            let scene = call.look(&selector, false).await?;
            call.reply_with_all(scene).await
        })
    }

    /// Gives an element's value, its name, or the text inside it, in [`Reply::text`].
    pub async fn read(&self, selector: &str) -> Result<Reply> {
        let selector = Selector::parse(selector)?;
        run!(self, |call| {
            let mut found = call.find(&selector, false).await?;
            let text = call.text_of(&mut found).await?;
            Ok(Reply { text: Some(text), ..call.reply_about(&found) })
        })
    }

    /// Waits until `selector` is as `until` says. Several matches are no error.
    pub async fn wait(&self, selector: &str, until: Until) -> Result<Reply> {
        let selector = Selector::parse(selector)?;
        run!(self, |call| call.wait(&selector, until).await)
    }
}
