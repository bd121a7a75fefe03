//! Passes that fill the tables of segments. Threads share out the tables, so none needs a copy of its own.

use bineval_core::memory::Consumer;
use bineval_core::segments::{
    Figures, FindingSums, JointCell, JointTable, Segment, SegmentRows, SegmentSums, SegmentTable,
};
use bineval_cpu::Isa;
use bineval_model::Error;
use rayon::prelude::*;

use super::population::{Population, Selection};

/// The tables of one pass take at most this part of the memory, unless there is only one. Joint tables take as much again.
const PART_OF_MEMORY: usize = 8;

/// Visits every segment that has enough rows, and some that have not.
pub(super) fn of_all(
    population: &Population,
    mut visit: impl FnMut(Segment, SegmentSums),
) -> Result<(), Error> {
    let count = population.factors.count();
    let pairs = (0..count).flat_map(|first| (first + 1..count).map(move |second| [first, second]));
    let pairs: Vec<[usize; 2]> = [Segment::WHOLE.factors].into_iter().chain(pairs).collect();
    in_passes(population, &pairs, |tables| {
        if tables.iter().any(SegmentTable::is_sparse) {
            population.for_each_block(Selection::ALL, &pairs_of(tables), |block| {
                tables.par_iter_mut().for_each(|table| block.iter().for_each(|rows| table.count(rows)));
            })?;
        }
        fill(tables, population, Selection::ALL)?;
        for table in tables.iter() {
            table.for_each_segment(&mut visit);
        }
        Ok(())
    })
}

/// Those of each of `segments`, which are in order, over some of the rows.
pub(super) fn of_some(
    population: &Population,
    segments: &[Segment],
    selection: Selection,
) -> Result<Vec<SegmentSums>, Error> {
    let mut pairs: Vec<[usize; 2]> = segments.iter().map(|segment| segment.factors).collect();
    pairs.dedup();
    let mut sums = Vec::with_capacity(segments.len());
    in_passes(population, &pairs, |tables| {
        for table in tables.iter_mut() {
            for segment in of_pair(segments, table.factors()) {
                table.admit(segment.levels);
            }
        }
        fill(tables, population, selection)?;
        for table in tables.iter() {
            sums.extend(of_pair(segments, table.factors()).iter().map(|segment| table.sums(segment.levels)));
        }
        Ok(())
    })?;
    Ok(sums)
}

/// Each of `found` comes with its effect as a table has it.
pub(super) fn of_findings(
    population: &Population,
    found: &[(Segment, f64)],
) -> Result<Vec<(Segment, Figures)>, Error> {
    if found.is_empty() {
        return Ok(Vec::new());
    }
    let form = population.rule.form;
    let pairs: Vec<[usize; 2]> = found.iter().map(|(segment, _)| segment.factors).collect();
    let mut sums: Vec<FindingSums> =
        found.iter().map(|&(segment, effect)| FindingSums::new(segment, effect, form)).collect();
    population.for_each_block(Selection::ALL, &pairs, |block| {
        sums.par_iter_mut().for_each(|own| block.iter().for_each(|rows| own.add(rows)));
    })?;
    Ok(found.iter().zip(sums).map(|(&(segment, _), own)| (segment, own.finish())).collect())
}

fn pairs_of(tables: &[SegmentTable]) -> Vec<[usize; 2]> {
    tables.iter().map(SegmentTable::factors).collect()
}

fn of_pair(segments: &[Segment], pair: [usize; 2]) -> &[Segment] {
    let start = segments.partition_point(|segment| segment.factors < pair);
    &segments[start..segments.partition_point(|segment| segment.factors <= pair)]
}

/// Gives `work` an empty table for each pair of factors, in order, and as many at a time as fit.
fn in_passes(
    population: &Population,
    pairs: &[[usize; 2]],
    mut work: impl FnMut(&mut [SegmentTable]) -> Result<(), Error>,
) -> Result<(), Error> {
    let pool = &population.setup.runtime.memory;
    let mut shapes = pairs.iter().map(|&pair| population.table_shape(pair)).peekable();
    while let Some(first) = shapes.next() {
        let (mut bytes, mut tables) = (first.bytes(), vec![SegmentTable::new(first)]);
        while let Some(shape) = shapes.next_if(|shape| bytes + shape.bytes() <= pool.limit() / PART_OF_MEMORY)
        {
            bytes += shape.bytes();
            tables.push(SegmentTable::new(shape));
        }
        let _tables = pool.reserve(Consumer::Unspillable, bytes);
        work(&mut tables)?;
    }
    Ok(())
}

fn fill(tables: &mut [SegmentTable], population: &Population, selection: Selection) -> Result<(), Error> {
    let (pool, isa, pairs) = (&population.setup.runtime.memory, Isa::best(), pairs_of(tables));
    let (joinable, mut others): (Vec<_>, Vec<_>) = tables.iter_mut().partition(|table| table.is_joinable());
    let mut joints = JointTable::covering(joinable, population.kept_rows, pool.limit() / PART_OF_MEMORY);
    let _joints = pool.reserve(Consumer::Unspillable, joints.iter().map(JointTable::bytes).sum());
    population.for_each_block(selection, &pairs, |block| {
        others.par_iter_mut().with_max_len(1).for_each(|table| block.iter().for_each(|rows| table.add(rows)));
        if !joints.is_empty() {
            add_to_joints(&mut joints, block, population.rule.form.has_one_model, isa);
        }
    })?;
    joints.par_iter_mut().for_each(JointTable::flush);
    Ok(())
}

fn add_to_joints(joints: &mut [JointTable], block: &[SegmentRows], has_one_model: bool, isa: Isa) {
    let addends: Vec<Vec<JointCell>> =
        block.par_iter().map(|rows| JointCell::of_rows(rows, has_one_model)).collect();
    joints.par_iter_mut().with_max_len(1).for_each(|joint| {
        for (rows, addends) in block.iter().zip(&addends) {
            isa.run(
                #[inline(always)]
                || joint.add(rows, addends),
            );
        }
    });
}
