//! Charts over time, for each slicing that has a period. They are in order of time, and have the slices past the top.

use std::collections::BTreeMap;

use anyhow::Result;
use bineval_model::{Method, Slice};
use chrono::{NaiveDate, NaiveDateTime};
use serde::Serialize;

use super::axis::{Axis, Scale};
use super::chart::{Chart, PALETTE, Pen, Stroke};
use super::figures::{LOW, PageFigure};
use super::outline::Outline;
use super::trends::{PeriodValue, Trend, Trending};
use super::words;
use crate::output::numbers::{self, count};

/// How the key of each kind of period starts, and the most hours that such a period lasts.
const UNITS: [(&str, i64); 5] =
    [("hour(", 1), ("day(", 24), ("week(", 7 * 24), ("month(", 31 * 24), ("year(", 366 * 24)];
const MOST_SLICINGS: usize = 3;
/// With more periods than this, dots would hide the line.
const MOST_DOTS: usize = 60;

#[derive(Default, Serialize)]
pub(super) struct Periods {
    timelines: Vec<Timeline>,
    remarks: Vec<String>,
}

#[derive(Serialize)]
struct Timeline {
    title: String,
    figures: Vec<PageFigure>,
    remarks: Vec<String>,
}

/// A result, placed in time.
struct Dated<'a, T> {
    /// In seconds.
    start: i64,
    label: &'a str,
    series: usize,
    /// The other values of its slice.
    rest: String,
    result: &'a T,
}

impl Periods {
    /// Each chart has the latest `most_periods`.
    pub(super) fn new<T: Trending>(outline: &Outline<T>, most_periods: usize) -> Result<Self> {
        let mut slicings: Vec<(Vec<&str>, Vec<Dated<T>>)> = Vec::new();
        for (index, series) in outline.series.iter().enumerate() {
            for dated in series.all_slices().filter_map(|result| Dated::of(result, index)) {
                let keys = Vec::from_iter(dated.result.slice().values().map(|(key, _)| key));
                match slicings.iter_mut().find(|(others, _)| *others == keys) {
                    Some((_, results)) => results.push(dated),
                    None => slicings.push((keys, vec![dated])),
                }
            }
        }
        if slicings.is_empty() {
            return Ok(Self::default());
        }
        let band = match outline.report.confidence {
            Some(level) => format!("A band is the {} of each period.", numbers::interval_heading(level)),
            None if outline.report.method == Method::Binned => {
                "A band holds the exact value for certain. It is not a confidence interval.".to_owned()
            }
            None => "Ask for confidence intervals to get a band around each line.".to_owned(),
        };
        let cut = words::only_first(MOST_SLICINGS, slicings.len(), "slicings by time are drawn");
        let timelines = slicings
            .into_iter()
            .take(MOST_SLICINGS)
            .map(|(keys, results)| Timeline::new(&keys, results, outline, most_periods));
        Ok(Self {
            timelines: timelines.collect::<Result<_>>()?,
            remarks: [band].into_iter().chain(cut).collect(),
        })
    }
}

impl<'a, T: Trending> Dated<'a, T> {
    /// `None` unless its slice has a period, which is not null.
    fn of(result: &'a T, series: usize) -> Option<Self> {
        let (key, label) = period(result.slice())?;
        let day = || NaiveDate::parse_from_str(label, "%Y-%m-%d").map(NaiveDateTime::from);
        let start = NaiveDateTime::parse_from_str(label, "%Y-%m-%d %H:%M:%S").or_else(|_| day()).ok()?;
        let rest = words::pairs(result.slice().values().filter(|&(other, _)| other != key));
        let label = label.strip_suffix(":00").unwrap_or(label);
        Some(Self { start: start.and_utc().timestamp(), label, series, rest, result })
    }
}

fn period(slice: &Slice) -> Option<(&str, &str)> {
    let (key, value) = slice.values().find(|(key, _)| longest_seconds(key).is_some())?;
    Some((key, value?))
}

fn longest_seconds(key: &str) -> Option<i64> {
    UNITS.iter().find(|(start, _)| key.starts_with(start)).map(|(_, hours)| hours * 3600)
}

impl Timeline {
    fn new<T: Trending>(
        keys: &[&str],
        results: Vec<Dated<T>>,
        outline: &Outline<T>,
        most_periods: usize,
    ) -> Result<Self> {
        let mut remarks = Vec::new();
        let labels: BTreeMap<_, _> = results.iter().map(|dated| (dated.start, dated.label)).collect();
        if labels.len() > most_periods {
            let [shown, all] = [most_periods, labels.len()].map(|periods| count(periods as u64));
            remarks.push(format!("Only the latest {shown} of {all} periods are drawn."));
        }
        let labels = Vec::from_iter(labels.iter().skip(labels.len().saturating_sub(most_periods)));
        let time = Axis::labelled(
            "Start of the period (UTC)",
            labels.iter().map(|&(&start, &label)| (start as f64, label.to_owned())).collect(),
        );

        let mut tracks: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for dated in results.iter().filter(|dated| time.holds(dated.start as f64)) {
            tracks.entry((dated.rest.as_str(), dated.series)).or_default().push((dated.start, dated.result));
        }
        let most_tracks = PALETTE.len() / T::ROLES.len();
        remarks.extend(words::only_first(most_tracks, tracks.len(), "series are drawn"));
        let name = |&(rest, series): &(&str, usize)| match (rest, outline.series.len()) {
            ("", _) => outline.series[series].name.clone(),
            (_, 1) => rest.to_owned(),
            _ => format!("{}: {rest}", outline.series[series].name),
        };
        let names = Vec::from_iter(tracks.keys().take(most_tracks).map(name));
        let names = words::distinct(names.iter().map(String::as_str), words::LONGEST_IN_LEGEND);
        let mut tracks = Vec::from_iter(names.into_iter().zip(tracks.into_values()));
        tracks.iter_mut().for_each(|(_, results)| results.sort_by_key(|&(start, _)| start));

        let mut figures = Vec::new();
        for trend in T::trends(outline) {
            let Some(chart) = chart(&trend, &tracks, &time, !outline.report.run.has_two_samples()) else {
                continue;
            };
            figures.push(PageFigure::new(&trend.title, "", &chart, LOW)?);
        }
        Ok(Self { title: words::name(&keys.join(" and ")), figures, remarks })
    }
}

