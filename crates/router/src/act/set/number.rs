//! The numbers that sliders and spin buttons show, and their ranges.

use waypost_core::{Element, Error, Role};

use super::means::aria;
use crate::types::Result;

/// The first number in `text`, whatever unit, currency or grouping goes with it.
pub(super) fn within(text: &str) -> Option<f64> {
    let text = text.replace('−', "-").replace(['\u{a0}', '\u{202f}'], "");
    let start = text.find(|c: char| c.is_ascii_digit())?;
    let (before, rest) = text.split_at(start);
    let digits = rest.split(|c: char| !c.is_ascii_digit() && !".,".contains(c)).next()?;
    let digits = digits.trim_end_matches(['.', ',']);
    // A comma before three digits groups thousands. Any other is a decimal comma.
    let is_grouped = !digits.starts_with('0')
        && digits
            .split(',')
            .skip(1)
            .all(|group| group.split('.').next().is_some_and(|it| it.len() == 3));
    let plain = if is_grouped { digits.replace(',', "") } else { digits.replace(',', ".") };
    let plain = if before == "." || before == "-." { format!("0.{plain}") } else { plain };
    let is_negative = before.trim_end_matches(['$', '€', '£', '¥', '.']).ends_with('-');
    plain.parse::<f64>().ok().map(|number| if is_negative { -number } else { number })
}

/// Whether two numbers differ by no more than rounding to a 32-bit float would make them.
pub(super) fn is_close(one: f64, other: f64) -> bool {
    (one - other).abs() <= 1e-6 * other.abs().max(1.0)
}

fn property(element: &Element, aria_name: &str, name: &str) -> Option<f64> {
    aria(element, aria_name).or(element.attribute(name))?.trim().parse().ok()
}

/// The number that the control keeps, which need not be the one that it shows.
pub(super) fn held(element: &Element) -> Option<f64> {
    property(element, "valuenow", "number").or_else(|| within(element.value.as_deref()?))
}

/// The least and the greatest number that it keeps.
pub(super) fn range(element: &Element) -> Option<(f64, f64)> {
    let range = property(element, "valuemin", "min").zip(property(element, "valuemax", "max"));
    range.filter(|(least, most)| least < most)
}

/// Whether it shows the number that it keeps, perhaps rounded, and no word or other scale.
pub(super) fn shows_its_number(element: &Element) -> bool {
    let shown = element.value.as_deref().and_then(within);
    shown.zip(held(element)).is_some_and(|(shown, held)| (shown - held).abs() < 0.5)
}

/// Refuses a number that the control says it cannot take, before any input.
pub(super) fn ensure_in_range(element: &Element, value: &str) -> Result<()> {
    let is_numeric = matches!(element.role, Role::Slider | Role::SpinButton);
    // At zero every scale agrees, so a spin button's range may yet be in other units.
    let is_own_scale = shows_its_number(element)
        && (element.role == Role::Slider || element.is(waypost_core::States::WEB));
    let Some((least, most)) = range(element).filter(|_| is_numeric && is_own_scale) else {
        return Ok(());
    };
    let is_cleared = value.is_empty() && element.role == Role::SpinButton;
    if is_cleared || within(value).is_some_and(|number| (least..=most).contains(&number)) {
        return Ok(());
    }
    Err(Error::invalid(format!("{value:?} is not a number from {least} to {most}")).into())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn a_number_is_read_as_a_person_would() {
        for (text, number) in [
            ("65%", 65.0),
            ("$1,200.50", 1200.5),
            ("1,5 cm", 1.5),
            ("0,125", 0.125),
            ("−3°", -3.0),
            ("-$4", -4.0),
            (".5", 0.5),
            ("Level 7, of ten", 7.0),
        ] {
            assert_eq!(within(text), Some(number), "{text}");
        }
        assert_eq!(within("Medium"), None);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]
        #[test]
        fn any_number_is_found_before_any_unit(number in -1e9..1e9, unit in "[ a-z%°]{0,5}", junk in ".{0,12}") {
            prop_assert_eq!(within(&format!("{number}{unit}")), Some(number));
            within(&junk);
        }
    }
}
