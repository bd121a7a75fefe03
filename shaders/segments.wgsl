// The confusion stage: a row's segment is the number of thresholds above its score.

// The thresholds as 64-bit keys, descending, each with its low word first.
@group(0) @binding(3) var<storage, read> cuts: array<vec2<u32>>;

// The key of `bineval_core::key::wide`: 2^63 plus or minus the magnitude.
fn key_of(score: Double) -> vec2<u32> {
    if score.is_negative {
        return vec2(0u - score.low, 0x80000000u - score.high - u32(score.low != 0u));
    }
    return vec2(score.low, 0x80000000u + score.high);
}

fn cell_of(high: u32, low: u32, label: u32) -> u32 {
    let key = key_of(as_double(high, low));
    var start = 0u;
    var end = arrayLength(&cuts);
    while start < end {
        let middle = (start + end) / 2u;
        let cut = cuts[middle];
        if cut.y > key.y || (cut.y == key.y && cut.x > key.x) {
            start = middle + 1u;
        } else {
            end = middle;
        }
    }
    return 2u * start + label;
}
