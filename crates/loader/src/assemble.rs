//! From the columns of any format to valid rows: filter, read each value, then drop or refuse the missing.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use bineval_core::{Batch, Scores, User, lock};

use crate::error::{Error, Fault, Place};
use crate::names::{Binding, Origin, Role};
use crate::run::Reading;
use crate::values::{Cell, Column, DecimalMarks, Numbers, RowFault, Slicer, read_users};

/// Few enough that a batch stays in the second-level cache until it is counted.
pub(crate) const BATCH_ROWS: usize = 1 << 14;

/// Valid rows, with each score column in the order of the request.
pub struct Rows<'a> {
    labels: Vec<bool>,
    scores: Vec<Numbers<'a>>,
    weights: Option<Cow<'a, [f64]>>,
    /// For each slicing, the number of each row's slice.
    pub slicings: Vec<Vec<u32>>,
    /// Empty unless the request names their column.
    pub users: Vec<User>,
}

impl Rows<'_> {
    pub fn count(&self) -> usize {
        self.labels.len()
    }

    pub fn batches(&self) -> impl Iterator<Item = Batch<'_>> {
        self.scores.iter().map(|scores| Batch {
            labels: &self.labels,
            scores: scores.as_scores(),
            weights: self.weights.as_deref(),
        })
    }
}

/// Which rows of a batch go on. Both lists stay empty while every row does.
pub(crate) struct RowMask {
    pub(crate) rows: Range<usize>,
    filtered: Vec<bool>,
    missing: Vec<bool>,
    may_drop: bool,
}

impl RowMask {
    pub(crate) fn is_whole(&self) -> bool {
        self.filtered.is_empty()
    }

    pub(crate) fn is_filtered(&self, row: usize) -> bool {
        self.filtered.get(row - self.rows.start) == Some(&true)
    }

    pub(crate) fn mark_missing(&mut self, row: usize, cell: &Cell) -> Result<(), Fault> {
        if !self.may_drop {
            return Err(Fault::Missing(cell.to_string()));
        }
        self.missing.resize(self.rows.len(), false);
        self.missing[row - self.rows.start] = true;
        Ok(())
    }

    fn survivors(&self) -> Option<Vec<usize>> {
        let is_out = |list: &[bool], row: usize| list.get(row) == Some(&true);
        let all = 0..self.rows.len();
        (!self.filtered.is_empty() || !self.missing.is_empty())
            .then(|| all.filter(|&row| !is_out(&self.filtered, row) && !is_out(&self.missing, row)).collect())
    }
}

/// Delivers `count` rows. `field` gives a column for a place in the binding's fields, and an element.
pub(crate) fn assemble<'a>(
    reading: &'a Reading,
    binding: &Binding,
    count: usize,
    field: impl Fn(usize, Option<usize>) -> Result<Column<'a>, Fault>,
    locate: impl Fn(usize) -> Place,
) -> Result<(), Error> {
    let wanted = &reading.run.wanted;
    let open = |(index, origin): (usize, &Origin)| match *origin {
        Origin::Partition(key) => Ok(Column::constant(Cell::of_partition(&reading.part.partitions[key].1))),
        Origin::Field { index: place, element } => {
            field(place, element).map_err(|fault| Error::from(fault).in_column(&wanted[index].name))
        }
    };
    let columns = binding.origins.iter().enumerate().map(open).collect::<Result<Vec<_>, _>>()?;
    let slicer = |slicing| {
        let is_of_slicing = |&(index, _): &(usize, _)| wanted[index].role == Role::Slice(slicing);
        Slicer::new(slicing, columns.iter().enumerate().filter(is_of_slicing).collect())
    };
    let mut slicers: Vec<_> = (0..reading.run.request.slicings.len()).map(slicer).collect();
    for start in (0..count).step_by(BATCH_ROWS) {
        reading.run.request.check_stop()?;
        let explain = |index: usize, (row, fault): RowFault| {
            let (name, cell) = (&wanted[index].name, columns[index].cell(row));
            let fault = match &cell {
                _ if matches!(fault, Fault::Sink(_)) => fault,
                Cell::Text(text) if text.trim_ascii().eq_ignore_ascii_case(name.as_bytes()) => {
                    Fault::RepeatedHeader
                }
                Cell::Text(text) if matches!(text.first(), Some(b'[' | b'{')) => {
                    Fault::NeedsIndex(name.clone())
                }
                _ => fault,
            };
            fault.at(locate(row)).in_column(name)
        };
        let rows =
            read_batch(reading, &columns, &mut slicers, start..count.min(start + BATCH_ROWS), explain)?;
        if rows.count() > 0 {
            reading.deliver(&rows)?;
        }
    }
    Ok(())
}

