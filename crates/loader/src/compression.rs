//! The codecs that may be around a whole file. Each reads on through streams that were joined.

use std::io::{self, Read};

use crate::error::{Error, Fault};
use crate::signature::Codec;
use crate::source::Stream;

/// The window of `zstd --long=31`, the largest there is. The decoder's own limit is 27.
const LARGEST_WINDOW_LOG: u32 = if usize::BITS < 64 { 30 } else { 31 };

pub(crate) fn decompressed<'a>(codec: Codec, stream: impl Read + Send + 'a) -> Result<Stream<'a>, Error> {
    Ok(match codec {
        Codec::Gzip => Box::new(Explained(flate2::read::MultiGzDecoder::new(stream))),
        Codec::Zstd => {
            let mut decoder = zstd::Decoder::new(stream)?;
            decoder.window_log_max(LARGEST_WINDOW_LOG)?;
            Box::new(Explained(decoder))
        }
        #[cfg(feature = "formats")]
        Codec::Bzip2 => Box::new(Explained(bzip2::read::MultiBzDecoder::new(stream))),
        #[cfg(feature = "formats")]
        Codec::Xz => Box::new(Explained(liblzma::read::XzDecoder::new_multi_decoder(stream))),
        #[cfg(not(feature = "formats"))]
        Codec::Bzip2 | Codec::Xz => return Err(Fault::NeedsFormats.into()),
    })
}

/// A decompressor's own errors, such as "incomplete frame", do not say what is wrong with the file.
pub(crate) struct Explained<R>(pub(crate) R);

impl<R: Read> Read for Explained<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.raw_os_error() {
            Some(_) => error,
            None => io::Error::new(io::ErrorKind::InvalidData, Fault::corrupt("compressed", error)),
        })
    }
}
