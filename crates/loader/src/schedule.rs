//! Runs the reads of files, and the tasks of each, on the current pool, and passes their rows on.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;

use bineval_core::lock;
use rayon::iter::{ParallelBridge, ParallelIterator};

use crate::assemble::Assembler;
use crate::decode::{Decoded, Decoder, Output, Positioned};
use crate::error::Error;
use crate::names::Binding;
use crate::part::Part;
use crate::run::{Destination, FileRead, SideOutput, WholeRead};

/// Reads the files of the listing, or the members of an archive, until one fails. A failure is recorded in the read.
pub(crate) fn read_each(
    run: &WholeRead,
    parts: &[Part],
    archive: Option<&FileRead>,
    read_part: impl Fn(&FileRead) -> Result<(), Error> + Sync,
) {
    let read = |(index, part)| {
        let file = run.begin_file(index, part, archive);
        file.finish(read_part(&file));
    };
    let mut remaining = parts.iter().enumerate().take_while(|_| !run.has_failed());
    while !run.may_read_files_at_once()
        && let Some(part) = remaining.next()
    {
        read(part);
    }
    if parts.len() == 1 {
        remaining.for_each(read);
    } else {
        remaining.par_bridge().for_each(read);
    }
}

/// Takes what a format's `open` returns.
pub(crate) fn read_tasks<D: Decoder>(
    file: &FileRead,
    (decoder, tasks): (D, impl Iterator<Item = Positioned<D::Task>> + Send),
) -> Result<(), Error> {
    lock(&file.marks).expects_commas = decoder.expects_decimal_commas();
    in_parallel(file, &decoder, tasks);
    // After a failure, not all the tasks were done.
    if file.run.has_failed() { Ok(()) } else { decoder.finish() }
}

/// Works through tasks until one fails.
///
/// A failure is recorded in the read. Earlier tasks of the same file still finish, so that the
/// fault reported is the file's first, whatever the threads do.
fn in_parallel<D: Decoder>(
    file: &FileRead,
    decoder: &D,
    tasks: impl Iterator<Item = Positioned<D::Task>> + Send,
) {
    let mut is_broken = false;
    let tasks = tasks.take_while(move |(position, task)| {
        !std::mem::replace(&mut is_broken, task.is_err()) && !file.is_stopped_at(*position)
    });
    let decode = |task, position| match file.run.destination {
        Destination::Side(output) => decoder.decode(
            task,
            &ToSide { output, file, binding: decoder.binding(), position, batches: Cell::new(0) },
        ),
        _ => decoder.decode(task, &Assembler { file_read: file, binding: decoder.binding() }),
    };
    let perform = |(position, task): Positioned<D::Task>| match task.and_then(|task| decode(task, position)) {
        Ok(smaller) if smaller.is_empty() => {}
        Ok(smaller) => in_parallel(file, decoder, smaller.into_iter()),
        Err(error) => file.fail(position, error),
    };
    // A bridge wakes the whole pool, which costs more than a small file does.
    if tasks.size_hint().1 == Some(1) {
        tasks.for_each(perform)
    } else {
        tasks.par_bridge().for_each(perform)
    }
}

/// Numbers the batches of one task, for a join.
struct ToSide<'a> {
    output: &'a dyn SideOutput,
    file: &'a FileRead<'a>,
    binding: &'a Binding,
    position: u64,
    batches: Cell<u64>,
}

impl Output for ToSide<'_> {
    fn take<'a>(&'a self, decoded: Decoded<'a>) -> Result<(), Error> {
        self.file.advance(decoded.file_bytes);
        self.file.has_rows.fetch_or(decoded.rows > 0, Relaxed);
        self.file.run.options.cancellation.check()?;
        let mut order = self.file.order();
        order.extend([self.position, self.batches.replace(self.batches.get() + 1)]);
        self.output.take(self.file, self.binding, order, decoded)
    }
}
