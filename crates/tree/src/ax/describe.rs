//! From a node's attributes to an element: its role, name, value and states.

use waypost_core::{Element, Engine, Rect, Role, States};

use super::seam::Value;

/// What is asked of every node in one call. `AXChildren` is last, so that it can be left out.
#[rustfmt::skip]
pub(super) const ATTRIBUTES: &[&str] = &[
    "AXRole", "AXSubrole", "AXTitle", "AXDescription", "AXHelp", "AXValue", "AXPosition", "AXSize",
    "AXEnabled", "AXFocused", "AXSelected", "AXExpanded", "AXDisclosing", "AXModal", "AXMinimized",
    "AXElementBusy", "AXIdentifier", "AXDOMIdentifier", "AXDOMClassList", "AXPlaceholderValue",
    "AXURL", "AXTitleUIElement", "AXMenuItemMarkChar", "AXMinValue", "AXMaxValue", "AXVisibleRows",
    "AXHeader", "AXShownMenuUIElement", "AXChildren",
];

/// The same without the children, which a long table takes seconds to list.
pub(super) fn childless() -> &'static [&'static str] {
    ATTRIBUTES.split_last().map_or(ATTRIBUTES, |(_, rest)| rest)
}

/// The roles and subroles that [`Role::parse`] does not know, or reads in another platform's sense.
#[rustfmt::skip]
const ROLES: &[(&str, Role)] = &[
    ("AXBrowser", Role::Tree), ("AXColorWell", Role::Button), ("AXColumn", Role::Group),
    ("AXDateField", Role::SpinButton), ("AXTimeField", Role::SpinButton),
    ("AXDateTimeArea", Role::SpinButton), ("AXDockItem", Role::Button), ("AXDrawer", Role::Group),
    ("AXGenericElement", Role::Group), ("AXGrowArea", Role::Group), ("AXHandle", Role::Group),
    ("AXListMarker", Role::Text), ("AXMatte", Role::Group), ("AXPage", Role::Group),
    ("AXRelevanceIndicator", Role::ProgressBar), ("AXRuler", Role::Group),
    ("AXRulerMarker", Role::Group), ("AXValueIndicator", Role::Group),
];

/// The subroles that say more than their roles.
#[rustfmt::skip]
const SUBROLES: &[(&str, Role)] = &[
    ("AXDialog", Role::Dialog), ("AXSystemDialog", Role::Dialog),
    ("AXApplicationDialog", Role::Dialog), ("AXApplicationAlertDialog", Role::Dialog),
    ("AXTabButton", Role::Tab), ("AXOutlineRow", Role::TreeItem), ("AXSortButton", Role::Header),
    ("AXSecureTextField", Role::Textbox), ("AXToggle", Role::Button),
];

/// The answers to [`ATTRIBUTES`].
pub(super) struct Attributes<E>(pub Vec<Value<E>>);

/// The elements in a value.
pub(super) fn elements<E: Clone>(value: &Value<E>) -> Vec<E> {
    match value {
        Value::Element(element) => vec![element.clone()],
        Value::List(items) => items.iter().flat_map(elements).collect(),
        _ => Vec::new(),
    }
}

