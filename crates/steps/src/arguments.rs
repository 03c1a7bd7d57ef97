//! Each operation's arguments, defined once for the command line, MCP, step files and the libraries.
//!
//! The doc comments are their help. A model reads those of the operations, and those of the fields
//! that are marked `told`, so there every byte counts. A field that is marked `unlisted` works
//! everywhere, but is left out of MCP's tool list. The first field is the one that a step's short
//! form gives.

use schemars::JsonSchema;
use serde::Deserialize;
use waypost_router::{Button, Direction, Until};

use crate::grammar::{
    Code, Destination, Duration, HeldKeys, InputFile, Json, Keys, Labels, MenuPath, Name, Offset,
    OutputFile, Pair, ProgramArgument, Selector, Typed, Via,
};

/// Gives each struct its derives, and its fields their visibility.
macro_rules! arguments {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$note:meta])* $field:ident: $kind:ty,)* })*) => {$(
        #[derive(Clone, Debug, Deserialize, JsonSchema)]
        $(#[$doc])*
        pub(crate) struct $name { $($(#[$note])* pub(crate) $field: $kind,)* }
    )*};
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ClipboardAction {
    Get,
    Set,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum WindowVerb {
    Focus,
    Move,
    Resize,
    Minimize,
    Maximize,
    Restore,
    Close,
}

arguments! {
    /// What every operation on a window takes.
    struct Common {
        window: Option<Name>,
        process: Option<Name>,
        window_id: Option<u64>,
        timeout: Option<Duration>,
        patience: Option<Duration>,
        vision_type: Option<Via>,
    }

    /// List windows and monitors.
    struct ListWindows {}

    /// Say how each region of a window can be read, and why.
    struct Classify {}

    /// Outline what a window shows, painted text too, with refs. Not needed before or after an action.
    struct Tree {
        /// Only what is inside this
        #[schemars(extend("told" = true))]
        selector: Option<Selector>,
        /// Only what can be acted on
        interactive: Option<bool>,
        /// Also read the text of the whole window
        include_ocr: Option<bool>,
        /// Also run OmniParser on the whole window
        include_omniparser: Option<bool>,
        /// Also have the cloud model list the whole window, if the user has allowed that
        include_gemini_vision: Option<bool>,
        /// Also read the page's DOM
        include_browser_dom: Option<bool>,
        /// Also write a picture with every element boxed
        annotate: Option<OutputFile>,
        /// Also write a recording, for --recording
        save: Option<OutputFile>,
    }

    /// Picture of a window, one element or the whole screen, with its origin and scale.
    struct Screenshot {
        /// The PNG file to write
        path: Option<OutputFile>,
        /// Only this element
        selector: Option<Selector>,
        /// Every monitor
        screen: Option<bool>,
    }

    /// Look once and list every match.
    struct Validate {
        /// The elements
        selector: Selector,
    }

    /// Look once for the one match.
    struct Find {
        /// The element
        selector: Selector,
    }

    /// Read an element's value or the text inside it.
    struct Read {
        /// The element; `role:window` reads all
        selector: Selector,
        /// A question on how it looks, if the user has allowed the cloud
        #[schemars(extend("told" = true))]
        ask: Option<String>,
        /// Also show the model this earlier screenshot, to ask what has changed
        #[schemars(extend("unlisted" = true))]
        earlier: Option<InputFile>,
        /// Give a table's rows, also those out of view
        #[schemars(extend("told" = true))]
        table: Option<bool>,
    }

    /// Wait for an element.
    struct Wait {
        /// The element
        selector: Selector,
        /// What it is to be; present by default
        state: Option<Until>,
    }

    /// Do nothing for a time. Waiting for an element is surer.
    struct Delay {
        /// How long
        duration: Duration,
    }

    /// Click once the element is unique and ready, and return what changed.
    struct Click {
        /// Visible text (Save), a ref (@u3), role:button name:Save, or name:Delete rightof:(Pear)
        #[schemars(extend("told" = true))]
        selector: Option<Selector>,
        /// A screen point, in place of selector
        #[schemars(extend("told" = true))]
        x: Option<i32>,
        /// That point's y
        y: Option<i32>,
        /// The button; left by default
        button: Option<Button>,
        /// How many clicks
        #[schemars(range(min = 1, max = 3))]
        count: Option<u8>,
        /// Keys to hold: ctrl,shift
        #[schemars(extend("told" = true))]
        with: Option<HeldKeys>,
        /// DX,DY from the element's middle
        #[schemars(extend("told" = true))]
        offset: Option<Offset>,
    }

    /// Run an element's own action, also in a closed menu.
    struct Invoke {
        /// The element
        selector: Selector,
    }

    /// Move the pointer there.
    struct Hover {
        /// The element
        selector: Option<Selector>,
        /// A screen point, in place of selector
        x: Option<i32>,
        /// That point's y
        y: Option<i32>,
        /// DX,DY from the element's middle
        offset: Option<Offset>,
    }

    /// Type over a field's text. Selector role:window types at the focus.
    struct Type {
        /// The field; `role:window` types wherever the focus is
        selector: Selector,
        /// The text; a line break is Enter
        text: Typed,
        /// Keep what the field holds
        append: Option<bool>,
    }

    /// Paste at a field's caret, and put the clipboard back.
    struct Paste {
        /// The field; `role:window` pastes wherever the focus is
        selector: Selector,
        /// The text
        text: Typed,
    }

    /// Get or set the clipboard's text.
    struct Clipboard {
        /// What to do
        action: ClipboardAction,
        /// The text to set
        text: Option<Typed>,
    }

    /// Set a field, cell, slider, drop-down or check box (true, false), and read it back.
    struct Set {
        /// The control
        selector: Selector,
        /// Text, a number, an option, or true or false
        value: Typed,
    }

    /// Press keys, such as ctrl+s or Tab Enter.
    struct Press {
        /// Such as ctrl+s, Enter or F5; several are pressed in order
        key: Keys,
        /// Focus this first
        #[schemars(extend("told" = true))]
        selector: Option<Selector>,
    }

    /// Turn the wheel by amount notches (3).
    struct Scroll {
        /// Which way the view moves
        direction: Direction,
        /// The element; the middle of the window by default
        selector: Option<Selector>,
        /// A screen point, in place of selector
        x: Option<i32>,
        /// That point's y
        y: Option<i32>,
        /// The wheel's notches, 3 by default; with until, the most in one step
        #[schemars(range(min = 1, max = 1000))]
        amount: Option<u32>,
        /// Go on until this selector is in view
        #[schemars(extend("told" = true))]
        until: Option<Selector>,
        /// Keys to hold: ctrl,shift
        with: Option<HeldKeys>,
        /// DX,DY from the element's middle
        #[schemars(extend("unlisted" = true))]
        offset: Option<Offset>,
    }

    /// Drag from selector or x,y to the selector `to` or to_x,to_y, or by offset.
    struct Drag {
        /// The element at the start
        selector: Option<Selector>,
        /// A screen point, in place of selector
        x: Option<i32>,
        /// That point's y
        y: Option<i32>,
        /// The element at the end
        to: Option<Selector>,
        /// A screen point, in place of to
        to_x: Option<i32>,
        /// That point's y
        to_y: Option<i32>,
        /// X,Y points to pass on the way
        #[schemars(extend("told" = true))]
        through: Option<Vec<Pair>>,
        /// Keys to hold: ctrl,shift
        with: Option<HeldKeys>,
        /// DX,DY from the end's middle or, with no end, from the start
        offset: Option<Offset>,
        /// DX,DY from the start's middle
        #[schemars(extend("unlisted" = true))]
        from_offset: Option<Offset>,
    }

    /// Click a menu's item by its path: File > Export.
    struct Menu {
        /// The menus and the item, with > between them
        path: MenuPath,
    }

    /// Focus, move (to X,Y), resize (to WxH) or close a window.
    struct Window {
        /// What to do
        action: WindowVerb,
        /// X,Y for move, or WxH for resize, with the title bar
        to: Option<Pair>,
    }

    /// Give files to a file field, or to the chooser that a control opens.
    struct Upload {
        /// The field, or the control that opens the chooser
        selector: Selector,
        /// The files
        files: Vec<InputFile>,
    }

    /// Take a browser's tab to a URL, or back, forward or reload.
    struct Navigate {
        /// An address, or back, forward or reload
        url: Destination,
    }

    /// Start an app or open an address, and wait for its window.
    struct Open {
        /// A program, a file or an address
        app_name: Name,
        /// The program's arguments
        arguments: Option<Vec<ProgramArgument>>,
        /// Open a debugging port (0: any), to read an Electron app's DOM; any local program can use it
        #[schemars(range(min = 0, max = 65535), extend("unlisted" = true))]
        cdp: Option<u16>,
    }

    /// Run JavaScript in the window's page, if the user has allowed that.
    struct Script {
        /// The code
        script: Code,
        /// JSON, seen as `args`
        #[schemars(extend("told" = true))]
        args: Option<Json>,
    }

    /// Select a cell (cell:B3), an item, or some words of a document.
    struct Select {
        /// Such as cell:B3, or the words
        selector: Selector,
    }

    /// Box an element on the user's screen, for 2s by default.
    struct Highlight {
        /// The element
        selector: Selector,
        /// What labels say: none, or any of ref,role,name
        label: Option<Labels>,
        /// How long the box stays
        duration: Option<Duration>,
    }

    /// Box every element on the user's screen until hidden, and outline them.
    struct ShowOverlay {
        /// none, or any of ref,role,name
        #[schemars(extend("told" = true))]
        label: Option<Labels>,
        /// How long the boxes stay
        duration: Option<Duration>,
    }

    /// Take the boxes off the screen.
    struct HideOverlay {}
}
