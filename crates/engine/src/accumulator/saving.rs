//! An accumulator as a state, or as bytes that hold its rows too where it needs them.
//!
//! Those bytes are [`ROWS_MAGIC`] and then frames, each with its length and its checksum: a [`RowsHead`], and the pieces
//! of the log. Only the release that wrote them reads them.

use std::io::{Read, Write};

use bineval_core::SliceKey;
use bineval_core::distributed::{decode, encode};
use bineval_core::provenance::{Provenance, Reading, Source};
use bineval_core::state::Reader;
use bineval_model::request::Question;
use bineval_model::{Cancellation, Error, ErrorKind, Request};
use serde::{Deserialize, Serialize};

use super::{Accumulator, Shape};
use crate::aggregator::{Aggregator, Origin, Setup};
use crate::capabilities::Purpose;
use crate::counter::StateReader;
use crate::usage_error;

const ROWS_MAGIC: &[u8] = b"bineval rows\n";

#[derive(Serialize, Deserialize)]
struct RowsHead {
    shape: Shape,
    /// A state without rows, which says how they are counted and where they came from.
    state: Vec<u8>,
    slices: Vec<SliceKey>,
    rows: u64,
}

impl Accumulator {
    /// Writes a state, which has the counts of each score and slice.
    pub fn save(&mut self, output: impl Write, cancellation: &Cancellation) -> Result<(), Error> {
        let setup = Setup { cancellation: cancellation.clone(), ..self.setup_for_state()? };
        let (classes, readings) = (self.classes.clone(), self.sources.readings().to_vec());
        let origin = Origin { classes: &classes, readings: &readings, rows_dropped: self.rows_dropped };
        self.read_counts(&setup, |aggregator| aggregator.save_from_this_thread(output, origin))
    }

    /// Reads a state to its end. What `request` leaves unsaid is taken from it.
    pub fn load(input: &mut dyn Read, request: Request, cancellation: &Cancellation) -> Result<Self, Error> {
        let mut reader = Reader::new(input)?;
        let saved = Shape {
            scores: reader.head.scores.clone(),
            slicings: reader.head.slices.clone(),
            ..Shape::default()
        };
        let has_rows = reader.has_rows();
        let mut loaded = Self::described_by(&mut reader, &saved, has_rows, request)?;
        if has_rows {
            loaded.shape.check_takes_counts()?;
            let setup = Setup { cancellation: cancellation.clone(), ..loaded.setup.clone() };
            loaded.counts.add(&setup, |aggregator| aggregator.add_state(reader))?;
        } else {
            reader.finish_empty()?;
        }
        Ok(loaded)
    }

    /// All that it holds. That is a state, unless its shape needs rows.
    pub fn to_bytes(&mut self, cancellation: &Cancellation) -> Result<Vec<u8>, Error> {
        let mut state = Vec::new();
        if !self.shape.needs_rows() {
            return self.save(&mut state, cancellation).map(|()| state);
        }
        let origin = Origin {
            classes: &self.classes,
            readings: self.sources.readings(),
            rows_dropped: self.rows_dropped,
        };
        Aggregator::new(self.setup_for_state()?)?.save_unsliced(&mut state, origin)?;
        let head = RowsHead {
            shape: self.shape.clone(),
            state,
            slices: self.setup.slice_index.keys(),
            rows: self.rows(),
        };
        let mut bytes = ROWS_MAGIC.to_vec();
        write_frame(&encode(&head)?, &mut bytes);
        self.log.for_each_encoded(|piece| {
            cancellation.check()?;
            write_frame(piece, &mut bytes);
            Ok(())
        })?;
        Ok(bytes)
    }

    /// Takes what [`Self::to_bytes`] gave.
    pub fn from_bytes(
        mut bytes: &[u8],
        request: Request,
        cancellation: &Cancellation,
    ) -> Result<Self, Error> {
        let Some(mut frames) = bytes.strip_prefix(ROWS_MAGIC) else {
            return Self::load(&mut bytes, request, cancellation);
        };
        let RowsHead { shape, state, slices, rows } = decode(read_frame(&mut frames)?)?;
        let mut state = &state[..];
        let loaded =
            Self::described_by(&mut Reader::new(&mut state as &mut dyn Read)?, &shape, rows > 0, request)?;
        if loaded.shape != shape {
            return Err(usage_error(
                "these bytes hold rows of other columns than were named, or in another order",
            ));
        }
        // An empty index gives them the numbers that they had.
        loaded.numbers_of(&slices)?;
        loop {
            cancellation.check()?;
            loaded.log.add_encoded(read_frame(&mut frames)?, loaded.head().weighted)?;
            if frames.is_empty() {
                return if loaded.rows() == rows { Ok(loaded) } else { Err(damaged()) };
            }
        }
    }

    /// One without rows, for those that `reader` describes.
    fn described_by(
        reader: &mut StateReader,
        saved: &Shape,
        has_rows: bool,
        request: Request,
    ) -> Result<Self, Error> {
        let shape = Shape::of(&request.columns).or(saved);
        let job = shape.job(&request, shape.purpose(), &reader.head)?;
        let mut loaded = Self::empty(request, shape, job)?;
        loaded.rows_dropped = reader.head.rows_dropped;
        // A state of format 1 does not know its sources. A name of their own still keeps its rows from repeating later.
        let unknown =
            || Provenance { readings: vec![Reading::whole(Source::new_run())], ..Provenance::default() };
        let provenance = reader.provenance.take().unwrap_or_else(unknown);
        loaded.sources.add(0, &provenance.readings);
        // Without rows, its positive class would bind nothing.
        if has_rows {
            provenance.classes.check_merge(&loaded.classes)?;
            loaded.classes.merge(&provenance.classes);
        }
        Ok(loaded)
    }

    /// A state holds no question, and no groups for one to be about.
    fn setup_for_state(&self) -> Result<Setup, Error> {
        self.check_usable()?;
        let request = Request { question: Question::default(), ..self.request.clone() };
        Ok(self.setup.with_job(self.shape.counted().job(&request, Purpose::Metrics, self.head())?))
    }
}

fn write_frame(payload: &[u8], bytes: &mut Vec<u8>) {
    bytes.extend((payload.len() as u64).to_le_bytes());
    bytes.extend(crc32fast::hash(payload).to_le_bytes());
    bytes.extend_from_slice(payload);
}

fn read_frame<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8], Error> {
    let split = |bytes: &'a [u8]| {
        let (length, rest) = bytes.split_first_chunk()?;
        let (checksum, rest) = rest.split_first_chunk()?;
        let (payload, rest) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
        (crc32fast::hash(payload) == u32::from_le_bytes(*checksum)).then_some((payload, rest))
    };
    let payload;
    (payload, *bytes) = split(bytes).ok_or_else(damaged)?;
    Ok(payload)
}

fn damaged() -> Error {
    Error::new(ErrorKind::Data, "the bytes of this accumulator are cut or corrupt")
}
