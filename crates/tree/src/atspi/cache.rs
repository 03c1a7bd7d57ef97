//! `Cache.GetItems`: most of an ATK app's nodes in one reply.
//!
//! GTK 3.24 leaves some showing nodes out, so this only saves calls: the walk asks for the rest.

use std::collections::HashMap;

use zbus::zvariant::ObjectPath;

use super::node::{Facts, StateBits, native_role};
use super::object::Object;

type Name<'a> = (&'a str, ObjectPath<'a>);
/// Object, app, parent, index in parent, child count, interfaces, name, role, description, states.
type Item<'a> =
    (Name<'a>, Name<'a>, Name<'a>, i32, i32, Vec<&'a str>, &'a str, u32, &'a str, Vec<u32>);

#[derive(Default)]
pub(super) struct Cache {
    facts: HashMap<String, Facts>,
    children: HashMap<String, Vec<(i32, String)>>,
}

impl Cache {
    /// Whatever the app of `root` offers; empty when it offers nothing.
    pub(super) async fn fetch(root: &Object) -> Self {
        let mut cache = Self::default();
        let Ok(reply) = root.at("/org/a11y/atspi/cache").message("Cache.GetItems", &()).await
        else {
            return cache;
        };
        let body = reply.body();
        for (
            (_, path),
            _,
            (_, parent),
            index,
            count,
            interfaces,
            name,
            role,
            description,
            states,
        ) in body.deserialize::<Vec<Item>>().unwrap_or_default()
        {
            let facts = Facts {
                states: StateBits::new(&states),
                role: native_role(role),
                name: name.into(),
                description: Some(description.into()),
                child_count: (count >= 0).then_some(count),
                has_text: interfaces.contains(&"org.a11y.atspi.Text"),
            };
            cache.facts.insert(path.to_string(), facts);
            cache.children.entry(parent.to_string()).or_default().push((index, path.to_string()));
        }
        cache.children.values_mut().for_each(|children| children.sort());
        cache
    }

    /// Leaves out the objects whose paths are `doubted`, and says whether it had any.
    pub(super) fn forget(&mut self, doubted: impl Fn(&str) -> bool) -> bool {
        let size = self.facts.len() + self.children.len();
        self.facts.retain(|path, _| !doubted(path));
        self.children.retain(|path, _| !doubted(path));
        self.facts.len() + self.children.len() < size
    }

    pub(super) fn facts(&self, object: &Object) -> Option<&Facts> {
        self.facts.get(&object.path).filter(|_| !object.is_guest())
    }

    /// The children of `object`, if exactly its `count` children are here.
    pub(super) fn children(&self, object: &Object, count: i32) -> Option<Vec<Object>> {
        let listed = self.children.get(&object.path).filter(|_| !object.is_guest())?;
        let complete = listed.iter().map(|(index, _)| *index).eq(0..count);
        complete.then(|| listed.iter().map(|(_, path)| object.at(path)).collect())
    }
}
