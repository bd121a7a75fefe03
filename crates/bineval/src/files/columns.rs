//! All that a read keeps of its score columns: a tally for each, and rows by slice, by user or in pairs.

use std::io::{Read, Write};
use std::sync::Mutex;

use bineval_core::provenance::Provenance;
use bineval_core::state::{Head, Reader, Writer};
use bineval_core::{GaucSums, Slice, SliceIndex, WHOLE, lock};
use bineval_cpu::{Evaluator, Pairs, Slices, Users};
use bineval_loader::{Request, Rows};

use crate::counted::Counted;
use crate::engine::Engine;
use crate::resources::Resources;
use crate::{Error, Options};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keeping {
    EachScore,
    Pairs,
}

pub(super) struct Columns<'a> {
    pub(super) options: Options,
    pub(super) head: Head,
    pub(super) pairs: Option<Pairs>,
    /// One for each score, unless pairs are kept.
    tallies: Vec<(Engine, Slices)>,
    /// One for each score, if GAUC is wanted.
    users: Vec<Users>,
    slice_index: &'a SliceIndex,
    pub(super) resources: &'a Resources,
}

/// What one result is about.
pub(super) struct Subject<'a> {
    pub(super) score: &'a str,
    /// The index of the score.
    pub(super) column: usize,
    pub(super) slice: &'a Slice,
    /// That of the slice.
    pub(super) number: usize,
}

impl<'a> Columns<'a> {
    pub(super) fn check(options: &Options, slicings: &[Vec<String>], has_users: bool) -> Result<(), Error> {
        let features = [("--by", !slicings.is_empty()), ("--gauc", has_users)];
        features
            .iter()
            .filter(|(_, is_wanted)| *is_wanted)
            .try_for_each(|(flag, _)| options.check_exact_cpu(flag))?;
        options.validate()
    }

    /// The number of places that each thread keeps a buffer for.
    pub(super) fn stores(scores: usize, slicings: &[Vec<String>], request: &Request) -> usize {
        scores * (1 + usize::from(!slicings.is_empty()) + usize::from(request.user.is_some()))
    }

    pub(super) fn new(
        options: Options,
        head: Head,
        (request, keeping): (&Request, Keeping),
        slice_index: &'a SliceIndex,
        resources: &'a Resources,
    ) -> Result<Self, Error> {
        Self::check(&options, &head.slices, request.user.is_some())?;
        if !head.has_distinct_slicings() {
            return Err(Error::new("each --by must name columns, each once, and differ from the others"));
        }
        let scores = head.scores.len();
        let stores = Self::stores(scores, &head.slices, request);
        let (for_tallies, room) = resources.room(stores, keeping == Keeping::Pairs);
        let budget = if stores == scores {
            resources.budget(scores)
        } else {
            for_tallies.with_bytes(for_tallies.bytes / scores)
        };
        let tally =
            |_| Ok((Engine::new(&options, resources, budget.clone(), head.weighted)?, Slices::new(&room)));
        Ok(Self {
            pairs: (keeping == Keeping::Pairs).then(|| Pairs::new(head.weighted, &room)),
            tallies: (0..scores)
                .filter(|_| keeping == Keeping::EachScore)
                .map(tally)
                .collect::<Result<_, Error>>()?,
            users: (0..scores).filter(|_| request.user.is_some()).map(|_| Users::new(&room)).collect(),
            options,
            head,
            slice_index,
            resources,
        })
    }

    pub(super) fn add_rows(&self, rows: &Rows) -> Result<(), Error> {
        let batches: Vec<_> = rows.batches().collect();
        for ((engine, slices), &batch) in self.tallies.iter().zip(&batches) {
            engine.count(batch)?;
            rows.slicings.iter().try_for_each(|numbers| slices.add(batch, numbers)).map_err(Error::new)?;
        }
        for (users, &batch) in self.users.iter().zip(&batches) {
            users.add(batch, &rows.users, &rows.slicings).map_err(Error::new)?;
        }
        self.pairs
            .iter()
            .try_for_each(|pairs| pairs.add(batches[0], batches[1].scores, &rows.slicings))
            .map_err(Error::new)
    }

