use image::{Rgb, RgbImage};
use waypost_core::Engine;

use super::*;

const ALL: Rect = Rect::new(0, 0, 400, 300);
const LOWER: Rect = Rect::new(0, 40, 400, 260);

fn node(role: Role, name: &str, parent: Option<usize>, bounds: Rect) -> Element {
    Element { parent, window: Some(0), ..Element::new(Engine::Tree, role, name, bounds) }
}

fn toolbar_over(rest: impl IntoIterator<Item = Element>) -> Vec<Element> {
    let top = [
        node(Role::Window, "App", None, ALL),
        node(Role::Button, "Open", Some(0), Rect::new(0, 0, 80, 40)),
    ];
    top.into_iter().chain(rest).collect()
}

fn classes(elements: &[Element], error: Option<Error>, painted: bool) -> (Vec<Surface>, Surface) {
    let mut window = Window::default();
    window.bounds = ALL;
    let ink = |x: u32, y: u32| {
        painted && (100..160).contains(&x) && (100..112).contains(&y) && (x + y).is_multiple_of(3)
    };
    let capture = Capture::of_image(RgbImage::from_fn(400, 300, |x, y| {
        Rgb([if ink(x, y) || x == 20 { 0 } else { 255 }; 3])
    }));
    let windows = [window];
    let regions =
        draft(&windows, elements, error.as_ref(), false).finish(&windows, elements, Some(&capture));
    (regions.iter().map(|region| region.surface).collect(), largest(&regions, 0).unwrap())
}

#[test]
fn a_painted_leaf_is_a_canvas_and_blank_padding_is_not() {
    for rest in [
        vec![node(Role::Group, "", Some(0), LOWER)],
        vec![node(Role::Canvas, "Chart", Some(0), LOWER)],
        vec![],
    ] {
        let elements = toolbar_over(rest);
        assert_eq!(
            classes(&elements, None, true),
            (vec![Surface::HealthyTree, Surface::OpaqueCanvas], Surface::OpaqueCanvas)
        );
        assert_eq!(
            classes(&elements, None, false),
            (vec![Surface::HealthyTree], Surface::HealthyTree)
        );
    }
}

#[test]
fn groups_are_soup_only_without_names() {
    let rows = |name: &'static str| {
        let row = move |row: usize| {
            let bounds = Rect::new(0, 40 + 26 * row as i32, 400, 26);
            [
                node(Role::Group, "", Some(2), bounds),
                node(Role::Group, name, Some(3 + 2 * row), bounds),
            ]
        };
        toolbar_over(
            [node(Role::Group, "", Some(0), LOWER)].into_iter().chain((0..10).flat_map(row)),
        )
    };
    assert_eq!(classes(&rows(""), None, true).1, Surface::GroupSoup);
    assert_eq!(classes(&rows("AAPL 231.5"), None, true).0, [Surface::HealthyTree]);
}

#[test]
fn no_tree_is_opaque_unless_it_was_refused() {
    assert_eq!(classes(&[], None, true).1, Surface::OpaqueCanvas);
    assert_eq!(
        classes(&[], Some(Error::new(ErrorCode::PermissionDenied, "off")), true).1,
        Surface::PermissionDenied
    );
    assert_eq!(
        classes(&[], Some(Error::new(ErrorCode::Unresponsive, "stopped")), true).1,
        Surface::Unresponsive
    );
}

#[test]
fn a_loading_tree_says_so() {
    let regions = draft(&[Window::default()], &[], None, true).finish(&[], &[], None);
    assert!(regions[0].evidence.contains("still loading"));
}

#[test]
fn an_empty_pane_behind_many_controls_is_no_canvas_even_with_no_pixels() {
    let class = |rows: i32| {
        let row = |row| node(Role::Link, "Item", Some(0), Rect::new(0, 40 + 26 * row, 300, 20));
        let elements =
            toolbar_over((0..rows).map(row).chain([node(Role::Group, "", Some(0), LOWER)]));
        let mut windows = [Window::default()];
        windows[0].bounds = ALL;
        largest(&draft(&windows, &elements, None, false).finish(&windows, &elements, None), 0)
    };
    assert_eq!((class(10), class(1)), (Some(Surface::HealthyTree), Some(Surface::OpaqueCanvas)));
}
