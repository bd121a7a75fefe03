//! What a shell expects of any command: help, completions, usage errors and a quiet end at a closed pipe.

use bineval_tests::paths::in_repository;

use crate::command::{assert_refused, complaints, printed, run_into_closed_pipe, run_on_text};

#[test]
fn a_closed_pipe_is_no_error() {
    for line in ["generate - --rows 1e5", "eval breast_cancer.csv --label malignant --score forest"] {
        let output = run_into_closed_pipe(&in_repository("datasets"), line);
        assert_eq!((output.status.code(), complaints(&output)), (Some(0), ""), "{line}");
    }
}

#[test]
fn bad_flag_values_are_usage_errors() {
    let refuse = |command: &str, flags: &[&str]| {
        for flag in flags {
            let output = run_on_text(&format!("{command} --{flag}"), "y,s\n0,0.1\n1,0.9\n");
            assert_refused(&output, &[flag.split(' ').next().unwrap()]);
        }
    };
    let eval = "eval - --label y --score s";
    refuse(eval, &["threshold nan", "threshold half", "beta 0", "beta -1", "max-fpr 0", "max-fpr 1.5"]);
    refuse(eval, &["eps 0", "eps 0.5", "threads 0", "format xml", "missing guess", "separator ab"]);
    refuse(eval, &["unmatched guess", "negative-rate half", "train-negative-rate half"]);
    refuse("generate -", &["rows 1.5", "rows many"]);
    refuse("generate - --rows 5", &["shape round", "dtype f16", "seed 0.5"]);
}

#[test]
fn every_command_has_examples_and_completions() {
    let stdout = |line: String| printed(&run_on_text(&line, ""), 0).to_owned();
    let scripts = ["bash", "zsh", "fish"].map(|shell| stdout(format!("completions {shell}")));
    assert!(scripts.iter().all(|script| script.contains("subject-to")));
    for command in ["eval", "curve", "threshold", "compare", "discover", "generate", "bench", "completions"] {
        assert!(stdout(format!("{command} --help")).contains("Example"), "{command}");
        assert!(scripts.iter().all(|script| script.contains(command)), "{command}");
    }
}

#[test]
fn help_has_each_flag_under_a_job_and_stays_short() {
    for command in ["eval", "curve", "threshold", "compare", "discover"] {
        let output = run_on_text(&format!("{command} --help"), "");
        let help = printed(&output, 0);
        let ungrouped = help.split("\n\n").find(|section| section.starts_with("Options:")).unwrap();
        assert_eq!(ungrouped.matches(" --").count(), 1, "{ungrouped}");
        assert!(help.lines().count() <= 110, "{help}");
    }
}
