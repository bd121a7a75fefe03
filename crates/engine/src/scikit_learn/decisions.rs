//! The metrics that take predicted classes. A class is 0 or 1, and any other number is one that never occurs.

use bineval_core::{Batch, Scores, Sum};
use bineval_model::{ClassWeights, ConfusionMatrix, Error, ErrorKind, Point, PointMetric};

/// The weight of rows by true class, and then by predicted class.
pub struct DecisionCounts([[f64; 2]; 2]);

impl DecisionCounts {
    /// The arrays are of one length.
    pub fn new(truth: &[bool], predicted: &[bool], weights: Option<&[f64]>) -> Result<Self, Error> {
        match weights {
            None => Ok(Self::counted(truth, predicted)),
            Some(weights) => Self::weighed(truth, predicted, weights),
        }
    }

    /// `normalize` is `true`, `pred` or `all`. A share of nothing is 0.
    pub fn matrix(&self, classes: &[usize], normalize: Option<&str>) -> Vec<Vec<f64>> {
        let row_total = |truth| classes.iter().map(|&predicted| self.cell(truth, predicted)).sum::<f64>();
        let entry = |truth, predicted| {
            let whole = match normalize {
                None => 1.0,
                Some("true") => row_total(truth),
                Some("pred") => classes.iter().map(|&truth| self.cell(truth, predicted)).sum(),
                Some(_) => classes.iter().map(|&truth| row_total(truth)).sum(),
            };
            if whole > 0.0 { self.cell(truth, predicted) / whole } else { 0.0 }
        };
        classes
            .iter()
            .map(|&truth| classes.iter().map(|&predicted| entry(truth, predicted)).collect())
            .collect()
    }

    pub fn accuracy(&self, is_share: bool) -> Option<f64> {
        let point = self.point(&[1], None);
        if is_share {
            point.metric(PointMetric::Accuracy)
        } else {
            Some(point.true_positives + point.true_negatives)
        }
    }

    pub fn matthews(&self) -> Option<f64> {
        self.point(&[1], None).metric(PointMetric::Mcc)
    }

    /// The mean recall of the classes that have any weight, and how many those are.
    ///
    /// `is_adjusted` rescales it so that chance is 0.
    pub fn balanced_accuracy(&self, is_adjusted: bool) -> (f64, usize) {
        let recall = |class| self.point(&[class], None).metric(PointMetric::Recall);
        let recalls = Vec::from_iter([0, 1].into_iter().filter_map(recall));
        let chance = (recalls.len() as f64).recip();
        let mean = recalls.iter().sum::<f64>() * chance;
        (if is_adjusted { (mean - chance) / (1.0 - chance) } else { mean }, recalls.len())
    }

    /// The F-beta of each class, or one average of them, and whether `fallback` had to stand in for any.
    ///
    /// A beta of 0 gives precision, and an infinite one recall.
    pub fn f_scores(
        &self,
        beta: f64,
        classes: &[usize],
        average: Option<&str>,
        fallback: f64,
    ) -> (Vec<f64>, bool) {
        let metric = match beta {
            0.0 => PointMetric::Precision,
            f64::INFINITY => PointMetric::Recall,
            _ => PointMetric::FBeta,
        };
        let pooled = if average == Some("micro") { classes.len().max(1) } else { 1 };
        let points: Vec<_> = classes.chunks(pooled).map(|classes| self.point(classes, Some(beta))).collect();
        let is_undefined = points.iter().any(|point| point.metric(metric).is_none());
        let values = points.iter().map(|point| point.metric(metric).unwrap_or(fallback));
        let mean = |weight: fn(&Point) -> f64| {
            let defined = values.clone().zip(points.iter().map(weight)).filter(|(value, _)| !value.is_nan());
            let (sum, total) = defined
                .fold((0.0, 0.0), |(sum, total), (value, weight)| (sum + value * weight, total + weight));
            (total > 0.0).then(|| sum / total)
        };
        let by_support = || mean(|point| point.true_positives + point.false_negatives);
        let mean = (average == Some("weighted")).then(by_support).flatten().or_else(|| mean(|_| 1.0));
        (if average.is_some() { vec![mean.unwrap_or(f64::NAN)] } else { values.collect() }, is_undefined)
    }

    fn counted(truth: &[bool], predicted: &[bool]) -> Self {
        let mut positive = 0;
        let mut flagged = 0;
        let mut both = 0;
        // Sums of single bytes vectorize widest.
        for (truth, predicted) in truth.chunks(128).zip(predicted.chunks(128)) {
            let count = |test: fn(bool, bool) -> bool| {
                u64::from(truth.iter().zip(predicted).map(|(&a, &b)| u8::from(test(a, b))).sum::<u8>())
            };
            positive += count(|truth, _| truth);
            flagged += count(|_, predicted| predicted);
            both += count(|truth, predicted| truth & predicted);
        }
        let cells =
            [[truth.len() as u64 + both - positive - flagged, flagged - both], [positive - both, both]];
        Self(cells.map(|row| row.map(|rows| rows as f64)))
    }

    fn weighed(truth: &[bool], predicted: &[bool], weights: &[f64]) -> Result<Self, Error> {
        Batch { labels: truth, scores: Scores::F32(&[]), weights: Some(weights) }.check_values(0)?;
        let mut sums = [[Sum::default(); 2]; 2];
        for ((&truth, &predicted), &weight) in truth.iter().zip(predicted).zip(weights) {
            sums[usize::from(truth)][usize::from(predicted)] += weight;
        }
        let cells = sums.map(|row| row.map(Sum::value));
        // F-beta counts a weight twice, and so does a micro average.
        match (4.0 * cells.as_flattened().iter().sum::<f64>()).is_finite() {
            true => Ok(Self(cells)),
            false => Err(Error::new(
                ErrorKind::Data,
                "the total weight is past what float64 can hold: rescale the weights",
            )),
        }
    }

    fn cell(&self, truth: usize, predicted: usize) -> f64 {
        self.0.get(truth).and_then(|row| row.get(predicted)).copied().unwrap_or(0.0)
    }

    /// The confusion matrices of these classes, each as the positive one, added up.
    fn point(&self, classes: &[usize], beta: Option<f64>) -> Point {
        let sum = |truth: usize, predicted: usize| {
            classes.iter().map(|class| self.cell(class ^ truth, class ^ predicted)).sum()
        };
        let flagged = ClassWeights { positive: sum(0, 0), negative: sum(1, 0) };
        let passed = ClassWeights { positive: sum(0, 1), negative: sum(1, 1) };
        ConfusionMatrix { beta, weighted: true, ..ConfusionMatrix::new(0.5, flagged, passed) }.point()
    }
}
