//! 95% intervals cover the truth when users repeat, where those that take rows as independent do not.
//!
//! Users are drawn with replacement from a fixed population, so the oracle's figures for that population are the
//! truth. `--nocapture` prints each coverage.

use std::collections::BTreeMap;
use std::ops::Range;

use bineval::compare_files;
use bineval_oracle::{Column, Ids, Settings};
use bineval_tests::check::options;
use bineval_tests::data::Rows;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use serde_json::{Value, json};

use crate::dumps::{Dump, Format, Kind, Table};

const POPULATION: usize = 20_000;
/// A true coverage of 95% is then measured with a standard error of half a point.
const TRIALS: u64 = 2000;
const NOMINAL: Range<f64> = 0.93..0.97;
/// The same with a standard error of 1.3 points, which is quick and still tells a wrong formula.
const FEW_TRIALS: u64 = 300;
const ROUGHLY_NOMINAL: Range<f64> = 0.9..0.99;
const TRIALS_BY_ROW: u64 = 200;

/// By the name that a gate would have.
type Figures = BTreeMap<String, f64>;

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    User,
    Row,
}

#[derive(Clone, Copy, Debug)]
struct Design {
    /// In each sample.
    users: usize,
    /// The mean for a user. Sizes are lognormal, and a tenth of the users have about a third of the rows.
    rows: f64,
    prevalence: f64,
}

struct Population {
    table: Table,
    rows_of_users: Vec<Range<usize>>,
    settings: Settings,
    truths: Figures,
}

