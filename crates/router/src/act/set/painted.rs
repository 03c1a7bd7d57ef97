//! `set` where only pixels show the control.

use waypost_core::{Error, Role, WindowKind};

use super::toggle;
use crate::act::focus::give_focus;
use crate::act::list::Closed;
use crate::act::pipeline::Ready;
use crate::act::prove::{self, Watch};
use crate::act::typing::{Typed, type_at_focus};
use crate::act::{Transaction, option};
use crate::locate::Query;
use crate::types::{Effect, Reply, Result};

/// Types into a painted field. Pixels cannot tell a box's state, nor what else a label may name.
pub(super) async fn set(
    transaction: &mut Transaction<'_>,
    query: &Query,
    target: Ready,
    value: &str,
) -> Result<Reply> {
    let (call, control) = (transaction.call, &target.control);
    let may_mean_a_box = toggle::state(value).is_some()
        && value.trim().parse::<u8>().is_err()
        && !control.hit.labels_field;
    if control.element.role != Role::Textbox || may_mean_a_box {
        let name = &control.element.name;
        let why = format!(
            "pixels show no field for {name:?}, and whether a painted box is checked cannot be read; click it, or add role:textbox if it is a field"
        );
        return Err(Error::unsupported(why).into());
    }
    let closed = Closed::note(call, control, false).await?;
    let (ready, witness) = give_focus(transaction, query, target).await?;
    // A drop-down box looks like a field until it is clicked.
    let stack = call.screen.windows().await?;
    if ready.baseline.opened(&stack).any(|it| it.kind == WindowKind::Menu) {
        option::pick(transaction, &ready, &closed, value).await?;
        return Ok(ready.reply(call, Effect::Changed).await);
    }
    let Typed { ready, baseline } = type_at_focus(call, ready, witness, value, false, &[]).await?;
    match prove::effect(call, &ready.guard, &baseline, Watch::KEYS).await {
        Effect::NoneSeen if !value.is_empty() => {
            Err(Error::failed(format!("{} did not show the text", ready.control)).into())
        }
        effect => Ok(ready.reply(call, effect).await),
    }
}
