//! The rows of one score column by user, for GAUC.

mod spread;

use std::sync::Mutex;

use bineval_core::distributed::Row;
use bineval_core::shuffle::{Record, Tag};
use bineval_core::{
    Batch, Error, Gauc, GaucSpread, GaucSums, KeptGroup, Owner, RowCounts, RowUsers, User, UserInCluster,
    WHOLE, lock,
};
use bineval_model::{Delta, Deltas, Measurements, Metric, References};

pub use self::spread::KeptGroups;
use crate::groups::{GroupRows, Records, for_each_part, for_each_piece, with_shuffle};
use crate::{Evaluator, Workspace};

pub struct GaucOfSlice {
    pub models: Vec<Gauc>,
    pub delta: Option<Delta>,
}

pub struct Users {
    /// The whole population's rows, of the users that have a number.
    numbered: Records<()>,
    others: Records<User>,
    /// Every row, if clusters are another column.
    in_clusters: Records<UserInCluster>,
}

impl Users {
    pub fn new(workspace: &Workspace) -> Self {
        Self {
            numbered: Records::new(workspace),
            others: Records::new(workspace),
            in_clusters: Records::new(workspace),
        }
    }

    /// `slicings` has the slice of each row, for each slicing. `clusters` is empty unless those are another column.
    pub fn add(
        &self,
        batch: Batch,
        users: RowUsers,
        clusters: RowUsers,
        slicings: &[Vec<u32>],
    ) -> Result<(), Error> {
        if !clusters.is_empty() {
            let describe = |number, row: usize, label| {
                let user = users.at(row);
                Some((Tag::new(number, label), UserInCluster { user, cluster: clusters.at(row) }))
            };
            self.in_clusters.add(batch, |row, label| describe(WHOLE, row, label))?;
            return slicings.iter().try_for_each(|numbers| {
                self.in_clusters.add(batch, |row, label| describe(numbers[row], row, label))
            });
        }
        let RowUsers { numbers, others } = users;
        if numbers.is_empty() {
            return self.add_any(batch, others, slicings);
        }
        self.numbered.add(batch, |row, label| Some((Tag::new(numbers[row], label), ())))?;
        slicings.iter().try_for_each(|slices| {
            let describe =
                |row: usize, label| Some((Tag::new(slices[row], label), User::of_number(numbers[row])));
            self.others.add(batch, describe)
        })
    }

    /// Takes rows under one model, each in its cohort alone, which stands for a slice. `kind` is as for [`Row::batch`].
    #[expect(
        clippy::cast_possible_truncation,
        reason = "the results of 2^31 cohorts would not fit in memory"
    )]
    pub fn add_cohorts(&self, rows: &[Row], model: usize, kind: RowCounts) -> Result<(), Error> {
        let batch = Row::batch(rows, model, kind);
        let describe = |row: usize, label| {
            let user = rows[row].user.unwrap_or(User::NULL);
            (Tag::new(rows[row].cohort as u32, label), user)
        };
        if rows.iter().all(|row| row.cluster.is_none()) {
            return self.others.add(batch.batch(), |row, label| Some(describe(row, label)));
        }
        self.in_clusters.add(batch.batch(), |row, label| {
            let (tag, user) = describe(row, label);
            Some((tag, UserInCluster { user, cluster: rows[row].cluster.unwrap_or(User::NULL) }))
        })
    }

    fn add_any(&self, batch: Batch, users: &[User], slicings: &[Vec<u32>]) -> Result<(), Error> {
        let describe = |number, row: usize, label| (Tag::new(number, label), users[row]);
        let numbered = users.iter().filter(|user| user.number().is_some()).count();
        if numbered > 0 {
            self.numbered.add(batch, |row, label| Some((Tag::new(users[row].number()?, label), ())))?;
        }
        if numbered < users.len() {
            self.others.add(batch, |row, label| {
                users[row].number().is_none().then(|| describe(WHOLE, row, label))
            })?;
        }
        slicings.iter().try_for_each(|numbers| {
            self.others.add(batch, |row, label| Some(describe(numbers[row], row, label)))
        })
    }

    /// The GAUC of one or two models, each with the row counts of its column, in each of `slices` slices by number.
    /// With `references`, they have their errors.
    pub fn gauc(
        models: Vec<(Self, RowCounts)>,
        slices: usize,
        evaluator: &Evaluator,
        references: Option<&References>,
        workspace: &Workspace,
    ) -> Result<Vec<GaucOfSlice>, Error> {
        let kept = references.map(|_| KeptGroups::new(workspace));
        let sums = Self::sums(models, slices, evaluator, kept.as_ref(), workspace)?;
        let spreads = kept.map(|kept| kept.spreads(&sums)).transpose()?;
        let of_slice = |(slice, sums)| {
            GaucOfSlice::new(sums, spreads.as_ref().map(|spreads| spreads[slice]).zip(references))
        };
        Ok(sums.into_iter().enumerate().map(of_slice).collect())
    }

    /// The first half of [`Self::gauc`]: each model's sums, for each slice. `kept` gets the groups with both classes.
    pub fn sums(
        models: Vec<(Self, RowCounts)>,
        slices: usize,
        evaluator: &Evaluator,
        kept: Option<&KeptGroups>,
        workspace: &Workspace,
    ) -> Result<Vec<Vec<GaucSums>>, Error> {
        let mut sums = vec![Vec::new(); slices];
        for (model, (users, whole)) in models.into_iter().enumerate() {
            let grouper = Grouper { model, whole, kept, evaluator, workspace };
            let mut of_model = vec![GaucSums::new(evaluator.settings.gauc_weight); slices];
            grouper.add_groups(&mut of_model, users.numbered)?;
            grouper.add_groups(&mut of_model, users.others)?;
            grouper.add_groups(&mut of_model, users.in_clusters)?;
            sums.iter_mut().zip(of_model).for_each(|(of_slice, sums)| of_slice.push(sums));
        }
        Ok(sums)
    }
}

