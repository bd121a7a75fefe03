//! A request that has been checked. Whatever can be refused without reading a row is refused here.

use bineval_core::state::Head;
use bineval_core::{KeyedRows, RowUsers};
use bineval_model::parameter::{ADAPTER, BACKEND_GPU, BY, THREADS};
use bineval_model::{Backend, Comparison, Error, Evaluation, Gates, Request, Settings};

use crate::capabilities::{self, Purpose};
use crate::usage_error;

const MOST_THREADS: usize = 4096;
/// For comparisons and clusters, which always have intervals.
const DEFAULT_LEVEL: f64 = 0.95;

#[derive(Clone)]
pub(crate) struct Job {
    pub(crate) request: Request,
    pub(crate) purpose: Purpose,
    pub(crate) settings: Settings,
    /// What is counted, as a saved state says it.
    pub(crate) head: Head,
    /// The request's gates are in the one of these that suits the purpose.
    pub(crate) evaluation_gates: Gates<Evaluation>,
    pub(crate) comparison_gates: Gates<Comparison>,
}

impl Job {
    /// For the scores that the request names, with weights if `weighted`.
    pub(crate) fn check(mut request: Request, purpose: Purpose, weighted: bool) -> Result<Self, Error> {
        let is_comparison = purpose == Purpose::Comparison;
        if is_comparison || request.columns.cluster.is_some() {
            request.question.confidence.get_or_insert(DEFAULT_LEVEL);
        }
        if is_comparison && request.columns.scores.len() != 2 {
            return Err(usage_error("compare takes two scores: the baseline, then the candidate"));
        }
        let mut settings = Settings::of(&request.question);
        settings.validate()?;
        if request.cluster().is_some() {
            // Folds give intervals only with rows as the units.
            settings.confidence = None;
        }
        capabilities::check(&request, purpose, weighted)?;
        check_resources(&request)?;
        #[cfg(feature = "loader")]
        bineval_loader::check(&request.columns)?;

        let method = request.resources.chosen_method();
        let mut head = Head::new(request.columns.scores.clone(), method, weighted, &settings);
        head.slices.clone_from(&request.columns.slicings);
        if !head.has_distinct_slicings() {
            return Err(usage_error(format!(
                "each {BY} must name columns, each once, and differ from the others"
            )));
        }
        Ok(Self {
            evaluation_gates: if is_comparison { Gates::none() } else { Gates::parse(&request)? },
            comparison_gates: if is_comparison { Gates::parse(&request)? } else { Gates::none() },
            request,
            purpose,
            settings,
            head,
        })
    }

    /// The job of `request`, with what that leaves unsaid taken from a saved state.
    pub(crate) fn for_state(mut request: Request, purpose: Purpose, state: &Head) -> Result<Self, Error> {
        let Request { columns, question, resources } = &mut request;
        question.logits |= state.logits;
        resources.method.get_or_insert(state.method);
        if question.thresholds.is_empty() {
            question.thresholds = state.thresholds();
        }
        if columns.scores.is_empty() {
            columns.scores.clone_from(&state.scores);
        }
        if columns.slicings.is_empty() {
            columns.slicings.clone_from(&state.slices);
        }
        let weighted = columns.weight.is_some() || state.weighted;
        Self::check(request, purpose, weighted)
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

    /// The same, if they are another column than the groups of GAUC.
    pub(crate) fn clusters_beside_users<'a>(&self, rows: KeyedRows<'a>) -> RowUsers<'a> {
        let columns = &self.request.columns;
        if columns.cluster == columns.gauc { RowUsers::default() } else { rows.clusters }
    }

    pub(crate) fn has_gauc(&self) -> bool {
        self.request.columns.gauc.is_some()
    }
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
