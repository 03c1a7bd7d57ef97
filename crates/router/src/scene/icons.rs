//! Puts the icons that a window shows into its scene.

use waypost_core::{Element, Engine, Rect, Role};
use waypost_vision::icons::{ATTRIBUTE, Icon};

use super::Scene;

/// Whether only its icon can tell what the element is. A reader takes some icons for one letter.
pub(crate) fn is_unnamed(element: &Element) -> bool {
    let letters = element.name.chars().filter(|c| c.is_alphanumeric()).count();
    letters <= usize::from(element.source.reads_pixels())
}

impl Scene {
    /// Gives the elements at these indices their icons, and adds the `painted` ones.
    pub(crate) fn merge_icons(
        &mut self,
        named: Vec<(usize, Icon)>,
        painted: Vec<Icon>,
        has_match: bool,
    ) {
        for (index, icon) in named {
            self.elements[index].attributes.insert(ATTRIBUTE.into(), icon.concept.into());
        }
        for icon in painted {
            let element = self.add_icon(icon);
            self.add_painted(element.into_iter().collect(), has_match);
        }
        self.unname_restore_buttons();
        self.update_layers();
    }

    /// Forgets a copy icon between a dash and a cross: that is a title bar's button to restore.
    fn unname_restore_buttons(&mut self) {
        let places = |concept| -> Vec<Rect> {
            let showing = self.elements.iter().filter(|e| e.attribute(ATTRIBUTE) == Some(concept));
            showing.map(|element| element.bounds).collect()
        };
        let (dashes, crosses) = (places("minus"), places("close"));
        for element in self.elements.iter_mut().filter(|e| e.attribute(ATTRIBUTE) == Some("copy")) {
            let (own, reach) = (element.bounds, 6 * element.bounds.height);
            let left = Rect::new(own.x - reach, own.y, reach, own.height);
            let right = Rect::new(own.right(), own.y, reach, own.height);
            let holds =
                |side: Rect, others: &[Rect]| others.iter().any(|o| side.contains(o.center()));
            if holds(left, &dashes) && holds(right, &crosses) {
                element.attributes.remove(ATTRIBUTE);
            }
        }
    }

    /// The element for an icon in pixels, unless it is a letter or another element stands for it.
    fn add_icon(&mut self, icon: Icon) -> Option<Element> {
        let centre = icon.bounds.center();
        let holders =
            self.elements.iter_mut().filter(|e| e.is_showing() && e.bounds.contains(centre));
        for holder in holders {
            let fits = holder.bounds.width <= 3 * holder.bounds.height.max(icon.bounds.width);
            let is_letter = holder.words.iter().any(|word| word.bounds.contains(centre));
            let painted = holder.source.reads_pixels();
            let is_mark =
                holder.is_toggle() || matches!(holder.role, Role::Combobox | Role::Slider);
            let is_snug = holder.is_recognised() || holder.bounds.iou(icon.bounds) > 0.1;
            if holder.is_recognised() && is_mark {
                return None;
            } else if painted && is_unnamed(holder) && fits && is_snug {
                holder.attributes.insert(ATTRIBUTE.into(), icon.concept.into());
                return None;
            } else if painted && is_letter || holder.attribute(ATTRIBUTE).is_some() {
                return None;
            }
        }
        Some(icon.element(Engine::Ocr))
    }
}
