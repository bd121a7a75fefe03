//! Brings the rows of each cluster together, so that a segment need remember only the cluster that it is in.

use bineval_core::segments::{KeptSegmentRows, SegmentRows};
use bineval_model::Error;
use rayon::prelude::*;

use crate::aggregator::Setup;

const PARTS: usize = 64;
/// A thread holds about this many bytes of rows, and as many again while it reorders them.
const HELD_BYTES: usize = 12 << 20;
/// As a batch of the loader.
pub(super) const PIECE_ROWS: usize = 1 << 14;

/// Rows are split by a hash until they can be sorted in memory, or are all of one cluster.
pub(super) fn grouped(
    pieces: Vec<KeptSegmentRows>,
    row_bytes: usize,
    depth: u64,
    setup: &Setup,
) -> Result<Vec<KeptSegmentRows>, Error> {
    if pieces.iter().all(|piece| piece.only_cluster.is_some() && piece.only_cluster == pieces[0].only_cluster)
    {
        return Ok(pieces);
    }
    let keep = |rows: &SegmentRows, chosen: &[usize]| -> Result<KeptSegmentRows, Error> {
        Ok(KeptSegmentRows::new(rows.gathered(chosen), &setup.runtime.memory)?)
    };
    let mut runs = runs_of(pieces, HELD_BYTES / row_bytes);
    if runs.len() == 1 {
        let rows = joined(runs.remove(0), setup)?;
        let order = rows.order_by_cluster();
        return order.chunks(PIECE_ROWS).map(|chosen| keep(&rows, chosen)).collect();
    }
    let split = |run: Vec<KeptSegmentRows>| -> Result<Vec<(usize, KeptSegmentRows)>, Error> {
        let rows = joined(run, setup)?;
        let mut kept = Vec::new();
        for (part, of_part) in rows.parts_by_cluster(PARTS, depth).into_iter().enumerate() {
            for chosen in of_part.chunks(PIECE_ROWS) {
                kept.push((part, keep(&rows, chosen)?));
            }
        }
        Ok(kept)
    };
    let mut parts: Vec<Vec<KeptSegmentRows>> = (0..PARTS).map(|_| Vec::new()).collect();
    for (part, piece) in
        runs.into_par_iter().map(split).collect::<Result<Vec<_>, Error>>()?.into_iter().flatten()
    {
        parts[part].push(piece);
    }
    let parts = parts.into_par_iter().map(|part| grouped(part, row_bytes, depth + 1, setup));
    Ok(parts.collect::<Result<Vec<_>, Error>>()?.into_iter().flatten().collect())
}

/// Each has one piece, or at most so many rows.
fn runs_of(pieces: Vec<KeptSegmentRows>, most_rows: usize) -> Vec<Vec<KeptSegmentRows>> {
    let mut runs: Vec<Vec<KeptSegmentRows>> = Vec::new();
    let mut rows = 0;
    for piece in pieces {
        if runs.is_empty() || rows + piece.count > most_rows {
            runs.push(Vec::new());
            rows = 0;
        }
        rows += piece.count;
        let last = runs.len() - 1;
        runs[last].push(piece);
    }
    runs
}

fn joined(pieces: Vec<KeptSegmentRows>, setup: &Setup) -> Result<SegmentRows, Error> {
    setup.cancellation.check()?;
    let mut rows = SegmentRows::default();
    for piece in pieces {
        rows.append(piece.read()?);
    }
    Ok(rows)
}
