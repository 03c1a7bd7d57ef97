//! `click`, `invoke`, `hover`, `scroll` and `drag`.

use waypost_core::{
    Action, Button, Error, ErrorCode, Hints, Input, Performed, Role, Selector, States,
};

use crate::actionability::{Found, Needs};
use crate::call::{Call, run};
use crate::scene::Scene;
use crate::{Effect, Failure, Point, Reply, Result, Waypost};

const MAX_NOTCHES: u32 = 1000;

/// Where the pointer goes. Text and points convert into it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Aim {
    /// The element that this selector names.
    Selector(String),
    /// This place on the screen.
    Point(Point),
}

impl From<&str> for Aim {
    fn from(selector: &str) -> Self {
        Self::Selector(selector.into())
    }
}

impl From<String> for Aim {
    fn from(selector: String) -> Self {
        Self::Selector(selector)
    }
}

impl From<Point> for Aim {
    fn from(point: Point) -> Self {
        Self::Point(point)
    }
}

/// A click. A selector or a point converts into a single left one.
#[derive(Clone, Debug, PartialEq)]
pub struct Click {
    aim: Aim,
    button: Button,
    count: u8,
}

impl Click {
    /// A single left click.
    pub fn new(aim: impl Into<Aim>) -> Self {
        Self { aim: aim.into(), button: Button::Left, count: 1 }
    }

    /// With this button.
    #[must_use]
    pub fn button(self, button: Button) -> Self {
        Self { button, ..self }
    }

    /// This many times in quick succession, from 1 to 3.
    #[must_use]
    pub fn count(self, count: u8) -> Self {
        Self { count, ..self }
    }
}

impl<A: Into<Aim>> From<A> for Click {
    fn from(aim: A) -> Self {
        Self::new(aim)
    }
}

/// Which way the view moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

/// An [`Aim`] whose selector has been parsed.
enum Parsed {
    Selector(Selector),
    Point(Point),
}

impl Aim {
    fn parse(&self) -> Result<Parsed> {
        Ok(match self {
            Self::Selector(selector) => Parsed::Selector(Selector::parse(selector)?),
            Self::Point(point) => Parsed::Point(*point),
        })
    }
}

/// A place that is ready for the pointer.
enum Spot {
    Element(Box<Found>),
    Point(Box<Scene>, Point),
}

impl Spot {
    fn point(&self) -> Point {
        match self {
            Self::Element(found) => found.element.bounds.center(),
            Self::Point(_, point) => *point,
        }
    }

    fn scene(&self) -> &Scene {
        match self {
            Self::Element(found) => &found.scene,
            Self::Point(scene, _) => scene,
        }
    }
}

impl Call {
    /// A bare point is in the named window if there is one, and otherwise in whatever is there.
    async fn bare_point(&mut self, point: Point) -> Result<Scene> {
        self.take_turn().await?;
        let monitors = self.desktop(|desktop| desktop.monitors()).await?;
        if !monitors.iter().any(|monitor| monitor.bounds.contains(point)) {
            return Err(Error::invalid(format!("the point {point} is outside the screen")).into());
        }
        if self.target.names_window() {
            self.come_forward().await?;
        }
        let top = self.desktop(move |desktop| desktop.window_at(point)).await?;
        if !self.target.names_window() {
            let Some(top) = top else { return Ok(Scene::default()) };
            self.ensure_drivable(&top, self.deadline.share(95)).await?;
            // Reading the window could raise it, and change what is at the point.
            return Ok(Scene { scope: waypost_core::Scope::of(top), ..Scene::default() });
        }
        let scene = self.survey(&Hints::default()).await?;
        match (scene.window_at(point), top) {
            (Some(own), Some(top)) if own.id == top.id => Ok(scene),
            (Some(_), Some(top)) => Err(Failure::new(
                ErrorCode::Covered,
                format!("the point {point} is covered by the window {:?}", top.title),
            )),
            _ => Err(Error::invalid(format!(
                "the point {point} is outside the window, which is at {}",
                scene.scope.window.bounds
            ))
            .into()),
        }
    }

