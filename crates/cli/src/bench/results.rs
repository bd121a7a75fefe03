//! What `bineval bench` found, in every format. Every speed is in rows a second.

use bineval_cpu::Isa;
use bineval_gpu::Adapter;
use bineval_model::{Backend, Method};
use bineval_render::output::{Block, Cell, Printable, Record, Table, numbers, row};
use serde::Serialize;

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
    results: Vec<Timing>,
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
pub(super) struct Timing {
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
        format!("{} ({}, {})", self.name, self.kind, self.api)
    }
}

impl Results {
    pub(super) fn new(
        rows: usize,
        adapters: Vec<AdapterEntry>,
        adapter: Option<AdapterEntry>,
        ceilings: Ceilings,
        results: Vec<Timing>,
    ) -> Self {
        let threads = rayon::current_num_threads();
        let instruction_set = Isa::best().name();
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

    fn ceilings(&self) -> Table<'static> {
        let Ceilings { host_read, plain_upload, upload, device_read } = self.ceilings;
        let rates = [
            ("Plain read in host memory", Some(host_read)),
            ("Plain upload", plain_upload),
            ("Upload by the backend, with no kernel", upload),
            ("Plain read on the device", device_read),
        ];
        let rows = rates
            .into_iter()
            .filter(|(_, rate)| rate.is_some())
            .map(|(name, rate)| row(name, [millions(rate)]));
        Table::new(["Ceilings", "M rows/s"], rows)
    }

    fn record(&self, run: &Timing) -> Record {
        let Ceilings { host_read, plain_upload, upload, device_read } = self.ceilings;
        let figures = [
            ("rows_per_second", Some(run.rows_per_second)),
            ("kernel_rows_per_second", run.kernel_rows_per_second),
            ("device_share", run.device_share),
            ("roc_auc", run.roc_auc),
            ("roc_auc_half_width", run.roc_auc_half_width),
            ("ceilings.host_read", Some(host_read)),
            ("ceilings.plain_upload", plain_upload),
            ("ceilings.upload", upload),
            ("ceilings.device_read", device_read),
        ];
        run.names(["shape", "backend", "method"])
            .with_all(figures.map(|(name, figure)| (name, Cell::Metric(figure))))
            .with("rows", Cell::Count(self.rows as u64))
            .with("threads", Cell::Count(self.threads as u64))
            .with("instruction_set", Cell::text(self.instruction_set))
            .with("adapter", Cell::optional_text(self.adapter.as_ref().map(|adapter| &adapter.name)))
    }
}

impl Timing {
    fn names(&self, headings: [&str; 3]) -> Record {
        let names = [self.shape.clone(), format!("{:?}", self.backend), format!("{:?}", self.method)];
        Record::new().with_all(headings.into_iter().zip(names.map(|name| Cell::Text(name.to_lowercase()))))
    }

    fn line(&self) -> Record {
        self.names(["Shape", "Backend", "Method"])
            .with("M rows/s", millions(Some(self.rows_per_second)))
            .with("In kernels", millions(self.kernel_rows_per_second))
            .with("On device", figure(self.device_share, |share| format!("{:.1}%", 100.0 * share)))
            .with("AUC within", figure(self.roc_auc_half_width, |width| format!("{width:.1e}")))
    }
}

impl Printable for Results {
    fn blocks(&self) -> Vec<Block<'_>> {
        let rows = numbers::counted(self.rows as u64, "float32 row");
        let title =
            format!("From {rows} in memory to the full report. Every run was checked against cpu exact.");
        vec![
            Block::Lines(self.machine()),
            Block::Table(self.ceilings()),
            Block::Lines(vec![title]),
            Block::Table(Table::of_lines(self.results.iter().map(Timing::line))),
        ]
    }

    fn sheet(&self) -> Table<'_> {
        Table::of_records(|| self.results.iter().map(|run| self.record(run)))
    }
}

fn millions(rate: Option<f64>) -> Cell {
    figure(rate, |rate| format!("{:.1}", rate / 1e6))
}

fn figure(value: Option<f64>, show: fn(f64) -> String) -> Cell {
    value.map(show).map_or(Cell::Blank, Cell::Figure)
}
