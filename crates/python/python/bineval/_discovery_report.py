"""The report of a search for the segments in which a model fails."""

import json
from itertools import count
from typing import Any

from bineval._figures import Slice
from bineval._head import Head
from bineval._native import Answer
from bineval._report import Comparison, Result


class Finding:
    """A segment in which the candidate is worse than the baseline, or one model's probabilities are off.

    `effect` is the mean of the candidate's log loss less the baseline's, or of the probability less the label, and
    `rest_effect` is that of all other rows. `where` selects its rows, and `report` has their usual metrics.
    """

    def __init__(self, fields: dict[str, Any], answer: Answer) -> None:
        self.slice: Slice = fields["slice"]
        self.rows: int = fields["rows"]
        self.effect: float = fields["effect"]
        self.se: float = fields["se"]
        self.z: float = float(fields["z"])
        self.rest_effect: float | None = fields["rest_effect"]
        self.where: list[str] = fields["where"]
        kind: type[Comparison | Result] = Comparison if "baseline" in fields["report"] else Result
        self.report: Comparison | Result = kind(fields["report"], answer, count())

    def __repr__(self) -> str:
        return f"Finding(slice={self.slice}, rows={self.rows}, effect={self.effect})"


class DiscoveryReport(Head):
    """The findings of one search, in `results`, which is empty if there are none.

    With `fail_on_finding=True`, `passed` says whether it is.
    """

    def __init__(self, answer: Answer) -> None:
        fields = json.loads(answer.json())
        super().__init__(answer, fields)
        self.segments_tested: int = fields["segments_tested"]
        self.margin: float = fields["margin"]
        self.results = [Finding(result, answer) for result in fields["results"]]
