//! Gives the controls that were recognised in pixels their names and values, from the painted text.
//!
//! Text inside a button, or just after a check box, becomes a part of that control. A label that
//! stands apart, as a field's does, stays an element too, since it may anchor a position.

use waypost_core::{Element, Rect, Role, States, Word};
use waypost_vision::controls::ICON_BUTTON;

use super::Scene;

/// How far a label may be to the left of its control, in the label's heights.
const ROW_REACH: i32 = 48;
/// Beyond this many heights, a label on the left gives way to one above.
const CLOSE: i32 = 6;
/// The least height of an icon button whose label may stand below it.
const LARGE_ICON: i32 = 28;
/// A lone letter in an icon is kept as its name only if it was read this surely.
const SURE_LETTER: f32 = 0.9;

/// Controls with their names, and what became of the texts, by their positions.
#[derive(Default)]
pub(crate) struct Labelled {
    pub(crate) controls: Vec<Element>,
    /// These are now parts of controls.
    absorbed: Vec<usize>,
    /// These name a control that stands apart from them.
    captions: Vec<usize>,
}

fn letters(text: &Element) -> usize {
    text.name.chars().filter(|c| c.is_alphanumeric()).count()
}

/// Whether the text is a number, perhaps with a short unit.
pub(crate) fn is_number(text: &str) -> bool {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit() || "+-.,".contains(c));
    let number = &text[..text.len() - unit.len()];
    number.contains(|c: char| c.is_ascii_digit()) && unit.trim().chars().count() <= 2
}

fn joined(texts: &[&Element]) -> String {
    texts.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(" ")
}

/// Makes `lines` the control's own text.
fn write_on(control: &mut Element, lines: &[&Element]) {
    control.name = joined(lines);
    control.words = lines.iter().flat_map(|it| it.words.clone()).collect();
    control.doubtful = lines.iter().any(|it| it.doubtful);
}

/// `text` without a first word that is only a toggle's `mark`, misread as a letter.
fn after_mark(text: &Element, mark: Rect) -> Option<Element> {
    let is_mark = |word: &&Word| word.bounds.share_inside(mark.grow(2)) > 0.6;
    let mut words: Vec<Word> = text.words.iter().skip_while(is_mark).cloned().collect();
    // The mark's edge may also be read as a bracket before the first word.
    if let Some(first) = words.first_mut().filter(|it| it.bounds.x < mark.right() - 2) {
        first.text = first.text.trim_start_matches([')', ']', '|']).into();
        first.bounds = Rect::from_edges(
            mark.right(),
            first.bounds.y,
            first.bounds.right(),
            first.bounds.bottom(),
        );
    }
    let bounds = words.iter().map(|it| it.bounds).reduce(Rect::union)?;
    let name = words.iter().map(|it| it.text.as_str()).collect::<Vec<_>>().join(" ");
    Some(Element { name, words, bounds, ..text.clone() })
}

struct Labeller<'a> {
    texts: &'a [&'a Element],
    /// The boxes of all controls, which no label reaches across.
    boxes: Vec<Rect>,
    is_used: Vec<bool>,
    done: Labelled,
}

impl<'a> Labeller<'a> {
    fn free(&self) -> impl Iterator<Item = (usize, &'a Element)> {
        self.texts.iter().copied().enumerate().filter(|(at, _)| !self.is_used[*at])
    }

    fn absorb(&mut self, at: usize) {
        self.is_used[at] = true;
        self.done.absorbed.push(at);
    }

