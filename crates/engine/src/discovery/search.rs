//! Tests every segment, and then picks findings one by one, each without the rows of those before it.

use bineval_core::memory::Consumer;
use bineval_core::segments::{Figures, Segment, SegmentScale, SegmentSums};
use bineval_model::Error;

use super::population::{Population, Selection};
use super::sums;

/// Two segments with the same rows differ only by rounding, and then the one of fewer columns must win.
const TIE: f64 = 1e-9;

pub(super) struct Outcome {
    pub(super) tested: u64,
    /// In order, each with the figures of all its rows.
    pub(super) found: Vec<(Segment, Figures)>,
}

/// A segment that is a finding on all its rows.
struct Suspect {
    segment: Segment,
    all: SegmentScale,
    /// Without the rows of the findings so far.
    left: SegmentSums,
}

pub(super) fn search(population: &Population, top: usize) -> Result<Outcome, Error> {
    let rule = population.rule;
    let memory = population.setup.runtime.memory.reserve(Consumer::Unspillable, 0);
    let mut tested = 0u64;
    let mut suspects: Vec<Suspect> = Vec::new();
    sums::of_all(population, |segment, all| {
        if !rule.is_tested(&all) {
            return;
        }
        tested += 1;
        // The correction only grows, so a segment that fails it now need not be kept.
        if rule.priority(&all, all.scale(), 0.0, tested).is_some() {
            suspects.push(Suspect { segment, all: all.scale(), left: all });
            memory.grow_to(2 * suspects.len() * size_of::<Suspect>());
        }
    })?;
    suspects.retain(|suspect| rule.priority(&suspect.left, suspect.all, 0.0, tested).is_some());
    suspects.sort_unstable_by_key(|suspect| suspect.segment);

    let mut found = Vec::new();
    let mut taken: Vec<Segment> = Vec::new();
    let mut shift = 0.0;
    while found.len() < top {
        let priorities: Vec<Option<f64>> =
            suspects.iter().map(|suspect| rule.priority(&suspect.left, suspect.all, shift, tested)).collect();
        let highest = priorities.iter().flatten().copied().fold(0.0, f64::max);
        let is_best = |priority: &Option<f64>| priority.is_some_and(|own| own >= highest * (1.0 - TIE));
        let Some(place) = priorities.iter().position(is_best) else { break };
        let Suspect { segment, all, left } = suspects.remove(place);
        found.push((segment, all.effect));
        if segment == Segment::WHOLE {
            shift = left.effect();
        } else if found.len() < top {
            take_rows(segment, &mut taken, &mut suspects, population)?;
        }
    }
    Ok(Outcome { tested, found: sums::of_findings(population, &found)? })
}

/// Takes the rows of a new finding out of what is left of each suspect.
fn take_rows(
    finding: Segment,
    taken: &mut Vec<Segment>,
    suspects: &mut [Suspect],
    population: &Population,
) -> Result<(), Error> {
    let segments: Vec<Segment> = suspects.iter().map(|suspect| suspect.segment).collect();
    if population.rule.form.has_clusters {
        // A cluster may lie on both sides of the finding, and the square of its total cannot be taken apart.
        taken.push(finding);
        let selection = Selection { inside: Segment::WHOLE, outside: &taken[..] };
        for (suspect, left) in suspects.iter_mut().zip(sums::of_some(population, &segments, selection)?) {
            suspect.left = left;
        }
        return Ok(());
    }
    let selection = Selection { inside: finding, outside: &taken[..] };
    for (suspect, gone) in suspects.iter_mut().zip(sums::of_some(population, &segments, selection)?) {
        suspect.left -= gone;
    }
    taken.push(finding);
    Ok(())
}
