//! Puts a table in files, and asks the same of the library and of the oracle.

mod answers;
mod table;
mod write;

use std::collections::BTreeSet;
use std::path::PathBuf;

use bineval::{Files, Options};
use bineval_tests::data::Rows;
use proptest::prelude::*;
use proptest::sample::select;
pub(crate) use table::{Kind, SCORES, Table};
use tempfile::TempDir;
pub(crate) use write::Format;

pub(crate) struct Dump {
    /// The rows that the oracle is given.
    pub(crate) table: Table,
    pub(crate) parts: Vec<PathBuf>,
    pub(crate) folder: TempDir,
    /// For each score, whether it is float32 in every file.
    float32: Vec<bool>,
    slicings: Vec<Vec<&'static str>>,
    gauc: Option<&'static str>,
    cluster: Option<&'static str>,
    /// The scores whose lower values are the positive ones.
    reversed: Vec<&'static str>,
}

impl Dump {
    /// Divides the rows equally among files of these formats.
    pub(crate) fn new(table: Table, formats: &[Format]) -> Self {
        let parts = table.split(formats.len()).into_iter().zip(formats).enumerate();
        Self::write(table, parts.map(|(index, (part, &format))| (index.to_string(), part, format)).collect())
    }

    pub(crate) fn of(rows: Rows) -> Self {
        Self::new(Table::new(rows), &[Format::Parquet])
    }

    /// One hive folder for each value of the first key, which the files themselves lack.
    pub(crate) fn partitioned(table: Table, format: Format) -> Self {
        let (name, values) = (table.keys[0].name, table.keys[0].column().values);
        let part = |value: &Option<String>| {
            let mut part = table.pick((0..table.len()).filter(|&row| values[row] == *value));
            part.keys.remove(0);
            let value = value.as_ref().map_or("__HIVE_DEFAULT_PARTITION__".to_owned(), |text| {
                text.bytes().map(|byte| format!("%{byte:02X}")).collect()
            });
            (format!("hive/{name}={value}/part"), part, format)
        };
        let parts = BTreeSet::from_iter(&values).into_iter().map(part).collect();
        let dump = Self::write(table, parts);
        Self { parts: vec![dump.folder.path().join("hive")], ..dump }
    }

    fn write(table: Table, parts: Vec<(String, Table, Format)>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let parts: Vec<_> = parts.into_iter().filter(|(_, part, _)| part.len() > 0).collect();
        let has_text = parts.iter().any(|(.., format)| format.is_text());
        let float32 = table.models.iter().map(|model| model.narrow_scores.is_some() && !has_text).collect();
        let write = |(name, part, format): (String, Table, Format)| {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            format.write(&part, &path);
            path
        };
        let parts = parts.into_iter().map(write).collect();
        Self {
            table,
            parts,
            folder,
            float32,
            slicings: Vec::new(),
            gauc: None,
            cluster: None,
            reversed: Vec::new(),
        }
    }

    pub(crate) fn by(mut self, columns: &[&'static str]) -> Self {
        self.slicings.push(columns.to_vec());
        self
    }

    pub(crate) fn gauc(self, column: &'static str) -> Self {
        Self { gauc: Some(column), ..self }
    }

    pub(crate) fn cluster(self, column: &'static str) -> Self {
        Self { cluster: Some(column), ..self }
    }

    /// [`Self::options`] tells the library of it.
    pub(crate) fn reversed(mut self, score: &'static str) -> Self {
        self.reversed.push(score);
        self
    }

    pub(crate) fn files(&self) -> Files {
        self.reading(&self.parts)
    }

    /// This dump's columns, slicings, groups and clusters, from other inputs.
    pub(crate) fn reading(&self, inputs: &[PathBuf]) -> Files {
        let files = Files::new(inputs).label("y");
        let files = SCORES.into_iter().take(self.table.models.len()).fold(files, Files::score);
        let files = if self.table.models[0].weights.is_some() { files.weight("w") } else { files };
        let files = self.slicings.iter().fold(files, |files, columns| files.by(columns.iter().copied()));
        let files = self.gauc.into_iter().fold(files, Files::gauc);
        self.cluster.into_iter().fold(files, Files::cluster)
    }

    /// Saves each file as a state of its own.
    pub(crate) fn states(&self, options: &Options) -> Vec<PathBuf> {
        let save = |part: &PathBuf| {
            let state = part.with_extension("state");
            bineval::evaluate_files(&self.reading(std::slice::from_ref(part)).save_state(&state), options)
                .unwrap();
            state
        };
        self.parts.iter().map(save).collect()
    }
}

pub(crate) fn formats() -> impl Strategy<Value = Vec<Format>> {
    proptest::collection::vec(select(&Format::ALL), 1..4)
}

pub(crate) fn kinds() -> impl Strategy<Value = Kind> {
    select(&Kind::ALL)
}

/// One thread with room to spare, and several under a budget that a few thousand rows outgrow.
pub(crate) fn roomy_and_cramped(options: &Options) -> [Options; 2] {
    [options.clone().threads(1).memory(1 << 40), options.clone().threads(3).memory(100_000)]
}

/// The same for a million rows.
pub(crate) fn in_memory_and_spilled(options: &Options) -> [Options; 2] {
    [options.clone().threads(1), options.clone().threads(4).memory(20_000_000)]
}
