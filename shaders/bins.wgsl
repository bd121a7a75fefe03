// The histogram stage. This is the function of `bineval_core::binned::bins`, in integers alone.

const PER_OCTAVE = 2048u;
const SMALL = 2u;
const HALF = SMALL + 125u * PER_OCTAVE;
const ONE = HALF + 52u * PER_OCTAVE + 1u;
const HIGH_TAIL = ONE + 1u + 64u * PER_OCTAVE;
const ZERO = HIGH_TAIL;

// A float64's exponent and top 11 bits.
const STEP_OF_SMALL = (1023u - 126u) * PER_OCTAVE;
const STEP_OF_HALF = 1022u * PER_OCTAVE;
const STEP_OF_ONE = 1023u * PER_OCTAVE;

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
    return (63u - zeros) * PER_OCTAVE + ((top >> 20u) % PER_OCTAVE);
}

fn bin_of_magnitude(score: Double) -> u32 {
    let steps = score.high >> 9u;
    if steps < STEP_OF_SMALL {
        return u32((score.high | score.low) != 0u);
    }
    if steps < STEP_OF_HALF {
        return SMALL + steps - STEP_OF_SMALL;
    }
    if steps < STEP_OF_ONE {
        return HALF + 52u * PER_OCTAVE - step_of_distance(score);
    }
    let is_above_one = score.high != 0x3ff00000u || score.low != 0u;
    return min(ONE + u32(is_above_one) + steps - STEP_OF_ONE, HIGH_TAIL);
}

fn cell_of(high: u32, low: u32, label: u32) -> u32 {
    let score = as_double(high, low);
    let bin = bin_of_magnitude(score);
    return 2u * select(ZERO + bin, ZERO - bin, score.is_negative) + label;
}
