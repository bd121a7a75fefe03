//! The figures that a finding shows. The tables only choose findings: their plain sums drift, and their squares cancel.

use super::rows::{RowWeights, variance};
use super::{Form, Segment, SegmentRows, SegmentSums};
use crate::{Sum, User};

/// A standard error below this share of the effect is the rounding of gaps that are all one.
const NO_SPREAD: f64 = 1e-15;
/// Rows outside the segment are summed plainly in runs of this many, which is faster and loses next to nothing.
const PLAIN_RUN: usize = 32;

pub struct Figures {
    pub effect: f64,
    pub se: f64,
    /// That of all the other rows, if they have any weight.
    pub rest_effect: Option<f64>,
}

/// Compensated sums of one segment. With clusters, the rows of each must come together.
pub struct FindingSums {
    segment: Segment,
    form: Form,
    /// Close to the effect. It is taken from each gap of the segment.
    center: f64,
    inside: WeightedGaps,
    rest: WeightedGaps,
    /// These three are as in [`SegmentSums`].
    units: Sum,
    products: [Sum; 3],
    model_variance: Sum,
    /// It is not yet among the units.
    last_cluster: Option<(User, WeightedGaps)>,
}

#[derive(Clone, Copy, Default)]
struct WeightedGaps {
    weight: Sum,
    total: Sum,
}

impl WeightedGaps {
    #[inline(always)]
    fn add(&mut self, weight: f64, gap: f64) {
        self.weight += weight;
        self.total += weight * gap;
    }
}

impl FindingSums {
    pub fn new(segment: Segment, rough_effect: f64, form: Form) -> Self {
        Self {
            segment,
            form,
            center: rough_effect,
            inside: WeightedGaps::default(),
            rest: WeightedGaps::default(),
            units: Sum::default(),
            products: [Sum::default(); 3],
            model_variance: Sum::default(),
            last_cluster: None,
        }
    }

    /// It takes the rows outside the segment too.
    pub fn add(&mut self, rows: &SegmentRows) {
        let levels = self.segment.factors.map(|factor| &rows.levels[factor][..]);
        for (run, terms) in rows.terms.chunks(PLAIN_RUN).enumerate() {
            let (mut rest_weight, mut rest_total) = (0.0, 0.0);
            for (row, term) in (run * PLAIN_RUN..).zip(terms) {
                let weights = rows.weights_of(row, self.form);
                if [levels[0][row], levels[1][row]] != self.segment.levels {
                    rest_weight += weights.weight;
                    rest_total += weights.weight * term.gap;
                } else if weights.weight > 0.0 {
                    self.add_own_row(term.gap, weights, rows.clusters.get(row).copied());
                }
            }
            self.rest.weight += rest_weight;
            self.rest.total += rest_total;
        }
    }

    fn add_own_row(&mut self, gap: f64, weights: RowWeights, cluster: Option<User>) {
        let (RowWeights { weight, units, square, .. }, centered) = (weights, gap - self.center);
        self.inside.add(weight, centered);
        let Some(cluster) = cluster else {
            self.model_variance += square * variance(gap);
            return self.add_units(units, [square * centered * centered, square * centered, square]);
        };
        if self.last_cluster.is_some_and(|(last, _)| last != cluster) {
            self.close_cluster();
        }
        let (_, so_far) = self.last_cluster.get_or_insert((cluster, WeightedGaps::default()));
        so_far.add(weight, centered);
    }

    fn close_cluster(&mut self) {
        if let Some((_, gaps)) = self.last_cluster.take() {
            let (total, weight) = (gaps.total.value(), gaps.weight.value());
            self.add_units(1.0, [total * total, total * weight, weight * weight]);
        }
    }

    fn add_units(&mut self, units: f64, products: [f64; 3]) {
        self.units += units;
        self.products.iter_mut().zip(products).for_each(|(sum, product)| *sum += product);
    }

    pub fn finish(mut self) -> Figures {
        self.close_cluster();
        let centered = SegmentSums {
            weight: self.inside.weight.value(),
            total: self.inside.total.value(),
            units: self.units.value(),
            products: self.products.map(Sum::value),
            model_variance: self.model_variance.value(),
            ..SegmentSums::default()
        };
        let (effect, se) = (self.center + centered.effect(), centered.standard_error(self.form));
        let rest_weight = self.rest.weight.value();
        Figures {
            effect,
            se: if se > NO_SPREAD * effect.abs() { se } else { 0.0 },
            rest_effect: (rest_weight > 0.0).then(|| self.rest.total.value() / rest_weight),
        }
    }
}
