//! Intervals and differences that take clusters as independent, against the oracle.

use bineval::Options;
use bineval_oracle::Settings;
use bineval_tests::check::options;
use bineval_tests::strategies::{few_rows, recipes, seeded};
use proptest::prelude::*;
use proptest::sample::select;

use super::settings_with_level;
use crate::dumps::{Dump, Format, Kind, Table, formats, kinds, roomy_and_cramped};

#[track_caller]
fn assert_both_commands(dump: &Dump, settings: &Settings, budgets: &[Options]) {
    let (evaluated, compared) = (dump.expected(settings), dump.expected_pairs(settings));
    for options in budgets {
        evaluated.assert_evaluated(&dump.files(), options);
        compared.assert_compared(&dump.files(), options);
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_few_awkward_rows(
        rows in few_rows(),
        seed in 0..100u64,
        clusters in select(&[2, 4, 30]),
        has_groups in any::<bool>(),
        settings in settings_with_level(),
    ) {
        let (scores, float32) = (rows.shuffled(seed).scores, rows.narrow_scores.is_some());
        let table = Table::new(rows).with_model(scores, float32).with_random_ids("user", Kind::Integer, clusters);
        let dump = Dump::new(table, &[Format::Arrow]).cluster("user");
        assert_both_commands(&if has_groups { dump.gauc("user") } else { dump }, &settings, &[options(&settings)]);
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_ids_order_threads_and_budget(
        recipe in recipes(5000),
        second_float32 in any::<bool>(),
        kind in kinds(),
        users in select(&[2, 12, 300, 5000]),
        is_sorted in any::<bool>(),
        formats in formats(),
        settings in settings_with_level(),
    ) {
        let table = Table::of_two_models(recipe, second_float32).with_random_ids("user", kind, users);
        let dump = Dump::new(if is_sorted { table.sorted_by("user") } else { table }, &formats).cluster("user");
        assert_both_commands(&dump, &settings, &roomy_and_cramped(&options(&settings)));
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_slice_has_its_own_part_of_each_cluster(
        recipe in recipes(3000),
        kind in kinds(),
        formats in formats(),
        settings in settings_with_level(),
        cramped in 0..2usize,
    ) {
        let table = Table::of_two_models(recipe, recipe.float32)
            .with_random_ids("user", kind, 10)
            .with_random_key("a", Kind::Text, 3)
            .with_random_key("b", Kind::Boolean, 2);
        let dump = Dump::new(table, &formats).cluster("user").by(&["a"]).by(&["a", "b"]).by(&["user"]);
        assert_both_commands(&dump, &settings, &roomy_and_cramped(&options(&settings))[cramped..=cramped]);
    }

    #[test]
    fn groups_are_the_clusters_and_a_row_without_one_is_its_own(
        recipe in recipes(5000),
        kind in kinds(),
        users in select(&[1, 12, 300]),
        formats in formats(),
        settings in settings_with_level(),
        cramped in 0..2usize,
    ) {
        let table = Table::of_two_models(recipe, !recipe.float32)
            .with_random_key("user", kind, users)
            .with_random_key("a", Kind::Boolean, 2);
        let dump = Dump::new(table, &formats).gauc("user").by(&["a"]);
        assert_both_commands(&dump, &settings, &roomy_and_cramped(&options(&settings))[cramped..=cramped]);
    }

    /// Each query is one user's, but for a few rows, which are all in one slice.
    #[test]
    fn groups_lie_within_other_clusters_or_span_them(
        recipe in recipes(5000),
        [query_kind, user_kind] in [kinds(), kinds()],
        has_strays in any::<bool>(),
        formats in formats(),
        settings in settings_with_level(),
        cramped in 0..2usize,
    ) {
        let table = Table::of_two_models(recipe, recipe.float32).with_random_key("query", query_kind, 60);
        let queries = table.key("query").codes.clone();
        let user = |row: u32| match queries[row as usize] {
            Some(query) if !(has_strays && row.is_multiple_of(200)) => Some(query % 14),
            _ => Some(row % 17),
        };
        let table = table.with_key("user", user_kind, user).with_key("a", Kind::Boolean, Some);
        let dump = Dump::new(table, &formats).gauc("query").cluster("user").by(&["a"]);
        assert_both_commands(&dump, &settings, &roomy_and_cramped(&options(&settings))[cramped..=cramped]);
    }

    /// No level is given, so the cluster must imply one.
    #[test]
    fn a_hive_folder_may_name_the_cluster(recipe in recipes(500), kind in kinds()) {
        let table = Table::of_two_models(recipe, false).with_random_ids("site", kind, 5);
        let dump = Dump::partitioned(table, Format::Parquet).cluster("site");
        assert_both_commands(&dump, &Settings::default(), &[Options::new()]);
    }
}
