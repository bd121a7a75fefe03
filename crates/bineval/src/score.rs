//! The types that scores may have in memory.

use bineval_core::Scores;

/// `f32` or `f64`. Scores keep their precision, and `f32` takes a quarter of the memory to count.
pub trait Score: sealed::Sealed {}

impl Score for f32 {}
impl Score for f64 {}

pub(crate) mod sealed {
    use super::Scores;

    pub trait Sealed: Sized {
        fn wrap(scores: &[Self]) -> Scores<'_>;
    }

    impl Sealed for f32 {
        fn wrap(scores: &[Self]) -> Scores<'_> {
            Scores::F32(scores)
        }
    }

    impl Sealed for f64 {
        fn wrap(scores: &[Self]) -> Scores<'_> {
            Scores::F64(scores)
        }
    }
}
