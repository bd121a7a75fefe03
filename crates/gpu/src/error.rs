//! What can go wrong on a device. None of it is ever answered by a quiet switch to the CPU.

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("no GPU adapter was found: install a Vulkan, Metal or DX12 driver, or pass --backend cpu")]
    NoAdapter,
    #[error("no GPU adapter matches --adapter {wanted:?}; there are: {available}")]
    NoSuchAdapter { wanted: String, available: String },
    #[error("the GPU backend does not take --weight; pass --backend cpu")]
    Weights,
    #[error(
        "on the GPU, --method exact takes only float32 and narrower scores, and these are float64 (as are all scores in text); pass --method binned or --backend cpu"
    )]
    WideScores,
    #[error("the GPU ran out of memory; free some, or pass --backend cpu")]
    OutOfMemory,
    #[error("the GPU was lost ({0}); try again, or pass --backend cpu")]
    Lost(String),
    #[error("the GPU failed ({0}); pass --backend cpu")]
    Failed(String),
    #[error("{0}")]
    Host(String),
    #[error("the GPU counted {counted} of the {sent} rows that it was sent; pass --backend cpu")]
    Miscount { sent: u64, counted: u64 },
}
