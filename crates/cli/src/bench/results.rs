//! What `bineval bench` found, in every format. Every speed is in rows a second.

use bineval_cpu::Isa;
use bineval_gpu::Adapter;
use bineval_render::output::{Block, Cell, Printable, Record, Table, numbers, row};
use serde::Serialize;

use super::advice::{Advice, LEAST_ROWS};
use super::ceilings::Ceilings;
use super::timing::Timing;

#[derive(Serialize)]
pub(super) struct BenchResults {
    schema: u32,
    rows: usize,
    threads: usize,
    instruction_set: &'static str,
    adapters: Vec<AdapterEntry>,
    /// The one that was used.
    adapter: Option<AdapterEntry>,
    ceilings: Ceilings,
    results: Vec<Timing>,
    advice: Vec<Advice>,
}

#[derive(Serialize)]
pub(super) struct AdapterEntry {
    name: String,
    kind: &'static str,
    api: &'static str,
    software: bool,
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

impl BenchResults {
    pub(super) fn new(
        rows: usize,
        adapters: Vec<AdapterEntry>,
        adapter: Option<AdapterEntry>,
        ceilings: Ceilings,
        results: Vec<Timing>,
    ) -> Self {
        let threads = rayon::current_num_threads();
        let instruction_set = Isa::best().name();
        let advice = if rows >= LEAST_ROWS { Advice::all(&results) } else { Vec::new() };
        Self { schema: 1, rows, threads, instruction_set, adapters, adapter, ceilings, results, advice }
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
        let rates = self.ceilings.rates().into_iter().filter(|(_, _, rate)| rate.is_some());
        let rows = rates.map(|(_, title, rate)| row(title, [millions(rate)]));
        Table::new(["Ceilings", "M rows/s"], rows)
    }

    fn record(&self, run: &Timing) -> Record {
        let figures = [
            ("rows_per_second", Some(run.rows_per_second)),
            ("kernel_rows_per_second", run.kernel_rows_per_second),
            ("device_share", run.device_share),
            ("roc_auc", run.roc_auc),
            ("roc_auc_half_width", run.roc_auc_half_width),
            ("parquet_rows_per_second", Some(run.parquet_rows_per_second)),
            ("setup_seconds", run.setup_seconds),
            ("host_share", run.host_share),
            ("bus_share", run.bus_share),
            ("kernel_share", run.kernel_share),
        ];
        run.names(["shape", "backend", "method"])
            .with_all(figures.map(|(name, figure)| (name, Cell::Metric(figure))))
            .with_all(self.ceilings.rates().map(|(name, _, rate)| (name, Cell::Metric(rate))))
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
            .with("From memory", millions(Some(self.rows_per_second)))
            .with("From Parquet", millions(Some(self.parquet_rows_per_second)))
            .with("AUC within", figure(self.roc_auc_half_width, |width| format!("{width:.1e}")))
    }

    fn line_of_device(&self) -> Record {
        let percent = |share| figure(share, |share| format!("{:.1}%", 100.0 * share));
        self.names(["Shape", "Backend", "Method"])
            .with("Set-up", figure(self.setup_seconds, |seconds| format!("{seconds:.2} s")))
            .with("Host", percent(self.host_share))
            .with("Bus", percent(self.bus_share))
            .with("Kernels", percent(self.kernel_share))
            .with("On device", percent(self.device_share))
    }
}

impl Printable for BenchResults {
    fn blocks(&self) -> Vec<Block<'_>> {
        let rows = numbers::counted(self.rows as u64, "float32 row");
        let title =
            format!("M rows/s from {rows} to the full report. Every run was checked against cpu exact.");
        let mut blocks = vec![
            Block::Lines(self.machine()),
            Block::Table(self.ceilings()),
            Block::Lines(vec![title]),
            Block::Table(Table::of_lines(self.results.iter().map(Timing::line))),
        ];
        if self.adapter.is_some() {
            let on_device = self.results.iter().filter(|timing| timing.device_share.is_some());
            let title = "The GPU's set-up, which those speeds leave out; how much of a run from memory each part was busy for; \
                         and the rows that the device counted.";
            blocks.extend([
                Block::Lines(vec![title.to_owned()]),
                Block::Table(Table::of_lines(on_device.map(Timing::line_of_device))),
                Block::Lines(match self.advice.is_empty() {
                    true => {
                        vec![format!("To learn which backend to pick, pass --rows {LEAST_ROWS} or more.")]
                    }
                    false => self.advice.iter().map(Advice::sentence).collect(),
                }),
            ]);
        }
        blocks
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
