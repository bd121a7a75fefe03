//! Saved states, in the format that `docs/state-format.md` specifies.
//!
//! Every release must read every earlier version, so nothing here depends on the layout in memory.

mod bins;
mod bytes;
mod frames;
mod head;
mod provenance;
pub(crate) mod scores;
mod slices;

use std::collections::BTreeMap;
use std::io::{Read, Write};

use bineval_model::{Method, Slice};
use serde::{Deserialize, Serialize};

pub use self::frames::MAGIC;
use self::frames::{FrameReader, FrameTag, FrameWriter};
pub use self::head::Head;
pub use self::scores::ScoreBlock;
use crate::binned::{Bins, Histogram};
use crate::provenance::{Classes, Provenance, Reading};
use crate::{Error, RowCounts};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SectionHead {
    score: String,
    /// Empty for the whole population.
    slice: BTreeMap<String, Option<String>>,
    positives: u64,
    negatives: u64,
    float32: bool,
    float64: bool,
}

fn corrupt(reason: &'static str) -> Error {
    Error::CorruptState(reason)
}

pub struct Writer<W>(FrameWriter<W>);

impl<W: Write> Writer<W> {
    pub fn new(output: W, head: &Head, classes: &Classes, readings: &[Reading]) -> Result<Self, Error> {
        let mut frames = FrameWriter::new(output)?;
        frames.write_json(FrameTag::Head, head)?;
        provenance::write(&mut frames, classes, readings)?;
        Ok(Self(frames))
    }

    /// Its contents follow: a histogram, or blocks from the highest scores down.
    pub fn start_section(&mut self, score: &str, slice: &Slice, row_counts: RowCounts) -> Result<(), Error> {
        let RowCounts { positives, negatives, has_narrow_scores: float32, has_wide_scores: float64, .. } =
            row_counts;
        let head = SectionHead {
            score: score.to_owned(),
            slice: slice
                .values()
                .map(|(column, value)| (column.to_owned(), value.map(str::to_owned)))
                .collect(),
            positives,
            negatives,
            float32,
            float64,
        };
        self.0.write_json(FrameTag::Section, &head)
    }

    pub fn write_block(&mut self, block: &ScoreBlock) -> Result<(), Error> {
        self.0.write(FrameTag::Scores, block.bytes())
    }

    pub fn write_histogram(&mut self, histogram: &Histogram) -> Result<(), Error> {
        self.0.write(FrameTag::Bins, &bins::encode(histogram))
    }

    pub fn finish(self) -> Result<(), Error> {
        self.0.finish()
    }
}

/// Nothing that was read may be used unless [`Self::finish`] succeeds.
pub struct Reader<R> {
    frames: FrameReader<R>,
    pub head: Head,
    /// `None` in version 1.
    pub provenance: Option<Provenance>,
    /// Whether the blocks that are read next have their scores negated.
    pub negates: bool,
    /// The positives and the negatives, which every score has.
    rows_of_class: (u64, u64),
    /// One that was read ahead: the first, or one found in the search for more slices.
    next_section: Option<SectionHead>,
}

impl<R: Read> Reader<R> {
    pub fn new(input: R) -> Result<Self, Error> {
        let mut frames = FrameReader::new(input)?;
        let head: Head = frames.read_json(FrameTag::Head)?;
        if !head.is_valid() {
            return Err(corrupt("its head is not valid"));
        }
        let provenance = provenance::read(&mut frames)?;
        let first: SectionHead = frames.read_json(FrameTag::Section)?;
        let rows_of_class = (first.positives, first.negatives);
        Ok(Self { frames, head, provenance, negates: false, rows_of_class, next_section: Some(first) })
    }

    pub fn has_rows(&self) -> bool {
        self.rows_of_class != (0, 0)
    }

    /// Checks the rest of a state that has no rows, and so nothing to add.
    pub fn finish_empty(mut self) -> Result<(), Error> {
        for score in self.head.scores.clone() {
            let row_counts = self.start_section(&score)?;
            self.skip_section(Bins::FINE, row_counts)?;
        }
        self.finish()
    }

