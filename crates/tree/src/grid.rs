//! Spreadsheet addresses such as `B3`.

/// The column and row of an upper-case address, each from 0.
pub(crate) fn position(address: &str) -> Option<(i32, i32)> {
    let (letters, digits) = address.split_at(address.find(|c: char| c.is_ascii_digit())?);
    let column = letters.bytes().try_fold(0_i32, |column, letter| {
        let value = letter.is_ascii_uppercase().then(|| i32::from(letter - b'A') + 1)?;
        column.checked_mul(26)?.checked_add(value)
    })?;
    let row: i32 = digits.parse().ok()?;
    (column > 0 && row > 0).then_some((column - 1, row - 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_count_from_a1() {
        assert_eq!(position("A1"), Some((0, 0)));
        assert_eq!(position("AB30"), Some((27, 29)));
        for address in ["", "A", "7", "A0", "A1B", "É1", "ZZZZZZZZZZ1", "A99999999999"] {
            assert_eq!(position(address), None, "{address}");
        }
    }
}
