//! Gives the same rows and settings to the engine and to the oracle.

use bineval::{Accumulator, EceBinning, Evaluation, GaucWeight, Options, WeightKind};
use bineval_core::Scores;
use bineval_core::memory::MemoryPool;
use bineval_core::tally::TallyView;
use bineval_cpu::{BinnedCounter, ExactCounter, Isa};
use bineval_model::{Interface, Measurements, Request, Unworded};
use bineval_oracle::{Condition, Expected, Settings, float};
use serde_json::{Value, json};

use super::data::Rows;

/// Settings that ask for every metric.
pub fn everything() -> Settings {
    Settings {
        thresholds: vec![0.5, 0.1, 0.752],
        beta: Some(2.0),
        max_fpr: Some(0.3),
        costs: Some([1.0, 5.0]),
        ..Settings::default()
    }
}

/// All but `lower_is_positive`, which takes the name of a score.
pub fn options(settings: &Settings) -> Options {
    let options = Options::new().eps(settings.eps).logits(settings.logits);
    let options = settings.thresholds.iter().copied().fold(options, Options::threshold);
    let options = settings.beta.into_iter().fold(options, Options::beta);
    let options = settings.confidence.into_iter().fold(options, Options::confidence);
    let options =
        options.weight_kind(if settings.frequency { WeightKind::Frequency } else { WeightKind::Sampling });
    let options = settings.at.iter().map(Condition::to_string).fold(options, Options::at);
    let options =
        settings.costs.into_iter().fold(options, |options, [fp, fn_]| options.cost_fp(fp).cost_fn(fn_));
    let options = options
        .ece_bins(settings.ece_bins)
        .ece_binning(if settings.ece_by_width { EceBinning::Width } else { EceBinning::Weight })
        .gauc_weight(if settings.equal_groups { GaucWeight::Equal } else { GaucWeight::Weight });
    settings.max_fpr.into_iter().fold(options, Options::max_fpr)
}

pub fn core_settings(settings: &Settings) -> bineval_model::Settings {
    bineval_model::Settings::of(&Request::of_options(&options(settings)).question)
}

/// The oracle's answer for all the batches together. They decide whether scores are float32.
pub fn expected(batches: &[Rows], settings: &Settings) -> Expected {
    let rows: Vec<_> = batches.iter().flat_map(Rows::for_oracle).collect();
    let float32 = batches.iter().all(|rows| rows.narrow_scores.is_some() || rows.labels.is_empty());
    bineval_oracle::evaluate(&rows, &Settings { float32, ..settings.clone() })
}

pub fn update(accumulator: &mut Accumulator, rows: &Rows) -> Result<(), bineval::Error> {
    match (rows.batch().scores, &rows.weights) {
        (Scores::F32(scores), None) => accumulator.update(&rows.labels, scores),
        (Scores::F64(scores), None) => accumulator.update(&rows.labels, scores),
        (Scores::F32(scores), Some(weights)) => accumulator.update_weighted(&rows.labels, scores, weights),
        (Scores::F64(scores), Some(weights)) => accumulator.update_weighted(&rows.labels, scores, weights),
    }
}

pub fn accumulate(batches: &[Rows], options: &Options) -> Accumulator {
    let mut accumulator = Accumulator::new(options).unwrap();
    batches.iter().for_each(|rows| update(&mut accumulator, rows).unwrap());
    accumulator
}

#[track_caller]
pub fn assert_matches(found: &Evaluation, expected: &Expected, case: &str) {
    assert_eq!(expected.compare(&json!(found)), Ok(()), "{case}");
    let note = found.notes.iter().find(|note| note.contains("sure and wrong"));
    let counted = note.map_or(0, |note| note.split(' ').next().unwrap().parse().unwrap());
    assert_eq!(counted, expected.sure_and_wrong, "rows that were sure and wrong, {case}");
}

