//! The way of one counter's rows to the device. The host only copies them.
//!
//! All threads write to one open slot, each to lines of its own. Whichever is the last to leave a full slot sends it.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use bineval_core::memory::{Consumer, MemoryPool, Reservation};
use bineval_core::{Batch, lock};
use wgpu::{Buffer, CommandEncoder, MapMode};

use crate::error::failed;
use crate::layout::{LINE_ROWS, Layout, RowKind, RowsOnDevice};
use crate::ring::Vacancy;
use crate::{Device, Error};

pub(crate) struct Feed {
    pub(crate) device: Arc<Device>,
    open: Mutex<Option<Arc<Upload>>>,
    /// For the open slot, and for the counter's buffers where they take the host's memory.
    memory: Reservation,
}

/// A slot with rows in it.
pub(crate) struct Upload {
    device: Arc<Device>,
    /// `None` once it is sent.
    slot: Option<Buffer>,
    layout: Layout,
    lines: AtomicU64,
    rows: AtomicU64,
}

impl Feed {
    pub(crate) fn new(device: Arc<Device>, pool: &MemoryPool) -> Self {
        device.ring.add_feed();
        let feed = Self { device, open: Mutex::default(), memory: pool.reserve(Consumer::Unspillable, 0) };
        feed.note_device_bytes(0);
        feed
    }

    /// Says how much the counter's own buffers take now.
    pub(crate) fn note_device_bytes(&self, bytes: u64) {
        let shared = if self.device.adapter.shares_host_memory { bytes } else { 0 };
        self.memory.grow_to(usize::try_from(self.device.tuning.slot_bytes + shared).unwrap_or(usize::MAX));
    }

    /// Stages a valid batch from the calling thread, and gives `send` each upload that is complete.
    pub(crate) fn push(
        &self,
        batch: Batch,
        slices: Option<&[u32]>,
        send: impl Fn(Upload) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.device.checked(|| {
            let all = batch.labels.len();
            let mut start = 0;
            while start < all {
                let (upload, lines, rows) = self.claim(RowKind::of(batch, slices), all - start)?;
                let piece = start..start + rows;
                start = piece.end;
                if let Some(slot) = &upload.slot {
                    let slices = slices.map(|slices| &slices[piece.clone()]);
                    self.device
                        .meter
                        .time_host(|| upload.layout.write(slot, lines, batch.slice(piece), slices))?;
                }
                Arc::into_inner(upload).map_or(Ok(()), &send)?;
            }
            Ok(())
        })
    }

    /// The upload that is still open. No thread may be pushing.
    pub(crate) fn close(&self) -> Option<Upload> {
        lock(&self.open).take().and_then(Arc::into_inner)
    }

    /// Lines of the open slot, and how many of the rows fit there. A slot with another kind of row takes none.
    fn claim(&self, kind: RowKind, wanted_rows: usize) -> Result<(Arc<Upload>, Range<u64>, usize), Error> {
        let mut open = lock(&self.open);
        let upload = match open.take() {
            Some(upload) if upload.layout.kind != kind => return Ok((upload, 0..0, 0)),
            Some(upload) => upload,
            None => Arc::new(Upload::new(&self.device, kind)?),
        };
        let first_line = upload.lines();
        let room = usize::try_from(upload.layout.lines - first_line).map_err(failed)? * LINE_ROWS;
        let rows = wanted_rows.min(room);
        upload.lines.fetch_add(rows.div_ceil(LINE_ROWS) as u64, Relaxed);
        upload.rows.fetch_add(rows as u64, Relaxed);
        let lines = first_line..upload.lines();
        if lines.end < upload.layout.lines {
            *open = Some(upload.clone());
        }
        Ok((upload, lines, rows))
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.device.ring.remove_feed();
    }
}

impl Upload {
    fn new(device: &Arc<Device>, kind: RowKind) -> Result<Self, Error> {
        let slot = loop {
            match device.ring.take() {
                Some(Vacancy::New) => break device.staging(),
                Some(Vacancy::Returned(slot, mapping)) => {
                    break mapping.map_or(Ok(()), |mapping| device.wait(mapping)).map(|()| slot)?;
                }
                // A thread that fails does not return its slot.
                None => device.health()?,
            }
        };
        Ok(Self {
            device: device.clone(),
            layout: Layout::new(kind, &slot),
            slot: Some(slot),
            lines: AtomicU64::new(0),
            rows: AtomicU64::new(0),
        })
    }

    pub(crate) fn kind(&self) -> RowKind {
        self.layout.kind
    }

    pub(crate) fn lines(&self) -> u64 {
        self.lines.load(Relaxed)
    }

    pub(crate) fn rows(&self) -> u64 {
        self.rows.load(Relaxed)
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.lines() * self.kind().line_bytes()
    }

    /// Copies the rows to `target`, after the `first_line` that it has. `then` may add work on all of those.
    pub(crate) fn send(
        mut self,
        target: &Buffer,
        first_line: u64,
        then: impl FnOnce(&mut CommandEncoder, RowsOnDevice),
    ) -> Result<(), Error> {
        let Some(slot) = self.slot.take() else { return Ok(()) };
        let header = Layout::new(self.kind(), target).header(first_line + self.lines());
        let bytes = bytemuck::bytes_of(&header);
        slot.get_mapped_range_mut(..bytes.len() as u64).map_err(failed)?.copy_from_slice(bytes);
        slot.unmap();
        let submission = self.device.submit(|encoder| {
            self.layout.copy(encoder, &slot, self.lines(), target, first_line);
            then(encoder, RowsOnDevice { buffer: target, kind: self.kind(), quads: header.quads });
        });
        self.device.meter.note_upload(self.bytes());
        let mapping = self.device.map_after(submission, &slot, MapMode::Write, slot.size());
        self.device.ring.give_back(slot, Some(mapping));
        Ok(())
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        if let Some(slot) = self.slot.take() {
            self.device.ring.give_back(slot, None);
        }
    }
}
