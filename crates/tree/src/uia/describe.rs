//! From a node's cached properties to an element: its role, name, value and states.

use waypost_core::{Element, Engine, Rect, Role, States};

use super::seam::{Automation, Property, Variant};

/// The number of the first control type.
const FIRST_CONTROL_TYPE: i64 = 50000;

/// Every control type, in the order of their numbers.
#[rustfmt::skip]
const CONTROL_TYPES: &[(&str, Role)] = &[
    ("Button", Role::Button), ("Calendar", Role::Table), ("CheckBox", Role::Checkbox),
    ("ComboBox", Role::Combobox), ("Edit", Role::Textbox), ("Hyperlink", Role::Link),
    ("Image", Role::Image), ("ListItem", Role::ListItem), ("List", Role::List),
    ("Menu", Role::Menu), ("MenuBar", Role::MenuBar), ("MenuItem", Role::MenuItem),
    ("ProgressBar", Role::ProgressBar), ("RadioButton", Role::Radio),
    ("ScrollBar", Role::ScrollBar), ("Slider", Role::Slider), ("Spinner", Role::SpinButton),
    ("StatusBar", Role::StatusBar), ("Tab", Role::TabList), ("TabItem", Role::Tab),
    ("Text", Role::Text), ("ToolBar", Role::Toolbar), ("ToolTip", Role::Tooltip),
    ("Tree", Role::Tree), ("TreeItem", Role::TreeItem), ("Custom", Role::Unknown),
    ("Group", Role::Group), ("Thumb", Role::Group), ("DataGrid", Role::Table),
    ("DataItem", Role::Cell), ("Document", Role::Document), ("SplitButton", Role::Button),
    ("Window", Role::Window), ("Pane", Role::Group), ("Header", Role::Row),
    ("HeaderItem", Role::Header), ("Table", Role::Table), ("TitleBar", Role::Group),
    ("Separator", Role::Separator), ("SemanticZoom", Role::Group), ("AppBar", Role::Toolbar),
];

/// The `ROLE_SYSTEM_…` numbers of Active Accessibility, which stand in when no type was given.
#[rustfmt::skip]
const LEGACY_ROLES: &[(&[i64], Role)] = &[
    (&[2], Role::MenuBar), (&[3], Role::ScrollBar), (&[8, 18], Role::Dialog), (&[11], Role::Menu),
    (&[12], Role::MenuItem), (&[13, 31], Role::Tooltip), (&[15], Role::Document),
    (&[16, 20, 38], Role::Group), (&[21], Role::Separator), (&[22], Role::Toolbar),
    (&[23], Role::StatusBar), (&[24], Role::Table), (&[25, 26], Role::Header), (&[28], Role::Row),
    (&[29], Role::Cell), (&[30], Role::Link), (&[33], Role::List), (&[34], Role::ListItem),
    (&[35], Role::Tree), (&[36], Role::TreeItem), (&[37], Role::Tab), (&[40, 54], Role::Image),
    (&[41], Role::Text), (&[42, 50, 63], Role::Textbox), (&[43, 56, 57, 58, 62, 64], Role::Button),
    (&[44], Role::Checkbox), (&[45], Role::Radio), (&[46, 47], Role::Combobox),
    (&[48], Role::ProgressBar), (&[49, 51], Role::Slider), (&[52], Role::SpinButton),
    (&[60], Role::TabList),
];

const WEB_FRAMEWORKS: &[&str] = &["Chrome", "Gecko", "MicrosoftEdge", "InternetExplorer"];

/// The number of the control type with this name.
pub fn control_type(name: &str) -> Option<i64> {
    (FIRST_CONTROL_TYPE..).zip(CONTROL_TYPES).find(|(_, known)| known.0 == name).map(|it| it.0)
}

/// `text` with `\n` for the CR or CRLF with which Windows' editors end a line.
pub(super) fn unix_lines(text: String) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// What a node takes from those above it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Setting {
    pub web: bool,
    pub scrolls: bool,
    pub collapsed: bool,
}

/// A node's cached properties, read without leaving this process.
pub(super) struct Cached<'a, A: Automation>(pub &'a A, pub &'a A::Element);

