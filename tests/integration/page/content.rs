//! What the page says, and how large it gets.

use serde_json::json;

use super::browser::Browser;
use super::{HOSTILE, HOSTILE_SHOWN, between, csv, draw, rows, section};

#[test]
fn hostile_names_stay_text_and_nothing_refers_outside() {
    let Some(browser) = Browser::find() else { return };
    let input = csv(&rows(50), |_| HOSTILE.to_owned()).replacen("new", HOSTILE, 1);
    let script = r##"
        const attributes = find("*").flatMap((element) => element.getAttributeNames());
        return {
            references: attributes.filter((name) => /^on|src|href|^data$|action/.test(name)),
            styles: /url\(|@import/.test(texts("style").join()),
            places: ["title", "h1", "#subject", "#points tbody", "#tabs", "#metrics thead", "#slices tbody", "#gates tbody", "header p"].map((place) => texts(place)[0]),
        };"##;
    for (command, flags) in [
        ("eval", "--by group --require roc_auc>0 --score old --score"),
        ("compare", "--by group --require candidate.roc_auc>0 --baseline old --candidate"),
    ] {
        let answer = browser.ask(
            &draw(
                command,
                flags,
                &[HOSTILE, "--cluster", HOSTILE, "--title", HOSTILE, "--at", "fpr<=0.5"],
                &input,
            )
            .0,
            script,
        );
        assert_eq!((&answer["references"], &answer["styles"]), (&json!([]), &json!(false)));
        for text in answer["places"].as_array().unwrap() {
            assert!(text.as_str().unwrap().contains(HOSTILE_SHOWN), "{text}");
        }
    }
}

#[test]
fn gates_intervals_bounds_and_notes_are_shown() {
    let input = csv(&rows(500), |_| "a".to_owned());
    let flags = "--score new --ci 0.9 --threshold 2 --require roc_auc>0.5 --require brier<0.01 --format json";
    let (page, output) = draw("eval", flags, &[], &input);
    assert_eq!(output.status.code(), Some(1));
    let result = &serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["results"][0];
    let shown = |path| format!("{:.6}", result.pointer(path).unwrap().as_f64().unwrap());
    for text in [
        format!("{} passed", result["metrics"]["roc_auc"]),
        format!("{} FAILED", result["metrics"]["brier"]),
        format!("{} to {}", shown("/intervals/roc_auc/low"), shown("/intervals/roc_auc/high")),
        format!(
            "{} to {}",
            shown("/thresholds/0/intervals/specificity/low"),
            shown("/thresholds/0/intervals/specificity/high")
        ),
        "90% intervals".to_owned(),
        "take rows as independent".to_owned(),
        "Nothing is predicted positive".to_owned(),
    ] {
        assert!(page.contains(&text), "{text}");
    }
    let (binned, _) = draw("eval", "--score new --method binned", &[], &input);
    assert_eq!(binned.matches("<small>certainly 0.").count(), 3);
    for legend in ["new: ROC AUC ~0.", "new: Average precision ~0.", "(ECE) ~0."] {
        assert!(binned.contains(legend) && !page.contains(legend), "{legend}");
    }
}

#[test]
fn every_metric_has_its_meaning() {
    let input = csv(&rows(100), |index| (index % 5).to_string());
    let (page, _) =
        draw("eval", "--score new --beta 2 --max-fpr 0.1 --gauc group --cost-fp 1 --cost-fn 1", &[], &input);
    assert_eq!(page.matches(r#"class="meaning">"#).count(), 17);
    assert_eq!(section(&page, "metrics").matches(".</small></td><td").count(), 15);
    assert!(!page.contains(r#"class="meaning"><"#) && !page.contains("<small></small>"));
}

#[test]
fn many_scores_and_long_slices_fit_in_two_megabytes() {
    // The last slice is the largest.
    let input = csv(&rows(9000), |index| format!("{}{}", "&".repeat(100), (index / 3).min(2900)));
    let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
    let widen = |(index, line): (usize, &str)| {
        let score = line.split(',').nth(2).unwrap();
        format!("{line},{}\n", names.map(|name| if index == 0 { name } else { score }).join(","))
    };
    let input: String = input.lines().enumerate().map(widen).collect();
    let (page, _) =
        draw("eval", &format!("--by group --ci 0.95 --score {}", names.join(" --score ")), &[], &input);
    assert!(page.len() < 2_000_000, "{} bytes", page.len());
    for text in ["of 2,901 slices are shown: the largest", "&amp;2900<", "Only the first 7 of 8 scores"] {
        assert!(page.contains(text), "{text}");
    }
}

#[test]
fn a_small_slice_that_fails_a_gate_is_shown_before_larger_ones() {
    let passing: String = (0..2100).map(|group| format!("1,0.9,{group}\n0,0.1,{group}\n")).collect();
    let flags = "--score s --by g --require accuracy>0.5 --require-each-slice";
    let (page, _) = draw("eval", flags, &[], &format!("y,s,g\n{passing}1,0.1,9999\n"));
    assert!(page.contains("g=9999") && !page.contains("g=2099") && page.contains("1 of 2,101 slices FAILED"));
}

#[test]
fn a_thousand_slices_are_all_shown_within_two_megabytes() {
    let input = csv(&rows(20_000), |index| (index % 1000).to_string());
    for (command, flags) in [
        ("eval", "--score new --ci 0.95 --at fpr<=0.1 --require-slices roc_auc>0.7"),
        ("compare", "--baseline old --candidate new --require-slices delta.roc_auc>0"),
    ] {
        let (page, _) = draw(command, &format!("{flags} --by group"), &[], &input);
        assert!(page.len() < 2_000_000, "{command}: {} bytes", page.len());
        assert_eq!(section(&page, "slices").matches(">group=").count(), 1000, "{command}");
    }
}

#[test]
fn any_number_of_scores_gates_and_points_is_cut_and_counted() {
    let names = Vec::from_iter((0..40).map(|index| format!("{}{index}", "'".repeat(200))));
    let line = |(index, row): (usize, &super::Row)| {
        format!("{},{}{}\n", row.label, index % 3, format!(",{}", row.scores[1]).repeat(names.len()))
    };
    let input =
        format!("y,g,{}\n", names.join(",")) + &rows(60).iter().enumerate().map(line).collect::<String>();
    let each = |index| {
        format!("--threshold 0.{index} --require-slices accuracy>1.{index} --candidate {}", names[index])
    };
    let flags = format!("--by g --baseline {} {}", names[0], Vec::from_iter((1..40).map(each)).join(" "));
    let flags = flags.replace("accuracy", "candidate.accuracy");
    let (page, _) = draw("compare", &flags, &[], &input);
    assert!(page.len() < 2_000_000, "{} bytes", page.len());
    for text in [
        "12 of 39 comparisons",
        "100 of 1,521 verdicts",
        "30 of 40 scores",
        "12 of 39 gates",
        "of 1,560 points",
    ] {
        assert!(page.contains(text), "{text}");
    }
}

#[test]
fn long_names_that_differ_anywhere_look_different() {
    let long = "x".repeat(200);
    let values = [format!("{long}a"), format!("{long}b"), format!("{long}1{long}"), format!("{long}2{long}")];
    let input = csv(&rows(200), |index| values[index % 4].clone());
    let (page, _) = draw("eval", "--score new --by group", &[], &input);
    let (svg, _) = draw("curve roc", "--score new --by group", &[], &input);
    for (text, end) in [(between(&page, "<h2>Slices", "</table>"), '<'), (&svg, ':')] {
        let names = text.split("group=").skip(1).map(|rest| rest.split(end).next());
        assert_eq!(names.collect::<std::collections::HashSet<_>>().len(), 4);
        assert!(text.contains(&format!("xa{end}")));
    }
}

#[test]
fn a_risk_score_gets_no_default_threshold_and_no_advice_about_logits() {
    let input = "y,s,g\n1,900,a\n0,100,a\n1,400,b\n0,500,b\n";
    for (command, flags) in [("eval", "--score s"), ("compare", "--baseline s --candidate s")] {
        let (page, _) = draw(command, &format!("{flags} --by g"), &[], input);
        for text in ["threshold 0.5", "logit", "Log loss", "<h3>Calibration"] {
            assert!(!page.contains(text), "{command}: {text}");
        }
        let (asked, _) = draw(command, &format!("{flags} --threshold 0.5"), &[], input);
        assert!(section(&asked, "points").contains("threshold 0.5"));
    }
}
