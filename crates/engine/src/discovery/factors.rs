//! The levels of each slicing that is searched: its bands, or those of its values that have the rows for a segment.

use bineval_core::key::round_to_narrow;
use bineval_core::segments::{NumberCounts, Segment};
use bineval_loader::{conditions_of_band, conditions_of_value, numbers_in};
use bineval_model::parameter::{OVER, WHERE};
use bineval_model::{Error, ErrorKind, Slice};
use rayon::prelude::*;

use super::store::{KeptValues, Piece};
use crate::aggregator::Setup;

/// A column with more distinct numbers is cut into bands.
const MOST_NUMBERS: usize = 20;
/// From here on, an edge is written with an exponent, so that a condition compares integers with it as floats too.
const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;

type Texts = Vec<Option<String>>;

pub(super) struct Factors {
    /// From factor 1 on.
    factors: Vec<Factor>,
    /// By the number of a slice.
    level_of_slice: Vec<u32>,
}

struct Factor {
    columns: Vec<String>,
    /// The value of each column, at each level.
    levels: Vec<Texts>,
    /// Set if the levels are bands. One for null follows them.
    edges: Option<Vec<f64>>,
}

/// A slice that the read has met.
struct Value {
    slice: usize,
    texts: Texts,
    rows: f64,
}

impl Factors {
    pub(super) fn of(pieces: &[Piece], least_rows: u64, setup: &Setup) -> Result<Self, Error> {
        let over = &setup.job.request.columns.over;
        let rows = rows_of_slices(pieces, setup)?;
        let mut values: Vec<Vec<Value>> = over.iter().map(|_| Vec::new()).collect();
        for (place, (slicing, texts)) in setup.slice_index.keys().into_iter().enumerate() {
            values[slicing].push(Value { slice: place + 1, texts, rows: rows[place + 1] as f64 });
        }
        let mut all = Self { factors: Vec::new(), level_of_slice: vec![0; rows.len()] };
        for (slicing, (columns, values)) in over.iter().zip(values).enumerate() {
            let factor = match numbers_to_band(&values, pieces, slicing, columns)? {
                Some(numbers) => all.banded(columns, &values, numbers, pieces, slicing, setup)?,
                None => all.of_common_values(columns, values, least_rows),
            };
            all.factors.push(factor);
        }
        Ok(all)
    }

    fn of_common_values(&mut self, columns: &[String], values: Vec<Value>, least_rows: u64) -> Factor {
        let (mut common, rare): (Vec<Value>, Vec<Value>) =
            values.into_iter().partition(|value| value.rows >= least_rows as f64);
        // The numbers of slices depend on the threads, and the order of equal findings must not.
        common.sort_by(|a, b| a.texts.cmp(&b.texts));
        for (place, value) in common.iter().enumerate() {
            self.level_of_slice[value.slice] = level(place);
        }
        for value in &rare {
            self.level_of_slice[value.slice] = level(common.len());
        }
        let levels = common.into_iter().map(|value| value.texts).collect();
        Factor { columns: columns.to_vec(), levels, edges: None }
    }

    /// `numbers` has that of each of `values`.
    fn banded(
        &mut self,
        columns: &[String],
        values: &[Value],
        mut numbers: Vec<f64>,
        pieces: &[Piece],
        slicing: usize,
        setup: &Setup,
    ) -> Result<Factor, Error> {
        let kept = || pieces.iter().map(|piece| &piece.values[slicing]);
        let is_narrow = kept().any(|values| matches!(values, KeptValues::Narrow(_)))
            && !kept().any(|values| matches!(values, KeptValues::Wide(_)));
        numbers = as_compared(&numbers, is_narrow);

        let ranges = pieces
            .par_iter()
            .map(|piece| piece.values[slicing].numbers().map(|numbers| finite_range(&numbers)))
            .collect::<Result<Vec<[f64; 2]>, Error>>()?;
        let [lowest, highest] = finite_range(&[ranges.concat(), finite_range(&numbers).to_vec()].concat());
        let count = |empty: NumberCounts| -> Result<NumberCounts, Error> {
            let mut counts = count_own_numbers(&empty, pieces, slicing, setup)?;
            values.iter().zip(&numbers).for_each(|(value, &number)| counts.add(number, value.rows));
            Ok(counts)
        };
        let mut counts = count(NumberCounts::new(lowest, highest))?;
        while let Some(finer) = counts.finer() {
            counts = count(finer)?;
        }

        let edges = counts.edges(is_narrow);
        let compared = as_compared(&edges, is_narrow);
        for (value, &number) in values.iter().zip(&numbers) {
            self.level_of_slice[value.slice] = band_of(number, &compared);
        }
        let levels = (0..=edges.len()).map(|band| vec![Some(band_text(band, &edges))]).chain([vec![None]]);
        let levels = levels.collect();
        Ok(Factor { columns: columns.to_vec(), levels, edges: Some(edges) })
    }

    /// Factor 0 counts too.
    pub(super) fn count(&self) -> usize {
        self.factors.len() + 1
    }

    pub(super) fn level_count(&self, factor: usize) -> u32 {
        if factor == 0 { 1 } else { level(self.factors[factor - 1].levels.len()) }
    }

    /// The level of each row.
    pub(super) fn levels(&self, piece: &Piece, factor: usize) -> Result<Vec<u32>, Error> {
        let Some(slicing) = factor.checked_sub(1) else { return Ok(vec![0; piece.scores.rows()]) };
        let values = &piece.values[slicing];
        let mut levels = values.looked_up(&self.level_of_slice)?;
        if let Some(edges) = &self.factors[slicing].edges {
            let edges = as_compared(edges, matches!(values, KeptValues::Narrow(_)));
            levels.extend(values.numbers()?.into_iter().map(|number| band_of(number, &edges)));
        }
        Ok(levels)
    }

