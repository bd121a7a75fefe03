//! The ends of an interval, and what it means for an engine's interval to be the same.

use serde_json::Value;

use crate::units::StandardError;

/// For what follows from Student's distribution, whose long series loses some digits.
pub(crate) const LOOSE_TOLERANCE: f64 = 1e-10;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Form {
    Symmetric,
    /// Symmetric, as far as that is from 0 to 1.
    Clipped,
    Logarithmic,
    /// The same, but undefined at an `se` of 0.
    Unbounded,
    /// Wilson's at the effective size, or else at this number of units.
    Share(f64),
    /// Wilson's at the effective size, or else at Kish's. `shares` are those of hits and of misses, where the rate is
    /// a proportion: 1 less the rate may have no digits left.
    Rate {
        least: f64,
        shares: Option<[f64; 2]>,
        kish: f64,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Interval {
    pub(crate) error: StandardError,
    pub(crate) form: Form,
}

impl Interval {
    /// `value` is the engine's, and `size` that of the largest term that went into it.
    ///
    /// Effective sizes and logarithms magnify rounding, so `se` is held to the oracle's, and the ends to that `se`.
    pub(crate) fn compare(&self, value: f64, size: f64, found: &Value) -> Result<(), String> {
        if matches!(self.form, Form::Unbounded)
            && found["se"].as_f64() <= Some(0.0)
            && self.error.is_near(0.0, size)
        {
            return crate::compare(&Value::Null, found);
        }
        let se = found["se"].as_f64().filter(|&se| self.error.is_near(se, size));
        let se = se.ok_or_else(|| format!("{found} lacks se {:e}", self.error.se))?;
        let ends = self.ends(value, se);
        let has_end = |(key, end): (&str, f64)| {
            let slack = LOOSE_TOLERANCE * end.abs().max(value.abs()).max(1.0);
            found[key].as_f64().is_some_and(|found| (found - end).abs() <= slack)
        };
        let has_ends = ["low", "high"].into_iter().zip(ends).all(has_end);
        has_ends.then_some(()).ok_or_else(|| format!("{found} around {value} lacks the ends {ends:?}"))
    }

    fn ends(&self, value: f64, se: f64) -> [f64; 2] {
        let critical_value = self.error.distribution.critical_value;
        let reaches = [-critical_value * se, critical_value * se];
        let effective_size = |[hits, misses]: [f64; 2], se: f64| {
            Some(hits / se * (misses / se)).filter(|size| *size > 0.0 && size.is_finite())
        };
        match self.form {
            Form::Symmetric => reaches.map(|reach| value + reach),
            Form::Clipped => reaches.map(|reach| (value + reach).clamp(0.0, 1.0)),
            Form::Logarithmic | Form::Unbounded if value == 0.0 => [0.0; 2],
            Form::Logarithmic | Form::Unbounded => {
                reaches.map(|reach| (value * (reach / value).exp()).min(f64::MAX))
            }
            Form::Share(units) => {
                let shares = [value, 1.0 - value];
                wilson(shares, effective_size(shares, se).unwrap_or(units), critical_value)
            }
            Form::Rate { least, shares, kish } => {
                let width = 1.0 - least;
                let shares = shares.unwrap_or([(value - least) / width, (1.0 - value) / width]);
                let size = effective_size(shares, se / width).unwrap_or(kish);
                wilson(shares, size, critical_value).map(|end| least + width * end)
            }
        }
    }
}

/// The two shares from which the observed one is just z standard errors away.
fn wilson([hits, misses]: [f64; 2], n: f64, z: f64) -> [f64; 2] {
    let root = z * (z * z + 4.0 * n * hits * misses).sqrt();
    [-root, root].map(|root| (2.0 * n * hits + z * z + root) / (2.0 * (n + z * z)))
}
