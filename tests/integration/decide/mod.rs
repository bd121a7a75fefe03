//! Slices, GAUC, threshold searches and curves, against the oracle.

mod binned_slices;
mod curves;
mod gauc;
mod large;
mod sliced_states;
mod slices;
mod thresholds;
