//! Round edges that cut a column of numbers into bands of similar size. They do not depend on the order of the rows.

use crate::key::round_to_narrow;

const BANDS: usize = 10;
/// A histogram has about so many bits of buckets, however many ranges share them.
const BUCKET_BITS: u32 = 18;
/// A bucket with more of the rows is counted anew. One stray 0 would else leave all timestamps in a single one.
const CROWDED: f64 = 0.01;
/// Float32 tells apart any two numbers of so many digits.
const MOST_DIGITS: usize = 6;

/// A fine histogram of the finite numbers of one column.
#[derive(Clone)]
pub struct NumberCounts {
    /// Ascending. Numbers outside them are in `settled`.
    ranges: Vec<BucketRange>,
    buckets: Vec<Bucket>,
    /// Those of a coarser histogram that were fine enough.
    settled: Vec<Bucket>,
}

/// A range of keys, in buckets of equal width.
#[derive(Clone)]
struct BucketRange {
    lowest_key: u64,
    highest_key: u64,
    shift: u32,
    first_bucket: usize,
}

#[derive(Clone, Copy)]
struct Bucket {
    rows: f64,
    least: f64,
    greatest: f64,
}

impl Bucket {
    const EMPTY: Self = Self { rows: 0.0, least: f64::INFINITY, greatest: f64::NEG_INFINITY };

    #[inline]
    fn merge(&mut self, other: Self) {
        self.rows += other.rows;
        self.least = self.least.min(other.least);
        self.greatest = self.greatest.max(other.greatest);
    }
}

/// It has the order of the numbers, and both zeros share one.
fn key_of(number: f64) -> u64 {
    let bits = (number + 0.0).to_bits();
    if bits >> 63 == 1 { !bits } else { bits | (1 << 63) }
}

impl NumberCounts {
    /// For numbers within this range, which is empty if `lowest` is the higher.
    pub fn new(lowest: f64, highest: f64) -> Self {
        Self::within(&[Bucket { rows: 0.0, least: lowest, greatest: highest }], Vec::new())
    }

    #[expect(clippy::cast_possible_truncation, reason = "the shift leaves 18 bits")]
    fn within(crowded: &[Bucket], settled: Vec<Bucket>) -> Self {
        let bits = BUCKET_BITS - crowded.len().ilog2();
        let (mut ranges, mut count) = (Vec::new(), 0);
        for coarse in crowded {
            let (lowest_key, highest_key) = (key_of(coarse.least), key_of(coarse.greatest));
            let span = highest_key.saturating_sub(lowest_key);
            let shift = (u64::BITS - span.leading_zeros()).saturating_sub(bits);
            ranges.push(BucketRange { lowest_key, highest_key, shift, first_bucket: count });
            count += (span >> shift) as usize + 1;
        }
        Self { ranges, buckets: vec![Bucket::EMPTY; count], settled }
    }

    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "the shift leaves 18 bits")]
    pub fn add(&mut self, number: f64, rows: f64) {
        let (number, key) = (number + 0.0, key_of(number));
        let place = self.ranges.partition_point(|range| range.highest_key < key);
        if let Some(range) = self.ranges.get(place)
            && range.lowest_key <= key
            && rows > 0.0
        {
            let bucket = range.first_bucket + ((key - range.lowest_key) >> range.shift) as usize;
            self.buckets[bucket].merge(Bucket { rows, least: number, greatest: number });
        }
    }

    /// `other` began as a copy of this one, before any number was added.
    pub fn merge(&mut self, other: &Self) {
        self.buckets.iter_mut().zip(&other.buckets).for_each(|(ours, &theirs)| ours.merge(theirs));
    }

    /// If some buckets are too crowded to place an edge, a histogram to which all the numbers must be added again.
    pub fn finer(&self) -> Option<Self> {
        let filled = self.filled();
        let most = CROWDED * filled.iter().map(|bucket| bucket.rows).sum::<f64>();
        let (crowded, settled): (Vec<Bucket>, Vec<Bucket>) =
            filled.into_iter().partition(|bucket| bucket.rows > most && bucket.least < bucket.greatest);
        (!crowded.is_empty()).then(|| Self::within(&crowded, settled))
    }

    /// Ascending.
    fn filled(&self) -> Vec<Bucket> {
        let all = self.settled.iter().chain(&self.buckets).copied();
        let mut filled: Vec<Bucket> = all.filter(|bucket| bucket.rows > 0.0).collect();
        filled.sort_by(|a, b| a.least.total_cmp(&b.least));
        filled
    }

    /// Strictly ascending. A number that many rows share takes a band, and the others share the bands that are left.
    pub fn edges(&self, is_narrow: bool) -> Vec<f64> {
        let filled = self.filled();
        let mut rows_left: f64 = filled.iter().map(|bucket| bucket.rows).sum();
        let (mut edges, mut in_band, mut previous) = (Vec::new(), 0.0, f64::NEG_INFINITY);
        for Bucket { rows, least, .. } in filled {
            let bands_left = BANDS - edges.len();
            if bands_left > 1 && in_band > 0.0 && in_band + rows / 2.0 > rows_left / (bands_left as f64) {
                edges.push(round_edge(previous, least, is_narrow));
                rows_left -= in_band;
                in_band = 0.0;
            }
            in_band += rows;
            previous = least;
        }
        edges
    }
}

/// A number of few digits that is above `below`, and at most `least`.
fn round_edge(below: f64, least: f64, is_narrow: bool) -> f64 {
    let as_compared = |edge: f64| if is_narrow { f64::from(round_to_narrow(edge)) } else { edge };
    let rounded = (0..MOST_DIGITS).map(|decimals| format!("{least:.decimals$e}"));
    let shortest = is_narrow.then(|| round_to_narrow(least).to_string());
    let mut edges = rounded.chain(shortest).filter_map(|text| text.parse::<f64>().ok());
    edges.find(|&edge| below < as_compared(edge) && as_compared(edge) <= least).unwrap_or(least)
}

#[cfg(test)]
mod tests {
    use super::NumberCounts;

    #[test]
    fn even_numbers_get_even_bands_and_a_common_one_gets_its_own() {
        let mut counts = NumberCounts::new(0.0, 99.0);
        (0..100).for_each(|number| counts.add(f64::from(number), 1.0));
        assert_eq!(counts.edges(false), [10.0, 20.0, 30.0, 40.0, 50.0, 60.0, 70.0, 80.0, 90.0]);
        counts.add(0.0, 10_000.0);
        assert_eq!(counts.edges(false)[..3], [1.0, 12.0, 23.0]);
        assert!(counts.finer().is_none());
    }

    #[test]
    fn a_stray_zero_leaves_large_numbers_their_bands() {
        let numbers = (0..1000).map(|step| 1.7e9 + f64::from(step)).chain([0.0, f64::NAN, f64::INFINITY]);
        let count = |mut counts: NumberCounts| {
            numbers.clone().for_each(|number| counts.add(number, 1.0));
            counts
        };
        let mut counts = count(NumberCounts::new(0.0, 1.7e9 + 999.0));
        while let Some(finer) = counts.finer() {
            counts = count(finer);
        }
        let edges = counts.edges(false);
        assert_eq!(edges.len(), 9);
        assert!(edges.windows(2).all(|pair| (99.0..=101.0).contains(&(pair[1] - pair[0]))));
    }
}
