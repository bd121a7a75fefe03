//! Where counted rows came from, so that none is counted twice and no class is taken for the other.
//!
//! Counts cannot show either mistake, so a state carries this beside them. These types are part of
//! the state format, as `docs/state-format.md` specifies it.

mod classes;
mod ledger;
mod selection;
mod source;

use serde::{Deserialize, Serialize};

pub use self::classes::Classes;
pub use self::ledger::Ledger;
pub use self::selection::{Selection, Test, Value};
pub use self::source::{FileFingerprint, Source};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Provenance {
    pub classes: Classes,
    pub readings: Vec<Reading>,
}

/// The rows of some sources that met the same conditions.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reading {
    #[serde(rename = "where")]
    pub conditions: Vec<Selection>,
    pub sources: Vec<Source>,
}

impl Reading {
    /// All the rows of one source.
    pub fn whole(source: Source) -> Self {
        Self { conditions: Vec::new(), sources: vec![source] }
    }
}
