//! Round edges that cut a column of numbers into bands of similar size. They do not depend on the order of the rows.

use crate::key::round_to_narrow;

const BANDS: usize = 10;
/// Even across zero, a bucket then spans under 2% of its numbers.
const BUCKET_BITS: u32 = 18;
/// Float32 tells apart any two numbers of so many digits.
const MOST_DIGITS: usize = 6;

/// A fine histogram of the finite numbers of one column.
pub struct NumberCounts {
    lowest_key: u64,
    shift: u32,
    /// The rows of each, and its least number.
    buckets: Vec<(f64, f64)>,
}

/// It has the order of the numbers, and both zeros share one.
fn key_of(number: f64) -> u64 {
    let bits = (number + 0.0).to_bits();
    if bits >> 63 == 1 { !bits } else { bits | (1 << 63) }
}

impl NumberCounts {
    /// For numbers within this range, which is empty if `lowest` is the higher.
    #[expect(clippy::cast_possible_truncation, reason = "the shift leaves 18 bits")]
    pub fn new(lowest: f64, highest: f64) -> Self {
        let span = key_of(highest).saturating_sub(key_of(lowest));
        let shift = (u64::BITS - span.leading_zeros()).saturating_sub(BUCKET_BITS);
        let buckets = vec![(0.0, f64::INFINITY); (span >> shift) as usize + 1];
        Self { lowest_key: key_of(lowest), shift, buckets }
    }

    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "the shift leaves 18 bits")]
    pub fn add(&mut self, number: f64, rows: f64) {
        if number.is_finite() && rows > 0.0 {
            let bucket = &mut self.buckets[((key_of(number) - self.lowest_key) >> self.shift) as usize];
            *bucket = (bucket.0 + rows, bucket.1.min(number + 0.0));
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for (ours, theirs) in self.buckets.iter_mut().zip(&other.buckets) {
            *ours = (ours.0 + theirs.0, ours.1.min(theirs.1));
        }
    }

    /// Strictly ascending. A number that many rows share takes a band, and the others share the bands that are left.
    pub fn edges(&self, is_narrow: bool) -> Vec<f64> {
        let mut rows_left: f64 = self.buckets.iter().map(|bucket| bucket.0).sum();
        let (mut edges, mut in_band, mut previous) = (Vec::new(), 0.0, f64::NEG_INFINITY);
        for &(rows, least) in self.buckets.iter().filter(|bucket| bucket.0 > 0.0) {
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
    }
}
