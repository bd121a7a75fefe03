// The exact method's second pass: a counter for each key of a side that has a table.

// Tables are numbered from 1, and 0 means that the side has none.
@group(0) @binding(3) var<storage, read> table_of_side: array<u32>;
// The tables fill several buffers, with a dispatch for each. This one's start at this number.
@group(0) @binding(4) var<uniform> first_table: u32;

fn cell_of(row: Row) -> u32 {
    let table = table_of_side[side_of(row)];
    if table < first_table || table - first_table >= arrayLength(&sums) / PAGE_KEYS {
        return NO_CELL;
    }
    return (table - first_table) * PAGE_KEYS + key_of(row) % PAGE_KEYS;
}