    async fn spot(&mut self, aim: &Parsed, needs: Needs) -> Result<Spot> {
        Ok(match aim {
            Parsed::Selector(selector) => {
                Spot::Element(Box::new(self.acquire(selector, needs).await?))
            }
            Parsed::Point(point) => Spot::Point(Box::new(self.bare_point(*point).await?), *point),
        })
    }

    fn reply_at(&mut self, spot: &Spot, effect: Effect) -> Reply {
        let reply = match spot {
            Spot::Element(found) => self.reply_about(found),
            Spot::Point(..) => self.reply(),
        };
        Reply { effect: Some(effect), ..reply }
    }

    /// Sends `input`, and says what came of it.
    async fn watched(&mut self, scene: &Scene, input: Input) -> Result<Effect> {
        let before = self.before(scene, false).await;
        self.send(input).await?;
        Ok(self.effect(&before).await)
    }

    /// Has the element do `action` itself, where its engine can.
    pub(crate) async fn perform(&self, found: &Found, action: Action) -> Result<Performed> {
        self.watch.announce()?;
        match self.engines.holder(found.element.source).filter(|_| !found.element.handle.is_empty())
        {
            Some(holder) => Ok(holder
                .perform(&found.scene.scope, &found.element, &action, self.deadline)
                .await?),
            None => Ok(Performed::Declined),
        }
    }

    /// What came of activating the element: a box or tab is read back.
    async fn activated(&self, found: &Found, before: &crate::verify::Before) -> Effect {
        let was = &found.element;
        let flips = match was.role {
            Role::Checkbox => Some(States::CHECKED),
            Role::Radio => Some(States::CHECKED).filter(|&state| !was.is(state)),
            Role::Tab => Some(States::SELECTED).filter(|&state| !was.is(state)),
            _ => None,
        };
        if let Some(state) = flips {
            let flipped = |now: &waypost_core::Element| now.is(state) != was.is(state);
            if self
                .read_back(&found.scene.scope, was, flipped)
                .await
                .is_some_and(|now| flipped(&now))
            {
                return Effect::Confirmed;
            }
        }
        match self.effect(before).await {
            // With no tree, nothing has watched the element itself.
            Effect::NoneSeen
                if was.source == waypost_core::Engine::Dom && was.role.is_control() =>
            {
                let now = self.refreshed(&found.scene.scope, was).await;
                let differs = now.is_some_and(|now| {
                    now.name != was.name
                        || !((now.states ^ was.states) - States::FOCUSED).is_empty()
                });
                if differs { Effect::Changed } else { Effect::NoneSeen }
            }
            effect => effect,
        }
    }

    /// Clicks an element that is ready for it.
    pub(crate) async fn click_found(
        &mut self,
        found: &Found,
        button: Button,
        count: u8,
    ) -> Result<Effect> {
        let (element, plain) = (&found.element, button == Button::Left && count == 1);
        let at = element.bounds.center();
        self.send(Input::Move(at)).await?;
        // Without a tree its own pixels are the only witness, so the hover must be in the baseline.
        if element.source.reads_pixels() {
            tokio::time::sleep(crate::sight::FRAMES).await;
        }
        let before = self.before(&found.scene, true).await;
        if !plain || self.perform(found, Action::Click).await? == Performed::Declined {
            let window = found.scene.window(element.window);
            match self.desktop(move |desktop| desktop.window_at(at)).await? {
                Some(top) if top.id == window.id && top.bounds == window.bounds => {}
                _ => {
                    return Err(Failure::new(
                        ErrorCode::Covered,
                        "the window moved or was covered just before the click; nothing was clicked",
                    ));
                }
            }
            self.send(Input::Click { at, button, count }).await?;
        }
        Ok(if plain { self.activated(found, &before).await } else { self.effect(&before).await })
    }

