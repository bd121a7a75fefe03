//! Seeded rows for any backend or method to be tested on.

use std::ops::Range;

use bineval_core::{Batch, Scores};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::shapes::{Shape, Weights};

/// One batch of rows.
#[derive(Clone, Debug)]
pub struct Rows {
    pub labels: Vec<bool>,
    /// Widened, if the scores are float32.
    pub scores: Vec<f64>,
    pub narrow_scores: Option<Vec<f32>>,
    pub weights: Option<Vec<f64>>,
}

impl Rows {
    /// Unweighted float64 rows.
    pub fn new(rows: impl IntoIterator<Item = (bool, f64)>) -> Self {
        let (labels, scores) = rows.into_iter().unzip();
        Self { labels, scores, narrow_scores: None, weights: None }
    }

    /// From unquoted CSV whose first column is the label. Rows without a label are left out.
    pub fn from_csv(text: &str, score: &str, weight: Option<&str>) -> Self {
        let lines: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
        let column = |name: &str| -> Vec<f64> {
            let place = lines[0].iter().position(|&found| found == name).unwrap();
            let labelled = lines[1..].iter().filter(|line| !line[0].is_empty());
            labelled.map(|line| line[place].parse().unwrap()).collect()
        };
        let labels = column(lines[0][0]).into_iter().map(|label| label == 1.0);
        let rows = Self::new(labels.zip(column(score)));
        Self { weights: weight.map(column), ..rows }
    }

    /// Each label is drawn to agree with its score more often than not.
    pub fn draw(shape: Shape, rows: usize, seed: u64) -> Self {
        let mut random = Random::seed_from_u64(seed);
        Self::new((0..rows).map(|_| {
            let score = shape.draw(&mut random);
            (random.random_bool(score.clamp(0.02, 0.9)), score)
        }))
    }

    /// Rounds the scores to float32, if `float32` is set.
    #[expect(clippy::cast_possible_truncation, reason = "rounding is the purpose")]
    pub fn narrowed(mut self, float32: bool) -> Self {
        if float32 {
            let narrow: Vec<f32> = self.scores.iter().map(|&score| score as f32).collect();
            self.scores = narrow.iter().map(|&score| score.into()).collect();
            self.narrow_scores = Some(narrow);
        }
        self
    }

    pub fn weighted(mut self, weights: Option<Weights>, seed: u64) -> Self {
        // Inverted, so that one seed can serve for both scores and weights.
        let mut random = Random::seed_from_u64(!seed);
        self.weights = weights.map(|weights| (0..self.len()).map(|_| weights.draw(&mut random)).collect());
        self
    }

    pub fn shuffled(&self, seed: u64) -> Self {
        let mut random = Random::seed_from_u64(seed);
        let mut order: Vec<usize> = (0..self.len()).collect();
        order.sort_by_cached_key(|_| random.random::<u64>());
        self.pick(&order)
    }

    pub fn sorted(&self) -> Self {
        let mut order: Vec<usize> = (0..self.len()).collect();
        order.sort_by(|&a, &b| self.scores[a].total_cmp(&self.scores[b]));
        self.pick(&order)
    }

    /// Cuts the rows at random places, so a part may be empty.
    pub fn split(&self, parts: usize, seed: u64) -> Vec<Self> {
        let mut random = Random::seed_from_u64(seed);
        let mut cuts: Vec<usize> = (1..parts).map(|_| random.random_range(0..=self.len())).collect();
        cuts.extend([0, self.len()]);
        cuts.sort_unstable();
        cuts.windows(2).map(|cut| self.slice(cut[0]..cut[1])).collect()
    }

    pub fn slice(&self, rows: Range<usize>) -> Self {
        self.pick(&rows.collect::<Vec<_>>())
    }

    pub fn len(&self) -> usize {
        self.labels.len()
    }

    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    pub fn batch(&self) -> Batch<'_> {
        Batch {
            labels: &self.labels,
            scores: self.narrow_scores.as_deref().map_or(Scores::F64(&self.scores), Scores::F32),
            weights: self.weights.as_deref(),
        }
    }

    pub fn for_oracle(&self) -> Vec<bineval_oracle::Row> {
        bineval_oracle::rows(&self.labels, &self.scores, self.weights.as_deref())
    }

    pub fn pick(&self, rows: &[usize]) -> Self {
        fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|&row| values[row]).collect()
        }
        Self {
            labels: pick(&self.labels, rows),
            scores: pick(&self.scores, rows),
            narrow_scores: self.narrow_scores.as_deref().map(|scores| pick(scores, rows)),
            weights: self.weights.as_deref().map(|weights| pick(weights, rows)),
        }
    }
}
