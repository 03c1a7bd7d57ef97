//! Ends "loading". A frame may never catch up with its window, and a page may wait for ever for one
//! picture. While a reading says that it is loading, nothing that pixels show can be clicked.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tokio::time::Instant;
use waypost_core::Window;

/// How long a toolkit gets to hear that its window has moved.
const FRAME_LAG: Duration = Duration::from_secs(1);
/// A busy page that has stayed the same size for this long is taken as it is.
const STALLED: Duration = Duration::from_secs(2);
/// So is one that has been busy for this long.
const LONGEST_LOAD: Duration = Duration::from_secs(10);

/// Since when something has had one value.
struct Spell<T>(Mutex<Option<(T, Instant)>>);

impl<T> Default for Spell<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T: PartialEq> Spell<T> {
    /// Notes the value, and says whether there is one that has lasted less than `limit`.
    fn is_within(&self, value: Option<T>, limit: Duration) -> bool {
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|(old, _)| Some(&*old) != value.as_ref());
        value.is_some_and(|value| last.get_or_insert((value, Instant::now())).1.elapsed() < limit)
    }
}

/// How long one app has kept its reader waiting.
#[derive(Default)]
pub(super) struct Patience {
    frame: Spell<(waypost_core::WindowId, waypost_core::Rect)>,
    page: Spell<String>,
    size: Spell<usize>,
}

impl Patience {
    /// Whether to go on waiting for the frame of the window that is `lagging`, if one is.
    pub(super) fn with_frame(&self, lagging: Option<&Window>) -> bool {
        self.frame.is_within(lagging.map(|window| (window.id, window.bounds)), FRAME_LAG)
    }

    /// Whether to go on waiting for the `busy` page with this handle and number of elements.
    pub(super) fn with_page(&self, busy: Option<(&str, usize)>) -> bool {
        let is_young = self.page.is_within(busy.map(|(handle, _)| handle.into()), LONGEST_LOAD);
        let is_growing = self.size.is_within(busy.map(|(_, size)| size), STALLED);
        is_young && is_growing
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_page_is_awaited_while_it_grows_and_not_for_ever() {
        let patience = Patience::default();
        assert!(patience.with_page(Some(("a", 5))));
        advance(STALLED).await;
        assert!(!patience.with_page(Some(("a", 5))));
        assert!(patience.with_page(Some(("a", 6))));
        advance(LONGEST_LOAD).await;
        assert!(!patience.with_page(Some(("a", 7))));
        assert!(!patience.with_page(None));
        assert!(patience.with_page(Some(("a", 7))));
    }

    #[tokio::test(start_paused = true)]
    async fn a_frame_is_awaited_anew_after_each_move() {
        let (patience, mut window) = (Patience::default(), Window::default());
        assert!(patience.with_frame(Some(&window)));
        advance(FRAME_LAG).await;
        assert!(!patience.with_frame(Some(&window)));
        window.bounds.x += 1;
        assert!(patience.with_frame(Some(&window)));
    }
}