impl Population {
    /// A user has a leaning that the models half see, and an error under each model that all the user's rows share.
    /// Each row has a lognormal sampling weight.
    fn new(design: Design) -> Self {
        let mut random = Random::seed_from_u64(1);
        let mut normal = || random.sample::<f64, _>(StandardNormal);
        let sigmoid = |logit: f64| 1.0 / (1.0 + (-logit).exp());
        let (mut rows_of_users, mut logits, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..POPULATION {
            let (size, start) = (design.rows * (0.8 * normal() - 0.32).exp(), logits.len());
            let (leaning, errors) = (0.8 * normal(), [0.4 * normal(), 0.3 * normal()]);
            while ((logits.len() - start) as f64) < size {
                let own = 1.2 * normal();
                let seen = |model: usize, noise: f64| own + leaning / 2.0 + errors[model] + noise;
                logits.push([own + leaning, seen(0, 0.8 * normal()), seen(1, 0.4 * normal())]);
                weights.push((0.5 * normal()).exp());
            }
            rows_of_users.push(start..logits.len());
        }
        let prevalence =
            |shift: f64| logits.iter().map(|row| sigmoid(row[0] + shift)).sum::<f64>() / logits.len() as f64;
        let shift = (0..8).fold(0.0, |shift, _| shift + (design.prevalence / prevalence(shift)).ln());
        let [chances, baseline, candidate] =
            [0, 1, 2].map(|column| Vec::from_iter(logits.iter().map(|row| sigmoid(row[column] + shift))));
        let rows = Rows::new(chances.into_iter().map(|chance| random.random_bool(chance)).zip(baseline));
        let table = Table::new(Rows { weights: Some(weights), ..rows }).with_model(candidate, false);
        let settings =
            Settings { thresholds: vec![2.0 * design.prevalence], beta: Some(2.0), ..Settings::default() };
        let truths = truths(&table, &rows_of_users, &settings);
        Self { table, rows_of_users, settings, truths }
    }

    /// A user who is drawn twice is two users.
    fn sample(&self, users: usize, seed: u64) -> Dump {
        let mut random = Random::seed_from_u64(seed);
        let mut draw = || self.rows_of_users[random.random_range(0..self.rows_of_users.len())].clone();
        let (ids, rows): (Vec<u32>, Vec<usize>) =
            (0..).take(users).flat_map(|id| draw().map(move |row| (id, row))).unzip();
        Dump::new(
            self.table.pick(rows).with_key("user", Kind::Integer, |row| Some(ids[row as usize])),
            &[Format::Arrow],
        )
    }

    /// The share of samples in which each interval holds its truth.
    fn coverages(&self, users: usize, unit: Unit, trials: u64) -> Figures {
        let options = options(&self.settings).threads(1);
        let trial = |seed| {
            let dump = self.sample(users, seed);
            let files = if unit == Unit::User { dump.files().gauc("user") } else { dump.files() };
            let result = json!(compare_files(&files, &options).unwrap().results[0]);
            Vec::from_iter(self.truths.iter().map(|(name, truth)| holds(&result, name, truth)))
        };
        // Not rayon's threads: one that waits for the engine's pool would start more trials, until its stack ran out.
        let outcomes: Vec<_> = std::thread::scope(|scope| {
            let halves = [0, 1]
                .map(|first| scope.spawn(move || Vec::from_iter((first..trials).step_by(2).map(trial))));
            halves.into_iter().flat_map(|half| half.join().unwrap()).collect()
        });
        let share = |index: usize| outcomes.iter().filter(|held| held[index]).count() as f64 / trials as f64;
        let shares = self.truths.keys().enumerate().map(|(index, name)| (name.clone(), share(index)));
        shares.filter(|(name, _)| unit == Unit::User || !name.ends_with("gauc")).collect()
    }
}

fn truths(table: &Table, rows_of_users: &[Range<usize>], settings: &Settings) -> Figures {
    let users =
        rows_of_users.iter().flat_map(|rows| std::iter::repeat_n(Some(rows.start.to_string()), rows.len()));
    let ids = Ids::new(Some(&Column { name: "user".into(), values: users.collect() }), None);
    let results = [0, 1].map(|model| {
        bineval_oracle::evaluate_with_ids(&table.models[model].for_oracle(), &ids, settings).result
    });
    let metrics = [
        "roc_auc",
        "average_precision",
        "log_loss",
        "normalized_entropy",
        "brier",
        "calibration_ratio",
        "gauc",
    ];
    let both = |name: &str| {
        let [before, after] = results.each_ref().map(|result| {
            result["metrics"].get(name).unwrap_or(&result["thresholds"][0][name]).as_f64().unwrap()
        });
        [(name.to_owned(), before), (format!("delta.{name}"), after - before)]
    };
    metrics.into_iter().chain(bineval_oracle::RATES).flat_map(both).collect()
}

/// An undefined interval holds nothing.
fn holds(comparison: &Value, name: &str, truth: &f64) -> bool {
    let baseline = &comparison["baseline"];
    let interval = match name.strip_prefix("delta.") {
        Some(name) => &comparison["delta"][name],
        None => baseline["intervals"].get(name).unwrap_or(&baseline["thresholds"][0]["intervals"][name]),
    };
    interval["low"]
        .as_f64()
        .zip(interval["high"].as_f64())
        .is_some_and(|(low, high)| (low..=high).contains(truth))
}

/// Prints the coverage by user and by row, and holds that by user to `range`, or to what it is known to reach.
#[track_caller]
fn assert_covered(design: Design, trials: u64, range: Range<f64>, shortfalls: &[(&str, f64)]) {
    let population = Population::new(design);
    let by_user = population.coverages(design.users, Unit::User, trials);
    let by_row = population.coverages(design.users, Unit::Row, TRIALS_BY_ROW);
    let mut text = format!("{design:?}\n{:20} by user  by row  delta by user  delta by row\n", "");
    for name in by_user.keys().filter(|name| !name.starts_with("delta.")) {
        let [[a, b], [c, d]] = [name.clone(), format!("delta.{name}")].map(|name| {
            [&by_user, &by_row]
                .map(|shares| shares.get(&name).map_or("-".into(), |share| format!("{:.2}", 100.0 * share)))
        });
        text += &format!("{name:20} {a:>7} {b:>7} {c:>14} {d:>13}\n");
    }
    println!("{text}");

    assert_eq!(by_user.len(), 46, "seven metrics and sixteen rates, and their differences");
    for (name, share) in &by_user {
        let least =
            shortfalls.iter().find(|(short, _)| short == name).map_or(range.start, |&(_, least)| least);
        assert!((least..range.end).contains(share), "{name} covers {share}");
    }
    assert!(
        by_row["accuracy"] < 0.9 && by_row["delta.fpr"] < 0.9,
        "the users' rows are too independent to test"
    );
}

const COMMON: Design = Design { users: 200, rows: 25.0, prevalence: 0.1 };
const RARE: Design = Design { prevalence: 0.01, ..COMMON };

/// A sample has about 50 positives, too few for the normal approximation of these.
const SHORT_WHEN_RARE: [(&str, f64); 7] = [
    ("average_precision", 0.88),
    ("roc_auc", 0.9),
    ("gauc", 0.92),
    ("log_loss", 0.92),
    ("mcc", 0.92),
    ("brier", 0.925),
    ("balanced_accuracy", 0.925),
];

#[test]
fn coverage_from_200_users() {
    assert_covered(COMMON, FEW_TRIALS, ROUGHLY_NOMINAL, &[]);
}

#[test]
#[ignore = "it takes minutes"]
fn coverage_in_full() {
    assert_covered(COMMON, TRIALS, NOMINAL, &[]);
    assert_covered(RARE, TRIALS, NOMINAL, &SHORT_WHEN_RARE);
}
