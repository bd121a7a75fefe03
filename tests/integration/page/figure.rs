//! What `curve --plot` writes beside its lines, and what it prints.

use super::{attributes, csv, draw, rows};
use crate::command::{self, assert_refused, run_on_text};

#[test]
fn the_legend_has_the_exact_area_however_few_points_are_drawn() {
    let input = csv(&rows(3000), |index| (index % 2).to_string());
    let report = command::json(&run_on_text("eval - --label y --score new --by group --format json", &input));
    for (kind, title, key) in
        [("roc", "ROC AUC", "roc_auc"), ("pr", "Average precision", "average_precision")]
    {
        let (svg, _) = draw(&format!("curve {kind}"), "--score new --by group --points 3", &[], &input);
        for (index, name) in ["new", "group=0", "group=1"].into_iter().enumerate() {
            let entry =
                format!("{name}: {title} {:.6}", report["results"][index]["metrics"][key].as_f64().unwrap());
            assert!(svg.contains(&entry), "{entry}");
        }
        assert!(!svg.contains("Cut-off"));
        let (binned, _) = draw(&format!("curve {kind}"), "--score new --method binned", &[], &input);
        assert!(binned.contains(&format!("new: {title} ~0.")));
    }
}

#[test]
fn cut_offs_are_chosen_on_the_whole_and_marked_on_each_curve() {
    let input = "y,s,g\n1,1,a\n0,2,a\n1,3,a\n0,4,a\n1,5,b\n0,6,b\n1,7,b\n0,8,b\n";
    let flags =
        "--score s --lower-is-positive s --by g --threshold 2.5 --at sensitivity>=0.75 --at precision>1";
    let (svg, _) = draw("curve roc", flags, &["--title", "Ferritin <low>"], input);
    for text in [
        "\nFerritin &lt;low&gt;\n",
        "1. Cut-off ≤ 2.5: fpr 0.250000, tpr 0.250000",
        "2. Cut-off ≤ 5.0 for sensitivity&gt;=0.75",
        "fpr 0.500000, tpr 0.750000",
        "fpr 0.000000, tpr 0.500000",
        "3. No score meets precision&gt;1",
    ] {
        assert!(svg.contains(text), "{text}");
    }
    // The corner of a mark is 16 units from its middle, which must be a point of the curve.
    let corners =
        |name| attributes(&svg, "<rect", "#0072B2", name).into_iter().map(|at| at.parse::<i32>().unwrap());
    let line = attributes(&svg, "<polyline", "#0072B2", "points")[0];
    let on_line =
        corners("x").zip(corners("y")).filter(|(x, y)| line.contains(&format!("{},{} ", x + 16, y + 16)));
    assert_eq!(on_line.count(), 2);
}

#[test]
fn an_operating_point_needs_a_plot_that_can_mark_it() {
    let folder = tempfile::tempdir().unwrap();
    for (flags, reason) in [("roc", "plot"), ("calibration --plot out.svg", "no thresholds")] {
        let line = format!("curve {flags} - --label y --score s --at fpr<=0.1");
        assert_refused(&command::run_line(folder.path(), &line, b""), &["--at", reason]);
    }
}

/// util-linux's `script` gives the command a terminal.
#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_one_line_unless_a_format_is_named() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("rows.csv"), csv(&rows(50), |_| "a".to_owned())).unwrap();
    for (flags, lines) in [("--plot out.svg", 1), ("--plot out.svg --format csv", 52), ("", 52)] {
        let line = format!("\"$BINEVAL\" curve roc rows.csv --label y --score new {flags} 2>/dev/null");
        let output = std::process::Command::new("script")
            .args(["--quiet", "--return", "--command", &line, "/dev/null"])
            .env("BINEVAL", env!("CARGO_BIN_EXE_bineval"))
            .current_dir(folder.path())
            .output()
            .unwrap();
        let text = command::printed(&output, 0);
        assert_eq!((text.lines().count(), text.starts_with("Drew out.svg")), (lines, lines == 1), "{text}");
    }
}

#[test]
fn the_default_threshold_of_a_binned_state_is_not_marked() {
    let folder = tempfile::tempdir().unwrap();
    for (name, flags) in [("default", ""), ("asked", "--threshold 600")] {
        let line = format!("eval - --label y --score s --method binned --save-state {name} {flags}");
        command::printed(&command::run_line(folder.path(), &line, b"y,s\n1,900\n0,100\n"), 0);
        command::printed(
            &command::run_line(folder.path(), &format!("curve roc {name} --plot out.svg"), b""),
            0,
        );
        let svg = std::fs::read_to_string(folder.path().join("out.svg")).unwrap();
        assert_eq!(svg.contains("Cut-off"), name == "asked");
    }
}