/// Of one binned JSON result: its counts are exact, and its bounds hold the truth and the estimate.
#[track_caller]
pub fn assert_bounded(found: &Value, expected: &Expected, case: &str) {
    for key in ["rows", "positives", "negatives", "thresholds"] {
        assert_eq!(bineval_oracle::compare(&expected.result[key], &found[key]), Ok(()), "{key}, {case}");
    }
    for metric in ["roc_auc", "average_precision", "log_loss"] {
        let (exact, estimate) =
            (float(&expected.result["metrics"][metric]), float(&found["metrics"][metric]));
        let exact = exact.filter(|_| metric != "log_loss" || !expected.clips_scores());
        let bounds = &found["bounds"][metric];
        assert_eq!(bounds.is_null(), exact.is_none(), "{metric}, {case}");
        // JSON spells NaN as null too, but gives no reason for it.
        assert_eq!(estimate.is_none(), found["undefined"][metric].is_string(), "{metric}, {case}");
        for value in [exact, estimate].into_iter().flatten() {
            let [low, high] = ["low", "high"].map(|end| float(&bounds[end]).unwrap());
            assert!((low..=high).contains(&value), "{metric} {value} is outside {bounds}, {case}");
        }
    }
}

/// Checks the full report, AUC alone and the confusion kernel, with each instruction set of this machine.
#[track_caller]
pub fn assert_every_isa_matches(batches: &[Rows], settings: &Settings, case: &str) {
    let expected = expected(batches, settings);
    let weighted = batches[0].weights.is_some();
    for isa in Isa::available() {
        let case = format!("{case}, {}", isa.name());
        let mut counter = ExactCounter::new(weighted, &MemoryPool::unlimited(), isa);
        for rows in batches {
            bineval_cpu::validate(rows.batch(), isa).unwrap();
            counter.count(rows.batch()).unwrap();
        }
        let found = evaluation_of(&mut counter, settings, isa);
        assert_matches(&found, &expected, &case);

        let auc = json!(
            bineval_cpu::Evaluator::new(&Default::default(), isa, Default::default())
                .roc_auc(&counter.tally().view())
                .unwrap()
                .1
        );
        assert_eq!(bineval_oracle::compare(&expected.result["metrics"]["roc_auc"], &auc), Ok(()), "{case}");
        assert!(weighted || auc == expected.result["metrics"]["roc_auc"], "AUC alone is {auc}, {case}");

        if let ([rows], false) = (batches, weighted) {
            for (index, asked) in found.thresholds.iter().enumerate() {
                let point = bineval_cpu::confusion(&rows.labels, rows.batch().scores, asked.threshold, isa);
                let wanted = counts_and_rates(&expected.result["thresholds"][index]);
                assert_eq!(bineval_oracle::compare(&wanted, &json!(point.unwrap())), Ok(()), "{case}");
            }
        }
    }
}

fn counts_and_rates(point: &Value) -> Value {
    let mut point = point.clone();
    point.as_object_mut().unwrap().retain(|key, _| key != "fbeta" && key != "cost");
    point
}

pub fn saved(accumulator: &mut Accumulator) -> Vec<u8> {
    let mut bytes = Vec::new();
    accumulator.save(&mut bytes).unwrap();
    bytes
}

pub fn reloaded(accumulator: &mut Accumulator, options: &Options) -> Accumulator {
    Accumulator::load(saved(accumulator).as_slice(), options).unwrap()
}

pub fn binned_on_cpu(batches: &[Rows], settings: &Settings, isa: Isa) -> Evaluation {
    let mut binner = BinnedCounter::new(&core_settings(settings), batches[0].weights.is_some(), isa);
    batches.iter().for_each(|rows| _ = binner.count(rows.batch()));
    let settings = bineval_model::Settings { allows_rounding: false, ..core_settings(settings) };
    as_users_get_it(binner.histogram().measurements(&settings).unwrap())
}

/// Every metric of a counter's rows, with one instruction set.
pub fn evaluation_of(counter: &mut ExactCounter, settings: &Settings, isa: Isa) -> Evaluation {
    measure(&counter.tally().view(), settings, isa)
}

pub fn measure(view: &TallyView, settings: &Settings, isa: Isa) -> Evaluation {
    let settings = core_settings(settings);
    let evaluator = bineval_cpu::Evaluator::new(&settings, isa, Default::default());
    as_users_get_it(evaluator.measure(&evaluator.plan(view).unwrap(), view).unwrap())
}

pub fn as_users_get_it(measurements: Measurements) -> Evaluation {
    Unworded::new(measurements.into_evaluation("score", Default::default(), None)).worded_for(Interface::Rust)
}