    /// Takes the texts in `bounds`, and gives them in reading order. A label that was read both as
    /// two lines and as a whole is given once.
    fn take_inside(&mut self, bounds: Rect) -> Vec<&'a Element> {
        let inside: Vec<_> =
            self.free().filter(|(_, it)| it.bounds.share_inside(bounds.grow(2)) >= 0.7).collect();
        inside.iter().for_each(|&(at, _)| self.absorb(at));
        let is_line_of_another = |it: &Element| {
            let mut larger = inside.iter().filter(|other| other.1.bounds.area() > it.bounds.area());
            larger.any(|other| it.bounds.share_inside(other.1.bounds) > 0.9)
        };
        let mut texts: Vec<_> = inside.iter().map(|it| it.1).collect();
        texts.retain(|it| !is_line_of_another(it));
        let line = texts.iter().map(|it| it.bounds.height).max().unwrap_or(1).max(1);
        let top = texts.iter().map(|it| it.bounds.y).min().unwrap_or_default();
        texts.sort_by_key(|it| ((it.bounds.center().y - top) / (line + 1), it.bounds.x));
        texts
    }

    /// Whether a line of text runs on beyond the box. The box is then no control, and must not make
    /// a whole name of a part of that line.
    fn cuts_a_line(&self, bounds: Rect) -> bool {
        self.texts.iter().any(|it| {
            let is_within = |word: &&Word| bounds.contains(word.bounds.center());
            letters(it) > 2
                && it.bounds.share_inside(bounds.grow(2)) < 0.7
                && it.words.iter().filter(is_within).any(|word| word.text.chars().count() > 1)
        })
    }

    fn fill_command(&mut self, control: &mut Element) {
        let mut lines = self.take_inside(control.bounds);
        // Beside real words, a stray letter is an icon, an arrow or a cross.
        if lines.iter().any(|it| letters(it) > 1) {
            lines.retain(|it| letters(it) > 1 || is_number(&it.name));
            control.native_role.clear();
        } else if control.native_role == ICON_BUTTON {
            lines.retain(|it| it.confidence.is_none_or(|sure| sure >= SURE_LETTER));
        }
        // What follows a menu item's name is its shortcut.
        if control.role == Role::MenuItem {
            lines.truncate(1);
        }
        write_on(control, &lines);
    }

    fn fill_field(&mut self, control: &mut Element, mut lines: Vec<&Element>) {
        let edge = control.bounds.right() - control.bounds.height;
        lines.retain(|it| {
            letters(it) > 1 || letters(it) == 1 && it.bounds.x < edge || is_number(&it.name)
        });
        // A bar that holds a number may hold its label too.
        if let [label, number] = lines[..]
            && is_number(&number.name)
            && !is_number(&label.name)
        {
            (control.name, control.doubtful) = (label.name.clone(), label.doubtful);
            control.aim = Some(number.bounds);
            lines.remove(0);
        }
        control.value = Some(joined(&lines));
    }

    /// A toggle's label follows its mark closely, and may wrap.
    fn fill_toggle(&mut self, control: &mut Element) {
        let mark = control.bounds;
        self.take_inside(mark);
        let reach = mark.right() + 3 * mark.height.max(14) / 2;
        let follows = |it: &Element| {
            (mark.right() - 3..=reach).contains(&it.bounds.x)
                && (it.bounds.center().y - mark.center().y).abs() <= it.bounds.height / 2 + 3
        };
        let near = self
            .free()
            .filter(|(_, it)| it.bounds.intersection(mark.grow(reach - mark.right())).is_some());
        let labels = near.filter_map(|(at, it)| Some((at, after_mark(it, mark).filter(follows)?)));
        let Some((at, first)) = labels.min_by_key(|(_, it)| (it.bounds.x, -it.bounds.height))
        else {
            return;
        };
        self.absorb(at);
        let line = first.bounds;
        let goes_on = |(_, it): &(usize, &Element)| {
            (it.bounds.x - line.x).abs() <= 2
                && (0..=line.height / 2).contains(&(it.bounds.y - line.bottom()))
                && it.bounds.width <= line.width
                && it.name.starts_with(char::is_lowercase)
                && self.is_clear(Rect::new(mark.x, it.bounds.center().y, line.x - mark.x, 1))
        };
        let second = self.free().find(goes_on);
        second.iter().for_each(|&(at, _)| self.absorb(at));
        let lines: Vec<_> = [&first].into_iter().chain(second.map(|it| it.1)).collect();
        write_on(control, &lines);
        control.bounds = lines.iter().fold(mark, |all, it| all.union(it.bounds));
        control.aim = Some(mark);
    }

    /// A large icon is called by the text that is centred below it, as on a desktop or a ribbon.
    fn name_icon(&mut self, icon: &mut Element) {
        let (picture, mut lines) = (icon.bounds, Vec::<&Element>::new());
        while lines.len() < 2 && picture.height >= LARGE_ICON {
            let above = lines.last().map_or(picture, |it| it.bounds);
            let is_next = |(_, it): &(usize, &Element)| {
                let reach = if lines.is_empty() { it.bounds.height } else { it.bounds.height / 2 };
                letters(it) > 1
                    && it.bounds.width <= 3 * picture.width
                    && (it.bounds.center().x - picture.center().x).abs() <= 4
                    && (-3..=reach + 2).contains(&(it.bounds.y - above.bottom()))
            };
            let Some((at, line)) = self.free().find(is_next) else { break };
            self.absorb(at);
            lines.push(line);
        }
        if !lines.is_empty() {
            write_on(icon, &lines);
            icon.bounds = lines.iter().fold(picture, |all, it| all.union(it.bounds));
            icon.aim = Some(picture);
        }
    }

    fn is_clear(&self, way: Rect) -> bool {
        self.boxes.iter().all(|it| it.intersection(way).is_none())
    }

    /// The nearest text on the left of `bounds`, with the gap in its own heights.
    fn label_beside(&self, bounds: Rect) -> Option<(usize, i32)> {
        let in_row = |(_, it): &(usize, &Element)| {
            let off = (it.bounds.center().y - bounds.center().y).abs();
            letters(it) > 0 && it.bounds.right() <= bounds.x + 3 && off <= bounds.height / 2
        };
        // Of a title and the subtitle below it, which start together, the title is the label.
        let nearest = self.free().filter(in_row).max_by_key(|(_, it)| it.bounds.x)?.1.bounds;
        let stacked = self.free().filter(in_row).filter(|(_, it)| nearest.x - it.bounds.x <= 3);
        let (at, label) = stacked.min_by_key(|(_, it)| it.bounds.y)?;
        let gap = bounds.x - label.bounds.right();
        let way = Rect::new(label.bounds.right(), bounds.center().y, gap - 4, 1);
        let heights = gap / label.bounds.height.max(10);
        (heights <= ROW_REACH && self.is_clear(way)).then_some((at, heights))
    }

    fn label_above(&self, bounds: Rect) -> Option<usize> {
        let is_above = |(_, it): &(usize, &Element)| {
            let line = it.bounds.height.max(10);
            letters(it) > 0
                && (it.bounds.x - bounds.x).abs() <= line + line / 2
                && (-line..=line + line / 2).contains(&(bounds.y - it.bounds.bottom()))
        };
        self.free().filter(is_above).max_by_key(|(_, it)| it.bounds.y).map(|(at, _)| at)
    }

    fn caption(&mut self, control: &mut Element, at: usize) {
        (control.name, control.doubtful) = (self.texts[at].name.clone(), self.texts[at].doubtful);
        self.is_used[at] = true;
        self.done.captions.push(at);
    }

    /// Names the fields and bare toggles: first by a close label on the left, then by one above,
    /// and last by a far one on the left.
    fn caption_all(&mut self, controls: &mut [Element]) {
        for round in 0..3 {
            let wants_one =
                |it: &&mut Element| it.name.is_empty() && (it.role.takes_value() || it.is_toggle());
            for control in controls.iter_mut().filter(wants_one) {
                let is_close = |&(at, gap): &(usize, i32)| {
                    round == 2 || gap <= CLOSE || self.texts[at].name.ends_with(':')
                };
                let label = if round == 1 {
                    self.label_above(control.bounds).filter(|_| !control.is_toggle())
                } else {
                    self.label_beside(control.bounds).filter(is_close).map(|(at, _)| at)
                };
                if let Some(at) = label {
                    self.caption(control, at);
                }
            }
        }
    }
}

