//! Hands a file to the reader for its format, through any compression around it.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use crate::error::{Error, Fault};
use crate::remote::Opened;
use crate::run::FileRead;
use crate::schedule::read_tasks;
use crate::signature::{Format, Indexed, identify, read_start};
use crate::source::{ByteSource, Stream};
use crate::text::json::{self, JsonForm};
use crate::text::{self, Syntax};
#[cfg(feature = "formats")]
use crate::{archive, avro, numpy, orc, sheets};
use crate::{compression, fingerprint, ipc, parquet};

/// A limit on the codecs and archives around one file. An archive can be made to hold itself.
const MOST_LAYERS: usize = 4;

pub(crate) fn read(file_read: &FileRead) -> Result<(), Error> {
    let part = file_read.part;
    if part.is_standard_input() {
        return read_stream(file_read, Box::new(io::stdin()), 0);
    }
    let file = File::open(&part.path)?;
    if part.version.is_none() {
        return read_stream(file_read, Box::new(file), 0);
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
            read_stream(file_read, Box::new(Metered { inner: pieces.in_order(), file_read }), 0)
        }
    }
}

pub(crate) fn read_whole(file_read: &FileRead, source: &ByteSource) -> Result<(), Error> {
    if file_read.projection().has_table_columns() {
        return read_indexed(file_read, Indexed::Parquet, source, 0);
    }
    match identify(&read_start(&mut source.reader(0))?)? {
        Format::Indexed(format) => read_indexed(file_read, format, source, 0),
        _ => read_stream(file_read, Box::new(Metered { inner: source.reader(0), file_read }), 0),
    }
}

pub(crate) fn is_parquet(path: &Path) -> io::Result<bool> {
    Ok(matches!(identify(&read_start(&mut File::open(path)?)?), Ok(Format::Indexed(Indexed::Parquet))))
}

/// `layers` counts the codecs and archives that the stream has come out of.
pub(crate) fn read_stream(file_read: &FileRead, mut stream: Stream, layers: usize) -> Result<(), Error> {
    if layers > MOST_LAYERS {
        return Err(Fault::PastLimit(format!("it is compressed more than {MOST_LAYERS} times over")).into());
    }
    let start = read_start(&mut stream)?;
    let format = identify(&start)?;
    let mut stream = Cursor::new(start).chain(stream);
    let projection = file_read.projection();
    match format {
        Format::Indexed(format) => {
            let source = ByteSource::spool(&mut stream, projection.options.spill_dir.as_deref())?;
            read_indexed(file_read, format, &source, layers)
        }
        Format::Compressed(codec) => {
            read_stream(file_read, compression::decompressed(codec, &mut stream)?, layers + 1)
        }
        Format::ArrowStream => read_tasks(file_read, ipc::open_stream(projection, Box::new(&mut stream))?),
        #[cfg(feature = "formats")]
        Format::Avro => read_tasks(file_read, avro::open(projection, Box::new(&mut stream))?),
        #[cfg(not(feature = "formats"))]
        Format::Avro => Err(Fault::NeedsFormats.into()),
        Format::State => file_read.deliver_state(&mut io::BufReader::new(&mut stream)),
        Format::Text => {
            let mut sampler = fingerprint::Sampler::new(&mut stream);
            read_text(file_read, Box::new(&mut sampler))?;
            let _ = file_read.samples.set(sampler.samples());
            Ok(())
        }
    }?;
    // The checksum of a layer comes at its end, which a format with an end of its own may not have reached.
    if layers > 0 && !file_read.run.has_failed() {
        io::copy(&mut stream, &mut io::sink())?;
    }
    Ok(())
}

#[cfg_attr(not(feature = "formats"), expect(unused_variables))]
fn read_indexed(
    file_read: &FileRead,
    format: Indexed,
    source: &ByteSource,
    layers: usize,
) -> Result<(), Error> {
    let projection = file_read.projection();
    match format {
        Indexed::Parquet => {
            let footer = parquet::read_footer(source, false)?;
            read_tasks(file_read, parquet::open(projection, &|_| Ok(source.clone()), &footer)?)
        }
        Indexed::ArrowFile => read_tasks(file_read, ipc::open_file(projection, source)?),
        #[cfg(feature = "formats")]
        Indexed::Orc => read_tasks(file_read, orc::open(projection, source)?),
        #[cfg(feature = "formats")]
        Indexed::Npy => read_tasks(file_read, numpy::open_npy(projection, source)?),
        #[cfg(feature = "formats")]
        Indexed::Xls => read_tasks(file_read, sheets::open(projection, &mut sheets::Workbook::xls(source)?)?),
        #[cfg(feature = "formats")]
        Indexed::Zip => read_zip(file_read, &archive::Archive::open(source)?, layers),
        #[cfg(not(feature = "formats"))]
        _ => Err(Fault::NeedsFormats.into()),
    }
}

#[cfg(feature = "formats")]
fn read_zip(file_read: &FileRead, archive: &archive::Archive, layers: usize) -> Result<(), Error> {
    let projection = file_read.projection();
    if let Some(mut workbook) = sheets::Workbook::in_zip(archive)? {
        read_tasks(file_read, sheets::open(projection, &mut workbook)?)
    } else if let Some(arrays) = numpy::open_npz(projection, archive)? {
        read_tasks(file_read, arrays)
    } else {
        archive.read_as_folder(file_read, |member, stream| read_stream(member, stream, layers + 1))
    }
}

fn read_text(file_read: &FileRead, stream: Stream) -> Result<(), Error> {
    let projection = file_read.projection();
    let (syntax, blocks) = text::identify(projection, stream)?;
    match syntax {
        Syntax::Delimited => read_tasks(file_read, text::delimited::open(projection, blocks)?),
        Syntax::Arff => read_tasks(file_read, text::arff::open(projection, blocks)?),
        Syntax::Json(JsonForm::Lines) => read_tasks(file_read, json::lines::open(projection, blocks)?),
        Syntax::Json(JsonForm::Array) => {
            json::array::open(projection, blocks)?.map_or(Ok(()), |array| read_tasks(file_read, array))
        }
        Syntax::Json(JsonForm::Lists) => {
            read_tasks(file_read, json::lists::open(projection, &json::lists::spool(projection, blocks)?)?)
        }
    }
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
