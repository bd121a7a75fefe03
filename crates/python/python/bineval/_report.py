"""Reports: the command's JSON, with attributes for its keys."""

import json
from collections.abc import Iterator
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from bineval import _native
from bineval._errors import UsageError
from bineval._figures import (
    Best,
    Bounds,
    CurveColumns,
    Deltas,
    Interval,
    Point,
    Slice,
    Verdict,
    with_infinities,
)
from bineval._head import Head
from bineval._keywords import CurveKind
from bineval._native import Answer


class _Metric:
    """An attribute for one of `metrics`. It is None if that is undefined, or was not asked for."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, result: "Result", owner: type | None = None) -> float | None:
        return self if result is None else result.metrics.get(self._name)


class Result:
    """Every metric of one score column, on the whole population or on one slice."""

    # For type checkers. The attributes themselves come from the engine's table of metrics.
    if TYPE_CHECKING:
        roc_auc: float | None
        gini: float | None
        partial_auc: float | None
        partial_auc_standardized: float | None
        average_precision: float | None
        ks: float | None
        eer: float | None
        log_loss: float | None
        normalized_entropy: float | None
        brier: float | None
        calibration_ratio: float | None
        ece: float | None
        prevalence: float | None
        gauc: float | None
        gauc_coverage: float | None

    def __init__(self, fields: dict[str, Any], answer: Answer, places: Iterator[int]) -> None:
        """`places` numbers the whole populations of the report, which alone have curves."""
        self.score: str = fields["score"]
        self.slice: Slice = fields["slice"]
        self.rows: int = fields["rows"]
        self.positives: int = fields["positives"]
        self.negatives: int = fields["negatives"]
        self.clusters: int | None = fields.get("clusters")
        self.metrics: dict[str, float | None] = with_infinities(fields["metrics"])
        self.undefined: dict[str, str] = fields["undefined"]
        self.thresholds: list[Point] = with_infinities(fields["thresholds"])
        self.at: list[Point | None] = with_infinities(fields.get("at", []))
        self.best: Best = with_infinities(fields["best"])
        self.intervals: dict[str, Interval | None] = with_infinities(fields.get("intervals", {}))
        self.bounds: dict[str, Bounds | None] = with_infinities(fields.get("bounds", {}))
        self.approximate: list[str] = fields.get("approximate", [])
        self.notes: list[str] = fields["notes"]
        self.gates: list[Verdict] = _gates(fields)
        self._answer = answer
        self._place = None if self.slice else next(places)

    def curve(self, kind: CurveKind) -> CurveColumns:
        """The columns of a curve, at up to 1,000 of its true points. Thresholds descend, and NaN is undefined."""
        curves = {} if self._place is None else dict(self._answer.curves(self._place))
        if not curves:
            raise UsageError(
                "a report keeps curves only for the whole population, and not with curves=False: use bineval.curve"
            )
        if kind not in curves:
            raise UsageError(f"there is no curve {kind!r}; there are: {', '.join(curves)}")
        return {name: np.frombuffer(values).copy() for name, values in curves[kind]}

    def __repr__(self) -> str:
        return f"Result(score={self.score!r}, slice={self.slice}, rows={self.rows}, roc_auc={self.roc_auc})"


for _name in _native.METRICS:
    setattr(Result, _name, _Metric(_name))


class Comparison:
    """Two models on the whole population or on one slice. A delta is the candidate less the baseline.

    Of two samples, one that lacks the slice is None, and then `delta` is empty.
    """

    def __init__(self, fields: dict[str, Any], answer: Answer, places: Iterator[int]) -> None:
        self.slice: Slice = fields["slice"]
        self.baseline: Result | None = fields["baseline"] and Result(fields["baseline"], answer, places)
        self.candidate: Result | None = fields["candidate"] and Result(fields["candidate"], answer, places)
        self.clusters: int | None = self.candidate.clusters if self.candidate else None
        self.delta: Deltas = with_infinities(fields["delta"] or {})
        self.gates: list[Verdict] = _gates(fields)

    def __repr__(self) -> str:
        return f"Comparison(slice={self.slice}, delta={self.delta})"


class Report(Head, Result):
    """The results of one run. Its own metrics are those of the first: the first score, on all the rows.

    Its `gates` are that result's, followed by every failure among the others, with its `score` and `slice`.
    """

    def __init__(self, answer: Answer) -> None:
        fields = json.loads(answer.json())
        places = count()
        self.results = [Result(result, answer, places) for result in fields["results"]]
        vars(self).update(vars(self.results[0]))
        Head.__init__(self, answer, fields)
        others = self.results[1:] + [
            Result(cut, answer, places) for cut in json.loads(answer.failed_past_top())
        ]
        self.gates = self.gates + [
            gate | {"score": result.score, "slice": result.slice}
            for result in others
            for gate in result.gates
            if not gate["passed"]
        ]


class ComparisonReport(Head, Comparison):
    """The comparisons of one run. Its own figures are those of the first, on all the rows.

    Its `gates` are that comparison's, followed by every failure among the others, with its `slice`.
    Where there are several candidates or scores, such a failure has its candidate's name as `score`.
    """

    # The whole population has both.
    baseline: Result
    candidate: Result

    def __init__(self, answer: Answer) -> None:
        fields = json.loads(answer.json())
        places = count()
        self.results = [Comparison(result, answer, places) for result in fields["results"]]
        vars(self).update(vars(self.results[0]))
        Head.__init__(self, answer, fields)
        others = self.results[1:] + [
            Comparison(cut, answer, places) for cut in json.loads(answer.failed_past_top())
        ]
        has_several = any(not result.slice for result in self.results[1:])
        self.gates = self.gates + [
            _of_comparison(gate, result, has_several)
            for result in others
            for gate in result.gates
            if not gate["passed"]
        ]


def _of_comparison(gate: Verdict, comparison: Comparison, names_score: bool) -> Verdict:
    verdict = gate | {"slice": comparison.slice}
    if names_score:
        verdict["score"] = next(side.score for side in (comparison.candidate, comparison.baseline) if side)
    return verdict


def _gates(fields: dict[str, Any]) -> list[Verdict]:
    return [gate | {"value": with_infinities(gate["value"])} for gate in fields.get("gates", [])]
