"""`myelin sat --certify`."""

import pytest
from sat_files import NO_MODEL, SATISFIABLE, UNSATISFIABLE, status_of, write


@pytest.fixture
def z3(prover):
    return prover.on("cpu")


def test_z3_confirms_the_walkers_model(z3):
    path = write("p cnf 9 2\n1 2 0\n-3 4 0\n")
    plain = z3.json("sat", path, code=SATISFIABLE)
    report = z3.json("sat", path, "--certify", code=SATISFIABLE)
    assert (plain["certified"], report["certified"]) == (False, True)
    assert (report["decided_by"], report["model"]) == ("walkers", plain["model"])


@pytest.mark.parametrize("content", [NO_MODEL, "p cnf 0 1\n0\n"])
def test_only_z3_says_unsatisfiable(z3, content):
    assert status_of(z3("sat", write(content), "--max-flips", 50).stdout) == "UNKNOWN"
    output = z3("sat", "f.cnf", "--certify", "--walkers", 1, code=UNSATISFIABLE).stdout
    assert status_of(output) == "UNSATISFIABLE"


def test_z3_finds_the_model_that_the_walkers_miss(z3):
    path = write("p cnf 40 40\n" + "".join(f"{v} 0\n" for v in range(1, 41)))
    report = z3.json("sat", path, "--certify", "--max-flips", 1, code=SATISFIABLE)
    assert (report["decided_by"], report["model"]) == ("z3", list(range(1, 41)))


def test_the_time_limit_holds_for_z3(z3):
    """No proof by resolution shows in a lifetime that 31 pigeons need more than 30 holes."""
    seats = [[30 * pigeon + hole + 1 for hole in range(30)] for pigeon in range(31)]
    clauses = seats + [
        [-a[hole], -b[hole]] for hole in range(30) for a in seats for b in seats if a < b
    ]
    text = "".join(" ".join(map(str, clause)) + " 0\n" for clause in clauses)
    path = write(f"p cnf 930 {len(clauses)}\n{text}")
    report = z3.json("sat", path, "--certify", "--timeout", "0.1", "--walkers", 1)
    assert (report["status"], report["certified"]) == ("UNKNOWN", False)
