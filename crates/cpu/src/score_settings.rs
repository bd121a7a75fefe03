//! The settings of one score, whose operating points are chosen on its whole population and then hold for its slices.

use std::sync::OnceLock;

use bineval_core::Error;
use bineval_core::fold::Plan;
use bineval_core::sweep::Search;
use bineval_core::tally::TallyView;
use bineval_model::Settings;

use crate::Evaluator;

pub struct ScoreSettings {
    pub asked: Settings,
    with_operating_points: OnceLock<Settings>,
}

impl ScoreSettings {
    pub fn new(asked: Settings) -> Self {
        Self { asked, with_operating_points: OnceLock::new() }
    }

    /// The first view must be that of the whole population.
    pub fn plan(&self, evaluator: &Evaluator, view: &TallyView) -> Result<Plan, Error> {
        let plan = evaluator.plan_under(self.with_operating_points.get().unwrap_or(&self.asked), view)?;
        if plan.settings.at.is_empty() {
            return Ok(plan);
        }
        let mut chosen = Vec::new();
        // The conditions were checked with the request.
        for target in self.asked.operating_targets().flatten() {
            let point = evaluator.search(&plan, view, &Search::for_best(&plan, &target))?;
            chosen.push(point.map(|point| point.threshold));
        }
        plan.under(self.with_operating_points.get_or_init(|| self.asked.with_operating_points(&chosen)))
    }
}
