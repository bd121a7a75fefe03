//! Files, rows and accumulators give the command's results. `tests/python/doors.py` reads the same cases.

use bineval::{Accumulator, Column, CurveKind, Files, Goal, Options, Rows};
use bineval_tests::paths::{in_fixtures, in_repository};
use serde_json::{Map, Value, json, to_value};

use crate::command::run;

const PAYMENTS: &str = "datasets/payments.csv";

struct Case(Map<String, Value>);

/// [`Files`] and [`Rows`] have these methods in common, but no trait.
macro_rules! with_columns {
    ($source:expr, $case:expr) => {{
        let mut source = $source.label("fraud");
        for (keyword, value) in $case.flags() {
            source = match keyword {
                "score" | "baseline" | "candidate" => source.score(value),
                "weight" => source.weight(value),
                "by" => source.by(value.splitn(2, ',')),
                "gauc" => source.gauc(value),
                "cluster" => source.cluster(value),
                _ => source,
            };
        }
        source
    }};
}

impl Case {
    /// A keyword with several values comes once for each. `baseline` sorts before `candidate`.
    fn flags(&self) -> Vec<(&str, String)> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let each = |value: &Value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
        let pairs = self.0.iter().map(|(keyword, value)| (keyword.as_str(), each(value)));
        pairs
            .flat_map(|(keyword, values)| values.into_iter().map(move |value| (keyword, text(&value))))
            .collect()
    }

    fn text(&self, keyword: &str) -> Option<&str> {
        self.0.get(keyword)?.as_str()
    }

    fn of_the_command(&self) -> Value {
        let mut line =
            Vec::from_iter(["command", "kind"].iter().filter_map(|first| self.text(first)).map(String::from));
        line.extend([PAYMENTS, "--label=fraud", "--format=json"].map(String::from));
        let flags = self.flags().into_iter().filter(|(keyword, _)| !["command", "kind"].contains(keyword));
        line.extend(flags.map(|(keyword, value)| format!("--{}={value}", keyword.replace('_', "-"))));
        let output = run(&in_repository(""), &Vec::from_iter(line.iter().map(String::as_str)), b"");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    fn options(&self) -> Options {
        self.flags().into_iter().fold(Options::new(), |options, (keyword, value)| match keyword {
            "ci" => options.confidence(value.parse().unwrap()),
            "threshold" => options.threshold(value.parse().unwrap()),
            "beta" => options.beta(value.parse().unwrap()),
            "cost_fp" => options.cost_fp(value.parse().unwrap()),
            "cost_fn" => options.cost_fn(value.parse().unwrap()),
            "min_rows" => options.min_rows(value.parse().unwrap()),
            "top" => options.top(value.parse().unwrap()),
            "sort" => options.sort(value),
            "at" => options.at(value),
            "require" => options.require(value),
            "require_slices" => options.require_slices(value),
            "lower_is_positive" => options.lower_is_positive(value),
            _ => options,
        })
    }

    fn goal(&self) -> Goal {
        let objective =
            self.text("maximize").map(Goal::maximize).or(self.text("minimize").map(Goal::minimize));
        let constraints = self.flags().into_iter().filter(|(keyword, _)| *keyword == "subject_to");
        constraints.fold(objective.unwrap(), |goal, (_, constraint)| goal.subject_to(constraint))
    }

    /// The report of files, of rows and of an accumulator.
    fn of_rust(&self, rows: &Rows, accumulator: &mut Accumulator) -> [Value; 3] {
        let (files, options) = (with_columns!(Files::new([in_repository(PAYMENTS)]), self), self.options());
        match self.text("command").unwrap() {
            "eval" => [
                bineval::evaluate_files(&files, &options),
                rows.evaluate(&options),
                accumulator.evaluate(&options),
            ]
            .map(|report| to_value(report.unwrap()).unwrap()),
            "compare" => [
                bineval::compare_files(&files, &options),
                rows.compare(&options),
                accumulator.compare(&options),
            ]
            .map(|report| to_value(report.unwrap()).unwrap()),
            "threshold" => [
                bineval::find_thresholds(&files, &options, &self.goal()),
                rows.find_thresholds(&options, &self.goal()),
                accumulator.find_thresholds(&options, &self.goal()),
            ]
            .map(|report| to_value(report.unwrap()).unwrap()),
            _ => {
                let kind = match self.text("kind").unwrap() {
                    "roc" => CurveKind::Roc,
                    "pr" => CurveKind::Pr,
                    _ => CurveKind::Calibration,
                };
                let most = self.0["points"].as_u64().map(|most| most.try_into().unwrap());
                [
                    bineval::trace_curves(&files, &options, kind, most),
                    rows.trace_curves(&options, kind, most),
                    accumulator.trace_curves(&options, kind, most),
                ]
                .map(|report| to_value(report.unwrap()).unwrap())
            }
        }
    }
}

