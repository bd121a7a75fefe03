//! What is done with finished results: small slices are hidden, gates judge the rest, and those are sorted and cut.

use std::cmp::Ordering;
use std::collections::HashSet;

use crate::gate::{Catalog, Gates, Scope};
use crate::parameter::{BY, REQUIRE_SLICES, SORT};
use crate::request::Question;
use crate::{Error, ErrorKind, Judged, Request, Results, Slice};

/// The part of a request that reads results of type `T`.
#[derive(Clone)]
pub struct Review<T: Judged> {
    gates: Gates<T>,
    sort_key: Option<SortKey<T>>,
    min_rows: Option<u64>,
    top: Option<usize>,
    /// A gate on no slices could not fail.
    lacks_slices_for_gates: bool,
}

/// The figure that slices are sorted by.
#[derive(Clone)]
pub struct SortKey<T: Judged> {
    /// As it was typed, without its direction.
    pub name: String,
    pub is_descending: bool,
    figure: T::Figure,
}

impl<T: Judged> Review<T> {
    pub fn parse(Request { columns, question, .. }: &Request) -> Result<Self, Error> {
        let scope = Scope { question, has_groups: columns.gauc.is_some(), is_slice: false };
        let review = Self {
            gates: Gates::parse(scope)?,
            sort_key: SortKey::parse(scope)?,
            min_rows: question.min_rows,
            top: question.top,
            lacks_slices_for_gates: !question.slice_gates.is_empty() && columns.slicings.is_empty(),
        };
        // Otherwise a saved state may yet bring slices.
        if columns.are_named() {
            review.check_slices()?;
        }
        Ok(review)
    }

    /// `results` has, for each score, the whole population and then the slices of each slicing.
    pub fn apply(&self, mut results: Vec<T>) -> Result<Results<T>, Error> {
        self.check_slices()?;
        let slices_hidden =
            hide_small_slices(&mut results, self.min_rows, |result| (result.slice(), result.size()));
        T::relate(&mut results);
        let are_all_hidden =
            slices_hidden > Some(0) && results.iter().all(|result| result.slice().is_whole());
        let judges_no_slice = are_all_hidden && self.gates.has_any_for_slices();
        let passed = self.gates.judge(&mut results);
        let mut is_past_top = Vec::new();
        let share_slicing = |a: &T, b: &T| !a.slice().is_whole() && a.slice().is_in_slicing_of(b.slice());
        for slicing in results.chunk_by_mut(share_slicing) {
            if let Some(key) = &self.sort_key {
                slicing.sort_by(|a, b| key.order(a, b));
            }
            let top = self.top.filter(|_| !slicing[0].slice().is_whole()).unwrap_or(usize::MAX);
            is_past_top.extend((0..slicing.len()).map(|place| place >= top));
        }
        let mut is_past_top = is_past_top.into_iter();
        let past_top = results.extract_if(.., |_| is_past_top.next() == Some(true)).collect();
        Ok(Results { results, past_top, slices_hidden, passed, judges_no_slice })
    }

    fn check_slices(&self) -> Result<(), Error> {
        if self.lacks_slices_for_gates {
            return Err(Error::new(
                ErrorKind::Usage,
                format!("{REQUIRE_SLICES} has no slices to judge: add {BY}"),
            ));
        }
        Ok(())
    }
}

/// With a least number of rows, it returns the number of slices that have fewer. Each counts once for all its scores.
pub fn hide_small_slices<T>(
    results: &mut Vec<T>,
    min_rows: Option<u64>,
    slice_and_rows: impl Fn(&T) -> (&Slice, u64),
) -> Option<u64> {
    let min_rows = min_rows?;
    let is_small = |result: &mut T| matches!(slice_and_rows(result), (slice, rows) if !slice.is_whole() && rows < min_rows);
    let hidden = results.extract_if(.., is_small).map(|result| slice_and_rows(&result).0.clone());
    Some(hidden.collect::<HashSet<_>>().len() as u64)
}

impl<T: Judged> SortKey<T> {
    /// The sort key of a report's question, for an output that shows its values.
    pub fn of(question: &Question) -> Option<Self> {
        Self::parse(Scope { question, has_groups: true, is_slice: true }).ok().flatten()
    }

    fn parse(scope: Scope) -> Result<Option<Self>, Error> {
        let Some(text) = &scope.question.sort else { return Ok(None) };
        let (name, direction) = text.split_once(':').unwrap_or((text, "asc"));
        let is_descending = match direction.trim() {
            "asc" => false,
            "desc" => true,
            _ => {
                return Err(Error::new(
                    ErrorKind::Usage,
                    format!("{SORT} {text:?} is not NAME or NAME:desc"),
                ));
            }
        };
        let figure = Catalog::<T>::new(Scope { is_slice: true, ..scope }).find(SORT, name)?;
        Ok(Some(Self { name: name.trim().to_owned(), is_descending, figure }))
    }

    pub fn value(&self, result: &T) -> Option<f64> {
        result.observe(self.figure).ok().map(|observed| observed.value)
    }

    /// Undefined values come last, either way.
    fn order(&self, a: &T, b: &T) -> Ordering {
        match (self.value(a), self.value(b)) {
            (Some(a), Some(b)) if self.is_descending => b.total_cmp(&a),
            (Some(a), Some(b)) => a.total_cmp(&b),
            (a, b) => a.is_none().cmp(&b.is_none()),
        }
    }
}
