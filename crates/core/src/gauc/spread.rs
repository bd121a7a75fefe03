//! The standard error of GAUC. Its units are the groups that it keeps, or the clusters that hold those.

use bineval_model::parameter::{CLUSTER, GAUC};
use bineval_model::{CANCELLED, Delta, Measurements, Metric, Reference, References, share_interval};

use super::{GaucSums, Owner, User};
use crate::shuffle::{Form, Record, Tag};
use crate::{Sum, Weighted};

/// One model's AUC of one group. The tag has its slice and whether the model is the second, and it carries its unit.
/// That is null if the group spans clusters.
pub type KeptGroup = Record<Weighted, User>;

/// Sums over the units of one slice.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub struct GaucSpread {
    units: u64,
    /// The summed squares of the influences on each model's GAUC, and on their difference.
    squares: [Sum; 3],
    has_spanning_group: bool,
}

/// One model's GAUC on one slice.
#[derive(Clone, Copy)]
pub struct Gauc {
    pub sums: GaucSums,
    /// Set if intervals are wanted.
    pub error: Option<Result<(f64, Reference), NoError>>,
}

/// Why there is no standard error.
#[derive(Clone, Copy)]
pub enum NoError {
    FewUnits,
    SpanningGroup,
}

impl GaucSpread {
    /// The record of a group whose rows are all in `unit`, or else in a null one.
    pub fn kept_group(slice: usize, model: usize, unit: User, weight: f64, auc: f64) -> KeptGroup {
        #[expect(clippy::cast_possible_truncation, reason = "it came from a tag")]
        let tag = Tag::new(slice as u32, model == 1);
        Record { tag, form: Weighted { key: auc.to_bits(), weight }, extra: unit }
    }

    /// The one unit of those rows that have weight, or null if they have several. It is `None` without any.
    #[inline(always)]
    pub fn unit_of<F: Form, X: Owner>(rows: &[Record<F, X>]) -> Option<User> {
        let units = rows.iter().filter(|row| row.has_weight()).map(|row| row.extra.unit(row.tag));
        units.reduce(Self::common_unit)
    }

    pub fn common_unit(first: User, second: User) -> User {
        if first == second { first } else { User::NULL }
    }

    /// The share of the mean that some groups of a slice have, and their influence on each model's GAUC.
    /// `models` has the sums of that slice.
    pub fn influences(groups: &[KeptGroup], models: &[GaucSums]) -> [Sum; 3] {
        let mut sums = [Sum::default(); 3];
        for &Record { tag, form: Weighted { key, weight }, .. } in groups {
            let model = usize::from(tag.is_positive());
            let share = models[model].share_of(weight);
            sums[0] += share / models.len() as f64;
            sums[1 + model] += share * (f64::from_bits(key) - models[model].value().unwrap_or_default());
        }
        sums
    }

    /// Takes the [`Self::influences`] of all the groups of one unit.
    pub fn add_unit(&mut self, unit: User, influences: [Sum; 3]) {
        let [share, baseline, candidate] = influences.map(Sum::value);
        for (squares, influence) in self.squares.iter_mut().zip([baseline, candidate, candidate - baseline]) {
            *squares += if influence.abs() <= CANCELLED * share { 0.0 } else { influence * influence };
        }
        self.units += 1;
        self.has_spanning_group |= unit == User::NULL;
    }

    pub fn combine(&mut self, other: Self) {
        self.units += other.units;
        self.squares.iter_mut().zip(other.squares).for_each(|(ours, theirs)| *ours += theirs);
        self.has_spanning_group |= other.has_spanning_group;
    }

    pub fn error_of_model(&self, model: usize, references: &References) -> Result<(f64, Reference), NoError> {
        self.error(self.squares[model], references)
    }

    pub fn delta(&self, [baseline, candidate]: [GaucSums; 2], references: &References) -> Option<Delta> {
        bineval_model::delta(
            [baseline.value()?, candidate.value()?],
            self.error(self.squares[2], references).ok(),
        )
    }

    fn error(&self, squares: Sum, references: &References) -> Result<(f64, Reference), NoError> {
        if self.has_spanning_group {
            return Err(NoError::SpanningGroup);
        }
        let reference = references.of_units(self.units).ok_or(NoError::FewUnits)?;
        let units = self.units as f64;
        Ok(((units / (units - 1.0) * squares.value()).sqrt(), reference))
    }
}

impl Gauc {
    pub fn add_to(self, measurements: &mut Measurements) {
        self.sums.add_to(measurements);
        let Some(error) = self.error else { return };
        let value = self.sums.value();
        let interval = value.zip(error.ok()).map(|(value, (se, reference))| {
            share_interval(value, se, reference.critical_value, reference.units())
        });
        measurements.intervals.push((Metric::Gauc, interval));
        let reason = match error {
            Err(NoError::SpanningGroup) => format!("a {GAUC} group has rows in more than one {CLUSTER}"),
            Err(NoError::FewUnits) if value.is_some() => {
                "all the groups with both classes are in one cluster".to_owned()
            }
            _ => return,
        };
        measurements.notes.push(format!("The interval of GAUC is undefined: {reason}."));
    }
}
