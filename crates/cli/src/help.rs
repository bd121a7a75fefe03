//! How `--help` groups the flags of the commands that read inputs: by the job that they serve.

use clap::Command;

/// In the order of the help. A command has some of the flags of each.
const JOBS: [(&str, &[&str]); 14] = [
    (
        "What to evaluate",
        &["label", "score", "weight", "positive", "logits", "lower-is-positive", "where", "config"],
    ),
    ("Compare models, or one model on two samples", &["baseline", "candidate", "against", "against-where"]),
    ("The search", &["over", "margin"]),
    ("The goal", &["maximize", "minimize", "subject-to"]),
    ("Thresholds", &["threshold", "at", "cost-fp", "cost-fn", "cost-fp-column", "cost-fn-column", "beta"]),
    ("Slices", &["by", "min-rows", "sort", "top", "no-slices", "max-slices"]),
    ("Intervals", &["ci", "cluster", "weight-kind"]),
    ("Gates", &["require", "require-slices", "require-each-slice", "fail-on-finding"]),
    ("Output", &["format", "points", "output", "html", "plot", "title", "save-state"]),
    ("More metrics", &["gauc", "gauc-weight", "max-fpr", "ece-bins", "ece-binning", "eps"]),
    (
        "Joined, summed or downsampled rows",
        &[
            "join",
            "on",
            "on-position",
            "unmatched",
            "events",
            "trials",
            "negative-rate",
            "train-negative-rate",
        ],
    ),
    ("Stores and tables", &["storage-option", "table-version", "ignore-table-log"]),
    (
        "Awkward inputs",
        &[
            "missing",
            "one-vs-rest",
            "no-header",
            "separator",
            "row-names",
            "encoding",
            "sheet",
            "allow-repeats",
        ],
    ),
    ("Resources", &["backend", "method", "adapter", "threads", "memory", "spill-dir"]),
];

pub(crate) fn group_flags(mut command: Command) -> Command {
    let flags = JOBS.iter().flat_map(|&(job, flags)| flags.iter().map(move |&long| (job, long)));
    for (place, (job, long)) in flags.enumerate() {
        let flag = command.get_arguments().find(|flag| flag.get_long() == Some(long));
        if let Some(id) = flag.map(|flag| flag.get_id().clone()) {
            // This moves the flag to the end, and headings come in the order of their first flags.
            command = command.mut_arg(id, |flag| flag.help_heading(job).display_order(place));
        }
    }
    command
}
