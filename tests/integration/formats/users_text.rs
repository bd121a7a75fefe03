//! Column names and slice values stay text, whatever they hold.

use std::path::Path;

use serde_json::Value;

use super::{FORMATS, column, sheet};
use crate::command::{complaints, printed, run, run_on_text};

const SCORE: &str = "=s|<b>\u{1b}[2J";
const BY: &str = "@by,\"x\"\u{9b}";

/// Each value, as CSV has it, and as Markdown has it.
const VALUES: [[&str; 3]; 16] = [
    ["=1+1", "'=1+1", "=1+1"],
    ["+49 30", "'+49 30", "+49 30"],
    ["-2+3", "'-2+3", "-2+3"],
    ["-2.5", "-2.5", "-2.5"],
    ["@team", "'@team", "@&#8288;team"],
    ["'tis", "''tis", "'tis"],
    ["a|b\\|c", "a|b\\|c", r"a\|b\\\|c"],
    ["<img src=x>&lt;", "<img src=x>&lt;", "&lt;img src=x>&amp;lt;"],
    ["[a](b)", "[a](b)", r"\[a\](b)"],
    ["https://www.example.com", "https://www.example.com", r"https\://www\.example.com"],
    ["*a* _b_ c_d `e`", "*a* _b_ c_d `e`", r"\*a\* \_b\_ c_d \`e\`"],
    ["one\n# two", "one\n# two", r"one\\n\# two"],
    ["a,\"b\"", "a,\"b\"", "a,\"b\""],
    ["\u{1b}[31m\u{7f}", r"\u{1b}[31m\u{7f}", r"\\u{1b}\[31m\\u{7f}"],
    ["a\u{202e}b\rc", r"a\u{202e}b\rc", r"a\\u{202e}b\\rc"],
    ["(null)", "(null)", "\"(null)\""],
];

/// Standard output and standard error, for a positive and a negative row of each value.
fn outputs(command: &[&str], format: &str) -> (String, String) {
    let mut input = csv::Writer::from_writer(Vec::new());
    input.write_record(["y", SCORE, "other", BY]).unwrap();
    for [value, ..] in VALUES {
        input.write_record(["1", "0.8", "0.3", value]).unwrap();
        input.write_record(["0", "0.1", "0.4", value]).unwrap();
    }
    let by = format!("\"{}\"", BY.replace('"', "\"\""));
    let arguments = [command, &["-", "--label", "y", "--by", &by, "--format", format]].concat();
    let output = run(Path::new("."), &arguments, &input.into_inner().unwrap());
    assert!(matches!(output.status.code(), Some(0 | 1)), "{}", complaints(&output));
    (String::from_utf8(output.stdout.clone()).unwrap(), complaints(&output).to_owned())
}

const COMMANDS: [&[&str]; 4] = [
    &["eval", "--score", SCORE, "--require", "roc_auc<0", "--require-each-slice", "--cluster", BY],
    &["curve", "pr", "--score", SCORE],
    &["threshold", "--score", SCORE, "--maximize", "f1", "--subject-to", "tp>99"],
    &["compare", "--baseline", SCORE, "--candidate", "other", "--cluster", SCORE],
];

#[test]
fn no_format_has_a_control_code() {
    for (command, format) in COMMANDS.into_iter().flat_map(|command| FORMATS.map(|format| (command, format)))
    {
        let (report, complaints) = outputs(command, format);
        let is_control =
            |character: char| character != '\n' && character.is_control() || character == '\u{202e}';
        assert!(
            report.contains("31m") && !(report + &complaints).contains(is_control),
            "{command:?} {format}"
        );
    }
}

#[test]
fn json_gives_each_value_back() {
    let report: Value = serde_json::from_str(&outputs(COMMANDS[0], "json").0).unwrap();
    let results = report["results"].as_array().unwrap();
    for [value, ..] in VALUES {
        assert!(
            results.iter().any(|result| result["slice"][BY] == value && result["score"] == SCORE),
            "{value:?}"
        );
    }
}

#[test]
fn csv_has_no_formula() {
    for command in COMMANDS {
        let rows = sheet(&outputs(command, "csv").0);
        let values = column(&rows, "slice.@by,\"x\"\\u{9b}");
        for [_, wanted, _] in VALUES {
            assert!(values.contains(&wanted), "{wanted:?} is not in {values:?}");
        }
        for cell in rows.iter().flatten().flat_map(|(heading, cell)| [heading, cell]) {
            assert!(!cell.starts_with(['=', '+', '-', '@']) || cell.parse::<f64>().is_ok(), "{cell:?}");
        }
    }
}

#[test]
fn empty_text_is_the_null_slice() {
    let input =
        ["\"\"", "null", "\" =1\""].map(|value| format!("{{\"y\":1,\"s\":0.5,\"k\":{value}}}\n")).concat();
    let rows = sheet(printed(&run_on_text("eval - --label y --score s --by k --format csv", &input), 0));
    assert_eq!(column(&rows[1..], "slice.k"), ["' =1", ""]);
}

#[test]
fn markdown_has_no_markup_but_its_own() {
    for command in COMMANDS {
        let text = outputs(command, "markdown").0;
        assert!(text.contains(r"=s\|&lt;b>") && !text.contains('<'), "{text}");
        for [_, _, wanted] in VALUES {
            assert!(text.contains(wanted), "{wanted:?} is not in {text}");
        }
        let tables: Vec<&str> = text.split("\n\n").filter(|block| block.starts_with('|')).collect();
        assert!(!tables.is_empty(), "{text}");
        for table in tables {
            let cells = |line: &str| line.replace(r"\\", "").replace(r"\|", "").matches('|').count();
            assert!(table.lines().all(|line| cells(line) == cells(table) / table.lines().count()), "{table}");
        }
    }
}
