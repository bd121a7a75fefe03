//! A store of rows, each in the smallest form that its batch allows.

use bineval_core::shuffle::{Allowance, Extra, Form, Part, Record, Shuffle, Tag};
use bineval_core::tally::{Group, Weighted};
use bineval_core::{Batch, Error, Scores};

use super::Stager;
use super::rows::for_each_piece;

pub(crate) struct Records<X> {
    narrow: Stager<u32, X>,
    wide: Stager<u64, X>,
    weighted: Stager<Weighted, X>,
    /// From saved states.
    pub(crate) grouped: Stager<Group, X>,
    allowance: Allowance,
}

pub(crate) enum AnyShuffle<'a, X> {
    Narrow(&'a mut Shuffle<Record<u32, X>>),
    Wide(&'a mut Shuffle<Record<u64, X>>),
    Weighted(&'a mut Shuffle<Record<Weighted, X>>),
    Grouped(&'a mut Shuffle<Record<Group, X>>),
}

/// Compiles an expression for each form of shuffle, as a generic closure would.
macro_rules! with_shuffle {
    ($records:expr, |$shuffle:ident| $work:expr) => {
        match $records.shuffle()? {
            $crate::groups::AnyShuffle::Narrow($shuffle) => $work,
            $crate::groups::AnyShuffle::Wide($shuffle) => $work,
            $crate::groups::AnyShuffle::Weighted($shuffle) => $work,
            $crate::groups::AnyShuffle::Grouped($shuffle) => $work,
        }
    };
}
pub(crate) use with_shuffle;

/// `describe` is given a row's index and label, and may leave the row out.
#[inline(always)]
pub(crate) fn each_row<F: Form, X: Extra>(
    batch: Batch,
    describe: impl Fn(usize, bool) -> Option<(Tag, X)>,
) -> impl Iterator<Item = Record<F, X>> {
    batch.labels.iter().enumerate().filter_map(move |(row, &label)| {
        let (tag, extra) = describe(row, label)?;
        let form = F::new(batch.scores.at(row), batch.weights.map_or(1.0, |weights| weights[row]));
        Some(Record { tag, form, extra })
    })
}

impl<X: Extra> Records<X> {
    pub(crate) fn new(allowance: &Allowance) -> Self {
        Self {
            narrow: Stager::new(allowance),
            wide: Stager::new(allowance),
            weighted: Stager::new(allowance),
            grouped: Stager::new(allowance),
            allowance: allowance.clone(),
        }
    }

    /// With `needs_wide`, float32 rows get a form that could hold float64.
    pub(crate) fn add(
        &self,
        batch: Batch,
        needs_wide: bool,
        describe: impl Fn(usize, bool) -> Option<(Tag, X)>,
    ) -> Result<(), Error> {
        match (batch.weights, batch.scores) {
            (Some(_), _) => self.weighted.extend(each_row(batch, describe)),
            (None, Scores::F32(_)) if !needs_wide => self.narrow.extend(each_row(batch, describe)),
            (None, _) => self.wide.extend(each_row(batch, describe)),
        }
    }

    /// Every row, in one form. Where forms are mixed, that is the one that can hold any.
    pub(crate) fn shuffle(&mut self) -> Result<AnyShuffle<'_, X>, Error> {
        let in_use = [
            !self.narrow.shuffle()?.is_empty(),
            !self.wide.shuffle()?.is_empty(),
            !self.weighted.shuffle()?.is_empty(),
            !self.grouped.shuffle()?.is_empty(),
        ];
        Ok(match in_use {
            [_, false, false, false] => AnyShuffle::Narrow(self.narrow.shuffle()?),
            [false, _, false, false] => AnyShuffle::Wide(self.wide.shuffle()?),
            [false, false, _, false] => AnyShuffle::Weighted(self.weighted.shuffle()?),
            _ => {
                regroup(std::mem::replace(&mut self.narrow, Stager::new(&self.allowance)), &self.grouped)?;
                regroup(std::mem::replace(&mut self.wide, Stager::new(&self.allowance)), &self.grouped)?;
                regroup(std::mem::replace(&mut self.weighted, Stager::new(&self.allowance)), &self.grouped)?;
                AnyShuffle::Grouped(self.grouped.shuffle()?)
            }
        })
    }
}

fn regroup<F: Form, X: Extra>(mut from: Stager<F, X>, to: &Stager<Group, X>) -> Result<(), Error> {
    let as_group = |row: &Record<F, X>| Record { tag: row.tag, form: row.form.as_group(), extra: row.extra };
    from.shuffle()?
        .take_parts()
        .into_iter()
        .try_for_each(|part| for_each_piece(&Part(&part), |rows| to.extend(rows.iter().map(as_group))))
}
