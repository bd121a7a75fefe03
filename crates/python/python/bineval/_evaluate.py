"""One call on all the rows, in memory or in files."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from bineval import _options, _roles, _sources, _sweeps
from bineval._discovery_report import DiscoveryReport
from bineval._errors import UsageError
from bineval._keywords import (
    CompareFilesOptions,
    CompareOptions,
    CurveFilesOptions,
    CurveKind,
    CurveOptions,
    DiscoverFilesOptions,
    DiscoverOptions,
    EvaluateFilesOptions,
    EvaluateOptions,
    FilePath,
    ThresholdFilesOptions,
    ThresholdOptions,
)
from bineval._native import Answer, Goal, Tracing
from bineval._report import ComparisonReport, Report
from bineval._sweep_reports import CurveReport, ThresholdReport


def evaluate(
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
    **options: Unpack[EvaluateOptions],
) -> Report:
    """Every metric of rows in memory. The other keywords are the flags of `bineval eval`.

    A column is an array of NumPy, pandas, polars or pyarrow, a tensor on the host, or a list. `y_score` and `by`
    may also be mappings from names to columns. With `data`, columns are named as in `evaluate_files`. That is a
    data frame, or a source that is read in batches: a LazyFrame, a Dataset, a DuckDB relation or an Arrow stream.
    `cluster` is the column of the units that intervals take as independent, such as users. With `events` and
    `trials`, or with `unmatched="negative"`, no labels are needed. `join` needs `data`.
    """
    _options.check(options, EvaluateOptions)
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
    data, roles = _roles.table_and_names(data, roles, options)
    return Report(_ask("evaluate", {**roles, **options}, data=data))


def compare(
    y_true: Any = None,
    baseline: Any = None,
    candidate: Any = None,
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
    **options: Unpack[CompareOptions],
) -> ComparisonReport:
    """Models on the same rows in memory: paired differences with intervals. Columns are as in `evaluate`.

    `candidate` may be a mapping from names to columns, or with `data` a list of names. For one model on two
    samples, give `score` and `against_where` or `against`, in place of `baseline` and `candidate`.
    """
    _options.check(options, CompareOptions)
    _check_models(baseline, candidate, score, options)
    if baseline is None:
        if score is None:
            raise UsageError("name the model with score=")
        scores = score
    elif data is not None:
        scores = [baseline, *_options.listed(candidate)]
    else:
        scores = _named_models(baseline, candidate)
    positional = {"label": y_true, "weight": sample_weight}
    roles = _roles.given(
        positional,
        label=label,
        score=scores,
        weight=weight,
        by=by,
        gauc=gauc,
        cluster=cluster,
        events=events,
        trials=trials,
    )
    data, roles = _roles.table_and_names(data, roles, options)
    return ComparisonReport(_ask("compare", {**roles, **options}, data=data))


def threshold(
    y_true: Any = None,
    y_score: Any = None,
    sample_weight: Any = None,
    *,
    label: Any = None,
    score: Any = None,
    weight: Any = None,
    by: Any = None,
    events: Any = None,
    trials: Any = None,
    cost_fp_column: Any = None,
    cost_fn_column: Any = None,
    data: Any = None,
    **options: Unpack[ThresholdOptions],
) -> ThresholdReport:
    """The best of all observed scores as a threshold, for each score and slice, as `bineval threshold`.

    Give `maximize` or `minimize`. Columns are as in `evaluate`.
    """
    _options.check(options, ThresholdOptions)
    positional = {"label": y_true, "score": y_score, "weight": sample_weight}
    roles = _roles.given(
        positional, label=label, score=score, weight=weight, by=by, events=events, trials=trials
    )
    roles |= _roles.given({}, cost_fp_column=cost_fp_column, cost_fn_column=cost_fn_column)
    data, roles = _roles.table_and_names(data, roles, options)
    keywords = {**roles, **options}
    return ThresholdReport(_ask("threshold", keywords, data=data, sweep=_sweeps.take_goal(keywords)))


def curve(
    kind: CurveKind,
    y_true: Any = None,
    y_score: Any = None,
    sample_weight: Any = None,
    *,
    label: Any = None,
    score: Any = None,
    weight: Any = None,
    by: Any = None,
    events: Any = None,
    trials: Any = None,
    data: Any = None,
    **options: Unpack[CurveOptions],
) -> CurveReport:
    """The true points of a curve, for each score and slice, as `bineval curve`. Columns are as in `evaluate`."""
    _options.check(options, CurveOptions)
    positional = {"label": y_true, "score": y_score, "weight": sample_weight}
    roles = _roles.given(
        positional, label=label, score=score, weight=weight, by=by, events=events, trials=trials
    )
    data, roles = _roles.table_and_names(data, roles, options)
    keywords = {**roles, **options}
    return CurveReport(_ask("curve", keywords, data=data, sweep=_sweeps.take_tracing(kind, keywords)))


def discover(
    y_true: Any = None,
    y_score: Any = None,
    sample_weight: Any = None,
    *,
    label: Any = None,
    score: Any = None,
    baseline: Any = None,
    candidate: Any = None,
    weight: Any = None,
    over: Any = None,
    cluster: Any = None,
    events: Any = None,
    trials: Any = None,
    data: Any = None,
    **options: Unpack[DiscoverOptions],
) -> DiscoveryReport:
    """The segments in which `candidate` is worse than `baseline`, or in which one model's probabilities are off.

    Every slice of the `over` columns is tested, and every pair of slices, as by `bineval discover`. Columns are as
    in `evaluate`.
    """
    _options.check(options, DiscoverOptions)
    score = _roles.given({"score": y_score}, score=score).get("score")
    _check_searched_models(baseline, candidate, score)
    if baseline is not None:
        score = (
            _named_models(baseline, candidate) if data is None else [baseline, *_options.listed(candidate)]
        )
    positional = {"label": y_true, "weight": sample_weight}
    roles = _roles.given(
        positional,
        label=label,
        score=score,
        weight=weight,
        over=over,
        cluster=cluster,
        events=events,
        trials=trials,
    )
    data, roles = _roles.table_and_names(data, roles, options)
    return DiscoveryReport(_ask("discover", {**roles, **options}, data=data))


def evaluate_files(
    inputs: FilePath | Iterable[FilePath],
    *,
    label: str | None = None,
    score: str | Iterable[str] | None = None,
    config: FilePath | None = None,
    **options: Unpack[EvaluateFilesOptions],
) -> Report:
    """Every metric, from one streaming read of files, folders, globs and saved states, as `bineval eval`."""
    _options.check(options, EvaluateFilesOptions)
    keywords = _options.with_config(config, {"label": label, "score": score, **options}, EvaluateFilesOptions)
    return Report(_ask("evaluate", keywords, _options.paths(inputs)))


def compare_files(
    inputs: FilePath | Iterable[FilePath],
    *,
    label: str | None = None,
    baseline: str | None = None,
    candidate: str | Iterable[str] | None = None,
    score: str | Iterable[str] | None = None,
    config: FilePath | None = None,
    **options: Unpack[CompareFilesOptions],
) -> ComparisonReport:
    """As `bineval compare`: each `candidate` against `baseline`, or `score` on two samples.

    The baseline's sample is named by `against`, `against_where` or both.
    """
    _options.check(options, CompareFilesOptions)
    models = {"baseline": baseline, "candidate": candidate, "score": score}
    keywords = _options.with_config(config, {"label": label, **models, **options}, CompareFilesOptions)
    baseline, candidate, score = (keywords.pop(name, None) for name in models)
    _check_models(baseline, candidate, score, keywords)
    keywords["score"] = score if baseline is None else [baseline, *_options.listed(candidate)]
    return ComparisonReport(_ask("compare", keywords, _options.paths(inputs)))


def threshold_files(
    inputs: FilePath | Iterable[FilePath],
    *,
    label: str | None = None,
    score: str | Iterable[str] | None = None,
    config: FilePath | None = None,
    **options: Unpack[ThresholdFilesOptions],
) -> ThresholdReport:
    """As `threshold`, from one streaming read of files, folders, globs and saved states."""
    _options.check(options, ThresholdFilesOptions)
    keywords = _options.with_config(
        config, {"label": label, "score": score, **options}, ThresholdFilesOptions
    )
    goal = _sweeps.take_goal(keywords)
    return ThresholdReport(_ask("threshold", keywords, _options.paths(inputs), sweep=goal))


def curve_files(
    kind: CurveKind,
    inputs: FilePath | Iterable[FilePath],
    *,
    label: str | None = None,
    score: str | Iterable[str] | None = None,
    config: FilePath | None = None,
    **options: Unpack[CurveFilesOptions],
) -> CurveReport:
    """As `curve`, from one streaming read of files, folders, globs and saved states."""
    _options.check(options, CurveFilesOptions)
    keywords = _options.with_config(config, {"label": label, "score": score, **options}, CurveFilesOptions)
    tracing = _sweeps.take_tracing(kind, keywords)
    return CurveReport(_ask("curve", keywords, _options.paths(inputs), sweep=tracing))


def discover_files(
    inputs: FilePath | Iterable[FilePath],
    *,
    label: str | None = None,
    score: str | None = None,
    baseline: str | None = None,
    candidate: str | None = None,
    config: FilePath | None = None,
    **options: Unpack[DiscoverFilesOptions],
) -> DiscoveryReport:
    """As `discover`, from one streaming read of files, folders and globs."""
    _options.check(options, DiscoverFilesOptions)
    models = {"baseline": baseline, "candidate": candidate, "score": score}
    keywords = _options.with_config(config, {"label": label, **models, **options}, DiscoverFilesOptions)
    baseline, candidate, score = (keywords.pop(name, None) for name in models)
    _check_searched_models(baseline, candidate, score)
    keywords["score"] = score if baseline is None else [baseline, *_options.listed(candidate)]
    return DiscoveryReport(_ask("discover", keywords, _options.paths(inputs)))


def _check_searched_models(baseline: Any, candidate: Any, score: Any) -> None:
    # The engine would take two scores for a baseline and a candidate.
    has_names = isinstance(score, list | tuple) and any(isinstance(name, str) for name in score[:1])
    is_several = (has_names or isinstance(score, Mapping)) and len(score) > 1
    if is_several or (baseline is None) != (candidate is None) or (baseline is None) == (score is None):
        raise UsageError("give baseline= and candidate=, or else one score=")


def _check_models(baseline: Any, candidate: Any, score: Any, options: Mapping[str, Any]) -> None:
    against = options.get("against")
    if hasattr(against, "shape"):
        raise TypeError(
            "against takes paths; for two samples in memory, put both in data= and use against_where="
        )
    has_two_samples = bool(against or options.get("against_where"))
    if has_two_samples and (baseline is not None or candidate is not None):
        raise UsageError("two samples are compared by score=, not by baseline= and candidate=")
    if not has_two_samples and (baseline is None or candidate is None or score is not None):
        raise UsageError("give baseline= and candidate=, or else score= with against= or against_where=")


def _named_models(baseline: Any, candidate: Any) -> dict[str, Any]:
    """Series keep their names, as long as those tell them apart."""
    name = _roles.own_name(baseline) or "baseline"
    candidates = (
        candidate
        if isinstance(candidate, Mapping)
        else {_roles.own_name(candidate) or "candidate": candidate}
    )
    if name in candidates:
        name, candidates = (
            "baseline",
            candidate if isinstance(candidate, Mapping) else {"candidate": candidate},
        )
    if name in candidates:
        raise UsageError("a candidate cannot be called 'baseline'")
    return {name: baseline, **candidates}


def _take_joined_table(keywords: dict[str, Any]) -> Any:
    """A table goes beside the request, which can hold only paths."""
    if not _sources.is_table(keywords.get("join")):
        return None
    if keywords.get("on") is None and not keywords.get("on_position"):
        raise UsageError("join= needs on= for a key, or else on_position=True")
    return keywords.pop("join")


def _ask(
    question: str,
    keywords: dict[str, Any],
    paths: list[str] | None = None,
    data: Any = None,
    sweep: Goal | Tracing | None = None,
) -> Answer:
    picture = keywords.pop("plot" if question == "curve" else "html", None)
    outputs = _options.listed(keywords.pop("output", None))
    joined_table = _take_joined_table(keywords)
    request = _options.request(keywords)
    source = paths or _sources.rows_of(data, request)
    if joined_table is not None:
        source = (source, _sources.rows_of(joined_table, request, "join"))
    answer: Answer = getattr(request, question)(source, picture, outputs, *_options.listed(sweep))
    _options.warn(answer.warnings(), stacklevel=3)
    return answer
