//! A saved state, whose blocks the reducers make and the driver writes as they come.

use std::collections::HashMap;
use std::io::Write;

use bineval_core::provenance::Provenance;
use bineval_core::state::{ScoreBlock, Writer};

use super::bulk::Bulk;
use super::run::{DistributedRun, Stop};
use crate::distributed::tasks::{SavePass, Step};
use crate::state_file::StateFile;
use crate::usage_error;

pub(super) fn save(
    run: &mut DistributedRun,
    file: StateFile,
    provenance: &Provenance,
    rows_dropped: u64,
) -> Result<(), Stop> {
    let (answers, records) = run.pass(SavePass, Step::Save)?;
    let mut bulk = Bulk::new(run.cluster, &answers, records)?;
    let slices = HashMap::<_, _>::from_iter(run.sections());
    let mut head = run.setup.job.head.clone();
    head.rows_dropped = rows_dropped;
    let mut write = |output: &mut (dyn Write + Send)| {
        let mut writer = Writer::new(output, &head, &provenance.classes, &provenance.readings)?;
        for (&section, stretches) in &answers {
            writer.start_section(
                run.name_of(section),
                &slices[&section],
                run.layout.sections[&section].row_counts,
            )?;
            for _ in stretches.iter().flat_map(|stretch| &stretch.bulk) {
                writer.write_block(&ScoreBlock::from_bytes(bulk.next(run.cluster)?, head.weighted)?)?;
            }
        }
        Ok(writer.finish()?)
    };
    let mut have_rows_changed = false;
    let written = file.write(|output| match write(output) {
        Ok(()) => Ok(()),
        Err(Stop::Failed(error)) => Err(error),
        Err(Stop::RowsChanged) => {
            have_rows_changed = true;
            // Any error leaves the file as it was.
            Err(usage_error("the rows have changed"))
        }
    });
    if have_rows_changed { Err(Stop::RowsChanged) } else { Ok(written.map(drop)?) }
}
