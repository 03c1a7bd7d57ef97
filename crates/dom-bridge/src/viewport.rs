//! From the CSS pixels of any frame to the screen.

use std::marker::PhantomData;

use serde::{Deserialize, Serialize};
use waypost_core::{Page, Point, Rect, Scope};

use crate::driver::Tab;
use crate::wire::Inset;

/// The CSS pixels of one frame's viewport.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Local;

/// The CSS pixels of the top frame's viewport.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Top;

/// Left, top, width and height, in the space `S`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent, bound = "")]
pub struct Area<S>([f64; 4], #[serde(skip)] PhantomData<S>);

impl<S: Copy> Area<S> {
    pub fn new(x: f64, y: f64, width: f64, height: f64) -> Self {
        Self([x, y, width, height], PhantomData)
    }

    pub fn size(self) -> f64 {
        self.0[2] * self.0[3]
    }

    /// The middle, as an area of no size.
    pub fn middle(self) -> Self {
        let [x, y, width, height] = self.0;
        Self::new(x + width / 2.0, y + height / 2.0, 0.0, 0.0)
    }

    /// The part shared with `other`, if any.
    pub fn overlap(self, other: Self) -> Option<Self> {
        let ([ax, ay, aw, ah], [bx, by, bw, bh]) = (self.0, other.0);
        let (left, top) = (ax.max(bx), ay.max(by));
        let (right, bottom) = ((ax + aw).min(bx + bw), (ay + ah).min(by + bh));
        (right > left && bottom > top).then(|| Self::new(left, top, right - left, bottom - top))
    }
}

/// Where a frame lies in the top frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    offset: [f64; 2],
    scale: [f64; 2],
    /// What the frames around it leave in view, if anything.
    clip: Option<Area<Top>>,
    /// It is rotated, mirrored or skewed, so none of this holds.
    pub twisted: bool,
}

impl Placement {
    /// That of the top frame itself.
    pub fn top() -> Self {
        let clip = Some(Area::new(-1e9, -1e9, 2e9, 2e9));
        Self { offset: [0.0; 2], scale: [1.0; 2], clip, twisted: false }
    }

    /// That of a frame inside this one, whose element has the part `shown` in view.
    pub fn enter(self, inset: &Inset, shown: Option<Area<Local>>) -> Self {
        let [x, y, ..] = self.lift(inset.content).0;
        Self {
            offset: [x, y],
            scale: [self.scale[0] * inset.scale[0], self.scale[1] * inset.scale[1]],
            clip: shown.and_then(|shown| self.visible(shown.overlap(inset.content)?)),
            twisted: self.twisted || inset.twisted,
        }
    }

    pub fn lift(self, area: Area<Local>) -> Area<Top> {
        let ([x, y, width, height], [dx, dy], [sx, sy]) = (area.0, self.offset, self.scale);
        Area::new(dx + x * sx, dy + y * sy, width * sx, height * sy)
    }

    pub fn lower(self, area: Area<Top>) -> Area<Local> {
        let ([x, y, width, height], [dx, dy], [sx, sy]) = (area.0, self.offset, self.scale);
        Area::new((x - dx) / sx, (y - dy) / sy, width / sx, height / sy)
    }

    /// The part of `area` that the frames around it leave in view.
    pub fn visible(self, area: Area<Local>) -> Option<Area<Top>> {
        self.lift(area).overlap(self.clip?)
    }
}

/// What the top frame knows about its window.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
pub struct View {
    /// The window's left, top, width and height, in device-independent pixels.
    window: [f64; 4],
    /// The viewport's size, in CSS pixels.
    inner: [f64; 2],
    /// `devicePixelRatio`: the display's scale times the page zoom.
    ratio: f64,
    /// The left, top and scale of a pinch zoom.
    pinch: [f64; 3],
    /// Where the pointer found the viewport, while the window's layout was as it is now.
    origin: Option<[f64; 2]>,
}

