// A float32 score as the key of `bineval_core::key::narrow`. A side is one class of one page of keys.

const PAGE_KEYS = 65536u;

fn key_of(row: Row) -> u32 {
    let magnitude = row.high & 0x7fffffffu;
    return select(0x80000000u + magnitude, 0x80000000u - magnitude, row.high >= 0x80000000u);
}

fn side_of(row: Row) -> u32 {
    return 2u * (key_of(row) / PAGE_KEYS) + row.label;
}
