//! What mistakes cost: the same for each row, or as a column says.

use crate::parameter::{COST_FN, COST_FN_COLUMN, COST_FP, COST_FP_COLUMN};
use crate::request::Question;
use crate::{Error, ErrorKind, Request, Settings};

/// Of the false positives, and of the false negatives.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Costs {
    values: [f64; 2],
    /// Which values are of all the mistakes of their kind at one threshold, and not of each.
    are_totals: [bool; 2],
}

impl Costs {
    #[inline]
    pub fn of_each(values: [f64; 2]) -> Self {
        Self { values, are_totals: [false; 2] }
    }

    /// The costs at one threshold. A kind of mistake that has no column keeps its constant.
    #[inline]
    pub fn with_totals(self, totals: [f64; 2]) -> Self {
        let value = |kind: usize| if self.are_totals[kind] { totals[kind] } else { self.values[kind] };
        Self { values: [value(0), value(1)], ..self }
    }

    /// What one of [`Self::units`] costs.
    #[inline]
    pub(crate) fn per_unit(self) -> [f64; 2] {
        self.with_totals([1.0; 2]).values
    }

    /// The weight of each kind of mistake, or its total cost where that is known.
    #[inline]
    pub(crate) fn units(self, mistakes: [f64; 2]) -> [f64; 2] {
        let units = |kind: usize| if self.are_totals[kind] { self.values[kind] } else { mistakes[kind] };
        [units(0), units(1)]
    }

    #[inline]
    pub(crate) fn total(self, mistakes: [f64; 2]) -> f64 {
        let ([of_fp, of_fn], [fp, fn_]) = (self.per_unit(), self.units(mistakes));
        of_fp * fp + of_fn * fn_
    }
}

impl Settings {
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
}
