// A stage that loads every row and counts none: the ceiling for the speed of the others.

fn cell_of(row: Row) -> u32 {
    // These bits are a NaN, which no batch holds. The compiler cannot know that, so the loads stay.
    return select(NO_CELL, row.label, row.high == 0x7fffffffu);
}
