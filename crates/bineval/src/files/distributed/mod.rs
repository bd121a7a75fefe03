//! One exact evaluation, divided among the processes of a cluster. This is not part of the stable interface.
//!
//! The caller moves opaque messages between these steps, and knows nothing of metrics:
//!
//! 1. Each mapper counts its rows into parcels and a summary: [`Job::count_task`], [`Job::count_stream`].
//! 2. The summaries merge, and the driver cuts the scores between reducers: [`Job::merge`], [`Job::cuts`].
//! 3. Parcels are routed and shuffled, and each reducer adds up its own: [`Router`], [`totals`].
//! 4. The driver lays out what weight lies above each reducer: [`Job::layout`].
//! 5. Each reducer folds the same parcels into a partial for each section: [`Job::fold`].
//! 6. The driver combines the partials: [`Job::report`].
//!
//! A cluster may compute a mapper again at any time, and get other rows. So the totals must add up to the
//! summary's checksum, and what is folded must agree with the totals. A report is thus of exactly the rows
//! that were summarized, each once; otherwise steps 4 and 6 give `None`, and the caller starts again.

mod count;
mod driver;
mod reduce;
mod summary;

use bineval_core::distributed::{Cuts, decode, encode};

pub use self::count::Counts;
pub use self::reduce::totals;
use super::columns::Columns;
use crate::resources::Resources;
use crate::{Error, Files, Options, gates};

pub type Message = Vec<u8>;

/// Every process makes the same one, apart from its threads, memory and spill folder.
pub struct Job {
    files: Files,
    options: Options,
}

impl Job {
    pub fn new(files: Files, options: Options) -> Result<Self, Error> {
        let files = Files { request: files.request_under(&options), ..files };
        let request = &files.request;
        let unsupported = [
            ("the GPU backend or the binned method", !options.is_exact_cpu()),
            ("--gauc", request.user.is_some()),
            ("--save-state", files.state_path.is_some()),
            ("curves or --html", options.plots),
        ];
        if let Some((feature, _)) = unsupported.into_iter().find(|&(_, is_wanted)| is_wanted) {
            return Err(Error::new(format!("a cluster cannot do {feature}: evaluate on one machine")));
        }
        if !request.names_columns() {
            return Err(Error::new("name the columns to use with --label and --score"));
        }
        gates::for_evaluations(&options, false)?;
        request.validate().map_err(Error::new)?;
        Ok(Self { files, options })
    }

    fn stores(&self) -> usize {
        let request = &self.files.request;
        Columns::stores(request.scores.len(), &request.slicings, request)
    }

    fn resources(&self) -> Result<Resources, Error> {
        Resources::new(&self.options, self.stores())
    }
}

pub struct Router(Cuts);

impl Router {
    pub fn new(cuts: &[u8]) -> Result<Self, Error> {
        read(cuts).map(Self)
    }

    /// Divides a parcel into one for each reducer that it has scores for.
    pub fn route(&self, parcel: &[u8]) -> Result<Vec<(usize, Message)>, Error> {
        self.0.route(parcel).map(Vec::from_iter).map_err(Error::new)
    }
}

fn read<T: serde::de::DeserializeOwned>(message: &[u8]) -> Result<T, Error> {
    decode(message).map_err(Error::new)
}

fn write(message: &impl serde::Serialize) -> Result<Message, Error> {
    encode(message).map_err(Error::new)
}
