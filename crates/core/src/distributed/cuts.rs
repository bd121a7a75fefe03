//! Where the line of sections is cut between reducers. Any cuts give the same result; a sample makes them even.
//!
//! Fixed ranges would not do: float64 scores may all lie within one, and 100,000 slices would each make a
//! partial for every range.

use std::collections::{BTreeMap, BinaryHeap};

use serde::{Deserialize, Serialize};

use super::{Section, pieces};
use crate::{Error, key};

const FEWEST_DRAWS: u64 = 256;
const SCORES_PER_DRAW: u64 = 4096;
const MOST_DRAWS: u64 = 1 << 16;

/// A score of a section. Higher scores come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct ScorePosition(Section, u64);

impl ScorePosition {
    #[inline]
    fn new(section: Section, score: f64) -> Self {
        Self(section.of_weights(), !key::wide(score))
    }
}

/// The places that drew the lowest lots. It stops growing, however many are offered or merged.
#[derive(Default, Serialize, Deserialize)]
pub struct Sample {
    draws: BinaryHeap<(u64, ScorePosition)>,
    offered: u64,
}

impl Sample {
    /// A score counts once for each mapper that has it, as it does in a reducer's work.
    pub fn scores(&self) -> u64 {
        self.offered
    }

    #[inline]
    pub(super) fn offer(&mut self, lot: u64, section: Section, score: f64) {
        self.offered += 1;
        self.keep((lot, ScorePosition::new(section, score)));
    }

    pub fn merge(&mut self, other: Self) {
        self.offered += other.offered;
        other.draws.into_iter().for_each(|draw| self.keep(draw));
    }

    #[inline]
    fn keep(&mut self, draw: (u64, ScorePosition)) {
        if (self.draws.len() as u64) < (FEWEST_DRAWS + self.offered / SCORES_PER_DRAW).min(MOST_DRAWS) {
            self.draws.push(draw);
        } else if let Some(mut highest) = self.draws.peek_mut().filter(|highest| draw.0 < highest.0) {
            *highest = draw;
        }
    }

    /// For at most this many reducers.
    pub fn cuts(&self, reducers: usize) -> Cuts {
        let mut places: Vec<_> = self.draws.iter().map(|&(_, place)| place).collect();
        places.sort_unstable();
        let reducers = reducers.min(places.len());
        let mut starts: Vec<_> = (1..reducers).map(|index| places[index * places.len() / reducers]).collect();
        starts.dedup();
        Cuts(starts)
    }
}

/// Where each reducer but the first starts.
#[derive(Clone, Serialize, Deserialize)]
pub struct Cuts(Vec<ScorePosition>);

impl Cuts {
    pub fn reducers(&self) -> usize {
        self.0.len() + 1
    }

    pub fn reducer_of(&self, section: Section, score: f64) -> usize {
        self.0.partition_point(|&start| start <= ScorePosition::new(section, score))
    }

    /// Divides a parcel into one for each reducer that it has scores for.
    pub fn route(&self, parcel: &[u8]) -> Result<BTreeMap<usize, Vec<u8>>, Error> {
        let mut parcels = BTreeMap::new();
        for piece in pieces(parcel) {
            let piece = piece?;
            let reducer = |score| self.reducer_of(piece.section, score);
            let block = piece.block()?;
            if reducer(block.highest) == reducer(block.lowest) {
                piece.write(parcels.entry(reducer(block.highest)).or_default())?;
                continue;
            }
            for scores in block.decode()?.chunk_by(|a, b| reducer(a.score) == reducer(b.score)) {
                piece.write_part(scores, parcels.entry(reducer(scores[0].score)).or_default())?;
            }
        }
        Ok(parcels)
    }
}
