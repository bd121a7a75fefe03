//! What a read found out beside its rows, and the checks that need all of its files together.

use std::path::{Path, PathBuf};

use bineval_core::provenance::{Classes, Ledger, Provenance, Reading, Source};
use bineval_model::TableVersion;
use serde::{Deserialize, Serialize};

use crate::ReadOptions;
use crate::error::{Error, Fault, shown_path};
use crate::filter::{Filter, FilterEvidence, parse_filters};
use crate::values::LabelsSeen;

/// What a read learnt, apart from its rows. The summaries of several processes merge.
#[derive(Default, Serialize, Deserialize)]
pub struct Summary {
    pub files: u64,
    pub tables: Vec<TableVersion>,
    pub rows_dropped: u64,
    pub join: Option<bineval_model::JoinCounts>,
    pub warnings: Vec<String>,
    pub(crate) labels: LabelsSeen,
    /// For each condition, or empty.
    pub(crate) evidence: Vec<FilterEvidence>,
    pub(crate) contributors: Vec<Contributor>,
}

/// A file that gave the read some rows.
#[derive(Serialize, Deserialize)]
pub(crate) struct Contributor {
    /// Its place among the files of all the inputs.
    pub(crate) number: usize,
    pub(crate) path: PathBuf,
    pub(crate) contents: Contents,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Contents {
    /// The rows of a file that meet the request's conditions.
    Rows(Source),
    State(Provenance),
}

impl Summary {
    pub fn merge(&mut self, other: Self) {
        self.files += other.files;
        self.tables.extend(other.tables);
        self.rows_dropped += other.rows_dropped;
        self.join = self.join.or(other.join);
        self.warnings.extend(other.warnings);
        self.labels.merge(other.labels);
        self.evidence.resize(self.evidence.len().max(other.evidence.len()), FilterEvidence::default());
        self.evidence.iter_mut().zip(other.evidence).for_each(|(ours, theirs)| ours.merge(theirs));
        self.contributors.extend(other.contributors);
    }

    /// The inputs that were saved states.
    pub fn states(&self) -> impl Iterator<Item = &Path> {
        let states = self.contributors.iter().filter(|input| matches!(input.contents, Contents::State(_)));
        states.map(|state| state.path.as_path())
    }

    /// For the summary of a whole read. It may add a warning, and says where all the rows came from.
    pub fn conclude(&mut self, options: &ReadOptions) -> Result<Provenance, bineval_model::Error> {
        let filters = parse_filters(&options.columns)?;
        self.evidence.resize(filters.len(), FilterEvidence::default());
        filters.iter().zip(&self.evidence).try_for_each(|(filter, &evidence)| filter.check(evidence))?;
        self.warnings.extend(self.labels.check(options)?);
        // In order, so that an error names the same files whatever the threads did. Tasks may share a file.
        self.contributors.sort_by(|a, b| (a.number, &a.path).cmp(&(b.number, &b.path)));
        self.contributors.dedup_by(|a, b| (a.number, &a.path) == (b.number, &b.path));
        Ok(Provenance { classes: self.classes(options)?, readings: self.readings(options, &filters)? })
    }

    fn classes(&self, options: &ReadOptions) -> Result<Classes, Error> {
        let asked = self.labels.classes(&options.columns);
        // A positive class that no row was read with says nothing of the rows in states.
        let mut all = if asked.labels.is_empty() { Classes::default() } else { asked.clone() };
        for Contributor { path, contents, .. } in &self.contributors {
            if let Contents::State(Provenance { classes, .. }) = contents {
                let agreed = asked.check_merge(classes).and_then(|()| all.check_merge(classes));
                all.merge(classes);
                let agreed = agreed.and_then(|()| all.check_two_classes());
                agreed.map_err(|conflict| Error::from(Fault::State(conflict.into())).in_file(path))?;
            }
        }
        all.check_positive_occurs().map_err(|absent| Fault::State(absent.into()))?;
        Ok(all)
    }

    fn readings(&self, options: &ReadOptions, filters: &[Filter]) -> Result<Vec<Reading>, Error> {
        let conditions = filters
            .iter()
            .zip(&self.evidence)
            .map(|(filter, &evidence)| filter.selection(evidence))
            .collect();
        let mut of_file = [Reading { conditions, sources: Vec::new() }];
        let mut ledger = Ledger::default();
        for (place, contributor) in self.contributors.iter().enumerate() {
            let readings = match &contributor.contents {
                Contents::State(provenance) => &provenance.readings[..],
                Contents::Rows(source) => {
                    of_file[0].sources = vec![source.clone()];
                    &of_file
                }
            };
            if !options.allow_repeats
                && let Some(earlier) = ledger.overlapping_input(readings)
            {
                let first = shown_path(&self.contributors[earlier].path);
                return Err(Fault::RepeatedRows { first, second: shown_path(&contributor.path) }.into());
            }
            ledger.add(place, readings);
        }
        Ok(ledger.readings().to_vec())
    }
}
