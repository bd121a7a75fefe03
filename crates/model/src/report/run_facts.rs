//! What the engine hands over at the end of a run, and how that becomes a report.

use std::path::PathBuf;

use super::{JoinCounts, Report, Run, TableVersion, Unworded};
use crate::location::shown;
use crate::parameter::MIN_ROWS;
use crate::{Request, Unmatched};

/// What a run found, in the order of a report.
pub struct Results<T> {
    pub results: Vec<T>,
    pub past_top: Vec<T>,
    pub slices_hidden: Option<u64>,
    /// Whether every gate or constraint holds, if there are any.
    pub passed: Option<bool>,
    /// There are gates for slices, and every slice is hidden.
    pub judges_no_slice: bool,
}

/// What a report says of its run, beside what the request does.
#[derive(Default)]
pub struct RunFacts {
    pub inputs: Vec<PathBuf>,
    pub tables: Vec<TableVersion>,
    /// The positive class of the rows, in states too, in its canonical spelling.
    pub positive: Option<String>,
    pub adapter: Option<String>,
    pub files: u64,
    pub rows: u64,
    pub rows_dropped: u64,
    pub join: Option<JoinCounts>,
    pub weighted: bool,
    pub warnings: Vec<String>,
}

impl RunFacts {
    pub fn into_report<T>(
        self,
        request: &Request,
        Results { results, past_top, slices_hidden, passed, judges_no_slice }: Results<T>,
    ) -> Unworded<Report<T>> {
        let Request { columns, question, .. } = request;
        let against_filters = match columns.against_filters.is_empty() && !columns.against.is_empty() {
            true => &columns.filters,
            false => &columns.against_filters,
        };
        let mut warnings = self.warnings;
        if judges_no_slice {
            warnings.push(format!("{MIN_ROWS} hides every slice, so the gates on slices judge nothing"));
        }
        let run = Run {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            inputs: self.inputs.iter().map(|path| shown(path)).collect(),
            label: columns.label.clone(),
            positive: self.positive.map(|canonical| columns.positive.clone().unwrap_or(canonical)),
            weight: columns.weight.clone(),
            filters: columns.filters.clone(),
            against: columns.against.iter().map(|path| shown(path)).collect(),
            against_filters: against_filters.clone(),
            join: columns.join.iter().map(|path| shown(path)).collect(),
            on: columns.on.clone(),
            on_position: columns.on_position,
            unmatched: Some(columns.unmatched).filter(|&rule| rule != Unmatched::Error),
            events: columns.events.clone(),
            trials: columns.trials.clone(),
            negative_rate: question.negative_rate,
            train_negative_rate: question.train_negative_rate,
            cost_fp_column: columns.cost_fp_column.clone(),
            cost_fn_column: columns.cost_fn_column.clone(),
            lower_is_positive: question.lower_is_positive.clone(),
            at: question.at.clone(),
            title: question.title.clone(),
        };
        Unworded::new(Report {
            run,
            backend: request.resources.backend,
            method: request.resources.chosen_method(),
            adapter: self.adapter,
            files: self.files,
            tables: self.tables,
            rows: self.rows,
            rows_dropped: self.rows_dropped,
            join: self.join,
            weighted: self.weighted,
            slices_hidden,
            segments_tested: None,
            confidence: question.confidence,
            cluster: request.cluster().map(str::to_owned),
            passed,
            results,
            past_top,
            warnings,
            judges_no_slice,
            question: question.clone(),
        })
    }
}
