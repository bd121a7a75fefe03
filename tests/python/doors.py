"""The cases that every door must answer as the command does. `tests/integration/library/doors.rs` reads them too."""

import json
from pathlib import Path

import pytest

CASES = json.loads((Path(__file__).resolve().parents[1] / "fixtures/doors.json").read_text())
each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


def as_call(case):
    """The name of the function, its first arguments and its keywords."""
    keywords = {"label": "fraud", **case}
    name = keywords.pop("command").replace("eval", "evaluate")
    return name, [keywords.pop("kind")] if name == "curve" else [], keywords


def results_of_the_command(case, command, payments):
    _, first, keywords = as_call(case)
    flags = [
        f"--{name.replace('_', '-')}={value}"
        for name, values in keywords.items()
        for value in (values if isinstance(values, list) else [values])
    ]
    return approximately(command(case["command"], *first, payments, *flags)["results"])


def approximately(value):
    """Sums may differ in their last bits from run to run."""
    if isinstance(value, dict):
        return {key: approximately(item) for key, item in value.items()}
    if isinstance(value, list):
        return [approximately(item) for item in value]
    return pytest.approx(value, rel=1e-12, abs=1e-12) if isinstance(value, float) else value
