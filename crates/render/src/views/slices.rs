//! Slices for people: their names, and a table for each slicing with a line for each slice.

use bineval_model::{Evaluation, Slice};

use crate::output::numbers::counted;
use crate::output::{Block, Cell, Record, Table, shortened};

/// Quotes keep empty text, outer spaces and the text `(null)` apart from what they look like.
fn value(value: Option<&str>) -> String {
    match value {
        None => "(null)".to_owned(),
        Some(text) if matches!(text, "" | "(null)") || text.trim() != text => {
            format!("\"{}\"", shortened(text))
        }
        Some(text) => shortened(text),
    }
}

/// Such as `pctr`, or `pctr where country=de, device=(null)`.
pub(super) fn subject(name: &str, slice: &Slice) -> String {
    let values: Vec<_> = slice.values().map(|(column, text)| format!("{column}={}", value(text))).collect();
    if slice.is_whole() { name.to_owned() } else { format!("{name} where {}", values.join(", ")) }
}

fn columns(slice: &Slice) -> impl Iterator<Item = &str> {
    slice.values().map(|(column, _)| column)
}

/// For each score, the result of the whole population and those of its slices.
pub(super) fn by_score<T>(results: &[T], slice: fn(&T) -> &Slice) -> impl Iterator<Item = (&T, &[T])> {
    results.chunk_by(move |_, next| !slice(next).is_whole()).filter_map(<[T]>::split_first)
}

/// `legend` says what the headings of `line` leave unsaid.
pub(super) fn tables<'a, T>(
    name: &str,
    legend: &str,
    results: &'a [T],
    slice: fn(&T) -> &Slice,
    line: impl Fn(&T) -> Record + Clone + 'a,
) -> Vec<Block<'a>> {
    let named_line = move |result: &T| {
        let values =
            slice(result).values().map(|(column, text)| (shortened(column), Cell::Text(value(text))));
        Record::new().with_all(values).and(line(result))
    };
    let slicings = results.chunk_by(|one, next| columns(slice(one)).eq(columns(slice(next))));
    let blocks = slicings.flat_map(|slicing| {
        let by = columns(slice(&slicing[0])).collect::<Vec<_>>().join(" and ");
        let title = format!("{name} by {by}: {}; {legend}", counted(slicing.len() as u64, "slice"));
        [Block::Title(title), Block::Table(Table::of_each(slicing, named_line.clone()))]
    });
    blocks.collect()
}

/// A last column for words, which is there only if `is_needed` for some slice.
pub(super) fn remark(is_needed: bool, text: Option<&str>) -> Record {
    Record::new().with_all(is_needed.then(|| ("Remark", Cell::text(text.unwrap_or_default()))))
}

pub(super) fn sizes(result: &Evaluation) -> Record {
    Record::new()
        .with("Rows", Cell::Count(result.rows))
        .with_all(result.clusters.map(|clusters| ("Clusters", Cell::Count(clusters))))
        .with("Positives", Cell::Count(result.positives))
}
