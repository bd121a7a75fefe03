//! Flags that take a byte each, as bits.

/// Eight bytes that are each 0 or 1, with the first as the lowest bit.
#[inline(always)]
pub fn pack_flags(flags: [u8; 8]) -> u8 {
    // The product gathers the lowest bit of each byte in its top byte.
    u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080).to_be_bytes()[0]
}
