//! Cells laid out in aligned columns: names to the left, numbers to the right.

pub(crate) type Row = Vec<String>;

pub(crate) fn row(name: impl ToString, cells: impl IntoIterator<Item = String>) -> Row {
    [name.to_string()].into_iter().chain(cells).collect()
}

pub(crate) fn lines(rows: &[Row]) -> Vec<String> {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let width = |column| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.chars().count()).max()
    };
    let widths: Vec<_> = (0..columns).filter_map(width).collect();
    let pad = |(column, cell): (usize, &String)| match (column, widths[column]) {
        (0, width) => format!("{cell:<width$}"),
        (_, width) => format!("  {cell:>width$}"),
    };
    rows.iter().map(|row| row.iter().enumerate().map(pad).collect::<String>().trim_end().to_owned()).collect()
}

pub(crate) fn side_by_side(left: &[Row], right: &[Row]) -> Vec<String> {
    let (left, right) = (lines(left), lines(right));
    let width = left.iter().map(|line| line.chars().count()).max().unwrap_or(0);
    let at = |lines: &[String], index: usize| lines.get(index).cloned().unwrap_or_default();
    let join =
        |index| format!("{:<width$}      {}", at(&left, index), at(&right, index)).trim_end().to_owned();
    (0..left.len().max(right.len())).map(join).collect()
}
