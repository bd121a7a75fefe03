//! Whether a file's numbers use a point or a comma for decimals.
//!
//! `1,234` and `1.234` are read as decimals, but either could mean 1234. A file that has one is
//! refused at its end, unless its other numbers show that the reading was right.

use crate::error::{Error, Fault, quoted};

#[derive(Default)]
pub(crate) struct DecimalMarks {
    point: Evidence,
    comma: Evidence,
    /// Semicolons between fields are what spreadsheets use where decimals take a comma.
    pub(crate) expects_commas: bool,
}

#[derive(Default)]
struct Evidence {
    /// Some number, such as `0,5`, can only be a decimal.
    is_decimal: bool,
    doubt: Option<Doubt>,
}

enum Doubt {
    InRow(usize, Fault),
    Placed(Error),
}

impl DecimalMarks {
    #[inline]
    pub(crate) fn note(&mut self, number: &[u8], row: usize) {
        let Some(mark) = number.iter().position(|&byte| byte == b'.' || byte == b',') else { return };
        let evidence = if number[mark] == b'.' { &mut self.point } else { &mut self.comma };
        if evidence.is_decimal {
            return;
        }
        if may_separate_thousands(number, mark) {
            evidence.doubt.get_or_insert_with(|| Doubt::InRow(row, Fault::AmbiguousNumber(quoted(number))));
        } else {
            evidence.is_decimal = true;
        }
    }

    /// Whether a number with a point can tell nothing more.
    #[inline]
    pub(super) fn knows_the_point(&self) -> bool {
        self.point.is_decimal
    }

    /// Turns the doubts of the column just read into errors that say where they are.
    pub(crate) fn place(&mut self, explain: impl Fn(usize, Fault) -> Error) {
        for evidence in [&mut self.point, &mut self.comma] {
            evidence.doubt = evidence.doubt.take().map(|doubt| match doubt {
                Doubt::InRow(row, fault) => Doubt::Placed(explain(row, fault)),
                placed => placed,
            });
        }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        for (ours, theirs) in [(&mut self.point, other.point), (&mut self.comma, other.comma)] {
            ours.is_decimal |= theirs.is_decimal;
            ours.doubt = ours.doubt.take().or(theirs.doubt);
        }
    }

    pub(crate) fn check(&mut self) -> Result<(), Error> {
        let point = self.point.is_decimal;
        let comma = self.comma.is_decimal;
        let has_points = point || self.point.doubt.is_some();
        let doubted_comma =
            self.comma.doubt.take().filter(|_| !comma && (has_points || !self.expects_commas));
        let doubted_point = self.point.doubt.take().filter(|_| !point && comma);
        match doubted_comma.or(doubted_point) {
            Some(Doubt::Placed(error)) => Err(error),
            Some(Doubt::InRow(_, fault)) => Err(fault.into()),
            None => Ok(()),
        }
    }
}

pub(crate) fn may_separate_thousands(number: &[u8], mark: usize) -> bool {
    let whole = number[..mark].trim_ascii();
    let fraction = number[mark + 1..].trim_ascii();
    let whole = whole.strip_prefix(b"-").or(whole.strip_prefix(b"+")).unwrap_or(whole);
    matches!(whole, [b'1'..=b'9', ..])
        && whole.len() <= 3
        && fraction.len() == 3
        && fraction.iter().all(u8::is_ascii_digit)
}

/// The marks of a batch. Those of one side of a join say nothing of the other's.
pub(crate) struct BatchMarks<'a> {
    pub(crate) of_sides: [DecimalMarks; 2],
    /// The side of each wanted column, or empty if all are on the first.
    sides: &'a [usize],
}

impl<'a> BatchMarks<'a> {
    pub(crate) fn new(sides: &'a [usize]) -> Self {
        Self { of_sides: Default::default(), sides }
    }

    /// For the wanted column with this place.
    pub(crate) fn of(&mut self, column: usize) -> &mut DecimalMarks {
        &mut self.of_sides[self.sides.get(column).copied().unwrap_or(0)]
    }
}
