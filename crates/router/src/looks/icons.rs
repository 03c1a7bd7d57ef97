//! Puts the icons that a window shows into its scene, and lets them stand in for missing labels.

use std::time::Instant;

use waypost_core::selector::Term;
use waypost_core::{Element, Engine, Probe, Rect, Role, Selector, text};
use waypost_vision::icons::{self, ATTRIBUTE, Icon};

use crate::call::{Call, blocking};
use crate::scene::Scene;
use crate::{Outcome, Result, Surface};

/// Whether only its icon can tell what the element is. A reader takes some icons for one letter.
fn is_unnamed(element: &Element) -> bool {
    let letters = element.name.chars().filter(|c| c.is_alphanumeric()).count();
    letters <= usize::from(element.source.reads_pixels())
}

impl Scene {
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

    /// Adds an icon that was found in pixels, unless it is a letter or something stands for it.
    fn add_icon(&mut self, icon: Icon) -> Option<Element> {
        let centre = icon.bounds.center();
        let holders =
            self.elements.iter_mut().filter(|e| e.is_showing() && e.bounds.contains(centre));
        for holder in holders {
            let fits = holder.bounds.width <= 3 * holder.bounds.height.max(icon.bounds.width);
            let is_letter = holder.words.iter().any(|word| word.bounds.contains(centre));
            match holder.source.reads_pixels() {
                true if is_unnamed(holder) && fits && holder.bounds.iou(icon.bounds) > 0.1 => {
                    holder.attributes.insert(ATTRIBUTE.into(), icon.concept.into());
                    return None;
                }
                true if is_letter || holder.attribute(ATTRIBUTE).is_some() => return None,
                false if holder.attribute(ATTRIBUTE).is_some() => return None,
                _ => {}
            }
        }
        Some(icon.element(Engine::Ocr))
    }
}

impl Call {
    /// Names the icons of the tree's unnamed controls, and adds those that the tree is blind to.
    pub(crate) async fn see_icons(&mut self, scene: &mut Scene) -> Result<()> {
        if std::mem::replace(&mut scene.icons_seen, true) {
            return Ok(());
        }
        let is_blank = |e: &Element| {
            let pressable = e.is_actionable() && !e.role.takes_value() && e.role != Role::Cell;
            let has_state = matches!(e.role, Role::Checkbox | Role::Radio);
            !e.source.reads_pixels() && e.is_showing() && is_unnamed(e) && pressable && !has_state
        };
        let elements = &scene.elements;
        let blank: Vec<usize> = (0..elements.len())
            .filter(|&at| is_blank(&elements[at]) && scene.is_on_top(&elements[at]))
            .collect();
        let unread = |region: &&crate::Region| match self.via {
            None => region.surface != Surface::HealthyTree,
            Some(forced) => forced == Engine::Ocr,
        };
        let areas: Vec<Rect> = scene.regions.iter().filter(unread).map(|r| r.bounds).collect();
        if blank.is_empty() && areas.is_empty() {
            return Ok(());
        }
        let controls: Vec<Element> = blank.iter().map(|&at| elements[at].clone()).collect();
        let (began, deadline) = (Instant::now(), self.deadline);
        // Where pixels cannot be had, the tree's own answer stands.
        let Ok(capture) = self.picture(scene).await else { return Ok(()) };
        let (named, painted) = blocking(move || {
            let bounds: Vec<Rect> = controls.iter().map(|control| control.bounds).collect();
            let named = icons::owners(&controls, &icons::of_elements(&capture, &bounds, deadline)?);
            Ok((named, icons::find(&capture, &areas, deadline)?.concat()))
        })
        .await?;
        for (at, icon) in &named {
            scene.elements[blank[*at]].attributes.insert(ATTRIBUTE.into(), icon.concept.into());
        }
        let count = named.len() + painted.len();
        for icon in painted {
            let element = scene.add_icon(icon);
            scene.merge_pixels(element.into_iter().collect());
        }
        scene.unname_restore_buttons();
        scene.relayer();
        if count > 0 {
            self.log(Engine::Ocr, Outcome::Read, format!("icons recognised: {count}"), began);
        }
        Ok(())
    }

    /// Brings in icons where `selector` needs them: for `icon:`, for the ref of one, and, when
    /// `last` says that nothing else is left to read, for a label such as `Settings` that is nowhere.
    pub(crate) async fn consider_icons(
        &mut self,
        scene: &mut Scene,
        selector: &Selector,
        last: bool,
    ) -> Result<()> {
        let has_read = self
            .route
            .iter()
            .any(|attempt| attempt.engine == Engine::Ocr && attempt.outcome == Outcome::Read);
        let mut wanted =
            self.remembered.values().any(|was| was.source == Engine::Ocr && was.name.is_empty());
        let mut labels = Vec::new();
        for term in selector.terms() {
            match term {
                Term::Probe(Probe::Icon(name)) => wanted |= !icons::required(name)?.is_empty(),
                Term::Probe(Probe::Color(_) | Probe::Describe(_)) => wanted = true,
                Term::Text(label) if last && scene.hits.is_empty() => {
                    let meant = icons::standing_for(label);
                    let elsewhere = !scene.field().matches(&Selector::literal(label)).is_empty();
                    labels.extend(
                        (!meant.is_empty() && !elsewhere).then(|| (text::fold(label), meant)),
                    );
                }
                _ => {}
            }
        }
        if !(wanted && (has_read || last)) && labels.is_empty() {
            return Ok(());
        }
        self.see_icons(scene).await?;
        for element in scene.elements.iter_mut().filter(|element| is_unnamed(element)) {
            let Some(shown) = element.attribute(ATTRIBUTE).map(str::to_owned) else { continue };
            for (label, _) in labels.iter().filter(|(_, meant)| meant.contains(&shown.as_str())) {
                element.satisfied_probes.push(Probe::Icon(label.clone()));
                self.note(format!(
                    "nothing is labelled {label:?}, so the {shown} icon stands for it"
                ));
            }
        }
        Ok(())
    }
}
