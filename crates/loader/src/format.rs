//! Tells a file's format by its first bytes, and hands it to the reader for that format.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use crate::error::{Error, Fault};
use crate::run::Reading;
use crate::source::ByteSource;
use crate::{fingerprint, ipc, parquet, text};

pub(crate) type Stream<'a> = Box<dyn Read + Send + 'a>;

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

pub(crate) fn read(reading: &Reading) -> Result<(), Error> {
    let part = reading.part;
    if let Some(table) = reading.run.request.table.as_ref().filter(|_| part.path.as_os_str().is_empty()) {
        return table.read(reading);
    }
    if part.is_standard_input() {
        return read_stream(reading, Box::new(io::stdin()), false);
    }
    let file = File::open(&part.path)?;
    if part.version.is_none() {
        return read_stream(reading, Box::new(file), false);
    }
    let source = ByteSource::new(file)?;
    match identify(&signature(&mut source.reader(0))?)? {
        Format::Parquet => parquet::read(reading, &source),
        Format::ArrowFile => ipc::read_file(reading, &source),
        _ => read_stream(reading, Box::new(Metered { inner: source.reader(0), reading }), false),
    }
}

pub(crate) fn is_parquet(path: &Path) -> io::Result<bool> {
    Ok(matches!(identify(&signature(&mut File::open(path)?)?), Ok(Format::Parquet)))
}

pub(crate) fn read_stream(reading: &Reading, mut stream: Stream, is_decompressed: bool) -> Result<(), Error> {
    let start = signature(&mut stream)?;
    let format = identify(&start)?;
    let stream = Cursor::new(start).chain(stream);
    let spill_dir = reading.run.request.spill_dir.as_deref();
    match format {
        Format::Parquet => parquet::read(reading, &ByteSource::spool(stream, spill_dir)?),
        Format::ArrowFile => ipc::read_file(reading, &ByteSource::spool(stream, spill_dir)?),
        Format::ArrowStream => ipc::read_stream(reading, Box::new(stream)),
        Format::Gzip | Format::Zstd if is_decompressed => Err(Fault::Format("compressed twice").into()),
        Format::Gzip => read_stream(reading, Box::new(Explained(MultiGzDecoder::new(stream))), true),
        Format::Zstd => read_stream(reading, Box::new(Explained(zstd::Decoder::new(stream)?)), true),
        Format::State => reading.deliver_state(&mut io::BufReader::new(stream)),
        Format::Text => {
            let mut sampler = fingerprint::Sampler::new(stream);
            text::read(reading, Box::new(&mut sampler))?;
            let _ = reading.samples.set(sampler.samples());
            Ok(())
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
    reading: &'a Reading<'a>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&count| self.reading.advance(count as u64))
    }
}

/// A decompressor's own errors, such as "incomplete frame", do not say what is wrong with the file.
struct Explained<R>(R);

impl<R: Read> Read for Explained<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.raw_os_error() {
            Some(_) => error,
            None => io::Error::other(Fault::corrupt("compressed", error)),
        })
    }
}
