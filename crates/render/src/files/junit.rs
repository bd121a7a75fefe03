//! JUnit XML, which CI systems show as tests: a case for each gate and each result that it judges.

use std::io::Write;

use anyhow::Result;
use bineval_model::{Choice, Report};
use minijinja::HtmlEscape;

use super::unique::UniqueNames;
use crate::output::{numbers, printable};
use crate::views::gates::{self, Named};
use crate::views::{choices, run, slices};

pub(super) const START: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"bineval\"";

struct Case {
    name: String,
    /// What was found.
    message: String,
    passed: bool,
}

pub(super) fn write_gates<T: Named>(report: &Report<T>, output: &mut impl Write) -> Result<()> {
    let unlisted = || Case {
        name: "every gate for the slices that are not listed".to_owned(),
        message: gates::OUT_OF_SIGHT.to_owned(),
        passed: false,
    };
    let cases = || {
        let listed = report.results.iter().chain(&report.past_top).flat_map(|result| {
            result.verdicts().into_iter().map(|verdict| Case {
                name: format!(
                    "{} for {}",
                    verdict.gate,
                    slices::subject_in_full(&result.name(), result.slice())
                ),
                message: gates::finding(&verdict),
                passed: verdict.passed,
            })
        });
        listed.chain(gates::fails_out_of_sight(report).then(unlisted))
    };
    write(report, cases, output)
}

pub(super) fn write_choices(report: &Report<Choice>, output: &mut impl Write) -> Result<()> {
    let goal = choices::goal(report);
    let case = |choice: &Choice| Case {
        name: format!("{goal} for {}", slices::subject_in_full(&choice.score, &choice.slice)),
        message: match choice.point {
            Some(point) => {
                let cost = choice.cost.map(|cost| format!(", at a cost of {}", numbers::weight(cost)));
                format!("the threshold is {}{}", numbers::exact(point.threshold), cost.unwrap_or_default())
            }
            None => choice.notes.join(" "),
        },
        passed: choice.point.is_some(),
    };
    write(report, || report.results.iter().map(case), output)
}

/// The cases are made twice, first to count them, so that none has to be kept.
fn write<T, I: Iterator<Item = Case>>(
    report: &Report<T>,
    cases: impl Fn() -> I,
    output: &mut impl Write,
) -> Result<()> {
    let (tests, failures) = cases()
        .fold((0_u64, 0_u64), |(tests, failures), case| (tests + 1, failures + u64::from(!case.passed)));
    let counts = format!(r#"tests="{tests}" failures="{failures}" errors="0""#);
    let suite = escaped(report.run.title.as_deref().unwrap_or("bineval"));
    writeln!(output, "{START} {counts}>")?;
    writeln!(output, r#"  <testsuite name="{suite}" {counts} skipped="0">"#)?;
    let mut names = UniqueNames::default();
    for Case { name, message, passed } in cases() {
        let name = names.take(escaped(&name));
        let message = escaped(&message);
        write!(output, r#"    <testcase classname="{suite}" name="{name}">"#)?;
        match passed {
            true => write!(output, "<system-out>{message}</system-out>")?,
            false => write!(output, r#"<failure message="{message}">{message}</failure>"#)?,
        }
        writeln!(output, "</testcase>")?;
    }
    writeln!(output, "    <system-out>{}</system-out>", escaped(&run::facts(report).join(" | ")))?;
    Ok(writeln!(output, "  </testsuite>\n</testsuites>")?)
}

/// XML has no way to write most control codes, nor the last two characters of the basic plane.
fn escaped(text: &str) -> String {
    HtmlEscape(&printable(text).replace('\u{fffe}', r"\u{fffe}").replace('\u{ffff}', r"\u{ffff}")).to_string()
}
