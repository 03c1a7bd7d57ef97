//! An app's answers to the questions of a walk, kept so that the next walk need not ask them again.
//!
//! The walk does not know which of its answers are kept ones. So a kept reading goes through the same
//! corrections as a fresh one, and equals it as long as each answer that may have changed is dropped.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_util::future::{BoxFuture, join_all};
use zbus::Message;

use super::cache::Cache;
use super::doubts::Layout;
use super::link::Fault;
use super::object::Object;

/// The most objects whose answers are kept for one window, at about 3 KB each.
const MOST_OBJECTS: usize = 8_000;

pub(super) type Reply = Result<Message, Fault>;
/// Puts a question to an object again.
pub(super) type Repeat = Arc<dyn Fn(Object) -> BoxFuture<'static, Reply> + Send + Sync>;

struct Answer {
    /// The method with its arguments.
    question: String,
    repeat: Repeat,
    reply: Reply,
    /// Whether the latest walk wanted it.
    is_used: bool,
}

fn is_same(one: &Reply, other: &Reply) -> bool {
    match (one, other) {
        (Ok(one), Ok(other)) => one.body().data().bytes() == other.body().data().bytes(),
        (Err(Fault::Refused(_)), Err(Fault::Refused(_))) => true,
        _ => false,
    }
}

#[derive(Default)]
struct Kept {
    /// By the object's handle.
    answers: HashMap<String, Vec<Answer>>,
    /// What each app has listed in one reply, by the handle of its root.
    caches: HashMap<String, Cache>,
    layout: Layout,
    /// The parts of a page that an earlier walk found scrolled out, and that are not in doubt.
    still_out: HashSet<String>,
    /// Whether the latest walk had an answer that could not be kept.
    is_partial: bool,
}

#[derive(Default)]
pub(super) struct Memo(Mutex<Kept>);

impl Memo {
    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn clear(&self) {
        *self.kept() = Kept::default();
    }

    pub(super) fn recall(&self, handle: &str, question: &str) -> Option<Reply> {
        let mut kept = self.kept();
        let answer = kept.answers.get_mut(handle)?.iter_mut().find(|it| it.question == question)?;
        answer.is_used = true;
        Some(answer.reply.clone())
    }

    pub(super) fn keep(&self, handle: String, question: String, repeat: Repeat, reply: &Reply) {
        let mut kept = self.kept();
        if kept.answers.len() >= MOST_OBJECTS || matches!(reply, Err(Fault::Silent)) {
            kept.is_partial = true;
            return;
        }
        let answers = kept.answers.entry(handle).or_default();
        answers.retain(|it| it.question != question);
        answers.push(Answer { question, repeat, reply: reply.clone(), is_used: true });
    }

    pub(super) fn take_cache(&self, root: &Object) -> Option<Cache> {
        self.kept().caches.remove(&root.handle())
    }

    pub(super) fn keep_cache(&self, root: &Object, cache: Cache) {
        self.kept().caches.insert(root.handle(), cache);
    }

    pub(super) fn note_scrolled_out(&self, object: &Object) {
        self.kept().layout.scrolled_out.insert(object.handle());
    }

    /// Whether `object` is known to be scrolled out, which is then noted for this walk too.
    pub(super) fn is_still_out(&self, object: &Object) -> bool {
        let mut kept = self.kept();
        let handle = kept.still_out.take(&object.handle());
        handle.map(|it| kept.layout.scrolled_out.insert(it)).is_some()
    }

    pub(super) fn note_children(&self, parent: &Object, children: &[Object]) {
        let parent: Arc<str> = parent.handle().into();
        self.kept().layout.parents.extend(children.iter().map(|it| (it.handle(), parent.clone())));
    }

    /// What the latest walk has noted.
    pub(super) fn take_layout(&self) -> Layout {
        let mut kept = self.kept();
        kept.still_out = kept.layout.scrolled_out.clone();
        std::mem::take(&mut kept.layout)
    }

    /// Drops the answers that the walk which has just ended had no use for.
    pub(super) fn end_walk(&self) {
        self.kept().answers.retain(|_, answers| {
            answers.retain_mut(|it| std::mem::take(&mut it.is_used));
            !answers.is_empty()
        });
    }

    /// Drops what is known of the `doubted` objects other than by their own answers, and says whether
    /// there was any.
    fn forget_listed(&self, doubted: &impl Fn(&str) -> bool) -> bool {
        let mut has_dropped = self.kept().still_out.extract_if(|it| doubted(it)).count() > 0;
        for (root, cache) in &mut self.kept().caches {
            let peer = root.split('/').next().unwrap_or_default();
            has_dropped |= cache.forget(|path| doubted(&format!("{peer}{path}")));
        }
        has_dropped
    }

    /// Drops all that is known of the objects whose handles are `doubted`.
    pub(super) fn forget(&self, doubted: impl Fn(&str) -> bool) {
        self.forget_listed(&doubted);
        self.kept().answers.retain(|handle, _| !doubted(handle));
    }

    /// Asks the `doubted` objects all their questions again, at once, which a walk could only do a
    /// level at a time. Says whether a walk would give what the last one gave.
    pub(super) async fn confirm(&self, roots: &[Object], doubted: impl Fn(&str) -> bool) -> bool {
        let mut holds =
            !self.forget_listed(&doubted) && !std::mem::take(&mut self.kept().is_partial);
        let asked: Vec<_> = self.kept().answers.extract_if(|handle, _| doubted(handle)).collect();
        tracing::trace!(objects = asked.len(), "asking again");
        let again = asked.into_iter().map(async |(handle, mut answers)| {
            let object = roots.iter().find_map(|root| root.with_handle(&handle))?;
            let replies = join_all(answers.iter().map(|it| (it.repeat)(object.clone()))).await;
            let mut is_unchanged = true;
            for (answer, reply) in answers.iter_mut().zip(replies) {
                is_unchanged &= is_same(&answer.reply, &reply);
                answer.reply = reply;
            }
            answers.retain(|it| !matches!(it.reply, Err(Fault::Silent)));
            Some((handle, answers, is_unchanged))
        });
        for object in join_all(again).await {
            holds &= object.as_ref().is_some_and(|(_, _, is_unchanged)| *is_unchanged);
            self.kept().answers.extend(object.map(|(handle, answers, _)| (handle, answers)));
        }
        holds
    }
}
