"""Keywords as the engine's request, which alone says what each means and which values it takes."""

import json
import os
import tomllib
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from bineval import _keywords, _native
from bineval._errors import NotFoundError, UsageError
from bineval._keywords import FilePath

_DEFAULTS: dict[str, Any] = json.loads(_native.DEFAULT_REQUEST)
_UNHINTED = _DEFAULTS.keys() - {"label", "score"}.union(
    *map(_keywords.names, _keywords.OF_FUNCTIONS.values())
)


def check(keywords: Mapping[str, object], hinted: Any) -> None:
    """`hinted` is a typed dictionary of `_keywords`. A field of the request that none of those has is let in."""
    if keywords.keys() <= hinted.__optional_keys__:
        return
    known = _keywords.names(hinted) | _UNHINTED
    for name in keywords.keys() - known:
        takers = [each for each, theirs in _keywords.OF_FUNCTIONS.items() if name in _keywords.names(theirs)]
        if takers:
            raise TypeError(f"unexpected keyword {name!r}: this cannot do it, but {', '.join(takers)} can")
        raise TypeError(f"unexpected keyword {name!r}; there are: {', '.join(sorted(known))}")


def with_config(path: FilePath | None, keywords: Mapping[str, Any], hinted: Any) -> dict[str, Any]:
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
    names = {name.replace("_", "-"): name for name in _keywords.names(hinted) | keywords.keys()}
    if "storage-options" in names:
        names["storage-option"] = names.pop("storage-options")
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
    if name == "storage_options" and isinstance(value, Mapping):
        return [f"{key}={setting}" for key, setting in value.items() if setting is not None]
    if name == "on" and isinstance(value, Mapping):
        return [f"{ours}={theirs}" for ours, theirs in value.items()]
    if name == "lower_is_positive":
        # As text, False would be the name of a score, and an accumulator would take it for its own.
        value = listed(value)
        if not all(isinstance(score, str) and score for score in value):
            raise TypeError(f"lower_is_positive takes the names of scores, such as 'score', not {value[0]!r}")
    if isinstance(default, list) and _is_several(value):
        return [_slicing(each) if name in ("by", "over") else _scalar(name, each) for each in value]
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
