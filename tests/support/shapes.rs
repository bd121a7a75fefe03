//! The distributions that test scores and weights are drawn from.

use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus as Random;

/// The ends of [0, 1], the default clip, the default threshold, and their neighbours in both widths.
pub const EDGE_PROBABILITIES: [f64; 19] = [
    -0.0,
    0.0,
    0f64.next_up(),
    f64::MIN_POSITIVE,
    0f32.next_up() as f64,
    f32::MIN_POSITIVE as f64,
    f64::EPSILON.next_down(),
    f64::EPSILON,
    0.5f32.next_down() as f64,
    0.5f64.next_down(),
    0.5,
    0.5f64.next_up(),
    0.5f32.next_up() as f64,
    0.7f32 as f64,
    0.7,
    1f32.next_down() as f64,
    1.0 - f64::EPSILON,
    1f64.next_down(),
    1.0,
];

/// Scores outside [0, 1]: barely, past the reach of `exp`, past float32, and infinitely.
pub const EDGE_NUMBERS: [f64; 12] = [
    f64::NEG_INFINITY,
    -1e50,
    f32::MIN as f64,
    -800.0,
    -1.0,
    0f32.next_down() as f64,
    0f64.next_down(),
    1f64.next_up(),
    800.0,
    f32::MAX as f64,
    1e50,
    f64::INFINITY,
];

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Uniform,
    /// Most scores are near 0, and few rows are positive.
    Skewed,
    /// Many scores are at or near 0 and 1.
    Saturated,
    /// This many distinct scores, evenly spread from 0 up.
    Ties(u32),
    EdgeProbabilities,
    /// The edge probabilities and the edge numbers.
    Edges,
    Logits,
    /// Logits so close together that their losses come from a series.
    CloseLogits,
    /// Float32 values that share their top 16 bits.
    OnePage,
    /// Float64 values that differ in this many last bits, on both sides of 0.5.
    LastBits(u32),
    /// Finite float32 values of any sign and exponent, which reach every page.
    AnyBits,
}

impl Shape {
    pub const ALL: [Self; 13] = [
        Self::Uniform,
        Self::Skewed,
        Self::Saturated,
        Self::Ties(1),
        Self::Ties(8),
        Self::Ties(1000),
        Self::EdgeProbabilities,
        Self::Edges,
        Self::Logits,
        Self::CloseLogits,
        Self::OnePage,
        Self::LastBits(10),
        Self::AnyBits,
    ];

    pub(super) fn draw(self, random: &mut Random) -> f64 {
        let unit: f64 = random.random();
        match self {
            Self::Uniform => unit,
            Self::Skewed => unit.powi(30),
            Self::Saturated => 1.0 / (1.0 + (100.0 * unit - 50.0).exp()),
            Self::Ties(distinct) => (unit * f64::from(distinct)).floor() / f64::from(distinct),
            Self::Edges if unit < 0.5 => EDGE_NUMBERS[random.random_range(0..EDGE_NUMBERS.len())],
            Self::Edges | Self::EdgeProbabilities => {
                EDGE_PROBABILITIES[random.random_range(0..EDGE_PROBABILITIES.len())]
            }
            Self::Logits => 24.0 * unit - 12.0,
            Self::CloseLogits => -3.0 + unit / 32.0,
            Self::OnePage => f32::from_bits(0.75f32.to_bits() + random.random_range(0..1 << 16)).into(),
            Self::LastBits(bits) => {
                f64::from_bits(0.5f64.to_bits() - (1 << (bits - 1)) + random.random_range(0..1u64 << bits))
            }
            Self::AnyBits => {
                let magnitude = f32::from_bits(random.random_range(0..f32::INFINITY.to_bits()));
                f64::from(magnitude).copysign(unit - 0.5)
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Weights {
    Ordinary,
    /// The same, rounded to float32.
    Float32,
    /// Two values, as downsampling leaves.
    Downsampled,
    /// From 0 to 3, so that thresholds tie exactly.
    Whole,
    MostlyZero,
    /// A product of two of these underflows.
    Tiny,
    /// A product of two of these overflows.
    Huge,
    /// From 1e-40 to 1e40, so that light rows vanish from any sum with heavy ones.
    Ranging,
}

impl Weights {
    pub const ALL: [Self; 8] = [
        Self::Ordinary,
        Self::Float32,
        Self::Downsampled,
        Self::Whole,
        Self::MostlyZero,
        Self::Tiny,
        Self::Huge,
        Self::Ranging,
    ];

    pub(super) fn draw(self, random: &mut Random) -> f64 {
        let unit: f64 = random.random();
        match self {
            Self::Ordinary => 0.1 + 3.0 * unit,
            Self::Float32 => bineval_core::key::round_to_narrow(0.1 + 3.0 * unit).into(),
            Self::Downsampled => {
                if unit < 0.3 {
                    1.0
                } else {
                    1.0 / 0.3
                }
            }
            Self::Whole => (4.0 * unit).floor(),
            Self::MostlyZero => (unit - 0.8).max(0.0),
            Self::Tiny => 1e-200 * (0.1 + unit),
            Self::Huge => 1e200 * (0.1 + unit),
            Self::Ranging => 10f64.powf(80.0 * unit - 40.0),
        }
    }
}
