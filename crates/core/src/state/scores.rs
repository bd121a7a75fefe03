//! A block of an exact state: distinct scores, descending, in little more than a byte each when dense.

use super::bytes::{FrameCursor, malformed, put_float, put_integer};
use crate::tally::{ScoreRange, Scratch, Tally};
use crate::{Distinct, Error, Group, RowCounts, Sum, key};

pub(crate) const MOST_SCORES: usize = 1 << 16;

/// The fields of the byte that starts each entry, as a shift and a greatest value: the keys skipped
/// since the last entry, the negative rows and the positive rows. What a full field lacks follows it.
const FIELDS: [(u32, u8); 3] = [(6, 3), (3, 7), (0, 7)];

pub struct ScoreBlock {
    bytes: Vec<u8>,
    entries_start: usize,
    weighted: bool,
    is_narrow: bool,
    /// Whether it decodes to the negatives of its scores.
    pub(super) negates: bool,
    pub(crate) highest: f64,
    pub(crate) lowest: f64,
    /// Negative, then positive.
    pub(crate) rows: [u64; 2],
    pub(crate) weights: [f64; 2],
}

fn key_of(score: f64, is_narrow: bool) -> u64 {
    if is_narrow { key::narrow(key::round_to_narrow(score)).into() } else { key::wide(score) }
}

fn is_float32(score: f64) -> bool {
    f64::from(key::round_to_narrow(score)) == score
}

impl ScoreBlock {
    pub fn encode(range: &ScoreRange, scratch: &mut Scratch, weighted: bool) -> Result<Vec<Self>, Error> {
        let mut encoded = Vec::new();
        let mut scores = Vec::new();
        range.for_each_distinct(scratch, |distinct| {
            scores.push(distinct);
            if scores.len() == MOST_SCORES {
                encoded.push(encode(&scores, weighted));
                scores.clear();
            }
        })?;
        encoded.extend((!scores.is_empty()).then(|| encode(&scores, weighted)));
        encoded.into_iter().map(|bytes| Self::from_bytes(bytes, weighted)).collect()
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Reads only the block's summary, so that one thread can check the order while others decode.
    pub fn from_bytes(bytes: Vec<u8>, weighted: bool) -> Result<Self, Error> {
        let mut cursor = FrameCursor(&bytes);
        let width = cursor.byte()?;
        let highest = cursor.float()?;
        let lowest = cursor.float()?;
        let rows = [cursor.integer()?, cursor.integer()?];
        let weights =
            if weighted { [cursor.amount()?, cursor.amount()?] } else { rows.map(|rows| rows as f64) };
        if !matches!(width, 4 | 8) || rows.iter().any(|&rows| rows > RowCounts::MAX_ROWS) {
            return Err(malformed());
        }
        Ok(Self {
            entries_start: bytes.len() - cursor.0.len(),
            bytes,
            weighted,
            is_narrow: width == 4,
            negates: false,
            highest,
            lowest,
            rows,
            weights,
        })
    }

    pub fn append_to(&self, tally: &Tally) -> Result<(), Error> {
        tally.append_distinct(&self.decode()?, self.is_narrow);
        tally.spill_if_needed()
    }

    pub(crate) fn decode(&self) -> Result<Vec<Distinct>, Error> {
        let mut cursor = FrameCursor(&self.bytes[self.entries_start..]);
        let mut scores = Vec::new();
        let mut unseen_rows = self.rows;
        let mut next_key = key_of(self.highest, self.is_narrow);
        let last_key = key_of(self.lowest, self.is_narrow);
        while !cursor.0.is_empty() && scores.len() < MOST_SCORES {
            let [skipped, negatives, positives] = read_fields(&mut cursor)?;
            let key = next_key
                .checked_sub(skipped)
                .filter(|&key| key >= last_key && (negatives, positives) != (0, 0))
                .ok_or_else(malformed)?;
            next_key = key - 1;
            let score = match u32::try_from(key) {
                Ok(key) if self.is_narrow => key::narrow_score(key).into(),
                _ => key::wide_score(key),
            };
            for (unseen, rows) in unseen_rows.iter_mut().zip([negatives, positives]) {
                *unseen = unseen.checked_sub(rows).ok_or_else(malformed)?;
            }
            scores.push(Distinct {
                score,
                classes: [self.read_group(&mut cursor, negatives)?, self.read_group(&mut cursor, positives)?],
            });
        }
        let ends = scores.first().zip(scores.last()).map(|(first, last)| (first.score, last.score));
        if !cursor.0.is_empty() || unseen_rows != [0, 0] || ends != Some((self.highest, self.lowest)) {
            return Err(malformed());
        }
        if self.negates {
            scores.reverse();
            scores.iter_mut().for_each(|distinct| distinct.score = 0.0 - distinct.score);
        }
        Ok(scores)
    }

    #[inline]
    fn read_group(&self, cursor: &mut FrameCursor, rows: u64) -> Result<Group, Error> {
        if !self.weighted || rows == 0 {
            return Ok(Group::unweighted(0, rows));
        }
        let weight = Some(cursor.amount()?).filter(|&weight| weight > 0.0).ok_or_else(malformed)?;
        Ok(Group {
            key: 0,
            rows,
            weight,
            squares: if rows == 1 { weight * weight } else { cursor.amount()? },
        })
    }
}

#[inline]
fn read_fields(cursor: &mut FrameCursor) -> Result<[u64; 3], Error> {
    let (packed, mut values) = (cursor.byte()?, [0; 3]);
    for (value, (shift, full)) in values.iter_mut().zip(FIELDS) {
        *value = u64::from(packed >> shift & full);
        if *value == u64::from(full) {
            *value = value.checked_add(cursor.integer()?).ok_or_else(malformed)?;
        }
    }
    Ok(values)
}

pub(crate) fn encode(scores: &[Distinct], weighted: bool) -> Vec<u8> {
    let is_narrow = scores.iter().all(|distinct| is_float32(distinct.score));
    let mut bytes = vec![if is_narrow { 4 } else { 8 }];
    put_float(&mut bytes, scores[0].score);
    put_float(&mut bytes, scores[scores.len() - 1].score);
    let groups = |class: usize| scores.iter().map(move |distinct| distinct.classes[class]);
    (0..2).for_each(|class| put_integer(&mut bytes, groups(class).map(|group| group.rows).sum()));
    for class in (0..2).filter(|_| weighted) {
        let mut weight = Sum::default();
        groups(class).for_each(|group| weight += group.weight);
        put_float(&mut bytes, weight.value());
    }

    let mut next_key = key_of(scores[0].score, is_narrow);
    for Distinct { score, classes } in scores {
        let key = key_of(*score, is_narrow);
        let values = [std::mem::replace(&mut next_key, key - 1) - key, classes[0].rows, classes[1].rows];
        let fields = || values.into_iter().zip(FIELDS);
        bytes.push(
            fields()
                .map(|(value, (shift, full))| u8::try_from(value).unwrap_or(full).min(full) << shift)
                .sum(),
        );
        fields()
            .filter_map(|(value, (_, full))| value.checked_sub(full.into()))
            .for_each(|rest| put_integer(&mut bytes, rest));
        for group in classes.iter().filter(|group| weighted && group.rows > 0) {
            put_float(&mut bytes, group.weight);
            if group.rows > 1 {
                put_float(&mut bytes, group.squares);
            }
        }
    }
    bytes
}
