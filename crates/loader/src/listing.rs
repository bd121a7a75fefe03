//! The files that a read is of, with the tables that some of them are in.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bineval_model::TableFormat;
use bineval_model::location::{is_web_scheme, split_url};
use bineval_model::parameter::TABLE_VERSION;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Fault};
use crate::filter::Pruner;
use crate::in_table::Table;
use crate::part::Part;
use crate::tables::Tables;
use crate::walk::{Found, TableFinder, check_distinct, check_named_files, is_unfinished_upload, walk};
use crate::{ReadOptions, Summary};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Listing {
    pub(crate) parts: Vec<Part>,
    pub(crate) tables: Arc<[Table]>,
}

impl Listing {
    pub(crate) fn of_one(part: Part) -> Self {
        Self { parts: vec![part], ..Self::default() }
    }

    /// The files to read, and what can be said without opening them.
    pub(crate) fn of_inputs(inputs: &[PathBuf], options: &ReadOptions) -> Result<(Self, Summary), Error> {
        if inputs.iter().filter(|input| input.as_os_str() == "-").count() > 1 {
            return Err(Fault::Usage(
                "standard input can be read only once, but - is named twice".to_owned(),
            )
            .into());
        }
        let mut pruner = Pruner::new(&options.columns)?;
        let mut finder = TableFinder::default();
        let mut find = |input: &Path| {
            // A shell's glob matches these too.
            if inputs.len() > 1 && is_unfinished_upload(input.as_os_str()) {
                return Err(Fault::UnfinishedUpload.into());
            }
            let found = walk(input, options, &mut pruner)?;
            if !options.columns.ignore_table_log {
                finder.check(input, &found.files)?;
            }
            Ok::<_, Error>(found)
        };
        let found = inputs.iter().map(|input| find(input).map_err(|error| error.in_file(input)));
        let found = found.collect::<Result<Vec<_>, _>>()?;
        check_table_version(&found, options)?;
        if !options.columns.ignore_table_log {
            let is_in_a_store =
                |input: &Path| split_url(input).is_some_and(|(scheme, _)| !is_web_scheme(scheme));
            let is_named_file = |(input, found): &(&PathBuf, &Found)| matches!(&found.files[..], [only] if only.path == **input);
            let named = inputs.iter().zip(&found).filter(is_named_file).map(|(input, _)| input.as_path());
            check_named_files(
                &Vec::from_iter(named.filter(|input| is_in_a_store(input))),
                &options.stores(),
            )?;
        }

        let (mut parts, mut tables, mut summary) = (Vec::new(), Tables::default(), Summary::default());
        for (input, found) in inputs.iter().zip(found) {
            let mut stands_for_any = found.has_pruned_folders || !found.files.is_empty();
            parts.extend(found.files.into_iter().filter(|part| !pruner.rules_out(&part.partitions)));
            for reached in &found.tables {
                let live = tables.list(reached, options, &mut pruner)?;
                stands_for_any |= live.is_some();
                parts.extend(live.into_iter().flatten());
            }
            if !stands_for_any {
                let fault = if found.tables.is_empty() { Fault::NoFiles } else { Fault::NoLiveFiles };
                return Err(Error::from(fault).in_file(input));
            }
            summary.warnings.extend(found.warnings);
        }
        parts.iter_mut().enumerate().for_each(|(number, part)| part.number = number);
        if !options.allow_repeats {
            check_distinct(&parts)?;
        }
        let summary = Summary {
            files: parts.len() as u64,
            evidence: pruner.evidence,
            tables: tables.versions,
            ..summary
        };
        Ok((Self { parts, tables: tables.listed.into() }, summary))
    }

    pub(crate) fn table_of(&self, part: &Part) -> Option<&Table> {
        self.tables.get(part.in_table.as_ref()?.table)
    }

    /// What the deletes of its tables take in memory.
    pub(crate) fn delete_bytes(&self) -> usize {
        let of_files =
            self.parts.iter().filter_map(|part| Some(part.in_table.as_ref()?.deleted_rows.serialized_size()));
        of_files.chain(self.tables.iter().map(Table::delete_bytes)).sum()
    }
}

/// A version can be asked of one table only, since the same number in two tables means nothing.
fn check_table_version(found: &[Found], options: &ReadOptions) -> Result<(), Fault> {
    let tables = found.iter().flat_map(|found| &found.tables).map(|table| &table.location);
    let mut roots =
        tables.filter(|table| table.format != TableFormat::SparkStreaming).map(|table| &table.root);
    let problem = match roots.next() {
        _ if options.columns.table_version.is_none() => return Ok(()),
        Some(first) if roots.all(|root| root == first) => return Ok(()),
        Some(_) => "the inputs reach several",
        None => "no input is read as one",
    };
    Err(Fault::Usage(format!("{TABLE_VERSION} is for one Delta or Iceberg table, and {problem}")))
}
