//! Gates: conditions on a result, by the names of its figures.

mod figures;

use std::sync::Arc;

pub use self::figures::Judged;
use self::figures::{Certainty, Observed};
use crate::parameter::{BETA, CI, GAUC, MAX_FPR, METHOD_EXACT, REQUIRE};
use crate::report::Judge;
use crate::{Bounds, Condition, Delta, Error, ErrorKind, PendingVerdicts, Request, Verdict, quantity};

/// The gates of a request, for results of type `T`.
#[derive(Clone)]
pub struct Gates<T: Judged> {
    parsed: Arc<Parsed<T>>,
    judge_slices: bool,
}

struct Parsed<T: Judged>(Vec<(Condition, T::Figure)>);

impl<T: Judged> Gates<T> {
    pub fn none() -> Self {
        Self { parsed: Arc::new(Parsed(Vec::new())), judge_slices: false }
    }

    pub fn parse(request: &Request) -> Result<Self, Error> {
        let question = &request.question;
        if question.gates.is_empty() {
            return Ok(Self::none());
        }
        let figures = T::figures(request);
        let parse = |text: &String| {
            let gate = Condition::parse(REQUIRE, text)?;
            match figures.iter().find(|(name, _)| *name == gate.name) {
                Some(&(_, figure)) => Ok((gate, figure)),
                None => {
                    Err(unknown_figure(&gate.name, figures.iter().map(|(name, _)| name.as_str()).collect()))
                }
            }
        };
        let parsed = question.gates.iter().map(parse).collect::<Result<_, Error>>()?;
        Ok(Self { parsed: Arc::new(Parsed(parsed)), judge_slices: question.require_each_slice })
    }

    /// Gives the gates to each result that they judge, and returns whether all hold, if there are any.
    pub fn judge(&self, results: &mut [T]) -> Option<bool> {
        if self.parsed.0.is_empty() {
            return None;
        }
        let mut all_hold = true;
        for result in results.iter_mut().filter(|result| self.judge_slices || result.slice().is_whole()) {
            all_hold =
                all_hold && (0..self.parsed.0.len()).all(|gate| self.parsed.verdict(gate, result).passed);
            result.set_pending_verdicts(PendingVerdicts::of(self.parsed.clone()));
        }
        Some(all_hold)
    }
}

fn unknown_figure(name: &str, known: Vec<&str>) -> Error {
    let needs = format!(
        "An interval's end needs {CI}, fbeta needs {BETA}, partial_auc needs {MAX_FPR}, and gauc needs {GAUC}"
    );
    // Every metric with an interval has the same parts, so only those of ROC AUC are spelled out.
    let is_part = |name: &str| name.rsplit_once('.').is_some_and(|(_, last)| Delta::PARTS.contains(&last));
    let shown = Vec::from_iter(known.into_iter().filter(|&name| !is_part(name) || name.contains("roc_auc.")));
    let message = format!(
        "{REQUIRE}: there is no {name:?}; there are: {}. Other metrics with intervals have parts like those of roc_auc. {needs}",
        shown.join(", ")
    );
    Error::new(ErrorKind::Usage, message)
}

impl<T: Judged> Judge<T> for Parsed<T> {
    fn gate_count(&self) -> usize {
        self.0.len()
    }

    fn verdict(&self, gate: usize, result: &T) -> Verdict {
        let (gate, figure) = &self.0[gate];
        let (value, passed, reason) = match result.observe(*figure) {
            Ok(observed) => {
                let (passed, reason) = outcome(gate, &observed);
                (Some(observed.value), passed, reason)
            }
            Err(reason) => (None, false, Some(reason)),
        };
        Verdict { gate: gate.text.clone(), value, passed, reason, limit: gate.limit }
    }
}

/// Whether the gate holds, and why not, where the value does not show that.
fn outcome(gate: &Condition, &Observed { value, ref certainty }: &Observed) -> (bool, Option<String>) {
    let holds = |low, high| gate.outcomes(low, high).all(|holds| holds);
    match *certainty {
        Certainty::Exact => (holds(value, value), None),
        Certainty::Fraction(point, metric) => (quantity::meets(metric, gate, point), None),
        Certainty::Within(Bounds { low, high }) => {
            let is_unsettled = holds(value, value) && !holds(low, high);
            let reason =
                || format!("the exact value may be anywhere from {low} to {high}; pass {METHOD_EXACT}");
            (holds(low, high), is_unsettled.then(reason))
        }
        Certainty::Estimate => {
            (false, Some(format!("the binned method has no bounds on it; pass {METHOD_EXACT}")))
        }
    }
}
