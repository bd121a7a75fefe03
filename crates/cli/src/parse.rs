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

/// The columns of one slicing.
#[derive(Clone)]
pub(crate) struct Slicing(pub(crate) Vec<String>);

/// Read as a line of CSV, so that a name with a comma can be given in double quotes.
pub(crate) fn slicing(text: &str) -> Result<Slicing, String> {
    let mut reader = csv::ReaderBuilder::new();
    // No argument holds a NUL, so a line break stays part of a name.
    reader.has_headers(false).terminator(csv::Terminator::Any(0));
    match reader.from_reader(text.as_bytes()).records().next() {
        Some(Ok(names)) => Ok(Slicing(names.iter().map(String::from).collect())),
        _ => Err("expected a column, or several with commas between them".to_owned()),
    }
}

/// `None` stands for all of them.
#[derive(Clone, Copy)]
pub(crate) struct MostPoints(pub(crate) Option<usize>);

pub(crate) fn most_points(text: &str) -> Result<MostPoints, String> {
    match text {
        "all" => Ok(MostPoints(None)),
        _ => small_count(text).map(Some).map(MostPoints).map_err(|expected| expected + ", or all"),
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
