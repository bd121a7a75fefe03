//! What is asked of the oracle.

use crate::Condition;

#[derive(Clone, Debug)]
pub struct Settings {
    /// Empty means 0.5, or 0 for logits.
    pub thresholds: Vec<f64>,
    /// The condition of each operating point.
    pub at: Vec<Condition>,
    /// For a slice: the threshold that its whole population gave each operating point, as `cut` takes it.
    pub chosen: Option<Vec<Option<f64>>>,
    pub beta: Option<f64>,
    /// Of a false positive, and of a false negative.
    pub costs: Option<[f64; 2]>,
    pub max_fpr: Option<f64>,
    pub eps: f64,
    pub logits: bool,
    pub lower_is_positive: bool,
    pub ece_bins: usize,
    pub ece_by_width: bool,
    /// Whether each group counts once in GAUC.
    pub equal_groups: bool,
    /// Every score was stored as float32, so thresholds are rounded to float32.
    pub float32: bool,
    /// The level of the intervals, if there are to be any.
    pub confidence: Option<f64>,
    /// Whether a weight is a number of rows, and not a sampling weight.
    pub frequency: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            thresholds: vec![],
            at: vec![],
            chosen: None,
            beta: None,
            costs: None,
            max_fpr: None,
            eps: f64::EPSILON,
            logits: false,
            lower_is_positive: false,
            ece_bins: 20,
            ece_by_width: false,
            equal_groups: false,
            float32: false,
            confidence: None,
            frequency: false,
        }
    }
}

impl Settings {
    /// Takes a score or a threshold to the scale on which higher is positive, or back. The oracle works on that scale.
    pub(crate) fn oriented(&self, score: f64) -> f64 {
        if self.lower_is_positive { -score } else { score }
    }

    pub(crate) fn oriented_thresholds(&self) -> Vec<f64> {
        let default = [if self.logits { 0.0 } else { 0.5 }];
        let thresholds = if self.thresholds.is_empty() { &default[..] } else { &self.thresholds };
        thresholds.iter().map(|&threshold| self.oriented(threshold)).collect()
    }

    /// An oriented threshold as the scores meet it.
    #[expect(clippy::cast_possible_truncation, reason = "rounding is the purpose")]
    pub(crate) fn cut(&self, threshold: f64) -> f64 {
        if self.float32 { f64::from(threshold as f32) } else { threshold }
    }
}
