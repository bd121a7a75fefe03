//! The text of one slicing, cut into the names of its columns.

/// The columns of one slicing, or the arguments of a band. Commas separate them, except between double quotes, as in
/// CSV, and between parentheses.
pub fn parse_slicing(mut text: &str) -> Result<Vec<String>, String> {
    if text.is_empty() {
        return Err("expected a column, or several with commas between them".to_owned());
    }
    let mut names = Vec::new();
    loop {
        let (quoted, rest) = split_quoted(text);
        let (plain, rest) = rest.split_at(end_of_name(rest));
        names.push(quoted + plain);
        let Some(rest) = rest.strip_prefix(',') else { return Ok(names) };
        text = rest;
    }
}

/// What is between the double quotes that `text` starts with, if it does, and all that follows them.
fn split_quoted(mut text: &str) -> (String, &str) {
    // A quote that is written twice ends one piece and starts the next.
    let mut pieces = Vec::new();
    while let Some(opened) = text.strip_prefix('"') {
        let (piece, rest) = opened.split_once('"').unwrap_or((opened, ""));
        pieces.push(piece);
        text = rest;
    }
    (pieces.join("\""), text)
}

/// The place of the first comma outside parentheses, or the end. One that is never closed is a character as any other.
fn end_of_name(text: &str) -> usize {
    let mut place = 0;
    while let Some(found) = text[place..].find([',', '(']) {
        place += found;
        if text[place..].starts_with(',') {
            return place;
        }
        place += parenthesized_length(&text[place..]).unwrap_or(1);
    }
    text.len()
}

/// The bytes from the parenthesis that `text` starts with to the one that closes it.
fn parenthesized_length(text: &str) -> Option<usize> {
    let (mut rest, mut depth) = (text, 0usize);
    loop {
        let (parenthesis, after) = rest[rest.find(['(', ')'])?..].split_at(1);
        (rest, depth) =
            if parenthesis == "(" { (split_quoted(after).1, depth + 1) } else { (after, depth - 1) };
        if depth == 0 {
            return Some(text.len() - rest.len());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::parse_slicing;

    #[test]
    fn commas_separate_names_outside_quotes_and_parentheses() {
        let cases: [(&str, &[&str]); 9] = [
            ("a,b", &["a", "b"]),
            ("a,", &["a", ""]),
            (r#""city, state","5"" (",b"#, &["city, state", r#"5" ("#, "b"]),
            (r#"5" disk,b"#, &[r#"5" disk"#, "b"]),
            ("a,bins(x,1,2),week(t)", &["a", "bins(x,1,2)", "week(t)"]),
            ("bins(größe (cm, net),1),b", &["bins(größe (cm, net),1)", "b"]),
            (r#"bins("a),b",1),c"#, &[r#"bins("a),b",1)"#, "c"]),
            ("sad :(,bins(x,1)", &["sad :(", "bins(x,1)"]),
            ("1),2)", &["1)", "2)"]),
        ];
        for (text, names) in cases {
            assert_eq!(parse_slicing(text).unwrap(), names);
        }
        assert!(parse_slicing("").is_err());
    }
}
