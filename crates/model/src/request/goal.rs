//! What a threshold is wanted for, in the user's words.

/// An objective and its constraints. Metrics are named as in JSON output, and `cost` is one too.
///
/// ```
/// # use bineval_model as bineval;
/// let goal = bineval::Goal::maximize("recall").subject_to("precision >= 0.9");
/// ```
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
#[must_use]
pub struct Goal {
    pub(crate) objective: String,
    pub(crate) minimize: bool,
    pub(crate) constraints: Vec<String>,
    pub(crate) cost_fp: Option<f64>,
    pub(crate) cost_fn: Option<f64>,
}

impl Goal {
    /// The threshold where this metric is highest.
    pub fn maximize(metric: impl Into<String>) -> Self {
        Self {
            objective: metric.into(),
            minimize: false,
            constraints: Vec::new(),
            cost_fp: None,
            cost_fn: None,
        }
    }

    /// The threshold where this metric is lowest.
    pub fn minimize(metric: impl Into<String>) -> Self {
        Self { minimize: true, ..Self::maximize(metric) }
    }

    /// Adds a constraint such as `fpr <= 0.01`.
    pub fn subject_to(mut self, constraint: impl Into<String>) -> Self {
        self.constraints.push(constraint.into());
        self
    }

    /// The cost of a false positive.
    pub fn cost_fp(mut self, cost: f64) -> Self {
        self.cost_fp = Some(cost);
        self
    }

    /// The cost of a false negative.
    pub fn cost_fn(mut self, cost: f64) -> Self {
        self.cost_fn = Some(cost);
        self
    }

    fn in_words(&self) -> String {
        let objective = format!("{} {}", if self.minimize { "lowest" } else { "highest" }, self.objective);
        match self.constraints.is_empty() {
            true => objective,
            false => format!("{objective} with {}", self.constraints.join(" and ")),
        }
    }
}

impl super::Question {
    /// A goal's costs are those of every point, and its words head the report.
    pub fn take_goal(&mut self, goal: &Goal) {
        self.goal = Some(goal.in_words());
        self.cost_fp = goal.cost_fp.or(self.cost_fp);
        self.cost_fn = goal.cost_fn.or(self.cost_fn);
    }
}
