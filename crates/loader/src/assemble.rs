//! From the columns of any format to valid rows: filter, read each value, then drop or refuse the missing.

use std::borrow::Cow;
use std::sync::atomic::Ordering::Relaxed;

use bineval_core::{Batch, KeyedRows, Scores, Searched, lock};
use bineval_model::request::Missing;

use crate::amounts::{SummedRows, read_costs, read_counts, read_weights};
use crate::decode::{BATCH_ROWS, Decoded, Output};
use crate::error::{Error, Fault, Place};
use crate::names::{Binding, Origin, Role};
use crate::pairing::Pairing;
use crate::run::FileRead;
use crate::values::{
    BatchMarks, Cell, Column, KnownSlices, Numbers, RowFault, RowMask, SliceColumn, Slicer, Survivors,
    UserColumn, mark_null_keys, needs_path, read_users,
};

/// Valid rows, with each score column in the order of the request.
#[derive(Default)]
struct ValidRows<'a> {
    labels: Vec<bool>,
    scores: Vec<Numbers<'a>>,
    weights: Option<Cow<'a, [f64]>>,
    slicings: Vec<Vec<u32>>,
    searched: Vec<Searched<Numbers<'static>>>,
    users: UserColumn,
    clusters: UserColumn,
    /// Negative first.
    costs: [Vec<f64>; 2],
}

impl ValidRows<'_> {
    /// Finds the slice of each surviving row, in each slicing. A search takes a column of many numbers as it is.
    fn number_slices(
        &mut self,
        file_read: &FileRead,
        slicers: &mut [Slicer],
        survivors: &Survivors,
        marks: &mut BatchMarks,
        explain: impl Fn(usize, RowFault) -> Error,
    ) -> Result<(), Error> {
        let run = file_read.run;
        for slicer in slicers {
            if !run.options.columns.over.is_empty() {
                self.searched.push(slicer.searched(survivors));
                if matches!(self.searched.last(), Some(Searched::Numbers(_))) {
                    self.slicings.push(Vec::new());
                    continue;
                }
            }
            slicer.begin_batch(survivors, marks, &explain)?;
            let numbers = slicer.numbers(run.sink.slice_index(), survivors);
            self.slicings.push(numbers.map_err(|(index, fault)| explain(index, fault))?);
        }
        Ok(())
    }

    fn keep_scores_and_costs(&mut self, kept: &[usize]) {
        for costs in self.costs.iter_mut().filter(|costs| !costs.is_empty()) {
            *costs = gather(costs, kept);
        }
        for scores in &mut self.scores {
            *scores = match scores.as_scores() {
                Scores::F32(scores) => Numbers::F32(gather(scores, kept).into()),
                Scores::F64(scores) => Numbers::F64(gather(scores, kept).into()),
            };
        }
    }

    /// A row can be a mistake of only one kind, so its other cost must not count.
    fn clear_costs_of_other_class(&mut self) {
        for (costs, positive) in self.costs.iter_mut().zip([false, true]) {
            costs
                .iter_mut()
                .zip(&self.labels)
                .filter(|(_, label)| **label != positive)
                .for_each(|(cost, _)| *cost = 0.0);
        }
    }

    fn deliver(&self, file_read: &FileRead) -> Result<(), Error> {
        if self.labels.is_empty() {
            return Ok(());
        }
        let weights = self.weights.as_deref();
        let scores = self.scores.iter().map(Numbers::as_scores);
        let batches: Vec<_> = scores.map(|scores| Batch { labels: &self.labels, scores, weights }).collect();
        let searched = Vec::from_iter(self.searched.iter().map(|searched| match searched {
            Searched::Slices => Searched::Slices,
            Searched::Strings => Searched::Strings,
            Searched::Numbers(numbers) => Searched::Numbers(numbers.as_scores()),
        }));
        file_read.deliver(KeyedRows {
            batches: &batches,
            slicings: &self.slicings,
            searched: &searched,
            users: self.users.borrowed(),
            clusters: self.clusters.borrowed(),
            costs: self.costs.each_ref().map(Vec::as_slice),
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
        let Self { file_read, binding } = *self;
        file_read.advance(decoded.file_bytes);
        let open = |index| open_column(file_read, binding, &decoded, index);
        let columns = (0..binding.origins.len()).map(open).collect::<Result<Vec<_>, _>>()?;
        let Decoded { rows: count, is_deleted, locate, .. } = decoded;
        assemble(
            file_read,
            binding,
            WantedRows { columns: &columns, count, is_deleted, origin: RowOrigin::File(locate) },
        )
    }
}

/// Some rows of all the wanted columns.
pub(crate) struct WantedRows<'a, 'b> {
    pub(crate) columns: &'b [Column<'a>],
    pub(crate) count: usize,
    /// For each row, or empty if none is.
    pub(crate) is_deleted: &'b [bool],
    pub(crate) origin: RowOrigin<'b>,
}

