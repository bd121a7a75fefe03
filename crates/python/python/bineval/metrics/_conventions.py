"""scikit-learn's own exception and warning types where it is installed, and the checks that raise them.

It is slow to import, so that waits until there is something to raise.
"""

import importlib
import warnings
from collections.abc import Collection
from numbers import Real
from typing import Any

import numpy as np


class InvalidParameterError(ValueError, TypeError):
    """An argument is of the wrong type, or out of range."""


class UndefinedMetricWarning(UserWarning):
    """A metric has no value for these rows."""


def _theirs(module: str, ours: type) -> Any:
    try:
        return getattr(importlib.import_module(module), ours.__name__)
    except (ImportError, AttributeError):
        return ours


def warn_undefined(message: str, stacklevel: int = 2) -> None:
    warnings.warn(message, _theirs("sklearn.exceptions", UndefinedMetricWarning), stacklevel=stacklevel + 1)


def require(holds: bool, name: str, value: object, expected: str) -> None:
    if not holds:
        error = _theirs("sklearn.utils._param_validation", InvalidParameterError)
        raise error(f"{name} must be {expected}, not {value!r:.80}")


def require_option(name: str, value: object, options: Collection[str | None]) -> None:
    require(isinstance(value, str | None) and value in options, name, value, f"one of {options}")


def require_switch(name: str, value: object) -> None:
    require(isinstance(value, bool | np.bool_), name, value, "True or False")


def require_label(pos_label: object, may_be_none: bool = True) -> None:
    is_label = isinstance(pos_label, Real | str | np.bool_) or (may_be_none and pos_label is None)
    require(is_label, "pos_label", pos_label, "a number, a string or a boolean")
