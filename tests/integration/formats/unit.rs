//! Every report with intervals says what they take as independent.

use super::{COMPARE, EVAL, assert_line_starts, column, on_rows, sheet};
use crate::command::printed;

const OF_ROWS: &str =
    "Intervals take rows as independent. If users repeat, give their column to the cluster option.";
const OF_USERS: &str = "Intervals take 6 clusters of the column user as independent.";

#[test]
fn in_tables_markdown_and_pages() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    for (command, flags, said) in [
        (EVAL, "", None),
        (EVAL, "--gauc user", None),
        (EVAL, "--ci 0.9", Some(OF_ROWS)),
        (EVAL, "--cluster user", Some(OF_USERS)),
        (EVAL, "--gauc user --ci 0.9", Some(OF_USERS)),
        (COMPARE, "", Some(OF_ROWS)),
        (COMPARE, "--gauc user", Some(OF_USERS)),
        (COMPARE, "--gauc device --cluster user", Some(OF_USERS)),
    ] {
        let [table, markdown] = ["table", "markdown"].map(|format| {
            let output = on_rows(command, &format!("{flags} --format {format} --html {}", page.display()));
            printed(&output, 0).to_owned()
        });
        for text in [table, markdown, std::fs::read_to_string(&page).unwrap()] {
            assert_eq!(
                text.matches("as independent").count(),
                usize::from(said.is_some()),
                "{command} {flags}"
            );
            assert!(said.is_none_or(|said| text.contains(said)), "{command} {flags}");
        }
    }
}

#[test]
fn in_csv() {
    let rows = |command, flags: &str| sheet(printed(&on_rows(command, &format!("{flags} --format csv")), 0));
    assert!(!rows(EVAL, "")[0].contains_key("unit"));
    for command in [EVAL, COMPARE] {
        let of_rows = &rows(command, "--ci 0.9")[0];
        assert_eq!((&*of_rows["unit"], of_rows.get("cluster"), of_rows.get("clusters")), ("row", None, None));
        let of_users = rows(command, "--cluster user --by country");
        assert_eq!([column(&of_users, "unit"), column(&of_users, "cluster")], [["cluster"; 5], ["user"; 5]]);
        assert_eq!(column(&of_users, "clusters"), ["6", "2", "1", "2", "1"]);
    }
}

#[test]
fn each_slice_shows_its_own_clusters() {
    for command in [EVAL, COMPARE] {
        let output = on_rows(command, "--cluster user --by device");
        assert_line_starts(printed(&output, 0), "device Rows Clusters Positives ");
        assert_line_starts(printed(&output, 0), "desk 5 3 2 ");
    }
}
