//! The way back from the text of a slice's value to the conditions that select its rows.

use super::Call;

/// `name` is a column of a slicing, which may stand for periods or bands, and `None` is null.
pub fn conditions_of_value(name: &str, value: Option<&str>) -> Vec<String> {
    let call = Call::parse(name);
    let column = call.as_ref().map_or(name, |call| call.column.as_str());
    let Some(value) = value else { return vec![format!("{column} is null")] };
    if call.as_ref().is_some_and(Call::is_of_bands) {
        return conditions_of_band(column, value);
    }
    if let Some(end) = call.as_ref().and_then(|call| call.end_of_period(value)) {
        return vec![format!("{column} >= {value}"), format!("{column} < {end}")];
    }
    // A value that is no period is of a column that has this very name, such as `day(local)`.
    let column = if value.ends_with("infinity") { column } else { name };
    let is_plain = value.chars().all(|character| character.is_alphanumeric() || "_-.:/".contains(character));
    // A comparison takes all that is between the outer quotes, so nothing needs an escape.
    vec![if is_plain { format!("{column} = {value}") } else { format!("{column} = \"{value}\"") }]
}

/// `band` is such as `[10, 100)` or `(-inf, 10)`.
pub fn conditions_of_band(column: &str, band: &str) -> Vec<String> {
    let ends = band.trim_start_matches(['[', '(']).trim_end_matches(')');
    match ends.split_once(", ").unwrap_or(("-inf", "inf")) {
        ("-inf", "inf") => vec![format!("{column} is not null")],
        ("-inf", upper) => vec![format!("{column} < {upper}")],
        (lower, "inf") => vec![format!("{column} >= {lower}")],
        (lower, upper) => vec![format!("{column} >= {lower}"), format!("{column} < {upper}")],
    }
}
