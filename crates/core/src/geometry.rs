//! Points and rectangles whose coordinate space is part of their type.

use std::fmt;
use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The system's input units: physical pixels on X11 and Windows, points on macOS, and the
/// compositor's own on Wayland.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, JsonSchema)]
pub struct Screen;

/// The pixels of one captured image, from its top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, JsonSchema)]
pub struct Pixels;

/// A position in the space `S`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Point")]
pub struct Point<S = Screen> {
    /// Distance to the right of the origin.
    pub x: i32,
    /// Distance below the origin.
    pub y: i32,
    #[serde(skip)]
    space: PhantomData<S>,
}

impl<S> Point<S> {
    /// The point at `x`, `y`.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y, space: PhantomData }
    }
}

impl<S> fmt::Display for Point<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.x, self.y)
    }
}

/// A rectangle in the space `S`. Its right and bottom edges are outside it; arithmetic saturates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Rect")]
pub struct Rect<S = Screen> {
    /// The left edge.
    pub x: i32,
    /// The top edge.
    pub y: i32,
    /// The width.
    pub width: i32,
    /// The height.
    pub height: i32,
    #[serde(skip)]
    space: PhantomData<S>,
}

impl<S: Copy> Rect<S> {
    /// The rectangle with this corner and size.
    pub const fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { x, y, width, height, space: PhantomData }
    }

    /// The rectangle between these edges; empty when they cross.
    pub fn from_edges(left: i32, top: i32, right: i32, bottom: i32) -> Self {
        Self::new(left, top, right.saturating_sub(left).max(0), bottom.saturating_sub(top).max(0))
    }

    /// The first column to the right of the rectangle.
    pub fn right(self) -> i32 {
        self.x.saturating_add(self.width)
    }

    /// The first row below the rectangle.
    pub fn bottom(self) -> i32 {
        self.y.saturating_add(self.height)
    }

    /// Whether it holds no point.
    pub fn is_empty(self) -> bool {
        self.width <= 0 || self.height <= 0
    }

    /// Width times height; 0 when empty.
    pub fn area(self) -> i64 {
        i64::from(self.width.max(0)) * i64::from(self.height.max(0))
    }

    /// The middle.
    pub fn center(self) -> Point<S> {
        Point::new(self.x.saturating_add(self.width / 2), self.y.saturating_add(self.height / 2))
    }

    /// Whether `point` is inside.
    pub fn contains(self, point: Point<S>) -> bool {
        (self.x..self.right()).contains(&point.x) && (self.y..self.bottom()).contains(&point.y)
    }

    /// The part shared with `other`, if any.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let shared = Self::from_edges(
            self.x.max(other.x),
            self.y.max(other.y),
            self.right().min(other.right()),
            self.bottom().min(other.bottom()),
        );
        (!shared.is_empty()).then_some(shared)
    }

    /// The smallest rectangle around both; an empty one adds nothing.
    pub fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self::from_edges(
                self.x.min(other.x),
                self.y.min(other.y),
                self.right().max(other.right()),
                self.bottom().max(other.bottom()),
            ),
        }
    }

    /// The share of this rectangle, from 0 to 1, that lies inside `other`.
    pub fn share_inside(self, other: Self) -> f64 {
        self.intersection(other).map_or(0.0, |shared| shared.area() as f64 / self.area() as f64)
    }

    /// Intersection over union, from 0 to 1.
    pub fn iou(self, other: Self) -> f64 {
        self.intersection(other).map_or(0.0, |shared| {
            shared.area() as f64 / (self.area() - shared.area() + other.area()) as f64
        })
    }

    /// Moved by `dx`, `dy`.
    pub fn offset(self, dx: i32, dy: i32) -> Self {
        Self::new(self.x.saturating_add(dx), self.y.saturating_add(dy), self.width, self.height)
    }

    /// Grown on every side; a negative margin shrinks it.
    pub fn grow(self, margin: i32) -> Self {
        Self::from_edges(
            self.x.saturating_sub(margin),
            self.y.saturating_sub(margin),
            self.right().saturating_add(margin),
            self.bottom().saturating_add(margin),
        )
    }

    /// What is left of this rectangle outside `hole`, as up to four disjoint pieces.
    pub fn without(self, hole: Self) -> Vec<Self> {
        let Some(hole) = self.intersection(hole) else { return vec![self] };
        let mut pieces = vec![
            Self::from_edges(self.x, self.y, self.right(), hole.y),
            Self::from_edges(self.x, hole.bottom(), self.right(), self.bottom()),
            Self::from_edges(self.x, hole.y, hole.x, hole.bottom()),
            Self::from_edges(hole.right(), hole.y, self.right(), hole.bottom()),
        ];
        pieces.retain(|piece| !piece.is_empty());
        pieces
    }
}

impl<S> fmt::Display for Rect<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{} {}x{}", self.x, self.y, self.width, self.height)
    }
}
