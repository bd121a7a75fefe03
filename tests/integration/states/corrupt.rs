//! A state that is cut, altered or from a later release never gives a number.

use std::ops::Range;

use bineval::{Accumulator, Method, Options};
use bineval_tests::check::accumulate;
use bineval_tests::data::Rows;
use bineval_tests::paths::state_fixture;
use crc32fast::Hasher;

use super::{eval, saved};
use crate::command::assert_refused;

/// The magic number and the version.
const PREFIX: usize = 12;

/// One of each layout. Each has two pages, repeats, and a field too large for its bits.
fn small_states() -> Vec<Vec<u8>> {
    let rows = Rows::new([(false, 0.3); 8].into_iter().chain([(true, 0.3), (true, 0.3001), (true, 0.9)]));
    let weighted = Rows { weights: Some(vec![1.5; rows.len()]), ..rows.clone() };
    let kinds = [rows.clone().narrowed(true), rows, weighted];
    let states = [Method::Exact, Method::Binned].into_iter().flat_map(|method| {
        kinds.chunks(1).map(move |rows| saved(&mut accumulate(rows, &Options::new().method(method))))
    });
    states.collect()
}

fn load(bytes: &[u8]) -> Result<Accumulator, String> {
    Accumulator::load(bytes, &Options::new()).map_err(|error| error.to_string())
}

/// The tag, length and payload of each frame, without its checksum.
fn frames(state: &[u8]) -> Vec<Range<usize>> {
    let frame = |start: usize| {
        let len = u32::from_le_bytes(*state.get(start + 1..)?.first_chunk()?);
        Some(start..start + 5 + len as usize)
    };
    std::iter::successors(frame(PREFIX), |last| frame(last.end + 4)).collect()
}

/// A state of these frames, with checksums that match.
fn assembled(state: &[u8], frames: &[Range<usize>]) -> Vec<u8> {
    let (mut bytes, mut checksum) = (state[..PREFIX].to_vec(), Hasher::new());
    checksum.update(&bytes);
    for frame in frames {
        checksum.update(&state[frame.clone()]);
        bytes.extend(&state[frame.clone()]);
        bytes.extend(checksum.clone().finalize().to_le_bytes());
    }
    bytes
}

#[test]
fn every_cut_is_refused() {
    for state in small_states() {
        for len in 0..state.len() {
            assert!(load(&state[..len]).unwrap_err().contains("cut or corrupt"), "{len} bytes");
        }
    }
}

#[test]
fn every_altered_byte_is_refused() {
    for state in small_states() {
        for (place, mask) in (0..state.len()).flat_map(|place| [(place, 0x01), (place, 0xff)]) {
            let mut altered = state.clone();
            altered[place] ^= mask;
            assert!(load(&altered).is_err(), "byte {place}");
        }
    }
}

#[test]
fn a_frame_that_is_dropped_repeated_or_moved_is_refused_whatever_its_checksum() {
    for state in small_states() {
        let frames = frames(&state);
        assert_eq!(assembled(&state, &frames), state);
        for index in 0..frames.len() {
            let [mut dropped, mut repeated, mut moved] = [(); 3].map(|()| frames.clone());
            dropped.remove(index);
            repeated.insert(index, frames[index].clone());
            moved.swap(index, (index + 1) % frames.len());
            // Any number of readings may be listed, so only the checksum guards their number.
            let is_reading = state[frames[index].start] == b'R';
            assert!(is_reading || load(&assembled(&state, &repeated)).is_err(), "frame {index} repeated");
            assert!(load(&assembled(&state, &moved)).is_err(), "frame {index} moved");
            // Only the checksum tells a lost block from rows of weight zero.
            let is_weighted_block = state[frames[index].start] == b'D'
                && String::from_utf8_lossy(&state).contains(r#""weighted":true"#);
            assert!(
                is_weighted_block || is_reading || load(&assembled(&state, &dropped)).is_err(),
                "frame {index} dropped"
            );
            let cut_out = [&state[..frames[index].start], &state[frames[index].end + 4..]].concat();
            assert!(load(&cut_out).is_err(), "frame {index} cut out");
        }
    }
}

#[test]
fn a_payload_altered_under_a_matching_checksum_is_refused_or_evaluated() {
    for state in small_states() {
        let (frames, mut refused) = (frames(&state), 0);
        for place in frames.iter().flat_map(|frame| frame.start + 5..frame.end) {
            for byte in [0, 0x7f, 0xff, state[place] ^ 1, state[place] ^ 0x40] {
                let mut altered = state.clone();
                altered[place] = byte;
                match load(&assembled(&altered, &frames)) {
                    Ok(mut loaded) => {
                        let rows = loaded.report().map(|report| report.rows);
                        assert!(rows.is_err() || rows.ok() == Some(loaded.rows()), "byte {place} as {byte}");
                    }
                    Err(_) => refused += 1,
                }
            }
        }
        assert!(refused > state.len(), "only {refused} were refused");
    }
}

#[test]
fn the_command_names_the_file_and_the_fault() {
    let (folder, state) = (tempfile::tempdir().unwrap(), state_fixture("two-scores.state"));
    let altered = |place: usize, byte: u8| [&state[..place], &[byte], &state[place + 1..]].concat();
    for (bytes, fault) in [
        (state[..state.len() - 1].to_vec(), "stops before its end"),
        (altered(20, b'!'), "checksum"),
        ([&state[..], b"\n"].concat(), "more follows its end"),
        (state.repeat(2), "more follows its end"),
        (altered(8, 3), "version 3, which this release does not know"),
        (altered(4, b'\n'), "not a saved state"),
    ] {
        std::fs::write(folder.path().join("monday"), bytes).unwrap();
        assert_refused(&eval(folder.path(), "monday", b""), &["monday", fault]);
    }
}
