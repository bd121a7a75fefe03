//! The driver's steps. It holds something for each section and each reducer, and nothing for a row.

use std::collections::BTreeMap;
use std::path::Path;

use bineval_core::distributed::{Partial, Section, Totals};
use bineval_core::fold::Plan;
use bineval_core::{ClassWeights, RowCounts, Slice, SliceIndex};
use bineval_loader::Request;
use serde::{Deserialize, Serialize};

use super::reduce::Folded;
use super::summary::Summary;
use super::{Job, Message, read, write};
use crate::files::read::no_rows;
use crate::{Error, Report, Run, gates};

/// By default a reducer gets no more than this, which is half a gigabyte in the widest form.
const SCORES_PER_REDUCER: u64 = 1 << 25;
/// Fewer than this are folded in less time than a task takes to start.
const FEWEST_SCORES_PER_REDUCER: u64 = 1 << 20;
/// Past this, the sample would cut unevenly.
const MOST_REDUCERS: u64 = 1 << 13;

/// What every reducer is told.
#[derive(Serialize, Deserialize)]
pub(super) struct Layout {
    pub(super) sections: BTreeMap<Section, Stretches>,
    /// For each reducer.
    pub(super) totals: Vec<Totals>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Stretches {
    pub(super) row_counts: RowCounts,
    /// Those that have some of the section, from its highest scores down.
    pub(super) reducers: Vec<usize>,
}

impl Job {
    /// How many reducers there are, and the message for a [`super::Router`]. `reducers` is the most to use.
    pub fn cuts(
        &self,
        summary: &[u8],
        workers: u64,
        reducers: Option<u64>,
    ) -> Result<(usize, Message), Error> {
        let mut summary = read::<Summary>(summary)?;
        let request = self.request_as_given(&summary);
        summary.read.conclude(&request).map_err(Error::new)?;
        if summary.wholes.iter().all(|row_counts| row_counts.rows() == 0) {
            return Err(no_rows(&request, summary.read.rows_dropped));
        }
        let scores = summary.sample.scores();
        let default =
            workers.min(scores / FEWEST_SCORES_PER_REDUCER).max(scores.div_ceil(SCORES_PER_REDUCER));
        let most = usize::try_from(reducers.unwrap_or(default).min(MOST_REDUCERS)).map_err(Error::new)?;
        let cuts = summary.sample.cuts(most);
        Ok((cuts.reducers(), write(&cuts)?))
    }

    /// `totals` has those of each reducer in turn. It is `None` if they are not of the summary's rows.
    pub fn layout(&self, summary: &[u8], totals: &[impl AsRef<[u8]>]) -> Result<Option<Message>, Error> {
        let summary: Summary = read(summary)?;
        let totals = totals.iter().map(|totals| read(totals.as_ref())).collect::<Result<Vec<Totals>, _>>()?;
        let mut sections = BTreeMap::new();
        for Subject { section, row_counts, .. } in self.subjects(&summary)? {
            sections.insert(section, Stretches { row_counts, reducers: Vec::new() });
        }
        let mut checksum = 0u64;
        for (reducer, totals) in totals.iter().enumerate() {
            for (section, total) in &totals.0 {
                let Some(stretches) = sections.get_mut(section) else { return Ok(None) };
                stretches.reducers.push(reducer);
                checksum = checksum.wrapping_add(total.checksum);
            }
        }
        (checksum == summary.checksum).then(|| write(&Layout { sections, totals })).transpose()
    }

    /// `folded` has what each reducer gave, in turn. It is `None` if any had other rows than its totals.
    pub fn report(
        &self,
        summary: &[u8],
        layout: &[u8],
        folded: &[impl AsRef<[u8]>],
    ) -> Result<Option<Report>, Error> {
        let (mut summary, layout) = (read::<Summary>(summary)?, read::<Layout>(layout)?);
        let folded = folded.iter().map(|folded| read::<Option<Folded>>(folded.as_ref()));
        let Some(mut folded) = folded.collect::<Result<Option<Vec<_>>, _>>()? else { return Ok(None) };
        let (gates, mut results) = (gates::for_evaluations(&self.options, false)?, Vec::new());
        for Subject { score, slice, section, .. } in self.subjects(&summary)? {
            let (plan, reducers) = self.plan(&layout, section).map_err(Error::new)?;
            let mut whole = Partial::default();
            for &reducer in reducers {
                let partial = folded.get_mut(reducer).and_then(|partials| partials.remove(&section));
                whole.combine(&plan, partial.ok_or_else(|| Error::new("a reducer's result is missing"))?);
            }
            let mut evaluation = whole.evaluation(&plan, score).map_err(Error::new)?;
            evaluation.slice = slice;
            if evaluation.slice.is_whole() || self.options.gates_judge_slices {
                evaluation.gates = gates.judge(&evaluation);
            }
            results.push(evaluation);
        }
        let request = self.request_as_given(&summary);
        let provenance = summary.read.conclude(&request).map_err(Error::new)?;
        let bineval_loader::Summary { files, rows_dropped, warnings, .. } = summary.read;
        let rows = summary.wholes.first().map_or(0, RowCounts::rows);
        let report =
            Report::new(Run::of(&request, &provenance.classes), &self.options, rows, rows_dropped, results)
                .judged(|result| &result.gates);
        Ok(Some(Report { files, warnings, ..report }))
    }

    /// A table's input only holds a place, and is not to be named.
    fn request_as_given(&self, summary: &Summary) -> Request {
        let mut request = self.files.request.clone();
        if summary.read.files == 0 && request.inputs == [Path::new("-")] {
            request.inputs.clear();
        }
        request
    }

    /// The plan whose ranges are a section's stretches, and the reducer of each.
    pub(super) fn plan<'a>(
        &self,
        layout: &'a Layout,
        section: Section,
    ) -> Result<(Plan, &'a [usize]), bineval_core::Error> {
        let Stretches { row_counts, reducers } = &layout.sections[&section];
        let class_weights: Vec<ClassWeights> =
            reducers.iter().map(|&reducer| layout.totals[reducer].0[&section].class_weights()).collect();
        Ok((Plan::new(&self.options.settings, *row_counts, &class_weights)?, reducers))
    }

    /// In the order of a report.
    fn subjects(&self, summary: &Summary) -> Result<Vec<Subject<'_>>, Error> {
        let (request, slice_index) = (&self.files.request, SliceIndex::new(self.files.max_slices));
        for (slicing, values) in summary.slices.keys() {
            slice_index.finder().number(*slicing, values).map_err(Error::new)?;
        }
        // The book numbers slices as it meets them, after the whole population.
        let rows: Vec<_> = [None].into_iter().chain(summary.slices.values().map(Some)).collect();
        let (slices, order, mut subjects) =
            (slice_index.slices(&request.slicings), slice_index.order(), Vec::new());
        for (column, (score, &whole)) in request.scores.iter().zip(&summary.wholes).enumerate() {
            for &number in &order {
                let row_counts = rows[number].map_or(whole, |&[negatives, positives]| RowCounts {
                    negatives,
                    positives,
                    ..whole
                });
                let section = Section::new(column, &slices[number]).map_err(Error::new)?;
                subjects.push(Subject { score, slice: slices[number].clone(), section, row_counts });
            }
        }
        Ok(subjects)
    }
}

struct Subject<'a> {
    score: &'a str,
    slice: Slice,
    section: Section,
    row_counts: RowCounts,
}
