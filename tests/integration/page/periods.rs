//! The charts over time.

use super::{attributes, between, csv, draw, rows, section, week};

/// The spots of the line in the first chart over time.
fn first_line(page: &str) -> Vec<(u32, u32)> {
    let chart = between(section(page, "periods"), "<svg", "</svg>");
    let along =
        |name| attributes(chart, "<circle", "#0072B2", name).into_iter().map(|at| at.parse().unwrap());
    along("cx").zip(along("cy")).collect()
}

#[test]
fn periods_are_placed_by_time_whatever_the_order_and_the_top() {
    // Three weeks whose ROC AUC is 0.5, 0 and 1. The third comes after a week with no rows.
    let of_week =
        |index, [positive, negative]: [f64; 2]| format!("1,{positive},{0}\n0,{negative},{0}\n", week(index));
    let weeks = [of_week(0, [0.5, 0.5]), of_week(1, [0.1, 0.9]), of_week(3, [0.9, 0.1])];
    let input = format!("y,s,week(ts)\n{}1,0.5,\n", weeks.concat());
    let (page, _) = draw("eval", "--score s --by week(ts)", &[], &input);
    let line = first_line(&page);
    let [(x0, y0), (x1, y1), (x2, y2)] = line[..] else { panic!("{line:?}") };
    assert!((x2 - x1).abs_diff(2 * (x1 - x0)) <= 2 && (y1 - y0).abs_diff(y0 - y2) <= 2, "{line:?}");
    assert!(!page.contains("<polygon") && page.contains("to get a band"));
    assert_eq!(
        first_line(&draw("eval", "--score s --by week(ts) --sort roc_auc --top 1", &[], &input).0),
        line
    );
}

#[test]
fn a_band_lies_around_the_line() {
    let input = csv(&rows(900), |index| format!("2026-02-02 {:02}:00:00", index % 3))
        .replacen("group", "hour(ts)", 1);
    for (command, flags) in [("eval", "--score new --ci 0.9"), ("compare", "--baseline old --candidate new")]
    {
        let (page, _) = draw(command, &format!("{flags} --by hour(ts)"), &[], &input);
        let band = attributes(section(&page, "periods"), "<polygon", "#0072B2", "points")[0];
        let heights = band.split_whitespace().map(|spot| spot.split_once(',').unwrap().1.parse().unwrap());
        let heights: Vec<u32> = heights.collect();
        let line = first_line(&page);
        assert_eq!((line.len(), heights.len()), (3, 6));
        assert!(
            (0..3).all(|hour| heights[5 - hour] < line[hour].1 && line[hour].1 < heights[hour]),
            "{band}"
        );
    }
}

#[test]
fn other_slicings_get_no_chart_over_time() {
    let (page, _) = draw("eval", "--score new --by group", &[], &csv(&rows(60), |index| week(index % 3)));
    assert!(!page.contains(r#"id="periods""#));
}
