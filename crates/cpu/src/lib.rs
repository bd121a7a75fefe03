//! Internal to [bineval](https://docs.rs/bineval): this interface changes without notice.
//!
//! The CPU backend. Parallel work runs on the caller's current rayon pool.

mod binner;
mod confusion;
mod counter;
mod evaluate;
mod isa;
mod pool;
mod scatter;
mod state;
mod stripes;

pub use binner::Binner;
pub use confusion::confusion;
pub use counter::Counter;
pub use evaluate::{evaluate, roc_auc};
pub use isa::Isa;
pub use state::{in_pool, load_section, save_section};
pub use stripes::{check_stripe, for_each_stripe, validate};
