//! Dates and times as callers write them, and which part of one each segment of a field holds.

/// A part of a date or a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Year,
    Month,
    Week,
    Day,
    Hour,
    Minute,
    Second,
    /// 0 before noon, and 1 from then on.
    HalfDay,
}

impl Part {
    /// How many digits a field waits for.
    pub(super) fn width(self) -> usize {
        if self == Self::Year { 4 } else { 2 }
    }
}

/// What each segment holds, by its greatest number, which is the same in every language.
pub(super) fn parts_of(greatest: &[Option<f64>]) -> Vec<Part> {
    let is_sixty = |at: usize| greatest.get(at) == Some(&Some(59.0));
    let minute = (0..greatest.len()).find(|&at| is_sixty(at));
    let has_day =
        greatest.iter().flatten().any(|most| (28.0..=31.0).contains(most) || *most > 99.0);
    let mut has_month = false;
    let part = |at: usize| match greatest[at].unwrap_or_default() as u32 {
        _ if Some(at + 1) == minute => Part::Hour,
        59 if Some(at) == minute => Part::Minute,
        59 => Part::Second,
        52 | 53 => Part::Week,
        28..=31 => Part::Day,
        100.. => Part::Year,
        // A field may count its half days as 0 and 12.
        12 if has_day && !std::mem::replace(&mut has_month, true) => Part::Month,
        _ => Part::HalfDay,
    };
    (0..greatest.len()).map(part).collect()
}

fn days_in(month: u32, year: u32) -> u32 {
    let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        2 => 28 + u32::from(is_leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// The number for each of `parts`, which are in the order of the screen. `value` is ISO 8601, or has
/// the field's own order. `None` if it is neither, or no real date.
pub(super) fn numbers_for(parts: &[Part], value: &str) -> Option<Vec<u32>> {
    let runs: Vec<_> =
        value.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty()).collect();
    let mut order: Vec<_> = parts.iter().copied().filter(|&it| it != Part::HalfDay).collect();
    if runs.first()?.len() == 4 {
        order.sort();
    }
    let numbers: Vec<u32> = runs.iter().map(|it| it.parse().ok()).collect::<Option<_>>()?;
    let lacks_seconds = order.last() == Some(&Part::Second) && numbers.len() + 1 == order.len();
    if numbers.len() != order.len() && !lacks_seconds {
        return None;
    }
    let given =
        |part| order.iter().position(|&it| it == part).and_then(|at| numbers.get(at).copied());
    let mut hour = given(Part::Hour).unwrap_or_default();
    let letters = value.to_lowercase().replace('.', "");
    if let Some(half) = ["am", "pm"].iter().position(|it| letters.contains(it)) {
        (1..=12).contains(&hour).then_some(())?;
        hour = hour % 12 + 12 * half as u32;
    }
    // With no year, 29 February is possible.
    let last_day = days_in(given(Part::Month).unwrap_or(1), given(Part::Year).unwrap_or(2000));
    let number = |&part: &Part| {
        let within = |least, most| given(part).filter(|it| (least..=most).contains(it));
        match part {
            Part::Year => within(100, 9999),
            Part::Month => within(1, 12),
            Part::Week => within(1, 53),
            Part::Day => within(1, last_day),
            Part::Hour if parts.contains(&Part::HalfDay) => {
                within(0, 23).map(|_| (hour + 11) % 12 + 1)
            }
            Part::Hour => within(0, 23).map(|_| hour),
            Part::Second if lacks_seconds => Some(0),
            Part::Minute | Part::Second => within(0, 59),
            Part::HalfDay => Some(hour / 12),
        }
    };
    parts.iter().map(number).collect()
}

/// An example of what a field with these parts takes.
pub(super) fn example(parts: &[Part]) -> String {
    use Part::*;
    let pieces = [
        (Year, "2027"),
        (Month, "-03"),
        (Week, "-W10"),
        (Day, "-09"),
        (Hour, " 14"),
        (Minute, ":30"),
    ];
    let all: String = pieces.iter().filter(|it| parts.contains(&it.0)).map(|it| it.1).collect();
    all.trim_start_matches([' ', '-']).into()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::Part::*;
    use super::*;

    #[test]
    fn segments_are_known_by_their_ranges_in_any_order() {
        let parts =
            |greatest: &[f64]| parts_of(&greatest.iter().map(|&it| Some(it)).collect::<Vec<_>>());
        assert_eq!(parts(&[31.0, 12.0, 9999.0]), [Day, Month, Year]);
        assert_eq!(parts(&[2.0, 12.0, 59.0]), [HalfDay, Hour, Minute]);
        assert_eq!(parts(&[12.0, 59.0, 59.0, 12.0]), [Hour, Minute, Second, HalfDay]);
        assert_eq!(
            parts(&[12.0, 30.0, 275760.0, 12.0, 59.0, 12.0]),
            [Month, Day, Year, Hour, Minute, HalfDay]
        );
    }

    #[test]
    fn a_value_is_iso_or_in_the_order_of_the_screen() {
        let (date, time) = ([Month, Day, Year], [Hour, Minute, HalfDay]);
        assert_eq!(numbers_for(&date, "2027-03-09"), Some(vec![3, 9, 2027]));
        assert_eq!(numbers_for(&date, "03/09/2027"), Some(vec![3, 9, 2027]));
        assert_eq!(numbers_for(&time, "14:30"), Some(vec![2, 30, 1]));
        assert_eq!(numbers_for(&time, "12:05 AM"), Some(vec![12, 5, 0]));
        assert_eq!(numbers_for(&[Hour, Minute], "2:30 p.m."), Some(vec![14, 30]));
        for wrong in ["2027-02-29", "2027-13-01", "3/9/27", "2027-03", "soon"] {
            assert_eq!(numbers_for(&date, wrong), None, "{wrong}");
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]
        #[test]
        fn an_iso_date_reaches_its_segments_in_any_order(
            order in Just(vec![Year, Month, Day]).prop_shuffle(),
            (year, month, day) in (1000..=9999u32, 1..=12u32, 1..=28u32),
            junk in ".{0,20}",
        ) {
            let wanted = order.iter().map(|it| if *it == Year { year } else if *it == Month { month } else { day });
            prop_assert_eq!(numbers_for(&order, &format!("{year}-{month:02}-{day:02}")), Some(wanted.collect()));
            numbers_for(&order, &junk);
        }
    }
}
