//! Slices for people: their names, and a table for each slicing with a line for each slice.

use std::rc::Rc;

use bineval_model::{Evaluation, Judged, Report, Slice, SortKey, question_of};

use super::asked;
use crate::output::numbers::{count, counted};
use crate::output::{Block, Cell, Listing, Record, shortened, shortened_to};

/// Quotes keep empty text, outer spaces and the text `(null)` apart from what they look like.
fn value(value: Option<&str>, show: fn(&str) -> String) -> String {
    match value {
        None => "(null)".to_owned(),
        Some(text) if matches!(text, "" | "(null)") || text.trim() != text => format!("\"{}\"", show(text)),
        Some(text) => show(text),
    }
}

/// Such as `pctr`, or `pctr where country=de, device=(null)`.
pub(super) fn subject(name: &str, slice: &Slice) -> String {
    subject_with(name, slice, shortened)
}

/// Like [`subject`], for a sentence, which has room to tell apart values that differ only in the middle.
pub(super) fn subject_at_length(name: &str, slice: &Slice) -> String {
    subject_with(name, slice, |text| shortened_to(text, 121))
}

/// Like [`subject`], with no value cut short.
pub(crate) fn subject_in_full(name: &str, slice: &Slice) -> String {
    subject_with(name, slice, str::to_owned)
}

fn subject_with(name: &str, slice: &Slice, show: fn(&str) -> String) -> String {
    let values: Vec<_> =
        slice.values().map(|(column, text)| format!("{column}={}", value(text, show))).collect();
    if slice.is_whole() { name.to_owned() } else { format!("{name} where {}", values.join(", ")) }
}

fn columns(slice: &Slice) -> impl Iterator<Item = &str> {
    slice.values().map(|(column, _)| column)
}

/// The results of one score, or of one candidate.
pub(super) struct OfScore<'a, T> {
    pub(super) whole: &'a T,
    pub(super) parts: &'a [T],
    /// The slices that are judged but not listed.
    pub(super) past_top: &'a [T],
    slice: fn(&T) -> &Slice,
}

pub(super) fn by_score<T>(report: &Report<T>, slice: fn(&T) -> &Slice) -> Vec<OfScore<'_, T>> {
    let scores = report.results.chunk_by(|_, next| !slice(next).is_whole()).filter_map(<[T]>::split_first);
    let scores = Vec::from_iter(scores);
    // Every score has the same slices, so as many of them are cut.
    let mut cut = report.past_top.chunks(report.past_top.len().div_ceil(scores.len().max(1)).max(1));
    let of_score = |(whole, parts)| OfScore { whole, parts, past_top: cut.next().unwrap_or_default(), slice };
    scores.into_iter().map(of_score).collect()
}

impl<'a, T> OfScore<'a, T> {
    /// `legend` says what the headings of `line` leave unsaid.
    pub(super) fn tables(
        &self,
        name: &str,
        legend: &[String],
        line: impl Fn(&T) -> Record + 'a,
        has_failed: fn(&T) -> bool,
    ) -> Vec<Block<'a>> {
        let slice = self.slice;
        let line = Rc::new(move |result: &T| {
            let named = |(column, text)| (shortened(column), Cell::Text(value(text, shortened)));
            Record::new().with_all(slice(result).values().map(named)).and(line(result))
        });
        let share_slicing = |one: &T, other: &T| columns(slice(one)).eq(columns(slice(other)));
        let table = |slicing: &'a [T]| {
            let by = Vec::from_iter(columns(slice(&slicing[0])).map(shortened)).join(" and ");
            let listed = slicing.len() as u64;
            let size = match self.past_top.iter().filter(|cut| share_slicing(cut, &slicing[0])).count() as u64
            {
                0 => counted(listed, "slice"),
                cut => format!("the first {} of {}", count(listed), counted(listed + cut, "slice")),
            };
            let line = line.clone();
            Block::Listing(Listing {
                title: [&[format!("{name} by {by}: {size}")], legend].concat().join("; "),
                len: slicing.len(),
                line: Box::new(move |place| line(&slicing[place])),
                has_failed: Box::new(move |place| has_failed(&slicing[place])),
            })
        };
        self.parts.chunk_by(share_slicing).map(table).collect()
    }
}

/// What slices are in the order of, if that was asked.
pub(super) struct Order<T: Judged>(Option<SortKey<T>>);

impl<T: Judged> Order<T> {
    pub(super) fn of(report: &Report<T>) -> Self {
        Self(SortKey::of(question_of(report)))
    }

    pub(super) fn name(&self) -> Option<&str> {
        self.0.as_ref().map(|key| key.name.as_str())
    }

    pub(super) fn legend(&self) -> Option<String> {
        let key = self.0.as_ref()?;
        Some(format!("{} {} first", if key.is_descending { "highest" } else { "lowest" }, key.name))
    }

    /// For a line that has the key's value already.
    pub(super) fn without_column_if(self, is_shown: impl Fn(&str) -> bool) -> Self {
        Self(self.0.filter(|key| !is_shown(&key.name)))
    }

    pub(super) fn column(&self, result: &T) -> Record {
        Record::new().with_all(self.0.as_ref().map(|key| {
            let is_amount = asked::mentions_a_cell(&key.name) || asked::mentions_a_count(&key.name);
            match key.value(result) {
                Some(amount) if is_amount => (&key.name, Cell::Weight(amount)),
                value => (&key.name, Cell::Metric(value)),
            }
        }))
    }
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
