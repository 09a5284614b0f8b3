"""Runs the program MYELIN_PROGRAM on the backend MYELIN_TEST_BACKEND (default: cpu)."""

import json
import os
import subprocess
from pathlib import Path

import pytest

SKIP_CODE = 77
BACKEND = os.environ.get("MYELIN_TEST_BACKEND", "cpu")


class Program:
    def __init__(self, path, backend=None):
        self.path = path
        self.backend = backend

    def on(self, backend):
        return Program(self.path, backend)

    def __call__(self, *words, code=0):
        """Checks the exit code, unless `code` is None."""
        options = ["--backend", self.backend] if self.backend else []
        command = [self.path, *map(str, words), *options]
        result = subprocess.run(command, capture_output=True, text=True, timeout=300)
        assert code in (None, result.returncode), f"{command}\n{result.stdout}{result.stderr}"
        return result

    def json(self, *words, code=0):
        """Python's reader would take a bare NaN, which is not JSON."""
        return json.loads(self(*words, "--json", code=code).stdout, parse_constant=pytest.fail)

    def refusal(self, *words, code=2):
        """The message of a call that must fail with no result."""
        result = self(*words, code=code)
        assert result.stdout == ""
        return result.stderr


def program_under_test():
    if not os.environ.get("MYELIN_PROGRAM"):
        raise pytest.UsageError("set MYELIN_PROGRAM to the path of bin/myelin")
    return Program(Path(os.environ["MYELIN_PROGRAM"]).resolve())


PROGRAM = program_under_test()
DATA = Path(os.environ["MYELIN_DATA"]).resolve() if os.environ.get("MYELIN_DATA") else None


def reason_to_skip(fixtures):
    if "data" in fixtures and DATA is None:
        return "MYELIN_DATA is not set"
    if "myelin" in fixtures and BACKEND != "cpu":
        probe = PROGRAM.on(BACKEND)("info", code=None)
        if probe.returncode == 3:
            return probe.stderr.strip()
    if "prover" in fixtures:
        probe = PROGRAM("prove", "--help", code=None)
        if probe.returncode == 3:
            return probe.stderr.strip()
    return None


def pytest_collection_modifyitems(config, items):
    """With MYELIN_TEST_FAMILIES, leaves out the worked examples of the families that it omits."""
    families = os.environ.get("MYELIN_TEST_FAMILIES")
    examples = [item for item in items if item.originalname == "test_worked_examples"]
    if not families or not examples:
        return
    family_of = {op["name"]: op["family"] for op in PROGRAM.on("cpu").json("info")["ops"]}
    others = [
        item
        for item in examples
        if family_of[item.callspec.params["words"].split()[0]] not in families.split(",")
    ]
    config.hook.pytest_deselected(items=others)
    items[:] = [item for item in items if item not in others]


def pytest_collection_finish(session):
    """A run is skipped whole, or not at all: pytest counts its own skips as success."""
    if reason := reason_to_skip({name for item in session.items for name in item.fixturenames}):
        print(f"\nSKIPPED: {reason}", flush=True)
        pytest.exit("no test ran", SKIP_CODE)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    if report.skipped:
        report.outcome = "failed"
        report.longrepr = f"a single test may not be skipped: {report.longrepr}"


@pytest.fixture(autouse=True)
def _in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def program():
    """With no --backend."""
    return PROGRAM


@pytest.fixture
def cpu():
    """For tests that are the same on every backend."""
    return PROGRAM.on("cpu")


@pytest.fixture
def myelin():
    """On the backend under test."""
    return PROGRAM.on(BACKEND)


@pytest.fixture
def prover():
    return PROGRAM


@pytest.fixture
def data():
    return DATA / "ternary"
