//! JSON, with no control codes even on a terminal.

use std::io::{self, Write};
use std::sync::mpsc::sync_channel;

use anyhow::Result;
use bineval_model::{Report, without_results};
use serde::Serialize;

use super::text::is_control;

/// A thread writes this many results at a time.
const BATCH_RESULTS: usize = 32;
/// Fewer results do not repay the start of threads.
const MANY_RESULTS: usize = 1024;

pub(super) fn write(report: &(impl Serialize + ?Sized), output: &mut impl Write) -> Result<()> {
    serde_json::to_writer_pretty(Escaping(&mut *output), report).map_err(io::Error::from)?;
    Ok(writeln!(output)?)
}

/// The same bytes as [`write`]. With many slices, one thread would take longer to print them than all did to count.
pub(crate) fn write_report<T: Serialize + Sync>(
    report: &Report<T>,
    threads: usize,
    output: &mut impl Write,
) -> Result<()> {
    if threads < 2 || report.results.len() < MANY_RESULTS {
        return write(report, output);
    }
    let mut output = Escaping(output);
    // The results are the last member of the object.
    let head = serde_json::to_vec_pretty(&without_results(report))?;
    output.write_all(&head[..head.len() - "]\n}".len()])?;
    std::thread::scope(|scope| {
        let start_writer = |thread| {
            let (sender, receiver) = sync_channel(1);
            let mut batches = report.results.chunks(BATCH_RESULTS).skip(thread).step_by(threads);
            // A list within a list is indented as the results are.
            let work =
                move || batches.try_for_each(|batch| sender.send(serde_json::to_vec_pretty(&[batch])).ok());
            std::thread::Builder::new().spawn_scoped(scope, work).map(|_| receiver)
        };
        let receivers = (0..threads).map(start_writer).collect::<io::Result<Vec<_>>>()?;
        for (index, text) in receivers.iter().cycle().map_while(|receiver| receiver.recv().ok()).enumerate() {
            let text = text?;
            output.write_all(if index == 0 { b"" } else { b"," })?;
            output.write_all(&text["[\n  [".len()..text.len() - "\n  ]\n]".len()])?;
        }
        anyhow::Ok(())
    })?;
    Ok(output.write_all(b"\n  ]\n}\n")?)
}

/// serde_json escapes only the control codes below the space. The others can only be in strings,
/// which it writes in whole characters.
struct Escaping<W>(W);

const DELETE: u8 = 0x7f;

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        match bytes.iter().fold(0, |highest, &byte| byte.max(highest)) {
            ..DELETE => self.0.write_all(bytes),
            _ => write_escaped(&String::from_utf8_lossy(bytes), &mut self.0),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[cold]
fn write_escaped(text: &str, output: &mut impl Write) -> io::Result<()> {
    // The only code below the space that is left is the line break between values.
    text.chars().try_for_each(|character| match character != '\n' && is_control(character) {
        true => write!(output, "\\u{:04x}", u32::from(character)),
        false => write!(output, "{character}"),
    })
}
