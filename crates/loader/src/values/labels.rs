//! Which class each label is. A value's class never depends on what other rows or files hold.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bineval_core::lock;

use super::column::Plain;
use super::numbers::parse_integer;
use super::{Cell, Column, RowFault, parse_number};
use crate::Request;
use crate::assemble::Sieve;
use crate::error::{Error, Fault, listed, quoted};

const LABELS_SHOWN: usize = 10;

/// A label with its spelling taken out: `1`, `1.0` and `TRUE` are one value, as are `Yes` and `yes`.
#[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
enum Label {
    Integer(i128),
    Fraction(f64),
    Word(Vec<u8>),
}

impl Label {
    fn of(cell: &Cell) -> Self {
        match *cell {
            Cell::Bool(value) => return Self::Integer(value.into()),
            Cell::Integer(value) => return Self::Integer(value),
            _ => {}
        }
        let text = cell.to_text();
        let text = text.trim_ascii();
        if let Some(value) = parse_integer(text) {
            return Self::Integer(value);
        }
        #[expect(clippy::cast_possible_truncation, reason = "the value is whole and small")]
        match (parse_number(text), text.to_ascii_lowercase().as_slice()) {
            (Some(value), _) if value.fract() == 0.0 && value.abs() < 1e30 => Self::Integer(value as i128),
            (Some(value), _) => Self::Fraction(value),
            (_, b"true") => Self::Integer(1),
            (_, b"false") => Self::Integer(0),
            (_, word @ (b"t" | b"f" | b"yes" | b"no")) => Self::Word(word.to_vec()),
            _ => Self::Word(text.to_vec()),
        }
    }

    fn usual_class(&self) -> Option<bool> {
        match self {
            Self::Integer(value @ -1..=1) => Some(*value == 1),
            Self::Word(word) if word == b"t" || word == b"yes" => Some(true),
            Self::Word(word) if word == b"f" || word == b"no" => Some(false),
            _ => None,
        }
    }
}

/// The label values of a whole run.
pub(crate) struct LabelBook {
    positive: Option<(Label, String)>,
    one_vs_rest: bool,
    /// With the first spelling of each.
    seen: Mutex<Vec<(Label, String)>>,
    has_positive: AtomicBool,
}

/// The label values of some of a run's rows, which another process may have read.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct LabelsSeen {
    values: Vec<(Label, String)>,
    has_positive: bool,
}

impl LabelsSeen {
    pub fn merge(&mut self, other: Self) {
        self.has_positive |= other.has_positive;
        for (label, spelling) in other.values {
            if self.values.len() < LABELS_SHOWN && !self.values.iter().any(|(known, _)| *known == label) {
                self.values.push((label, spelling));
            }
        }
    }

    /// Refuses a third class, which no part need have seen alone. It may return a warning.
    pub fn check(&self, request: &Request) -> Result<Option<String>, Error> {
        if let Some((_, third)) = self.values.get(2).filter(|_| !request.one_vs_rest) {
            let seen = listed(self.values.iter().map(|(_, spelling)| spelling.clone()), LABELS_SHOWN);
            let error = Error::from(Fault::ThirdLabel { label: third.clone(), seen });
            return Err(error.in_column(request.label.as_deref().unwrap_or_default()));
        }
        let (seen, has_positive) = (self.values.clone().into(), self.has_positive.into());
        Ok(LabelBook { seen, has_positive, ..LabelBook::new(request)? }.warning())
    }
}

impl LabelBook {
    pub(crate) fn new(request: &Request) -> Result<Self, Fault> {
        if request.one_vs_rest && request.positive.is_none() {
            return Err(Fault::Usage(
                "--one-vs-rest needs --positive, to say which class is the one".to_owned(),
            ));
        }
        let positive = request
            .positive
            .as_ref()
            .map(|text| (Label::of(&Cell::text(text.as_bytes())), quoted(text.as_bytes())));
        Ok(Self {
            positive,
            one_vs_rest: request.one_vs_rest,
            seen: Mutex::default(),
            has_positive: AtomicBool::new(false),
        })
    }

    pub(crate) fn seen(&self) -> LabelsSeen {
        LabelsSeen { values: lock(&self.seen).clone(), has_positive: self.has_positive.load(Relaxed) }
    }

