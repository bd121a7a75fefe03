//! The two jobs that every answer starts with: the mappers count, and the reducers add up what they were sent.

use std::collections::BTreeMap;
use std::path::PathBuf;

use bineval_core::distributed::{Section, SliceId, Totals};
use bineval_core::{RowCounts, SliceIndex};
use bineval_loader::{ReadOptions, Task};
use bineval_model::{Error, Slice, Target};

use super::run::{DistributedRun, Stop, count_reducers, require_same};
use crate::aggregator::Setup;
use crate::distributed::job::{Ask, Studies};
use crate::distributed::layout::{Layout, SectionLayout};
use crate::distributed::summary::MapperSummary;
use crate::distributed::tasks::Step;
use crate::distributed::{Cluster, Kind, Message, Records, write};
use crate::job::Job;

/// By default a reducer gets between these many scores. Fewer are folded in less time than a task takes to start, and
/// the most are half a gigabyte in the widest form.
const SCORES_PER_REDUCER: [u64; 2] = [1 << 20, 1 << 25];
/// The fewest and the most scores for a reducer that ranks rows, by a table that cannot spill. The table takes as
/// much memory if all the scores are of positives.
const RANKED_SCORES_PER_REDUCER: [u64; 2] = [1 << 17, 1 << 22];

/// What the mappers send, which is kept so that the rows are read once, and the summary of it all.
pub(super) fn count(
    cluster: &mut dyn Cluster,
    ask: &Ask,
    job: &Job,
    paths: &[PathBuf],
) -> Result<(Records, MapperSummary), Error> {
    let mut summaries = Vec::new();
    let (counted, tasks) = if paths.is_empty() {
        (cluster.read_table(early_step(ask, &Step::CountTable)?)?, Vec::new())
    } else {
        let (tasks, read) =
            bineval_loader::divide(paths, &ReadOptions::of(&job.request), cluster.workers()?)?;
        summaries.push(write(&MapperSummary { read, ..MapperSummary::default() })?);
        let messages = tasks.iter().map(write).collect::<Result<_, _>>()?;
        (cluster.read_files(early_step(ask, &Step::CountFiles)?, messages)?, tasks)
    };
    cluster.keep(counted)?;
    let replies = cluster.select(counted, Kind::Reply..=Kind::Reply)?;
    summaries.extend(cluster.collect_merged(replies, early_step(ask, &Step::MergeSummaries)?)?);
    tasks.iter().try_for_each(Task::check_unchanged)?;
    Ok((counted, MapperSummary::of_all(summaries.into_iter(), job)?))
}

pub(super) fn lay_out<'a>(
    cluster: &'a mut dyn Cluster,
    ask: Ask,
    (setup, target): (Setup, Option<Target>),
    (counted, summary): (Records, &MapperSummary),
    reducers: Option<usize>,
) -> Result<DistributedRun<'a>, Stop> {
    let shares = if setup.job.ranks_rows() { RANKED_SCORES_PER_REDUCER } else { SCORES_PER_REDUCER };
    // The rows of a comparison visit the reducers of one model at a time.
    let turns = Studies::of(&setup.job).models;
    let cuts =
        summary.sample.cuts(count_reducers(cluster, reducers, summary.sample.scores(), shares, turns)?);
    let parcels = cluster.select(counted, Kind::Parcel..=Kind::Parcel)?;
    let routed = cluster.perform(parcels, early_step(&ask, &Step::RouteParcels(cuts.clone()))?)?;
    let shuffled_parcels = cluster.shuffle(&[routed], cuts.reducers())?;
    cluster.keep(shuffled_parcels)?;
    let totalled = cluster.perform(shuffled_parcels, early_step(&ask, &Step::Total)?)?;

    let (mut layout, slices) = empty_layout(summary, &setup.job)?;
    layout.totals.resize(cuts.reducers(), Totals::default());
    let checksum_of_rows = summary.checksum_of_rows;
    let mut run = DistributedRun {
        cluster,
        ask,
        setup,
        target,
        reducers,
        slices,
        layout,
        cuts,
        counted,
        checksum_of_rows,
        shuffled_parcels,
    };
    let mut checksum = 0u64;
    for (reducer, totals) in run.replies::<Totals>(totalled)? {
        for (section, total) in &totals.0 {
            if !section.is_of_costs {
                run.layout.sections.get_mut(section).ok_or(Stop::RowsChanged)?.reducers.push(reducer);
            }
            checksum = checksum.wrapping_add(total.checksum);
        }
        run.layout.totals[reducer] = totals;
    }
    require_same(checksum, summary.checksum).map(|()| run)
}

/// The message of a step that needs no layout.
fn early_step(ask: &Ask, step: &Step) -> Result<Message, Error> {
    write(&(ask, step, Layout::default()))
}

/// One that knows of no reducers yet, and its slices in the order of a report, each with its number.
fn empty_layout(summary: &MapperSummary, job: &Job) -> Result<(Layout, Vec<(usize, Slice)>), Error> {
    let slice_index = SliceIndex::new(job.request.columns.max_slices);
    for (slicing, values) in summary.slices.keys() {
        slice_index.finder().number(*slicing, values)?;
    }
    // The index numbers slices as it meets them, after the whole population.
    let rows = [None].into_iter().chain(summary.slices.values().map(Some));
    let slices = slice_index.slices(&job.head.slices);
    let ids = slices.iter().map(SliceId::of).collect::<Result<Vec<_>, _>>()?;
    let mut sections = BTreeMap::new();
    for (&slice, rows) in ids.iter().zip(rows) {
        for (column, &whole) in summary.wholes.iter().enumerate() {
            let row_counts =
                rows.map_or(whole, |&[negatives, positives]| RowCounts { negatives, positives, ..whole });
            let stretches = SectionLayout { row_counts, reducers: Vec::new(), lower_slopes: Vec::new() };
            sections.insert(Section::new(column, slice), stretches);
        }
    }
    let mut ascending = ids.clone();
    ascending.sort_unstable();
    let numbered = |met: usize| (ascending.partition_point(|&id| id < ids[met]), slices[met].clone());
    let in_order = slice_index.order().into_iter().map(numbered).collect();
    Ok((Layout { slices: ascending, sections, ..Layout::default() }, in_order))
}