/// How the viewport's origin is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Tree,
    /// Measured with the pointer.
    Pointer,
    /// Worked out from the window's size, which is right unless a panel is docked.
    Window,
}

/// The top frame's viewport on the screen.
#[derive(Clone, Copy, Debug)]
pub struct Viewport {
    pub origin: [f64; 2],
    pub source: Source,
    /// Screen units in one CSS pixel.
    unit: f64,
    pinch: [f64; 3],
}

/// The widest that a window's two side borders are together, in device-independent pixels.
const BORDERS: f64 = 34.0;

impl Viewport {
    /// Places the viewport of `tab`, by the scope's pages if one of them is this page as it is now.
    pub fn locate(view: &View, tab: &Tab, scope: &Scope) -> Self {
        let Some(surface) = scope.window.surface else {
            return Self::in_units(
                view,
                tab,
                &scope.pages,
                cfg!(target_os = "macos").then_some(1.0),
            );
        };
        // On Wayland the page takes its window to be in the screen's corner.
        let Rect { x, y, width, height, .. } = scope.window.bounds;
        let window = [x, y, width, height].map(|side| f64::from(side) / surface.scale);
        let origin = view.origin.map(|[left, top]| [left + f64::from(x), top + f64::from(y)]);
        Self::in_units(&View { window, origin, ..*view }, tab, &[], Some(surface.scale))
    }

    /// The origin as the page is to remember it.
    pub fn to_remember(self, scope: &Scope) -> [f64; 2] {
        let corner = scope.window.surface.map(|_| scope.window.bounds).unwrap_or_default();
        [self.origin[0] - f64::from(corner.x), self.origin[1] - f64::from(corner.y)]
    }

    /// The middle of the screen unit at `point`, as an area of no size.
    pub fn to_page(self, point: Point) -> Area<Top> {
        let [left, top, scale] = self.pinch;
        let along = |at: i32, origin: f64| (f64::from(at) + 0.5 - origin) / (self.unit * scale);
        Area::new(
            left + along(point.x, self.origin[0]),
            top + along(point.y, self.origin[1]),
            0.0,
            0.0,
        )
    }

    /// `points` is the screen's units in a device-independent pixel, unless they are the display's pixels.
    fn in_units(view: &View, tab: &Tab, pages: &[Page], points: Option<f64>) -> Self {
        let zoom = if tab.zoom > 0.0 { tab.zoom } else { 1.0 };
        let unit = points.map_or(view.ratio, |points| points * zoom);
        let [width, height] = view.inner.map(|side| side * unit);
        // A size that differs means that a bar or panel has moved the page since the tree was read.
        let fits = |ours: f64, theirs: i32| (ours - f64::from(theirs)).abs() <= unit + 2.0;
        let mut same = pages.iter().filter(|page| {
            let named = page.url == tab.url || page.title == tab.title;
            named && fits(width, page.bounds.width) && fits(height, page.bounds.height)
        });
        let (origin, source) = match (same.next(), view.origin) {
            (Some(page), _) if same.all(|other| other.bounds == page.bounds) => {
                ([page.bounds.x, page.bounds.y].map(f64::from), Source::Tree)
            }
            (_, Some(origin)) => (origin, Source::Pointer),
            _ => {
                let scale = unit / zoom;
                let [left, top, outer_width, outer_height] = view.window.map(|side| side * scale);
                let spare = (outer_width - width).max(0.0);
                // More than borders is a panel, and panels open on the right unless they are moved.
                let border = if spare <= BORDERS * scale { spare / 2.0 } else { 0.0 };
                ([left + border, top + outer_height - height - border], Source::Window)
            }
        };
        Self { origin, source, unit, pinch: view.pinch }
    }

    /// The place of the area's top left corner on the screen.
    pub fn corner(&self, area: Area<Top>) -> [f64; 2] {
        let ([x, y, ..], [left, top, pinch]) = (area.0, self.pinch);
        let factor = pinch * self.unit;
        [self.origin[0] + (x - left) * factor, self.origin[1] + (y - top) * factor]
    }

