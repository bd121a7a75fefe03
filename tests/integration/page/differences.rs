//! The differences on the page of `compare`, and when they are coloured.

use serde_json::json;

use super::browser::Browser;
use super::{csv, draw, number, rows};
use crate::command;

const FLAGS: &str = "--baseline old --candidate new --by group --format json";

#[test]
fn the_comparison_leads_with_the_difference_and_its_interval() {
    let Some(browser) = Browser::find() else { return };
    let input = csv(&rows(3000), |index| (index % 2).to_string());
    let (page, output) = draw("compare", FLAGS, &[], &input);
    let script = r##"
        const read = (cell) => [cell.firstChild.textContent, ...cell.querySelector("small").textContent.split(" to ")];
        return {
            sections: find("section").slice(0, 2).map((section) => section.id),
            verdicts: find("#differences h3").map((title) => title.parentNode.querySelector("b")?.textContent),
            deltas: [find(".difference")[0], ...find("#slices td:nth-child(2)"), find("#rates td[data-key]")[0]].map(read),
        };"##;
    let answer = browser.ask(&page, script);
    assert_eq!(answer["sections"], json!(["differences", "slices"]));
    // The calibration ratio comes last.
    let verdicts = [vec![Some("The candidate is better."); 5], vec![None]].concat();
    assert_eq!(answer["verdicts"], json!(verdicts));
    let report = command::json(&output);
    for (place, (result, metric)) in
        [(0, "roc_auc"), (1, "roc_auc"), (2, "roc_auc"), (0, "accuracy")].into_iter().enumerate()
    {
        for (index, key) in ["value", "low", "high"].into_iter().enumerate() {
            let exact = report["results"][result]["delta"][metric][key].as_f64().unwrap();
            assert!((number(&answer["deltas"][place][index]) - exact).abs() < 1e-6, "{answer}");
        }
    }
}

#[test]
fn a_slice_is_coloured_by_q() {
    let Some(browser) = Browser::find() else { return };
    let input = csv(&rows(3000), |index| (index % 30).to_string());
    let (page, output) = draw("compare", FLAGS, &[], &input);
    let script = r##"
        return find("#slices td:nth-child(2)").map((cell) => [cell.className, cell.textContent.endsWith(", better")]);"##;
    let report = command::json(&output);
    let under = |key: &str| {
        let slices = report["results"].as_array().unwrap()[1..].iter();
        Vec::from_iter(slices.map(|slice| slice["delta"]["roc_auc"][key].as_f64().unwrap() < 0.05))
    };
    assert!(under("q").contains(&true) && under("q") != under("p"), "these rows do not tell q from p");
    let wanted = under("q").into_iter().map(|is_clear| (if is_clear { "good" } else { "" }, is_clear));
    assert_eq!(browser.ask(&page, script), json!(Vec::from_iter(wanted)));
    assert!(page.contains("A model is better in a slice only if q"));
}
