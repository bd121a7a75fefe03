//! Gates: conditions on a result, by the names of its figures.

mod figures;
mod lookup;

use std::ops::Range;
use std::sync::Arc;

pub use self::figures::Judged;
pub(crate) use self::figures::Scope;
use self::figures::{Certainty, Observed};
pub(crate) use self::lookup::Catalog;
use crate::parameter::{METHOD_EXACT, REQUIRE, REQUIRE_SLICES};
use crate::report::Judge;
use crate::{Bounds, Condition, Error, PendingVerdicts, Verdict, quantity};

/// The gates of a request, for results of type `T`.
#[derive(Clone)]
pub(crate) struct Gates<T: Judged> {
    of_whole: Arc<ParsedGates<T>>,
    of_slices: Arc<ParsedGates<T>>,
}

/// The gates that judge one kind of result.
struct ParsedGates<T: Judged> {
    all: Vec<(Condition, T::Figure)>,
    indexes: Range<usize>,
}

impl<T: Judged> Gates<T> {
    /// `scope` is that of the whole population.
    pub(crate) fn parse(scope: Scope) -> Result<Self, Error> {
        let question = scope.question;
        let mut all = Vec::new();
        let lists = [(REQUIRE, &question.gates, false), (REQUIRE_SLICES, &question.slice_gates, true)];
        for (parameter, texts, is_slice) in lists.into_iter().filter(|(_, texts, _)| !texts.is_empty()) {
            let catalog = Catalog::<T>::new(Scope { is_slice, ..scope });
            for text in texts {
                let gate = Condition::parse(parameter, text)?;
                let figure = catalog.find(parameter, &gate.name)?;
                all.push((gate, figure));
            }
        }
        let first_of_slices = if question.require_each_slice { 0 } else { question.gates.len() };
        Ok(Self {
            of_whole: Arc::new(ParsedGates { indexes: 0..question.gates.len(), all: all.clone() }),
            of_slices: Arc::new(ParsedGates { indexes: first_of_slices..all.len(), all }),
        })
    }

    pub(crate) fn has_any_for_slices(&self) -> bool {
        !self.of_slices.indexes.is_empty()
    }

    /// Gives the gates to each result that they judge, and returns whether all hold, if there are any.
    pub(crate) fn judge(&self, results: &mut [T]) -> Option<bool> {
        if self.of_whole.all.is_empty() {
            return None;
        }
        let mut all_hold = true;
        for result in results {
            let gates = if result.slice().is_whole() { &self.of_whole } else { &self.of_slices };
            if !gates.indexes.is_empty() {
                all_hold = all_hold && gates.indexes().all(|gate| gates.verdict(gate, result).passed);
                result.set_pending_verdicts(PendingVerdicts::of(gates.clone()));
            }
        }
        Some(all_hold)
    }
}

impl<T: Judged> Judge<T> for ParsedGates<T> {
    fn indexes(&self) -> Range<usize> {
        self.indexes.clone()
    }

    fn verdict(&self, index: usize, result: &T) -> Verdict {
        let (gate, figure) = &self.all[index];
        let (value, passed, reason) = match result.observe(*figure) {
            Ok(observed) => {
                let (passed, reason) = outcome(gate, &observed);
                (Some(observed.value), passed, reason)
            }
            Err(reason) => (None, false, Some(reason)),
        };
        Verdict { gate: gate.text.clone(), value, passed, reason, limit: gate.limit, index }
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
