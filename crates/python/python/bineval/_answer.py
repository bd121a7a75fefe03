"""The engine's answer, which writes each format on demand, and the copy of it that can be pickled."""

import copyreg
from itertools import count, takewhile
from typing import Any, TypeAlias

from bineval import _native

_Curves: TypeAlias = list[tuple[str, list[tuple[str, bytearray]]]]


class SavedAnswer:
    """Every format of an answer, written out."""

    def __init__(
        self, texts: dict[str, str], curves: list[_Curves], points: list[list[tuple[str, bytearray]]]
    ) -> None:
        self._points = points
        self._texts = texts
        self._curves = curves

    def json(self) -> str:
        return self._texts["json"]

    def command_json(self) -> str:
        return self._texts["command_json"]

    def failed_past_top(self) -> str:
        return self._texts["failed_past_top"]

    def text(self) -> str:
        return self._texts["text"]

    def html(self) -> str:
        return self._texts["html"]

    def points(self, index: int) -> list[tuple[str, bytearray]]:
        return self._points[index]

    def curves(self, place: int) -> _Curves:
        return self._curves[place] if place < len(self._curves) else []


Answer: TypeAlias = _native.Answer | SavedAnswer


def _reduce(answer: _native.Answer) -> tuple[Any, ...]:
    texts = {
        name: getattr(answer, name)() for name in ("json", "command_json", "failed_past_top", "text", "html")
    }
    return SavedAnswer, (
        texts,
        list(takewhile(bool, map(answer.curves, count()))),
        list(takewhile(bool, map(answer.points, count()))),
    )


copyreg.pickle(_native.Answer, _reduce)
