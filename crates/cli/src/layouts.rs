//! Where each operation's arguments stand on the command line, and the short flags that it has there.

/// A flag that stands for one value of an argument or, with no argument, for another operation.
pub(crate) struct Switch {
    pub(crate) flag: &'static str,
    pub(crate) help: &'static str,
    pub(crate) sets: (Option<&'static str>, &'static str),
    pub(crate) conflicts: &'static [&'static str],
}

pub(crate) struct Layout {
    pub(crate) command: &'static str,
    /// Its help, where the operation's own speaks of what only a model sees.
    pub(crate) about: Option<&'static str>,
    /// The arguments that are given in order, with no flag.
    pub(crate) positionals: &'static [&'static str],
    /// Those that are needed here, though not elsewhere.
    pub(crate) required: &'static [&'static str],
    /// Each flag that takes `X,Y`, with the two arguments that it gives.
    pub(crate) points: &'static [(&'static str, &'static str, &'static str)],
    /// Each argument whose flag has another name, with that.
    pub(crate) renamed: &'static [(&'static str, &'static str)],
    pub(crate) switches: &'static [Switch],
}

const fn plain(command: &'static str, positionals: &'static [&'static str]) -> Layout {
    Layout {
        command,
        about: None,
        positionals,
        required: &[],
        points: &[],
        renamed: &[],
        switches: &[],
    }
}

const AT: &[(&str, &str, &str)] = &[("at", "x", "y")];

#[rustfmt::skip]
pub(crate) const LAYOUTS: &[Layout] = &[
    plain("windows", &[]),
    plain("classify", &[]),
    Layout { about: Some("List what a window shows, each element with a ref"), ..plain("snapshot", &["selector"]) },
    Layout { about: Some("Save a picture of a window, one element or the whole screen"), required: &["path"], renamed: &[("selector", "of")], ..plain("screenshot", &["path"]) },
    Layout {
        switches: &[Switch { flag: "all", help: "List every match, and do not fail on none or several", sets: (None, "find_all"), conflicts: &[] }],
        ..plain("find", &["selector"])
    },
    plain("read", &["selector"]),
    Layout {
        switches: &[
            Switch { flag: "enabled", help: "Wait until it is enabled too", sets: (Some("state"), "enabled"), conflicts: &["state"] },
            Switch { flag: "gone", help: "Wait until it is not there", sets: (Some("state"), "gone"), conflicts: &["state", "enabled"] },
        ],
        ..plain("wait", &["selector"])
    },
    Layout {
        about: Some("Wait until an element is ready, then click it"),
        points: AT,
        switches: &[
            Switch { flag: "right", help: "Use the right button", sets: (Some("button"), "right"), conflicts: &["button"] },
            Switch { flag: "middle", help: "Use the middle button", sets: (Some("button"), "middle"), conflicts: &["button", "right"] },
            Switch { flag: "double", help: "Click twice", sets: (Some("count"), "2"), conflicts: &["count"] },
        ],
        ..plain("click", &["selector"])
    },
    plain("invoke", &["selector"]),
    Layout { about: Some("Move the pointer onto an element"), points: AT, ..plain("hover", &["selector"]) },
    plain("type", &["selector", "text"]),
    plain("paste", &["selector", "text"]),
    plain("clipboard", &["action", "text"]),
    plain("set", &["selector", "value"]),
    plain("select", &["selector"]),
    Layout { renamed: &[("selector", "in")], ..plain("press", &["key"]) },
    Layout { about: Some("Turn the wheel over an element, or over the middle of the window"), points: AT, ..plain("scroll", &["direction", "selector"]) },
    Layout {
        about: Some("Drag from one element or point to another, or by an offset"),
        points: &[("from", "x", "y"), ("to", "to_x", "to_y")],
        ..plain("drag", &["selector"])
    },
    plain("menu", &["path"]),
    Layout { about: Some("Focus, move, resize, minimise, maximise, restore or close a window"), ..plain("window", &["action", "to"]) },
    plain("upload", &["selector", "files"]),
    plain("navigate", &["url"]),
    Layout { about: Some("Start an app, or open a file or address; put -- before its own flags"), ..plain("open", &["app_name", "arguments"]) },
    Layout { about: Some("Run JavaScript, or standard input with -, in a page, and print its last expression"), ..plain("script", &["script"]) },
    plain("highlight", &["selector"]),
    Layout {
        about: Some("Box every element of a window on the screen, until hidden or interrupted"),
        switches: &[Switch { flag: "hide", help: "Take the boxes off, whichever Waypost process shows them", sets: (None, "hide"), conflicts: &["label", "duration"] }],
        ..plain("overlay", &[])
    },
];
