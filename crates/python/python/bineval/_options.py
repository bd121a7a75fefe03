"""Keywords as the command's flags, so that one parser checks both, and its messages in terms of keywords."""

import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np

from bineval import _native

FilePath: TypeAlias = str | os.PathLike[str]
Slicings: TypeAlias = str | Sequence[str | Sequence[str]]


class Counting(TypedDict, total=False):
    """What every function takes."""

    positive: str | float | bool | None
    one_vs_rest: bool
    missing: Literal["error", "drop"]
    threshold: float | Iterable[float] | None
    logits: bool
    beta: float | None
    max_fpr: float | None
    eps: float | None
    ci: float | None
    weight_kind: Literal["sampling", "frequency"]
    require: str | Iterable[str] | None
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
    require_each_slice: bool
    save_state: FilePath | None
    html: FilePath | None


class ReadingFiles(Reading, total=False):
    """What is added for files."""

    weight: str | None
    by: Slicings | None
    gauc: str | None
    no_header: bool
    separator: str | None
    ignore_table_log: bool


_SWITCHES = {
    "one_vs_rest",
    "logits",
    "curves",
    "require_each_slice",
    "no_header",
    "allow_repeats",
    "ignore_table_log",
}
_REPEATING = {"score", "threshold", "require", "where", "by"}
_KEYWORDS = {"label", "score", *ReadingFiles.__optional_keys__}

# Quoted text is the user's own, and is matched only to be passed over.
_FLAG = re.compile(
    r'"(?:\\.|[^"\\])*"|(?<![\w/.-])--([a-z-]+)(?: (drop|cpu|gpu|exact|binned)\b| <[^>]*>|(?![\w/]))'
)


def check(keywords: Mapping[str, object], known: Any) -> None:
    """`known` is one of the typed dictionaries above."""
    for name in keywords.keys() - known.__optional_keys__:
        raise TypeError(
            f"unexpected keyword {name!r}; there are: {', '.join(sorted(known.__optional_keys__))}"
        )


def query(keywords: Mapping[str, object], inputs: Iterable[FilePath] = ("-",)) -> _native.Query:
    """The default input only holds the place of columns in memory."""
    return _native.Query([*flags({"curves": True, **keywords}), "--", *(os.fspath(path) for path in inputs)])


def paths(inputs: FilePath | Iterable[FilePath]) -> list[str]:
    listed = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    if not listed:
        raise ValueError("there are no inputs")
    return [os.fspath(path) for path in listed]


def flags(keywords: Mapping[str, Any]) -> Iterator[str]:
    for name, value in keywords.items():
        flag = "--" + name.replace("_", "-")
        if value is None:
            continue
        if name in _SWITCHES:
            if not isinstance(value, bool | np.bool_):
                raise TypeError(f"{name} must be True or False, not {value!r}")
            yield from [flag] if value else []
        elif name in _REPEATING and _is_several(value):
            yield from (f"{flag}={_slicing(each) if name == 'by' else _text(name, each)}" for each in value)
        else:
            yield f"{flag}={_text(name, value)}"


def _is_several(value: Any) -> bool:
    return np.iterable(value) and not isinstance(value, str | bytes)


def _slicing(columns: Any) -> str:
    if not _is_several(columns):
        return str(columns)
    return ",".join('"' + str(name).replace('"', '""') + '"' for name in columns)


def _text(name: str, value: Any) -> str:
    if _is_several(value) or isinstance(value, bytes):
        raise TypeError(f"{name} takes one number, text or path here, not {type(value).__name__}")
    if name == "memory" and isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, np.floating) and name != "positive":
        # Its own shortest digits would be read back as another float64.
        return repr(float(value))
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def reworded(message: str) -> str:
    def keyword(found: re.Match[str]) -> str:
        name = (found[1] or "").replace("-", "_")
        if name not in _KEYWORDS:
            return found[0]
        value = f'"{found[2]}"' if found[2] else "True" if name in _SWITCHES else ""
        return f"{name}={value}"

    return _FLAG.sub(keyword, message)


@contextmanager
def in_python_terms() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        if type(error) is ValueError:
            error.args = (reworded(str(error)),)
        raise


def warn(messages: Iterable[str], stacklevel: int) -> None:
    for message in messages:
        warnings.warn(reworded(message), stacklevel=stacklevel + 1)
