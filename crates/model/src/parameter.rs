//! Parameters of a request, as messages mention them. Each interface spells them its own way.
//!
//! A [`Parameter`] is formatted as its name between two NULs, and [`Interface::spell`] replaces that. Users'
//! text cannot be taken for a mention: a path holds no NUL, and messages quote other text with escapes.

use std::fmt;

const MARK: char = '\0';

/// A field of a request, as `name`, or with the value that is meant, as `name=value`.
#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a>(pub &'a str);

pub const ADAPTER: Parameter = Parameter("adapter");
pub const AGAINST: Parameter = Parameter("against");
pub const AGAINST_WHERE: Parameter = Parameter("against_where");
pub const AT: Parameter = Parameter("at");
pub const BETA: Parameter = Parameter("beta");
pub const BY: Parameter = Parameter("by");
pub const CI: Parameter = Parameter("ci");
pub const CLUSTER: Parameter = Parameter("cluster");
pub const COST_FN: Parameter = Parameter("cost_fn");
pub const COST_FN_COLUMN: Parameter = Parameter("cost_fn_column");
pub const COST_FP: Parameter = Parameter("cost_fp");
pub const COST_FP_COLUMN: Parameter = Parameter("cost_fp_column");
pub const ECE_BINNING: Parameter = Parameter("ece_binning");
pub const ECE_BINS: Parameter = Parameter("ece_bins");
pub const ENCODING: Parameter = Parameter("encoding");
pub const EPS: Parameter = Parameter("eps");
pub const EVENTS: Parameter = Parameter("events");
pub const GAUC: Parameter = Parameter("gauc");
pub const GAUC_WEIGHT: Parameter = Parameter("gauc_weight");
pub const HTML: Parameter = Parameter("html");
pub const JOIN: Parameter = Parameter("join");
pub const LABEL: Parameter = Parameter("label");
pub const LOWER_IS_POSITIVE: Parameter = Parameter("lower_is_positive");
pub const MARGIN: Parameter = Parameter("margin");
pub const MAXIMIZE: Parameter = Parameter("maximize");
pub const MAX_FPR: Parameter = Parameter("max_fpr");
pub const MAX_SLICES: Parameter = Parameter("max_slices");
pub const MEMORY: Parameter = Parameter("memory");
pub const MINIMIZE: Parameter = Parameter("minimize");
pub const MIN_ROWS: Parameter = Parameter("min_rows");
pub const NEGATIVE_RATE: Parameter = Parameter("negative_rate");
pub const ON: Parameter = Parameter("on");
pub const OVER: Parameter = Parameter("over");
pub const POINTS: Parameter = Parameter("points");
pub const POSITIVE: Parameter = Parameter("positive");
pub const REQUIRE: Parameter = Parameter("require");
pub const REQUIRE_SLICES: Parameter = Parameter("require_slices");
pub const SAVE_STATE: Parameter = Parameter("save_state");
pub const SCORE: Parameter = Parameter("score");
pub const SEPARATOR: Parameter = Parameter("separator");
pub const SHEET: Parameter = Parameter("sheet");
pub const SORT: Parameter = Parameter("sort");
pub const SPILL_DIR: Parameter = Parameter("spill_dir");
pub const STORAGE_OPTION: Parameter = Parameter("storage_option");
pub const SUBJECT_TO: Parameter = Parameter("subject_to");
pub const TABLE_VERSION: Parameter = Parameter("table_version");
pub const THREADS: Parameter = Parameter("threads");
pub const THRESHOLD: Parameter = Parameter("threshold");
pub const TITLE: Parameter = Parameter("title");
pub const TOP: Parameter = Parameter("top");
pub const TRAIN_NEGATIVE_RATE: Parameter = Parameter("train_negative_rate");
pub const TRIALS: Parameter = Parameter("trials");
pub const UNMATCHED: Parameter = Parameter("unmatched");
pub const WEIGHT: Parameter = Parameter("weight");
pub const WEIGHT_KIND: Parameter = Parameter("weight_kind");
pub const WHERE: Parameter = Parameter("where");

