//! What a report is asked to hold. No setting changes how rows are counted.

use crate::Error;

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
        Self {
            thresholds: Vec::new(),
            beta: None,
            max_fpr: None,
            eps: f64::EPSILON,
            logits: false,
            confidence: None,
            frequency_weights: false,
        }
    }
}

impl Settings {
    pub fn validate(&self) -> Result<(), Error> {
        let require = |name, value: f64, holds: bool, expected| {
            if holds { Ok(()) } else { Err(Error::Setting { name, value, expected }) }
        };
        for &threshold in &self.thresholds {
            require("a threshold", threshold, !threshold.is_nan(), "a number")?;
        }
        if let Some(beta) = self.beta {
            require("beta", beta, beta > 0.0 && beta.is_finite(), "finite and above 0")?;
        }
        if let Some(limit) = self.max_fpr {
            require("max-fpr", limit, limit > 0.0 && limit <= 1.0, "above 0 and at most 1")?;
        }
        if let Some(level) = self.confidence {
            require("--ci", level, level > 0.0 && level < 1.0, "above 0 and below 1, such as 0.95")?;
        }
        require("eps", self.eps, (1e-300..0.5).contains(&self.eps), "at least 1e-300 and below 0.5")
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
