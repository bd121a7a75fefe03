//! A store of rows, each in the smallest form that its batch allows.

use bineval_core::shuffle::{Extra, Form, Record, Shuffle, Tag};
use bineval_core::{Batch, Error, Group, Scores, Weighted};
use bytemuck::Zeroable;

use super::rows::for_each_piece;
use super::writer::ShuffleWriter;
use crate::Workspace;
use crate::tuning::CHUNK;

pub(crate) struct Records<X> {
    pub(crate) narrow: ShuffleWriter<Record<u32, X>>,
    wide: ShuffleWriter<Record<u64, X>>,
    weighted: ShuffleWriter<Record<Weighted, X>>,
    /// From saved states.
    pub(crate) grouped: ShuffleWriter<Record<Group, X>>,
    workspace: Workspace,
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

/// Passes `take` the records of a batch, a chunk at a time, which are made in a loop that vectorizes.
/// `describe` is given a row's index and label, and may leave the row out.
#[inline(always)]
pub(crate) fn for_each_chunk<F: Form, X: Extra, E>(
    batch: Batch,
    describe: impl Fn(usize, bool) -> Option<(Tag, X)>,
    mut take: impl FnMut(&[Record<F, X>]) -> Result<(), E>,
) -> Result<(), E> {
    let (mut forms, mut records) = ([F::zeroed(); CHUNK], [Record::zeroed(); CHUNK]);
    for start in (0..batch.labels.len()).step_by(CHUNK) {
        let chunk = batch.slice(start..batch.labels.len().min(start + CHUNK));
        match chunk.scores {
            Scores::F32(scores) => make_forms(&mut forms, scores, chunk.weights),
            Scores::F64(scores) => make_forms(&mut forms, scores, chunk.weights),
        }
        let mut len = 0;
        for (row, (&label, &form)) in (start..).zip(chunk.labels.iter().zip(&forms)) {
            if let Some((tag, extra)) = describe(row, label) {
                records[len % CHUNK] = Record { tag, form, extra };
                len += 1;
            }
        }
        take(&records[..len])?;
    }
    Ok(())
}

#[inline(always)]
fn make_forms<F: Form>(forms: &mut [F], scores: &[impl Copy + Into<f64>], weights: Option<&[f64]>) {
    for (row, (form, &score)) in forms.iter_mut().zip(scores).enumerate() {
        *form = F::new(score.into(), weights.filter(|_| !F::IS_UNIT).map_or(1.0, |weights| weights[row]));
    }
}

impl<X: Extra> Records<X> {
    pub(crate) fn new(workspace: &Workspace) -> Self {
        let pool = &workspace.pool;
        Self {
            narrow: ShuffleWriter::new(pool),
            wide: ShuffleWriter::new(pool),
            weighted: ShuffleWriter::new(pool),
            grouped: ShuffleWriter::new(pool),
            workspace: workspace.clone(),
        }
    }

    pub(crate) fn add(
        &self,
        batch: Batch,
        describe: impl Fn(usize, bool) -> Option<(Tag, X)>,
    ) -> Result<(), Error> {
        match (batch.weights, batch.scores) {
            (Some(_), _) => stage(&self.weighted, batch, describe),
            (None, Scores::F32(_)) => stage(&self.narrow, batch, describe),
            (None, _) => stage(&self.wide, batch, describe),
        }
    }

    /// Whether each form has rows, in the order of the fields.
    pub(crate) fn forms_in_use(&mut self) -> Result<[bool; 4], Error> {
        Ok([
            !self.narrow.shuffle()?.is_empty(),
            !self.wide.shuffle()?.is_empty(),
            !self.weighted.shuffle()?.is_empty(),
            !self.grouped.shuffle()?.is_empty(),
        ])
    }

    /// Every row, in one form. Where forms are mixed, that is the one that can hold any.
    pub(crate) fn shuffle(&mut self) -> Result<AnyShuffle<'_, X>, Error> {
        Ok(match self.forms_in_use()? {
            [_, false, false, false] => AnyShuffle::Narrow(self.narrow.shuffle()?),
            [false, _, false, false] => AnyShuffle::Wide(self.wide.shuffle()?),
            [false, false, _, false] => AnyShuffle::Weighted(self.weighted.shuffle()?),
            _ => {
                regroup(&mut self.narrow, &self.grouped, &self.workspace)?;
                regroup(&mut self.wide, &self.grouped, &self.workspace)?;
                regroup(&mut self.weighted, &self.grouped, &self.workspace)?;
                AnyShuffle::Grouped(self.grouped.shuffle()?)
            }
        })
    }
}

fn stage<F: Form, X: Extra>(
    writer: &ShuffleWriter<Record<F, X>>,
    batch: Batch,
    describe: impl Fn(usize, bool) -> Option<(Tag, X)>,
) -> Result<(), Error> {
    writer.with_buffers(|buffers| {
        for_each_chunk(batch, describe, |rows| buffers.extend_records(rows.iter().copied()))
    })
}

fn regroup<F: Form, X: Extra>(
    from: &mut ShuffleWriter<Record<F, X>>,
    to: &ShuffleWriter<Record<Group, X>>,
    workspace: &Workspace,
) -> Result<(), Error> {
    let as_group = |row: &Record<F, X>| Record { tag: row.tag, form: row.form.as_group(), extra: row.extra };
    from.shuffle()?.take_parts().into_iter().try_for_each(|(_, part)| {
        for_each_piece(part, workspace, |rows| to.extend(rows.iter().map(as_group)))
    })
}
