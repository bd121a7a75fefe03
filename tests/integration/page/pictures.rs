//! The charts themselves, on the page and from `curve --plot`.

use serde_json::json;

use super::browser::Browser;
use super::{HOSTILE, HOSTILE_SHOWN, attributes, csv, draw, rows};

const KINDS: [&str; 5] = ["roc", "pr", "det", "gains", "calibration"];

#[test]
fn a_plot_is_well_formed_and_its_names_stay_text() {
    let Some(browser) = Browser::find() else { return };
    let name = &HOSTILE[9..].replace(" src=x", "");
    let input = csv(&rows(200), |_| "a".to_owned()).replacen("new", name, 1);
    let svgs = KINDS.map(|kind| draw(&format!("curve {kind}"), "--score", &[name], &input).0);
    let script = format!(
        r#"return {}.map((svg) => {{
            const elements = [...new DOMParser().parseFromString(svg, "image/svg+xml").querySelectorAll("*")];
            const strangers = elements.filter(({{ tagName }}) => !/^(svg|rect|line|polyline|circle|text)$/.test(tagName));
            return [strangers.length, elements.map((element) => element.textContent.trim()).find((text) => text[0] === "<").split(": ")[0]];
        }});"#,
        json!(svgs).to_string().replace('<', "\\u003c")
    );
    assert_eq!(
        browser.ask("<head></head>", &script),
        json!(vec![json!([0, HOSTILE_SHOWN[9..].replace(" src=x", "")]); KINDS.len()])
    );
}

#[test]
fn a_plot_of_all_points_is_small_and_they_are_all_printed() {
    let input = csv(&rows(60_000), |_| "a".to_owned());
    for kind in ["roc", "pr", "det", "gains"] {
        let (svg, output) = draw(&format!("curve {kind}"), "--score new --points all", &[], &input);
        assert!(svg.len() < 80_000, "{kind}: {} bytes", svg.len());
        assert!(attributes(&svg, "<polyline", "#0072B2", "points")[0].split(' ').count() > 200, "{kind}");
        assert!(output.stdout.split(|&byte| byte == b'\n').count() > 60_000);
    }
}

#[test]
fn a_plot_says_how_many_curves_it_leaves_out() {
    let input = csv(&rows(600), |index| (index % 20).to_string());
    let (svg, _) = draw("curve roc", "--score old --score new --by group", &[], &input);
    assert!(svg.contains("only 14 of 42 curves"));
    assert!(svg.contains("old: group=5") && svg.contains("new: group=5") && !svg.contains("group=6"));
}

#[test]
fn det_axes_are_in_standard_deviations() {
    // The false positive rates are those at -2, -1 and 0 deviations, and a tenth of the positives stay unflagged.
    let lines =
        [("1,9\n", 9), ("0,9\n", 228), ("0,8\n", 1359), ("0,7\n", 3413), ("0,1\n", 5000), ("1,1\n", 1)];
    let input = "y,s\n".to_owned() + &lines.map(|(line, copies)| line.repeat(copies)).concat();
    let (svg, _) = draw("curve det", "--score s", &[], &input);
    let x: Vec<f64> =
        attributes(&svg, "<circle", "#0072B2", "cx").iter().map(|x| x.parse().unwrap()).collect();
    assert!(x.len() == 3 && x[1] - x[0] > 100.0 && (x[2] - 2.0 * x[1] + x[0]).abs() <= 3.0, "{x:?}");
}

#[test]
fn the_area_of_a_bar_is_its_share_of_the_class() {
    // A quarter of the positives are under 0.5, spread evenly, and so are the rest above it.
    let line = |step| format!("1,{}\n", f64::from(step) / 400.0).repeat(if step < 200 { 1 } else { 3 });
    let input = "y,s\n".to_owned() + &(0..=400).map(line).collect::<String>();
    for flags in ["--score s", "--score s --lower-is-positive s"] {
        let (page, _) = draw("eval", flags, &[], &input);
        let of_bars =
            |name| attributes(&page, "<rect", "#0072B2", name).into_iter().map(|text| text.parse().unwrap());
        let mut bars: Vec<(f64, f64)> = of_bars("x").zip(of_bars("height")).collect();
        bars.sort_by(|a, b| a.0.total_cmp(&b.0));
        let heights = Vec::from_iter(bars.iter().map(|&(_, height)| height));
        assert!(heights.len() > 30);
        let (lower, upper) =
            (&heights[1..heights.len() / 2 - 2], &heights[heights.len() / 2 + 2..heights.len() - 1]);
        assert!(
            lower.iter().all(|low| upper.iter().all(|high| (high / low - 3.0).abs() < 0.05)),
            "{heights:?}"
        );
    }
}

#[test]
fn the_score_axis_suits_the_scores() {
    let axis = |score: &dyn Fn(f64) -> f64| {
        let line = |row: &super::Row| format!("{},{}\n", row.label, score(row.scores[0]));
        let input = "y,s\n".to_owned() + &rows(2000).iter().map(line).collect::<String>();
        let (page, _) = draw("eval", "--score s", &[], &input);
        page.lines().find(|&line| line == "Score" || line.starts_with("Score (")).unwrap().to_owned()
    };
    assert_eq!(axis(&|score| score), "Score");
    assert_eq!(axis(&|score| score.powi(12)), "Score (logit scale)");
    assert_eq!(axis(&|score| (20.0 * score).exp()), "Score (log scale)");
    assert_eq!(axis(&|score| score - 0.5), "Score");
}

#[test]
fn degenerate_scores_and_labels_are_drawn() {
    let inputs = [
        "1,0.5\n",
        "0,0\n0,0\n",
        "0,0.2\n0,0.7\n",
        "1,inf\n0,-inf\n",
        "1,inf\n0,inf\n",
        "1,1.7e308\n0,-1.7e308\n1,0\n",
        "1,5e-324\n0,0\n0,1e-323\n",
        "1,1\n0,0.9999999999999999\n",
        "1,1e300\n0,1.0000000000000002e300\n",
    ];
    for lines in inputs {
        let input = format!("y,s\n{lines}");
        let (page, _) = draw("eval", "--score s", &[], &input);
        let are_probabilities = !lines.contains("inf") && !lines.contains("e30");
        assert_eq!(page.matches("<svg").count(), 4 + usize::from(are_probabilities), "{lines}");
        assert!(!page.contains("\nNaN\n"), "{lines}");
        // Every row is in a bar, so each class that has rows is in the legend by its name alone.
        assert_eq!(page.contains("Positives</li>"), lines.starts_with('1'), "{lines}");
        assert_eq!(page.contains("Negatives</li>"), input.contains("\n0,"), "{lines}");
        for kind in KINDS {
            let (svg, _) = draw(&format!("curve {kind}"), "--score s --logits", &[], &input);
            assert!(svg.ends_with("</svg>\n") && !svg.contains("NaN"), "{kind} of {lines}");
        }
    }
}
