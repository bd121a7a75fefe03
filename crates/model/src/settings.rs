//! The question of a request with its defaults filled in, as the folds read it.

use crate::parameter::{BETA, CI, EPS, MAX_FPR, Parameter, THRESHOLD};
use crate::request::Question;
use crate::{Error, ErrorKind, WeightKind};

#[derive(Clone, Debug)]
pub struct Settings {
    /// Empty means the middle of the score's scale.
    pub thresholds: Vec<f64>,
    pub beta: Option<f64>,
    pub max_fpr: Option<f64>,
    pub eps: f64,
    pub logits: bool,
    /// The level of confidence intervals, if any are wanted.
    pub confidence: Option<f64>,
    /// A weight is a number of rows, not the inverse of a row's chance of being sampled.
    pub frequency_weights: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self::of(&Question::default())
    }
}

impl Settings {
    pub fn of(question: &Question) -> Self {
        Self {
            thresholds: question.thresholds.clone(),
            beta: question.beta,
            max_fpr: question.max_fpr,
            eps: question.eps.unwrap_or(f64::EPSILON),
            logits: question.logits,
            confidence: question.confidence,
            frequency_weights: question.weight_kind == Some(WeightKind::Frequency),
        }
    }

    pub fn validate(&self) -> Result<(), Error> {
        for &threshold in &self.thresholds {
            require(THRESHOLD, threshold, !threshold.is_nan(), "a number")?;
        }
        if let Some(beta) = self.beta {
            require(BETA, beta, beta > 0.0 && beta.is_finite(), "finite and above 0")?;
        }
        if let Some(limit) = self.max_fpr {
            require(MAX_FPR, limit, limit > 0.0 && limit <= 1.0, "above 0 and at most 1")?;
        }
        if let Some(level) = self.confidence {
            require(CI, level, level > 0.0 && level < 1.0, "above 0 and below 1, such as 0.95")?;
        }
        require(EPS, self.eps, (1e-300..0.5).contains(&self.eps), "at least 1e-300 and below 0.5")
    }

    /// The thresholds as they were asked for, or the default.
    pub fn requested_thresholds(&self) -> &[f64] {
        match (self.thresholds.is_empty(), self.logits) {
            (false, _) => &self.thresholds,
            (true, false) => &[0.5],
            (true, true) => &[0.0],
        }
    }
}

pub(crate) fn require(parameter: Parameter, value: f64, holds: bool, expected: &str) -> Result<(), Error> {
    if holds {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Usage, format!("{parameter} is {value}: it must be {expected}")))
}
