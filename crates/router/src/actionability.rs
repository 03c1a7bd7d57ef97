//! Waits until a selector names one element that is ready for an action.

use std::time::{Duration, Instant};

use waypost_core::matcher::{Hit, Layer, Quality};
use waypost_core::{
    Element, Engine, ErrorCode, Hints, Rect, Role, Selector, States, WindowKind, text,
};

use crate::call::Call;
use crate::pacer::Pacer;
use crate::runs::Runs;
use crate::scene::Scene;
use crate::{Failure, Match, Reply, Result, field};

/// The most candidates that an error lists.
pub(crate) const CANDIDATES: usize = 8;
/// How long a window must stay the same before a partial match is taken.
const SETTLING: Duration = Duration::from_millis(300);
/// How long a partial match waits for a window that never stops changing, such as one with a clock.
const RESTLESS: Duration = Duration::from_secs(3);

/// What an action waits for, beyond one match that no dialog or menu blocks.
#[derive(Clone, Copy)]
pub(crate) struct Needs {
    /// It is on the screen, holds still, and nothing is over it.
    pub(crate) reachable: bool,
    pub(crate) enabled: bool,
    /// A painted label stands for the field that it belongs to.
    pub(crate) field: bool,
    /// It is a whole match in an open list.
    pub(crate) option: bool,
    /// It may yet appear, or be enabled.
    pub(crate) patient: bool,
}

#[rustfmt::skip]
impl Needs {
    pub(crate) const CLICK: Self  = Self { reachable: true,  enabled: true,  field: false, option: false, patient: true };
    pub(crate) const POINT: Self  = Self { reachable: true,  enabled: false, field: false, option: false, patient: true };
    pub(crate) const INVOKE: Self = Self { reachable: false, enabled: true,  field: false, option: false, patient: true };
    pub(crate) const FILL: Self   = Self { reachable: true,  enabled: true,  field: true,  option: false, patient: true };
    pub(crate) const CHOOSE: Self = Self { reachable: true,  enabled: true,  field: false, option: true,  patient: true };
    pub(crate) const REHEARSE: Self = Self { patient: false, ..Self::CLICK };
}

/// The one element that a selector names, in the scene that shows it.
pub(crate) struct Found {
    pub(crate) scene: Scene,
    pub(crate) hit: Hit,
    pub(crate) element: Element,
}

/// Why a look gave no element. Candidates get their refs only if this becomes the call's answer.
pub(crate) struct Refusal {
    failure: Failure,
    candidates: Option<Box<(Scene, Vec<Element>)>>,
    /// Whether waiting could change it.
    passing: bool,
}

/// How much a refusal knows of the element, least first.
#[derive(PartialEq, PartialOrd)]
enum Insight {
    CutShort,
    Absent,
    Seen,
}

impl Refusal {
    fn new(code: ErrorCode, message: String, scene: Scene, candidates: Vec<Element>) -> Self {
        Self {
            failure: Failure::new(code, message),
            candidates: Some(Box::new((scene, candidates))),
            passing: true,
        }
    }

    /// Whether only the app, and no more looking, could change it.
    fn is_settled(&self) -> bool {
        !matches!(self.failure.code, ErrorCode::Timeout | ErrorCode::Covered)
            && self.candidates.as_ref().is_none_or(|seen| !seen.0.loading)
    }

    fn insight(&self) -> Insight {
        match (&self.candidates, self.failure.code) {
            (Some(seen), _) if seen.0.truncated => Insight::CutShort,
            (_, ErrorCode::NotFound) => Insight::Absent,
            (Some(_), _) => Insight::Seen,
            (None, _) => Insight::CutShort,
        }
    }

    /// A refusal of the element that was found.
    pub(crate) fn of(found: Found, code: ErrorCode, why: impl std::fmt::Display) -> Self {
        Self::new(
            code,
            format!("the {} {:?} {why}", found.element.role, found.element.name),
            found.scene,
            vec![found.element],
        )
    }
}

