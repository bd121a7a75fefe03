//! Values as the page's tables show them.

use bineval_model::{Delta, Evaluation, Interval, Metric, Point, PointMetric, Verdict};
use serde::Serialize;

use crate::output::numbers;
use crate::views::better::BetterModel;
use crate::views::gates;

/// A text of more characters than this is given a wider column.
const LONG_WORDS: usize = 60;

#[derive(Default, Serialize)]
pub(super) struct PageTable {
    pub(super) columns: Vec<String>,
    pub(super) rows: Vec<Vec<PageCell>>,
    /// Sentences under it.
    pub(super) remarks: Vec<String>,
}

/// A heading, and a cell for each row.
pub(super) type PageColumn = (String, Vec<PageCell>);

impl PageTable {
    pub(super) fn of_columns(columns: Vec<PageColumn>) -> Self {
        let mut table = Self::default();
        for (title, cells) in columns {
            table.columns.push(title);
            table.rows.resize_with(cells.len(), Vec::new);
            table.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
        }
        table
    }
}

pub(super) fn column<T>(title: impl ToString, results: &[&T], cell: impl Fn(&T) -> PageCell) -> PageColumn {
    (title.to_string(), results.iter().map(|result| cell(result)).collect())
}

#[derive(Default, Serialize)]
pub(super) struct PageCell {
    pub(super) text: String,
    /// Smaller lines under the text.
    pub(super) details: Vec<String>,
    /// The number to sort by, as JavaScript reads it.
    pub(super) key: Option<String>,
    /// Classes of the style sheet.
    pub(super) tone: Option<&'static str>,
    /// The low end, the value and the high end of a difference, in percent. Zero is at 50.
    pub(super) whisker: Option<[String; 3]>,
}

impl PageCell {
    pub(super) fn words(text: String) -> Self {
        let tone = if text.chars().count() > LONG_WORDS { "words long" } else { "words" };
        Self { text, tone: Some(tone), ..Self::default() }
    }

    /// A number that is already written out.
    pub(super) fn figure(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    pub(super) fn count(count: u64) -> Self {
        Self { text: numbers::count(count), key: Some(count.to_string()), ..Self::default() }
    }

    pub(super) fn number(value: Option<f64>) -> Self {
        Self {
            text: numbers::metric(value),
            key: value
                .filter(|value| !value.is_nan())
                .map(|value| format!("{value:?}").replace("inf", "Infinity")),
            tone: value.is_none().then_some("undefined"),
            ..Self::default()
        }
    }

    pub(super) fn metric(result: &Evaluation, metric: Metric) -> Self {
        let mut cell = Self::number(result.metric(metric));
        let bounds = result.bounds(metric).map(numbers::bounds);
        if cell.key.is_some() && (bounds.is_some() || result.is_approximate(metric)) {
            cell.text.insert(0, '~');
        }
        cell.details.extend(bounds.map(|[low, high]| format!("certainly {low} to {high}")));
        cell.details.extend(result.interval(metric).map(range));
        cell
    }

    /// Undefined where there is no point.
    pub(super) fn rate(point: Option<&Point>, metric: PointMetric) -> Self {
        let value = point.and_then(|point| point.metric(metric));
        let interval = point.and_then(|point| point.interval(metric));
        let mut cell = Self::number(value);
        if let Some(cost) = value.filter(|_| metric == PointMetric::Cost) {
            cell.text = numbers::weight(cost);
            cell.details.extend(interval.map(|interval| numbers::interval(interval, numbers::weight)));
        } else {
            cell.details.extend(interval.map(range));
        }
        cell
    }

    pub(super) fn verdict(verdict: &Verdict) -> Self {
        let value = Self::number(verdict.value);
        let (word, tone) = if verdict.passed { ("passed", "long good") } else { ("FAILED", "long bad") };
        let details = verdict.reason.iter().cloned().collect();
        Self { text: format!("{} {word}", gates::value(verdict)), details, tone: Some(tone), ..value }
    }

    /// The whisker shows differences from `-reach` to `reach`.
    pub(super) fn delta(delta: Option<Delta>, better: Option<BetterModel>, reach: f64) -> Self {
        let mut cell = Self::number(delta.as_ref().map(|delta| delta.value));
        let Some(delta) = delta else { return cell };
        cell.text = numbers::difference(delta.value);
        let Some(interval @ Interval { low, high, .. }) = delta.interval else {
            cell.details.push("no interval".to_owned());
            return cell;
        };
        cell.details.push(numbers::interval(interval, numbers::difference));
        let (tone, word) = match better {
            Some(BetterModel::Candidate) => (Some("good"), ", better"),
            Some(BetterModel::Baseline) => (Some("bad"), ", worse"),
            _ => (None, ""),
        };
        cell.tone = tone;
        cell.details.extend(delta.q.map(|q| format!("q {}{word}", numbers::p_value(q))));
        let percent = |value: f64| format!("{:.1}", 50.0 + 50.0 * (value / reach).clamp(-1.0, 1.0));
        cell.whisker = Some([low, delta.value, high].map(percent));
        cell
    }
}

/// How far from zero a whisker must reach to show nine in ten of `deltas` whole.
pub(super) fn reach(deltas: impl Iterator<Item = Delta>) -> f64 {
    let intervals = deltas.filter_map(|delta| delta.interval);
    let mut reaches: Vec<_> = intervals.map(|interval| interval.high.max(-interval.low)).collect();
    reaches.sort_by(f64::total_cmp);
    reaches
        .get(reaches.len() * 9 / 10)
        .map(|reach| reach * 1.1)
        .filter(|reach| reach.is_normal())
        .unwrap_or(1.0)
}

fn range(interval: Interval) -> String {
    numbers::interval(interval, |end| numbers::metric(Some(end)))
}
