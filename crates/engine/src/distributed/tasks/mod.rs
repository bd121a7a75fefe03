//! What runs on the executors: one step, on the messages of one key.

mod count;
mod gauc;
mod passes;
mod rows;
mod sink;
mod stretches;
mod task;

use bineval_core::GaucSums;
use bineval_core::distributed::{Cuts, GroupCuts, Outbox};
use bineval_model::{Error, Request};
use serde::{Deserialize, Serialize};

pub(super) use self::gauc::{GroupSpreads, GroupSums};
pub(super) use self::passes::{FoldPass, Folded, SavePass, SearchPass, StretchLeaders, TracePass, Traced};
pub(super) use self::rows::{Destination, Influences};
pub(super) use self::stretches::{Answered, Pass, Stretch};
use self::task::Task;
use super::job::Ask;
use super::layout::Layout;
use super::summary::MapperSummary;
use super::{Kind, Letter, read};
use crate::RunContext;
use crate::aggregator::Setup;

/// Its message has the [`Ask`] before it, and the [`Layout`] after it.
#[derive(Serialize, Deserialize)]
pub(super) enum Step {
    CountTable,
    CountFiles,
    MergeSummaries,
    RouteParcels(Cuts),
    Total,
    Fold(FoldPass),
    Search(SearchPass),
    Trace(TracePass),
    Save(SavePass),
    /// Sends a mapper's rows on their way.
    RouteRows(Destination),
    /// Gives rows their ranks under one model. If they go no further, it sums their influences.
    Rank {
        model: usize,
        next: Option<Destination>,
    },
    SumClusters,
    /// With clusters, the groups of GAUC go on to those.
    SumGroups(Option<GroupCuts>),
    /// With the sums of each cohort's models.
    SpreadGroups(Vec<Vec<GaucSums>>),
}

/// Runs a step that the driver of the same request sent. `messages` are those of one key, in the order of their kinds.
pub fn perform<M: AsRef<[u8]> + Send>(
    mut request: Request,
    step: &[u8],
    key: usize,
    messages: impl Iterator<Item = (Kind, M)> + Send,
) -> Result<Vec<Letter>, Error> {
    let (ask, step, layout): (Ask, Step, Layout) = read(step)?;
    // The driver may have turned them on for a picture, which allows more. Steps say for themselves if they want them.
    request.question.plots = true;
    let (job, target) = ask.check(request)?;
    let setup = Setup::new(job, &RunContext::default())?;
    let task = Task { setup, target, layout, key };
    let mut outbox = Outbox::new(task.setup.runtime.memory.clone());
    task.setup.runtime.run(|| step.run(&task, messages, &mut outbox))?;
    Ok(outbox.finish()?)
}

impl Step {
    fn run<M: AsRef<[u8]> + Send>(
        self,
        task: &Task,
        mut with_kinds: impl Iterator<Item = (Kind, M)> + Send,
        outbox: &mut Outbox,
    ) -> Result<(), Error> {
        let messages = with_kinds.by_ref().map(|(_, message)| message);
        match self {
            Self::CountTable => count::table(task, messages, outbox),
            Self::CountFiles => count::files(task, messages, outbox),
            Self::MergeSummaries => task.reply(&MapperSummary::of_all(messages, &task.setup.job)?, outbox),
            Self::RouteParcels(cuts) => stretches::route(&cuts, messages, outbox),
            Self::Total => stretches::total(task, messages, outbox),
            Self::Fold(pass) => stretches::answer(task, &pass, messages, outbox),
            Self::Search(pass) => stretches::answer(task, &pass, messages, outbox),
            Self::Trace(pass) => stretches::answer(task, &pass, messages, outbox),
            Self::Save(pass) => stretches::answer(task, &pass, messages, outbox),
            Self::RouteRows(destination) => rows::route(task, &destination, messages, outbox),
            Self::Rank { model, next } => rows::rank(task, model, next.as_ref(), with_kinds, outbox),
            Self::SumClusters => rows::sum_clusters(task, messages, outbox),
            Self::SumGroups(cuts) => gauc::sum_groups(task, cuts.as_ref(), messages, outbox),
            Self::SpreadGroups(sums) => gauc::spread_groups(task, &sums, messages, outbox),
        }
    }
}
