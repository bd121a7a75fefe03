//! Counts past 2^32 and pair sums past 2^64, reached by merging instead of by billions of rows.

use bineval::{Accumulator, Metric};
use bineval_oracle::{Row, Settings};
use bineval_tests::check::{accumulate, assert_matches, everything, options, update};
use bineval_tests::data::Rows;
use bineval_tests::refusal::assert_error;

/// Enough copies that float64 rows collapse into counted groups from the start.
const SEED_COPIES: usize = 1 << 14;

/// An accumulator with 2^`power` copies of each row.
fn doubled(rows: &Rows, power: u32) -> Accumulator {
    let options = options(&everything()).allow_repeats(true);
    let copies = rows.labels.iter().copied().zip(rows.scores.iter().copied()).cycle();
    let seed = Rows::new(copies.take(SEED_COPIES * rows.len())).narrowed(rows.narrow_scores.is_some());
    let mut accumulator = accumulate(&[seed], &options);
    for _ in SEED_COPIES.ilog2()..power {
        let mut copy = Accumulator::new(&options).unwrap();
        copy.merge(&mut accumulator).unwrap();
        accumulator.merge(&mut copy).unwrap();
    }
    accumulator
}

/// Checks 2^`power` copies of each of `many`, followed by `few`, in both widths.
#[track_caller]
fn assert_copies_match(many: &[(bool, f64)], power: u32, few: &[(bool, f64)]) {
    for float32 in [true, false] {
        let [many, few] = [many, few].map(|rows| Rows::new(rows.iter().copied()).narrowed(float32));
        let mut accumulator = doubled(&many, power);
        update(&mut accumulator, &few).unwrap();
        let copied = many.for_oracle().into_iter().map(|row| Row { copies: 1 << power, ..row });
        let rows: Vec<_> = copied.chain(few.for_oracle()).collect();
        let expected = bineval_oracle::evaluate(&rows, &Settings { float32, ..everything() });
        assert_matches(&accumulator.report().unwrap(), &expected, &format!("2^{power}, float32 {float32}"));
    }
}

#[test]
fn one_score_is_counted_past_32_bits() {
    for power in [24, 31, 32, 33] {
        assert_copies_match(
            &[(false, 0.25)],
            power,
            &[(false, 0.25), (true, 0.25), (true, 0.2501), (true, 0.1), (false, 0.9)],
        );
    }
}

#[test]
fn single_rows_carry_a_count_over_32_bits() {
    let row = Rows::new([(true, 0.75)]).narrowed(true);
    let mut accumulator = accumulate(&[Rows::new([(false, 0.25)]).narrowed(true)], &options(&everything()));
    for power in SEED_COPIES.ilog2()..32 {
        accumulator.merge(&mut doubled(&row, power)).unwrap();
    }
    update(&mut accumulator, &Rows::new(vec![(true, 0.75); SEED_COPIES - 2]).narrowed(true)).unwrap();
    for positives in [(1 << 32) - 1, 1 << 32, (1 << 32) + 1] {
        update(&mut accumulator, &row).unwrap();
        let found = accumulator.report().unwrap();
        assert_eq!((found.positives, found.thresholds[0].true_positives), (positives, positives as f64));
        assert_eq!(found.metric(Metric::RocAuc), Some(1.0));
    }
}

#[test]
fn pair_sums_pass_64_bits() {
    let many = [(false, 0.25), (true, 0.25), (false, 0.2501), (true, 0.75), (true, 0.0), (false, 0.1)];
    for power in [31, 33, 45] {
        assert_copies_match(&many, power, &[(true, 0.5), (false, 0.75), (false, 0.9)]);
    }
}

#[test]
fn one_row_in_trillions_decides_the_best_threshold() {
    let tied = [(true, 0.8), (false, 0.6), (true, 0.4), (false, 0.2)];
    for few in
        [&[][..], &[(true, 0.4)], &[(false, 0.6)], &[(true, 0.8), (false, 0.2)], &[(true, 0.4), (false, 0.6)]]
    {
        assert_copies_match(&tied, 40, few);
    }
}

#[test]
fn a_merge_past_exact_counting_is_refused() {
    let rows = Rows::new([(true, 0.75), (false, 0.25)]).narrowed(true);
    let mut full = doubled(&rows, 52);
    let before = full.report().unwrap();
    assert_eq!(before.rows, 1 << 53);
    assert_error(full.merge(&mut accumulate(&[rows], &options(&everything()))), &["2^53"]);
    assert_eq!(full.report().unwrap(), before);
}
