"""Rows a batch at a time."""

from collections.abc import Iterator, Mapping
from typing import Any, Self, Unpack

from bineval import _columns, _native, _options
from bineval._errors import UsageError
from bineval._evaluate import tabulated
from bineval._keywords import Counting, FilePath
from bineval._report import Report

# The engine finds the other conflicts. For these it cannot tell a default from a value that was given.
_CHECKED_HERE = ("one_vs_rest", "missing", "logits", "allow_repeats")
# These belong to one accumulator, or are in its state already.
_NOT_TAKEN_OVER = (
    "logits",
    "lower_is_positive",
    "method",
    "curves",
    "backend",
    "adapter",
    "threads",
    "memory",
    "spill_dir",
)


class Accumulator:
    """Counts the rows of one score column as they come. No split or order of them changes the result.

    `score` is the column's name in reports and states, "score" unless given, and only accumulators of one
    name merge. The other keywords are those of `evaluate`. It can be pickled, and shared between threads.
    """

    _options: dict[str, Any]

    def __init__(self, *, score: str | None = None, **options: Unpack[Counting]) -> None:
        self._score = score
        self._rows = _native.Accumulator(self._configure(options), score)

    @classmethod
    def load(cls, path: FilePath, **options: Unpack[Counting]) -> Self:
        """Reads a state of one score and no slices. What `options` leaves unsaid is taken from it."""
        loaded = cls.__new__(cls)
        loaded._score = None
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
        request = _options.request({**roles, **self._options})
        self._rows.update(request, _columns.gather(request, table))

    def merge(self, other: "Accumulator") -> Self:
        """Adds the rows of `other`, which keeps them too, and returns this accumulator.

        Options that this one leaves unset are taken from `other`. Options that conflict are an error, and
        so are rows that both hold, unless `allow_repeats` is set.
        """
        if not isinstance(other, Accumulator):
            raise TypeError(f"expected an Accumulator, not {type(other).__name__}")
        for name in _CHECKED_HERE:
            ours, theirs = self._options.get(name), other._options.get(name)
            if ours is not None and theirs is not None and ours != theirs:
                raise UsageError(
                    f"these accumulators cannot merge: {name}= is {ours!r} in one and {theirs!r} in the other"
                )
        self._rows.merge(other._rows)
        taken = {name: value for name, value in other._options.items() if name not in _NOT_TAKEN_OVER}
        self._options = taken | self._options
        return self

    def report(self) -> Report:
        """Every metric of the rows so far. More can be added afterwards."""
        answer = self._rows.report()
        _options.warn(answer.warnings(), stacklevel=2)
        return Report(answer)

    def save(self, path: FilePath) -> None:
        """Writes a state file, the same as the command saves, whole or not at all."""
        self._rows.save(path)

    def __getstate__(self) -> tuple[str | None, dict[str, Any], tuple[bytes, bytes]]:
        return self._score, self._options, self._rows.to_bytes()

    def __setstate__(self, state: tuple[str | None, dict[str, Any], tuple[bytes, bytes]]) -> None:
        self._score, options, counts = state
        self._rows = _native.Accumulator.from_bytes(self._configure(options), counts, self._score)

    def __repr__(self) -> str:
        return f"Accumulator(score={self._rows.score()!r}, rows={self.rows})"

    def _configure(self, options: Mapping[str, Any]) -> _native.Request:
        _options.check(options, Counting)
        # They are read again for each batch, which an iterator would not survive.
        self._options = {
            name: list(value) if isinstance(value, Iterator | list) else value
            for name, value in options.items()
            if value is not None
        }
        return _options.request(self._options)