    /// Adds a state whose head agrees with this one's, and returns its number of rows.
    pub(super) fn add_state(&self, mut reader: Reader<impl Read>) -> Result<u64, Error> {
        // The state may hold its scores in another order, and one name twice.
        let mut unfilled: Vec<_> = self.head.scores.iter().zip(&self.tallies).collect();
        let mut rows = 0;
        for score in &reader.head.scores.clone() {
            let place = unfilled.iter().position(|(name, _)| *name == score);
            let (engine, slices) = unfilled.remove(place.ok_or_else(|| Error::new("the scores differ"))?).1;
            let whole = engine.load(&mut reader, score, self.resources)?;
            reader
                .read_slices(score, whole, (&self.head.slices, self.slice_index), |records| {
                    slices.add_counted(records)
                })
                .map_err(Error::new)?;
            rows = whole.rows();
        }
        reader.finish().map(|()| rows).map_err(Error::new)
    }

    /// Each at the place of its number.
    pub(super) fn slices(&self) -> Vec<Slice> {
        self.slice_index.slices(&self.head.slices)
    }

    /// Puts results, each with the number of its slice, in the order of a report.
    pub(super) fn in_order<T>(&self, results: Vec<(usize, T)>) -> Vec<T> {
        in_order(&self.slice_index.order(), results)
    }

    /// For each score, the sums of each slice by number. It is empty unless GAUC is wanted.
    pub(super) fn gauc(&mut self, evaluator: &Evaluator) -> Result<Vec<Vec<GaucSums>>, Error> {
        let (users, slices) = (std::mem::take(&mut self.users), self.slice_index.count());
        let sums = |(column, users): (usize, Users)| {
            let whole = match &self.pairs {
                Some(pairs) => pairs.model_row_counts()[column],
                None => self.tallies[column].0.row_counts()?,
            };
            users.sums(evaluator, whole, slices).map_err(Error::new)
        };
        users.into_iter().enumerate().map(sums).collect()
    }

    /// What `answer` makes of each score and slice, in the order of a report.
    pub(super) fn answers<T: Send>(
        &mut self,
        answer: impl Fn(Subject, Counted) -> Result<T, bineval_core::Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let (names, order, mut results) = (self.slices(), self.slice_index.order(), Vec::new());
        for (column, ((engine, slices), score)) in self.tallies.iter_mut().zip(&self.head.scores).enumerate()
        {
            let subject = |number: usize| Subject { score, column, slice: &names[number], number };
            results.push(engine.with_counts(|counted| answer(subject(WHOLE as usize), counted))?);
            let of_slices = slices
                .map(engine.row_counts()?, |number, view| answer(subject(number), Counted::Exact(view)));
            results.append(&mut in_order(&order, of_slices.map_err(Error::new)?));
        }
        Ok(results)
    }

    pub(super) fn save(&mut self, output: impl Write + Send, provenance: &Provenance) -> Result<(), Error> {
        let writer = Writer::new(output, &self.head, &provenance.classes, &provenance.readings);
        let writer = Mutex::new(writer.map_err(Error::new)?);
        let names = self.slices();
        for ((engine, slices), score) in self.tallies.iter_mut().zip(&self.head.scores) {
            engine.save(&mut lock(&writer), score, self.resources)?;
            let saved = slices.map(engine.row_counts()?, |number, view| {
                let mut writer = lock(&writer);
                writer.start_section(score, &names[number], view.row_counts)?;
                bineval_cpu::save_section(&mut writer, view, None)
            });
            saved.map_err(Error::new)?;
        }
        writer
            .into_inner()
            .map_err(|_| Error::new("a thread failed while saving"))?
            .finish()
            .map_err(Error::new)
    }
}

fn in_order<T>(order: &[usize], mut results: Vec<(usize, T)>) -> Vec<T> {
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &number)| places[number] = place);
    results.sort_by_cached_key(|&(number, _)| places[number]);
    results.into_iter().map(|(_, result)| result).collect()
}
