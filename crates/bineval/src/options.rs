//! What to compute, and with what resources.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::path::PathBuf;

use bineval_core::Settings;
use bineval_core::state::{self, Head};

use crate::Error;

/// Where rows are counted. Both backends give the same counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Backend {
    /// Every core, with the widest vector instructions that help.
    #[default]
    Cpu,
    /// A Vulkan, Metal or DX12 adapter (feature `gpu`). It takes no weights, and its exact method
    /// takes only `f32` scores.
    Gpu,
}

/// How finely scores are told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// Every distinct score. This is the default on the CPU.
    Exact,
    /// Fixed memory, with exact confusion counts and [bounds](crate::Evaluation::bounds) on the
    /// main metrics. This is the default on the GPU.
    Binned,
}

/// What a row's weight means. Only confidence intervals depend on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum WeightKind {
    /// The row stands for others that were not sampled.
    #[default]
    Sampling,
    /// The row was seen this many times.
    Frequency,
}

/// What to compute. A value out of range is an error from the call that the options are given to.
///
/// ```
/// let options = bineval::Options::new().threshold(0.2).threshold(0.5).beta(2.0);
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) settings: Settings,
    pub(crate) backend: Backend,
    method: Option<Method>,
    /// These two are in `settings` as well, where they have defaults.
    eps: Option<f64>,
    weight_kind: Option<WeightKind>,
    pub(crate) allow_repeats: bool,
    pub(crate) adapter: Option<String>,
    pub(crate) threads: Option<usize>,
    pub(crate) memory: Option<u64>,
    pub(crate) spill_dir: Option<PathBuf>,
    pub(crate) gates: Vec<String>,
    pub(crate) gates_judge_slices: bool,
    pub(crate) plots: bool,
}

impl Options {
    /// Probabilities, a threshold of 0.5, and every core.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a threshold, on the score's own scale. With none, 0.5 is used, or 0 for logits.
    ///
    /// When all scores are `f32`, it is rounded to `f32` before they are compared with it.
    pub fn threshold(mut self, threshold: f64) -> Self {
        self.settings.thresholds.push(threshold);
        self
    }

    /// Adds F-beta to each point.
    pub fn beta(mut self, beta: f64) -> Self {
        self.settings.beta = Some(beta);
        self
    }

    /// Adds the partial AUC up to this false positive rate.
    pub fn max_fpr(mut self, max_fpr: f64) -> Self {
        self.settings.max_fpr = Some(max_fpr);
        self
    }

    /// Log loss clips probabilities to `[eps, 1 - eps]`. The default is 2^-52.
    pub fn eps(mut self, eps: f64) -> Self {
        self.eps = Some(eps);
        self.settings.eps = eps;
        self
    }

    /// Whether scores are logits, not probabilities.
    pub fn logits(mut self, logits: bool) -> Self {
        self.settings.logits = logits;
        self
    }

    /// Adds confidence intervals at this level, such as 0.95. They need the exact method on the CPU.
    pub fn confidence(mut self, level: f64) -> Self {
        self.settings.confidence = Some(level);
        self
    }

    /// What a weight means. The default is [`WeightKind::Sampling`].
    pub fn weight_kind(mut self, kind: WeightKind) -> Self {
        self.weight_kind = Some(kind);
        self.settings.frequency_weights = kind == WeightKind::Frequency;
        self
    }

    /// Adds a gate such as `roc_auc.low >= 0.8`, as `--require` does. Results then carry a [`Verdict`](crate::Verdict) for it.
    pub fn require(mut self, gate: impl Into<String>) -> Self {
        self.gates.push(gate.into());
        self
    }

    /// Whether gates judge each slice too, and not only the whole population.
    pub fn require_each_slice(mut self, each_slice: bool) -> Self {
        self.gates_judge_slices = each_slice;
        self
    }

    /// Whether rows may count twice. Otherwise a file that is reached twice is an error, and so are
    /// states or accumulators that hold some of the same rows.
    pub fn allow_repeats(mut self, allow: bool) -> Self {
        self.allow_repeats = allow;
        self
    }

    /// Keeps what the HTML page is drawn from. This is not part of the stable interface.
    #[doc(hidden)]
    pub fn plots(mut self, plots: bool) -> Self {
        self.plots = plots;
        self
    }

