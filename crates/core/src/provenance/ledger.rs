//! The readings of many inputs together, indexed so that an input that repeats rows is found at once.

use foldhash::HashMap;

use super::selection::exclude_each_other;
use super::source::SourceKey;
use super::{Reading, Selection, Source};

#[derive(Default)]
pub struct Ledger {
    /// No two have the same conditions.
    readings: Vec<Reading>,
    entries: HashMap<SourceKey, Vec<LedgerEntry>>,
}

#[derive(Clone, Copy)]
struct LedgerEntry {
    /// Places in `readings`, and in that reading's sources.
    reading: usize,
    source: usize,
    input: usize,
}

impl Ledger {
    pub fn readings(&self) -> &[Reading] {
        &self.readings
    }

    /// The number of an input that may hold some of the same rows.
    pub fn overlapping_input(&self, readings: &[Reading]) -> Option<usize> {
        readings.iter().find_map(|reading| {
            let mut same_sources = reading.sources.iter().flat_map(|source| self.entries_of(source));
            let overlaps = |entry: &LedgerEntry| {
                !exclude_each_other(&self.readings[entry.reading].conditions, &reading.conditions)
            };
            same_sources.find(overlaps).map(|entry| entry.input)
        })
    }

    /// `input` is the caller's own number for what holds these rows.
    pub fn add(&mut self, input: usize, readings: &[Reading]) {
        for Reading { conditions, sources } in readings {
            let reading = self.place_of(conditions);
            for source in sources {
                let is_it = |entry: LedgerEntry| {
                    entry.reading == reading && self.readings[reading].sources[entry.source] == *source
                };
                if self.entries_of(source).any(is_it) {
                    continue;
                }
                let entry = LedgerEntry { reading, source: self.readings[reading].sources.len(), input };
                self.readings[reading].sources.push(source.clone());
                for key in source.keys() {
                    self.entries.entry(key).or_default().push(entry);
                }
            }
        }
    }

    fn entries_of(&self, source: &Source) -> impl Iterator<Item = LedgerEntry> {
        let candidates = source.keys().into_iter().filter_map(|key| self.entries.get(&key)).flatten();
        candidates.copied().filter(|entry| self.readings[entry.reading].sources[entry.source].is_same(source))
    }

    fn place_of(&mut self, conditions: &[Selection]) -> usize {
        self.readings.iter().position(|reading| reading.conditions == conditions).unwrap_or_else(|| {
            self.readings.push(Reading { conditions: conditions.to_vec(), sources: Vec::new() });
            self.readings.len() - 1
        })
    }
}
