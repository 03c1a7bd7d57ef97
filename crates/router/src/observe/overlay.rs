//! `highlight` and `overlay`: boxes on the live screen.

use std::time::Duration;

use waypost_core::{Error, Fill, Selector};

use super::annotate::{self, Drawing};
use super::{find_control, snapshot};
use crate::locate::{self, LookOptions};
use crate::runtime::Call;
use crate::types::{Overlay, Rect, Reply, Result, Snapshot, SnapshotOptions};

const HIGHLIGHT_TIME: Duration = Duration::from_secs(2);
/// The most elements that are boxed.
const MOST: usize = 1000;

async fn show(
    call: &Call,
    duration: Option<Duration>,
    draw: impl FnOnce(&mut Drawing),
) -> Result<()> {
    let monitors = call.screen.monitors().await?;
    let screen = monitors.iter().fold(Rect::default(), |all, monitor| all.union(monitor.bounds));
    let mut drawing = Drawing::new(screen);
    draw(&mut drawing);
    let visible = |(rect, colour): Fill| Some((rect.intersection(screen)?, colour));
    let fills = drawing.fills.into_iter().filter_map(visible).collect();
    let slot = call.shared.overlay.clone();
    Ok(call.screen.run(move |desktop| slot.keep(desktop.overlay(fills)?, duration)).await?)
}

pub(crate) async fn highlight(call: &Call, selector: Selector, style: Overlay) -> Result<Reply> {
    let control = find_control(call, selector, LookOptions::of(call)).await?;
    if !control.element.is_showing() {
        let why = format!("{:?} is out of view; hover scrolls to it", control.element.name);
        return Err(control.look.explain(Error::unsupported(why)));
    }
    locate::expose(call, &control.scene().scope, &control.scene().stack).await?;
    let reply = control.reply(call).await;
    let boxed: Vec<_> = reply.element.iter().collect();
    let duration = style.duration.or(Some(HIGHLIGHT_TIME));
    show(call, duration, |drawing| drawing.elements(&boxed, &style.labels, 3)).await?;
    Ok(reply)
}

pub(crate) async fn show_overlay(call: &Call, style: Overlay) -> Result<Snapshot> {
    let (scope, stack) = call.scope().await?;
    locate::expose(call, &scope, &stack).await?;
    let mut snapshot = snapshot(call, SnapshotOptions::new()).await?;
    let mut boxed: Vec<_> = snapshot.elements.iter().filter(|it| annotate::is_boxed(it)).collect();
    if boxed.len() > MOST {
        snapshot.classification.notes.push(format!("only the first {MOST} elements are boxed"));
        boxed.truncate(MOST);
    }
    let draw = |drawing: &mut Drawing| {
        drawing.elements(&boxed, &style.labels, 1);
        drawing.regions(&snapshot.classification.regions);
    };
    show(call, style.duration, draw).await?;
    Ok(snapshot)
}
