//! Reduces an instruction in plain words to a selector. What is not clearly a label, an icon or a
//! colour goes to `describe:`, since a guess could click the wrong thing.

use std::sync::LazyLock;

use regex::Regex;
use waypost_router::literal;

/// How people name a kind of control, and its role if it has a certain one. Longer names come first.
const KINDS: &[(&str, &str)] = &[
    ("radio button", "radio"),
    ("check box", "checkbox"),
    ("checkbox", "checkbox"),
    ("text field", "textbox"),
    ("text box", "textbox"),
    ("textbox", "textbox"),
    ("field", "textbox"),
    ("button", "button"),
    ("link", "link"),
    ("tab", "tab"),
    ("menu item", ""),
    ("menu", ""),
    ("option", ""),
    ("item", ""),
    ("label", ""),
    ("text", ""),
    ("word", ""),
    ("icon", ""),
];
const COLOURS: &str = "red orange yellow green blue purple pink brown grey gray black white";
/// Words that make a phrase a description rather than a label.
const DESCRIBING: &str = "a above an at below beside bottom by first for in it its last left my near next of on \
    right second that the these third this to top under which with your";
const MOST_WORDS: usize = 4;

static SHAPE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let kinds = KINDS.iter().map(|kind| kind.0).collect::<Vec<_>>().join("|");
    let verb = "(?:please )?(?:click|tap|press|select|choose|hit)(?: on)?";
    let named = "(?:labell?ed|named|called|titled|that says)";
    Regex::new(&format!(
        "(?i)^(?<verb>{verb} )?(?:the )?(?:(?<before>{kinds})(?: {named})? (?<quoted>[\"'“‘`].+?)\
         |(?<label>.+?)(?: (?<after>{kinds}))?)[.!]?$"
    ))
    .ok()
});

/// What is between the quotes, if `text` is one quotation.
fn unquoted(text: &str) -> Option<&str> {
    [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’'), ('`', '`')].iter().find_map(
        |&(open, close)| {
            let inside = text.strip_prefix(open)?.strip_suffix(close)?;
            let closes_early =
                inside.contains(&format!("{close} ")) && inside.contains(&format!(" {open}"));
            (!closes_early && !inside.trim().is_empty()).then_some(inside)
        },
    )
}

fn reduce(words: &str) -> Option<String> {
    let parts = SHAPE.as_ref()?.captures(words)?;
    let label = parts.name("quoted").or(parts.name("label"))?.as_str();
    let kind =
        parts.name("before").or(parts.name("after")).map(|kind| kind.as_str().to_lowercase());
    let role =
        KINDS.iter().find(|known| Some(known.0) == kind.as_deref()).map_or("", |known| known.1);
    let with_role =
        |term: String| if role.is_empty() { term } else { format!("role:{role} {term}") };
    if let Some(label) = unquoted(label) {
        return Some(with_role(format!("name:{}", literal(label))));
    }
    let lower = label.to_lowercase();
    let is_among = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let count = label.split(' ').count();
    // "Next" is a label, and "Sign in" too; in "the next button" and "red Save" the word describes.
    let describes = |(place, word): (usize, &str)| {
        let ends_a_label = place == 1 && count == 2 && label.starts_with(char::is_uppercase);
        (is_among(DESCRIBING, word) || is_among(COLOURS, word)) && !ends_a_label
    };
    if kind.as_deref() == Some("icon") {
        let known = !waypost_vision::icons::standing_for(label).is_empty();
        known.then(|| format!("icon:{}", literal(&lower)))
    } else if !role.is_empty() && is_among(COLOURS, label) {
        Some(with_role(format!("color:{label}")))
    } else {
        let addressed = parts.name("verb").is_some() || kind.is_some() || count == 1;
        let plain = !label.contains(['"', '“', '‘', '`'])
            && !label.contains(" '")
            && !label.starts_with('\'');
        (addressed && plain && count <= MOST_WORDS && !label.split(' ').enumerate().any(describes))
            .then(|| with_role(format!("name:{}", literal(label))))
    }
}

/// The selector that `instruction` asks for.
pub(crate) fn selector(instruction: &str) -> String {
    let words = instruction.split_whitespace().collect::<Vec<_>>().join(" ");
    reduce(&words).unwrap_or_else(|| format!("describe:{}", literal(&words)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use waypost_core::Selector;

    use super::*;

    #[test]
    fn labels_icons_and_colours_are_reduced() {
        for (instruction, expected) in [
            ("Click the 'Save' button", r#"role:button name:"Save""#),
            ("Click on the \"ok\" button.", r#"role:button name:"ok""#),
            ("Click on the link \"in.\".", r#"role:link name:"in.""#),
            ("press the button labelled “Don't Save”", r#"role:button name:"Don't Save""#),
            ("Click 'Don't Save'", r#"name:"Don't Save""#),
            ("TAP  Sign in", r#"name:"Sign in""#),
            ("click the Next button", r#"role:button name:"Next""#),
            ("Select the Email text field", r#"role:textbox name:"Email""#),
            ("close", r#"name:"close""#),
            ("Click \"New tab\"", r#"name:"New tab""#),
            ("click the Settings icon", r#"icon:"settings""#),
            ("click the red button", "role:button color:red"),
        ] {
            assert_eq!(selector(instruction), expected);
        }
    }

    #[test]
    fn anything_less_certain_is_described() {
        for instruction in [
            "minimize this window",
            "check the weather",
            "Click the second button",
            "Click the 'Delete' button next to 'Invoice 7'",
            "Click 'Save' and then 'Close'",
            "click the button below Total",
            "click the red Save button",
            "click the platypus icon",
        ] {
            assert_eq!(selector(instruction), format!("describe:{}", literal(instruction)));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]
        #[test]
        fn every_instruction_gives_a_selector_that_parses(
            words in "(click |the |'|\"|\\\\|button|icon| |name:|\\|\\||\\PC){0,12}[a-z]"
        ) {
            prop_assert!(Selector::parse(&selector(&words)).is_ok(), "{}", selector(&words));
        }
    }
}
