//! From the columns of any format to valid rows: filter, read each value, then drop or refuse the missing.

use std::borrow::Cow;
use std::sync::atomic::Ordering::Relaxed;

use bineval_core::{Batch, KeyedRows, Scores, lock};
use bineval_model::request::Missing;

use crate::decode::{BATCH_ROWS, Decoded, Output};
use crate::error::{Error, Fault};
use crate::names::{Binding, Origin, Role};
use crate::run::FileRead;
use crate::values::{
    Cell, Column, DecimalMarks, KnownSlices, Numbers, RowFault, RowMask, SliceColumn, Slicer, UserColumn,
    mark_null_keys, needs_path, read_users,
};

/// Valid rows, with each score column in the order of the request.
#[derive(Default)]
struct ValidRows<'a> {
    labels: Vec<bool>,
    scores: Vec<Numbers<'a>>,
    weights: Option<Cow<'a, [f64]>>,
    slicings: Vec<Vec<u32>>,
    users: UserColumn,
    clusters: UserColumn,
}

impl ValidRows<'_> {
    fn deliver(&self, file_read: &FileRead) -> Result<(), Error> {
        if self.labels.is_empty() {
            return Ok(());
        }
        let weights = self.weights.as_deref();
        let scores = self.scores.iter().map(Numbers::as_scores);
        let batches: Vec<_> = scores.map(|scores| Batch { labels: &self.labels, scores, weights }).collect();
        file_read.deliver(KeyedRows {
            batches: &batches,
            slicings: &self.slicings,
            users: self.users.borrowed(),
            clusters: self.clusters.borrowed(),
        })
    }
}

/// Gives the sink the valid rows among those that were decoded.
pub(crate) struct Assembler<'a> {
    pub(crate) file_read: &'a FileRead<'a>,
    pub(crate) binding: &'a Binding,
}

impl Output for Assembler<'_> {
    fn take<'a>(&'a self, decoded: Decoded<'a>) -> Result<(), Error> {
        self.file_read.run.known_slices.with(|known| assemble(self.file_read, self.binding, decoded, known))
    }
}

fn assemble<'a>(
    file_read: &'a FileRead,
    binding: &'a Binding,
    decoded: Decoded<'a>,
    known_slices: &mut Vec<KnownSlices>,
) -> Result<(), Error> {
    let Decoded { rows: count, field, is_deleted, locate, file_bytes } = decoded;
    file_read.advance(file_bytes);
    let options = file_read.run.options;
    let wanted = &file_read.run.wanted;
    let name_of = |index: usize| match binding.derivations[index] {
        Some(_) => wanted[index].source(),
        None => &wanted[index].name,
    };
    let open = |(index, origin): (usize, &'a Origin)| match *origin {
        Origin::Partition(key) => Ok(Column::constant(Cell::of_partition(&file_read.part.partitions[key].1))),
        Origin::Field { index: place, ref path } => {
            field(place, path).map_err(|fault| Error::from(fault).in_column(name_of(index)))
        }
    };
    let columns = binding.origins.iter().enumerate().map(open).collect::<Result<Vec<_>, _>>()?;
    known_slices.resize_with(options.columns.slicings.len(), KnownSlices::default);
    let slicer = |(slicing, known)| {
        let of_slicing = (0..wanted.len()).filter(|&index| wanted[index].role == Role::Slice(slicing));
        let column =
            |index: usize| SliceColumn::new(index, &columns[index], binding.derivations[index].as_ref());
        Slicer::new(slicing, of_slicing.map(column).collect(), known)
    };
    let mut slicers: Vec<_> = known_slices.iter_mut().enumerate().map(slicer).collect();
    let batch_rows = (options.values_per_task / 2 / columns.len()).clamp(1, BATCH_ROWS);
    for start in (0..count).step_by(batch_rows) {
        options.cancellation.check()?;
        let explain = |index: usize, (row, fault): RowFault| {
            let name = name_of(index);
            let cell = columns[index].cell(row);
            let fault = match &cell {
                _ if matches!(fault, Fault::Sink(_)) => fault,
                Cell::Text(text) if text.trim_ascii().eq_ignore_ascii_case(name.as_bytes()) => {
                    Fault::RepeatedHeader
                }
                Cell::Text(text) if matches!(text.first(), Some(b'[' | b'{')) => needs_path(name, text),
                _ => fault,
            };
            fault.at(locate(row)).in_column(name)
        };
        let rows = start..count.min(start + batch_rows);
        let mut mask = RowMask::new(rows.clone(), options.columns.missing == Missing::Drop);
        mask.filtered.extend(is_deleted.get(rows).unwrap_or_default());
        read_batch(file_read, &columns, &mut slicers, mask, explain)?.deliver(file_read)?;
    }
    Ok(())
}

fn read_batch<'a>(
    file_read: &FileRead,
    columns: &[Column<'a>],
    slicers: &mut [Slicer],
    mut mask: RowMask,
    explain: impl Fn(usize, RowFault) -> Error,
) -> Result<ValidRows<'a>, Error> {
    let run = file_read.run;
    let mut marks = DecimalMarks::default();
    apply_filters(file_read, columns, &mut mask, &mut marks, &explain)?;
    let mut batch = ValidRows::default();
    for (index, (wanted, column)) in run.wanted.iter().zip(columns).enumerate() {
        let read = match wanted.role {
            Role::Label => run.labels.read(column, &mut mask).map(|labels| batch.labels = labels),
            Role::Score => {
                Numbers::read(column, &mut mask, &mut marks).map(|scores| batch.scores.push(scores))
            }
            Role::Weight => {
                read_weights(column, &mut mask, &mut marks).map(|weights| batch.weights = Some(weights))
            }
            Role::Cluster => mark_null_keys(column, &mut mask),
            Role::Filter(_) | Role::Slice(_) | Role::User => Ok(()),
        };
        read.map_err(|fault| explain(index, fault))?;
        marks.place(|row, fault| explain(index, (row, fault)));
    }
    run.rows_dropped.fetch_add(mask.missing.iter().filter(|&&missing| missing).count() as u64, Relaxed);
    if mask.is_whole() || mask.filtered.contains(&false) {
        file_read.has_rows.store(true, Relaxed);
    }
    let survivors = mask.survivors();
    // Only now, since a row that is left out must not make a slice.
    for slicer in slicers {
        slicer.begin_batch(&survivors, &mut marks, &explain)?;
        let numbers = slicer.numbers(run.sink.slice_index(), &survivors);
        batch.slicings.push(numbers.map_err(|(index, fault)| explain(index, fault))?);
    }
    lock(&file_read.marks).merge(marks);
    for (role, users) in [(Role::User, &mut batch.users), (Role::Cluster, &mut batch.clusters)] {
        if let Some(index) = run.wanted.iter().position(|wanted| wanted.role == role) {
            *users = read_users(&columns[index], &survivors).map_err(|fault| explain(index, fault))?;
        }
    }
    if let Some(kept) = survivors.kept {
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
    file_read: &FileRead,
    columns: &[Column],
    mask: &mut RowMask,
    marks: &mut DecimalMarks,
    explain: impl Fn(usize, RowFault) -> Error,
) -> Result<(), Error> {
    let run = file_read.run;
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
    if Batch::first_invalid_weight(&weights).is_none() {
        return Ok(weights);
    }
    let mut rows = mask.rows.clone().zip(weights.iter());
    match rows.find(|&(row, &weight)| !Batch::is_valid_weight(weight) && !mask.is_filtered(row)) {
        Some((row, _)) => Err((row, Fault::Weight(column.cell(row).to_string()))),
        None => Ok(weights),
    }
}

fn gather<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}
