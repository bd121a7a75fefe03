//! Operating points, typed targets, the gains table, and what the curves of the page show beside their lines.

use serde_json::{Value, json};

use super::browser::Browser;
use super::{attributes, between, csv, draw, number, rows, section};
use crate::command;

#[test]
fn operating_points_and_asked_deciles_are_those_of_the_report() {
    let Some(browser) = Browser::find() else { return };
    let input = csv(&rows(5000), |_| "a".to_owned());
    let flags =
        "--score new --at deciles --at fpr<=0.013 --at precision>2 --cost-fp 2 --cost-fn 7 --format json";
    let (page, output) = draw("eval", flags, &[], &input);
    let script = r##"
        const cells = (table) => find(`${table} tbody tr`).map((row) => [...row.cells].map((cell) => cell.textContent));
        return { points: cells("#points"), gains: cells(".gains") };"##;
    let answer = browser.ask(&page, script);
    let at = &command::json(&output)["results"][0]["at"];
    for index in 0..11 {
        let (row, point) = (&answer["points"][index], &at[index]);
        assert_eq!(row[2], format!("≥ {}", point["threshold"]));
        for (column, key) in [(3, "tp"), (4, "fp"), (5, "fn"), (6, "tn"), (11, "cost")] {
            assert_eq!(Some(number(&row[column])), point[key].as_f64(), "{key} of {row}");
        }
    }
    assert_eq!(answer["points"][11][2], "no score meets it");
    for tenth in 0..10 {
        let row = &answer["gains"][tenth];
        assert_eq!(
            [&row[0], &row[1]],
            [&json!(format!("{}0%exact", tenth + 1)), &answer["points"][tenth][2]]
        );
    }

    let (unasked, _) = draw("eval", "--score new", &[], &input);
    assert_eq!(between(&unasked, "Gains by decile", "</table>").matches("stored point").count(), 10);
    assert!(!unasked.contains(r#"id="points""#));
}

#[test]
fn where_every_point_is_stored_a_target_finds_the_operating_point() {
    let Some(browser) = Browser::find() else { return };
    let input = csv(&rows(400), |_| "a".to_owned());
    let conditions = "--at fpr<=0.05 --at recall>=0.8 --at precision>=0.4 --at specificity>=0.7 --at share<=0.25 \
                      --at predicted_positive<=37";
    let script = r##"
        const found = ["0.05", "80%", ".4", "7e-1", "0.25", "37"].map((typed, index) => {
            find("select")[0].selectedIndex = index;
            type(".target input", typed);
            return texts("output")[0];
        });
        const answers = ["-1", "0,5", "1,000"].map((typed) => type(".target input", typed) && texts(".answer")[0]);
        type("[type=range]", 3);
        return { found, answers: [...answers, texts(".answer")[0]].map((text) => text.split(" ", 2).join(" ")) };"##;
    for direction in ["", "--lower-is-positive new"] {
        let (page, _) = draw("eval", &format!("--score new {direction}"), &[], &input);
        let (_, exact) =
            draw("eval", &format!("--score new {direction} {conditions} --format json"), &[], &input);
        let answer = browser.ask(&page, script);
        let points = command::json(&exact)["results"][0]["at"].take();
        let thresholds = points.as_array().unwrap().iter().map(|point| point["threshold"].to_string());
        assert_eq!(answer["found"], Value::from_iter(thresholds), "{direction}");
        assert_eq!(answer["answers"], json!(["No stored", "Type a", "Nearest stored", ""]));
    }
}

#[test]
fn roc_has_a_log_axis_only_where_positives_are_rare() {
    for (negatives, is_log) in [(40, false), (60, true)] {
        let input = format!("y,s\n1,0.9\n{}", "0,0.1\n".repeat(negatives));
        assert_eq!(
            draw("eval", "--score s", &[], &input).0.contains("False positive rate (log scale)"),
            is_log
        );
    }
}

#[test]
fn calibration_has_wilson_intervals_only_where_its_bins_count_independent_rows() {
    let input = format!("y,s,w,user\n{}", "1,0.5,1,a\n0,0.5,1,b\n".repeat(5));
    for (flags, has_intervals) in [
        ("", true),
        ("--weight w --weight-kind frequency", true),
        ("--weight w", false),
        ("--cluster user", false),
    ] {
        let (page, _) = draw("eval", &format!("--score s {flags}"), &[], &input);
        let figure = between(section(&page, "curves"), "<h3>Calibration", "</figure>");
        assert_eq!(figure.contains("It has no intervals, since"), !has_intervals, "{flags}");
        let lines = attributes(figure, "<polyline", "#0072B2", "points");
        let whisker = lines.iter().find(|line| line.split_whitespace().count() == 2);
        assert_eq!(whisker.is_some(), has_intervals, "{flags}");
        let Some(whisker) = whisker else { continue };
        let height = |line: &str| -> f64 {
            let ends = Vec::from_iter(line.split_whitespace().map(|spot| spot.split_once(',').unwrap().1));
            ends[0].parse::<f64>().unwrap() - ends[1].parse::<f64>().unwrap()
        };
        let grid = |name| attributes(figure, "<line", "#E9ECF0", name)[0].parse::<f64>().unwrap();
        // Wilson's interval for 5 of 10 runs from 0.2366 to 0.7634.
        let share = height(whisker) / (grid("y1") - grid("y2")).abs();
        assert!((share - 0.5268).abs() < 0.003, "{share}");
    }
}
