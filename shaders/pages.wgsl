// The exact stage: a counter for each float32 key of a busy page, in each class.

const PAGE_KEYS = 65536u;

// For each page, which table it has. One without has a number past any batch's `resident_pages`.
@group(0) @binding(3) var<storage, read> table_of_page: array<u32>;
// The tables fill several buffers, with a dispatch for each. This one's start at this number.
@group(0) @binding(4) var<uniform> first_table: u32;

fn cell_of(bits: u32, unused: u32, label: u32) -> u32 {
    let magnitude = bits & 0x7fffffffu;
    let key = select(0x80000000u + magnitude, 0x80000000u - magnitude, bits >= 0x80000000u);
    let table = table_of_page[key / PAGE_KEYS];
    let tables_here = arrayLength(&counts) / (2u * PAGE_KEYS);
    if table >= batch.resident_pages || table < first_table || table - first_table >= tables_here {
        return NO_CELL;
    }
    return (2u * (table - first_table) + label) * PAGE_KEYS + key % PAGE_KEYS;
}
