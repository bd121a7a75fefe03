//! Values of flags that are more than a plain number.

/// A whole number, which may be written as `1e9` or `1_000`.
pub(crate) fn count(text: &str) -> Result<u64, String> {
    let text = text.replace('_', "");
    #[expect(clippy::cast_possible_truncation, reason = "the value is whole and in range")]
    match (text.parse(), text.parse::<f64>()) {
        (Ok(count), _) => Ok(count),
        (_, Ok(count)) if count.fract() == 0.0 && (0.0..9e15).contains(&count) => Ok(count as u64),
        _ => Err("expected a whole number, such as 5000 or 1e9".to_owned()),
    }
}

pub(crate) fn small_count(text: &str) -> Result<usize, String> {
    usize::try_from(count(text)?).map_err(|error| error.to_string())
}

pub(crate) fn separator(text: &str) -> Result<u8, String> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[character] => Ok(character),
        _ => Err("expected one ASCII character, tab or space".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::count;

    #[test]
    fn counts_take_exponents_but_no_fractions() {
        assert_eq!(["1e9", "2.5e3", "1_000"].map(count), [Ok(1_000_000_000), Ok(2500), Ok(1000)]);
        assert!(["1.5", "-1", "inf", "nan", "many"].iter().all(|text| count(text).is_err()));
    }
}
