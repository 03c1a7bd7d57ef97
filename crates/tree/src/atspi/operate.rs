//! Works one element: scrolls to it, hit-tests it, and has it act.

use std::time::Duration;

use waypost_core::{
    Action, Deadline, Element, Error, ErrorCode, HitTest, Performed, Point, Result, Scope, States,
};

use super::{Atspi, actions, gone, scroll, web};

const SCROLL_TRIES: usize = 64;
const SCROLL_TIME: Duration = Duration::from_millis(40);

impl Atspi {
    pub(super) async fn scroll_to(
        &self,
        scope: &Scope,
        element: &Element,
        deadline: Deadline,
    ) -> Result<Element> {
        let (app, object) = self.object(scope, element, deadline).await?;
        let (mut elements, mut index) = Self::locate(&app, scope, element, deadline).await?;
        for _ in 0..SCROLL_TRIES {
            if !elements[index].is(States::OFFSCREEN)
                || !scroll::into_view(&object, app.toolkit, &elements, index).await
            {
                break;
            }
            tokio::join!(
                tokio::time::sleep(SCROLL_TIME),
                web::catch_up(&app, scope.window.bounds, deadline)
            );
            (elements, index) = Self::locate(&app, scope, element, deadline).await?;
        }
        Ok(elements.swap_remove(index))
    }

    pub(super) async fn ask_hit(
        &self,
        scope: &Scope,
        elements: &[Element],
        index: usize,
        point: Point,
        deadline: Deadline,
    ) -> Result<HitTest> {
        let element = elements.get(index).ok_or_else(gone)?;
        let (app, _) = self.object(scope, element, deadline).await?;
        if web::is_guarded(&app, elements, index) {
            return Ok(HitTest::NotYet);
        } else if !element.is(States::WEB) {
            return Ok(HitTest::Unknown);
        }
        web::hit_test(&app, elements, index, point, deadline).await
    }

    pub(super) async fn operate(
        &self,
        scope: &Scope,
        element: &Element,
        action: &Action,
        deadline: Deadline,
    ) -> Result<Performed> {
        // The pointer does what the user's would, and cannot leave the toolkit stuck in a call.
        if *action == Action::Click {
            return Ok(Performed::Declined);
        }
        let (app, object) = self.object(scope, element, deadline).await?;
        // A browser fires a button that an overlay covers.
        if *action == Action::Invoke && element.is(States::WEB) {
            self.scroll_to(scope, element, deadline).await?;
            let (elements, index) = Self::locate(&app, scope, element, deadline).await?;
            let middle = elements[index].bounds.center();
            if elements[index].is_showing()
                && let HitTest::Blocked(cover) =
                    web::hit_test(&app, &elements, index, middle, deadline).await?
            {
                return Err(Error::new(
                    ErrorCode::Covered,
                    format!("the page shows {cover} over it"),
                ));
            }
        }
        let performed = actions::perform(&object, app.toolkit, element, action).await?;
        if *action == Action::Invoke && performed != Performed::Declined {
            self.bus.forget(&app).await;
        }
        Ok(performed)
    }
}