    /// Works on a pool of this many threads, instead of the current rayon pool. It has at most one for each core.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = Some(threads);
        self
    }

    /// Counts on this backend. If it cannot be used, that is an error: no other takes its place.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.backend = backend;
        self
    }

    /// Counts by this method, instead of the backend's default.
    pub fn method(mut self, method: Method) -> Self {
        self.method = Some(method);
        self
    }

    /// Picks a GPU by part of its name, or by its number in `bineval bench`. A discrete one is the default.
    pub fn adapter(mut self, adapter: impl Into<String>) -> Self {
        self.adapter = Some(adapter.into());
        self
    }

    /// Keeps a call or an accumulator within this many bytes, by spilling to disk. The result stays exact.
    ///
    /// The default is half of what the machine, the process's control group or its address space allows.
    pub fn memory(mut self, bytes: u64) -> Self {
        self.memory = Some(bytes);
        self
    }

    /// Spills to this folder, instead of a temporary one on disk. Nothing is ever left in it.
    pub fn spill_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.spill_dir = Some(folder.into());
        self
    }

    /// What a state that is saved under these options says of itself.
    pub(crate) fn head(&self, scores: Vec<String>, weighted: bool) -> Head {
        let method =
            if self.chosen_method() == Method::Exact { state::Method::Exact } else { state::Method::Binned };
        Head::new(scores, method, weighted, &self.settings)
    }

    /// These options, with what they leave unsaid taken from a state.
    pub(crate) fn completed_by(&self, state: &Head) -> Self {
        let mut options = self.clone();
        options.settings.logits |= state.logits;
        options.method.get_or_insert(if state.method == state::Method::Exact {
            Method::Exact
        } else {
            Method::Binned
        });
        if options.settings.thresholds.is_empty() {
            options.settings.thresholds = state.thresholds();
        }
        options
    }

    /// These options, with what they leave unset of the question taken from `other`. Resources stay their own.
    pub(crate) fn combined_with(&self, other: &Self) -> Result<Self, Error> {
        let (ours, theirs) = (&self.settings, &other.settings);
        let listed = |values: &Vec<f64>| Some(values.clone()).filter(|values| !values.is_empty());
        let gate_set = |gates: &[String]| {
            let gates: BTreeSet<String> =
                gates.iter().map(|gate| gate.split_whitespace().collect()).collect();
            Some(gates).filter(|gates| !gates.is_empty())
        };
        agreed("--require", gate_set(&self.gates), gate_set(&other.gates))?;

        let mut options = self.clone();
        if options.gates.is_empty() {
            options.gates.clone_from(&other.gates);
        }
        options.allow_repeats |= other.allow_repeats;
        options.settings.thresholds =
            agreed("--threshold", listed(&ours.thresholds), listed(&theirs.thresholds))?.unwrap_or_default();
        options.settings.beta = agreed("--beta", ours.beta, theirs.beta)?;
        options.settings.max_fpr = agreed("--max-fpr", ours.max_fpr, theirs.max_fpr)?;
        options.settings.confidence = agreed("--ci", ours.confidence, theirs.confidence)?;
        if let Some(eps) = agreed("--eps", self.eps, other.eps)? {
            options = options.eps(eps);
        }
        if let Some(kind) = agreed("--weight-kind", self.weight_kind, other.weight_kind)? {
            options = options.weight_kind(kind);
        }
        Ok(options)
    }

    /// The same for how rows are counted, which only options without rows so far can take over.
    pub(crate) fn counting_like(mut self, other: &Self) -> Self {
        self.settings.logits |= other.settings.logits;
        self.method = self.method.or(other.method);
        self
    }

    /// Refuses a feature that only the exact method on the CPU has.
    pub(crate) fn check_exact_cpu(&self, feature: &str) -> Result<(), Error> {
        match (self.backend, self.chosen_method()) {
            (Backend::Gpu, _) => {
                Err(Error::new(format!("the GPU backend cannot do {feature}: use --backend cpu")))
            }
            (_, Method::Binned) => {
                Err(Error::new(format!("the binned method cannot do {feature}: use --method exact")))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn is_exact_cpu(&self) -> bool {
        self.backend == Backend::Cpu && self.chosen_method() == Method::Exact
    }

    pub(crate) fn for_comparing(&self) -> Result<Self, Error> {
        self.check_exact_cpu("compare")?;
        Ok(self.clone().confidence(self.settings.confidence.unwrap_or(0.95)))
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        self.settings.validate().map_err(Error::new)?;
        self.settings.confidence.map_or(Ok(()), |_| self.check_exact_cpu("--ci"))
    }

    pub(crate) fn chosen_method(&self) -> Method {
        self.method.unwrap_or(if self.backend == Backend::Gpu { Method::Binned } else { Method::Exact })
    }
}

/// The value that either side has set.
fn agreed<T: PartialEq + Debug>(flag: &str, ours: Option<T>, theirs: Option<T>) -> Result<Option<T>, Error> {
    match (ours, theirs) {
        (Some(ours), Some(theirs)) if ours != theirs => Err(Error::new(format!(
            "these accumulators cannot merge: {flag} is {ours:?} in one and {theirs:?} in the other"
        ))),
        (ours, theirs) => Ok(ours.or(theirs)),
    }
}
