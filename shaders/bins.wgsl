// A row's cell in the grid of the binned method. This is `bineval_core::binned::Grid`, in integers alone.

// The cuts as 64-bit keys, descending, each with its low word first.
@group(0) @binding(3) var<storage, read> cuts: array<vec2<u32>>;

const FINE_OCTAVE_BITS = 11u;
const COARSE_OCTAVE_BITS = 6u;
const SMALL = 2u;

fn octave_bits() -> u32 {
    return select(FINE_OCTAVE_BITS, COARSE_OCTAVE_BITS, SLICED);
}

fn steps_in(octaves: u32) -> u32 {
    return octaves << octave_bits();
}

fn bin_of_one() -> u32 {
    return SMALL + steps_in(125u + 52u) + 1u;
}

fn high_tail() -> u32 {
    return bin_of_one() + 1u + steps_in(64u);
}

// For a magnitude from 0.5 to below 1: the step of its distance to 1, counted from that of 2^-53.
fn step_of_distance(score: Double) -> u32 {
    let low = 0u - score.low;
    let high = 0x100000u - (score.high & 0xfffffu) - u32(score.low != 0u);
    var zeros = countLeadingZeros(high);
    var top: u32;
    if high != 0u {
        top = (high << zeros) | (low >> (32u - zeros));
    } else {
        top = low << countLeadingZeros(low);
        zeros += countLeadingZeros(low);
    }
    return steps_in(63u - zeros) + ((top >> (31u - octave_bits())) % steps_in(1u));
}

fn bin_of_magnitude(score: Double) -> u32 {
    let steps = score.high >> (20u - octave_bits());
    if steps < steps_in(1023u - 126u) {
        return u32((score.high | score.low) != 0u);
    }
    if steps < steps_in(1022u) {
        return SMALL + steps - steps_in(1023u - 126u);
    }
    if steps < steps_in(1023u) {
        return bin_of_one() - 1u - step_of_distance(score);
    }
    let is_above_one = score.high != 0x3ff00000u || score.low != 0u;
    return min(bin_of_one() + u32(is_above_one) + steps - steps_in(1023u), high_tail());
}

// The key of `bineval_core::key::wide`: 2^63 plus or minus the magnitude.
fn key_of(score: Double) -> vec2<u32> {
    if score.is_negative {
        return vec2(0u - score.low, 0x80000000u - score.high - u32(score.low != 0u));
    }
    return vec2(score.low, 0x80000000u + score.high);
}

fn cuts_reached(score: Double) -> u32 {
    let key = key_of(score);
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
    return arrayLength(&cuts) - start;
}

fn grid_cell(row: Row) -> u32 {
    if WEIGHTED && (row.weight_high | row.weight_low) == 0u {
        let weightless_place = 2u * high_tail() + 1u + arrayLength(&cuts);
        return 2u * weightless_place + row.label;
    }
    let score = as_double(row.high, row.low);
    let magnitude = bin_of_magnitude(score);
    let bin = select(high_tail() + magnitude, high_tail() - magnitude, score.is_negative);
    return 2u * (bin + cuts_reached(score)) + row.label;
}