/// A name, and its results in order of time.
type Track<'a, T> = (String, Vec<(i64, &'a T)>);

/// `None` if the figure is nowhere defined.
fn chart<T: Trending>(
    trend: &Trend<T>,
    tracks: &[Track<T>],
    time: &Axis,
    shares_rows: bool,
) -> Option<Chart> {
    let mut lines: Vec<(String, Pen, Vec<_>)> = Vec::new();
    for (track, (name, results)) in tracks.iter().enumerate() {
        let step = period(results[0].1.slice()).and_then(|(key, _)| longest_seconds(key)).unwrap_or(0);
        for (side, (ending, read)) in trend.lines.iter().enumerate() {
            let reading = |result| read(result).filter(|reading| reading.value.is_finite());
            let mut readings = Vec::new();
            for (place, &(start, result)) in results.iter().enumerate() {
                // A period that is hidden, or has no rows, breaks the line too.
                if place > 0 && start - results[place - 1].0 > step {
                    readings.push(((start - step) as f64, None));
                }
                readings.push((start as f64, reading(result)));
            }
            // A track is named for its candidate, and on the same rows the baseline is another score.
            let name = match side == 0 && trend.lines.len() > 1 && shares_rows {
                true => baseline_name(results[0].1),
                false => name.clone(),
            } + ending;
            if lines.iter().all(|(other, ..)| *other != name) {
                lines.push((name, Pen::nth(T::ROLES.len() * track + trend.first_pen + side), readings));
            }
        }
    }
    let readings = lines.iter().flat_map(|(.., readings)| readings).filter_map(|&(_, reading)| reading);
    let values = readings.flat_map(|PeriodValue { value, band }| band.into_iter().flatten().chain([value]));
    let values = Vec::from_iter(values.filter(|value| value.is_finite()));
    let guide = trend.guide.map(|(value, _)| value);
    let low = values.iter().copied().reduce(f64::min)?.min(guide.unwrap_or(f64::INFINITY));
    let high = values.iter().copied().chain(guide).fold(low, f64::max);
    let margin = ((high - low) * 0.06).max(high.abs() * 1e-3).max(1e-9);

    let mut chart = Chart::new(time.clone(), Axis::new("", Scale::Linear, low - margin, high + margin));
    for (name, pen, readings) in lines {
        draw(&mut chart, pen, &readings);
        chart.name(pen, name);
    }
    if let Some((value, name)) = trend.guide {
        chart.plot(Pen::GUIDE, [(f64::NEG_INFINITY, value), (f64::INFINITY, value)]);
        chart.name(Pen::GUIDE, name);
    }
    Some(chart)
}

fn baseline_name<T: Trending>(result: &T) -> String {
    let key = period(result.slice()).map(|(key, _)| key);
    let rest = words::pairs(result.slice().values().filter(|&(other, _)| Some(other) != key));
    let score = &result.sides()[0].score;
    let name = if rest.is_empty() { score.clone() } else { format!("{score}: {rest}") };
    words::shortened(&name, words::LONGEST_IN_LEGEND)
}

/// A period with no value breaks the line, and one with no interval breaks the band.
fn draw(chart: &mut Chart, pen: Pen, readings: &[(f64, Option<PeriodValue>)]) {
    for stretch in stretches(readings.iter().map(|&(start, reading)| Some((start, reading?.band?)))) {
        let edge = |end: usize| stretch.iter().map(move |&(start, band)| (start, band[end]));
        let stroke = if stretch.len() == 1 { Stroke::Whiskers } else { Stroke::Band };
        chart.mark(pen.with(stroke), edge(0).chain(edge(1).rev()));
    }
    for stretch in stretches(readings.iter().map(|&(start, reading)| Some((start, reading?.value)))) {
        if readings.len() <= MOST_DOTS || stretch.len() == 1 {
            chart.mark(pen.with(Stroke::Dots), stretch.iter().copied());
        }
        chart.plot(pen, stretch);
    }
}

/// The runs of items between those that are missing.
fn stretches<V: Copy>(items: impl Iterator<Item = Option<V>>) -> Vec<Vec<V>> {
    let items: Vec<_> = items.collect();
    let runs = items.split(Option::is_none).filter(|run| !run.is_empty());
    runs.map(|run| run.iter().copied().flatten().collect()).collect()
}
