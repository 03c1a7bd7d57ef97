//! [`Locator`]: a selector that is built from parts, with the router that it is for.

use std::path::Path;

use super::Waypost;
use crate::types::{Aim, Click, Direction, ElementInfo, Offset, Reply, Result, Screenshot, Until};
use waypost_core::selector::quote;

/// The roles of the controls that have a label.
const LABELLED: [&str; 6] = ["textbox", "combobox", "spinbutton", "slider", "checkbox", "radio"];

/// A way to find an element. It is looked for anew by each call.
///
/// ```no_run
/// # async fn example(editor: waypost_router::Waypost) -> waypost_router::Result<()> {
/// editor.get_by_label("Title").fill("Quarterly report").await?;
/// editor.get_by_role("button", "Delete").right_of(&editor.get_by_text("Invoice 1042")).click().await?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Locator {
    waypost: Waypost,
    outer: Option<String>,
    inner: String,
}

fn by_role(role: &str, name: Option<&str>) -> String {
    let named = name.map(|name| format!(" name:{}", quote(name))).unwrap_or_default();
    format!("role:{}{named}", quote(role))
}

/// The ways to make a locator, given a method `locator`. All but that take their text literally.
macro_rules! finders {
    () => {
        /// What has this name or visible text.
        pub fn get_by_text(&self, text: &str) -> Locator {
            self.locator(&format!("name:{}", quote(text)))
        }

        /// What has this role, under any platform's spelling, and this name if one is given.
        pub fn get_by_role<'a>(&self, role: &str, name: impl Into<Option<&'a str>>) -> Locator {
            self.locator(&by_role(role, name.into()))
        }

        /// The field, list, slider or box that this label belongs to.
        pub fn get_by_label(&self, label: &str) -> Locator {
            self.locator(&LABELLED.map(|role| by_role(role, Some(label))).join(" || "))
        }
    };
}

impl Waypost {
    /// What `selector` names.
    pub fn locator(&self, selector: &str) -> Locator {
        Locator { waypost: self.clone(), outer: None, inner: selector.into() }
    }

    finders!();
}

impl Locator {
    /// The selector that it stands for.
    pub fn selector(&self) -> String {
        match &self.outer {
            Some(outer) => format!("({outer}) >> ({})", self.inner),
            None => self.inner.clone(),
        }
    }

    /// What `selector` names inside this.
    pub fn locator(&self, selector: &str) -> Self {
        Self { waypost: self.waypost.clone(), outer: Some(self.selector()), inner: selector.into() }
    }

    finders!();

    fn and(&self, term: std::fmt::Arguments<'_>) -> Self {
        Self { inner: format!("({}) {term}", self.inner), ..self.clone() }
    }

    /// One match, from 0 in reading order; a negative index counts from the end.
    pub fn nth(&self, index: i32) -> Self {
        self.and(format_args!("nth:{index}"))
    }

    /// The first match.
    pub fn first(&self) -> Self {
        self.nth(0)
    }

    /// The last match.
    pub fn last(&self) -> Self {
        self.nth(-1)
    }

    /// The matches that have `other` inside them.
    pub fn has(&self, other: &Self) -> Self {
        self.and(format_args!("has:({})", other.selector()))
    }

    /// The nearest match to the right of `other`.
    pub fn right_of(&self, other: &Self) -> Self {
        self.and(format_args!("rightof:({})", other.selector()))
    }

    /// The nearest match to the left of `other`.
    pub fn left_of(&self, other: &Self) -> Self {
        self.and(format_args!("leftof:({})", other.selector()))
    }

    /// The nearest match above `other`.
    pub fn above(&self, other: &Self) -> Self {
        self.and(format_args!("above:({})", other.selector()))
    }

    /// The nearest match below `other`.
    pub fn below(&self, other: &Self) -> Self {
        self.and(format_args!("below:({})", other.selector()))
    }

    /// The match nearest to `other`.
    pub fn near(&self, other: &Self) -> Self {
        self.and(format_args!("near:({})", other.selector()))
    }

