//! Markdown fits in a comment whatever it is of, shows failures first, and counts what it leaves out.

use crate::command::{printed, run_on_text};

/// The ROC AUC of each slice is 1, but 0 in the last three.
fn markdown(command: &str, slices: usize, scores: &[String], status: i32) -> String {
    let row = |label: u8, score: f64, slice: usize| {
        format!("{label},{}no{slice:04}\n", format!("{score},").repeat(scores.len()))
    };
    let slice = |slice| {
        let of_positive = if slice + 3 < slices { 0.9 } else { 0.1 };
        row(1, of_positive, slice) + &row(0, 0.5, slice)
    };
    let input = format!("y,{},shop\n{}", scores.join(","), String::from_iter((0..slices).map(slice)));
    let flags = String::from_iter(scores.iter().map(|score| format!(" --score {score}")));
    let output = run_on_text(&format!("{command} - --label y --by shop --format markdown{flags}"), &input);
    let text = printed(&output, status);
    assert!(text.len() < 60_000, "{} bytes", text.len());
    assert_eq!(text.matches("<details>").count(), text.matches("</details>").count());
    text.to_owned()
}

fn listed(text: &str) -> Vec<&str> {
    text.lines().filter_map(|line| line.strip_prefix("| no")?.get(..4)).collect()
}

#[test]
fn failed_slices_come_first_and_the_rest_are_folded_or_counted() {
    for (slices, is_folded, is_cut) in [(20, false, false), (21, true, false), (2000, true, true)] {
        let text = markdown("eval --require-slices roc_auc>0.5", slices, &["p".into()], 1);
        let listed = listed(&text);
        assert_eq!(listed[..4], [slices - 3, slices - 2, slices - 1, 0].map(|slice| format!("{slice:04}")));
        assert_eq!((text.contains("<details>"), listed.len() < slices), (is_folded, is_cut));
        let rest = (slices - listed.len()).to_string();
        assert_eq!(
            text.replace(',', "").contains(&format!("Left out for length: {rest} more slices.")),
            is_cut
        );
    }
}

#[test]
fn it_fits_with_any_number_of_scores_and_gates_and_any_names() {
    let many = Vec::from_iter((0..150).map(|score| format!("p{score}")));
    let long = ["@".repeat(20_000), "\u{301}".repeat(20_000)];
    let gates = String::from_iter((0..700).map(|gate| format!(" --require-slices roc_auc>0.{gate}")));
    for (command, slices, scores) in [
        ("eval --require-slices roc_auc>0.5".to_owned(), 30, &many[..]),
        ("threshold --maximize f1 --subject-to precision>0.9".to_owned(), 30, &many),
        (format!("eval --require-slices roc_auc>0.5 --title {}", long[0]), 30, &long),
        (format!("eval{gates}"), 30, &many[..1]),
    ] {
        let text = markdown(&command, slices, scores, 1);
        assert_eq!(listed(&text)[0], "0027", "{}", &command[..30]);
    }
    assert!(markdown("curve roc", 1000, &many[..1], 0).contains("Left out for length: "));
}
