//! Gives each slice a number as it is met, on any thread. The whole population has the number 0.

use std::cmp::Ordering;
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use bineval_model::Slice;
use foldhash::HashMap;

use crate::Error;

pub const WHOLE: u32 = 0;
const DEFAULT_LIMIT: usize = 100_000;
/// A record's tag has no room for more.
const HIGHEST_LIMIT: usize = (1 << 31) - 1;

/// The index of a slicing, and a value for each of its columns.
pub type SliceKey = (usize, Vec<Option<String>>);

pub struct SliceIndex {
    limit: usize,
    entries: RwLock<Entries>,
}

#[derive(Default)]
struct Entries {
    numbers: HashMap<Box<[u8]>, u32>,
    /// From number 1 on.
    slices: Vec<SliceKey>,
}

/// Looks slices up. It holds a lock, so a thread keeps one only for a batch and never has two.
pub struct SliceFinder<'a> {
    slice_index: &'a SliceIndex,
    entries: Option<RwLockReadGuard<'a, Entries>>,
    key: Vec<u8>,
}

impl SliceIndex {
    pub fn new(limit: Option<usize>) -> Self {
        Self { limit: limit.unwrap_or(DEFAULT_LIMIT).min(HIGHEST_LIMIT), entries: RwLock::default() }
    }

    /// For slices that were counted without this book.
    pub fn check_count(&self, slices: usize) -> Result<(), Error> {
        if slices > self.limit { Err(Error::TooManySlices(self.limit)) } else { Ok(()) }
    }

    pub fn finder(&self) -> SliceFinder<'_> {
        SliceFinder { slice_index: self, entries: None, key: Vec::new() }
    }

    fn read(&self) -> RwLockReadGuard<'_, Entries> {
        self.entries.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// The whole population counts too.
    pub fn count(&self) -> usize {
        self.read().slices.len() + 1
    }

    /// The keys of the slices from number 1 on.
    pub fn keys(&self) -> Vec<SliceKey> {
        self.read().slices.clone()
    }

    /// Forgets the slices that were met since [`Self::count`] gave `count`.
    pub fn truncate(&self, count: usize) {
        let mut entries = self.entries.write().unwrap_or_else(PoisonError::into_inner);
        entries.slices.truncate(count - 1);
        entries.numbers.retain(|_, number| (*number as usize) < count);
    }

    /// Each slice at the place of its number. `slicings` has the columns of each.
    pub fn slices(&self, slicings: &[Vec<String>]) -> Vec<Slice> {
        let slice = |(slicing, values): &(usize, Vec<_>)| {
            bineval_model::slice(slicings[*slicing].iter().cloned().zip(values.iter().cloned()))
        };
        [Slice::default()].into_iter().chain(self.read().slices.iter().map(slice)).collect()
    }

    /// The numbers in the order of a report: the whole, then each slicing, ascending with null last.
    pub fn order(&self) -> Vec<usize> {
        let slices = &self.read().slices;
        // For each column, the scales that have a place for all of its values.
        let mut scales = HashMap::default();
        for (slicing, values) in slices {
            for (column, value) in values.iter().enumerate() {
                let scales = scales.entry((*slicing, column)).or_insert_with(|| SCALES.to_vec());
                scales.retain(|scale| value.as_deref().is_none_or(|value| scale(value).is_some()));
            }
        }
        let keys = Vec::from_iter(slices.iter().map(|(slicing, values)| {
            let key = |(column, value): (usize, &'_ Option<String>)| {
                let scale = scales[&(*slicing, column)].first();
                (value.is_none(), scale.zip(value.as_deref()).and_then(|(scale, value)| scale(value)))
            };
            (slicing, Vec::from_iter(values.iter().enumerate().map(key).zip(values)))
        }));
        let mut numbers: Vec<_> = (0..=slices.len()).collect();
        numbers[1..].sort_by(|&a, &b| keys[a - 1].partial_cmp(&keys[b - 1]).unwrap_or(Ordering::Equal));
        numbers
    }
}

/// Where a value stands on a scale. The integer tells apart identifiers that float64 cannot.
type Rank = (f64, Option<i128>);

/// Values ascend on the first of these that has them all, and then as text. Since only their text is asked, the order
/// is the same for rows, saved states and a cluster.
const SCALES: [fn(&str) -> Option<Rank>; 3] = [number, lower_edge, year];

fn number(value: &str) -> Option<Rank> {
    Some((value.parse().ok().filter(|number: &f64| !number.is_nan())?, value.parse().ok()))
}

/// The lower edge of a band such as `[10, 100)`.
fn lower_edge(value: &str) -> Option<Rank> {
    let (lower, _) = value.strip_prefix(['[', '('])?.strip_suffix([')', ']'])?.split_once(", ")?;
    number(&lower.replace('_', ""))
}

/// The year of a date or a time. Text has the rest of it in order, but not a year with a sign, nor an open end.
fn year(value: &str) -> Option<Rank> {
    if matches!(value, "infinity" | "-infinity") {
        return number(value);
    }
    let date = value.split(' ').next()?;
    let year = date
        .rsplitn(3, '-')
        .nth(2)
        .filter(|year| year.len() == "2024".len() || year.starts_with(['+', '-']))?;
    number(year)
}

impl SliceFinder<'_> {
    pub fn number(&mut self, slicing: usize, values: &[Option<impl AsRef<str>>]) -> Result<u32, Error> {
        self.key.clear();
        self.key.extend(slicing.to_le_bytes());
        for value in values {
            // UTF-8 has neither of the bytes that end a value.
            self.key.extend_from_slice(value.as_ref().map_or(b"", |value| value.as_ref().as_bytes()));
            self.key.push(if value.is_some() { 0xff } else { 0xfe });
        }
        if let Some(&number) =
            self.entries.get_or_insert_with(|| self.slice_index.read()).numbers.get(&self.key[..])
        {
            return Ok(number);
        }
        self.entries = None;
        let mut entries = self.slice_index.entries.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(&number) = entries.numbers.get(&self.key[..]) {
            return Ok(number);
        }
        let count = Some(entries.slices.len() + 1).filter(|&count| count <= self.slice_index.limit);
        let number = count
            .and_then(|count| u32::try_from(count).ok())
            .ok_or(Error::TooManySlices(self.slice_index.limit))?;
        let owned = values.iter().map(|value| value.as_ref().map(|value| value.as_ref().to_owned()));
        entries.slices.push((slicing, owned.collect()));
        entries.numbers.insert(self.key[..].into(), number);
        Ok(number)
    }
}
