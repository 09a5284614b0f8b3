"""`myelin sim`, on the programs in SIM_PROGRAMS."""

import json
import os
import subprocess
from pathlib import Path

import pytest

PROGRAMS = Path(os.environ["SIM_PROGRAMS"])
CALLS = PROGRAMS / "sim_calls"


def sim(*words):
    command = [os.environ["MYELIN_PROGRAM"], "sim", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def findings(*words):
    return json.loads(sim("--json", *words).stdout)


def kinds(report):
    return {each["kind"] for each in report["reports"]}


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("blocking", None),
        ("non_blocking", "stream-race"),
        ("per_thread_stream", None),
        ("ordered_streams", None),
        ("destroyed_stream", "stream-race"),
        ("graph", None),
        ("racing_graph", "stream-race"),
        ("spoiled_captures", None),
        ("variables", None),
        ("memory", None),
        ("launches", None),
        ("limits", "launch-limit"),
        ("fault", "out-of-bounds"),
        ("leak", "leak"),
        ("unsupported_call", "unsupported"),
    ],
)
def test_runtime_calls(case, expected):
    result = sim("--json", CALLS, case)
    report = json.loads(result.stdout)
    assert report["exit_code"] == 0, result.stderr
    assert kinds(report) == ({expected} if expected else set()), result.stderr
    assert result.returncode == (1 if expected else 0)
    assert all(each["text"] in result.stderr for each in report["reports"])


def test_a_per_thread_default_stream_waits_for_no_other():
    assert kinds(findings(PROGRAMS / "sim_calls_per_thread", "per_thread_stream")) == {
        "stream-race"
    }


def test_the_real_runtime_is_never_loaded():
    loaded = sim("env", "LD_TRACE_LOADED_OBJECTS=1", CALLS).stdout
    assert "myelin_cudart.so" in loaded
    assert "libcudart" not in loaded


def test_an_unsupported_call_is_named():
    assert "does not model cudaIpcGetMemHandle" in sim(CALLS, "unsupported_call").stderr


def test_the_seed_picks_the_device_and_the_exit_code_is_the_programs():
    results = [sim("--seed", seed, CALLS, "device", "--seed", "--help") for seed in (0, 1, 1)]
    assert [result.returncode for result in results] == [7, 7, 7]
    assert results[0].stdout != results[1].stdout == results[2].stdout


def test_no_checks_keeps_only_the_bounds():
    assert sim("--no-checks", CALLS, "non_blocking").returncode == 0
    assert kinds(findings("--no-checks", CALLS, "fault")) == {"out-of-bounds"}


def test_reports_and_counts_come_from_every_process():
    report = findings("--counts", "sh", "-c", '"$0" blocking; "$0" non_blocking 2>&-', CALLS)
    assert kinds(report) == {"stream-race"}
    [row] = report["counts"]
    assert (row["launches"], row["global_sectors"]) == (6, 12)
    assert row["kernel"] in sim("--counts", CALLS, "blocking").stderr


def test_coverage(tmp_path):
    assert sim("--coverage", tmp_path / "lcov", CALLS, "blocking").returncode == 0
    source = (Path(__file__).parent / "calls.cu").read_text().splitlines()
    for kernel, runs in (("add", 3), ("sine", 0)):
        [line] = [n for n, text in enumerate(source, 1) if f"__global__ void {kernel}(" in text]
        assert f"DA:{line},{runs}\n" in (tmp_path / "lcov").read_text()


def test_inexact_instructions_get_a_note():
    result = sim(CALLS, "inexact")
    assert result.returncode == 0
    assert "other bits for these instructions: sin.approx" in result.stderr
    assert sim(CALLS, "blocking").stderr == ""


@pytest.mark.parametrize(
    ("flaw", "flag"),
    [("static", "-cudart shared"), ("compressed", "--no-compress"), ("no_ptx", "compute_80")],
)
def test_wrong_flags(flaw, flag):
    result = sim(PROGRAMS / f"sim_{flaw}")
    assert result.returncode == 1
    assert flag in result.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "PROGRAM is required"),
        (["./absent"], "cannot run './absent'"),
        (["--seed", "x", CALLS], "--seed takes a whole number"),
        (["--backend", "cpu", CALLS], "no other backend"),
    ],
)
def test_bad_usage(words, message):
    result = sim(*words)
    assert result.returncode == 2
    assert message in result.stderr
