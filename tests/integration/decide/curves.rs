//! A curve has the oracle's points: all of them, or a choice that keeps its shape.

use bineval::{CurveKind, Files, Method, Options, trace_curves};
use bineval_oracle::{Settings, compare, number};
use bineval_tests::check::{expected, options};
use bineval_tests::data::Rows;
use bineval_tests::refusal::assert_error;
use bineval_tests::shapes::{Shape, Weights};
use bineval_tests::strategies::{few_rows, recipes, seeded};
use proptest::prelude::*;
use proptest::sample::select;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{Value, json};

use crate::dumps::{Dump, Format, Kind, Table, formats, roomy_and_cramped};

const KINDS: [(CurveKind, &str); 5] = [
    (CurveKind::Roc, "roc"),
    (CurveKind::Pr, "pr"),
    (CurveKind::Det, "det"),
    (CurveKind::Gains, "gains"),
    (CurveKind::Calibration, "calibration"),
];

fn trace(files: &Files, options: &Options, kind: CurveKind, most: Option<usize>) -> Value {
    json!(trace_curves(files, options, kind, most).unwrap())
}

/// Checks that `found` has true points, in order, with both ends, and all of them if they fit.
fn compare_points(all: &[Value], found: &Value, most: Option<usize>) -> Result<(), String> {
    let points = found["points"].as_array().unwrap();
    let Some(most) = most.filter(|&most| most < all.len()) else {
        return compare(&json!(all), &found["points"]);
    };
    if !(2..=most).contains(&points.len()) {
        return Err(format!("there are {} points for a limit of {most}", points.len()));
    }
    compare(&json!([all[0], all[all.len() - 1]]), &json!([points[0], points[points.len() - 1]]))?;
    let mut rest = all.iter();
    let stray = points.iter().find(|&point| {
        !rest.any(|true_point| {
            true_point["threshold"] == point["threshold"] && compare(true_point, point).is_ok()
        })
    });
    stray.map_or(Ok(()), |point| Err(format!("{point} is no true point, or is out of order")))
}

#[track_caller]
fn assert_traced(dump: &Dump, files: &Files, settings: &Settings, options: &Options, most: Option<usize>) {
    let expected = dump.expected(settings);
    for (kind, name) in KINDS {
        expected.assert_each(&trace(files, options, kind, most), |expected, found| {
            compare_points(&expected.points(name), found, most).map_err(|fault| format!("{name}: {fault}"))
        });
    }
}

