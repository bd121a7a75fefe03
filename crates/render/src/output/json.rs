//! JSON, with no control codes even on a terminal.

use std::io::{self, Write};

use anyhow::Result;

use super::text::is_control;

pub(super) fn write(report: &impl serde::Serialize, output: &mut impl Write) -> Result<()> {
    serde_json::to_writer_pretty(Escaping(&mut *output), report).map_err(io::Error::from)?;
    Ok(writeln!(output)?)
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
    text.chars().try_for_each(|character| match is_control(character) {
        true => write!(output, "\\u{:04x}", u32::from(character)),
        false => write!(output, "{character}"),
    })
}
