//! Tells a file's format by its first bytes, and hands it to the reader for that format.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use crate::error::{Error, Fault};
use crate::remote::Opened;
use crate::run::FileRead;
use crate::schedule::read_tasks;
use crate::source::{ByteSource, Stream};
use crate::{fingerprint, ipc, parquet, text};

const SIGNATURE_BYTES: u64 = 8;

enum Format {
    Parquet,
    ArrowFile,
    ArrowStream,
    Gzip,
    Zstd,
    Text,
    State,
}

fn identify(start: &[u8]) -> Result<Format, Fault> {
    let refuse = |what| Err(Fault::Format(what));
    match start {
        [] => Err(Fault::Empty),
        _ if start.starts_with(&bineval_core::state::MAGIC[..4]) => Ok(Format::State),
        // A page header or the footer follows, which sets this apart from a column called PAR1.
        [b'P', b'A', b'R', b'1', 0x15, ..] => Ok(Format::Parquet),
        [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] => Ok(Format::ArrowFile),
        [0xff, 0xff, 0xff, 0xff, ..] => Ok(Format::ArrowStream),
        [0x1f, 0x8b, ..] => Ok(Format::Gzip),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Ok(Format::Zstd),
        [b'P', b'A', b'R', b'E', 0..0x09, ..] => refuse("encrypted Parquet"),
        [b'O', b'b', b'j', 1, ..] => refuse("Avro"),
        [b'F', b'E', b'A', b'1', 0, ..] => refuse("Feather version 1"),
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => refuse("a NumPy array"),
        [0x80, 2..=5, ..] => refuse("a Python pickle"),
        [b'P', b'K', 3, 4, ..] => refuse("a zip archive or an Excel workbook"),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] | [0xfd, b'7', b'z', b'X', b'Z', ..] => {
            refuse("compressed with neither gzip nor zstd")
        }
        _ => Ok(Format::Text),
    }
}

pub(crate) fn read(file_read: &FileRead) -> Result<(), Error> {
    let part = file_read.part;
    if part.is_standard_input() {
        return read_stream(file_read, Box::new(io::stdin()), false);
    }
    let file = File::open(&part.path)?;
    if part.version.is_none() {
        return read_stream(file_read, Box::new(file), false);
    }
    read_whole(file_read, &ByteSource::new(file)?)
}

pub(crate) fn read_remote(file_read: &FileRead, file: Opened) -> Result<(), Error> {
    match file {
        Opened::Whole(source) => read_whole(file_read, &source),
        Opened::Parquet(groups, footer) => {
            let pages_of = |place| groups.take(place);
            read_tasks(file_read, parquet::open(file_read.projection(), &pages_of, &footer)?)
        }
        Opened::Stream(pieces) => {
            read_stream(file_read, Box::new(Metered { inner: pieces.in_order(), file_read }), false)
        }
    }
}

fn read_whole(file_read: &FileRead, source: &ByteSource) -> Result<(), Error> {
    if file_read.projection().has_table_columns() {
        return read_parquet(file_read, source);
    }
    match identify(&signature(&mut source.reader(0))?)? {
        Format::Parquet => read_parquet(file_read, source),
        Format::ArrowFile => read_tasks(file_read, ipc::open_file(file_read.projection(), source)?),
        _ => read_stream(file_read, Box::new(Metered { inner: source.reader(0), file_read }), false),
    }
}

pub(crate) fn is_parquet(path: &Path) -> io::Result<bool> {
    Ok(matches!(identify(&signature(&mut File::open(path)?)?), Ok(Format::Parquet)))
}

pub(crate) fn read_stream(
    file_read: &FileRead,
    mut stream: Stream,
    is_decompressed: bool,
) -> Result<(), Error> {
    let start = signature(&mut stream)?;
    let format = identify(&start)?;
    let stream = Cursor::new(start).chain(stream);
    let spill_dir = file_read.run.options.spill_dir.as_deref();
    match format {
        Format::Parquet => read_parquet(file_read, &ByteSource::spool(stream, spill_dir)?),
        Format::ArrowFile => {
            let source = ByteSource::spool(stream, spill_dir)?;
            read_tasks(file_read, ipc::open_file(file_read.projection(), &source)?)
        }
        Format::ArrowStream => {
            read_tasks(file_read, ipc::open_stream(file_read.projection(), Box::new(stream))?)
        }
        Format::Gzip | Format::Zstd if is_decompressed => Err(Fault::Format("compressed twice").into()),
        Format::Gzip => read_stream(file_read, Box::new(Explained(MultiGzDecoder::new(stream))), true),
        Format::Zstd => read_stream(file_read, Box::new(Explained(zstd::Decoder::new(stream)?)), true),
        Format::State => file_read.deliver_state(&mut io::BufReader::new(stream)),
        Format::Text => {
            let mut sampler = fingerprint::Sampler::new(stream);
            read_text(file_read, Box::new(&mut sampler))?;
            let _ = file_read.samples.set(sampler.samples());
            Ok(())
        }
    }
}

fn read_parquet(file_read: &FileRead, source: &ByteSource) -> Result<(), Error> {
    let footer = parquet::read_footer(source, false)?;
    read_tasks(file_read, parquet::open(file_read.projection(), &|_| Ok(source.clone()), &footer)?)
}

fn read_text(file_read: &FileRead, stream: Stream) -> Result<(), Error> {
    match text::identify(stream)? {
        (text::Syntax::Delimited, blocks) => {
            read_tasks(file_read, text::delimited::open(file_read.projection(), blocks)?)
        }
        (text::Syntax::Ndjson, blocks) => {
            read_tasks(file_read, text::ndjson::open(file_read.projection(), blocks)?)
        }
    }
}

fn signature(stream: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::with_capacity(32);
    stream.take(SIGNATURE_BYTES).read_to_end(&mut start)?;
    Ok(start)
}

/// Reports the bytes read as progress.
struct Metered<'a, R> {
    inner: R,
    file_read: &'a FileRead<'a>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&count| self.file_read.advance(count as u64))
    }
}

/// A decompressor's own errors, such as "incomplete frame", do not say what is wrong with the file.
struct Explained<R>(R);

impl<R: Read> Read for Explained<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.raw_os_error() {
            Some(_) => error,
            None => io::Error::new(io::ErrorKind::InvalidData, Fault::corrupt("compressed", error)),
        })
    }
}
