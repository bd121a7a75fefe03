//! The rows of one score column by user, for GAUC.

use bineval_core::shuffle::{Form, Tag, User};
use bineval_core::{Batch, Census, Error, GaucSums, WHOLE};

use crate::groups::{Records, Rows, for_each_group_after, with_shuffle};
use crate::{Evaluator, Room};

pub struct Users {
    records: Records<User>,
    room: Room,
}

impl Users {
    pub fn new(room: &Room) -> Self {
        Self { records: Records::new(&room.rows), room: room.clone() }
    }

    /// `slicings` has the slice of each row, for each slicing.
    pub fn add(&self, batch: Batch, users: &[User], slicings: &[Vec<u32>]) -> Result<(), Error> {
        // Rows of nobody's are all stored as one class, which leaves them out like any such group.
        let describe =
            |number, row: usize, label| (Tag::new(number, label && users[row] != User::NULL), users[row]);
        self.records.add(batch, false, |row, label| describe(WHOLE, row, label))?;
        slicings.iter().try_for_each(|numbers| {
            self.records.add(batch, false, |row, label| describe(numbers[row], row, label))
        })
    }

    /// The sums of each of `slices` slices, by number. `whole` is the column's census.
    pub fn sums(
        mut self,
        evaluator: &Evaluator,
        whole: Census,
        slices: usize,
    ) -> Result<Vec<GaucSums>, Error> {
        let room = &self.room;
        let of_threads = with_shuffle!(self.records, |shuffle| for_each_group_after(
            shuffle.take_parts(),
            &room.rows,
            |sums: &mut Vec<_>, rows| {
                sums.resize(slices, GaucSums::default());
                GaucSums::sift(sums, rows, whole);
            },
            |sums, rows| {
                sums.resize(slices, GaucSums::default());
                add_group(sums, rows, evaluator, whole, room)
            }
        ))?;
        let mut sums = vec![GaucSums::default(); slices];
        for theirs in of_threads {
            sums.iter_mut().zip(theirs).for_each(|(ours, theirs)| ours.combine(theirs));
        }
        Ok(sums)
    }
}

#[inline(always)]
fn add_group<F: Form>(
    sums: &mut [GaucSums],
    rows: Rows<F, User>,
    evaluator: &Evaluator,
    whole: Census,
    room: &Room,
) -> Result<(), Error> {
    let first = rows.first()?;
    let sums = &mut sums[first.tag.number() as usize];
    sums.has_null |= { first.extra } == User::NULL;
    match rows {
        Rows::Few(rows) => sums.add_rows(rows),
        many => {
            let (masses, auc) = many.with_tally(whole, &room.tally, |tallied| evaluator.roc_auc(tallied))?;
            sums.add(masses, auc);
        }
    }
    Ok(())
}
