//! The slider, the tabs and the sorting of slices.

use serde_json::json;

use super::browser::Browser;
use super::{csv, draw, number, rows};

/// For each score's tab: the threshold and matrix at first, and then at every stop of its slider.
const SLIDE: &str = r##"
    return find("#tabs button").map((tab) => {
        tab.click();
        const slider = document.querySelector(".panel:not([hidden]) [type=range]");
        const read = () => texts(".panel:not([hidden]) :is(output, .matrix b)");
        const seen = [read()];
        for (let stop = 0; stop <= slider.max; stop++) {
            slider.value = stop;
            slider.dispatchEvent(new Event("input"));
            seen.push(read());
        }
        return seen;
    });"##;

#[test]
fn the_slider_starts_at_the_requested_threshold_and_shows_true_counts() {
    let Some(browser) = Browser::find() else { return };
    let rows = rows(5000);
    let input = csv(&rows, |_| "a".to_owned());
    let (page, _) = draw("eval", "--score old --score new --threshold 0.37", &[], &input);
    let answer = browser.ask(&page, SLIDE);
    for score in 0..2 {
        let seen = answer[score].as_array().unwrap();
        for texts in seen {
            let threshold = number(&texts[0]);
            let counts = [(true, true), (true, false), (false, true), (false, false)].map(|cell| {
                rows.iter().filter(|row| (row.label, row.scores[score] >= threshold) == cell).count() as f64
            });
            assert_eq!([1, 2, 3, 4].map(|cell| number(&texts[cell])), counts, "at {threshold}");
        }
        assert_eq!(seen[0][0], "0.37");
        assert!((200..1010).contains(&seen.len()), "{} stops", seen.len());
        assert!(seen[1..].is_sorted_by(|a, b| number(&a[0]) < number(&b[0])));
        assert_eq!([&seen[1][2], &seen[1][4], &seen[seen.len() - 1][1]], ["0"; 3]);
    }
}

#[test]
fn the_slider_tells_flagging_infinite_scores_from_flagging_nothing() {
    let Some(browser) = Browser::find() else { return };
    let (page, _) = draw("eval", "--score s --logits", &[], "y,s\n1,inf\n0,0\n1,-inf\n");
    let stops = json!([
        ["0.0", "1", "1", "1", "0"],
        ["-inf", "2", "0", "1", "0"],
        ["0.0", "1", "1", "1", "0"],
        ["inf", "1", "1", "0", "1"],
        ["inf", "0", "2", "0", "1"],
    ]);
    assert_eq!(browser.ask(&page, SLIDE)[0], stops);
}

#[test]
fn where_lower_is_positive_the_slider_flags_at_or_below() {
    let Some(browser) = Browser::find() else { return };
    let (page, _) =
        draw("eval", "--score s --lower-is-positive s --threshold 2", &[], "y,s\n1,-inf\n1,2\n0,3\n");
    let stops = json!([
        ["2.0", "2", "0", "0", "1"],
        ["-inf", "0", "2", "0", "1"],
        ["-inf", "1", "1", "0", "1"],
        ["2.0", "2", "0", "0", "1"],
        ["3.0", "2", "0", "1", "0"],
    ]);
    assert_eq!(browser.ask(&page, SLIDE)[0], stops);
    for text in ["</code> ≤ <output", "to the left of the upright line", "Lower is positive for s"] {
        assert!(page.contains(text), "{text}");
    }
}

#[test]
fn the_best_threshold_puts_the_dot_in_the_ring_of_the_roc_curve() {
    let Some(browser) = Browser::find() else { return };
    let input = csv(&rows(2000), |_| "a".to_owned());
    let (page, output) = draw("eval", "--score new --threshold 0.9 --format json", &[], &input);
    let script = r##"
        const centre = (selector) => {
            const box = document.querySelector(selector).getBoundingClientRect();
            return [box.x + box.width / 2, box.y + box.height / 2];
        };
        const gap = () => Math.hypot(...centre(".roc.dot").map((at, axis) => at - centre("#curves circle")[axis]));
        const before = gap();
        find(".shortcuts button").find((button) => button.textContent.includes("Youden")).click();
        return [before, gap(), texts("output")[0]];"##;
    let answer = browser.ask(&page, script);
    assert!(answer[0].as_f64().unwrap() > 20.0 && answer[1].as_f64().unwrap() < 2.0, "{answer}");
    assert_eq!(
        number(&answer[2]),
        crate::command::json(&output)["results"][0]["best"]["youden"]["threshold"]
    );
}

#[test]
fn slices_sort_as_numbers_with_undefined_last() {
    let Some(browser) = Browser::find() else { return };
    // As text, the counts of rows would sort 1, 1,002, 2, 30.
    let groups = [
        ("a", "1,0.9\n0,0.1\n", 501),
        ("b", "1,0.5\n", 1),
        ("c", "1,0.1\n0,0.9\n", 15),
        ("d", "1,0.5\n0,0.5\n", 1),
    ];
    let lines =
        groups.map(|(group, lines, copies)| lines.replace('\n', &format!(",{group}\n")).repeat(copies));
    let (page, _) = draw("eval", "--score s --by g", &[], &format!("y,s,g\n{}", lines.concat()));
    let script = r##"
        return ["Rows", "Rows", "ROC AUC", "ROC AUC", "Slice"].map((title) => {
            find("#slices th button").find((button) => button.textContent === title).click();
            return texts("#slices td:first-child").join("").replaceAll("g=", "");
        });"##;
    assert_eq!(browser.ask(&page, script), json!(["bdca", "acdb", "cdab", "adcb", "abcd"]));
}