    /// Reads past the contents of the section that `row_counts` came from.
    fn skip_section(&mut self, bins: Bins, row_counts: RowCounts) -> Result<(), Error> {
        match self.head.method {
            Method::Binned => self.histogram(bins, row_counts).map(drop),
            _ => self.blocks(row_counts).try_for_each(|block| block.map(drop)),
        }
    }

    pub fn start_section(&mut self, score: &str) -> Result<RowCounts, Error> {
        let SectionHead { score: name, slice, positives, negatives, float32, float64 } =
            self.next_section.take().map_or_else(|| self.frames.read_json(FrameTag::Section), Ok)?;
        if name != score
            || !slice.is_empty()
            || (positives, negatives) != self.rows_of_class
            || positives.saturating_add(negatives) > RowCounts::MAX_ROWS
        {
            return Err(corrupt("a section does not match its head"));
        }
        Ok(RowCounts {
            positives,
            negatives,
            weighted: self.head.weighted,
            has_narrow_scores: float32,
            has_wide_scores: float64,
        })
    }

    /// The blocks of the section that `row_counts` came from. An error ends them.
    pub fn blocks(&mut self, row_counts: RowCounts) -> impl Iterator<Item = Result<ScoreBlock, Error>> {
        let (mut rows, mut lowest, mut is_done) = ([0u64; 2], None, false);
        let mut next = move || {
            let Some(bytes) = self.frames.read_if(FrameTag::Scores)? else {
                return row_counts.check_rows(rows).map(|()| None);
            };
            let mut block = ScoreBlock::from_bytes(bytes, row_counts.weighted)?;
            block.negates = self.negates;
            if lowest.replace(block.lowest).is_some_and(|lowest| lowest <= block.highest) {
                return Err(corrupt("its blocks are out of order"));
            }
            rows = [0, 1].map(|class| rows[class].saturating_add(block.rows[class]));
            if rows[0] > row_counts.negatives || rows[1] > row_counts.positives {
                row_counts.check_rows(rows)?
            }
            Ok(Some(block))
        };
        std::iter::from_fn(move || {
            let item = if is_done { None } else { next().transpose() };
            is_done = !matches!(item, Some(Ok(_)));
            item
        })
    }

    /// Writes the next score's sections to `output`, as a state of that score alone. Only checksums are checked.
    pub fn copy_score(&mut self, score: &str, output: impl Write) -> Result<RowCounts, Error> {
        let mut head = self.head.clone();
        head.scores = vec![score.to_owned()];
        let mut writer = Writer::new(output, &head, &Classes::default(), &[])?;
        let whole = self.start_section(score)?;
        writer.start_section(score, &Slice::default(), whole)?;
        loop {
            for tag in [FrameTag::Scores, FrameTag::Bins] {
                while let Some(payload) = self.frames.read_if(tag)? {
                    writer.0.write(tag, &payload)?;
                }
            }
            match self.next_slice()? {
                Some(section) => writer.0.write_json(FrameTag::Section, &section)?,
                None => return writer.finish().map(|()| whole),
            }
        }
    }

    pub fn histogram(&mut self, bins: Bins, row_counts: RowCounts) -> Result<Histogram, Error> {
        bins::decode(&self.frames.read(FrameTag::Bins)?, bins, row_counts)
    }

    pub fn finish(self) -> Result<(), Error> {
        match self.next_section {
            Some(_) => Err(corrupt("a frame is out of place")),
            None => self.frames.finish(),
        }
    }
}

impl RowCounts {
    /// Rows of weight zero are in the census alone.
    fn check_rows(&self, found: [u64; 2]) -> Result<(), Error> {
        let fits = |found, counted| found == counted || (self.weighted && found < counted);
        match fits(found[0], self.negatives) && fits(found[1], self.positives) {
            true => Ok(()),
            false => Err(corrupt("a section does not add up to its number of rows")),
        }
    }
}
