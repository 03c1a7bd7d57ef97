//! A button or keys that stay down from one call to the next, as computer-use models ask for.

use std::sync::{Arc, Mutex};

use waypost_core::{Chord, Error, Input, Point, parse_keys};

use super::Waypost;
use crate::act;
use crate::runtime::{Call, HeldButton, HeldKeys, locked};
use crate::types::{Reply, Result};

/// Keys go up before the button, so that a drag which is given up copies nothing.
#[derive(Default)]
struct Held {
    keys: Vec<HeldKeys>,
    button: Option<HeldButton>,
    /// Lets go if this process is killed.
    guard: Option<Box<dyn Send>>,
}

/// What one owner keeps down. It is let go when this is dropped, and on `waypost stop`. Not stable.
#[derive(Default)]
pub struct Holds(Arc<Mutex<Held>>);

fn one_chord(keys: &str) -> Result<Chord> {
    match parse_keys(keys)?[..] {
        [chord] => Ok(chord),
        _ => Err(Error::invalid("only one key or combination can be held").into()),
    }
}

impl Holds {
    /// Lets go of everything. A drag is first taken back to its start.
    pub fn release(&self) {
        drop(std::mem::take(&mut *locked(&self.0)));
    }

    /// Whether the button is down.
    pub fn has_button(&self) -> bool {
        locked(&self.0).button.is_some()
    }

    /// Sees to it that what is about to be held is let go after a kill or a stop.
    fn watch(&self, call: &Call) {
        let mut held = locked(&self.0);
        if held.guard.is_some() {
            return;
        }
        held.guard = Some(call.screen.guard_held());
        let (held, stop) = (Arc::downgrade(&self.0), call.screen.stop.clone());
        tokio::spawn(async move {
            let is_watched = || held.upgrade().is_some_and(|it| locked(&it).guard.is_some());
            while is_watched() && stop.check().is_ok() {
                tokio::time::sleep(crate::runtime::FRAME).await;
            }
            held.upgrade()
                .filter(|_| stop.check().is_err())
                .inspect(|held| Self(held.clone()).release());
        });
    }

    /// Presses the left button at `at`.
    pub async fn press(&self, waypost: &Waypost, at: Point) -> Result<Reply> {
        if self.has_button() {
            return Err(Error::invalid("the button is down already").into());
        }
        let call = waypost.begin().await?;
        self.watch(&call);
        let (button, reply) = call.stoppable(act::press_button(&call, at)).await?;
        locked(&self.0).button = Some(button);
        Ok(reply)
    }

    /// Moves the pointer to `to` with the button down.
    pub async fn drag_to(&self, waypost: &Waypost, to: Point) -> Result<Reply> {
        let call = waypost.begin().await?;
        call.stoppable(act::carry(&call, to)).await.map(|()| Reply::default())
    }

    /// Lets go of the button where the pointer is.
    pub async fn let_go(&self, waypost: &Waypost) -> Result<Reply> {
        let call = waypost.begin().await?;
        let button = locked(&self.0).button.take();
        let button = button.ok_or_else(|| Error::invalid("the button is not down"))?;
        let releasing = async {
            let (guard, at) = (call.screen.lock().await?, call.screen.pointer().await?);
            call.screen.send(&guard, Input::Release(at)).await
        };
        call.stoppable(releasing).await?;
        button.released();
        Ok(Reply::default())
    }

    /// Presses a key or a combination in the target window, and keeps it down.
    pub async fn keys_down(&self, waypost: &Waypost, keys: &str) -> Result<Reply> {
        let (chord, call) = (one_chord(keys)?, waypost.begin().await?);
        self.watch(&call);
        let keys = call.stoppable(act::hold_keys(&call, chord)).await?;
        locked(&self.0).keys.push(keys);
        Ok(Reply::default())
    }

    /// Lets go of that.
    pub fn keys_up(&self, keys: &str) -> Result<Reply> {
        let chord = one_chord(keys)?;
        locked(&self.0).keys.retain(|held| held.chord != chord);
        Ok(Reply::default())
    }
}
