"""Rows a batch at a time."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self, Unpack

from bineval import _keywords, _native, _options, _roles, _sources, _sweeps
from bineval._accumulator_keywords import AccumulatorOptions, CurveQuestion, ReportQuestion, ThresholdQuestion
from bineval._errors import UsageError
from bineval._keywords import CurveKind, FilePath, StorageOptions
from bineval._report import ComparisonReport, Report
from bineval._sweep_reports import CurveReport, ThresholdReport

# The engine finds the other conflicts. For these it cannot tell a default from a value that was given.
_CHECKED_HERE = ("one_vs_rest", "missing", "logits", "allow_repeats", "require_each_slice")
# These say how a batch is read.
_OF_BATCHES = ("positive", "one_vs_rest", "missing")
# The columns whose names the engine does not keep.
_NAMED_HERE = ("label", "weight", "events", "trials")
# These belong to one accumulator, or are in its state already.
_NOT_TAKEN_OVER = frozenset(
    ("score", "by", "gauc", "cluster", "logits", "lower_is_positive", "method", "curves")
    + ("backend", "adapter", "threads", "memory", "spill_dir", "max_slices")
)


class Accumulator:
    """Counts rows as they come. No split or order of them changes the result.

    `score`, `by`, `gauc` and `cluster` name its columns, and the first batch settles those that they do not. Give
    `baseline` and `candidate` in place of `score` for a comparison. The other keywords are those of `evaluate`.
    It can be pickled, and shared between threads. Accumulators with the same `threads`, `memory` and `spill_dir`
    share them.
    """

    _options: dict[str, Any]

    def __init__(
        self,
        *,
        score: str | Iterable[str] | None = None,
        baseline: str | None = None,
        candidate: str | Iterable[str] | None = None,
        **options: Unpack[AccumulatorOptions],
    ) -> None:
        compares = baseline is not None or candidate is not None
        if compares:
            if baseline is None or candidate is None or score is not None:
                raise UsageError("give baseline= and candidate=, or else score=")
            score = [baseline, *_options.listed(candidate)]
        _options.check(options, AccumulatorOptions)
        self._rows = _native.Accumulator(self._configure({"score": score, **options}), compares)

    @classmethod
    def load(
        cls,
        path: FilePath,
        *,
        storage_options: StorageOptions | None = None,
        **options: Unpack[AccumulatorOptions],
    ) -> Self:
        """Reads a state, with all its scores and slices. What `options` leaves unsaid is taken from it."""
        _options.check(options, AccumulatorOptions)
        loaded = cls.__new__(cls)
        loaded._configure(options)
        request = _options.request(loaded._options | {"storage_options": storage_options})
        loaded._rows = _native.Accumulator.load(request, path)
        return loaded

    @classmethod
    def from_bytes(cls, saved: bytes, **options: Unpack[AccumulatorOptions]) -> Self:
        """Reads what `to_bytes` gave, or the bytes of a state file. `options` is as in `load`."""
        _options.check(options, AccumulatorOptions)
        loaded = cls.__new__(cls)
        loaded._rows = _native.Accumulator.from_bytes(loaded._configure(options), saved, None)
        return loaded

    @property
    def rows(self) -> int:
        """The number of rows so far."""
        return self._rows.rows()

    def update(
        self,
        y_true: Any = None,
        y_score: Any = None,
        sample_weight: Any = None,
        *,
        label: Any = None,
        score: Any = None,
        weight: Any = None,
        by: Any = None,
        gauc: Any = None,
        cluster: Any = None,
        events: Any = None,
        trials: Any = None,
        data: Any = None,
    ) -> None:
        """Adds all of these rows, or after an error none. Every batch has the columns of the first.

        Columns are as in `evaluate`. With `data`, those that the accumulator knows need not be named again.
        """
        positional = {"label": y_true, "score": y_score, "weight": sample_weight}
        roles = _roles.given(
            positional,
            label=label,
            score=score,
            weight=weight,
            by=by,
            gauc=gauc,
            cluster=cluster,
            events=events,
            trials=trials,
        )
        scores, slicings, gauc, cluster = self._rows.columns()
        known = {name: self._options.get(name) for name in (*_NAMED_HERE, *_OF_BATCHES)}
        # A batch may give its classes in another way than the earlier ones did.
        if "label" in roles:
            known |= {"events": None, "trials": None}
        elif "events" in roles:
            known["label"] = None
        known |= {"score": scores, "by": slicings, "gauc": gauc, "cluster": cluster}
        if data is None:
            table, names = _tabulated(roles, known)
        else:
            _roles.check_names(roles)
            table, names = data, roles
        keywords = {name: value for name, value in known.items() if value is not None} | names
        _roles.require_classes_and_score(keywords)
        request = _options.request(keywords)
        if data is None and len(used := request.columns_among(list(table))) < len(table):
            unused = next(name for place, name in enumerate(table) if place not in used)
            raise UsageError(f"this accumulator has no use for the column {unused!r}")
        self._rows.update(request, _sources.rows_of(table, request))
        if data is not None:
            # The engine knows the other columns.
            self._options = {role: names[role] for role in _NAMED_HERE if role in names} | self._options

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

    def report(self, **question: Unpack[ReportQuestion]) -> Report:
        """Every metric of the rows so far. More can be added afterwards.

        A keyword takes the place of the accumulator's own for this report, and None unsets it.
        """
        request = _options.request(self._asked(question, ReportQuestion))
        return Report(_with_warnings(self._rows.report(request)))

    def compare(self, **question: Unpack[ReportQuestion]) -> ComparisonReport:
        """Each `candidate` against the `baseline`, on the rows so far. Keywords are as in `report`."""
        request = _options.request(self._asked(question, ReportQuestion))
        return ComparisonReport(_with_warnings(self._rows.compare(request)))

    def threshold(self, **question: Unpack[ThresholdQuestion]) -> ThresholdReport:
        """The best of all scores so far as a threshold, for each score and slice. Give `maximize` or `minimize`."""
        keywords = self._asked(question, ThresholdQuestion)
        goal = _sweeps.take_goal(keywords)
        return ThresholdReport(_with_warnings(self._rows.threshold(_options.request(keywords), goal)))

    def curve(self, kind: CurveKind, **question: Unpack[CurveQuestion]) -> CurveReport:
        """The true points of a curve of the rows so far, for each score and slice."""
        keywords = self._asked(question, CurveQuestion)
        if kind == "calibration" and "at" not in question:
            # It has no thresholds on which to mark the accumulator's own points.
            keywords.pop("at", None)
        tracing = _sweeps.take_tracing(kind, keywords)
        return CurveReport(_with_warnings(self._rows.curve(_options.request(keywords), tracing)))

    def reset(self) -> None:
        """Forgets the rows. The keywords and the columns stay."""
        self._rows.reset()

    def copy(self) -> Self:
        """Another with the same rows and keywords. Since they share rows, the two do not merge."""
        copied = type(self).__new__(type(self))
        copied._options, copied._rows = dict(self._options), self._rows.copy()
        return copied

    def save(self, path: FilePath, *, storage_options: StorageOptions | None = None) -> None:
        """Writes a state file, the same as the command saves, whole or not at all.

        It has the counts of each score and slice, but no groups, clusters or pairs.
        """
        self._rows.save(_options.request({"storage_options": storage_options}), path)

    def to_bytes(self) -> bytes:
        """A state, as `save` writes it. With groups, clusters or a baseline it is the rows, for this release alone."""
        return self._rows.to_bytes()[0]

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, _: object) -> Self:
        return self.copy()

    def __getstate__(self) -> tuple[dict[str, Any], tuple[bytes, bytes]]:
        return self._options, self._rows.to_bytes()

    def __setstate__(self, state: tuple[dict[str, Any], tuple[bytes, bytes]]) -> None:
        options, (rows, state_files) = state
        self._rows = _native.Accumulator.from_bytes(self._configure(options), rows, state_files)

    def __repr__(self) -> str:
        scores = self._rows.columns()[0]
        return f"Accumulator(score={scores[0] if len(scores) == 1 else scores!r}, rows={self.rows})"

    def _configure(self, options: Mapping[str, Any]) -> _native.Request:
        # They are read again for each batch and report, which an iterator would not survive.
        self._options = {
            name: list(value) if isinstance(value, Iterator | list) else value
            for name, value in options.items()
            if value is not None
        }
        return _options.request(self._options)

    def _asked(self, question: Mapping[str, Any], hinted: Any) -> dict[str, Any]:
        """Those of its own keywords that this kind of question takes, under the ones that were given."""
        _options.check(question, hinted)
        return {name: self._options[name] for name in _keywords.names(hinted) & self._options.keys()} | dict(
            question
        )


def _tabulated(roles: _roles.Roles, known: _roles.Roles) -> tuple[Any, _roles.Roles]:
    """An array takes the name that the accumulator has for its role. The names that are returned are the new ones."""
    _roles.require_classes_and_score(roles)
    settled = {role: known[role] for role in ("gauc", "cluster") if known[role]}
    if len(known["score"]) == 1:
        settled["score"] = known["score"][0]
    elif not isinstance(roles["score"], Mapping):
        raise TypeError(
            f"this accumulator has the scores {known['score']}: give a mapping from those to columns"
        )
    # Under a name such as week(time), times would pass for weeks.
    if len(known["by"]) == 1 and len(known["by"][0]) == 1 and "(" not in known["by"][0][0]:
        settled["by"] = known["by"][0][0]
    table, names = _roles.tabulated(roles, settled)
    if known["by"]:
        names.pop("by", None)
    return table, names


def _with_warnings(answer: _native.Answer) -> _native.Answer:
    _options.warn(answer.warnings(), stacklevel=3)
    return answer
