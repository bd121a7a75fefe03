//! The band of a number. Its key is how many edges it reaches, each as the condition `COLUMN >= EDGE` would judge.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::OnceLock;

use bineval_core::key::round_to_narrow;

use super::edge_table::EdgeTable;
use crate::error::quoted;
use crate::values::column::Stored;
use crate::values::{Cell, Column, DecimalMarks, Number};

/// Below this, an integer is on the same side of an edge as its nearest float64.
const EXACT_EDGES: f64 = (1u64 << 53) as f64;

pub(crate) struct Bands {
    /// Strictly ascending, and finite.
    edges: Vec<Number>,
    /// As they were typed.
    texts: Vec<String>,
    /// Tables of the edges as they are, and of their nearest float32.
    wide_table: OnceLock<EdgeTable>,
    narrow_table: OnceLock<EdgeTable>,
}

impl Bands {
    /// An error says what is wrong with the edges.
    pub(super) fn new(texts: &[String]) -> Result<Self, String> {
        if texts.is_empty() {
            return Err("bands need at least one edge, as in bins(amount,10,100)".to_owned());
        }
        let texts = Vec::from_iter(texts.iter().map(|text| text.trim().to_owned()));
        let edges = texts.iter().map(|text| parse_edge(text)).collect::<Result<Vec<_>, _>>()?;
        match edges.windows(2).position(|pair| pair[0].order(pair[1]) != Some(Ordering::Less)) {
            Some(place) => Err(format!(
                "the edges must be in ascending order, each once, but {} follows {}",
                texts[place + 1],
                texts[place]
            )),
            None => Ok(Self { edges, texts, wide_table: OnceLock::new(), narrow_table: OnceLock::new() }),
        }
    }

    pub(super) fn text(&self, key: i32) -> String {
        let reached = key.unsigned_abs() as usize;
        let upper = self.texts.get(reached).map_or("inf", String::as_str);
        match reached {
            0 => format!("(-inf, {upper})"),
            _ => format!("[{}, {upper})", self.texts[reached - 1]),
        }
    }

    /// `None` if the cell holds no number.
    pub(super) fn key_of(&self, cell: &Cell, row: usize, marks: &mut DecimalMarks) -> Option<i32> {
        let value = match *cell {
            Cell::F32(value) if !value.is_nan() => {
                return key(self.edges.partition_point(|edge| value >= round_to_narrow(edge.to_float())));
            }
            Cell::F64(value) if !value.is_nan() => Number::Float(value),
            Cell::Bool(value) => Number::Integer(value.into()),
            Cell::Integer(value) => Number::Integer(value),
            Cell::LongDecimal(ref text) => Number::parse(text.as_bytes())?,
            Cell::Text(ref text) => Number::parse(text).inspect(|_| marks.note(text, row))?,
            _ => return None,
        };
        key(self.edges.partition_point(|&edge| value.order(edge).is_some_and(Ordering::is_ge)))
    }

    /// Appends a key for each of `rows`, or none if their cells must be asked. That of NaN is undecided.
    pub(super) fn append_keys(&self, column: &Column, rows: Range<usize>, keys: &mut Vec<i32>) {
        let edges = || self.edges.iter().map(|edge| edge.to_float());
        let table = || match column.is_narrow {
            true => {
                self.narrow_table.get_or_init(|| EdgeTable::new(edges().map(round_to_narrow).map(f64::from)))
            }
            false => self.wide_table.get_or_init(|| EdgeTable::new(edges())),
        };
        match &column.stored {
            Stored::F32(values) => table().append_reached(&values[rows], keys),
            Stored::F64(values) => table().append_reached(&values[rows], keys),
            Stored::Converted(convert) if edges().all(|edge| edge.abs() < EXACT_EDGES) => {
                table().append_reached(&convert(rows), keys);
            }
            _ => {}
        }
    }
}

fn parse_edge(text: &str) -> Result<Number, String> {
    // A condition would also take true, and a decimal comma. A band's text could not be put in order with those.
    let is_plain = text.replace('_', "").parse::<f64>().is_ok();
    match Number::parse(text.as_bytes()).filter(|_| is_plain) {
        Some(edge) if edge.to_float().is_finite() => Ok(edge),
        Some(_) => {
            Err(format!("leave out the edge {text}, since the first and the last band are open already"))
        }
        None if text.is_empty() => Err("an edge is missing beside a comma".to_owned()),
        None => Err(format!("the edge {} is not a number", quoted(text.as_bytes()))),
    }
}

fn key(reached: usize) -> Option<i32> {
    i32::try_from(reached).ok()
}