    /// Its slice, and the conditions that select its rows.
    pub(super) fn describe(&self, segment: Segment) -> (Slice, Vec<String>) {
        let mut values: Vec<(String, Option<String>)> = Vec::new();
        let mut conditions = Vec::new();
        for (factor, level) in segment.factors.into_iter().zip(segment.levels).filter(|pair| pair.0 > 0) {
            let Factor { columns, levels, edges } = &self.factors[factor - 1];
            for (column, value) in columns.iter().zip(&levels[level as usize]) {
                conditions.extend(match (edges, value) {
                    (Some(_), Some(band)) => conditions_of_band(column, band),
                    _ => conditions_of_value(column, value.as_deref()),
                });
                // Two crosses may share a column.
                if values.iter().all(|(known, _)| known != column) {
                    values.push((column.clone(), value.clone()));
                }
            }
        }
        (bineval_model::slice(values), conditions)
    }
}

/// The index of slices has a limit that fits.
fn level(place: usize) -> u32 {
    u32::try_from(place).unwrap_or(u32::MAX)
}

/// For work whose result is too large to have one for each piece.
fn on_each_thread<T: Send>(
    pieces: &[Piece],
    work: impl Fn(&[Piece]) -> Result<T, Error> + Send + Sync,
) -> Result<Vec<T>, Error> {
    pieces.par_chunks(pieces.len().div_ceil(rayon::current_num_threads()).max(1)).map(work).collect()
}

/// Those of the pieces that have numbers in place of slices.
fn count_own_numbers(
    empty: &NumberCounts,
    pieces: &[Piece],
    slicing: usize,
    setup: &Setup,
) -> Result<NumberCounts, Error> {
    let count_share = |share: &[Piece]| -> Result<NumberCounts, Error> {
        let mut counts = empty.clone();
        for piece in share {
            setup.cancellation.check()?;
            let trials = piece.trials(&setup.job)?;
            for (row, number) in piece.values[slicing].numbers()?.into_iter().enumerate() {
                counts.add(number, trials.get(row).copied().unwrap_or(1.0));
            }
        }
        Ok(counts)
    };
    let mut counts = empty.clone();
    on_each_thread(pieces, count_share)?.iter().for_each(|share| counts.merge(share));
    Ok(counts)
}

fn rows_of_slices(pieces: &[Piece], setup: &Setup) -> Result<Vec<u64>, Error> {
    let slices = setup.slice_index.count();
    let count_share = |share: &[Piece]| -> Result<Vec<u64>, Error> {
        let mut rows = vec![0; slices];
        for piece in share {
            setup.cancellation.check()?;
            let trials = piece.trials(&setup.job)?;
            for values in &piece.values {
                values.count(&trials, &mut rows)?;
            }
        }
        Ok(rows)
    };
    let mut rows = vec![0u64; slices];
    for share in on_each_thread(pieces, count_share)? {
        rows.iter_mut().zip(share).for_each(|(all, some)| *all = some.saturating_add(*all));
    }
    Ok(rows)
}

/// The number of each value, with NaN for null, if the slicing is one column of many numbers.
fn numbers_to_band(
    values: &[Value],
    pieces: &[Piece],
    slicing: usize,
    columns: &[String],
) -> Result<Option<Vec<f64>>, Error> {
    let [column] = columns else { return Ok(None) };
    let has_own_numbers = pieces
        .iter()
        .any(|piece| matches!(piece.values[slicing], KeptValues::Narrow(_) | KeptValues::Wide(_)));
    if !has_own_numbers && pieces.iter().any(|piece| piece.are_strings[slicing]) {
        return Ok(None);
    }
    let Some(numbers) = numbers_in(values.iter().map(|value| value.texts[0].as_deref())) else {
        // The texts of those numbers are gone, so they cannot be taken as values after all.
        let problem = format!(
            "{OVER} {column:?} has over a thousand numbers, and words too, which have no band: leave those out with {WHERE}"
        );
        return if has_own_numbers { Err(Error::new(ErrorKind::Data, problem)) } else { Ok(None) };
    };
    let mut distinct: Vec<f64> = numbers.iter().copied().filter(|number| !number.is_nan()).collect();
    distinct.sort_by(f64::total_cmp);
    distinct.dedup();
    Ok((has_own_numbers || distinct.len() > MOST_NUMBERS).then_some(numbers))
}

/// The lowest and the highest. Without any, both are infinite.
fn finite_range(numbers: &[f64]) -> [f64; 2] {
    let finite = numbers.iter().filter(|number| number.is_finite());
    finite
        .fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], &number| [low.min(number), high.max(number)])
}

/// A condition rounds its value to float32 against a column of that type.
fn as_compared(numbers: &[f64], is_narrow: bool) -> Vec<f64> {
    numbers
        .iter()
        .map(|&number| if is_narrow { f64::from(round_to_narrow(number)) } else { number })
        .collect()
}

fn band_of(number: f64, edges: &[f64]) -> u32 {
    level(if number.is_nan() {
        edges.len() + 1
    } else {
        edges.iter().filter(|&&edge| number >= edge).count()
    })
}

/// As `bins` writes it.
fn band_text(band: usize, edges: &[f64]) -> String {
    let text = |edge: f64| match edge == 0.0 || (1e-5..EXACT_INTEGERS).contains(&edge.abs()) {
        true => edge.to_string(),
        false => format!("{edge:e}"),
    };
    let upper = edges.get(band).map_or("inf".to_owned(), |&edge| text(edge));
    match band {
        0 => format!("(-inf, {upper})"),
        _ => format!("[{}, {upper})", text(edges[band - 1])),
    }
}