fn read_batch<'a>(
    reading: &Reading,
    columns: &[Column<'a>],
    slicers: &mut [Slicer],
    rows: Range<usize>,
    explain: impl Fn(usize, RowFault) -> Error,
) -> Result<Rows<'a>, Error> {
    let run = reading.run;
    let mut mask =
        RowMask { rows, filtered: Vec::new(), missing: Vec::new(), may_drop: run.request.drop_missing };
    let mut marks = DecimalMarks::default();
    apply_filters(reading, columns, &mut mask, &mut marks, &explain)?;
    let mut batch = Rows {
        labels: Vec::new(),
        scores: Vec::new(),
        weights: None,
        slicings: Vec::new(),
        users: Vec::new(),
    };
    for (index, (wanted, column)) in run.wanted.iter().zip(columns).enumerate() {
        let read = match wanted.role {
            Role::Label => run.labels.read(column, &mut mask).map(|labels| batch.labels = labels),
            Role::Score => {
                Numbers::read(column, &mut mask, &mut marks).map(|scores| batch.scores.push(scores))
            }
            Role::Weight => {
                read_weights(column, &mut mask, &mut marks).map(|weights| batch.weights = Some(weights))
            }
            Role::Filter(_) | Role::Slice(_) | Role::User => Ok(()),
        };
        read.map_err(|fault| explain(index, fault))?;
        marks.place(|row, fault| explain(index, (row, fault)));
    }
    lock(&reading.marks).merge(marks);
    run.rows_dropped.fetch_add(mask.missing.iter().filter(|&&missing| missing).count() as u64, Relaxed);
    if mask.is_whole() || mask.filtered.contains(&false) {
        reading.has_rows.store(true, Relaxed);
    }
    let survivors = mask.survivors();
    if !slicers.is_empty() || run.request.user.is_some() {
        // Only now, since a row that is left out must not make a slice.
        let rows: Vec<_> = match &survivors {
            Some(kept) => kept.iter().map(|row| mask.rows.start + row).collect(),
            None => mask.rows.collect(),
        };
        for slicer in slicers {
            batch
                .slicings
                .push(slicer.numbers(run.slices, &rows).map_err(|(index, fault)| explain(index, fault))?);
        }
        if let Some(index) = run.wanted.iter().position(|wanted| wanted.role == Role::User) {
            batch.users = read_users(&columns[index], &rows).map_err(|fault| explain(index, fault))?;
        }
    }
    if let Some(kept) = survivors {
        batch.labels = gather(&batch.labels, &kept);
        batch.weights = batch.weights.map(|weights| gather(&weights, &kept).into());
        for scores in &mut batch.scores {
            *scores = match scores.as_scores() {
                Scores::F32(scores) => Numbers::F32(gather(scores, &kept).into()),
                Scores::F64(scores) => Numbers::F64(gather(scores, &kept).into()),
            };
        }
    }
    Ok(batch)
}

/// A value that one condition cannot judge is an error only in a row that all the others keep,
/// so that their order does not matter.
fn apply_filters(
    reading: &Reading,
    columns: &[Column],
    mask: &mut RowMask,
    marks: &mut DecimalMarks,
    explain: impl Fn(usize, RowFault) -> Error,
) -> Result<(), Error> {
    let run = reading.run;
    let mut undecided = Vec::new();
    for (index, (wanted, column)) in run.wanted.iter().zip(columns).enumerate() {
        let Role::Filter(number) = wanted.role else { continue };
        let needs_every_row = run.filters[number].needs_every_row();
        let mut filter = run.filters[number].on_batch(column, mask.rows.clone());
        mask.filtered.resize(mask.rows.len(), false);
        for (is_filtered, row) in mask.filtered.iter_mut().zip(mask.rows.clone()) {
            if *is_filtered && !needs_every_row {
                continue;
            }
            match filter.keeps(row, marks) {
                Ok(is_kept) => *is_filtered |= !is_kept,
                Err(fault) => undecided.push((index, (row, fault))),
            }
        }
        marks.place(|row, fault| explain(index, (row, fault)));
        lock(&run.findings)[number].merge(filter.findings);
    }
    let kept = undecided.into_iter().filter(|&(_, (row, _))| !mask.is_filtered(row));
    kept.min_by_key(|&(_, (row, _))| row).map_or(Ok(()), |(index, fault)| Err(explain(index, fault)))
}

fn read_weights<'a>(
    column: &Column<'a>,
    mask: &mut RowMask,
    marks: &mut DecimalMarks,
) -> Result<Cow<'a, [f64]>, RowFault> {
    let weights: Cow<[f64]> = match Numbers::read(column, mask, marks)? {
        Numbers::F32(weights) => weights.iter().map(|&weight| f64::from(weight)).collect(),
        Numbers::F64(weights) => weights,
    };
    let mut rows = mask.rows.clone().zip(weights.iter());
    match rows.find(|&(row, &weight)| !Batch::is_valid_weight(weight) && !mask.is_filtered(row)) {
        Some((row, _)) => Err((row, Fault::Weight(column.cell(row).to_string()))),
        None => Ok(weights),
    }
}

fn gather<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}
