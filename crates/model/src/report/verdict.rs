//! What gates found. A result may hold its gates in place of their verdicts, which can take ten times its memory.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use super::Slice;
use crate::Interface;

/// What a gate found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// The gate as it was written.
    pub gate: String,
    /// The value of the figure that it names, if that is defined.
    pub value: Option<f64>,
    /// Whether the gate holds.
    pub passed: bool,
    /// Why it fails, where its value does not show that. The wording is not stable.
    pub reason: Option<String>,
    pub(crate) limit: f64,
    /// Its gate's place among all those of the request.
    pub(crate) index: usize,
}

impl Verdict {
    /// How far the value is from the gate's limit, if it is defined and fails.
    pub fn shortfall(&self) -> Option<f64> {
        let distance = |value: f64| if value == self.limit { 0.0 } else { (value - self.limit).abs() };
        self.value.filter(|_| !self.passed).map(distance)
    }
}

/// Gates that can judge a result of type `T`.
pub(crate) trait Judge<T>: Send + Sync + RefUnwindSafe {
    /// Which of the request's gates it has.
    fn indexes(&self) -> Range<usize>;

    fn verdict(&self, gate: usize, result: &T) -> Verdict;
}

/// The gates of a result whose verdicts are worked out each time that they are read.
pub struct PendingVerdicts<T>(Option<(Arc<dyn Judge<T>>, Interface)>);

impl<T> PendingVerdicts<T> {
    pub(crate) fn none() -> Self {
        Self(None)
    }

    pub(crate) fn of(gates: Arc<dyn Judge<T>>) -> Self {
        Self(Some((gates, Interface::Rust)))
    }

    /// Rust's users read verdicts from a field. For them this is emptied, and returned to fill that field.
    pub(super) fn word_for(&mut self, interface: Interface) -> Option<Self> {
        self.0.as_mut()?.1 = interface;
        (interface == Interface::Rust).then(|| Self(self.0.take()))
    }

    pub(super) fn judge(&self, result: &T) -> impl Iterator<Item = Verdict> {
        self.indexes().filter_map(move |gate| self.verdict(gate, result))
    }

    fn indexes(&self) -> Range<usize> {
        self.0.as_ref().map_or(0..0, |(gates, _)| gates.indexes())
    }

    fn verdict(&self, gate: usize, result: &T) -> Option<Verdict> {
        let (gates, interface) = self.0.as_ref().filter(|(gates, _)| gates.indexes().contains(&gate))?;
        let mut verdict = gates.verdict(gate, result);
        interface.spell_each(verdict.reason.as_mut_slice());
        Some(verdict)
    }
}

impl<T> Clone for PendingVerdicts<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for PendingVerdicts<T> {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Some((ours, _)), Some((theirs, _))) => Arc::ptr_eq(ours, theirs),
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        }
    }
}

impl<T> fmt::Debug for PendingVerdicts<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.indexes().fmt(formatter)
    }
}

/// A result that gates judge. Outputs read its verdicts through this, whether they are stored or pending.
pub trait Gated: Sized {
    fn slice(&self) -> &Slice;

    fn stored_verdicts(&self) -> &[Verdict];

    fn pending_verdicts(&self) -> &PendingVerdicts<Self>;

    /// `None` unless this result is judged by the gate with this index in `Question::all_gates`.
    fn verdict(&self, gate: usize) -> Option<Cow<'_, Verdict>> {
        let stored = self.stored_verdicts().iter().find(|verdict| verdict.index == gate).map(Cow::Borrowed);
        stored.or_else(|| self.pending_verdicts().verdict(gate, self).map(Cow::Owned))
    }

    fn verdicts(&self) -> Vec<Verdict> {
        self.stored_verdicts().iter().cloned().chain(self.pending_verdicts().judge(self)).collect()
    }
}
