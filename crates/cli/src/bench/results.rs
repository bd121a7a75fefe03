//! What `bineval bench` found, as JSON or as a table. Every speed is in rows a second.

use bineval::{Backend, Method};
use bineval_cpu::Isa;
use bineval_gpu::Adapter;
use serde::Serialize;

use crate::output::grid::{self, row};
use crate::output::{Printable, numbers, printable};

#[derive(Serialize)]
pub(super) struct Results {
    schema: u32,
    rows: usize,
    threads: usize,
    instruction_set: &'static str,
    adapters: Vec<AdapterEntry>,
    /// The one that was used.
    adapter: Option<AdapterEntry>,
    ceilings: Ceilings,
    results: Vec<Run>,
}

#[derive(Serialize)]
pub(super) struct AdapterEntry {
    name: String,
    kind: &'static str,
    api: &'static str,
    software: bool,
}

#[derive(Default, Serialize)]
pub(super) struct Ceilings {
    pub(super) host_read: f64,
    pub(super) plain_upload: Option<f64>,
    /// The backend's own upload, with no kernel after it.
    pub(super) upload: Option<f64>,
    pub(super) device_read: Option<f64>,
}

#[derive(Serialize)]
pub(super) struct Run {
    pub(super) shape: String,
    pub(super) backend: Backend,
    pub(super) method: Method,
    pub(super) rows_per_second: f64,
    pub(super) kernel_rows_per_second: Option<f64>,
    pub(super) device_share: Option<f64>,
    pub(super) roc_auc: Option<f64>,
    pub(super) roc_auc_half_width: Option<f64>,
}

impl AdapterEntry {
    pub(super) fn new(adapter: &Adapter) -> Self {
        Self {
            name: adapter.name.clone(),
            kind: adapter.kind,
            api: adapter.api,
            software: adapter.is_software,
        }
    }

    fn describe(&self) -> String {
        format!("{} ({}, {})", printable(&self.name), self.kind, self.api)
    }
}

impl Results {
    pub(super) fn new(
        rows: usize,
        adapters: Vec<AdapterEntry>,
        adapter: Option<AdapterEntry>,
        ceilings: Ceilings,
        results: Vec<Run>,
    ) -> Self {
        let (threads, instruction_set) = (rayon::current_num_threads(), Isa::best().name());
        Self { schema: 1, rows, threads, instruction_set, adapters, adapter, ceilings, results }
    }

    fn machine(&self) -> Vec<String> {
        let mut lines = vec![format!(
            "CPU: {}, {}",
            numbers::counted(self.threads as u64, "thread"),
            self.instruction_set
        )];
        lines.extend(
            self.adapters
                .iter()
                .enumerate()
                .map(|(number, adapter)| format!("Adapter {number}: {}", adapter.describe())),
        );
        lines.push(match &self.adapter {
            None => "No GPU adapter was found, so only the CPU is measured.".to_owned(),
            Some(adapter) if adapter.software => format!(
                "Using {}. It runs on the CPU: its figures are not those of a GPU.",
                adapter.describe()
            ),
            Some(adapter) => format!("Using {}.", adapter.describe()),
        });
        lines
    }

    fn ceilings(&self) -> Vec<String> {
        let Ceilings { host_read, plain_upload, upload, device_read } = self.ceilings;
        let rates = [
            ("  Plain read in host memory", Some(host_read)),
            ("  Plain upload", plain_upload),
            ("  Upload by the backend, with no kernel", upload),
            ("  Plain read on the device", device_read),
        ];
        let rows = rates
            .into_iter()
            .filter(|(_, rate)| rate.is_some())
            .map(|(name, rate)| row(name, [millions(rate)]));
        grid::lines(&[row("Ceilings", ["M rows/s".to_owned()])].into_iter().chain(rows).collect::<Vec<_>>())
    }

    fn runs(&self) -> Vec<String> {
        let heading = row(
            "Shape",
            ["Backend", "Method", "M rows/s", "In kernels", "On device", "AUC within"].map(String::from),
        );
        let line = |run: &Run| {
            let cells = [
                format!("{:?}", run.backend).to_lowercase(),
                format!("{:?}", run.method).to_lowercase(),
                millions(Some(run.rows_per_second)),
                millions(run.kernel_rows_per_second),
                run.device_share.map(|share| format!("{:.1}%", 100.0 * share)).unwrap_or_default(),
                run.roc_auc_half_width.map(|width| format!("{width:.1e}")).unwrap_or_default(),
            ];
            row(&run.shape, cells)
        };
        grid::lines(&[heading].into_iter().chain(self.results.iter().map(line)).collect::<Vec<_>>())
    }
}

impl Printable for Results {
    fn table(&self) -> String {
        let rows = numbers::counted(self.rows as u64, "float32 row");
        let title =
            format!("From {rows} in memory to the full report. Every run was checked against cpu exact.");
        [self.machine(), self.ceilings(), vec![title], self.runs()]
            .map(|lines| lines.join("\n") + "\n")
            .join("\n")
    }
}

fn millions(rate: Option<f64>) -> String {
    rate.map(|rate| format!("{:.1}", rate / 1e6)).unwrap_or_default()
}
