//! Which class each label is. A value's class never depends on what other rows or files hold.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bineval_core::lock;

use super::bits::as_bytes;
use super::column::Plain;
use super::label::Label;
use super::labels_seen::{LABELS_SHOWN, LabelsSeen};
use super::{Cell, Column, RowFault, RowMask};
use crate::ReadOptions;
use crate::error::Fault;

/// The label values of a whole run.
pub(crate) struct LabelClassifier {
    positive: Option<Label>,
    one_vs_rest: bool,
    seen: Mutex<LabelsSeen>,
    /// As in `seen`, but read without its lock.
    has_positive: AtomicBool,
}

impl LabelClassifier {
    pub(crate) fn new(options: &ReadOptions) -> Self {
        let seen = LabelsSeen::of_classes(&options.earlier_classes);
        Self {
            positive: options.columns.positive.as_ref().map(|text| Label::of_text(text.as_bytes())),
            one_vs_rest: options.columns.one_vs_rest,
            has_positive: seen.has_positive.into(),
            seen: seen.into(),
        }
    }

    pub(crate) fn seen(&self) -> LabelsSeen {
        lock(&self.seen).clone()
    }

    /// A class for each row of a batch. Rows that are filtered or missing hold either.
    pub(crate) fn read(&self, column: &Column, mask: &mut RowMask) -> Result<Vec<bool>, RowFault> {
        let rows = mask.rows.clone();
        if let Some(labels) = mask.is_whole().then(|| self.read_plain(column, mask)).flatten() {
            return Ok(labels);
        }
        let mut labels = vec![false; rows.len()];
        let mut known: Vec<(Cell, bool)> = Vec::new();
        for (row, label) in rows.zip(&mut labels) {
            if mask.is_filtered(row) {
                continue;
            }
            let cell = column.cell(row);
            if let Some(&(_, class)) = known.iter().find(|(other, _)| is_same(&cell, other)) {
                *label = class;
            } else if cell.is_missing() {
                mask.mark_missing(row, &cell).map_err(|fault| (row, fault))?;
            } else if let Some(class) = self.classify(&cell) {
                *label = class;
                if known.len() < LABELS_SHOWN {
                    known.push((cell, class));
                }
            } else {
                return Err((row, self.refusal(&cell, column, mask)));
            }
        }
        Ok(labels)
    }

    /// The usual case, in loops that vectorize: at most two values, both good.
    fn read_plain(&self, column: &Column, mask: &RowMask) -> Option<Vec<bool>> {
        let rows = mask.rows.clone();
        let class = |offset: usize| self.classify(&column.cell(rows.start + offset));
        match column.plain {
            Plain::Bool(bits) => two_valued(&as_bytes(bits, rows.clone()), class),
            Plain::I8(values) => two_valued(&values[rows.clone()], class),
            Plain::I32(values) => two_valued(&values[rows.clone()], class),
            Plain::I64(values) => two_valued(&values[rows.clone()], class),
            Plain::F32(values) => two_valued(&values[rows.clone()], class),
            Plain::F64(values) => two_valued(&values[rows.clone()], class),
            Plain::Text(fields) => {
                let letters = fields[rows.clone()]
                    .iter()
                    .map(|field| if let [only] = **field { Some(only) } else { None });
                two_valued(&letters.collect::<Option<Vec<_>>>()?, class)
            }
            Plain::Keys(keys) => two_valued(&keys[rows.clone()], class),
            Plain::ByteKeys(keys) => two_valued(&keys[rows.clone()], class),
            Plain::None => None,
        }
    }

    /// `None` for a value that is missing, has no known class, or would be a third.
    fn classify(&self, cell: &Cell) -> Option<bool> {
        if cell.is_missing() || cell.fault().is_some() {
            return None;
        }
        let label = Label::of(cell);
        let class = self.class_of(&label)?;
        if self.one_vs_rest && self.has_positive.load(Relaxed) {
            return Some(class);
        }
        let mut seen = lock(&self.seen);
        if !self.one_vs_rest && seen.values.len() >= 2 && !seen.contains(&label) {
            return None;
        }
        if class {
            seen.has_positive = true;
            self.has_positive.store(true, Relaxed);
        } else if self.positive.as_ref().is_some_and(|positive| positive.differs_only_in_case(&label)) {
            seen.miscased.get_or_insert_with(|| cell.to_string());
        }
        seen.note(label, || cell.to_string());
        Some(class)
    }

    fn class_of(&self, label: &Label) -> Option<bool> {
        self.positive.as_ref().map_or_else(|| label.usual_class(), |positive| Some(label == positive))
    }

    fn refusal(&self, cell: &Cell, column: &Column, mask: &RowMask) -> Fault {
        if let Some(fault) = cell.fault() {
            return fault;
        }
        let mut seen = lock(&self.seen).clone();
        let nearby = mask.rows.clone().filter(|&row| !mask.is_filtered(row)).map(|row| column.cell(row));
        for other in nearby.filter(|other| !other.is_missing()) {
            seen.note(Label::of(&other), || other.to_string());
        }
        let label = cell.to_string();
        let values = seen.values.len();
        let seen = seen.listed();
        if values > 2 { Fault::ThirdLabel { label, seen } } else { Fault::UnknownLabel { label, seen } }
    }
}

#[inline]
fn is_same(a: &Cell, b: &Cell) -> bool {
    match (a, b) {
        (Cell::Text(a), Cell::Text(b)) => a == b,
        (Cell::Integer(a), Cell::Integer(b)) => a == b,
        (Cell::Bool(a), Cell::Bool(b)) => a == b,
        (Cell::F32(a), Cell::F32(b)) => a == b,
        (Cell::F64(a), Cell::F64(b)) => a == b,
        _ => false,
    }
}

fn two_valued<T: Copy + PartialEq>(values: &[T], class: impl Fn(usize) -> Option<bool>) -> Option<Vec<bool>> {
    let first = *values.first()?;
    let other = values.iter().position(|&value| value != first).unwrap_or(0);
    let first_class = class(0)?;
    let second = values[other];
    let second_class = class(other)?;
    let mut labels = vec![false; values.len()];
    let mut all_known = true;
    for (label, &value) in labels.iter_mut().zip(values) {
        all_known &= (value == first) | (value == second);
        *label = if value == first { first_class } else { second_class };
    }
    all_known.then_some(labels)
}
