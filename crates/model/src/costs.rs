//! What mistakes cost: the same for each row, or as a column says.

/// The cost of the false positives, and of the false negatives.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Costs {
    pub(crate) values: [f64; 2],
    /// Which values are of all the mistakes of their kind at one threshold, and not of each.
    pub(crate) are_totals: [bool; 2],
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
