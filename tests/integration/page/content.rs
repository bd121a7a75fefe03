//! What the page says, and how large it gets.

use serde_json::json;

use super::browser::Browser;
use super::{HOSTILE, HOSTILE_SHOWN, csv, draw, rows};

#[test]
fn hostile_names_stay_text_and_nothing_refers_outside() {
    let Some(browser) = Browser::find() else { return };
    let input = csv(&rows(50), |_| HOSTILE.to_owned()).replacen("new", HOSTILE, 1);
    let script = r##"
        const attributes = find("*").flatMap((element) => element.getAttributeNames());
        return {
            references: attributes.filter((name) => /^on|src|href|^data$|action/.test(name)),
            styles: /url\(|@import/.test(texts("style").join()),
            places: ["title", "h1", "#tabs", "#metrics thead", "#slices tbody", "#gates tbody", "header p"].map((place) => texts(place)[0]),
        };"##;
    for (command, flags) in [
        ("eval", "--by group --require roc_auc>0 --score old --score"),
        ("compare", "--by group --require candidate.roc_auc>0 --baseline old --candidate"),
    ] {
        let answer = browser.ask(&draw(command, flags, &[HOSTILE, "--cluster", HOSTILE], &input).0, script);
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
}

#[test]
fn every_metric_has_its_meaning() {
    let input = csv(&rows(100), |index| (index % 5).to_string());
    let (page, _) = draw("eval", "--score new --beta 2 --max-fpr 0.1 --gauc group", &[], &input);
    assert_eq!(page.matches(r#"class="meaning">"#).count(), 14 + 12);
    assert!(!page.contains(r#"class="meaning"><"#));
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