impl<E: Into<Failure>> From<E> for Refusal {
    fn from(error: E) -> Self {
        let failure = error.into();
        Self {
            passing: matches!(failure.code, ErrorCode::NotFound | ErrorCode::Covered),
            failure,
            candidates: None,
        }
    }
}

/// The elements whose reading is a close call, and that could change the answer.
fn close_calls(scene: &Scene, selector: &Selector) -> Vec<Element> {
    let lengths: Vec<_> =
        selector.hints().texts.iter().map(|text| text::fold(text).chars().count()).collect();
    let best = scene.hits.first();
    let could_win = |index: usize, element: &Element| {
        let could_be_whole =
            lengths.iter().any(|length| length.abs_diff(element.name.chars().count()) <= 2);
        best.is_none_or(|hit| {
            hit.quality == Quality::Partial
                || hit.doubtful
                || could_be_whole
                    && !hit.role_confirmed
                    && scene.layers[index] <= scene.layers[hit.index]
        })
    };
    scene
        .elements
        .iter()
        .enumerate()
        .filter(|(index, element)| element.doubtful && could_win(*index, element))
        .map(|(_, element)| element.clone())
        .collect()
}

impl Call {
    /// The failure that `refusal` stands for, with the route that led to it.
    pub(crate) fn refuse(&mut self, refusal: Refusal) -> Failure {
        let candidates = refusal.candidates.map(|found| self.describe(&found.0, &found.1));
        Failure { candidates: candidates.unwrap_or(refusal.failure.candidates), ..refusal.failure }
    }

    pub(crate) fn nothing(&self, scene: Scene, selector: &Selector) -> Refusal {
        let nearest = scene
            .field()
            .nearest(selector, CANDIDATES)
            .into_iter()
            .map(|index| scene.elements[index].clone())
            .collect();
        let hidden_by = scene.covers.iter().find(|cover| {
            cover.0.kind != WindowKind::Tooltip
                && cover.1.area() * 10 > scene.scope.window.bounds.area()
        });
        let blind =
            scene.regions.iter().any(|region| region.surface != crate::Surface::HealthyTree);
        let (code, why) = match (&scene.tree_error, hidden_by) {
            (Some(error), _)
                if matches!(error.code, ErrorCode::PermissionDenied | ErrorCode::Unresponsive) =>
            {
                (
                    if error.code == ErrorCode::Unresponsive
                        || scene.elements.len() <= scene.scope.windows.len()
                            && selector.hints().texts.is_empty()
                    {
                        error.code
                    } else {
                        ErrorCode::NotFound
                    },
                    Some(error.message.clone()),
                )
            }
            (_, Some((cover, _))) if blind => {
                (ErrorCode::Covered, Some(format!("the window {:?} stays over it", cover.title)))
            }
            _ if scene.loading => (ErrorCode::NotFound, Some("its tree is still loading".into())),
            _ => (ErrorCode::NotFound, selector.suggestion().or_else(|| self.missing_reader())),
        };
        let message = format!(
            "nothing matches `{}` in {:?}{}",
            selector.source(),
            scene.scope.window.title,
            why.map(|why| format!("; {why}")).unwrap_or_default()
        );
        Refusal::new(code, message, scene, nearest)
    }

    /// Reads all the text around painted matches, which their refs and the candidates need.
    pub(crate) async fn read_around(&mut self, scene: &mut Scene) -> Result<()> {
        let painted = scene.elements.iter().filter(|element| element.source == Engine::Ocr);
        let names: Vec<_> = painted.clone().map(|element| &element.name).collect();
        let twinned = painted
            .filter(|element| names.iter().filter(|name| ***name == element.name).count() > 1);
        let areas: Vec<Rect> = twinned.map(|element| scene.window(element.window).bounds).collect();
        if let Some(&area) = areas.first() {
            let route = self.route.len();
            self.read_pixels(
                scene,
                0,
                &[areas.iter().fold(area, |all, more| all.union(*more))],
                &Hints::default(),
            )
            .await?;
            self.route.truncate(route);
        }
        Ok(())
    }

