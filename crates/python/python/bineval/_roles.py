"""Which column is the label, a score or a key. Arrays are put in a table, so that every column has a name."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from bineval import _columns
from bineval._errors import UsageError

# What was given for each keyword that is a column, such as `label`, `score` or `by`.
Roles: TypeAlias = dict[str, Any]

_ARGUMENTS = {"label": "y_true", "score": "y_score", "weight": "sample_weight"}
# Where two series have one name, the earlier role keeps it.
_BY_CLAIM = (
    "score",
    "by",
    "over",
    "gauc",
    "cluster",
    "weight",
    "label",
    "events",
    "trials",
    "cost_fp_column",
    "cost_fn_column",
)


def given(positional: Roles, **keywords: Any) -> Roles:
    """The roles that are not None. Those of `positional` may be given as keywords instead."""
    roles = {role: column for role, column in keywords.items() if column is not None}
    for role, column in positional.items():
        if column is not None and roles.setdefault(role, column) is not column:
            raise TypeError(f"{_ARGUMENTS[role]} and {role}= are the same column: give one of them")
    return roles


def table_and_names(data: Any, roles: Roles, options: Mapping[str, Any]) -> tuple[Any, Roles]:
    """With `data`, the roles are names already."""
    require_classes_and_score(roles, options.get("unmatched") == "negative")
    if data is None:
        if options.get("join") is not None:
            raise UsageError("join= pairs two tables: pass the first as data=, and name the columns")
        return tabulated(roles, {})
    check_names(roles)
    return data, roles


def require_classes_and_score(roles: Roles, join_gives_classes: bool = False) -> None:
    needs_label = not (join_gives_classes or "events" in roles or "trials" in roles)
    for role in ("label", "score") if needs_label else ("score",):
        if role not in roles:
            raise TypeError(f"give {_ARGUMENTS[role]}, or {role}=")


def check_names(roles: Roles) -> None:
    for role, name in roles.items():
        if not isinstance(name, str | int | list | tuple):
            raise TypeError(
                f"with data=, each column is given by its name, but {role} is a {type(name).__name__}"
            )


def own_name(column: Any) -> str | None:
    """That of a series."""
    name = getattr(column, "name", None)
    return name if name and isinstance(name, str) else None


def tabulated(roles: Roles, settled: Mapping[str, str]) -> tuple[dict[str, Any], Roles]:
    """A table of all the columns, and their names for each role. `settled` has names that single columns must take."""
    table: dict[str, Any] = {}
    names: Roles = {}

    def add(name: str, column: Any) -> str:
        if table.setdefault(name, column) is not column:
            raise UsageError(f"two columns are called {name!r}; give one another name, in a mapping")
        return name

    for role, columns in roles.items():
        if isinstance(columns, Mapping) and role in ("score", "by", "over"):
            names[role] = [add(str(name), column) for name, column in columns.items()]
        elif role in settled:
            names[role] = add(settled[role], columns)
    for role in _BY_CLAIM:
        if role in roles and role not in names:
            name = own_name(roles[role])
            column = _columns.as_labels(roles[role]) if role == "label" else roles[role]
            if name is None or table.get(name, column) is not column:
                name = role
            while table.get(name, column) is not column:
                name += "_"
            names[role] = add(name, column)
    for role in names.keys() & {"by", "over"}:
        # As bare text, a name with a comma would cross two columns.
        names[role] = [[name] for name in ([names[role]] if isinstance(names[role], str) else names[role])]
    # So that a message about lengths sets the others against the labels.
    first = [names[role] for role in ("label", "events") if role in names]
    return {name: table[name] for name in first} | table, names
