"""Keywords as the engine's request, which alone says what each means and which values it takes."""

import json
import os
import tomllib
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np

from bineval import _native
from bineval._errors import NotFoundError, UsageError

FilePath: TypeAlias = str | os.PathLike[str]
Slicings: TypeAlias = str | Sequence[str | Sequence[str]]


class Counting(TypedDict, total=False):
    """What every function takes."""

    positive: str | float | bool | None
    one_vs_rest: bool
    missing: Literal["error", "drop"]
    threshold: float | Iterable[float] | None
    at: str | Iterable[str] | None
    cost_fp: float | None
    cost_fn: float | None
    logits: bool
    lower_is_positive: str | Iterable[str] | None
    ece_bins: int | None
    ece_binning: Literal["weight", "width"] | None
    beta: float | None
    max_fpr: float | None
    eps: float | None
    ci: float | None
    weight_kind: Literal["sampling", "frequency"]
    require: str | Iterable[str] | None
    title: str | None
    allow_repeats: bool
    curves: bool
    backend: Literal["cpu", "gpu"]
    method: Literal["exact", "binned"] | None
    adapter: str | int | None
    threads: int | None
    memory: str | float | None
    spill_dir: FilePath | None


class Reading(Counting, total=False):
    """What is added where all the rows are read in one call."""

    where: str | Iterable[str] | None
    max_slices: int | None
    min_rows: int | None
    sort: str | None
    top: int | None
    gauc_weight: Literal["weight", "equal"] | None
    require_each_slice: bool
    require_slices: str | Iterable[str] | None
    against: FilePath | Iterable[FilePath] | None
    against_where: str | Iterable[str] | None
    save_state: FilePath | None
    html: FilePath | None
    output: FilePath | Iterable[FilePath] | None


class ReadingFiles(Reading, total=False):
    """What is added for files."""

    weight: str | None
    by: Slicings | None
    gauc: str | None
    cluster: str | None
    no_slices: bool
    no_header: bool
    separator: str | None
    ignore_table_log: bool


_DEFAULTS: dict[str, Any] = json.loads(_native.DEFAULT_REQUEST)
_NAMED_BY_ARGUMENTS = {"label", "score"}


def check(keywords: Mapping[str, object], hinted: Any) -> None:
    """`hinted` is one of the typed dictionaries above. A field of the request that none of them has is let in."""
    if keywords.keys() <= hinted.__optional_keys__:
        return
    known = hinted.__optional_keys__ | (
        _DEFAULTS.keys() - ReadingFiles.__optional_keys__ - _NAMED_BY_ARGUMENTS
    )
    for name in keywords.keys() - known:
        raise TypeError(f"unexpected keyword {name!r}; there are: {', '.join(sorted(known))}")


def with_config(path: FilePath | None, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Adds the flags in a TOML file to the keywords that were given. Those win, but the gates of both apply."""
    given = {name: value for name, value in keywords.items() if value is not None}
    if path is None:
        return given
    try:
        with open(path, encoding="utf-8-sig") as file:
            flags = tomllib.loads(file.read())
    except FileNotFoundError as error:
        raise NotFoundError(f"{path}: there is no such file") from error
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None
    # The file may serve the command too, whose printing has no keyword.
    flags.pop("format", None)
    names = {name.replace("_", "-"): name for name in ReadingFiles.__optional_keys__ | keywords.keys()}
    for flag in flags.keys() - names.keys():
        raise UsageError(f"{path}: there is no flag {flag!r} here")
    of_file = {names[flag]: value for flag, value in flags.items()}
    for gates in {"require", "require_slices"} & of_file.keys() & given.keys():
        given[gates] = listed(of_file[gates]) + listed(given[gates])
    return of_file | given


def listed(value: Any) -> list[Any]:
    """The values of a keyword that repeats."""
    return [] if value is None else list(value) if _is_several(value) else [value]


def request(keywords: Mapping[str, object]) -> _native.Request:
    """For one machine, where curves are kept unless that is turned off."""
    return _native.Request(json.dumps({"curves": True} | plain(keywords)))


def plain(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords that were given, as values that JSON can hold. A number is sent as text, with every digit."""
    return {name: _plain(name, value) for name, value in keywords.items() if value is not None}


def paths(inputs: FilePath | Iterable[FilePath]) -> list[str]:
    named = [os.fspath(path) for path in listed(inputs)]
    if not named:
        raise UsageError("there are no inputs")
    return named


def warn(messages: Iterable[str], stacklevel: int) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=stacklevel + 1)


def _plain(name: str, value: Any) -> Any:
    default = _DEFAULTS[name]
    if isinstance(default, bool):
        if not isinstance(value, bool | np.bool_):
            raise TypeError(f"{name} must be True or False, not {value!r}")
        return bool(value)
    if name == "lower_is_positive":
        # As text, False would be the name of a score, and an accumulator would take it for its own.
        value = listed(value)
        if not all(isinstance(score, str) and score for score in value):
            raise TypeError(f"lower_is_positive takes the names of scores, such as 'score', not {value[0]!r}")
    if isinstance(default, list) and _is_several(value):
        return [_slicing(each) if name == "by" else _scalar(name, each) for each in value]
    return _scalar(name, value)


def _is_several(value: Any) -> bool:
    return not isinstance(value, str | bytes) and np.iterable(value)


def _slicing(columns: Any) -> str | list[str]:
    return [str(name) for name in columns] if _is_several(columns) else str(columns)


def _scalar(name: str, value: Any) -> Any:
    if _is_several(value) or isinstance(value, bytes):
        raise TypeError(f"{name} takes one number, text or path here, not {type(value).__name__}")
    if name == "memory" and isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, np.floating) and name != "positive":
        # Its own shortest digits would be read back as another float64.
        return repr(float(value))
    text = os.fspath(value) if isinstance(value, os.PathLike) else str(value)
    try:
        text.encode()
    except UnicodeEncodeError:
        # A path that is not Unicode, in the form that serde gives one.
        return {"Unix": list(os.fsencode(text))}
    return text
