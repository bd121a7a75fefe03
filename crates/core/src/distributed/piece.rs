//! A block of one section's distinct scores, as it travels. A *parcel* is any number of pieces, end to end.

use serde::{Deserialize, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64;

use super::{Section, UNSTABLE_BITS, unreadable};
use crate::state::{ScoreBlock, scores};
use crate::{Distinct, Error};

#[derive(Serialize, Deserialize)]
pub struct Piece<'a> {
    pub section: Section,
    pub(super) scores: u64,
    /// The sum of a hash of each score, so the checksums of any parts add up to that of their whole.
    pub(super) checksum: u64,
    weighted: bool,
    #[serde(serialize_with = "at_once")]
    block: &'a [u8],
}

/// serde would write a slice one byte at a time.
fn at_once<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

impl Piece<'_> {
    pub fn block(&self) -> Result<ScoreBlock, Error> {
        ScoreBlock::from_bytes(self.block.to_vec(), self.weighted)
    }

    pub(super) fn write(&self, parcel: &mut Vec<u8>) -> Result<(), Error> {
        postcard::to_io(self, parcel).map(drop).map_err(unreadable)
    }

    /// Writes some of this piece's scores as a piece.
    pub(super) fn write_part(&self, scores: &[Distinct], parcel: &mut Vec<u8>) -> Result<(), Error> {
        write_scores(self.section, scores, self.weighted, parcel, |_, _| {})
    }
}

/// Writes one piece, and shows `visit` each score with its hash. There is at least one.
pub(super) fn write_scores(
    section: Section,
    scores: &[Distinct],
    weighted: bool,
    parcel: &mut Vec<u8>,
    mut visit: impl FnMut(f64, u64),
) -> Result<(), Error> {
    let salt = section.salt();
    let mut checksum = 0u64;
    for &Distinct { score, classes: [negative, positive] } in scores {
        let weights = [negative, positive].map(|group| group.weight.to_bits() >> UNSTABLE_BITS);
        let words = [salt, score.to_bits(), negative.rows, positive.rows, weights[0], weights[1]];
        let hash = xxh3_64(bytemuck::bytes_of(&words.map(u64::to_le)));
        checksum = checksum.wrapping_add(hash);
        visit(score, hash);
    }
    let block = &scores::encode(scores, weighted);
    Piece { section, scores: scores.len() as u64, checksum, weighted, block }.write(parcel)
}

/// The pieces of a parcel. An error ends them.
pub fn pieces(mut parcel: &[u8]) -> impl Iterator<Item = Result<Piece<'_>, Error>> {
    std::iter::from_fn(move || {
        let bytes = Some(std::mem::take(&mut parcel)).filter(|bytes| !bytes.is_empty())?;
        let taken = postcard::take_from_bytes(bytes).map_err(unreadable);
        Some(taken.map(|(piece, rest)| {
            parcel = rest;
            piece
        }))
    })
}
