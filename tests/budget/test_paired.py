"""--paired, against bases that are the real program behind a filter of its replies."""

import sys
from pathlib import Path

import pytest

BASE = """#!{python} -S
import subprocess, sys
worker = subprocess.Popen([{program!r}, *sys.argv[1:]], stdin=-1, stdout=-1, text=True, bufsize=1)
with open("requests.log", "a", buffering=1) as log:
    request = "start\\n"
    while request:
        log.write(request)
        verb, reply = request.split()[0], worker.stdout.readline().strip()
        rounds = open("requests.log").read().count("start")
        {change}
        print(reply, flush=True)
        request = sys.stdin.readline()
        worker.stdin.write(request)
"""


def paired(cpu, change, code):
    base = Path("base").resolve()
    base.write_text(BASE.format(python=sys.executable, program=str(cpu.path), change=change))
    base.chmod(0o755)
    return cpu("bench", "pack_binary", "--paired", base, "--json", code=code)


def times(expression):
    return f"if verb == 'time': reply = 'ok %g' % ({expression})"


def requests(verb):
    lines = Path("requests.log").read_text().splitlines()
    return [line for line in lines if line.startswith(verb)]


def test_a_build_pairs_with_itself(cpu):
    result = cpu.json("bench", "pack_binary", "--paired", cpu.path, "--budget", 1e12)
    (row,) = result["rows"]
    assert (result["verdict"], row["op"]) == ("pass", "pack_binary")
    assert row["interval"][0] <= row["ratio"] <= row["interval"][1]


def test_a_quicker_change_passes_at_the_first_look(cpu):
    assert "in 8 rounds" in paired(cpu, times("1e15"), code=0).stdout
    assert len(requests("start")) == 8
    assert len(requests("place")) == 1 + 2 * 8
    assert len(set(requests("place"))) > 1
    assert len(requests("check")) == 1


def test_a_slower_change_fails_at_the_second_look(cpu):
    output = paired(cpu, times("1e-15"), code=1).stdout
    assert '"verdict": "fail"' in output
    assert "in 16 rounds" in output


def test_noise_is_sampled_to_the_last_look(cpu):
    output = paired(cpu, times("1e60 if rounds % 2 else 1e-60"), code=1).stdout
    assert '"verdict": "noisy"' in output
    assert "in 64 rounds" in output


def test_each_time_is_taken_in_buffers_of_its_own(cpu):
    paired(cpu, times("1e15"), code=0)
    verbs = [line.split()[0] for line in requests(("place", "time", "drop", "check"))]
    assert verbs == ["place", "time", "time", "check"] + ["place", "time", "drop"] * 16


@pytest.mark.parametrize(
    ("change", "verdict", "cause"),
    [
        ("if verb == 'check': reply = 'wrong y differs'", "incomparable", "y differs"),
        ("reply = reply.replace('values.0', 'other.0')", "incomparable", "other dimensions"),
        ("reply = reply.replace('processors', 'other')", "incomparable", "another device"),
        ("reply = reply.replace('pack_binary ', 'pack_binary old ')", "missing", '"new"'),
    ],
)
def test_a_base_that_is_unlike_the_change_is_no_pass(cpu, change, verdict, cause):
    output = paired(cpu, change, code=1).stdout
    assert f'"verdict": "{verdict}"' in output
    assert cause in output


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("sys.exit(2)", "gave no answer"),
        ("if verb == 'time': sys.exit(1)", "gave no answer"),
        ("reply = 'hello'", "answered 'hello'"),
        ("reply = 'ok {}'", "schema_version"),
        ("if verb == 'time': reply = 'ok nan'", "gave the time"),
    ],
)
def test_a_base_that_cannot_be_timed_is_unavailable(cpu, change, cause):
    result = paired(cpu, change, code=3)
    assert result.stdout == ""
    assert "the base (base) cannot be timed" in result.stderr
    assert cause in result.stderr
