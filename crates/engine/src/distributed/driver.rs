//! The driver's steps. It holds something for each section and each reducer, and nothing for a row.

use std::collections::BTreeMap;

use bineval_core::distributed::{Partial, Section, Totals};
use bineval_core::{RowCounts, SliceIndex};
use bineval_loader::ReadOptions;
use bineval_model::{Error, Report, Review, RunFacts, Slice, Unworded};

use super::layout::{Layout, Stretches};
use super::reduce::Folded;
use super::summary::Summary;
use super::{ClusterJob, Message, read, write};
use crate::inputs::no_rows;
use crate::usage_error;

/// By default a reducer gets no more than this, which is half a gigabyte in the widest form.
const SCORES_PER_REDUCER: u64 = 1 << 25;
/// Fewer than this are folded in less time than a task takes to start.
const FEWEST_SCORES_PER_REDUCER: u64 = 1 << 20;
/// Past this, the sample would cut unevenly.
const MOST_REDUCERS: u64 = 1 << 13;

impl ClusterJob {
    /// How many reducers there are, and the message for a [`super::Router`]. `reducers` is the most to use.
    pub fn cuts(
        &self,
        summary: &[u8],
        workers: u64,
        reducers: Option<u64>,
    ) -> Result<(usize, Message), Error> {
        let mut summary = read::<Summary>(summary)?;
        summary.read.conclude(&ReadOptions::of(&self.job.request))?;
        if summary.wholes.iter().all(|row_counts| row_counts.rows() == 0) {
            return Err(no_rows(&self.paths, &self.job.request.columns, summary.read.rows_dropped));
        }
        let scores = summary.sample.scores();
        let default =
            workers.min(scores / FEWEST_SCORES_PER_REDUCER).max(scores.div_ceil(SCORES_PER_REDUCER));
        let most = usize::try_from(reducers.unwrap_or(default).min(MOST_REDUCERS)).map_err(usage_error)?;
        let cuts = summary.sample.cuts(most);
        Ok((cuts.reducers(), write(&cuts)?))
    }

    /// `totals` has those of each reducer in turn. It is `None` if they are not of the summary's rows.
    pub fn layout(&self, summary: &[u8], totals: &[impl AsRef<[u8]>]) -> Result<Option<Message>, Error> {
        let summary: Summary = read(summary)?;
        let totals = totals.iter().map(|totals| read(totals.as_ref())).collect::<Result<Vec<Totals>, _>>()?;
        let mut sections = BTreeMap::new();
        for SectionOfReport { column, section, row_counts, .. } in self.sections_of_report(&summary)? {
            sections.insert(section, Stretches { column, row_counts, reducers: Vec::new() });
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
    ) -> Result<Option<Unworded<Report>>, Error> {
        let mut summary = read::<Summary>(summary)?;
        let layout = read::<Layout>(layout)?;
        let folded = folded.iter().map(|folded| read::<Option<Folded>>(folded.as_ref()));
        let Some(mut folded) = folded.collect::<Result<Option<Vec<_>>, _>>()? else { return Ok(None) };
        let mut results = Vec::new();
        for SectionOfReport { score, slice, section, .. } in self.sections_of_report(&summary)? {
            let (plan, reducers) = layout.plan(&self.job, section)?;
            let mut whole = Partial::default();
            for &reducer in reducers {
                let partial = folded.get_mut(reducer).and_then(|partials| partials.remove(&section));
                whole.combine(&plan, partial.ok_or_else(|| usage_error("a reducer's result is missing"))?);
            }
            results.push(whole.measurements(&plan)?.into_evaluation(score, slice, None));
        }
        let provenance = summary.read.conclude(&ReadOptions::of(&self.job.request))?;
        let facts = RunFacts {
            inputs: self.paths.iter().map(|path| path.to_string_lossy().into_owned()).collect(),
            positive: provenance.classes.positive,
            adapter: None,
            files: summary.read.files,
            rows: summary.wholes.first().map_or(0, RowCounts::rows),
            rows_dropped: summary.read.rows_dropped,
            weighted: self.job.head.weighted,
            warnings: summary.read.warnings,
        };
        Ok(Some(facts.into_report(&self.job.request, Review::parse(&self.job.request)?.apply(results)?)))
    }

    /// In the order of a report.
    fn sections_of_report(&self, summary: &Summary) -> Result<Vec<SectionOfReport<'_>>, Error> {
        let columns = &self.job.request.columns;
        let slice_index = SliceIndex::new(self.job.request.columns.max_slices);
        for (slicing, values) in summary.slices.keys() {
            slice_index.finder().number(*slicing, values)?;
        }
        // The index numbers slices as it meets them, after the whole population.
        let rows: Vec<_> = [None].into_iter().chain(summary.slices.values().map(Some)).collect();
        let slices = slice_index.slices(&columns.slicings);
        let order = slice_index.order();
        let mut sections_of_report = Vec::new();
        for (column, (score, &whole)) in columns.scores.iter().zip(&summary.wholes).enumerate() {
            for &number in &order {
                let row_counts = rows[number].map_or(whole, |&[negatives, positives]| RowCounts {
                    negatives,
                    positives,
                    ..whole
                });
                let section = Section::new(column, &slices[number])?;
                sections_of_report.push(SectionOfReport {
                    column,
                    score,
                    slice: slices[number].clone(),
                    section,
                    row_counts,
                });
            }
        }
        Ok(sections_of_report)
    }
}

struct SectionOfReport<'a> {
    column: usize,
    score: &'a str,
    slice: Slice,
    section: Section,
    row_counts: RowCounts,
}
