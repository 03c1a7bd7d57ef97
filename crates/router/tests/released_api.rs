//! The Rust API of release 0.1.0 (commit 4ae8dd0), which programs outside this repository use.
//!
//! Removing or changing any of it stops this file from compiling; additions do not. Never edit it
//! to make a change pass. The tests also pin the names that fields and variants have in JSON.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use waypost_router::{
    Aim, Attempt, Button, Change, ChangeKind, Check, Classification, Click, ConsoleLine, Diagnosis,
    Direction, Effect, ElementInfo, Engine, ErrorCode, Extension, Failure, Label, Match, ModelInfo,
    ModelList, Monitor, Open, Outcome, Overlay, Point, Pulling, Rect, Region, Reply, Result, Role,
    Screenshot, ScriptReply, Settings, Snapshot, SnapshotOptions, Surface, Target, Until, Waypost,
    Window, WindowKind, WindowList, literal, parse_duration, parse_labels, parse_via, to_json,
};

/// Each type has the traits before it, and those that all of the API's types share.
macro_rules! implements {
    ($([$($bounds:tt)+] for $($type:ty),+;)+) => {$(
        const _: () = {
            const fn check<T: Clone + Debug + Send + Sync + Unpin + 'static + $($bounds)+>() {}
            $(check::<$type>();)+
        };
    )+};
}

implements! {
    [Serialize + JsonSchema] for Attempt, Button, Change, ChangeKind, Check, Classification,
        ConsoleLine, Diagnosis, Effect, ElementInfo, Engine, ErrorCode, Extension, Match, ModelInfo,
        ModelList, Monitor, Outcome, Point, Rect, Region, Reply, Role, Screenshot, ScriptReply,
        Snapshot, Surface, Window, WindowKind, WindowList;
    [DeserializeOwned + JsonSchema] for Button, Check, Direction, Engine, ErrorCode, Monitor, Point,
        Rect, Role, Surface, Until, Window, WindowKind;
    [Copy + Eq + Hash] for ChangeKind, Effect, Engine, ErrorCode, Match, Outcome, Point, Rect, Role,
        Surface;
    [Copy + Eq] for Button, Direction, Label, Until, WindowKind;
    [Copy] for Pulling<'static>;
    [PartialEq] for Aim, Attempt, Change, Check, Click, ConsoleLine, ElementInfo, Monitor, Open,
        Overlay, Region, SnapshotOptions, Target, Window;
    [Default] for Button, Engine, Monitor, Overlay, Point, Rect, Reply, Role, Settings,
        SnapshotOptions, Target, Until, Window, WindowKind;
    [Display] for Effect, ElementInfo, Engine, ErrorCode, Match, Outcome, Point, Rect, Role,
        Snapshot, Surface;
    [std::error::Error + From<<Engine as FromStr>::Err>] for Failure;
    [std::error::Error + Eq] for <Engine as FromStr>::Err;
    [for<'a> From<&'a str> + From<String> + From<Point>] for Aim, Click;
    [From<Aim>] for Click;
    [for<'a> From<&'a str>] for Open;
    [Sized] for Waypost;
}

/// Each struct has these public fields, with exactly these types.
macro_rules! fields {
    ($($struct:ty { $($field:ident: $type:ty),+ })+) => {$($(
        const _: fn(&mut $struct) -> *mut $type = |it| &raw mut it.$field;
    )+)+};
}

