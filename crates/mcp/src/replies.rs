//! Which forms of a reply a client gets.

use rmcp::model::CallToolResult;

/// How the names of the clients begin that show their model only the structured content, if there is any.
const HIDING_TEXT: [&str; 5] =
    ["claude-code", "codex", "visual studio code", "visual-studio-code", "code - oss"];

/// The forms of a reply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Replies {
    /// A few lines for a model.
    Text,
    /// The JSON, for a program.
    Structured,
    /// Both of them.
    #[default]
    Both,
}

impl Replies {
    /// What suits the client of this name.
    pub(crate) fn for_client(name: &str) -> Self {
        let name = name.to_lowercase();
        if HIDING_TEXT.iter().any(|known| name.starts_with(known)) {
            Self::Text
        } else {
            Self::Both
        }
    }

    /// Takes the other form out of `result`. A screenshot has only the one.
    pub(crate) fn apply(self, result: &mut CallToolResult) {
        match self {
            Self::Text => result.structured_content = None,
            Self::Structured if result.structured_content.is_some() => result.content.clear(),
            _ => {}
        }
    }
}