fn text<E>(value: &Value<E>) -> Option<String> {
    match value {
        Value::Text(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::List(items) => Some(items.iter().filter_map(text).collect::<Vec<_>>().join(" ")),
        _ => None,
    }
}

impl<E: Clone> Attributes<E> {
    pub fn get(&self, name: &str) -> &Value<E> {
        let at = ATTRIBUTES.iter().position(|known| *known == name);
        at.and_then(|at| self.0.get(at)).unwrap_or(&Value::Absent)
    }

    pub fn text(&self, name: &str) -> String {
        text(self.get(name)).unwrap_or_default()
    }

    /// Apps give a flag as a boolean or as a number, where 2 means mixed.
    pub fn flag(&self, name: &str) -> Option<bool> {
        match self.get(name) {
            Value::Bool(flag) => Some(*flag),
            Value::Number(number) => Some(*number == 1.0),
            _ => None,
        }
    }

    pub fn is(&self, name: &str) -> bool {
        self.flag(name) == Some(true)
    }

    pub fn bounds(&self) -> Rect {
        match (self.get("AXPosition"), self.get("AXSize")) {
            (&Value::Pair(x, y), &Value::Pair(width, height))
                if (x + y + width + height).is_finite() =>
            {
                let [left, top, right, bottom] =
                    [x, y, x + width, y + height].map(|edge| edge.round() as i32);
                Rect::from_edges(left, top, right, bottom)
            }
            _ => Rect::default(),
        }
    }

    fn first_text(&self, names: &[&str]) -> String {
        let mut texts = names.iter().map(|name| self.text(name).trim().to_owned());
        texts.find(|text| !text.is_empty()).unwrap_or_default()
    }

    /// The node as an element, without its place in a reading.
    pub fn describe(&self, web: bool) -> Element {
        let (native, subrole) = (self.text("AXRole"), self.text("AXSubrole"));
        let listed = |table: &[(&str, Role)], name: &str| {
            table.iter().find(|it| it.0 == name).map(|it| it.1)
        };
        let mut role = listed(SUBROLES, &subrole)
            .or_else(|| listed(ROLES, &native))
            .or_else(|| Role::parse(&native))
            .unwrap_or_default();
        let name = match role {
            Role::Text => self.first_text(&["AXValue", "AXTitle", "AXDescription"]),
            _ => self.first_text(&["AXTitle", "AXDescription", "AXHelp"]),
        };
        // Catalyst gives this role to every labelled view that has no trait.
        if native == "AXGenericElement" && !name.is_empty() {
            role = Role::Text;
        }
        let secret = subrole == "AXSecureTextField" || native == "AXSecureTextField";
        let toggles = matches!(role, Role::Checkbox | Role::Radio) || subrole == "AXToggle";
        let on = self.is("AXValue");

        let mut element = Element::new(Engine::Tree, role, name, self.bounds());
        element.states = [
            // Containers often say that they are disabled and mean nothing by it.
            (
                States::DISABLED,
                self.flag("AXEnabled") == Some(false)
                    && !role.is_generic()
                    && role != Role::Toolbar,
            ),
            (States::HIDDEN, self.is("AXMinimized")),
            (States::FOCUSED, self.is("AXFocused")),
            (States::FOCUSABLE, role.takes_value()),
            (States::CHECKED, toggles && on || !self.text("AXMenuItemMarkChar").is_empty()),
            (States::SELECTED, self.is("AXSelected") || role == Role::Tab && on),
            (States::EXPANDED, self.is("AXExpanded") || self.is("AXDisclosing")),
            (States::EXPANDED, native == "AXDisclosureTriangle" && on),
            (
                States::HAS_POPUP,
                role == Role::MenuItem && !elements(self.get("AXChildren")).is_empty(),
            ),
            (States::EDITABLE, role == Role::Textbox || native == "AXComboBox"),
            (States::PASSWORD, secret),
            (States::BUSY, self.is("AXElementBusy")),
            (States::MODAL, self.is("AXModal") || native == "AXSheet"),
            (States::MULTILINE, native == "AXTextArea"),
            (States::WEB, web || native == "AXWebArea"),
        ]
        .into_iter()
        .filter_map(|(state, holds)| holds.then_some(state))
        .collect();
        let valued = role.takes_value() || role == Role::ProgressBar;
        element.value = match self.get("AXValue") {
            _ if secret => None,
            value if valued => text(value),
            Value::Text(value) if !value.is_empty() && value.trim() != element.name => {
                Some(value.clone())
            }
            _ => None,
        };
        let limit = |name| text(self.get(name)).filter(|_| valued).unwrap_or_default();
        element.attributes = [
            ("min", limit("AXMinValue")),
            ("max", limit("AXMaxValue")),
            ("id", self.first_text(&["AXDOMIdentifier", "AXIdentifier"])),
            ("class", self.text("AXDOMClassList")),
            ("placeholder", self.text("AXPlaceholderValue")),
            ("url", self.text("AXURL")),
            ("subrole", subrole),
        ]
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(key, text)| (key.to_owned(), text))
        .collect();
        element.native_role = native;
        element
    }
}