fields! {
    Attempt { engine: Engine, outcome: Outcome, reason: Option<String>, ms: u64, tokens: Option<u64> }
    Change {
        kind: ChangeKind, reference: Option<String>, role: Role, name: String, value: Option<String>,
        states: Vec<String>, was: Option<String>
    }
    Check { name: String, ok: bool, detail: String }
    Classification {
        surface: Surface, window: Window, regions: Vec<Region>, loading: bool, truncated: bool,
        remedy: Option<String>, notes: Vec<String>, route: Vec<Attempt>
    }
    ConsoleLine { level: String, text: String }
    Diagnosis { ready: bool, checks: Vec<Check> }
    ElementInfo {
        reference: String, role: Role, name: String, value: Option<String>, icon: Option<String>,
        source: Engine, confidence: f64, bounds: Rect, point: Point, states: Vec<String>,
        parent: Option<String>
    }
    Extension { path: PathBuf, id: String, port: u16 }
    Failure {
        code: ErrorCode, message: String, candidates: Vec<ElementInfo>, surface: Option<Surface>,
        route: Vec<Attempt>
    }
    <Engine as FromStr>::Err { code: ErrorCode, message: String }
    ModelInfo {
        name: String, about: String, licence: String, notice: Option<String>, source: String,
        installed: bool, from_source: bool, sha256: Option<String>, problem: Option<String>
    }
    ModelList { folder: String, models: Vec<ModelInfo> }
    Monitor { name: String, bounds: Rect, primary: bool }
    Point { x: i32, y: i32 }
    Rect { x: i32, y: i32, width: i32, height: i32 }
    Region { surface: Surface, bounds: Rect, evidence: String, window: u64 }
    Reply {
        surface: Option<Surface>, effect: Option<Effect>, matched: Option<Match>,
        element: Option<ElementInfo>, elements: Vec<ElementInfo>, text: Option<String>,
        changes: Option<Vec<Change>>, window: Option<Window>, remedy: Option<String>,
        notes: Vec<String>, route: Vec<Attempt>
    }
    Screenshot { png: Vec<u8>, bounds: Rect, scale: f64 }
    ScriptReply { result: Value, console: Vec<ConsoleLine>, route: Vec<Attempt> }
    Settings {
        timeout: Duration, via: Option<Engine>, ocr: String, cloud: bool, bridge_port: Option<u16>,
        cdp: Option<u16>
    }
    Snapshot { classification: Classification, elements: Vec<ElementInfo> }
    Window {
        id: u64, title: String, app: String, process: String, pid: Option<u32>, kind: WindowKind,
        bounds: Rect, frame: Rect, owner: Option<u64>, active: bool, modal: bool, hidden: bool,
        elevated: bool
    }
    WindowList { windows: Vec<Window>, monitors: Vec<Monitor>, notes: Vec<String> }
}

/// Each function can be called with these argument types, and gives exactly this type.
macro_rules! functions {
    ($($function:path [$($argument:ident: $type:ty),*] -> $result:ty;)+) => {$(
        const _: fn($($type),*) -> $result = |$($argument),*| $function($($argument),*);
    )+};
}

type CoreResult<T> = Result<T, <Engine as FromStr>::Err>;

// An argument that is generic is given as two different types.
functions! {
    literal[text: &str] -> String;
    parse_duration[text: &str] -> Result<Duration>;
    parse_labels[text: &str] -> Result<Vec<Label>>;
    parse_via[text: &str] -> Result<Option<Engine>>;
    to_json[result: &Result<Reply>] -> Value;
    to_json::<()>[result: &std::result::Result<(), Failure>] -> Value;

    Aim::Point[point: Point] -> Aim;
    Aim::Selector[selector: String] -> Aim;
    Check::of[name: &str, found: CoreResult<String>] -> Check;
    Click::new[aim: &str] -> Click;
    Click::new[aim: Point] -> Click;
    Click::button[it: Click, button: Button] -> Click;
    Click::count[it: Click, count: u8] -> Click;
    Engine::as_str[it: Engine] -> &'static str;
    Engine::reads_pixels[it: Engine] -> bool;
    ErrorCode::as_str[it: ErrorCode] -> &'static str;
    Failure::new[code: ErrorCode, message: &str] -> Failure;
    Failure::new[code: ErrorCode, message: String] -> Failure;
    Open::new[program: &str] -> Open;
    Open::new[program: String] -> Open;
    Open::args[it: Open, arguments: [&str; 2]] -> Open;
    Open::args[it: Open, arguments: Vec<String>] -> Open;
    Open::cdp[it: Open, port: u16] -> Open;
    Overlay::new[] -> Overlay;
    Overlay::labels[it: Overlay, labels: [Label; 1]] -> Overlay;
    Overlay::labels[it: Overlay, labels: Vec<Label>] -> Overlay;
    Overlay::duration[it: Overlay, duration: Duration] -> Overlay;
    Rect::from_edges[left: i32, top: i32, right: i32, bottom: i32] -> Rect;
    Rect::right[it: Rect] -> i32;
    Rect::bottom[it: Rect] -> i32;
    Rect::is_empty[it: Rect] -> bool;
    Rect::area[it: Rect] -> i64;
    Rect::center[it: Rect] -> Point;
    Rect::contains[it: Rect, point: Point] -> bool;
    Rect::intersection[it: Rect, other: Rect] -> Option<Rect>;
    Rect::union[it: Rect, other: Rect] -> Rect;
    Rect::share_inside[it: Rect, other: Rect] -> f64;
    Rect::iou[it: Rect, other: Rect] -> f64;
    Rect::offset[it: Rect, dx: i32, dy: i32] -> Rect;
    Rect::grow[it: Rect, margin: i32] -> Rect;
    Rect::without[it: Rect, hole: Rect] -> Vec<Rect>;
    Role::parse[spelling: &str] -> Option<Role>;
    Role::as_str[it: Role] -> &'static str;
    Role::is_control[it: Role] -> bool;
    Role::takes_value[it: Role] -> bool;
    Role::is_generic[it: Role] -> bool;
    Screenshot::save[it: &Screenshot, path: &str] -> Result<()>;
    Screenshot::save[it: &Screenshot, path: PathBuf] -> Result<()>;
    Settings::load[] -> Result<Settings>;
    SnapshotOptions::new[] -> SnapshotOptions;
    SnapshotOptions::annotate[it: SnapshotOptions, path: &str] -> SnapshotOptions;
    SnapshotOptions::annotate[it: SnapshotOptions, path: PathBuf] -> SnapshotOptions;
    SnapshotOptions::save[it: SnapshotOptions, path: &str] -> SnapshotOptions;
    SnapshotOptions::save[it: SnapshotOptions, path: PathBuf] -> SnapshotOptions;
    SnapshotOptions::include[it: SnapshotOptions, engine: Engine] -> SnapshotOptions;
    Target::new[] -> Target;
    Target::window[it: Target, title: &str] -> Target;
    Target::window[it: Target, title: String] -> Target;
    Target::app[it: Target, name: &str] -> Target;
    Target::app[it: Target, name: String] -> Target;
    Target::pid[it: Target, pid: u32] -> Target;
    Target::id[it: Target, id: u64] -> Target;
    Target::image[it: Target, path: &str] -> Target;
    Target::image[it: Target, path: PathBuf] -> Target;
    Target::recording[it: Target, path: &str] -> Target;
    Target::recording[it: Target, path: PathBuf] -> Target;
    Waypost::new[] -> Result<Waypost>;
    Waypost::with_settings[settings: Settings] -> Waypost;
    Waypost::on[it: &Waypost, target: Target] -> Waypost;
    Waypost::via[it: &Waypost, engine: Engine] -> Waypost;
    Waypost::via[it: &Waypost, engine: Option<Engine>] -> Waypost;
    Waypost::timeout[it: &Waypost, timeout: Duration] -> Waypost;
    Waypost::time_limit[it: &Waypost] -> Duration;
    Waypost::changes[it: &Waypost, wanted: bool] -> Waypost;
    Waypost::on_input[it: &Waypost, on_input: fn() -> Result<()>] -> Waypost;
    Waypost::on_input[it: &Waypost, on_input: Box<dyn Fn() -> Result<()> + Send + Sync>] -> Waypost;
    Waypost::install_extension[it: &Waypost, folder: &str] -> Result<Extension>;
    Waypost::install_extension[it: &Waypost, folder: PathBuf] -> Result<Extension>;
    Window::runs[it: &Window, name: &str] -> bool;
}