/// Names `controls`, as the recogniser gave them, by `texts` of the same window.
pub(crate) fn label(mut controls: Vec<Element>, texts: &[&Element]) -> Labelled {
    let is_used = vec![false; texts.len()];
    let mut labeller = Labeller { texts, boxes: Vec::new(), is_used, done: Labelled::default() };
    controls.retain(|it| !labeller.cuts_a_line(it.bounds));
    // The smallest come first, so that an icon in a field is no part of the field's text.
    controls.sort_by_key(|it| it.bounds.area());
    labeller.boxes = controls.iter().map(|it| it.bounds).collect();
    for control in controls.iter_mut().filter(|it| !it.is_toggle()) {
        let inside: Vec<_> =
            labeller.free().filter(|(_, it)| control.bounds.contains(it.bounds.center())).collect();
        let line = inside.iter().map(|(_, it)| it.bounds.height).max().unwrap_or(i32::MAX);
        // A number to drag or to type over may be painted like a wide button.
        let is_wide = control.bounds.width > 4 * control.bounds.height;
        if is_wide && control.role == Role::Button && inside.iter().any(|it| is_number(&it.1.name))
        {
            control.role = Role::Textbox;
        }
        if control.role == Role::Textbox && control.bounds.height / 5 > line {
            control.states |= States::MULTILINE;
            inside.iter().for_each(|&(at, _)| labeller.is_used[at] = true);
        } else if control.role.takes_value() {
            let lines = labeller.take_inside(control.bounds);
            labeller.fill_field(control, lines);
        } else {
            labeller.fill_command(control);
        }
    }
    controls.iter_mut().filter(|it| it.is_toggle()).for_each(|it| labeller.fill_toggle(it));
    let is_bare_icon = |it: &&mut Element| it.native_role == ICON_BUTTON && it.name.is_empty();
    controls.iter_mut().filter(is_bare_icon).for_each(|it| labeller.name_icon(it));
    labeller.caption_all(&mut controls);
    for field in controls.iter_mut().filter(|it| it.name.is_empty()) {
        // With no label, a field goes by its placeholder or its choice.
        field.name = field.value.clone().unwrap_or_default();
    }
    controls.retain(|it| !matches!(it.role, Role::MenuItem | Role::Tab) || !it.name.is_empty());
    controls.sort_by_key(|it| it.bounds.center().y);
    for line in controls.chunk_by_mut(|a, b| b.bounds.center().y < a.bounds.bottom()) {
        line.sort_by_key(|it| it.bounds.x);
    }
    Labelled { controls, ..labeller.done }
}

