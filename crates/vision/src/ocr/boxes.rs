//! Caches the last picture's edge boxes, so that the next scan searches only the rows that changed.

use std::sync::{Arc, Mutex, PoisonError};

use waypost_core::{Capture, Pixels, Rect};

use crate::edges::{self, clip, rows};

/// Rows searched beyond the boxes that a change touches, so that none of those is cut.
const MARGIN: i32 = 48;

type Lines = Vec<Rect<Pixels>>;

struct PreviousSearch {
    capture: Arc<Capture>,
    area: Rect<Pixels>,
    lines: Lines,
}

#[derive(Default)]
pub(super) struct BoxCache(Mutex<Option<PreviousSearch>>);

impl BoxCache {
    /// [`edges::lines`] for `area` of the capture.
    pub fn lines(&self, capture: &Arc<Capture>, area: Rect<Pixels>) -> Lines {
        let Some(area) = clip(&capture.image, area) else { return Vec::new() };
        let last = self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        let lines = last
            .filter(|last| last.area == area)
            .and_then(|last| last.update(capture))
            .unwrap_or_else(|| edges::lines(&capture.image, area));
        let seen = PreviousSearch { capture: capture.clone(), area, lines: lines.clone() };
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(seen);
        lines
    }
}

impl PreviousSearch {
    /// `None` when the change is too large for this to be safe, or to pay.
    fn update(self, capture: &Capture) -> Option<Lines> {
        let Self { area, mut lines, .. } = self;
        let row = |y: i32| Rect::new(area.x, y, area.width, 1);
        let pairs = rows(&self.capture.image, area).zip(rows(&capture.image, area));
        let mut changes: Lines = Vec::new();
        for (y, _) in (area.y..).zip(pairs).filter(|(_, (old, new))| old != new) {
            match changes.last_mut() {
                Some(last) if y - last.bottom() < 2 * MARGIN => *last = last.union(row(y)),
                _ => changes.push(row(y)),
            }
        }
        let mut budget = area.height / 2;
        for change in changes {
            let around = |zone: Rect<Pixels>, lines: &Lines| {
                let touched = lines.iter().filter(|line| line.intersection(zone).is_some());
                touched.fold(zone, |all, &line| all.union(line))
            };
            let zone = around(change.grow(4), &lines);
            let band = around(zone, &lines).grow(MARGIN).intersection(area)?;
            budget -= band.height;
            if budget < 0 {
                return None;
            }
            let mut found = edges::lines(&capture.image, band);
            found.retain(|line| line.intersection(zone).is_some());
            let needed = around(zone, &found).grow(MARGIN / 2).intersection(area)?;
            if needed.share_inside(band) < 1.0 {
                return None;
            }
            lines.retain(|line| line.intersection(zone).is_none());
            lines.extend(found);
        }
        lines.sort_unstable_by_key(|line| (line.y, line.x, line.width, line.height));
        Some(lines)
    }
}