    fn warning(&self) -> Option<String> {
        let (_, positive) = self.positive.as_ref().filter(|_| !self.has_positive.load(Relaxed))?;
        let seen = listed(lock(&self.seen).iter().map(|(_, spelling)| spelling.clone()), LABELS_SHOWN);
        // With no label seen at all, the inputs were saved states.
        (!seen.is_empty()).then(|| {
            format!(
                "--positive {positive} never occurs, so every row read is negative; the labels include {seen}"
            )
        })
    }

    /// A class for each row of a batch. Rows that are filtered or missing hold either.
    pub(crate) fn read(&self, column: &Column, sieve: &mut Sieve) -> Result<Vec<bool>, RowFault> {
        let rows = sieve.rows.clone();
        if let Some(labels) = sieve.is_whole().then(|| self.read_plain(column, sieve)).flatten() {
            return Ok(labels);
        }
        let mut labels = vec![false; rows.len()];
        let mut known: Vec<(Cell, bool)> = Vec::new();
        for (row, label) in rows.zip(&mut labels) {
            if sieve.is_filtered(row) {
                continue;
            }
            let cell = column.cell(row);
            if let Some(&(_, class)) = known.iter().find(|(other, _)| is_same(&cell, other)) {
                *label = class;
            } else if cell.is_missing() {
                sieve.mark_missing(row, &cell).map_err(|fault| (row, fault))?;
            } else if let Some(class) = self.classify(&cell) {
                *label = class;
                if known.len() < LABELS_SHOWN {
                    known.push((cell, class));
                }
            } else {
                return Err((row, self.refusal(&cell, column, sieve)));
            }
        }
        Ok(labels)
    }

    /// The usual case, in loops that vectorize: at most two values, both good.
    fn read_plain(&self, column: &Column, sieve: &Sieve) -> Option<Vec<bool>> {
        let rows = sieve.rows.clone();
        let class = |offset: usize| self.classify(&column.cell(rows.start + offset));
        match column.plain {
            Plain::Bool(bits) => {
                two_valued(&bits.clone().sliced(rows.start, rows.len()).iter().collect::<Vec<_>>(), class)
            }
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
            Plain::None => None,
        }
    }

    /// `None` for a value that is missing, has no known class, or would be a third.
    fn classify(&self, cell: &Cell) -> Option<bool> {
        if cell.is_missing() || matches!(cell, Cell::NoElement { .. }) {
            return None;
        }
        let label = Label::of(cell);
        let class = self.class_of(&label)?;
        if class {
            self.has_positive.store(true, Relaxed);
        }

        if self.one_vs_rest && self.has_positive.load(Relaxed) {
            return Some(class);
        }
        let mut seen = lock(&self.seen);
        if !seen.iter().any(|(other, _)| *other == label) {
            if seen.len() == 2 {
                return self.one_vs_rest.then_some(class);
            }
            seen.push((label, cell.to_string()));
        }
        Some(class)
    }

    fn class_of(&self, label: &Label) -> Option<bool> {
        self.positive.as_ref().map_or_else(|| label.usual_class(), |(positive, _)| Some(label == positive))
    }

    fn refusal(&self, cell: &Cell, column: &Column, sieve: &Sieve) -> Fault {
        if let Cell::NoElement { index, length } = *cell {
            return Fault::NoElement { index, length };
        }
        let mut seen = lock(&self.seen).clone();
        let nearby = sieve.rows.clone().filter(|&row| !sieve.is_filtered(row)).map(|row| column.cell(row));
        for other in nearby.filter(|other| !other.is_missing()) {
            let label = Label::of(&other);
            if seen.len() < LABELS_SHOWN && !seen.iter().any(|(known, _)| *known == label) {
                seen.push((label, other.to_string()));
            }
        }
        let (label, values) = (cell.to_string(), seen.len());
        let seen = listed(seen.into_iter().map(|(_, spelling)| spelling), LABELS_SHOWN);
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
    let (first_class, second, second_class) = (class(0)?, values[other], class(other)?);
    let mut labels = vec![false; values.len()];
    let mut all_known = true;
    for (label, &value) in labels.iter_mut().zip(values) {
        all_known &= (value == first) | (value == second);
        *label = if value == first { first_class } else { second_class };
    }
    all_known.then_some(labels)
}
