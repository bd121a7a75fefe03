//! Scores that are counted in turn, for want of memory, give what they give when counted together.

use std::fmt::Write;

use bineval_oracle::compare;
use bineval_tests::data::Rows;
use bineval_tests::shapes::{Shape, Weights};

use super::eval;
use crate::command::json;

const SCORES: &str = "--label y --score a --score b --score c";

fn csv(rows: usize, seed: u64) -> String {
    let [a, b, c] =
        [Shape::Uniform, Shape::Ties(8), Shape::Skewed].map(|shape| Rows::draw(shape, rows, seed));
    let weights = a.clone().weighted(Some(Weights::Whole), seed).weights.unwrap();
    let mut text = "y,a,b,c,w,site,user\n".to_owned();
    for (row, weight) in weights.into_iter().enumerate() {
        let label = u8::from(a.labels[row]);
        let [a, b, c] = [&a, &b, &c].map(|rows| rows.scores[row]);
        writeln!(text, "{label},{a:?},{b:?},{c:?},{weight},{},{}", row % 3, row % 50).unwrap();
    }
    text
}

#[test]
fn rows_with_any_options() {
    let folder = tempfile::tempdir().unwrap();
    for (rows, flags) in
        [(500, ""), (70_000, ""), (500, "--weight w --by site --gauc user"), (500, "--method binned")]
    {
        let text = csv(rows, 1);
        let results = |memory| {
            json(&eval(folder.path(), &format!("- {SCORES} {flags} --memory {memory}"), text.as_bytes()))["results"].take()
        };
        assert_eq!(compare(&results("8G"), &results("10K")), Ok(()), "{rows} rows, {flags}");
    }
}

#[test]
fn states_in_and_out() {
    let [monday, tuesday] = [1, 2].map(|seed| csv(500, seed));
    for flags in ["", "--weight w --by site", "--method binned"] {
        let results = |memory| {
            let folder = tempfile::tempdir().unwrap();
            let run = |line: String, text: &str| {
                json(&eval(folder.path(), &format!("{line} --memory {memory}"), text.as_bytes()))
            };
            run(format!("- --label y --score c --score a --score b {flags} --save-state week"), &monday);
            run(format!("week - {SCORES} {flags} --save-state week"), &tuesday);
            run("week".to_owned(), "")["results"].take()
        };
        let together = results("8G");
        assert_eq!(together[0]["rows"], 1000);
        assert_eq!(compare(&together, &results("10K")), Ok(()), "{flags}");
    }
}
