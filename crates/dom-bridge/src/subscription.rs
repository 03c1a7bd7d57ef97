//! Lets a page give its last reading again. The page watches its own mutations (`page/kept.js`), and
//! is told of all else that has happened by a new epoch.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use waypost_core::{Deadline, Hints, News, Reading, Result, Scope, Subscription};

use crate::engine::Dom;

/// How long a reading is kept. A style may change what is out of view, with no mutation or repaint.
const LONGEST: Duration = Duration::from_secs(5);

pub struct KeptPage {
    dom: Arc<Dom>,
    /// The epoch, with its end. It is random, since other processes read the same page.
    epoch: Option<(String, Deadline)>,
}

impl KeptPage {
    pub fn new(dom: Arc<Dom>) -> Self {
        Self { dom, epoch: None }
    }
}

#[async_trait]
impl Subscription for KeptPage {
    async fn read(
        &mut self,
        scope: &Scope,
        hints: &Hints,
        news: News,
        deadline: Deadline,
    ) -> Result<Reading> {
        let is_stale = news.has_input || !news.repaints.is_empty() || !news.doubted.is_empty();
        self.epoch.take_if(|(_, end)| is_stale || end.expired());
        let new = || (RandomState::new().hash_one(()).to_string(), Deadline::after(LONGEST));
        let (epoch, _) = self.epoch.get_or_insert_with(new);
        self.dom.read_in(Some(epoch), scope, hints, deadline).await
    }
}