#[derive(Clone, Copy)]
pub(crate) enum RowOrigin<'a> {
    /// It says where a row is in the file.
    File(&'a dyn Fn(usize) -> Place),
    Join(&'a Pairing<'a>),
}

/// What messages call the wanted column with this place.
fn name_of<'a>(file_read: &'a FileRead, binding: &Binding, index: usize) -> &'a str {
    let wanted = &file_read.run.wanted[index];
    if binding.derivations[index].is_some() { wanted.source() } else { &wanted.name }
}

/// `index` is its place among the wanted columns.
pub(crate) fn open_column<'a>(
    file_read: &'a FileRead,
    binding: &'a Binding,
    decoded: &Decoded<'a>,
    index: usize,
) -> Result<Column<'a>, Error> {
    match &binding.origins[index] {
        &Origin::Partition(key) => {
            Ok(Column::constant(Cell::of_partition(&file_read.part.partitions[key].1)).untyped())
        }
        Origin::Field { index: place, path } => (decoded.field)(*place, path)
            .map_err(|fault| Error::from(fault).in_column(name_of(file_read, binding, index))),
    }
}

pub(crate) fn assemble(file_read: &FileRead, binding: &Binding, rows: WantedRows) -> Result<(), Error> {
    file_read.run.known_slices.with(|known| assemble_with(file_read, binding, rows, known))
}

fn assemble_with(
    file_read: &FileRead,
    binding: &Binding,
    WantedRows { columns, count, is_deleted, origin }: WantedRows,
    known_slices: &mut Vec<KnownSlices>,
) -> Result<(), Error> {
    let options = file_read.run.options;
    let wanted = &file_read.run.wanted;
    let pairing = if let RowOrigin::Join(pairing) = origin { Some(pairing) } else { None };
    known_slices.resize_with(options.columns.slicings_to_read().len(), KnownSlices::default);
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
            let name = name_of(file_read, binding, index);
            let cell = columns[index].cell(row);
            let fault = match &cell {
                _ if matches!(fault, Fault::Sink(_)) => fault,
                Cell::Text(text) if text.trim_ascii().eq_ignore_ascii_case(name.as_bytes()) => {
                    Fault::RepeatedHeader
                }
                Cell::Text(text) if matches!(text.first(), Some(b'[' | b'{')) => needs_path(name, text),
                _ => fault,
            };
            match origin {
                RowOrigin::File(locate) => fault.at(locate(row)).in_column(name),
                RowOrigin::Join(pairing) => (pairing.explain)(index, row, fault).in_column(name),
            }
        };
        let rows = start..count.min(start + batch_rows);
        let mut mask = RowMask::new(rows.clone(), options.columns.missing == Missing::Drop);
        mask.filtered.extend(is_deleted.get(rows).unwrap_or_default());
        read_batch(file_read, columns, &mut slicers, mask, pairing, explain)?.deliver(file_read)?;
    }
    Ok(())
}

fn read_batch<'a>(
    file_read: &FileRead,
    columns: &[Column<'a>],
    slicers: &mut [Slicer],
    mut mask: RowMask,
    pairing: Option<&Pairing>,
    explain: impl Fn(usize, RowFault) -> Error,
) -> Result<ValidRows<'a>, Error> {
    let run = file_read.run;
    let mut marks = BatchMarks::new(pairing.map_or(&[], |pairing| pairing.sides));
    apply_filters(file_read, columns, &mut mask, &mut marks, &explain)?;
    pairing.map_or(Ok(()), |pairing| pairing.apply(&mut mask))?;
    let may_be_positive = pairing.map_or(&[][..], |pairing| pairing.may_be_positive(&mask));
    let (mut batch, summed) =
        read_values(file_read, columns, &mut mask, &mut marks, may_be_positive, &explain)?;
    let dropped =
        (0..mask.missing.len()).filter(|&place| mask.missing[place]).map(|place| summed.rows_at(place));
    run.rows_dropped.fetch_add(dropped.fold(0, u64::saturating_add), Relaxed);
    if mask.is_whole() || mask.filtered.contains(&false) {
        file_read.has_rows.store(true, Relaxed);
    }
    let mut survivors = mask.survivors();
    if run.options.columns.has_trials() {
        let (places, labels, counts) =
            summed.by_class(survivors.kept.unwrap_or_else(|| (0..mask.rows.len()).collect()).into_iter());
        (survivors.kept, batch.labels, batch.weights) = (Some(places), labels, Some(counts.into()));
    } else if let Some(kept) = &survivors.kept {
        batch.labels = gather(&batch.labels, kept);
        batch.weights = batch.weights.map(|weights| gather(&weights, kept).into());
    }
    // Only now, since a row that is left out must not make a slice.
    batch.number_slices(file_read, slicers, &survivors, &mut marks, &explain)?;
    let so_far = pairing.map_or(std::slice::from_ref(&file_read.marks), |pairing| pairing.marks);
    so_far.iter().zip(marks.of_sides).for_each(|(so_far, marks)| lock(so_far).merge(marks));
    for (role, users) in [(Role::User, &mut batch.users), (Role::Cluster, &mut batch.clusters)] {
        if let Some(index) = run.wanted.iter().position(|wanted| wanted.role == role) {
            *users = read_users(&columns[index], &survivors).map_err(|fault| explain(index, fault))?;
        }
    }
    if let Some(kept) = survivors.kept {
        batch.keep_scores_and_costs(&kept);
    }
    batch.clear_costs_of_other_class();
    Ok(batch)
}

