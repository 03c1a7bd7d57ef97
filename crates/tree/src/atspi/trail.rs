//! Lets a walk read one element, and little more than its ancestors.

use std::collections::HashMap;

use super::object::{Object, ROOT, Reference};
use super::walk::MAX_DEPTH;

/// The way down to one element: for each handle on it, the only child to read. Empty, it leaves
/// nothing out.
#[derive(Default)]
pub(super) struct Trail(HashMap<String, Object>);

impl Trail {
    /// The way to `object`. All below its grandparent is read, since toolkits' faults are mended there.
    pub(super) async fn to(mut object: Object) -> Self {
        let mut steps = HashMap::new();
        for height in 0..MAX_DEPTH {
            let parent = object.get::<Reference>("Accessible.Parent").await.ok();
            let Some(parent) = parent.and_then(|it| object.follow(&it)) else { break };
            if parent.path == ROOT {
                break;
            } else if height >= 2 {
                steps.insert(parent.handle(), object);
            }
            object = parent;
        }
        Self(steps)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn after(&self, object: &Object) -> Option<&Object> {
        if self.is_empty() { None } else { self.0.get(&object.handle()) }
    }
}
