//! The first requests for a file: its end, which tells Parquet from the rest, and then what is left of a footer.

use std::io;

use bineval_stores::{Object, ObjectVersion};
use bytes::Bytes;
use polars_parquet::read::FileMetadata;

use super::Fetchers;
use super::groups::{Groups, PIECE_BYTES};
use crate::error::{Error, Fault};
use crate::part::Part;
use crate::source::{ByteSource, temporary_file};
use crate::{ReadOptions, parquet};

/// Most footers of a few columns fit in this, and it adds little to the bytes of a small file.
const TAIL_BYTES: u64 = 16 << 10;

pub(crate) enum Opened {
    /// It is small, or its server has no ranges.
    Whole(ByteSource),
    /// With a group for each row group that will be read.
    Parquet(Groups, Box<FileMetadata>),
    /// With all its bytes in groups, in order.
    Stream(Groups),
}

impl Opened {
    /// Has the first groups fetched, and returns their bytes.
    pub(super) fn start(&self) -> u64 {
        match self {
            Self::Whole(_) => 0,
            Self::Parquet(groups, _) | Self::Stream(groups) => groups.start_from(0),
        }
    }
}

pub(super) fn open(fetchers: &Fetchers, index: usize) -> Result<Opened, Error> {
    match first_request(fetchers, index)? {
        FirstReply::Whole(source) => Ok(Opened::Whole(source)),
        FirstReply::Tail(tail) => open_by_tail(fetchers, index, *tail),
    }
}

/// `None` if its footer is too large to be held while the file waits.
pub(super) fn open_ahead(fetchers: &Fetchers, index: usize) -> Result<Option<Opened>, Error> {
    let is_too_large = |Tail { bytes, version, .. }: &Tail| {
        parquet::footer_start(bytes, version.size)
            .is_some_and(|start| version.size - start > fetchers.limits.footer_ahead.max(TAIL_BYTES))
    };
    match first_request(fetchers, index)? {
        FirstReply::Whole(source) => Ok(Some(Opened::Whole(source))),
        FirstReply::Tail(tail) if is_too_large(&tail) => Ok(None),
        FirstReply::Tail(tail) => open_by_tail(fetchers, index, *tail).map(Some),
    }
}

enum FirstReply {
    Whole(ByteSource),
    Tail(Box<Tail>),
}

struct Tail {
    bytes: Bytes,
    object: Object,
    version: ObjectVersion,
}

fn first_request(fetchers: &Fetchers, index: usize) -> Result<FirstReply, Error> {
    let part = &fetchers.run.listing.parts[index];
    let (object, listed) = (fetchers.stores.object(&part.path)?, part.object.clone().unwrap_or_default());
    match read_tail(&object, &listed) {
        Ok((bytes, version)) if version.size <= TAIL_BYTES => {
            Ok(FirstReply::Whole(ByteSource::fetched(vec![(0, bytes)], version.size, None)))
        }
        Ok((bytes, version)) => Ok(FirstReply::Tail(Box::new(Tail { bytes, object, version }))),
        Err(error) if error.kind() == io::ErrorKind::Unsupported => {
            download(&object, &listed, fetchers.run.options).map(FirstReply::Whole)
        }
        // A table's file has so far been held only against the size in its log.
        Err(error) if error.kind() == io::ErrorKind::InvalidData && part.in_table.is_some() => {
            Err(Fault::NotAsLogged.into())
        }
        Err(error) => Err(error.into()),
    }
}

fn open_by_tail(
    fetchers: &Fetchers,
    index: usize,
    Tail { bytes: tail, object, version }: Tail,
) -> Result<Opened, Error> {
    let projection = fetchers.run.projection(&fetchers.run.listing.parts[index]);
    let (size, tail_start) = (version.size, version.size - tail.len() as u64);
    let footer_start = parquet::footer_start(&tail, size);
    let mut ranges = vec![(tail_start, tail)];

    if footer_start.is_none() && !projection.has_table_columns() {
        let piece = PIECE_BYTES.min(fetchers.limits.group_in_memory).max(TAIL_BYTES);
        let groups = (0..size.div_ceil(piece))
            .map(|place| Vec::from_iter(Some(place * piece..size.min((place + 1) * piece))));
        return Ok(Opened::Stream(Groups::new(fetchers, object, version, groups)));
    }
    if let Some(start) = footer_start.filter(|&start| start < tail_start) {
        ranges.insert(0, (start, object.read(start..tail_start, &version)?.0));
    }
    let footer =
        parquet::read_footer(&ByteSource::fetched(ranges, size, None), !projection.filters.is_empty())?;
    let groups = parquet::needed_ranges(projection, &footer)?;
    Ok(Opened::Parquet(Groups::new(fetchers, object, version, groups.into_iter()), Box::new(footer)))
}

/// Whether its row groups can be fetched apart.
pub(crate) fn is_parquet(part: &Part, options: &ReadOptions) -> io::Result<bool> {
    match read_tail(&options.stores().object(&part.path)?, &part.object.clone().unwrap_or_default()) {
        Err(error) if error.kind() == io::ErrorKind::Unsupported => Ok(false),
        outcome => outcome.map(|(tail, version)| parquet::footer_start(&tail, version.size).is_some()),
    }
}

/// With the version that all further requests are held to.
fn read_tail(object: &Object, listed: &ObjectVersion) -> io::Result<(Bytes, ObjectVersion)> {
    match listed.size {
        0 => Ok((Bytes::new(), listed.clone())),
        size => object.read(size.saturating_sub(TAIL_BYTES)..size, listed),
    }
}

fn download(object: &Object, listed: &ObjectVersion, options: &ReadOptions) -> Result<ByteSource, Error> {
    let copy = temporary_file(options.spill_dir.as_deref())?;
    let version = object.download(&copy)?;
    let source = ByteSource::new(copy)?;
    if version.is_same(listed) && source.len == listed.size { Ok(source) } else { Err(Fault::Changed.into()) }
}
