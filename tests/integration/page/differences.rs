//! The differences on the page of `compare`, and when they are coloured.

use serde_json::json;

use super::browser::Browser;
use super::{between, csv, draw, number, rows, section};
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
            deltas: [find(".difference")[0], ...find("#slices td:nth-child(2)"), find(".rates td:nth-child(4)")[0]].map(read),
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

#[test]
fn each_candidate_is_set_against_the_one_baseline() {
    let input = csv(&rows(300), |index| format!("0.{}", index % 7));
    let (page, _) =
        draw("compare", "--baseline old --candidate new --candidate group --at fpr<=0.1", &[], &input);
    assert!(between(&page, "<header>", "</header>").contains("<b>Baseline:</b> old"));
    let differences = section(&page, "differences");
    for candidate in ["new", "group"] {
        let article =
            between(differences, &format!("Candidate {candidate} minus baseline old"), "</article>");
        assert_eq!(article.contains("The candidate is better"), candidate == "new");
        assert!(article.contains("Rates at fpr&lt;=0.1"));
    }
    for model in ["old (baseline)", "new (candidate)", "group (candidate)"] {
        assert_eq!(section(&page, "curves").matches(&format!("{model}: ROC AUC")).count(), 1, "{model}");
    }
}

#[test]
fn two_samples_are_named_and_a_slice_that_one_lacks_is_listed() {
    let folder = tempfile::tempdir().unwrap();
    let rows =
        "y,s,day,g\n1,0.9,1,a\n0,0.2,1,a\n1,0.6,1,gone\n1,0.8,2,a\n0,0.3,2,a\n0,0.1,2,fresh\n1,0.7,2,fresh\n";
    std::fs::write(folder.path().join("rows.csv"), rows).unwrap();
    let line = "compare rows.csv --label y --score s --where day=2 --against-where day=1 --by g --threshold 0.4 \
                --at recall>=0.5 --cost-fp 1 --cost-fn 2 --html out.html";
    command::printed(&command::run_line(folder.path(), line, b""), 0);
    let page = std::fs::read_to_string(folder.path().join("out.html")).unwrap();
    for text in [
        "<b>Baseline:</b> rows.csv where day=1 (3 rows: 2 positive, 1 negative)",
        "<b>Candidate:</b> rows.csv where day=2 (4 rows: 2 positive, 2 negative)",
    ] {
        assert!(page.contains(text), "{text}");
    }
    for text in ["g=gone", "g=fresh", "Baseline rows", "Candidate rows", "has no rows in the slice"] {
        assert!(section(&page, "slices").contains(text), "{text}");
    }
}
