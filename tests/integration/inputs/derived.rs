//! What periods and bands have in common: their names, crosses, and the helpers of their tests.

use std::process::Output;
use std::sync::Arc;

use polars_arrow::array::{Array, PrimitiveArray};
use polars_arrow::datatypes::{ArrowSchema, Field};
use polars_arrow::io::ipc::write::FileWriter;
use polars_arrow::record_batch::RecordBatchT;
use serde_json::Value;

use super::{eval, eval_in, folder_of};
use crate::command::{assert_refused, json};

/// An Arrow file that has these values in the column `x`.
pub(super) fn arrow_of(values: Box<dyn Array>) -> Vec<u8> {
    let rows = values.len();
    let labels = PrimitiveArray::from_values((0..rows).map(|row| i8::from(row % 3 == 0))).boxed();
    let scores = PrimitiveArray::from_values((0..rows).map(|row| row as f64 / rows as f64)).boxed();
    let arrays = vec![labels, scores, values];
    let field = |(name, array): (&str, &dyn Array)| Field::new(name.into(), array.dtype().clone(), true);
    let fields = ["y", "s", "x"].into_iter().zip(arrays.iter().map(AsRef::as_ref)).map(field);
    let (schema, mut bytes) = (Arc::new(ArrowSchema::from_iter(fields)), Vec::new());
    let mut writer = FileWriter::try_new(&mut bytes, schema.clone(), None, Default::default()).unwrap();
    writer.write(&RecordBatchT::new(rows, schema, arrays), None).unwrap();
    writer.finish().unwrap();
    bytes
}

/// The same as CSV.
pub(super) fn csv_of(values: &[&str]) -> String {
    let line = |(row, value)| format!("{},0.5,{value}\n", row % 2);
    "y,s,x\n".to_owned() + &String::from_iter(values.iter().enumerate().map(line))
}

/// Each slice in order, as `VALUE: ROWS`. The values of a cross are in the order of `columns`.
#[track_caller]
pub(super) fn slices(output: &Output, columns: &[&str]) -> Vec<String> {
    let describe = |result: &Value| {
        let value = |column: &&str| Some(result["slice"].get(column)?.as_str().unwrap_or("null"));
        let values = columns.iter().map(value).collect::<Option<Vec<_>>>()?;
        Some(format!("{}: {}", values.join(" & "), result["rows"]))
    };
    json(output)["results"].as_array().unwrap().iter().filter_map(describe).collect()
}

#[track_caller]
pub(super) fn slices_by(content: impl AsRef<[u8]>, name: &str) -> Vec<String> {
    slices(&eval(content, &["--by", name]), &[name])
}

#[test]
fn they_cross_in_any_place() {
    let text =
        "y,s,c,n,t\n0,0.1,DE,5,2024-01-31\n1,0.9,DE,50,2024-02-01\n1,0.3,FR,5,\n0,0.2,DE,7,2024-01-01\n";
    let columns = ["c", "bins(n, 10)", "month(t)"];
    let expected =
        ["DE & (-inf, 10) & 2024-01-01: 2", "DE & [10, inf) & 2024-02-01: 1", "FR & (-inf, 10) & null: 1"];
    assert_eq!(slices(&eval(text, &["--by", "c,bins(n, 10),month(t)"]), &columns), expected);
    let mut reordered = slices(&eval(text, &["--by", "month(t),bins(n, 10),c"]), &columns);
    reordered.sort();
    assert_eq!(reordered, expected);
}

#[test]
fn a_column_whose_whole_name_matches_wins() {
    let text = "y,s,x,week(x),\"bins(x,2,1)\",\"size (cm, net)\"\n0,0.1,2024-01-03,first,odd,3\n";
    assert_eq!(slices_by(text, "week(x)"), ["first: 1"]);
    assert_eq!(slices_by(text, "bins(x,2,1)"), ["odd: 1"]);
    assert_eq!(slices_by(text, "size (cm, net)"), ["3: 1"]);
    assert_eq!(slices_by(text, "bins(size (cm, net),3)"), ["[3, inf): 1"]);
    assert_eq!(slices_by(r#"{"y": 0, "s": 0.1, "week(x)": "first"}"#, "week(x)"), ["first: 1"]);
}

#[test]
fn a_key_is_not_taken_for_the_value_of_a_ready_made_column_in_another_file() {
    let ready_made = r#"{"y": 0, "s": 0.1, "bins(x,5)": 0}"#;
    let folder = folder_of(&[("a", csv_of(&["1"]).into()), ("b", ready_made.into())]);
    let output = eval_in(folder.path(), &["a", "b", "--by", "bins(x,5)", "--threads", "1"], b"");
    assert_eq!(slices(&output, &["bins(x,5)"]), ["(-inf, 5): 1", "0: 1"]);
}

#[test]
fn they_take_partitions_elements_and_absent_keys() {
    let rows = b"{\"y\": 0, \"s\": 0.1}\n{\"y\": 1, \"s\": 0.2, \"v\": [1, 20]}\n";
    let paths = [
        "d/t=2024-01-07 23%3A00%3A00/n=3/p",
        "d/t=2024-01-01/n=30/p",
        "d/t=__HIVE_DEFAULT_PARTITION__/n=9/p",
    ];
    let folder = folder_of(&paths.map(|path| (path, rows.to_vec())));
    let by = |name| slices(&eval_in(folder.path(), &["d", "--by", name], b""), &[name]);
    assert_eq!(by("week(t)"), ["2024-01-01: 4", "null: 2"]);
    assert_eq!(by("bins(n,10)"), ["(-inf, 10): 4", "[10, inf): 2"]);
    assert_eq!(by("bins(v[1],10)"), ["[10, inf): 3", "null: 3"]);
}

#[test]
fn a_row_that_is_left_out_is_no_fault_and_makes_no_slice() {
    for (name, values, expected) in [
        ("year(x)", ["soon", "2024-05-05", "1999-01-01"], "2024-01-01: 1"),
        ("bins(x,5)", ["many", "7", "1"], "[5, inf): 1"),
    ] {
        assert_eq!(slices(&eval(csv_of(&values), &["--by", name, "--where", "y=1"]), &[name]), [expected]);
    }
}

#[test]
fn an_absent_column_is_named() {
    assert_refused(&eval(csv_of(&["1"]), &["--by", "week(time)"]), &["no column \"time\" for --by"]);
    assert_refused(&eval(csv_of(&["1"]), &["--by", "decade(x)"]), &["no column \"decade(x)\""]);
}
