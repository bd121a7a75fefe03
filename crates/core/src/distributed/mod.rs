//! What processes exchange to evaluate one set of rows together.
//!
//! A *section* is the tally of one score column in one slice. Sections stand in one line, each from
//! its highest score down, and that line is cut into one stretch for each reducer. Only one release
//! ever reads these messages, so they may change freely, unlike saved states.

mod cohort;
mod cuts;
mod group_cuts;
mod kept_groups;
mod outbox;
mod packer;
mod partial;
mod piece;
mod row;
mod sent_point;
mod totals;

use bineval_model::Slice;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128};

pub use self::cohort::{Cohort, InfluenceSums};
pub use self::cuts::{Cuts, Sample};
pub use self::group_cuts::GroupCuts;
pub use self::kept_groups::{checksum_of_groups, read_groups, send_group};
pub use self::outbox::{Kind, Letter, Outbox, Receipt};
pub use self::packer::{Packer, Parcels};
pub use self::partial::Partial;
pub use self::piece::{Piece, pieces};
pub use self::row::Row;
pub use self::sent_point::SentPoint;
pub use self::totals::{Total, Totals};
use crate::Error;

const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// The last bits of a sum of weights depend on the order of the rows, which a retry need not keep.
const UNSTABLE_BITS: u32 = 20;

/// A hash of 128 bits, so that processes agree on it without meeting. The whole population's is the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SliceId([u8; 16]);

impl SliceId {
    pub const WHOLE: Self = Self([0; 16]);

    pub fn of(slice: &Slice) -> Result<Self, Error> {
        if slice.is_whole() {
            return Ok(Self::WHOLE);
        }
        let name = postcard::to_stdvec(&Vec::from_iter(slice.values())).map_err(unreadable)?;
        Ok(Self(xxh3_128(&name).to_le_bytes()))
    }
}

/// They are in the order that a saved state needs: by score, with the whole population first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Section {
    /// The index of the score.
    pub column: usize,
    pub slice: SliceId,
    /// Its rows weigh their costs. It has no place in the line, and is cut wherever the section of their weights is.
    pub is_of_costs: bool,
}

impl Section {
    pub fn new(column: usize, slice: SliceId) -> Self {
        Self { column, slice, is_of_costs: false }
    }

    pub fn of_costs(self) -> Self {
        Self { is_of_costs: true, ..self }
    }

    pub fn of_weights(self) -> Self {
        Self { is_of_costs: false, ..self }
    }

    pub fn is_whole(self) -> bool {
        self.slice == SliceId::WHOLE
    }

    /// It is odd, so a checksum that is multiplied by it loses nothing.
    pub fn salt(self) -> u64 {
        xxh3_64_with_seed(&self.slice.0, 2 * self.column as u64 + u64::from(self.is_of_costs)) | 1
    }
}

pub fn encode(message: &impl Serialize) -> Result<Vec<u8>, Error> {
    postcard::to_stdvec(&(RELEASE, message)).map_err(unreadable)
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    match postcard::take_from_bytes::<&str>(bytes).map_err(unreadable)? {
        (RELEASE, message) => postcard::from_bytes(message).map_err(unreadable),
        (other, _) => Err(Error::MixedReleases(RELEASE, other.to_owned())),
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    std::io::Error::other(format!("a message cannot pass between processes: {cause}")).into()
}