    /// The place at `offset` from it, for [`Waypost::click`] and the other methods that take an [`Aim`].
    pub fn at(&self, offset: Offset) -> Aim {
        Aim::Offset(self.selector(), offset)
    }

    /// Looks once for the one match.
    pub async fn find(&self) -> Result<Reply> {
        self.waypost.find(&self.selector()).await
    }

    /// The number of matches now.
    pub async fn count(&self) -> Result<usize> {
        Ok(self.waypost.find_all(&self.selector()).await?.elements.len())
    }

    /// A locator for each match now, which goes stale rather than find another element.
    pub async fn all(&self) -> Result<Vec<Self>> {
        let by_ref = |it: &ElementInfo| self.waypost.locator(&format!("@{}", it.reference));
        Ok(self.waypost.find_all(&self.selector()).await?.elements.iter().map(by_ref).collect())
    }

    /// Its value, its name, or the text inside it.
    pub async fn text(&self) -> Result<String> {
        Ok(self.waypost.read(&self.selector()).await?.text.unwrap_or_default())
    }

    /// Its cells in [`Reply::rows`], also those out of view.
    pub async fn table(&self) -> Result<Reply> {
        self.waypost.read_table(&self.selector()).await
    }

    /// A picture of it.
    pub async fn screenshot(&self) -> Result<Screenshot> {
        self.waypost.screenshot_of(&self.selector()).await
    }

    /// Waits until it is in this state.
    pub async fn wait_for(&self, state: Until) -> Result<Reply> {
        self.waypost.wait(&self.selector(), state).await
    }

    /// Waits until it is unique, visible, stable, enabled and not covered, and clicks it.
    pub async fn click(&self) -> Result<Reply> {
        self.waypost.click(self).await
    }

    /// Clicks it twice.
    pub async fn dblclick(&self) -> Result<Reply> {
        self.waypost.click(Click::new(self).count(2)).await
    }

    /// Runs its own action, also in a closed menu.
    pub async fn invoke(&self) -> Result<Reply> {
        self.waypost.invoke(&self.selector()).await
    }

    /// Moves the pointer onto it.
    pub async fn hover(&self) -> Result<Reply> {
        self.waypost.hover(self).await
    }

    /// Sets a field, cell, slider or drop-down list, and reads it back.
    pub async fn fill(&self, value: &str) -> Result<Reply> {
        self.waypost.set(&self.selector(), value).await
    }

    /// Checks or clears a box, unless it is so already.
    pub async fn set_checked(&self, checked: bool) -> Result<Reply> {
        self.fill(&checked.to_string()).await
    }

    /// Types key by key, in place of what it holds.
    pub async fn type_text(&self, text: &str) -> Result<Reply> {
        self.waypost.type_text(&self.selector(), text).await
    }

    /// Pastes at its caret, or at its end if it lacks the focus.
    pub async fn paste(&self, text: &str) -> Result<Reply> {
        self.waypost.paste(&self.selector(), text).await
    }

    /// Gives it the focus, and presses keys.
    pub async fn press(&self, keys: &str) -> Result<Reply> {
        self.waypost.press_in(&self.selector(), keys).await
    }

    /// Selects it: a cell, an item, or some words of a text.
    pub async fn select(&self) -> Result<Reply> {
        self.waypost.select(&self.selector()).await
    }

    /// Turns the wheel by `notches` over it.
    pub async fn scroll(&self, direction: Direction, notches: u32) -> Result<Reply> {
        self.waypost.scroll(self, direction, notches).await
    }

    /// Drags it onto `target`.
    pub async fn drag_to(&self, target: impl Into<Aim>) -> Result<Reply> {
        self.waypost.drag(self, target).await
    }

    /// Hands it files, as a file field or as a control that opens a file chooser.
    pub async fn upload(&self, files: &[impl AsRef<Path> + Sync]) -> Result<Reply> {
        self.waypost.upload(&self.selector(), files).await
    }
}

impl From<&Locator> for Aim {
    fn from(locator: &Locator) -> Self {
        Self::Selector(locator.selector())
    }
}
