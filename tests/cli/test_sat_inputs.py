"""What `myelin sat` reads and refuses, and how it is stopped."""

import gzip
import lzma
import signal
import subprocess
from pathlib import Path

import pytest
from sat_files import NO_MODEL, SATISFIABLE, literals_after, status_of, write

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures/sat"
# Its only model is -1 2 3.
PLAIN = "p cnf 3 3\n1 2 0\n-1 0\n-2 3 0\n"
GZIP, XZ = gzip.compress(PLAIN.encode()), lzma.compress(PLAIN.encode())


def solve(cpu, path):
    return cpu.json("sat", path, "--walkers", 2, code=SATISFIABLE)


def test_the_satlib_trailer_is_no_clause(cpu):
    report = solve(cpu, FIXTURES / "satlib-trailer.cnf")
    assert (report["clauses"], report["model"], report["warnings"]) == (2, [-1, 2], [])


FORMS = {
    "comments": "c a\n\n p  cnf 3  3 c b\n1\nc 9 0\n2 0 c 4\ncc\n-1 0\n-2 3 0\nc",
    "clauses across lines": "p cnf 3 3\n1\n2\n0 -1 0 -2\n\n+3\n 0\n",
    "tabs": PLAIN.replace(" ", "\t"),
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "byte order mark": "\ufeff" + PLAIN,
    "utf-16": PLAIN.encode("utf-16"),
    "no final newline": PLAIN.strip(),
    "ctrl-z": PLAIN + "\x1a",
    "gzip": GZIP,
    "gzip members": gzip.compress(PLAIN[:12].encode()) + gzip.compress(PLAIN[12:].encode()),
    "gzip of many chunks": gzip.compress(("c padding\n" * 30000 + PLAIN).encode(), 0) + bytes(9),
    "xz": XZ,
    "xz of many chunks": lzma.compress(b"c padding\n" * 30000) + XZ,
}


@pytest.mark.parametrize("form", FORMS)
def test_published_forms(cpu, form):
    report = solve(cpu, write(FORMS[form]))
    assert (report["clauses"], report["model"], report["warnings"]) == (3, [-1, 2, 3], [])


@pytest.mark.parametrize(("words", "content"), [(["-"], PLAIN.encode()), ([], XZ)])
def test_standard_input(cpu, words, content):
    command = [cpu.path, "sat", *words, "--backend", "cpu"]
    result = subprocess.run(command, input=content, capture_output=True, check=False)
    assert result.returncode == SATISFIABLE
    assert literals_after("v ", result.stdout.decode()) == [-1, 2, 3]
    assert b"c 4096 walkers" in result.stdout


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (PLAIN.replace("3 3", "3 5"), "line 1: the header promises 5 clauses, but the file has 3"),
        (PLAIN.replace("3 3", "3 1"), "line 1: the header promises 1 clause, but the file has 3"),
        (PLAIN + "%\n0\n\nc a\n" + PLAIN, "line 9: 'p' follows the '%' of line 5"),
        (PLAIN.removesuffix("0\n"), "line 4: the last clause has no closing 0"),
    ],
)
def test_warnings(cpu, content, warning):
    result = cpu("sat", write(content), code=SATISFIABLE)
    assert f"warning: f.cnf: {warning}" in result.stderr
    assert literals_after("v ", result.stdout) == [-1, 2, 3]


REFUSALS = {
    "line 3: the literal '-4' is out of range": PLAIN.replace("-1", "-4"),
    "line 3: the literal '99999999999999999999' is out": PLAIN.replace("-1", "9" * 20),
    "line 4: 'x' is not a literal": PLAIN.replace("-2", "x"),
    "line 4: '2.0' is not a literal": PLAIN.replace("-2", "2.0"),
    "line 3: '-0' is not a literal": PLAIN.replace("-1", "-0"),
    "line 1: '1' comes before any line 'p cnf": "1 0\n",
    "it has no line 'p cnf": "c nothing\n",
    "line 1: the format is 'wcnf'": "p wcnf 1 1 2\n2 1 0\n",
    "line 1: the header must be": "p cnf -1 1\n",
    "line 1: the limit is 2^24 variables": "p cnf 16777217 0\n",
    "line 3: 'note' follows the '%' of line 3": PLAIN.replace("-1", "% note\n-1"),
    "line 4: '-1' follows the '%' of line 3": PLAIN.replace("-1", "%\n-1"),
    "line 5: a second header": PLAIN * 2,
    "line 3: clause 2 of 3 has no closing 0": PLAIN[:18],
    "gzip data is cut short": GZIP[:-9],
    "gzip data is damaged": GZIP[:-8] + bytes(8),
    "xz data is cut short": XZ[:-9],
    "xz data is damaged": XZ[:30] + bytes(4) + XZ[34:],
    "a bzip2 file": "BZh91AY&SY",
    "the file is empty": "",
}


@pytest.mark.parametrize("problem", REFUSALS)
def test_refusals(cpu, problem):
    message = cpu.refusal("sat", write(REFUSALS[problem]))
    assert message.startswith("myelin: f.cnf: ")
    assert problem in message


@pytest.mark.parametrize(
    "option",
    ["--walkers=0", "--walkers=1048577", "--timeout=-1", "--timeout=nan", "--rule=x", "--seed=1.5"],
)
def test_bad_options(cpu, option):
    assert option.split("=")[0] in cpu.refusal("sat", write(PLAIN), option)


def test_an_empty_formula_and_an_empty_clause(cpu):
    assert cpu("sat", write("p cnf 0 0\n"), code=SATISFIABLE).stdout.endswith("SATISFIABLE\nv 0\n")
    output = cpu("sat", write("p cnf 1 2\n1 0\n0\n")).stdout
    assert status_of(output) == "UNKNOWN"
    assert "line 3 has an empty clause" in output


def test_a_time_limit(cpu):
    assert cpu.json("sat", write(NO_MODEL), "--timeout", "0.01")["end"] == "time limit"


def test_ctrl_c_gives_the_best_so_far(cpu):
    command = [cpu.path, "sat", write(NO_MODEL), "--walkers=1", "--timeout=200", "--backend=cpu"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell has its background jobs ignore the signal.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert "the best has 1 false clause" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        output = process.communicate()[0]
    assert (process.returncode, status_of(output)) == (0, "UNKNOWN")
    assert "c stopped: interrupted\nc best: 1 false clause" in output
    assert len(literals_after("c v ", output)) == 2
