//! The forms of a condition: `COL OP VALUE`, `COL [not] in A,B` and `COL is [not] null`.
//!
//! This is not SQL, which would read `country = US` as two columns and `2026-01-01` as a subtraction.

use std::sync::LazyLock;

use bineval_core::provenance::Test;
use bineval_model::parameter::WHERE;

use super::Filter;
use super::literal::{Literal, has_thousands_comma};
use crate::error::{Fault, quoted};

const OPERATOR_CHARACTERS: [char; 4] = ['=', '!', '<', '>'];
const QUOTES: [char; 2] = ['"', '\''];
const FORMS: &str =
    "it is not COLUMN OP VALUE with OP one of = != < <= > >=, COLUMN [not] in A,B, or COLUMN is [not] null";
static ONE_EACH: LazyLock<String> =
    LazyLock::new(|| format!("give each condition its own {WHERE}, or quote the value"));
const NO_THOUSANDS: &str =
    "write the number without a thousands separator, and with a decimal point. For a list, use in or not in";

/// What is wrong with a condition, and what to do about it.
type Advice = &'static str;

/// The column, the test, and whether its one value may have been meant as a list.
type ParsedCondition<'a> = (&'a str, Test<Literal>, bool);

impl Filter {
    pub(crate) fn parse(text: &str) -> Result<Self, Fault> {
        let (column, test, may_be_list) = parse(text.trim()).map_err(|advice| refusal(text, advice))?;
        if column.trim().is_empty() {
            return Err(refusal(text, FORMS));
        }
        Ok(Self { column: column.trim().to_owned(), text: text.to_owned(), test, may_be_list })
    }
}

pub(super) fn refusal(condition: &str, advice: &str) -> Fault {
    Fault::Usage(format!("{WHERE} {}: {advice}", quoted(condition.as_bytes())))
}

/// What follows the operator of a comparison.
pub(super) fn value_of(comparison: &str) -> &str {
    let operator = comparison.find(OPERATOR_CHARACTERS).unwrap_or_default();
    comparison[operator..].trim_start_matches(OPERATOR_CHARACTERS).trim()
}

fn parse(text: &str) -> Result<ParsedCondition<'_>, Advice> {
    // A name may hold the word "in", and a value anything, so an operator outside a list's quotes decides.
    let operator = text.find(OPERATOR_CHARACTERS);
    let list = split_list(text).filter(|&(before, list)| match (operator, list.find(QUOTES)) {
        (None, _) => true,
        (Some(operator), Some(quote)) => operator > before.len() + " in ".len() + quote,
        (Some(_), None) => false,
    });
    if let Some(operator) = operator.filter(|_| list.is_none()) {
        return parse_comparison(&text[..operator], &text[operator..]);
    }
    if let Some(column) = strip_words(text, &["is", "not", "null"]) {
        return Ok((column, Test::NotNull, false));
    }
    if let Some(column) = strip_words(text, &["is", "null"]) {
        return Ok((column, Test::Null, false));
    }
    let (before, list) = list.ok_or(FORMS)?;
    let values = parse_list(list)?;
    Ok(match strip_words(before, &["not"]) {
        Some(column) => (column, Test::NotIn(values), false),
        None => (before, Test::In(values), false),
    })
}

fn parse_comparison<'a>(column: &'a str, rest: &str) -> Result<ParsedCondition<'a>, Advice> {
    let (operator, value) = ["!=", "<=", ">=", "==", "=", "<", ">"]
        .into_iter()
        .find_map(|operator| Some((operator, rest.strip_prefix(operator)?)))
        .ok_or(FORMS)?;
    // `=>` and `<>` would otherwise compare with the text after their first character.
    if value.is_empty() || value.starts_with(['=', '<', '>']) {
        return Err(FORMS);
    }
    let value = value.trim();
    let unquoted = QUOTES.into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
    if unquoted.is_none() && joins_conditions(value) {
        return Err(ONE_EACH.as_str());
    }
    let literal = literal(unquoted.unwrap_or(value))?;
    // The quotes of 'DE','FR' do not enclose its comma.
    let may_be_list = value.contains(',') && unquoted.is_none_or(|inside| inside.contains(&value[..1]));
    Ok(match operator {
        "<" => (column, Test::Below(literal), false),
        "<=" => (column, Test::AtMost(literal), false),
        ">" => (column, Test::Above(literal), false),
        ">=" => (column, Test::AtLeast(literal), false),
        "!=" => (column, Test::NotIn(vec![literal]), may_be_list),
        _ => (column, Test::In(vec![literal]), may_be_list),
    })
}

fn literal(text: &str) -> Result<Literal, Advice> {
    if has_thousands_comma(text) { Err(NO_THOUSANDS) } else { Ok(Literal::new(text)) }
}

/// What stands before and after the word `in`. Of several before any quoted value, the last is taken:
/// a wrong column is then an error, where a wrong value would only match nothing.
fn split_list(text: &str) -> Option<(&str, &str)> {
    let lower = text.to_ascii_lowercase();
    let first = lower.find(" in ")?;
    let unquoted_end = lower[first..].find(QUOTES).map_or(lower.len(), |quote| first + quote);
    let keyword = lower[..unquoted_end].rfind(" in ")?;
    Some((&text[..keyword], &text[keyword + " in ".len()..]))
}

/// `text` without these words at its end, in any letter case.
fn strip_words<'a>(text: &'a str, words: &[&str]) -> Option<&'a str> {
    words.iter().rev().try_fold(text, |text, word| {
        let (before, last) = text.trim_end().rsplit_once(char::is_whitespace)?;
        last.eq_ignore_ascii_case(word).then_some(before)
    })
}

/// Brackets around the list are allowed, as SQL and Python write one.
fn parse_list(list: &str) -> Result<Vec<Literal>, Advice> {
    const BAD_LIST: Advice =
        "write a list as A,B, with double quotes around a value that is empty or has a comma or a bracket";
    let list = list.trim();
    let mut rest = [('(', ')'), ('[', ']')]
        .into_iter()
        .find_map(|(open, close)| list.strip_prefix(open)?.strip_suffix(close))
        .unwrap_or(list);
    let mut values = Vec::new();
    loop {
        let (value, after) = match rest.trim_start() {
            item if item.starts_with(QUOTES) => quoted_item(item).ok_or(BAD_LIST)?,
            item => {
                let (value, after) = item.split_at(item.find(',').unwrap_or(item.len()));
                if value.is_empty() || value.starts_with(['(', '[', '{']) {
                    return Err(BAD_LIST);
                }
                if joins_conditions(value) {
                    return Err(ONE_EACH.as_str());
                }
                (value.trim_end().to_owned(), after)
            }
        };
        values.push(literal(&value)?);
        if after.trim().is_empty() {
            return Ok(values);
        }
        rest = after.trim_start().strip_prefix(',').ok_or(BAD_LIST)?;
    }
}

/// The value in the quotes that `text` starts with, and what follows them. A quote inside is written twice.
fn quoted_item(text: &str) -> Option<(String, &str)> {
    let (quote, mut rest) = text.split_at(1);
    let mut value = String::new();
    loop {
        let (inside, after) = rest.split_once(quote)?;
        value.push_str(inside);
        let Some(after_doubled) = after.strip_prefix(quote) else { return Some((value, after)) };
        value.push_str(quote);
        rest = after_doubled;
    }
}

fn joins_conditions(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    let has_any = |parts: &[&str]| parts.iter().any(|part| value.contains(part));
    has_any(&["=", "<", ">", " in ", " is null", " is not null"])
        && has_any(&[" and ", " or ", "&&", "||", " & ", " | "])
}
