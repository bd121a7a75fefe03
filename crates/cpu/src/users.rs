//! The rows of one score column by user, for GAUC.

use bineval_core::shuffle::Tag;
use bineval_core::{Batch, Error, GaucSums, Owner, RowCounts, RowUsers, User, WHOLE};

use crate::groups::{GroupRows, Records, for_each_part, with_shuffle};
use crate::{Evaluator, Workspace};

pub struct Users {
    /// The whole population's rows, of the users that have a number.
    numbered: Records<()>,
    others: Records<User>,
    workspace: Workspace,
}

impl Users {
    pub fn new(workspace: &Workspace) -> Self {
        Self {
            numbered: Records::new(workspace),
            others: Records::new(workspace),
            workspace: workspace.clone(),
        }
    }

    /// `slicings` has the slice of each row, for each slicing.
    pub fn add(&self, batch: Batch, users: RowUsers, slicings: &[Vec<u32>]) -> Result<(), Error> {
        let RowUsers { numbers, others } = users;
        if numbers.is_empty() {
            return self.add_any(batch, others, slicings);
        }
        self.numbered.add(batch, false, |row, label| Some((Tag::new(numbers[row], label), ())))?;
        slicings.iter().try_for_each(|slices| {
            let describe =
                |row: usize, label| Some((Tag::new(slices[row], label), User::of_number(numbers[row])));
            self.others.add(batch, false, describe)
        })
    }

    fn add_any(&self, batch: Batch, users: &[User], slicings: &[Vec<u32>]) -> Result<(), Error> {
        // Rows of nobody's are all stored as one class, which leaves them out like any such group.
        let describe =
            |number, row: usize, label| (Tag::new(number, label && users[row] != User::NULL), users[row]);
        let numbered = users.iter().filter(|user| user.number().is_some()).count();
        if numbered > 0 {
            self.numbered
                .add(batch, false, |row, label| Some((Tag::new(users[row].number()?, label), ())))?;
        }
        if numbered < users.len() {
            self.others.add(batch, false, |row, label| {
                users[row].number().is_none().then(|| describe(WHOLE, row, label))
            })?;
        }
        slicings.iter().try_for_each(|numbers| {
            self.others.add(batch, false, |row, label| Some(describe(numbers[row], row, label)))
        })
    }

    /// The sums of each of `slices` slices, by number. `whole` is the column's census.
    pub fn sums(
        self,
        evaluator: &Evaluator,
        whole: RowCounts,
        slices: usize,
    ) -> Result<Vec<GaucSums>, Error> {
        let mut sums = vec![GaucSums::default(); slices];
        add_groups(&mut sums, self.numbered, evaluator, whole, &self.workspace)?;
        add_groups(&mut sums, self.others, evaluator, whole, &self.workspace)?;
        Ok(sums)
    }
}

fn add_groups<X: Owner>(
    sums: &mut [GaucSums],
    mut records: Records<X>,
    evaluator: &Evaluator,
    whole: RowCounts,
    workspace: &Workspace,
) -> Result<(), Error> {
    let slices = sums.len();
    let of_threads = with_shuffle!(records, |shuffle| for_each_part(
        shuffle.take_parts(),
        workspace,
        |sums: &mut Vec<_>, rows, room| {
            sums.resize(slices, GaucSums::default());
            evaluator.isa.run(
                #[inline(always)]
                || GaucSums::take(sums, rows, room, whole),
            );
            Ok(())
        },
        |sums, part| {
            let rows = GroupRows::Many(part);
            sums.resize(slices, GaucSums::default());
            let first = rows.first()?;
            let (class_weights, auc) = rows.with_tally(whole, workspace, |view| evaluator.roc_auc(view))?;
            sums[X::slice(first.tag)].has_null |= first.extra.is_null();
            sums[X::slice(first.tag)].add(class_weights, auc);
            Ok(())
        }
    ))?;
    for theirs in of_threads {
        sums.iter_mut().zip(theirs).for_each(|(ours, theirs)| ours.combine(theirs));
    }
    Ok(())
}
