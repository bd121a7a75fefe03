//! The envelope of a state: tagged frames, each with a checksum of the whole file up to its end.

use std::io::{self, Read, Write};

use crc32fast::Hasher;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::corrupt;
use crate::Error;

/// Not text, and changed by anything that converts line endings.
pub const MAGIC: [u8; 8] = *b"\x89BEV\r\n\x1a\n";
/// What this release writes. It reads every version from 1.
const VERSION: u32 = 2;
/// Room for a histogram with every bin in use.
const MAX_FRAME_BYTES: u32 = 64 << 20;

#[derive(Clone, Copy)]
#[repr(u8)]
pub(super) enum FrameTag {
    Head = b'H',
    Classes = b'C',
    Reading = b'R',
    Section = b'S',
    Scores = b'D',
    Bins = b'B',
    End = b'E',
}

pub(super) struct FrameWriter<W> {
    output: W,
    checksum: Hasher,
}

impl<W: Write> FrameWriter<W> {
    pub(super) fn new(output: W) -> Result<Self, Error> {
        let mut writer = Self { output, checksum: Hasher::new() };
        writer.put(&MAGIC)?;
        writer.put(&VERSION.to_le_bytes())?;
        Ok(writer)
    }

    pub(super) fn write(&mut self, tag: FrameTag, payload: &[u8]) -> Result<(), Error> {
        let len = u32::try_from(payload.len()).ok().filter(|&len| len <= MAX_FRAME_BYTES);
        self.put(&[tag as u8])?;
        self.put(&len.ok_or_else(|| io::Error::other("a frame of the state is over 64 MiB"))?.to_le_bytes())?;
        self.put(payload)?;
        // Checksums are not themselves summed: a CRC over data and its own CRC is a constant, which
        // would make each frame's independent of the frames before it.
        Ok(self.output.write_all(&self.checksum.clone().finalize().to_le_bytes())?)
    }

    pub(super) fn write_json(&mut self, tag: FrameTag, value: &impl Serialize) -> Result<(), Error> {
        self.write(tag, &serde_json::to_vec(value).map_err(io::Error::from)?)
    }

    pub(super) fn finish(mut self) -> Result<(), Error> {
        self.write(FrameTag::End, &[])?;
        Ok(self.output.flush()?)
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.checksum.update(bytes);
        self.output.write_all(bytes)
    }
}

pub(super) struct FrameReader<R> {
    input: R,
    pub(super) version: u32,
    checksum: Hasher,
    /// A frame that was read and not yet asked for.
    next: Option<(u8, Vec<u8>)>,
}

impl<R: Read> FrameReader<R> {
    pub(super) fn new(input: R) -> Result<Self, Error> {
        let mut reader = Self { input, version: 0, checksum: Hasher::new(), next: None };
        if reader.take(8)? != MAGIC {
            return Err(Error::NotAState);
        }
        match reader.take_u32()? {
            version @ 1..=VERSION => Ok(Self { version, ..reader }),
            version => Err(Error::StateVersion(version)),
        }
    }

    /// The next frame, if it has this tag.
    pub(super) fn read_if(&mut self, tag: FrameTag) -> Result<Option<Vec<u8>>, Error> {
        if self.next.is_none() {
            let tag = self.take(1)?[0];
            let len = self.take_u32()?;
            if len > MAX_FRAME_BYTES {
                return Err(corrupt("a frame is too long"));
            }
            let payload = self.take(len)?;
            let so_far = self.checksum.clone();
            if self.take_u32()? != so_far.clone().finalize() {
                return Err(corrupt("it does not match its checksum"));
            }
            (self.checksum, self.next) = (so_far, Some((tag, payload)));
        }
        Ok(self.next.take_if(|(found, _)| *found == tag as u8).map(|(_, payload)| payload))
    }

    pub(super) fn read(&mut self, tag: FrameTag) -> Result<Vec<u8>, Error> {
        self.read_if(tag)?.ok_or_else(|| corrupt("a frame is out of place"))
    }

    pub(super) fn read_json_if<T: DeserializeOwned>(&mut self, tag: FrameTag) -> Result<Option<T>, Error> {
        let parse =
            |bytes: Vec<u8>| serde_json::from_slice(&bytes).map_err(|_| corrupt("a head is not valid"));
        self.read_if(tag)?.map(parse).transpose()
    }

    pub(super) fn read_json<T: DeserializeOwned>(&mut self, tag: FrameTag) -> Result<T, Error> {
        self.read_json_if(tag)?.ok_or_else(|| corrupt("a frame is out of place"))
    }

    pub(super) fn finish(mut self) -> Result<(), Error> {
        self.read(FrameTag::End)?;
        if self.input.read(&mut [0])? == 0 { Ok(()) } else { Err(corrupt("more follows its end")) }
    }

    fn take(&mut self, len: u32) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::with_capacity(len.min(1 << 20) as usize);
        if (&mut self.input).take(len.into()).read_to_end(&mut bytes)? < len as usize {
            return Err(corrupt("it stops before its end"));
        }
        self.checksum.update(&bytes);
        Ok(bytes)
    }

    fn take_u32(&mut self) -> Result<u32, Error> {
        Ok(self.take(4)?.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte)))
    }
}