impl GaucOfSlice {
    /// `sums` has each model's. With a `spread`, they have their errors.
    pub fn new(sums: Vec<GaucSums>, spread: Option<(GaucSpread, &References)>) -> Self {
        let error = |model| spread.map(|(spread, references)| spread.error_of_model(model, references));
        Self {
            delta: spread
                .and_then(|(spread, references)| spread.delta(sums[..].try_into().ok()?, references)),
            models: sums
                .into_iter()
                .enumerate()
                .map(|(model, sums)| Gauc { sums, error: error(model) })
                .collect(),
        }
    }

    pub fn add_to<'a>(&self, models: impl IntoIterator<Item = &'a mut Measurements>, deltas: &mut Deltas) {
        self.models.iter().zip(models).for_each(|(gauc, measurements)| gauc.add_to(measurements));
        deltas.of_metrics.push((Metric::Gauc, self.delta));
    }
}

/// Finds the AUC of each group under one model.
struct Grouper<'a> {
    model: usize,
    whole: RowCounts,
    /// Where the groups with both classes go, if errors are wanted.
    kept: Option<&'a KeptGroups>,
    evaluator: &'a Evaluator<'a>,
    workspace: &'a Workspace,
}

impl Grouper<'_> {
    fn add_groups<X: Owner>(&self, sums: &mut [GaucSums], mut records: Records<X>) -> Result<(), Error> {
        let Self { whole, evaluator, workspace, .. } = *self;
        let slices = sums.len();
        let negative_factor = evaluator.settings.negative_factor().unwrap_or(1.0);
        let of_threads = with_shuffle!(records, |shuffle| for_each_part(
            shuffle.take_parts(),
            workspace,
            |sums: &mut Vec<_>, rows, room| {
                sums.resize(slices, GaucSums::default());
                let mut kept = Vec::new();
                let keep = |rows: &[Record<_, X>], weight, auc| {
                    if self.kept.is_some() {
                        kept.push(self.kept_group(
                            X::slice(rows[0].tag),
                            GaucSpread::unit_of(rows),
                            weight,
                            auc,
                        ));
                    }
                };
                evaluator.isa.run(
                    #[inline(always)]
                    || GaucSums::take(sums, rows, room, whole, negative_factor, keep),
                );
                self.keep(kept)
            },
            |sums, part| {
                sums.resize(slices, GaucSums::default());
                let first = part.first()?;
                let units = Mutex::new(Vec::new());
                if self.kept.is_some() {
                    for_each_piece(part.lend(), workspace, |rows| {
                        let unit = GaucSpread::unit_of(rows);
                        lock(&units).extend(unit);
                        Ok(())
                    })?;
                }
                let (class_weights, auc) =
                    GroupRows::Many(part).with_tally(whole, workspace, |view| evaluator.roc_auc(view))?;
                // The rows of nobody's are no group.
                let auc = auc.filter(|_| !first.extra.is_null());
                let slice = X::slice(first.tag);
                sums[slice].has_null |= first.extra.is_null();
                sums[slice].add(class_weights, auc);
                let unit = lock(&units).drain(..).reduce(GaucSpread::common_unit);
                self.keep(auc.map(|auc| self.kept_group(slice, unit, class_weights.total(), auc)))
            }
        ))?;
        for theirs in of_threads {
            sums.iter_mut().zip(theirs).for_each(|(ours, theirs)| ours.combine(theirs));
        }
        Ok(())
    }

    fn kept_group(&self, slice: usize, unit: Option<User>, weight: f64, auc: f64) -> KeptGroup {
        GaucSpread::kept_group(slice, self.model, unit.unwrap_or(User::NULL), weight, auc)
    }

    fn keep(&self, groups: impl IntoIterator<Item = KeptGroup>) -> Result<(), Error> {
        self.kept.map_or(Ok(()), |kept| kept.add(groups.into_iter()))
    }
}
