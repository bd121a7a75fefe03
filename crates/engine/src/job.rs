//! A request that has been checked. Whatever can be refused without reading a row is refused here.

use bineval_core::state::Head;
use bineval_core::{KeyedRows, RowUsers};
use bineval_cpu::ScoreSettings;
use bineval_model::parameter::{ADAPTER, BACKEND_GPU, BY, LOWER_IS_POSITIVE, NO_SLICES, THREADS};
use bineval_model::{
    Backend, Comparison, Error, Evaluation, Method, Request, Review, Settings, unknown_name,
};

use crate::capabilities::{self, Purpose};
use crate::usage_error;

const MOST_THREADS: usize = 4096;
/// For comparisons and clusters, which always have intervals.
pub(crate) const DEFAULT_LEVEL: f64 = 0.95;

#[derive(Clone)]
pub(crate) struct Job {
    pub(crate) request: Request,
    pub(crate) purpose: Purpose,
    /// For a score whose higher values are the positive ones.
    pub(crate) settings: Settings,
    /// What is counted, as a saved state says it.
    pub(crate) head: Head,
    /// The scores that were asked to be negated. A state may add others to `request`.
    pub(crate) asked_to_negate: Vec<String>,
}

impl Job {
    /// For the scores that the request names, with weights if `weighted`.
    pub(crate) fn check(mut request: Request, purpose: Purpose, weighted: bool) -> Result<Self, Error> {
        let is_comparison = purpose.is_comparison();
        if is_comparison || request.columns.cluster.is_some() {
            request.question.confidence.get_or_insert(DEFAULT_LEVEL);
        }
        if purpose == Purpose::Comparison && request.columns.scores.len() < 2 {
            return Err(usage_error("compare takes two scores or more: the baseline, then each candidate"));
        }
        request.question.expand_deciles();
        let mut settings = Settings::of_request(&request)?;
        settings.allows_rounding = request.resources.chosen_method() == Method::Exact;
        settings.has_trials = request.columns.has_trials() && !weighted;
        if request.cluster().is_some() {
            // Folds give intervals only with rows as the units, and only those depend on the kind of weights.
            settings.confidence = None;
            settings.frequency_weights = false;
        }
        capabilities::check(&request, purpose, weighted)?;
        check_resources(&request)?;
        check_negated_scores(&request)?;
        #[cfg(feature = "loader")]
        bineval_loader::check(&request.columns)?;

        let method = request.resources.chosen_method();
        let mut head = Head::new(request.columns.scores.clone(), method, weighted, &settings);
        head.slices.clone_from(&request.columns.slicings);
        head.lower_is_positive.clone_from(&request.question.lower_is_positive);
        if !head.has_distinct_slicings() {
            return Err(usage_error(format!(
                "each {BY} must name columns, each once, and differ from the others"
            )));
        }
        if request.columns.no_slices && !head.slices.is_empty() {
            return Err(usage_error(format!("{BY} asks for slices and {NO_SLICES} for none: leave one out")));
        }
        match is_comparison {
            true => drop(Review::<Comparison>::parse(&request)?),
            false => drop(Review::<Evaluation>::parse(&request)?),
        }
        Ok(Self { asked_to_negate: head.lower_is_positive.clone(), request, purpose, settings, head })
    }

    /// The job of `request`, with what that leaves unsaid taken from a saved state.
    pub(crate) fn for_state(mut request: Request, purpose: Purpose, state: &Head) -> Result<Self, Error> {
        let Request { columns, question, resources } = &mut request;
        question.logits |= state.logits;
        resources.method.get_or_insert(state.method);
        // A binned state keeps the default threshold too, which must not pass for one that was asked for.
        if question.thresholds.is_empty()
            && state.thresholds() != Settings::of(question).requested_thresholds()
        {
            question.thresholds = state.thresholds();
        }
        if columns.scores.is_empty() {
            columns.scores.clone_from(&state.scores);
        }
        let asked_to_negate = question.lower_is_positive.clone();
        for score in state.lower_is_positive.iter().filter(|&score| columns.scores.contains(score)) {
            if !question.lower_is_positive.contains(score) {
                question.lower_is_positive.push(score.clone());
            }
        }
        if columns.slicings.is_empty() && !columns.no_slices {
            columns.slicings.clone_from(&state.slices);
        }
        let weighted = columns.weight.is_some() || state.weighted;
        Ok(Self { asked_to_negate, ..Self::check(request, purpose, weighted)? })
    }

