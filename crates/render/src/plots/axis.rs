//! Axes: where a value lies between 0 and 1 along one, and which values get a label.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

/// The share of an axis that is set aside at an end for values beyond its range.
const GUTTER: f64 = 0.07;
/// The share of an axis that a character of a label takes.
const CHARACTER: f64 = 0.022;
/// The share of an axis that a label may reach past its end.
const OVERHANG: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scale {
    Linear,
    Log,
    Logit,
    Probit,
}

impl Scale {
    /// Infinite for a value at the end of the scale's domain, such as 0 on a log scale.
    pub(super) fn apply(self, value: f64) -> f64 {
        match self {
            // Halved, so that the difference of two finite scores is finite.
            Self::Linear => value / 2.0,
            Self::Log => value.ln(),
            Self::Logit => value.ln() - (-value).ln_1p(),
            Self::Probit => bineval_model::normal::normal_quantile(value),
        }
    }
}

#[derive(Clone)]
pub(super) struct Axis {
    pub(super) title: String,
    scale: Scale,
    low: f64,
    high: f64,
    /// The labels of the gutters below and above the range.
    gutters: [Option<String>; 2],
    /// Values with their labels, to take the place of round numbers.
    labels: Option<Vec<(f64, String)>>,
}

impl Axis {
    pub(super) fn new(title: &str, scale: Scale, low: f64, high: f64) -> Self {
        let title = match scale {
            Scale::Linear => title.to_owned(),
            Scale::Log => format!("{title} (log scale)"),
            Scale::Logit => format!("{title} (logit scale)"),
            Scale::Probit => format!("{title} (probit scale)"),
        };
        Self { title, scale, low, high, gutters: [None, None], labels: None }
    }

    pub(super) fn unit(title: &str) -> Self {
        Self::new(title, Scale::Linear, 0.0, 1.0)
    }

    /// Spans `labels`, which ascend, and shows as many of them as fit.
    pub(super) fn labelled(title: &str, labels: Vec<(f64, String)>) -> Self {
        let [low, high] = [labels.first(), labels.last()].map(|end| end.map_or(0.0, |&(value, _)| value));
        let margin = ((high - low) * 0.03).max(1.0);
        Self { labels: Some(labels), ..Self::new(title, Scale::Linear, low - margin, high + margin) }
    }

    /// Sets room aside for those of `values` that are out of range. Without it they lie on the edge.
    pub(super) fn with_gutters(mut self, values: impl Iterator<Item = f64> + Clone) -> Self {
        let name = |mut beyond: Vec<f64>, several: &str| {
            beyond.dedup();
            match beyond[..] {
                [] => None,
                [only] if label(only).len() <= 6 => Some(label(only)),
                _ => Some(several.to_owned()),
            }
        };
        self.gutters = [
            name(values.clone().filter(|&value| value < self.low).collect(), "less"),
            name(values.filter(|&value| value > self.high).collect(), "more"),
        ];
        self
    }

    pub(super) fn holds(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub(super) fn position(&self, value: f64) -> f64 {
        let [below, above] = self.gutters.each_ref().map(|gutter| gutter.as_ref().map_or(0.0, |_| GUTTER));
        if value < self.low {
            return below / 3.0;
        }
        if value > self.high {
            return 1.0 - above / 3.0;
        }
        let [low, high, value] = [self.low, self.high, value].map(|value| self.scale.apply(value));
        let share = if high > low { (value - low) / (high - low) } else { 0.5 };
        below + share * (1.0 - below - above)
    }

    /// Positions with their labels, none of which overlap.
    fn ticks(&self) -> Vec<(f64, String)> {
        let ends = [f64::NEG_INFINITY, f64::INFINITY].map(|end| self.position(end));
        let gutters = ends.into_iter().zip(&self.gutters).filter_map(|(at, name)| Some((at, name.clone()?)));
        let mut ticks: Vec<_> = gutters.collect();
        let round = || self.round_values().into_iter().map(|value| (value, label(value))).collect();
        for (value, text) in self.labels.clone().unwrap_or_else(round) {
            let at = self.position(value);
            let is_within =
                self.labels.is_none() || at + CHARACTER * text.len() as f64 / 2.0 <= 1.0 + OVERHANG;
            let is_clear = |(other, name): &(f64, String)| {
                (at - other).abs() > CHARACTER * ((text.len() + name.len()) as f64 / 2.0 + 1.5)
            };
            if is_within && ticks.iter().all(is_clear) {
                ticks.push((at, text));
            }
        }
        ticks
    }

    /// The roundest come first.
    fn round_values(&self) -> Vec<f64> {
        let multiples = |digits: &[i32]| -> Vec<f64> {
            let powers = |digit| (-320..=308).rev().map(move |power| decimal(f64::from(digit), power));
            let values = digits.iter().copied().flat_map(powers);
            let values: Vec<_> = match self.scale {
                Scale::Linear => Vec::new(),
                Scale::Log => values.collect(),
                Scale::Logit | Scale::Probit => {
                    let tails = values.filter(|&value| value < 0.5).flat_map(|value| [value, 1.0 - value]);
                    [0.5].into_iter().chain(tails).collect()
                }
            };
            values.into_iter().filter(|&value| self.holds(value)).collect()
        };
        let choices = [multiples(&[1]), multiples(&[1, 2, 5])];
        choices.into_iter().find(|values| values.len() >= 3).unwrap_or_else(|| self.even_values())
    }

    fn even_values(&self) -> Vec<f64> {
        let least_step = self.high / 6.5 - self.low / 6.5;
        if !least_step.is_normal() {
            return vec![self.low];
        }
        #[expect(clippy::cast_possible_truncation, reason = "the exponent of a finite number is small")]
        let power = least_step.log10().floor() as i32;
        let digit = [1.0, 2.0, 5.0].into_iter().find(|&digit| decimal(digit, power) >= least_step);
        let digit = digit.unwrap_or(10.0);
        let first = (self.low / decimal(digit, power)).floor();
        let values = (0..9).map(|step| decimal((first + f64::from(step)) * digit, power));
        values.filter(|&value| self.holds(value)).collect()
    }
}

/// The number nearest to `whole` times ten to the `power`, which a product may miss.
fn decimal(whole: f64, power: i32) -> f64 {
    format!("{whole}e{power}").parse().unwrap_or(f64::NAN)
}

fn label(value: f64) -> String {
    // Adding zero drops the sign of a negative zero.
    let plain = (value + 0.0).to_string();
    match value {
        _ if plain.len() <= 6 => plain,
        0.9999..1.0 if format!("{:.1e}", 1.0 - value).starts_with("1.0e") => format!("1-{:.0e}", 1.0 - value),
        _ => std::cmp::min_by_key(plain, format!("{value:e}"), String::len),
    }
}

/// plotters is given positions, not values, so that it meets no infinity.
impl Ranged for &Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    #[expect(clippy::cast_possible_truncation, reason = "a position is between 0 and 1")]
    fn map(&self, position: &f64, (start, end): (i32, i32)) -> i32 {
        start + (position * f64::from(end - start)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() {
            return Vec::new();
        }
        self.ticks().into_iter().map(|(position, _)| position).collect()
    }

    fn range(&self) -> Range<f64> {
        0.0..1.0
    }
}

impl ValueFormatter<f64> for &Axis {
    fn format_ext(&self, position: &f64) -> String {
        self.ticks().into_iter().find(|(at, _)| at == position).map(|(_, text)| text).unwrap_or_default()
    }
}