    async fn invoke(&mut self, selector: &Selector) -> Result<Reply> {
        let mut found = self.acquire(selector, Needs::INVOKE).await?;
        let before = self.before(&found.scene, false).await;
        let effect = if self.perform(&found, Action::Invoke).await? == Performed::Declined {
            self.note("the element has no action of its own, so it was clicked");
            found = self.acquire(selector, Needs::CLICK).await?;
            self.click_found(&found, Button::Left, 1).await?
        } else {
            self.activated(&found, &before).await
        };
        Ok(Reply { effect: Some(effect), ..self.reply_about(&found) })
    }

    async fn drag(&mut self, from: &Parsed, to: &Parsed) -> Result<Reply> {
        let mut start = self.spot(from, Needs::CLICK).await?;
        let end = self.spot(to, Needs::POINT).await?;
        // Bringing the end into view may have moved the start, and the other way round.
        if matches!(end, Spot::Element(_)) {
            let again = self.spot(from, Needs::CLICK).await?;
            if again.point() != start.point() {
                return Err(Failure::new(
                    ErrorCode::Unsupported,
                    "the two ends of the drag are not in view together",
                ));
            }
            start = again;
        }
        let effect = self
            .watched(start.scene(), Input::Drag { from: start.point(), to: end.point() })
            .await?;
        Ok(self.reply_at(&start, effect))
    }
}

impl Waypost {
    /// Waits until the element is unique, visible, stable, enabled and not covered, and clicks it.
    pub async fn click(&self, click: impl Into<Click>) -> Result<Reply> {
        let Click { aim, button, count } = click.into();
        let aim = aim.parse()?;
        if !(1..=3).contains(&count) {
            return Err(Error::invalid(format!("a click's count is 1 to 3, not {count}")).into());
        }
        run!(self, |call| {
            let spot = call.spot(&aim, Needs::CLICK).await?;
            let effect = match &spot {
                Spot::Element(found) => call.click_found(found, button, count).await?,
                Spot::Point(scene, at) => {
                    call.watched(scene, Input::Click { at: *at, button, count }).await?
                }
            };
            Ok(call.reply_at(&spot, effect))
        })
    }

    /// Runs the element's own action, which reaches an item of a closed menu too. An element
    /// without one is clicked.
    pub async fn invoke(&self, selector: &str) -> Result<Reply> {
        let selector = Selector::parse(selector)?;
        run!(self, |call| call.invoke(&selector).await)
    }

    /// Moves the pointer there.
    pub async fn hover(&self, aim: impl Into<Aim>) -> Result<Reply> {
        let aim = aim.into().parse()?;
        run!(self, |call| {
            let spot = call.spot(&aim, Needs::POINT).await?;
            let effect = call.watched(spot.scene(), Input::Move(spot.point())).await?;
            Ok(call.reply_at(&spot, effect))
        })
    }

    /// Turns the wheel by `notches` there; `role:window` aims at the middle of the window.
    pub async fn scroll(
        &self,
        aim: impl Into<Aim>,
        direction: Direction,
        notches: u32,
    ) -> Result<Reply> {
        let aim = aim.into().parse()?;
        if !(1..=MAX_NOTCHES).contains(&notches) {
            return Err(Error::invalid(format!(
                "a scroll is 1 to {MAX_NOTCHES} notches, not {notches}"
            ))
            .into());
        }
        let (dx, dy) = match direction {
            Direction::Up => (0, -1),
            Direction::Down => (0, 1),
            Direction::Left => (-1, 0),
            Direction::Right => (1, 0),
        };
        run!(self, |call| {
            let spot = call.spot(&aim, Needs::POINT).await?;
            let input = Input::Scroll {
                at: spot.point(),
                dx: dx * notches as i32,
                dy: dy * notches as i32,
            };
            let effect = call.watched(spot.scene(), input).await?;
            Ok(call.reply_at(&spot, effect))
        })
    }

    /// Drags with the left button. Both ends are found before it is pressed.
    pub async fn drag(&self, from: impl Into<Aim>, to: impl Into<Aim>) -> Result<Reply> {
        let (from, to) = (from.into().parse()?, to.into().parse()?);
        run!(self, |call| call.drag(&from, &to).await)
    }
}
