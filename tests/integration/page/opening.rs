//! What a page opens with, and what it says of the slices that it does not list.

use super::{between, draw, section};

/// The slice `fine` ranks its rows rightly, `bad` and `worse` do not, and `tiny` has one row.
const ROWS: &str = "y,s,w,g\n1,0.9,2,fine\n0,0.1,2,fine\n1,0.5,2,bad\n0,0.5,2,bad\n1,0.2,2,worse\n0,0.8,2,worse\n1,0.9,2,tiny\n";

#[test]
fn it_opens_with_the_title_and_every_failed_slice_even_past_the_top() {
    let flags = "--score s --by g --min-rows 2 --sort roc_auc:desc --top 1 --require-slices roc_auc>0.9";
    let (page, output) = draw("eval", flags, &["--title", "Week 6"], ROWS);
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(between(&page, "<h1>", "</h1>"), "Week 6");
    let failed = between(between(&page, "<header>", "</header>"), r#"id="failed">"#, "</div>");
    assert_eq!(failed.trim(), "<b>2 slices failed:</b> <span>g=worse</span> <span>g=bad</span>");
    assert!(section(&page, "gates").contains("2 of 3 slices FAILED"));
    let slices = section(&page, "slices");
    for text in ["g=fine", "Sorted by roc_auc", "1 slice of fewer than 2 rows", "2 slices, of which 2 FAILED"]
    {
        assert!(slices.contains(text), "{text}");
    }
    assert!(!slices.contains("g=bad") && !page.contains("g=tiny"));
}

#[test]
fn it_says_so_when_every_slice_is_hidden() {
    let (page, _) = draw("eval", "--score s --by g --min-rows 9", &[], ROWS);
    assert!(section(&page, "slices").contains("4 slices of fewer than 9 rows"));
}

#[test]
fn it_says_what_a_cell_counts_and_what_a_mistake_costs() {
    for (flags, said) in [
        ("", "Cells count rows."),
        ("--weight w", "Cells are sums of the weight w, not numbers of rows."),
        ("--cost-fp 3 --cost-fn 40", "A false positive costs 3, and a false negative 40."),
    ] {
        let (page, _) = draw("eval", &format!("--score s {flags}"), &[], ROWS);
        assert!(between(&page, "<header>", "</header>").contains(said), "{said}");
        assert_eq!(between(&page, "<caption>", "</caption>").contains("weight w"), flags == "--weight w");
    }
}
