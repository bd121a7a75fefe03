//! Sizes just below, on and above each one at which the engine changes course.

use bineval_core::memory::MemoryPool;
use bineval_core::tuning::*;
use bineval_cpu::tuning::*;
use bineval_cpu::{ExactCounter, Isa};
use bineval_oracle::Settings;
use bineval_tests::check::{
    accumulate, assert_every_isa_matches, assert_matches, evaluation_of, everything, expected, measure,
    options, reloaded,
};
use bineval_tests::data::Rows;
use bineval_tests::shapes::{Shape, Weights};

/// The forms in which a page holds rows.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Narrow,
    /// Float32 rows of a few weights.
    Coded,
    NarrowWeighted,
    Wide,
    Weighted,
    /// The same two with scores that are no float32, so that no table can sum them.
    OddWide,
    OddWeighted,
}

impl Form {
    const ALL: [Self; 7] = [
        Self::Narrow,
        Self::Coded,
        Self::NarrowWeighted,
        Self::Wide,
        Self::Weighted,
        Self::OddWide,
        Self::OddWeighted,
    ];
    const OF_RUNS: [Self; 5] =
        [Self::NarrowWeighted, Self::Wide, Self::Weighted, Self::OddWide, Self::OddWeighted];

    fn apply(self, mut rows: Rows) -> Rows {
        if matches!(self, Self::OddWide | Self::OddWeighted) {
            rows.scores.iter_mut().for_each(|score| *score = score.next_up());
        }
        let weights = match self {
            Self::Narrow | Self::Wide | Self::OddWide => None,
            Self::Coded => Some(Weights::Downsampled),
            Self::NarrowWeighted => Some(Weights::Float32),
            Self::Weighted | Self::OddWeighted => Some(Weights::Ordinary),
        };
        rows.narrowed(matches!(self, Self::Narrow | Self::Coded | Self::NarrowWeighted)).weighted(weights, 1)
    }

    fn row_bytes(self) -> usize {
        match self {
            Self::Narrow => 2,
            Self::Coded => 4,
            Self::NarrowWeighted | Self::Wide | Self::OddWide => 8,
            Self::Weighted | Self::OddWeighted => 16,
        }
    }
}

fn around(size: usize) -> [usize; 3] {
    [size - 1, size, size + 1]
}

#[track_caller]
fn assert_form_matches(form: Form, rows: Rows) {
    let case = format!("{} rows, {form:?}", rows.len());
    assert_every_isa_matches(&[form.apply(rows)], &with_intervals(), &case);
}

fn with_intervals() -> Settings {
    Settings { confidence: Some(0.95), ..everything() }
}

/// `rarer` rows of one class and `others` of the other.
fn two_sides(shape: Shape, rarer_class: bool, rarer: usize, others: usize) -> Rows {
    let scores = Rows::draw(shape, rarer + others, 1).scores;
    Rows::new(scores.into_iter().enumerate().map(|(row, score)| ((row < rarer) == rarer_class, score)))
}

/// Exactly `positives` positive rows, since limits apply to each class, among a few negative ones.
fn one_side(shape: Shape, positives: usize) -> Rows {
    two_sides(shape, false, 50, positives)
}

/// The float32 that is `steps` floats above 0.75, where a page starts.
fn in_page(steps: usize) -> f64 {
    0.75 + steps as f64 / f64::from(1 << 24)
}

#[test]
fn a_block_of_distinct_scores() {
    for distinct in [BLOCK, 2 * BLOCK].into_iter().flat_map(around) {
        for (form, logits) in Form::ALL.into_iter().flat_map(|form| [(form, false), (form, true)]) {
            let rows = Rows::new((0..2 * distinct).map(|row| (row.is_multiple_of(3), in_page(row / 2))));
            let block_ends = [distinct.saturating_sub(BLOCK), BLOCK];
            let thresholds = block_ends.into_iter().flat_map(|end| around(end.max(1))).map(in_page).collect();
            let settings = Settings { thresholds, logits, ..everything() };
            assert_every_isa_matches(&[form.apply(rows)], &settings, &format!("{distinct} scores, {form:?}"));
        }
    }
}

#[test]
fn a_chunk_or_a_stripe_of_rows() {
    for form in Form::ALL {
        for rows in [CHUNK, 2 * CHUNK, STRIPE_ROWS].into_iter().flat_map(around) {
            assert_form_matches(form, Rows::draw(Shape::Ties(1000), rows, 1));
        }
    }
}

