"""What the tests share: seeded Hypothesis, paths, and ways to run the command and scripts."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from stores.servers import azurite, guarded, minio, trap  # noqa: F401

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def payments(root):
    return root / "datasets/payments.csv"


@pytest.fixture(scope="session")
def binary(root):
    return root / "target/debug/bineval"


@pytest.fixture(scope="session")
def command(binary):
    """Runs the Rust binary, and returns its JSON."""

    def run(*arguments):
        line = [binary, *map(str, arguments), "--format", "json"]
        done = subprocess.run(line, capture_output=True, text=True, check=False)
        assert done.returncode in (0, 1), done.stderr
        return json.loads(done.stdout)

    return run


@pytest.fixture(scope="session")
def script():
    """Runs Python source in a process of its own, where a hang fails, and returns what it prints."""

    def run(source, *arguments):
        line = [sys.executable, "-c", source, *map(str, arguments)]
        done = subprocess.run(line, capture_output=True, text=True, timeout=120, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run
