//! Zip archives. Their members are read like the files of a folder, and NumPy and Excel keep their parts in them.

use std::io::{self, BufReader, Read};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use bineval_model::parameter::IGNORE_TABLE_LOG;
use zip::{CompressionMethod, ZipArchive};

use crate::compression::Explained;
use crate::error::{Error, Fault};
use crate::guard::guarded;
use crate::run::FileRead;
use crate::schedule::read_each;
use crate::source::{ByteSource, Reader, Stream};
use crate::walk::{Log, is_hidden};

const FORMAT: &str = "zip";

pub(crate) struct Archive<'a> {
    pub(crate) source: &'a ByteSource,
    zip: ZipArchive<Reader<'a>>,
    /// Without the folders.
    pub(crate) members: Vec<Member>,
}

pub(crate) struct Member {
    index: usize,
    pub(crate) name: String,
    /// As its directory claims, once it is decompressed.
    pub(crate) size: u64,
    pub(crate) checksum: u32,
    /// Its place in the archive, if it is neither compressed nor encrypted.
    pub(crate) stored: Option<Range<u64>>,
}

impl Member {
    pub(crate) fn is_hidden(&self) -> bool {
        let mut names = self.name.rsplit('/').filter(|&name| name != "." && name != "..").enumerate();
        names.any(|(height, name)| is_hidden(name.as_ref(), height > 0))
    }
}

impl<'a> Archive<'a> {
    /// A damaged directory could hide a member, so it is held against what the members say of themselves.
    pub(crate) fn open(source: &'a ByteSource) -> Result<Self, Error> {
        let corrupt = |reason| Error::from(Fault::corrupt(FORMAT, reason));
        let mut zip = guarded(FORMAT, || ZipArchive::new(source.reader(0)))?;
        if zip.offset() > 0 || zip.has_duplicate_names() {
            return Err(corrupt("it has two members of one name, or is two archives joined"));
        }
        let (mut members, mut directory_end) = (Vec::new(), zip.central_directory_start());
        for index in 0..zip.len() {
            let entry = guarded(FORMAT, || zip.by_index_raw(index))?;
            let listed = MemberHeader::read(source, entry.central_header_start(), MemberHeader::CENTRAL)?;
            if listed.name != MemberHeader::read(source, entry.header_start(), MemberHeader::LOCAL)?.name {
                return Err(corrupt("a member has another name in its directory"));
            }
            directory_end = directory_end.max(listed.end);
            let name = guarded(FORMAT, || entry.name())?.replace('\\', "/");
            let is_stored = entry.compression() == CompressionMethod::Stored && !entry.encrypted();
            let stored = entry
                .data_start()
                .filter(|_| is_stored)
                .map(|start| start..start.saturating_add(entry.size()));
            if !name.ends_with('/') {
                members.push(Member { index, name, size: entry.size(), checksum: entry.crc32(), stored });
            }
        }
        if source.read(directory_end, 4)? == b"PK\x01\x02" {
            return Err(corrupt("its directory has more members than it counts"));
        }
        Ok(Self { source, zip, members })
    }

    pub(crate) fn member(&self, name: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.name.eq_ignore_ascii_case(name))
    }

    /// Gives `read` the contents of a member. Its checksum is checked when their end is reached.
    pub(crate) fn read<T>(
        &self,
        member: &Member,
        read: impl FnOnce(Stream) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut zip = self.zip.clone();
        let contents = zip
            .by_index(member.index)
            .map_err(|error| Fault::Layout(format!("this member cannot be read: {error}")))?;
        read(Box::new(Explained(BufReader::with_capacity(64 << 10, contents))))
    }

    /// Holds a member against its checksum.
    pub(crate) fn verify(&self, member: &Member) -> Result<(), Error> {
        let most = member.size.saturating_add(1);
        let len = self.read(member, |contents| Ok(io::copy(&mut contents.take(most), &mut io::sink())?))?;
        if len == member.size {
            Ok(())
        } else {
            Err(Fault::corrupt(FORMAT, "a member is not of its size").into())
        }
    }

    pub(crate) fn read_as_folder(
        &self,
        file_read: &FileRead,
        read: impl Fn(&FileRead, Stream) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let log = self.members.iter().find_map(|member| Log::holding(&member.name));
        if let Some(log) = log.filter(|_| !file_read.run.options.columns.ignore_table_log) {
            return Err(Fault::Usage(format!(
                "this holds a {} table, and only its log says which rows it has replaced or deleted. Unpack it, or pass {IGNORE_TABLE_LOG} to read the files as they lie",
                log.name
            )).into());
        }
        let members = Vec::from_iter(self.members.iter().filter(|member| !member.is_hidden()));
        let further_files = members.len().checked_sub(1).ok_or(Fault::NoFiles)?;
        file_read.run.further_files.fetch_add(further_files as u64, Relaxed);
        let parts = Vec::from_iter(members.iter().map(|member| file_read.part.member(&member.name)));
        read_each(file_read.run, &parts, Some(file_read), |member_read| {
            self.read(members[member_read.index], |contents| read(member_read, contents))?;
            file_read.advance(file_read.projection().bytes_of(1, members.len() as u64));
            Ok(())
        });
        Ok(())
    }
}

/// What comes before a member, or stands for it in the directory.
struct MemberHeader {
    name: Vec<u8>,
    end: u64,
}

impl MemberHeader {
    /// The size of the fixed part, and where in it the lengths of the others are, the name's first.
    const LOCAL: (usize, Range<usize>) = (30, 26..30);
    const CENTRAL: (usize, Range<usize>) = (46, 28..34);

    fn read(source: &ByteSource, start: u64, (fixed, lengths): (usize, Range<usize>)) -> io::Result<Self> {
        let bytes = source.read(start, fixed)?;
        let lengths = Vec::from_iter(
            bytes[lengths].as_chunks().0.iter().map(|&len| usize::from(u16::from_le_bytes(len))),
        );
        let name = source.read(start + fixed as u64, lengths[0])?;
        Ok(Self { name, end: start + (fixed + lengths.iter().sum::<usize>()) as u64 })
    }
}