#[test]
fn a_bucket_or_a_list_chunk_of_one_side() {
    for form in Form::ALL {
        for bytes in [BUCKET_BYTES, 2 * BUCKET_BYTES, LIST_CHUNK_BYTES, 2 * LIST_CHUNK_BYTES] {
            for rows in around(bytes / form.row_bytes()) {
                assert_form_matches(form, one_side(Shape::OnePage, rows));
            }
        }
    }
}

#[test]
fn more_slots_than_buckets() {
    for form in Form::ALL {
        for slots in around(BUCKETS) {
            // Twice round, so that slots come back after their buckets were given away.
            let row = |slot: usize| {
                let page = u32::try_from(slot / 2).unwrap();
                (slot.is_multiple_of(2), f32::from_bits(1f32.to_bits() - (page << 16)).into())
            };
            assert_form_matches(form, Rows::new((0..slots).chain(0..slots).map(row)));
        }
        assert_form_matches(form, Rows::draw(Shape::AnyBits, 5 * BUCKETS, 1));
    }
}

#[test]
fn a_list_becomes_a_table() {
    for rows in [FIRST_COUNT_AT, FIRST_COUNT_AT + LATER_COUNT_AT].into_iter().flat_map(around) {
        assert_form_matches(Form::Narrow, one_side(Shape::OnePage, rows));
    }
}

#[test]
fn a_table_is_cleared_cell_by_cell_or_whole() {
    for form in [Form::Narrow, Form::Coded, Form::NarrowWeighted] {
        for (distinct, step) in around(DENSE_KEYS).map(|distinct| (distinct, 3)).into_iter().chain([(600, 5)])
        {
            // The same offsets in eight pages, so that each thread uses its table again.
            let row = |row: usize| (row % 7 < 3, in_page(((row / distinct) << 16) + row % distinct * step));
            assert_form_matches(form, Rows::new((0..8 * distinct).map(row)));
        }
    }
}

#[test]
fn the_byte_of_a_key_wraps() {
    for form in Form::ALL {
        for ties in [255, 256, 512].into_iter().flat_map(around) {
            let tied = (0..4 * ties).map(|row| (row % 4 == 0, in_page((row % 4) << 15)));
            assert_form_matches(
                form,
                Rows::new(tied.chain((0..50).map(|row| (row % 2 == 0, in_page(7 * row + 1))))),
            );
        }
    }
}

/// Added plainly, these weights would be off by 1e-11 of their sum.
#[test]
fn light_rows_are_not_lost_beside_a_heavy_one_of_their_score() {
    for float32 in [false, true] {
        let mut rows =
            Rows::new((0..120_000).map(|row| (row > 600, in_page(if row < 600 { row } else { 700 }))));
        rows.weights =
            Some((0..rows.len()).map(|row| if row <= 601 { 1.0 + row as f64 } else { 5e-14 }).collect());
        assert_every_isa_matches(&[rows.narrowed(float32)], &everything(), "light rows");
    }
}

#[test]
fn weights_run_out_of_codes() {
    for distinct in around(COMMON_WEIGHTS) {
        // Each chunk has every weight, or each brings a new one. The first is 0.
        for rows_per_weight in [1, CHUNK] {
            for scale in [1.0, 0.1] {
                let mut rows = Rows::draw(Shape::OnePage, 3 * distinct * CHUNK, 1).narrowed(true);
                let weight = |row: usize| scale * (row / rows_per_weight % distinct) as f64;
                rows.weights = Some((0..rows.len()).map(weight).collect());
                assert_every_isa_matches(&[rows], &with_intervals(), &format!("{distinct} weights"));
            }
        }
    }
}

#[test]
fn tallies_with_other_codes_merge() {
    let parts = Vec::from_iter((0..3 * COMMON_WEIGHTS as u64).map(|seed| {
        let mut rows =
            Rows::draw(Shape::Ties(1000), 500, seed).narrowed(true).weighted(Some(Weights::Whole), seed);
        rows.weights.iter_mut().flatten().for_each(|weight| *weight *= 1.0 + (seed % 12) as f64 / 10.0);
        rows
    }));
    let mut total = accumulate(&[], &options(&with_intervals()));
    for part in parts.chunks(1) {
        total.merge(&mut accumulate(part, &options(&with_intervals()))).unwrap();
    }
    assert_matches(&total.report().unwrap(), &expected(&parts, &with_intervals()), "merged");
}

#[test]
fn buckets_grow() {
    for form in [Form::Coded, Form::OddWide] {
        assert_form_matches(form, Rows::draw(Shape::Ties(1000), LARGE_BUCKETS_AT + 3 * CHUNK, 1));
    }
}

