// The exact method's first pass: how many rows each side has, which decides the sides that get a table.

fn cell_of(row: Row) -> u32 {
    return side_of(row);
}
