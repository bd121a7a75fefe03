//! A reducer: adds up its parcels, and later folds them, within the memory budget.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bineval_core::RowCounts;
use bineval_core::distributed::{Partial, Piece, Section, Totals, pieces};
use bineval_core::fold::AllMetrics;
use bineval_core::tally::{ScoreRange, Tally, TallyView};
use bineval_cpu::{Slices, Workspace};
use bineval_model::Error;

use super::layout::Layout;
use super::{ClusterJob, Message, read, write};
use crate::usage_error;

/// A section with this many scores repays the pages of a tally. Smaller ones are kept as slices are.
const PAGED_SCORES: u64 = 1 << 18;
/// More tallies than this would each have too small a share of the budget.
const MOST_TALLIES: usize = 8;

pub(super) type Folded = BTreeMap<Section, Partial>;

pub fn totals(parcels: impl Iterator<Item = impl AsRef<[u8]>>) -> Result<Message, Error> {
    let mut totals = Totals::default();
    for_each_piece(parcels, |piece| totals.add(piece).map(drop))?;
    write(&totals)
}

impl ClusterJob {
    /// The parcels should be those that this reducer's totals came from. If not, the message says so.
    pub fn fold(
        &self,
        layout: &[u8],
        reducer: usize,
        parcels: impl Iterator<Item = impl AsRef<[u8]>> + Send,
    ) -> Result<Message, Error> {
        let layout: Layout = read(layout)?;
        let setup = self.setup()?;
        let expected = layout.totals.get(reducer).ok_or_else(|| usage_error("there is no such reducer"))?;
        let evaluator = setup.evaluator();
        let fold = |section, view: &TallyView| {
            let (plan, reducers) = layout.plan(&self.job, section)?;
            let class_weights =
                view.ranges.iter().map(ScoreRange::class_weights).collect::<Result<Vec<_>, _>>()?;
            let plan = plan.narrowed(reducers.partition_point(|&other| other < reducer), &class_weights);
            let fold = evaluator.fold::<AllMetrics>(&plan, &view.ranges)?;
            Partial::new(fold, &plan, &view.ranges, &expected.0[&section])
        };
        let folded = setup.runtime.run(|| {
            let mut store = ReducerRows::new(&layout, expected, &setup.workspace());
            for_each_piece(parcels, |piece| store.add(piece))?;
            store.totals.agree_with(expected).then(|| store.map(fold).map_err(Error::from)).transpose()
        });
        write(&folded?)
    }
}

fn for_each_piece(
    mut parcels: impl Iterator<Item = impl AsRef<[u8]>>,
    mut visit: impl FnMut(&Piece) -> Result<(), bineval_core::Error>,
) -> Result<(), Error> {
    parcels
        .try_for_each(|parcel| pieces(parcel.as_ref()).try_for_each(|piece| visit(&piece?)))
        .map_err(Error::from)
}

/// One reducer's rows, by section.
struct ReducerRows {
    totals: Totals,
    large: BTreeMap<Section, Tally>,
    /// Ascending. A section's place here is its number in `small_rows`.
    small: Vec<Section>,
    small_rows: Slices,
    /// Says whether rows have weights, and whether any is float64.
    kind: RowCounts,
}

impl ReducerRows {
    fn new(layout: &Layout, expected: &Totals, workspace: &Workspace) -> Self {
        let model_row_counts = || expected.0.keys().map(|section| layout.sections[section].row_counts);
        let kind = RowCounts {
            has_wide_scores: model_row_counts().any(|row_counts| row_counts.has_wide_scores),
            ..RowCounts::empty(model_row_counts().any(|row_counts| row_counts.weighted))
        };
        let mut large: Vec<_> = expected.0.iter().filter(|(_, total)| total.scores >= PAGED_SCORES).collect();
        large.sort_by_key(|(_, total)| Reverse(total.scores));
        large.truncate(MOST_TALLIES);
        let large: BTreeMap<_, _> = large
            .into_iter()
            .map(|(&section, _)| (section, Tally::new(kind.weighted, &workspace.pool)))
            .collect();
        let small = expected.0.keys().filter(|section| !large.contains_key(section)).copied().collect();
        Self { totals: Totals::default(), large, small, small_rows: Slices::new(workspace), kind }
    }

    /// A piece of a section that was not expected goes only into the totals, which then disagree.
    fn add(&mut self, piece: &Piece) -> Result<(), bineval_core::Error> {
        let block = self.totals.add(piece)?;
        let number =
            self.small.binary_search(&piece.section).ok().and_then(|place| u32::try_from(place).ok());
        match (self.large.get(&piece.section), number) {
            (Some(tally), _) => block.append_to(tally),
            (_, Some(number)) => self.small_rows.add_counted(&block.records(number)?),
            _ => Ok(()),
        }
    }

    fn map(
        mut self,
        fold: impl Fn(Section, &TallyView) -> Result<Partial, bineval_core::Error> + Sync,
    ) -> Result<Folded, bineval_core::Error> {
        let mut folded = Folded::new();
        for (section, mut tally) in self.large {
            folded.insert(section, fold(section, &tally.view())?);
        }
        let small = self.small_rows.map(self.kind, |number, view| fold(self.small[number], view))?;
        folded.extend(small.into_iter().map(|(number, partial)| (self.small[number], partial)));
        Ok(folded)
    }
}
