"""Reports: the command's JSON, with attributes for its keys."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bineval._options import reworded

if TYPE_CHECKING:
    from bineval._native import Answer

CurveKind: TypeAlias = Literal["roc", "pr", "det", "gains", "calibration"]
Curve: TypeAlias = dict[str, NDArray[np.float64]]
Figures: TypeAlias = dict[str, Any]

_Curves: TypeAlias = list[tuple[str, list[tuple[str, bytearray]]]]


class _Metric:
    """An attribute for one of `metrics`. It is None if that is undefined, or was not asked for."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, result: "Result", owner: type | None = None) -> float | None:
        return self if result is None else result.metrics.get(self._name)


class Result:
    """Every metric of one score column, on the whole population or on one slice."""

    roc_auc = _Metric()
    gini = _Metric()
    partial_auc = _Metric()
    partial_auc_standardized = _Metric()
    average_precision = _Metric()
    ks = _Metric()
    log_loss = _Metric()
    normalized_entropy = _Metric()
    brier = _Metric()
    calibration_ratio = _Metric()
    ece = _Metric()
    prevalence = _Metric()
    gauc = _Metric()
    gauc_coverage = _Metric()

    def __init__(self, fields: Figures, curves: Iterator[_Curves]) -> None:
        self.score: str = fields["score"]
        self.slice: dict[str, str | None] = fields["slice"]
        self.rows: int = fields["rows"]
        self.positives: int = fields["positives"]
        self.negatives: int = fields["negatives"]
        self.metrics: dict[str, float | None] = _numbers(fields["metrics"])
        self.undefined: dict[str, str] = {name: reworded(why) for name, why in fields["undefined"].items()}
        self.thresholds: list[Figures] = [_numbers(point) for point in fields["thresholds"]]
        self.best: dict[str, Figures | None] = _numbers(fields["best"])
        self.intervals: dict[str, dict[str, float] | None] = _numbers(fields.get("intervals", {}))
        self.bounds: dict[str, dict[str, float] | None] = _numbers(fields.get("bounds", {}))
        self.approximate: list[str] = fields.get("approximate", [])
        self.notes: list[str] = [reworded(note) for note in fields["notes"]]
        self.gates: list[Figures] = _gates(fields)
        self._curves = {} if self.slice else dict(next(curves, []))

    def curve(self, kind: CurveKind) -> Curve:
        """The columns of a curve, at up to 1,000 of its true points. Thresholds descend, and NaN is undefined."""
        if not self._curves:
            raise ValueError(
                "curves are kept only for the whole population, and not with curves=False or on Spark"
            )
        if kind not in self._curves:
            raise ValueError(f"there is no curve {kind!r}; there are: {', '.join(self._curves)}")
        return {name: np.frombuffer(values).copy() for name, values in self._curves[kind]}

    def __repr__(self) -> str:
        return f"Result(score={self.score!r}, slice={self.slice}, rows={self.rows}, roc_auc={self.roc_auc})"


class Comparison:
    """Two models on the whole population or on one slice. A delta is the candidate less the baseline."""

    def __init__(self, fields: Figures, curves: Iterator[_Curves]) -> None:
        self.slice: dict[str, str | None] = fields["slice"]
        self.baseline = Result(fields["baseline"], curves)
        self.candidate = Result(fields["candidate"], curves)
        self.delta: dict[str, dict[str, float | None] | None] = _numbers(fields["delta"])
        self.gates: list[Figures] = _gates(fields)

    def __repr__(self) -> str:
        return f"Comparison(slice={self.slice}, delta={self.delta})"


class _Head:
    """What reports of either kind say about the run, and how they show themselves."""

    def __init__(self, answer: "Answer", fields: Figures) -> None:
        self._answer = answer
        self.run: dict[str, Any] = fields["run"]
        self.backend: str = fields["backend"]
        self.method: str = fields["method"]
        self.rows: int = fields["rows"]
        self.rows_dropped: int = fields["rows_dropped"]
        self.passed: bool | None = fields.get("passed")

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--format json`. As there, an infinity is the text "inf" or "-inf"."""
        return dict(json.loads(self._answer["json"]))

    def __repr__(self) -> str:
        return self._answer["text"].rstrip()

    def _repr_html_(self) -> str:
        return self._answer["html"]


class Report(_Head, Result):
    """The results of one run. Its own metrics are those of the first: the first score, on all the rows.

    Its `gates` are that result's, followed by every failure among the others, with its `score` and `slice`.
    """

    def __init__(self, answer: "Answer") -> None:
        fields, curves = json.loads(answer["json"]), iter(answer["curves"])
        self.results = [Result(result, curves) for result in fields["results"]]
        vars(self).update(vars(self.results[0]))
        _Head.__init__(self, answer, fields)
        self.gates = self.gates + [
            gate | {"score": result.score, "slice": result.slice}
            for result in self.results[1:]
            for gate in result.gates
            if not gate["passed"]
        ]


class ComparisonReport(_Head, Comparison):
    """The comparisons of one run. Its own figures are those of the first, on all the rows.

    Its `gates` are that comparison's, followed by every failure among the others, with its `slice`.
    """

    def __init__(self, answer: "Answer") -> None:
        fields, curves = json.loads(answer["json"]), iter(answer["curves"])
        self.results = [Comparison(result, curves) for result in fields["results"]]
        vars(self).update(vars(self.results[0]))
        _Head.__init__(self, answer, fields)
        self.gates = self.gates + [
            gate | {"slice": result.slice}
            for result in self.results[1:]
            for gate in result.gates
            if not gate["passed"]
        ]


def _numbers(figures: Any) -> Any:
    """JSON has infinities as text, and there is no other text among figures."""
    if isinstance(figures, dict):
        return {name: _numbers(value) for name, value in figures.items()}
    return float(figures) if isinstance(figures, str) else figures


def _gates(fields: Figures) -> list[Figures]:
    return [gate | {"value": _numbers(gate["value"])} for gate in fields.get("gates", [])]