/// Sums may differ in their last bits from run to run.
fn assert_close(found: &Value, expected: &Value, place: &str) {
    match (found, expected) {
        (Value::Object(found), Value::Object(expected)) => {
            assert!(found.keys().eq(expected.keys()), "{place}");
            found
                .iter()
                .for_each(|(key, found)| assert_close(found, &expected[key], &format!("{place}.{key}")));
        }
        (Value::Array(found), Value::Array(expected)) => {
            assert_eq!(found.len(), expected.len(), "{place}");
            found.iter().zip(expected).for_each(|(found, expected)| assert_close(found, expected, place));
        }
        // A note names options in the terms of its door.
        (Value::String(_), Value::String(_)) if place.ends_with(".notes") => {}
        _ => match (found.as_f64(), expected.as_f64()) {
            (Some(found), Some(expected)) => {
                assert!(
                    (found - expected).abs() <= 1e-12 * expected.abs().max(1.0),
                    "{place}: {found}, {expected}"
                )
            }
            _ => assert_eq!(found, expected, "{place}"),
        },
    }
}

#[test]
fn every_case_gives_the_results_of_the_command() {
    let text = std::fs::read_to_string(in_repository(PAYMENTS)).unwrap();
    let lines = Vec::from_iter(text.lines().map(|line| Vec::from_iter(line.split(','))));
    let texts = |name| {
        let place = lines[0].iter().position(|column| *column == name).unwrap();
        Vec::from_iter(lines[1..].iter().map(|fields| fields[place]))
    };
    let labels = Vec::from_iter(texts("fraud").iter().map(|label| *label == "1"));
    let customers = Vec::from_iter(texts("customer").iter().map(|id| id.parse::<u32>().unwrap()));
    let words = ["channel", "time"].map(|name| (name, texts(name)));
    let numbers = ["old", "new", "balanced", "amount"]
        .map(|name| (name, Vec::from_iter(texts(name).iter().map(|text| text.parse::<f64>().unwrap()))));
    let rows_in = |rows: std::ops::Range<usize>| {
        let keys =
            [Column::new("fraud", &labels[rows.clone()]), Column::new("customer", &customers[rows.clone()])];
        let words = words.iter().map(|(name, values)| Column::new(*name, &values[rows.clone()]));
        let numbers = numbers.iter().map(|(name, values)| Column::new(*name, &values[rows.clone()]));
        Rows::new(keys.into_iter().chain(words).chain(numbers))
    };

    let cases: Map<String, Value> =
        serde_json::from_slice(&std::fs::read(in_fixtures("doors.json")).unwrap()).unwrap();
    assert!(cases.len() > 10);
    for (name, case) in cases {
        let case = Case(serde_json::from_value(case).unwrap());
        let counting = case.0.get("lower_is_positive").map_or(Options::new(), |_| case.options());
        let make = if case.0["command"] == json!("compare") {
            Accumulator::for_comparison
        } else {
            Accumulator::new
        };
        let mut accumulator = make(&counting).unwrap();
        for batch in [0..7, 7..3000, 3000..labels.len()] {
            accumulator.update_rows(&with_columns!(rows_in(batch), case)).unwrap();
        }
        let expected = case.of_the_command();
        let reports = case.of_rust(&with_columns!(rows_in(0..labels.len()), case), &mut accumulator);
        for (door, report) in ["files", "rows", "accumulator"].iter().zip(reports) {
            assert_close(&report["results"], &expected["results"], &format!("{name}, from {door}: results"));
        }
    }
}
