//! Puts the columns of both sides together, and hands the rows on as those of one file.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use bineval_core::lock;
use bineval_model::JoinCounts;
use bineval_model::request::Unmatched;

use super::frame::Frame;
use super::plan::JoinPlan;
use super::side::Side;
use super::{LEFT, RIGHT};
use crate::assemble::{RowOrigin, WantedRows, assemble, open_column};
use crate::decode::Decoded;
use crate::error::{Error, Fault, Place};
use crate::names::{Binding, Role};
use crate::pairing::{PairCounts, Pairing};
use crate::run::FileRead;
use crate::values::{Column, DecimalMarks, KeptColumn, read_join_keys};

pub(super) struct Joined<'a> {
    /// It stands for all the joined rows.
    pub(super) file: FileRead<'a>,
    pub(super) plan: &'a JoinPlan,
    pub(super) sides: [&'a Side<'a>; 2],
    marks: [Mutex<DecimalMarks>; 2],
    counts: PairCounts,
    unmatched_right: AtomicU64,
}

/// Some rows of one side, as its decoder gives them.
#[derive(Clone, Copy)]
pub(super) struct SideBatch<'a, 'b> {
    pub(super) side: usize,
    pub(super) file: &'a FileRead<'a>,
    pub(super) binding: &'a Binding,
    pub(super) decoded: &'b Decoded<'a>,
}

/// Some rows of the inputs.
#[derive(Clone, Copy)]
pub(super) enum Left<'a, 'b> {
    Decoded(SideBatch<'a, 'b>),
    Kept(&'a Frame),
}

/// What messages know a kept row by.
#[derive(Clone, Copy)]
pub(super) enum RowIdentity<'a> {
    Keys(&'a KeptColumn),
    /// The position of the first of the rows, from 0.
    Position(u64),
}

impl<'a> SideBatch<'a, '_> {
    fn column(self, place: usize) -> Result<Column<'a>, Error> {
        open_column(self.file, self.binding, self.decoded, place)
    }

    pub(super) fn keys(self, plan: &JoinPlan, rows: Range<usize>) -> Result<KeptColumn, Error> {
        let (wanted, first) = (&plan.wanted[self.side], plan.carried(self.side));
        let columns = (first..wanted.len()).map(|place| self.column(place)).collect::<Result<Vec<_>, _>>()?;
        read_join_keys(&columns, rows).map_err(|(place, (row, fault))| {
            fault.at((self.decoded.locate)(row)).in_column(&wanted[first + place].name)
        })
    }

    /// Copies its rows, a stretch that stays in cache at a time. Those that a table has deleted are left out.
    pub(super) fn for_each_frame(
        self,
        joined: &Joined,
        mut take: impl FnMut(Frame) -> Result<(), Error>,
    ) -> Result<(), Error> {
        const FRAME_ROWS: usize = 1 << 15;
        joined.note_dialect(self);
        let plan = joined.plan;
        let columns =
            (0..plan.carried(self.side)).map(|place| self.column(place)).collect::<Result<Vec<_>, _>>()?;
        for start in (0..self.decoded.rows).step_by(FRAME_ROWS) {
            let rows = start..self.decoded.rows.min(start + FRAME_ROWS);
            let mut frame =
                Frame(columns.iter().map(|column| KeptColumn::of(column, rows.clone())).collect());
            if plan.key_columns > 0 {
                frame.0.push(self.keys(plan, rows.clone())?);
            }
            let frame = frame.without_deleted(rows, self.decoded.is_deleted);
            if frame.rows() > 0 {
                take(frame)?;
            }
        }
        Ok(())
    }
}

impl<'a> Joined<'a> {
    pub(super) fn new(file: FileRead<'a>, plan: &'a JoinPlan, sides: [&'a Side<'a>; 2]) -> Self {
        Self {
            file,
            plan,
            sides,
            marks: Default::default(),
            counts: PairCounts::default(),
            unmatched_right: AtomicU64::new(0),
        }
    }

    fn note_dialect(&self, batch: SideBatch) {
        if lock(&batch.file.marks).expects_commas {
            lock(&self.marks[batch.side]).expects_commas = true;
        }
    }