const _: (Point, Rect) = (Point::new(0_i32, 0_i32), Rect::new(0_i32, 0_i32, 0_i32, 0_i32));

const _: fn(Pulling<'_>) = |step| match step {
    Pulling::Starting(model) => {
        let _: &ModelInfo = model;
    }
    Pulling::Receiving { file, done, total, .. } => {
        let _: (&str, u64, Option<u64>) = (file, done, total);
    }
    _ => {}
};

/// Each method of `Waypost` takes these arguments, and gives a `Send` future of this result.
macro_rules! async_methods {
    ($($method:ident($($argument:ident: $type:ty),*) -> $result:ty;)+) => {$(
        const _: fn(&Waypost, $($type),*) = |waypost, $($argument),*| {
            fn check(_: impl Future<Output = Result<$result>> + Send) {}
            check(waypost.$method($($argument),*));
        };
    )+};
}

async_methods! {
    add_model(name: &str, file: &Path, sha256: Option<&str>) -> ModelList;
    append_text(selector: &str, text: &str) -> Reply;
    ask(selector: &str, question: &str, earlier: Option<&Path>) -> Reply;
    classify() -> Classification;
    click(click: &str) -> Reply;
    click(click: Click) -> Reply;
    doctor() -> Diagnosis;
    drag(from: &str, to: Point) -> Reply;
    drag(from: Aim, to: String) -> Reply;
    find(selector: &str) -> Reply;
    find_all(selector: &str) -> Reply;
    hide_overlay() -> Reply;
    highlight(selector: &str, style: Overlay) -> Reply;
    hover(aim: &str) -> Reply;
    hover(aim: Aim) -> Reply;
    invoke(selector: &str) -> Reply;
    models() -> ModelList;
    open(open: &str) -> Reply;
    open(open: Open) -> Reply;
    press(keys: &str) -> Reply;
    press_in(selector: &str, keys: &str) -> Reply;
    pull_model(name: &str, watch: fn(Pulling<'_>)) -> ModelList;
    pull_model(name: &str, watch: &(dyn Fn(Pulling<'_>) + Sync)) -> ModelList;
    read(selector: &str) -> Reply;
    run_bridge(idle: Option<Duration>) -> ();
    screenshot() -> Screenshot;
    script(code: &str, args: &Value) -> ScriptReply;
    scroll(aim: &str, direction: Direction, notches: u32) -> Reply;
    scroll(aim: Aim, direction: Direction, notches: u32) -> Reply;
    select(selector: &str) -> Reply;
    set(selector: &str, value: &str) -> Reply;
    show_overlay(style: Overlay) -> Snapshot;
    snapshot(options: SnapshotOptions) -> Snapshot;
    type_text(selector: &str, text: &str) -> Reply;
    wait(selector: &str, until: Until) -> Reply;
    windows() -> WindowList;
}

/// `NoneSeen` as `none_seen`.
fn snake_case(name: &str) -> String {
    let letter = |c: char| format!("{}{c}", if c.is_uppercase() { "_" } else { "" });
    name.chars().map(letter).collect::<String>().trim_start_matches('_').to_lowercase()
}

#[test]
fn variants_keep_their_names_in_json() {
    macro_rules! written {
        ($($enum:ident as $spell:path { $($variant:ident)+ })+) => {$($(
            assert_eq!(json!($enum::$variant), $spell(stringify!($variant)));
        )+)+};
    }
    written! {
        Button as snake_case { Left Middle Right }
        ChangeKind as snake_case { Added Removed Changed }
        Effect as snake_case { Confirmed Changed NoneSeen }
        Engine as snake_case { Tree Dom Ocr Omniparser Gemini }
        ErrorCode as snake_case {
            NotFound Ambiguous Disabled Covered StaleRef PermissionDenied Unresponsive Timeout
            EngineUnavailable EngineFailed ScriptError InvalidSelector InvalidInput Unsupported
        }
        Match as snake_case { Whole Partial }
        Outcome as snake_case { Matched NoMatch Read Skipped Failed }
        Role as str::to_lowercase {
            Application Window Dialog Group ScrollArea Document Canvas Button Checkbox Radio Textbox
            Combobox SpinButton Slider Link Text Heading Image List ListItem Tree TreeItem Table Row
            Cell Header TabList Tab MenuBar Menu MenuItem Toolbar StatusBar ScrollBar ProgressBar
            Separator Tooltip Terminal Unknown
        }
        Surface as snake_case { HealthyTree GroupSoup OpaqueCanvas PermissionDenied Unresponsive }
        WindowKind as snake_case { Normal Dialog Menu Tooltip Popup Shell }
    }
}

#[test]
fn arguments_are_read_by_their_names() {
    fn read<T: DeserializeOwned>(names: &[&str]) -> Vec<T> {
        serde_json::from_value(json!(names)).unwrap_or_default()
    }
    let directions = [Direction::Up, Direction::Down, Direction::Left, Direction::Right];
    assert_eq!(read::<Direction>(&["up", "down", "left", "right"]), directions);
    let states = [Until::Present, Until::Enabled, Until::Gone];
    assert_eq!(read::<Until>(&["present", "enabled", "gone"]), states);
    assert_eq!(parse_labels("ref,role,name").unwrap(), [Label::Ref, Label::Role, Label::Name]);
}

#[test]
fn replies_keep_their_fields_in_json() {
    macro_rules! written {
        ($($struct:ident { $($field:ident)+ })+) => {$(
            let schema = json!(schemars::schema_for!($struct));
            for field in [$(stringify!($field)),+] {
                let name = stringify!($struct);
                assert!(schema["properties"].get(field).is_some(), "{name} lacks {field}");
            }
        )+};
    }
    written! {
        Attempt { engine outcome reason ms tokens }
        Change { kind ref role name value states was }
        Check { name ok detail }
        Classification { surface window regions loading truncated remedy notes route }
        ConsoleLine { level text }
        Diagnosis { ready checks }
        ElementInfo { ref role name value icon source confidence bounds point states parent }
        Extension { path id port }
        ModelInfo { name about licence notice source installed from_source sha256 problem }
        ModelList { folder models }
        Monitor { name bounds primary }
        Point { x y }
        Rect { x y width height }
        Region { surface bounds evidence window }
        Reply { surface effect match element elements text changes window remedy notes route }
        Screenshot { bounds scale }
        ScriptReply { result console route }
        Snapshot { surface window regions loading truncated remedy notes route elements }
        Window { id title app process pid kind bounds frame owner active modal hidden }
        WindowList { windows monitors notes }
    }
}
