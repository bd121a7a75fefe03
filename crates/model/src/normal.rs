//! The two tails of the standard normal distribution.

pub fn two_sided_p(z: f64) -> f64 {
    libm::erfc(z.abs() * std::f64::consts::FRAC_1_SQRT_2)
}

/// The z within which `level` of the distribution lies.
pub fn critical_value(level: f64) -> f64 {
    let mut low = 0.0;
    let mut high = 16.0;
    for _ in 0..64 {
        let middle = f64::midpoint(low, high);
        *(if two_sided_p(middle) > 1.0 - level { &mut low } else { &mut high }) = middle;
    }
    high
}

/// The z below which `share` of the distribution lies.
pub fn normal_quantile(share: f64) -> f64 {
    let size =
        if share > 0.0 && share < 1.0 { critical_value((2.0 * share - 1.0).abs()) } else { f64::INFINITY };
    size.copysign(share - 0.5)
}

#[cfg(test)]
mod tests {
    use super::critical_value;

    #[test]
    fn critical_values_match_the_tables() {
        assert!((critical_value(0.95) - 1.959_963_984_540_054).abs() < 1e-14);
        assert!((critical_value(0.99) - 2.575_829_303_548_900_4).abs() < 1e-14);
    }
}