    /// `right` has a row for each of `left`, or no columns if none has a partner. `has_partner` is empty if all have one.
    pub(super) fn deliver(
        &self,
        left: Left,
        right: &[KeptColumn],
        has_partner: &[bool],
        identity: RowIdentity,
    ) -> Result<(), Error> {
        let (count, is_deleted, kept) = match left {
            Left::Decoded(batch) => {
                self.note_dialect(batch);
                (batch.decoded.rows, batch.decoded.is_deleted, &[][..])
            }
            Left::Kept(frame) => (frame.rows(), &[][..], &frame.0[..self.plan.carried(LEFT)]),
        };
        let left_texts = Vec::from_iter(kept.iter().map(|column| column.texts(&[])));
        let right_texts = Vec::from_iter(right.iter().map(|column| column.texts(has_partner)));
        let column = |&(side, place): &(usize, usize)| match (side, left) {
            (LEFT, Left::Decoded(batch)) => batch.column(place).map(Column::shortened),
            (LEFT, Left::Kept(_)) => Ok(kept[place].column(&left_texts[place], &[])),
            _ => Ok(right
                .get(place)
                .map_or_else(Column::nulls, |column| column.column(&right_texts[place], has_partner))),
        };
        let columns = self.plan.sources.iter().map(column).collect::<Result<Vec<_>, _>>()?;

        let key = |row| {
            if let RowIdentity::Keys(keys) = identity { keys.cell(row).to_string() } else { String::new() }
        };
        let place = |side: usize, row, fault: Fault| match (side, left, identity) {
            (LEFT, Left::Decoded(batch), _) => {
                fault.at((batch.decoded.locate)(row)).in_file(&batch.file.part.path)
            }
            (.., RowIdentity::Position(first)) => {
                fault.at(Place::Row(first + row as u64 + 1)).in_file(&self.sides[side].path())
            }
            _ if matches!(fault, Fault::NoPartner(_)) => Error::from(fault).in_file(&self.sides[side].path()),
            _ => Error::from(fault).within(format!("key {}", key(row))).in_file(&self.sides[side].path()),
        };
        let pairing = Pairing {
            rule: self.file.run.options.columns.unmatched,
            has_partner,
            counts: &self.counts,
            sides: &Vec::from_iter(self.plan.sources.iter().map(|&(side, _)| side)),
            marks: &self.marks,
            refuse: &|row| place(LEFT, row, Fault::NoPartner(key(row))),
            explain: &|wanted, row, fault| place(self.plan.sources[wanted].0, row, fault),
        };
        assemble(
            &self.file,
            &self.plan.binding,
            WantedRows { columns: &columns, count, is_deleted, origin: RowOrigin::Join(&pairing) },
        )
    }

    /// Each condition's number, with the side and the place of its column.
    fn conditions(&self) -> impl Iterator<Item = (usize, (usize, usize))> {
        let wanted = self.file.run.wanted.iter().zip(&self.plan.sources);
        wanted.filter_map(
            |(wanted, &source)| {
                if let Role::Filter(number) = wanted.role { Some((number, source)) } else { None }
            },
        )
    }

    /// Counts and returns those of the joined side's partnerless `rows` that meet the conditions on its own columns.
    pub(super) fn count_unmatched(&self, right: &Frame, mut rows: Vec<usize>) -> Vec<usize> {
        for (number, (_, place)) in
            self.conditions().filter(|&(_, (side, _))| side == RIGHT && right.rows() > 0)
        {
            let texts = right.0[place].texts(&[]);
            let column = right.0[place].column(&texts, &[]);
            let mut filter = self.file.run.filters[number].on_batch(&column, 0..right.rows());
            rows.retain(|&row| !matches!(filter.keeps(row, &mut DecimalMarks::default()), Ok(false)));
        }
        self.unmatched_right.fetch_add(rows.len() as u64, Relaxed);
        rows
    }

    /// With a condition on the inputs, a row's partner may be in a file that was never opened. With two samples, it may be in the
    /// other.
    pub(super) fn refuses_unmatched_right(&self) -> bool {
        let columns = &self.file.run.options.columns;
        columns.unmatched == Unmatched::Error
            && !columns.has_two_samples()
            && self.conditions().all(|(_, (side, _))| side == RIGHT)
    }

    pub(super) fn finish(self) -> Result<JoinCounts, Error> {
        self.marks.iter().try_for_each(|marks| lock(marks).check())?;
        Ok(JoinCounts {
            matched: self.counts.matched.into_inner(),
            unmatched: self.counts.unmatched.into_inner(),
            unmatched_right: self.unmatched_right.into_inner(),
        })
    }
}
