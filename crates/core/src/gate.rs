//! Gates: conditions on a result, by the names of its figures.

use crate::condition::Condition;
use crate::{Bounds, Comparison, Error, Evaluation, Interval, Metric, Point, PointMetric, Verdict, sweep};

const NEEDS: &str =
    "An interval's end needs --ci, fbeta needs --beta, partial_auc needs --max-fpr, and gauc needs --gauc";

/// A result that gates can judge.
pub trait Judged {
    fn figures(&self) -> Vec<Figure>;
}

pub struct Figure {
    name: String,
    value: Result<f64, String>,
    certainty: Certainty,
}

enum Certainty {
    Exact,
    /// A fraction of counts, which rounding must not move across a limit.
    Fraction(Point, PointMetric),
    Within(Bounds),
    Estimate,
}

#[derive(Default)]
pub struct Gates(Vec<Condition>);

impl Gates {
    /// `sample` is any result that was made with the settings of those to be judged.
    pub fn parse(texts: &[String], sample: &impl Judged) -> Result<Self, Error> {
        let names: Vec<_> = sample.figures().into_iter().map(|figure| figure.name).collect();
        let parse = |text: &String| match Condition::parse("--require", text)? {
            gate if names.contains(&gate.name) => Ok(gate),
            Condition { name, .. } => Err(Error::Usage(format!(
                "--require: there is no {name:?}; there are: {}. {NEEDS}",
                names.join(", ")
            ))),
        };
        texts.iter().map(parse).collect::<Result<_, _>>().map(Self)
    }

    pub fn judge(&self, result: &impl Judged) -> Vec<Verdict> {
        let figures = if self.0.is_empty() { Vec::new() } else { result.figures() };
        self.0
            .iter()
            .map(|gate| verdict(gate, figures.iter().find(|figure| figure.name == gate.name)))
            .collect()
    }
}

fn verdict(gate: &Condition, figure: Option<&Figure>) -> Verdict {
    let holds = |low, high| gate.outcomes(low, high).all(|holds| holds);
    let value = figure.and_then(|figure| figure.value.as_ref().ok().copied());
    let (passed, reason) = match figure.map(|figure| (&figure.value, &figure.certainty)) {
        None => (false, Some("weighted rows have no such interval".to_owned())),
        Some((Err(reason), _)) => (false, Some(reason.clone())),
        Some((&Ok(value), Certainty::Exact)) => (holds(value, value), None),
        Some((_, Certainty::Fraction(point, metric))) => (sweep::meets(*metric, gate, point), None),
        Some((&Ok(value), &Certainty::Within(Bounds { low, high }))) => {
            let is_unsettled = holds(value, value) && !holds(low, high);
            let reason =
                || format!("the exact value may be anywhere from {low} to {high}; pass --method exact");
            (holds(low, high), is_unsettled.then(reason))
        }
        Some((_, Certainty::Estimate)) => {
            (false, Some("the binned method has no bounds on it; pass --method exact".to_owned()))
        }
    };
    Verdict { gate: gate.text.clone(), value, passed, reason, limit: gate.limit }
}

fn exact(name: impl Into<String>, value: Option<f64>) -> Figure {
    let value = value.ok_or_else(|| "it is undefined".to_owned());
    Figure { name: name.into(), value, certainty: Certainty::Exact }
}

fn ends(name: &str, interval: Option<Interval>) -> [Figure; 3] {
    [
        exact(format!("{name}.low"), interval.map(|interval| interval.low)),
        exact(format!("{name}.high"), interval.map(|interval| interval.high)),
        exact(format!("{name}.se"), interval.map(|interval| interval.se)),
    ]
}

fn certainty(evaluation: &Evaluation, metric: Metric) -> Certainty {
    match (evaluation.bounds(metric), evaluation.bounds(Metric::RocAuc)) {
        (Some(bounds), _) => Certainty::Within(bounds),
        (_, Some(auc)) if metric == Metric::Gini => {
            Certainty::Within(Bounds { low: 2.0 * auc.low - 1.0, high: 2.0 * auc.high - 1.0 })
        }
        _ if evaluation.is_approximate(metric) => Certainty::Estimate,
        _ => Certainty::Exact,
    }
}

impl Judged for Evaluation {
    fn figures(&self) -> Vec<Figure> {
        let metrics = self.metrics().map(|(metric, value)| Figure {
            name: metric.name().to_owned(),
            value: value.map_err(|reason| format!("it is undefined: {reason}")),
            certainty: certainty(self, metric),
        });
        let mut figures: Vec<_> = metrics.collect();
        figures.extend(self.intervals().flat_map(|(metric, interval)| ends(metric.name(), interval)));
        if let Some(point) = self.thresholds.first() {
            figures.extend(point.metrics().map(|(metric, value)| Figure {
                certainty: Certainty::Fraction(*point, metric),
                ..exact(metric.name(), value)
            }));
            figures.extend(point.intervals().flat_map(|(metric, interval)| ends(metric.name(), interval)));
            figures.extend(point.cells().map(|(name, weight)| exact(name, Some(weight))));
        }
        let counts = [("rows", self.rows), ("positives", self.positives), ("negatives", self.negatives)];
        figures.extend(counts.map(|(name, count)| exact(name, Some(count as f64))));
        figures
    }
}

impl Judged for Comparison {
    fn figures(&self) -> Vec<Figure> {
        let mut figures = Vec::new();
        for (metric, delta) in self.deltas() {
            let name = format!("delta.{}", metric.name());
            figures.push(exact(&name, delta.map(|delta| delta.value)));
            for (index, part) in crate::Delta::PARTS.into_iter().enumerate() {
                figures.push(exact(format!("{name}.{part}"), delta.and_then(|delta| delta.parts()[index])));
            }
        }
        for (model, evaluation) in [("baseline", &self.baseline), ("candidate", &self.candidate)] {
            let named = |figure: Figure| Figure { name: format!("{model}.{}", figure.name), ..figure };
            figures.extend(evaluation.figures().into_iter().map(named));
        }
        figures
    }
}
