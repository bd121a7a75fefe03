//! A reducer: adds up its parcels, and later makes a tally of its stretch of each section, within the memory budget.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bineval_core::distributed::{Cuts, Outbox, Piece, Receipt, Section, Total, Totals, pieces};
use bineval_core::fold::Plan;
use bineval_core::memory::Spillable;
use bineval_core::tally::{ScoreRange, Tally, TallyView};
use bineval_cpu::{Evaluator, RowCosts, Slices};
use bineval_model::{Error, Target};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::task::Task;
use crate::distributed::{Kind, Letter, Message};

/// A section with this many scores repays the pages of a tally. Smaller ones are kept as slices are.
const PAGED_SCORES: u64 = 1 << 18;
/// More tallies than this would each have too small a share of the budget.
const MOST_TALLIES: usize = 8;

type CoreResult<T> = Result<T, bineval_core::Error>;

/// One reducer's part of one section.
pub(crate) struct Stretch<'a> {
    pub(crate) section: Section,
    /// Its ranges are those of `view`, and its totals those of the whole section.
    pub(crate) plan: Plan,
    pub(crate) view: &'a TallyView<'a>,
    /// Where rows have their own costs: the same two for those.
    pub(crate) costs: Option<(Plan, &'a TallyView<'a>)>,
    pub(crate) total: Total,
    pub(crate) evaluator: &'a Evaluator<'a>,
    pub(crate) target: Option<&'a Target>,
}

/// A question that each stretch answers alone.
pub(crate) trait Pass: Sync {
    type Answer: Serialize + DeserializeOwned + Send;

    const SENDS_BULK: bool = false;

    fn covers(&self, _: Section) -> bool {
        true
    }

