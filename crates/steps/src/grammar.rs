//! The types of text that an argument can be. Each names its [`Grammar`] in its schema, so checks,
//! variables and permissions go by an argument's type and never by its name.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use waypost_router::{Point, Result, internal};

use crate::invalid;

/// The key of a field's schema that names its grammar.
pub(crate) const KEY: &str = "grammar";

macro_rules! grammars {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// What a text argument holds.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Grammar { $($(#[$doc])* $name,)* }

        $(
            #[derive(Clone, Debug, Deserialize)]
            pub(crate) struct $name(pub(crate) String);

            impl std::ops::Deref for $name {
                type Target = str;

                fn deref(&self) -> &str {
                    &self.0
                }
            }

            impl JsonSchema for $name {
                fn schema_name() -> Cow<'static, str> {
                    stringify!($name).into()
                }

                fn json_schema(_: &mut SchemaGenerator) -> Schema {
                    json_schema!({ "type": "string", KEY: Grammar::$name })
                }
            }
        )*
    };
}

grammars! {
    /// A selector.
    Selector,
    /// Keys to press.
    Keys,
    /// Keys to hold.
    HeldKeys,
    /// Text that goes into an app, and may be a password.
    Typed,
    /// A length of time.
    Duration,
    /// An engine, or `auto`.
    Via,
    /// What the overlay's labels say.
    Labels,
    /// JSON.
    Json,
    /// JavaScript.
    Code,
    /// The name of a window or an app.
    Name,
    /// Two whole numbers: `X,Y` or `WxH`.
    Pair,
    /// A place on an element: `DX,DY` from its middle, or `X%,Y%`.
    Offset,
    /// A menu's path.
    MenuPath,
    /// An address, `back`, `forward` or `reload`.
    Destination,
    /// The path of a file that is read.
    InputFile,
    /// The path of a file that is written.
    OutputFile,
    /// An argument for a program that is started.
    ProgramArgument,
}

fn pair<T: std::str::FromStr>(text: &str) -> Option<(T, T)> {
    let (first, second) = text.split_once([',', 'x', 'X', '×'])?;
    Some((first.trim().parse().ok()?, second.trim().parse().ok()?))
}

/// Reads `X,Y`.
pub fn parse_point(text: &str) -> Result<Point> {
    let (x, y) = pair(text).ok_or_else(|| invalid("write two whole numbers, such as 640,480"))?;
    Ok(Point::new(x, y))
}

pub(crate) fn parse_offset(text: &str) -> Result<waypost_router::Offset> {
    let offset = match text.matches('%').count() {
        0 => pair(text).map(|(dx, dy)| waypost_router::Offset::FromMiddle(dx, dy)),
        2 => pair(&text.replace('%', ""))
            .filter(|&(x, y)| x <= 100 && y <= 100)
            .map(|(x, y)| waypost_router::Offset::Percent(x, y)),
        _ => None,
    };
    offset.ok_or_else(|| {
        invalid("write DX,DY from the middle, such as 40,-5, or percentages, such as 10%,50%")
    })
}

impl Grammar {
    /// The grammar of a field with this schema, or of each item if it is a list.
    pub fn of(field: &Value) -> Option<Self> {
        Self::deserialize(field.get(KEY).or(field["items"].get(KEY))?).ok()
    }

    /// Whether it has parts with commas between them, which may be given as a list.
    pub(crate) fn is_list(self) -> bool {
        matches!(self, Self::HeldKeys | Self::Pair | Self::Offset)
    }

    /// Fails if `text` can be known to be wrong without a look at the screen or the disk.
    pub(crate) fn check(self, text: &str) -> Result<()> {
        match self {
            Self::Selector => Ok(waypost_core::Selector::parse(text).map(drop)?),
            Self::Keys => Ok(waypost_core::parse_keys(text).map(drop)?),
            Self::HeldKeys => waypost_router::parse_modifiers(text).map(drop),
            Self::Typed => internal::typable(text).map(drop),
            Self::Duration => waypost_router::parse_duration(text).map(drop),
            Self::Via => waypost_router::parse_via(text).map(drop),
            Self::Labels => waypost_router::parse_labels(text).map(drop),
            Self::Json => serde_json::from_str::<Value>(text)
                .map(drop)
                .map_err(|error| invalid(format!("it is not JSON: {error}"))),
            Self::Pair => parse_point(text).map(drop),
            Self::Offset => parse_offset(text).map(drop),
            Self::MenuPath => internal::menu_path(text).map(drop),
            Self::Destination => internal::Destination::parse(text).map(drop),
            Self::Name | Self::InputFile | Self::OutputFile if text.trim().is_empty() => {
                Err(invalid("it is empty"))
            }
            Self::Name
            | Self::InputFile
            | Self::OutputFile
            | Self::Code
            | Self::ProgramArgument => Ok(()),
        }
    }
}
