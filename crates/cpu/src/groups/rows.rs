//! The rows of one group, and their tally.

use bineval_core::shuffle::{Extra, Form, Part, Record, Tag};
use bineval_core::tally::TallyView;
use bineval_core::{Error, Group, OwnedBatch, RowCounts};
use bytemuck::Pod;
use rayon::prelude::*;

use crate::counter::ExactCounter;
use crate::tuning::STRIPE_ROWS;
use crate::{Isa, Workspace};

/// There is at least one.
pub(crate) enum GroupRows<'a, F, X> {
    Few(&'a mut [Record<F, X>]),
    /// Too many for one thread to hold.
    Many(Part<'a, Record<F, X>>),
}

impl<F: Form, X: Extra> GroupRows<'_, F, X> {
    pub(crate) fn first(&self) -> Result<Record<F, X>, Error> {
        match self {
            Self::Few(rows) => Ok(rows[0]),
            Self::Many(part) => part.first(),
        }
    }

    pub(crate) fn for_each_piece(
        self,
        workspace: &Workspace,
        visit: impl Fn(&[Record<F, X>]) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        match self {
            Self::Few(rows) => visit(rows),
            Self::Many(part) => for_each_piece(part, workspace, visit),
        }
    }

    /// `whole` says whether the rows have weights, and what widths their column has.
    pub(crate) fn with_tally<R>(
        self,
        whole: RowCounts,
        workspace: &Workspace,
        work: impl FnOnce(&TallyView) -> Result<R, Error>,
    ) -> Result<R, Error> {
        match self {
            Self::Few(rows) => work(&TallyView::consuming(rows, whole)),
            Self::Many(part) => work(
                &count_large(part, whole, workspace, |row| (row.tag, row.form))?
                    .tally()
                    .view()
                    .of_column(whole),
            ),
        }
    }
}

pub(crate) fn for_each_piece<T: Pod + Send + Sync>(
    part: Part<T>,
    workspace: &Workspace,
    visit: impl Fn(&[T]) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    part.split().into_par_iter().try_for_each_init(Vec::new, |rows, piece| {
        workspace.cancellation.check()?;
        piece.read_into(rows)?;
        visit(rows)
    })
}

/// Counts the class and the score that `view` gives for each row.
pub(crate) fn count_large<T: Pod + Send + Sync, F: Form>(
    part: Part<T>,
    whole: RowCounts,
    workspace: &Workspace,
    view: impl Fn(&T) -> (Tag, F) + Sync,
) -> Result<ExactCounter, Error> {
    let counter = ExactCounter::new(whole.weighted, &workspace.pool, Isa::best());
    for_each_piece(part, workspace, |rows| count_piece(&counter, rows, whole, &view))?;
    Ok(counter)
}

/// Counts some of the rows of `count_large`, on the calling thread.
pub(crate) fn count_piece<T, F: Form>(
    counter: &ExactCounter,
    rows: &[T],
    whole: RowCounts,
    view: impl Fn(&T) -> (Tag, F),
) -> Result<(), Error> {
    let count_singles = |rows: &[T]| {
        let rows = rows
            .iter()
            .map(&view)
            .map(|(tag, form)| (tag.is_positive(), form.score(), form.as_group().weight));
        counter.count(OwnedBatch::of_rows(rows, whole).batch())
    };
    if size_of::<F>() < size_of::<Group>() {
        return rows.chunks(STRIPE_ROWS).try_for_each(count_singles);
    }
    let plain = |(tag, form): (Tag, F)| Record { tag: Tag::new(0, tag.is_positive()), form, extra: () };
    counter.shared_tally().add_rows(&mut Vec::from_iter(rows.iter().map(&view).map(plain)), whole);
    counter.shared_tally().spill_if_needed()
}
