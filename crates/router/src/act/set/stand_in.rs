//! Finds the control that a label, a group or a drop-down box stands for.

use waypost_core::{Element, Error, Role, States, ancestors, role, text};

use super::means::opens_list;
use super::segments;
use crate::act::list::look_around;
use crate::runtime::Call;
use crate::scene::{Scene, field_of_label};
use crate::types::Result;
use crate::wait::Control;

/// How far above its caption a group may be.
const CAPTION_DEPTH: usize = 3;

pub(super) struct Field {
    pub(super) element: Element,
    /// It is the radio button that the value names.
    pub(super) is_choice: bool,
}

fn is_settable(element: &Element) -> bool {
    (element.role.takes_value() || element.is_toggle()) && !element.is(States::HIDDEN)
}

fn is_called(element: &Element, name: &str) -> bool {
    text::bare(&text::fold(&element.name)) == text::bare(&text::fold(name))
}

fn fields_in(elements: &[Element], outer: usize) -> Vec<usize> {
    let is_inside =
        |&at: &usize| is_settable(&elements[at]) && ancestors(elements, at).any(|it| it == outer);
    (outer + 1..elements.len()).filter(is_inside).collect()
}

/// The one element that has a label's name and could be set, or else the field beside the label.
fn labelled_by(elements: &[Element], label: usize) -> Option<usize> {
    let name = &elements[label].name;
    let is_holder = |&at: &usize| {
        let it = &elements[at];
        it.role == Role::Group && is_called(it, name) || role::squash(&it.native_role) == "label"
    };
    let is_namesake = |&at: &usize| {
        let it = &elements[at];
        is_called(it, name)
            && (is_settable(it) || matches!(it.role, Role::Group | Role::List))
            && it.window == elements[label].window
            && !it.is(States::HIDDEN)
    };
    let mut holders = ancestors(elements, label).take(CAPTION_DEPTH).filter(is_holder);
    let namesakes: Vec<_> = (0..elements.len()).filter(is_namesake).collect();
    let holder = holders.find(|&at| !fields_in(elements, at).is_empty());
    holder
        .or(namesakes.first().copied().filter(|_| namesakes.len() == 1))
        .or_else(|| field_of_label(elements, label))
}

/// The button after a label that opens a list, and is named after the label and its choice.
async fn list_button_after(call: &Call, scene: &Scene, label: usize) -> Option<Element> {
    let (label, later) = scene.elements()[label..].split_first()?;
    let next = later.iter().find(|it| it.role.is_control() && !it.is(States::HIDDEN))?;
    let (name, start) = (text::fold(&next.name), text::fold(&label.name));
    if next.role != Role::Button || !text::word_spans(&name, &start).any(|it| it.start == 0) {
        return None;
    }
    // Only a reading of the one element has its attributes.
    let now = call.engines.owner_of_node(next)?.refresh(&scene.scope, next, call.deadline).await;
    now.is_ok_and(|it| opens_list(&it)).then(|| next.clone())
}

/// What setting the group at `index` to `value` means.
fn in_group(elements: &[Element], index: usize, value: &str) -> Result<Option<Field>> {
    let fields: Vec<_> = fields_in(elements, index).into_iter().map(|at| &elements[at]).collect();
    let found =
        |element: &Element, is_choice| Ok(Some(Field { element: element.clone(), is_choice }));
    if let [only] = fields[..] {
        return found(only, false);
    } else if fields.is_empty() || fields.iter().any(|it| it.role != Role::Radio) {
        return found(&elements[index], false);
    }
    match fields.iter().filter(|it| is_called(it, value)).collect::<Vec<_>>()[..] {
        [radio] => found(radio, true),
        _ => {
            let names: Vec<_> = fields.iter().map(|it| &it.name).collect();
            Err(Error::invalid(format!("no one option is called {value:?}; there are {names:?}"))
                .into())
        }
    }
}

/// The control to set in place of `control`, if there is one.
pub(super) async fn field_for(
    call: &Call,
    control: &Control,
    value: &str,
) -> Result<Option<Field>> {
    let (element, elements) = (&control.element, control.scene().elements());
    if element.is(States::EDITABLE) || segments::has_several(call, control).await? {
        return Ok(None);
    } else if matches!(element.role, Role::Combobox | Role::SpinButton) {
        // With a field inside, it takes any text.
        let mut inner = fields_in(elements, control.hit.index).into_iter().map(|at| &elements[at]);
        let field =
            inner.find(|it| it.role == Role::Textbox && it.is(States::EDITABLE) && it.is_showing());
        return Ok(field.map(|it| Field { element: it.clone(), is_choice: false }));
    } else if !matches!(element.role, Role::Text | Role::Heading | Role::Group) {
        return Ok(None);
    }
    // A page's hidden check box is only in a reading of what is out of view.
    let scene = look_around(call, control, element.is(States::WEB)).await?.scene;
    let elements = scene.elements();
    let Some(index) = elements.iter().position(|it| it.handle == element.handle) else {
        return Ok(None);
    };
    if let Some(element) = list_button_after(call, &scene, index).await {
        return Ok(Some(Field { element, is_choice: false }));
    }
    let index =
        if element.role == Role::Group { Some(index) } else { labelled_by(elements, index) };
    let field = match index {
        Some(at) if is_settable(&elements[at]) => {
            Some(Field { element: elements[at].clone(), is_choice: false })
        }
        Some(at) => in_group(elements, at, value)?,
        None => None,
    };
    Ok(field.filter(|it| it.element.handle != element.handle))
}
