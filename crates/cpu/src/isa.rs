//! Run-time choice of instruction set. Each kernel is written once and compiled for each set here.

/// An instruction set that this processor has: there is no way to make one that it lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Isa(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    /// The target's baseline, which is SSE2 on x86-64 and NEON on AArch64.
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Isa {
    /// Slowest first.
    pub fn available() -> Vec<Self> {
        let levels = [
            Some(Level::Portable),
            #[cfg(target_arch = "x86_64")]
            has_avx2().then_some(Level::Avx2),
            #[cfg(target_arch = "x86_64")]
            has_avx512().then_some(Level::Avx512),
        ];
        levels.into_iter().flatten().map(Self).collect()
    }

    pub fn best() -> Self {
        Self::available().pop().unwrap_or(Self(Level::Portable))
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            Level::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => "avx512",
        }
    }

    /// Only what is inlined into `kernel` gains, so mark it and its callees `#[inline(always)]`.
    #[inline(always)]
    pub fn run<R>(self, kernel: impl FnOnce() -> R) -> R {
        match self.0 {
            Level::Portable => kernel(),
            // SAFETY: `available` gives these levels only where `has_avx2` found every feature they need.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 | Level::Avx512 => unsafe { with_avx2(kernel) },
        }
    }

    /// For a kernel that only streams, which AVX-512 made a sixth faster on a Skylake server.
    /// It made counting and lookups slower there, so [`Self::run`] stops at AVX2.
    #[inline(always)]
    pub fn run_widest<R>(self, kernel: impl FnOnce() -> R) -> R {
        match self.0 {
            // SAFETY: `available` gives this level only where `has_avx512` found every feature it needs.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { with_avx512(kernel) },
            _ => self.run(kernel),
        }
    }
}

#[cfg(target_arch = "x86_64")]
fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt")
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn with_avx2<R>(kernel: impl FnOnce() -> R) -> R {
    kernel()
}

#[cfg(target_arch = "x86_64")]
fn has_avx512() -> bool {
    has_avx2() && is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512bw")
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f,avx512bw")]
fn with_avx512<R>(kernel: impl FnOnce() -> R) -> R {
    kernel()
}
