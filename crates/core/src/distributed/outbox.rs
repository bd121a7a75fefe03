//! What a task sends. It waits in memory, or on disk once that is short, until the task is done.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::Error;
use crate::memory::{MemoryPool, Spillable};

/// Items are gathered into messages of this size, which repays their passage through Python.
const MESSAGE_BYTES: usize = 256 << 10;
/// With thousands of receivers, messages go out smaller so that the unfinished ones take no more than this.
const MOST_OPEN_BYTES: usize = 32 << 20;

/// What a message holds. A task is given its messages in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// For the driver. It does not grow with the rows.
    Reply,
    Parcel,
    /// What a mapper's numbers for slices stand for.
    SliceIds,
    Rows,
    KeptGroups,
    /// For the driver, which takes a few at a time: the points of a curve, or the blocks of a state.
    Bulk,
}

impl Kind {
    /// Each at the place of its number.
    pub const ALL: [Self; 6] =
        [Self::Reply, Self::Parcel, Self::SliceIds, Self::Rows, Self::KeptGroups, Self::Bulk];
}

pub struct Letter {
    pub kind: Kind,
    /// The number of the receiver, or of the sender if it is not to be shuffled.
    pub key: u64,
    pub message: Spillable<u8>,
}

pub struct Outbox {
    letters: Vec<Letter>,
    /// By key. A task gathers items of only one kind.
    open: Vec<(Kind, Vec<u8>)>,
    open_bytes: usize,
    pool: MemoryPool,
}

/// What the driver knows a bulk message by.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub bytes: usize,
    hash: u64,
}

impl Receipt {
    pub fn of(message: &[u8]) -> Self {
        Self { bytes: message.len(), hash: xxh3_64(message) }
    }
}

impl Outbox {
    pub fn new(pool: MemoryPool) -> Self {
        Self { letters: Vec::new(), open: Vec::new(), open_bytes: 0, pool }
    }

    pub fn send(&mut self, kind: Kind, key: usize, message: Vec<u8>) -> Result<(), Error> {
        let message = Spillable::new(message, &self.pool)?;
        self.post(Letter { kind, key: key as u64, message });
        Ok(())
    }

    pub fn post(&mut self, letter: Letter) {
        self.letters.push(letter);
    }

    /// `write` adds an item to the end of a message that is a list of them.
    #[inline]
    pub fn append(
        &mut self,
        kind: Kind,
        key: usize,
        write: impl FnOnce(&mut Vec<u8>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if key >= self.open.len() {
            self.open.resize(key + 1, (kind, Vec::new()));
        }
        let message = &mut self.open[key].1;
        let before = message.len();
        write(message)?;
        self.open_bytes += message.len() - before;
        if message.len() >= MESSAGE_BYTES {
            self.close(key)?;
        }
        if self.open_bytes >= MOST_OPEN_BYTES { self.close_all() } else { Ok(()) }
    }

    /// In the order of their kinds.
    pub fn finish(mut self) -> Result<Vec<Letter>, Error> {
        self.close_all()?;
        self.letters.sort_by_key(|letter| letter.kind);
        Ok(self.letters)
    }

    fn close_all(&mut self) -> Result<(), Error> {
        (0..self.open.len()).try_for_each(|key| self.close(key))
    }

    fn close(&mut self, key: usize) -> Result<(), Error> {
        let (kind, message) = &mut self.open[key];
        let (kind, message) = (*kind, std::mem::take(message));
        self.open_bytes -= message.len();
        if message.is_empty() { Ok(()) } else { self.send(kind, key, message) }
    }
}
