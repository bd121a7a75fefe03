//! One attempt at an answer, once the parcels have reached their reducers.

use std::collections::BTreeMap;

use bineval_core::distributed::{Cuts, GroupCuts, Section, Total};
use bineval_core::fold::Plan;
use bineval_core::tally::TallyView;
use bineval_model::{Error, Slice, Target};
use serde::de::DeserializeOwned;

use crate::aggregator::Setup;
use crate::distributed::job::{Ask, Studies};
use crate::distributed::layout::Layout;
use crate::distributed::tasks::{Answered, Destination, Pass, Step, Stretch};
use crate::distributed::{Cluster, Kind, Records, read, write};

/// Past this, the sample would cut unevenly.
const MOST_REDUCERS: usize = 1 << 13;
/// By default, a reducer of users or clusters gets between these many rows.
const ROWS_PER_REDUCER: [u64; 2] = [1 << 18, 1 << 22];

pub(super) enum Stop {
    RowsChanged,
    Failed(Error),
}

impl<E: Into<Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

pub(super) fn require_same<T: PartialEq>(found: T, expected: T) -> Result<(), Stop> {
    if found == expected { Ok(()) } else { Err(Stop::RowsChanged) }
}

pub(super) struct DistributedRun<'a> {
    pub(super) cluster: &'a mut dyn Cluster,
    pub(super) ask: Ask,
    pub(super) setup: Setup,
    pub(super) target: Option<Target>,
    /// As the caller named them.
    pub(super) reducers: Option<usize>,
    /// In the order of a report, each with its number in the layout.
    pub(super) slices: Vec<(usize, Slice)>,
    pub(super) layout: Layout,
    pub(super) cuts: Cuts,
    /// All that the mappers sent, and the checksum of its rows.
    pub(super) counted: Records,
    pub(super) checksum_of_rows: u64,
    pub(super) shuffled_parcels: Records,
}

/// For each section that a pass covers, the answers of its stretches from the highest scores down.
pub(super) type Answers<T> = BTreeMap<Section, Vec<Answered<T>>>;

impl DistributedRun<'_> {
    pub(super) fn studies(&self) -> Studies {
        Studies::of(&self.setup.job)
    }

    pub(super) fn plan(&self, section: Section) -> Result<Plan, Stop> {
        Ok(self.layout.plan(&self.setup.job, section)?)
    }

    pub(super) fn name_of(&self, section: Section) -> &str {
        &self.setup.job.head.scores[section.column]
    }

    /// In the order of a report.
    pub(super) fn sections(&self) -> Vec<(Section, Slice)> {
        let of_column = |column| {
            let section = move |number: usize| Section::new(column, self.layout.slices[number]);
            self.slices.iter().map(move |(number, slice)| (section(*number), slice.clone()))
        };
        (0..self.setup.job.head.scores.len()).flat_map(of_column).collect()
    }

    pub(super) fn perform(&mut self, records: Records, step: &Step) -> Result<Records, Error> {
        // With many slices the partials are most of a layout, so only the step that needs them is sent them.
        let sums_influences = matches!(step, Step::Rank { next: None, .. } | Step::SumClusters);
        let mut held_back =
            if sums_influences { BTreeMap::new() } else { std::mem::take(&mut self.layout.partials) };
        let message = write(&(&self.ask, step, &self.layout));
        self.layout.partials.append(&mut held_back);
        self.cluster.perform(records, message?)
    }

    /// Each with the number of its reducer. One that had no messages, or not the right ones, gives none.
    pub(super) fn replies<T: DeserializeOwned>(
        &mut self,
        records: Records,
    ) -> Result<Vec<(usize, T)>, Error> {
        let replies = self.cluster.select(records, Kind::Reply..=Kind::Reply)?;
        let open =
            |(key, reply): (u64, Vec<u8>)| Ok((usize::try_from(key).unwrap_or(usize::MAX), read(&reply)?));
        self.cluster.collect(replies)?.into_iter().map(open).collect()
    }

    /// Has every stretch answer. The records are those of the pass, which are kept if they have bulk.
    pub(super) fn pass<P: Pass + Clone>(
        &mut self,
        pass: P,
        step: fn(P) -> Step,
    ) -> Result<(Answers<P::Answer>, Records), Stop> {
        let records = self.perform(self.shuffled_parcels, &step(pass.clone()))?;
        if P::SENDS_BULK {
            self.cluster.keep(records)?;
        }
        let mut replies = BTreeMap::from_iter(self.replies::<BTreeMap<Section, _>>(records)?);
        let evaluator = &self.setup.evaluator();
        let mut answers = Answers::new();
        for (&section, stretches) in self.layout.sections.iter().filter(|&(&section, _)| pass.covers(section))
        {
            let of_reducer = |reducer| replies.get_mut(reducer)?.remove(&section);
            let of_stretches = stretches.reducers.iter().map(of_reducer).collect::<Option<Vec<_>>>();
            let mut of_stretches = of_stretches.ok_or(Stop::RowsChanged)?;
            if of_stretches.is_empty() {
                // None of its rows has any weight, so no reducer knows of it.
                let view = &TallyView { row_counts: stretches.row_counts, ranges: Vec::new() };
                let (plan, target) = (self.plan(section)?, self.target.as_ref());
                let job = &self.setup.job;
                let plan_of_costs = job.has_row_costs().then(|| self.layout.plan_of_costs(job, section));
                let costs = plan_of_costs.transpose()?.map(|plan| (plan, view));
                let stretch =
                    Stretch { section, plan, view, costs, total: Total::default(), evaluator, target };
                of_stretches
                    .push(Answered { answer: pass.answer(&stretch, &mut |_| Ok(()))?, bulk: Vec::new() });
            }
            answers.insert(section, of_stretches);
        }
        Ok((answers, records))
    }

    /// The mappers' rows, each with the key of its first reducer.
    pub(super) fn route_rows(&mut self, destination: Destination) -> Result<Records, Error> {
        let rows = self.cluster.select(self.counted, Kind::SliceIds..=Kind::Rows)?;
        self.perform(rows, &Step::RouteRows(destination))
    }

    pub(super) fn group_cuts(&mut self) -> Result<GroupCuts, Error> {
        let (layout, studies) = (&self.layout, self.studies());
        let rows_of = |cohort| layout.sections[&layout.section(studies, cohort, 0)].row_counts.rows();
        let rows = (0..layout.cohorts(studies)).map(rows_of);
        let reducers = count_reducers(self.cluster, self.reducers, rows.clone().sum(), ROWS_PER_REDUCER, 1)?;
        Ok(GroupCuts::new(rows, reducers))
    }
}

/// The number that was named, or else enough that none gets over `most` items, and `turns` for each worker as long as
/// each gets the `fewest`.
pub(super) fn count_reducers(
    cluster: &mut dyn Cluster,
    named: Option<usize>,
    items: u64,
    [fewest, most]: [u64; 2],
    turns: usize,
) -> Result<usize, Error> {
    let [busy, needed] =
        [items / fewest, items.div_ceil(most)].map(|count| count.try_into().unwrap_or(usize::MAX));
    let reducers = match named {
        Some(reducers) => reducers,
        // It takes a job to count the workers.
        None if busy <= needed => needed,
        None => busy.min(cluster.workers()? * turns).max(needed),
    };
    Ok(reducers.clamp(1, MOST_REDUCERS))
}
