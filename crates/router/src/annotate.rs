//! Draws a snapshot's regions and elements on its picture.

use font8x8::{BASIC_FONTS, UnicodeFonts};
use waypost_core::{Capture, Engine, Rect};

use crate::{ElementInfo, Region, Surface};

const GLYPH: i32 = 8;
const WHITE: [u8; 3] = [255; 3];

pub(crate) fn colour(engine: Engine) -> [u8; 3] {
    match engine {
        Engine::Tree => [0, 114, 178],
        Engine::Dom => [0, 135, 90],
        Engine::Ocr => [213, 94, 0],
        Engine::Omniparser => [150, 60, 190],
        _ => [200, 30, 90],
    }
}

fn outline(capture: &mut Capture, bounds: Rect, thickness: i32, colour: [u8; 3]) {
    bounds.without(bounds.grow(-thickness)).into_iter().for_each(|side| capture.fill(side, colour));
}

/// Writes ASCII `text` on a plate whose top left is `x`, `y`, kept inside the picture.
fn tag(capture: &mut Capture, x: i32, y: i32, text: &str, colour: [u8; 3]) {
    let (width, area) = (GLYPH * text.len() as i32 + 2, capture.area);
    let plate = Rect::new(
        x.min(area.right() - width).max(area.x),
        y.min(area.bottom() - GLYPH - 2).max(area.y),
        width,
        GLYPH + 2,
    );
    capture.fill(plate, colour);
    for (left, rows) in
        (plate.x + 1..).step_by(GLYPH as usize).zip(text.chars().filter_map(|c| BASIC_FONTS.get(c)))
    {
        for (y, bits) in (plate.y + 1..).zip(rows) {
            (0..GLYPH)
                .filter(|bit| bits >> bit & 1 == 1)
                .for_each(|bit| capture.fill(Rect::new(left + bit, y, 1, 1), WHITE));
        }
    }
}

/// Boxes each element in its engine's colour under its ref, and frames each region that is not healthy.
pub(crate) fn draw(capture: &mut Capture, regions: &[Region], elements: &[ElementInfo]) {
    let shown = || {
        elements
            .iter()
            .filter(|element| !element.role.is_generic() || element.source.reads_pixels())
    };
    shown().for_each(|element| {
        outline(
            capture,
            element.bounds.grow(i32::from(element.source.reads_pixels()) * 2),
            1,
            colour(element.source),
        )
    });
    let is_parent = |element: &ElementInfo| {
        elements.iter().any(|child| child.parent.as_ref() == Some(&element.reference))
    };
    for element in shown().filter(|element| element.role.is_control() || !is_parent(element)) {
        // Text starts at the left, and a painted element's box is all text.
        let lift =
            if element.source.reads_pixels() || element.bounds.height < 18 { GLYPH + 3 } else { 2 };
        let left = element.bounds.right() - GLYPH * element.reference.len() as i32;
        tag(capture, left, element.bounds.y - lift, &element.reference, colour(element.source));
    }
    for region in regions.iter().filter(|region| region.surface != Surface::HealthyTree) {
        let (name, dark) = (region.surface.to_string(), [90, 90, 90]);
        outline(capture, region.bounds, 2, dark);
        tag(
            capture,
            region.bounds.right() - GLYPH * name.len() as i32 - 2,
            region.bounds.bottom() - GLYPH - 2,
            &name,
            dark,
        );
    }
}
