//! A copy of some rows with all their keys, to which more of the same types can be added.

use bineval_core::{Batch, KeyedRows, RowUsers, Scores};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct OwnedRows {
    labels: Vec<bool>,
    scores: Vec<OwnedScores>,
    weights: Option<Vec<f64>>,
    slicings: Vec<Vec<u32>>,
    users: OwnedUsers,
    clusters: OwnedUsers,
}

/// One of the two is empty.
#[derive(Default, Serialize, Deserialize)]
struct OwnedScores {
    narrow: Vec<f32>,
    wide: Vec<f64>,
}

/// As in [`RowUsers`], one of the two is empty.
#[derive(Default, Serialize, Deserialize)]
struct OwnedUsers {
    numbers: Vec<u32>,
    others: Vec<[u8; 12]>,
}

impl OwnedRows {
    pub(super) fn bytes(&self) -> usize {
        let of_scores =
            |scores: &OwnedScores| size_of_val(&scores.narrow[..]) + size_of_val(&scores.wide[..]);
        let of_users = |users: &OwnedUsers| size_of_val(&users.numbers[..]) + size_of_val(&users.others[..]);
        let row_bytes = size_of::<bool>()
            + self.weights.as_ref().map_or(0, |_| size_of::<f64>())
            + self.slicings.len() * size_of::<u32>();
        self.labels.len() * row_bytes
            + self.scores.iter().map(of_scores).sum::<usize>()
            + of_users(&self.users)
            + of_users(&self.clusters)
    }

    /// Whether scores, weights and users are of the types that it has already. There must be some `rows`.
    pub(super) fn can_take(&self, rows: KeyedRows) -> bool {
        let has_width = |(ours, batch): (&OwnedScores, &Batch)| {
            ours.wide.is_empty() == matches!(batch.scores, Scores::F32(_))
        };
        self.labels.is_empty()
            || (self.scores.iter().zip(rows.batches).all(has_width)
                && self.weights.is_some() == rows.batches[0].weights.is_some()
                && self.users.others.is_empty() == rows.users.others.is_empty()
                && self.clusters.others.is_empty() == rows.clusters.others.is_empty())
    }

    /// For rows that it [can take](Self::can_take).
    pub(super) fn extend(&mut self, rows: KeyedRows) {
        let Batch { labels, weights, .. } = rows.batches[0];
        self.labels.extend_from_slice(labels);
        if let Some(weights) = weights {
            self.weights.get_or_insert_default().extend_from_slice(weights);
        }
        self.scores.resize_with(rows.batches.len(), OwnedScores::default);
        for (ours, batch) in self.scores.iter_mut().zip(rows.batches) {
            match batch.scores {
                Scores::F32(scores) => ours.narrow.extend_from_slice(scores),
                Scores::F64(scores) => ours.wide.extend_from_slice(scores),
            }
        }
        self.slicings.resize_with(rows.slicings.len(), Vec::new);
        for (ours, numbers) in self.slicings.iter_mut().zip(rows.slicings) {
            ours.extend_from_slice(numbers);
        }
        self.users.extend(rows.users);
        self.clusters.extend(rows.clusters);
    }

    pub(super) fn lend<R>(&self, work: impl FnOnce(KeyedRows) -> R) -> R {
        let (labels, weights) = (&self.labels[..], self.weights.as_deref());
        let scores = self.scores.iter().map(|scores| match scores.wide.is_empty() {
            true => Scores::F32(&scores.narrow),
            false => Scores::F64(&scores.wide),
        });
        work(KeyedRows {
            batches: &Vec::from_iter(scores.map(|scores| Batch { labels, scores, weights })),
            slicings: &self.slicings,
            searched: &[],
            users: self.users.borrowed(),
            clusters: self.clusters.borrowed(),
            costs: [&[], &[]],
        })
    }
}

impl OwnedUsers {
    fn extend(&mut self, users: RowUsers) {
        self.numbers.extend_from_slice(users.numbers);
        self.others.extend_from_slice(bytemuck::cast_slice(users.others));
    }

    fn borrowed(&self) -> RowUsers<'_> {
        RowUsers { numbers: &self.numbers, others: bytemuck::cast_slice(&self.others) }
    }
}
