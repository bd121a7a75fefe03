//! Where clusters end, among rows that have been brought together by cluster.

#[derive(Clone, Copy, PartialEq)]
pub enum ClusterEnd {
    /// More rows of its cluster follow.
    NotYet,
    Here,
    /// A row of nobody's is a cluster of its own, and so is each trial that it stands for.
    Alone,
}

impl ClusterEnd {
    /// Each is at the index that it casts to.
    pub const ALL: [Self; 3] = [Self::NotYet, Self::Here, Self::Alone];

    #[inline(always)]
    pub fn of_row(is_last: bool, is_nobodys: bool) -> Self {
        match (is_nobodys, is_last) {
            (true, _) => Self::Alone,
            (false, true) => Self::Here,
            (false, false) => Self::NotYet,
        }
    }

    #[inline(always)]
    pub fn is_reached(self) -> bool {
        self != Self::NotYet
    }
}
