//! Scores as unsigned integers of the same order. -0.0 has the key of 0.0, and NaN has none.

/// A page spans this many float32 keys, so a row within it takes 16 bits.
pub const PAGE_KEYS: usize = 1 << 16;
pub const PAGES: usize = 1 << 16;

#[inline(always)]
pub fn narrow(score: f32) -> u32 {
    let bits = score.to_bits();
    let magnitude = bits & !(1 << 31);
    // Subtracting the magnitude, where flipping its bits is usual, makes the two zeros meet.
    if bits >> 31 == 0 { (1 << 31) + magnitude } else { (1 << 31) - magnitude }
}

#[inline(always)]
pub fn narrow_score(key: u32) -> f32 {
    let magnitude = key.abs_diff(1 << 31);
    f32::from_bits(magnitude | (!key & 1 << 31))
}

#[inline(always)]
pub fn wide(score: f64) -> u64 {
    let bits = score.to_bits();
    let magnitude = bits & !(1 << 63);
    if bits >> 63 == 0 { (1 << 63) + magnitude } else { (1 << 63) - magnitude }
}

#[inline(always)]
pub fn wide_score(key: u64) -> f64 {
    let magnitude = key.abs_diff(1 << 63);
    f64::from_bits(magnitude | (!key & 1 << 63))
}

/// The nearest float32. Rounding keeps order, so both widths can share one set of pages.
#[inline(always)]
#[expect(clippy::cast_possible_truncation, reason = "rounding is the purpose")]
pub fn round_to_narrow(score: f64) -> f32 {
    score as f32
}

/// A float32 score reaches `score` exactly when it reaches this.
pub fn narrow_at_or_above(score: f64) -> f32 {
    let nearest = round_to_narrow(score);
    if f64::from(nearest) < score { nearest.next_up() } else { nearest }
}

#[inline(always)]
pub fn page(score: f64) -> u16 {
    split(narrow(round_to_narrow(score))).0
}

/// A float32 key as its page and its place in that page.
#[inline(always)]
#[expect(clippy::cast_possible_truncation, reason = "the two halves are both kept")]
pub fn split(key: u32) -> (u16, u16) {
    ((key >> 16) as u16, key as u16)
}

#[inline(always)]
pub fn join(page: u16, offset: u16) -> u32 {
    u32::from(page) << 16 | u32::from(offset)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ASCENDING: [f32; 9] =
        [f32::NEG_INFINITY, f32::MIN, -1.0, -1e-45, 0.0, 1e-45, 1.0, f32::MAX, f32::INFINITY];

    #[test]
    fn keys_keep_order_and_give_the_score_back() {
        assert!(ASCENDING.map(narrow).is_sorted_by(|a, b| a < b));
        assert!(ASCENDING.map(|score| wide(score.into())).is_sorted_by(|a, b| a < b));
        for score in ASCENDING {
            assert_eq!(narrow_score(narrow(score)).to_bits(), score.to_bits());
            assert_eq!(wide_score(wide(score.into())).to_bits(), f64::from(score).to_bits());
        }
    }

    #[test]
    fn the_two_zeros_share_a_key() {
        assert_eq!(narrow(-0.0), narrow(0.0));
        assert_eq!(wide(-0.0), wide(0.0));
    }
}
