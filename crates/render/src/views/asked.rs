//! Which figures a question is about, so that tables show those and leave out what nobody asked.

use bineval_model::request::Question;
use bineval_model::{Evaluation, Metric, MetricTable, PointMetric};

const CELLS: [&str; 5] = ["tp", "fp", "fn", "tn", "predicted_positive"];
const COUNTS: [&str; 3] = ["rows", "positives", "negatives"];

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_')
        .filter(|word| !word.is_empty())
}

/// Whether a condition, a goal or a sort key has this name in it.
pub(super) fn mentions(text: &str, name: &str) -> bool {
    words(text).any(|word| word == name)
}

pub(super) fn mentions_a_cell(text: &str) -> bool {
    words(text).any(|word| CELLS.contains(&word))
}

pub(super) fn mentions_a_count(text: &str) -> bool {
    words(text).any(|word| COUNTS.contains(&word))
}

pub(super) fn is_of_probabilities(metric: Metric) -> bool {
    use Metric::*;
    matches!(metric, LogLoss | NormalizedEntropy | Brier | CalibrationRatio | Ece)
}

pub(super) fn has_probabilities(result: &Evaluation) -> bool {
    result.metric(Metric::Brier).is_some()
}

#[derive(Clone, Copy)]
pub(super) struct Asked<'a>(pub(super) &'a Question);

impl<'a> Asked<'a> {
    /// The gates and the sort key.
    fn texts(self) -> impl Iterator<Item = &'a String> {
        self.0.all_gates().chain(&self.0.sort)
    }

    fn names(self, name: &str) -> bool {
        self.texts().chain(&self.0.at).any(|text| mentions(text, name))
    }

    /// The default threshold says nothing of scores on another scale, or to a reader who chose other points.
    pub(super) fn wants_thresholds(self, wholes: &[&Evaluation]) -> bool {
        let is_at_first_threshold = |text: &String| {
            let name = words(text).find(|word| !["delta", "baseline", "candidate"].contains(word));
            name.is_some_and(|name| {
                name != "at"
                    && !COUNTS.contains(&name)
                    && Metric::ALL.iter().all(|metric| metric.name() != name)
            })
        };
        !self.0.thresholds.is_empty()
            || self.texts().any(is_at_first_threshold)
            || (self.0.at.is_empty() && wholes.iter().all(|whole| has_probabilities(whole)))
    }

    pub(super) fn wants_probabilities(self) -> bool {
        let Question { eps, ece_bins, ece_binning, .. } = self.0;
        eps.is_some()
            || ece_bins.is_some()
            || ece_binning.is_some()
            || Metric::ALL.iter().any(|&metric| is_of_probabilities(metric) && self.names(metric.name()))
    }

    /// The metrics for a line of a table of points: the `usual` ones, those that are named, and their companions.
    pub(super) fn rates(self, usual: &[PointMetric]) -> Vec<PointMetric> {
        use PointMetric::*;
        let names_any = |names: &[&str]| names.iter().any(|name| self.names(name));
        let is_wanted = |metric: &PointMetric| match metric {
            _ if usual.contains(metric) || self.names(metric.name()) => true,
            Specificity | Npv | LrPositive | LrNegative => {
                names_any(&["sensitivity", "specificity", "ppv", "npv", "lr_positive", "lr_negative"])
            }
            Share | Lift => names_any(&["share", "lift", "predicted_positive"]),
            FBeta => self.0.beta.is_some(),
            Cost => self.0.cost_fp.is_some(),
            _ => false,
        };
        PointMetric::ALL.iter().copied().filter(is_wanted).collect()
    }

    /// For the line of a slice, the operating points and their metrics. The more points, the fewer metrics.
    pub(super) fn rates_of_slices(self, whole: &Evaluation) -> Vec<(usize, PointMetric)> {
        use PointMetric::*;
        const MOST_POINTS: usize = 10;
        let usual: &[_] = match self.0.at.len() {
            1 => &[Precision, Recall, Fpr],
            2 | 3 => &[Precision, Recall],
            _ => &[Recall],
        };
        let cost = (self.0.cost_fp.is_some() && usual.len() > 1).then_some(Cost);
        let of_point = |index| usual.iter().copied().chain(cost).map(move |metric| (index, metric));
        (0..whole.at.len())
            .filter(|&index| whole.at[index].is_some())
            .take(MOST_POINTS)
            .flat_map(of_point)
            .collect()
    }

    pub(super) fn is_deciles(self) -> bool {
        let mut deciles = Question { at: vec!["deciles".to_owned()], ..Question::default() };
        deciles.expand_deciles();
        self.0.at == deciles.at
    }

    /// What the columns of [`Self::rates_of_slices`] are of.
    pub(super) fn legend(self) -> Option<String> {
        let points =
            self.0.at.iter().enumerate().map(|(index, condition)| format!("at.{index} is {condition}"));
        let points = match self.is_deciles() {
            true => "at.0 to at.9 are the deciles".to_owned(),
            false => super::first_few(points, 3).join(", "),
        };
        (!points.is_empty()).then(|| format!("{points}, at the whole population's threshold"))
    }
}