    /// The area on the screen. One that has any size is at least a pixel each way.
    pub fn to_screen(self, area: Area<Top>) -> Rect {
        if area.size() <= 0.0 {
            return Rect::default();
        }
        let [x, y, width, height] = area.0;
        // A page can put things anywhere; within this, sums of coordinates cannot overflow.
        const FAR: f64 = (1 << 28) as f64;
        let pixel = |corner: [f64; 2]| corner.map(|edge| edge.round().clamp(-FAR, FAR) as i32);
        let [left, top] = pixel(self.corner(area));
        let [right, bottom] = pixel(self.corner(Area::new(x + width, y + height, 0.0, 0.0)));
        Rect::new(left, top, right.saturating_sub(left).max(1), bottom.saturating_sub(top).max(1))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// A window at 100,50 on a display of scale 2, zoomed to 125%, under 100 points of toolbars.
    fn zoomed() -> (View, Tab) {
        let (window, inner) = ([100.0, 50.0, 1000.0, 600.0], [800.0, 400.0]);
        let view = View { window, inner, ratio: 2.5, pinch: [0.0, 0.0, 1.0], origin: None };
        (view, Tab { url: "http://a/".into(), title: "A".into(), zoom: 1.25, ..Tab::default() })
    }

    #[test]
    fn macos_takes_points_and_the_others_pixels() {
        let ((view, tab), area) = (zoomed(), Area::new(100.0, 0.0, 8.0, 8.0));
        let placed = |points: bool| {
            Viewport::in_units(&view, &tab, &[], points.then_some(1.0)).to_screen(area)
        };
        assert_eq!(placed(true), Rect::new(225, 150, 10, 10));
        assert_eq!(placed(false), Rect::new(450, 300, 20, 20));
    }

    #[test]
    fn the_tree_gives_the_origin_only_for_this_page_at_its_present_size() {
        let (view, tab) = zoomed();
        let source = |url: &str, height| {
            let bounds = Rect::new(7, 9, 2000, height);
            let page = Page { url: url.into(), bounds, ..Page::default() };
            Viewport::in_units(&view, &tab, &[page], None).source
        };
        assert_eq!(source("http://a/", 1000), Source::Tree);
        assert_eq!(source("http://a/", 1112), Source::Window);
        assert_eq!(source("devtools://", 1000), Source::Window);
    }

    #[test]
    fn a_pinch_zoom_shifts_and_stretches() {
        let (view, tab) = zoomed();
        let view = View { pinch: [90.0, 0.0, 2.0], origin: Some([0.0, 0.0]), ..view };
        let viewport = Viewport::in_units(&view, &tab, &[], None);
        assert_eq!(viewport.to_screen(Area::new(100.0, 0.0, 8.0, 8.0)), Rect::new(50, 0, 40, 40));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..Default::default() })]

        #[test]
        fn what_is_visible_lies_in_the_element_and_in_every_frame(
            frames in prop::collection::vec((-50.0..200.0, -50.0..200.0, 0.5..2.0), 0..4),
            (x, y) in (-50.0..400.0, -50.0..400.0),
        ) {
            let mut placements = vec![Placement::top()];
            for &(x, y, scale) in &frames {
                let content = Area::new(x, y, 300.0 * scale, 300.0 * scale);
                let inset = Inset { frame: None, content, scale: [scale; 2], twisted: false };
                placements.push(placements.last().unwrap().enter(&inset, Some(content)));
            }
            let (inner, element) = (*placements.last().unwrap(), Area::new(x, y, 20.0, 20.0));
            if let Some(visible) = inner.visible(element) {
                let [mx, my, ..] = inner.lower(visible.middle()).0;
                prop_assert!((x..x + 20.0).contains(&mx) && (y..y + 20.0).contains(&my));
                for frame in &placements[1..] {
                    let [fx, fy, ..] = frame.lower(visible.middle()).0;
                    prop_assert!((0.0..300.0).contains(&fx) && (0.0..300.0).contains(&fy));
                }
            }
        }
    }
}
