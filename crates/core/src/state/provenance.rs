//! The frames that say where a state's rows came from. Version 1 has none.

use std::io::{Read, Write};

use super::frames::{FrameReader, FrameTag, FrameWriter};
use crate::Error;
use crate::provenance::{Classes, Provenance, Reading};

/// Keeps a frame far below its limit, however many files a running total has taken in.
const SOURCES_PER_FRAME: usize = 4096;

pub(super) fn write(
    frames: &mut FrameWriter<impl Write>,
    classes: &Classes,
    readings: &[Reading],
) -> Result<(), Error> {
    frames.write_json(FrameTag::Classes, classes)?;
    for Reading { conditions, sources } in readings {
        for sources in sources.chunks(SOURCES_PER_FRAME) {
            frames.write_json(
                FrameTag::Reading,
                &Reading { conditions: conditions.clone(), sources: sources.to_vec() },
            )?;
        }
    }
    Ok(())
}

pub(super) fn read(frames: &mut FrameReader<impl Read>) -> Result<Option<Provenance>, Error> {
    if frames.version == 1 {
        return Ok(None);
    }
    let classes = frames.read_json(FrameTag::Classes)?;
    let readings = std::iter::from_fn(|| frames.read_json_if(FrameTag::Reading).transpose());
    Ok(Some(Provenance { classes, readings: readings.collect::<Result<_, _>>()? }))
}