fn limits() -> impl Strategy<Value = Option<usize>> {
    select(&[None, Some(2), Some(3), Some(7), Some(20), Some(1000)])
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_few_awkward_rows(rows in few_rows(), logits in any::<bool>(), most in limits()) {
        let (dump, settings) = (Dump::of(rows), Settings { logits, ..Settings::default() });
        assert_traced(&dump, &dump.files(), &settings, &options(&settings), most);
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_shape_by_slice_from_rows_or_states(
        recipe in recipes(2000),
        formats in formats(),
        (logits, saved, cramped) in (any::<bool>(), any::<bool>(), 0..2usize),
        most in limits(),
    ) {
        let table = Table::of_two_models(recipe, recipe.float32).with_random_key("a", Kind::Text, 3);
        let (dump, settings) = (Dump::new(table, &formats).by(&["a"]), Settings { logits, ..Settings::default() });
        let files = if saved { Files::new(dump.states(&options(&settings))) } else { dump.files() };
        assert_traced(&dump, &files, &settings, &roomy_and_cramped(&options(&settings))[cramped], most);
    }

    #[test]
    fn binned_points_are_true_points(recipe in recipes(2000), logits in any::<bool>(), most in limits()) {
        let (dump, settings) = (Dump::of(recipe.make()), Settings { logits, ..Settings::default() });
        let report = trace_curves(&dump.files(), &options(&settings).method(Method::Binned), CurveKind::Roc, most);
        let curve = report.unwrap().results.remove(0);
        prop_assert!(curve.is_approximate);
        let points: Vec<_> = curve.points().skip(1).map(Result::unwrap).collect();

        // A bin's edge need not be an observed score, so each is given to the oracle as a threshold.
        let thresholds = points.iter().map(|point| point.threshold).collect();
        let expected = expected(&dump.table.models, &Settings { thresholds, ..settings }).result;
        for (point, at) in points.iter().zip(expected["thresholds"].as_array().unwrap()) {
            let wanted = json!({"fpr": at["fpr"], "tpr": at["recall"]});
            prop_assert_eq!(compare(&wanted, &point.values().collect()), Ok(()), "at {}", number(point.threshold));
        }
    }
}

#[test]
fn a_long_curve_is_the_same_on_any_threads_and_budget() {
    for (shape, float32, weights) in
        [(Shape::Skewed, true, None), (Shape::LastBits(24), false, Some(Weights::Ordinary))]
    {
        let dump = Dump::of(Rows::draw(shape, 200_000, 1).narrowed(float32).weighted(weights, 1));
        let all = expected(&dump.table.models, &Settings::default()).points("roc");
        for most in [None, Some(300)] {
            let [roomy, cramped] = roomy_and_cramped(&Options::new())
                .map(|options| trace(&dump.files(), &options, CurveKind::Roc, most)["results"][0].take());
            assert_eq!(compare_points(&all, &roomy, most), Ok(()), "{shape:?}");
            assert_eq!(compare(&roomy, &cramped), Ok(()), "{shape:?}");
        }
    }
}

/// The points where both coordinates are defined.
fn plotted(points: &[Value], kind: CurveKind) -> Vec<[f64; 2]> {
    let place =
        |point: &Value| Some([point[kind.columns()[0]].as_f64()?, point[kind.columns()[1]].as_f64()?]);
    points.iter().filter_map(place).collect()
}

fn distance_to_line([x, y]: [f64; 2], line: &[[f64; 2]]) -> f64 {
    let to_segment = |ends: &[[f64; 2]]| {
        let ([x0, y0], [dx, dy]) = (ends[0], [ends[1][0] - ends[0][0], ends[1][1] - ends[0][1]]);
        let along = (((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
        (x0 + along * dx - x).hypot(y0 + along * dy - y)
    };
    line.windows(2).map(to_segment).fold(f64::INFINITY, f64::min)
}

#[test]
fn a_thinned_curve_stays_near_every_true_point() {
    for shape in [Shape::Uniform, Shape::Skewed, Shape::Saturated, Shape::LastBits(24)] {
        let dump = Dump::of(Rows::draw(shape, 10_000, 1));
        let expected = expected(&dump.table.models, &Settings::default());
        for (kind, name) in &KINDS[..4] {
            let found = trace(&dump.files(), &Options::new(), *kind, Some(200));
            let line = plotted(found["results"][0]["points"].as_array().unwrap(), *kind);
            let all = plotted(&expected.points(name), *kind);
            let furthest = all.iter().map(|&point| distance_to_line(point, &line)).fold(0.0, f64::max);
            assert!(furthest < 0.02, "{name} of {shape:?} strays by {furthest}");
        }
    }
}

#[test]
fn thinning_keeps_the_corner_of_low_false_positive_rates() {
    // Recall barely rises in the corner, so points that were spread by distance alone would skip it.
    let dump = Dump::of(Rows::draw(Shape::Uniform, 400_000, 1).narrowed(true));
    let found = trace(&dump.files(), &Options::new(), CurveKind::Roc, Some(200));
    let points = plotted(found["results"][0]["points"].as_array().unwrap(), CurveKind::Roc);
    for low in [1e-5, 1e-4, 1e-3, 1e-2] {
        let kept = points.iter().filter(|[fpr, _]| (low..10.0 * low).contains(fpr)).count();
        assert!(kept >= 3, "{kept} points have an FPR from {low} to ten times that");
    }
}

#[test]
fn a_long_thinned_curve_keeps_its_ends_and_its_order() {
    const MOST: usize = 140_000;
    let dump = Dump::new(Table::new(Rows::draw(Shape::Uniform, 200_000, 1)), &[Format::Parquet]);
    let thresholds = |most| {
        let report =
            trace_curves(&dump.files(), &Options::new().memory(1 << 20), CurveKind::Roc, most).unwrap();
        Vec::from_iter(report.results[0].points().map(|point| point.unwrap().threshold))
    };
    let all = thresholds(None);
    let thinned = thresholds(Some(MOST));
    assert!((MOST / 2..=MOST).contains(&thinned.len()), "{} points", thinned.len());
    assert!(thinned.is_sorted_by(|higher, lower| higher > lower));
    assert_eq!([thinned.first(), thinned.last()], [all.first(), all.last()]);
}

#[test]
fn fewer_than_two_points_are_refused() {
    let dump = Dump::of(Rows::draw(Shape::Uniform, 10, 1));
    for most in [0, 1] {
        assert_error(
            trace_curves(&dump.files(), &Options::new(), CurveKind::Roc, Some(most)),
            &["`most_points`"],
        );
    }
}

#[test]
fn weighted_rates_never_step_back_and_change_only_with_their_class() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rows.csv");
    for (rows, decades) in [(40, 1.0), (3000, 20.0), (100_000, 3.0)] {
        // Distinct scores, descending, so that each point is one row. Classes come in runs that span blocks and pages.
        let mut random = Xoshiro256PlusPlus::seed_from_u64(rows);
        let mut label = false;
        let (mut text, mut labels) = ("y,s,w\n".to_owned(), Vec::new());
        for row in 0..rows {
            label ^= random.random_bool(if row < rows / 2 { 0.3 } else { 0.002 });
            let weight = 10f64.powf(decades * random.random::<f64>());
            text += &format!("{label},{},{weight:e}\n", 1.0 - row as f64 / rows as f64);
            labels.push(label);
        }
        std::fs::write(&path, text).unwrap();
        let files = Files::new([&path]).label("y").score("s").weight("w");
        let points = |kind, most| trace(&files, &Options::new(), kind, most)["results"][0]["points"].take();
        for (kind, name, class, sign) in [
            (CurveKind::Roc, "tpr", true, 1.0),
            (CurveKind::Roc, "fpr", false, 1.0),
            (CurveKind::Det, "fnr", true, -1.0),
        ] {
            let all = points(kind, None);
            let all = all.as_array().unwrap();
            let rates: Vec<_> = all.iter().map(|point| sign * point[name].as_f64().unwrap()).collect();
            assert_eq!((rates.len(), rates[rates.len() - 1] - rates[0]), (labels.len() + 1, 1.0));
            for (row, (step, &label)) in rates.windows(2).zip(&labels).enumerate() {
                assert!(
                    step[0] == step[1] || (step[0] < step[1] && label == class),
                    "{name} at row {row} of {rows}"
                );
            }
            let mut rest = all.iter();
            for point in points(kind, Some(20)).as_array().unwrap() {
                assert!(rest.any(|true_point| true_point == point), "{point} is not on the full curve");
            }
        }
        let gains = points(CurveKind::Gains, None);
        assert!(gains.as_array().unwrap().iter().map(|point| point["share"].as_f64().unwrap()).is_sorted());
    }
}
