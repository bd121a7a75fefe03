//! A run may take fewer or coarser slicings than its states have, but only by asking.

use bineval_oracle::compare;
use serde_json::Value;
use tempfile::TempDir;

use super::eval;
use crate::command::{assert_refused, json, run_line};

const COLUMNS: &str = "--label y --score s --score t --weight w";

/// It has the files `0.csv` and `1.csv`, and a state of each, `0` and `1`, saved with these flags.
fn saved(flags: [&str; 2]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (part, flags) in flags.into_iter().enumerate() {
        let line = |row: usize| {
            let [s, t] = [row * 7 % 23, row * 5 % 31].map(|score| score as f64 / 32.0);
            let site = ["DE", "FR", ""][row % 3];
            format!("{},{s},{t},{},{site},{},{}\n", u8::from(row % 7 < 3), row % 4, row % 2, row % 130)
        };
        let rows = String::from_iter((200 * part..200 * (part + 1)).map(line));
        std::fs::write(folder.path().join(format!("{part}.csv")), format!("y,s,t,w,a,b,n\n{rows}")).unwrap();
        results(&folder, &format!("{part}.csv {COLUMNS} {flags} --save-state {part}"));
    }
    folder
}

#[track_caller]
fn results(folder: &TempDir, arguments: &str) -> Value {
    json(&eval(folder.path(), arguments, b""))["results"].take()
}

#[test]
fn any_slicing_that_each_state_can_give_is_that_of_the_rows() {
    for method in ["--method exact", "--method binned"] {
        let folder = saved([
            &format!("{method} --by a,b,bins(n,20,100) --by a --by a,b"),
            &format!("{method} --by n --by bins(n,20,100),b --by b,a"),
        ]);
        for wanted in ["--no-slices", "--by a", "--by b,a --by b --by a --by bins(n,20,100)"] {
            let expected = results(&folder, &format!("0.csv 1.csv {COLUMNS} {method} {wanted}"));
            // Under the small budget, the scores are counted in turn.
            for inputs in ["0 1", "1 0 --memory 10K", &format!("0 1.csv {COLUMNS} {method}")] {
                let found = results(&folder, &format!("{inputs} {wanted}"));
                assert_eq!(compare(&expected, &found), Ok(()), "{inputs} {method} {wanted}");
            }
        }
    }
}

#[test]
fn slices_are_not_dropped_unasked_in_any_order() {
    for flags in [["--by a,b", "--by a"], ["--by a --by b", "--by a"], ["--by a", ""]] {
        let folder = saved(flags);
        for line in [
            "eval 0 1",
            "eval 1 0",
            &format!("eval 0 1.csv {COLUMNS}"),
            "compare 0 --against 1",
            "compare 1 --against 0",
        ] {
            assert_refused(&run_line(folder.path(), line, b""), &["--by", "--no-slices"]);
        }
        json(&run_line(folder.path(), "compare 1 --against 0 --no-slices --format json", b""));
    }
}

#[test]
fn a_slicing_that_a_state_cannot_give_is_refused() {
    let folder = saved(["--by a --by b", "--by a,b"]);
    for inputs in ["0 1", "1 0"] {
        let output = eval(folder.path(), &format!("{inputs} --by a,b"), b"");
        assert_refused(&output, &["0: ", r#"--by "a" --by "b""#, r#"cannot give --by "a,b""#]);
    }
    assert_refused(&eval(folder.path(), "0 --by a --no-slices", b""), &["--by", "--no-slices"]);
}

#[test]
fn only_the_slices_that_are_asked_for_count_towards_the_limit() {
    let folder = saved(["--by a,n", ""]);
    assert_eq!(results(&folder, "0 --by a --max-slices 3").as_array().unwrap().len(), 2 * 4);
}

#[test]
fn an_input_state_is_not_replaced_by_one_with_less() {
    let folder = saved(["--by a,b --by n", "--by a,b --by n"]);
    let before = std::fs::read(folder.path().join("0")).unwrap();
    for wanted in ["--no-slices", "--by a,b", "--by a --by b --by n"] {
        let output = eval(folder.path(), &format!("1 ./0 {wanted} --save-state 0"), b"");
        assert_refused(&output, &["cannot save 0", r#"--by "a,b" --by "n""#]);
        assert_eq!(std::fs::read(folder.path().join("0")).unwrap(), before);
    }
    // More slicings lose nothing, and a state that is no input is replaced as any other.
    for (arguments, state) in [("0 1 --by n --by b,a --by a", "0"), ("0 --by b", "1")] {
        let expected = results(&folder, &format!("{arguments} --save-state {state}"));
        assert_eq!(compare(&expected, &results(&folder, state)), Ok(()));
    }
}
