"""The keywords of a search for a threshold, and of a curve, that are no part of a request."""

import os
from typing import Any

from bineval import _native, _options
from bineval._errors import UsageError


def take_goal(keywords: dict[str, Any]) -> _native.Goal:
    """Takes `maximize`, `minimize` and `subject_to` out of the keywords, and leaves those of a request."""
    maximize, minimize = (keywords.pop(name, None) for name in ("maximize", "minimize"))
    subject_to = _options.listed(keywords.pop("subject_to", None))
    objectives = [("maximize", maximize), ("minimize", minimize)]
    given = [pair for pair in objectives if pair[1] is not None] + [
        ("subject_to", each) for each in subject_to
    ]
    for name, value in given:
        if not isinstance(value, str):
            raise TypeError(f"{name} takes text, not {type(value).__name__}")
    # A chosen threshold has no picture, so nothing is traced for one.
    keywords["curves"] = False
    return _native.Goal(maximize, minimize, subject_to)


def take_tracing(kind: str, keywords: dict[str, Any]) -> _native.Tracing:
    """Takes `points` out of the keywords, and leaves `plot` and those of a request."""
    if not isinstance(kind, str):
        raise TypeError(f"the first argument is the kind of curve, such as 'roc', not {type(kind).__name__}")
    plot = keywords.get("plot")
    if plot is not None and os.path.splitext(plot)[1].lower() not in ("", ".svg"):
        raise UsageError("plot= writes SVG, so name a .svg file")
    points = keywords.pop("points", None)
    return _native.Tracing(kind, None if points is None else str(points))
