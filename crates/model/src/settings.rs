//! The question of a request with its defaults filled in, as the folds read it.

use crate::parameter::{
    BETA, CI, COST_FN, COST_FN_COLUMN, COST_FP, COST_FP_COLUMN, ECE_BINS, EPS, MAX_FPR, NEGATIVE_RATE,
    Parameter, THRESHOLD, TRAIN_NEGATIVE_RATE,
};
use crate::request::Question;
use crate::{Costs, EceBinning, Error, ErrorKind, GaucWeight, Request, WeightKind};

const DEFAULT_ECE_BINS: usize = 20;
const MOST_ECE_BINS: usize = 1000;

#[derive(Clone, Debug)]
pub struct Settings {
    /// Empty means the middle of the score's scale. Those of operating points come last, once they are chosen.
    pub thresholds: Vec<f64>,
    /// Nobody asked for a threshold.
    pub has_default_threshold: bool,
    /// The conditions of operating points that are yet to be chosen.
    pub at: Vec<String>,
    /// For each operating point that has been chosen, whether any score meets its condition.
    pub at_is_met: Vec<bool>,
    /// Scores were negated before they were counted, and so are `thresholds`.
    pub is_negated: bool,
    pub beta: Option<f64>,
    /// The cost of a false positive, and of a false negative.
    pub costs: Option<[f64; 2]>,
    /// In place of `costs`, where a column holds either. A point has no cost until its totals are filled in.
    pub row_costs: Option<Costs>,
    pub max_fpr: Option<f64>,
    pub eps: f64,
    pub logits: bool,
    /// Scores that rounding left just outside [0, 1] are still probabilities. Bins cannot tell those from others.
    pub allows_rounding: bool,
    pub ece_bins: usize,
    pub ece_binning: EceBinning,
    pub gauc_weight: GaucWeight,
    /// The level of confidence intervals, if any are wanted.
    pub confidence: Option<f64>,
    /// A weight is a number of rows, not the inverse of a row's chance of being sampled.
    pub frequency_weights: bool,
    /// The rows are unweighted and come summed. Where they are kept whole, each has its count in place of a weight.
    pub has_trials: bool,
    /// The share of the negatives that the rows have kept.
    pub negative_rate: Option<f64>,
    /// The share of the negatives that the model was trained on.
    pub train_negative_rate: Option<f64>,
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
            has_default_threshold: question.thresholds.is_empty(),
            at: question.at.clone(),
            at_is_met: Vec::new(),
            is_negated: false,
            beta: question.beta,
            costs: question.cost_fp.zip(question.cost_fn).map(Into::into),
            row_costs: None,
            max_fpr: question.max_fpr,
            eps: question.eps.unwrap_or(f64::EPSILON),
            logits: question.logits,
            allows_rounding: true,
            ece_bins: question.ece_bins.unwrap_or(DEFAULT_ECE_BINS),
            ece_binning: question.ece_binning.unwrap_or_default(),
            gauc_weight: question.gauc_weight.unwrap_or_default(),
            confidence: question.confidence,
            frequency_weights: question.weight_kind == Some(WeightKind::Frequency),
            has_trials: false,
            negative_rate: question.negative_rate,
            train_negative_rate: question.train_negative_rate,
        }
    }

    pub fn checked(question: &Question) -> Result<Self, Error> {
        if question.cost_fp.is_some() != question.cost_fn.is_some() {
            return Err(Error::new(ErrorKind::Usage, format!("a cost needs both {COST_FP} and {COST_FN}")));
        }
        let settings = Self::of(question);
        settings.validate().map(|()| settings)
    }

    /// Like [`Self::checked`], for a request whose columns may hold costs.
    pub fn of_request(Request { columns, question, .. }: &Request) -> Result<Self, Error> {
        if !columns.has_row_costs() {
            return Self::checked(question);
        }
        let are_totals = [columns.cost_fp_column.is_some(), columns.cost_fn_column.is_some()];
        let kinds = [
            (question.cost_fp, COST_FP, COST_FP_COLUMN, "false positive"),
            (question.cost_fn, COST_FN, COST_FN_COLUMN, "false negative"),
        ];
        for ((constant, of_constant, of_column, mistake), has_column) in kinds.into_iter().zip(are_totals) {
            let problem = match (constant, has_column) {
                (Some(_), true) => {
                    format!("{of_constant} and {of_column} both give the cost of a {mistake}: leave one out")
                }
                (None, false) => {
                    format!("a cost needs that of a {mistake} too: add {of_constant} or {of_column}")
                }
                _ => continue,
            };
            return Err(Error::new(ErrorKind::Usage, problem));
        }
        let values = [question.cost_fp, question.cost_fn].map(Option::unwrap_or_default);
        let with_both = Question { cost_fp: Some(values[0]), cost_fn: Some(values[1]), ..question.clone() };
        Ok(Self { costs: None, row_costs: Some(Costs { values, are_totals }), ..Self::checked(&with_both)? })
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
        for (parameter, rate) in
            [(NEGATIVE_RATE, self.negative_rate), (TRAIN_NEGATIVE_RATE, self.train_negative_rate)]
        {
            if let Some(rate) = rate {
                require(parameter, rate, rate > 0.0 && rate <= 1.0, "above 0 and at most 1")?;
                // Its inverse is squared for intervals, and must stay finite.
                require(parameter, rate, rate >= 1e-100, "at least 1e-100")?;
            }
        }
        if let Some(level) = self.confidence {
            require(CI, level, level > 0.0 && level < 1.0, "above 0 and below 1, such as 0.95")?;
        }
        for (parameter, cost) in [COST_FP, COST_FN].into_iter().zip(self.costs.into_iter().flatten()) {
            require(parameter, cost, (0.0..=1e15).contains(&cost), "from 0 to 1e15")?;
        }
        let is_in_range = (1..=MOST_ECE_BINS).contains(&self.ece_bins);
        require(ECE_BINS, self.ece_bins as f64, is_in_range, &format!("from 1 to {MOST_ECE_BINS}"))?;
        self.operating_targets().try_for_each(|target| target.map(drop))?;
        require(EPS, self.eps, (1e-300..0.5).contains(&self.eps), "at least 1e-300 and below 0.5")
    }

    /// What the weight of each negative is multiplied by, to make up for those that were not kept.
    pub fn negative_factor(&self) -> Option<f64> {
        self.negative_rate.map(f64::recip)
    }

    /// For a score whose lower values are the positive ones.
    pub fn negated(&self) -> Self {
        let thresholds = self.requested_thresholds().iter().map(|threshold| 0.0 - threshold).collect();
        Self { thresholds, is_negated: true, ..self.clone() }
    }

    /// Takes a threshold from the scale that was counted to the score's own, or back.
    #[inline(always)]
    pub fn flipped(&self, threshold: f64) -> f64 {
        if self.is_negated { 0.0 - threshold } else { threshold }
    }

    /// `chosen` has the threshold of each operating point that is met, on the score's own scale.
    pub fn with_operating_points(&self, chosen: &[Option<f64>]) -> Self {
        // One that is not met keeps its place, so that two models have as many thresholds.
        let added = chosen.iter().map(|threshold| self.flipped(threshold.unwrap_or(f64::INFINITY)));
        Self {
            thresholds: self.requested_thresholds().iter().copied().chain(added).collect(),
            at: Vec::new(),
            at_is_met: chosen.iter().map(Option::is_some).collect(),
            ..self.clone()
        }
    }

    /// The thresholds that points are wanted at, with the default filled in.
    pub fn requested_thresholds(&self) -> &[f64] {
        match (self.thresholds.is_empty(), self.logits) {
            (false, _) => &self.thresholds,
            (true, false) => &[0.5],
            (true, true) => &[0.0],
        }
    }
}

fn require(parameter: Parameter, value: f64, holds: bool, expected: &str) -> Result<(), Error> {
    if holds {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Usage, format!("{parameter} is {value}: it must be {expected}")))
}
