//! `bineval generate`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use bineval_loader::{ParquetWriter, Target};
use bineval_model::location::shown;
use bineval_model::request::values;
use bineval_model::{Cancellation, Request};
use bineval_synthetic::{BLOCK_ROWS, Dtype, Sample, Shape};
use clap::Args;
use rayon::prelude::*;

use crate::choices::{DTYPES, SHAPES, one_of};
use crate::progress::Bar;

const EXAMPLES: &str = "Shapes:
  ctr        Click-through rates: logits of mean -4 and deviation 1.2
  balanced   Logits of mean 0 and deviation 2.5
  fraud      0.1% positive: logits of mean -8 and deviation 1.5
  saturated  Many scores at or near 0 and 1: logits of mean 0 and deviation 8
  ties       Seven distinct scores

Examples:
  bineval generate clicks.parquet --rows 1e9
  bineval generate - --rows 1e6 --shape fraud | bineval eval - --label label --score score";

/// Write a seeded synthetic dump, with the columns label and score
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Generate {
    /// A .parquet or .csv file, or - for CSV on standard output
    out: PathBuf,
    #[arg(long, value_name = "N", value_parser = values::parse_count)]
    rows: u64,
    #[arg(long, value_parser = one_of(SHAPES), default_value = "ctr")]
    shape: Shape,
    #[arg(long, value_name = "N", default_value = "0", value_parser = values::parse_count)]
    seed: u64,
    /// The type of the scores
    #[arg(long, value_parser = one_of(DTYPES), default_value = "f32")]
    dtype: Dtype,
    /// A setting of the store, if the file is a URL; repeats
    #[arg(long, value_name = "KEY=VALUE")]
    storage_option: Vec<String>,
}

impl Generate {
    pub(crate) fn run(&self) -> Result<()> {
        if self.out.as_os_str() == "-" {
            return Ok(self.write_csv(&mut BufWriter::new(io::stdout().lock()))?);
        }
        let extension = self.out.extension().unwrap_or_default().to_ascii_lowercase();
        let write = match extension.to_str() {
            Some("parquet" | "pq" | "") => Self::write_parquet,
            Some("csv") => Self::write_csv,
            _ => bail!("{}: the name must end in .parquet or .csv", shown(&self.out)),
        };
        let mut request = Request::default();
        request.columns.storage_options.0.clone_from(&self.storage_option);
        let written = Target::new(&self.out, &request, &Cancellation::default()).and_then(|target| {
            let draft = target.draft()?;
            write(self, &mut draft.writer())?;
            draft.commit()
        });
        written.with_context(|| shown(&self.out))
    }

    fn write_parquet(&self, output: &mut dyn Write) -> io::Result<()> {
        let mut writer = ParquetWriter::new(output, self.dtype == Dtype::F64)?;
        self.for_each_round(|blocks| writer.write(&blocks.iter().map(Sample::batch).collect::<Vec<_>>()))?;
        writer.finish()
    }

    fn write_csv(&self, output: &mut dyn Write) -> io::Result<()> {
        output.write_all(b"label,score\n")?;
        self.for_each_round(|blocks| {
            let texts = blocks.par_iter().map(csv_rows).collect::<io::Result<Vec<_>>>()?;
            texts.iter().try_for_each(|text| output.write_all(text))
        })?;
        output.flush()
    }

    /// Draws a block for each thread at a time, so that memory does not grow with the rows.
    fn for_each_round(&self, mut write: impl FnMut(&[Sample]) -> io::Result<()>) -> io::Result<()> {
        let bar = Bar::new();
        let mut done = 0;
        while done < self.rows {
            let starts: Vec<_> =
                (done..self.rows).step_by(BLOCK_ROWS).take(rayon::current_num_threads()).collect();
            let blocks: Vec<_> = starts
                .par_iter()
                .map(|&start| self.shape.block(start, self.rows, self.seed, self.dtype))
                .collect();
            write(&blocks)?;
            done += blocks.iter().map(|block| block.labels.len() as u64).sum::<u64>();
            bar.show(done, Some(done as f64 / self.rows as f64));
        }
        Ok(())
    }
}

/// Each score has the fewest digits that give it back in its own type.
fn csv_rows(block: &Sample) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    for (row, &label) in block.labels.iter().enumerate() {
        match block.narrow_scores.get(row) {
            Some(score) => writeln!(text, "{},{score:?}", u8::from(label))?,
            None => writeln!(text, "{},{:?}", u8::from(label), block.wide_scores[row])?,
        }
    }
    Ok(text)
}
