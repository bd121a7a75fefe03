//! The blocks of an exact state, encoded and decoded in parallel and in bounded memory.
//!
//! The stream itself stays on the calling thread, so it need not be `Send`.

use std::io::{Read, Write};

use bineval_core::state::{Reader, ScoreBlock, Writer};
use bineval_core::tally::{ScoreRange, Tally, TallyView};
use bineval_core::{Error, RowCounts};
use bineval_model::Cancellation;
use rayon::ThreadPool;
use rayon::prelude::*;

use crate::Evaluator;

/// The work in hand for each thread.
const TASKS_PER_THREAD: usize = 4;

/// Runs `work` on `pool`, or with none on the current one.
pub fn in_pool<R: Send>(pool: Option<&ThreadPool>, work: impl FnOnce() -> R + Send) -> R {
    match pool {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

impl Evaluator<'_> {
    pub fn save_section(
        &self,
        writer: &mut Writer<impl Write>,
        view: &TallyView,
        pool: Option<&ThreadPool>,
    ) -> Result<(), Error> {
        let encode = |_, range: &ScoreRange| {
            self.scratches.try_with(|scratch| ScoreBlock::encode(range, scratch, view.row_counts.weighted))
        };
        for ranges in view.ranges.chunks(TASKS_PER_THREAD * in_pool(pool, rayon::current_num_threads)) {
            let blocks = in_pool(pool, || self.map_ranges(ranges, encode))?;
            blocks.iter().flatten().try_for_each(|block| writer.write_block(block))?;
        }
        Ok(())
    }
}

/// Adds the section that `row_counts` came from to `tally`.
pub fn load_section(
    reader: &mut Reader<impl Read>,
    row_counts: RowCounts,
    tally: &Tally,
    pool: Option<&ThreadPool>,
    cancellation: &Cancellation,
) -> Result<(), Error> {
    tally.row_counts().check_merge(row_counts)?;
    tally.add_row_counts(row_counts);
    let mut blocks = reader.blocks(row_counts).peekable();
    let threads = in_pool(pool, rayon::current_num_threads);
    while blocks.peek().is_some() {
        cancellation.check()?;
        let blocks = blocks.by_ref().take(TASKS_PER_THREAD * threads).collect::<Result<Vec<_>, _>>()?;
        in_pool(pool, || blocks.par_iter().try_for_each(|block| block.append_to(tally)))?;
    }
    Ok(())
}