    /// The scene's one match.
    pub(crate) async fn single(
        &mut self,
        mut scene: Scene,
        selector: &Selector,
        as_field: bool,
    ) -> Result<Found, Refusal> {
        let doubts = close_calls(&scene, selector);
        let mut rivals: Vec<_> =
            scene.hits.iter().take(CANDIDATES).map(|hit| scene.element_of(hit)).collect();
        self.read_around(&mut scene).await?;
        let hit = match &scene.hits[..] {
            [] => return Err(self.nothing(scene, selector)),
            [hit] if doubts.is_empty() && !hit.doubtful => hit.clone(),
            [_] => {
                rivals.extend(
                    doubts
                        .into_iter()
                        .filter(|doubt| {
                            rivals
                                .iter()
                                .all(|rival| rival.bounds.intersection(doubt.bounds).is_none())
                        })
                        .collect::<Vec<_>>(),
                );
                let message = format!(
                    "`{}` is a close call: the text cannot be told apart for sure",
                    selector.source()
                );
                return Err(Refusal::new(ErrorCode::Ambiguous, message, scene, rivals));
            }
            several => {
                let message = format!(
                    "`{}` matches {} elements; use a candidate's ref, or add role:, nth: or rightof:",
                    selector.source(),
                    several.len()
                );
                let passing = scene.loading || several[0].quality == Quality::Partial;
                return Err(Refusal {
                    passing,
                    ..Refusal::new(ErrorCode::Ambiguous, message, scene, rivals)
                });
            }
        };
        let mut found = Found { element: scene.element_of(&hit), scene, hit };
        if found.element.source.reads_pixels()
            && (as_field || found.hit.labels_field)
            && !found.element.role.takes_value()
        {
            let (capture, window) = (
                self.picture(&mut found.scene).await?,
                found.scene.window(found.element.window).bounds,
            );
            match field::of_label(&capture, found.element.bounds, window) {
                Some(bounds) => {
                    found.element =
                        Element { role: Role::Textbox, bounds, words: Vec::new(), ..found.element }
                }
                None if found.hit.labels_field
                    || field::is_button(&capture, found.element.bounds, window) =>
                {
                    return Err(Refusal::of(
                        found,
                        ErrorCode::NotFound,
                        "has no field beside or below it",
                    ));
                }
                None => {}
            }
        }
        Ok(found)
    }

    /// Takes the turn, and makes sure that the app is alive and its window in front.
    pub(crate) async fn come_forward(&mut self) -> Result<()> {
        self.take_turn().await?;
        let (scope, stack) = self.scope().await?;
        self.ensure_drivable(&scope.window, self.deadline.share(95)).await?;
        self.expose(&scope, &stack).await?;
        self.keep_baseline().await;
        Ok(())
    }

