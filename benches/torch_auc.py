"""ROC AUC by PyTorch on a card: a sort and a running sum, with ties."""

import importlib
from typing import Any

from harness import timed

RUNS = 5


def time_torch(labels: Any, scores: Any) -> dict[str, tuple[float, float]]:
    """The AUC and its seconds, upload included, from each kind of host memory. It is empty without PyTorch or CUDA."""
    try:
        torch = importlib.import_module("torch")
    except ModuleNotFoundError:
        return {}
    if not torch.cuda.is_available():
        return {}

    def auc(host_labels: Any, host_scores: Any) -> float:
        ordered, order = torch.sort(host_scores.cuda(), descending=True)
        is_last_of_tie = torch.nn.functional.pad(ordered[1:] != ordered[:-1], (0, 1), value=True)
        ends = torch.nonzero(is_last_of_tie).squeeze(1)
        positives = torch.cumsum(host_labels.cuda()[order], 0)[ends]
        true, false = (
            torch.nn.functional.pad(counts, (1, 0)) for counts in (positives, ends + 1 - positives)
        )
        half_pairs = (torch.diff(false) * (true[1:] + true[:-1])).sum()
        return int(half_pairs) / (2 * int(true[-1]) * int(false[-1]))

    pageable = torch.tensor(labels), torch.tensor(scores)
    pinned = pageable[0].pin_memory(), pageable[1].pin_memory()
    return {
        "ordinary memory": timed(lambda: auc(*pageable), RUNS),
        "memory pinned beforehand": timed(lambda: auc(*pinned), RUNS),
    }
