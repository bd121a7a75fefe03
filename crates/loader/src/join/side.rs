//! One side of a join. It is opened twice: for the names of its columns, and then for its rows.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use bineval_core::lock;

use crate::error::{Error, Fault};
use crate::listing::Listing;
use crate::names::Wanted;
use crate::part::Part;
use crate::run::{Destination, FileRead, SideOutput, WholeRead};
use crate::source::ByteSource;
use crate::{Input, ReadOptions, Sink, Summary, format};

pub(super) struct Side<'a> {
    input: &'a Input<'a>,
    options: ReadOptions,
    listing: Listing,
    sink: &'a dyn Sink,
    /// A copy of the side's first file, if that is a pipe.
    copy: Option<ByteSource>,
}

impl<'a> Side<'a> {
    /// With what its listing says.
    pub(super) fn open(
        input: &'a Input<'a>,
        options: ReadOptions,
        sink: &'a dyn Sink,
    ) -> Result<(Self, Summary), Error> {
        let (listing, summary) = input.list(&options)?;
        let pipe = listing.parts.first().filter(|part| part.version.is_none() && !input.paths().is_empty());
        let copy = pipe.map(|pipe| {
            let folder = options.spill_dir.as_deref();
            let copy = match pipe.is_standard_input() {
                true => ByteSource::spool(io::stdin(), folder),
                false => File::open(&pipe.path).and_then(|file| ByteSource::spool(file, folder)),
            };
            copy.map_err(|error| Error::from(error).in_file(&pipe.path))
        });
        let copy = copy.transpose()?;
        Ok((Self { input, options, listing, sink, copy }, summary))
    }

    /// Conditions may have ruled out all its files.
    pub(super) fn is_empty(&self) -> bool {
        self.listing.parts.is_empty()
    }

    /// What messages call it. It is empty unless one file or one input stands for all its rows.
    pub(super) fn path(&self) -> PathBuf {
        match (&self.listing.parts[..], self.input.paths()) {
            ([only], _) => only.path.clone(),
            (_, [only]) => only.clone(),
            _ => PathBuf::new(),
        }
    }

    /// Where text is said to lack a header, it has one after all if a line has a column that is asked for by name.
    pub(super) fn learn_names(&mut self, likely: &[Wanted]) -> Result<Vec<String>, Error> {
        if std::mem::take(&mut self.options.columns.no_header) {
            let by_name = Vec::from_iter(
                likely
                    .iter()
                    .filter(|wanted| !wanted.source().starts_with(|first: char| first.is_ascii_digit()))
                    .cloned(),
            );
            let (names, partitions) = (self.names(&by_name)?, &self.listing.parts[0]);
            let is_own = |wanted: &Wanted| {
                partitions.partition(wanted.source()).is_none()
                    && !matches!(wanted.find(&names, &Part::default()), Ok(None))
            };
            self.options.columns.no_header = !by_name.iter().any(is_own);
        }
        self.names(likely)
    }

    pub(super) fn paths(&self) -> Vec<&Path> {
        self.listing.parts.iter().map(|part| part.path.as_path()).collect()
    }

    /// The column names of the first file that has any, and its partition keys. The `likely` columns help to find a header.
    fn names(&self, likely: &[Wanted]) -> Result<Vec<String>, Error> {
        for part in &self.listing.parts {
            let (listing, found) = (
                Listing { parts: vec![part.clone()], tables: self.listing.tables.clone() },
                Mutex::default(),
            );
            let outcome = self.read_listing(&listing, likely.to_vec(), Destination::Names(&found));
            if let Some(mut names) = lock(&found).take() {
                for (key, _) in &part.partitions {
                    if !names.contains(key) {
                        names.push(key.clone());
                    }
                }
                return Ok(names);
            }
            outcome?;
        }
        Err(Error::from(Fault::Layout("this side of the join has no rows".to_owned())).in_file(&self.path()))
    }

    pub(super) fn read(&self, wanted: &[Wanted], output: &dyn SideOutput) -> Result<Summary, Error> {
        self.read_listing(&self.listing, wanted.to_vec(), Destination::Side(output))
    }

    fn read_listing(
        &self,
        listing: &Listing,
        wanted: Vec<Wanted>,
        destination: Destination,
    ) -> Result<Summary, Error> {
        let run = WholeRead::new(&self.options, listing, self.sink)?.for_join(wanted, destination);
        self.input.read(&run, |file: &FileRead| match &self.copy {
            Some(copy) if file.part.number == self.listing.parts[0].number => format::read_whole(file, copy),
            _ => format::read(file),
        })
    }
}
