//! One set of roles, under every platform's spelling.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What an element is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// A running program, above its windows.
    Application,
    /// A top-level window.
    Window,
    /// A dialog, sheet or alert.
    Dialog,
    /// A container with no meaning of its own.
    Group,
    /// A container that scrolls and clips its children.
    ScrollArea,
    /// A web page or other document.
    Document,
    /// A surface that the app paints itself.
    Canvas,
    /// A push or toggle button.
    Button,
    /// A check box or switch.
    Checkbox,
    /// A radio button.
    Radio,
    /// A field that takes text.
    Textbox,
    /// A drop-down choice.
    Combobox,
    /// A number field with steppers.
    SpinButton,
    /// A slider.
    Slider,
    /// A hyperlink.
    Link,
    /// Static text.
    Text,
    /// A heading.
    Heading,
    /// A picture or icon.
    Image,
    /// A list.
    List,
    /// An item of a list.
    ListItem,
    /// A tree view.
    Tree,
    /// An item of a tree view.
    TreeItem,
    /// A table or grid.
    Table,
    /// A row of a table.
    Row,
    /// A cell of a table.
    Cell,
    /// A column or row header.
    Header,
    /// A strip of tabs.
    TabList,
    /// One tab.
    Tab,
    /// A menu bar.
    MenuBar,
    /// A menu.
    Menu,
    /// An entry of a menu or menu bar.
    MenuItem,
    /// A tool bar.
    Toolbar,
    /// A status bar.
    StatusBar,
    /// A scroll bar.
    ScrollBar,
    /// A progress or level indicator.
    ProgressBar,
    /// A dividing line.
    Separator,
    /// A tooltip.
    Tooltip,
    /// A terminal emulator's screen.
    Terminal,
    /// Anything else; the native role says more.
    #[default]
    Unknown,
}

/// Each role's own name, then its other spellings, squashed as by [`squash`].
#[rustfmt::skip]
const SPELLINGS: &[(Role, &str, &str)] = &[
    (Role::Application, "application", "app"),
    (Role::Window, "window", "frame internalframe standardwindow floatingwindow"),
    (Role::Dialog, "dialog", "alert alertdialog sheet filechooser colorchooser fontchooser systemdialog popover"),
    (Role::Group, "group", "pane panel filler section generic grouping div form landmark region layeredpane rootpane splitpane splitgroup glasspane layoutarea layoutitem radiogroup titlebar article main navigation"),
    (Role::ScrollArea, "scrollarea", "scrollpane viewport scrollview"),
    (Role::Document, "document", "documentweb documentframe documenttext documentspreadsheet documentpresentation documentemail webarea rootwebarea"),
    (Role::Canvas, "canvas", "drawingarea"),
    (Role::Button, "button", "pushbutton togglebutton splitbutton menubutton pushbuttonmenu disclosuretriangle"),
    (Role::Checkbox, "checkbox", "switch toggle"),
    (Role::Radio, "radio", "radiobutton"),
    (Role::Textbox, "textbox", "edit entry textfield textarea input passwordtext securetextfield searchbox searchfield editbar"),
    (Role::Combobox, "combobox", "popupbutton select dropdown"),
    (Role::SpinButton, "spinbutton", "spinner incrementor stepper"),
    (Role::Slider, "slider", "dial"),
    (Role::Link, "link", "hyperlink"),
    (Role::Text, "text", "label static statictext paragraph caption"),
    (Role::Heading, "heading", ""),
    (Role::Image, "image", "img icon animation"),
    (Role::List, "list", "listbox"),
    (Role::ListItem, "listitem", "option"),
    (Role::Tree, "tree", "outline treeview"),
    (Role::TreeItem, "treeitem", "outlinerow"),
    (Role::Table, "table", "grid datagrid treetable treegrid"),
    (Role::Row, "row", "tablerow"),
    (Role::Cell, "cell", "tablecell gridcell dataitem"),
    (Role::Header, "header", "columnheader rowheader tablecolumnheader tablerowheader headeritem"),
    (Role::TabList, "tablist", "pagetablist tabgroup"),
    (Role::Tab, "tab", "pagetab tabitem tabbutton"),
    (Role::MenuBar, "menubar", ""),
    (Role::Menu, "menu", "popupmenu"),
    (Role::MenuItem, "menuitem", "checkmenuitem radiomenuitem menuitemcheckbox menuitemradio menubaritem tearoffmenuitem"),
    (Role::Toolbar, "toolbar", "appbar"),
    (Role::StatusBar, "statusbar", "status"),
    (Role::ScrollBar, "scrollbar", ""),
    (Role::ProgressBar, "progressbar", "progress progressindicator levelbar levelindicator meter busyindicator"),
    (Role::Separator, "separator", "splitter"),
    (Role::Tooltip, "tooltip", "helptag"),
    (Role::Terminal, "terminal", ""),
    (Role::Unknown, "unknown", "custom calendar thumb semanticzoom video audio chart ruler colorwell notification"),
];

/// A role's spelling without case, separators or the `AX` prefix.
pub fn squash(spelling: &str) -> String {
    let letters: String =
        spelling.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    letters.strip_prefix("ax").map(str::to_owned).unwrap_or(letters)
}

impl Role {
    /// The role that AT-SPI, UI Automation, AX or ARIA spells this way, in any case.
    pub fn parse(spelling: &str) -> Option<Self> {
        // Built backwards, so that the first role to claim a spelling keeps it.
        static ROLES: LazyLock<HashMap<&str, Role>> = LazyLock::new(|| {
            let each = SPELLINGS.iter().rev().flat_map(|&(role, name, others)| {
                others.split_whitespace().chain([name]).map(move |spelling| (spelling, role))
            });
            each.collect()
        });
        ROLES.get(squash(spelling).as_str()).copied()
    }

    /// The role as replies spell it.
    pub fn as_str(self) -> &'static str {
        SPELLINGS.iter().find(|entry| entry.0 == self).map_or("unknown", |entry| entry.1)
    }

    /// Whether users operate elements of this role.
    pub fn is_control(self) -> bool {
        use Role::*;
        self.takes_value()
            || matches!(
                self,
                Button
                    | Checkbox
                    | Radio
                    | Link
                    | ListItem
                    | TreeItem
                    | Cell
                    | Header
                    | Tab
                    | MenuItem
            )
    }

    /// Whether it is a field that holds a value, and is named by a label beside it.
    pub fn takes_value(self) -> bool {
        matches!(self, Self::Textbox | Self::Combobox | Self::SpinButton | Self::Slider)
    }

    /// Whether the role alone says nothing of what is painted there.
    pub fn is_generic(self) -> bool {
        use Role::*;
        matches!(
            self,
            Application | Window | Dialog | Group | ScrollArea | Document | Canvas | Unknown
        )
    }
}

/// Every role's own name.
pub fn names() -> impl Iterator<Item = &'static str> {
    SPELLINGS.iter().map(|entry| entry.1)
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
