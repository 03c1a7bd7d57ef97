//! Wakes Chromium's tree, which is a few empty frames until a reader shows interest.

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::time::Duration;

use waypost_core::{Deadline, Reading, Result, States};

use super::bus::{App, Toolkit};

const PATIENCE: Duration = Duration::from_secs(4);
const POLL: Duration = Duration::from_millis(80);

fn has_page(reading: &Reading) -> bool {
    reading.elements.iter().filter(|element| element.is(States::WEB)).count() > 1
}

/// Gives `first` or, if that shows a sleeping tree, what `read` gives once it is awake.
pub(super) async fn awake<F>(
    app: &App,
    first: Reading,
    read: impl Fn() -> F,
    deadline: Deadline,
) -> Result<Reading>
where
    F: Future<Output = Result<Reading>>,
{
    let named = first
        .elements
        .iter()
        .filter(|element| element.parent.is_some() && !element.name.is_empty());
    if app.toolkit != Toolkit::Chromium
        || has_page(&first)
        || named.count() > 0
        || app.woken.swap(true, Ordering::Relaxed)
    {
        return Ok(first);
    }
    // Walking the tree does not count as interest; asking the root for its attributes does.
    let _ = app
        .root(deadline)
        .call::<HashMap<String, String>, _>("Accessible.GetAttributes", &())
        .await;
    let (patience, mut last) = (deadline.share(70).capped(PATIENCE), first);
    loop {
        tokio::time::sleep(POLL).await;
        let mut now = read().await?;
        let steady = has_page(&now) && !now.loading && now.elements.len() == last.elements.len();
        if steady || patience.expired() {
            now.loading |= !steady && has_page(&now);
            now.notes.push("woke the tree".into());
            return Ok(now);
        }
        last = now;
    }
}
