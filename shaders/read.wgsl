// A stage that loads every row and counts none: the ceiling for the speed of the others.

fn cell_of(high: u32, low: u32, label: u32) -> u32 {
    // These bits are a NaN, which no batch holds. The compiler cannot know that, so the loads stay.
    return select(NO_CELL, label, high == 0xffffffffu);
}
