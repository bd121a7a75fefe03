//! Sorts the float64 rows of a range, with both classes in one list.

use super::group::{Group, KeyRange, Keyed, Weighted};
use super::runs::Visitor;
use super::side::Side;
use super::sorted_rows::{take_counted, take_weighted};
use crate::block::CountedKeys;
use crate::tuning::LONG_RUN;
use crate::{Block, Error, key, radix_sort};

/// The rows of one range, ascending. The key of each is its distance from `floor`, and then its class as one bit.
#[derive(Default)]
pub(super) struct WideSorter {
    unweighted: Vec<u64>,
    weighted: Vec<Weighted>,
    /// Of the list that is in use, the rows that are not yet in a block.
    left: usize,
    floor: u64,
    spare: Vec<u64>,
}

impl WideSorter {
    /// Takes the rows within `keys` of the negative side and the positive, if each is a single float64 row.
    /// It says whether they were, and were few enough to sort.
    pub(super) fn sort(
        &mut self,
        page: u16,
        sides: [Option<&Side>; 2],
        keys: &KeyRange,
    ) -> Result<bool, Error> {
        // The scores that round into a page span fewer than 2^63 keys, which leaves a bit for the class.
        self.floor = key::wide(key::narrow_score(key::join(page, 0)).next_down().into());
        self.unweighted.clear();
        self.weighted.clear();
        let mut present = sides.iter().flatten();
        if !present.clone().all(|side| side.has_only_single_rows()) {
            return Ok(false);
        }
        let (floor, spare) = (self.floor, &mut self.spare);
        let sorted = match present.any(|side| side.has_weighted_rows()) {
            true => gather_and_sort(&mut self.weighted, spare, floor, sides, keys)?,
            false => gather_and_sort(&mut self.unweighted, spare, floor, sides, keys)?,
        };
        self.left = self.unweighted.len() + self.weighted.len();
        Ok(sorted)
    }

    /// Takes the highest rows that are left, if there are any: weighted ones into `block`, and others into `counted`.
    pub(super) fn fill(&mut self, counted: &mut CountedKeys<u64>, block: &mut Block) -> bool {
        let Self { unweighted, weighted, left, floor, .. } = self;
        if *left == 0 {
            return false;
        }
        let floor = *floor;
        let key = |tagged: u64| floor + (tagged >> 1);
        if weighted.is_empty() {
            let mut rest = &unweighted[..*left];
            take_counted(&mut rest, counted, |&row| key(row), |row| row & 1 == 1);
            *left = rest.len();
        } else {
            let mut rest = &weighted[..*left];
            let score = |row: &Weighted| key::wide_score(key(row.key));
            let class_and_weight = |row: &Weighted| (row.key & 1 == 1, Group::repeated(0, 1, row.weight));
            take_weighted(&mut rest, block, |row| row.key >> 1, score, class_and_weight);
            *left = rest.len();
        }
        true
    }
}

trait Tagged: Keyed {
    fn tagged(key: u64, weight: f64) -> Self;
}

impl Tagged for u64 {
    #[inline(always)]
    fn tagged(key: u64, _: f64) -> Self {
        key
    }
}

impl Tagged for Weighted {
    #[inline(always)]
    fn tagged(key: u64, weight: f64) -> Self {
        Self { key, weight }
    }
}

fn gather_and_sort<T: Tagged>(
    rows: &mut Vec<T>,
    spare: &mut Vec<u64>,
    floor: u64,
    sides: [Option<&Side>; 2],
    keys: &KeyRange,
) -> Result<bool, Error> {
    for (side, class) in sides.into_iter().zip(0..) {
        let mut gatherer = Gatherer { rows, floor, class, is_full: false };
        side.map_or(Ok(()), |side| side.visit(keys, &mut gatherer))?;
        if gatherer.is_full {
            return Ok(false);
        }
    }
    let words = size_of_val(&rows[..]) / size_of::<u64>();
    spare.resize(spare.len().max(words), 0);
    radix_sort::sort_by_key(rows, bytemuck::cast_slice_mut(&mut spare[..words]), Keyed::key);
    Ok(true)
}

struct Gatherer<'a, T> {
    rows: &'a mut Vec<T>,
    floor: u64,
    class: u64,
    /// A range is small but for one key, which may repeat without end.
    is_full: bool,
}

impl<T: Tagged> Visitor for Gatherer<'_, T> {
    fn visit<E: Keyed>(&mut self, entries: &[E]) {
        self.is_full |= self.rows.len() + entries.len() > LONG_RUN;
        if !self.is_full {
            let (floor, class) = (self.floor, self.class);
            let tagged = |entry: &E| T::tagged((entry.key() - floor) << 1 | class, entry.as_group().weight);
            self.rows.extend(entries.iter().map(tagged));
        }
    }

    fn is_done(&self) -> bool {
        self.is_full
    }
}
