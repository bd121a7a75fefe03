// The binned method without weights or slices: every cell of the grid has a counter.

fn cell_of(row: Row) -> u32 {
    return grid_cell(row);
}