pub const ALLOW_REPEATS: Parameter = Parameter("allow_repeats=true");
pub const FAIL_ON_FINDING: Parameter = Parameter("fail_on_finding=true");
pub const IGNORE_TABLE_LOG: Parameter = Parameter("ignore_table_log=true");
pub const LOGITS: Parameter = Parameter("logits=true");
pub const NO_SLICES: Parameter = Parameter("no_slices=true");
pub const ONE_VS_REST: Parameter = Parameter("one_vs_rest=true");
pub const ON_POSITION: Parameter = Parameter("on_position=true");
pub const ROW_NAMES: Parameter = Parameter("row_names=true");

pub const BACKEND_CPU: Parameter = Parameter("backend=cpu");
pub const BACKEND_GPU: Parameter = Parameter("backend=gpu");
pub const METHOD_BINNED: Parameter = Parameter("method=binned");
pub const METHOD_EXACT: Parameter = Parameter("method=exact");
pub const UNMATCHED_DROP: Parameter = Parameter("unmatched=drop");
pub const UNMATCHED_NEGATIVE: Parameter = Parameter("unmatched=negative");
pub const MISSING_DROP: Parameter = Parameter("missing=drop");

impl fmt::Display for Parameter<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{MARK}{}{MARK}", self.0)
    }
}

/// Where a request came from, and so whose terms its messages are in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interface {
    Shell,
    Python,
    Rust,
}

impl Interface {
    pub fn spell(self, message: &str) -> String {
        let mut spelled = String::with_capacity(message.len());
        for (index, piece) in message.split(MARK).enumerate() {
            let is_mention = index % 2 == 1;
            if is_mention {
                spelled += &self.spell_mention(piece);
            } else {
                spelled += piece;
            }
        }
        spelled
    }

    pub(crate) fn spell_each(self, messages: &mut [String]) {
        for message in messages.iter_mut().filter(|message| has_mention(message)) {
            *message = self.spell(message);
        }
    }

    fn spell_mention(self, mention: &str) -> String {
        let (name, value) = mention.split_once('=').unwrap_or((mention, ""));
        match (self, value) {
            (Self::Shell, "" | "true") => format!("--{}", name.replace('_', "-")),
            (Self::Shell, _) => format!("--{} {value}", name.replace('_', "-")),
            (Self::Python, "") if name == STORAGE_OPTION.0 => "storage_options=".to_owned(),
            (Self::Python, "") => format!("{name}="),
            (Self::Python, "true") => format!("{name}=True"),
            (Self::Python, _) => format!("{name}=\"{value}\""),
            (Self::Rust, _) => format!("`{}`", in_rust(name, value)),
        }
    }
}

pub(crate) fn has_mention(message: &str) -> bool {
    message.contains(MARK)
}

/// The builder's method, which mostly has the parameter's own name.
fn in_rust(name: &str, value: &str) -> String {
    match (name, value) {
        ("ci", _) => "confidence".to_owned(),
        ("points", _) => "most_points".to_owned(),
        ("where", _) => "filter".to_owned(),
        ("against_where", _) => "against_filter".to_owned(),
        ("missing", "drop") => "drop_missing(true)".to_owned(),
        (_, "") => name.to_owned(),
        (_, "true") => format!("{name}(true)"),
        _ => format!("{}::{}", capitalized(name), capitalized(value)),
    }
}

fn capitalized(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_interface_has_its_own_terms_and_leaves_quoted_text_alone() {
        let message = format!("{MAX_FPR}, {ONE_VS_REST}, {BACKEND_CPU}, {:?}", "\0label\0");
        let quoted = r#""\0label\0""#;
        assert_eq!(
            Interface::Shell.spell(&message),
            format!("--max-fpr, --one-vs-rest, --backend cpu, {quoted}")
        );
        assert_eq!(
            Interface::Python.spell(&message),
            format!(r#"max_fpr=, one_vs_rest=True, backend="cpu", {quoted}"#)
        );
        assert_eq!(
            Interface::Rust.spell(&message),
            format!("`max_fpr`, `one_vs_rest(true)`, `Backend::Cpu`, {quoted}")
        );
    }
}
