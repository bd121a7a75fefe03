//! Records without quotes have a splitter of their own. With a quoted field in each, the general one reads the same rows.

use bineval_tests::strategies::seeded;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::command::run_on_text;

fn record() -> impl Strategy<Value = (Vec<&'static str>, &'static str)> {
    let label = select(&["0", "1", " 1", "0 "]);
    let score =
        prop_oneof![20 => select(&["0.25", "0.123456789012", " 1e-3 ", "1", ".5"]), 1 => select(&["", "NA"])];
    let note = select(&[
        "",
        "a",
        "two words",
        "5\" nail",
        "\"a,b;c\td\"",
        "\"two\nlines\"",
        "0123456789012345678901234567890123456789012345678901234567890123456789",
    ]);
    let fields = prop_oneof![
        300 => (label, note, score).prop_map(|(label, note, score)| vec!["x", label, note, score]),
        8 => select(vec![vec![""], vec!["", "", "", ""], vec!["", " ", "", " "]]),
        1 => select(vec![vec!["x", "1", "0.5"], vec!["x", "1", "a", "0.5", "b"], vec!["x", "", "a", ""]]),
    ];
    (fields, prop_oneof![10 => Just("\n"), 10 => Just("\r\n"), 1 => Just("\r")])
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn both_splitters_give_the_same_report_or_the_same_error(records in vec(record(), 20..120), separator in select(&[",", "\t", ";"])) {
        let [simple, general] = ["", "\""].map(|quote| {
            let line = |(fields, end): &(Vec<&str>, &str)| {
                let rest = String::from_iter(fields[1..].iter().map(|field| format!("{separator}{field}")));
                format!("{quote}{}{quote}{rest}{end}", fields[0]).replacen("\"\"", "", usize::from(fields.len() == 1))
            };
            let header = ["id", "y", "note", "p\n"].join(separator);
            let text = String::from_iter([header].into_iter().chain(records.iter().map(line)));
            run_on_text("eval - --label y --score p --by note --missing drop --format json", &text)
        });
        assert_eq!(simple, general);
    }
}
