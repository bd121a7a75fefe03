//! A row as it travels, for what a tally cannot give: GAUC, and errors that are paired or by cluster.
//!
//! A *study* is one score, or the baseline with one candidate. A *cohort* is one study of one slice. A row of the
//! input travels once for each cohort that it is in.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Kind, Outbox, unreadable};
use crate::units::Ranks;
use crate::{Error, OwnedBatch, RowCounts, User, key};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Row {
    pub cohort: usize,
    pub label: bool,
    pub weight: Option<f64>,
    /// Under the first model of the study and under its last, with higher for positive.
    pub scores: [f64; 2],
    pub user: Option<User>,
    pub cluster: Option<User>,
    /// Each model's, once the row has been to the reducer of that score.
    pub ranks: [Option<Ranks>; 2],
}

impl Row {
    /// A hash of all that the input said of the row, apart from its slice.
    pub fn hash(&self) -> u64 {
        let [first, last] = self.scores.map(|score| u128::from(key::wide(score)));
        let weight = u128::from(self.weight.map_or(0, f64::to_bits));
        let [user, cluster] = [self.user, self.cluster].map(|owner| owner.map_or(0, User::bits));
        let words = [first << 64 | last, weight << 64 | u128::from(self.label), user, cluster];
        xxh3_64(bytemuck::bytes_of(&words.map(u128::to_le)))
    }

    pub fn send(&self, key: usize, outbox: &mut Outbox) -> Result<(), Error> {
        outbox.append(Kind::Rows, key, |message| {
            let mut buffer = [0; size_of::<Self>()];
            message.extend_from_slice(postcard::to_slice(self, &mut buffer).map_err(unreadable)?);
            Ok(())
        })
    }

    pub fn read_all(mut message: &[u8]) -> Result<Vec<Self>, Error> {
        let mut rows = Vec::new();
        while !message.is_empty() {
            let row;
            (row, message) = postcard::take_from_bytes(message).map_err(unreadable)?;
            rows.push(row);
        }
        Ok(rows)
    }

    /// The rows under one model. `kind` says whether they have weights, and how wide the scores are.
    pub fn batch(rows: &[Self], model: usize, kind: RowCounts) -> OwnedBatch {
        OwnedBatch::of_rows(
            rows.iter().map(|row| (row.label, row.scores[model], row.weight.unwrap_or(1.0))),
            kind,
        )
    }
}
