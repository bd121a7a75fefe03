//! What can be wrong with rows or settings, wherever they came from.

use bineval_model::parameter::{BY, MAX_SLICES, MEMORY, NO_SLICES, ONE_VS_REST, POSITIVE, SPILL_DIR};
use bineval_model::{Cancelled, ErrorKind};

/// Rows are numbered from 0, as slices are.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there are {labels} labels but {found} {what}")]
    Length { labels: usize, found: usize, what: &'static str },
    #[error("the score at index {0} is NaN")]
    NanScore(usize),
    #[error("the weight at index {index} is {value}: weights must be finite and not negative")]
    Weight { index: usize, value: f64 },
    #[error("a class has a total weight of {0:e}: rescale the weights to total between 1e-290 and 1e290")]
    WeightScale(f64),
    #[error("one class weighs over 1e290 times the other, which is past what float64 can compare")]
    WeightRatio,
    #[error(
        "the costs of the rows, times their weights, are past what float64 can sum and compare: rescale them to total between 1e-140 and 1e140"
    )]
    CostScale,
    #[error("weighted and unweighted rows cannot be counted together")]
    MixedWeighting,

    #[error("binned counts give only the thresholds that they were made for, and {0:?} is not one of them")]
    UnsavedThreshold(f64),
    #[error("a score is infinite, which only bineval.evaluate accepts")]
    InfiniteScore,
    #[error("there are no rows to evaluate")]
    NoRows,
    #[error("there are more than 2^53 rows, which is past what can be counted exactly")]
    TooManyRows,
    #[error("cannot spill to {}: {cause}. Free space there, or pass another {SPILL_DIR} or more {MEMORY}", folder.display())]
    Spill { folder: std::path::PathBuf, cause: std::io::Error },
    #[error("this object shares a spill file with the parent process: pickle it instead")]
    SpillFileOfParent,
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("this is not a saved state")]
    NotAState,
    #[error("this state has format version {0}, which this release does not know: upgrade bineval")]
    StateVersion(u32),
    #[error("this state is cut or corrupt: {0}")]
    CorruptState(&'static str),
    #[error("this state holds {state}, so it cannot be merged with {run}")]
    StateMismatch { state: String, run: String },
    #[error(
        "this state holds {state}, so it cannot be merged with {run}. Name with {BY} the slicings that all the inputs can give, or pass {NO_SLICES} for the whole population alone"
    )]
    SlicingsDiffer { state: String, run: String },
    #[error(
        "this state holds {state}, so it cannot give {wanted}: a state gives only its own slicings, or some of the columns of one"
    )]
    UnsavedSlicing { state: String, wanted: String },
    #[error("counts whose {POSITIVE} is {0:?} cannot be merged with counts whose {POSITIVE} is {1:?}")]
    PositivesDiffer(String, String),
    #[error(
        "the label {0:?} is positive on one side and negative on the other: count both with one {POSITIVE}"
    )]
    OppositeClasses(String),
    #[error(
        "{POSITIVE} {positive:?} never occurs, so every row would be negative. The labels are {labels:?}"
    )]
    AbsentPositive { positive: String, labels: Vec<String> },
    #[error(
        "together these rows have a third class. Values seen: {0:?}. To evaluate one class against all others, pass {POSITIVE} and {ONE_VS_REST}"
    )]
    ThirdClass(Vec<String>),
    #[error("there are more than {0} slices: slice by coarser columns, or raise {MAX_SLICES}")]
    TooManySlices(usize),
    #[error("the cluster has both bineval {0} and {1}: install one release everywhere")]
    MixedReleases(&'static str, String),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl From<Error> for bineval_model::Error {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        match error {
            Error::Io(source) => source.downcast::<Error>().map_or_else(Self::from, Self::from),
            Error::Spill { cause, .. } => Self::new(ErrorKind::Resource, message).with_source(cause),
            Error::Cancelled(cancelled) => cancelled.into(),
            Error::Length { .. }
            | Error::SpillFileOfParent
            | Error::MixedWeighting
            | Error::UnsavedThreshold(_)
            | Error::StateMismatch { .. }
            | Error::SlicingsDiffer { .. }
            | Error::UnsavedSlicing { .. }
            | Error::PositivesDiffer(..)
            | Error::MixedReleases(..) => Self::new(ErrorKind::Usage, message),
            _ => Self::new(ErrorKind::Data, message),
        }
    }
}