impl<A: Automation> Cached<'_, A> {
    pub fn is(&self, property: Property) -> bool {
        self.0.cached(self.1, property) == Variant::Bool(true)
    }

    pub fn is_not(&self, property: Property) -> bool {
        self.0.cached(self.1, property) == Variant::Bool(false)
    }

    pub fn text(&self, property: Property) -> String {
        match self.0.cached(self.1, property) {
            Variant::Text(text) => text,
            Variant::Number(number) => number.to_string(),
            _ => String::new(),
        }
    }

    pub fn integer(&self, property: Property) -> Option<i64> {
        match self.0.cached(self.1, property) {
            Variant::Number(number) => Some(number as i64),
            _ => None,
        }
    }

    fn numbers(&self, property: Property) -> Vec<f64> {
        match self.0.cached(self.1, property) {
            Variant::Numbers(numbers) => numbers,
            _ => Vec::new(),
        }
    }

    /// The runtime id, which is the same from every process. Some providers give none.
    pub fn runtime_id(&self) -> Option<String> {
        let parts: Vec<_> = self.numbers(Property::RuntimeId).iter().map(f64::to_string).collect();
        (!parts.is_empty()).then(|| parts.join("."))
    }

    /// Whether it is expanded, if it can be. The fourth state marks a leaf.
    pub fn expanded(&self) -> Option<bool> {
        let state = self.integer(Property::ExpandCollapseExpandCollapseState)?;
        (self.is(Property::IsExpandCollapsePatternAvailable) && state != 3).then_some(state != 0)
    }

    pub fn takes_text(&self) -> bool {
        self.is(Property::IsValuePatternAvailable) && self.is_not(Property::ValueIsReadOnly)
    }

    fn role(&self, typed: Role, web: bool) -> Role {
        let aria = web.then(|| Role::parse(&self.text(Property::AriaRole))).flatten();
        match typed {
            _ if matches!(aria, Some(Role::Heading | Role::Dialog | Role::Row | Role::Canvas)) => {
                aria.unwrap_or(typed)
            }
            Role::Unknown if self.is(Property::IsTableItemPatternAvailable) => Role::Cell,
            Role::Group | Role::Unknown if self.is(Property::IsScrollPatternAvailable) => {
                Role::ScrollArea
            }
            Role::Unknown => {
                let legacy = self.integer(Property::LegacyIAccessibleRole).unwrap_or(0);
                let known = LEGACY_ROLES.iter().find(|entry| entry.0.contains(&legacy));
                known.map_or(Role::Unknown, |entry| entry.1)
            }
            // Multi-line edit controls, Notepad's among them, call themselves documents.
            Role::Document if !web && self.takes_text() => Role::Textbox,
            Role::Document if !web && self.text(Property::ClassName) == "Edit" => Role::Textbox,
            // WPF gives its menu bar the type of a menu.
            Role::Menu
                if self.text(Property::FrameworkId) == "WPF"
                    && self.text(Property::ClassName) == "Menu" =>
            {
                Role::MenuBar
            }
            Role::Window if self.is(Property::WindowIsModal) => Role::Dialog,
            _ => typed,
        }
    }

    fn states(&self, role: Role, setting: Setting) -> States {
        use Property::*;
        let away = self.is(IsOffscreen);
        let reachable = setting.scrolls && !setting.collapsed;
        let selected = self.is(IsSelectionItemPatternAvailable) && self.is(SelectionItemIsSelected);
        let toggles = self.is(IsTogglePatternAvailable);
        let field = matches!(role, Role::Textbox | Role::Combobox | Role::SpinButton);
        let editable = field && self.takes_text()
            || role == Role::Textbox && !self.is(IsValuePatternAvailable);
        // Chromium offers Invoke on all the text inside anything that is clickable.
        let invokes = self.is(IsInvokePatternAvailable) && !(setting.web && role == Role::Text);
        [
            (States::DISABLED, self.is_not(IsEnabled)),
            (States::HIDDEN, away && !reachable),
            (States::OFFSCREEN, away && reachable),
            (States::FOCUSED, self.is(HasKeyboardFocus)),
            (States::FOCUSABLE, self.is(IsKeyboardFocusable)),
            (States::CHECKED, toggles && self.integer(ToggleToggleState) == Some(1)),
            (States::CHECKED, selected && role == Role::Radio),
            (States::SELECTED, selected),
            (States::EXPANDED, self.expanded() == Some(true)),
            (States::HAS_POPUP, role == Role::MenuItem && self.expanded().is_some()),
            (States::EDITABLE, editable),
            (States::PASSWORD, self.is(IsPassword)),
            (States::MODAL, self.is(WindowIsModal)),
            (States::CLICKABLE, !role.is_control() && (invokes || toggles)),
            (States::WEB, setting.web),
        ]
        .into_iter()
        .filter_map(|(state, holds)| holds.then_some(state))
        .collect()
    }

    /// The node as an element, without its place in a reading.
    pub fn describe(&self, mut setting: Setting) -> Element {
        let index =
            self.integer(Property::ControlType).map(|id| id.saturating_sub(FIRST_CONTROL_TYPE));
        let known = index.and_then(|index| CONTROL_TYPES.get(usize::try_from(index).ok()?));
        let (native, typed) = known.copied().unwrap_or(("Custom", Role::Unknown));
        setting.web |= typed == Role::Document
            && WEB_FRAMEWORKS.contains(&self.text(Property::FrameworkId).as_str());
        let role = self.role(typed, setting.web);
        let bounds = match self.numbers(Property::BoundingRectangle)[..] {
            [x, y, width, height] if (x + y + width + height).is_finite() => {
                Rect::new(x as i32, y as i32, width as i32, height as i32)
            }
            _ => Rect::default(),
        };
        // Icon fonts put private-use glyphs in names, which say nothing to a reader.
        let name =
            self.text(Property::Name).replace(|c| ('\u{e000}'..='\u{f8ff}').contains(&c), "");
        let mut element = Element::new(Engine::Tree, role, name.trim(), bounds);
        element.native_role = native.into();
        element.states = self.states(role, setting);
        element.states.set(States::MULTILINE, typed == Role::Document && role == Role::Textbox);

        let address = role == Role::Link || role == Role::Document && setting.web;
        let is_ranged = self.is(Property::IsRangeValuePatternAvailable);
        if is_ranged {
            element.value = Some(self.text(Property::RangeValueValue));
        } else if self.is(Property::IsValuePatternAvailable) && !address {
            element.value = Some(unix_lines(self.text(Property::ValueValue)));
        }
        if element.is(States::PASSWORD) {
            element.value = None;
        }
        let help = if role == Role::Textbox { "placeholder" } else { "description" };
        let attributes = [
            ("id", Property::AutomationId),
            ("class", Property::ClassName),
            (help, Property::HelpText),
        ];
        let limits = [("min", Property::RangeValueMinimum), ("max", Property::RangeValueMaximum)];
        element.attributes = attributes
            .into_iter()
            .chain(limits.into_iter().filter(|_| is_ranged))
            .chain(address.then_some(("url", Property::ValueValue)))
            .map(|(key, property)| (key.to_owned(), self.text(property)))
            .filter(|(_, text)| !text.is_empty())
            .collect();
        element
    }
}
