"""A generated dump with the columns that real jobs have beside a label and a score."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from harness import columns, generate

SITES = 200
CAMPAIGNS = 50_000
ROWS_PER_USER = 10


def write_dump(path: Path, rows: int, shape: str) -> Path:
    """As pyarrow writes by default. The keys are in no order, and `noisy` is a worse model than `score`."""
    labels, wide_scores = columns(generate(path, rows, "--shape", shape, "--dtype", "f64"))
    scores, random = wide_scores.astype(np.float32), np.random.default_rng(0)
    noise = np.exp(0.5 * random.standard_normal(rows, dtype=np.float32))
    sites = pa.array([f"site-{site}.example" for site in range(SITES)])
    table = {
        "label": labels.astype(np.int8),
        "score": scores,
        "wide": wide_scores,
        "noisy": np.minimum(scores * noise, np.float32(0.999)),
        "weight": random.uniform(0.5, 2.5, rows).astype(np.float32),
        "sampled": np.where(labels, np.float32(1), np.float32(10)),
        "site": sites.take(random.integers(SITES, size=rows, dtype=np.int32)),
        "campaign": random.integers(CAMPAIGNS, size=rows, dtype=np.int32),
        "user": random.integers(rows // ROWS_PER_USER, size=rows, dtype=np.int64),
    }
    pq.write_table(pa.table(table), path)
    return path
