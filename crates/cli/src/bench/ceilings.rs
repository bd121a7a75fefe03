//! The speeds that no backend can pass on this machine, in rows a second.

use std::hint::black_box;
use std::sync::Arc;

use anyhow::Result;
use bineval_cpu::Isa;
use bineval_gpu::{Device, Probe, Reach, STRIPE_ROWS};
use bineval_synthetic::{Sample, plain_copy, plain_read};
use serde::Serialize;

use super::stopwatch::Stopwatch;

/// A float32 score and one bit of label.
const UPLOADED_BYTES_PER_ROW: f64 = 4.125;

#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct Ceilings {
    host_read: f64,
    host_copy: f64,
    staging: Option<f64>,
    plain_upload: Option<f64>,
    upload: Option<f64>,
    device_read: Option<f64>,
    /// Up, then down.
    #[serde(skip)]
    pub(super) bus_bytes_per_second: Option<[f64; 2]>,
}

impl Ceilings {
    pub(super) fn measure(
        sample: &Sample,
        device: Option<&Arc<Device>>,
        stopwatch: Stopwatch,
    ) -> Result<Self> {
        let batch = sample.batch();
        let rows = sample.labels.len() as f64;
        let read = stopwatch.fastest(None, || Ok(black_box(plain_read(batch))), |_| Ok(()))?;
        let copy = stopwatch.fastest(
            None,
            || {
                plain_copy(sample);
                Ok(())
            },
            |()| Ok(()),
        )?;
        let on_host =
            Self { host_read: rows / read.seconds, host_copy: rows / copy.seconds, ..Self::default() };
        let Some(device) = device else { return Ok(on_host) };

        let probe = |reach| {
            let send_all = || {
                let probe = Probe::new(device.clone(), reach)?;
                bineval_cpu::for_each_stripe(batch, STRIPE_ROWS, |stripe| {
                    bineval_cpu::check_stripe(stripe, 0, Isa::best())?;
                    probe.push(stripe)
                })?;
                Ok(probe.finish()?)
            };
            stopwatch.fastest(Some(device), send_all, |()| Ok(()))
        };
        let mut bus = [0.0_f64; 2];
        for _ in 0..stopwatch.repeats {
            bus[0] =
                bus[0].max(device.plain_upload_rate(&sample.narrow_scores, rayon::current_num_threads())?);
            bus[1] = bus[1].max(device.plain_download_rate()?);
        }
        let kernel_seconds = probe(Reach::Kernel)?.activity.and_then(|activity| activity.kernel_seconds);
        Ok(Self {
            staging: Some(rows / probe(Reach::Staging)?.seconds),
            plain_upload: Some(bus[0] / UPLOADED_BYTES_PER_ROW),
            upload: Some(rows / probe(Reach::Device)?.seconds),
            device_read: kernel_seconds.filter(|&seconds| seconds > 0.0).map(|seconds| rows / seconds),
            bus_bytes_per_second: Some(bus),
            ..on_host
        })
    }

    /// Each with its key and its title.
    pub(super) fn rates(&self) -> [(&'static str, &'static str, Option<f64>); 6] {
        [
            ("ceilings.host_read", "Plain read in host memory", Some(self.host_read)),
            ("ceilings.host_copy", "Plain copy in host memory", Some(self.host_copy)),
            ("ceilings.staging", "Check and copy to staging, with no upload", self.staging),
            ("ceilings.plain_upload", "Plain upload", self.plain_upload),
            ("ceilings.upload", "Upload by the backend, with no kernel", self.upload),
            ("ceilings.device_read", "Plain read on the device", self.device_read),
        ]
    }
}
