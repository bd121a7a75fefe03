//! Internal to [bineval](https://docs.rs/bineval): this interface changes without notice.
//!
//! The CPU backend. Parallel work runs on the caller's current rayon pool.

mod binned_slices;
mod binner;
mod clustered_rows;
mod confusion;
mod counter;
mod evaluate;
mod groups;
mod isa;
mod packed_slices;
mod row_costs;
mod scatter;
mod score_settings;
mod scratch_pool;
mod slices;
mod state;
mod stripes;
mod sweep;
mod threads;
pub mod tuning;
mod units;
mod users;
mod workspace;

pub use binned_slices::BinnedSlices;
pub use binner::BinnedCounter;
pub use clustered_rows::ClusteredRows;
pub use confusion::confusion;
pub use counter::ExactCounter;
pub use evaluate::Evaluator;
pub use isa::Isa;
pub use row_costs::RowCosts;
pub use score_settings::ScoreSettings;
pub use slices::{Slices, with_sorted};
pub use state::{in_pool, load_section};
pub use stripes::{check_stripe, for_each_stripe, for_each_stripe_of_all, validate};
pub use sweep::{PLOTTED_POINTS, note_of_curve, plots, trace_calibration};
pub use threads::{threads_from_environment, useful_threads};
pub use units::{KeptRows, SampleRows, Study, StudyOfSlice};
pub use users::{GaucOfSlice, KeptGroups, Users};
pub use workspace::Workspace;
