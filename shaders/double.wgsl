// Scores of either width as the bits of a float64, so that one comparison serves both.

struct Double {
    is_negative: bool,
    // The magnitude.
    high: u32,
    low: u32,
}

fn as_double(high: u32, low: u32) -> Double {
    let is_negative = high >= 0x80000000u;
    let magnitude = high & 0x7fffffffu;
    if WIDE || magnitude == 0u {
        return Double(is_negative, magnitude, low);
    }
    if magnitude == 0x7f800000u {
        return Double(is_negative, 0x7ff00000u, 0u);
    }
    // A subnormal float32 is a normal float64, so its leading bit moves up into the exponent.
    let shift = max(countLeadingZeros(magnitude), 8u) - 8u;
    let normal = magnitude << shift;
    return Double(is_negative, (normal >> 3u) + ((1023u - 127u - shift) << 20u), normal << 29u);
}