#[test]
fn scores_are_close_enough_for_a_series_or_not() {
    for top in [1e-25, 1e-9, 0.01, 0.5, 0.99, 1.0 - 1e-9] {
        for reach in [1.0 / 4096.0, 1.0 / 64.0, 0.75].into_iter().flat_map(|edge| [0.99 * edge, 1.01 * edge])
        {
            // The first reach is that of the positive class, and the second that of the negative.
            for width in [reach * top, reach * (1.0 - top)].into_iter().filter(|&width| width < top) {
                let rows =
                    Rows::new((0..400).map(|row| (row % 2 == 0, top - width * f64::from(row / 2) / 199.0)));
                for weights in [None, Some(Weights::Ordinary), Some(Weights::Ranging)] {
                    let rows = rows.clone().weighted(weights, 1);
                    // A slice is one block, where a tally would cut these scores into pages.
                    let settings = Settings { eps: 1e-300, ..with_intervals() };
                    let found = bineval_cpu::with_sorted(
                        rows.batch(),
                        bineval_core::RowCounts::like(rows.batch()),
                        |view| measure(view, &settings, Isa::best()),
                    );
                    assert_matches(
                        &found,
                        &expected(&[rows], &settings),
                        &format!("{top} less {width}, {weights:?}"),
                    );
                }
            }
        }
    }
}

#[test]
fn the_rarer_class_of_a_float32_page_is_looked_up_in_a_short_table_or_a_long_one() {
    let few = around(PLACE_TABLE_ROWS).map(|others| (100, others));
    for (rarer, others) in few.into_iter().chain(around(SHORT_PLACE_ROWS).map(|rarer| (rarer, 40_000))) {
        for (rarer_class, shape) in [(false, Shape::OnePage), (true, Shape::OnePage), (true, Shape::Ties(1))]
        {
            assert_form_matches(Form::Narrow, two_sides(shape, rarer_class, rarer, others));
        }
    }
}

#[test]
fn a_rare_class_of_float64_rows_leaves_buckets_empty() {
    for shape in [Shape::OnePage, Shape::LastBits(12), Shape::LastBits(28)] {
        for (form, rarer_class) in [(Form::Wide, false), (Form::Wide, true), (Form::Weighted, true)] {
            for (rarer, others) in around(100 * SPARSE_LADDER)
                .map(|others| (100, others))
                .into_iter()
                .chain([(1, 5000), (500, 20_000)])
            {
                assert_form_matches(form, two_sides(shape, rarer_class, rarer, others));
            }
        }
    }
}

#[test]
fn a_short_run() {
    for form in Form::OF_RUNS {
        for rows in around(SHORT_RUN) {
            assert_form_matches(form, one_side(Shape::OnePage, rows));
        }
    }
}

#[test]
fn a_long_run_after_a_short_one() {
    for rows in around(SHORT_RUN + LONG_RUN) {
        assert_form_matches(Form::Wide, one_side(Shape::LastBits(20), rows));
    }
}

#[test]
fn long_runs_that_do_not_repeat_are_banded_unless_they_crowd() {
    let rows = LONG_RUN + 2 * LATER_BANDED_RUN + 1000;
    for (form, has_outlier) in [(Form::Wide, false), (Form::Wide, true), (Form::Weighted, false)] {
        let mut rows = two_sides(Shape::LastBits(36), false, 5000, rows);
        // Moved off the edge of a page, and onto a threshold.
        rows.scores.iter_mut().for_each(|score| *score += 0.252);
        if has_outlier {
            rows.scores[6000] = 0.7535;
        }
        assert_form_matches(form, rows);
    }
}

#[test]
fn banded_runs_merge_past_their_limit_and_are_saved() {
    let mut rows = two_sides(Shape::LastBits(36), false, 500, LONG_RUN + 9 * LATER_BANDED_RUN);
    rows.scores.iter_mut().for_each(|score| *score += 0.252);
    let expected = expected(std::slice::from_ref(&rows), &everything());
    let mut accumulator = accumulate(std::slice::from_ref(&rows), &options(&everything()));
    assert_matches(
        &reloaded(&mut accumulator, &options(&everything())).report().unwrap(),
        &expected,
        "saved",
    );

    // Copies leave every metric as it is. The small pool spills them, banded or not.
    for pool in [MemoryPool::unlimited(), MemoryPool::new(30 << 20, None)] {
        let [mut once, mut copies] = [0, 1].map(|_| ExactCounter::new(false, &pool, Isa::best()));
        once.count(rows.batch()).unwrap();
        (0..=MOST_BANDED_RUNS / 10).for_each(|_| copies.tally().merge(once.tally()).unwrap());
        let found = serde_json::json!(evaluation_of(&mut copies, &everything(), Isa::best()));
        assert_eq!(bineval_oracle::compare(&expected.result["metrics"], &found["metrics"]), Ok(()));
    }
}