    /// The settings of the score with this index.
    pub(crate) fn settings_of(&self, column: usize) -> Settings {
        if self.is_negated(column) { self.settings.negated() } else { self.settings.clone() }
    }

    pub(crate) fn score_settings(&self, column: usize) -> ScoreSettings {
        ScoreSettings::new(self.settings_of(column))
    }

    /// Whether the score with this index is negated before it is counted, so that higher is positive.
    pub(crate) fn is_negated(&self, column: usize) -> bool {
        self.head.is_negated(&self.head.scores[column])
    }

    /// How many results a slice has. Each candidate is paired with the baseline anew.
    pub(crate) fn models(&self) -> usize {
        let scores = self.head.scores.len();
        if self.purpose == Purpose::Comparison { 2 * (scores - 1) } else { scores }
    }

    /// Whether the cells of its results are weights. What is counted or saved may still be unweighted.
    pub(crate) fn reports_weights(&self) -> bool {
        self.head.weighted || self.settings.negative_rate.is_some()
    }

    /// Whether rows that are kept whole have weights, which may be their trials.
    pub(crate) fn keeps_weights(&self) -> bool {
        self.head.weighted || self.settings.has_trials
    }

    pub(crate) fn has_slices(&self) -> bool {
        !self.head.slices.is_empty()
    }

    pub(crate) fn has_clusters(&self) -> bool {
        self.request.cluster().is_some()
    }

    /// The cluster of each row, or nothing without clusters.
    pub(crate) fn clusters_of<'a>(&self, rows: KeyedRows<'a>) -> RowUsers<'a> {
        if self.has_clusters() && self.request.columns.cluster.is_none() { rows.users } else { rows.clusters }
    }

    /// The cluster of each row, if clusters are another column than the groups of GAUC.
    pub(crate) fn clusters_beside_users<'a>(&self, rows: KeyedRows<'a>) -> RowUsers<'a> {
        let columns = &self.request.columns;
        if columns.cluster == columns.gauc { RowUsers::default() } else { rows.clusters }
    }

    pub(crate) fn has_row_costs(&self) -> bool {
        self.request.columns.has_row_costs()
    }

    pub(crate) fn has_gauc(&self) -> bool {
        self.request.columns.gauc.is_some()
    }
}

/// With no scores named, a saved state will name them.
pub(crate) fn check_negated_scores(Request { columns, question, .. }: &Request) -> Result<(), Error> {
    let is_unknown = |name: &&String| !columns.scores.is_empty() && !columns.scores.contains(name);
    question.lower_is_positive.iter().find(is_unknown).map_or(Ok(()), |name| {
        let problem = unknown_name(name, columns.scores.iter().map(String::as_str));
        Err(usage_error(format!("{LOWER_IS_POSITIVE} takes one of the scores: {problem}")))
    })
}

fn check_resources(Request { resources, .. }: &Request) -> Result<(), Error> {
    let wants_gpu = resources.backend == Backend::Gpu;
    if wants_gpu && !cfg!(feature = "gpu") {
        return Err(usage_error("this build has no GPU backend: turn on the crate's `gpu` feature"));
    }
    if !wants_gpu && resources.adapter.is_some() {
        return Err(usage_error(format!("{ADAPTER} needs {BACKEND_GPU}")));
    }
    match resources.threads {
        None | Some(1..=MOST_THREADS) => Ok(()),
        Some(threads) => {
            Err(usage_error(format!("{THREADS} is {threads}: it must be from 1 to {MOST_THREADS}")))
        }
    }
}
