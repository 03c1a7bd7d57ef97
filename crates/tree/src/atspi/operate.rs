//! Works one element: scrolls to it, hit-tests it, and has it act.

use std::time::Duration;

use waypost_core::{
    Action, Deadline, Element, Error, ErrorCode, HitTest, Performed, Point, Result, Scope, States,
    faces,
};

use super::{Atspi, actions, gone, path_of, scroll, web};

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
        // The elements with their faces, the index of this one, and what to scroll to for it.
        let locate = async || {
            let (mut elements, index) = Self::locate(&app, scope, element, deadline).await?;
            let face = faces::face_of(&elements, index);
            let face = face.map_or(object.clone(), |at| object.at(path_of(&elements[at])));
            faces::adopt(&mut elements);
            Result::<_>::Ok((elements, index, face))
        };
        let (mut elements, mut index, mut face) = locate().await?;
        for round in 0..SCROLL_TRIES {
            let has_moved = if element.is(States::WEB) && element.is_showing() {
                // It is asked for although it shows, so a bar that stays in place covers it.
                round == 0 && scroll::to_middle(&face, &elements, index).await
            } else {
                elements[index].is(States::OFFSCREEN)
                    && scroll::into_view(&face, app.toolkit, &elements, index).await
            };
            if !has_moved {
                break;
            }
            tokio::join!(
                tokio::time::sleep(SCROLL_TIME),
                web::catch_up(&app, &scope.window, deadline)
            );
            (elements, index, face) = locate().await?;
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
        web::hit_test(&app, &scope.window, elements, index, point, deadline).await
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
            if !element.is_showing() {
                self.scroll_to(scope, element, deadline).await?;
            }
            let (elements, index) = Self::locate(&app, scope, element, deadline).await?;
            let middle = elements[index].bounds.center();
            if elements[index].is_showing()
                && let HitTest::Blocked(cover) =
                    web::hit_test(&app, &scope.window, &elements, index, middle, deadline).await?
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
