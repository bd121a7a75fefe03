//! What the tests of the engine and those of the command share: seeded rows, and checks against the oracle.

pub mod check;
pub mod data;
pub mod paths;
pub mod refusal;
pub mod shapes;
pub mod strategies;
