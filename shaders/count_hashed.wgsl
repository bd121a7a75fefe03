// The binned method with weights or slices: there are too many cells for a counter each, so they are found by a hash.

// Two words for each entry: its slice, and its scale above its cell. Each is one more than that, so that 0 is free.
@group(0) @binding(4) var<storage, read_write> keys: array<atomic<u32>>;
@group(0) @binding(5) var<storage, read_write> used_entries: atomic<u32>;

const CELL_BITS = 24u;
// The host keeps the table under two thirds full, where no search comes near this.
const MOST_PROBES = 4096u;

// Whether the word holds `wanted`, which it is set to if it was free.
fn claim(word: u32, wanted: u32) -> bool {
    var found = atomicLoad(&keys[word]);
    while found == 0u {
        let attempt = atomicCompareExchangeWeak(&keys[word], 0u, wanted);
        if attempt.exchanged && word % 2u == 1u {
            atomicAdd(&used_entries, 1u);
        }
        found = select(attempt.old_value, wanted, attempt.exchanged);
    }
    return found == wanted;
}

fn mix(bits: u32) -> u32 {
    let product = (bits ^ (bits >> 16u)) * 0x9e3779b1u;
    return product ^ (product >> 15u);
}

// The two words may be set by different rows. Neither changes after that, so all agree on whose entry it is,
// and none has to wait for another.
fn cell_of(row: Row) -> u32 {
    let key = vec2(row.slice, (scale_of(row) << CELL_BITS) | grid_cell(row)) + vec2(1u);
    let entries = arrayLength(&keys) / 2u;
    let first = mix(mix(mix(key.x) + key.y)) % entries;
    for (var probe = 0u; probe < MOST_PROBES; probe++) {
        let entry = (first + probe) % entries;
        if claim(2u * entry, key.x) && claim(2u * entry + 1u, key.y) {
            return entry;
        }
    }
    return NO_CELL;
}
