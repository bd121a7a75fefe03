//! The tallies of one score column in which a row weighs its cost times its weight: of the whole, and of each slice.

use bineval_core::shuffle::{Form, Record, Tag};
use bineval_core::tally::{Tally, TallyView};
use bineval_core::{Batch, Error, Group, KeyedRows, RowCounts, Weighted, key};

use crate::groups::{GroupRows, Records, count_piece, for_each_group, for_each_piece, with_shuffle};
use crate::{ExactCounter, Isa, Workspace};

pub struct RowCosts {
    whole: ExactCounter,
    /// A slice's two tallies are needed at once, so its rows are kept here, each with its weighted cost.
    slices: Records<f64>,
    workspace: Workspace,
}

impl RowCosts {
    pub fn new(workspace: &Workspace) -> Self {
        Self {
            whole: ExactCounter::new(true, &workspace.pool, Isa::best()),
            slices: Records::new(workspace),
            workspace: workspace.clone(),
        }
    }

    /// `batch` is this column's among those of `rows`. In a run that is not `weighted`, any weights are trials.
    pub fn add(&self, batch: Batch, rows: KeyedRows, weighted: bool) -> Result<(), Error> {
        let cost_of = |(row, &label): (usize, &bool)| {
            let of_class = rows.costs[usize::from(label)];
            let cost = if of_class.is_empty() { 0.0 } else { of_class[row] };
            cost * batch.weights.map_or(1.0, |weights| weights[row])
        };
        let costs = Vec::from_iter(batch.labels.iter().enumerate().map(cost_of));
        if Batch::first_invalid_weight(&costs).is_some() {
            return Err(Error::CostScale);
        }
        self.whole.count(Batch { weights: Some(&costs[..]), ..batch })?;
        rows.slicings.iter().try_for_each(|numbers| match batch.weights.filter(|_| !weighted) {
            Some(trials) => self.add_trials(batch, trials, numbers, &costs),
            None => self.slices.add(batch, |row, label| Some((Tag::new(numbers[row], label), costs[row]))),
        })
    }

    /// Each row joins its slice as so many unweighted rows, with the cost of them all.
    #[expect(clippy::cast_possible_truncation, reason = "trials are whole")]
    fn add_trials(&self, batch: Batch, trials: &[f64], numbers: &[u32], costs: &[f64]) -> Result<(), Error> {
        let record = |row: usize| Record {
            tag: Tag::new(numbers[row], batch.labels[row]),
            form: Group::unweighted(key::wide(batch.scores.at(row)), trials[row] as u64),
            extra: costs[row],
        };
        self.slices.grouped.extend((0..trials.len()).filter(|&row| trials[row] > 0.0).map(record))
    }

    /// Takes part of one of a slice's two tallies, which were counted elsewhere.
    pub fn add_counted(&self, records: &[Record<Group>], are_costs: bool) -> Result<(), Error> {
        self.slices.grouped.extend(records.iter().map(|&Record { tag, form, .. }| match are_costs {
            // It stands for no rows, since those come with their weights.
            true => Record { tag, form: Group::unweighted(form.order(), 0), extra: form.weight },
            false => Record { tag, form, extra: 0.0 },
        }))
    }

    /// The tally of the costs of every row so far.
    pub fn whole(&mut self) -> &mut Tally {
        self.whole.tally()
    }

    /// What `work` makes of each slice's number, its tally and that of its costs, in no order. `whole` has the
    /// column's row counts.
    pub fn map_slices<T: Send>(
        &mut self,
        whole: RowCounts,
        work: impl Fn(usize, &TallyView, &TallyView) -> Result<T, Error> + Sync,
    ) -> Result<Vec<(usize, T)>, Error> {
        let workspace = &self.workspace;
        let results = with_shuffle!(self.slices, |shuffle| for_each_group(
            shuffle.parts(),
            workspace,
            |results: &mut Vec<_>, rows| {
                let number = rows.first()?.tag.number() as usize;
                let result = with_tallies(rows, whole, workspace, |view, costs| work(number, view, costs))?;
                results.push((number, result));
                Ok(())
            }
        ))?;
        Ok(results.into_iter().flatten().collect())
    }
}

fn with_tallies<F: Form, R>(
    rows: GroupRows<F, f64>,
    whole: RowCounts,
    workspace: &Workspace,
    work: impl FnOnce(&TallyView, &TallyView) -> Result<R, Error>,
) -> Result<R, Error> {
    let of_costs = RowCounts { weighted: true, ..whole };
    let weighing_its_cost =
        |row: &Record<F, f64>| (row.tag, <Weighted as Form>::new(row.form.score(), row.extra));
    let with_rows = |records: &[Record<F, f64>]| -> Vec<Record<F, f64>> {
        records.iter().copied().filter(|record| record.form.as_group().rows > 0).collect()
    };
    match rows {
        GroupRows::Few(rows) => {
            let costs = rows.iter().map(weighing_its_cost).map(|(tag, form)| Record { tag, form, extra: () });
            let mut costs = Vec::from_iter(costs);
            let mut weights = with_rows(&rows[..]);
            work(
                &TallyView::consuming(&mut weights[..], whole),
                &TallyView::of_rows(&mut costs[..], of_costs),
            )
        }
        GroupRows::Many(part) => {
            let mut weights = ExactCounter::new(whole.weighted, &workspace.pool, Isa::best());
            let mut costs = ExactCounter::new(true, &workspace.pool, Isa::best());
            for_each_piece(part, workspace, |rows| {
                count_piece(&weights, &with_rows(rows)[..], whole, |row: &Record<F, f64>| {
                    (row.tag, row.form)
                })?;
                count_piece(&costs, rows, of_costs, weighing_its_cost)
            })?;
            let view = weights.tally().view().of_column(whole);
            let view_of_costs = costs.tally().view().of_column(of_costs);
            work(&view, &view_of_costs)
        }
    }
}
