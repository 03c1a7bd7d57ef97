//! The value and the range of a slider, a spin button or a progress bar.
//!
//! The number behind such a control need not be what the user sees: Inkscape's zoom is a logarithm,
//! and a page may call the value 2 "Tuesday".

use waypost_core::Role;

use super::super::bus::Toolkit;
use super::super::node::Facts;
use super::super::object::Object;
use super::{object_attributes, shown_text};

/// Each attribute of a range, with the property that holds it.
const LIMITS: [(&str, &str); 4] = [
    ("number", "Value.CurrentValue"),
    ("min", "Value.MinimumValue"),
    ("max", "Value.MaximumValue"),
    ("step", "Value.MinimumIncrement"),
];
/// The most characters in the value that GTK 3 draws beside a slider.
const LONGEST_DRAWN_VALUE: usize = 12;

/// Chromium keeps numbers in 32 bits, so that its 0.1 arrives as 0.10000000149.
fn write(number: f64) -> String {
    let short = number as f32;
    let is_widened = f64::from(short) == number && number.fract() != 0.0;
    if is_widened { short.to_string() } else { number.to_string() }
}

/// GTK 3.24 describes a slider by the value that it draws or, if it draws none, by its tooltip.
async fn drawn_value(slider: &Object) -> Option<String> {
    let text: String = slider.get("Accessible.Description").await.ok()?;
    let text = text.replace(['\u{200e}', '\u{200f}'], "");
    let is_value =
        text.trim_start_matches(['-', '+', '−']).starts_with(|c: char| c.is_ascii_digit())
            && text.chars().count() <= LONGEST_DRAWN_VALUE;
    is_value.then_some(text)
}

/// The words that the app has for the value, such as `aria-valuetext`.
async fn value_text(object: &Object, facts: &Facts, toolkit: Toolkit) -> Option<String> {
    let (mut attributes, property) =
        tokio::join!(object_attributes(object), object.get::<String>("Value.Text"));
    let text = attributes.remove("valuetext").or(property.ok()).filter(|it| !it.trim().is_empty());
    if text.is_none() && toolkit == Toolkit::Atk && facts.role() == Role::Slider {
        return drawn_value(object).await;
    }
    text
}

/// The value as the user sees it.
pub(super) async fn shown_value(
    object: &Object,
    facts: &Facts,
    toolkit: Toolkit,
) -> Option<String> {
    if facts.role() == Role::SpinButton
        && let Some(shown) = shown_text(object).await
    {
        return Some(shown);
    }
    let (text, number) =
        tokio::join!(value_text(object, facts, toolkit), object.get::<f64>("Value.CurrentValue"));
    let number = number.ok().filter(|number| number.is_finite());
    // "70.0" says no more than "70".
    text.filter(|text| number.is_none() || text.trim().parse().ok() != number).or(number.map(write))
}

/// The attributes `number`, `min`, `max` and `step`, as far as the control has them.
pub(in super::super) async fn limits(object: &Object) -> Vec<(String, String)> {
    let each = LIMITS.map(async |(key, property)| {
        let number = object.get::<f64>(property).await.ok().filter(|it| it.is_finite())?;
        // For "any step" most toolkits give 0, and Swing's bridge the least positive number.
        (key != "step" || number >= f64::MIN_POSITIVE).then(|| (key.to_owned(), write(number)))
    });
    futures_util::future::join_all(each).await.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::write;

    #[test]
    fn numbers_are_written_as_the_app_meant_them() {
        assert_eq!(write(f64::from(0.1_f32)), "0.1");
        assert_eq!(write(0.123_456_789_012), "0.123456789012");
        assert_eq!(write(2_147_483_648.0), "2147483648");
    }
}
