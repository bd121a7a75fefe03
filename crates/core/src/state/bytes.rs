//! The numbers inside a frame: LEB128 integers and little-endian floats.

use integer_encoding::VarInt;

use super::corrupt;
use crate::Error;

pub(super) fn put_integer(bytes: &mut Vec<u8>, value: u64) {
    let mut encoded = [0; 10];
    let len = value.encode_var(&mut encoded);
    bytes.extend_from_slice(&encoded[..len]);
}

pub(super) fn put_float(bytes: &mut Vec<u8>, value: f64) {
    bytes.extend_from_slice(&value.to_le_bytes());
}

pub(super) fn malformed() -> Error {
    corrupt("a frame is malformed")
}

/// What is left to read of a frame.
pub(super) struct FrameCursor<'a>(pub(super) &'a [u8]);

impl FrameCursor<'_> {
    #[inline]
    pub(super) fn byte(&mut self) -> Result<u8, Error> {
        self.0.split_off_first().copied().ok_or_else(malformed)
    }

    pub(super) fn integer(&mut self) -> Result<u64, Error> {
        let (value, len) = u64::decode_var(self.0).ok_or_else(malformed)?;
        self.0 = &self.0[len..];
        Ok(value)
    }

    /// Any float but NaN.
    pub(super) fn float(&mut self) -> Result<f64, Error> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or_else(malformed)?;
        self.0 = rest;
        Some(f64::from_le_bytes(*bytes)).filter(|value| !value.is_nan()).ok_or_else(malformed)
    }

    /// A sum of weights, which may have overflowed.
    pub(super) fn amount(&mut self) -> Result<f64, Error> {
        Some(self.float()?).filter(|&amount| amount >= 0.0).ok_or_else(malformed)
    }
}
