"""The reports of a search for a threshold, and of curves."""

import json
from functools import cached_property
from typing import Any

import numpy as np

from bineval._figures import CurveColumns, Point, Slice, with_infinities
from bineval._head import Head
from bineval._keywords import CurveKind
from bineval._native import Answer


class Choice:
    """The threshold that was found for one score, on the whole population or on one slice.

    Where none meets the constraints, `threshold` and `point` are None, and `nearest` falls least short.
    """

    def __init__(self, fields: dict[str, Any]) -> None:
        self.score: str = fields["score"]
        self.slice: Slice = fields["slice"]
        self.point: Point | None = with_infinities(fields["point"])
        self.threshold: float | None = self.point["threshold"] if self.point else None
        self.nearest: Point | None = with_infinities(fields.get("nearest"))
        self.approximate: list[str] = fields.get("approximate", [])
        self.notes: list[str] = fields["notes"]

    def __repr__(self) -> str:
        return f"Choice(score={self.score!r}, slice={self.slice}, threshold={self.threshold})"


class Curve:
    """The curve of one score, on the whole population or on one slice."""

    def __init__(self, fields: dict[str, Any], answer: Answer, index: int) -> None:
        self.score: str = fields["score"]
        self.slice: Slice = dict(fields["slice"])
        self.kind: CurveKind = fields["kind"]
        self.approximate: list[str] = fields["approximate"]
        self.notes: list[str] = fields["notes"]
        self._answer = answer
        self._index = index

    @cached_property
    def points(self) -> CurveColumns:
        """An array for `threshold` and for each column of the kind, from flagging least to most. NaN is undefined."""
        return {name: np.frombuffer(values) for name, values in self._answer.points(self._index)}

    def __repr__(self) -> str:
        return f"Curve(kind={self.kind!r}, score={self.score!r}, slice={self.slice})"


class ThresholdReport(Head, Choice):
    """The thresholds of one search. Its own is the first: that of the first score, on all the rows.

    `passed` says whether every score and slice has one.
    """

    def __init__(self, answer: Answer) -> None:
        fields = json.loads(answer.json())
        self.results = [Choice(result) for result in fields["results"]]
        vars(self).update(vars(self.results[0]))
        Head.__init__(self, answer, fields)


class CurveReport(Head, Curve):
    """The curves of one run. Its own points are those of the first: the first score, on all the rows."""

    def __init__(self, answer: Answer) -> None:
        head, curves = json.loads(answer.json())
        self.results = [Curve(fields, answer, index) for index, fields in enumerate(curves)]
        vars(self).update(vars(self.results[0]))
        Head.__init__(self, answer, head)

    # The command's table has a line for each point, so neither of these shows it.
    def __repr__(self) -> str:
        return f"CurveReport(kind={self.kind!r}, rows={self.rows}, results={len(self.results)})"

    def _repr_html_(self) -> str:
        return self._pictures(pixels=900 if self.kind == "gains" else 530)
