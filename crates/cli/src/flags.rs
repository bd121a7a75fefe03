//! Flags that several commands share, and their translation into the library's terms.

use std::path::PathBuf;

use bineval::{Files, Options};
use bytesize::ByteSize;
use clap::{Args, ValueEnum};

use crate::parse;

/// Applies a builder method once for each value that a flag was given.
pub(crate) fn with_each<B, T>(
    builder: B,
    values: impl IntoIterator<Item = T>,
    method: impl FnMut(B, T) -> B,
) -> B {
    values.into_iter().fold(builder, method)
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Missing {
    /// Stop at the first missing value
    Error,
    /// Leave the row out for all scores, and count it
    Drop,
}

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub(crate) struct Input {
    /// Files, folders, globs, saved states, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The column of labels
    #[arg(long, value_name = "COL")]
    label: Option<String>,
    /// The column of row weights
    #[arg(long, value_name = "COL")]
    weight: Option<String>,
    /// The positive class, if it is not 1, true, t or yes
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    positive: Option<String>,
    /// Count every class but the positive one as negative
    #[arg(long, requires = "positive")]
    one_vs_rest: bool,
    /// What to do with a missing label, score or weight
    #[arg(long, value_enum, default_value = "error")]
    missing: Missing,
    /// Keep rows that meet a condition, with OP one of = != < <= > >=; repeats as AND
    #[arg(long = "where", value_name = "COL OP VALUE")]
    filters: Vec<String>,
    /// Delimited text has no header: name columns by position, from 1
    #[arg(long)]
    no_header: bool,
    /// The separator of delimited text, where the header cannot show it
    #[arg(long, value_name = "C", value_parser = parse::separator)]
    separator: Option<u8>,
}

impl Input {
    pub(crate) fn files(&self, scores: &[String]) -> Files {
        let files = Files::new(&self.inputs)
            .one_vs_rest(self.one_vs_rest)
            .drop_missing(self.missing == Missing::Drop)
            .no_header(self.no_header);
        let files = with_each(files, &self.label, Files::label);
        let files = with_each(files, scores, Files::score);
        let files = with_each(files, &self.weight, Files::weight);
        let files = with_each(files, &self.positive, Files::positive);
        let files = with_each(files, &self.filters, Files::filter);
        with_each(files, self.separator, Files::separator)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Metrics")]
pub(crate) struct Metrics {
    /// Predict positive at or above this score; repeats [default: 0.5, or 0 with --logits]
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    threshold: Vec<f64>,
    /// Scores are logits, not probabilities
    #[arg(long)]
    logits: bool,
    /// Add F-beta
    #[arg(long, value_name = "B", allow_negative_numbers = true)]
    beta: Option<f64>,
    /// Add the partial AUC up to this false positive rate
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    max_fpr: Option<f64>,
    /// Log loss clips probabilities to [E, 1 - E] [default: 2^-52]
    #[arg(long, value_name = "E", allow_negative_numbers = true)]
    eps: Option<f64>,
}

impl Metrics {
    pub(crate) fn apply(&self, options: Options) -> Options {
        let options =
            with_each(options.logits(self.logits), self.threshold.iter().copied(), Options::threshold);
        let options = with_each(options, self.beta, Options::beta);
        let options = with_each(options, self.max_fpr, Options::max_fpr);
        with_each(options, self.eps, Options::eps)
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Backend {
    Cpu,
    Gpu,
}

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    /// Every distinct score
    Exact,
    /// Fixed memory, with certain bounds on ROC AUC, average precision and log loss
    Binned,
}

#[derive(Args)]
#[command(next_help_heading = "Resources")]
pub(crate) struct Resources {
    /// Where rows are counted
    #[arg(long, value_enum, default_value = "cpu")]
    backend: Backend,
    /// How finely scores are told apart [default: exact on the CPU, binned on the GPU]
    #[arg(long, value_enum)]
    method: Option<Method>,
    /// The GPU to use: part of its name, or its number in `bineval bench` [default: a discrete one]
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = parse::small_count)]
    threads: Option<usize>,
    /// Past this much memory, such as 512M or 4G, spill to disk [default: half of what is allowed]
    #[arg(long, value_name = "SIZE")]
    memory: Option<ByteSize>,
    /// Where to spill [default: the temporary folder]
    #[arg(long, value_name = "DIR")]
    spill_dir: Option<PathBuf>,
}

impl Resources {
    pub(crate) fn options(&self) -> Options {
        let options = Options::new().backend(match self.backend {
            Backend::Cpu => bineval::Backend::Cpu,
            Backend::Gpu => bineval::Backend::Gpu,
        });
        let method = self.method.map(|method| match method {
            Method::Exact => bineval::Method::Exact,
            Method::Binned => bineval::Method::Binned,
        });
        let options = with_each(options, method, Options::method);
        let options = with_each(options, &self.adapter, Options::adapter);
        let options = with_each(options, self.memory.map(|size| size.as_u64()), Options::memory);
        let options = with_each(options, &self.spill_dir, Options::spill_dir);
        with_each(options, self.threads, Options::threads)
    }
}
