//! Slices by the band of a number.

use polars_arrow::array::{Array, PrimitiveArray};
use polars_arrow::datatypes::ArrowDataType;

use super::derived::{arrow_of, csv_of, slices_by};
use super::eval;
use crate::command::{assert_refused, json};

#[test]
fn bands_hold_their_lower_edge_and_come_in_order() {
    let text = csv_of(&["inf", "1000", "100", "99.5", "20", "NaN", "-5", "-5.01", "", "-inf", "NA"]);
    let expected =
        ["(-inf, -5): 2", "[-5, 20): 1", "[20, 1e2): 2", "[1e2, 1_000): 1", "[1_000, inf): 2", "null: 3"];
    assert_eq!(slices_by(text, "bins(x, -5, 20, 1e2, 1_000)"), expected);
}

#[test]
fn every_type_gives_the_same_bands() {
    let values = || (0..100u8).map(|value| (value != 50).then_some(value));
    let cents = PrimitiveArray::from_iter(values().map(|value| Some(i128::from(value?) * 100)));
    let arrays: [Box<dyn Array>; 5] = [
        PrimitiveArray::from_iter(values()).boxed(),
        PrimitiveArray::from_iter(values().map(|value| value.map(i64::from))).boxed(),
        PrimitiveArray::from_iter(values().map(|value| value.map(f32::from))).boxed(),
        PrimitiveArray::from_values(values().map(|value| value.map_or(f64::NAN, f64::from))).boxed(),
        cents.to(ArrowDataType::Decimal(10, 2)).boxed(),
    ];
    let expected =
        ["(-inf, 0.5): 1", "[0.5, 20): 19", "[20, 64): 43", "[64, 65): 1", "[65, inf): 35", "null: 1"];
    for array in arrays {
        assert_eq!(
            slices_by(arrow_of(array.clone()), "bins(x,0.5,20,64,65)"),
            expected,
            "{:?}",
            array.dtype()
        );
    }
}

#[test]
fn an_edge_is_compared_as_a_condition_compares_it() {
    let huge = 1i64 << 60;
    for (array, edge) in [
        (PrimitiveArray::from_slice([0.7f32.next_down(), 0.7, 0.8]).boxed(), "0.7".to_owned()),
        (PrimitiveArray::from_slice([f64::from(0.7f32), 0.7, 0.8]).boxed(), "0.7".to_owned()),
        (PrimitiveArray::from_slice([huge, huge + 1, huge + 2]).boxed(), (huge + 1).to_string()),
    ] {
        let file = arrow_of(array);
        assert_eq!(json(&eval(&file, &["--where", &format!("x>={edge}")]))["rows"], 2);
        let expected = [format!("(-inf, {edge}): 1"), format!("[{edge}, inf): 2")];
        assert_eq!(slices_by(&file, &format!("bins(x,{edge})")), expected);
    }
}

#[test]
fn bad_edges_are_refused() {
    for (name, words) in [
        ("bins(x)", "at least one edge"),
        ("bins(x,1,)", "an edge is missing"),
        ("bins(x,NaN)", "not a number"),
        ("bins(x,ten)", "not a number"),
        ("bins(x,1,inf)", "leave out the edge inf"),
        ("bins(x,1,1.0)", "1.0 follows 1"),
        ("bins(x,100,10)", "ascending order"),
    ] {
        assert_refused(&eval(csv_of(&["1"]), &["--by", name]), &[name, words]);
    }
}

#[test]
fn what_is_no_number_is_refused() {
    let refusal = |value| eval(csv_of(&["1", value]), &["--by", "bins(x,10)"]);
    for value in ["DE", "2024-01-31"] {
        assert_refused(&refusal(value), &["line 3", "column \"x\"", value, "not a number"]);
    }
    assert_refused(&refusal("\"1,234\""), &["line 3", "thousands"]);
    let dates = arrow_of(PrimitiveArray::from_slice([3]).to(ArrowDataType::Date32).boxed());
    assert_refused(&eval(dates, &["--by", "bins(x,10)"]), &["1970-01-04 is not a number"]);
}
