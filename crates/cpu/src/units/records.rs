//! A kept row as a record: it has the first model's score, and carries the last model's and its cluster.

use bineval_core::shuffle::{Extra, Form, Record, Tag, bring_together};
use bineval_core::units::ClusterEnd;
use bineval_core::{OwnedBatch, RowCounts, User};
use bytemuck::{Pod, Zeroable};

pub(super) trait Carrier: Extra {
    /// Whether the tag says which cluster a row is in.
    const IS_IN_TAG: bool = false;

    /// Only for a row of two models.
    fn last_score(self) -> f64;

    fn cluster(self, tag: Tag) -> User;
}

/// It is grouped by its tag, which has its slice.
#[repr(C, packed)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Carried {
    pub(super) last_score: f64,
    pub(super) cluster: User,
}

/// A `Carried` that is grouped by its cluster.
#[repr(transparent)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct ByCluster(pub(super) Carried);

impl Extra for Carried {}

impl Extra for ByCluster {
    #[inline(always)]
    fn group(self, _: Tag) -> u128 {
        self.0.cluster.bits()
    }
}

impl Carrier for Carried {
    #[inline(always)]
    fn last_score(self) -> f64 {
        self.last_score
    }

    #[inline(always)]
    fn cluster(self, _: Tag) -> User {
        self.cluster
    }
}

impl Carrier for ByCluster {
    #[inline(always)]
    fn last_score(self) -> f64 {
        self.0.last_score
    }

    #[inline(always)]
    fn cluster(self, _: Tag) -> User {
        self.0.cluster
    }
}

/// If there are clusters, the tag has the number of the row's.
impl Carrier for f64 {
    const IS_IN_TAG: bool = true;

    #[inline(always)]
    fn last_score(self) -> f64 {
        self
    }

    #[inline(always)]
    fn cluster(self, tag: Tag) -> User {
        User::of_number(tag.number())
    }
}

/// For one model. If there are clusters, the tag has the number of the row's cluster.
impl Carrier for () {
    const IS_IN_TAG: bool = true;

    fn last_score(self) -> f64 {
        unreachable!("a row of two models carries a score")
    }

    #[inline(always)]
    fn cluster(self, tag: Tag) -> User {
        User::of_number(tag.number())
    }
}

/// The rows of each model. `kinds` say whether they have weights, and what widths each model's scores have.
#[inline(always)]
pub(super) fn columns<F: Form, X: Carrier>(rows: &[Record<F, X>], kinds: &[RowCounts]) -> Vec<OwnedBatch> {
    let row = |row: &Record<F, X>, score| (row.tag.is_positive(), score, row.form.as_group().weight);
    let mut models =
        vec![OwnedBatch::of_rows(rows.iter().map(|record| row(record, record.form.score())), kinds[0])];
    if let Some(&kind) = kinds.get(1) {
        models.push(OwnedBatch::of_rows(
            rows.iter().map(|record| row(record, record.extra.last_score())),
            kind,
        ));
    }
    models
}

/// Puts the rows of each cluster together, and says of each row whether it is the last of its cluster.
#[inline(always)]
pub(super) fn arrange<F: Form, X: Carrier>(
    rows: &mut [Record<F, X>],
    spare: &mut Vec<Record<F, X>>,
) -> Vec<ClusterEnd> {
    let cluster = |row: &Record<F, X>| row.extra.cluster(row.tag).bits();
    match X::IS_IN_TAG {
        true => Record::bring_numbers_together(rows, spare),
        false => bring_together(rows, spare, cluster),
    }
    let end =
        |row: &Record<F, X>, is_last: bool| ClusterEnd::of_row(is_last, cluster(row) == User::NULL.bits());
    let mut ends = Vec::with_capacity(rows.len());
    ends.extend(rows.windows(2).map(|pair| end(&pair[0], cluster(&pair[0]) != cluster(&pair[1]))));
    ends.extend(rows.last().map(|row| end(row, true)));
    ends
}
