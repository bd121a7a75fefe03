//! Seeded rows with several scores, and with columns to slice and group by.

use bineval_oracle::Column;
use bineval_tests::data::Rows;
use bineval_tests::strategies::Recipe;
use chrono::NaiveDate;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

pub(crate) const SCORES: [&str; 3] = ["s", "t", "u"];

/// Words that must stay apart, and that sort otherwise by letter or by number than by byte.
const WORDS: [&str; 9] = ["b", "B", "a,b", "a", "Zürich", "say \"hi\"", "10", "9", "<i>=x/y"];

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    Text,
    /// From -2 up.
    Integer,
    /// Neighbours that float64 cannot tell apart.
    HugeInteger,
    Boolean,
    /// From just before 1970.
    Date,
}

impl Kind {
    pub(crate) const ALL: [Self; 5] =
        [Self::Text, Self::Integer, Self::HugeInteger, Self::Boolean, Self::Date];

    /// What a typed file stores.
    pub(super) fn number(self, code: u32) -> i64 {
        match self {
            Self::Text | Self::Integer | Self::Date => i64::from(code) - 2,
            Self::HugeInteger => i64::MAX - i64::from(code),
            Self::Boolean => i64::from(code % 2),
        }
    }

    pub(super) fn text(self, code: u32) -> String {
        let number = self.number(code);
        match self {
            Self::Text => {
                WORDS.get(code as usize).map_or_else(|| format!("user-{code}"), |&word| word.into())
            }
            Self::Integer | Self::HugeInteger => number.to_string(),
            Self::Boolean => (number == 1).to_string(),
            Self::Date => NaiveDate::from_epoch_days(number.try_into().unwrap()).unwrap().to_string(),
        }
    }
}

/// A column of discrete values. Each code stands for one value of the kind.
#[derive(Clone)]
pub(crate) struct Key {
    pub(crate) name: &'static str,
    pub(crate) kind: Kind,
    pub(crate) codes: Vec<Option<u32>>,
}

impl Key {
    pub(crate) fn column(&self) -> Column {
        let values = self.codes.iter().map(|code| code.map(|code| self.kind.text(code)));
        Column { name: self.name.to_owned(), values: values.collect() }
    }
}

/// The label is `y`, the weight `w`, and the scores are named by [`SCORES`].
#[derive(Clone)]
pub(crate) struct Table {
    /// They have the same labels and weights.
    pub(crate) models: Vec<Rows>,
    pub(crate) keys: Vec<Key>,
}

impl Table {
    pub(crate) fn new(rows: Rows) -> Self {
        Self { models: vec![rows], keys: Vec::new() }
    }

    /// Two models of one shape, which agree on every third row.
    pub(crate) fn of_two_models(recipe: Recipe, second_float32: bool) -> Self {
        let mut scores = Rows::draw(recipe.shape, recipe.rows, recipe.seed + 1).scores;
        let first = recipe.make();
        scores.iter_mut().zip(&first.scores).step_by(3).for_each(|(score, &same)| *score = same);
        Self::new(first).with_model(scores, second_float32)
    }

    pub(crate) fn with_model(mut self, scores: Vec<f64>, float32: bool) -> Self {
        self.models.push(Rows { scores, narrow_scores: None, ..self.models[0].clone() }.narrowed(float32));
        self
    }

    pub(crate) fn with_key(
        mut self,
        name: &'static str,
        kind: Kind,
        code: impl FnMut(u32) -> Option<u32>,
    ) -> Self {
        self.keys.push(Key { name, kind, codes: (0..).take(self.len()).map(code).collect() });
        self
    }

    /// Low codes are commoner than high ones, and a tenth of the rows are null.
    pub(crate) fn with_random_key(self, name: &'static str, kind: Kind, distinct: u32) -> Self {
        let mut random = Random::seed_from_u64(u64::MAX / 3 + (self.len() + self.keys.len()) as u64);
        self.with_key(name, kind, |_| {
            let code = random.random_range(0..distinct).min(random.random_range(0..distinct));
            random.random_bool(0.9).then_some(code)
        })
    }

    /// The same without nulls, as a cluster must be.
    pub(crate) fn with_random_ids(self, name: &'static str, kind: Kind, distinct: u32) -> Self {
        let mut table = self.with_random_key(name, kind, distinct);
        table.keys.last_mut().unwrap().codes.iter_mut().for_each(|code| *code = code.or(Some(0)));
        table
    }

    pub(crate) fn len(&self) -> usize {
        self.models[0].len()
    }

    pub(crate) fn key(&self, name: &str) -> &Key {
        self.keys.iter().find(|key| key.name == name).unwrap()
    }

    pub(crate) fn pick(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        let rows: Vec<usize> = rows.into_iter().collect();
        let key = |key: &Key| Key { codes: rows.iter().map(|&row| key.codes[row]).collect(), ..*key };
        Self {
            models: self.models.iter().map(|model| model.pick(&rows)).collect(),
            keys: self.keys.iter().map(key).collect(),
        }
    }

    pub(crate) fn sorted_by(&self, key: &str) -> Self {
        let (codes, mut order) = (&self.key(key).codes, Vec::from_iter(0..self.len()));
        order.sort_by_key(|&row| codes[row]);
        self.pick(order)
    }

    /// Each part meets the values of a key in an order of its own.
    pub(crate) fn split(&self, parts: usize) -> Vec<Self> {
        (0..parts).map(|part| self.pick(self.len() * part / parts..self.len() * (part + 1) / parts)).collect()
    }
}
