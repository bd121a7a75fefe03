//! The keys of rows whose side has no table, as `shaders/list_leftovers.wgsl` lists them for the host to count.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use bineval_core::{Batch, Scores, key};
use bineval_shaders::Stage;
use wgpu::{Buffer, CommandEncoder};

use super::Host;
use crate::error::expect_rows;
use crate::layout::RowsOnDevice;
use crate::readback::WordRange;
use crate::{Device, Error};

const BATCH_ROWS: usize = 1 << 14;

pub(super) struct Leftovers {
    most_rows: u64,
    /// It is made for the first leftovers after a drain.
    list: Option<LeftoverList>,
}

struct LeftoverList {
    keys: Buffer,
    cursors: Buffer,
    /// The negatives and the positives that it should have.
    rows: [u64; 2],
}

impl Leftovers {
    /// `most_rows` is at least those of a round.
    pub(super) fn new(most_rows: u64) -> Self {
        Self { most_rows, list: None }
    }

    pub(super) fn bytes(&self) -> u64 {
        self.list.as_ref().map_or(0, |list| list.keys.size())
    }

    /// Makes room for so many more negatives and positives.
    pub(super) fn expect(&mut self, device: &Device, rows: [u64; 2], host: Host) -> Result<(), Error> {
        let more = rows[0] + rows[1];
        if self.list.as_ref().is_some_and(|list| list.rows[0] + list.rows[1] + more > list.keys.size() / 4) {
            self.drain(device, host)?;
        }
        if more > 0 {
            // Room for many rounds like this one, since a drain waits for the device.
            let room = self.most_rows.min(16 * more);
            let list = self.list.get_or_insert_with(|| LeftoverList {
                keys: device.storage(room),
                cursors: device.storage(2),
                rows: [0; 2],
            });
            list.rows = [0, 1].map(|class| list.rows[class] + rows[class]);
        }
        Ok(())
    }

    pub(super) fn list(
        &self,
        device: &Device,
        encoder: &mut CommandEncoder,
        rows: RowsOnDevice,
        table_of_side: &Buffer,
    ) {
        if let Some(list) = &self.list {
            device.run_on_rows(
                encoder,
                Stage::ListLeftovers,
                rows,
                &[&list.keys, table_of_side, &list.cursors],
            );
        }
    }

    pub(super) fn drain(&mut self, device: &Device, host: Host) -> Result<(), Error> {
        let Some(LeftoverList { keys, rows: [negatives, positives], .. }) = self.list.take() else {
            return Ok(());
        };
        let end = keys.size() / 4;
        for (label, words) in [(false, 0..negatives), (true, end - positives..end)] {
            let expected = words.end - words.start;
            let counted = AtomicU64::new(0);
            device.read_items(WordRange { buffer: &keys, words }, 1, |_, keys| {
                let labels = vec![label; BATCH_ROWS];
                for keys in keys.chunks(BATCH_ROWS) {
                    // No score has the key 0, so that is a row that the device failed to list.
                    let scores = Vec::from_iter(
                        keys.iter().filter(|&&key| key != 0).map(|&key| key::narrow_score(key)),
                    );
                    counted.fetch_add(scores.len() as u64, Relaxed);
                    (host.count)(Batch {
                        labels: &labels[..scores.len()],
                        scores: Scores::F32(&scores),
                        weights: None,
                    })?;
                }
                Ok(())
            })?;
            expect_rows(expected, counted.into_inner())?;
        }
        Ok(())
    }
}