impl Scene {
    /// Whether controls have been looked for in its pixels.
    pub(crate) fn has_controls(&self) -> bool {
        self.has_controls
    }

    /// Whether the tree or the DOM knows the control already, or another window hides a part of it.
    fn is_needless(&self, control: &Element, window: u64) -> bool {
        let is_known = |it: &Element| {
            !it.source.reads_pixels()
                && it.window == Some(window)
                && it.is_showing()
                && it.is_actionable()
                && control.bounds.share_inside(it.bounds) > 0.5
        };
        self.is_cut_off(control, window) || self.elements.iter().any(is_known)
    }

    /// Adds the controls that were recognised, in place of the text on them.
    pub(crate) fn merge_controls(&mut self, found: Vec<Element>) {
        self.has_controls = true;
        for window in self.scope.windows.iter().map(|it| it.id).collect::<Vec<_>>() {
            let is_here = |it: &&Element| {
                self.window_at(it.bounds.center()).is_some_and(|top| top.id == window)
                    && !self.is_needless(it, window)
            };
            let controls = found.iter().filter(is_here).cloned().collect();
            let is_text = |(_, it): &(usize, &Element)| {
                it.window == Some(window) && it.source.reads_pixels() && !it.words.is_empty()
            };
            let (places, texts): (Vec<_>, Vec<_>) =
                self.elements.iter().enumerate().filter(is_text).unzip();
            let labelled = label(controls, &texts);
            for at in labelled.captions {
                self.elements[places[at]].attributes.insert(Element::LABELS.into(), String::new());
            }
            labelled.absorbed.into_iter().for_each(|at| self.hide(places[at]));
            self.add_painted(labelled.controls, false);
        }
        self.update_layers();
    }
}

#[cfg(test)]
mod tests {
    use waypost_core::Engine;

    use super::*;

    fn text(name: &str, x: i32, y: i32) -> Element {
        let mut left = x;
        let word = |text: &str| {
            let bounds = Rect::new(left, y, 7 * text.len() as i32, 12);
            left = bounds.right() + 5;
            Word { text: text.into(), bounds }
        };
        let words: Vec<_> = name.split(' ').map(word).collect();
        let bounds = words.iter().fold(Rect::default(), |all, it| all.union(it.bounds));
        Element { words, ..Element::new(Engine::Ocr, Role::Text, name, bounds) }
    }

    /// Each control's role, name and value, from the top.
    fn named(controls: &[(Role, [i32; 4])], texts: &[Element]) -> Vec<String> {
        let control = |&(role, [x, y, width, height]): &(Role, [i32; 4])| {
            Element::new(Engine::Ocr, role, "", Rect::new(x, y, width, height))
        };
        let texts: Vec<_> = texts.iter().collect();
        let mut all = label(controls.iter().map(control).collect(), &texts).controls;
        all.sort_by_key(|it| (it.bounds.y, it.bounds.x));
        let line = |it: &Element| {
            format!("{} {}={}", it.role, it.name, it.value.as_deref().unwrap_or("-"))
        };
        all.iter().map(line).collect()
    }

    #[test]
    fn a_field_takes_the_label_beside_or_above_it_and_never_one_across_another_field() {
        let fields = [[80, 0, 100, 24], [200, 0, 100, 24], [0, 70, 100, 24]];
        let texts = [text("Width:", 0, 6), text("12", 86, 6), text("Town", 0, 52)];
        assert_eq!(
            named(&fields.map(|it| (Role::Textbox, it)), &texts),
            ["textbox Width:=12", "textbox =", "textbox Town="]
        );
    }

    #[test]
    fn a_label_that_wraps_is_one_name_and_a_misread_mark_is_no_part_of_it() {
        let controls = [(Role::Button, [0, 0, 80, 44]), (Role::Radio, [0, 60, 12, 12])];
        let texts = [
            text("Save", 20, 6),
            text("a copy", 14, 22),
            text("O Ask before", 3, 60),
            text("closing", 15, 75),
        ];
        assert_eq!(
            named(&controls, &texts),
            ["button Save a copy=-", "radio Ask before closing=-"]
        );
    }

    #[test]
    fn a_box_around_a_part_of_a_line_is_no_control() {
        let controls = [(Role::MenuItem, [38, 0, 34, 20])];
        assert!(named(&controls, &[text("Don't Save", 0, 4)]).is_empty());
    }

    #[test]
    fn a_bar_holds_its_label_and_its_number() {
        let texts = [text("Opacity", 4, 4), text("100.0", 150, 4)];
        assert_eq!(named(&[(Role::Button, [0, 0, 200, 20])], &texts), ["textbox Opacity=100.0"]);
    }
}
