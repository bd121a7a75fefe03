//! What processes exchange to evaluate one tally together.
//!
//! A *section* is the tally of one score column in one slice. Sections stand in one line, each from
//! its highest score down, and that line is cut into one stretch for each reducer. Only one release
//! ever reads these messages, so they may change freely, unlike saved states.

mod cuts;
mod packer;
mod partial;
mod piece;
mod totals;

use bineval_model::Slice;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::cuts::{Cuts, Sample};
pub use self::packer::{Packer, Parcels};
pub use self::partial::Partial;
pub use self::piece::{Piece, pieces};
pub use self::totals::{Total, Totals};
use crate::Error;

const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// A hash of 128 bits, so that processes agree on it without meeting.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Section([u8; 16]);

impl Section {
    pub fn new(column: usize, slice: &Slice) -> Result<Self, Error> {
        let name = postcard::to_stdvec(&(column, Vec::from_iter(slice.values()))).map_err(unreadable)?;
        Ok(Self(xxhash_rust::xxh3::xxh3_128(&name).to_le_bytes()))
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

fn unreadable(cause: postcard::Error) -> Error {
    std::io::Error::other(format!("a message cannot pass between processes: {cause}")).into()
}