#[test]
fn runs_collapse() {
    for form in Form::OF_RUNS {
        for distinct in around(SHORT_RUN / COLLAPSE_RATIO).into_iter().chain([1, 100]) {
            let positives = (0..5 * SHORT_RUN).map(|row| (true, in_page(row % distinct)));
            assert_form_matches(
                form,
                Rows::new(positives.chain((0..200).map(|row| (false, in_page(row * row / 8))))),
            );
        }
    }
}

#[test]
fn a_page_splits_into_ranges() {
    // Keys are sampled one in 1024, so that is the step that adds a range.
    for rows in [RANGE_ENTRIES - 1024, RANGE_ENTRIES, RANGE_ENTRIES + 1024] {
        assert_form_matches(Form::Wide, one_side(Shape::LastBits(28), rows));
    }
    assert_form_matches(
        Form::Weighted,
        Rows::draw(Shape::LastBits(20), 2 * RANGE_ENTRIES + RANGE_ENTRIES / 2, 1),
    );
}

#[test]
fn a_split_page_holds_a_table_runs_and_groups() {
    let batches = [
        Rows::draw(Shape::OnePage, 2 * FIRST_COUNT_AT, 1).narrowed(true),
        Rows::new((0..2 * SHORT_RUN).map(|row| (row.is_multiple_of(3), in_page(row % 50 * 1000)))),
        Rows::new(
            (0..2 * RANGE_ENTRIES).map(|row| (row % 5 < 2, in_page(row / 8) + (row % 8) as f64 * 1e-15)),
        ),
    ];
    assert_every_isa_matches(&batches, &everything(), "every form");
    let weights = [Weights::Downsampled, Weights::Float32, Weights::Ordinary];
    let weighted = Vec::from_iter(
        batches.into_iter().zip(weights).map(|(rows, weights)| rows.weighted(Some(weights), 1)),
    );
    assert_every_isa_matches(&weighted, &with_intervals(), "every weighted form");
}

#[test]
fn float32_rows_of_a_split_page_are_summed_range_by_range() {
    let rows = Form::NarrowWeighted.apply(Rows::draw(Shape::OnePage, 2 * RANGE_ENTRIES, 1));
    let coded = Form::Coded.apply(Rows::draw(Shape::OnePage, 5000, 2));
    assert_every_isa_matches(std::slice::from_ref(&rows), &with_intervals(), "runs alone");
    assert_every_isa_matches(&[coded, rows], &with_intervals(), "runs and lists");
}

#[test]
fn a_page_has_its_only_float64_score_in_either_class() {
    for (class, weights) in [(false, None), (true, None), (true, Some(Weights::Ordinary))] {
        let rows = (0..6000).map(|row| (row % 2 == 0, in_page(row * 100)));
        let rows = Rows::new(rows.chain([(class, in_page(70_000).next_up())]));
        assert_every_isa_matches(&[rows.weighted(weights, 1)], &with_intervals(), "one float64 score");
    }
}

#[test]
fn one_float64_key_overfills_its_range() {
    let mut rows = one_side(Shape::LastBits(28), 3 * LONG_RUN / 2 + LONG_RUN / 4);
    rows.scores
        .chunks_mut(3)
        .for_each(|three| three.iter_mut().skip(1).for_each(|score| *score = 0.5f64.next_up()));
    assert_form_matches(Form::Wide, rows);
}

#[test]
fn merges_cross_the_limits() {
    let (list, table) = (FIRST_COUNT_AT / 2, FIRST_COUNT_AT + 1);
    let (pending, run) = (SHORT_RUN / 2, SHORT_RUN + 200);
    let narrow =
        [[list, list], [list, table], [table, list], [table, table]].map(|sizes| (Form::Narrow, sizes));
    let coded = [[list, list], [2 * table, 2 * table]].map(|sizes| (Form::Coded, sizes));
    let runs = [[pending, pending], [pending, run], [run, run]];
    let wide = Form::OF_RUNS.into_iter().flat_map(|form| runs.map(|sizes| (form, sizes)));
    for (form, sizes) in narrow.into_iter().chain(coded).chain(wide) {
        let parts = sizes.map(|rows| form.apply(one_side(Shape::OnePage, rows)));
        let [mut ours, mut theirs] = [0, 1].map(|i| accumulate(&parts[i..=i], &options(&everything())));
        ours.merge(&mut theirs).unwrap();
        assert_matches(
            &ours.report().unwrap(),
            &expected(&parts, &everything()),
            &format!("{sizes:?}, {form:?}"),
        );
    }
}