    /// One try. `calm` holds what the window showed when a partial match was first seen, and since when.
    async fn attempt(
        &mut self,
        selector: &Selector,
        needs: Needs,
        calm: &mut Option<(u64, Instant, Instant)>,
    ) -> Result<Found, Refusal> {
        self.come_forward().await?;
        let scene = self.look(selector, !needs.reachable).await?;
        if let Some(error) = scene
            .tree_error
            .clone()
            .filter(|error| matches!(error.code, ErrorCode::Unresponsive | ErrorCode::Timeout))
        {
            return Err(error.into());
        }
        let signature = Scene::signature(&scene.elements);
        let found =
            self.single(scene, selector, needs.field).await.inspect_err(|_| *calm = None)?;
        let partial = found.hit.quality == Quality::Partial;
        let in_list = matches!(
            found.scene.window(found.element.window).kind,
            WindowKind::Menu | WindowKind::Popup
        ) || matches!(found.element.role, Role::ListItem | Role::MenuItem);
        let disabled = |found: &Found| needs.enabled && found.element.is(States::DISABLED);
        if needs.option && (partial || !in_list) {
            return Err(self.nothing(found.scene, selector));
        } else if disabled(&found) {
            return Err(Refusal::of(found, ErrorCode::Disabled, "is disabled"));
        } else if found.scene.layers[found.hit.index] == Layer::Blocked {
            let why = match found.scene.blocker() {
                Some((_, menu)) if menu.kind == WindowKind::Menu => {
                    "is behind an open menu; press Escape to close that".into()
                }
                Some((_, dialog)) => format!("is behind the dialog {:?}", dialog.title),
                None => "is behind a dialog".into(),
            };
            return Err(Refusal::of(found, ErrorCode::Covered, why));
        } else if found.scene.loading
            && (partial || found.scene.truncated || found.element.source.reads_pixels())
        {
            return Err(Refusal::of(
                found,
                ErrorCode::Timeout,
                "matches, but the window is still loading",
            ));
        } else if partial {
            let (seen, since, first) =
                calm.get_or_insert((signature, Instant::now(), Instant::now()));
            if *seen != signature {
                (*seen, *since) = (signature, Instant::now());
            }
            if since.elapsed() < SETTLING && first.elapsed() < RESTLESS {
                return Err(Refusal::of(
                    found,
                    ErrorCode::Timeout,
                    "matches only in part, and the window has not settled",
                ));
            }
        }
        let found = if needs.reachable { self.reach(found).await? } else { found };
        if disabled(&found) {
            Err(Refusal::of(found, ErrorCode::Disabled, "is disabled"))
        } else {
            Ok(found)
        }
    }

    /// Waits for the element, and keeps the turn. At the deadline it gives the last refusal.
    pub(crate) async fn acquire(&mut self, selector: &Selector, needs: Needs) -> Result<Found> {
        self.prepare(selector)?;
        if self.runs == Runs::AfterMiss {
            self.runs = Runs::IfAsked;
        }
        let (held, mut pacer, mut calm) = (self.turn.is_some(), Pacer::new(), None);
        let mut last: Option<(Refusal, _, _)> = None;
        loop {
            let refusal = match self.attempt(selector, needs, &mut calm).await {
                Ok(found) => return Ok(found),
                Err(refusal) => refusal,
            };
            let waits =
                (refusal.passing || self.unseen) && (needs.patient || !refusal.is_settled());
            // A hurried look that knows less does not overrule the one before it.
            let insight = refusal.insight();
            let overrules = |earlier: &Refusal| {
                !pacer.was_hurried(self.deadline)
                    || insight != Insight::CutShort && insight >= earlier.insight()
            };
            let standing = last.take().filter(|earlier| !overrules(&earlier.0));
            let (refusal, route, surface) =
                standing.unwrap_or_else(|| (refusal, self.route.clone(), self.surface));
            // Other calls may act while this one waits.
            self.turn = self.turn.take().filter(|_| held);
            if !waits || !pacer.again(self.deadline).await {
                (self.route, self.surface) = (route, surface);
                return Err(self.refuse(refusal));
            }
            last = Some((refusal, route, surface));
        }
    }

    /// The reply of a call that has no element.
    pub(crate) fn reply(&mut self) -> Reply {
        Reply {
            surface: self.surface,
            notes: self.notes.clone(),
            route: self.route.clone(),
            ..Reply::default()
        }
    }

    /// The reply about `found`.
    pub(crate) fn reply_about(&mut self, found: &Found) -> Reply {
        // A field is found again through its label.
        let labelled = found.element.role == Role::Textbox && found.element.source.reads_pixels();
        let remembered =
            if labelled { found.scene.element_of(&found.hit) } else { found.element.clone() };
        let reference = self
            .describe(&found.scene, &[remembered])
            .pop()
            .map(|info| info.reference)
            .unwrap_or_default();
        Reply {
            surface: found.scene.surface_of(&found.element),
            matched: Some(if found.hit.quality == Quality::Partial {
                Match::Partial
            } else {
                Match::Whole
            }),
            element: Some(crate::ElementInfo::of(&found.element, reference)),
            remedy: found.scene.remedy(),
            ..self.reply()
        }
    }
}
