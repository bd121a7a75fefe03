//! A deletion vector in a Puffin file: its length, a mark, a 64-bit Roaring bitmap, and a checksum of the last two.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use bineval_model::location::is_url;
use bineval_stores::{ObjectVersion, Stores};
use roaring::RoaringTreemap;

use crate::DeletionVector;
use crate::files::{TableFiles, in_file, invalid};

const MARK: [u8; 4] = [0xd1, 0xd3, 0x39, 0x64];

#[derive(Clone)]
pub(super) struct Blob {
    /// The file whose rows it deletes.
    pub(super) data_file: String,
    pub(super) offset: u64,
    pub(super) len: u64,
    pub(super) file_size: u64,
}

pub(super) fn deletion_vector(files: &TableFiles, path: PathBuf, blob: &Blob) -> DeletionVector {
    let (stores, blob) = (files.stores.clone(), blob.clone());
    Box::new(move || {
        let decoded = |bytes: Vec<u8>| decode(&bytes).ok_or_else(|| invalid("it is cut or corrupt"));
        blob.read(&path, &stores).and_then(decoded).map_err(|error| in_file(&path, error))
    })
}

impl Blob {
    fn read(&self, path: &Path, stores: &Stores) -> io::Result<Vec<u8>> {
        if is_url(path) {
            let version = ObjectVersion { size: self.file_size, ..ObjectVersion::default() };
            return Ok(stores.object(path)?.read(self.offset..self.offset + self.len, &version)?.0.into());
        }
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        file.seek(SeekFrom::Start(self.offset))?;
        file.take(self.len).read_to_end(&mut bytes).map(|_| bytes)
    }
}

fn decode(blob: &[u8]) -> Option<RoaringTreemap> {
    let (&len, rest) = blob.split_first_chunk()?;
    let (marked, &checksum) = rest.split_last_chunk()?;
    let is_whole = u32::from_be_bytes(len) as usize == marked.len()
        && u32::from_be_bytes(checksum) == crc32fast::hash(marked);
    RoaringTreemap::deserialize_from(marked.strip_prefix(&MARK).filter(|_| is_whole)?).ok()
}
