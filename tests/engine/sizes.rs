//! Sizes just below, on and above each one at which the engine changes course.

use bineval_core::tuning::*;
use bineval_cpu::tuning::*;
use bineval_oracle::Settings;
use bineval_tests::check::{
    accumulate, assert_every_isa_matches, assert_matches, everything, expected, options,
};
use bineval_tests::data::Rows;
use bineval_tests::shapes::{Shape, Weights};

/// The three forms in which a page holds rows.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Narrow,
    Wide,
    Weighted,
}

impl Form {
    const ALL: [Self; 3] = [Self::Narrow, Self::Wide, Self::Weighted];

    fn apply(self, rows: Rows) -> Rows {
        rows.narrowed(self == Self::Narrow).weighted((self == Self::Weighted).then_some(Weights::Ordinary), 1)
    }

    fn row_bytes(self) -> usize {
        match self {
            Self::Narrow => 2,
            Self::Wide => 8,
            Self::Weighted => 16,
        }
    }
}

fn around(size: usize) -> [usize; 3] {
    [size - 1, size, size + 1]
}

#[track_caller]
fn assert_form_matches(form: Form, rows: Rows) {
    let case = format!("{} rows, {form:?}", rows.len());
    assert_every_isa_matches(&[form.apply(rows)], &everything(), &case);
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
fn a_page_is_read_cell_by_cell() {
    for rows in around(DENSE_ROWS) {
        assert_form_matches(Form::Narrow, Rows::draw(Shape::OnePage, rows, 1));
    }
}

#[test]
fn weighted_float32_rows_are_looked_up_in_a_grid() {
    for (rarer_class, sign) in [(false, 1.0), (true, 1.0), (false, -1.0), (true, -1.0)] {
        let edges = around(GRID_ROWS).map(|rows| (rows, Weights::Ordinary));
        for (others, weights) in edges.into_iter().chain(Weights::ALL.map(|weights| (6 * GRID_ROWS, weights)))
        {
            let mut rows = two_sides(Shape::OnePage, rarer_class, 3000, others);
            rows.scores.iter_mut().for_each(|score| *score *= sign);
            let case = format!("{others} against {rarer_class}, {sign}, {weights:?}");
            assert_every_isa_matches(
                &[rows.narrowed(true).weighted(Some(weights), 1)],
                &Settings::default(),
                &case,
            );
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
    for form in [Form::Wide, Form::Weighted] {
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
fn runs_collapse() {
    for form in [Form::Wide, Form::Weighted] {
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
}

#[test]
fn merges_cross_the_limits() {
    let (list, table) = (FIRST_COUNT_AT / 2, FIRST_COUNT_AT + 1);
    let (pending, run) = (SHORT_RUN / 2, SHORT_RUN + 200);
    let narrow =
        [[list, list], [list, table], [table, list], [table, table]].map(|sizes| (Form::Narrow, sizes));
    let runs = [[pending, pending], [pending, run], [run, run]];
    let wide = [Form::Wide, Form::Weighted].into_iter().flat_map(|form| runs.map(|sizes| (form, sizes)));
    for (form, sizes) in narrow.into_iter().chain(wide) {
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