    /// `send` takes what may grow with the rows.
    fn answer(
        &self,
        stretch: &Stretch,
        send: &mut dyn FnMut(Message) -> CoreResult<()>,
    ) -> CoreResult<Self::Answer>;
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Answered<T> {
    pub(crate) answer: T,
    /// The key of each bulk message. Keys ascend along the line of sections.
    pub(crate) bulk: Vec<(u64, Receipt)>,
}

pub(super) fn route(
    cuts: &Cuts,
    parcels: impl Iterator<Item = impl AsRef<[u8]>>,
    outbox: &mut Outbox,
) -> Result<(), Error> {
    for parcel in parcels {
        for (reducer, part) in cuts.route(parcel.as_ref())? {
            outbox.append(Kind::Parcel, reducer, |message| {
                message.extend_from_slice(&part);
                Ok(())
            })?;
        }
    }
    Ok(())
}

pub(super) fn total(
    task: &Task,
    parcels: impl Iterator<Item = impl AsRef<[u8]>>,
    outbox: &mut Outbox,
) -> Result<(), Error> {
    let mut totals = Totals::default();
    for_each_piece(parcels, |piece| totals.add(piece).map(drop))?;
    task.reply(&totals, outbox)
}

/// Replies with an [`Answered`] for each section, unless the parcels are not those that were added up.
pub(super) fn answer<P: Pass>(
    task: &Task,
    pass: &P,
    parcels: impl Iterator<Item = impl AsRef<[u8]>>,
    outbox: &mut Outbox,
) -> Result<(), Error> {
    let answer = |stretch: &Stretch| {
        let mut bulk = Vec::new();
        let answer = pass.answer(stretch, &mut |message| {
            bulk.push((Receipt::of(&message), Spillable::new(message, &task.setup.runtime.memory)?));
            Ok(())
        })?;
        Ok((answer, bulk))
    };
    let Some(answers) = map_stretches(task, |section| pass.covers(section), parcels, answer)? else {
        return Ok(());
    };
    let mut key = (task.key as u64) << 32;
    let mut post = |(receipt, message)| {
        key += 1;
        outbox.post(Letter { kind: Kind::Bulk, key, message });
        (key, receipt)
    };
    let answered = |(section, (answer, bulk)): (Section, (P::Answer, Vec<_>))| {
        (section, Answered { answer, bulk: bulk.into_iter().map(&mut post).collect() })
    };
    let reply = BTreeMap::from_iter(answers.into_iter().map(answered));
    task.reply(&reply, outbox)
}

/// What `work` makes of each stretch that `covers` holds for, or `None` if the parcels are not those that were added up.
pub(super) fn map_stretches<T: Send>(
    task: &Task,
    covers: impl Fn(Section) -> bool,
    parcels: impl Iterator<Item = impl AsRef<[u8]>>,
    work: impl Fn(&Stretch) -> CoreResult<T> + Sync,
) -> Result<Option<BTreeMap<Section, T>>, Error> {
    let Task { setup, layout, target, key: reducer } = task;
    let Some(expected) = layout.totals.get(*reducer) else { return Ok(None) };
    let wanted = expected.0.iter().filter(|&(&section, _)| !section.is_of_costs && covers(section));
    let mut store = ReducerRows::new(task, wanted);
    for_each_piece(parcels, |piece| store.add(piece))?;
    if !store.totals.agree_with(expected) {
        return Ok(None);
    }
    let evaluator = &setup.evaluator();
    let work = |section: Section, view: &TallyView, costs: Option<&TallyView>| -> CoreResult<T> {
        let place = layout.sections[&section].place_of(*reducer);
        let plan = narrowed(layout.plan(&setup.job, section)?, place, view)?;
        let costs = match costs {
            Some(tally) => Some((narrowed(layout.plan_of_costs(&setup.job, section)?, place, tally)?, tally)),
            None => None,
        };
        work(&Stretch {
            section,
            plan,
            view,
            costs,
            total: expected.0[&section],
            evaluator,
            target: target.as_ref(),
        })
    };
    let mut results = BTreeMap::new();
    for (section, mut tally) in store.large {
        // Blocks of scores do not tell a tally how many rows it has.
        let view = TallyView { row_counts: layout.sections[&section].row_counts, ..tally.view() };
        results.insert(section, work(section, &view, None)?);
    }
    let small = match &mut store.with_costs {
        Some(rows) => rows
            .map_slices(layout.kind(), |number, view, costs| work(store.small[number], view, Some(costs)))?,
        None => store.small_rows.map(layout.kind(), |number, view| work(store.small[number], view, None))?,
    };
    results.extend(small.into_iter().map(|(number, result)| (store.small[number], result)));
    Ok(Some(results))
}

/// The plan of the stretch at `place`, whose tally is `view`.
fn narrowed(plan: Plan, place: usize, view: &TallyView) -> CoreResult<Plan> {
    let class_weights = view.ranges.iter().map(ScoreRange::class_weights).collect::<CoreResult<Vec<_>>>()?;
    Ok(plan.narrowed(place, &class_weights))
}

fn for_each_piece(
    mut parcels: impl Iterator<Item = impl AsRef<[u8]>>,
    mut visit: impl FnMut(&Piece) -> CoreResult<()>,
) -> CoreResult<()> {
    parcels.try_for_each(|parcel| pieces(parcel.as_ref()).try_for_each(|piece| visit(&piece?)))
}

/// One reducer's rows, by section.
struct ReducerRows {
    totals: Totals,
    large: BTreeMap<Section, Tally>,
    /// Ascending. A section's place here is its number in `small_rows`.
    small: Vec<Section>,
    small_rows: Slices,
    /// Where rows have their own costs, it takes the place of `small_rows`, and every section counts as small.
    with_costs: Option<RowCosts>,
}

impl ReducerRows {
    fn new<'a>(task: &Task, wanted: impl Iterator<Item = (&'a Section, &'a Total)>) -> Self {
        let (wanted, workspace) = (Vec::from_iter(wanted), task.setup.workspace());
        let mut large = Vec::from_iter(wanted.iter().filter(|(_, total)| total.scores >= PAGED_SCORES));
        large.sort_by_key(|(_, total)| Reverse(total.scores));
        let with_costs = task.setup.job.has_row_costs().then(|| RowCosts::new(&workspace));
        large.truncate(if with_costs.is_some() { 0 } else { MOST_TALLIES });
        let tally = || Tally::new(task.setup.job.head.weighted, &workspace.pool);
        let large = BTreeMap::from_iter(large.into_iter().map(|&(&section, _)| (section, tally())));
        let small =
            wanted.iter().map(|&(&section, _)| section).filter(|section| !large.contains_key(section));
        Self {
            totals: Totals::default(),
            small: small.collect(),
            large,
            small_rows: Slices::new(&workspace),
            with_costs,
        }
    }

    /// A piece of a section that is not wanted goes only into the totals.
    fn add(&mut self, piece: &Piece) -> CoreResult<()> {
        let block = self.totals.add(piece)?;
        let number = self
            .small
            .binary_search(&piece.section.of_weights())
            .ok()
            .and_then(|place| u32::try_from(place).ok());
        match (self.large.get(&piece.section), number, &self.with_costs) {
            (Some(tally), ..) => block.append_to(tally),
            (_, Some(number), Some(rows)) => {
                rows.add_counted(&block.records(number)?, piece.section.is_of_costs)
            }
            (_, Some(number), None) => self.small_rows.add_counted(&block.records(number)?),
            _ => Ok(()),
        }
    }
}
