//! How rows of each form join a side of the tally. What takes long is done outside the side's lock.

use super::Tally;
use super::common_weights::Coded;
use super::group::{Keyed, Weighted};
use super::narrow::Narrow;
use super::side::{RunsOf, Side};
use crate::NarrowWeighted;

/// A row as it joins a page: `u16` for float32, `u64` for float64, and the others for rows with a weight.
pub trait Entry: Copy + Default + Send {
    fn append(entries: &[Self], tally: &Tally, slot: usize);
}

impl Entry for u16 {
    fn append(entries: &[Self], tally: &Tally, slot: usize) {
        append_narrow(entries, None, tally, slot);
    }
}

impl Entry for Coded {
    fn append(entries: &[Self], tally: &Tally, slot: usize) {
        const STRETCH: usize = 512;
        let mut offsets = [0; STRETCH];
        for entries in entries.chunks(STRETCH) {
            // The bits that all codes have and those that any has bound the codes, and vectorize.
            let (lowest, highest) = entries
                .iter()
                .fold((u32::MAX, 0), |(all, any), entry| (all & entry.code(), any | entry.code()));
            // A row of weight zero must not make its score a candidate threshold.
            let weights = (0..).zip(tally.weight_codes().weights()).filter(|&(_, weight)| weight > 0.0);
            for (code, weight) in weights.filter(|(code, _)| (lowest..=highest).contains(code)) {
                let mut len = 0;
                if lowest == highest {
                    offsets.iter_mut().zip(entries).for_each(|(offset, entry)| *offset = entry.offset());
                    len = entries.len();
                } else {
                    for entry in entries {
                        offsets[len % STRETCH] = entry.offset();
                        len += usize::from(entry.code() == code);
                    }
                }
                if len > 0 {
                    append_narrow(&offsets[..len], Some(weight), tally, slot);
                }
            }
        }
    }
}

impl Entry for u64 {
    fn append(entries: &[Self], tally: &Tally, slot: usize) {
        append_to_runs(entries, tally, slot, Side::plain);
    }
}

impl Entry for Weighted {
    fn append(entries: &[Self], tally: &Tally, slot: usize) {
        append_to_runs(entries, tally, slot, Side::weighted);
    }
}

impl Entry for NarrowWeighted {
    fn append(entries: &[Self], tally: &Tally, slot: usize) {
        append_to_runs(entries, tally, slot, Side::narrow_weighted);
    }
}

fn append_narrow(offsets: &[u16], weight: Option<f64>, tally: &Tally, slot: usize) {
    let rows = u32::try_from(offsets.len()).expect("entries come a bucket at a time");
    let extend = |narrow: &mut Narrow| narrow.extend(offsets, rows);
    if let Some(mut due) = tally.with_side(slot, |side| side.change_narrow(weight, rows, extend)) {
        // A page that holds most of the rows would otherwise stop the other threads.
        due.count_list();
        tally.with_side(slot, |side| side.merge_narrow(weight, due));
    }
}

fn append_to_runs<E: Keyed>(entries: &[E], tally: &Tally, slot: usize, form: RunsOf<E>) {
    let total = E::total(entries);
    if let Some(pending) = tally.with_side(slot, |side| form(side).extend(entries, total)) {
        // Threads sort in parallel even when every row is in one page.
        let run = pending.into_run();
        tally.with_side(slot, |side| side.store(run, form));
    }
}
