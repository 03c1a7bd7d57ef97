//! Draws regions and elements as filled rectangles, for a picture or the live screen.

use font8x8::{BASIC_FONTS, GREEK_FONTS, LATIN_FONTS, UnicodeFonts};
use waypost_core::{Capture, Engine, Fill, Rect};

use crate::types::{ElementInfo, Label, Region, Surface};

const GLYPH: i32 = 8;
const WHITE: [u8; 3] = [255; 3];
/// The most characters of a label.
const LONGEST: usize = 40;

fn colour(engine: Engine) -> [u8; 3] {
    match engine {
        Engine::Tree => [0, 114, 178],
        Engine::Dom => [0, 135, 90],
        Engine::Ocr => [213, 94, 0],
        Engine::Omniparser => [150, 60, 190],
        _ => [200, 30, 90],
    }
}

fn caption(element: &ElementInfo, labels: &[Label]) -> String {
    let parts = labels.iter().map(|label| match label {
        Label::Ref => &element.reference,
        Label::Role => element.role.as_str(),
        Label::Name => &element.name,
    });
    parts
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
        .chars()
        .take(LONGEST)
        .collect()
}

/// Whether a drawing of a whole window boxes the element.
pub(crate) fn is_boxed(element: &ElementInfo) -> bool {
    !element.role.is_generic() || element.source.reads_pixels()
}

/// Rectangles to fill in order.
pub(crate) struct Drawing {
    /// What labels stay inside.
    area: Rect,
    pub(crate) fills: Vec<Fill>,
}

impl Drawing {
    pub(crate) fn new(area: Rect) -> Self {
        Self { area, fills: Vec::new() }
    }

    fn outline(&mut self, bounds: Rect, thickness: i32, colour: [u8; 3]) {
        self.fills
            .extend(bounds.without(bounds.grow(-thickness)).into_iter().map(|side| (side, colour)));
    }

    /// The place of a plate for `text` whose top right is `right`, `top`, moved into the area.
    fn plate(&self, right: i32, top: i32, text: &str) -> Rect {
        let (width, area) = (GLYPH * text.chars().count() as i32 + 2, self.area);
        let x = (right.min(area.right()) - width).max(area.x);
        Rect::new(x, top.min(area.bottom() - GLYPH - 2).max(area.y), width, GLYPH + 2)
    }

    /// The place beside `bounds` where a plate for `text` hides the least of what is `taken`.
    fn free_plate(&self, bounds: Rect, text: &str, taken: &[Rect]) -> Rect {
        let Rect { width, height, .. } = self.plate(0, 0, text);
        let (above, level) = (bounds.y - height - 1, bounds.center().y - height / 2);
        let rows =
            [above, bounds.bottom() + 1].map(|y| [(bounds.right(), y), (bounds.x + width, y)]);
        let sides = [
            (bounds.right() + width + 2, level),
            (bounds.x - 2, level),
            (bounds.right(), bounds.y),
        ];
        let reach = bounds.grow(width + 2);
        let near: Vec<_> = taken.iter().filter(|it| it.intersection(reach).is_some()).collect();
        let hidden = |plate: &Rect| {
            near.iter().filter_map(|it| it.intersection(*plate)).map(Rect::area).sum::<i64>()
        };
        let places =
            rows.concat().into_iter().chain(sides).map(|(right, top)| self.plate(right, top, text));
        places.min_by_key(hidden).unwrap_or_default()
    }

    /// Writes `text` on `plate`. Latin and Greek letters show.
    fn tag(&mut self, plate: Rect, text: &str, colour: [u8; 3]) {
        self.fills.extend((!text.is_empty()).then_some((plate, colour)));
        let glyph = |c| {
            BASIC_FONTS
                .get(c)
                .or(LATIN_FONTS.get(c))
                .or(GREEK_FONTS.get(c))
                .or(BASIC_FONTS.get('?'))
        };
        for (left, rows) in
            (plate.x + 1..).step_by(GLYPH as usize).zip(text.chars().filter_map(glyph))
        {
            for (y, row) in (plate.y + 1..).zip(rows) {
                let mut bits = u32::from(row);
                while bits != 0 {
                    let start = bits.trailing_zeros();
                    let length = (bits >> start).trailing_ones();
                    self.fills.push((Rect::new(left + start as i32, y, length as i32, 1), WHITE));
                    bits &= !0 << (start + length);
                }
            }
        }
    }

    /// Boxes each element in its engine's colour, and labels those that hold no others.
    pub(crate) fn elements(&mut self, elements: &[&ElementInfo], labels: &[Label], thickness: i32) {
        for element in elements {
            let margin = i32::from(element.source.reads_pixels()) * 2 + thickness - 1;
            self.outline(element.bounds.grow(margin), thickness, colour(element.source));
        }
        let parents: std::collections::HashSet<_> =
            elements.iter().filter_map(|it| it.parent.as_ref()).collect();
        let tagged =
            elements.iter().filter(|it| it.role.is_control() || !parents.contains(&it.reference));
        let mut taken: Vec<_> = tagged.clone().map(|it| it.bounds).collect();
        for element in tagged {
            let text = caption(element, labels);
            let plate = self.free_plate(element.bounds, &text, &taken);
            self.tag(plate, &text, colour(element.source));
            // One tag on another is worse than one on a control.
            taken.extend([plate; 3]);
        }
    }

    /// Frames each region that is not healthy, under its class.
    pub(crate) fn regions(&mut self, regions: &[Region]) {
        for region in regions.iter().filter(|region| region.surface != Surface::HealthyTree) {
            let (bounds, dark) = (region.bounds, [90, 90, 90]);
            self.outline(bounds, 2, dark);
            let class = region.surface.to_string();
            self.tag(self.plate(bounds.right(), bounds.bottom() - GLYPH - 2, &class), &class, dark);
        }
    }
}

/// Draws a snapshot on its picture.
pub(crate) fn draw(capture: &mut Capture, regions: &[Region], elements: &[ElementInfo]) {
    let mut drawing = Drawing::new(capture.area);
    drawing.elements(
        &elements.iter().filter(|it| is_boxed(it)).collect::<Vec<_>>(),
        &[Label::Ref],
        1,
    );
    drawing.regions(regions);
    drawing.fills.into_iter().for_each(|(rect, colour)| capture.fill(rect, colour));
}
