//! Pairs row n with row n. Threads decode out of order, so both sides are kept in pieces, which are then lined up.

use std::path::Path;
use std::sync::Mutex;

use bineval_core::lock;
use bineval_core::memory::Spillable;
use bineval_model::parameter::ON_POSITION;
use rayon::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};

use super::frame::{Frame, failure};
use super::joined::{Joined, Left, RowIdentity, SideBatch};
use super::side::Side;
use super::{LEFT, RIGHT};
use crate::Summary;
use crate::decode::Decoded;
use crate::error::{Error, Fault, shown_path};
use crate::names::Binding;
use crate::run::{FileRead, SideOutput};

struct OrderedPiece {
    order: Vec<u64>,
    rows: usize,
    bytes: Spillable<u8>,
}

struct Keeper<'a> {
    joined: &'a Joined<'a>,
    side: usize,
    pieces: Mutex<Vec<OrderedPiece>>,
}

impl SideOutput for Keeper<'_> {
    fn take<'a>(
        &self,
        file: &'a FileRead,
        binding: &'a Binding,
        order: Vec<u64>,
        decoded: Decoded<'a>,
    ) -> Result<(), Error> {
        // The sort by order is stable, so the pieces of one batch stay as they are added.
        SideBatch { side: self.side, file, binding, decoded: &decoded }.for_each_frame(self.joined, |frame| {
            let bytes = Spillable::new(frame.to_piece(), &file.run.options.memory).map_err(failure)?;
            lock(&self.pieces).push(OrderedPiece { order: order.clone(), rows: frame.rows(), bytes });
            Ok(())
        })
    }
}

/// Its pieces in order, and the first row of each, followed by the number of rows.
fn read_side(joined: &Joined, side: usize) -> Result<(Vec<OrderedPiece>, Vec<usize>, Summary), Error> {
    let keeper = Keeper { joined, side, pieces: Mutex::default() };
    let summary = joined.sides[side].read(&joined.plan.wanted[side], &keeper)?;
    let mut pieces = std::mem::take(&mut *lock(&keeper.pieces));
    pieces.sort_by(|a, b| a.order.cmp(&b.order));
    let mut starts = vec![0];
    for (place, piece) in pieces.iter().enumerate() {
        starts.push(starts[place] + piece.rows);
    }
    Ok((pieces, starts, summary))
}

/// Returns the summary of the inputs' files.
pub(super) fn join(joined: &Joined) -> Result<Summary, Error> {
    let (right, right_starts, _) = read_side(joined, RIGHT)?;
    let (left, left_starts, summary) = read_side(joined, LEFT)?;
    let (rows, right_rows) = (left_starts[left.len()], right_starts[right.len()]);
    if rows != right_rows {
        return Err(Fault::UnequalLengths(rows as u64, right_rows as u64).into());
    }
    check_order(joined.sides.map(Side::paths), [&left, &right])?;
    let pair = |(place, piece): (usize, OrderedPiece)| {
        let (start, end) = (left_starts[place], left_starts[place + 1]);
        let mut partners = Frame::default();
        let first = right_starts.partition_point(|&own| own <= start) - 1;
        for (other, &own) in
            right[first..].iter().zip(&right_starts[first..]).take_while(|&(_, &own)| own < end)
        {
            partners.extend(
                &Frame::of_piece(&other.bytes)?,
                start.saturating_sub(own)..other.rows.min(end - own),
            );
        }
        joined.deliver(
            Left::Kept(&Frame::of_piece(&piece.bytes)?),
            &partners.0,
            &[],
            RowIdentity::Position(start as u64),
        )
    };
    left.into_par_iter().enumerate().find_map_first(|piece| pair(piece).err()).map_or(Ok(summary), Err)
}

/// A listing has `part-10` before `part-2`. That does no harm if both sides are numbered and cut alike.
fn check_order(sides: [Vec<&Path>; 2], pieces: [&[OrderedPiece]; 2]) -> Result<(), Fault> {
    let numbers = |path: &Path| {
        let text = path.to_string_lossy();
        Vec::from_iter(
            text.split(|character: char| !character.is_ascii_digit())
                .filter_map(|digits| digits.parse::<u128>().ok()),
        )
    };
    let words =
        |path: &Path| path.to_string_lossy().replace(|character: char| character.is_ascii_digit(), "");
    let first_misplaced = |paths: &Vec<&Path>| {
        paths.windows(2).position(|pair| {
            pair[0] < pair[1] && words(pair[0]) == words(pair[1]) && numbers(pair[0]) > numbers(pair[1])
        })
    };
    let rows_of_files = |side: usize| {
        let files = pieces[side].chunk_by(|a, b| a.order[0] == b.order[0]);
        files.map(|file| (file[0].order[0], file.iter().map(|piece| piece.rows).sum::<usize>()))
    };
    let places = sides.each_ref().map(first_misplaced);
    match sides.iter().zip(places).find_map(|(paths, place)| Some((paths[place?], paths[place? + 1]))) {
        Some((earlier, later))
            if places[LEFT] != places[RIGHT] || rows_of_files(LEFT).ne(rows_of_files(RIGHT)) =>
        {
            Err(Fault::Usage(format!(
                "{} is listed before {}, against the order of their numbers. For {ON_POSITION}, name the files one by one, in order",
                shown_path(earlier),
                shown_path(later)
            )))
        }
        _ => Ok(()),
    }
}