/// Reads the labels, counts, scores, weights and costs of all the rows of a batch, and marks those that lack one.
fn read_values<'a>(
    file_read: &FileRead,
    columns: &[Column<'a>],
    mask: &mut RowMask,
    marks: &mut BatchMarks,
    may_be_positive: &[bool],
    explain: impl Fn(usize, RowFault) -> Error,
) -> Result<(ValidRows<'a>, SummedRows), Error> {
    let run = file_read.run;
    let (mut batch, mut summed) = (ValidRows::default(), SummedRows::default());
    let (has_label, has_trials) = (run.options.columns.label.is_some(), run.options.columns.has_trials());
    if !has_label && !has_trials {
        batch.labels =
            if may_be_positive.is_empty() { vec![true; mask.rows.len()] } else { may_be_positive.to_vec() };
    }
    for (index, (wanted, column)) in run.wanted.iter().zip(columns).enumerate() {
        let marks = marks.of(index);
        let read = match wanted.role {
            Role::Label => where_positive(may_be_positive, mask, |mask| run.labels.read(column, mask))
                .map(|labels| batch.labels = labels),
            Role::Events => where_positive(may_be_positive, mask, |mask| read_counts(column, mask, marks))
                .map(|events| summed.events = events),
            Role::Trials => read_counts(column, mask, marks).and_then(|trials| {
                summed.trials = trials;
                summed.check(mask)
            }),
            Role::Score => Numbers::read(column, mask, marks).map(|scores| batch.scores.push(scores)),
            Role::Weight => read_weights(column, mask, marks).map(|weights| batch.weights = Some(weights)),
            Role::Cost { positive } => {
                let lacks_the_class = |place| {
                    if has_trials {
                        summed.count_of(place, positive) <= 0.0
                    } else {
                        batch.labels[place] != positive
                    }
                };
                let costs = mask.passing_over(lacks_the_class, |mask| read_costs(column, mask, marks));
                costs.map(|costs| batch.costs[usize::from(positive)] = costs)
            }
            Role::Cluster => mark_null_keys(column, mask),
            Role::Filter(_) | Role::Slice(_) | Role::User | Role::Key => Ok(()),
        };
        read.map_err(|fault| explain(index, fault))?;
        marks.place(|row, fault| explain(index, (row, fault)));
    }
    Ok((batch, summed))
}

/// Reads labels or events in the rows that may be positive, and gives the others none. All may if the list is empty.
fn where_positive<T: Default>(
    may_be_positive: &[bool],
    mask: &mut RowMask,
    read: impl FnOnce(&mut RowMask) -> Result<Vec<T>, RowFault>,
) -> Result<Vec<T>, RowFault> {
    if may_be_positive.is_empty() {
        return read(mask);
    }
    let mut values = mask.passing_over(|place| !may_be_positive[place], read)?;
    values
        .iter_mut()
        .zip(may_be_positive)
        .filter(|(_, may)| !**may)
        .for_each(|(value, _)| *value = T::default());
    Ok(values)
}

/// A value that one condition cannot judge is an error only in a row that all the others keep,
/// so that their order does not matter.
fn apply_filters(
    file_read: &FileRead,
    columns: &[Column],
    mask: &mut RowMask,
    marks: &mut BatchMarks,
    explain: impl Fn(usize, RowFault) -> Error,
) -> Result<(), Error> {
    let run = file_read.run;
    let mut undecided = Vec::new();
    for (index, (wanted, column)) in run.wanted.iter().zip(columns).enumerate() {
        let Role::Filter(number) = wanted.role else { continue };
        let marks = marks.of(index);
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
        lock(&run.evidence)[number].merge(filter.evidence);
    }
    let kept = undecided.into_iter().filter(|&(_, (row, _))| !mask.is_filtered(row));
    kept.min_by_key(|&(_, (row, _))| row).map_or(Ok(()), |(index, fault)| Err(explain(index, fault)))
}

fn gather<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}
