// A weight as an integer, so that sums are exact and do not depend on order.
//
// Exponents are taken twelve at a time: a scale. Any float64 is a 64-bit multiple of its scale's unit,
// and each scale has its own cells. `bineval_shaders::exponent_of_unit` gives the unit.

const SCALE_EXPONENTS = 12u;

// A subnormal has the unit of the least normal exponent.
fn exponent_of(row: Row) -> u32 {
    return max(row.weight_high >> 20u, 1u);
}

fn scale_of(row: Row) -> u32 {
    return exponent_of(row) / SCALE_EXPONENTS;
}

// What a row adds to its cell.
fn amount_of(row: Row) -> vec4<u32> {
    if !WEIGHTED {
        return vec4(1u, 0u, 0u, 0u);
    }
    let high = (row.weight_high & 0xfffffu) | (u32(row.weight_high > 0xfffffu) << 20u);
    let shift = exponent_of(row) % SCALE_EXPONENTS;
    // In two steps, since a shift by 32 is one by 0.
    let moved_up = (row.weight_low >> 1u) >> (31u - shift);
    return vec4(1u, row.weight_low << shift, (high << shift) | moved_up, 0u);
}

// 1 if `before + term` wraps.
fn carry(before: u32, term: u32) -> u32 {
    return u32(before + term < term);
}

fn add_amounts(a: vec4<u32>, b: vec4<u32>) -> vec4<u32> {
    let low_carry = carry(a.y, b.y);
    return a + b + vec4(0u, 0u, low_carry, carry(a.z, b.z) + carry(a.z + b.z, low_carry));
}
