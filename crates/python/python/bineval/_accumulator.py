"""Rows a batch at a time."""

from collections.abc import Iterator, Mapping
from typing import Any, Self, Unpack

from bineval import _columns, _native, _options
from bineval._evaluate import tabulated
from bineval._options import Counting, FilePath
from bineval._report import Report


class Accumulator:
    """Counts the rows of one score column as they come. No split or order of them changes the result.

    `score` is the column's name in reports and states, and only accumulators of one name merge. The other
    keywords are those of `evaluate`. It can be pickled, and shared between threads.
    """

    def __init__(self, *, score: str = "score", **options: Unpack[Counting]) -> None:
        with _options.in_python_terms():
            self._rows = _native.Accumulator(self._configure(options), score)

    @classmethod
    def load(cls, path: FilePath, **options: Unpack[Counting]) -> Self:
        """Reads a state of one score and no slices. What `options` leaves unsaid is taken from it."""
        loaded = cls.__new__(cls)
        with _options.in_python_terms():
            loaded._rows = _native.Accumulator.load(loaded._configure(options), path)
        return loaded

    @property
    def rows(self) -> int:
        """The number of rows so far."""
        return self._rows.rows()

    def update(self, y_true: Any, y_score: Any, sample_weight: Any = None) -> None:
        """Adds all of these rows, or after an error none. Either every batch has weights or none does."""
        if isinstance(y_score, Mapping):
            raise TypeError("an accumulator takes one column of scores")
        table, roles = tabulated({"label": y_true, "score": y_score, "weight": sample_weight})
        with _options.in_python_terms():
            query = _options.query({**roles, **self._options})
            self._rows.update(query, _columns.gather(query, table))

    def merge(self, other: "Accumulator") -> Self:
        """Adds the rows of `other`, which keeps them too, and returns this accumulator."""
        if not isinstance(other, Accumulator):
            raise TypeError(f"expected an Accumulator, not {type(other).__name__}")
        with _options.in_python_terms():
            self._rows.merge(other._rows)
        return self

    def report(self) -> Report:
        """Every metric of the rows so far. More can be added afterwards."""
        with _options.in_python_terms():
            return Report(self._rows.report())

    def save(self, path: FilePath) -> None:
        """Writes the state that `bineval eval --save-state` would, whole or not at all."""
        with _options.in_python_terms():
            self._rows.save(path)

    def __getstate__(self) -> tuple[dict[str, Any], bytes]:
        return self._options, self._rows.to_bytes()

    def __setstate__(self, state: tuple[dict[str, Any], bytes]) -> None:
        with _options.in_python_terms():
            self._rows = _native.Accumulator.from_bytes(self._configure(state[0]), state[1])

    def __repr__(self) -> str:
        return f"Accumulator(score={self._rows.score()!r}, rows={self.rows})"

    def _configure(self, options: Mapping[str, Any]) -> _native.Query:
        _options.check(options, Counting)
        # They are read again for each batch, which an iterator would not survive.
        self._options: dict[str, Any] = {
            name: list(value) if isinstance(value, Iterator | list) else value
            for name, value in options.items()
        }
        return _options.query(self._options)
