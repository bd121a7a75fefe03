//! Many results are printed by several threads.

use crate::command::{printed, run_on_text};

#[test]
fn json_is_the_same_bytes_on_one_thread_as_on_several() {
    for slices in [1022, 1023, 1500] {
        let row = |row: usize| {
            format!("{},0.{},0.{},caf\u{e9}\u{85}{}\n", row % 7 % 2, row % 83, row % 59, row % slices)
        };
        let rows =
            String::from_iter(["y,old,new,shop\n".to_owned()].into_iter().chain((0..4 * slices).map(row)));
        for command in [super::EVAL, super::COMPARE, &format!("{} --maximize f1", super::THRESHOLD)] {
            let [one, several] = [1, 2].map(|threads| {
                run_on_text(&format!("{command} --by shop --format json --threads {threads}"), &rows)
            });
            assert!(printed(&one, 0) == printed(&several, 0), "{command} of {slices} slices");
            assert!(!printed(&several, 0).contains('\u{85}'));
            let report: serde_json::Value = serde_json::from_str(printed(&several, 0)).unwrap();
            assert_eq!(report["results"].as_array().unwrap().len(), slices + 1);
        }
    }
}
