//! Items that never change, and are in memory or on disk, as the pool allowed when they were made.

use std::borrow::Cow;
use std::ops::Range;

use bytemuck::Pod;

use super::{Consumer, Extent, MemoryPool, Reservation};
use crate::Error;

pub struct Spillable<T>(Location<T>);

enum Location<T> {
    Memory { items: Box<[T]>, _reservation: Reservation },
    Disk(Extent<T>),
}

impl<T: Pod> Spillable<T> {
    pub fn new(items: Vec<T>, pool: &MemoryPool) -> Result<Self, Error> {
        let reservation = match size_of_val(&items[..]) {
            0 => Some(pool.reserve(Consumer::Piece, 0)),
            bytes => pool.try_reserve_piece(bytes),
        };
        match reservation {
            Some(reservation) => {
                Ok(Self(Location::Memory { items: items.into(), _reservation: reservation }))
            }
            None => Self::on_disk(&items, pool),
        }
    }

    pub fn on_disk(items: &[T], pool: &MemoryPool) -> Result<Self, Error> {
        pool.file().write(items).map(|extent| Self(Location::Disk(extent)))
    }

    pub fn read(&self) -> Result<Cow<'_, [T]>, Error> {
        self.read_range(0..self.bytes() / size_of::<T>())
    }

    pub fn read_range(&self, range: Range<usize>) -> Result<Cow<'_, [T]>, Error> {
        match &self.0 {
            Location::Memory { items, .. } => Ok(Cow::Borrowed(&items[range])),
            Location::Disk(extent) => extent.read(range).map(Cow::Owned),
        }
    }

    pub fn bytes(&self) -> usize {
        match &self.0 {
            Location::Memory { items, .. } => size_of_val(&**items),
            Location::Disk(extent) => extent.len() * size_of::<T>(),
        }
    }
}
